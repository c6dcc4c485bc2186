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

/// Completes `Kind` with the binary operators. Each row is a precedence, loosest first, with its
/// operators' kinds, signs and functions.
macro_rules! with_operators {
    (
        $(#[$attribute:meta])* pub enum Kind { $($others:tt)* }
        $($level:ident: $($kind:ident $sign:tt $builtin:ident),+;)*
    ) => {
        $(#[$attribute])*
        pub enum Kind { $($others)* $($(#[token($sign)] $kind,)+)* }

        /// How tightly a binary operator binds.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Precedence { $($level,)* }

        impl Kind {
            /// The function that a binary operator calls, and how tightly it binds.
            #[inline]
            pub fn binary_operator(self) -> Option<(Builtin, Precedence)> {
                match self {
                    $($(Kind::$kind => Some((Builtin::$builtin, Precedence::$level)),)+)*
                    _ => None,
                }
            }
        }
    };
}

with_operators! {
    /// What a token is. The lexer corrects the few that depend on their neighbours.
    #[derive(Logos, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
    #[derive(bytemuck::CheckedBitPattern)]
    #[repr(u8)]
    #[logos(utf8 = false, skip r"[ \t\x0b\x0c]+")]
    #[logos(subpattern tail = "[0-9A-Za-z_]*", subpattern fraction = r"(\.[0-9](?&tail))?")]
    #[logos(subpattern letter = r"(?-u)[A-Za-z0-9_\x80-\xff]", subpattern range = "[0-9]+(-[0-9]+)?")]
    // These three stop short of what closes them.
    #[logos(subpattern string = r#"(?-u)"([^"\\\r\n]|\\[^\r\n])*"#)]
    #[logos(subpattern character = r"(?-u)'([^'\\\r\n]|\\[^\r\n])*")]
    #[logos(subpattern comment = r"(?-u)/\*([^*]|\*+[^*/])*")]
    pub enum Kind {
        #[regex(r"(?-u)[A-Za-z_\x80-\xff](?&letter)*")]
        #[regex(r#"%((?&letter)+|(?&string)")"#)] Name,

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
        #[regex(r#"(?&string)""#)] String,
        #[regex("(?&character)'")] Character,
        /// The text of a `language` block, with its braces.
        ForeignText,
        /// `<file:line:column>`.
        #[regex(r#"(?-u)<(((?&string)"|[^<>"=\s][^<>"\s]*)?:)?(?&range):(?&range)>"#)] Position,

        #[token("(")] OpenParenthesis,
        #[token(")")] CloseParenthesis,
        #[token("[")] OpenBracket,
        #[token("]")] CloseBracket,
        #[token("{")] OpenBrace,
        #[token("}")] CloseBrace,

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
        #[regex(r"(?&comment)\*+/")] BlockComment,
        /// Text that is no token, or a string, comment or `language` block that never ends.
        #[regex(r"(%?(?&string)|(?&character))\\?|(?&comment)\**")] Invalid,
        /// The end of the file.
        #[default] End,
    }

    Range: Range ".." Range, InclusiveRange "..=" InclusiveRange;
    Or: Or "||" If;
    And: And "&&" If;
    Comparison: Equal "==" IsEqual, Less "<" IsLess, Greater ">" IsGreater,
        NotEqual "!=" IsNotEqual, LessEqual "<=" IsLessEqual, GreaterEqual ">=" IsGreaterEqual;
    BitwiseOr: Bar "|" BitwiseOr;
    BitwiseXor: Caret "^" BitwiseXor;
    BitwiseAnd: Ampersand "&" BitwiseAnd;
    Shift: ShiftLeft "<<" ShiftLeft, ShiftRight ">>" ShiftRight;
    Sum: Plus "+" Add, Minus "-" Subtract;
    Product: Star "*" Multiply, Slash "/" Divide, Percent "%" Modulus;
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

    /// Whether a statement goes on when its line ends after this token.
    pub fn continues_line(self) -> bool {
        use Kind::*;
        matches!(self, Comma | Assign | Update | Define | Arrow | FatArrow)
            || matches!(self, OpenParenthesis | OpenBracket)
            || self.binary_operator().is_some()
    }

    /// Whether an operand can end with this token.
    pub fn ends_operand(self) -> bool {
        use Kind::*;
        matches!(self, Name | Number | String | Character | True | False | Null)
            || matches!(self, CloseParenthesis | CloseBracket | CloseBrace | Question | Dereference)
    }

    /// Whether this is `(`, `[` or `{`.
    pub fn opens(self) -> bool {
        matches!(self, Kind::OpenParenthesis | Kind::OpenBracket | Kind::OpenBrace)
    }
}

/// The function of an update such as `+=`.
pub(crate) fn updating_operator(spelling: &[u8]) -> Option<Builtin> {
    let operator = Kind::lexer(spelling.strip_suffix(b"=")?).next()?.ok()?;
    Some(operator.binary_operator()?.0)
}
