"""Hello world

From source to an executable.
"""

from pathlib import Path

from harness import (
    DOIR,
    ROOT,
    Command,
    is_installed,
    measure_command,
    milliseconds,
    print_table,
    print_target,
    run,
)

HELLO = "Hello, world!\n"
HELLO_IN_C = '#include <stdio.h>\nint main(void) { printf("Hello, world!\\n"); }\n'


def measure_build(command: Command, executable: Path) -> float:
    seconds = measure_command([*command, "-o", executable])
    run([executable], HELLO)
    return seconds


def report(scratch: Path) -> None:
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
        print_target("hello world, built: gcc / doir", ratios["gcc"], at_least=3)
