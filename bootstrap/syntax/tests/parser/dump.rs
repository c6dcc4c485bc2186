//! The notation in which the tests give a tree.

use doir_syntax::{Form, Syntax, Tree, flag};

/// Spells a tree as an s-expression.
pub fn dump(tree: Tree, syntax: Syntax) -> String {
    let node = tree.node(syntax);
    let name = tree.display(node.name);
    let mut parts = match node.form {
        Form::None => return "_".into(),
        Form::Integer if node.flags == 0 => return node.bits().to_string(),
        Form::Integer => return format!("(character {})", node.bits()),
        Form::Float => return format!("{:?}", f64::from_bits(node.bits())),
        Form::Boolean => return (node.bits() != 0).to_string(),
        Form::String => return format!("\"{}\"", tree.text(node.name).escape_ascii()),
        Form::Null => return "null".into(),
        Form::Reference => return name.into(),
        Form::Member if node.value.is_null() => return format!(".{name}"),
        Form::Member => return format!("{}.{name}", dump(tree, node.value)),
        Form::Statement => {
            let name = if node.name.is_null() { "_" } else { &name };
            vec![format!("{name}:"), dump(tree, node.r#type), dump(tree, node.value)]
        }
        Form::Call if node.value.is_null() => vec![node.builtin.name().into()],
        Form::Call => vec!["call".into(), dump(tree, node.value)],
        Form::Language => vec!["language".into(), name.into(), dump(tree, node.value)],
        Form::Enumeration | Form::FunctionType => {
            vec![node.form.name().into(), dump(tree, node.r#type)]
        }
        Form::Block | Form::Namespace | Form::Record | Form::Union => {
            vec![node.form.name().into()]
        }
    };
    parts.extend(tree.operands(syntax).iter().map(|&operand| dump(tree, operand)));
    let flags = flag::ALL.iter().filter(|(_, bit)| node.flags & bit != 0);
    parts.extend(flags.map(|(name, _)| format!("#{}", name.to_lowercase())));
    format!("({})", parts.join(" "))
}
