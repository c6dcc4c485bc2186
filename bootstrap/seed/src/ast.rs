//! The parsed tree, copied out of the store so that it can be read while other files are loaded.

use crate::*;

pub type Name = &'static str;
pub type Ast = ByAddress<&'static Node>;

/// A [`doir_syntax::Node`], with its name spelled out and its children at hand.
pub struct Node {
    pub syntax: Syntax,
    pub form: Form,
    pub builtin: Builtin,
    flags: u16,
    pub name: Name,
    pub r#type: Ast,
    pub value: Ast,
    pub operands: &'static [Ast],
}

/// Stands for every child that is not there.
pub static MISSING: Node = Node {
    syntax: Syntax::NULL,
    form: Form::None,
    builtin: Builtin::None,
    flags: 0,
    name: "",
    r#type: ByAddress(&MISSING),
    value: ByAddress(&MISSING),
    operands: &[],
};

impl Node {
    pub fn copy(tree: Tree, syntax: Syntax) -> Ast {
        let node @ doir_syntax::Node { form, builtin, flags, .. } = tree.node(syntax);
        if syntax.is_null() {
            return ByAddress(&MISSING);
        }
        let copy = |&child| Node::copy(tree, if node.holds_bits() { Syntax::NULL } else { child });
        let name = tree.display(node.name).into_owned().leak();
        let (r#type, value) = (copy(&node.r#type), copy(&node.value));
        let operands = Vec::from_iter(tree.operands(syntax).iter().map(copy)).leak();
        ByAddress(leak(Node { syntax, form, builtin, flags, name, r#type, value, operands }))
    }

    /// This node, unless it is missing.
    pub fn get(&'static self) -> Option<Ast> {
        (self.form != Form::None).then_some(ByAddress(self))
    }

    pub fn has(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }

    pub fn operand(&self, index: usize) -> Ast {
        self.operands.get(index).copied().unwrap_or(ByAddress(&MISSING))
    }

    pub fn is_range(&self) -> bool {
        matches!(self.builtin, Range | InclusiveRange)
    }

    pub fn is_function(&self) -> bool {
        self.r#type.form == Form::FunctionType
            && matches!(self.value.form, Form::Block | Form::None)
    }

    /// Whether the expression takes its type from its use, as a literal does.
    pub fn is_flexible(&self) -> bool {
        let all = |operands: &[Ast]| operands.iter().all(|operand| operand.is_flexible());
        let is_variant = |node: &Node| node.form == Form::Member && node.value.get().is_none();
        match (self.form, self.builtin) {
            (Form::Integer | Form::Float | Form::Null, _) => true,
            (Form::Block, _) => self.operands.last().is_some_and(|last| last.is_flexible()),
            (Form::Call, Builtin::None) => is_variant(&self.value) || self.value.name == "panic",
            (_, Array | Return | Break | Continue) => true,
            (_, Add | Subtract | Multiply | Divide | Modulus | Negate) => all(self.operands),
            (_, BitwiseAnd | BitwiseOr | BitwiseXor | BitwiseNot) => all(self.operands),
            (_, ShiftLeft | ShiftRight | Arm) => self.operand(0).is_flexible(),
            (_, If | ComptimeIf | Match) => self.operands.get(1..).is_some_and(all),
            _ => is_variant(self),
        }
    }
}
