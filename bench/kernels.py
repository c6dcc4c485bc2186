"""The four kernels of bench/comptime, as given and enlarged."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness import ROOT, Failure

SOURCES = ROOT / "bench" / "comptime"


@dataclass(frozen=True)
class Kernel:
    name: str
    result: int
    # The N at which `gcc -O2` needs about a second.
    large_size: int


KERNELS = [
    Kernel("sieve", 9592, 50_000_000),
    Kernel("bubble", 903338304, 20_000),
    Kernel("queens", 724, 14),
    Kernel("collatz", 849666, 5_000_000),
]

# The large sieve outgrows a stack, so both languages take its array from the heap.
ADAPTATIONS = {
    "sieve.c": [
        ("#include <stdio.h>", "#include <stdio.h>\n#include <stdlib.h>"),
        ("unsigned char composite[N];", "unsigned char *composite = malloc(n);"),
    ],
    "sieve.doir": [
        ("var composite : [N]u8", 'composite := import("std/mem").allocate(u8, usize(n))'),
    ],
}


def enlarge(kernel: Kernel, extension: str, scratch: Path) -> Path:
    """A copy of the kernel with its large N."""
    name = f"{kernel.name}.{extension}"
    size_line = re.compile(r"^(#define N|N :=) \d+$", re.MULTILINE)
    text, count = size_line.subn(rf"\1 {kernel.large_size}", (SOURCES / name).read_text())
    adaptations = ADAPTATIONS.get(name, [])
    if count != 1 or any(old not in text for old, _ in adaptations):
        raise Failure(f"{name} no longer has the lines that enlarging it replaces")
    for old, new in adaptations:
        text = text.replace(old, new)
    (scratch / name).write_text(text)
    return scratch / name
