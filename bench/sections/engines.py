"""Mizu's engines

Recursive fib(40), and a bubble sort of 1,100 integers, compiled from DOIR or written in assembly with
computed jumps. One sort is mostly start-up, so the targets use 100. In brackets: multiples of gcc's time.
"""

import re
from pathlib import Path

from harness import (
    DOIR,
    ROOT,
    Failure,
    is_installed,
    measure_command,
    milliseconds,
    print_table,
    print_target,
    run,
)

SOURCES = ROOT / "bench" / "engines"
# A title, the name of the sources, and how many times they sort. One sort is mostly start-up.
PROGRAMS = [("fib(40)", "fib", None), ("100 sorts", "bubble", 100), ("one sort", "bubble", 1)]
PEERS = [
    ("LuaJIT", "luajit", "lua"),
    ("Node", "node", "js"),
    ("Lua", "lua5.4", "lua"),
    ("Python", "python3", "py"),
]
# Each is ours, a peer, and how many times faster than it ours must be.
GOALS = [
    ("DOIR, JIT", "LuaJIT", 1),
    ("DOIR, JIT", "Node", 1),
    ("DOIR, interpreter", "Lua", 1),
    ("assembly, JIT", "Lua", 4),
]


def copy_source(name: str, rounds: int | None, scratch: Path) -> Path:
    text = (SOURCES / name).read_text()
    if rounds is not None:
        text, count = re.subn(r"(ROUNDS\W+)100", rf"\g<1>{rounds}", text)
        if count != 1:
            raise Failure(f"{name} no longer says how many rounds it runs")
    (scratch / name).write_text(text)
    return scratch / name


def measure_program(
    name: str, rounds: int | None, peers: list[tuple[str, str, str]], scratch: Path
) -> dict[str, float]:
    """The seconds that each way of running it takes."""

    def source(extension: str) -> Path:
        return copy_source(f"{name}.{extension}", rounds, scratch)

    native, compiled, assembled = (scratch / file for file in ["native", "a.mizu", "b.mizu"])
    run(["gcc", "-O2", source("c"), "-o", native])
    run([DOIR, "build", "--target", "mizu", "-O2", source("doir"), "-o", compiled])
    run([DOIR, "mizu", "asm", source("s"), "-o", assembled])
    result = run([native]).stdout
    # `debug_print` shows its register in several ways.
    shown = run([DOIR, "mizu", "run", assembled]).stdout
    if result.strip() not in re.findall(r"\d+", shown):
        raise Failure(f"{name}.s printed {shown!r}, which lacks {result!r}")

    times = {"gcc -O2": measure_command([native], result)}
    for language, file, expected in [("DOIR", compiled, result), ("assembly", assembled, shown)]:
        for title, engine in [("JIT", "jit"), ("interpreter", "interpreter")]:
            command = [DOIR, "mizu", "run", "--engine", engine, file]
            times[f"{language}, {title}"] = measure_command(command, expected)
    for peer, program, extension in peers:
        times[peer] = measure_command([program, source(extension)], result)
    return times


def report(scratch: Path) -> None:
    if not is_installed("gcc", "gcc"):
        return
    peers = [peer for peer in PEERS if is_installed(*peer[:2])]
    columns = [measure_program(name, rounds, peers, scratch) for _, name, rounds in PROGRAMS]
    rows = [["", *(title for title, _, _ in PROGRAMS)]]
    for way in columns[0]:
        cells = [f"{milliseconds(it[way])} ({it[way] / it['gcc -O2']:.1f}x)" for it in columns]
        rows.append([way, *cells])
    print_table(rows)
    for ours, peer, factor in GOALS:
        if peer in columns[0]:
            for (title, _, _), times in zip(PROGRAMS[:2], columns):
                measure = f"{title}: {ours}, times faster than {peer}"
                print_target(measure, times[peer] / times[ours], at_least=factor)
