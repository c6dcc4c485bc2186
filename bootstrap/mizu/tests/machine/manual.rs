//! The text that people read: the disassembly, and the manual's reference, which is made from the
//! instruction table. `UPDATE_GOLDENFILES=1` rewrites the reference.

use std::io::Write;
use std::path::Path;

use mizu::register::FRAME;
use mizu::{
    Address, Data, Function, Instruction, InstructionSet, Line, Opcode, Operand, Program,
    Relocation,
};

use crate::support::*;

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
    for set in [Core, Float, Unsafe, Compiler] {
        writeln!(page, "\n### {set:?}\n\n| name | operands | meaning |\n| --- | --- | --- |")
            .unwrap();
        for opcode in Opcode::ALL.iter().filter(|opcode| opcode.set() == set) {
            let operands: Vec<_> = opcode.shape().operands().iter().map(spelling).collect();
            let (name, operands) = (opcode.name(), operands.join(", "));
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

#[test]
fn a_program_disassembles() {
    let mut program = Program::new();
    let (sine, table) = (foreign(&mut program, "sin", "m"), program.declare("table"));
    let relocations = &[Relocation { offset: 8, symbol: sine, addend: -1 }];
    let data = Data { bytes: b"a\n", size: 16, alignment: 8, writable: true, relocations };
    program.define_data(table, data).unwrap();
    let code = &[
        Instruction::constant(1, 1 << 40),
        Instruction::memory(
            Opcode::LoadI8,
            2,
            Address { index: 1, shift: 2, ..Address::of(table, 4) },
        ),
        Instruction { extra: 7, ..Instruction::memory(Opcode::StoreU8, 0, Address::at(FRAME, 0)) },
        Instruction::branch(Opcode::BranchIfLess32, 1, 2, -1, 0),
        call(sine, 2),
        leave(),
    ];
    let (main, lines) = (program.declare("main"), &[Line { instruction: 4, position: 9 }]);
    program.define_function(main, Function { code, frame_size: 8, lines }).unwrap();
    host(&mut program, "print");
    program.declare("later");
    let expected = r#"@1 "sin" = foreign "sin", library "m"
@2 "table" = variable, size 16, alignment 8
    bytes "a\n"
    relocation 8, @1 - 1
@3 "main" = function, frame 8
    #0 load_constant x1, 0x10000000000
    #1 load_i8 x2, [@2 + (x1 << 2) + 4] // table
    #2 store_u8 7, [frame]
    #3 branch_if_less_32 x1, x2 - 1, #0
    position 9
    #4 call @1, arguments(2, 0, 0), results(1, 0) // sin
    #5 return results(1, 0)
@4 "print" = host "print"
@5 "later" = declared
"#;
    assert_eq!(program.to_string(), expected);
}
