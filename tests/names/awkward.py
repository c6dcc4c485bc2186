"""Gives the compiler awkward names and paths, and has each output judged by what would read it.

usage: awkward.py COMPILER CHECK, in an empty folder
"""

import html.parser
import json
import os
import pathlib
import runpy
import subprocess
import sys
import xml.etree.ElementTree

DOIR = sys.argv[1]
ROOT = pathlib.Path(__file__).resolve().parents[2]
NAMES = [
    b'a"b\\', b"</pre><script>x</script>&lt;", b"l\nm\r", b"\x1b]0;t\x07", b"caf\xe9", b"n\0l",
    b"*/ // %s ??/", "é€\u202e".encode(), b"while",
]
SOURCE = b"./-a \"b' <i>,\xe9\n\x1b*\\.doir"
SUM = f"{sum(len(name) + 2 for name in NAMES)}\n".encode()


def run(*words, status=0):
    ended = subprocess.run(words, capture_output=True, timeout=50)
    assert ended.returncode == status, (words, ended.returncode, ended.stderr)
    assert status != 0 or not ended.stderr, (words, ended.stderr)
    return ended.stdout if status == 0 else ended.stderr


def write(path, text):
    with open(path, "wb") as file:
        file.write(text if isinstance(text, bytes) else text.encode())


def literal(data):
    return '"' + "".join(f"\\x{byte:02x}" for byte in data) + '"'


def shown(name):
    return name.decode(errors="replace")


def program():
    """Has each name for a function, a type, a field, a variant, a variable and a string."""
    declarations, calls = "", ""
    for name in NAMES:
        plain, record, choice, count = ("%" + literal(name + end) for end in (b"", b"T", b"E", b"v"))
        declarations += f"""
            {record} : type = {{ {plain} : u64 }}
            {choice} := enum {{ z, {plain} }}
            var {count} := {choice}.{plain}
            @no_inline
            {plain} : (p: *{record}) -> u64 = {{
                u64({count} == .{plain}) / p.{plain} + p.{plain} + {literal(name)}.len
            }}"""
        calls += f"{{ var r := {record}(1); sum += {plain}(&r) }}\n"
    main = f'main : () = {{ var sum : u64 = 0\n{calls} import("std/io").print("{{}}\\n", sum) }}'
    return f"{declarations}\n{main}"


def build(output, *flags):
    write(SOURCE, program())
    run(DOIR, "build", "-g", SOURCE, "-o", output, *flags)
    return output


def layers():
    for layer in ["parsed", "ssa"]:
        assert run(DOIR, "run", build("layer.doir", "--emit", layer)) == SUM
    for layer in ["typed", "machine"]:
        run(DOIR, "build", build("layer.doir", "--emit", layer), "--emit", "parsed", "-o", "-")
    write("a.s", run(DOIR, "mizu", "dis", build("a.mizu", "--target", "mizu")))
    assert run(DOIR, "mizu", "run", "a.s") == SUM


def page():
    class Reader(html.parser.HTMLParser):
        tags, text = [], ""

        def handle_starttag(self, tag, attributes):
            self.tags.append(tag)

        def handle_data(self, data):
            self.text += data

    reader = Reader()
    reader.feed(shown(pathlib.Path(build("a.html", "--emit", "html")).read_bytes()))
    assert "i" not in reader.tags and reader.tags.count("script") <= 1
    assert reader.tags.count("details") == len(NAMES) + 1
    assert all(shown(name) in reader.text for name in [SOURCE, *NAMES])


def diagnostics():
    uses = "".join(f"_ := %{literal(name + b'!')}\n" for name in NAMES)
    write(SOURCE, uses.encode() + b"_ := x // \x1b[2J \xc2\x9b \xe2\x80\xae")
    lines = run(DOIR, "check", SOURCE, "--message-format", "json", status=1).splitlines()
    for name, report in zip(NAMES + [None], map(json.loads, lines), strict=True):
        assert report["file"] == shown(SOURCE)
        assert name is None or shown(name) in report["message"]
    drawn = run(DOIR, "check", SOURCE, status=1).decode()
    assert all(character.isprintable() for character in drawn.replace("\n", "").replace("\ufffd", ""))
    assert "\\u{1b}]0;t\\u{7}" in drawn and "\\n\\u{1b}*\\.doir:1:6" in drawn


def profile():
    write(SOURCE, program())
    child = subprocess.Popen(
        [DOIR, "run", SOURCE], env={**os.environ, "MIZU_PERF_MAP": "1"}, stdout=subprocess.DEVNULL
    )
    assert child.wait() == 0
    path = pathlib.Path(f"/tmp/perf-{child.pid}.map")
    rows = [line.split(b" ", 2) for line in path.read_bytes().splitlines()]
    path.unlink()
    assert all(int(start, 16) and int(size, 16) for start, size, _ in rows)
    assert b"l m " in [name for _, _, name in rows]


def debugging():
    assert run(build("./a")) == SUM
    entries = run("readelf", "--debug-dump=info,line", "a")
    assert b"</pre><script>" in entries and b"n\\0lT" in entries


def assembly():
    run("gcc", build("a.s", "--emit", "asm"), "-o", "a")
    assert run("./a") == SUM
    write("b.doir", '@symbol("a\\"; b\\\\ #,")\nf : () -> i32 = { 0 }\nmain : () -> i32 = { f() }')
    run(DOIR, "build", "b.doir", "--emit", "asm", "-o", "b.s")
    run("gcc", "b.s", "-o", "b")
    assert b' T a"; b\\ #,\n' in run("nm", "b")


def wasm():
    run("wasm-validate", build("a.wasm", "--target", "wasm"))
    write("b.doir", '@symbol("caf\\xe9")\nf : () = {}')
    assert b"must be UTF-8" in run(DOIR, "build", "b.doir", "--shared", "--target", "wasm", status=1)


def mlir():
    run("mlir-opt-19", build("a.mlir", "--target", "mlir"))
    run(DOIR, "mlir", "a.mlir")


def graph():
    build("a.dot", "--interface", ROOT / "examples/extensions/call_graph.doir")
    labels = set(xml.etree.ElementTree.fromstring(run("dot", "-Tsvg", "a.dot")).itertext())
    assert all(shown(name) in labels for name in NAMES if min(name) >= ord(" "))


def bindings():
    comment = b'*/ /* """ \\ ??/ caf\xe9 \\'
    write("a.doir", b"/// " + comment + b'\n/// /\n@symbol("f")\nf : () -> i32 = { 7 }')
    run(DOIR, "build", "a.doir", "--interface", ROOT / "examples/extensions/bindings.doir", "-o", "a.h")
    run("gcc", "-std=c11", "-Werror=comment", "-fsyntax-only", "-include", "a.h", "-xc", os.devnull)
    run(DOIR, "build", "a.doir", "--shared")
    function = runpy.run_path("a.py")["load"]("./a.so").f
    assert function() == 7 and function.__doc__ == shown(comment) + "\n/"


def markers():
    path = SOURCE.replace(b".doir", b".c")
    write(path, "#include <stdio.h>\nint main(void) { fputs(__FILE__, stdout); }\n#warning here")
    run(DOIR, "cc", "-w", path, "-o", "a")
    assert run("./a") == path
    write(path, "int x = y;")
    write("a.i", run(DOIR, "cc", "-E", path))
    assert run("gcc", "-c", "a.i", status=1).startswith(path + b":1:9: error")
    report = run(DOIR, "cc", "-c", "a.i", "--message-format", "json", status=1)
    assert json.loads(report)["file"] == shown(path)


def rules():
    """Each file makes the output stale when it changes, and when it goes."""
    names = ["a b", "a#b", "$(a)b", "a:b", "a;b", "a=b", "a|b", "a%b", "a*b", "a[b]", "a\\ b", "a\tb", "é&"]
    write("axb.h", "")
    write("axb.doir", "")
    write("Makefile", "out:\n\t@echo stale\ninclude rule\n")
    for end, command in [
        (".doir", ["build", "main.doir", "--dependencies", "rule"]),
        (".h", ["cc", "main.c", "-MMD", "-MP", "-MF", "rule"]),
    ]:
        paths = [name + end for name in names]
        for path in paths:
            write(path, "")
        imports = "".join(f"_ := import({literal(b'./' + path.encode())})\n" for path in paths)
        write("main.doir", imports + "main : () = {}")
        write("main.c", "".join(f'#include "{path}"\n' for path in paths) + "int main(void) {}")
        run(DOIR, *command, "-o", "out")
        later = os.stat("out").st_mtime + 0.001
        os.utime("axb" + end, (later, later))
        for path in paths:
            assert run("make", "-s") == b"", path
            os.utime(path, (later, later))
            assert run("make", "-s") == b"stale\n", path
            os.remove(path)
            assert run("make", "-s") == b"stale\n", path
            write(path, "")
            os.utime(path, (1, 1))
    write(SOURCE, "main : () = {}")
    assert b"cannot name the file" in run(DOIR, "build", SOURCE, "--dependencies", "rule", status=1)


def commands():
    """The assembler and the linker take no path for a flag, a list or a file of flags."""
    os.mkdir("@in")
    write("in", "--no-such-flag")
    write("@in/seven.s", ".long 7\n")
    write("@a, 'b\"\n.s", '.data\n.globl n\nn:\n.include "seven.s"\n.section .note.GNU-stack\n')
    write("-m.c", "extern int n; int main(void) { return n; }")
    run(DOIR, "cc", "-c", "-I@in", "@a, 'b\"\n.s", "-o", "@n.o")
    run(DOIR, "cc", "-c", "./-m.c")
    run(DOIR, "cc", "./-m.o", "@n.o", "-L", "@out", "-o", "-x, $(y)\n")
    run("./-x, $(y)\n", status=7)


for variable in ["MAKEFLAGS", "MAKELEVEL"]:
    os.environ.pop(variable, None)
globals()[sys.argv[2]]()
