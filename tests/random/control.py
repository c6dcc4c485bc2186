"""Random branches, loops and jumps. Each of them ends."""

from data_types import INTEGERS, LONGEST, U64, WORDS, Array, Integer, Sequence
from expressions import opening
from scopes import COMPARISONS, Name, Scope, braced, mixed
from statements import Statements

MOST_ROUNDS = 9


class Control(Statements):
    def jump(self, scope: Scope, _: int) -> str | None:
        leaving = self.exit(scope)
        return leaving and f"if sum & 3 == 0 && {self.condition(scope, 0)} {{ {leaving} }}"

    def branch(self, scope: Scope, depth: int) -> str:
        if self.chance(0.1):
            arms = [braced("", self.block(scope.inner(), depth)) for _ in range(2)]
            return f"if({self.condition(scope, 1)}, {arms[0]}, {arms[1]})"
        return self.chain(scope, depth)

    def chain(self, scope: Scope, depth: int) -> str:
        text = braced(f"if {self.condition(scope, 1)}", self.block(scope.inner(), depth))
        if self.chance(0.15):
            return f"{text} else {self.chain(scope, depth - 1)}"
        if self.chance(0.4):
            return f"{text} {braced('else', self.block(scope.inner(), depth))}"
        return text

    def comptime_branch(self, scope: Scope, depth: int) -> str:
        known = [it.text for it in scope.names if it.text.startswith("known")]
        size = f"size_of({self.any_type(scope)})"
        is_same = f"u64({self.any_type(scope)} != {self.any_type(scope)})"
        subject = self.choice([size, is_same, *(f"u64({it})" for it in known)])
        taken, otherwise = (self.block(scope.inner(), depth, 1) for _ in range(2))
        head = f"comptime if {subject} & {self.choice([1, 2, 4, 8])} == 0"
        return f"{braced(head, taken)} {braced('else', otherwise)}"

    def comptime_loop(self, scope: Scope, depth: int) -> str:
        type = self.choice(INTEGERS)
        item = Name(self.fresh("known"), type, may_be_known=True)
        items = self.choice([f"{type}(1)..3", self.literal(type.array(2))])
        inner = scope.inner(item, rounds=scope.rounds * 2)
        statements = [mixed(f"u64({item.text})"), *self.block(inner, depth - 1, 1)]
        return braced(f"comptime for {item.text} in {items}", statements)

    def match(self, scope: Scope, depth: int) -> str:
        subject, arms = self.patterns(scope, 1, 4)
        bodies = []
        for head, names in arms:
            seen = [opening(names) + mixed(self.checksum(it.text, it.type)) for it in names]
            statements = self.block(scope.inner(*names), depth - 1, 1)
            bodies.append(braced(f"{head} =>", seen + statements))
        return braced(f"match {subject}", bodies)

    def defer(self, scope: Scope, depth: int) -> str:
        if self.chance(0.3) and (assignment := self.assign(scope.without_jumps(), 0)):
            return f"defer {assignment}"
        return braced("defer", self.block(scope.without_jumps(), min(depth, 1)))

    def named_block(self, scope: Scope, depth: int) -> str:
        name = self.fresh("block")
        first, second = (f"execute({name}, {self.value(scope, U64, 0)})" for _ in range(2))
        text = f"{name} : block = {self.quoted(scope, depth - 1, 2)}\n{first}"
        return f"{text}\nif {self.condition(scope, 0)} {{ {second} }}"

    def labelled_block(self, scope: Scope, depth: int) -> str:
        label = Name(self.fresh("v"), self.any_type(scope), may_be_known=True)
        inner = scope.inner(labelled_blocks=[*scope.labelled_blocks, label])
        statements = [*self.block(inner, depth), str(self.jump(inner, 0) or "")]
        value = self.choice(["", "yield "]) + self.value(inner, label.type, 1)
        scope.names.append(label)
        return braced(f"{label.text} : {label.type} =", [*statements, value])

    def loop(
        self, scope: Scope, depth: int, head: str, names: list[Name], rounds: int, *first: str
    ) -> str:
        label = self.fresh("loop")
        counters = scope.counters + [it for it in names if isinstance(it.type, Integer)]
        inner = scope.inner(
            *names, rounds=scope.rounds * rounds, counters=counters, loops=[*scope.loops, label]
        )
        return braced(f"{label} := {head}", [*first, *self.block(inner, depth)])

    def range_loop(self, scope: Scope, depth: int) -> str:
        type, name = self.choice(scope.integers + [U64] * 3), self.fresh("k")
        end = self.choice([f"{type}({self.unknown(scope)[0]}) & 7", "8"])
        span = f"({type}({self.randrange(3)}){self.choice(['..', '..='])}{end})"
        if self.chance(0.1):
            span = f"({type}({type.high - 2})..={type.high})"
        named, kept = self.fresh("range"), ""
        if self.chance(0.2):
            span, kept = named, f"{named} := {span}\n"
        head = f"for {name} in {span}{self.choice(['', '', '.reversed()'])}"
        return kept + self.loop(scope, depth, head, [Name(name, type)], MOST_ROUNDS)

    def called_loop(self, scope: Scope, depth: int) -> str:
        """A `while` in the core's form."""
        name = self.fresh("k")
        inner = scope.inner(Name(name, U64), rounds=scope.rounds * 3, loops=[])
        body = braced("", [f"{name} -= 1", *self.block(inner, depth)])
        return f"var {name} := sum & 3\nwhile({{ {name} > 0 }}, {body})"

    def own_loop(self, scope: Scope, depth: int) -> str | None:
        """A loop over a record that has an `each`."""
        methods = [it for it in scope.functions if it.name == "each" and self.may_call(scope, it)]
        if not methods:
            return None
        each, item = self.choice(methods), Name(self.fresh("k"), U64)
        self.spend(scope, each.cost)
        head = f"for {item.text} in ({self.receiver(scope, each.parameters[0].type)})"
        return self.loop(scope, depth, head, [item], each.executions, mixed(item.text))

    def element_loop(self, scope: Scope, depth: int) -> str | None:
        wholes = [it for name in scope.names for it in name.type.reach if isinstance(it, Sequence)]
        if not wholes:
            return None
        whole, item, index = self.choice(wholes), self.fresh("p"), Name(self.fresh("k"), U64)
        if self.chance(0.5) and (items := self.slice(scope, whole.element)):
            names = [Name(item, whole.element.pointer, True), index]
            return self.loop(scope, depth, f"for &{item}, {index.text} in {items}", names, LONGEST)
        items = f"({self.place(scope, whole)}){self.choice(['', '', '.reversed()'])}"
        rounds = whole.length if isinstance(whole, Array) else LONGEST
        names = [Name(item, whole.element), index]
        seen = mixed(self.checksum(item, whole.element))
        return self.loop(scope, depth, f"for {item}, {index.text} in {items}", names, rounds, seen)

    def counted_loop(self, scope: Scope, depth: int) -> str:
        """The counter may wrap or miss its bound, so fuel is what is certain to end the loop."""
        type, step = self.choice(INTEGERS + WORDS), self.choice([1, 1, -1, -1, 2, -2, 3])
        name, first, limit, fuel = map(self.fresh, ["k", "first", "limit", "fuel"])
        bound = self.choice([self.number(type), (type.high if step > 0 else type.low) - step // 2])
        # With the second term it is the same number, but the optimiser cannot tell.
        start, end = (
            f"{type}({type.wrap(it)})" + self.choice(["", f" + {type}(sum * sum & 2)"])
            for it in (bound - step * self.randrange(7) + 1, bound)
        )
        order = self.choice(["<", "<", "<=", "!="] if step > 0 else [">", ">", ">=", "!="])
        test = f"{name} {order} {limit}"
        steps = [
            f"{fuel} -= 1",
            f"if {fuel} == 0 {{ break }}",
            f"defer {name} {'+' if step > 0 else '-'}= {abs(step)}",
            mixed(f"u64({name} {self.choice(COMPARISONS)} {first})"),
        ]
        if self.chance(0.3):
            test += f" && (sum & 7 != 0 || {self.condition(scope.without_jumps(), 1)})"
        if self.chance(0.2):
            test, steps = "true", [*steps, f"if !({test}) {{ break }}"]
        counter = Name(name, type)
        loop = self.loop(scope, depth, f"while {test}", [counter], MOST_ROUNDS, *steps)
        scope.names.append(counter)
        starts = {first: start, name: first, limit: end, fuel: MOST_ROUNDS}
        return "; ".join(f"var {it} := {value}" for it, value in starts.items()) + f"\n{loop}"
