"""Checks that random programs do the same however they are compiled and wherever they run.

The judge is Mizu's interpreter at -O0. A failure leaves a folder that holds its programs, and the
commands that show it as `commands.sh`.
"""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

sys.dont_write_bytecode = True
from programs import Program
from ways import Batch, Failure, Outcomes, Way

TARGETS = ["mizu", "x86_64", "riscv64", "wasm"]
CHOICES = [*TARGETS, "mlir", "comptime"]
LEVELS = ["-O0", "-O1", "-O2"]
JUDGE = Way("mizu", ["-O0"])
BATCH_SIZE = 20
PROGRESS_INTERVAL = 25 * BATCH_SIZE
ORDER_LENGTH = 25
PRELUDE = Path(__file__).with_name("modules") / "prelude.doir"

# Each program by its seed.
Texts = dict[int, str]


@dataclass
class Comparison:
    compiler: str
    targets: list[str]
    passes: list[str]
    tally: Counter[str] = field(default_factory=Counter)

    def ways(self, chooser: random.Random) -> list[Way]:
        """Those that each program of a batch takes, besides the judge's."""
        targets = [it for it in self.targets if it in TARGETS]
        ways = [Way(target, [level]) for target in targets for level in LEVELS]
        ways = [it for it in ways if it != JUDGE]
        if targets:
            # Most passes find little to do before the first promotion.
            order = ["promote"] * chooser.randrange(2)
            order += chooser.choices(self.passes, k=ORDER_LENGTH)
            flags = ["-O2", "--passes", ",".join(order), *["-g"] * chooser.randrange(2)]
            ways.append(Way(chooser.choice(targets), flags))
            chooser.choice(ways).flags.append("--verify")
        ways += [Way("run", [chooser.choice(LEVELS)])] * ("mizu" in self.targets)
        return ways + [Way("comptime", ["jit"])] * ("comptime" in self.targets)

    def sampled_ways(self, chooser: random.Random) -> list[Way]:
        """The slow ones, which only the first program of a batch takes."""
        ways = [Way("mlir", [chooser.choice(LEVELS)]), Way("comptime", ["interpreter"])]
        return [it for it in ways if it.target in self.targets]

    def check(self, seeds: list[int], ways: list[Way], texts: Texts) -> Outcomes:
        """Reports each failure, with as few of the programs as still show it."""
        with tempfile.TemporaryDirectory(prefix="doir-random-") as folder:
            batch = Batch(self.compiler, Path(folder), seeds)
            shutil.copy(PRELUDE, folder)
            for seed in seeds:
                (batch.folder / f"program{seed}.doir").write_text(texts[seed], encoding="utf-8")
            try:
                batch.build(JUDGE.target, JUDGE.flags)
                expected = batch.on_mizu("interpreter")
                agree(batch.on_mizu("jit"), expected)
            except Failure as failure:
                return self.narrow(batch, ways, texts, f"{JUDGE}: {failure}")
            judging = batch.commands
            for way in ways:
                batch.commands = judging[:]
                try:
                    for found in way.outcomes(batch, expected):
                        agree(found, expected)
                except Failure as failure:
                    self.narrow(batch, [way], texts, f"{way}: {failure}")
            return expected

    def narrow(self, batch: Batch, ways: list[Way], texts: Texts, message: str) -> Outcomes:
        """Tries each half of a batch that fails, and reports the whole if neither does."""
        failures, middle = self.tally["failures"], len(batch.seeds) // 2
        found: Outcomes = {}
        for half in [batch.seeds[:middle], batch.seeds[middle:]] if middle else []:
            found |= self.check(half, ways, texts)
        if self.tally["failures"] == failures:
            self.tally["failures"] += 1
            kept = Path(tempfile.mkdtemp(prefix=f"doir-failure-{batch.seeds[0]}-"))
            shutil.copytree(batch.folder, kept, dirs_exist_ok=True)
            (kept / "commands.sh").write_text("\n".join(batch.commands) + "\n")
            print(f"{kept}/commands.sh: {message}\n", file=sys.stderr, flush=True)
        return found

    def check_batch(self, seeds: list[int]) -> None:
        texts = {seed: Program(seed).write() for seed in seeds}
        chooser = random.Random(seeds[0])
        outcomes = self.check(seeds, self.ways(chooser), texts)
        if sampled := self.sampled_ways(chooser):
            self.check(seeds[:1], sampled, texts)
        self.tally["programs"] += len(seeds)
        self.tally["lines"] += sum(it.count("\n") for it in texts.values())
        self.tally["bytes"] += sum(len(it.encode()) for it in texts.values())
        self.tally["traps"] += sum(it[-1] != "done" for it in outcomes.values())

    def summary(self) -> str:
        count, lines, size = (self.tally[it] for it in ["programs", "lines", "bytes"])
        return (
            f"{count} programs, with a mean of {lines // count} lines and {size // count} bytes; "
            f"{self.tally['traps']} end with a trap; {self.tally['failures']} failures"
        )


def agree(found: Outcomes, expected: Outcomes) -> None:
    for seed, outcome in expected.items():
        if found.get(seed) != outcome:
            raise Failure(f"program {seed}\n  gives {found.get(seed)}\n    not {outcome}")


def passes_of(compiler: str) -> list[str]:
    """The compiler lists its passes when it is given a wrong one."""
    command = [compiler, "check", "--passes", "none", "-"]
    listing = subprocess.run(command, input="", capture_output=True, text=True).stderr
    return listing.split("there are: ")[1].splitlines()[0].split()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("compiler", type=Path)
    parser.add_argument("seeds", help="a number, or FIRST-LAST")
    parser.add_argument("targets", nargs="*", help=f"any of {', '.join(CHOICES)}")
    arguments = parser.parse_args()
    compiler = str(arguments.compiler.resolve())
    targets = arguments.targets or CHOICES
    if unknown := set(targets) - set(CHOICES):
        parser.error(f"there is no target {unknown.pop()}")
    first, _, last = arguments.seeds.partition("-")
    seeds = list(range(int(first), int(last or first) + 1))
    comparison = Comparison(compiler, targets, passes_of(compiler))
    for start in range(0, len(seeds), BATCH_SIZE):
        comparison.check_batch(seeds[start : start + BATCH_SIZE])
        done = comparison.tally["programs"]
        if done % PROGRESS_INTERVAL == 0 or done == len(seeds):
            print(comparison.summary(), flush=True)
    return int(comparison.tally["failures"] > 0)


if __name__ == "__main__":
    sys.exit(main())
