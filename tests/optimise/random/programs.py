"""Random DOIR programs that end, and whose every result the language defines.

A program has several cases. Each gives a checksum or traps, whatever the others did.
"""

from dataclasses import replace
from pathlib import Path

from baits import ELEMENTS, REFERENCES, Baits, braced
from expressions import COMPARISONS, FLOATS, INTEGERS, RECORDS, Function, Name, Scope, limits, wrapped

CASES = 6
HELPERS = 7
VALUES = INTEGERS + INTEGERS[4:] + FLOATS + list(RECORDS)
GLOBALS = {"big": "Big", "overlay": "Overlay", "bytes": "[40]u8", "cells": "[40]i32", "words": "[8]i64"}
MOST_ROUNDS = 9


def checksum(text, type):
    if type in RECORDS:
        return " ^ ".join(checksum(f"{text}.{name}", of) for name, of in RECORDS[type].items())
    if type[0] == "*":
        return checksum(f"{text}.*", type[1:])
    if type[0] == "[":
        return f"u64({text}[{text}.len / 2])"
    return f"u64(i64({text} * 16.0))" if type in FLOATS else f"u64({text})"


class Program(Baits):
    name_count = 0

    def fresh(self, stem):
        self.name_count += 1
        return f"{stem}{self.name_count}"

    def block(self, scope, depth, count=3):
        known = len(scope.names)
        lines = [line for _ in range(self.randint(1, count)) for line in self.statement(scope, depth)]
        for name in scope.names[known:]:
            is_array = name.type[0] == "[" and not scope.is_pure
            summed = f"digest({name.text}[..])" if is_array else checksum(name.text, name.type)
            if self.chance(0.7):
                lines.append(f"sum = sum * 31 + ({summed})")
        return lines

    def statement(self, scope, depth):
        kinds = [self.declare] * 3 + [self.assign] * 4 + [self.observe] * 3
        kinds += [self.jump, self.comparisons] + [self.interleave] * 3
        if not scope.is_pure:
            kinds += [self.exchange, self.fill_or_copy, self.fill_or_copy] + [self.two_names] * 3
        if depth > 0 and self.affords(scope, 100):
            kinds += [self.branch] * 4 + [self.range_loop, self.counted_loop, self.counted_loop] * 2
            kinds += [self.element_loop, self.match, self.match, self.defer, self.nested]
        return self.choice(kinds)(scope, depth - 1) or self.observe(scope, depth)

    def declare(self, scope, _):
        name = self.fresh("v")
        if self.chance(0.15):
            type = f"[{self.choice([8, 40])}]{self.choice(ELEMENTS)}"
            scope.names.append(Name(name, type, True))
            return [f"var {name} : {type}"]
        type = self.choice(REFERENCES if not scope.is_pure and self.chance(0.35) else VALUES)
        line = f"var {name} : {type} = {self.value(scope, type, 2)}"
        scope.names.append(Name(name, type, True))
        return [line]

    def assign(self, scope, _):
        type = self.choice(VALUES + ELEMENTS)
        place = self.place(scope, type, is_written=True)
        operator = self.choice(["", "", "+", "-", "^"]) if type in INTEGERS else ""
        return place and [f"{place} {operator}= {self.value(scope, type, self.randint(0, 2))}"]

    def observe(self, scope, _):
        type = self.choice(VALUES)
        name = self.fresh("v")
        value = self.value(scope, type, 3)
        return [f"{name} : {type} = {value}", f"sum = sum * 31 + ({checksum(name, type)})"]

    def exchange(self, scope, _):
        type = self.choice(ELEMENTS + ["Pair", "Big"])
        return [f"exchange({self.address(scope, type)}, {self.address(scope, type)})"]

    def jump(self, scope, _):
        jumps = [f"{word} {label}" for label in scope.loops for word in ["break", "continue"]]
        if not scope.may_jump:
            return None
        jump = self.choice(jumps) if jumps and self.chance(0.9) else f"return {self.result(scope)}"
        return [f"if sum & 3 == 0 && {self.condition(scope, 0)} {{ {jump} }}"]

    def branch(self, scope, depth):
        lines = braced(f"if {self.condition(scope, 1)}", self.block(scope.inner(), depth))
        if self.chance(0.5):
            lines += braced("else", self.block(scope.inner(), depth))
        return lines

    def match(self, scope, depth):
        subject = self.unknown(scope)
        low, high = limits(subject.type)
        start = max(low, self.number(subject.type) - self.randrange(8))
        arms = [[] for _ in range(self.randint(1, 4))]
        for _ in range(self.randint(1, 9)):
            end = min(high, start + self.choice([0, 0, 0, 1, 3]))
            if start <= high:
                self.choice(arms).append(f"{start}" if start == end else f"{start}..={end}")
            start = end + self.choice([1, 1, 1, 2, 5, 30, 1 << self.randrange(64)])
        heads = [", ".join(arm) for arm in arms if arm] + ["else"]
        bodies = [braced(f"{head} =>", self.block(scope.inner(), depth - 1, 1)) for head in heads]
        return braced(f"match {subject.text}", sum(bodies, []))

    def defer(self, scope, depth):
        return braced("defer", self.block(scope.inner(may_jump=False), min(depth, 1), 2))

    def loop(self, scope, depth, head, names, opening=(), rounds=MOST_ROUNDS):
        inner = scope.inner(rounds=scope.rounds * rounds)
        inner.names += names
        inner.counters += [name for name in names if name.type in INTEGERS]
        inner.loops.append(self.fresh("loop"))
        return braced(f"{inner.loops[-1]} := {head}", [*opening, *self.block(inner, depth)])

    def range_loop(self, scope, depth):
        type, name = self.choice(INTEGERS + ["u64"] * 3), self.fresh("k")
        end = f"{type}({self.unknown(scope).text}) & 7"
        span = f"({type}({self.randrange(3)}){self.choice(['..', '..='])}{self.choice([end, 8])})"
        head = f"for {name} in {span}{self.choice(['', '', '.reversed()'])}"
        return self.loop(scope, depth, head, [Name(name, type)])

    def element_loop(self, scope, depth):
        if scope.is_pure:
            return None
        type, item, index = self.choice(ELEMENTS), self.fresh("p"), self.fresh("k")
        head = f"for &{item}, {index} in {self.slice(scope, type)}"
        return self.loop(scope, depth, head, [Name(item, f"*{type}", True), Name(index, "u64")], rounds=30)

    def counted_loop(self, scope, depth):
        """The counter may wrap or miss its bound, so fuel is what is certain to end the loop."""
        type, name, fuel = self.choice(INTEGERS + INTEGERS[4:]), self.fresh("k"), self.fresh("fuel")
        step = self.choice([1, 1, -1, -1, 2, -2, 3])
        bound = self.choice([self.number(type), limits(type)[step > 0] - step // 2])
        start, bound = wrapped(type, bound - step * self.randrange(7) + 1), wrapped(type, bound)
        # These are the same numbers, but the optimiser cannot tell.
        hidden = [f"({it} + {type}(sum * sum & 2))" for it in (start, bound)]
        start, bound = self.choice([start, hidden[0]]), self.choice([bound, hidden[1]])
        order = self.choice(["<", "<", "<=", "!="] if step > 0 else [">", ">", ">=", "!="])
        first, limit = self.fresh("first"), self.fresh("limit")
        test = f"{name} {order} {limit}"
        opening = [
            f"{fuel} -= 1",
            f"if {fuel} == 0 {{ break }}",
            f"defer {name} {'+' if step > 0 else '-'}= {abs(step)}",
            f"sum = sum * 31 + u64({name} {self.choice(COMPARISONS)} {first})",
        ]
        if self.chance(0.2):
            test, opening = "true", opening + [f"if !({test}) {{ break }}"]
        lines = [f"var {first} := {start}", f"var {name} := {first}", f"var {limit} := {bound}"]
        lines.append(f"var {fuel} := {MOST_ROUNDS}")
        counter = Name(name, type)
        lines += self.loop(scope, depth, f"while {test}", [counter], opening)
        scope.names.append(counter)
        return lines

    def nested(self, scope, depth):
        return self.function(scope, self.fresh("inner"), min(depth, 1))

    def result(self, scope):
        if scope.result in RECORDS:
            first, type = next(iter(RECORDS[scope.result].items()))
            built = f"{scope.result}({first} = {type}(sum))"
            return f"if sum & 1 == 0 {{ {built} }} else {{ {self.value(scope, scope.result, 1)} }}"
        return f"{scope.result}(sum ^ sum >> 29) + {self.value(scope, scope.result, 1)}"

    def function(self, outer, name, depth):
        is_pure = outer.is_pure or self.chance(0.4)
        types = [self.choice(INTEGERS)]
        types += self.choices(VALUES + REFERENCES * 2, k=self.choice([0, 1, 2, 3, 7]))
        parameters = [Name(self.fresh("a"), it, it in REFERENCES and not is_pure) for it in types]
        seen = outer.names
        if is_pure:
            seen = [replace(it, is_writable=False) for it in seen if not it.is_global]
        result = self.choice(VALUES + ["u64", "i32", "u8"] * 2)
        scope = Scope(seen + parameters, outer.functions[:], result, is_pure)
        outer_cost, self.cost = self.cost, 0
        body = [f"var sum := u64({parameters[0].text})", *self.block(scope, depth)]
        body.append(f"return {self.result(scope)}")
        outer.functions.append(Function(name, types, result, is_pure, self.cost + 1))
        self.cost = outer_cost
        attributes = ["@pure"] * is_pure + self.choice([[]] * 6 + [["@no_inline"]] * 2 + [["@cold"]])
        header = ", ".join(f"{it.text}: {it.type}" for it in parameters)
        return attributes + braced(f"{name} : ({header}) -> {result} =", body)

    def case(self, outer, number):
        self.cost, self.risk = 0, self.choice([0, 0, 0.03, 0.15])
        scope = outer.inner()
        scope.names += [Name(it, "u64") for it in "abc"]
        body = ["reset(a)", "var sum := a"]
        for type in self.sample(INTEGERS, 3):
            scope.names.append(Name(self.fresh("v"), type, True))
            body.append(f"var {scope.names[-1].text} := {type}({self.choice('abc')})")
        body += self.block(scope, 3, 9)
        body.append(f"sum ^= {checksum('big', 'Big')} ^ digest(overlay.bytes[..])")
        body.append("return sum + digest(bytes[..]) + digest(cells[..]) + digest(words[..])")
        return braced(f"case{number} : (a: u64, b: u64, c: u64) -> u64 =", body)

    def write(self):
        """The text without its `main`, and the arguments of each case."""
        scope = Scope([Name(text, type, True, True) for text, type in GLOBALS.items()], [])
        lines = []
        for _ in range(HELPERS):
            lines += self.function(scope, self.fresh("helper"), self.randint(0, 2))
        for number in range(CASES):
            lines += self.case(scope, number)
        arguments = [[self.getrandbits(64), self.number("u64"), self.randrange(9)] for _ in range(CASES)]
        return (Path(__file__).parent / "prelude.txt").read_text() + "\n".join(lines) + "\n", arguments
