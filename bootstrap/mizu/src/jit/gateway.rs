//! The fixed pieces of x86-64 code through which generated code and C code enter Rust.
//!
//! A gateway saves every register, runs a handler that can read and
//! change them, and restores them. Stubs and thunks are the jumps that lead to gateways.

use super::*;

const MOVE_TO_R11D: [u8; 2] = [0x41, 0xbb];
const JUMP: u8 = 0xe9;

/// The registers that a gateway saves, as they lie on the stack.
#[derive(Clone, Copy)]
#[repr(C)]
struct Saved {
    /// rdi, rsi, rdx, rcx, r8 and r9.
    arguments: [u64; 6],
    others: [u64; 6],
    r11: u64,
    rax: u64,
    vectors: [u64; 16],
    /// The gateway's rbp. There lie its caller's rbp, the return address and the stack words.
    frame: usize,
}

/// The hardware numbers of the general registers in [`Saved`].
const GENERAL_ORDER: [u8; 14] = [7, 6, 2, 1, 8, 9, 10, 3, 12, 13, 14, 15, 11, 0];

/// The addresses of one machine's gateways.
#[derive(Clone, Copy, Default)]
pub(crate) struct Gateways {
    /// Links the symbol in r11, then jumps to it.
    pub link: usize,
    /// Performs the opcode in r11 on `a` in rax, `b` in xmm15 and `c` in xmm14, into rax.
    pub service: usize,
    /// Interprets the routine in r11.
    interpret: usize,
    /// A [`Resume`].
    resume: usize,
}

/// Goes on with a function, given its registers and a copy of its frame that starts with the
/// address to go on at. Returns when that function does.
type Resume = unsafe extern "C" fn(&Saved, *const u8, usize) -> u64;

impl Gateways {
    pub fn assemble(code: &mut Assembler, machine: *const Machine) -> Gateways {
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
        let resume = code.address();
        // The function will restore its first caller's registers, so this one's are kept here.
        dynasm!(code.buffer; push rbp; mov rbp, rsp; push rbx; push r12; push r13; push r14);
        dynasm!(code.buffer; push r15; push rax);
        code.put(0xe8, 5);
        let call = code.here();
        dynasm!(code.buffer; pop r15; pop r15; pop r14; pop r13; pop r12; pop rbx; pop rbp; ret);
        code.land(call);
        dynasm!(code.buffer; push rbp; mov rbp, rsp; mov rax, rdi; mov r11, rsp; sub r11, rdx);
        super::frame::probe(code);
        dynasm!(code.buffer; mov rdi, rsp; mov rcx, rdx; rep movsb);
        slots(RAX).filter(|slot| slot.0 != RAX).for_each(|(to, slot)| code.copy(to, slot));
        dynasm!(code.buffer; xor eax, eax; ret);
        Gateways { link, service, interpret, resume }
    }
}

type Handler = extern "C" fn(&Machine, &mut Saved);

/// Each register, and its place in a [`Saved`] at `base`.
fn slots(base: Place) -> impl Iterator<Item = (Place, Place)> {
    let registers = GENERAL_ORDER.map(Place::general).into_iter().chain((0..16).map(Place::vector));
    registers.zip((0..).step_by(8).map(move |offset| base.at(offset)))
}

fn gateway(code: &mut Assembler, machine: *const Machine, handler: Handler) -> usize {
    let start = code.address();
    dynasm!(code.buffer; push rbp; mov rbp, rsp; sub rsp, size_of::<Saved>() as i32; and rsp, -16);
    slots(RSP).for_each(|(register, slot)| code.copy(slot, register));
    code.copy(RSP.at(std::mem::offset_of!(Saved, frame) as i32), RBP);
    dynasm!(code.buffer; mov rdi, QWORD machine as i64; mov rsi, rsp);
    dynasm!(code.buffer; mov rax, QWORD handler as usize as i64; call rax);
    slots(RSP).for_each(|(register, slot)| code.copy(register, slot));
    dynasm!(code.buffer; leave);
    start
}

extern "C" fn link(machine: &Machine, saved: &mut Saved) {
    let symbol = Symbol(saved.r11 as u32);
    saved.r11 = machine.link_or_fault(|linker| linker.entry(symbol)) as u64;
}

extern "C" fn serve(machine: &Machine, saved: &mut Saved) {
    let operation = Opcode::ALL[saved.r11 as usize].operation();
    let [.., c, b] = saved.vectors;
    let argument = |index: usize| match index.checked_sub(saved.arguments.len()) {
        None => saved.arguments[index],
        Some(vector) => saved.vectors[vector],
    };
    saved.rax = match operation {
        ForkRelative | ForkComputed(_) => fork(machine, *saved),
        _ => service::perform(machine, operation, [saved.rax, b, c], &argument),
    };
}

/// Starts a thread that returns from this gateway too, in a copy of the caller's frame.
fn fork(machine: &Machine, saved: Saved) -> u64 {
    let (resume, start) = (machine.lock().layout.gateways.resume, saved.frame + 8);
    // SAFETY: the frame reaches from the return address up to the caller's rbp.
    let frame = unsafe {
        let end = *(saved.frame as *const usize);
        std::slice::from_raw_parts(start as *const u8, end.saturating_sub(start)).to_vec()
    };
    // SAFETY: this is that gateway's type, and the thread keeps the machine alive.
    machine.spawn(move || unsafe {
        std::mem::transmute::<usize, Resume>(resume)(&saved, frame.as_ptr(), frame.len())
    })
}

extern "C" fn interpret(machine: &Machine, saved: &mut Saved) {
    const RDX: usize = 2;
    let (floats, incoming) = (std::array::from_fn(|at| saved.vectors[at]), saved.frame as u64 + 16);
    let mut words = Words { integers: saved.arguments, floats, incoming, is_extended: false };
    // SAFETY: only a thunk comes here, with a routine that lives as long as the machine.
    unsafe { interpreter::run(machine, &*(saved.r11 as *const Routine), &mut words, None) };
    [saved.rax, saved.arguments[RDX], ..] = words.integers;
    [saved.vectors[0], saved.vectors[1], ..] = words.floats;
    saved.r11 = words.is_extended.into();
}

/// The code of a new stub at `address`: `mov r11d, symbol; jmp link`.
pub(crate) fn stub(address: usize, symbol: Symbol, gateways: Gateways) -> [u8; 11] {
    let mut code = [JUMP; 11];
    code[..2].copy_from_slice(&MOVE_TO_R11D);
    code[2..6].copy_from_slice(&symbol.0.to_le_bytes());
    code[7..].copy_from_slice(&((gateways.link - (address + 11)) as u32).to_le_bytes());
    code
}

/// The first word of the same stub once it jumps to `entry`. The old jump stays whole, for a
/// thread that is just about to take it.
pub(super) fn linked_stub(address: usize, entry: usize, gateways: Gateways) -> u64 {
    let mut code = stub(address, Symbol(0), gateways);
    code[0] = JUMP;
    code[1..5].copy_from_slice(&((entry - (address + 5)) as u32).to_le_bytes());
    bytemuck::pod_read_unaligned(&code[..8])
}

/// Jumps to native code at any distance, or enters the interpreter.
pub(crate) fn thunk(mut code: Assembler, callee: Callee, gateways: Gateways) -> Assembler {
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
    code
}
