//! The manual's reference, which is made from the instruction table. `UPDATE_GOLDENFILES=1`
//! rewrites it.

use std::io::Write;
use std::path::Path;

use mizu::{InstructionSet, Opcode, Operand};

const REFERENCE_STARTS: &str = "\n### Core\n";

fn spelling(operand: &Operand) -> &'static str {
    match operand {
        Operand::Out | Operand::OutRead => "out",
        Operand::A | Operand::AWritten => "a",
        Operand::B => "b",
        Operand::BPlusImmediate => "b+",
        Operand::C => "c",
        Operand::Immediate => "immediate",
        Operand::Constant => "constant",
        Operand::Address => "address",
        Operand::Stored => "value",
        Operand::Target => "target",
        Operand::Offset => "offset",
        Operand::Symbol => "symbol",
        Operand::Arguments => "arguments",
        Operand::Results => "results",
    }
}

#[test]
fn the_reference_is_up_to_date() {
    use InstructionSet::*;
    let docs = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs");
    let manual = std::fs::read_to_string(docs.join("mizu.md")).unwrap();
    let mut mint = goldenfile::Mint::new(&docs);
    let mut page = mint.new_goldenfile("mizu.md").unwrap();
    write!(page, "{}", manual.split_once(REFERENCE_STARTS).unwrap().0).unwrap();
    for set in [Core, Float, Unsafe, Parallel, Foreign, Compiler] {
        writeln!(page, "\n### {set:?}\n\n| name | operands | meaning |\n| --- | --- | --- |")
            .unwrap();
        for opcode in Opcode::ALL.iter().filter(|opcode| opcode.set() == set) {
            let operands: Vec<_> = opcode.shape().operands().iter().map(spelling).collect();
            let (name, operands) = (opcode.mnemonic(), operands.join(", "));
            writeln!(page, "| `{name}` | {operands} | {} |", opcode.description()).unwrap();
        }
    }
}

#[test]
fn names_and_operations_are_unique() {
    for (index, &opcode) in Opcode::ALL.iter().enumerate() {
        assert_eq!(Opcode::of(opcode.operation()), Some(opcode));
        assert!(Opcode::ALL[..index].iter().all(|other| other.name() != opcode.name()));
    }
}
