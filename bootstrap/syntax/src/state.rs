//! What the grammar's rules share while they run: the tokens, the drafts and the errors.

use crate::*;

/// Where a rule stands, for the few rules that depend on it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Context {
    Code,
    /// In a record or a union, where any word may be declared.
    Members,
    /// In an enum, where any word may be declared, and a comma ends a statement.
    Variants,
    /// In a `match`, where a comma ends an arm.
    Arms,
    /// In a declared type, which takes no trailing block.
    DeclaredType,
    /// Before the block of `if`, `while`, `for` or `match`: no trailing block, and no `type {`.
    Head,
}

pub struct State<'a> {
    pub layer: Layer,
    pub store: &'a mut Store,
    pub source: Source,
    pub text: &'a [u8],
    pub layout: &'a Layout,
    pub drafts: Vec<Draft>,
    pub errors: Vec<Error>,
    /// The bytes that the rule whose action is running has matched.
    pub matched: Range<u32>,
    pub context: Context,
    /// How many rules that can recurse are under way, of each [`Nesting`](crate::grammar::Nesting).
    pub depths: [usize; 2],
    /// The current statement has an error. No token matches until the statement has been left.
    pub has_failed: bool,
}

impl<'a> State<'a> {
    pub fn kind(&self, index: usize) -> Kind {
        self.layout.kind(index)
    }

    pub fn spelling(&self, index: usize) -> &'a [u8] {
        self.layout.token(index).text(self.text)
    }

    pub fn display(&self, index: usize) -> Cow<'a, str> {
        String::from_utf8_lossy(self.spelling(index))
    }

    pub fn intern(&mut self, text: &[u8]) -> Name {
        self.layer.intern(self.store, text)
    }

    /// A draft that covers the word at `index`, and has the name that it spells.
    pub fn named(&mut self, form: Form, index: usize) -> Draft {
        let token = self.layout.token(index);
        let text = self.or_report(literal::name(token, self.text)).unwrap_or_default();
        Draft { name: self.intern(&text), ..Draft::new(form, token.bytes()) }
    }

    /// A statement that declares the word at `index`. The name `_` and the type `_` become null.
    pub fn declare(&mut self, index: usize, flags: u16, r#type: Id, value: Id) -> Draft {
        let statement = match self.spelling(index) {
            b"_" | br#"%"_""# => Draft::new(Form::Statement, self.layout.token(index).bytes()),
            _ => self.named(Form::Statement, index),
        };
        let r#type = if self.is_word(r#type, "_") { Id::NULL } else { r#type };
        Draft { flags, r#type, value, ..statement }
    }

    /// Whether `id` is just this word, with no parentheses.
    pub fn is_word(&self, id: Id, word: &str) -> bool {
        self[id].form == Form::Reference
            && !self[id].is_sealed
            && self.layer.tree(self.store).text(self[id].name) == word.as_bytes()
    }

    /// The source that stands for the `<file:line:column>` at `index`.
    pub fn stated_place(&mut self, index: usize) -> Option<Source> {
        let position = StatedPosition::of(self.spelling(index))?;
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

    /// Records an error after which the statement can still be understood.
    pub fn report(&mut self, error: Error) {
        if !self.has_failed {
            self.errors.push(error);
        }
    }

    pub fn or_report<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.report(error)).ok()
    }

    pub fn error_at(&self, index: usize, message: impl Into<String>) -> Error {
        Error::at(self.layout.token(index), message)
    }
}
