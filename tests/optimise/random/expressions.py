"""Random DOIR expressions and places, over the types and functions of prelude.txt."""

import random
from dataclasses import dataclass, field, replace

INTEGERS = ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64"]
FLOATS = ["f32", "f64"]
RECORDS = {
    "Pair": {"a": "i32", "b": "u8", "c": "i8", "d": "i16"},
    "Wide": {"x": "i64", "y": "f64"},
    "Big": {"n": "u64", "pair": "Pair", "cells": "[8]i32", "other": "Pair", "w": "u16", "f": "f32"},
}
# These are reached only by their paths: no pointer leads into a union.
OVERLAYS = {
    "Overlay": {"pairs": "[2]Pair", "shifted": "Shifted"},
    "Shifted": {"pad": "u32", "pairs": "[2]Pair"},
}
COMPARISONS = ["<", "<=", ">", ">=", "==", "!="]
# How many operations one function may take, roughly.
BUDGET = 6000


@dataclass
class Name:
    text: str
    type: str
    is_writable: bool = False
    is_global: bool = False


@dataclass
class Function:
    name: str
    parameters: list
    result: str
    is_pure: bool
    cost: int


@dataclass
class Scope:
    names: list
    functions: list
    result: str = "u64"
    # Pure code neither traps, nor writes outside itself, nor names a global.
    is_pure: bool = False
    may_jump: bool = True
    rounds: int = 1
    loops: list = field(default_factory=list)
    counters: list = field(default_factory=list)
    # Earlier expressions, to be said again, each with its type and its cost.
    said: list = field(default_factory=list)

    def inner(self, **changes):
        lists = {key: value[:] for key, value in vars(self).items() if isinstance(value, list)}
        return replace(self, **{**lists, **changes})


def limits(integer):
    bits = int(integer[1:])
    return (0, 2**bits - 1) if integer[0] == "u" else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)


def wrapped(integer, number):
    """A literal, after the number has wrapped round."""
    low, high = limits(integer)
    return f"{integer}({(number - low) % (high - low + 1) + low})"


def parts(type):
    """The types one step inside a type, by field name or by the kind of step."""
    if type[0] == "*":
        return {"*": type[1:]}
    if type[0] == "[":
        return {"[": type.split("]", 1)[1]}
    return RECORDS.get(type) or OVERLAYS.get(type, {})


def reaches(type, wanted):
    return type == wanted or any(reaches(part, wanted) for part in parts(type).values())


class Expressions(random.Random):
    cost = 0
    # The chance that an index or a divisor goes unguarded.
    risk = 0.0

    def chance(self, share):
        return self.random() < share

    def is_risky(self, scope):
        return not scope.is_pure and self.chance(self.risk)

    def number(self, integer):
        low, high = limits(integer)
        near = self.choice([0, 0, 0, 8, 40, low, high, high // 2, 1 << self.randrange(64)])
        number = near + self.randint(-2, 3)
        return number if low <= number <= high else self.randint(low, high)

    def literal(self, type):
        if type in FLOATS:
            return f"{type}({self.choice([0.0, 1.0, -0.5, 0.1, 3.25, -1000.0, 1e9])})"
        return f"{type}({self.number(type)})"

    def unknown(self, scope):
        """An integer that the front end cannot fold, so that a trap is not a compile error."""
        names = [name for name in scope.names if name.type in INTEGERS]
        return self.choice(scope.counters if scope.counters and self.chance(0.6) else names)

    def index(self, scope, length):
        name = self.unknown(scope).text
        if self.is_risky(scope):
            if scope.counters:
                return f"{self.choice(scope.counters).text} {self.choice('+-')} {self.choice('001')}"
            return f"u64({name}) % ({length} + 1)"
        near = f"u64({name} {self.choice('+-')} {self.randrange(3)})"
        return self.choice([
            "0",
            f"{length} - 1",
            f"{near} % {length}",
            f"{near} & {length} - 1",
            f"(if {near} < {length} {{ {near} }} else {{ 0 }})",
        ])

    def place(self, scope, wanted, is_written=False, is_addressed=False):
        """The text of a variable, or of a part of one, or None."""
        names = [
            name
            for name in scope.names
            if reaches(name.type, wanted)
            and (name.is_writable or not is_written)
            and not (is_addressed and name.type == "Overlay")
        ]
        if not names:
            return None
        return self.path(scope, self.choice(names[-4:] if self.chance(0.5) else names), wanted)

    def path(self, scope, name, wanted):
        text, type = name.text, name.type
        while type != wanted:
            step, type = self.choice([it for it in parts(type).items() if reaches(it[1], wanted)])
            text += f"[{self.index(scope, text + '.len')}]" if step == "[" else f".{step}"
        return text

    def address(self, scope, type):
        first, second = (self.place(scope, type, True, True) for _ in range(2))
        if first and self.chance(0.3):
            return f"(if {self.condition(scope, 0)} {{ &{first} }} else {{ &{second} }})"
        return first and self.choice([f"&{first}", f"hidden(&{first})"])

    def slice(self, scope, element):
        """It is never empty."""
        holder = self.choice([f"[]{element}", f"[8]{element}", f"[40]{element}"])
        whole = self.place(scope, holder, True, True)
        if whole is None:
            return self.slice(scope, element)
        index = self.index(scope, f"{whole}.len")
        return f"{whole}[{self.choice(['..', f'({index})..', f'..=({index})'])}]"

    def condition(self, scope, depth):
        if depth > 0 and self.chance(0.3):
            a, b = (self.condition(scope, depth - 1) for _ in range(2))
            return f"{self.choice(['', '!'])}(({a}) {self.choice(['&&', '||', '&', '|'])} ({b}))"
        if self.chance(0.6):
            name = self.unknown(scope)
            type, left = name.type, name.text
            if self.chance(0.3):
                left = f"{left} {self.choice('+-')} {self.randint(1, 3)}"
            if self.chance(0.3):
                type = self.choice(INTEGERS)
                left = f"{type}({left})"
        else:
            type = self.choice(INTEGERS + FLOATS)
            left = self.value(scope, type, depth)
        return f"{left} {self.choice(COMPARISONS)} {self.value(scope, type, 0)}"

    def value(self, scope, type, depth):
        if type[0] == "*":
            return self.address(scope, type[1:])
        if type[0] == "[":
            return self.slice(scope, type[2:])
        said = [it for it in scope.said if it[1] == type and self.affords(scope, it[2])]
        if said and self.chance(0.25):
            text, _, cost = self.choice(said[-4:])
            self.cost += cost * scope.rounds
            return text
        before = self.cost
        self.cost += scope.rounds
        text = self.new_value(scope, type, depth)
        if depth > 0 and len(text) < 150:
            scope.said.append((text, type, (self.cost - before) // scope.rounds))
        return text

    def affords(self, scope, cost):
        return self.cost + cost * scope.rounds < BUDGET

    def new_value(self, scope, type, depth):
        call = depth > 0 and self.chance(0.3) and self.call(scope, type, depth - 1)
        if call:
            return call
        if type in RECORDS:
            return self.record(scope, type, depth)
        if depth <= 0 or self.chance(0.1):
            return self.chance(0.7) and self.place(scope, type) or self.literal(type)
        operand = lambda of=type: self.value(scope, of, depth - 1)
        kind = self.randrange(12)
        if kind == 0:
            return f"(if {self.condition(scope, depth - 1)} {{ {operand()} }} else {{ {operand()} }})"
        if kind <= 2:
            return f"{type}({operand(self.choice(INTEGERS + FLOATS))})"
        if type in FLOATS:
            return f"({operand()} {self.choice('+-*/')} {operand()})"
        if kind == 3:
            return f"({operand()} {self.choice('/%')} {self.divisor(scope, type)})"
        if kind == 4:
            return f"({operand()} {self.choice(['<<', '>>'])} {self.value(scope, 'u8', 0)})"
        if kind == 5:
            return f"{type}({self.condition(scope, depth - 1)})"
        if kind == 6:
            return self.algebra(scope, type, operand)
        return f"({self.choice(['', '', '', '~'])}{operand()} {self.choice('++--*&|^')} {operand()})"

    def divisor(self, scope, type):
        name = f"{type}({self.unknown(scope).text})"
        if self.is_risky(scope):
            return name
        return self.choice([f"({name} | 1)", f"{type}({self.number(type) or 7})"])

    def algebra(self, scope, type, operand):
        if type == "u64" and self.chance(0.5):
            if self.chance(0.5):
                return f"blend_big({self.value(scope, 'Big', 0)}, {self.value(scope, 'Big', 0)})"
            return f"twice({{ |x| x * 3 + u64({self.unknown(scope).text}) }}, {operand()})"
        name = self.choice(["larger", "product", "latter"])
        text = operand()
        for _ in range(self.randint(1, 3)):
            pair = self.sample([text, self.literal(type)], 2)
            text = f"{name}({pair[0]}, {pair[1]})"
        return text

    def record(self, scope, type, depth):
        if type == "Wide" and depth > 0 and self.chance(0.4):
            return f"blend_wide({self.value(scope, type, 0)}, {self.value(scope, type, 0)})"
        fields = [(name, of) for name, of in RECORDS[type].items() if of[0] != "["]
        return self.chance(0.7) and self.place(scope, type) or "{}({})".format(
            type, ", ".join(f"{name} = {self.value(scope, of, depth - 1)}" for name, of in fields)
        )

    def call(self, scope, type, depth):
        def suits(function):
            if scope.is_pure:
                return function.is_pure and not any(it[0] in "*[" for it in function.parameters)
            return True

        functions = [
            it
            for it in scope.functions
            if it.result == type and suits(it) and self.affords(scope, it.cost)
        ]
        if not functions:
            return None
        function = self.choice(functions[-3:])
        self.cost += function.cost * scope.rounds
        is_constant = self.chance(0.25)
        arguments = [
            self.literal(of) if is_constant and of in INTEGERS + FLOATS else self.value(scope, of, depth)
            for of in function.parameters
        ]
        return f"{function.name}({', '.join(arguments)})"
