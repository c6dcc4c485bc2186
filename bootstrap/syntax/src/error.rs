//! Errors in a text, and the words for those that are made of bytes rather than of grammar.

use crate::*;

const SAVE_AS_UTF8: &str = "save the file as UTF-8";
const CLOSE_STRING: &str =
    r#"end it with `"` on the same line; a line break in it is written `\n`"#;
const BALANCE_BRACES: &str = "its braces must balance; text between `{{{` and `}}}` may hold any";

/// A mistake in a file's grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Error {
    /// The span gets its source when parsing ends.
    pub(crate) fn new(Range { start, end }: Range<u32>, message: impl Into<String>) -> Self {
        let span = Span { source: Source::NULL, start, end };
        Error { span, message: message.into(), help: None }
    }

    pub(crate) fn at(token: Token, message: impl Into<String>) -> Self {
        Error::new(token.bytes(), message)
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Error { help: Some(help.into()), ..self }
    }
}

/// Refuses UTF-16 and UTF-32, in which every other token would be an error.
pub(crate) fn check_encoding(text: &[u8]) -> Result<(), Error> {
    let encoding = match text {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => "UTF-32",
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [(1..), 0, _, 0, ..] | [0, (1..), 0, ..] => "UTF-16",
        _ => return Ok(()),
    };
    let message = format!("this file is saved as {encoding}, but DOIR source must be UTF-8");
    Err(Error::new(0..0, message).help(SAVE_AS_UTF8))
}

/// Checks that `bytes`, which lie at `start` in the file, are UTF-8.
pub(crate) fn check_utf8(bytes: &[u8], start: u32) -> Result<&str, Error> {
    str::from_utf8(bytes).map_err(|error| {
        let (byte, at) = (bytes[error.valid_up_to()], start + error.valid_up_to() as u32);
        Error::new(at..at + 1, format!("the byte 0x{byte:02x} is not UTF-8")).help(SAVE_AS_UTF8)
    })
}

/// Says why a token is [`Kind::Invalid`](crate::Kind::Invalid).
pub(crate) fn explain_invalid(token: Token, text: &[u8]) -> Error {
    let curly = |quote: &str| memchr::memmem::find(token.text(text), quote.as_bytes());
    let (what, length, help) = match token.text(text) {
        [b'"' | b'\'', ..] if let Some(at) = curly("”").or(curly("’")) => {
            return explain_invalid(Token { start: token.start + at as u32, ..token }, text);
        }
        [b'"', ..] | [b'%', b'"', ..] => ("string", 1, CLOSE_STRING),
        [b'\'', ..] => ("character", 1, "end it with `'`"),
        [b'/', b'*', ..] => ("comment", 2, "end it with `*/`"),
        [b'{', ..] => ("`language` block", 1, BALANCE_BRACES),
        word => return check_utf8(word, token.start).map_or_else(identity, |it| misfit(it, token)),
    };
    Error::new(token.start..token.start + length, format!("this {what} is never closed")).help(help)
}

/// Names the characters that word processors and web pages put in place of ASCII.
fn misfit(word: &str, token: Token) -> Error {
    const RETYPE_SPACE: Option<&str> = Some("replace it with an ordinary space");
    let (offset, character) = first_misfit(word).unwrap_or_default();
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
    let start = token.start + offset as u32;
    let bytes = start..start + character.len_utf8() as u32;
    Error { help: help.map(Into::into), ..Error::new(bytes, format!("unexpected {name} {shown}")) }
}
