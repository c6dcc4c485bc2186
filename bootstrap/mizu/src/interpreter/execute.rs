//! The interpreter's loop.
//!
//! [`Interpreter::perform`] says once what each operation does. The loop has an arm for each row
//! of the instruction table, into which it is inlined with that row's operation as a constant.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering, compiler_fence};

use super::activation::{Activation, CALLER, FRAME, INCOMING, ROUTINE, STEP, ZERO, float, integer};
use super::decode::{Routine, Step};
use super::{Callee, native};
use crate::arena::Region;
use crate::fault::{self, FaultKind};
use crate::gateway::stub;
use crate::instruction::special_cases;
use crate::machine::Shared;
use crate::operation::{Access, Operation::*};
use crate::table::with_instruction_table;
use crate::{Opcode, Operation, arithmetic, service};

struct Interpreter<'a> {
    machine: &'a Shared,
    innermost: &'a Cell<usize>,
    /// The lowest address of the stack.
    limit: usize,
    /// The activation that stands for the native caller. Returning to it ends the loop.
    entry: Activation,
    activation: Activation,
    next: *const Step,
}

/// Calls `routine` with the arguments in `entry`, and leaves the results there.
///
/// # Safety
///
/// `entry` must be the innermost activation on the stack that starts at `limit`, `routine` must
/// belong to `machine`, and the program must be sound. The rest of this file relies on that, and
/// on the verifier, which keeps every step inside its routine.
#[inline(never)]
pub(super) unsafe fn run(
    machine: &Shared,
    innermost: &Cell<usize>,
    limit: usize,
    entry: Activation,
    routine: *const Routine,
    incoming: u64,
) {
    let next = std::ptr::null();
    let mut interpreter = Interpreter { machine, innermost, limit, entry, activation: entry, next };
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
                            return;
                        }
                    })*
                }
            }
        };
    }
    with_instruction_table!(dispatch)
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
            Move | Extend(_) | Unary(..) | FloatUnary(..) | FloatTest(..) => {
                compute(operation, a(), 0)
            }
            ToFloat(..) | FromFloat(..) | ResizeFloat(_) => compute(operation, a(), 0),
            Binary(..) => match operation.evaluate(a(), second()) {
                Some(result) => result,
                None => fail(activation, step, &FaultKind::DivisionByZero),
            },
            SetIf(..) => compute(operation, a(), second()),
            FloatBinary(..) | FloatSetIf(..) => compute(operation, a(), b()),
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
                    fail(activation, step, &FaultKind::StackOverflow);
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
            Call => return self.call(step, self.follow_stub(step, step.immediate)),
            CallRegister => return self.call(step, self.callee(step, a())),
            TailCall => {
                return self.tail_call(step, self.follow_stub(step, step.immediate));
            }
            TailCallRegister => return self.tail_call(step, self.callee(step, a())),
            Return => return self.leave(step),
            Unreachable => fail(activation, step, &FaultKind::Unreachable),

            Allocate => delegate(self.machine, activation, step, a()),
            Free => {
                delegate(self.machine, activation, step, a());
                b()
            }
            Halt | DebugPrint | DebugPrintBinary | CopyMemory => {
                delegate(self.machine, activation, step, a());
                return self.advance(1);
            }
            special_cases!() => unreachable!("decoding generalises these"),
        };
        activation.set(step.out, result);
        self.advance(1)
    }

    #[inline(always)]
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

    /// What a call of `address` leads to.
    #[inline(always)]
    fn callee(&self, step: &Step, address: u64) -> Callee {
        let offset = (address as usize).wrapping_sub(self.machine.base);
        if offset < Region::Stubs.bounds().end as usize {
            self.follow_stub(step, address)
        } else {
            note(self.activation, step);
            Callee::Native(address as usize)
        }
    }

    #[inline(always)]
    fn follow_stub(&self, step: &Step, address: u64) -> Callee {
        note(self.activation, step);
        // SAFETY: a stub is readable and aligned, and its last word changes only atomically.
        let word = unsafe { &*((address + u64::from(stub::CALLEE)) as *const AtomicU64) };
        loop {
            match Callee::decode(word.load(Ordering::Acquire)) {
                Callee::Unlinked => link(self.machine, address),
                callee => return callee,
            }
        }
    }

    #[inline(always)]
    fn call(&mut self, step: &Step, callee: Callee) -> bool {
        if let Callee::Routine(routine) = callee {
            self.enter(routine, step.b as usize, step.c as usize);
            return true;
        }
        call_native(callee, step, self.activation, self.activation.outgoing());
        self.advance(1)
    }

    #[inline(always)]
    fn tail_call(&mut self, step: &Step, callee: Callee) -> bool {
        if let Callee::Routine(routine) = callee {
            self.start(self.activation.top(), routine);
            return true;
        }
        call_native(callee, step, self.activation, self.activation.get(INCOMING) as usize);
        self.leave(step)
    }

    /// Starts `routine` in the activation at `top`, if there is room for it.
    #[inline(always)]
    fn start(&mut self, top: usize, routine: *const Routine) -> Activation {
        // SAFETY: a routine lives as long as its machine.
        let Routine { size, steps, .. } = unsafe { &*routine };
        if top < self.limit + size {
            overflow();
        }
        // SAFETY: the routine's size covers all its slots.
        let activation = unsafe { Activation::at(top) };
        activation.set(FRAME, (top - size) as u64);
        activation.set(ROUTINE, routine as u64);
        self.next = steps.as_ptr();
        activation
    }

    #[inline(always)]
    fn enter(&mut self, routine: *const Routine, integers: usize, floats: usize) {
        let caller = self.activation;
        let callee = self.start(caller.outgoing(), routine);
        callee.set(ZERO, 0);
        callee.set(INCOMING, callee.top() as u64);
        callee.set(CALLER, caller.top() as u64);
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

    #[inline(always)]
    fn switch_to(&mut self, activation: Activation) {
        // A signal handler must find the activation complete.
        compiler_fence(Ordering::SeqCst);
        self.innermost.set(activation.top());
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
#[inline(always)]
fn note(activation: Activation, step: &Step) {
    activation.set(STEP, &raw const *step as u64);
}

#[cold]
fn fail(activation: Activation, step: &Step, kind: &FaultKind) -> ! {
    note(activation, step);
    fault::raise(kind.clone())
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
    service::perform(machine, LoadAddress, 0, step.target as u64, 0)
}

#[inline(never)]
fn delegate(machine: &Shared, activation: Activation, step: &Step, a: u64) -> u64 {
    note(activation, step);
    let (out, b) = (activation.get(step.out), activation.get(step.b));
    fault::interruptible(false, || service::perform(machine, step.opcode.operation(), out, a, b))
}

#[inline(never)]
fn call_native(callee: Callee, step: &Step, activation: Activation, stack: usize) {
    if let Callee::Native(function) = callee {
        // SAFETY: the program is sound.
        fault::interruptible(false, || unsafe { native::call(function, step, activation, stack) });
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
