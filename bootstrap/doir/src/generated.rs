//! The modules under `bootstrap/`, which are spelled from the binary's own tables.

use mizu::{Opcode, Shape, register};

use crate::host;

type Generator = fn() -> String;

/// The library name of each generated module, and what gives its text.
pub const MODULES: [(&str, Generator); 3] = [
    ("bootstrap/host.doir", host::module_text),
    ("bootstrap/mizu.doir", mizu_text),
    ("bootstrap/syntax.doir", doir_syntax::module_text),
];

fn mizu_text() -> String {
    let opcodes = Vec::from_iter(Opcode::ALL.iter().map(|opcode| opcode.name()));
    let shapes = Vec::from_iter(Shape::ALL.iter().map(|shape| shape.name()));
    let shape_of_each = Vec::from_iter(Opcode::ALL.iter().map(|opcode| opcode.shape().name()));
    let (count, shape_of_each) = (opcodes.len(), shape_of_each.join(", Shape."));
    let registers = register::CONSTANTS.iter().map(|(name, n)| format!("export {name} := {n}\n"));
    let parts = [
        host::respell(host::MIZU_RECORDS),
        format!("export Opcode := enum(u16) {{ {} }}", opcodes.join(", ")),
        format!("export Shape := enum(u8) {{ {} }}", shapes.join(", ")),
        format!("export opcode_names : [{count}]str = [\"{}\"]", opcodes.join("\", \"")),
        format!("export opcode_shapes : [{count}]Shape = [Shape.{shape_of_each}]"),
        format!("export register : namespace = {{\n{}}}\n", String::from_iter(registers)),
    ];
    parts.join("\n")
}
