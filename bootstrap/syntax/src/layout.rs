//! Prepares tokens for the grammar: pairs brackets, and drops comments and the line ends that do
//! not end a statement. With the pairs known, any choice is made by looking ahead, never by
//! parsing twice.

use std::collections::BTreeMap;

use crate::Kind::{self, *};
use crate::error::{Error, explain_invalid};
use crate::{Token, tokenize};

/// The tokens that the grammar sees.
pub struct Layout {
    pub tokens: Vec<Token>,
    pub kinds: Vec<Kind>,
    /// For each opening bracket, the index of the one that closes it. Otherwise zero.
    closers: Vec<u32>,
    /// Each run of `///` comments, by the index of the token that follows it.
    pub documentation: BTreeMap<usize, Vec<u8>>,
    /// An error for each invalid token.
    pub errors: Vec<Error>,
}

impl Layout {
    pub fn new(text: &[u8]) -> Layout {
        let all = tokenize(text);
        let (mut documentation, mut errors) = (BTreeMap::new(), Vec::new());
        let (mut tokens, mut open) = (Vec::with_capacity(all.len()), Vec::new());
        for (index, (&token, closer)) in all.iter().zip(pair_brackets(&all)).enumerate() {
            open.pop_if(|&mut (_, closer)| closer == index);
            match token.kind {
                LineComment | BlockComment => continue,
                Documentation => {
                    document(&mut documentation, token, &tokens, text);
                    continue;
                }
                Newline if open.last().is_some_and(|&(kind, _)| kind != OpenBrace) => continue,
                Newline if !ends_statement(&tokens, &all[index..]) => continue,
                Invalid => errors.push(explain_invalid(token, text)),
                kind if closer != 0 => open.push((kind, closer as usize)),
                _ => {}
            }
            tokens.push(token);
        }
        let kinds = tokens.iter().map(|token| token.kind).collect();
        Layout { closers: pair_brackets(&tokens), tokens, kinds, documentation, errors }
    }

    /// The token at `index`; past the last one, the end of the file.
    #[inline]
    pub fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn kind(&self, index: usize) -> Kind {
        self.kinds.get(index).copied().unwrap_or(End)
    }

    /// The bracket that closes the one at `index`.
    pub fn closer(&self, index: usize) -> Option<usize> {
        self.closers.get(index).map(|&closer| closer as usize).filter(|&closer| closer != 0)
    }

    /// The index after a token and, if it opens a pair, all that the pair holds.
    pub fn after(&self, index: usize) -> usize {
        self.closer(index).unwrap_or(index) + 1
    }

    /// Whether the brackets at `open` hold a comma of their own.
    pub fn has_comma(&self, open: usize) -> bool {
        let close = self.closer(open).unwrap_or(open);
        std::iter::successors(Some(open + 1), |&index| Some(self.after(index)))
            .take_while(|&index| index < close)
            .any(|index| self.kind(index) == Comma)
    }

    /// Whether the `(` at `open` starts parameters, which an empty pair alone does not say.
    pub fn opens_parameters(&self, open: usize) -> bool {
        let is_named = |at| self.kind(at).is_word() && self.kind(at + 1) == Colon;
        self.kind(open) == OpenParenthesis
            && match self.kind(open + 1) {
                At | Ellipsis => true,
                Comptime if is_named(open + 2) => true,
                _ => is_named(open + 1),
            }
    }

    /// Whether the `(` at `open` holds several dotted names and blocks, and nothing else.
    /// `x.f { }` alone stays one argument: a call with a trailing block.
    pub fn lacks_commas(&self, open: usize) -> bool {
        let (mut index, mut count, mut is_trailing_block) = (open + 1, 0, false);
        loop {
            match self.kind(index) {
                Name => {
                    while self.kind(index + 1) == Dot && self.kind(index + 2) == Name {
                        index += 2;
                    }
                }
                OpenBrace => {
                    is_trailing_block = count == 1 && self.kind(index - 2) == Dot;
                }
                CloseParenthesis => return count > 1 && !(count == 2 && is_trailing_block),
                _ => return false,
            }
            index = self.after(index);
            count += 1;
        }
    }

    /// Whether the `[` at `open` starts `[]T` or `[n]T`, rather than an array literal.
    pub fn opens_type_prefix(&self, open: usize) -> bool {
        self.closer(open).is_some_and(|close| {
            let next = self.token(close + 1);
            let starts_type = matches!(next.kind, Name | Type | Enum | Union | Language)
                || matches!(next.kind, Star | OpenBracket | OpenParenthesis);
            starts_type && next.start == self.token(close).end && !self.has_comma(open)
        })
    }
}

/// Whether the line end that starts `rest` ends a statement, outside `( )` and `[ ]`.
fn ends_statement(before: &[Token], rest: &[Token]) -> bool {
    match before.last().map(|token| token.kind) {
        None | Some(Newline) => false,
        Some(CloseBrace) => !starts_else(rest),
        Some(kind) => !kind.continues_line(),
    }
}

/// Whether an `else` branch comes next, and not an arm, a field or a variant called `else`.
fn starts_else(tokens: &[Token]) -> bool {
    let is_blank = |it: &Kind| matches!(it, Newline | LineComment | BlockComment | Documentation);
    let mut kinds = tokens.iter().map(|token| token.kind).skip_while(is_blank);
    kinds.next() == Some(Else)
        && matches!(kinds.find(|&kind| kind != BlockComment), Some(OpenBrace | If | Comptime))
}

/// Adds a `///` line to the run before the next token, unless the comment trails other code.
fn document(runs: &mut BTreeMap<usize, Vec<u8>>, comment: Token, before: &[Token], text: &[u8]) {
    let gap = |last: &Token| &text[last.end as usize - 1..comment.start as usize];
    if before.last().is_some_and(|last| memchr::memrchr2(b'\n', b'\r', gap(last)).is_none()) {
        return;
    }
    let line = &comment.text(text)["///".len()..];
    let line = line.strip_prefix(b" ").unwrap_or(line);
    let run = runs.entry(before.len()).and_modify(|run| run.push(b'\n'));
    run.or_default().extend(line);
}

/// For each token, the index of the bracket that closes it, or zero. Braces outrank the others, so
/// a missing `)` spoils nothing outside its block. `(` and `]` pair up, for the grammar to refuse.
fn pair_brackets(tokens: &[Token]) -> Vec<u32> {
    let (mut open, mut closers) = (Vec::new(), vec![0; tokens.len()]);
    let is_brace = |opener: usize| tokens[opener].kind == OpenBrace;
    for (index, token) in tokens.iter().enumerate() {
        let opener = match token.kind {
            CloseBrace => std::iter::from_fn(|| open.pop()).find(|&opener| is_brace(opener)),
            CloseParenthesis | CloseBracket => open.pop_if(|opener| !is_brace(*opener)),
            _ => None,
        };
        match opener {
            Some(opener) => closers[opener] = index as u32,
            None if token.kind.opens() => open.push(index),
            None => {}
        }
    }
    closers
}

/// The brace to blame when braces do not balance. Counting alone would always blame the outermost
/// one, so this looks for the first pair whose lines are indented differently.
pub(crate) fn unbalanced_brace(layout: &Layout, text: &[u8]) -> Option<Token> {
    let count = |kind| layout.tokens.iter().filter(|token| token.kind == kind).count();
    let surplus = count(OpenBrace).cmp(&count(CloseBrace));
    if surplus.is_eq() {
        return None;
    }
    let (mut open, mut indentation) = (Vec::<(Token, usize)>::new(), 0);
    for (index, &token) in layout.tokens.iter().enumerate() {
        let before = &text[..token.start as usize];
        let spaces = before.iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let starts_line = matches!(before[..before.len() - spaces], [] | [.., b'\n' | b'\r']);
        if starts_line && (index == 0 || layout.kind(index - 1) == Newline) {
            indentation = spaces;
        }
        match token.kind {
            OpenBrace => open.push((token, indentation)),
            CloseBrace => match open.pop() {
                Some((opener, outer)) if starts_line && outer.cmp(&spaces) == surplus => {
                    return Some(if surplus.is_gt() { opener } else { token });
                }
                Some((_, outer)) => indentation = outer,
                None => return Some(token),
            },
            _ => {}
        }
    }
    open.pop().map(|(opener, _)| opener)
}
