"""Random control flow, whose order of effects Python works out by the manual's rules.

Every way of running a program shares the checker and the reducer. This judges those two.
"""

from collections.abc import Callable
from dataclasses import dataclass

from effects import SUPPORT, Effects, digest, first
from scopes import braced

FUNCTIONS = 2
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
class Code:
    text: str
    run: Callable[[Deferred], object]


@dataclass(frozen=True)
class Context:
    depth: int
    # The kind and the label of each jump that may be made.
    jumps: tuple[tuple[str, str], ...] = ()


class Traces(Effects):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        # Whether all this is inside one function, whose variables the others capture.
        self.is_nested = self.chance(0.4)
        # Each function's name and statements. It returns an `Option(u64)`.
        self.functions: list[tuple[str, list[Code]]] = []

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

    def store(self, _: Context) -> Code:
        whole, index, value = self.whole(2), self.value(0), self.value()

        def store_whole(_: Deferred) -> None:
            self.past[:] = whole.get()

        def store_element(_: Deferred) -> None:
            at = index.get() & 1
            self.past[at] = value.get()

        def copy(_: Deferred) -> None:
            self.note(digest(first(whole.get(), value.get())))

        def note_later(deferred: Deferred) -> None:
            number = digest(whole.get()) + value.get()
            deferred.append(lambda: self.note(number))

        name = self.fresh("copy")
        kept = f"{self.choice(['', 'var '])}{name} := {whole.text}; _ := {value.text}"
        shifted = f"var {name} := Overlap({whole.text}); {name}.shifted.second = {name}.whole"
        return self.choice([
            Code(f"{shifted}; past = {name}.shifted.second", store_whole),
            Code(f"flatten later({whole.text}, {value.text})", note_later),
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
