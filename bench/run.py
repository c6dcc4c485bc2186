#!/usr/bin/env python3
"""Times DOIR beside other compilers. Every result is checked, and a missing peer is skipped."""

import argparse
import importlib.util
import os
import platform
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "bench" / "comptime"
DOIR = ROOT / "build" / "bin" / "doir"
IMAGE = ROOT / "build" / "lib" / "doir" / "compiler.image"

# A command is run again until it has used this many seconds, or this many runs.
REPEAT_SECONDS = 2.0
MOST_RUNS = 41


@dataclass(frozen=True)
class Kernel:
    name: str
    result: int
    # The N at which `gcc -O2` needs about a second.
    large_size: int


KERNELS = [
    Kernel("sieve", 9592, 50_000_000),
    Kernel("bubble", 903338304, 20_000),
    Kernel("queens", 724, 14),
    Kernel("collatz", 849666, 5_000_000),
]

# The large sieve outgrows a stack, so both languages take its array from the heap.
ADAPTATIONS = {
    "sieve.c": [
        ("#include <stdio.h>", "#include <stdio.h>\n#include <stdlib.h>"),
        ("unsigned char composite[N];", "unsigned char *composite = malloc(n);"),
    ],
    "sieve.doir": [
        ("var composite : [N]u8", 'composite := import("std/mem").allocate(u8, usize(n))'),
    ],
}

HELLO = "Hello, world!\n"
HELLO_IN_C = '#include <stdio.h>\nint main(void) { printf("Hello, world!\\n"); }\n'

# The copy of the default interface gains a pass, which makes each function print the edit's number.
CHECK_STEP = "    context.check(modules)\n"
ADD_PASS_STEP = '    context.add_pass("announce", &announce)\n'
ADDED_PASS = """
announce : (context: *driver.Context) = {
    for function in meta.functions() {
        function.body().insert_before(meta.quote { import("std/io").print("EDIT: ") })
    }
}
"""


class Failure(Exception):
    """A command failed or gave a wrong result, so its time means nothing."""


@dataclass(frozen=True)
class Peer:
    """A compiler that evaluates a kernel and asserts its result while compiling."""

    name: str
    program: str
    extension: str
    # `{fresh}` is an empty folder, and `{warm}` one that is kept between runs.
    flags: str


def find_zig():
    """The binary itself, since `python3 -m ziglang` would add Python's start-up."""
    package = importlib.util.find_spec("ziglang")
    return str(Path(package.origin).parent / "zig") if package and package.origin else "zig"


def find_rustc():
    """The binary itself, since rustup's proxy would add its own start-up."""
    return run(["rustup", "which", "rustc"]).stdout.strip() if shutil.which("rustup") else "rustc"


def comptime_peers():
    clang = "clang++-19" if shutil.which("clang++-19") else "clang++"
    clang_flags = "-std=c++20 -fsyntax-only -fconstexpr-steps=2000000000"
    gcc_limits = "-fconstexpr-ops-limit=100000000000 -fconstexpr-loop-limit=2000000000"
    zig_caches = "--cache-dir {fresh} --global-cache-dir {warm}"
    rust_flags = "--edition 2021 --crate-type lib --emit=metadata --out-dir {fresh}"
    return [
        Peer("g++", "g++", "cpp", f"-std=c++20 -fsyntax-only {gcc_limits}"),
        Peer("clang", clang, "cpp", clang_flags),
        Peer("clang-vm", clang, "cpp", f"{clang_flags} -fexperimental-new-constant-interpreter"),
        Peer("rustc", find_rustc(), "rs", rust_flags),
        Peer("gdc", "gdc", "d", "-fsyntax-only"),
        Peer("zig", find_zig(), "zig", f"build-obj -fno-emit-bin {zig_caches}"),
    ]


def is_installed(name, program):
    if not shutil.which(program):
        print(f"{name} is skipped: `{program}` is not installed")
        return False
    return True


def run(command, expected=None):
    """Runs a command that must succeed and, if `expected` is given, print exactly that."""
    words = [str(word) for word in command]
    ended = subprocess.run(words, cwd=ROOT, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise Failure(f"`{' '.join(words)}` gave status {ended.returncode}\n{ended.stderr}")
    if expected is not None and ended.stdout != expected:
        raise Failure(f"`{' '.join(words)}` printed {ended.stdout!r}, not {expected!r}")
    return ended


def measure(make_command, expected=None):
    """The median wall time of the whole process, in seconds."""
    times = []
    while sum(times) < REPEAT_SECONDS and len(times) < MOST_RUNS:
        command = make_command()
        start = time.perf_counter()
        run(command, expected)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def measure_command(command, expected=None):
    return measure(lambda: command, expected)


def milliseconds(seconds):
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds * 1000:.0f} ms"


def print_table(rows):
    widths = [max(map(len, column)) for column in zip(*rows)]
    for row in rows:
        cells = [cell.rjust(width) for cell, width in zip(row[1:], widths[1:])]
        print("  ".join([row[0].ljust(widths[0]), *cells]).rstrip())


def print_goal(goal, is_met):
    print(f"Goal: {goal}: {'met' if is_met else 'MISSED'}")


def peer_command(peer, source, scratch):
    folders = {"fresh": tempfile.mkdtemp(dir=scratch), "warm": scratch / "warm"}
    return [peer.program, *(flag.format(**folders) for flag in peer.flags.split()), source]


def measure_peer(peer, kernel, scratch):
    source = SOURCES / f"{kernel.name}.{peer.extension}"
    return measure(lambda: peer_command(peer, source, scratch))


def warm_up(peer, scratch):
    """Compiles an empty file, which loads the compiler from disk and fills its global cache."""
    empty = scratch / f"empty.{peer.extension}"
    empty.touch()
    run(peer_command(peer, empty, scratch))


def bench_comptime(scratch):
    """Compile-time evaluation, whole process (in brackets: times DOIR's)"""
    peers = [peer for peer in comptime_peers() if is_installed(peer.name, peer.program)]
    for peer in peers:
        warm_up(peer, scratch)
    rows = [["kernel", "doir", *(peer.name for peer in peers)]]
    ratios = []
    for kernel in KERNELS:
        source = SOURCES / f"{kernel.name}.doir"
        ours = measure_command([DOIR, "run", source], f"{kernel.result}\n")
        theirs = [measure_peer(peer, kernel, scratch) for peer in peers]
        ratios.append([seconds / ours for seconds in theirs])
        cells = [f"{seconds:.2f} s ({seconds / ours:.0f}x)" for seconds in theirs]
        rows.append([kernel.name, milliseconds(ours), *cells])
    means = [statistics.geometric_mean(column) for column in zip(*ratios)]
    print_table([*rows, ["geometric mean", "", *(f"{mean:.0f}x" for mean in means)]])
    if peers:
        lead = statistics.geometric_mean(map(min, ratios))
        print(f"DOIR is {lead:.0f}x faster than each kernel's fastest peer (geometric mean).")
        print_goal("at least 20x", lead >= 20)


def enlarge(kernel, extension, scratch):
    """A copy of the kernel with its large N."""
    name = f"{kernel.name}.{extension}"
    size_line = re.compile(r"^(#define N|N :=) \d+$", re.MULTILINE)
    text, count = size_line.subn(rf"\1 {kernel.large_size}", (SOURCES / name).read_text())
    adaptations = ADAPTATIONS.get(name, [])
    if count != 1 or any(old not in text for old, _ in adaptations):
        raise Failure(f"{name} no longer has the lines that enlarging it replaces")
    for old, new in adaptations:
        text = text.replace(old, new)
    (scratch / name).write_text(text)
    return scratch / name


def bench_large(scratch):
    """Enlarged kernels: DOIR's whole process, evaluating while compiling, and gcc -O2's run time"""
    if not is_installed("gcc", "gcc"):
        return
    rows = [["kernel", "N", "doir", "gcc -O2", "doir / gcc"]]
    ratios = []
    for kernel in KERNELS:
        native = scratch / kernel.name
        run(["gcc", "-O2", enlarge(kernel, "c", scratch), "-o", native])
        result = run([native]).stdout
        theirs = measure_command([native], result)
        ours = measure_command([DOIR, "run", enlarge(kernel, "doir", scratch)], result)
        ratios.append(ours / theirs)
        times = [milliseconds(ours), milliseconds(theirs)]
        rows.append([kernel.name, f"{kernel.large_size:,}", *times, f"{ratios[-1]:.2f}x"])
    mean = statistics.geometric_mean(ratios)
    print_table([*rows, ["geometric mean", "", "", "", f"{mean:.2f}x"]])
    print_goal("each within 3x", max(ratios) <= 3)


def measure_build(command, executable):
    seconds = measure_command([*command, "-o", executable])
    run([executable], HELLO)
    return seconds


def bench_hello(scratch):
    """Building hello world into an executable"""
    ours = measure_build([DOIR, "build", ROOT / "examples" / "hello.doir"], scratch / "hello")
    source = scratch / "hello.c"
    source.write_text(HELLO_IN_C)
    rows = [["compiler", "time", "times DOIR's"], ["doir", milliseconds(ours), ""]]
    ratios = {}
    for name in ["gcc", "clang-19"]:
        if is_installed(name, name):
            theirs = measure_build([name, source], scratch / f"hello-{name}")
            ratios[name] = theirs / ours
            rows.append([name, milliseconds(theirs), f"{ratios[name]:.1f}x"])
    print_table(rows)
    if "gcc" in ratios:
        print_goal("at least 2x faster than gcc", ratios["gcc"] >= 2)


def bench_interface(scratch):
    """Editing a copy of the default interface, and building hello world with it"""
    default = (ROOT / "selfhost" / "interface.doir").read_text()
    if default.count(CHECK_STEP) != 1:
        raise Failure("the default interface no longer has the step that the pass goes before")
    copy = scratch / "interface.doir"
    executable = scratch / "hello"
    build = [DOIR, "build", ROOT / "examples" / "hello.doir"]
    edits = []

    def edit_and_build():
        edits.append(f"edit {len(edits)}")
        added_pass = ADDED_PASS.replace("EDIT", edits[-1])
        copy.write_text(default.replace(CHECK_STEP, ADD_PASS_STEP + CHECK_STEP) + added_pass)
        return [*build, "--interface", copy, "-o", executable]

    plain = measure_build(build, executable)
    edited = measure(edit_and_build)
    run([executable], f"{edits[-1]}: {HELLO}")
    print_table([
        ["interface", "time", "times the default's"],
        ["default", milliseconds(plain), ""],
        ["edited copy, with a pass", milliseconds(edited), f"{edited / plain:.2f}x"],
    ])
    print_goal("at most 3x", edited <= 3 * plain)


def bench_self(scratch):
    """The compiler compiling itself, by pass"""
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
    print(f"{lines:,} lines")
    print_table(rows)


SECTIONS = {
    "comptime": bench_comptime,
    "large": bench_large,
    "hello": bench_hello,
    "interface": bench_interface,
    "self": bench_self,
}


def describe_machine():
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    names = parser.parse_args().sections or list(SECTIONS)
    for name in names:
        if name not in SECTIONS:
            parser.error(f"there is no section `{name}`; choose from {', '.join(SECTIONS)}")
    if not DOIR.exists():
        sys.exit(f"{DOIR} is missing; run `make stage2`")

    sys.stdout.reconfigure(line_buffering=True)
    print(describe_machine())
    status = 0
    for name in names:
        print(f"\n== {SECTIONS[name].__doc__}")
        with tempfile.TemporaryDirectory(prefix="doir-bench-") as scratch:
            try:
                SECTIONS[name](Path(scratch))
            except Failure as failure:
                print(f"error: {failure}", file=sys.stderr)
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
