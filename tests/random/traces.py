"""Random control flow, whose order of effects Python works out by the manual's rules.

Every way of running a program shares the checker and the reducer. This judges those two.
"""

from collections.abc import Callable
from dataclasses import dataclass

from data_types import U64
from scopes import Chooser, braced

FUNCTIONS = 2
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
before : () -> Past = {{ defer _ := note(3); past }}"""
STEPS = """\
Steps : type = {
    count : u64
    each : (self: Self, body: block) = {
        defer _ := note(1)
        for n in 0..self.count { defer _ := note(2); execute(body, n) }
    }
}"""

# What waits for the end of a block.
Deferred = list[Callable[[], object]]


class Jump(Exception):
    def __init__(self, kind: str, label: str = "", value: int | None = None) -> None:
        self.target, self.value = (kind, label), value


@dataclass
class Value:
    text: str
    get: Callable[[], int]


@dataclass
class Whole:
    """An expression of the type `Past`."""

    text: str
    get: Callable[[], list[int]]


@dataclass
class Code:
    text: str
    run: Callable[[Deferred], object]


@dataclass(frozen=True)
class Context:
    depth: int
    # The kind and the label of each jump that may be made.
    jumps: tuple[tuple[str, str], ...] = ()


class Traces(Chooser):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.trace = 0
        # An array that every effect changes. It travels in registers, or by its address.
        self.past = [0] * self.choice([2, 3, 5])
        # Whether all this is inside one function, whose variables the others capture.
        self.is_nested = self.chance(0.4)
        # Each function's name and statements. It returns an `Option(u64)`.
        self.functions: list[tuple[str, list[Code]]] = []

    def note(self, number: int) -> int:
        self.trace = U64.wrap(self.trace * MULTIPLIER + number)
        self.past[self.trace >> 60 & 1] ^= self.trace
        return self.trace >> 40

    def run_block(self, statements: list[Code], outer: Deferred | None = None) -> None:
        """With `outer` the block is flattened: what it defers waits for that one."""
        deferred: Deferred = [] if outer is None else outer
        try:
            for statement in statements:
                statement.run(deferred)
        finally:
            while outer is None and deferred:
                deferred.pop()()

    def run_function(self, statements: list[Code], outer: Deferred | None = None) -> int | None:
        try:
            self.run_block(statements, outer)
        except Jump as jump:
            return jump.value
        raise AssertionError("a function ends with a `return`")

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
        return self.choice([
            a,
            Whole(after, lambda: first(a.get(), self.note(n.get()))),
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

    def store(self, _: Context) -> Code:
        whole, index, value = self.whole(2), self.value(0), self.value()

        def store_whole(_: Deferred) -> None:
            self.past[:] = whole.get()

        def store_element(_: Deferred) -> None:
            at = index.get() & 1
            self.past[at] = value.get()

        def copy(_: Deferred) -> None:
            self.note(digest(first(whole.get(), value.get())))

        name = self.fresh("copy")
        kept = f"{self.choice(['', 'var '])}{name} := {whole.text}; _ := {value.text}"
        shifted = f"var {name} := Overlap({whole.text}); {name}.shifted.second = {name}.whole"
        return self.choice([
            Code(f"{shifted}; past = {name}.shifted.second", store_whole),
            Code(f"past = {whole.text}", store_whole),
            Code(f"past[{index.text} & 1] = {value.text}", store_element),
            Code(f"{kept}; _ := note(digest({name}[..]))", copy),
            Code("for it in past { _ := note(it) }", lambda _: list(map(self.note, self.past))),
        ])

    def block(self, context: Context, *jumps: tuple[str, str]) -> list[Code]:
        inner = Context(context.depth - 1, context.jumps + jumps)
        return [self.statement(inner) for _ in range(self.randint(1, 2))]

    def statement(self, context: Context) -> Code:
        kinds = [self.effect, self.store, self.store, self.defer, self.call] + [self.jump] * 2
        if context.depth > 0:
            kinds += [self.branch, self.loop, self.loop, self.labelled_block] * 2
        return self.choice(kinds)(context)

    def effect(self, _: Context) -> Code:
        value = self.value()
        return Code(f"_ := note({value.text})", lambda _: self.note(value.get()))

    def defer(self, context: Context) -> Code:
        body = self.block(Context(1)) if context.depth > 0 else [self.effect(context)]
        return Code(shown("defer", body), lambda later: later.append(lambda: self.run_block(body)))

    def jump(self, context: Context) -> Code:
        if not context.jumps:
            return self.effect(context)
        (kind, label), test, value = self.choice(context.jumps), self.value(0), self.value(0)
        texts = {"return": f"return .some({value.text})", "yield": f"yield({label}, {value.text})"}

        def run(_: Deferred) -> None:
            if test.get() % 3 == 0:
                raise Jump(kind, label, value.get() if kind in texts else None)

        return Code(f"if {test.text} % 3 == 0 {{ {texts.get(kind, f'{kind} {label}')} }}", run)

    def call(self, context: Context) -> Code:
        if not self.functions:
            return self.effect(context)
        name, body = self.choice(self.functions)
        modifier = self.choice(["", "inline ", "flatten "])
        propagates = ("return", "") in context.jumps and self.chance(0.5)

        def run(deferred: Deferred) -> None:
            result = self.run_function(body, deferred if modifier == "flatten " else None)
            if result is None and propagates:
                raise Jump("return")
            self.note(result or 0)

        unwrapping = "?" if propagates else ".or_else({ 0 })"
        return Code(f"_ := note(({modifier}{name}()){unwrapping})", run)

    def branch(self, context: Context) -> Code:
        test, arms = self.value(), [self.block(context) for _ in range(2)]
        cases = [shown("1..=2 =>", arms[1]), shown("else =>", arms[0])]
        text = self.choice([
            f"{shown(f'if {test.text} % 3 == 0', arms[0])} {shown('else', arms[1])}",
            braced(f"match {test.text} % 3", cases),
        ])
        return Code(text, lambda _: self.run_block(arms[test.get() % 3 != 0]))

    def labelled_block(self, context: Context) -> Code:
        label = self.fresh("found")
        last = Code("trace", lambda _: leave("yield", label, self.trace))
        body = [*self.block(context, ("yield", label)), last]

        def run(_: Deferred) -> None:
            self.note(int(caught(("yield", label), lambda: self.run_block(body)) or 0))

        return Code(f"{shown(f'{label} : u64 =', body)}\n_ := note({label})", run)

    def loop(self, context: Context) -> Code:
        label, count = self.fresh("loop"), self.value(0)
        body = self.block(context, ("break", label), ("continue", label))
        items = self.choice(["0..{}", "(0..{}).reversed()"])
        if not self.is_nested and self.chance(0.5):
            items = "Steps({})"

        def noting(number: int) -> list[Code]:
            """What `Steps.each` defers."""
            noted = Code("", lambda deferred: deferred.append(lambda: self.note(number)))
            return [noted] * items.startswith("Steps")

        turn = Code("", lambda _: caught(("continue", label), lambda: self.run_block(body)))

        def run(_: Deferred) -> None:
            turns = [Code("", lambda _: self.run_block([*noting(2), turn]))] * (count.get() % 4)
            caught(("break", label), lambda: self.run_block([*noting(1), *turns]))

        return Code(shown(f"{label} := for _ in {items.format(f'{count.text} % 4')}", body), run)

    def write(self) -> str:
        texts = [f"Past := [{len(self.past)}]u64", SUPPORT]
        for number in range(FUNCTIONS):
            context = Context(number + 2, (("return", ""),))
            last = self.choice([
                Code("return .some(trace)", lambda _: leave("return", "", self.trace)),
                Code("return .none", lambda _: leave("return", "", None)),
            ])
            body = [*self.block(context), self.call(context), last]
            self.functions.append((self.fresh("traced"), body))
            texts.append(shown(f"{self.functions[-1][0]} : () -> Option(u64) =", body))
        name, body = self.functions[-1]
        for _ in range(3):
            self.note(self.run_function(body) or 0)
        calls = f"for _ in 0..3 {{ _ := note({name}().or_else({{ 0 }})) }}"
        checks = [calls, f"expect(trace ^ digest(past[..]), {self.trace ^ digest(self.past)})"]
        if self.is_nested:
            return braced("check_trace : () =", texts + checks)
        return "\n".join([*texts, STEPS, braced("check_trace : () =", checks)])


def first(whole: list[int], _: object) -> list[int]:
    """Python too evaluates arguments from left to right."""
    return whole


def digest(words: list[int]) -> int:
    return U64.wrap(sum(word * 33**place for place, word in enumerate(reversed(words))))


def shown(head: str, statements: list[Code]) -> str:
    return braced(head, (it.text for it in statements))


def leave(kind: str, label: str, value: int | None) -> None:
    raise Jump(kind, label, value)


def caught(target: tuple[str, str], run: Callable[[], None]) -> int | None:
    """Runs something, and gives the value of a jump to the target."""
    try:
        run()
    except Jump as jump:
        if jump.target != target:
            raise
        return jump.value
    return None
