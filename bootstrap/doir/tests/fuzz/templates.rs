//! Fills in the templates of a `Vocabulary`, and grows whole programs from them.

use crate::random::Random;
use crate::vocabulary::{Frame, NUMBERS, Vocabulary};

/// A function costs far less than a process, so a program has many.
const FUNCTIONS: usize = 100;

pub fn pick_word<'a>(words: &'a str, random: &mut Random) -> &'a str {
    random.pick(&Vec::from_iter(words.split(' ')))
}

pub struct Filler<'a> {
    pub vocabulary: &'a Vocabulary,
    pub names: Vec<&'a [u8]>,
    pub random: &'a mut Random,
}

impl Filler<'_> {
    /// Chooses one of the templates, and puts `subject` in it.
    pub fn fill(&mut self, templates: &str, subject: &[u8]) -> Vec<u8> {
        let templates = Vec::from_iter(templates.trim().split(['\n', '¦']).map(str::trim));
        let mut filled = Vec::new();
        for character in self.random.pick(&templates).chars() {
            filled.extend(match character {
                '•' => subject.to_vec(),
                '○' => self.random.pick(&self.names).to_vec(),
                '□' => self.operand(),
                '†' => pick_word(self.vocabulary.families[0], self.random).into(),
                '№' => pick_word(NUMBERS, self.random).into(),
                '¶' => b"\n".to_vec(),
                other => other.to_string().into_bytes(),
            });
        }
        filled
    }

    fn operand(&mut self) -> Vec<u8> {
        let leaf = self.fill("○ ¦ ○ ¦ ○ ¦ 1 ¦ №", b"");
        if self.random.one_in(2) { leaf } else { self.fill(self.vocabulary.operands, &leaf) }
    }

    fn statement(&mut self, frame: &Frame) -> String {
        let mut operand = self.operand();
        if self.random.one_in(2) {
            operand = self.fill(self.vocabulary.operands, &operand);
        }
        let mut statement = self.fill(frame.uses, &operand);
        for _ in 0..self.random.pick(&[0, 0, 1, 1, 1, 2]) {
            statement = self.fill(self.vocabulary.statements, &statement);
        }
        String::from_utf8_lossy(&statement).replace('\n', ";")
    }
}

pub fn grow(frame: &Frame, random: &mut Random) -> Vec<u8> {
    let names = Vec::from_iter(frame.names.split(' ').map(str::as_bytes));
    let mut filler = Filler { vocabulary: frame.vocabulary, names, random };
    let statements = std::iter::repeat_with(|| filler.statement(frame));
    // A directive would need a line of its own.
    let statements = statements.filter(|it| !it.contains('#')).take(FUNCTIONS);
    let functions = statements.enumerate().map(|(number, statement)| {
        frame.function.replace('№', &number.to_string()).replace('•', &statement) + "\n"
    });
    [frame.prelude.into(), String::from_iter(functions)].concat().into()
}
