"""Checks that random programs do the same however they are compiled and wherever they run.

    compare.py DOIR FIRST-LAST [TARGET...]

The judge is Mizu's interpreter at -O0. A seed that fails leaves its folder, which the message names.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

sys.dont_write_bytecode = True
from programs import CASES, Program

TRAPPED = 134
TIME_LIMIT = 120
ORDER_LENGTH = 25
RUNNERS = {
    "x86_64": [],
    "riscv64": ["qemu-riscv64", "-L", "/usr/riscv64-linux-gnu"],
    "wasm": ["node", str(Path(__file__).resolve().parents[3] / "backends/wasm/run.mjs")],
}
POSITION = re.compile(r"random\.doir:\d+:\d+")


class Disagreement(Exception):
    pass


class Trial:
    def __init__(self, compiler, seed):
        self.compiler = compiler
        self.folder = Path(tempfile.mkdtemp(prefix=f"doir-random-{seed}-"))
        self.text, self.arguments = Program(seed).write()

    def run(self, command, statuses=(0,)):
        ended = subprocess.run(
            command, cwd=self.folder, capture_output=True, text=True, timeout=TIME_LIMIT
        )
        if ended.returncode not in statuses:
            raise Disagreement(f"{' '.join(command)}: status {ended.returncode}\n{ended.stderr[:2000]}")
        return ended

    def write_main(self, lines):
        (self.folder / "random.doir").write_text(self.text + "\n".join(["main : () = {", *lines, "}\n"]))

    def write_run_time_main(self):
        # The inputs pass through memory and a call, so that no case is specialised to them.
        self.write_main(
            f"inputs = {given}\n"
            f'if first_case() <= {case} {{ io.print("{{}}\\n", case{case}(inputs[0], inputs[1], inputs[2])) }}'
            for case, given in enumerate(self.arguments)
        )

    def outcomes(self, command):
        """Each case's checksum, or the position of its trap."""
        found = []
        while len(found) < CASES:
            ended = self.run(command + ["skip"] * len(found), (0, TRAPPED))
            found += ended.stdout.split()
            if ended.returncode == 0:
                break
            found.append(position_in(ended.stderr))
        return found

    def build(self, target, flags):
        self.run([self.compiler, "build", "random.doir", "-o", "built", "--target", target, "--verify", *flags])

    def on_mizu(self, engine):
        return self.outcomes([self.compiler, "mizu", "run", "--engine", engine, "built", "--"])

    def at_compile_time(self, expected):
        """One build for the cases that end well, and one for the first that does not."""
        calls = [f"comptime case{case}({str(given)[1:-1]})" for case, given in enumerate(self.arguments)]
        ending = {call: it for call, it in zip(calls, expected) if it.isdigit()}
        self.write_main(f'io.print("{{}}\\n", {call})' for call in ending)
        agree("comptime", self.run([self.compiler, "run", "random.doir"]).stdout.split(), [*ending.values()])
        for call, position in [it for it in zip(calls, expected) if it[0] not in ending][:1]:
            self.write_main([f"_ := {call}"])
            agree(call, position_in(self.run([self.compiler, "check", "random.doir"], (1,)).stderr), position)

    def check(self, targets, orders):
        self.write_run_time_main()
        self.build("mizu", ["-O0"])
        expected = self.on_mizu("interpreter")
        for target in targets:
            for flags in [["-O0"], ["-O2"], next(orders)]:
                self.build(target, flags)
                way = " ".join([target, *flags])
                if target != "mizu":
                    agree(way, self.outcomes(RUNNERS[target] + ["./built"]), expected)
                    continue
                for engine in ["interpreter", "jit"]:
                    agree(f"{way} on the {engine}", self.on_mizu(engine), expected)
        if "mizu" in targets:
            self.at_compile_time(expected)
        return expected


def position_in(message):
    found = POSITION.search(message)
    if not found:
        raise Disagreement(f"a trap has no position: {message}")
    return found[0]


def agree(way, found, expected):
    if found != expected:
        raise Disagreement(f"{way}\n  gives {found}\n    not {expected}")


def random_orders(passes, seed):
    chooser = random.Random(seed)
    while True:
        # Most passes find little to do before the first promotion.
        order = ["promote"] * chooser.randrange(2) + chooser.choices(passes, k=ORDER_LENGTH)
        yield ["-O2", "--passes", ",".join(order), *["-g"] * chooser.randrange(2)]


def main(compiler, seeds, *targets):
    compiler = str(Path(compiler).resolve())
    listing = subprocess.run([compiler, "check", "--passes", "none", "-"], input="", capture_output=True, text=True)
    passes = listing.stderr.split("there are: ")[1].splitlines()[0].split()
    first, _, last = seeds.partition("-")
    failures, outcomes = 0, []
    for seed in range(int(first), int(last or first) + 1):
        trial = Trial(compiler, seed)
        try:
            outcomes += trial.check(targets or ["mizu", *RUNNERS], random_orders(passes, seed))
            shutil.rmtree(trial.folder)
        except (Disagreement, subprocess.TimeoutExpired) as error:
            failures += 1
            print(f"seed {seed}, in {trial.folder}: {error}", file=sys.stderr, flush=True)
    traps = sum(not it.isdigit() for it in outcomes)
    print(f"{len(outcomes)} cases agree, of which {traps} trap; {failures} seeds fail")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if len(sys.argv) > 2 else __doc__)
