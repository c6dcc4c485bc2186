"""Threads

`parallel_for` runs compute-bound work on one core and on two.
"""

import os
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

SOURCE = ROOT / "bench" / "engines" / "parallel.doir"


def report(scratch: Path) -> None:
    cores = sorted(os.sched_getaffinity(0))
    if len(cores) < 2:
        print("This section is skipped: it needs two cores")
        return
    if not is_installed("This section", "taskset"):
        return
    native = scratch / "parallel"
    run([DOIR, "build", "-O2", SOURCE, "-o", native])
    one, two = (["taskset", "-c", ",".join(map(str, cores[:count]))] for count in [1, 2])
    result = run([*one, native]).stdout
    rows = [["", "one core", "two cores", "speed-up"]]
    gains = []
    ways: dict[str, Command] = {"native": [native], "Mizu's JIT": [DOIR, "run", "-O2", SOURCE]}
    for name, command in ways.items():
        alone, shared = (measure_command([*pinning, *command], result) for pinning in [one, two])
        gains.append(alone / shared)
        rows.append([name, milliseconds(alone), milliseconds(shared), f"{gains[-1]:.2f}x"])
    print_table(rows)
    print_target("`parallel_for`, times faster on two cores", min(gains), at_least=1.7)
