//! Rough tokens and subtrees, which fit every language that is fuzzed.

use std::ops::Range;

const SIGILS: &[u8] = b"%@^#!$";
const OPERATORS: &str = "<<= >>= ... ..= == != <= >= && || << >> += -= *= /= %= &= |= ^= := => -> \
    ++ -- .. .* :: ##";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Class {
    /// With its sigil, or else zero.
    Name(u8),
    Number,
    Quoted,
    Open,
    Close,
    /// A newline or a semicolon.
    End,
    Operator,
}

#[derive(Clone)]
pub struct Token {
    pub class: Class,
    /// The spaces before it. Line comments are dropped.
    pub gap: Vec<u8>,
    pub text: Vec<u8>,
}

pub fn split(mut rest: &[u8]) -> Vec<Token> {
    let mut tokens = Vec::new();
    loop {
        let gap = rest.split_off(..run(rest, |byte| b" \t".contains(&byte))).unwrap_or_default();
        if rest.starts_with(b"//") {
            rest = &rest[run(rest, |byte| byte != b'\n')..];
        }
        if rest.is_empty() {
            return tokens;
        }
        let (class, length) = classify(rest);
        tokens.push(Token { class, gap: gap.into(), text: rest[..length].into() });
        rest = &rest[length..];
    }
}

pub fn join(tokens: &[Token]) -> Vec<u8> {
    tokens.iter().flat_map(|token| [&token.gap, &token.text]).flatten().copied().collect()
}

fn run(text: &[u8], is_part: impl Fn(u8) -> bool) -> usize {
    text.iter().take_while(|&&byte| is_part(byte)).count()
}

fn is_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

fn classify(text: &[u8]) -> (Class, usize) {
    match *text {
        [b'0'..=b'9', ..] => (Class::Number, number_length(text)),
        [first, ..] if is_word(first) => (Class::Name(0), run(text, is_word)),
        [sigil, next, ..] if SIGILS.contains(&sigil) && is_word(next) => {
            (Class::Name(sigil), 1 + run(&text[1..], is_word))
        }
        [b'"' | b'\'', ..] => (Class::Quoted, quoted_length(text)),
        [b'(' | b'[' | b'{', ..] => (Class::Open, 1),
        [b')' | b']' | b'}', ..] => (Class::Close, 1),
        [b'\n' | b';', ..] => (Class::End, 1),
        _ => {
            let operator = OPERATORS.split(' ').find(|it| text.starts_with(it.as_bytes()));
            (Class::Operator, operator.map_or(1, str::len))
        }
    }
}

fn number_length(text: &[u8]) -> usize {
    // The `x` of `4x8xf32` is not part of the number.
    let whole = run(text, |byte| is_word(byte) && (byte != b'x' || text.starts_with(b"0x")));
    match text[whole..] {
        [b'.', b'0'..=b'9', ..] => whole + 1 + run(&text[whole + 1..], is_word),
        _ => whole,
    }
}

fn quoted_length(text: &[u8]) -> usize {
    let mut length = 1;
    while length < text.len() && text[length] != b'\n' {
        if text[length] == text[0] {
            return length + 1;
        }
        length += if text[length] == b'\\' { 2 } else { 1 };
    }
    1
}

/// A kind of subtree. Its brackets are balanced.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Shape {
    Token,
    /// A name, a literal or a group, with some of the calls, indexes and members that follow.
    Operand,
    /// Everything up to a comma, an assignment or the end of the statement.
    Phrase,
    /// With the token that ends it.
    Statement,
}

pub const SHAPES: [Shape; 4] = [Shape::Token, Shape::Operand, Shape::Phrase, Shape::Statement];

/// The subtree of that shape which starts at a token, if there is one.
pub fn subtree(tokens: &[Token], start: usize, shape: Shape) -> Option<Range<usize>> {
    let first = tokens.get(start)?;
    let is_operand = matches!(first.class, Class::Name(_) | Class::Number | Class::Quoted);
    let end = match shape {
        _ if matches!(first.class, Class::End | Class::Close) => return None,
        Shape::Token if first.class != Class::Open => start + 1,
        Shape::Operand if is_operand || first.class == Class::Open => operand_end(tokens, start),
        Shape::Phrase if is_operand || !context(tokens, start).ends_with(b")") => {
            let is_limit = |it: &Token| [&b","[..], b"=", b":=", b"=>", b":"].contains(&&*it.text);
            skip_until(tokens, start, is_limit)
        }
        Shape::Statement if starts_statement(tokens, start) => {
            let end = skip_until(tokens, start, |_| false);
            end + usize::from(tokens.get(end).is_some_and(|it| it.class == Class::End))
        }
        _ => return None,
    };
    (start < end).then_some(start..end)
}

/// The token before `at`, which says much about what may stand there.
pub fn context(tokens: &[Token], at: usize) -> &[u8] {
    at.checked_sub(1).map_or(b"\n", |before| &tokens[before].text)
}

fn starts_statement(tokens: &[Token], at: usize) -> bool {
    matches!(context(tokens, at), b"\n" | b";" | b"{")
}

/// Where the token at `start` ends, or the group that it opens.
fn skip_one(tokens: &[Token], start: usize) -> usize {
    let mut depth = 0;
    let length = tokens[start..].iter().position(|token| {
        depth += i32::from(token.class == Class::Open) - i32::from(token.class == Class::Close);
        depth <= 0
    });
    length.map_or(tokens.len(), |length| start + length + 1)
}

fn skip_until(tokens: &[Token], mut at: usize, is_limit: impl Fn(&Token) -> bool) -> usize {
    let goes_on = |it: &Token| !matches!(it.class, Class::End | Class::Close) && !is_limit(it);
    while tokens.get(at).is_some_and(goes_on) {
        at = skip_one(tokens, at);
    }
    at
}

fn operand_end(tokens: &[Token], start: usize) -> usize {
    let mut at = skip_one(tokens, start);
    loop {
        at = match &tokens[at..] {
            [open, ..] if open.class == Class::Open && open.gap.is_empty() => skip_one(tokens, at),
            [dot, name, ..] if dot.text == b"." && name.class == Class::Name(0) => at + 2,
            _ => return at,
        }
    }
}
