"""Ten times the input

Generated programs are compiled to an object at two sizes. A step branches, loops, indexes, divides and calls.
The other inputs repeat one thing, such as a member or an `else if`, in a way that tempts a compiler to take
quadratic time. The figures in brackets are times those of the smaller input.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from harness import DOIR, measure_command, milliseconds, peak_mebibytes, print_table, print_target

SMALL_COUNT = 2_000
FACTOR = 10

# One step of a program, in each language. It branches, loops, indexes, divides and calls.
STEPS = {
    "doir": """
    v{i} := state * {i} + 7
    if v{i} % 3 == 0 {{ table[v{i} & 255] += state }} else {{ state ^= mix(v{i}) }}
    for k in 0..state & 3 {{ state += table[k + {j}] }}
""",
    "c": """
    unsigned long v{i} = state * {i} + 7;
    if (v{i} % 3 == 0) table[v{i} & 255] += state; else state ^= mix(v{i});
    for (unsigned long k = 0, n = state & 3; k < n; k++) state += table[k + {j}];
""",
}
HEADS = {
    "doir": "var table : [256]u64\nmix : (x: u64) -> u64 = { return x ^ x >> 7 }\n",
    "c": "static unsigned long table[256];\nstatic unsigned long mix(unsigned long x) { return x ^ x >> 7; }\n",
}
FUNCTIONS = {
    "doir": "@symbol\nf{i} : (start: u64) -> u64 = {{\n    var state := start{body}    return state\n}}\n",
    "c": "unsigned long f{i}(unsigned long state) {{{body}    return state;\n}}\n",
}

MATCH_ON_PAYLOADS = "@symbol\ng : (t: *T) -> i64 = { match t.* {"
HOOKED_FUNCTION = """
meta := import("std/meta")
doubled : type = {
    on_call : (self: Self, call: meta.Call) = { code := call.code; code.replace(meta.quote { 2 * code }) }
}
@doubled
g : (x: i64) -> i64 = { x }
"""
START = "@symbol\nf : (x: i64, p: *i64) -> i64 = {\nvar s := x\n"

# Each is a list of parts. One with a `$` is repeated, with the number of the copy there.
SHAPES = {
    ".doir, values live across branches": [
        START, "var v$ := p[$]\n", "if s > $ { s += p[s] }\n", "s = s * 3 + v$\n", "s }",
    ],
    ".doir, variants and arms": ["T := enum {", "a$ : i64\n", "}\n", MATCH_ON_PAYLOADS, ".a$ => { |v| v + $ }\n", "} }"],
    ".doir, defers and returns": [START, "defer p[$] = s\nif s == $ { return 1 }\n", "s }"],
    ".doir, edits by a hook": [HOOKED_FUNCTION, START, "s += g(s + $)\n", "s }"],
    ".doir, checks on one line": [START, "s /= p[$]; ", "s }"],
    ".c, else if": ["void f(int x, int *p) {", "if (x == $) *p = p[$]; else ", "; }"],
    ".c, members": ["struct {", "union { int a$; };\n", "} all = {", ".a$ = 1,\n", "};"],
    ".c, labels": ["int f(int *p) {", "a$: if (p[$]) goto b$;\n", "b$: if (--*p) goto a$;\n", "return 0; }"],
}


def steps(language: str, is_one_function: bool, count: int) -> str:
    parts = [STEPS[language].format(i=i, j=i % 200) for i in range(count)]
    bodies = ["".join(parts)] if is_one_function else parts
    return HEADS[language] + "".join(FUNCTIONS[language].format(i=i, body=body) for i, body in enumerate(bodies))


def repeated(parts: list[str], count: int) -> str:
    return "".join(part.replace("$", str(i)) for part in parts for i in range(count if "$" in part else 1))


def inputs() -> dict[str, Callable[[int], str]]:
    """By a name that starts with its extension."""
    programs = {
        f".{language}, steps in {shape}": partial(steps, language, is_one_function)
        for language in STEPS
        for shape, is_one_function in [("many functions", False), ("one function", True)]
    }
    return programs | {name: partial(repeated, parts) for name, parts in SHAPES.items()}


def measure_build(source: Path, text: str, level: str) -> tuple[float, float]:
    source.write_text(text)
    command = [DOIR, "build", "-c", level, source, "-o", source.with_suffix(".o")]
    return measure_command(command), peak_mebibytes(command)


def report(scratch: Path) -> None:
    rows = [["input", "level", f"{SMALL_COUNT:,}", f"{FACTOR * SMALL_COUNT:,}", "memory"]]
    ratios = []
    for name, generate in inputs().items():
        source = scratch / f"scaling{name.partition(',')[0]}"
        for level in ["-O0", "-O2"]:
            small = measure_build(source, generate(SMALL_COUNT), level)
            large = measure_build(source, generate(FACTOR * SMALL_COUNT), level)
            time, memory = large[0] / small[0], large[1] / small[1]
            ratios += [time, memory]
            cells = [f"{milliseconds(large[0])} ({time:.1f}x)", f"{large[1]:.0f} MiB ({memory:.1f}x)"]
            rows.append([name, level, milliseconds(small[0]), *cells])
    print_table(rows)
    print_target("time and memory, at worst: ten times the input / once", max(ratios), at_most=13)
