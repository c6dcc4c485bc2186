//! Mistakes in a text, and the words for those that are made of bytes rather than of grammar.

use std::ops::Range;

use crate::Token;
use crate::lexer::first_misfit;

const SAVE_AS_UTF8: &str = "save the file as UTF-8";

/// An error that does not know its file yet.
#[derive(Clone, Debug)]
pub(crate) struct Mistake {
    pub bytes: Range<u32>,
    pub message: String,
    pub help: Option<String>,
}

impl Mistake {
    pub fn new(bytes: Range<u32>, message: impl Into<String>) -> Self {
        Mistake { bytes, message: message.into(), help: None }
    }

    pub fn at(token: Token, message: impl Into<String>) -> Self {
        Mistake::new(token.start..token.end, message)
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Mistake { help: Some(help.into()), ..self }
    }
}

/// Refuses UTF-16 and UTF-32, in which every other token would be a mistake.
pub(crate) fn check_encoding(text: &[u8]) -> Result<(), Mistake> {
    let encoding = match text {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "UTF-32",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [(1..), 0, _, 0, ..] | [0, (1..), 0, ..] => "UTF-16",
        _ => return Ok(()),
    };
    let message = format!("this file is saved as {encoding}, but DOIR source must be UTF-8");
    Err(Mistake::new(0..0, message).help(SAVE_AS_UTF8))
}

/// Checks that `bytes`, which lie at `start` in the file, are UTF-8.
pub(crate) fn check_utf8(bytes: &[u8], start: u32) -> Result<&str, Mistake> {
    str::from_utf8(bytes).map_err(|error| {
        let (byte, at) = (bytes[error.valid_up_to()], start + error.valid_up_to() as u32);
        Mistake::new(at..at + 1, format!("the byte 0x{byte:02x} is not UTF-8")).help(SAVE_AS_UTF8)
    })
}

/// Says why a token is [`Kind::Invalid`](crate::Kind::Invalid).
pub(crate) fn explain_invalid(token: Token, text: &[u8]) -> Mistake {
    let unclosed = |length: u32, message, help: &str| {
        Mistake::new(token.start..token.start + length, message).help(help)
    };
    match token.text(text) {
        [b'"', ..] | [b'%', b'"', ..] => unclosed(
            1,
            "this string is never closed",
            "end it with `\"` on the same line; a line break in it is written `\\n`",
        ),
        [b'\'', ..] => unclosed(1, "this character is never closed", "end it with `'`"),
        [b'/', b'*', ..] => unclosed(2, "this comment is never closed", "end it with `*/`"),
        [b'{', ..] => unclosed(
            1,
            "this `language` block is never closed",
            "its braces must balance; text between `{{{` and `}}}` may hold any",
        ),
        word => match check_utf8(word, token.start) {
            Ok(word) => {
                let (offset, character) = first_misfit(word).unwrap_or_default();
                explain_character(character, token.start + offset as u32)
            }
            Err(mistake) => mistake,
        },
    }
}

/// Names the characters that word processors and web pages put in place of ASCII.
fn explain_character(character: char, start: u32) -> Mistake {
    const RETYPE_SPACE: Option<&str> = Some("replace it with an ordinary space");
    let (name, help) = match character {
        '“' | '”' | '„' => {
            ("curly quote", Some("a string is written between straight quotes, `\"`"))
        }
        '‘' | '’' => {
            ("curly quote", Some("a character is written between straight quotes, `'`"))
        }
        '\u{a0}' | '\u{202f}' => ("no-break space", RETYPE_SPACE),
        '\u{feff}' => ("byte order mark", Some("delete it: only a file's start may have one")),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {
            ("invisible character", Some("delete it"))
        }
        '‐'..='―' | '−' => ("dash", Some("the minus sign is `-`")),
        '#' => ("character", Some("a comment starts with `//`")),
        _ if character.is_whitespace() => ("Unicode space", RETYPE_SPACE),
        _ if character.is_control() => ("control character", None),
        _ => ("character", None),
    };
    let shown = if name.ends_with("quote") || matches!(name, "dash" | "character") {
        format!("`{character}`")
    } else {
        format!("(U+{:04X})", u32::from(character))
    };
    let bytes = start..start + character.len_utf8() as u32;
    Mistake { bytes, message: format!("unexpected {name} {shown}"), help: help.map(Into::into) }
}
