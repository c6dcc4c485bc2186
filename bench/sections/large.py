"""Long compile-time evaluation

The same kernels, enlarged. DOIR compiles and evaluates them, and gcc's build of the C version only runs.
The bubble sort flatters DOIR: `gcc -O2` vectorises its swap, which makes it several times slower.
"""

import statistics
from pathlib import Path

from harness import DOIR, is_installed, measure_command, milliseconds, print_table, print_target, run
from kernels import KERNELS, enlarge


def report(scratch: Path) -> None:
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
    print_target("enlarged compile-time kernels, at worst: doir / gcc -O2", max(ratios), at_most=1.5)
