//! The interpreter's loop.
//!
//! [`Interpreter::perform`] says once what each operation does. The loop has an arm for each row
//! of the instruction table, into which it is inlined with that row's operation as a constant.

use super::*;
use crate::operation::Operation::*;

pub(super) struct Interpreter<'a> {
    pub machine: &'a Machine,
    /// The lowest address of the stack.
    pub limit: usize,
    /// The activation that stands for the native caller. Returning to it ends the loop.
    pub entry: Activation,
    pub activation: Activation,
    pub next: *const Step,
}

impl Interpreter<'_> {
    /// Runs until the outermost function returns, and gives the step with which it did.
    #[inline(never)]
    pub(super) fn dispatch(self) -> Step {
        // A copy of its own can stay in registers.
        let mut this = Interpreter { ..self };
        macro_rules! dispatch {
            ($($set:ident $opcode:ident $name:ident: $operation:expr, $text:literal;)*) => {
                loop {
                    // SAFETY: see `entry::run`.
                    let step = unsafe { &*this.next };
                    match step.opcode {
                        $(Opcode::$opcode => {
                            if !this.perform(const { Opcode::$opcode.operation() }, step) {
                                return *step;
                            }
                        })*
                    }
                }
            };
        }
        with_instruction_table!(dispatch)
    }

    /// The same, telling `tracer` of each instruction.
    #[inline(never)]
    pub(super) fn trace(mut self, tracer: &Tracer) -> Step {
        loop {
            let activation = self.activation;
            // SAFETY: see `entry::run`.
            let (step, routine) =
                unsafe { (&*self.next, &*(activation.get(ROUTINE) as *const Routine)) };
            let has = |register| usize::from(slot(register).unsigned_abs()) <= routine.size;
            let read = |register| if has(register) { activation.get(slot(register)) } else { 0 };
            if let Some(index) = routine.index_of(step) {
                fault::interruptible(false, || tracer(routine.symbol, index, &read));
            }
            if !self.perform(step.opcode.operation(), step) {
                return *step;
            }
        }
    }

    /// Performs `step` and moves on. False once the outermost function has returned.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn perform(&mut self, operation: Operation, step: &Step) -> bool {
        let activation = self.activation;
        let (a, b) = (|| activation.get(step.a), || activation.get(step.b));
        let second = || b().wrapping_add(step.immediate);
        let bottom = || (activation.0 as u64 - step.immediate).wrapping_sub(a());
        let distance = |origin, to| distance(activation, step, origin, to);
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

            PointerToRegister => activation.0.wrapping_add_signed(step.a.into()) as u64,
            PointerToBottom => bottom(),
            OffsetOfBottom => bottom().wrapping_sub(activation.get(FRAME)),

            JumpRelative => return self.link(step, Some(step.target as isize)),
            BranchRelative => return self.link(step, (a() != 0).then_some(step.target as isize)),
            JumpComputed(origin) => return self.link(step, Some(distance(origin, a()))),
            BranchComputed(origin) => {
                return self.link(step, (a() != 0).then(|| distance(origin, b())));
            }
            ForkRelative => fork(self.machine, activation, step, step.target as isize),
            ForkComputed(origin) => fork(self.machine, activation, step, distance(origin, a())),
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

    /// Leaves the address of the next instruction in `out`, and goes by `distance` if there is one.
    #[inline(always)]
    fn link(&mut self, step: &Step, distance: Option<isize>) -> bool {
        self.activation.set(step.out, step.immediate + 1);
        distance.inspect(|_| note(self.activation, step));
        self.advance(distance.unwrap_or(1))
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
            matches!(operation, Call | TailCall) || offset < Region::Stubs.bounds().end as u64;
        let is_tail = matches!(operation, TailCall | TailCallRegister);
        note(activation, step);
        let address = address as usize;
        // SAFETY: the program calls no address among the stubs but that of one.
        match if is_stub { unsafe { Callee::of(address) } } else { Callee::Native(address) } {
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
        let Routine { size, first, .. } = unsafe { &*routine };
        if activation.0 < self.limit + size {
            overflow();
        }
        activation.set(FRAME, (activation.0 - size) as u64);
        activation.set(ROUTINE, routine as u64);
        self.next = *first;
    }

    #[inline(always)]
    pub(super) fn enter(&mut self, routine: *const Routine, integers: usize, floats: usize) {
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
pub(super) fn note(activation: Activation, step: &Step) {
    activation.set(STEP, &raw const *step as u64);
}

/// Raises the one fault that `step` can have.
#[cold]
fn fail(activation: Activation, step: &Step) -> ! {
    note(activation, step);
    fault::raise(match step.opcode.operation() {
        Binary(..) => FaultKind::DivisionByZero,
        Unreachable => FaultKind::Unreachable,
        StackPush | StackPushImmediate => FaultKind::StackOverflow,
        _ => FaultKind::BadJump,
    })
}

/// How many steps away the destination of a computed jump is.
#[inline(always)]
fn distance(activation: Activation, step: &Step, origin: Origin, to: u64) -> isize {
    let address = if origin == Origin::Here { to.wrapping_add(step.immediate) } else { to };
    if address.wrapping_sub(code_address(0)) >= step.target as u64 {
        fail(activation, step);
    }
    address.wrapping_sub(step.immediate) as isize
}

#[cold]
pub(super) fn overflow() -> ! {
    fault::raise(FaultKind::StackOverflow)
}

#[cold]
fn link(machine: &Machine, stub: usize) {
    let symbol = |linker: &Linker| linker.layout.residents.get(&stub).copied().unwrap_or_default();
    machine.link_or_fault(|linker| linker.entry(symbol(linker)));
}

#[cold]
fn late_address(machine: &Machine, step: &Step) -> u64 {
    machine.link_or_fault(|linker| linker.address(crate::Symbol(step.target as u32))) as u64
}

/// Performs a step that both engines leave to [`service`].
#[inline(never)]
fn delegate(machine: &Machine, activation: Activation, step: &Step) {
    note(activation, step);
    let operation = step.opcode.operation();
    let third = if operation.has(Operand::C) { step.c } else { step.out };
    let read = |slot| if slot == DISCARD { 0 } else { activation.get(slot) };
    let ([a, b, c], argument) = ([step.a, step.b, third].map(read), |index| read(integer(index)));
    let c = if operation.has(Operand::Symbol) { step.target as u64 } else { c };
    let perform = || service::perform(machine, operation, [a, b, c], &argument);
    let result = fault::interruptible(false, perform);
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
