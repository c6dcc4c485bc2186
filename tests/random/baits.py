"""Statements that tempt one pass to a wrong conclusion, which chance alone would rarely write."""

import re
from collections.abc import Callable

from control import Control
from data_types import ELEMENTS, INTEGERS, LONGEST, NUMBERS, PAIR, U64, WORDS, Type, is_reference
from scopes import COMPARISONS, Name, Scope, braced, mixed


class Baits(Control):
    def interleave(self, scope: Scope, _: int) -> str | None:
        """Reads one thing on both sides of a write that is likely to change it."""
        writable = [it for it in scope.names if it.is_writable and numbers_in(it.type)]
        if not writable:
            return None
        before, type = self.cost, self.choice(INTEGERS)
        reads: list[Callable[[], str | None]] = [
            lambda: self.value(scope, type, 1),
            lambda: self.call(scope, type, 0),
            lambda: self.algebra(scope, U64, self.literal(U64)),
            *[lambda: self.part_of(scope, self.choice(writable))[0]] * 3,
        ]
        read = self.choice(reads)() or self.value(scope, type, 0)
        self.cost += 3 * (self.cost - before)
        named = [it for it in writable if it.text in re.findall(r"\w+", read)]
        pointers = [it for it in writable if is_reference(it.type)]
        writes = []
        for _ in range(self.randint(1, 3)):
            target = self.choice(self.choice([named, named, pointers]) or writable)
            place, of = self.part_of(scope, target)
            writes.append(f"{place} {self.choice(['', '+'])}= {of}(sum)")
        if self.chance(0.3):
            writes = [braced(f"if {self.condition(scope, 0)}", writes)]
        reading = mixed(f"u64({read})")
        if self.chance(0.3):
            return braced("for _ in 0..(sum & 1) + 2", [reading, *writes])
        return "\n".join([reading, *writes, reading])

    def part_of(self, scope: Scope, name: Name) -> tuple[str, Type]:
        """A number inside a variable, or behind a pointer, and its type."""
        type = self.choice(numbers_in(name.type))
        return self.path(scope, name, type), type

    def two_names(self, scope: Scope, _: int) -> str | None:
        """Reads and writes the same bytes by several routes."""
        type = self.choice([*ELEMENTS, PAIR, PAIR])
        place = self.place(scope, type, is_addressed=True)
        if scope.is_pure or not place:
            return None
        self.spend(scope, 30)
        routes = [place, "p.*", "q.*"]
        second = self.choice(["hidden(p)", self.address(scope, type)])
        statements = [f"p := hidden(&{place})", f"q := {second}"]
        if type is PAIR and self.chance(0.7):
            statements.append("o := hidden(&overlay)")
            routes = ["o.pairs[u64(p == q)]", "o.shifted.pairs[u64(p == q)]"]

        def access() -> str:
            route = self.choice(routes)
            part, of = self.part_of(scope, Name(route, type))
            helpers = [] if route.startswith("o.") else ["fetch", "peek"]
            if self.chance(0.5):
                read = self.choice([part, part, *(f"{it}(&{part})" for it in helpers)])
                return mixed(f"u64({read})")
            if self.chance(0.2):
                return f"{route} = {self.choice(routes)}"
            return f"{part} {self.choice(['', '', '+'])}= {of}(sum)"

        # Each is made more than once, so that there is something to reuse or to drop.
        accesses = [access() for _ in range(4)]
        for _ in range(2):
            head = self.choice(["", "", "if sum & 4 == 0", "for _ in 0..(sum & 1) + 2"])
            statements.append(braced(head, self.choices(accesses, k=4)))
        return braced("", statements)

    def comparisons(self, scope: Scope, _: int) -> str | None:
        """Nested tests among a few close numbers, so that the outer ones may decide the inner."""
        if not self.affords(scope, 100):
            return None
        self.spend(scope, 100)
        type = self.choice(WORDS * 3 + INTEGERS)
        centre = self.choice([0, 0, type.low, type.high, type.high // 2, 8])

        def near() -> str:
            return f"{type}({type.wrap(centre + self.randint(-2, 2))})"

        def changed(term: str) -> str:
            changes = ["+ 1", "+ 1", "+ 1", "- 1", "- 1", "- 2", "- y", ">> 1", "% 3", "/ 2", "& y"]
            return self.choice([term] * 3 + [f"({term} {self.choice(changes)})"] * 2)

        def tree(depth: int, terms: list[str]) -> str:
            if depth == 0:
                return mixed(str(self.randrange(1000)))
            if self.chance(0.3):
                terms = [self.choice(terms), self.choice(["x", "y", "z", near(), near()])]
            seen_as = self.choice([type] * 12 + WORDS)
            a, b = (f"{seen_as}({changed(it)})" for it in self.sample(terms, 2))
            taken, otherwise = (tree(depth - self.randint(1, depth), terms) for _ in range(2))
            head = f"if {a} {self.choice(COMPARISONS)} {b}"
            return f"{braced(head, [taken])} {braced('else', [otherwise])}"

        statements = ["sum = sum * 6364136223846793005 + 1"]
        for place, name in enumerate("xyz"):
            statements.append(f"{name} := {near()} + {type}(sum >> {8 * place + 30} & 3) - 1")
        statements.append(tree(4, ["x", self.choice(["y", "y", near()])]))
        return braced("for _ in 0..20", statements)

    def fill_or_copy(self, scope: Scope, _: int) -> str | None:
        element, counter = self.choice(ELEMENTS), self.choice(WORDS)
        array = element.array(LONGEST)
        arrays = [it.text for it in scope.names if it.type is array and it.is_writable]
        if scope.is_pure or not arrays or not self.affords(scope, 80):
            return None
        self.spend(scope, 80)
        written, read = self.choice(arrays), self.choice(arrays)
        # A pointer has no index to check.
        to, source = (self.choice([it, f"(&{it}[0])", f"(&{it}[1])"]) for it in (written, read))
        start = self.choice([f"{counter}(1)", f"({counter}(sum) & 7)"])
        end = self.choice([str(LONGEST - 2), f"({counter}(sum >> 3) & 31)"])
        unknown = self.unknown(scope)[0]
        fills = [f"~{element}(0)", "0", self.literal(element), f"{element}({unknown})"]
        here, there = self.choices(["i", "i", "i", "i + 1"], k=2)
        value = self.choice([self.choice(fills), f"{source}[{there}]"])
        return f"for i in {start}..{end} {{ {to}[{here}] = {value} }}\nsum ^= digest({written}[..])"


def numbers_in(type: Type) -> list[Type]:
    return [it for it in type.reach if it in NUMBERS]
