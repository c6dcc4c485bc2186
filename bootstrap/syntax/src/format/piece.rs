//! Tokens as the formatter sees them, and how they are indented and printed.

use super::*;

pub const INDENT: usize = 4;

/// What a piece does, where its kind alone does not say.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// The last token of an operand.
    Operand,
    /// A binary operator, `=` or the like, after which a statement may go on in a new line.
    Infix,
    /// A prefix, which touches what follows.
    Prefix,
    /// The bracket that opens parameters, arguments or elements, which may end with a comma.
    List,
    #[default]
    Other,
}

/// What a piece is the first of.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Start {
    #[default]
    Nothing,
    /// A parameter, an argument, an element or a pattern.
    Item,
    /// A statement, a variant or an arm.
    Statement,
}

/// A token other than `,`, `;` or a line end. Piece 0 opens the file, and the last one closes it.
#[derive(Default)]
pub struct Piece<'a> {
    pub kind: Kind,
    pub role: Role,
    pub starts: Start,
    pub text: Vec<u8>,
    /// The `,` or `;` that follows it, if any.
    pub separator: &'static str,
    /// The comments before it, each with the number of line ends before that.
    pub comments: Vec<(usize, &'a [u8])>,
    /// The number of line ends just before it.
    pub newlines: usize,
    pub has_space: bool,
    /// The bracket that it lies in, or that it closes.
    pub parent: usize,
    /// The bracket that closes it, or else itself.
    pub last: usize,
    /// The `if`, `while`, `for` or `match` whose head it lies in. The head includes the `{`.
    pub head: Option<usize>,
    /// Its columns if the whole file were one line with no comments.
    pub start: usize,
    pub end: usize,
    /// The indentation of its line.
    pub indent: usize,
}

impl Piece<'_> {
    pub fn is_start(&self) -> bool {
        self.starts != Start::Nothing
    }

    /// Whether a line ends between this piece and the one before.
    pub fn is_broken(&self) -> bool {
        self.newlines > 0 || self.comments.iter().any(|comment| comment.0 > 0)
    }

    /// Makes this start a line, together with the comments that lead up to it.
    pub fn add_break(&mut self) {
        if !self.is_broken() {
            *self.comments.first_mut().map_or(&mut self.newlines, |comment| &mut comment.0) = 1;
        }
    }

    /// Puts this on the line before, unless a comment is in the way.
    pub fn join(&mut self) {
        self.newlines *= usize::from(!self.comments.is_empty());
    }

    /// How tightly an infix binds. Assignments and arrows, which have none, are the loosest.
    pub fn precedence(&self) -> Option<Precedence> {
        self.kind.binary_operator().map(|operator| operator.1)
    }
}

pub struct Pieces<'a>(pub Vec<Piece<'a>>);

impl<'a> Index<usize> for Pieces<'a> {
    type Output = Piece<'a>;

    fn index(&self, index: usize) -> &Piece<'a> {
        &self.0[index]
    }
}

impl Pieces<'_> {
    pub fn is_closer(&self, index: usize) -> bool {
        self[self[index].parent].last == index
    }

    /// Whether the bracket at `open` has its contents on lines of their own.
    pub fn is_open(&self, open: usize) -> bool {
        open == 0 || self[self[open].last].is_broken()
    }

    /// The piece that opens `index` if that is a closing bracket, and otherwise `index`.
    pub fn first(&self, index: usize) -> usize {
        if self.is_closer(index) { self[index].parent } else { index }
    }

    /// The indentation of the line that `index` starts, given that of earlier lines.
    pub fn indentation(&self, index: usize) -> usize {
        let (piece, bracket) = (&self[index], &self[self[index].parent]);
        let head = bracket.head.filter(|_| bracket.kind == Kind::OpenBrace);
        let outer = head.map_or(bracket.indent, |head| self[head].indent);
        if self.is_closer(index) || piece.parent == 0 && piece.is_start() {
            return outer;
        } else if piece.is_start() {
            return outer + INDENT;
        } else if piece.kind == Kind::Else {
            return self[index - 1].indent;
        }
        // What follows an operator hangs under the start of its left operand.
        let precedence = self[index - 1].precedence();
        let binds = |it: &Piece| it.role != Role::Infix || it.precedence() >= precedence;
        let mut start = self.first(index - 1);
        while start > piece.parent + 1 && !self[start].is_start() && binds(&self[start - 1]) {
            start = self.first(start - 1);
        }
        // A head goes deeper than its block, so that the two can be told apart.
        let in_head = piece.head.map_or(0, |head| self[head].indent + INDENT);
        self[start].indent.max(in_head) + INDENT
    }

    pub fn print(&self) -> Vec<u8> {
        let mut output = Vec::new();
        for (index, piece) in self.0.iter().enumerate().skip(1) {
            let (previous, is_closer) = (&self[index - 1], self.is_closer(index));
            if previous.separator != ";" || !(piece.is_broken() || is_closer) {
                output.extend(previous.separator.as_bytes());
            }
            // A blank line may not touch the inside of a bracket, or follow an operator.
            let is_tied = piece.parent == index - 1 || previous.kind.continues_line();
            let mut most = if is_tied { 1 } else { 2 };
            let inside = if is_closer && piece.parent != 0 { INDENT } else { 0 };
            for &(newlines, comment) in &piece.comments {
                let touches_bracket = piece.parent == index - 1 && most == 1 && !piece.is_broken();
                let has_space = piece.has_space || !touches_bracket;
                write(&mut output, newlines.min(most), piece.indent + inside, has_space, comment);
                most = 2;
            }
            let newlines = piece.newlines.min(if is_closer { 1 } else { most });
            let has_space = piece.has_space || !piece.comments.is_empty() && !is_closer;
            write(&mut output, newlines, piece.indent, has_space, &piece.text);
        }
        output
    }
}

fn write(output: &mut Vec<u8>, newlines: usize, indent: usize, has_space: bool, text: &[u8]) {
    if !output.is_empty() {
        output.resize(output.len() + newlines, b'\n');
        output.resize(output.len() + if newlines > 0 { indent } else { has_space.into() }, b' ');
    }
    output.extend(text);
}
