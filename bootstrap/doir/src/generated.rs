//! The modules under `bootstrap/`, which are spelled from the binary's own tables.

use crate::*;

type Generator = fn() -> String;

/// The library name of each generated module, and what gives its text.
pub const MODULES: [(&str, Generator); 3] = [
    ("bootstrap/host.doir", host::module_text),
    ("bootstrap/mizu.doir", mizu_text),
    ("bootstrap/syntax.doir", doir_syntax::module_text),
];

fn mizu_text() -> String {
    let names = list(Opcode::ALL, |it| it.name().into());
    let snake_case = |variant: &dyn Debug| format!("{variant:?}").to_snake_case();
    let variant = |it: &dyn Debug| format!(".{}", snake_case(it));
    let operands_of = |it: &Shape| format!("[{}]", list(it.operands(), |it| variant(it)));
    let operands = Shape::ALL.iter().flat_map(|it| it.operands()).map(|it| snake_case(it));
    let operands = Vec::from_iter(BTreeSet::from_iter(operands)).join(", ");
    let table = |name, element, items| format!("export {name} : []{element} = [{items}]");
    let registers = register::CONSTANTS.iter().map(|(name, n)| format!("export {name} := {n}\n"));
    let parts = [
        host::respell(host::MIZU_RECORDS),
        format!("export Opcode := enum(u16) {{ {names} }}"),
        format!("export Shape := enum(u8) {{ {} }}", list(Shape::ALL, |it| snake_case(it))),
        format!("export Operand := enum(u8) {{ {operands} }}"),
        table("opcode_names", "str", list(Opcode::ALL, |it| format!("{:?}", it.name()))),
        table("opcode_mnemonics", "str", list(Opcode::ALL, |it| format!("{:?}", it.mnemonic()))),
        table("opcode_shapes", "Shape", list(Opcode::ALL, |it| variant(&it.shape()))),
        table("shape_operands", "[]Operand", list(Shape::ALL, operands_of)),
        format!("export register : namespace = {{\n{}}}\n", String::from_iter(registers)),
    ];
    parts.join("\n")
}

fn list<T>(items: &[T], spell: impl Fn(&T) -> String) -> String {
    Vec::from_iter(items.iter().map(spell)).join(", ")
}
