#!/usr/bin/env python3
"""Compiles a toy Lisp of integers by printing core DOIR, each statement with its position.

    python3 toy.py powers.toy | doir build - -o powers

`(define (name parameters...) value)` is a function, and any other form at the top is printed.
DOIR checks names and arguments, and reports each mistake and trap in the toy's own file.
"""

import itertools
import re
import sys
from dataclasses import dataclass, field

TOKEN = re.compile(r";.*|[()]|[^\s();]+")
OPERATORS = {"+": "add", "-": "subtract", "*": "multiply", "/": "divide", "<": "is_less", "=": "is_equal"}
REGISTERS = (f"%{number}" for number in itertools.count(1))


@dataclass
class Form:
    text: str
    position: str
    items: list["Form"] = field(default_factory=list)


def quoted(text: str) -> str:
    """A DOIR string, which keeps any text as text."""
    return '"' + "".join(c if c.isprintable() and c not in '"\\' else f"\\u{{{ord(c):x}}}" for c in text) + '"'


def fail(form: Form, message: str) -> None:
    sys.exit(f"{form.position}: error: {message}")


def read(path: str) -> list[Form]:
    stack = [Form("(", "")]
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            for token in TOKEN.finditer(line):
                form = Form(token[0], f"<{quoted(path)}:{number}:{token.start() + 1}>")
                if form.text == ")":
                    stack.pop() if len(stack) > 1 else fail(form, "nothing is open")
                elif not form.text.startswith(";"):
                    stack[-1].items.append(form)
                    stack += [form] if form.text == "(" else []
    if len(stack) > 1:
        fail(stack[-1], "this is not closed")
    return stack[0].items


def name(form: Form) -> str:
    """The prefix keeps the toy's names apart from DOIR's."""
    return "%" + quoted(f"toy {form.text}")


def assign(value: str, form: Form) -> str:
    register = next(REGISTERS)
    print(f"{register} : _ = {value} {form.position}")
    return register


def emit(form: Form) -> str:
    """Prints the statements that compute a form, and gives the register that then holds it."""
    if form.text != "(":
        return assign(f"i64({form.text})" if re.fullmatch(r"-?[0-9]+", form.text) else name(form), form)
    head, *operands = form.items or fail(form, "this is empty")
    if head.text == "if" and len(operands) == 3:
        condition = assign(f"is_not_equal({emit(operands[0])}, 0)", form)
        register = next(REGISTERS)
        print(f"{register} : i64 = if({condition}, {{")
        print(f"_ : _ = yield({emit(operands[1])})\n}}, {{")
        print(f"_ : _ = yield({emit(operands[2])})\n}}) {form.position}")
        return register
    arguments = ", ".join(map(emit, operands))
    return assign(f"i64({assign(f'{OPERATORS.get(head.text, name(head))}({arguments})', form)})", form)


def define(form: Form) -> None:
    if len(form.items) != 3 or not form.items[1].items:
        fail(form, "expected (define (name parameters...) value)")
    head, *parameters = form.items[1].items
    print(f"{name(head)} : ({', '.join(f'{name(it)}: i64' for it in parameters)}) -> i64 = {{")
    print(f"_ : _ = return({emit(form.items[2])})\n}} {head.position}")


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    forms = read(sys.argv[1])
    definitions = [form for form in forms if form.items and form.items[0].text == "define"]
    print('io : _ = import("std/io")')
    for form in definitions:
        define(form)
    print("main : () = {")
    for form in forms:
        if form not in definitions:
            print(f'_ : _ = io.print("{{}}\\n", {emit(form)}) {form.position}')
    print("}")


if __name__ == "__main__":
    main()
