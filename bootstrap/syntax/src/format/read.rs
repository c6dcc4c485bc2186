//! Turns well-formed text into pieces: gives each token its role, its comments and its spacing.

use super::*;

/// A bracket that has not been closed, and how far its current statement or item has come.
#[derive(Clone, Copy, Default)]
struct Frame {
    open: usize,
    /// It is the `[n]` of `[n]T`.
    is_prefix: bool,
    holds_statements: bool,
    holds_arms: bool,
    head: Option<usize>,
    /// Between the bars of `|a, b|`, or between `for` and `in`.
    is_in_names: bool,
    is_past_arrow: bool,
}

struct Reader<'a> {
    text: &'a [u8],
    layout: Layout,
    pieces: Vec<Piece<'a>>,
    frame: Frame,
    outer_frames: Vec<Frame>,
    /// The piece that is being read, with the line ends and comments found so far.
    next: Piece<'a>,
}

pub fn read(text: &[u8]) -> Pieces<'_> {
    let mut reader = Reader {
        text,
        layout: Layout::new(text),
        pieces: vec![Piece::default()],
        frame: Frame { holds_statements: true, ..Frame::default() },
        outer_frames: Vec::new(),
        next: Piece { starts: Start::Statement, ..Piece::default() },
    };
    let mut index = 0;
    for token in tokenize(text) {
        let next = &mut reader.next;
        match token.kind {
            Kind::Newline => next.newlines += 1,
            Kind::LineComment | Kind::BlockComment | Kind::Documentation => {
                next.comments.push((std::mem::take(&mut next.newlines), token.text(text)));
            }
            _ => {}
        }
        if token == reader.layout.token(index) {
            match token.kind {
                Kind::Newline | Kind::Semicolon | Kind::Comma => reader.separate(token.kind),
                _ => reader.add(index),
            }
            index += 1;
        }
    }
    Pieces(reader.pieces)
}

impl Reader<'_> {
    fn separate(&mut self, kind: Kind) {
        let (frame, next) = (&mut self.frame, &mut self.next);
        let is_first = self.pieces.len() == frame.open + 1;
        let previous = self.pieces.last_mut().expect("a piece opens the file");
        if kind != Kind::Newline && !is_first && !next.is_start() {
            previous.separator = if kind == Kind::Comma { "," } else { ";" };
            if !next.is_broken() {
                next.comments.drain(..).for_each(|it| previous.text.extend([b" ", it.1].concat()));
            }
        }
        if frame.is_in_names {
            return;
        }
        let is_pattern = kind == Kind::Comma && frame.holds_arms && !frame.is_past_arrow;
        let is_item = !frame.holds_statements || is_pattern && !next.is_start();
        next.starts = if is_item { Start::Item } else { Start::Statement };
        (frame.head, frame.is_past_arrow) = (None, false);
    }

    /// Adds the token that has this index in the layout.
    fn add(&mut self, index: usize) {
        let (token, number) = (self.layout.token(index), self.pieces.len());
        let piece = &mut self.next;
        (piece.kind, piece.text) = (token.kind, token.text(self.text).to_vec());
        (piece.parent, piece.last, piece.head) = (self.frame.open, number, self.frame.head);
        self.next.role = self.role(index);
        self.next.has_space = self.has_space(index);
        let mut piece = std::mem::take(&mut self.next);
        let previous = &self.pieces[number - 1];
        piece.start = previous.end + previous.separator.len() + usize::from(piece.has_space);
        let text = String::from_utf8_lossy(&piece.text);
        piece.end = piece.start + text.chars().take_while(|&it| it != '\n').count();
        self.pieces.push(piece);
        self.advance(index, number);
    }

    /// Whether the piece being read comes straight after an operand of the same statement.
    fn follows_operand(&self) -> bool {
        let is_operand = |it: &Piece| it.role == Role::Operand && it.separator.is_empty();
        self.pieces.last().is_some_and(is_operand) && !self.next.is_start()
    }

    fn role(&self, index: usize) -> Role {
        use Kind::*;
        let (layout, follows_operand) = (&self.layout, self.follows_operand());
        let follows_jump = matches!(layout.kind(index.wrapping_sub(1)), Break | Continue);
        match self.next.kind {
            Bar if self.frame.is_in_names => Role::Other,
            Or if !follows_operand => Role::Other,
            Assign | Update | Define | FatArrow | Percent => Role::Infix,
            Dot | At | Not | Tilde => Role::Prefix,
            kind if kind.binary_operator().is_some() && follows_operand => Role::Infix,
            kind if kind.binary_operator().is_some() => Role::Prefix,
            OpenParenthesis | OpenBracket if layout.has_comma(index) => Role::List,
            OpenParenthesis if layout.opens_parameters(index) => Role::List,
            OpenParenthesis if follows_operand && !layout.lacks_commas(index) => Role::List,
            OpenBracket if follows_operand || follows_jump => Role::Other,
            OpenBracket if layout.opens_type_prefix(index) => Role::Prefix,
            OpenBracket => Role::List,
            CloseBracket if self.frame.is_prefix => Role::Prefix,
            kind if kind.ends_operand() || kind == Type || kind == Language => Role::Operand,
            _ => Role::Other,
        }
    }

    fn has_space(&self, index: usize) -> bool {
        use Kind::*;
        let (layout, previous) = (&self.layout, &self.pieces[self.pieces.len() - 1]);
        let had_space = || layout.token(index - 1).end < layout.token(index).start;
        match (previous.kind, self.next.kind) {
            (OpenBrace, CloseBrace) => !self.next.comments.is_empty(),
            (OpenParenthesis | OpenBracket, _) | (_, CloseParenthesis | CloseBracket) => false,
            _ if !previous.separator.is_empty() || self.next.is_start() => true,
            // Without a space, these would run together as `--`, `&&` and `...`.
            (Minus, Minus) | (Ampersand, Ampersand) | (Range | InclusiveRange, Dot) => true,
            (_, Range | InclusiveRange) => layout.kind(index + 1) == Dot,
            (Range | InclusiveRange, _) | (_, Dereference | Question) => false,
            _ if previous.role == Role::Prefix => false,
            (_, Bar) if self.frame.is_in_names => false,
            (_, Colon) => self.frame.holds_statements && !self.frame.is_in_names,
            (If | While, OpenParenthesis) => !layout.has_comma(index),
            (Break | Continue | Enum, OpenParenthesis) => false,
            // `return(x)` is the core's spelling, and `return (a + b) * c` the surface's.
            (Return | Yield, OpenParenthesis) => had_space(),
            // Only its space keeps `[a] [0]` from being a type.
            (CloseBracket, OpenParenthesis | OpenBracket) if self.follows_operand() => {
                self.pieces[previous.parent].role == Role::List && had_space()
            }
            (CloseBracket, Name) => had_space(),
            (_, OpenParenthesis | OpenBracket | Dot | Ellipsis) => !self.follows_operand(),
            _ => true,
        }
    }

    /// Updates the frames after the token at `index`, which has become the piece `number`.
    fn advance(&mut self, index: usize, number: usize) {
        use Kind::*;
        let (frame, piece) = (&mut self.frame, &self.pieces[number]);
        let following = self.layout.kind(index + 1);
        // A reserved word may also name a field or a variant, and `if(a, b)` has no head.
        let is_name = matches!(following, Colon | Define | Assign | Comma | Semicolon | Newline);
        let is_call = following == OpenParenthesis && self.layout.has_comma(index + 1);
        match piece.kind {
            If | While | For | Match if !is_name && !is_call => {
                (frame.head, frame.is_in_names) = (Some(number), piece.kind == For);
            }
            In => frame.is_in_names &= following == Colon,
            FatArrow => frame.is_past_arrow = true,
            Bar | Or if piece.role != Role::Infix => {
                frame.is_in_names = piece.role == Role::Prefix;
                if !frame.is_in_names {
                    self.next.starts = Start::Statement
                }
                self.pieces[number].starts = Start::Nothing;
            }
            OpenParenthesis | OpenBracket | OpenBrace => {
                let is_brace = piece.kind == OpenBrace;
                let head = frame.head.take_if(|_| is_brace);

                let inner = Frame {
                    open: number,
                    is_prefix: piece.role == Role::Prefix,
                    holds_statements: is_brace,
                    holds_arms: head.is_some_and(|head| self.pieces[head].kind == Match),
                    ..Frame::default()
                };
                self.outer_frames.push(std::mem::replace(frame, inner));
                self.next.starts = if is_brace { Start::Statement } else { Start::Item };
            }
            CloseParenthesis | CloseBracket | CloseBrace | End => {
                self.pieces[frame.open].last = number;
                self.pieces[number].starts = Start::Nothing;
                *frame = self.outer_frames.pop().unwrap_or_default();
            }
            _ => {}
        }
    }
}
