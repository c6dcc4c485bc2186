"""Random types, constants and top-level variables."""

from dataclasses import replace

import data_types as types
from data_types import (
    EMPTY, FLOATS, INTEGERS, PAIR, U64, VOID,
    Distinct, Enum, Record, Sequence, Tagged, Type, Union,
)
from functions import Functions
from scopes import Function, Name, Parameter, Scope, braced, weighted

# The largest weight of a type that is a part of another.
HEAVIEST_PART = 8
SLOT_METHODS = """\
index : (self: *Self, at: u64) -> *u64 = { &self.slots[at & 1] }
each_pointer : (self: *Self, body: block) = { self.slots.each_pointer(body) }"""


class Declarations(Functions):
    top: Scope
    # The texts of the top level, which may stand in any order.
    declarations: list[str]
    hashers: dict[Type, str]
    # The records whose declarations wait until their methods have something to work on.
    records: list[Record]
    # The statements with which the program starts.
    first_checks: list[str]

    def hasher(self, type: Record | Tagged) -> str:
        if type not in self.hashers:
            self.hashers[type] = name = self.fresh("hash")
            if isinstance(type, Record):
                words = [self.checksum(f"whole.{field}", of) for field, of in type.fields.items()]
                body = weighted(words)
            else:
                body = braced("match whole", (
                    f".{variant} => {{ |part| {self.checksum('part', of)} * 3 + {n} }}"
                    if of
                    else f".{variant} => {n}"
                    for n, (variant, of) in enumerate(type.payloads.items())
                ))
            self.declarations.append(braced(f"{name} : (whole: {type}) -> u64 =", [body]))
        return self.hashers[type]

    def known_scope(self) -> Scope:
        """What compile-time code may use."""
        return self.top.purified().inner(Name("sum", U64))

    def known(self, type: Type) -> str:
        outer_cost, self.cost = self.cost, 0
        scope = self.known_scope()
        statements = self.block(scope, 1, 1) if self.chance(0.3) else []
        statements.append(self.value(scope, type, 1))
        self.cost = outer_cost
        return braced("", [f"var sum : u64 = {self.number(U64)}", *statements])

    def part(self) -> Type:
        light = [it for it in self.values if it.weight <= HEAVIEST_PART]
        # Records of floats, and of nothing, are passed in ways of their own.
        unusual = [*FLOATS, *FLOATS, EMPTY]
        return self.choice(self.choice([light, light, light[-6:], light[-6:], unusual]))

    def new_type(self) -> Type:
        name = self.fresh("Type")
        kind = self.choice(["record"] * 3 + ["tagged", "fallible"] * 2 + ["other"] * 5)
        if kind == "record":
            record = Record(name, {f"m{n}": self.part() for n in range(self.randint(1, 5))})
            self.records.append(record)
            if self.chance(0.3):
                record.fields["slots"] = U64.array(2)
            return record
        if kind == "tagged":
            parts = [None, *(self.part() for _ in range(2))]
            payloads = dict(zip("pqrs", self.sample([parts[1], *self.choices(parts, k=3)], 4)))
            variants = [f"{variant} : {of}" if of else variant for variant, of in payloads.items()]
            tag = self.choice(["", "(u8)", "(i64)"])
            self.declarations.append(f"{name} := enum{tag} {{ {', '.join(variants)} }}")
            return Tagged(name, payloads)
        if kind == "fallible":
            success = self.part()
            result = types.result(self.choice([success, success, VOID]), self.part())
            return self.choice([types.option(success), result])
        others = [self.new_enum, self.new_union, self.new_distinct, self.new_instance]
        return self.choice(others)(name)

    def new_enum(self, name: str) -> Type:
        tag = self.choice(INTEGERS[:-1])
        numbers = dict.fromkeys([0, *(self.choice([1, 2, self.number(tag)]) for _ in range(4)), 3])
        variants = dict(zip("pqrstu", self.sample(list(numbers), len(numbers))))
        listed = ", ".join(f"{variant} = {number}" for variant, number in variants.items())
        self.declarations.append(f"{name} := enum({tag}) {{ {listed} }}")
        return Enum(name, variants)

    def new_union(self, name: str) -> Type:
        members = [*INTEGERS, PAIR, *(it.array(self.randint(1, 3)) for it in INTEGERS)]
        fields = dict(zip(["m0", "m1", "m2"], self.sample(members, self.randint(2, 3))))
        if self.chance(0.5):
            # The same array twice, one element apart.
            items = self.choice(INTEGERS).array(self.randint(2, 10))
            fields |= {"m0": items, "m1": types.both(items.element, items)}
        listed = "; ".join(f"{field} : {of}" for field, of in fields.items())
        self.declarations.append(f"{name} := union {{ {listed} }}")
        return Union(name, fields)

    def new_distinct(self, name: str) -> Type:
        base = self.choice(INTEGERS)
        self.declarations.append(f"{name} := distinct({base})")
        return Distinct(name, base)

    def new_instance(self, _: str) -> Type:
        first, second = self.part(), self.part()
        return self.choice([types.both(first, second), first.array(self.randint(1, 4))])

    def add_type(self) -> None:
        """Declares a type, and a top-level variable that holds it."""
        type = self.new_type()
        self.values += [type] * 3
        holder = self.choice([type, type, type.array(2)])
        name = self.fresh("global")
        value = self.choice(["", f" = {self.literal(holder)}", f" = {self.known(holder)}"])
        self.declarations.append(f"var {name} : {holder}{value}")
        self.top.names.append(Name(name, holder, True, True))
        self.references.append(type.pointer)
        if isinstance(holder, Sequence):
            self.references.append(holder.element.slice)
        self.shuffle(self.references)

    def add_members(self, record: Record) -> None:
        members = [
            f"{field} : {of}" + (f" = {self.literal(of)}" if self.chance(0.3) else "")
            for field, of in record.fields.items()
        ]
        hasher, pair = self.hasher(record), "(self: Self, other: Self)"
        field, of = self.choice(list(record.fields.items()))
        keys = [f"{self.checksum(f'{it}.{field}', of)} & 3" for it in ("self", "other")]
        operators = {
            "+": f"add : {pair} -> Self = {{ var it := self; it.{field} = other.{field}; it }}",
            "-": f"negate : (self: Self) -> Self = {{ return Self({field} = self.{field}) }}",
            "<": f"is_less : {pair} -> bool = {{ {hasher}(self) < {hasher}(other) }}",
            "==": f"is_equal : {pair} -> bool = {{ {keys[0]} == {keys[1]} }}",
        }
        chosen = self.sample(list(operators), self.randint(0, 3))
        if "slots" in record.fields:
            operators["["] = SLOT_METHODS
            chosen.append("[")
        record.operators = chosen
        members += [operators[it] for it in chosen]
        if self.chance(0.6):
            method = replace(self.signature(self.top, self.fresh("method")), is_method=True)
            receiver = record if method.is_pure else record.pointer
            method.parameters.insert(0, Parameter("self", receiver))
            members.append(self.define(self.top, method, 0))
        if self.chance(0.5):
            each = Function("each", [Parameter("self", record)], VOID, is_pure=False)
            each.is_method, each.has_named_parameters = True, False
            members.append(self.define(self.top, each, 1, takes_block=True))
        self.declarations.append(braced(f"{record} : type =", members))

    def add_constant(self) -> None:
        """A constant, or data that is built on the heap and frozen."""
        name, type = self.fresh("constant"), self.choice(self.values)
        if self.chance(0.5):
            value = self.choice([self.literal(type), self.known(type)])
            self.declarations.append(f"{name} : {type} = {value}")
            self.top.names.append(Name(name, type, may_be_known=True))
            return
        item = self.value(self.known_scope(), type, 1)
        is_variable, is_ring = self.chance(0.5), self.chance(0.5)
        built = f"*Link({type})" if is_ring else type.slice
        self.declarations.append(f"{'var ' * is_variable}{name} := build_{name}()")
        self.declarations.append(braced(f"build_{name} : () -> {built} =", [
            f"var items : List({type})",
            f"var sum : u64 = {self.number(U64)}",
            f"for _ in 0..{self.randint(1, 5)} {{ items.push({item}); sum = sum * 31 + 7 }}",
            "ring_of(items.items())" if is_ring else "items.items()",
        ]))
        routes = [(f"{name}{'.next' * it}.item", type) for it in (0, 3)]
        for text, of in routes if is_ring else [(name, type.slice)]:
            self.top.names.append(Name(text, of, is_variable, is_variable, may_be_known=True))
            if not is_variable:
                again = text.replace(name, f"build_{name}()")
                self.first_checks.append(self.expect_same(of, text, again))
