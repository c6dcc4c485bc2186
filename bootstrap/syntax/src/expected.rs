//! The words for a token that the grammar did not expect.

use std::string::String;

use crate::Error;
use crate::Kind::{self, *};
use crate::state::{Context, State};

const MISSING_COMMA: &str = "is a comma or an operator missing before it?";

impl State<'_> {
    /// Gives up on the statement, because the token at `index` is not what was `expected`, which
    /// may be the partner of the bracket at `open`.
    #[cold]
    pub fn fail(&mut self, expected: &str, index: usize, open: Option<usize>) {
        // An invalid token has been explained already.
        self.has_failed |= self.kind(index) == Invalid;
        if std::mem::replace(&mut self.has_failed, true) {
            return;
        }
        let message = format!("expected {expected}, found {}", self.describe(index));
        if let Some(open) = open.filter(|&open| self.layout.closer(open).is_none()) {
            return self.errors.push(self.error_at(open, message));
        }
        let (kind, mut error) = (self.kind(index), self.error_at(index, message));
        if matches!(kind, Newline | End) && index > 0 {
            // Point just after the code, not at a comment's end or a later line.
            let end = self.layout.token(index - 1).end;
            error = Error::new(end..end, error.message);
        }
        let starts_value = kind.is_word() || matches!(kind, Number | Kind::String | Character);
        let gap = open.filter(|_| starts_value).map(|_| MISSING_COMMA);
        self.errors.push(Error { help: self.advice(index).or(gap).map(Into::into), ..error });
    }

    fn describe(&self, index: usize) -> String {
        let spelling = self.display(index);
        match self.kind(index) {
            Newline => "the end of the line".into(),
            End => "the end of the file".into(),
            Kind::String => "a string".into(),
            ForeignText => "`{`".into(),
            Name => format!("the name `{spelling}`"),
            kind if kind.is_reserved() => format!("the reserved word `{spelling}`"),
            _ => format!("`{spelling}`"),
        }
    }

    /// Help for the habits that people bring from other languages.
    fn advice(&self, index: usize) -> Option<&'static str> {
        const DECLARATION: &str = "declare a constant as `x := 1` and a variable as `var x := 1`";
        let last = if index == 0 { Newline } else { self.kind(index - 1) };
        let follows = |word: &str| self.spelling(index - 1) == word.as_bytes();
        Some(match (last, self.kind(index)) {
            (_, Const) => DECLARATION,
            (Name, Name) if follows("let") => DECLARATION,
            (Name, Name) if ["fn", "func", "def", "function"].into_iter().any(follows) => {
                "declare a function as `name : (a: i32) -> i32 = { ... }`"
            }
            (Name, Name) if follows("struct") => "declare a record as `Name : type = { ... }`",
            (Name, Assign) if index > 1 && self.kind(index - 2) == Var => DECLARATION,
            (_, Assign) if self.context == Context::Head => "`==` compares",
            (Plus, Plus) => "there is no `++`: write `x += 1`",
            (Dot, Number) => "a number starts with a digit, as in `0.5`",
            (_, Name) if last.ends_operand() && self.spelling(index).starts_with(b"%") => {
                "for a remainder, put a space after `%`"
            }
            (_, Newline) if self.kind(index + 1) == OpenBrace => "put the `{` on this line",
            (Newline, kind) if kind.binary_operator().is_some() => {
                "to continue a statement, put the operator at the end of the line before"
            }
            _ => return None,
        })
    }
}
