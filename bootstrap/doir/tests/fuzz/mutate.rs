//! Changes an input. Most changes to text keep it well formed, so that they get past the parser.

use std::collections::HashMap;
use std::ops::Range;

use crate::corpus::Sample;
use crate::random::Random;
use crate::templates::{self, Filler};
use crate::tokens::{Class, SHAPES, Shape, Token, context, join, split, subtree};
use crate::vocabulary::{Frame, NUMBERS, STRINGS, Vocabulary};

const CHANGES: [usize; 10] = [1, 1, 1, 1, 1, 1, 2, 2, 4, 12];
const ATTEMPTS: usize = 200;
const ODD_BYTES: &[u8] = b"\"'%^#!@<>()[]{},:;=-+x?*./019\\\n\r\t \0\x7f\x80\xc3\xff";
const ODD_WORDS: [u32; 12] =
    [0, 1, 2, 7, 8, 255, 256, 4096, 0xffff, 0x7fff_ffff, 0x8000_0000, u32::MAX];

/// What kind of input a target takes.
pub enum Form {
    Text(&'static Vocabulary),
    /// Many unrelated functions, each on a line and grown from templates.
    Grown(&'static Frame),
    /// With what to do after its bytes have been changed.
    Binary(fn(&mut Vec<u8>, &mut Random)),
}

/// Subtrees that are alike can stand in each other's place.
#[derive(PartialEq, Eq, Hash)]
struct Likeness(Shape, Option<Class>, Vec<u8>);

impl Likeness {
    fn of(tokens: &[Token], at: usize, shape: Shape) -> Likeness {
        let before = if shape == Shape::Statement { b"" } else { context(tokens, at) };
        Likeness(shape, (shape == Shape::Token).then_some(tokens[at].class), before.into())
    }
}

pub struct Mutator {
    form: &'static Form,
    donors: Vec<Vec<Token>>,
    /// Each subtree of the donors.
    grafts: HashMap<Likeness, Vec<(usize, Range<usize>)>>,
}

impl Mutator {
    pub fn new(form: &'static Form, samples: &[Sample]) -> Mutator {
        let texts = samples.iter().filter(|_| matches!(form, Form::Text(_)));
        let donors = Vec::from_iter(texts.map(|sample| split(&sample.bytes)));
        let mut grafts = HashMap::<_, Vec<_>>::new();
        for (donor, tokens) in donors.iter().enumerate() {
            for (at, shape) in (0..tokens.len()).flat_map(|at| SHAPES.map(|shape| (at, shape))) {
                if let Some(range) = subtree(tokens, at, shape) {
                    grafts.entry(Likeness::of(tokens, at, shape)).or_default().push((donor, range));
                }
            }
        }
        Mutator { form, donors, grafts }
    }

    pub fn mutate(&self, original: &[u8], random: &mut Random) -> Vec<u8> {
        let (count, mut bytes) = (random.pick(&CHANGES), original.to_vec());
        match self.form {
            Form::Text(vocabulary) if !random.one_in(12) => {
                let mut edit = Edit { mutator: self, vocabulary, tokens: split(original), random };
                for _ in 0..count {
                    _ = (0..ATTEMPTS).find_map(|_| edit.change());
                }
                bytes = join(&edit.tokens);
            }
            Form::Text(_) => (0..count).for_each(|_| change_bytes(&mut bytes, random)),
            Form::Grown(frame) => bytes = templates::grow(frame, random),
            Form::Binary(finish) => {
                (0..count).for_each(|_| change_binary(&mut bytes, random));
                finish(&mut bytes, random);
            }
        }
        bytes
    }
}

struct Edit<'a> {
    mutator: &'a Mutator,
    vocabulary: &'a Vocabulary,
    tokens: Vec<Token>,
    random: &'a mut Random,
}

impl Edit<'_> {
    /// Makes one change, or gives `None` if the one that it chose cannot be made.
    fn change(&mut self) -> Option<()> {
        let shape = self.random.pick(&SHAPES);
        match self.random.below(20) {
            0..=3 => self.replace_with_own(shape),
            4..=5 => self.graft(shape),
            6..=8 => self.replace_word(),
            9..=10 => self.replace_literal(),
            11..=14 => self.wrap_operand(),
            15..=16 => self.wrap_statement(),
            17 => self.copy_statement(),
            18 => self.repeat(shape),
            _ => self.choose(shape).map(|range| self.put(range, Vec::new())),
        }
    }

    fn choose_where(
        &mut self,
        shape: Shape,
        suits: impl Fn(&[Token], usize) -> bool,
    ) -> Option<Range<usize>> {
        (0..ATTEMPTS).find_map(|_| {
            let at = self.random.below(self.tokens.len().max(1));
            subtree(&self.tokens, at, shape).filter(|_| suits(&self.tokens, at))
        })
    }

    fn choose(&mut self, shape: Shape) -> Option<Range<usize>> {
        self.choose_where(shape, |_, _| true)
    }

    fn put(&mut self, range: Range<usize>, mut new: Vec<Token>) {
        if let (Some(first), Some(old)) = (new.first_mut(), self.tokens.get(range.start)) {
            first.gap = old.gap.clone();
        }
        self.tokens.splice(range, new);
    }

    /// Takes the replacement from nearby if it can, where its names are likely to be in scope.
    fn replace_with_own(&mut self, shape: Shape) -> Option<()> {
        let range = self.choose(shape)?;
        let Likeness(_, class, before) = Likeness::of(&self.tokens, range.start, shape);
        let reach = self.random.pick(&[30, 100, usize::MAX]);
        let minds_context = self.random.one_in(2) || class == Some(Class::Operator);
        let other = self.choose_where(shape, |tokens, at| {
            let other = Likeness::of(tokens, at, shape);
            let is_alike = other.1 == class && (!minds_context || other.2 == before);
            is_alike && at.abs_diff(range.start) <= reach
        })?;
        let new = self.tokens[other].to_vec();
        (join(&new).trim_ascii() != join(&self.tokens[range.clone()]).trim_ascii())
            .then(|| self.put(range, new))
    }

    fn graft(&mut self, shape: Shape) -> Option<()> {
        let range = self.choose(shape)?;
        let grafts = self.mutator.grafts.get(&Likeness::of(&self.tokens, range.start, shape))?;
        let (donor, graft) = grafts[self.random.below(grafts.len())].clone();
        let keeps_old = shape == Shape::Statement && self.random.one_in(2);
        let end = if keeps_old { range.start } else { range.end };
        self.put(range.start..end, self.mutator.donors[donor][graft].to_vec());
        Some(())
    }

    /// Replaces a type, a keyword or an operator by another of its family, once or everywhere.
    fn replace_word(&mut self) -> Option<()> {
        let family = Vec::from_iter(self.random.pick(self.vocabulary.families).split(' '));
        let is_member = |it: &Token| family.iter().any(|word| word.as_bytes() == it.text);
        let at = self.choose_where(Shape::Token, |tokens, at| is_member(&tokens[at]))?.start;
        let (old, new) = (self.tokens[at].text.clone(), self.random.pick(&family));
        let is_everywhere = self.random.one_in(3);
        for (index, token) in self.tokens.iter_mut().enumerate() {
            if index == at || is_everywhere && token.text == old {
                token.text = new.into();
            }
        }
        Some(())
    }

    fn replace_literal(&mut self) -> Option<()> {
        let (class, edges) = self.random.pick(&[
            (Class::Number, NUMBERS),
            (Class::Number, NUMBERS),
            (Class::Quoted, STRINGS),
        ]);
        let at = self.choose_where(Shape::Token, |tokens, at| tokens[at].class == class)?.start;
        if self.random.one_in(4) {
            change_bytes(&mut self.tokens[at].text, self.random);
        } else {
            self.tokens[at].text = templates::pick_word(edges, self.random).into();
        }
        Some(())
    }

    fn wrap_operand(&mut self) -> Option<()> {
        let shape = self.random.pick(&[Shape::Operand, Shape::Operand, Shape::Phrase]);
        let openers = self.vocabulary.before_operands;
        let is_anywhere = self.random.one_in(8);
        let range = self.choose_where(shape, |tokens, at| {
            is_anywhere || openers.split(' ').any(|it| it.as_bytes() == context(tokens, at))
        })?;
        let mut text = join(&self.tokens[range.clone()]);
        for _ in 0..self.random.pick(&[1, 1, 1, 2, 3]) {
            text = self.fill(self.vocabulary.operands, text.trim_ascii());
        }
        self.put(range, split(&text));
        Some(())
    }

    fn wrap_statement(&mut self) -> Option<()> {
        let range = self.choose(Shape::Statement)?;
        let text = self.fill(self.vocabulary.statements, &join(&self.tokens[range.clone()]));
        self.put(range, split(&[&text[..], b"\n"].concat()));
        Some(())
    }

    fn fill(&mut self, templates: &str, subject: &[u8]) -> Vec<u8> {
        let names = self.tokens.iter().filter(|token| matches!(token.class, Class::Name(_)));
        let names = Vec::from_iter(names.map(|token| &token.text[..]).chain([&b"x"[..]]));
        Filler { vocabulary: self.vocabulary, names, random: self.random }.fill(templates, subject)
    }

    fn copy_statement(&mut self) -> Option<()> {
        let from = self.choose(Shape::Statement)?;
        let is_moved = self.random.one_in(2);
        let statement = self.tokens[from.clone()].to_vec();
        if is_moved {
            self.tokens.drain(from);
        }
        let to = self.choose(Shape::Statement).map_or(0, |range| range.start);
        self.put(to..to, statement);
        Some(())
    }

    fn repeat(&mut self, shape: Shape) -> Option<()> {
        let range = self.choose(shape)?;
        let separator = if shape == Shape::Phrase { "," } else { " " };
        let copy = [&join(&self.tokens[range.clone()]), separator.as_bytes()].concat();
        let count = self.random.pick(&[1, 1, 1, 2, 9, 70]).min(1 + 4096 / copy.len());
        self.put(range.start..range.start, split(&copy.repeat(count)));
        Some(())
    }
}

fn change_bytes(bytes: &mut Vec<u8>, random: &mut Random) {
    let [at, from] = [(); 2].map(|()| random.below(bytes.len() + 1));
    let span = |start: usize, length: usize| start..bytes.len().min(start + length);
    let (range, new) = match random.below(9) {
        0..=1 => (span(at, 1), vec![random.pick(ODD_BYTES)]),
        2..=3 => (at..at, vec![random.pick(ODD_BYTES)]),
        4..=5 => (span(at, 1 + random.below(8)), Vec::new()),
        6..=7 => (at..at, bytes[span(from, 1 + random.below(40))].to_vec()),
        _ => (at..bytes.len(), Vec::new()),
    };
    bytes.splice(range, new);
}

/// Mostly keeps the length, and works near bytes that are not padding.
fn change_binary(bytes: &mut Vec<u8>, random: &mut Random) {
    let used = Vec::from_iter((0..bytes.len()).filter(|&at| bytes[at] != 0));
    if used.is_empty() || random.one_in(12) {
        return change_bytes(bytes, random);
    }
    let [at, from] = [(); 2].map(|()| (random.pick(&used) + random.below(3)).min(bytes.len() - 1));
    let new = match random.below(6) {
        0 => vec![bytes[at] ^ 1 << random.below(8)],
        1 => vec![bytes[at].wrapping_add(random.pick(&[1, u8::MAX]))],
        2 => vec![random.bits() as u8],
        3 => vec![random.below(32) as u8],
        4 => random.pick(&ODD_WORDS).to_le_bytes().to_vec(),
        _ => bytes[from..bytes.len().min(from + 8)].to_vec(),
    };
    bytes[at..].iter_mut().zip(new).for_each(|(byte, new)| *byte = new);
}
