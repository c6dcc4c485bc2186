//! What a literal, a quoted name or a stated position means.

use crate::*;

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
    let mut rest = check_utf8(&quoted[1..quoted.len() - 1], start + 1)?;
    let mut bytes = Vec::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let backslash = start + (quoted.len() - escaped.len() - r#"\""#.len()) as u32;
        rest = escape(escaped, &mut bytes).ok_or_else(|| bad_escape(escaped, backslash))?;
    }
    let rest = rest.as_bytes();
    Ok(if bytes.is_empty() { rest.into() } else { [&bytes, rest].concat().into() })
}

/// Decodes the escape whose backslash comes just before `text`, and gives what follows it.
fn escape<'text>(text: &'text str, bytes: &mut Vec<u8>) -> Option<&'text str> {
    let (letter, rest) = text.split_at_checked(1)?;
    let (digits, rest) = match letter {
        "x" => rest.split_at_checked(2)?,
        "u" => rest.strip_prefix('{')?.split_once('}')?,
        _ => ("", rest),
    };
    let number = u32::from_str_radix(digits, 16).ok().filter(|_| !digits.starts_with('+'));
    match letter {
        "x" => bytes.push(number? as u8),
        "u" => bytes.extend(char::from_u32(number?)?.encode_utf8(&mut [0; 4]).bytes()),
        _ => bytes.push(b"\n\r\t\0\\\"'"[r#"nrt0\"'"#.find(letter)?]),
    }
    Some(rest)
}

fn bad_escape(text: &str, backslash: u32) -> Error {
    let letter = text.chars().next().unwrap_or_default();
    let error = |message| Error::new(backslash..backslash + 1 + letter.len_utf8() as u32, message);
    match letter {
        'x' => error(r"`\x` needs two hexadecimal digits").help(r"for example, `\x7f`"),
        'u' => error(r"`\u` needs the hexadecimal number of a character, in braces")
            .help(r"for example, `\u{20ac}`"),
        _ => error(&format!("unknown escape `\\{letter}`"))
            .help(r#"the escapes are \n \r \t \0 \\ \" \' \xNN and \u{N}"#),
    }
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
    /// What a position's token says, unless one of its numbers is too large.
    pub fn of(written: &'text [u8]) -> Option<Self> {
        let mut parts = written[1..written.len() - 1].rsplitn(3, |&byte| byte == b':');
        let (columns, lines) = (number_range(parts.next()?)?, number_range(parts.next()?)?);
        Some(StatedPosition { file: parts.next().unwrap_or_default(), lines, columns })
    }
}

/// `3` or `3-9`.
fn number_range(text: &[u8]) -> Option<[u32; 2]> {
    let text = str::from_utf8(text).ok()?;
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    Some([first.parse().ok()?, last.parse().ok()?])
}
