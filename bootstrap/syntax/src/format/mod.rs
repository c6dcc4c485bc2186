//! The formatter. Its style is described in `docs/formatting.md`.
//!
//! A text is read as a list of pieces that keep the author's line breaks. More breaks are added
//! until every line fits, and indentation follows from the breaks alone. So formatted text needs no
//! new break, and formatting it again changes nothing.

mod breaks;
mod piece;
mod read;

use std::{iter::successors, ops::Index};

use self::piece::{INDENT, Piece, Pieces, Role, Start};
use crate::{token::Precedence, *};

impl Layer {
    /// The text of `source`, which must have been parsed without errors, in the standard style.
    /// Gives `None` if that text would parse to another tree, which is a bug in the formatter.
    pub fn format(&self, store: &mut Store, source: Source) -> Option<Vec<u8>> {
        let file = self.tree(store).source(source);
        let mut pieces = read::read(self.tree(store).bytes(file.text));
        pieces.break_lines();
        let text = pieces.print();
        let formatted = self.add_source(store, b"<formatted>", &text, false);
        let root = self.parse(store, formatted).ok()?;
        is_same(self.tree(store), file.root, root).then_some(text)
    }
}

/// Whether two trees differ only in their spans.
fn is_same(tree: Tree, first: Syntax, second: Syntax) -> bool {
    let (left, right) = (tree.node(first), tree.node(second));
    let label = |node: Node, syntax| {
        let bits = node.holds_bits().then(|| (node.bits(), node.value));
        (node.form, node.builtin, node.flags, node.name, bits, tree.documentation(syntax))
    };
    let children = |it: Node, syntax| [&[it.r#type, it.value], tree.operands(syntax)].concat();
    let has_same_children = || {
        let (left, right) = (children(left, first), children(right, second));
        left.len() == right.len() && left.iter().zip(right).all(|(&a, b)| is_same(tree, a, b))
    };
    label(left, first) == label(right, second)
        && (first.is_null() || left.holds_bits() || has_same_children())
}
