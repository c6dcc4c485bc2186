"""The top of the manual's page of figures: the method, the machine and the peers."""

import os
import platform
import re
import shutil
import textwrap
from pathlib import Path

from harness import run
from sections.comptime import find_zig

NAME = "performance.md"
CHART = "targets.svg"
WIDTH = 110

VERSION_COMMANDS = {
    "GCC": ["gcc", "-dumpfullversion"],
    "Clang": ["clang-19", "-dumpversion"],
    "Rust": ["rustc", "--version"],
    "Zig": [find_zig(), "version"],
    "Node": ["node", "--version"],
    "Lua": ["lua5.4", "-v"],
    "LuaJIT": ["luajit", "-v"],
    "Python": ["python3", "--version"],
}

METHOD = """\
`make bench` measures all of this in one run and writes the page to `build`; `make bench INTO=docs` renews
this copy. `python3 bench/run.py SECTION` runs one section. Every result is checked, and a missing peer is
skipped by name. Each time, ours and a peer's alike, is of a whole process, and the least of several runs.
"""


def describe_machine() -> str:
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.+)", details.read_text()) if details.exists() else None
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}"


def describe_peers() -> str:
    versions = []
    for name, command in VERSION_COMMANDS.items():
        if shutil.which(command[0]) and (version := re.search(r"\d+\.\d+", run(command).stdout)):
            versions.append(f"{name} {version[0]}")
    return ", ".join(versions)


def introduction() -> str:
    setting = (
        f"These figures are from {describe_machine()}, with {describe_peers()}. "
        "On a shared machine a ratio can move by a third between runs."
    )
    picture = f"![Each target, and the margin by which it is met]({CHART})\n"
    return "\n".join(["# Performance\n", METHOD, textwrap.fill(setting, WIDTH) + "\n", picture])
