#!/usr/bin/env python3
"""Times DOIR beside other compilers. Every result is checked, and a missing peer is skipped.

Each file in sections/ is a section: the first line of its docstring is the title, and its
`report(scratch)` prints Markdown, given an empty folder.
"""

import argparse
import importlib
import os
import platform
import re
import sys
import tempfile
from pathlib import Path

import chart
from harness import DOIR, ROOT, TARGETS, Failure

SECTIONS = sorted(path.stem for path in (ROOT / "bench" / "sections").glob("*.py"))


def describe_machine():
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    return f"{model[1] if model else platform.machine()}, {os.cpu_count()} cores"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sections", nargs="*", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--chart", type=Path, help="also draw the targets in this SVG file")
    options = parser.parse_args()
    names = options.sections or SECTIONS
    for name in names:
        if name not in SECTIONS:
            parser.error(f"there is no section `{name}`; choose from {', '.join(SECTIONS)}")
    if not DOIR.exists():
        sys.exit(f"{DOIR} is missing; run `make stage2`")

    sys.stdout.reconfigure(line_buffering=True)
    print(describe_machine())
    status = 0
    for name in names:
        section = importlib.import_module(f"sections.{name}")
        print(f"\n## {section.__doc__.splitlines()[0]}\n")
        with tempfile.TemporaryDirectory(prefix="doir-bench-") as scratch:
            try:
                section.report(Path(scratch))
            except Failure as failure:
                print(f"error: {failure}", file=sys.stderr)
                status = 1
    if options.chart:
        options.chart.write_text(chart.draw(TARGETS))
    return status


if __name__ == "__main__":
    sys.exit(main())
