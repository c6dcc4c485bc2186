//! Each rule of the grammar, and the tree that it gives.

use doir_syntax::{Builtin, Form, module_text};

use crate::{Parsed, agree, parses};

#[test]
fn core_forms() {
    parses(&[
        ("", ""),
        ("%1 : i32 = 5", "(%1: i32 5)"),
        ("%2 : _ = add(%1, %1)", "(%2: _ (call add %1 %1))"),
        ("%3 : block = { _ : _ = yield(%2) }", "(%3: block (block (_: _ (yield %2))))"),
        ("%4 : alias = %3", "(%4: _ %3 #alias)"),
        ("m : namespace = { a := 1 }", "(m: namespace (namespace (a: _ 1)))"),
        ("P : type = { x : f64; y : f64 = 1.0 }", "(P: type (record (x: f64 _) (y: f64 1.0)))"),
        ("T : type = ({ u8 })", "(T: type (block u8))"),
        ("export var x := 1", "(x: _ 1 #exported #variable)"),
        ("var x : T", "(x: T _ #variable)"),
        ("_ := f(); f()", "(_: _ (call f)) (call f)"),
        ("export flatten import(\"x\")", "(call import \"x\" #exported #flattened)"),
        ("inline f(); tail a.f()", "(call f #inlined) (call a.f #tail_call)"),
    ]);
}

#[test]
fn spellings_of_the_thesis() {
    agree(&[
        ("f : i32(a: i32, b: i32,) = {}", "f : (a: i32, b: i32) -> i32 = {}"),
        ("f : i32() = {}", "f : () -> i32 = {}"),
        ("add(%1 %2)", "add(%1, %2)"),
        ("f(a.b c.d { x })", "f(a.b, c.d, { x })"),
        ("unless(c { x })", "unless(c, { x })"),
        ("f(a.or_else { x })", "f(a.or_else({ x }))"),
        ("if(c, { a }, { b })", "if c { a } else { b }"),
        ("while({ c }, { a })", "while c { a }"),
        ("return(); break(); continue(rows)", "return; break; continue rows"),
    ]);
    parses(&[("x : (T()) = T()", "(x: (call T) (call T))")]);
}

#[test]
fn literals() {
    parses(&[
        ("42; 1_000; 0xfF; 0o17; 0b101; 010", "42 1000 255 15 5 10"),
        ("18446744073709551615; -5", "18446744073709551615 (negate 5)"),
        ("1.5; 2e9; 1e-3; 1_0.2_5E+1", "1.5 2000000000.0 0.001 102.5"),
        ("0xe-1", "(subtract 14 1)"),
        (
            r"'a'; '\''; '€'; '\xff'",
            "(character 97) (character 39) (character 8364) (character 255)",
        ),
        (r#""\n\r\t\0\\\"\'\x80\u{e9}"; """#, r#""\n\r\t\x00\\\"\'\x80\xc3\xa9" """#),
        ("true; false; null; .red", "true false null .red"),
        ("[]; [1,]; [1, 2]", "(array) (array 1) (array 1 2)"),
    ]);
}

#[test]
fn a_float_is_rounded_once_to_each_width() {
    // As an `f64` this is exactly halfway between two `f32`s, and the tie would go down.
    let parsed = Parsed::new("1.0000000596046447753906250001");
    let node = parsed.tree().node(parsed.nodes()[1]);
    assert_eq!(f64::from_bits(node.bits()) as f32, 1.0);
    assert_eq!(f32::from_bits(node.value.0), 1.0 + f32::EPSILON);
}

#[test]
fn names() {
    parses(&[
        ("größe := 変数", "(größe: _ 変数)"),
        ("%\"x\" := %\"a b\"; %\"if\"", "(x: _ a b) if"),
        (
            "a%b; a % b; f(a)%2; a.type%2",
            "(modulus a b) (modulus a b) (modulus (call f a) 2) (modulus a.type 2)",
        ),
        ("-%a; a.%1", "(negate %a) a.%1"),
        ("a.if.type; f(type = 1)", "a.if.type (call f (type: _ 1))"),
        ("type { type : T; var : U\n else : V }", "(record (type: T _) (var: U _) (else: V _))"),
    ]);
}

#[test]
fn precedence_and_association() {
    agree(&[
        (
            "a .. b || c && d == e | f ^ g & h << i + j * -k.l",
            "a .. (b || (c && (d == (e | (f ^ (g & (h << (i + (j * (-(k.l)))))))))))",
        ),
        (
            "a * b + c >> d & e ^ f | g < h && i || j ..= k",
            "(((((((((a * b) + c) >> d) & e) ^ f) | g) < h) && i) || j) ..= k",
        ),
        ("a - b - c / d / e", "(a - b) - ((c / d) / e)"),
        ("comptime a + b", "(comptime a) + b"),
    ]);
    parses(&[
        ("a && b", "(if a (block b) (block false) #logical)"),
        ("a || b", "(if a (block true) (block b) #logical)"),
        ("(a < b) != c", "(is_not_equal (is_less a b) c)"),
        ("a <= b; a > b; a >= b", "(is_less_equal a b) (is_greater a b) (is_greater_equal a b)"),
        ("!~&x", "(logical_not (bitwise_not (address x)))"),
        ("1..5; 1..=5", "(range 1 5) (inclusive_range 1 5)"),
    ]);
}

#[test]
fn postfix_operators_and_stores() {
    parses(&[
        ("p.*.a?", "(unwrap (dereference p).a)"),
        ("a[i]; a[i..j]", "(index a i) (index a (range i j))"),
        (
            "a[i + 1..]; a[..j]; a[..]",
            "(index a (range (add i 1) _)) (index a (range _ j)) (index a (range _ _))",
        ),
        ("a[..=j]", "(index a (inclusive_range _ j))"),
        (
            "p.*= 1; x <<= 2; x %= 3",
            "(store (dereference p) 1) (shift_left x 2 #updates) (modulus x 3 #updates)",
        ),
        ("f(a, w = 4, rest...,)", "(call f a (w: _ 4) (spread rest))"),
        (
            "f(a) { b }; x.f { |y| y }",
            "(call f a (block b)) (call x.f (block (y: _ _ #parameter) y))",
        ),
        ("(f(a))(b)", "(call (call f a) b)"),
    ]);
}

#[test]
fn types() {
    parses(&[
        ("x : **[4][]u8", "(x: (pointer_type (pointer_type (array_type 4 (slice_type u8)))) _)"),
        (
            "[n](T); [n]*T; [n] * T",
            "(array_type n T) (array_type n (pointer_type T)) (multiply (array n) T)",
        ),
        ("[a,][0]", "(index (array a) 0)"),
        ("*(a: i32) -> i32", "(pointer_type (function_type i32 (a: i32 _)))"),
        (
            "(T: deduced type, comptime n: u8 = 8, args: ...)",
            "(function_type _ (T: type _ #deduced) \
             (n: u8 8 #known) (args: _ _ #variadic))",
        ),
        (
            "(@a _: T, ...); (...)",
            "(function_type _ (_: T _ a) #variadic) (function_type _ #variadic)",
        ),
        ("union { a : T }", "(union (a: T _))"),
        ("var x : type { a : T }", "(x: (record (a: T _)) _ #variable)"),
        ("enum(u8) { a, b = 5, }", "(enumeration u8 (a: _ _ #variant) (b: _ 5 #variant))"),
        (
            "enum {\n if\n else\n export, var }",
            "(enumeration _ (if: _ _ #variant) (else: _ _ #variant) \
             (export: _ _ #variant) (var: _ _ #variant))",
        ),
        (
            "enum { a : f64; n := 2; f : () = {} }",
            "(enumeration _ (a: f64 _ #variant) (n: _ 2) (f: (function_type _) (block)))",
        ),
    ]);
}

#[test]
fn control_flow() {
    parses(&[
        ("if a { b } else if c { d }", "(if a (block b) (block (if c (block d))))"),
        (
            "comptime if a {} else comptime if b {} else if c {}",
            "(comptime_if a (block) (block (comptime_if b (block) (block (if c (block))))))",
        ),
        ("while f(a) { b }", "(while (block (call f a)) (block b))"),
        (
            "for &x, i in a.b { c }",
            "(for a.b (block (x: _ _ #parameter #by_pointer) (i: _ _ #parameter) c))",
        ),
        ("comptime for _ in 0..n {}", "(comptime_for (range 0 n) (block (_: _ _ #parameter)))"),
        (
            "match e { 1, 2 => x = a, 3..=4 => { b }; else => return }",
            "(match e (arm (block (store x a)) 1 2) (arm (block b) (inclusive_range 3 4)) \
             (arm (block (return))))",
        ),
        ("defer x += 1; defer { a }", "(defer (block (add x 1 #updates))) (defer (block a))"),
        ("comptime { a }", "(comptime (block a))"),
        ("yield(found, e); break rows", "(yield found e) (break rows)"),
        ("{ |a: u8, b| -a }", "(block (a: u8 _ #parameter) (b: _ _ #parameter) (negate a))"),
    ]);
}

#[test]
fn heads_take_no_trailing_block() {
    parses(&[
        ("if T == type { a }", "(if (is_equal T type) (block a))"),
        ("if (f { a }) { b }", "(if (call f (block a)) (block b))"),
        ("if (a) && f(b, c) {}", "(if (if a (block (call f b c)) (block false) #logical) (block))"),
        ("if a { f { b } }", "(if a (block (call f (block b))))"),
    ]);
}

#[test]
fn jumps_take_a_whole_expression() {
    parses(&[
        ("return (a + b) * c", "(return (multiply (add a b) c))"),
        ("return (a: A, b: B) -> C", "(return (function_type C (a: A _) (b: B _)))"),
        ("return () -> C", "(return (function_type C))"),
        ("yield a || b", "(yield (if a (block true) (block b) #logical))"),
    ]);
}

#[test]
fn line_ends() {
    agree(&[
        ("f(\n a,\n b\n + c\n)", "f(a, b + c)"),
        ("x :=\n a +\n\n b // c\n y =\n 1", "x := a + b; y = 1"),
        ("a\n-b", "a; -b"),
        ("f({\n a\n b\n})", "f({ a; b })"),
        ("if a {}\n // why\n else {}", "if a {} else {}"),
        ("match x {\n 1 =>\n if a {}\n else => b\n}", "match x { 1 => if a {}; else => b }"),
        ("{\n |a|\n a\n}", "{ |a| a }"),
        ("return\n a", "return; a"),
        ("a /* b \n */ + c;;", "a + c"),
    ]);
}

#[test]
fn attributes() {
    parses(&[
        (
            "@inline @m.limit(most = 1)\n\nexport f := 1",
            "(f: _ 1 inline (call m.limit (most: _ 1)) #exported)",
        ),
        ("@cold f()", "(_: _ (call f) cold)"),
        ("@unused _ : _ = f()", "(call f)"),
        ("@unused x := f()", "(x: _ (call f) unused)"),
    ]);
}

#[test]
fn documentation_belongs_to_the_next_statement() {
    let parsed =
        Parsed::new("/// One.\n///\n/// Two.\n@a\nx := 1 /// No.\ny := 2\n//// No.\nz := 3");
    let tree = parsed.tree();
    let comments = |it: &doir_syntax::Syntax| parsed.layer.documentation.get(&parsed.store, it.0);
    let text = |statement| comments(statement).map(|name| tree.display(name));
    let texts: Vec<_> = tree.operands(parsed.root()).iter().map(text).collect();
    assert_eq!(texts, [Some("One.\n\nTwo.".into()), None, None]);
}

#[test]
fn language_blocks() {
    parses(&[
        (
            "language \"C\" { { \"}\" '}' /* } */ } // }\n}",
            r#"(language C " { \"}\" \'}\' /* } */ } // }\n")"#,
        ),
        ("language \"C\" { #error don't\n}", r#"(language C " #error don\'t\n")"#),
        ("language \"x\" {{{ \" { }}}}; a", r#"(language x " \" { }") a"#),
    ]);
}

#[test]
fn every_builtin_can_be_named() {
    for builtin in (1u8..).map_while(|it| bytemuck::checked::try_cast::<_, Builtin>(it).ok()) {
        let name = builtin.name();
        parses(&[(&format!("language.{name}(a, b)"), &format!("({name} a b)"))]);
    }
    agree(&[
        ("language.bitwise_xor_assign(a, b)", "a ^= b"),
        ("language.logical_if(a, { b }, { false })", "a && b"),
        ("language.index(a, language.range(_, j))", "a[..j]"),
        ("language.for(a, { |&x, i| })", "for &x, i in a {}"),
    ]);
}

#[test]
fn the_store_gets_only_the_tree() {
    let parsed =
        Parsed::new("f : T() = { %1 := 2; g(%1) { (a) }; @unused _ := language.add(b, c) }");
    let entities = (1..parsed.store.next_entity()).map(doir_syntax::Syntax);
    let nodes = entities.filter(|&entity| parsed.tree().node(entity).form != Form::None);
    assert_eq!(nodes.count(), parsed.nodes().len());
}

#[test]
fn the_generated_module_parses() {
    let dump = Parsed::new(module_text()).dump();
    assert!(
        dump.contains("(Extent: type (record (first: u32 _) (count: u32 _)) #exported)"),
        "{dump}"
    );
    assert!(dump.contains("(type: Syntax _)") && dump.contains("(character: u16 16384 #exported)"));
}
