"""The compiler compiling itself, by pass"""

import re

from harness import DOIR, IMAGE, Failure, milliseconds, print_table, run


def report(scratch):
    output = scratch / "compiler.image"
    sources = ["--root", ".", "--image", IMAGE, "selfhost/main.doir"]
    report = run([DOIR, "bootstrap", *sources, "-o", output, "--timings"]).stderr
    if output.read_bytes() != IMAGE.read_bytes():
        raise Failure("the compiler did not reproduce its own image; run `make stage2`")
    heading = re.search(r"^(\d+) lines$", report, re.MULTILINE)
    passes = re.findall(r"^(.+?) +(\d+) us +(\d+) KiB$", report, re.MULTILINE)
    if not heading or not passes:
        raise Failure(f"these timings have an unknown form:\n{report}")
    lines = int(heading[1])
    total = int(passes[-1][1])
    rows = [["pass", "time", "share", "lines per second", "rise in peak memory"]]
    for name, microseconds, kibibytes in passes:
        spent = max(int(microseconds), 1)
        speed = f"{lines * 1e6 / spent:,.0f}"
        memory = f"{int(kibibytes) / 1024:.1f} MiB"
        rows.append([name, milliseconds(spent / 1e6), f"{spent / total:.1%}", speed, memory])
    print(f"{lines:,} lines\n")
    print_table(rows)
