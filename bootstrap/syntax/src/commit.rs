//! Copies a finished tree of drafts into the store, operands first.

use doir_ecs::Store;

use crate::draft::{Drafts, Id};
use crate::grammar::State;
use crate::mistake::Mistake;
use crate::{Form, Layer, Node, Source, Span, Syntax};

/// The tallest tree that later passes, which recurse, have to cope with. Chains of operators or
/// of members make a tree tall with no nesting in its text.
pub(crate) const MAX_HEIGHT: usize = 4000;

pub(crate) fn commit(state: &mut State, root: Id) -> Result<Syntax, Mistake> {
    let State { layer, ref mut store, ref drafts, source, .. } = *state;
    Commit { layer, store, drafts, pending: Vec::new() }.copy(root, source, 0).map_err(|id| {
        let message = format!("this expression is more than {MAX_HEIGHT} operations deep");
        Mistake::new(drafts[id].bytes(), message).help("give some of its parts names")
    })
}

struct Commit<'a> {
    layer: Layer,
    store: &'a mut Store,
    drafts: &'a Drafts,
    /// The finished operands of every node that is under way.
    pending: Vec<Syntax>,
}

impl Commit<'_> {
    #[inline]
    fn copy_optional(&mut self, id: Id, source: Source, depth: usize) -> Result<Syntax, Id> {
        if id.is_null() { Ok(Syntax::NULL) } else { self.copy(id, source, depth) }
    }

    /// Fails with the first draft that lies too deep.
    fn copy(&mut self, id: Id, source: Source, depth: usize) -> Result<Syntax, Id> {
        if depth > MAX_HEIGHT {
            return Err(id);
        }
        let draft = &self.drafts[id];
        let source = draft.place.get().unwrap_or(source);
        let mut node = Node {
            form: draft.form,
            builtin: draft.builtin,
            flags: draft.flags,
            name: draft.name,
            r#type: self.copy_optional(draft.r#type, source, depth + 1)?,
            value: self.copy_optional(draft.value, source, depth + 1)?,
            operands: draft.operands,
        };
        if node.form == Form::Float {
            node.value = Syntax(draft.single);
        } else if !node.holds_bits() {
            let first = self.pending.len();
            for &operand in self.drafts.operands(id) {
                let operand = self.copy_optional(operand, source, depth + 1)?;
                self.pending.push(operand);
            }
            node.operands = self.layer.add_operands(self.store, &self.pending[first..]);
            self.pending.truncate(first);
        }
        let span = Span { source, start: draft.start, end: draft.end };
        let syntax = self.layer.add_node(self.store, node, span);
        if let Some(documentation) = draft.documentation.get() {
            self.layer.documentation.set(self.store, syntax.0, documentation);
        }
        Ok(syntax)
    }
}
