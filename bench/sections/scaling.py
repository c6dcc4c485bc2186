"""Time and memory for ten times the input (in brackets: times the smaller input's)"""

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


def write_program(path, count, is_one_function):
    language = path.suffix[1:]
    steps = [STEPS[language].format(i=i, j=i % 200) for i in range(count)]
    bodies = ["".join(steps)] if is_one_function else steps
    functions = (FUNCTIONS[language].format(i=i, body=body) for i, body in enumerate(bodies))
    path.write_text(HEADS[language] + "".join(functions))


def measure_build(source, count, is_one_function, level):
    write_program(source, count, is_one_function)
    command = [DOIR, "build", "-c", level, source, "-o", source.with_suffix(".o")]
    return measure_command(command), peak_mebibytes(command)


def report(scratch):
    rows = [["input", "level", f"{SMALL_COUNT:,} steps", f"{FACTOR * SMALL_COUNT:,} steps", "memory"]]
    ratios = []
    for language in STEPS:
        for shape, is_one_function in [("many functions", False), ("one function", True)]:
            for level in ["-O0", "-O2"]:
                source = scratch / f"scaling.{language}"
                small = measure_build(source, SMALL_COUNT, is_one_function, level)
                large = measure_build(source, FACTOR * SMALL_COUNT, is_one_function, level)
                time, memory = large[0] / small[0], large[1] / small[1]
                ratios += [time, memory]
                cells = [f"{milliseconds(large[0])} ({time:.1f}x)", f"{large[1]:.0f} MiB ({memory:.1f}x)"]
                rows.append([f".{language}, {shape}", level, milliseconds(small[0]), *cells])
    print_table(rows)
    print_target("time and memory, at worst: ten times the input / once", max(ratios), at_most=13)
