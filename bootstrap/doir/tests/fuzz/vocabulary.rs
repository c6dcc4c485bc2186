//! What mutations add to each language: edge values, and constructs in places where they surprise.
//!
//! Templates are separated by `¦` or a line end, and have these marks:
//!
//! | mark | stands for |
//! | --- | --- |
//! | `•` | the operand or statement that the template replaces |
//! | `○` | a name from the same file |
//! | `□` | another operand template |
//! | `†` | a type, from the first family |
//! | `№` | one of the `NUMBERS` |
//! | `¶` | a line end |

pub struct Vocabulary {
    /// Words that can stand for each other.
    pub families: &'static [&'static str],
    /// The tokens after which an operand is likely.
    pub before_operands: &'static str,
    pub operands: &'static str,
    pub statements: &'static str,
}

/// What a grown program has around its statements.
pub struct Frame {
    pub vocabulary: &'static Vocabulary,
    /// The first line.
    pub prelude: &'static str,
    /// Here `№` is the function's own number.
    pub function: &'static str,
    /// What the two above declare.
    pub names: &'static str,
    /// Templates of the statements that use an operand.
    pub uses: &'static str,
}

pub const NUMBERS: &str = "0 0 0 1 1 -1 -1 2 3 7 8 9 16 17 31 32 33 63 64 65 127 128 -128 -129 255 \
    256 2047 2048 4096 32767 32768 65535 65536 2147483647 2147483648 -2147483648 4294967295 \
    4294967296 2305843009213693952 9223372036854775807 9223372036854775808 -9223372036854775808 \
    18446744073709551615 18446744073709551616 0x7f800000 0xffffffffffffffff 0.0 -0.0 0.5 1e39 \
    1.0e308 1e999 4.9e-324 1e-9999999999";

pub const STRINGS: &str = r#""" "" "a" "\0" "\n" "\"" "\\" "{" "{}" "{}{}" "{:.99}" "{:x}" "%n" "é" "." "main" "\xff" "\u{10ffff}" "\ud800" '\0' 'ab' ''"#;

pub const DOIR: Vocabulary = Vocabulary {
    families: &[
        "i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 bool void never usize str type block namespace _ Self \
         *u8 *void *never []void [0]u8 [3]u8 [2]void [5]f64 Option(void) Option(never) Option(u8) \
         Result(void,never) type{} union{} enum{} enum{a} distinct(bool) *()->i32",
        "i8 i16 i32 i64 u8 u16 u32 u64 f32 f64",
        "+ - * / % << >> & | ^ && || .. ..= == != < <= > >=",
        "= += -= *= /= %= <<= >>= &= |= ^= :=",
        "return break continue yield defer comptime inline flatten tail export var",
        "type union enum namespace block",
        "if while match",
        "true false null",
        "size_of align_of type_of distinct execute assert panic import cast member",
        "len ptr each reversed or_else some none ok error",
        "@test @inline @no_inline @pure @cold @commutative @associative @extern @symbol @entry",
        "attach on_body on_call on_read on_write symbol_name index is_equal is_less add each format",
    ],
    before_operands: "( ( , [ ] = := : -> => + - * / == < > && .. += return yield if in while match",
    operands: r#"
        comptime • ¦ inline • ¦ flatten • ¦ tail • ¦ &• ¦ •.* ¦ •? ¦ -• ¦ !• ¦ ~• ¦ •... ¦ •()
        *• ¦ []• ¦ [0]• ¦ [№]• ¦ [•]u8 ¦ [•] ¦ [•, □] ¦ [] ¦ •[0] ¦ •[□] ¦ •[..] ¦ •[□..□]
        •.len ¦ •.ptr ¦ •.○ ¦ •.○(□) ¦ •(□) ¦ ○(•) ¦ ○(○ = •) ¦ ○ ¦ ○ ¦ &○ ¦ .○ ¦ .○(•) ¦ †(•) ¦ †
        type_of(•) ¦ type_of(•)(•) ¦ size_of(•) ¦ align_of(•) ¦ distinct(•) ¦ Option(•) ¦ †()
        cast(†, •) ¦ cast(type_of(•), •) ¦ member(•, "len") ¦ member(○, •) ¦ execute(•) ¦ import(•)
        execute({ • }) ¦ execute({ |x| x }, •) ¦ ({ • }) ¦ { • } ¦ { |a, b| • } ¦ ({}) ¦ (•..•)
        (• + •) ¦ (• == •) ¦ (• < □) ¦ (• << □) ¦ (• / □) ¦ (□ && •) ¦ (• || □) ¦ add(•, □)
        (if true { • } else { □ }) ¦ (if □ { □ } else { • }) ¦ (if false { • })
        (comptime if true { • } else { □ }) ¦ (match • { else => • }) ¦ (match □ { □ => •; else => □ })
        (match • {}) ¦ ({ x := •; x }) ¦ ({ var x := •; x }) ¦ ({ var x := •; &x }) ¦ ({ var x : •; x })
        ({ defer { _ := • }; • }) ¦ ({ f : () -> type_of(•) = { return • }; f() }) ¦ ({ yield • })
        ({ f : (T: deduced type, x: T) -> T = { return x }; f(•) }) ¦ ({ return }) ¦ ({ return • })
        ({ break }) ¦ ({ continue }) ¦ panic("") ¦ (while true {}) ¦ null ¦ true ¦ № ¦ "" ¦ .none
        .some(•) ¦ (type { a : • }) ¦ (type { a : † = • }) ¦ (type { a : type_of(•) })(•).a
        (union { a : •; b : † }) ¦ (enum { a : •, b }) ¦ (enum { a = •, b }) ¦ (enum(•) { a, b })
        *(a: •) -> • ¦ (a: •) -> † ¦ import("std/io") ¦ import("std/list").List(•)
    "#,
    statements: r#"
        comptime { • } ¦ comptime { • } ¦ defer { • } ¦ { • } ¦ export • ¦ comptime • ¦ var • ¦ defer •
        if false { • } ¦ if □ { • } ¦ comptime if □ { • } ¦ while true { • } ¦ while □ { • }
        for _ in 0..2 { • } ¦ for x, i in □ { • } ¦ for &x in ○ { • } ¦ comptime for x in 0..2 { • }
        comptime for x in □ { • } ¦ execute({ • }) ¦ flatten execute({ • }) ¦ _ := { • }
        inner : () = { • }¶ inner() ¦ inner : () = { • }¶ comptime inner() ¦ inner : () = { • }¶ _ := &inner
        inner : (b: block) = { execute(b); • }¶ inner({ • }) ¦ inner : block = { • }¶ execute(inner)
        inner : (a: ...) = { • }¶ flatten inner(□) ¦ inner : namespace = { • } ¦ Inner : type = { • }
        Inner := enum { a; • } ¦ inner : (T: type) -> type = { •¶ return T }¶ _ := inner(†)
        return¶ • ¦ •¶ return □ ¦ break¶ • ¦ •¶ continue ¦ •¶ break ○ ¦ •¶ yield(○, □) ¦ panic("")¶ •
        •¶ ○ = □ ¦ •¶ ○ += □ ¦ •¶ _ := □ ¦ •¶ ○ := □ ¦ •¶ var extra : † ¦ •¶ var extra := □ ¦ •¶ □
        •¶ extra : † = □ ¦ •¶ extra : alias = ○ ¦ •¶ ○ : † ¦ •¶ flatten □ ¦ •¶ extra : (a: † = □) -> †
        @○ • ¦ @○(□) • ¦ @inline • ¦ @no_inline • ¦ @pure • ¦ @identity(□) • ¦ @test • ¦ @extern •
        @extern(□) • ¦ @symbol("f") • ¦ @symbol(□) • ¦ @instruction("x86_64", "add") • ¦ @commutative •
        •¶ language "C" { int ○; } ¦ •¶ _ := □ <a.lox:№:№> ¦ •¶ import("std/io").print("{}", ○)
    "#,
};

pub const DOIR_FRAME: Frame = Frame {
    vocabulary: &DOIR,
    prelude: "R : type = { a : i32; b : [3]f64; get : (self: Self) -> i32 = { return self.a } }; \
        E := enum { a : u8, b }; C := enum(u8) { a, b }; U := union { a : f32; b : *u8 }; \
        Id := distinct(u16); Box : (T: type) -> type = { return type { a : T } }; \
        space : namespace = { a := 1 }; quoted : block = { 1 }; k := 3; table := [1, 2, 3]; \
        var g : i64; twice : (a: i32 = 1) -> i32 = { return a * 2 }; nothing : () = {}; \
        same : (T: deduced type, a: T) -> T = { return a }; run : (a: block) = { execute(a) }; \
        any : (a: ...) = { comptime for b in a { _ := b } }; known : (comptime a: u8) = {}; \
        stop : () -> never = { panic(\"\") }; main : () = {}\n",
    function: "@symbol case№ : (a: i32, b: bool, x: f64, p: *R, s: str, e: E, c: C) -> i32 = { \
        var v := a; var r := p.*; var w : [2]u8; var o : Option(i32); var u : U; var id : Id; \
        loop := while g > 0 { • }; return v + r.a }",
    names: "a a a b b x p s e c v v r w o u id k g table R E C U Id Box space quoted twice nothing \
        same run any known stop loop",
    uses: r#"
        _ := • ¦ _ := • ¦ • ¦ y := •; any(y) ¦ var y := •; y = y ¦ v = • ¦ return • ¦ any(•) ¦ • = ○
        y : † = • ¦ var y : • ¦ var y : •; any(y == y, same(y)) ¦ y : alias = • ¦ if • == • { g = 1 }
        y : () -> • = {} ¦ y : (a: •) = {}; _ := &y ¦ for y in • { any(y) } ¦ • += □ ¦ same(•)
        match • { .a => g = 1; else => {} } ¦ match ○ { • => g = 1; else => {} } ¦ _ := comptime •
        import("std/io").print("{}", •) ¦ y := comptime { var z := •; &z }
    "#,
};

pub const C: Vocabulary = Vocabulary {
    families: &[
        "char short int long unsigned float double void _Bool __int128 _Complex _Float16 size_t \
         int* void* long\tdouble unsigned\tchar struct{} struct\tunknown union{int\ta;} enum\tunknown \
         __typeof__(int[2]) __typeof__(int[]) __typeof__(int(void)) _Atomic(long) __auto_type \
         __builtin_va_list _BitInt(7)",
        "char short int long unsigned float double _Bool __int128 long\tdouble",
        "+ - * / % << >> & | ^ && || , == != < <= > >= = += -= *= /= %= <<= >>= &= |= ^=",
        "++ -- ! ~ - * & sizeof",
        "static extern const volatile register auto typedef inline _Thread_local _Atomic constexpr \
         _Noreturn restrict",
        "struct union enum",
        "if while switch",
        "return break continue goto case default",
        "sizeof _Alignof __typeof__ _Alignas defined",
        ". -> ## #",
        "#if #ifdef #ifndef #elif #else #endif #define #undef #include #line #pragma #embed #error",
    ],
    before_operands: "( ( , [ = : ? { + - * / == < > && += return case #if #elif",
    operands: r#"
        &• ¦ *• ¦ -• ¦ !• ¦ ~• ¦ •++ ¦ --• ¦ •() ¦ •[0] ¦ •[□] ¦ •.○ ¦ •->○ ¦ ○(•) ¦ ○ ¦ &○ ¦ &&○ ¦ №
        (†)• ¦ (†)• ¦ (†*)• ¦ (†){•} ¦ (†[]){•} ¦ (†[•]){} ¦ {•} ¦ {} ¦ [□] = • ¦ [□ ... □] = • ¦ .○ = •
        sizeof(•) ¦ sizeof(†[•]) ¦ _Alignof(•) ¦ (__typeof__(•))• ¦ (__typeof__(•)){•} ¦ (•, •)
        (• ? • : □) ¦ (□ ? □ : •) ¦ (• ?: •) ¦ (• = •) ¦ (• += □) ¦ (• - •) ¦ (• / □) ¦ (• << □)
        (□ && •) ¦ (• == □) ¦ ({ •; }) ¦ ({ return; •; }) ¦ ({ break; •; }) ¦ ({ ○: •; }) ¦ ({})
        ({ __auto_type x = •; x; }) ¦ ({ static __auto_type x = •; x; }) ¦ ({ † x[•]; sizeof x; })
        _Generic(•, †: □, default: •) ¦ (void)0 ¦ "a" ¦ L"a" ¦ u8'a' ¦ 1.0L ¦ nullptr ¦ __func__
        __builtin_constant_p(•) ¦ __builtin_expect(•, □) ¦ __builtin_choose_expr(□, •, □)
        __builtin_va_arg(•, †) ¦ __builtin_offsetof(†, •) ¦ __builtin_alloca(•) ¦ __builtin_clz(•)
        __builtin_add_overflow(•, □, &○) ¦ __builtin_unreachable() ¦ __builtin_memcpy(•, □, □)
        __atomic_fetch_add(&•, □, □) ¦ __atomic_load_n(&•, 5) ¦ __real__ • ¦ __extension__ •
        • ## • ¦ #• ¦ __VA_ARGS__ ¦ __VA_OPT__(•) ¦ defined(•) ¦ __has_include(•) ¦ _Pragma(•)
    "#,
    statements: r#"
        { • } ¦ if (0) { • } ¦ while (□) { • } ¦ do { • } while (0); ¦ for († i = □;;) { • }
        switch (□) { • case □:; default:; } ¦ case □: • ¦ case □ ... □: • ¦ ○: • ¦ goto ○; • ¦ goto *□; •
        ({ • }); ¦ sizeof(({ • })); ¦ return □; • ¦ return; • ¦ • break; ¦ • □; ¦ • ○ = □;
        static • ¦ extern • ¦ typedef • ¦ inline • ¦ const • ¦ constexpr • ¦ register • ¦ _Atomic •
        _Thread_local • ¦ volatile • ¦ _Alignas(□) • ¦ struct { • }; ¦ union ○ { • } extra = {□};
        • † ○; ¦ • † extra = □; ¦ • static † extra[] = {□, □}; ¦ • † extra[□]; ¦ • † ○();
        • † extra : □; ¦ • † : 0; ¦ • † extra[]; ¦ • typedef † ○[□]; ¦ • enum { ○ = □, extra };
        • enum ○ : † { extra = □ }; ¦ • struct ○; ¦ † extra(† a, ...) { • } ¦ • _Static_assert(□, "");
        __attribute__((aligned(□))) • ¦ __attribute__((packed)) • ¦ __attribute__((cleanup(○))) •
        __attribute__((alias("main"))) • ¦ __attribute__((weak, section("a"))) • ¦ [[○(□)]] •
        __attribute__((constructor(□))) • ¦ __attribute__((always_inline)) • ¦ __attribute__((mode(○))) •
        • __asm__("" : "=r"(○) : "r"(□)); ¦ • __asm__("" : "+m"(○) : "i"(□));
        ¶#define ○ □¶ • ¦ ¶#define ○(a, ...) □ a¶ • ¦ ¶#if □¶ • ¶#endif ¦ ¶#line □¶ • ¦ ¶#include □¶ •
        ¶#pragma pack(□)¶ • ¦ ¶#pragma push_macro("○")¶ • ¦ ¶#pragma weak ○¶ • ¦ ¶# № "a" №¶ •
    "#,
};

pub const C_FRAME: Frame = Frame {
    vocabulary: &C,
    prelude: "typedef unsigned long size_t; typedef struct { int a; double b[3]; unsigned c : 3; } R; \
        typedef union { float a; char *b; } U; enum { k = 3 }; typedef int F(int); F twice; long g; \
        void nothing(void), any(int, ...); R make(R); extern int table[]; _Atomic int atom; \
        extern struct unknown opaque; int main(void) {}\n",
    function: "int f№(int a, _Bool b, double x, R *p, char *s, long double e, __int128 c, ...) { \
        int v = a, n[a]; R r = *p; char w[2] = {}; U u = {}; __builtin_va_list list; void *o = s; \
        while (g) { • } end: return v + r.a; }",
    names: "a a a b x p s e c v v n r r w u o list k g table atom opaque R U F twice nothing any make \
        end",
    uses: "
        •; ¦ any(0, •); ¦ any(0, •); ¦ v = •; ¦ return •; ¦ • = ○; ¦ † y = •; ¦ static † y = •;
        __typeof__(•) y; any(0, &y, sizeof y); ¦ __typeof__(•) y = {□}; ¦ if (•) g = 1; ¦ int y[•];
        R y = {•, □}; ¦ static R y[] = {•, □}; ¦ switch (•) { case 1: g = 1; } ¦ struct { † a : •; } y = {□};
        struct { __typeof__(•) a; † b; } y = {□}; any(0, y); ¦ __typeof__(•) y(__typeof__(•)); y(•);
    ",
};

pub const MLIR: Vocabulary = Vocabulary {
    families: &[
        "i0 i1 i7 i8 i16 i32 i64 i65 i128 si8 ui64 index f16 bf16 f32 f64 f80 none tuple<> \
         complex<f32> vector<2xi8> tensor<0xi1> memref<f32> memref<?xi8> memref<*xf32> !a.b",
        "i1 i8 i16 i32 i64 index f32 f64",
        "xi1 xi8 xi32 xi64 xindex xf32 xf64 xf16 x0xf32 x?xf32",
        "memref tensor vector",
        "dense sparse array dense_resource",
        "+ - * floordiv ceildiv mod",
        "true false unit",
    ],
    before_operands: "( , [ = : < ->",
    operands: r#"
        [•] ¦ [•, •] ¦ [] ¦ {} ¦ {a = •} ¦ (•) ¦ () ¦ •, • ¦ -• ¦ ? ¦ ○ ¦ † ¦ № ¦ № : † ¦ •#№ ¦ •:№
        tuple<•> ¦ (•) -> • ¦ () -> () ¦ memref<№x•> ¦ memref<2x•, strided<[№], offset: №>> ¦ unit
        vector<[№]x•> ¦ dense<•> : tensor<№x†> ¦ dense<"0x00"> : vector<2x†> ¦ dense<> : •
        array<†: •> ¦ array<i32> ¦ array<i32: №, №> ¦ @a::@b ¦ "" ¦ loc(•) ¦ distinct[№]<•>
        affine_map<(d0)[s0] -> (•)> ¦ #a.b<•>
    "#,
    statements: r#"
        "a.b"() ({ • }) : () -> () ¦ "builtin.module"() ({ • }) : () -> () ¦ ^extra:¶ • ¦ •¶ ○:
        ^extra(%extra: †):¶ • ¦ "scf.execute_region"() ({ •¶ "scf.yield"() : () -> () }) : () -> ()
        •¶ "cf.br"()[○] : () -> () ¦ •¶ "func.return"() : () -> () ¦ •¶ #extra = □ ¦ •¶ ○ = □
        •¶ ○ = "arith.constant"() <{value = □}> : () -> † ¦ •¶ "a.b"() {a = □} : () -> ()
    "#,
};

pub const ASSEMBLY: Vocabulary = Vocabulary {
    families: &[
        "x0 x1 x2 x11 x12 x31 x32 x128 x255 x256 a0 a1 ra zero",
        "function constant variable foreign host entry string",
        "arguments results",
        "call jump jump_to return halt label find_label jump_table table_entry move load_address",
    ],
    before_operands: ", ( [ + -",
    operands: "
        [•] ¦ [• + №] ¦ [• - №] ¦ [• + ○] ¦ • + № ¦ -• ¦ •, • ¦ ○ ¦ № ¦ † ¦ \"\" ¦ arguments(№, №)
    ",
    statements: "
        ○:¶ • ¦ label ○¶ • ¦ .function ○¶ • ¦ .constant ○¶ • ¦ .variable ○¶ • ¦ .○ □¶ • ¦ ○ □, □¶ •
    ",
};

pub const JSON: Vocabulary = Vocabulary {
    families: &["true false null"],
    before_operands: ": , [",
    operands: r#"
        [•] ¦ [•, •] ¦ [•, □] ¦ [□, •] ¦ [] ¦ [[]] ¦ {} ¦ {"": •} ¦ {"a": •, "a": □} ¦ {"len": •}
        [{"a": •}, {"a": □}] ¦ [{"a": •}, {"b": •}] ¦ [•, null] ¦ [•, []] ¦ † ¦ № ¦ "" ¦ "\u0000"
    "#,
    statements: r#"
        "a": □, • ¦ □, •
    "#,
};

pub const LOX: Vocabulary = Vocabulary {
    families: &[
        "nil true false this super clock init",
        "+ - * / == != < <= > >= = and or",
        "var fun class print return",
        "if while",
    ],
    before_operands: "( , = + - * < print return",
    operands: r#"
        -• ¦ !• ¦ •() ¦ •(•) ¦ •.○ ¦ •.○(□) ¦ (•.○ = □) ¦ (○ = •) ¦ ○(•) ¦ ○ ¦ † ¦ № ¦ "" ¦ super.○
        (• + •) ¦ (• and □) ¦ (□ or •) ¦ (• == □) ¦ (• < □)
    "#,
    statements: "
        { • } ¦ if (□) { • } ¦ while (□) { • } ¦ for (var ○ = □;;) { • } ¦ fun ○(○) { • } ¦ fun f() { • }
        class ○ { init() { • } } ¦ class ○ < ○ { ○() { • } } ¦ return □; • ¦ var ○ = □; • ¦ • ○ = □;
    ",
};
