//! The ways in which people save and paste text.

use doir_syntax::{Kind, tokenize};

use crate::{Parsed, refuses};

const PROGRAM: &str = "/// Doc.\nf : () = {\n    a := 1 + // one\n        2\n    g(a) <x:1:2>\n}\n";

#[test]
fn line_ends_tabs_and_a_byte_order_mark_change_nothing() {
    let expected = Parsed::new(PROGRAM).dump();
    assert!(expected.starts_with("(f: "));
    for variant in [
        PROGRAM.replace('\n', "\r\n"),
        PROGRAM.replace('\n', "\r"),
        PROGRAM.replace('\n', " \t\n\n\x0c"),
        PROGRAM.replace(' ', "\t"),
        PROGRAM.trim_end().into(),
        format!("\u{feff}{PROGRAM}"),
    ] {
        assert_eq!(Parsed::new(&variant).dump(), expected, "in {variant:?}");
    }
}

#[test]
fn latin_1_passes_only_in_comments() {
    assert_eq!(Parsed::new(b"// caf\xe9\n/* \xff */ a").dump(), "a");
    refuses(b"\"caf\xe9\"", &["1:5: the byte 0xe9 is not UTF-8"]);
    refuses(b"caf\xe9", &["1:4: the byte 0xe9 is not UTF-8"]);
}

#[test]
fn utf_16_is_named() {
    for text in [PROGRAM.into(), format!("\u{feff}{PROGRAM}")] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
            refuses(bytes, &["1:1: this file is saved as UTF-16"]);
        }
    }
}

#[test]
fn look_alike_characters_are_named() {
    refuses("f(“a b”)", &["1:3: unexpected curly quote `“`"]);
    refuses("if\u{a0}a {\n b\n}", &["1:3: unexpected no-break space (U+00A0)"]);
    refuses("a\u{200b} := 1", &["1:2: unexpected invisible character (U+200B)"]);
    refuses("a – b", &["1:3: unexpected dash `–`"]);
    refuses("a\n\u{feff}b", &["2:1: unexpected byte order mark"]);
    refuses("f(\"a”)", &["1:5: unexpected curly quote `”`"]);
    refuses("f(“{”)\nf(“(”)", &["1:3: unexpected curly quote `“`"]);
    refuses("a $ b", &["1:3: unexpected character `$`"]);
}

#[test]
fn tokens_keep_comments_and_line_ends() {
    let tokens = tokenize(b"/// a\nb /* c */ // d\r\n");
    let kinds: Vec<Kind> = tokens.iter().map(|token| token.kind).collect();
    use Kind::*;
    assert_eq!(kinds, [Documentation, Newline, Name, BlockComment, LineComment, Newline, End]);
}
