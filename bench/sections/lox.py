"""Lox

The programs of `bench/lox`, beside the same in Lua 5.4. In brackets: how many times as fast as Lua.
"""

from pathlib import Path
from statistics import geometric_mean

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

SOURCES = ROOT / "bench" / "lox"
PLUGIN = ["--plugin", ROOT / "examples" / "lox" / "lox.doir"]
PROGRAMS = ["calls", "methods", "allocation", "strings", "equality"]
WAYS = ["executable", "doir run, compiling included"]


def report(scratch: Path) -> None:
    if not is_installed("Lua", "lua5.4"):
        return
    rows, leads = [["", "Lua", *WAYS]], []
    for name in PROGRAMS:
        script, lua = SOURCES / f"{name}.lox", ["lua5.4", SOURCES / f"{name}.lua"]
        expected = run(lua).stdout
        run([DOIR, "build", *PLUGIN, script, "-o", scratch / name])
        theirs = measure_command(lua, expected)
        commands: list[Command] = [[scratch / name], [DOIR, "run", *PLUGIN, script]]
        ours = [measure_command(command, expected) for command in commands]
        leads.append([theirs / time for time in ours])
        cells = [f"{milliseconds(time)} ({theirs / time:.1f}x)" for time in ours]
        rows.append([name, milliseconds(theirs), *cells])
    print_table(rows)
    for way, column in zip(WAYS, zip(*leads)):
        print_target(f"Lox ({way}) against Lua", geometric_mean(column), at_least=2)
