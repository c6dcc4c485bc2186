//! The nodes of a file while it is being parsed.
//!
//! A position or a trailing block changes nodes that were made earlier, and
//! entities cannot be taken back. So nodes are drafted here and enter the store when all is known.

use crate::*;

/// The tallest tree that later passes, which recurse, have to cope with. Chains of operators or
/// of members make a tree tall with no nesting in its text.
const MAX_HEIGHT: usize = 25_000;

crate::declare::id!(Id: "A draft's place in [`State::drafts`].");

/// A [`Node`] to be, with its span.
#[derive(Default)]
pub struct Draft {
    pub form: Form,
    pub builtin: Builtin,
    pub flags: u16,
    pub name: Name,
    pub r#type: Id,
    pub value: Id,
    pub operands: Vec<Id>,
    pub bits: u64,
    pub bytes: Range<u32>,
    /// The place that a `<file:line:column>` stated for this draft and all below it.
    pub place: Source,
    pub documentation: Name,
    /// It is in parentheses or ends in a trailing block, so no rule may reinterpret or extend it.
    pub is_sealed: bool,
}

impl Draft {
    pub fn new(form: Form, bytes: Range<u32>) -> Draft {
        Draft { form, bytes, ..Draft::default() }
    }

    /// Whether this calls a value, as opposed to a builtin.
    pub fn is_ordinary_call(&self) -> bool {
        self.form == Form::Call && self.builtin == Builtin::None
    }
}

impl State<'_> {
    pub fn add(&mut self, draft: Draft) -> Id {
        self.drafts.push(draft);
        Id(self.drafts.len() as u32 - 1)
    }

    /// A draft that covers what has just been matched.
    pub fn draft(&self, form: Form) -> Draft {
        Draft::new(form, self.matched.clone())
    }

    pub fn call(&mut self, builtin: Builtin, operands: impl Into<Vec<Id>>) -> Id {
        self.add(Draft { builtin, operands: operands.into(), ..self.draft(Form::Call) })
    }

    /// A block that holds only `statement`.
    pub fn block_of(&mut self, statement: Id) -> Id {
        let block = Draft::new(Form::Block, self[statement].bytes.clone());
        self.add(Draft { operands: vec![statement], ..block })
    }

    pub fn as_block(&mut self, statement: Id) -> Id {
        if self[statement].form == Form::Block { statement } else { self.block_of(statement) }
    }

    /// Moves a finished tree into the store, operands first.
    pub fn commit(&mut self, id: Id, source: Source, depth: usize) -> Result<Syntax, Error> {
        if id.is_null() {
            return Ok(Syntax::NULL);
        }
        let draft @ Draft { form, builtin, flags, name, .. } = std::mem::take(&mut self[id]);
        if depth > MAX_HEIGHT {
            let message = format!("this expression is more than {MAX_HEIGHT} operations deep");
            return Err(Error::new(draft.bytes, message).help("give some of its parts names"));
        }
        let source = draft.place.get().unwrap_or(source);
        let mut node = Node { form, builtin, flags, name, ..Node::default() };
        if node.holds_bits() {
            node.value = Syntax(draft.value.0);
            node.operands = Extent { first: draft.bits as u32, count: (draft.bits >> 32) as u32 };
        } else {
            let mut commit = |&child: &Id| self.commit(child, source, depth + 1);
            (node.r#type, node.value) = (commit(&draft.r#type)?, commit(&draft.value)?);
            let operands: Vec<_> = draft.operands.iter().map(commit).collect::<Result<_, _>>()?;
            let first = self.layer.operands.extend(self.store, &operands);
            let count = operands.len() as u32;
            node.operands = if count == 0 { Extent::default() } else { Extent { first, count } };
        }
        let span = Span { source, start: draft.bytes.start, end: draft.bytes.end };
        let entity = self.store.create();
        self.layer.nodes.set(self.store, entity, bytemuck::cast(node));
        self.layer.spans.set(self.store, entity, bytemuck::cast(span));
        if !draft.documentation.is_null() {
            self.layer.documentation.set(self.store, entity, draft.documentation);
        }
        Ok(Syntax(entity))
    }
}

impl ops::Index<Id> for State<'_> {
    type Output = Draft;

    fn index(&self, id: Id) -> &Draft {
        &self.drafts[id.0 as usize]
    }
}

impl ops::IndexMut<Id> for State<'_> {
    fn index_mut(&mut self, id: Id) -> &mut Draft {
        &mut self.drafts[id.0 as usize]
    }
}
