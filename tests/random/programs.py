"""Random DOIR programs that end, and whose every result the language defines.

A program is a module. Its `run` prints a checksum for each of its cases, unless one of them traps.

    programs.py SEED
"""

import sys

from arithmetic import Arithmetic
from data_types import (
    ACTION, BIG, BOOL, ELEMENTS, I32, I64, INTEGERS, LONGEST, NUMBERS, OVERLAY, PAIR, STR, U8, U64,
    WIDE, WORDS, Type,
)
from declarations import Declarations
from scopes import Name, Scope, braced, mixed
from statements import Writer
from traces import Traces

CASES = 2
DECLARED_TYPES = 4
CONSTANTS = 2
HELPERS = 4
COMMON_VARIABLES: dict[str, Type] = {
    "big": BIG,
    "overlay": OVERLAY,
    "bytes": U8.array(LONGEST),
    "cells": I32.array(LONGEST),
    "words": I64.array(8),
}


class Program(Declarations):
    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.values = [*NUMBERS, *WORDS, BOOL, STR, *self.sample([PAIR, WIDE, BIG, ACTION], 2)]
        self.references = [it.pointer for it in [*ELEMENTS, PAIR, BIG]]
        self.references += [it.slice for it in ELEMENTS]
        self.top = Scope([Name(*it, True, True) for it in COMMON_VARIABLES.items()])
        self.declarations = [f"var {name} : {type}" for name, type in COMMON_VARIABLES.items()]
        text, type = self.choice([("&big.other", PAIR.pointer), ("cells[3..9]", I32.slice)])
        self.declarations.append(f"var view := {text}")
        self.top.names.append(Name("view", type, True, True))
        self.hashers, self.records, self.first_checks = {}, [], []
        self.choose_kinds()

    def choose_kinds(self) -> None:
        """Each program favours some kinds of statement, so that these meet each other often."""

        def favoured(kinds: list[Writer]) -> list[Writer]:
            return [it for it in kinds for _ in range(self.choice([0, 0, 1, 1, 1, 5]))]

        self.simple_kinds = [self.declare, self.assign, self.observe, self.invoke] * 3
        self.simple_kinds += [self.execute, self.execute, self.propagate, self.propagate]
        self.simple_kinds += favoured([
            self.jump, self.jump, self.exchange, self.walk_pointer, self.use_index_method,
            self.use_heap, self.use_pointer_to_function, self.may_trap, self.declare_type,
            self.copy_part, self.copy_part, self.check_freezing, self.check_folding,
            self.check_match,
            self.interleave, self.interleave, self.two_names, self.comparisons, self.fill_or_copy,
        ])
        self.all_kinds = self.simple_kinds + 2 * favoured([
            self.branch, self.branch, self.match, self.comptime_branch, self.labelled_block,
            self.range_loop, self.element_loop, self.counted_loop, self.comptime_loop,
            self.own_loop, self.own_loop, self.named_block, self.defer, self.defer, self.nested,
            self.nested, self.rename, self.called_loop,
        ])

    def add_helper(self) -> None:
        kinds: list[Writer] = [
            self.plain, self.plain, self.plain, self.generic, self.generic, self.variadic,
            self.higher, self.block_taker, self.block_taker, self.twins, self.recursive,
            self.mutually_recursive, self.exported, self.in_namespace,
        ]
        self.declarations.append(str(self.choice(kinds)(self.top, self.randint(0, 2))))

    def first_statements(self) -> list[str]:
        """These run in the compiler, and the program starts with what they leave."""
        self.cost, seed = 0, self.getrandbits(64)
        statements = self.block(self.top.inner(Name("sum", U64)), 0, 1)
        return [braced("prepare : (seed: u64) =", [
            "var sum := seed",
            "big = Big(seed)",
            "overlay = Overlay(shifted = Shifted(u32(seed)))",
            "for &byte, index in bytes { byte.* = u8(seed >> index) }",
            "for &cell, index in cells { cell.* = i32(seed * index) >> index }",
            *statements,
            "words[1] = i64(sum)",
        ]), f"prepare({seed})"]

    def case(self, number: int) -> str:
        self.cost = 0
        scope = self.top.inner(*(Name(it, U64) for it in "abc"), may_return=True)
        statements = ["var sum := a"]
        for type in self.sample(INTEGERS, 2):
            scope.names.append(Name(self.fresh("v"), type, True))
            statements.append(f"var {scope.names[-1].text} := {type}({self.choice('abc')})")
        statements += [*self.block(scope, 3, 4), self.invoke(scope, 1) or "", "return sum"]
        return braced(f"case{number} : (a: u64, b: u64, c: u64) -> u64 =", statements)

    def entry(self) -> str:
        statements = ["check_arithmetic()", "check_trace()", *self.first_checks]
        for number in range(CASES):
            given = [self.getrandbits(64), self.number(U64), self.randrange(9)]
            inputs = ", ".join(f"hidden(u64({it}))" for it in given)
            statements.append(f"report(case{number}({inputs}))")
        statements.append("var sum : u64 = 0")
        variables = [it for it in self.top.names if it.is_global]
        statements += [mixed(self.checksum(it.text, it.type)) for it in variables]
        return braced("export run : (report: (checksum: u64)) =", [*statements, "report(sum)"])

    def write(self) -> str:
        for _ in range(DECLARED_TYPES):
            self.add_type()
        for _ in range(CONSTANTS):
            self.add_constant()
        for record in self.records:
            self.add_members(record)
        for _ in range(HELPERS // 2):
            self.add_helper()
        # A trap in these would be an error in each build, so risks are taken only after them.
        opening = self.first_statements()
        self.risk = self.choice([0, 0, 0.02, 0.1])
        for _ in range(HELPERS - HELPERS // 2):
            self.add_helper()
        ending = [*map(self.case, range(CASES)), self.entry()]
        models = [Arithmetic(self.getrandbits(64)).write(), Traces(self.getrandbits(64)).write()]
        self.shuffle(self.declarations)
        parts = ['flatten import("./prelude")', *self.declarations, *opening, *models, *ending]
        return "\n".join(parts) + "\n"


if __name__ == "__main__":
    print(Program(int(sys.argv[1])).write() if len(sys.argv) == 2 else __doc__, end="")
