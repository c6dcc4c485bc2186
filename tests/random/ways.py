"""The ways to compile and run a batch of programs. Each gives what every program did."""

import re
import shlex
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

TRAPPED = 134
LONGEST_COMPLAINT = 3000
TIME_LIMIT = 120
# A program calls some of its own functions by their C symbols.
ALLOW = "--allow=ffi"
QEMU = ["qemu-riscv64", "-L", "/usr/riscv64-linux-gnu"]
MANY_RUNS = str(Path(__file__).resolve().with_name("many_runs.mjs"))
LOWER_MLIR = ["mlir-opt-19", "--convert-to-llvm", "--reconcile-unrealized-casts"]
RUN_MLIR = ["mlir-cpu-runner-19", "--entry-point-result=i32"]
REPORT = re.compile(r"^(\d+): (\d+|done)$", re.MULTILINE)
WASM_RUN = re.compile(r"(.*?)status (\d+)\n", re.DOTALL)
POSITION = re.compile(r"\b(?:program\d+|prelude)\.doir:\d+:\d+")

# By seed, the checksums that a program printed, and then `done` or the position of its trap.
Outcomes = dict[int, list[str]]


class Failure(Exception):
    pass


@dataclass
class Batch:
    """Programs that are linked into one, since starting a tool takes longer than one of them."""

    compiler: str
    folder: Path
    seeds: list[int]
    # What has been run, for a failure's report.
    commands: list[str] = field(default_factory=list)

    def run(self, command: list[str], *statuses: int) -> tuple[int, str]:
        self.commands.append(shlex.join(command))
        try:
            ended = subprocess.run(
                command, cwd=self.folder, timeout=TIME_LIMIT, errors="replace",
                stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
            )
        except subprocess.TimeoutExpired as error:
            raise Failure(f"no end after {TIME_LIMIT} s") from error
        if ended.returncode not in (0, *statuses):
            raise Failure(f"status {ended.returncode}\n{complaint(ended.stdout)}")
        return ended.returncode, ended.stdout

    def write_driver(self, name: str, seeds: list[int], head: str, first: str = "0") -> None:
        """A file in which the block after `head` runs the programs from the seed `first` on."""
        lines = [f'{it} := import("std/{it}")' for it in ["io", "parse", "process"]]
        lines += [f'program{it} := import("./program{it}")' for it in seeds]
        lines += ["var current : u64"]
        lines += ['report : (checksum: u64) = { io.print("{}: {}\\n", current, checksum) }']
        lines += ['finish : () = { io.print("{}: done\\n", current) }']
        lines += [f"{head} {{", f"    first := {first}"]
        for it in seeds:
            work = f"current = {it}; program{it}.run(report); finish()"
            lines.append(f"    if first <= {it} {{ {work} }}")
        (self.folder / name).write_text("\n".join([*lines, "}\n"]))

    def build(self, target: str, flags: list[str]) -> None:
        first = "parse.integer(u64, process.arguments()[1]).or_else({ 0 })"
        self.write_driver("main.doir", self.seeds, "main : () =", first)
        self.compile(target, flags)

    def compile(self, target: str, flags: list[str]) -> None:
        output = ["-o", "built", "--target", target]
        self.run([self.compiler, "build", ALLOW, "main.doir", *output, *flags])

    def outcomes(self, command: list[str]) -> Outcomes:
        """Runs what was built, and again after each trap."""
        found: Outcomes = {}
        while left := [it for it in self.seeds if it not in found]:
            status, output = self.run([*command, str(left[0])], TRAPPED)
            found |= read_outcomes(left, output, has_trapped=status != 0)
        return found

    def on_mizu(self, engine: str) -> Outcomes:
        return self.outcomes([self.compiler, "mizu", "run", "--engine", engine, "built", "--"])

    def on_wasm(self, expected: Outcomes) -> Outcomes:
        runs = self.between_traps(expected)
        _, output = self.run(["node", MANY_RUNS, "built", *(str(it[0]) for it in runs)])
        found: Outcomes = {}
        for seeds, (text, status) in zip(runs, WASM_RUN.findall(output)):
            if int(status) not in (0, TRAPPED):
                raise Failure(f"status {status}\n{text}")
            found |= read_outcomes(seeds, text, has_trapped=status != "0")
        return found

    def at_compile_time(self, engine: str, expected: Outcomes) -> Outcomes:
        found: Outcomes = {}
        for seeds in self.between_traps(expected):
            self.write_driver("early.doir", seeds, "_ := comptime")
            command = [self.compiler, "check", ALLOW, "--engine", engine, "early.doir"]
            status, output = self.run(command, 1)
            found |= read_outcomes(seeds, output, has_trapped=status != 0)
        return found

    def in_the_compiler(self, flags: list[str], expected: Outcomes) -> Outcomes:
        found: Outcomes = {}
        for seeds in self.between_traps(expected):
            self.write_driver("main.doir", seeds, "main : () =")
            status, output = self.run([self.compiler, "run", ALLOW, "main.doir", *flags], TRAPPED)
            found |= read_outcomes(seeds, output, has_trapped=status != 0)
        return found

    def through_mlir(self, flags: list[str], expected: Outcomes) -> Outcomes:
        found: Outcomes = {}
        for seeds in self.between_traps(expected):
            self.write_driver("main.doir", seeds, "main : () =")
            self.compile("mlir", flags)
            self.run([*LOWER_MLIR, "built", "-o", "lowered"])
            status, output = self.run([*RUN_MLIR, "lowered"], TRAPPED)
            found |= read_outcomes(seeds, output, has_trapped=status != 0)
        return found

    def between_traps(self, expected: Outcomes) -> list[list[int]]:
        """The seeds, in runs that each end with a trap or with the last of them."""
        runs: list[list[int]] = [[]]
        for seed in self.seeds:
            runs[-1].append(seed)
            if expected[seed][-1] != "done":
                runs.append([])
        return [it for it in runs if it]


@dataclass
class Way:
    # A target, `comptime`, or `run` for `doir run`.
    target: str
    flags: list[str]

    def __str__(self) -> str:
        return " ".join([self.target, *self.flags])

    def outcomes(self, batch: Batch, expected: Outcomes) -> list[Outcomes]:
        """A `.mizu` file gives two, one from each engine."""
        if self.target == "comptime":
            return [batch.at_compile_time(self.flags[0], expected)]
        if self.target == "run":
            return [batch.in_the_compiler(self.flags, expected)]
        if self.target == "mlir":
            return [batch.through_mlir(self.flags, expected)]
        batch.build(self.target, self.flags)
        if self.target == "mizu":
            return [batch.on_mizu("interpreter"), batch.on_mizu("jit")]
        if self.target == "wasm":
            return [batch.on_wasm(expected)]
        return [batch.outcomes([*QEMU * (self.target == "riscv64"), "./built"])]


def complaint(output: str) -> str:
    return REPORT.sub("", output).strip()[:LONGEST_COMPLAINT]


def read_outcomes(seeds: list[int], output: str, has_trapped: bool) -> Outcomes:
    """What one process printed, which started at the first of the seeds."""
    found: Outcomes = {}
    for seed, word in REPORT.findall(output):
        found.setdefault(int(seed), []).append(word)
    unfinished = [it for it in seeds if found.get(it, [""])[-1] != "done"]
    position = POSITION.search(output)
    if has_trapped != bool(unfinished) or has_trapped and not position or "model differs" in output:
        raise Failure(complaint(output) or "it ends early")
    if has_trapped and position:
        found.setdefault(unfinished[0], []).append(position[0])
    return found
