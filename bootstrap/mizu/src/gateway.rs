//! The fixed pieces of x86-64 code through which generated code and C code enter Rust.
//!
//! A gateway saves every register that a call may destroy, runs a handler that can read and
//! change them, and restores them. Stubs and thunks are the jumps that lead to gateways.

use dynasmrt::{DynasmApi, dynasm};

use crate::fault;
use crate::interpreter::{self, Callee, Routine};
use crate::jit::assembler::{Assembler, EQUAL, Place, RSP};
use crate::machine::Shared;
use crate::{Opcode, Symbol, service};

/// The registers that a gateway saves, as they lie on the stack.
#[repr(C, align(16))]
pub(crate) struct Saved {
    /// rdi, rsi, rdx, rcx, r8 and r9.
    pub arguments: [u64; 6],
    r10: u64,
    pub rax: u64,
    pub r11: u64,
    pub vectors: [u64; 16],
}

/// The hardware numbers of the general registers in [`Saved`].
const GENERAL_ORDER: [u8; 9] = [7, 6, 2, 1, 8, 9, 10, 0, 11];

/// The addresses of one machine's gateways.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gateways {
    /// Links the symbol in r11, then jumps to it.
    pub link: usize,
    /// Performs the opcode in r11 on `a` in rax, `b` in xmm15 and `c` in xmm14, into rax.
    pub service: usize,
    /// Interprets the routine in r11.
    pub interpret: usize,
}

impl Gateways {
    pub fn assemble(code: &mut Assembler, machine: *const Shared) -> Gateways {
        let link = gateway(code, machine, link);
        dynasm!(code.buffer; jmp r11);
        let service = gateway(code, machine, serve);
        dynasm!(code.buffer; ret);
        let interpret = gateway(code, machine, interpret);
        // r11 says whether the result is a `long double`.
        dynasm!(code.buffer; test r11, r11);
        let plain = code.jump(Some(EQUAL));
        code.return_extended();
        code.land(plain);
        dynasm!(code.buffer; ret);
        Gateways { link, service, interpret }
    }
}

type Handler = extern "C" fn(&Shared, &mut Saved);

fn gateway(code: &mut Assembler, machine: *const Shared, handler: Handler) -> usize {
    let start = code.address();
    let registers = GENERAL_ORDER.map(Place::general).into_iter().chain((0..16).map(Place::vector));
    let slots = registers.zip((0..).step_by(8).map(|offset| RSP.at(offset)));
    dynasm!(code.buffer; push rbp; mov rbp, rsp; sub rsp, size_of::<Saved>() as i32);
    slots.clone().for_each(|(register, slot)| code.copy(slot, register));
    dynasm!(code.buffer; mov rdi, QWORD machine as i64; mov rsi, rsp);
    dynasm!(code.buffer; mov rax, QWORD handler as usize as i64; call rax);
    slots.for_each(|(register, slot)| code.copy(register, slot));
    dynasm!(code.buffer; leave);
    start
}

extern "C" fn link(machine: &Shared, saved: &mut Saved) {
    let symbol = Symbol(saved.r11 as u32);
    saved.r11 = machine.link_or_fault(|linker| linker.entry(symbol)) as u64;
}

extern "C" fn serve(machine: &Shared, saved: &mut Saved) {
    let operation = Opcode::ALL[saved.r11 as usize].operation();
    let [.., c, b] = saved.vectors;
    saved.rax = service::perform(machine, operation, saved.rax, b, c);
}

extern "C" fn interpret(machine: &Shared, saved: &mut Saved) {
    // Above the saved registers lie rbp and the return address, then the caller's stack words.
    let incoming = &raw const *saved as u64 + size_of::<Saved>() as u64 + 16;
    let routine = saved.r11 as *const Routine;
    // SAFETY: only a thunk comes here, with a routine that lives as long as the machine.
    fault::interruptible(true, || unsafe { interpreter::run(machine, &*routine, saved, incoming) });
}

/// A stub is a function's stable address. It starts as `mov r11d, symbol; jmp link`, and its
/// first word becomes a jump to the function's code. Its last word is for the interpreter.
pub(crate) mod stub {
    use crate::Symbol;

    pub const SIZE: u32 = 24;
    pub const ALIGNMENT: u32 = 8;
    /// The offset of the word that holds an encoded [`crate::interpreter::Callee`].
    pub const CALLEE: u32 = 16;

    const MOVE_TO_R11D: [u8; 2] = [0x41, 0xbb];
    const JUMP: u8 = 0xe9;

    /// The code of a stub at `address` that leads to the gateway at `link`.
    pub fn unlinked(address: usize, symbol: Symbol, link: usize) -> [u8; 11] {
        let mut code = [JUMP; 11];
        code[..2].copy_from_slice(&MOVE_TO_R11D);
        code[2..6].copy_from_slice(&symbol.0.to_le_bytes());
        code[7..].copy_from_slice(&((link - (address + 11)) as u32).to_le_bytes());
        code
    }

    /// The first word of the same stub once it leads to `entry`. The old jump stays whole, for a
    /// thread that is just about to take it.
    pub fn linked(address: usize, entry: usize, link: usize) -> u64 {
        let mut code = unlinked(address, Symbol(0), link);
        code[0] = JUMP;
        code[1..5].copy_from_slice(&((entry - (address + 5)) as u32).to_le_bytes());
        bytemuck::pod_read_unaligned(&code[..8])
    }
}

/// Jumps to native code at any distance, or enters the interpreter.
pub(crate) fn thunk(code: &mut Assembler, callee: Callee, gateways: Gateways) {
    match callee {
        Callee::Native(function) => {
            dynasm!(code.buffer; mov r11, QWORD function as i64; jmp r11)
        }
        Callee::Routine(routine) => {
            dynasm!(code.buffer; mov r11, QWORD routine as i64);
            code.jump_to(None, gateways.interpret);
        }
        Callee::Unlinked => {}
    }
}
