//! Prepares tokens for the grammar: pairs brackets, and drops comments and the line ends that do
//! not end a statement. With the pairs known, any choice is made by looking ahead, never by
//! parsing twice.

use crate::mistake::{Mistake, explain_invalid};
use crate::{Kind, Token};

/// The tokens that the grammar sees.
pub(crate) struct Layout {
    pub tokens: Vec<Token>,
    /// For each opening bracket, the index of the one that closes it. Otherwise zero.
    closers: Vec<u32>,
    /// Each run of `///` comments, by the index of the token that follows it.
    documentation: Vec<(usize, Vec<u8>)>,
    /// A mistake for each invalid token.
    pub mistakes: Vec<Mistake>,
}

impl Layout {
    pub fn new(text: &[u8], mut tokens: Vec<Token>) -> Layout {
        let (mut documentation, mut mistakes) = (Vec::new(), Vec::new());
        let unpaired = unpaired_brackets(&tokens);
        let mut closers = vec![0; tokens.len()];
        let mut open: Vec<usize> = Vec::new();
        let mut kept = 0_usize;
        for index in 0..tokens.len() {
            let token = tokens[index];
            match token.kind {
                Kind::LineComment | Kind::BlockComment => continue,
                Kind::Documentation => {
                    add_documentation(&mut documentation, token, &tokens[..kept], text);
                    continue;
                }
                Kind::Newline => {
                    let innermost = open.last().map(|&opener| tokens[opener].kind);
                    if innermost.is_some_and(|kind| kind != Kind::OpenBrace)
                        || !ends_statement(&tokens[..kept], &tokens[index..])
                    {
                        continue;
                    }
                }
                Kind::Invalid => mistakes.push(explain_invalid(token, text)),
                _ if unpaired.binary_search(&token.start).is_ok() => {}
                Kind::CloseParenthesis | Kind::CloseBracket | Kind::CloseBrace => {
                    closers[open.pop().expect("a paired bracket was opened")] = kept as u32;
                }
                kind if kind.opens() => open.push(kept),
                _ => {}
            }
            tokens[kept] = token;
            kept += 1;
        }
        tokens.truncate(kept);
        Layout { tokens, closers, documentation, mistakes }
    }

    /// The token at `index`; past the last one, the end of the file.
    #[inline]
    pub fn token(&self, index: usize) -> Token {
        self.tokens[index.min(self.tokens.len() - 1)]
    }

    #[inline]
    pub fn kind(&self, index: usize) -> Kind {
        self.tokens.get(index).map_or(Kind::End, |token| token.kind)
    }

    /// The bracket that closes the one at `index`.
    pub fn closer(&self, index: usize) -> Option<usize> {
        self.closers.get(index).map(|&closer| closer as usize).filter(|&closer| closer != 0)
    }

    /// The index after a token and, if it opens a pair, all that the pair holds.
    pub fn after(&self, index: usize) -> usize {
        self.closer(index).unwrap_or(index) + 1
    }

    /// The `///` comments just before the token at `index`.
    pub fn documentation(&self, index: usize) -> Option<&[u8]> {
        let found = self.documentation.binary_search_by_key(&index, |(index, _)| *index);
        found.ok().map(|found| &self.documentation[found].1[..])
    }

    /// Whether the brackets at `open` hold a comma of their own.
    pub fn has_comma(&self, open: usize) -> bool {
        let close = self.closer(open).unwrap_or(open);
        std::iter::successors(Some(open + 1), |&index| Some(self.after(index)))
            .take_while(|&index| index < close)
            .any(|index| self.kind(index) == Kind::Comma)
    }

    /// Whether the `(` at `open` starts parameters, which an empty pair alone does not say.
    pub fn opens_parameters(&self, open: usize) -> bool {
        let is_named = |at| self.kind(at).is_word() && self.kind(at + 1) == Kind::Colon;
        self.kind(open) == Kind::OpenParenthesis
            && match self.kind(open + 1) {
                Kind::At | Kind::Ellipsis => true,
                Kind::Comptime if is_named(open + 2) => true,
                _ => is_named(open + 1),
            }
    }

    /// Whether the `(` at `open` holds several dotted names and blocks, and nothing else.
    /// `x.f { }` alone stays one argument: a call with a trailing block.
    pub fn lacks_commas(&self, open: usize) -> bool {
        let (mut index, mut count, mut is_trailing_block) = (open + 1, 0, false);
        loop {
            match self.kind(index) {
                Kind::Name => {
                    while self.kind(index + 1) == Kind::Dot && self.kind(index + 2) == Kind::Name {
                        index += 2;
                    }
                }
                Kind::OpenBrace => {
                    is_trailing_block = count == 1 && self.kind(index - 2) == Kind::Dot;
                }
                Kind::CloseParenthesis => return count > 1 && !(count == 2 && is_trailing_block),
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
            let starts_type =
                matches!(next.kind, Kind::Name | Kind::Type | Kind::Enum | Kind::Union)
                    || matches!(next.kind, Kind::Star | Kind::OpenBracket | Kind::OpenParenthesis)
                    || next.kind == Kind::Language;
            starts_type && next.start == self.token(close).end && !self.has_comma(open)
        })
    }
}

/// Whether the line end that starts `rest` ends a statement, outside `( )` and `[ ]`.
fn ends_statement(before: &[Token], rest: &[Token]) -> bool {
    match before.last().map(|token| token.kind) {
        None | Some(Kind::Newline) => false,
        Some(Kind::CloseBrace) => !starts_else(rest),
        Some(kind) => !kind.continues_line(),
    }
}

/// Whether an `else` branch comes next, and not an arm, a field or a variant called `else`.
fn starts_else(tokens: &[Token]) -> bool {
    let is_blank = |kind: &Kind| {
        matches!(kind, Kind::Newline | Kind::LineComment | Kind::BlockComment | Kind::Documentation)
    };
    let mut kinds = tokens.iter().map(|token| token.kind).skip_while(is_blank);
    kinds.next() == Some(Kind::Else)
        && matches!(
            kinds.find(|&kind| kind != Kind::BlockComment),
            Some(Kind::OpenBrace | Kind::If | Kind::Comptime)
        )
}

/// Adds a `///` line to the run before token `next`, unless the comment trails other code.
fn add_documentation(
    runs: &mut Vec<(usize, Vec<u8>)>,
    comment: Token,
    before: &[Token],
    text: &[u8],
) {
    let gap = |last: &Token| &text[last.end as usize - 1..comment.start as usize];
    if before.last().is_some_and(|last| memchr::memrchr2(b'\n', b'\r', gap(last)).is_none()) {
        return;
    }
    let line = &comment.text(text)["///".len()..];
    let line = line.strip_prefix(b" ").unwrap_or(line);
    match runs.last_mut() {
        Some((next, run)) if *next == before.len() => run.extend(b"\n".iter().chain(line)),
        _ => runs.push((before.len(), line.to_vec())),
    }
}

/// The offsets, in order, of the brackets that have no partner. Braces outrank the others, so a
/// missing `)` spoils nothing outside its block. `(` and `]` pair up, for the grammar to refuse.
fn unpaired_brackets(tokens: &[Token]) -> Vec<u32> {
    let (mut open, mut unpaired) = (Vec::<Token>::new(), Vec::new());
    for &token in tokens {
        match token.kind {
            kind if kind.opens() => open.push(token),
            Kind::CloseBrace => {
                while let Some(inner) = open.pop_if(|inner| inner.kind != Kind::OpenBrace) {
                    unpaired.push(inner.start);
                }
                unpaired.extend(open.pop().is_none().then_some(token.start));
            }
            Kind::CloseParenthesis | Kind::CloseBracket => {
                let opener = open.pop_if(|inner| inner.kind != Kind::OpenBrace);
                unpaired.extend(opener.is_none().then_some(token.start));
            }
            _ => {}
        }
    }
    unpaired.extend(open.iter().map(|token| token.start));
    unpaired.sort_unstable();
    unpaired
}

/// The brace to blame when braces do not balance. Counting alone would always blame the outermost
/// one, so this looks for the first pair whose lines are indented differently.
pub(crate) fn unbalanced_brace(layout: &Layout, text: &[u8]) -> Option<Token> {
    let count = |kind| layout.tokens.iter().filter(|token| token.kind == kind).count();
    let surplus = count(Kind::OpenBrace).cmp(&count(Kind::CloseBrace));
    if surplus.is_eq() {
        return None;
    }
    let (mut open, mut indentation) = (Vec::<(Token, usize)>::new(), 0);
    for (index, &token) in layout.tokens.iter().enumerate() {
        let before = &text[..token.start as usize];
        let spaces = before.iter().rev().take_while(|byte| b" \t".contains(byte)).count();
        let starts_line = matches!(before[..before.len() - spaces], [] | [.., b'\n' | b'\r']);
        if starts_line && (index == 0 || layout.kind(index - 1) == Kind::Newline) {
            indentation = spaces;
        }
        match token.kind {
            Kind::OpenBrace => open.push((token, indentation)),
            Kind::CloseBrace => match open.pop() {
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
