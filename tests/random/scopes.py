"""What the generator knows at one point of a program, and the choices that all its parts make."""

from __future__ import annotations

import random
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

from data_types import INTEGERS, U64, Integer, Type

# How many operations one function may take, roughly.
BUDGET = 4000
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]


@dataclass
class Name:
    text: str
    type: Type
    # For a pointer or a slice, this is said of what it points to.
    is_writable: bool = False
    is_global: bool = False
    # The checker may fold it, and then a trap would be an error.
    may_be_known: bool = False


@dataclass
class Parameter:
    name: str
    type: Type
    default: str | None = None
    is_comptime: bool = False

    def __str__(self) -> str:
        default = f" = {self.default}" if self.default else ""
        return f"{'comptime ' * self.is_comptime}{self.name}: {self.type}{default}"


@dataclass
class Function:
    name: str
    parameters: list[Parameter]
    result: Type
    is_pure: bool
    cost: int = 0
    # Which of `inline` and `flatten` a call may have.
    modifiers: list[str] = field(default_factory=list)
    # The declaration of its type parameter, if it has one.
    generic: str | None = None
    is_method: bool = False
    is_variadic: bool = False
    has_named_parameters: bool = True
    # How often it may run the block that is its last argument, if it takes one.
    executions: int = 0


@dataclass
class Saying:
    """An earlier expression, which is said again so that the optimiser has something to merge."""

    text: str
    type: Type
    cost: int


@dataclass
class Scope:
    """Wherever there are statements, there is a `var sum : u64` into which they mix their work."""

    names: list[Name] = field(default_factory=list)
    functions: list[Function] = field(default_factory=list)
    integers: list[Integer] = field(default_factory=INTEGERS.copy)
    result: Type = U64
    # Pure code neither traps, nor writes outside itself, nor names a top-level variable.
    is_pure: bool = False
    may_return: bool = False
    # How often this point may be reached in one call.
    rounds: int = 1
    loops: list[str] = field(default_factory=list)
    labelled_blocks: list[Name] = field(default_factory=list)
    counters: list[Name] = field(default_factory=list)
    said: list[Saying] = field(default_factory=list)
    # The function whose `body: block` can be executed here.
    block_taker: Function | None = None

    def inner(self, *names: Name, **changes: Any) -> Scope:
        lists = {"functions": self.functions[:], "said": self.said[:]}
        return replace(self, **{"names": [*self.names, *names], **lists, **changes})

    def without_jumps(self) -> Scope:
        return self.inner(may_return=False, loops=[], labelled_blocks=[], said=[], block_taker=None)

    def purified(self) -> Scope:
        names = [replace(it, is_writable=False) for it in self.names if not it.is_global]
        return self.without_jumps().inner(names=names, is_pure=True)


class Chooser(random.Random):
    # The operations that the current function takes so far.
    cost = 0
    # The chance that an operation which can trap goes unguarded.
    risk = 0.0
    name_count = 0

    def chance(self, share: float) -> bool:
        return self.random() < share

    def is_risky(self, scope: Scope) -> bool:
        return not scope.is_pure and self.chance(self.risk)

    def affords(self, scope: Scope, cost: int) -> bool:
        return self.cost + cost * scope.rounds < BUDGET

    def spend(self, scope: Scope, cost: int) -> None:
        self.cost += cost * scope.rounds

    def fresh(self, stem: str) -> str:
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def number(self, type: Integer) -> int:
        edges = [type.low, type.high, type.high // 2, 1 << self.randrange(64)]
        number = self.choice([0, 0, 0, 8, 40, *edges]) + self.randint(-2, 3)
        return number if type.low <= number <= type.high else self.randint(type.low, type.high)


def braced(head: str, statements: Iterable[str]) -> str:
    body = "".join(f"\n{it}" for it in statements).replace("\n", "\n    ")
    return f"{head} {{{body}\n}}".lstrip()


def mixed(word: str) -> str:
    """The statement that mixes a `u64` into the checksum."""
    return f"sum = sum * 31 + {word}"


def weighted(words: list[str]) -> str:
    """A checksum of several `u64`s, which depends on their order."""
    return " + ".join(f"{it} * {2 * place + 3}" for place, it in enumerate(words)) or "u64(1)"
