//! The nodes of a file while it is being parsed.
//!
//! A position, a trailing block or a folded register changes nodes that were made earlier, and
//! entities cannot be taken back. So nodes are drafted here and enter the store when all is known.

use std::ops::{Index, IndexMut, Range};

use crate::{Builtin, Extent, Form, Name, Source};

/// A run of the text.
pub(crate) type Bytes = Range<u32>;

/// A draft's place in [`Drafts`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Id(u32);

impl Id {
    pub const NULL: Id = Id(0);

    pub fn is_null(self) -> bool {
        self == Id::NULL
    }
}

/// A [`Node`](crate::Node) to be, with its span.
#[derive(Clone, Copy, Default)]
pub(crate) struct Draft {
    pub form: Form,
    pub builtin: Builtin,
    pub flags: u16,
    pub name: Name,
    pub r#type: Id,
    pub value: Id,
    /// A run of [`Drafts::operands`], or a literal's bits.
    pub operands: Extent,
    /// A float's bits as an `f32`.
    pub single: u32,
    pub start: u32,
    pub end: u32,
    /// The place that a `<file:line:column>` stated for this draft and all below it.
    pub place: Source,
    pub documentation: Name,
    /// It is in parentheses or ends in a trailing block, so no rule may reinterpret or extend it.
    pub is_sealed: bool,
}

impl Draft {
    #[inline]
    pub fn new(form: Form, bytes: Bytes) -> Draft {
        Draft { form, start: bytes.start, end: bytes.end, ..Draft::default() }
    }

    pub fn with_bits(self, bits: u64) -> Draft {
        let operands = Extent { first: bits as u32, count: (bits >> u32::BITS) as u32 };
        Draft { operands, ..self }
    }

    pub fn bytes(&self) -> Bytes {
        self.start..self.end
    }

    /// Whether this calls a value, as opposed to a builtin.
    pub fn is_ordinary_call(&self) -> bool {
        self.form == Form::Call && self.builtin == Builtin::None
    }
}

pub(crate) struct Drafts {
    drafts: Vec<Draft>,
    operands: Vec<Id>,
}

impl Drafts {
    pub fn with_capacity(capacity: usize) -> Drafts {
        let mut drafts = Vec::with_capacity(capacity);
        drafts.push(Draft::default());
        Drafts { drafts, operands: Vec::with_capacity(capacity) }
    }

    #[inline]
    pub fn add(&mut self, draft: Draft) -> Id {
        self.drafts.push(draft);
        Id(self.drafts.len() as u32 - 1)
    }

    #[inline]
    pub fn add_with(&mut self, draft: Draft, operands: &[Id]) -> Id {
        let id = self.add(draft);
        self.set_operands(id, operands);
        id
    }

    /// A call of a builtin.
    pub fn call(&mut self, builtin: Builtin, operands: &[Id], bytes: Bytes) -> Id {
        self.add_with(Draft { builtin, ..Draft::new(Form::Call, bytes) }, operands)
    }

    /// A block that holds only `statement`.
    pub fn block_of(&mut self, statement: Id) -> Id {
        self.add_with(Draft::new(Form::Block, self[statement].bytes()), &[statement])
    }

    /// `statement` itself if it is a block, and otherwise a block that holds it.
    pub fn as_block(&mut self, statement: Id) -> Id {
        if self[statement].form == Form::Block { statement } else { self.block_of(statement) }
    }

    pub fn operands(&self, id: Id) -> &[Id] {
        &self.operands[self[id].operands.range()]
    }

    #[inline]
    pub fn set_operands(&mut self, id: Id, operands: &[Id]) {
        let first = self.operands.len() as u32;
        self[id].operands = Extent { first, count: operands.len() as u32 };
        self.operands.extend_from_slice(operands);
    }
}

impl Index<Id> for Drafts {
    type Output = Draft;

    #[inline]
    fn index(&self, id: Id) -> &Draft {
        &self.drafts[id.0 as usize]
    }
}

impl IndexMut<Id> for Drafts {
    #[inline]
    fn index_mut(&mut self, id: Id) -> &mut Draft {
        &mut self.drafts[id.0 as usize]
    }
}
