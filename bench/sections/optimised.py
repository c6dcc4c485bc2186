"""C at -O2

Lua, SQLite and zlib run the workloads of `tests/c_projects`, and the enlarged kernels run as C. DOIR does
not vectorise, so a loop that gcc does vectorise well can be several times slower than gcc's.
"""

import statistics
from pathlib import Path

from c_sources import PROJECTS
from harness import DOIR, Command, is_installed, measure_command, milliseconds, print_table, print_target, run
from kernels import KERNELS, enlarge


def report(scratch: Path) -> None:
    if not is_installed("gcc", "gcc"):
        return
    ours, theirs = scratch / "ours", scratch / "theirs"
    rows = [["program", "doir", "gcc", "doir / gcc", "doir compiles", "gcc compiles", "gcc / doir"]]
    slowdowns, leads = [], []

    def compare(name: str, our_build: Command, their_build: Command) -> float:
        builds = [measure_command([*our_build, "-o", ours]), measure_command([*their_build, "-o", theirs])]
        result = run([theirs]).stdout
        times = [measure_command([ours], result), measure_command([theirs], result)]
        slowdowns.append(times[0] / times[1])
        lead = builds[1] / builds[0]
        run_cells = [*map(milliseconds, times), f"{slowdowns[-1]:.2f}x"]
        rows.append([name, *run_cells, *map(milliseconds, builds), f"{lead:.1f}x"])
        return lead

    for project in PROJECTS:
        words = ["-O2", *project.arguments()]
        leads.append(compare(project.name, [DOIR, "cc", *words], ["gcc", *words]))
    for kernel in KERNELS:
        words = ["-O2", enlarge(kernel, "c", scratch)]
        compare(kernel.name, [DOIR, "cc", *words], ["gcc", *words])
    mean = statistics.geometric_mean(slowdowns)
    of_projects = statistics.geometric_mean(slowdowns[: len(PROJECTS)])
    for title, ratio in [("geometric mean", mean), ("the same, of the first three", of_projects)]:
        rows.append([title, "", "", f"{ratio:.2f}x", "", "", ""])
    print_table(rows)
    print_target("run time at -O2, geometric mean: doir / gcc", mean, at_most=1.3)
    print_target("run time at -O2, at worst: doir / gcc", max(slowdowns), at_most=1.8)
    print_target("compile time of the projects at -O2, at worst: gcc / doir", min(leads), at_least=10)
