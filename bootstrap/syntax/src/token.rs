//! The kinds of token, and the table of operators.

use logos::Logos;

use crate::Builtin;

/// A word, a sign, a literal, a comment or the end of a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: Kind,
    /// The offset of its first byte.
    pub start: u32,
    /// The offset just after its last byte.
    pub end: u32,
}

impl Token {
    pub(crate) fn bytes(self) -> std::ops::Range<u32> {
        self.start..self.end
    }

    /// The token as it is written in `text`.
    pub fn text(self, text: &[u8]) -> &[u8] {
        &text[self.start as usize..self.end as usize]
    }
}

/// What a token is. Where a pattern matches only the start of one, the lexer finds its end.
#[derive(Logos, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[logos(utf8 = false, skip r"[ \t\x0b\x0c]+")]
#[logos(subpattern tail = "[0-9A-Za-z_]*", subpattern fraction = r"(\.[0-9](?&tail))?")]
#[rustfmt::skip]
pub enum Kind {
    #[regex(r"(?-u)[A-Za-z_\x80-\xff][A-Za-z0-9_\x80-\xff]*")] Name,

    // The reserved words, which must stay between `Break` and `Yield`.
    #[token("break")] Break,
    #[token("comptime")] Comptime,
    #[token("const")] Const,
    #[token("continue")] Continue,
    #[token("deduced")] Deduced,
    #[token("defer")] Defer,
    #[token("else")] Else,
    #[token("enum")] Enum,
    #[token("export")] Export,
    #[token("false")] False,
    #[token("flatten")] Flatten,
    #[token("for")] For,
    #[token("if")] If,
    #[token("in")] In,
    #[token("inline")] Inline,
    #[token("language")] Language,
    #[token("match")] Match,
    #[token("null")] Null,
    #[token("return")] Return,
    #[token("tail")] Tail,
    #[token("true")] True,
    #[token("type")] Type,
    #[token("union")] Union,
    #[token("var")] Var,
    #[token("while")] While,
    #[token("yield")] Yield,

    /// Letters that touch a number belong to it, so `12px` is one mistake. `0x1e+2` is a sum.
    #[regex("0[xX](?&tail)(?&fraction)")]
    #[regex("(0|(0[0-9A-WYZa-wyz_]|[1-9])(?&tail))(?&fraction)([eE][-+][0-9](?&tail))?")] Number,
    #[token("\"")] String,
    #[token("'")] Character,
    /// The text of a `language` block, with its braces.
    ForeignText,
    /// `<file:line:column>`.
    Position,

    #[token("(")] OpenParenthesis,
    #[token(")")] CloseParenthesis,
    #[token("[")] OpenBracket,
    #[token("]")] CloseBracket,
    #[token("{")] OpenBrace,
    #[token("}")] CloseBrace,

    #[token("+")] Plus,
    #[token("-")] Minus,
    #[token("*")] Star,
    #[token("/")] Slash,
    #[token("%")] Percent,
    #[token("<<")] ShiftLeft,
    #[token(">>")] ShiftRight,
    #[token("&")] Ampersand,
    #[token("|")] Bar,
    #[token("^")] Caret,
    #[token("==")] Equal,
    #[token("!=")] NotEqual,
    #[token("<")] Less,
    #[token("<=")] LessEqual,
    #[token(">")] Greater,
    #[token(">=")] GreaterEqual,
    #[token("&&")] And,
    #[token("||")] Or,
    #[token("..")] Range,
    #[token("..=")] InclusiveRange,
    #[token("!")] Not,
    #[token("~")] Tilde,

    #[token("=")] Assign,
    /// `+=` and the like.
    #[regex(r"([-+*/%&|^]|<<|>>)=")] Update,
    #[token(":")] Colon,
    #[token(":=")] Define,
    #[token("->")] Arrow,
    #[token("=>")] FatArrow,
    #[token(".")] Dot,
    #[token(".*")] Dereference,
    #[token("...")] Ellipsis,
    #[token("?")] Question,
    #[token("@")] At,
    #[token(",")] Comma,
    #[token(";")] Semicolon,
    #[regex(r"\r\n?|\n")] Newline,

    #[regex(r"(?-u)//[^\r\n]*", allow_greedy = true)] LineComment,
    /// A line comment that starts with exactly three slashes.
    #[regex(r"(?-u)///([^/\r\n][^\r\n]*)?", allow_greedy = true)] Documentation,
    #[token("/*")] BlockComment,
    /// Text that is no token, or a string, comment or `language` block that never ends.
    Invalid,
    /// The end of the file.
    #[default] End,
}

/// How tightly a binary operator binds, loosest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Precedence {
    Range,
    Or,
    And,
    Comparison,
    BitwiseOr,
    BitwiseXor,
    BitwiseAnd,
    Shift,
    Sum,
    Product,
}

impl Kind {
    /// Whether this is a reserved word.
    pub fn is_reserved(self) -> bool {
        (Kind::Break..=Kind::Yield).contains(&self)
    }

    /// Whether this is a name or a reserved word.
    pub fn is_word(self) -> bool {
        self == Kind::Name || self.is_reserved()
    }

    /// The function that a binary operator calls, and how tightly it binds.
    #[inline]
    pub(crate) fn binary_operator(self) -> Option<(Builtin, Precedence)> {
        Some(match self {
            Kind::Star => (Builtin::Multiply, Precedence::Product),
            Kind::Slash => (Builtin::Divide, Precedence::Product),
            Kind::Percent => (Builtin::Modulus, Precedence::Product),
            Kind::Plus => (Builtin::Add, Precedence::Sum),
            Kind::Minus => (Builtin::Subtract, Precedence::Sum),
            Kind::ShiftLeft => (Builtin::ShiftLeft, Precedence::Shift),
            Kind::ShiftRight => (Builtin::ShiftRight, Precedence::Shift),
            Kind::Ampersand => (Builtin::BitwiseAnd, Precedence::BitwiseAnd),
            Kind::Caret => (Builtin::BitwiseXor, Precedence::BitwiseXor),
            Kind::Bar => (Builtin::BitwiseOr, Precedence::BitwiseOr),
            Kind::Equal => (Builtin::IsEqual, Precedence::Comparison),
            Kind::NotEqual => (Builtin::IsNotEqual, Precedence::Comparison),
            Kind::Less => (Builtin::IsLess, Precedence::Comparison),
            Kind::LessEqual => (Builtin::IsLessEqual, Precedence::Comparison),
            Kind::Greater => (Builtin::IsGreater, Precedence::Comparison),
            Kind::GreaterEqual => (Builtin::IsGreaterEqual, Precedence::Comparison),
            Kind::And => (Builtin::If, Precedence::And),
            Kind::Or => (Builtin::If, Precedence::Or),
            Kind::Range => (Builtin::Range, Precedence::Range),
            Kind::InclusiveRange => (Builtin::InclusiveRange, Precedence::Range),
            _ => return None,
        })
    }

    /// Whether a statement goes on when its line ends after this token.
    pub(crate) fn continues_line(self) -> bool {
        use Kind::*;
        matches!(self, Comma | Assign | Update | Define | Arrow | FatArrow)
            || matches!(self, OpenParenthesis | OpenBracket)
            || self.binary_operator().is_some()
    }

    /// Whether an operand can end with this token.
    pub(crate) fn ends_operand(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | String | Character | True | False | Null)
            || matches!(self, CloseParenthesis | CloseBracket | CloseBrace | Question | Dereference)
    }

    /// Whether this is `(`, `[` or `{`.
    pub(crate) fn opens(self) -> bool {
        matches!(self, Kind::OpenParenthesis | Kind::OpenBracket | Kind::OpenBrace)
    }
}

/// The function of an update such as `+=`.
pub(crate) fn updating_operator(spelling: &[u8]) -> Option<Builtin> {
    let operator = Kind::lexer(spelling.strip_suffix(b"=")?).next()?.ok()?;
    Some(operator.binary_operator()?.0)
}
