//! How each row of the table of limits is checked.

use self::Check::{Around, Constant, Past, Shown};
use super::{nested, numbered};

pub enum Check {
    /// A command and its input of a size. It works just under the limit, and is refused just past.
    Around(&'static str, fn(usize) -> String),
    /// A command and an input that would go far past the limit, which it is given.
    Past(&'static str, fn(usize) -> String),
    /// A command and a line with a mistake, of whose copies only so many are shown.
    Shown(&'static str, &'static str),
    /// A file and a constant in it, for a limit that is slow to reach or is no error.
    Constant(&'static str, &'static str),
}

pub const DOIR: &str = "build -c a.doir -o out";
pub const C: &str = "cc -c a.c";
const MLIR: &str = "mlir a.mlir -o out";
const LOX: &str = "check --plugin examples/lox/lox.doir a.lox";
const JSON: &str = "check --plugin examples/json/json.doir a.json";

/// A DOIR function with this body, which may use `x` and `s`.
pub fn function(body: &str) -> String {
    format!("@symbol\nf : (x: i64) -> i64 = {{\nvar s := x\n{body}\nreturn s\n}}\n")
}

/// Each by the start of its row.
pub static ROWS: &[(&str, Check)] = &[
    ("any input: the size of a file", Past("check /dev/zero", |_| String::new())),
    ("any input: the size of a type", Around(DOIR, |n| format!("T : type = {{ a : [{n}]u8 }}"))),
    (
        "any input: the stack frame",
        Around(C, |n| format!("void g(); f() {{ char a[{n}]; g(a); }}")),
    ),
    ("any input: the errors shown", Shown(DOIR, "x$ := unknown$\n")),
    ("any input: the entities", Constant("bootstrap/doir/src/session.rs", "PROGRAM_CAPACITY")),
    ("any input: the instructions", Constant("selfhost/ir/store.doir", "scratch_capacity")),
    ("DOIR: the nesting", Around(DOIR, |n| function(&nested(n, "|for i in 0..x { |s += i| }")))),
    (
        "DOIR: a chain of `else if`",
        Around(DOIR, |n| function(&nested(n, "s = |if x == 1 { 2 } else |{ 3 }"))),
    ),
    ("DOIR: a chain of operators", Around(DOIR, |n| function(&nested(n, "s = x| + x")))),
    ("DOIR: the syntax errors", Shown("fmt a.doir", "x$ := 1 1\n")),
    (
        "DOIR: expressions and declarations",
        Around(DOIR, |n| numbered(n, "c$ := c$+\n") + &format!("c{n} := 1")),
    ),
    (
        "DOIR: types that hold",
        Around(DOIR, |n| numbered(n, "T$+ : type = { a : T$ }\n") + "T0 := u8"),
    ),
    (
        "DOIR: a chain of specialisations",
        Around(DOIR, |n| {
            function(&format!("g({n})"))
                + "g : (comptime n: i64) = { comptime if n > 0 { g(n - 1) } }"
        }),
    ),
    (
        "DOIR: the specialisations",
        Past(DOIR, |_| {
            function("g(1)")
                + "g : (comptime n: i64) = { comptime if n < 1 << 40 { g(2 * n); g(2 * n + 1) } }"
        }),
    ),
    (
        "DOIR: a function that takes a block",
        Around(DOIR, |n| {
            function(&format!("g({n}) {{}}"))
                + "g : (comptime n: i64, body: block) = { comptime if n > 0 { g(n - 1, body) } }"
        }),
    ),
    ("DOIR: quotes", Constant("selfhost/sema/quotes.doir", "generation_depth_limit")),
    ("DOIR: the quotes from", Constant("selfhost/sema/quotes.doir", "regeneration_limit")),
    ("DOIR: the turns", Around(DOIR, |n| function(&format!("comptime for i in 0..{n} {{}}")))),
    (
        "DOIR: the arguments",
        Past(DOIR, |_| function("g(1)") + "g : (all: ...) = { g(all..., all..., all..., all...) }"),
    ),
    (
        "DOIR: the blocks",
        Past(DOIR, |_| {
            function("comptime for i in 0..90000 { comptime { comptime for j in 0..90000 {} } }")
        }),
    ),
    (
        "DOIR: the expressions",
        Past(DOIR, |_| function(&nested(3000, "comptime for i in 0..90000 {|_ := x\n|}"))),
    ),
    (
        "DOIR: `flatten` calls",
        Around(DOIR, |n| {
            let chain = numbered(n, "g$ : () = { flatten g$+() }\n");
            format!("{}{chain}g{n} : () = {{}}", function("flatten g0()"))
        }),
    ),
    (
        "DOIR: the copies",
        Past(DOIR, |_| {
            let chain = numbered(40, "g$ : () = { flatten g$+(); flatten g$+() }\n");
            function("flatten g0()") + &chain + "g40 : () = {}"
        }),
    ),
    ("C: the nesting", Around(C, |n| nested(n, "int f(int *p) { return |p[|0|]|; }"))),
    ("C: a chain", Around(C, |n| nested(n, "int f(int *p) { return 1| + p[1] * *p|; }"))),
    (
        "C: alignment",
        Around(C, |n| format!("_Alignas({}) int x;", 1 << n.next_multiple_of(4096).ilog2())),
    ),
    ("C: the addresses", Around(C, |n| format!("int x, *all[] = {{ [0 ... {n}] = &x }};"))),
    ("C: the errors", Shown(C, "int x$ = unknown$;\n")),
    (
        "C: the depth of `#include`",
        Around(C, |n| format!("#if __INCLUDE_LEVEL__ < {n}\n#include __FILE__\n#endif")),
    ),
    (
        "C: the inclusions",
        Constant("selfhost/languages/c/preprocessor/includes.doir", "most_includes"),
    ),
    ("C: the size of a file", Past(C, |_| "char all[] = {\n#embed \"/dev/zero\"\n};".into())),
    ("C: the parameters", Around(C, |n| format!("#define m({}...)", numbered(n, "a$, ")))),
    ("C: macro calls", Around(C, |n| nested(n, "#define m(a) a\nint x = |m(|1|)|;"))),
    ("C: the tokens", Past(C, |_| numbered(40, "#define m$ m$+ m$+\n") + "#define m40\nm0")),
    (
        "C: the same",
        Constant("selfhost/languages/c/preprocessor/expansion.doir", "most_trial_effort"),
    ),
    ("C: the nesting of an expression in", Around(C, |n| nested(n, "#if |(|1|)|\n#endif"))),
    ("MLIR: the nesting", Around(MLIR, |n| nested(n, "|\"a.b\"() ({||}) : () -> ()"))),
    ("MLIR: the sizes", Around(MLIR, |n| nested(n, "\"a.b\"() : () -> tensor<|1x|i32>"))),
    ("MLIR: the digits", Around(MLIR, |n| nested(n, "\"a.b\"() {a = |9| : i100000} : () -> ()"))),
    ("Lox: nesting", Around(LOX, |n| nested(n, "print |(|1|)|;"))),
    ("Lox: the arguments", Around(LOX, |n| nested(n, "clock(|1, |1);"))),
    ("JSON files: nesting", Around(JSON, |n| nested(n, "|[|1|]"))),
    ("`std/json`: nesting", Constant("stdlib/std/json.doir", "export depth_limit")),
];
