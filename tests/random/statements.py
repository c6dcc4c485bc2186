"""Random statements that do not steer control. Each mixes what it computes into the checksum."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import replace

from calls import Calls
from data_types import (
    ACTION, ANY_INTEGER, BOOL, ELEMENTS, LONGEST, STR, U64, VOID,
    Distinct, Fallible, Float, Integer, Pointer, Record, Sequence, Tagged, Type,
    is_reference,
)
from expressions import STRINGS, can_propagate, opening
from scopes import COMPARISONS, Name, Scope, braced, mixed

CHECKSUM_FUNCTIONS = {STR: "digest", ACTION: "perform"}

# Writes a statement whose blocks nest to at most this depth, or None if the scope does not suit.
Writer = Callable[[Scope, int], str | None]


class Statements(Calls):
    # The pointer and slice types for which the top-level variables hold a target.
    references: list[Type]
    # The kinds of statement that this program uses: those without blocks, and all of them.
    simple_kinds: list[Writer]
    all_kinds: list[Writer]

    @abstractmethod
    def hasher(self, type: Record | Tagged) -> str:
        """The name of a function that gives a value's checksum."""

    def checksum(self, text: str, type: Type) -> str:
        match type:
            case Pointer():
                return self.checksum(f"{text}.*", type.target)
            case Float():
                return f"float_bits({text})"
            case Record() | Tagged():
                return f"{self.hasher(type)}({text})"
            case Sequence() if isinstance(type.element, Integer):
                return f"digest({text}[..])"
            case Sequence():
                return f"fold({text}[..], {{ |it| {self.checksum('it', type.element)} }})"
        return f"{CHECKSUM_FUNCTIONS.get(type, 'u64')}({text})"

    def observed(self, text: str, type: Type) -> str:
        return text if type is VOID else mixed(self.checksum(text, type))

    def block(self, scope: Scope, depth: int, count: int = 2) -> list[str]:
        known = len(scope.names)
        statements = [self.statement(scope, depth) for _ in range(self.randint(1, count))]
        for name in scope.names[known:]:
            if self.chance(0.8) and self.affords(scope, name.type.weight):
                self.spend(scope, name.type.weight)
                statements.append(mixed(self.checksum(name.text, name.type)))
        return statements

    def statement(self, scope: Scope, depth: int) -> str:
        kinds = self.all_kinds if depth > 0 and self.affords(scope, 100) else self.simple_kinds
        return self.choice(kinds)(scope, depth - 1) or self.statement(scope, depth)

    def any_type(self, scope: Scope) -> Type:
        is_generic = ANY_INTEGER in scope.integers and self.chance(0.3)
        return ANY_INTEGER if is_generic else self.choice(self.values)

    def declare(self, scope: Scope, _: int) -> str:
        name = self.choice(["{}"] * 8 + ["%{}", '%"é {}"']).format(self.fresh("v"))
        type = self.any_type(scope)
        if not scope.is_pure and self.chance(0.25):
            type = self.choice(self.references)
        elif self.chance(0.2):
            type = self.choice([type, self.choice(ELEMENTS).array(self.choice([8, LONGEST]))])
            scope.names.append(Name(name, type, True))
            return f"var {name} : {type}"
        is_variable = self.chance(0.7)
        if self.chance(0.5):
            text = f"{name} := {self.value(scope, type, 2)}"
        else:
            text = f"{name} : {type} = {self.given(scope, type, 2)}"
        is_writable = is_variable or is_reference(type)
        scope.names.append(Name(name, type, is_writable, may_be_known=not is_variable))
        return "var " * is_variable + text

    def declare_type(self, scope: Scope, _: int) -> str:
        type, name = self.fresh("Local"), self.fresh("v")
        fields = {"x": self.any_type(scope), "y": self.any_type(scope)}
        listed = "; ".join(f"{field} : {of}" for field, of in fields.items())
        given = ", ".join(self.given(scope, it, 1) for it in fields.values())
        scope.names += [Name(f"{name}.{field}", of, True) for field, of in fields.items()]
        return "\n".join([
            f"{type} : type = {{ {listed}; limit := 3 }}",
            f"var {name} := {type}({given})",
            mixed(f"u64({type}.limit)"),
        ])

    def rename(self, scope: Scope, depth: int) -> str:
        """Gives a name a second one, or hides it behind a copy."""
        name = self.choice([it for it in scope.names if it.text.isalnum() and not it.is_global])
        # Compile-time code may name a constant, and could not read the copy.
        if name.may_be_known or self.chance(0.5):
            second = replace(name, text=self.fresh("v"))
            scope.names.append(second)
            return f"{second.text} : alias = {name.text}"
        statements = self.block(scope.inner(), depth)
        return braced("", [f"var {name.text} := {name.text}", *statements])

    def assign(self, scope: Scope, _: int) -> str | None:
        type = self.any_type(scope)
        place = self.place(scope, type, is_written=True)
        if not place:
            return None
        if isinstance(type, Integer) and self.chance(0.1):
            return f"{place} {self.choice(['/', '%', '<<', '>>'])}= {self.divisor(scope, type)}"
        operator = self.choice(compound_operators(type) + " ").strip()
        write = self.value if operator else self.given
        return f"{place} {operator}= {write(scope, type, self.randint(0, 2))}"

    def copy_part(self, scope: Scope, _: int) -> str | None:
        """Assigns a part of any type, often from another part of the same variable."""
        name = self.choice([it for it in scope.names if it.is_writable] or scope.names)
        type = self.choice(name.type.reach)
        if not name.is_writable or is_reference(type) or not self.affords(scope, type.weight):
            return None
        self.spend(scope, type.weight)
        source = self.path(scope, name, type) if self.chance(0.5) else self.place(scope, type)
        return f"{self.path(scope, name, type)} = {source}"

    def observe(self, scope: Scope, _: int) -> str:
        type = self.any_type(scope)
        self.spend(scope, type.weight)
        return mixed(self.checksum(f"({self.value(scope, type, self.randint(1, 3))})", type))

    def invoke(self, scope: Scope, depth: int) -> str | None:
        """Calls any function, so that those with rare result types run too."""
        functions = [it for it in scope.functions if self.may_call(scope, it)]
        if not functions:
            return None
        function = self.choice(functions[-5:] if self.chance(0.7) else functions)
        is_instance = function.generic and function.result is ANY_INTEGER
        type = self.choice(scope.integers) if is_instance else function.result
        if function.executions and scope.block_taker and self.chance(0.5):
            scope.block_taker.executions += scope.rounds * function.executions
            return self.observed(self.call_of(scope, function, type, 1, "body"), type)
        text = self.call_of(scope, function, type, 1)
        if function.executions:
            text += " " + self.quoted(scope, depth, function.executions)
        name = self.fresh("v")
        return text if type is VOID else f"{name} := {text}\n{self.observed(name, type)}"

    def quoted(self, scope: Scope, depth: int, executions: int) -> str:
        """A block that receives a `u64`."""
        item = Name(self.fresh("k"), U64)
        inner = scope.inner(item, rounds=scope.rounds * executions)
        return braced("", [opening([item]), mixed(item.text), *self.block(inner, depth)])

    def execute(self, scope: Scope, _: int) -> str | None:
        if not scope.block_taker:
            return None
        scope.block_taker.executions += scope.rounds
        return f"execute(body, sum ^ {self.value(scope, U64, 0)})"

    def exchange(self, scope: Scope, _: int) -> str | None:
        type = self.any_type(scope)
        first = self.address(scope, type)
        return first and f"exchange({first}, {self.address(scope, type)})"

    def walk_pointer(self, scope: Scope, _: int) -> str | None:
        items = self.slice(scope, self.choice(ELEMENTS))
        if not items:
            return None
        index = self.index(scope.purified(), "s.len")
        word = self.choice(["u64(p.*)", "u64(p[0])", "u64(digest(p[0..1]))", "u64(cast(*u8, p).*)"])
        return braced("", [
            f"s := {items}",
            f"p := s.ptr + ({index})",
            mixed(f"{word} + u64(p - s.ptr) + u64(p {self.choice(COMPARISONS)} &s[s.len / 2])"),
            f"(p + 1)[-1] {self.choice('+^')}= 3",
        ])

    def use_index_method(self, scope: Scope, _: int) -> str | None:
        records = [it for it in self.values if isinstance(it, Record) and "[" in it.operators]
        whole = records and self.place(scope, self.choice(records), is_addressed=True)
        if not whole:
            return None
        if self.chance(0.3):
            return f"for &slot in ({whole}) {{ slot.* += sum }}"
        return f"{whole}[sum] += {self.value(scope, U64, 1)}\n{mixed(f'{whole}[sum >> 1]')}"

    def use_heap(self, scope: Scope, _: int) -> str | None:
        type, items, name = self.choice(self.values), self.fresh("list"), self.fresh("v")
        if scope.is_pure or not self.affords(scope, 200):
            return None
        self.spend(scope, 200)
        item = self.given(scope.without_jumps(), type, 1)
        scope.names.append(Name(name, type.slice, True))
        return "\n".join([
            f"var {items} : List({type})",
            f"defer {items}.free()",
            f"for _ in 0..=sum & 7 {{ {items}.push({item}) }}",
            f"{name} := {items}.items()",
        ])

    def use_pointer_to_function(self, scope: Scope, _: int) -> str | None:
        twins = [it for it in scope.functions if it.name.startswith("twin")]
        if not twins:
            return None
        twin, name = self.choice(twins), self.fresh("pointer")
        scope.functions.append(replace(twin, name=name, modifiers=[], has_named_parameters=False))
        choices = f"{{ &{twin.name} }} else {{ &{twin.name}_sibling }}"
        return f"{name} := if {self.condition(scope, 0)} {choices}\n{self.observe_call(scope)}"

    def observe_call(self, scope: Scope) -> str:
        function = scope.functions[-1]
        if not self.may_call(scope, function):
            return ""
        return self.observed(self.call_of(scope, function, function.result, 0), function.result)

    def propagate(self, scope: Scope, _: int) -> str | None:
        holders = [it for it in self.values if isinstance(it, Fallible)]
        holders = [it for it in holders if can_propagate(scope, it)]
        if not holders:
            return None
        holder = self.choice(holders)
        return self.observed(f"{self.value(scope, holder, 1)}?", holder.success)

    def may_trap(self, scope: Scope, _: int) -> str | None:
        if scope.is_pure or not self.chance(5 * self.risk):
            return None
        condition, text = self.condition(scope, 1), self.choice(STRINGS[1:4])
        low, high = (f"u64({self.unknown(scope)[0]}) & 3" for _ in range(2))
        return self.choice([
            f"assert({condition})",
            f"assert({condition}, {text})",
            f"if {condition} {{ panic({text}) }}",
            mixed(f"digest({text}[{low}..{high}])"),
        ])

    def result(self, scope: Scope) -> str:
        """A function's result, which depends on its checksum."""
        type = scope.result
        if type is VOID:
            return "{ words[sum & 7] += i64(sum) }"
        if isinstance(type, Integer):
            return f"{type}(sum ^ sum >> 29) + {self.value(scope, type, 1)}"
        holder = self.fresh("result")
        numbers = [it for it in type.reach if isinstance(it, (Integer, Float))]
        if not numbers:
            first, second = (self.value(scope, type, depth) for depth in (1, 0))
            return f"if sum & 4 == 0 {{ {first} }} else {{ {second} }}"
        number = self.choice(numbers)
        part = self.path(scope.purified(), Name(holder, type), number)
        value = self.value(scope, type, 1)
        return f"{{ var {holder} := {value}; {part} += {number}(sum >> 7); {holder} }}"

    def exit(self, scope: Scope) -> str | None:
        labels = [*scope.loops, ""] if scope.loops else []
        jumps = [f"{word} {label}" for label in labels for word in ["break", "continue"]]
        if scope.labelled_blocks and self.chance(0.5):
            label = self.choice(scope.labelled_blocks)
            return f"yield({label.text}, {self.value(scope, label.type, 0)})"
        if jumps and self.chance(0.9):
            return self.choice(jumps)
        return f"return {self.result(scope.without_jumps())}" if scope.may_return else None


def compound_operators(type: Type) -> str:
    if isinstance(type, (Integer, Distinct)):
        return "  ++-*^&|"
    if isinstance(type, Record) and "+" in type.operators:
        return "+"
    return "+-*/" if isinstance(type, Float) else "&|^" * (type is BOOL)
