//! Tokens with what the layout knows of them, so that the formatter reads a text as the parser does.

use crate::*;

/// A token. Its booleans are the answers of the methods of `Kind` and `Layout` with their names.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Lexeme {
    pub start: u32,
    pub end: u32,
    pub kind: Kind,
    /// How tightly a binary operator binds, from 1. Otherwise zero.
    pub precedence: u8,
    /// The grammar does not see it: it is a comment, or a line end that ends no statement.
    pub is_skipped: bool,
    pub continues_line: bool,
    pub ends_operand: bool,
    pub has_comma: bool,
    pub lacks_commas: bool,
    pub opens_parameters: bool,
    pub opens_type_prefix: bool,
}

/// Every token of `text`. The last one is [`Kind::End`].
pub fn lexemes(text: &[u8]) -> impl Iterator<Item = Lexeme> {
    let (layout, mut next) = (Layout::new(text), 0);
    tokenize(text).into_iter().map(move |token @ Token { kind, start, end }| {
        let (index, is_skipped) = (next, token != layout.token(next));
        next += usize::from(!is_skipped);
        Lexeme {
            start,
            end,
            kind,
            precedence: kind.binary_operator().map_or(0, |(_, level)| level as u8 + 1),
            is_skipped,
            continues_line: kind.continues_line(),
            ends_operand: kind.ends_operand(),
            has_comma: kind.opens() && layout.has_comma(index),
            lacks_commas: kind == Kind::OpenParenthesis && layout.lacks_commas(index),
            opens_parameters: kind == Kind::OpenParenthesis && layout.opens_parameters(index),
            opens_type_prefix: kind == Kind::OpenBracket && layout.opens_type_prefix(index),
        }
    })
}
