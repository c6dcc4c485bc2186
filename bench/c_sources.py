"""Finds the C projects that the tests pin in tests/c_projects/sources."""

import json
from pathlib import Path

from harness import ROOT, run

MANIFEST = ROOT / "tests" / "c_projects" / "sources" / "Cargo.toml"


def folder_of(crate):
    """Where cargo keeps a crate. It fetches the crate if need be."""
    command = ["cargo", "metadata", "--locked", "--format-version=1", "--manifest-path", MANIFEST]
    packages = json.loads(run(command).stdout)["packages"]
    return next(Path(it["manifest_path"]).parent for it in packages if it["name"] == crate)
