"""Random expressions of a wanted type."""

from abc import abstractmethod

from data_types import (
    ACTION, ANY_INTEGER, BIG, BOOL, ELEMENTS, F32, F64, FLOATS, INTEGERS, PAIR, STR, U32, U64, WIDE,
    Array, Both, Distinct, Enum, Fallible, Float, Integer, Pointer, Record, Slice, Tagged, Type,
    Union, is_reference,
)
from patterns import Patterns
from scopes import COMPARISONS, Name, Saying, Scope, braced

FRACTIONS = ["0.0", "-0.0", "1.0", "-0.5", "0.1", "3.25", "-1000.0", "1e9", "3e38", "1e-40"]
STRINGS = ['""', '"a"', '"ab"', '"abc"', '"a\\0b"', '"\\u{20ac}\\n"', '"\\xff\\"{}\\\\"', '"é"']
OPERATOR_NAMES = {
    "+": "add", "-": "subtract", "*": "multiply", "&": "bitwise_and", "|": "bitwise_or",
    "^": "bitwise_xor",
}
LONGEST_SAYING = 150


class Expressions(Patterns):
    @abstractmethod
    def call(self, scope: Scope, type: Type, depth: int) -> str | None: ...

    @abstractmethod
    def statement(self, scope: Scope, depth: int) -> str: ...

    @abstractmethod
    def exit(self, scope: Scope) -> str | None: ...

    @abstractmethod
    def known(self, type: Type) -> str: ...

    def literal(self, type: Type) -> str:
        if isinstance(type, Integer):
            return f"{type}({self.number(type)})"
        return self.build(Scope(is_pure=True), type, 0)

    def given(self, scope: Scope, type: Type, depth: int) -> str:
        """A value for a use that has a type, from which a literal can take it."""
        if self.chance(0.01) and (leaving := self.exit(scope)):
            return f"({leaving})"
        if depth > 0 and self.chance(0.05):
            first, second = (self.given(scope.inner(), type, depth - 1) for _ in range(2))
            return f"if {self.condition(scope, 0)} {{ {first} }} else {{ {second} }}"
        if self.chance(0.15):
            if isinstance(type, Integer) and type is not ANY_INTEGER:
                if self.chance(0.5):
                    return self.value(scope, self.narrower(type), depth)
                number = self.number(type)
                spellings = [f"{number:{it}}" for it in ["_", "#x", "#o", "#b"]]
                return self.choice([*spellings, "'a'", "300 - 200"])
            if type is F64:
                return self.choice([self.value(scope, F32, depth), self.choice(FRACTIONS), "1 / 2"])
            if isinstance(type, (Enum, Tagged)):
                return self.build(scope, type, depth).removeprefix(type.name)
        return self.value(scope, type, depth)

    def narrower(self, type: Integer) -> Integer:
        return self.choice([it for it in INTEGERS if it.widens_to(type)] or [type])

    def value(self, scope: Scope, type: Type, depth: int) -> str:
        """An expression that has the type wherever it stands."""
        if is_reference(type):
            return str(self.reference(scope, type))
        said = [it for it in scope.said if it.type is type and self.affords(scope, it.cost)]
        if said and self.chance(0.25):
            saying = self.choice(said[-4:])
            self.spend(scope, saying.cost)
            return saying.text
        before = self.cost
        self.spend(scope, 1)
        text = self.new_value(scope, type, depth)
        if depth > 0 and len(text) < LONGEST_SAYING:
            scope.said.append(Saying(text, type, (self.cost - before) // scope.rounds))
        return text

    def reference(self, scope: Scope, type: Type) -> str | None:
        if isinstance(type, Pointer):
            return self.address(scope, type.target)
        assert isinstance(type, Slice)
        return self.slice(scope, type.element)

    def new_value(self, scope: Scope, type: Type, depth: int) -> str:
        if depth <= 0 or self.chance(0.1):
            return self.chance(0.8) and self.place(scope, type) or self.build(scope, type, 0)
        operation = self.choices(
            [self.call, self.conditional, self.matched, self.unwrapped, self.picked, self.operate],
            [6, 2, 1, 2, 1, 10],
        )[0]
        return operation(scope, type, depth - 1) or self.operate(scope, type, depth - 1)

    def build(self, scope: Scope, type: Type, depth: int) -> str:
        """A literal, or a value that is made of its parts."""
        match type:
            case Integer():
                return self.literal(type)
            case Float():
                return f"{type}({self.choice(FRACTIONS)})"
            case Distinct():
                return f"{type}({self.value(scope, type.base, depth)})"
            case Enum():
                return f"{type}.{self.choice(list(type.numbers))}"
            case Tagged():
                variant, payload = self.choice(list(type.payloads.items()))
                inside = f"({self.given(scope, payload, depth)})" if payload else ""
                return f"{type}.{variant}{inside}"
            case Record():
                return f"{type}({', '.join(self.fields(scope, type, depth))})"
            case Array():
                count = min(type.length, 3)
                items = [self.value(scope, type.element, depth) for _ in range(count)]
                if type.length > count:
                    items += [self.literal(type.element)] * (type.length - count)
                return f"[{', '.join(items)},]"
        if type is ACTION:
            return f"cast(Action, {self.choice(['&doubled', '&flipped', 'u64(0)'])})"
        return self.choice(STRINGS if type is STR else ["true", "false"])

    def fields(self, scope: Scope, type: Record, depth: int) -> list[str]:
        """Some fields in order, and some of the rest by name."""
        fields = list(type.fields.items())
        ordered = 0 if isinstance(type, Union) else self.randint(0, min(3, len(fields)))
        most = 1 if isinstance(type, Union) else self.randint(0, min(2, len(fields) - ordered))
        named = self.sample(fields[ordered:], most)
        texts = [self.given(scope, of, depth) for _, of in fields[:ordered]]
        return texts + [f"{name} = {self.given(scope, of, depth)}" for name, of in named]

    def arm(self, scope: Scope, type: Type, depth: int, *names: Name) -> str:
        """The inside of a block that gives a value."""
        inner = scope.inner(*names)
        statements = [self.statement(inner, depth - 1)] if depth > 0 and self.chance(0.4) else []
        last = "yield " * self.chance(0.1) + self.value(inner, type, depth)
        return "\n".join([*statements, last])

    def conditional(self, scope: Scope, type: Type, depth: int) -> str:
        condition = self.condition(scope, depth)
        if self.chance(0.15):
            first, second = (self.value(scope, type, depth) for _ in range(2))
            return f"choose({condition}, {first}, {second})"
        if self.chance(0.3) and (leaving := self.exit(scope)):
            condition, taken = f"sum & 7 == 0 && {condition}", leaving
        else:
            taken = self.arm(scope, type, depth)
        return f"(if {condition} {{ {taken} }} else {{ {self.arm(scope, type, depth)} }})"

    def matched(self, scope: Scope, type: Type, depth: int) -> str:
        subject, arms = self.patterns(scope, depth, 3)
        lines = [
            f"{head} => {{ {opening(names)}{self.arm(scope, type, depth - 1, *names)} }}"
            for head, names in arms
        ]
        return f"({braced(f'match {subject}', lines)})"

    def unwrapped(self, scope: Scope, type: Type, depth: int) -> str | None:
        holders = [it for it in self.values if isinstance(it, Fallible) and it.success is type]
        if not holders:
            return None
        holder = self.choice(holders)
        whole = self.value(scope, holder, depth)
        if can_propagate(scope, holder):
            return f"{whole}?"
        names = [Name(self.fresh("e"), holder.error, may_be_known=True)] if holder.error else []
        return f"{whole}.or_else({{ {opening(names)}{self.arm(scope, type, depth, *names)} }})"

    def picked(self, scope: Scope, type: Type, depth: int) -> str | None:
        """A part of a value that is not a place, or a value that the checker computes."""
        if type is not ANY_INTEGER and self.chance(0.15):
            return f"(comptime {self.known(type)})"
        wholes = [it for it in self.values if type in it.reach[1:]]
        if not wholes:
            return None
        whole = self.choice(wholes)
        text = self.value(scope, whole, depth)
        if isinstance(whole, Array) and whole.element is type and self.chance(0.3):
            return f"last_of({text})"
        if isinstance(whole, Both) and whole.fields["second"] is type:
            return f"second_of({text}.with_first({self.given(scope, whole.fields['first'], 0)}))"
        if isinstance(whole, Both) and whole.fields["first"] is type:
            return f"first_of({text})"
        return self.path(scope, Name(f"({text})", whole), type)

    def operate(self, scope: Scope, type: Type, depth: int) -> str:
        """An operator or a conversion, if the type has any."""

        def operand() -> str:
            return self.value(scope, type, depth)

        match type:
            case Integer():
                return self.integer_operation(scope, type, depth)
            case Float() if self.chance(0.3):
                return f"{type}({self.value(scope, self.choice(INTEGERS + FLOATS), depth)})"
            case Float():
                sign = self.choice(["", "", "", "-"])
                return f"({sign}{operand()} {self.choice('+-*/')} {operand()})"
            case Distinct() if self.chance(0.6):
                right = self.choice([operand(), str(self.number(type.base))])
                return f"({operand()} {self.choice('+-*^')} {right})"
            case Enum() if self.chance(0.5):
                name, _ = self.unknown(scope)
                if self.is_risky(scope):
                    return f"{type}(u8({name}) & 3)"
                numbers = list(type.numbers.values())
                return f"{type}({numbers}[u64({name}) % {len(numbers)}])"
            case Record() if "+" in type.operators and self.chance(0.6):
                return f"({operand()} + {operand()})"
            case Record() if "-" in type.operators and self.chance(0.6):
                return f"(-{operand()})"
        if type is BOOL:
            return f"({self.condition(scope, depth)})"
        if type is STR:
            return f"{self.choice(STRINGS[2:])}[u64({self.unknown(scope)[0]}) & 1..]"
        if type is PAIR and self.chance(0.2):
            return f"cast(Pair, hidden(cast(OtherPair, {operand()})))"
        if type is WIDE and self.chance(0.4):
            return f"blend_wide({operand()}, {operand()})"
        return self.build(scope, type, depth)

    def integer_operation(self, scope: Scope, type: Integer, depth: int) -> str:
        def operand() -> str:
            return self.value(scope, type, depth)

        kind = self.randrange(13)
        if kind <= 2:
            return f"{type}({self.convertible(scope, depth)})"
        if kind == 3:
            return f"({operand()} {self.choice('/%')} {self.divisor(scope, type)})"
        if kind == 4:
            count = self.value(scope, self.choice(INTEGERS), 0)
            return f"({operand()} {self.choice(['<<', '>>'])} {count})"
        if kind == 5:
            return self.algebra(scope, type, operand())
        operator = self.choice("++--*&|^")
        if kind == 6:
            left, right = operand(), operand()
            comma = "" if left.isalnum() and right.isalnum() else ","
            return f"language.{OPERATOR_NAMES[operator]}({left}{comma} {right})"
        if kind == 8 and self.chance(0.1) and (leaving := self.exit(scope)):
            unfinished = f"{operand()} {operator} ({leaving})"
            return f"(if sum & 8 == 0 {{ {operand()} }} else {{ {unfinished} }})"
        if kind == 7 and type is not ANY_INTEGER:
            pair = self.sample([operand(), self.value(scope, self.narrower(type), depth)], 2)
            return f"({pair[0]} {operator} {pair[1]})"
        return f"({self.choice(['', '', '', '', '~', '-'])}{operand()} {operator} {operand()})"

    def convertible(self, scope: Scope, depth: int) -> str:
        """Something that any integer type can convert."""
        type = self.choice(self.values)
        if isinstance(type, (Distinct, Enum)):
            return self.value(scope, type, depth)
        if type is STR:
            text = self.value(scope, STR, depth)
            return self.choice([f"{text}.len", f"fold({text}, {{ |c| u64(c) }})"])
        if isinstance(type, Integer) and self.chance(0.1):
            return f"digest([{self.value(scope, type, depth)}, {self.number(type)}])"
        if self.chance(0.1):
            example = self.value(scope.without_jumps(), type, 0)
            layout = f"size_of({type}) + align_of(type_of({example}))"
            return self.choice([layout, f"cast(i32, {self.value(scope, U32, depth)})"])
        return self.value(scope, self.choice([*scope.integers, *FLOATS, BOOL, BOOL]), depth)

    def divisor(self, scope: Scope, type: Integer) -> str:
        name = f"{type}({self.unknown(scope)[0]})"
        if self.is_risky(scope):
            return name
        return self.choice([f"({name} | 1)", f"{type}({self.number(type) or 7})"])

    def algebra(self, scope: Scope, type: Integer, text: str) -> str:
        """Calls of functions that declare traits."""
        if type is U64 and self.chance(0.5):
            if self.chance(0.5):
                return f"blend_big({self.value(scope, BIG, 0)}, {self.value(scope, BIG, 0)})"
            captured, _ = self.unknown(scope.purified())
            return f"twice({{ |y| y * 3 + u64({captured}) }}, {text})"
        name = self.choice(["larger", "product", "latter"])
        for _ in range(self.randint(1, 3)):
            pair = self.sample([text, self.literal(type)], 2)
            text = f"{name}({pair[0]}, {pair[1]})"
        return text

    def condition(self, scope: Scope, depth: int) -> str:
        if depth > 0 and self.chance(0.3):
            a, b = (self.condition(scope, depth - 1) for _ in range(2))
            operator = self.choice(["&&", "&&", "||", "||", "&", "|", "^", "=="])
            return f"{self.choice(['', '!'])}(({a}) {operator} ({b}))"
        if self.chance(0.5):
            left, integer = self.unknown(scope)
            if self.chance(0.3):
                left = f"{left} {self.choice('+-')} {self.randint(1, 3)}"
            if self.chance(0.3):
                integer = self.choice(INTEGERS)
                left = f"{integer}({left})"
            return f"({left}) {self.choice(COMPARISONS)} {self.value(scope, integer, 0)}"
        element = self.choice(ELEMENTS)
        if self.chance(0.05) and (items := self.slice(scope, element)):
            return f"({items}) {self.choice(['==', '!='])} ({self.slice(scope, element)})"
        type = self.choice([it for it in self.values if it.has_equality and it.weight < 10])
        self.spend(scope, type.weight)
        left = f"({self.value(scope, type, depth)})"
        if isinstance(type, Fallible) and self.chance(0.5):
            return f"{left}.{'is_ok' if type.error else 'is_none'}()"
        operators = COMPARISONS if is_ordered(type) else ["==", "!="]
        return f"{left} {self.choice(operators)} ({self.value(scope, type, 0)})"


def opening(names: list[Name]) -> str:
    return f"|{', '.join(it.text for it in names)}| " if names else ""


def is_ordered(type: Type) -> bool:
    has_method = isinstance(type, Record) and "<" in type.operators
    return has_method or isinstance(type, (Integer, Float, Distinct, Enum))


def can_propagate(scope: Scope, holder: Fallible) -> bool:
    wanted = scope.result
    return scope.may_return and isinstance(wanted, Fallible) and wanted.error is holder.error
