"""C at -O0

The SQLite amalgamation is compiled to an object.
"""

from pathlib import Path

from c_sources import folder_of
from harness import (
    DOIR,
    is_installed,
    measure_command,
    milliseconds,
    peak_mebibytes,
    print_table,
    print_target,
    run,
)

PEERS = {"gcc": "gcc", "clang": "clang-19", "tcc": "tcc"}

CALLER = """
#include <stdio.h>
#include "sqlite3.h"
static int print(void *context, int count, char **row, char **names) { return puts(row[0]) < 0; }
int main(void) {
    const char *query = "WITH s(n) AS (VALUES (1) UNION SELECT n + 1 FROM s LIMIT 100) "
                        "SELECT sum(n) FROM s";
    sqlite3 *database;
    return sqlite3_open(":memory:", &database) || sqlite3_exec(database, query, print, 0, 0);
}
"""


def report(scratch: Path) -> None:
    folder = folder_of("libsqlite3-sys") / "sqlite3"
    compilers = {"doir cc": [DOIR, "cc"]}
    compilers |= {name: [program] for name, program in PEERS.items() if is_installed(name, program)}
    caller, output, program = scratch / "caller.c", scratch / "sqlite3.o", scratch / "program"
    caller.write_text(CALLER)
    times, peaks = {}, {}
    rows = [["compiler", "time", "against doir cc", "peak memory", "-E alone"]]
    for name, compiler in compilers.items():
        source = [*compiler, "-w", "-O0", folder / "sqlite3.c"]
        times[name] = measure_command([*source, "-c", "-o", output])
        peaks[name] = peak_mebibytes([*source, "-c", "-o", output])
        run([*compiler, f"-I{folder}", caller, output, "-lm", "-o", program])
        run([program], "5050\n")
        text = measure_command([*source, "-E", "-o", scratch / "sqlite3.i"])
        ratio = f"{times[name] / times['doir cc']:.2f}x"
        memory = f"{peaks[name]:.0f} MiB"
        rows.append([name, milliseconds(times[name]), ratio, memory, milliseconds(text)])
    print_table(rows)
    if "gcc" in times and "clang" in times:
        lead = min(times["gcc"], times["clang"]) / times["doir cc"]
        share = peaks["doir cc"] / min(peaks["gcc"], peaks["clang"])
        print_target("SQLite at -O0, time: the faster of gcc and clang / doir", lead, at_least=3)
        print_target("SQLite at -O0, memory: doir / the smaller of gcc and clang", share, at_most=1)
