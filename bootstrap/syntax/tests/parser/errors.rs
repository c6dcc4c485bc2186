//! What each mistake is called, and that one mistake gives one error.

use crate::refuses;

#[test]
fn something_is_missing() {
    refuses("x := ", &["1:5: expected a value, found the end of the file"]);
    refuses("x := 1 + ;", &["1:10: expected a value, found `;`"]);
    refuses("x : = 1", &["1:5: expected a type, found `=`"]);
    refuses("a.\n", &["1:3: expected a name after `.`, found the end of the line"]);
    refuses("a b", &["1:3: expected the end of the statement, found the name `b`"]);
    refuses("f : () -> i32 { 1 }", &["1:15: expected `=` before the body, found `{`"]);
    refuses("f : (a: i32, b) = {}", &["1:15: expected `:` and the parameter's type"]);
    refuses("f : (..., a: T)", &["1:11: expected `)` to close this list of parameters"]);
    refuses("for in a {}", &["1:5: expected a name for each element"]);
    refuses("for a, b, c in d {}", &["1:9: expected `in`, found `,`"]);
    refuses("if a {} else b", &["1:14: expected `{` or `if` after `else`"]);
    refuses("match a { 1 b }", &["1:13: expected `=>` after the pattern"]);
    refuses("a[]", &["1:3: expected a value, found `]`"]);
    refuses("@a", &["1:3: expected a declaration, found the end of the file"]);
    refuses("a <f:1:2> + b", &["1:11: expected the end of the statement"]);
}

#[test]
fn something_is_out_of_place() {
    refuses("a < b <= c", &["1:7: comparisons cannot be chained [join"]);
    refuses("tail := 1", &["1:1: `tail` is a reserved word, so it cannot be used as a name"]);
    refuses("f : (type: T)", &["1:6: `type` is a reserved word"]);
    refuses("var in := 1", &["1:5: `in` is a reserved word"]);
    refuses("inline a", &["1:1: `inline` must be followed by a call"]);
    refuses("export a", &["1:1: `export` must be followed by a declaration"]);
    refuses("1 { a }", &["1:3: a block can follow only a call"]);
    refuses("f(a b, c)", &["1:5: expected `)` to close this call, found the name `b` [is a comma"]);
    refuses("language.negate_assign(a)", &["1:10: the language has no built-in function"]);
}

#[test]
fn habits_from_other_languages_get_advice() {
    for (text, advice) in [
        ("let x = 1", "declare a constant"),
        ("const x = 1", "declare a constant"),
        ("var x = 1", "a variable as `var x := 1`"),
        ("fn main() {}", "declare a function"),
        ("struct P {}", "declare a record"),
        ("if a = b {}", "`==` compares"),
        ("if a\n{}", "put the `{` on this line"),
        ("a++", "there is no `++`"),
        ("x := .5", "as in `0.5`"),
        ("x := a %b", "put a space after `%`"),
        ("a\n&& b", "at the end of the line before"),
        ("# note", "a comment starts with `//`"),
    ] {
        let errors = crate::Parsed::new(text).errors();
        assert!(matches!(&errors[..], [only] if only.contains(advice)), "{text:?} gave {errors:?}");
    }
}

#[test]
fn literals() {
    refuses("18446744073709551616", &["1:1: this integer is too large"]);
    refuses("1e999", &["1:1: this number is too large for `f64`"]);
    refuses(
        "12px\n0x\n0b12\n1.5f",
        &["1:1: `12px` is not", "2:1: `0x`", "3:1: `0b12`", "4:1: `1.5f`"],
    );
    refuses(r#"x := "a\qb""#, &[r"1:8: unknown escape `\q`"]);
    refuses(r#""\x4""#, &[r"1:2: `\x` needs two hexadecimal digits"]);
    refuses(r#""\u{d800}""#, &[r"1:2: `\u` needs"]);
    refuses("''\n'ab'", &["1:1: single quotes must hold exactly one", "2:1: single quotes"]);
}

#[test]
fn what_is_unclosed_is_shown_at_its_opening() {
    refuses("f(a,\n  b\ng()", &["1:2: expected `)` to close this call, found the end of the line"]);
    refuses("{ x := [1, 2 }\ny", &["1:8: expected `]` to close this array, found `}`"]);
    refuses("f(a]", &["1:4: expected `)` to close this call, found `]`"]);
    refuses("if a { f(\"b) }\nc", &["1:10: this string is never closed"]);
    refuses("{ /* a }", &["1:3: this comment is never closed"]);
    refuses("language \"C\" { {\n}", &["1:14: this `language` block is never closed"]);
    refuses("f(a))", &["1:5: expected the end of the statement, found `)`"]);
}

#[test]
fn indentation_finds_the_brace_without_a_partner() {
    refuses(
        "f : () = {\n    if a {\n        b\n    c\n}\ng : () = {\n}",
        &["2:10: this `{` is never closed"],
    );
    refuses("f : () = {\n    a\n", &["1:10: this `{` is never closed"]);
    refuses("f : () = {\n    a\n    }\n    b\n}", &["3:5: this `}` has no `{` to close"]);
    refuses("f : () = {\n    if a\n        b\n    }\n}", &["2:9: expected `{` to start the block"]);
    refuses("} {", &["1:1: expected a statement, found `}`"]);
}

#[test]
fn each_statement_recovers() {
    let text = "a := ~;\nf : () = {\n  b := (1 +)\n  g({ c d }, 2)\n  match e { 1 2, 3 => ) }\n}\n\
        h : = {\n i i\n}\nj j";
    refuses(text, &["1:7: ", "3:12: ", "4:9: ", "5:15: ", "7:5: ", "10:3: "]);
    refuses("enum {\n a b,\n c = ,\n d\n}", &["2:4: expected the end of the variant", "3:6: "]);
}
