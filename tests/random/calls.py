"""Random calls, with arguments in each of the forms that a function takes."""

from data_types import ANY_INTEGER, FLOATS, INTEGERS, Callback, Pointer, Type, is_reference
from expressions import Expressions
from scopes import Function, Name, Parameter, Scope, mixed

# What a call of a parameter that takes a function is allowed to cost.
CALLBACK_COST = 10
MOST_EXTRA_ARGUMENTS = 3


class Calls(Expressions):
    def may_call(self, scope: Scope, function: Function) -> bool:
        if scope.is_pure and not function.is_pure:
            return False
        # Only the top-level variables are sure to have something for a reference to lead to.
        has_references = any(is_reference(it.type) for it in function.parameters)
        return not (scope.is_pure and has_references) and self.affords(scope, function.cost)

    def call(self, scope: Scope, type: Type, depth: int) -> str | None:
        def gives(function: Function) -> bool:
            is_instance = function.generic and function.result is ANY_INTEGER
            return type in scope.integers if is_instance else function.result is type

        functions = [it for it in scope.functions if gives(it) and not it.executions]
        functions = [it for it in functions if self.may_call(scope, it)]
        return self.call_of(scope, self.choice(functions[-4:]), type, depth) if functions else None

    def call_of(
        self, scope: Scope, function: Function, result: Type, depth: int, *last: str
    ) -> str:
        self.spend(scope, function.cost)
        # What the callee's type parameter stands for.
        instance = result if function.result is ANY_INTEGER else self.choice(scope.integers)
        is_constant = self.chance(0.2)

        def argument(parameter: Parameter) -> str:
            type = parameter.type
            if type is ANY_INTEGER:
                return self.value(scope, instance if function.generic else type, depth)
            if isinstance(type, Callback):
                return self.callback(scope, type, function.is_pure)
            if parameter.is_comptime or is_constant and not is_reference(type):
                return self.literal(type)
            return self.given(scope, type, depth)

        name, parameters = function.name, function.parameters
        if function.is_method:
            name, parameters = f"{self.receiver(scope, parameters[0].type)}.{name}", parameters[1:]
        ordered = len(parameters)
        if function.has_named_parameters and self.chance(0.4):
            ordered = self.randint(0, ordered)
        named = self.sample(parameters[ordered:], len(parameters) - ordered)
        texts = [str(instance)] * (function.generic == "T: type")
        texts += [argument(it) for it in parameters[:ordered]]
        named = [it for it in named if not it.default or self.chance(0.3)]
        texts += [f"{it.name} = {argument(it)}" for it in named]
        if function.is_variadic:
            extras = self.choices([*INTEGERS, *FLOATS], k=self.randint(0, MOST_EXTRA_ARGUMENTS))
            texts += [self.value(scope, it, 0) for it in extras]
        if is_plain(function) and len(parameters) == 1 and self.chance(0.3):
            return f"apply({name}, {self.value(scope, parameters[0].type, depth)})"
        call = f"{name}({', '.join([*texts, *last])})"
        is_modified = function.modifiers and self.chance(0.25)
        return f"({self.choice(function.modifiers)} {call})" if is_modified else call

    def receiver(self, scope: Scope, type: Type) -> str:
        if isinstance(type, Pointer) and self.chance(0.7):
            return str(self.place(scope, type.target, is_addressed=True))
        text = self.value(scope, type, 0)
        return f"({text})" if isinstance(type, Pointer) else text

    def callback(self, scope: Scope, type: Callback, is_pure: bool) -> str:
        """A function's name, or a block that becomes a function."""
        named = [
            it.name
            for it in scope.functions
            if [parameter.type for parameter in it.parameters] == [type.parameter]
            and it.result is type.result
            and it.is_pure
            and is_plain(it)
            and it.cost < 10 * CALLBACK_COST
        ]
        if named:
            return self.choice(named)
        name = self.fresh("x")
        inner = scope.purified() if is_pure else scope.without_jumps()
        inner = inner.inner(Name(name, type.parameter), functions=[])
        effect = "" if is_pure else f"{mixed(str(self.randrange(9)))}; "
        return f"{{ |{name}| {effect}{self.value(inner, type.result, 1)} }}"


def is_plain(function: Function) -> bool:
    """Whether it is one function, rather than a recipe for several, and has a name of its own."""
    specialises = any(it.is_comptime or isinstance(it.type, Callback) for it in function.parameters)
    is_special = function.generic or function.is_method or function.executions
    return function.has_named_parameters and not (specialises or is_special or function.is_variadic)
