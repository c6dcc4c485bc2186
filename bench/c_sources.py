"""Finds the C projects that the tests pin in tests/c_projects/sources."""

import json
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Command, run

WORKLOADS = ROOT / "tests" / "c_projects"
MANIFEST = WORKLOADS / "sources" / "Cargo.toml"


def folder_of(crate: str) -> Path:
    """Where cargo keeps a crate. It fetches the crate if need be."""
    command = ["cargo", "metadata", "--locked", "--format-version=1", "--manifest-path", MANIFEST]
    packages = json.loads(run(command).stdout)["packages"]
    return next(Path(it["manifest_path"]).parent for it in packages if it["name"] == crate)


@dataclass(frozen=True)
class Project:
    name: str
    crate: str
    sources: str
    flags: str

    def arguments(self) -> Command:
        """What a C compiler needs to build it with the workload that the tests run."""
        sources = sorted(folder_of(self.crate).glob(self.sources))
        paths = [f"-I{sources[0].parent}", f'-DWORKLOADS="{WORKLOADS}"']
        return ["-w", *paths, *self.flags.split(), WORKLOADS / f"{self.name}.c", *sources, "-lm"]


SQLITE_FLAGS = "-DSQLITE_ENABLE_MATH_FUNCTIONS -DSQLITE_ENABLE_FTS5 -DSQLITE_ENABLE_RTREE"

PROJECTS = [
    Project("lua", "lua-src", "lua-5.4.9/*.c", "-DLUA_USE_LINUX"),
    Project("sqlite", "libsqlite3-sys", "sqlite3/sqlite3.c", SQLITE_FLAGS),
    Project("zlib", "libz-sys", "src/zlib/*.c", "-DHAVE_UNISTD_H"),
]
