"""An edited interface

Hello world is built with a newly edited copy of the default interface, given by `--interface`.
"""

from pathlib import Path

from harness import DOIR, ROOT, Command, Failure, measure, milliseconds, print_table, print_target, run
from sections.hello import HELLO, measure_build

# The copy of the default interface gains a pass, which makes each function print the edit's number.
CHECK_STEP = "    context.check(modules)\n"
ADD_PASS_STEP = '    context.add_pass("announce", &announce)\n'
ADDED_PASS = """
announce : (context: *driver.Context) = {
    for function in meta.functions() {
        function.body().insert_before(meta.quote { import("std/io").print("EDIT: ") })
    }
}
"""


def report(scratch: Path) -> None:
    default = (ROOT / "selfhost" / "interface.doir").read_text()
    if default.count(CHECK_STEP) != 1:
        raise Failure("the default interface no longer has the step that the pass goes before")
    copy = scratch / "interface.doir"
    executable = scratch / "hello"
    build = [DOIR, "build", ROOT / "examples" / "hello.doir"]
    edits: list[str] = []

    def edit_and_build() -> Command:
        edits.append(f"edit {len(edits)}")
        added_pass = ADDED_PASS.replace("EDIT", edits[-1])
        copy.write_text(default.replace(CHECK_STEP, ADD_PASS_STEP + CHECK_STEP) + added_pass)
        return [*build, "--interface", copy, "-o", executable]

    plain = measure_build(build, executable)
    edited = measure(edit_and_build)
    run([executable], f"{edits[-1]}: {HELLO}")
    print_table(
        [
            ["interface", "time", "times the default's"],
            ["default", milliseconds(plain), ""],
            ["edited copy, with a pass", milliseconds(edited), f"{edited / plain:.2f}x"],
        ]
    )
    print_target("hello world: an edited interface / the default", edited / plain, at_most=3)
