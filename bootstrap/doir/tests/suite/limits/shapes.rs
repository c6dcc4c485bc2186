//! Valid inputs of such a size that a quadratic or exponential step would pass the cap.

use super::rows::{C, DOIR, function};
use super::{nested, numbered};

/// A name, a command and its input.
type Shape = (&'static str, &'static str, fn() -> String);

pub static SHAPES: &[Shape] = &[
    ("defers_and_returns", DOIR, || {
        function(&numbered(10_000, "defer s += $\nif s == $ { return 1 }\n"))
    }),
    ("hook_edits", DOIR, || {
        function(&numbered(20_000, "v$ := g(s); s += v$\n"))
            + "meta := import(\"std/meta\")
               doubled : type = {
                   on_call : (self: Self, call: meta.Call) = { code := call.code; code.replace(meta.quote { 2 * code }) }
               }
               @doubled
               g : (x: i64) -> i64 = { x }"
    }),
    ("named_arguments", DOIR, || {
        function(&format!("g({})", numbered(30_000, "a$ = s,")))
            + &format!("g : ({}) = {{}}", numbered(30_000, "a$: i64,"))
    }),
    ("payloads", "check a.doir", || {
        let arms = numbered(100_000, ".a$ => { |v| v }\n");
        let variants = numbered(100_000, "a$ : i64\n");
        format!("T := enum {{ {variants} }}\nf : (t: T) -> i64 = {{ match t {{ {arms} }} }}")
    }),
    ("checks_on_one_line", DOIR, || {
        function(&nested(50_000, "é := 1|; s /= x /* ............ */"))
    }),
    ("doubling_inlines", DOIR, || {
        let chain = numbered(30, "@inline\ng$ : (x: i64) -> i64 = { g$+(g$+(x)) }\n");
        function("s = g0(s)") + &chain + "g30 : (x: i64) -> i64 = { x }"
    }),
    ("doubling_empty_records", DOIR, || {
        let chain = numbered(60, "T$+ : type = { a : T$; b : T$ }\n");
        chain + "T0 : type = { a : [0]*u8 }\nvar t : T60\nu := comptime { var t : T60; t }"
    }),
    ("large_default", DOIR, || "T : type = { a : u8 = 1 }\nvar t : [400_000_000]T".into()),
    ("doubling_unions", C, || {
        let chain = numbered(60, "typedef union { t$ a, b; } t$+;\n");
        format!("typedef long double t0; {chain} t60 f(t60 a) {{ return a; }}")
    }),
    ("doubling_function_types", C, || {
        let chain = numbered(60, "typedef t$ (*t$+)(t$, t$); typedef u$ (*u$+)(u$, u$);\n");
        format!("typedef int (*t0)[], (*u0)[1]; {chain} extern t60 a; extern u60 a;")
    }),
    ("doubling_unused_macros", "check a.c", || {
        numbered(2000, "#define m$ m$+ m$+\n") + "#define m2000\n"
    }),
    ("else_ifs", "cc -c -O2 a.c", || {
        format!("void f(int x, int *p) {{ {}; }}", numbered(50_000, "if (x == $) *p = p[$]; else "))
    }),
    ("labels", C, || {
        let parts = ["a$: if (p[$]) goto b$;\n", "b$: if (--*p) goto a$;\n"];
        format!("void f(int *p) {{ {} }}", parts.map(|part| numbered(60_000, part)).concat())
    }),
    ("members", C, || {
        let members = numbered(100_000, "union { int a$; };\n");
        format!("struct {{ {members} }} all = {{ {} }};", numbered(100_000, ".a$ = 1,\n"))
    }),
    ("arrays_of_variable_size", C, || {
        format!("void f(int n) {{ {} }}", numbered(5000, "int a$[n]; if (n) return;\n"))
    }),
    ("long_chain_formatted", "fmt a.doir", || function(&nested(20_000, "s = x| + x"))),
];
