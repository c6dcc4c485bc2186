"""The cache of plugins

A one-line program is checked, with its front end compiled afresh or taken from the cache.
"""

from pathlib import Path

from harness import DOIR, ROOT, measure_command, milliseconds, print_table, run

SAMPLES = {"calc": "1 + 2\n", "lox": "print 1 + 2;\n"}


def report(scratch: Path) -> None:
    rows = [["plugin", "compiled", "cached", "ratio"]]
    for name, text in SAMPLES.items():
        source = scratch / f"sum.{name}"
        source.write_text(text)
        check = [DOIR, "check", "--plugin", ROOT / "examples" / name / f"{name}.doir", source]
        # No folder can be made under a device, so nothing is kept there.
        compiled = measure_command(["env", "XDG_CACHE_HOME=/dev/null", *check])
        with_cache = ["env", f"XDG_CACHE_HOME={scratch}", *check]
        run(with_cache)
        cached = measure_command(with_cache)
        rows.append([name, milliseconds(compiled), milliseconds(cached), f"{compiled / cached:.1f}x"])
    print_table(rows)
