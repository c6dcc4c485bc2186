"""MLIR

A file of 100,000 operations is read and printed, with and without folding.
"""

from pathlib import Path

from harness import DOIR, Failure, is_installed, measure_command, milliseconds, print_table, print_target, run

OPT = "mlir-opt-19"
FUNCTIONS = 100
# Each step is two operations, and with the function's own three that makes 1,001.
STEPS = 499
ARITHMETIC = ["addi", "muli", "xori", "subi"]


def constant(name: str, value: int) -> str:
    return f'  %{name} = "arith.constant"() <{{value = {value} : i32}}> : () -> i32\n'


def function(number: int) -> str:
    """A chain of arithmetic on constants, which folds to one."""
    header = f'function_type = () -> i32, sym_name = "f{number}"'
    lines = [f'"func.func"() <{{{header}}}> ({{\n', constant("v0", number)]
    for step in range(1, STEPS + 1):
        name = ARITHMETIC[step % len(ARITHMETIC)]
        lines.append(constant(f"c{step}", 2 * (number * STEPS + step) + 1))
        lines.append(f'  %v{step} = "arith.{name}"(%v{step - 1}, %c{step}) : (i32, i32) -> i32\n')
    lines.append(f'  "func.return"(%v{STEPS}) : (i32) -> ()\n}}) : () -> ()\n')
    return "".join(lines)


def report(scratch: Path) -> None:
    if not is_installed("MLIR", OPT):
        return
    source, ours, theirs = (scratch / f"{name}.mlir" for name in ["source", "ours", "theirs"])
    source.write_text("".join(map(function, range(FUNCTIONS))))
    jobs = {
        "reading and printing": ([], []),
        "reading, folding and printing": (["--passes", "fold"], ["--canonicalize"]),
    }
    rows = [["job", "doir mlir", "mlir-opt", "times DOIR's"]]
    ratios = {}
    for job, (our_flags, their_flags) in jobs.items():
        our_time = measure_command([DOIR, "mlir", *our_flags, source, "-o", ours])
        their_time = measure_command([OPT, "--mlir-print-op-generic", *their_flags, source, "-o", theirs])
        if run([OPT, ours]).stdout != run([OPT, theirs]).stdout:
            raise Failure(f"the results of {job} differ")
        ratios[job] = their_time / our_time
        rows.append([job, milliseconds(our_time), milliseconds(their_time), f"{ratios[job]:.1f}x"])
    print_table(rows)
    for job, ratio in ratios.items():
        print_target(f"MLIR, {job}: mlir-opt / doir", ratio, at_least=1)
