//! The modules under `bootstrap/`, which are spelled from the binary's own tables.

use std::path::Path;

use mizu::{Instruction, Line, Opcode, Relocation, Shape, register};

use crate::host::{self, Declare};

type Generator = fn() -> String;

/// The library name of each generated module, and what gives its text.
pub const MODULES: [(&str, Generator); 3] = [
    ("bootstrap/host.doir", host::module_text),
    ("bootstrap/mizu.doir", mizu_text),
    ("bootstrap/syntax.doir", doir_syntax::module_text),
];

/// The text of the generated module with this library name, if there is one.
pub fn module_text(name: &Path) -> Option<String> {
    MODULES.iter().find(|(known, _)| name == *known).map(|(_, text)| text())
}

fn mizu_text() -> String {
    let opcodes = || Opcode::ALL.iter();
    let shapes = || Shape::ALL.iter();
    let opcode_count = Opcode::ALL.len();
    let parts = [
        Instruction::declaration(),
        Line::declaration(),
        Relocation::declaration(),
        "/// What an instruction does.\nexport Opcode := enum(u16) {\n".into(),
        lines(opcodes().map(|opcode| [opcode.name(), ","])),
        "}\n/// Which fields an instruction uses.\nexport Shape := enum(u8) {\n".into(),
        lines(shapes().map(|shape| [shape.name(), ","])),
        format!("}}\n/// By `Opcode`.\nexport opcode_names : [{opcode_count}]str = [\n"),
        lines(opcodes().map(|opcode| ["\"", opcode.name(), "\","])),
        format!("]\n/// By `Opcode`.\nexport opcode_shapes : [{opcode_count}]Shape = [\n"),
        lines(opcodes().map(|opcode| ["Shape.", opcode.shape().name(), ","])),
        "]\n/// The special registers and the ranges.\nexport register : namespace = {\n".into(),
        register::CONSTANTS.iter().map(|(name, n)| format!("    export {name} := {n}\n")).collect(),
        "}\n".into(),
    ];
    parts.concat()
}

/// Indents each line, which is given in pieces.
fn lines<const PIECES: usize>(lines: impl Iterator<Item = [&'static str; PIECES]>) -> String {
    lines.flat_map(|pieces| ["    "].into_iter().chain(pieces).chain(["\n"])).collect()
}
