"""The compiler compiling itself

It checks its own and the library's source, and builds its image at `-O2`. `other` is start-up and writing
the image. `--timings` prints the same passes for any build.
"""

import re
from pathlib import Path

from harness import DOIR, IMAGE, ROOT, Failure, milliseconds, print_table, run

LEAST_SHARE = 0.02


def report(scratch: Path) -> None:
    output = scratch / "compiler.image"
    sources = ["--root", ROOT, "--image", IMAGE, ROOT / "selfhost" / "main.doir"]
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
        spent = int(microseconds)
        if spent < total * LEAST_SHARE:
            continue
        speed = f"{lines * 1e6 / spent:,.0f}"
        memory = f"{int(kibibytes) / 1024:.1f} MiB"
        rows.append([name, milliseconds(spent / 1e6), f"{spent / total:.1%}", speed, memory])
    print(f"That is {lines:,} lines. Passes that take under {LEAST_SHARE:.0%} of the time are left out.\n")
    print_table(rows)
