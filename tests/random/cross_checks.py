"""Statements that get one value by two routes through the compiler, and expect the same.

Every way of running a program shares the folding, the freezing and the lowering of a `match`, so a
comparison of the ways could not find their faults.
"""

from baits import Baits
from data_types import Type
from expressions import is_ordered
from scopes import COMPARISONS, Name, Scope, braced


class CrossChecks(Baits):
    def expect_same(self, type: Type, first: str, second: str) -> str:
        checksums = (self.checksum(it, type) for it in ("first", "second"))
        values = [f"first : {type} = {first}", f"second : {type} = {second}"]
        return braced("", [*values, f"expect({', '.join(checksums)})"])

    def check_freezing(self, scope: Scope, _: int) -> str | None:
        if scope.is_pure or scope.rounds > 1:
            return None
        type = self.choice(self.values)
        block = self.known(type)
        return self.expect_same(type, f"comptime {block}", block)

    def check_folding(self, scope: Scope, _: int) -> str | None:
        if scope.is_pure:
            return None
        type = self.choice(self.values)
        self.spend(scope, 2 * type.weight)
        first = self.literal(type)
        if self.chance(0.3):
            return self.expect_same(type, f"specialised({type}, {first})", first)
        if type.has_equality and self.chance(0.5):
            second = self.choice([first, self.literal(type)])
            sign = self.choice(COMPARISONS if is_ordered(type) else ["==", "!="])
            computed = f"hidden({first}) {sign} hidden({second})"
            return f"expect(u64({first} {sign} {second}), u64({computed}))"
        part = self.choice(type.reach)
        steps = self.path(scope.purified(), Name("WHOLE", type), part)
        wholes = (steps.replace("WHOLE", it) for it in (f"({first})", f"hidden({first})"))
        return self.expect_same(part, *wholes)

    def check_match(self, scope: Scope, _: int) -> str | None:
        """Tries a `match` against a chain of `if`s, at each end of its patterns and beside it."""
        if scope.is_pure or not self.affords(scope, 500):
            return None
        self.spend(scope, 500)
        type = self.choice(scope.integers)
        heads = self.ranges(type, 6)
        chain, ends = "", [type.low, type.high]
        for number, head in enumerate(heads[:-1]):
            spans = [it.split("..=") for it in head.split(", ")]
            ends += [int(end) for span in spans for end in span]
            test = " || ".join(f"{span[0]} <= x && x <= {span[-1]}" for span in spans)
            chain += f"if {test} {{ {number} }} else "
        matched = braced("match x", (f"{head} => {number}" for number, head in enumerate(heads)))
        check = f"expect({matched}, {chain}{{ {len(heads) - 1} }})"
        listed = ", ".join([f"{type}({ends[0]})", *map(str, ends[1:])])
        inner = braced(f"for step in {type}(0)..3", ["x := end + step - 1", check])
        return braced(f"for end in [{listed}]", [inner])
