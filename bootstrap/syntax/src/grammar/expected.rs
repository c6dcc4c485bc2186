//! The words for a token that the grammar did not expect.

use super::*;

impl State<'_> {
    /// Gives up on the statement, because the token at `index` is not what was `expected`.
    #[cold]
    pub fn fail_expecting(&mut self, expected: &str, index: usize) {
        // An invalid token has been explained already.
        if self.has_failed || self.kind(index) == Kind::Invalid {
            self.has_failed = true;
        } else {
            self.fail(self.unexpected(expected, index));
        }
    }

    /// Gives up on the statement, because the token at `index` does not close the one at `open`.
    #[cold]
    pub fn fail_to_close(&mut self, open: usize, what: &str, index: usize) {
        let closer = match self.kind(open) {
            Kind::OpenParenthesis => ')',
            Kind::OpenBracket => ']',
            _ => '}',
        };
        let expected = format!("`{closer}` to close this {what}");
        if self.has_failed || self.kind(index) == Kind::Invalid {
            return self.fail_expecting(&expected, index);
        }
        let mut mistake = self.unexpected(&expected, index);
        if self.layout.closer(open).is_none() {
            mistake = Mistake::at(self.layout.token(open), mistake.message);
        } else if mistake.help.is_none() && self.starts_value(index) {
            mistake = mistake.help("is a comma or an operator missing before it?");
        }
        self.fail(mistake);
    }

    /// Refuses a reserved word where a name is declared.
    #[cold]
    pub fn report_reserved(&mut self, index: usize) {
        let word = self.spelling(index).escape_ascii();
        let message = format!("`{word}` is a reserved word, so it cannot be used as a name");
        let help = format!("choose another name, or write it as `%\"{word}\"`");
        self.report(Mistake::at(self.layout.token(index), message).help(help));
    }

    fn unexpected(&self, expected: &str, index: usize) -> Mistake {
        let token = self.layout.token(index);
        let bytes = match (token.kind, index.checked_sub(1)) {
            // Point just after the code, not at a comment's end or a later line.
            (Kind::Newline | Kind::End, Some(last)) => {
                let end = self.layout.token(last).end;
                end..end
            }
            _ => token.start..token.end,
        };
        let message = format!("expected {expected}, found {}", self.describe(index));
        Mistake { bytes, message, help: self.advice(index).map(Into::into) }
    }

    fn describe(&self, index: usize) -> String {
        let spelling = String::from_utf8_lossy(self.spelling(index));
        match self.kind(index) {
            Kind::Newline => "the end of the line".into(),
            Kind::End => "the end of the file".into(),
            Kind::String => "a string".into(),
            Kind::ForeignText => "`{`".into(),
            Kind::Name => format!("the name `{spelling}`"),
            kind if kind.is_reserved() => format!("the reserved word `{spelling}`"),
            _ => format!("`{spelling}`"),
        }
    }

    fn starts_value(&self, index: usize) -> bool {
        let kind = self.kind(index);
        kind.is_word() || matches!(kind, Kind::Number | Kind::String | Kind::Character)
    }

    /// Help for the habits that people bring from other languages.
    fn advice(&self, index: usize) -> Option<&'static str> {
        const DECLARATION: &str = "declare a constant as `x := 1` and a variable as `var x := 1`";
        let (last, before) = match index.checked_sub(1) {
            Some(last) => (self.kind(last), self.spelling(last)),
            None => (Kind::Newline, &b""[..]),
        };
        Some(match (last, self.kind(index)) {
            (_, Kind::Const) => DECLARATION,
            (Kind::Name, Kind::Name) if before == b"let" => DECLARATION,
            (Kind::Name, Kind::Name)
                if matches!(before, b"fn" | b"func" | b"def" | b"function") =>
            {
                "declare a function as `name : (a: i32) -> i32 = { ... }`"
            }
            (Kind::Name, Kind::Name) if before == b"struct" => {
                "declare a record as `Name : type = { ... }`"
            }
            (Kind::Name, Kind::Assign) if index > 1 && self.kind(index - 2) == Kind::Var => {
                DECLARATION
            }
            (_, Kind::Assign) if self.context == Context::Head => "`==` compares",
            (Kind::Plus, Kind::Plus) => "there is no `++`: write `x += 1`",
            (Kind::Dot, Kind::Number) => "a number starts with a digit, as in `0.5`",
            (_, Kind::Name) if last.ends_operand() && self.spelling(index).starts_with(b"%") => {
                "for a remainder, put a space after `%`"
            }
            (_, Kind::Newline) if self.kind(index + 1) == Kind::OpenBrace => {
                "put the `{` on this line"
            }
            (Kind::Newline, kind) if kind.binary_operator().is_some() => {
                "to continue a statement, put the operator at the end of the line before"
            }
            _ => return None,
        })
    }
}
