"""Random functions of each kind: plain, generic, variadic, recursive, and those that take code."""

from dataclasses import replace

from calls import CALLBACK_COST, MOST_EXTRA_ARGUMENTS
from cross_checks import CrossChecks
from data_types import (
    ANY_INTEGER, FLOATS, INTEGERS, NUMBERS, U8, U64, VOID, Callback, is_reference,
)
from scopes import Function, Name, Parameter, Scope, braced, mixed, weighted
from statements import Writer

ATTRIBUTES = [""] * 6 + ["@no_inline\n"] * 2 + ["@cold\n", "@inline\n"]
MOST_RECURSIONS = 4


class Functions(CrossChecks):
    def signature(self, outer: Scope, name: str) -> Function:
        is_pure = outer.is_pure or self.chance(0.4)
        kinds = self.values + self.references[: len(self.values) // 2]
        types = [self.choice(INTEGERS), *self.choices(kinds, k=self.choice([0, 0, 1, 2, 3, 8]))]
        if len(types) > 6 and self.chance(0.3):
            # Enough to use up the registers for floats.
            types += self.choices(FLOATS, k=9)
        parameters = [Parameter(self.fresh("a"), it) for it in types]
        result = self.choice([self.choice(self.values), self.choice(INTEGERS)])
        if not is_pure and self.chance(0.2):
            result = VOID
        return Function(name, parameters, result, is_pure, modifiers=["inline", "flatten"])

    def body_scope(self, outer: Scope, function: Function) -> Scope:
        scope = outer.purified() if function.is_pure else outer.without_jumps()
        scope = scope.inner(result=function.result, may_return=True, rounds=1, counters=[])
        if function.generic:
            scope.integers = [*INTEGERS, ANY_INTEGER, ANY_INTEGER]
        for it in function.parameters:
            if isinstance(it.type, Callback):
                given = [Parameter("x", it.type.parameter)]
                callback = Function(it.name, given, it.type.result, function.is_pure, CALLBACK_COST)
                scope.functions.append(replace(callback, has_named_parameters=False))
            else:
                is_writable = is_reference(it.type) and not function.is_pure
                scope.names.append(Name(it.name, it.type, is_writable, False, it.is_comptime))
        return scope

    def start_sum(self, scope: Scope, function: Function) -> str:
        """The first statement, which shows that the arguments arrived."""
        words = [
            self.checksum(it.name, it.type)
            for it in function.parameters
            if not isinstance(it.type, Callback) and it.type.weight < 10
        ]
        self.spend(scope, 5 * len(words))
        return f"var sum := {weighted(words)}"

    def define(
        self, outer: Scope, function: Function, depth: int, takes_block: bool = False
    ) -> str:
        """Writes a function's body, and brings the function into scope."""
        outer_cost, self.cost = self.cost, 1
        scope = self.body_scope(outer, function)
        statements = [self.start_sum(scope, function)]
        if any(isinstance(it.type, Callback) for it in function.parameters):
            statements.append(self.observe_call(scope))
        if function.is_variadic:
            statements += self.use_extras(scope)
        if takes_block:
            scope.block_taker = function
        statements += self.block(scope, depth)
        if takes_block:
            statements.append(str(self.execute(scope, 0)))
        statements.append(self.choice(["return ", "return ", ""]) + self.result(scope))
        function.cost, self.cost = self.cost, outer_cost
        outer.functions.append(function)
        attributes = "" if takes_block else "@pure\n" * function.is_pure + self.choice(ATTRIBUTES)
        return attributes + braced(header(function, takes_block), statements)

    def use_extras(self, scope: Scope) -> list[str]:
        item = Name(self.fresh("v"), U64, may_be_known=True)
        inner = scope.inner(item, rounds=MOST_EXTRA_ARGUMENTS)
        statements = [f"{item.text} := u64(extra)", mixed(item.text), *self.block(inner, 0, 1)]
        return [
            braced("comptime for extra in extras", statements),
            f"comptime if extras.len > 1 {{ {mixed('u64(extras[1]) + total(1, extras...)')} }}",
        ]

    def plain(self, scope: Scope, depth: int) -> str:
        function = self.signature(scope, self.fresh("plain"))
        for parameter in function.parameters[self.randint(1, 4) :]:
            if not is_reference(parameter.type):
                parameter.default = self.literal(parameter.type)
        return self.define(scope, function, depth)

    def exported(self, scope: Scope, depth: int) -> str:
        """A function with the C ABI, which is called by its symbol."""
        function, symbol = self.signature(scope, self.fresh("exported")), self.getrandbits(64)
        text = self.define(scope, function, depth)
        function.name += "_again"
        declared = f'@extern("s{symbol}")\n{function.name} : {type_of(function)}'
        function.modifiers = ["inline"]
        return f'@symbol("s{symbol}")\n{text}\n{declared}'

    def in_namespace(self, scope: Scope, depth: int) -> str:
        name = self.fresh("space")
        text = self.plain(scope, depth) if self.chance(0.5) else self.generic(scope, depth)
        scope.functions[-1].name = f"{name}.{scope.functions[-1].name}"
        return braced(f"{name} : namespace =", [text])

    def nested(self, scope: Scope, depth: int) -> str:
        kinds: list[Writer] = [self.plain] * 4 + [self.higher, self.recursive]
        return f"{self.choice(kinds)(scope, min(depth, 1))}\n{self.observe_call(scope)}"

    def generic(self, scope: Scope, depth: int) -> str:
        function = self.signature(scope, self.fresh("generic"))
        function.generic = self.choice(["T: deduced type", "T: deduced type", "T: type"])
        function.parameters[0].type = ANY_INTEGER
        function.result = self.choice([function.result, ANY_INTEGER, ANY_INTEGER])
        for type in self.sample([ANY_INTEGER, self.choice(self.values)], self.randint(0, 2)):
            is_comptime = type is not ANY_INTEGER
            name = self.fresh("known" if type in INTEGERS else "a")
            function.parameters.append(Parameter(name, type, is_comptime=is_comptime))
        return self.define(scope, function, min(depth, 1))

    def variadic(self, scope: Scope, _: int) -> str:
        function = self.signature(scope, self.fresh("variadic"))
        function.is_variadic, function.has_named_parameters = True, False
        return self.define(scope, function, 0)

    def higher(self, scope: Scope, depth: int) -> str:
        function = self.signature(scope, self.fresh("higher"))
        given, result = self.choices(self.values + INTEGERS, k=2)
        type = Callback(f"(x: {given}) -> {result}", given, result)
        function.parameters.append(Parameter(self.fresh("callback"), type))
        return self.define(scope, function, min(depth, 1))

    def block_taker(self, scope: Scope, depth: int) -> str:
        function = self.signature(scope, self.fresh("taker"))
        function.modifiers, function.has_named_parameters = [], False
        return self.define(scope, function, min(depth, 1), takes_block=True)

    def twins(self, scope: Scope, _: int) -> str:
        """Two functions of one type, and a table of pointers to them."""
        twin = self.signature(scope, self.fresh("twin"))
        sibling = replace(twin, name=f"{twin.name}_sibling")
        texts = [self.define(scope.inner(), it, 0) for it in (sibling, twin)]
        type, spelled = self.fresh("Signature"), type_of(twin)
        texts[0] = f"{type} := {spelled}\n{texts[0].replace(spelled, type, 1)}"
        twin.cost = max(twin.cost, sibling.cost)
        table = self.fresh("table")
        entry = replace(twin, name=f"{table}[sum & 1]", modifiers=[], has_named_parameters=False)
        scope.functions += [twin, entry]
        return "\n".join([*texts, f"{table} := [&{twin.name}, &{sibling.name}]"])

    def recursive(self, outer: Scope, depth: int, count: int = 1) -> str:
        """Functions that call each other in a circle, mostly by `tail` calls."""
        first = self.signature(outer, self.fresh("recursive"))
        # The arguments of a `tail` call to another function must fit in registers.
        types = self.choices(self.values if count == 1 else NUMBERS, k=self.randrange(4))
        first.parameters = [Parameter(self.fresh("a"), it) for it in [U8, U64, *types]]
        first.modifiers = ["inline"]
        circle = [first, *(replace(first, name=self.fresh("recursive")) for _ in range(count - 1))]
        outer_cost, self.cost = self.cost, 0
        texts = []
        for function, following in zip(circle, [*circle[1:], first]):
            scope = self.body_scope(outer, function).inner(rounds=MOST_RECURSIONS)
            fuel = f"{first.parameters[0].name} % {MOST_RECURSIONS}"
            given = [f"{fuel} - 1", "sum", *(self.given(scope, it, 0) for it in types)]
            call = f"{following.name}({', '.join(given)})"
            texts.append(braced(header(function), [
                self.start_sum(scope, function),
                braced("", self.block(scope.inner(), min(depth, 1))),
                f"if {fuel} == 0 {{ return {self.result(scope.inner())} }}",
                f"return {self.choice(['tail ', 'tail ', ''])}{call}",
            ]))
        first.cost, self.cost = self.cost, outer_cost
        outer.functions.append(first)
        return "\n".join(texts)

    def mutually_recursive(self, scope: Scope, _: int) -> str:
        return self.recursive(scope, 0, count=2)


def header(function: Function, takes_block: bool = False) -> str:
    return f"{function.name} : {type_of(function, takes_block)} ="


def type_of(function: Function, takes_block: bool = False) -> str:
    parameters = [function.generic] if function.generic else []
    parameters += map(str, function.parameters)
    parameters += ["extras: ..."] * function.is_variadic + ["body: block"] * takes_block
    return f"({', '.join(parameters)}) -> {function.result}"
