"""Random arithmetic, whose values Python computes by the manual's rules.

Each expression is written twice: on literals, which the checker folds, and on hidden values.
"""

import math
import operator
import struct
from dataclasses import dataclass

from data_types import F32, F64, FLOATS, INTEGERS, U64, Float, Integer
from scopes import Chooser, braced

EXPRESSIONS = 3
DEPTH = 3
F32_PRECISION = 24
FRACTIONS = [0.0, -0.0, 0.1, -0.9, 1.5, 255.5, -129.0, 2.0**31, 2.0**63, 2.0**64, 3e38, 1e-44]
INTEGER_OPERATORS = {
    "+": operator.add, "-": operator.sub, "*": operator.mul,
    "&": operator.and_, "|": operator.or_, "^": operator.xor,
}
COMPARISONS = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}

Number = Integer | Float


@dataclass
class Term:
    # Each literal is between `<:` and `:>`.
    text: str
    value: int | float


def rounded(type: Float, number: int | float) -> float:
    if type is F64:
        return float(number)
    if isinstance(number, int):
        # By way of an `f64` it would be rounded twice. A sticky bit keeps what is dropped.
        dropped = max(0, abs(number).bit_length() - 2 * F32_PRECISION)
        kept = abs(number) >> dropped | (abs(number) % 2**dropped != 0)
        number = math.copysign(kept << dropped, number)
    try:
        return float(struct.unpack("f", struct.pack("f", number))[0])
    except OverflowError:
        return math.copysign(math.inf, number)


def converted(type: Number, number: int | float) -> int | float:
    if isinstance(type, Float):
        return rounded(type, number)
    if isinstance(number, int):
        return type.wrap(number)
    return 0 if math.isnan(number) else int(max(type.low, min(type.high, number)))


def float_quotient(a: float, b: float) -> float:
    return a / b if b != 0 else a * math.copysign(math.inf, b)


def truncated_quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def bits_of(number: int | float) -> int:
    """What the prelude's `float_bits` gives for a float, and `u64` for an integer."""
    if isinstance(number, int):
        return U64.wrap(number)
    return 1 if math.isnan(number) else int.from_bytes(struct.pack("<d", number), "little")


class Arithmetic(Chooser):
    def any_type(self) -> Number:
        return self.choice(FLOATS) if self.chance(0.3) else self.choice(INTEGERS)

    def term(self, type: Number, depth: int) -> Term:
        if depth == 0 or self.chance(0.1):
            value = self.number(type) if isinstance(type, Integer) else self.choice(FRACTIONS)
            return Term(f"<:{type}({value}):>", converted(type, value))
        if self.chance(0.3):
            inner = self.term(self.any_type(), depth - 1)
            return Term(f"{type}({inner.text})", converted(type, inner.value))
        if self.chance(0.1):
            inner = self.term(type, depth - 1)
            return Term(f"(-{inner.text})", converted(type, -inner.value))
        if isinstance(type, Float):
            return self.float_operation(type, depth - 1)
        return self.integer_operation(type, depth - 1)

    def float_operation(self, type: Float, depth: int) -> Term:
        a, b = self.sample([self.term(it, depth) for it in (type, self.choice([type, F32]))], 2)
        sign = self.choice("+-*/")
        apply = float_quotient if sign == "/" else INTEGER_OPERATORS[sign]
        return Term(f"({a.text} {sign} {b.text})", rounded(type, apply(a.value, b.value)))

    def integer_operation(self, type: Integer, depth: int) -> Term:
        sign = self.choice([*INTEGER_OPERATORS, "/", "%", "<<", ">>", "compare"])
        if sign == "compare":
            compared, sign = self.any_type(), self.choice(list(COMPARISONS))
            a, b = (self.term(compared, depth) for _ in range(2))
            holds = COMPARISONS[sign](a.value, b.value)
            return Term(f"{type}({a.text} {sign} {b.text})", int(holds))
        if sign in ("<<", ">>"):
            a, b = self.term(type, depth), self.term(self.choice(INTEGERS), depth)
            shift = operator.lshift if sign == "<<" else operator.rshift
            shifted = shift(a.value, b.value % type.bits)
            return Term(f"({a.text} {sign} {b.text})", type.wrap(shifted))
        narrower = self.choice([it for it in INTEGERS if it.widens_to(type)] + [type] * 4)
        a, b = self.sample([self.term(it, depth) for it in (type, narrower)], 2)
        x, y = int(a.value), int(b.value)
        if sign in "/%" and y != 0:
            quotient = truncated_quotient(x, y)
            value = quotient if sign == "/" else x - quotient * y
        else:
            sign = "+" if sign in "/%" else sign
            value = INTEGER_OPERATORS[sign](x, y)
        return Term(f"({a.text} {sign} {b.text})", type.wrap(value))

    def write(self) -> str:
        statements = []
        for _ in range(EXPRESSIONS):
            type = self.any_type()
            term = self.term(type, DEPTH)
            word = "float_bits" if isinstance(type, Float) else "u64"
            for before, after in [("", ""), ("hidden(", ")")]:
                text = term.text.replace("<:", before).replace(":>", after)
                statements.append(f"expect({word}({text}), {bits_of(term.value)})")
        return braced("check_arithmetic : () =", statements)
