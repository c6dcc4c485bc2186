#!/usr/bin/env python3
"""Times DOIR beside other compilers. Every result is checked, and a missing peer is skipped.

Each file in sections/ is a section. Its docstring is its title and then its method, and its
`report(scratch)` prints Markdown, given an empty folder.
"""

import argparse
import contextlib
import importlib
import io
import sys
import tempfile
from pathlib import Path

import chart
import page
from harness import DOIR, TARGETS, Failure

SECTIONS = [
    "comptime", "large", "optimised", "hello", "sqlite", "scaling", "self", "interface", "plugins",
    "engines", "parallel", "lox", "wasm", "mlir",
]  # fmt: skip


def run_section(name: str) -> str:
    section = importlib.import_module(f"sections.{name}")
    with tempfile.TemporaryDirectory(prefix="doir-bench-") as scratch:
        # Some of the programs leave files where they run.
        with contextlib.chdir(scratch), contextlib.redirect_stdout(io.StringIO()) as printed:
            section.report(Path(scratch))
    return f"## {str(section.__doc__).strip()}\n\n{printed.getvalue().strip()}\n"


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--into", type=Path, help="also write the page and its chart in this folder")
    options = parser.parse_args()
    for name in options.sections:
        if name not in SECTIONS:
            parser.error(f"there is no section `{name}`; choose from {', '.join(SECTIONS)}")
    return options


def main() -> int:
    options = parse_options()
    if not DOIR.exists():
        sys.exit(f"{DOIR} is missing; run `make stage2`")
    parts, status = [], 0
    for name in options.sections or SECTIONS:
        try:
            parts.append(run_section(name))
            print(parts[-1], flush=True)
        except Failure as failure:
            print(f"error: {failure}", file=sys.stderr)
            status = 1
    if options.into and status == 0:
        (options.into / page.NAME).write_text("\n".join([page.introduction(), *parts]))
        (options.into / page.CHART).write_text(chart.draw(TARGETS))
    return status


if __name__ == "__main__":
    sys.exit(main())
