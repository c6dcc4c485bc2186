"""DOIR's types as the generator sees them. Two types are the same if they are one object."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property


@dataclass(eq=False)
class Type:
    name: str

    def __str__(self) -> str:
        return self.name

    def parts(self) -> dict[str, Type]:
        """The types one step inside this one, by the field's name, `*` or `[`."""
        return {}

    @cached_property
    def reach(self) -> list[Type]:
        """This type and all that lie inside it, in an order that is the same on each run."""
        inside = (it for part in self.parts().values() for it in part.reach)
        return [self, *dict.fromkeys(inside)]

    @cached_property
    def addressable(self) -> list[Type]:
        """The part of `reach` that lies in no union, since no pointer may lead into one."""
        parts = [] if isinstance(self, Union) else self.parts().values()
        return [self, *dict.fromkeys(it for part in parts for it in part.addressable)]

    @cached_property
    def has_equality(self) -> bool:
        return not isinstance(self, Union) and all(it.has_equality for it in self.parts().values())

    @cached_property
    def weight(self) -> int:
        """How many scalars a value holds, roughly."""
        return sum(it.weight for it in self.parts().values()) or 1

    @cached_property
    def pointer(self) -> Pointer:
        return Pointer(f"*{self}", self)

    @cached_property
    def slice(self) -> Slice:
        return Slice(f"[]{self}", self)

    @cached_property
    def arrays(self) -> dict[int, Array]:
        return {}

    def array(self, length: int) -> Array:
        return self.arrays.setdefault(length, Array(f"[{length}]{self}", self, length))


@dataclass(eq=False)
class Integer(Type):
    low: int
    high: int

    @property
    def bits(self) -> int:
        return (self.high - self.low).bit_length()

    def wrap(self, number: int) -> int:
        return (number - self.low) % (self.high - self.low + 1) + self.low

    def widens_to(self, other: Integer) -> bool:
        return other.low <= self.low and self.high <= other.high


class Float(Type):
    pass


@dataclass(eq=False)
class Distinct(Type):
    base: Integer


@dataclass(eq=False)
class Enum(Type):
    """It has no payloads. One variant is 0, so that zeroed memory is a value."""

    numbers: dict[str, int]


@dataclass(eq=False)
class Tagged(Type):
    payloads: dict[str, Type | None]

    @cached_property
    def has_equality(self) -> bool:
        return all(it.has_equality for it in self.payloads.values() if it)

    @cached_property
    def weight(self) -> int:
        return 1 + max(it.weight for it in self.payloads.values() if it)


@dataclass(eq=False)
class Fallible(Tagged):
    """An `Option`, or a `Result` if it has an `error`."""

    success: Type
    error: Type | None


@dataclass(eq=False)
class Record(Type):
    fields: dict[str, Type]
    # The operators for which it has a method.
    operators: list[str] = field(default_factory=list)

    def parts(self) -> dict[str, Type]:
        return self.fields


class Both(Record):
    """An instance of the prelude's generic record."""


class Union(Record):
    """Its members hold only integers and have no padding, so any of them can be read."""


@dataclass(eq=False)
class Sequence(Type):
    element: Type

    def parts(self) -> dict[str, Type]:
        return {"[": self.element}


@dataclass(eq=False)
class Array(Sequence):
    length: int

    @cached_property
    def weight(self) -> int:
        return self.length * self.element.weight


class Slice(Sequence):
    """It is never empty."""

    @cached_property
    def weight(self) -> int:
        return LONGEST * self.element.weight


@dataclass(eq=False)
class Pointer(Type):
    target: Type

    def parts(self) -> dict[str, Type]:
        return {"*": self.target}


@dataclass(eq=False)
class Callback(Type):
    """The type of a parameter that takes a function of one argument."""

    parameter: Type
    result: Type


def both(first: Type, second: Type) -> Both:
    return Both(f"Both({first}, {second})", {"first": first, "second": second})


def option(success: Type) -> Fallible:
    return Fallible(f"Option({success})", {"none": None, "some": success}, success, None)


def result(success: Type, error: Type) -> Fallible:
    payloads = {"ok": None if success is VOID else success, "error": error}
    return Fallible(f"Result({success}, {error})", payloads, success, error)


def is_reference(type: Type) -> bool:
    return isinstance(type, (Pointer, Slice))


I8, I16, I32, I64 = (Integer(f"i{n}", -(2 ** (n - 1)), 2 ** (n - 1) - 1) for n in (8, 16, 32, 64))
U8, U16, U32, U64 = (Integer(f"u{n}", 0, 2**n - 1) for n in (8, 16, 32, 64))
F32, F64 = Float("f32"), Float("f64")
BOOL, STR, VOID = Type("bool"), Type("str"), Type("void")
# A pointer to one of the prelude's functions, or null.
ACTION = Type("Action")
# A generic function's type parameter. It stands for any integer type, so its numbers suit them all.
ANY_INTEGER = Integer("T", 0, 127)

WORDS = [I32, U32, I64, U64]
INTEGERS = [I8, U8, I16, U16, *WORDS]
FLOATS = [F32, F64]
NUMBERS: list[Type] = [*INTEGERS, *FLOATS]
# The elements of the arrays that every program has.
ELEMENTS = [U8, I32, I64]
LONGEST = 40

EMPTY = Record("Empty", {})
PAIR = Record("Pair", {"a": I32, "b": U8, "c": I8, "d": I16})
WIDE = Record("Wide", {"x": I64, "y": F64})
BIG = Record(
    "Big", {"n": U64, "pair": PAIR, "cells": I32.array(8), "other": PAIR, "w": U16, "f": F32}
)
SHIFTED = Record("Shifted", {"pad": U32, "pairs": PAIR.array(2)})
OVERLAY = Union("Overlay", {"pairs": PAIR.array(2), "shifted": SHIFTED, "bytes": U8.array(8)})
