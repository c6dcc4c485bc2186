//! Splits text into tokens. Only spaces are left out, so a formatter can use the result too.

use logos::Logos;
use memchr::memmem;

use crate::Kind::{self, *};
use crate::{Token, literal::StatedPosition};

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// The braces of a `language` block that may hold any text.
pub(crate) const TRIPLE_OPEN: &[u8] = b"{{{";
const TRIPLE_CLOSE: &[u8] = b"}}}";

/// The tokens of `text`, comments and line ends included. The last one is [`Kind::End`].
pub fn tokenize(text: &[u8]) -> Vec<Token> {
    const BYTES_PER_TOKEN: usize = 3;
    let mut tokens = Vec::with_capacity(text.len() / BYTES_PER_TOKEN + 1);
    let mut start = if text.starts_with(BYTE_ORDER_MARK) { BYTE_ORDER_MARK.len() } else { 0 };
    while let Some((matched, span)) = Kind::lexer(&text[start..]).spanned().next() {
        start += span.start;
        let token = |(kind, size)| Token { kind, start: start as u32, end: (start + size) as u32 };
        let found = token((matched.unwrap_or(Invalid), span.len()));
        start = tokens.push_mut(correct(found, text, &tokens).map_or(found, token)).end as usize;
    }
    tokens.push(Token { kind: End, start: text.len() as u32, end: text.len() as u32 });
    tokens
}

/// The real kind and length of a token, if its pattern alone does not settle them.
#[inline]
fn correct(token: Token, text: &[u8], earlier: &[Token]) -> Option<(Kind, usize)> {
    let (written, rest) = (token.text(text), &text[token.start as usize..]);
    let touching = || earlier.last().filter(|last| last.end == token.start).map(|last| last.kind);
    match (token.kind, earlier) {
        (Name | Invalid, _) if rest[0] == b'%' && touching().is_some_and(Kind::ends_operand) => {
            Some((Percent, 1))
        }
        (Name, _) if !is_identifier(written) => Some((Invalid, written.len())),
        (Position, _) => {
            let is_apart = touching().is_none_or(|kind| kind == BlockComment);
            (!is_apart || StatedPosition::of(written).is_none()).then_some((Less, 1))
        }
        (OpenBrace, [.., Token { kind: Language, .. }, Token { kind: String, .. }]) => {
            // A block that never ends takes the rest of the file with it.
            let block = foreign_text_length(rest).map(|length| (ForeignText, length));
            block.or(Some((Invalid, rest.len())))
        }
        (word, [.., last]) if word.is_reserved() && matches!(last.kind, Dot | At) => {
            Some((Name, written.len()))
        }
        _ => None,
    }
}

/// The pattern of a name takes every byte above ASCII, so that any of them can be explained.
#[inline]
fn is_identifier(word: &[u8]) -> bool {
    word.is_ascii()
        || word.starts_with(b"%\"")
        || str::from_utf8(word).is_ok_and(|word| first_misfit(word).is_none())
}

/// The first character that keeps `word` from being a name, with its offset.
pub(crate) fn first_misfit(word: &str) -> Option<(usize, char)> {
    word.char_indices().find(|&(offset, character)| match (offset, character) {
        (0, '_' | '%') => false,
        (0, _) => !unicode_ident::is_xid_start(character),
        _ => !unicode_ident::is_xid_continue(character),
    })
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
        match text.get(offset)? {
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(offset + 1),
            b'}' => depth -= 1,
            // Those are written as DOIR's are, but a quote may be left open.
            &first @ (b'/' | b'"' | b'\'') => {
                let (kind, span) = Kind::lexer(&text[offset..]).spanned().next()?;
                offset += if first == b'/' || kind != Ok(Invalid) { span.end - 1 } else { 0 };
            }
            _ => {}
        }
        offset += 1;
    }
}
