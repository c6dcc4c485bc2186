//! What a literal, a quoted name or a stated position means.

use std::borrow::Cow;
use std::num::IntErrorKind;

use crate::draft::{Draft, Id};
use crate::error::{Error, check_utf8};
use crate::lexer::quoted_length;
use crate::{Form, Token};

pub(crate) fn number(token: Token, text: &[u8]) -> Result<Draft, Error> {
    let written = check_utf8(token.text(text), token.start)?;
    let plain =
        if written.contains('_') { written.replace('_', "").into() } else { Cow::from(written) };
    let (radix, help) = match plain.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, "after `0x` come the digits 0 to 9 and a to f"),
        [b'0', b'o' | b'O', ..] => (8, "after `0o` come the digits 0 to 7"),
        [b'0', b'b' | b'B', ..] => (2, "after `0b` come the digits 0 and 1"),
        _ => (10, "a number has no suffix, and a name cannot start with a digit"),
    };
    let digits = if radix == 10 { &plain } else { &plain["0x".len()..] };
    let malformed = || Error::at(token, format!("`{written}` is not a number")).help(help);
    let draft = |form, bits, value| Draft { bits, value, ..Draft::new(form, token.bytes()) };
    if radix == 10 && digits.contains(['.', 'e', 'E']) {
        // Each is rounded straight from the text, since rounding twice can give another result.
        return match (digits.parse::<f64>(), digits.parse().map(f32::to_bits)) {
            (Ok(double), Ok(single)) if double.is_finite() => {
                Ok(draft(Form::Float, double.to_bits(), Id(single)))
            }
            (Ok(_), _) => Err(Error::at(token, "this number is too large for `f64`")),
            _ => Err(malformed()),
        };
    }
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        IntErrorKind::PosOverflow => Error::at(token, "this integer is too large")
            .help(format!("the largest is {}, which needs all 64 bits", u64::MAX)),
        _ => malformed(),
    });
    Ok(draft(Form::Integer, value?, Id::NULL))
}

/// The bytes that `quoted`, which lies at `start` in the file, stands for.
pub(crate) fn string(quoted: &[u8], start: u32) -> Result<Cow<'_, [u8]>, Error> {
    let inside = check_utf8(&quoted[1..quoted.len() - 1], start + 1)?;
    if !inside.contains('\\') {
        return Ok(inside.as_bytes().into());
    }
    let mut bytes = Vec::with_capacity(inside.len());
    let mut rest = inside;
    while let Some(backslash) = rest.find('\\') {
        bytes.extend(rest[..backslash].bytes());
        rest = &rest[backslash..];
        let length = escape(rest, &mut bytes).map_err(|(message, help)| {
            let at = start + 1 + (inside.len() - rest.len()) as u32;
            let length: usize = rest.chars().take(2).map(char::len_utf8).sum();
            Error::new(at..at + length as u32, message).help(help)
        })?;
        rest = &rest[length..];
    }
    bytes.extend(rest.bytes());
    Ok(bytes.into())
}

/// Decodes the escape that starts `text` and gives its length, or else a message and a help.
fn escape(text: &str, bytes: &mut Vec<u8>) -> Result<usize, (String, &'static str)> {
    let hexadecimal =
        |digits: &str| u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    match text.chars().nth(1).unwrap_or_default() {
        'n' => bytes.push(b'\n'),
        'r' => bytes.push(b'\r'),
        't' => bytes.push(b'\t'),
        '0' => bytes.push(0),
        itself @ ('\\' | '"' | '\'') => bytes.push(itself as u8),
        'x' => {
            let byte = text.get(r"\x".len()..r"\xNN".len()).and_then(hexadecimal);
            let refusal = || (r"`\x` needs two hexadecimal digits".into(), r"for example, `\x7f`");
            bytes.push(byte.ok_or_else(refusal)? as u8);
            return Ok(r"\xNN".len());
        }
        'u' => {
            let inside = text.strip_prefix(r"\u{").and_then(|rest| rest.split_once('}'));
            let digits = inside.map_or("", |(digits, _)| digits);
            let character = hexadecimal(digits).and_then(char::from_u32).ok_or_else(|| {
                let message = r"`\u` needs the hexadecimal number of a character, in braces";
                (message.into(), r"for example, `\u{20ac}`")
            })?;
            bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            return Ok(r"\u{}".len() + digits.len());
        }
        other => {
            let help = r#"the escapes are \n \r \t \0 \\ \" \' \xNN and \u{N}"#;
            return Err((format!("unknown escape `\\{other}`"), help));
        }
    }
    Ok(r"\n".len())
}

/// The number of a character, or the byte of `'\xNN'`.
pub(crate) fn character(token: Token, text: &[u8]) -> Result<u64, Error> {
    let written = token.text(text);
    let bytes = string(written, token.start)?;
    let mut characters = str::from_utf8(&bytes).unwrap_or_default().chars();
    match (&bytes[..], characters.next(), characters.next()) {
        (&[byte], ..) => Ok(byte.into()),
        (_, Some(only), None) if !written.starts_with(br"'\x") => Ok(only.into()),
        _ => Err(Error::at(token, "single quotes must hold exactly one character")
            .help("a string is written between double quotes")),
    }
}

/// The text of a name: `%"x"` is `x`.
#[inline]
pub(crate) fn name(token: Token, text: &[u8]) -> Result<Cow<'_, [u8]>, Error> {
    match token.text(text) {
        written @ [b'%', b'"', ..] => string(&written[1..], token.start + 1),
        written => Ok(written.into()),
    }
}

/// The parts of `<file:line:column>`.
pub(crate) struct StatedPosition<'text> {
    /// As written, with any quotes. Empty when the file is left out.
    pub file: &'text [u8],
    pub lines: [u32; 2],
    pub columns: [u32; 2],
}

impl<'text> StatedPosition<'text> {
    /// The position that starts `text`, and its length. A file with spaces must be quoted.
    pub fn split(text: &'text [u8]) -> Option<(Self, usize)> {
        let text = text.strip_prefix(b"<")?;
        let quoted = if text.starts_with(b"\"") { quoted_length(text)? } else { 0 };
        let ends = |byte: &u8| b"<>\"".contains(byte) || byte.is_ascii_whitespace();
        let length = quoted + text[quoted..].iter().position(ends)?;
        if text[length] != b'>' {
            return None;
        }
        let mut parts = text[..length].rsplitn(3, |&byte| byte == b':');
        let (columns, lines) = (number_range(parts.next()?)?, number_range(parts.next()?)?);
        let file = parts.next().unwrap_or_default();
        (quoted == 0 || quoted == file.len())
            .then_some((StatedPosition { file, lines, columns }, length + "<>".len()))
    }
}

/// `3` or `3-9`.
fn number_range(text: &[u8]) -> Option<[u32; 2]> {
    let text = str::from_utf8(text).ok()?;
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some([first.parse().ok()?, last.parse().ok()?])
}
