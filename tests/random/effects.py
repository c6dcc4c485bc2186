"""Random expressions with effects, whose values Python works out by the manual's rules."""

from collections.abc import Callable
from dataclasses import dataclass

from data_types import U64
from scopes import Chooser

MULTIPLIER = 6364136223846793005
SUPPORT = f"""\
var trace : u64
var past : Past
note : (n: u64) -> u64 = {{
    trace = trace * {MULTIPLIER} + n
    past[trace >> 60 & 1] ^= trace
    return trace >> 40
}}
Overlap := union {{ whole : Past; shifted : Both(u64, Past) }}
minus : (a: u64, b: u64) -> u64 = {{ a - b }}
after : (whole: Past, n: u64) -> Past = {{ _ := note(n); whole }}
later : (whole: Past, n: u64) = {{ defer _ := note(digest(whole[..]) + n) }}
spin : (n: u64, a: Past, b: Past) -> Past = {{
    if n == 0 {{ return a }}
    return tail spin(n - 1, b, a)
}}
before : () -> Past = {{ defer _ := note(3); past }}"""


@dataclass
class Value:
    text: str
    get: Callable[[], int]


@dataclass
class Whole:
    """An expression of the type `Past`."""

    text: str
    get: Callable[[], list[int]]


class Effects(Chooser):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.trace = 0
        # An array that every effect changes. It travels in registers, or by its address.
        self.past = [0] * self.choice([2, 3, 5])

    def note(self, number: int) -> int:
        self.trace = U64.wrap(self.trace * MULTIPLIER + number)
        self.past[self.trace >> 60 & 1] ^= self.trace
        return self.trace >> 40

    def value(self, depth: int = 1) -> Value:
        if depth == 0:
            number = self.randrange(3, 99)
            noted = Value(f"note({number})", lambda: self.note(number))
            return self.choice([noted, noted, Value("(trace >> 20)", lambda: self.trace >> 20)])
        a, b = self.value(depth - 1), self.value(depth - 1)
        if self.chance(0.3):
            x, y = self.whole(1), self.whole(1)
            return self.choice([
                Value(f"digest({x.text}[..])", lambda: digest(x.get())),
                Value(f"u64({x.text} == {y.text})", lambda: int(x.get() == y.get())),
            ])
        left, right = f"{a.text} & 1 == 0", f"{b.text} & 1 == 0"
        return self.choice([
            a,
            Value(f"(trace - {b.text})", lambda: U64.wrap(self.trace - b.get())),
            Value(f"minus({a.text}, {b.text})", lambda: U64.wrap(a.get() - b.get())),
            Value(f"minus(b = {a.text}, a = {b.text})", lambda: U64.wrap(-a.get() + b.get())),
            Value(f"[{a.text}, {b.text}][0]", lambda: [a.get(), b.get()][0]),
            Value(f"Big(w = u16({a.text}), n = {b.text}).n", lambda: [a.get(), b.get()][1]),
            Value(f"u64({left} && {right})", lambda: int(a.get() % 2 == 0 and b.get() % 2 == 0)),
            Value(f"u64({left} || {right})", lambda: int(a.get() % 2 == 0 or b.get() % 2 == 0)),
        ])

    def whole(self, depth: int) -> Whole:
        if depth == 0:
            return self.choice([
                Whole("past", lambda: self.past[:]),
                Whole("past", lambda: self.past[:]),
                Whole("hidden(&past).*", lambda: self.past[:]),
                Whole("before()", lambda: first(self.past[:], self.note(3))),
            ])
        a, b, n = self.whole(depth - 1), self.whole(depth - 1), self.value(0)
        order = self.sample(range(len(self.past)), len(self.past))[1:]
        parts = ", ".join(f"past[{it}]" for it in order)
        after = f"({self.choice(['', 'inline '])}after({a.text}, {n.text}))"
        deferring = f"(if true {{ defer _ := {n.text}; {a.text} }} else {{ past }})"

        def spun() -> list[int]:
            turns, pair = n.get(), [a.get(), b.get()]
            return pair[turns & 1]

        return self.choice([
            a,
            Whole(after, lambda: first(a.get(), self.note(n.get()))),
            Whole(f"spin({n.text} & 3, {a.text}, {b.text})", spun),
            Whole(f"[{parts}, {n.text}]", lambda: [self.past[it] for it in order] + [n.get()]),
            Whole(f"[{n.text}, {parts}]", lambda: [n.get()] + [self.past[it] for it in order]),
            Whole(f"[{a.text}, {b.text}][0]", lambda: first(a.get(), b.get())),
            Whole(f"Both(Past, u64)({a.text}, {n.text}).first", lambda: first(a.get(), n.get())),
            Whole(f"Option(Past).some({a.text}).or_else({{ {b.text} }})", a.get),
            Whole(deferring, lambda: first(a.get(), n.get())),
            Whole(
                f"(if {n.text} & 1 == 0 {{ {a.text} }} else {{ {b.text} }})",
                lambda: [a, b][n.get() & 1].get(),
            ),
        ])


def first(whole: list[int], _: object) -> list[int]:
    """Python too evaluates arguments from left to right."""
    return whole


def digest(words: list[int]) -> int:
    return U64.wrap(sum(word * 33**place for place, word in enumerate(reversed(words))))
