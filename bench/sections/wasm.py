"""WebAssembly and stack machines

Modules run under Node. The first table gives what treegraph scheduling leaves of the cost of a temporary
for every value. The second has the enlarged C kernels beside Clang's, both at `-O2`.
"""

import re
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
from kernels import KERNELS, SOURCES, Kernel, enlarge

# A kernel is one long call, which V8 would otherwise leave in its baseline compiler's code.
NODE: Command = ["node", "--no-liftoff", ROOT / "backends/wasm/run.mjs"]
EXAMPLE = ROOT / "examples/extensions/stack_machine.doir"
CLANG = ["clang-19", "--target=wasm32", "-O2", "-mbulk-memory", "-nostdlib", "-Wl,--no-entry,--export=run"]
CLANG += ["-Wl,-z,stack-size=8388608"]
CALL_RUN = """const module = new WebAssembly.Module(fs.readFileSync(process.argv[1]));
console.log(String(new WebAssembly.Instance(module).exports.run()))"""


def report(scratch: Path) -> None:
    if not is_installed("WebAssembly", "node"):
        return
    report_scheduler(scratch)
    if is_installed("clang", "clang-19") and is_installed("clang", "wasm-ld-19"):
        report_kernels(scratch)


def at_run_time(source: Path, scratch: Path) -> Path:
    copy = scratch / f"run_time_{source.name}"
    copy.write_text(source.read_text().replace("comptime ", ""))
    return copy


def report_scheduler(scratch: Path) -> None:
    interpreter, program = scratch / "interpreter", scratch / "program"
    run([DOIR, "build", "-O2", EXAMPLE.with_suffix("") / "interpreter.doir", "-o", interpreter])
    rows = [["target", "kernel", "instructions", "bytes", "time"]]
    for kernel in KERNELS:
        for target, plugin, runner, source in [
            ("wasm", ROOT / "bench/unscheduled.doir", NODE, enlarge(kernel, "doir", scratch)),
            ("stack_machine", EXAMPLE, [interpreter], SOURCES / f"{kernel.name}.doir"),
        ]:
            figures, result = [], None
            for name in [f"{target}_unscheduled", target]:
                build = [
                    DOIR,
                    "build",
                    "-O2",
                    "--plugin",
                    plugin,
                    "--target",
                    name,
                    at_run_time(source, scratch),
                ]
                listing = run([*build, "--emit", "machine", "-o", "-"]).stdout
                run([*build, "-o", program])
                result = result or run([*runner, program]).stdout
                time = measure_command([*runner, program], result)
                figures.append([listing.count("\n  "), program.stat().st_size, round(time * 1000)])
            cells = [
                f"{new} of {old}{unit} ({new / old - 1:+.0%})"
                for old, new, unit in zip(*figures, ["", "", " ms"])
            ]
            rows.append([target, kernel.name, *cells])
    print_table([rows[0], *sorted(rows[1:])])


def freestanding(kernel: Kernel, scratch: Path) -> Path:
    """The enlarged C kernel, as a function `run` that returns what it printed."""
    path = enlarge(kernel, "c", scratch)
    text = re.sub(r"#include <std(io|lib).h>", "", path.read_text())
    text = text.replace("unsigned char *composite = malloc(n);", "static unsigned char composite[N];")
    text = text.replace("int main(void)", "long long run(void)")
    path.write_text(re.sub(r'printf\("[^"]*", (.*)\);\s*return 0;', r"return \1;", text))
    return path


def report_kernels(scratch: Path) -> None:
    ours, theirs = scratch / "ours.wasm", scratch / "theirs.wasm"
    rows, ratios = [["kernel", "doir", "clang", "doir / clang"]], []
    for kernel in KERNELS:
        source = freestanding(kernel, scratch)
        run([DOIR, "cc", "-O2", "-shared", "--target", "wasm", source, "-o", ours])
        run([*CLANG, source, "-o", theirs])
        node = ["node", "--no-liftoff", "-e", CALL_RUN]
        result = run([*node, theirs]).stdout
        times = [measure_command([*node, module], result) for module in [ours, theirs]]
        ratios.append(times[0] / times[1])
        rows.append([kernel.name, *map(milliseconds, times), f"{ratios[-1]:.2f}x"])
    print_table(rows)
    print_target("the kernels as WebAssembly, at worst: doir / clang", max(ratios), at_most=1.5)
