"""Statements that tempt one pass to a wrong conclusion, which chance alone would rarely write."""

import re

from expressions import COMPARISONS, FLOATS, INTEGERS, Expressions, Name, limits, reaches, wrapped

ELEMENTS = ["u8", "i32", "i64"]
REFERENCES = [f"*{it}" for it in ELEMENTS + ["Pair", "Big"]] + [f"[]{it}" for it in ELEMENTS]


def braced(head, lines):
    return [f"{head} {{", *(f"    {line}" for line in lines), "}"]


class Baits(Expressions):
    def interleave(self, scope, _):
        """Reads one thing on both sides of a write that is likely to change it."""
        before = self.cost
        type = self.choice(INTEGERS)
        reads = [lambda: self.value(scope, type, 1), lambda: self.call(scope, type, 0)]
        reads += [lambda: self.part_of(scope, self.choice(scope.names))[0]] * 3
        reads += [lambda: self.algebra(scope, "u64", lambda: self.literal("u64"))]
        read = self.choice(reads)() or self.value(scope, type, 0)
        self.cost += self.cost - before
        writable = [it for it in scope.names if it.is_writable]
        named = [it for it in writable if it.text in re.findall(r"\w+", read)]
        pointers = [it for it in writable if it.type in REFERENCES]
        if not writable:
            return None
        writes = []
        for _ in range(self.randint(1, 3)):
            target = self.choice(self.choice([named, named, pointers]) or writable)
            place, type = self.part_of(scope, target)
            writes.append(f"{place} {self.choice(['', '+'])}= {type}(sum)")
        if self.chance(0.3):
            writes = braced(f"if {self.condition(scope, 0)}", writes)
        reading = [f"sum = sum * 31 + u64({read})"]
        if self.chance(0.3):
            self.cost += 2 * (self.cost - before)
            return braced("for _ in 0..(sum & 1) + 2", reading + writes)
        return reading + writes + reading

    def part_of(self, scope, name):
        """A scalar inside a variable, or behind a pointer, and its type."""
        type = self.choice([it for it in INTEGERS + FLOATS if reaches(name.type, it)])
        return self.path(scope, name, type), type

    def two_names(self, scope, _):
        """Reads and writes the same bytes by several routes."""
        type = self.choice(ELEMENTS + ["Pair", "Pair"])
        self.cost += 30 * scope.rounds
        place = self.place(scope, type, True, True)
        routes = [place, "p.*", "q.*"]
        lines = [f"p := hidden(&{place})", f"q := {self.choice(['hidden(p)', self.address(scope, type)])}"]
        if type == "Pair" and self.chance(0.3):
            lines.append("o := hidden(&overlay)")
            routes = ["o.pairs[u64(p == q)]", "o.shifted.pairs[u64(p == q)]"]

        def access():
            route = self.choice(routes)
            part, of = self.part_of(scope, Name(route, type))
            reads = [part, part] + [f"{it}(&{part})" for it in ["fetch", "peek"] if route[0] != "o"]
            if self.chance(0.5):
                return f"sum = sum * 31 + u64({self.choice(reads)})"
            if self.chance(0.2):
                return f"{route} = {self.choice(routes)}"
            return f"{part} {self.choice(['', '', '+'])}= {of}(sum)"

        # Each is made more than once, so that there is something to reuse or to drop.
        accesses = [access() for _ in range(5)]
        for _ in range(3):
            head = self.choice(["", "", "if sum & 4 == 0", "for _ in 0..(sum & 1) + 2"])
            lines += braced(head, self.choices(accesses, k=4))
        return braced("if true", lines)

    def comparisons(self, scope, _):
        """Nested tests among a few close numbers, so that the outer ones may decide the inner."""
        if not self.affords(scope, 100):
            return None
        self.cost += 100 * scope.rounds
        type = self.choice(INTEGERS[4:] * 3 + INTEGERS)
        low, high = limits(type)
        centre = self.choice([0, 0, low, high, high // 2, 8])
        near = lambda: wrapped(type, centre + self.randint(-2, 2))

        def changed(term):
            changes = ["+ 1", "+ 1", "+ 1", "- 1", "- 1", "- 2", "- y", ">> 1", "% 3", "/ 2", "& y"]
            return self.choice([term] * 3 + [f"({term} {self.choice(changes)})"] * 2)

        def tree(depth, terms):
            if depth == 0:
                return [f"sum = sum * 31 + {self.randrange(1000)}"]
            if self.chance(0.3):
                terms = [self.choice(terms), self.choice(["x", "y", "z", near(), near()])]
            seen_as = self.choice([type] * 12 + INTEGERS[4:])
            a, b = (f"{seen_as}({changed(it)})" for it in self.sample(terms, 2))
            taken, otherwise = (tree(depth - 1, terms) for _ in range(2))
            return braced(f"if {a} {self.choice(COMPARISONS)} {b}", taken) + braced("else", otherwise)

        lines = ["sum = sum * 6364136223846793005 + 1"]
        for place, name in enumerate("xyz"):
            lines.append(f"{name} := {near()} + {type}(sum >> {8 * place + 30} & 3) - 1")
        return braced("for _ in 0..20", lines + tree(3, ["x", self.choice(["y", "y", near()])]))

    def fill_or_copy(self, scope, _):
        element, counter = self.choice(ELEMENTS), self.choice(INTEGERS[4:])
        arrays = [it.text for it in scope.names if it.type == f"[40]{element}" and it.is_writable]
        if not arrays or not self.affords(scope, 80):
            return None
        self.cost += 80 * scope.rounds
        # A pointer has no index to check.
        written, read = self.choice(arrays), self.choice(arrays)
        to, source = (self.choice([it, f"(&{it}[0])", f"(&{it}[1])"]) for it in (written, read))
        start = self.choice([f"{counter}(1)", f"({counter}(sum) & 7)"])
        end = self.choice([38, f"({counter}(sum >> 3) & 31)"])
        fills = [f"~{element}(0)", "0", self.literal(element), f"{element}({self.unknown(scope).text})"]
        index = lambda: self.choice(["i", "i", "i", "i + 1"])
        value = self.choice([self.choice(fills), f"{source}[{index()}]"])
        return [
            f"for i in {start}..{end} {{ {to}[{index()}] = {value} }}",
            f"sum ^= digest({written}[..])",
        ]
