//! What the grammar's rules share while they run: the tokens, the drafts and the mistakes.

use chumsky::input::{Checkpoint, Cursor};
use chumsky::inspector::Inspector;
use chumsky::span::SimpleSpan;
use doir_ecs::Store;

use super::Input;
use crate::draft::{Bytes, Draft, Drafts, Id};
use crate::fold::{Registers, is_numbered};
use crate::layout::Layout;
use crate::literal::{self, StatedPosition};
use crate::mistake::Mistake;
use crate::{Form, Kind, Layer, Name, Source, SourceFile, Syntax};

/// Where a rule stands, for the few rules that depend on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Context {
    Code,
    /// In a record or a union, where any word may be declared.
    Members,
    /// In an enum, where any word may be declared, and a comma ends a statement.
    Variants,
    /// In a `match`, where a comma ends an arm.
    Arms,
    /// In a declared type, which takes no trailing block.
    Type,
    /// Before the block of `if`, `while`, `for` or `match`: no trailing block, and no `type {`.
    Head,
}

pub(crate) struct State<'a> {
    pub layer: Layer,
    pub store: &'a mut Store,
    pub source: Source,
    pub text: &'a [u8],
    pub layout: &'a Layout,
    pub drafts: Drafts,
    pub mistakes: Vec<Mistake>,
    pub context: Context,
    /// How many rules that can recurse are under way.
    pub depth: usize,
    /// The current statement has a mistake. No token matches until the statement has been left.
    pub has_failed: bool,
    pub registers: Registers,
}

// No rule backtracks over a token, so there is never anything to undo.
impl<'a> Inspector<'a, Input<'a>> for State<'a> {
    type Checkpoint = ();
    fn on_token(&mut self, _: &Kind) {}
    fn on_save<'parse>(&self, _: &Cursor<'a, 'parse, Input<'a>>) {}
    fn on_rewind<'parse>(&mut self, _: &Checkpoint<'a, 'parse, Input<'a>, ()>) {}
}

impl<'a> State<'a> {
    /// Learns what folding needs to know.
    pub fn count_registers(&mut self) {
        let (layout, text) = (self.layout, self.text);
        for &token in &layout.tokens {
            if token.kind == Kind::Name
                && text[token.start as usize] == b'%'
                && let Ok(name) = literal::name(token, text)
                && is_numbered(&name)
            {
                let name = self.intern(&name);
                *self.registers.mentions.entry(name).or_default() += 1;
            }
        }
        if !self.registers.mentions.is_empty() {
            for pair in layout.tokens.windows(2) {
                if (pair[0].kind, pair[1].kind) == (Kind::Var, Kind::Name) {
                    let name = self.intern(&literal::name(pair[1], text).unwrap_or_default());
                    self.registers.variables.insert(name);
                }
            }
        }
    }

    #[inline]
    pub fn kind(&self, index: usize) -> Kind {
        self.layout.kind(index)
    }

    /// A token as it is written.
    pub fn spelling(&self, index: usize) -> &'a [u8] {
        self.layout.token(index).text(self.text)
    }

    /// The bytes that a run of tokens covers.
    #[inline]
    pub fn bytes(&self, tokens: SimpleSpan) -> Bytes {
        let last = tokens.end.max(tokens.start + 1) - 1;
        self.layout.token(tokens.start).start..self.layout.token(last).end
    }

    /// A draft that covers one token.
    #[inline]
    pub fn draft_at(&self, form: Form, index: usize) -> Draft {
        let token = self.layout.token(index);
        Draft::new(form, token.start..token.end)
    }

    #[inline]
    pub fn intern(&mut self, text: &[u8]) -> Name {
        self.layer.intern(self.store, text)
    }

    /// The name that a word spells.
    #[inline]
    pub fn name(&mut self, index: usize) -> Name {
        if self.has_failed {
            return Name::NULL;
        }
        let text = self.or_report(literal::name(self.layout.token(index), self.text));
        self.intern(&text.unwrap_or_default())
    }

    /// A statement that declares the word at `index`, with no type or value yet.
    pub fn declare(&mut self, index: usize) -> Draft {
        let is_fresh = matches!(self.spelling(index), b"_" | br#"%"_""#);
        let name = if is_fresh { Name::NULL } else { self.name(index) };
        Draft { name, ..self.draft_at(Form::Statement, index) }
    }

    /// Whether `id` is just this word, with no parentheses.
    pub fn is_word(&self, id: Id, word: &str) -> bool {
        let draft = &self.drafts[id];
        draft.form == Form::Reference
            && !draft.is_sealed
            && self.layer.tree(self.store).text(draft.name) == word.as_bytes()
    }

    /// A block, a namespace or a type with these statements.
    pub fn sequence(&mut self, form: Form, mut statements: Vec<Id>, bytes: Bytes) -> Id {
        if matches!(form, Form::Block | Form::Namespace) {
            statements = self.registers.fold(&mut self.drafts, statements);
        }
        self.drafts.add_with(Draft::new(form, bytes), &statements)
    }

    /// The source that stands for the `<file:line:column>` at `index`.
    pub fn stated_place(&mut self, index: usize) -> Option<Source> {
        let (position, _) = StatedPosition::split(self.spelling(index))?;
        let host = self.layer.tree(self.store).source(self.source);
        let path = match position.file {
            [] => host.path,
            [b'"', ..] => {
                let start = self.layout.token(index).start + 1;
                let path = self.or_report(literal::string(position.file, start))?;
                self.intern(&path)
            }
            path => self.intern(path),
        };
        let ([line, end_line], [column, end_column]) = (position.lines, position.columns);
        let root = Syntax::NULL;
        let place = SourceFile { path, root, line, column, end_line, end_column, ..host };
        let source = Source(self.store.create());
        self.layer.set_source(self.store, source, place);
        Some(source)
    }

    /// Records a mistake after which the statement can still be understood.
    pub fn report(&mut self, mistake: Mistake) {
        if !self.has_failed {
            self.mistakes.push(mistake);
        }
    }

    #[inline]
    pub fn or_report<T>(&mut self, result: Result<T, Mistake>) -> Option<T> {
        result.map_err(|mistake| self.report(mistake)).ok()
    }

    /// Records a mistake and gives up on the statement.
    pub fn fail(&mut self, mistake: Mistake) {
        self.report(mistake);
        self.has_failed = true;
    }
}
