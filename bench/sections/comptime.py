"""Compile-time evaluation

Each compiler evaluates the four kernels of [`bench/comptime`](../bench/comptime/README.md) while compiling.
Most of DOIR's time is start-up. The figures in brackets are multiples of it. `clang-vm` is Clang's
experimental constant interpreter.
"""

import importlib.util
import shutil
import statistics
import tempfile
from dataclasses import dataclass
from pathlib import Path

from harness import (
    DOIR,
    Command,
    is_installed,
    measure,
    measure_command,
    milliseconds,
    print_table,
    print_target,
    run,
)
from kernels import KERNELS, SOURCES, Kernel


@dataclass(frozen=True)
class Peer:
    """A compiler that evaluates a kernel and asserts its result while compiling."""

    name: str
    program: str
    extension: str
    # `{fresh}` is an empty folder, and `{warm}` one that is kept between runs.
    flags: str


def find_zig() -> str:
    """The binary itself, since `python3 -m ziglang` would add Python's start-up."""
    package = importlib.util.find_spec("ziglang")
    return str(Path(package.origin).parent / "zig") if package and package.origin else "zig"


def find_rustc() -> str:
    """The binary itself, since rustup's proxy would add its own start-up."""
    return run(["rustup", "which", "rustc"]).stdout.strip() if shutil.which("rustup") else "rustc"


def comptime_peers() -> list[Peer]:
    clang = "clang++-19" if shutil.which("clang++-19") else "clang++"
    clang_flags = "-std=c++20 -fsyntax-only -fconstexpr-steps=2000000000"
    gcc_limits = "-fconstexpr-ops-limit=100000000000 -fconstexpr-loop-limit=2000000000"
    zig_caches = "--cache-dir {fresh} --global-cache-dir {warm}"
    rust_flags = "--edition 2021 --crate-type lib --emit=metadata --out-dir {fresh}"
    return [
        Peer("g++", "g++", "cpp", f"-std=c++20 -fsyntax-only {gcc_limits}"),
        Peer("clang", clang, "cpp", clang_flags),
        Peer("clang-vm", clang, "cpp", f"{clang_flags} -fexperimental-new-constant-interpreter"),
        Peer("rustc", find_rustc(), "rs", rust_flags),
        Peer("gdc", "gdc", "d", "-fsyntax-only"),
        Peer("zig", find_zig(), "zig", f"build-obj -fno-emit-bin {zig_caches}"),
    ]


def peer_command(peer: Peer, source: Path, scratch: Path) -> Command:
    folders = {"fresh": tempfile.mkdtemp(dir=scratch), "warm": scratch / "warm"}
    return [peer.program, *(flag.format(**folders) for flag in peer.flags.split()), source]


def measure_peer(peer: Peer, kernel: Kernel, scratch: Path) -> float:
    source = SOURCES / f"{kernel.name}.{peer.extension}"
    return measure(lambda: peer_command(peer, source, scratch))


def warm_up(peer: Peer, scratch: Path) -> None:
    """Compiles an empty file, which loads the compiler from disk and fills its global cache."""
    empty = scratch / f"empty.{peer.extension}"
    empty.touch()
    run(peer_command(peer, empty, scratch))


def report(scratch: Path) -> None:
    peers = [peer for peer in comptime_peers() if is_installed(peer.name, peer.program)]
    for peer in peers:
        warm_up(peer, scratch)
    rows = [["kernel", "doir", *(peer.name for peer in peers)]]
    ratios = []
    for kernel in KERNELS:
        source = SOURCES / f"{kernel.name}.doir"
        ours = measure_command([DOIR, "run", source], f"{kernel.result}\n")
        theirs = [measure_peer(peer, kernel, scratch) for peer in peers]
        ratios.append([seconds / ours for seconds in theirs])
        cells = [f"{seconds:.2f} s ({seconds / ours:.0f}x)" for seconds in theirs]
        rows.append([kernel.name, milliseconds(ours), *cells])
    means = [statistics.geometric_mean(column) for column in zip(*ratios)]
    print_table([*rows, ["geometric mean", "", *(f"{mean:.0f}x" for mean in means)]])
    if peers:
        lead = statistics.geometric_mean(map(min, ratios))
        print_target("compile-time kernels: the fastest peer / doir", lead, at_least=50)
