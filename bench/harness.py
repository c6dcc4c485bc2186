"""What every section uses: running and timing commands, and printing Markdown."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
DOIR = ROOT / "build" / "bin" / "doir"
IMAGE = ROOT / "build" / "lib" / "doir" / "compiler.image"

# A command runs until it has used this many seconds, or this many runs.
REPEAT_SECONDS = 2.0
MOST_RUNS = 41
# It also runs this often, unless that would take longer than this many seconds.
LEAST_RUNS = 4
LONGEST_SECONDS = 6.0

# Each word is turned to text.
Command = Sequence[object]

# A child's peak starts at its parent's, so a fresh, small process must be the parent.
PEAK_REPORTER = """
import os, sys
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(usage.ru_maxrss)
sys.exit(status != 0)
"""


class Failure(Exception):
    """A command failed or gave a wrong result, so its time means nothing."""


def is_installed(name: str, program: str) -> bool:
    if not shutil.which(program):
        print(f"{name} is skipped: `{program}` is not installed\n")
        return False
    return True


def run(command: Command, expected: str | None = None) -> subprocess.CompletedProcess[str]:
    """Runs a command that must succeed and, if `expected` is given, print exactly that."""
    words = [str(word) for word in command]
    ended = subprocess.run(words, capture_output=True, text=True, check=False)
    if ended.returncode != 0:
        raise Failure(f"`{' '.join(words)}` gave status {ended.returncode}\n{ended.stderr}")
    if expected is not None and ended.stdout != expected:
        raise Failure(f"`{' '.join(words)}` printed {ended.stdout!r}, not {expected!r}")
    return ended


def wants_another_run(times: list[float]) -> bool:
    seconds = LONGEST_SECONDS if len(times) < LEAST_RUNS else REPEAT_SECONDS
    return sum(times) < seconds and len(times) < MOST_RUNS


def measure(make_command: Callable[[], Command], expected: str | None = None) -> float:
    """The least wall time of the whole process, in seconds, since noise only ever adds."""
    times: list[float] = []
    while wants_another_run(times):
        command = make_command()
        start = time.perf_counter()
        run(command, expected)
        times.append(time.perf_counter() - start)
    return min(times)


def measure_command(command: Command, expected: str | None = None) -> float:
    return measure(lambda: command, expected)


def peak_mebibytes(command: Command) -> float:
    """Of the largest process that the command runs, and never less than a bare Python's."""
    return int(run([sys.executable, "-S", "-c", PEAK_REPORTER, *command]).stdout.split()[-1]) / 1024


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:.1f} ms" if seconds < 0.1 else f"{seconds * 1000:.0f} ms"


def print_table(rows: list[list[str]]) -> None:
    """A Markdown table, whose heading is the first row."""
    widths = [max(3, *map(len, column)) for column in zip(*rows)]
    heading, *body = ([cell.ljust(width) for cell, width in zip(row, widths)] for row in rows)
    for cells in [heading, ["-" * width for width in widths], *body]:
        print(f"| {' | '.join(cells)} |")
    print()


@dataclass(frozen=True)
class Target:
    measure: str
    summary: str
    # How many times better than its target the result is; below 1 it is missed.
    margin: float


TARGETS: list[Target] = []


def print_target(measure: str, ratio: float, at_least: float = 0, at_most: float = 0) -> None:
    """Prints a measured ratio beside its target, and keeps both for the chart."""
    bound = f"at least {at_least}x" if at_least else f"at most {at_most}x"
    margin = ratio / at_least if at_least else at_most / ratio
    target = Target(measure, f"{ratio:.3g}x ({bound})", margin)
    TARGETS.append(target)
    print(f"- {measure}: {target.summary}: {'met' if target.margin >= 1 else 'MISSED'}")
