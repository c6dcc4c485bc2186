//! The interpreter's loop.
//!
//! [`Interpreter::perform`] says once what each operation does. The loop has an arm for each row
//! of the instruction table, into which it is inlined with that row's operation as a constant.

use std::sync::atomic::{AtomicU64, Ordering, compiler_fence};

use super::activation::*;
use super::decode::{Routine, Step};
use super::{Callee, INNERMOST, STACK_SIZE, native, stack_start};
use crate::arena::Region;
use crate::fault::{self, FaultKind};
use crate::gateway::{Saved, stub};
use crate::machine::Shared;
use crate::operation::{Access, Operation::*};
use crate::table::with_instruction_table;
use crate::{Instruction, Opcode, Operand, Operation, arithmetic, service};

struct Interpreter<'a> {
    machine: &'a Shared,
    /// The lowest address of the stack.
    limit: usize,
    /// The activation that stands for the native caller. Returning to it ends the loop.
    entry: Activation,
    activation: Activation,
    next: *const Step,
}

/// Runs `routine` for a native caller, with the arguments in `saved` and at `incoming`, and
/// leaves the results in `saved`.
///
/// # Safety
///
/// `routine` must belong to `machine`, and the program must be sound. The rest of this file
/// relies on that, and on the verifier, which keeps every step inside its routine.
pub(crate) unsafe fn run(machine: &Shared, routine: &Routine, saved: &mut Saved, incoming: u64) {
    let (limit, outer) = (stack_start(), Activation(INNERMOST.get()));
    let entry = Activation(if outer.0 == 0 { limit + STACK_SIZE } else { outer.outgoing() });
    let bottom = entry.0.wrapping_add_signed(LAST_FIXED.into()) & !15;
    if bottom < limit {
        overflow();
    }
    entry.set(CALLER, outer.0 as u64);
    entry.set(ROUTINE, 0);
    entry.set(FRAME, bottom as u64);
    (0..6).for_each(|index| entry.set(integer(index), saved.arguments[index]));
    (0..8).for_each(|index| entry.set(float(index), saved.vectors[index]));

    let next = std::ptr::null();
    let mut interpreter = Interpreter { machine, limit, entry, activation: entry, next };
    interpreter.enter(routine, 6, 8);
    interpreter.activation.set(INCOMING, incoming);
    macro_rules! dispatch {
        ($($set:ident $opcode:ident $name:ident: $operation:expr, $text:literal;)*) => {
            loop {
                // SAFETY: see above.
                let step = unsafe { &*interpreter.next };
                match step.opcode {
                    $(Opcode::$opcode => {
                        if !interpreter.perform(const { Opcode::$opcode.operation() }, step) {
                            break step;
                        }
                    })*
                }
            }
        };
    }
    let last = with_instruction_table!(dispatch);

    INNERMOST.set(outer.0);
    saved.r11 = (last.extra == Instruction::EXTENDED).into();
    const RDX: usize = 2;
    (saved.rax, saved.arguments[RDX]) = (entry.get(integer(0)), entry.get(integer(1)));
    (0..2).for_each(|index| saved.vectors[index] = entry.get(float(index)));
}

impl Interpreter<'_> {
    /// Performs `step` and moves on. False once the outermost function has returned.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn perform(&mut self, operation: Operation, step: &Step) -> bool {
        let activation = self.activation;
        let (a, b) = (|| activation.get(step.a), || activation.get(step.b));
        let second = || b().wrapping_add(step.immediate);
        let result = match operation {
            LoadConstant => step.immediate,
            LoadUpperImmediate => step.immediate << 32 | u64::from(activation.get(step.out) as u32),
            Binary(..) => {
                operation.evaluate(a(), second()).unwrap_or_else(|| fail(activation, step))
            }
            SetIf(..) => compute(operation, a(), second()),
            Select(width) => {
                let holds = arithmetic::unsigned(width, activation.get(step.c)) != 0;
                std::hint::select_unpredictable(holds, a(), b())
            }

            LoadAddress => self.address(step),
            // SAFETY: the program is sound.
            Load(access) => unsafe { load(access, self.address(step)) },
            Store(access) => {
                let value = activation.get(step.out).wrapping_add_signed(step.extra.into());
                // SAFETY: the program is sound.
                unsafe { store(access, self.address(step), value) };
                return self.advance(1);
            }
            StackPush | StackPushImmediate => {
                let frame = activation.get(FRAME).saturating_sub(a() + step.immediate);
                if frame < self.limit as u64 {
                    fail(activation, step);
                }
                activation.set(FRAME, frame);
                return self.advance(1);
            }
            StackPop | StackPopImmediate => {
                activation.set(FRAME, activation.get(FRAME).wrapping_add(a() + step.immediate));
                return self.advance(1);
            }

            Jump | TableEntry => return self.branch(step, true),
            Branch(..) => return self.branch(step, compute(operation, a(), second()) != 0),
            FloatBranch(..) => return self.branch(step, compute(operation, a(), b()) != 0),
            JumpTable => return self.advance(1 + a().min(step.immediate) as isize),
            Call | TailCall => return self.call(step, step.immediate, operation),
            CallRegister | TailCallRegister => return self.call(step, a(), operation),
            Return => return self.leave(step),
            Unreachable => fail(activation, step),

            FloatBinary(..) | FloatSetIf(..) => compute(operation, a(), b()),
            Move | Extend(_) | Unary(..) | FloatUnary(..) | FloatTest(..) | ToFloat(..)
            | FromFloat(..) | ResizeFloat(_) => compute(operation, a(), 0),
            _ => {
                delegate(self.machine, activation, step);
                return self.advance(1);
            }
        };
        activation.set(step.out, result);
        self.advance(1)
    }

    fn advance(&mut self, steps: isize) -> bool {
        self.next = self.next.wrapping_offset(steps);
        true
    }

    #[inline(always)]
    fn branch(&mut self, step: &Step, is_taken: bool) -> bool {
        if is_taken {
            // Besides placing a time-out, this store keeps the branch from becoming a
            // conditional move, which the processor could not predict.
            note(self.activation, step);
            return self.advance(step.target as isize);
        }
        self.advance(1)
    }

    #[inline(always)]
    fn address(&self, step: &Step) -> u64 {
        note(self.activation, step);
        let index = self.activation.get(step.b) << (step.c & 3);
        let address = self.activation.get(step.a).wrapping_add(index).wrapping_add(step.immediate);
        match step.target {
            0 => address,
            _ => address.wrapping_add(late_address(self.machine, step)),
        }
    }

    #[inline(always)]
    fn call(&mut self, step: &Step, address: u64, operation: Operation) -> bool {
        let activation = self.activation;
        let offset = address.wrapping_sub(self.machine.base as u64);
        let is_stub =
            matches!(operation, Call | TailCall) || offset < Region::Stubs.bounds().end.into();
        let is_tail = matches!(operation, TailCall | TailCallRegister);
        note(activation, step);
        match if is_stub { follow_stub(address) } else { Callee::Native(address as usize) } {
            // The same step is then performed again.
            Callee::Unlinked => link(self.machine, address),
            Callee::Routine(routine) if is_tail => self.start(activation, routine),
            Callee::Routine(routine) => self.enter(routine, step.b as usize, step.c as usize),
            Callee::Native(function) => {
                let stack =
                    if is_tail { activation.get(INCOMING) as usize } else { activation.outgoing() };
                // SAFETY: the program is sound.
                let call = move || unsafe { native::call(function, step, activation, stack) };
                fault::interruptible(false, call);
                return if is_tail { self.leave(step) } else { self.advance(1) };
            }
        }
        true
    }

    /// Starts `routine` in `activation`, if there is room for it.
    #[inline(always)]
    fn start(&mut self, activation: Activation, routine: *const Routine) {
        // SAFETY: a routine lives as long as its machine.
        let Routine { size, steps, .. } = unsafe { &*routine };
        if activation.0 < self.limit + size {
            overflow();
        }
        activation.set(FRAME, (activation.0 - size) as u64);
        activation.set(ROUTINE, routine as u64);
        self.next = steps.as_ptr();
    }

    #[inline(always)]
    fn enter(&mut self, routine: *const Routine, integers: usize, floats: usize) {
        let (caller, callee) = (self.activation, Activation(self.activation.outgoing()));
        self.start(callee, routine);
        callee.set(ZERO, 0);
        callee.set(INCOMING, callee.0 as u64);
        callee.set(CALLER, caller.0 as u64);
        // Two words are copied whatever the count, which is cheaper than asking.
        let copy = |slot| callee.set(slot, caller.get(slot));
        (0..2).map(integer).for_each(copy);
        if integers > 2 {
            (2..6).map(integer).for_each(copy);
        }
        if floats > 0 {
            (0..8).map(float).for_each(copy);
        }
        self.switch_to(callee);
    }

    #[inline(always)]
    fn leave(&mut self, step: &Step) -> bool {
        let (callee, caller) = (self.activation, self.activation.caller());
        let copy = |slot| caller.set(slot, callee.get(slot));
        (0..2).map(integer).for_each(copy);
        if step.extra != 0 {
            (0..2).map(float).for_each(copy);
        }
        self.switch_to(caller);
        self.next = (caller.get(STEP) as *const Step).wrapping_add(1);
        caller != self.entry
    }

    fn switch_to(&mut self, activation: Activation) {
        // A signal handler must find the activation complete.
        compiler_fence(Ordering::SeqCst);
        INNERMOST.set(activation.0);
        compiler_fence(Ordering::SeqCst);
        self.activation = activation;
    }
}

/// The result of an operation that cannot fail.
#[inline(always)]
fn compute(operation: Operation, a: u64, b: u64) -> u64 {
    operation.evaluate(a, b).unwrap_or_default()
}

/// Records where `activation` is, for a return to it or a backtrace.
fn note(activation: Activation, step: &Step) {
    activation.set(STEP, &raw const *step as u64);
}

/// Raises the one fault that `step` can have.
#[cold]
fn fail(activation: Activation, step: &Step) -> ! {
    note(activation, step);
    fault::raise(match step.opcode.operation() {
        Binary(..) => FaultKind::DivisionByZero,
        Unreachable => FaultKind::Unreachable,
        _ => FaultKind::StackOverflow,
    })
}

fn follow_stub(address: u64) -> Callee {
    // SAFETY: a stub is readable and aligned, and its last word changes only atomically.
    let word = unsafe { &*((address + u64::from(stub::CALLEE)) as *const AtomicU64) };
    Callee::decode(word.load(Ordering::Acquire))
}

#[cold]
fn overflow() -> ! {
    fault::raise(FaultKind::StackOverflow)
}

#[cold]
fn link(machine: &Shared, stub: u64) {
    machine.link_or_fault(|linker| linker.link_stub(stub as usize));
}

#[cold]
fn late_address(machine: &Shared, step: &Step) -> u64 {
    service::perform(machine, LoadAddress, step.target as u64, 0, 0)
}

/// Performs a step that both engines leave to [`service`].
#[inline(never)]
fn delegate(machine: &Shared, activation: Activation, step: &Step) {
    note(activation, step);
    let operation = step.opcode.operation();
    let third = if operation.has(Operand::C) { step.c } else { step.out };
    let [a, b, c] = [step.a, step.b, third].map(|slot| activation.get(slot));
    let c = if operation.has(Operand::Symbol) { step.target as u64 } else { c };
    let result = fault::interruptible(false, || service::perform(machine, operation, a, b, c));
    if operation.has(Operand::Out) {
        activation.set(step.out, result);
    } else if operation.has(Operand::AWritten) {
        activation.set(step.out, b);
    }
}

#[repr(C, packed)]
struct Unaligned<T>(T);

/// The access is volatile, so that a bad address faults here and is not assumed away.
#[inline(always)]
unsafe fn load(access: Access, address: u64) -> u64 {
    // SAFETY: the caller vouches for the address.
    let bits = unsafe {
        match access.size() {
            1 => (address as *const u8).read_volatile().into(),
            2 => (address as *const Unaligned<u16>).read_volatile().0.into(),
            4 => (address as *const Unaligned<u32>).read_volatile().0.into(),
            _ => (address as *const Unaligned<u64>).read_volatile().0,
        }
    };
    compute(Extend(access), bits, 0)
}

#[inline(always)]
unsafe fn store(access: Access, address: u64, value: u64) {
    // SAFETY: the caller vouches for the address.
    unsafe {
        match access.size() {
            1 => (address as *mut u8).write_volatile(value as u8),
            2 => (address as *mut Unaligned<u16>).write_volatile(Unaligned(value as u16)),
            4 => (address as *mut Unaligned<u32>).write_volatile(Unaligned(value as u32)),
            _ => (address as *mut Unaligned<u64>).write_volatile(Unaligned(value)),
        }
    }
}
