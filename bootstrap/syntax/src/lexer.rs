//! Splits text into tokens. Only spaces are left out, so a formatter can use the result too.

use logos::Logos;
use memchr::{memchr2, memmem};

use crate::literal::StatedPosition;
use crate::position::BYTE_ORDER_MARK;
use crate::{Kind, Token};

/// The braces of a `language` block that may hold any text.
pub(crate) const TRIPLE_OPEN: &[u8] = b"{{{";
const TRIPLE_CLOSE: &[u8] = b"}}}";

/// The tokens of `text`, comments and line ends included. The last one is [`Kind::End`].
pub fn tokenize(text: &[u8]) -> Vec<Token> {
    const BYTES_PER_TOKEN: usize = 3;
    let mut tokens = Vec::with_capacity(text.len() / BYTES_PER_TOKEN + 1);
    let mut lexer = Kind::lexer(text);
    if text.starts_with(BYTE_ORDER_MARK) {
        lexer.bump(BYTE_ORDER_MARK.len());
    }
    while let Some(matched) = lexer.next() {
        let span = lexer.span();
        let kind = matched.unwrap_or(Kind::Invalid);
        let mut token = Token { kind, start: span.start as u32, end: span.end as u32 };
        if let Some((kind, length)) = complete(token, text, &tokens) {
            lexer.bump(length - span.len());
            token = Token { kind, end: token.start + length as u32, ..token };
        }
        tokens.push(token);
    }
    tokens.push(Token { kind: Kind::End, start: text.len() as u32, end: text.len() as u32 });
    tokens
}

/// The real kind and length of a token that depends on its neighbours or runs past its pattern.
#[inline]
fn complete(token: Token, text: &[u8], earlier: &[Token]) -> Option<(Kind, usize)> {
    let rest = &text[token.start as usize..];
    let length = (token.end - token.start) as usize;
    let touching = || earlier.last().filter(|last| last.end == token.start).map(|last| last.kind);
    match token.kind {
        Kind::Name if !is_identifier(token.text(text)) => Some((Kind::Invalid, length)),
        Kind::String | Kind::Character => Some(quoted(token.kind, rest, 0)),
        Kind::BlockComment => Some(or_invalid(token.kind, block_comment_length(rest), rest)),
        Kind::Percent if !touching().is_some_and(Kind::ends_operand) => percent_name(rest),
        Kind::Less if touching().is_none_or(|kind| kind == Kind::BlockComment) => {
            StatedPosition::split(rest).map(|(_, length)| (Kind::Position, length))
        }
        Kind::OpenBrace => match earlier {
            [.., Token { kind: Kind::Language, .. }, Token { kind: Kind::String, .. }] => {
                Some(or_invalid(Kind::ForeignText, foreign_text_length(rest), rest))
            }
            _ => None,
        },
        word if word.is_reserved() => {
            matches!(earlier.last()?.kind, Kind::Dot | Kind::At).then_some((Kind::Name, length))
        }
        _ => None,
    }
}

/// A token that never ends takes the rest of the file with it.
fn or_invalid(kind: Kind, length: Option<usize>, rest: &[u8]) -> (Kind, usize) {
    length.map_or((Kind::Invalid, rest.len()), |length| (kind, length))
}

/// The pattern of a name takes every byte above ASCII, so that any of them can be explained.
#[inline]
fn is_identifier(word: &[u8]) -> bool {
    word.is_ascii() || str::from_utf8(word).is_ok_and(|word| first_misfit(word).is_none())
}

/// The first character that keeps `word` from being a name, with its offset.
pub(crate) fn first_misfit(word: &str) -> Option<(usize, char)> {
    word.char_indices().find(|&(offset, character)| match (offset, character) {
        (0, '_' | '%') => false,
        (0, _) => !unicode_ident::is_xid_start(character),
        _ => !unicode_ident::is_xid_continue(character),
    })
}

fn line_length(text: &[u8]) -> usize {
    memchr2(b'\n', b'\r', text).unwrap_or(text.len())
}

fn percent_name(text: &[u8]) -> Option<(Kind, usize)> {
    if text.get(1) == Some(&b'"') {
        return Some(quoted(Kind::Name, text, 1));
    }
    let belongs = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_' || !byte.is_ascii();
    let length = 1 + text[1..].iter().take_while(belongs).count();
    let kind = if is_identifier(&text[..length]) { Kind::Name } else { Kind::Invalid };
    (length > 1).then_some((kind, length))
}

/// A token whose opening quote is `offset` bytes into it. If unclosed, it takes its line.
fn quoted(kind: Kind, text: &[u8], offset: usize) -> (Kind, usize) {
    let length = quoted_length(&text[offset..]);
    length.map_or_else(|| (Kind::Invalid, line_length(text)), |length| (kind, offset + length))
}

/// The length of the quoted text at the start of `text`, if it is closed on the same line.
pub(crate) fn quoted_length(text: &[u8]) -> Option<usize> {
    let mut is_escaped = false;
    for (offset, &byte) in text.iter().enumerate().skip(1) {
        match byte {
            b'\n' | b'\r' => break,
            _ if byte == text[0] && !is_escaped => return Some(offset + 1),
            _ => is_escaped = byte == b'\\' && !is_escaped,
        }
    }
    None
}

fn block_comment_length(text: &[u8]) -> Option<usize> {
    memmem::find(&text[b"/*".len()..], b"*/").map(|inside| inside + b"/**/".len())
}

/// Braces nest, except in C's strings, characters and comments.
fn foreign_text_length(text: &[u8]) -> Option<usize> {
    if text.starts_with(TRIPLE_OPEN) {
        // The last three of a run close the block, so the text may itself end with a brace.
        let run = memmem::find(text, TRIPLE_CLOSE)?;
        return Some(run + text[run..].iter().take_while(|&&byte| byte == b'}').count());
    }
    let (mut offset, mut depth) = (0, 0_usize);
    loop {
        let rest = &text[offset..];
        offset += match rest {
            [] => return None,
            [b'/', b'/', ..] => line_length(rest),
            [b'/', b'*', ..] => block_comment_length(rest)?,
            [b'"' | b'\'', ..] => quoted_length(rest).unwrap_or(1),
            _ => 1,
        };
        match rest[0] {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(offset),
            b'}' => depth -= 1,
            _ => {}
        }
    }
}
