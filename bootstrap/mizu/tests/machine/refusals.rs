//! What the verifier and the program builder refuse.

use mizu::register::{FRAME, INCOMING};
use mizu::{
    Address, Data, Error, Function, Instruction, Line, Opcode, Program, Relocation, Signature,
    Symbol,
};

use crate::support::*;

fn refusal(function: Function) -> Error {
    let mut program = Program::new();
    let symbol = program.declare("f");
    program.define_function(symbol, function).unwrap_err()
}

#[test]
fn each_rule_is_enforced() {
    use Opcode::*;
    let table = |count| Instruction::with_immediate(JumpTable, 0, A0, count);
    let entry = |target| Instruction { target, ..Instruction::new(TableEntry) };
    let calling = |signature| Instruction::call(Call, Symbol(1), signature);
    let load = |address| Instruction::memory(LoadU8, A0, address);
    let cases: &[(&[Instruction], &str)] = &[
        (&[Instruction { opcode: Opcode::ALL.len() as u16, ..leave() }], "no such opcode"),
        (&[Instruction { b: 1, ..copy(1, 2) }], "does not use"),
        (&[Instruction::with_immediate(AddF64, F0, F0, 1)], "does not use"),
        (&[copy(FRAME, 1)], "read-only"),
        (&[copy(INCOMING, 1)], "read-only"),
        (&[Instruction::binary(FreeAllocated, 0, FRAME, 0)], "read-only"),
        (&[Instruction::binary(JoinThread, 0, INCOMING, 0)], "read-only"),
        (&[Instruction::unary(PointerToRegister, 1, 0)], "read-only"),
        (&[Instruction::with_immediate(FindLabel, 1, 0, 5)], "no such label"),
        (&[Instruction::with_immediate(ForkRelativeImmediate, 1, 0, 2)], "outside the function"),
        (&[Instruction::new(ThreadAddress)], "never declared"),
        (&[Instruction::jump(2)], "outside the function"),
        (&[Instruction::with_immediate(JumpRelativeImmediate, 0, 0, -1)], "outside the function"),
        (&[table(1), entry(1)], "a branch goes to it"),
        (&[call(Symbol(0), 0)], "never declared"),
        (&[call(Symbol(2), 0)], "never declared"),
        (&[load(Address::of(Symbol(2), 0))], "never declared"),
        (&[load(Address { shift: 4, ..Address::default() })], "shifted"),
        (&[Instruction { extra: 1, ..Instruction::unary(StoreU8, 1, 1) }], "stores both"),
        (&[calling(integers(7))], "calling convention"),
        (&[calling(Signature { floats: 9, ..integers(0) })], "calling convention"),
        (&[Instruction::returning(2, 1)], "calling convention"),
        (&[calling(Signature { stack_words: 2, ..integers(6) })], "fit in the frame"),
        (&[Instruction::with_immediate(StackPushImmediate, 0, 0, -8)], "negative"),
        (&[entry(1)], "as many entries"),
        (&[table(2), entry(0)], "as many entries"),
        (&[table(-1)], "as many entries"),
    ];
    for &(code, expected) in cases {
        let code = [code, &[leave()]].concat();
        match refusal(Function { code: &code, frame_size: 8, lines: &[] }) {
            Error::InvalidCode { reason, .. } => assert!(reason.contains(expected), "{reason}"),
            other => panic!("{other}"),
        }
    }
}

#[test]
fn a_refusal_says_where_and_why() {
    let message = |function| refusal(function).to_string();
    let lines = [1, 0].map(|instruction| Line { instruction, position: 0 });
    let (open, closed) = ([leave(), add(1, 2, -3)], [leave()]);
    let valid = Function { code: &closed, ..Function::default() };
    assert_eq!(
        message(Function { code: &open, ..valid }),
        "in `f`, instruction 1 (`add`): execution can run past the end of the function"
    );
    assert_eq!(message(Function::default()), "`f` is invalid: it has no instructions");
    assert!(message(Function { frame_size: u32::MAX, ..valid }).ends_with("larger than 1 GiB"));
    assert!(message(Function { lines: &lines, ..valid }).ends_with("out of order"));
}

#[test]
fn bad_data_and_second_definitions_are_refused() {
    let mut program = Program::new();
    let symbol = program.declare("d");
    let valid = Data { size: 8, alignment: 8, ..Data::default() };
    let outside = [Relocation { offset: 1, symbol, addend: 0 }];
    let dangling = [Relocation { offset: 0, symbol: Symbol(2), addend: 0 }];
    for (data, ending) in [
        (Data { bytes: &[0; 9], ..valid }, "more bytes than its size"),
        (Data { alignment: 0, ..valid }, "up to 4096"),
        (Data { alignment: 8192, ..valid }, "up to 4096"),
        (Data { relocations: &outside, ..valid }, "lies outside it"),
        (Data { relocations: &dangling, ..valid }, "never declared"),
    ] {
        assert!(program.define_data(symbol, data).unwrap_err().to_string().ends_with(ending));
    }
    program.define_data(symbol, valid).unwrap();
    assert_eq!(program.define_host(symbol, "h"), Err(Error::Redefined("d".into())));
    assert_eq!(program.define_host(Symbol(0), "h"), Err(Error::UnknownSymbol(0)));
}

#[test]
fn loaded_code_is_verified_again() {
    /// After the header and the function's name.
    const FIRST_OPCODE: usize = 20;
    let mut program = Program::new();
    let symbol = function(&mut program, "f", 0, &[leave()]);
    let bytes = program.to_bytes().leak();
    bytes[FIRST_OPCODE + 1] = 0xff;
    for machine in machines(&Program::from_bytes(bytes).unwrap()) {
        // SAFETY: nothing runs.
        let result = unsafe { machine.call(symbol, &[]) };
        assert!(matches!(
            result,
            Err(Error::InvalidCode { reason: "there is no such opcode", .. })
        ));
    }
}
