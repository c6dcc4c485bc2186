//! The ways into the interpreter's loop: from Rust, from native code, and from a fork.

use super::*;

/// What passes between native code and the interpreter: the arguments, and then the results.
#[derive(Default)]
pub(crate) struct Words {
    pub integers: [u64; 6],
    pub floats: [u64; 8],
    /// The address of the stack words.
    pub incoming: u64,
    /// Whether the result is a `long double`.
    pub is_extended: bool,
}

/// Where a forked thread starts: its step, and its activation from `FRAME` up.
pub(crate) struct Fork(usize, Vec<u8>);

/// Runs `routine` for a native caller, from its start or from a fork.
///
/// # Safety
/// `routine` must belong to `machine`, and the program must be sound. The loop relies
/// on that, and on the verifier, which keeps every step inside its routine.
pub(crate) unsafe fn run(
    machine: &Machine,
    routine: &Routine,
    words: &mut Words,
    fork: Option<&Fork>,
) {
    let (limit, outer) = (stack_start(), Activation(INNERMOST.get()));
    let entry =
        Activation(if outer.0 == 0 { limit + scaled(STACK_SIZE) } else { outer.outgoing() });
    let bottom = entry.0.wrapping_add_signed(LAST_FIXED.into()) & !15;
    if bottom < limit {
        overflow();
    }
    entry.set(CALLER, outer.0 as u64);
    entry.set(ROUTINE, 0);
    entry.set(FRAME, bottom as u64);
    (0..6).for_each(|index| entry.set(integer(index), words.integers[index]));
    (0..8).for_each(|index| entry.set(float(index), words.floats[index]));

    let next = std::ptr::null();
    let mut interpreter = Interpreter { machine, limit, entry, activation: entry, next };
    interpreter.enter(routine, 6, 8);
    let activation = interpreter.activation;
    if let Some(Fork(step, bytes)) = fork {
        let frame = activation.0.checked_sub(bytes.len()).filter(|&frame| frame >= limit);
        let frame = frame.unwrap_or_else(|| overflow());
        // SAFETY: the range is in the stack, and the copy holds the same routine's activation.
        unsafe { (frame as *mut u8).copy_from(bytes.as_ptr(), bytes.len()) };
        activation.set(CALLER, entry.0 as u64);
        activation.set(FRAME, frame as u64);
        interpreter.next = *step as *const Step;
    } else {
        activation.set(INCOMING, words.incoming);
    }
    let last = fault::interruptible(true, || match &machine.options.trace {
        None => interpreter.dispatch(),
        Some(tracer) => interpreter.trace(tracer),
    });

    INNERMOST.set(outer.0);
    words.is_extended = last.extra == Instruction::EXTENDED;
    (0..2).for_each(|index| words.integers[index] = entry.get(integer(index)));
    (0..2).for_each(|index| words.floats[index] = entry.get(float(index)));
}

/// Calls what the linked `stub` leads to, on either engine, and gives its first integer result.
///
/// # Safety
/// The stub must belong to `machine`, and the program must be sound.
pub(crate) unsafe fn invoke(machine: &Machine, stub: usize, integers: [u64; 6]) -> u64 {
    let ([a, b, c, d, e, f], mut words) = (integers, Words { integers, ..Words::default() });
    // SAFETY: the caller's promise. Native code follows the C calling convention.
    fault::running(machine, || unsafe {
        match Callee::of(stub) {
            Callee::Routine(routine) => run(machine, &*routine, &mut words, None),
            Callee::Native(code @ 1..) => {
                return std::mem::transmute::<usize, HostFunction>(code)(a, b, c, d, e, f);
            }
            _ => fault::raise(FaultKind::BadAddress(0)),
        }
        words.integers[0]
    })
}

/// Starts a thread with a copy of `activation`, `distance` steps on, and gives its handle.
#[inline(never)]
pub(super) fn fork(machine: &Machine, activation: Activation, step: &Step, distance: isize) -> u64 {
    note(activation, step);
    activation.set(step.out, 0);
    let (frame, routine) = (activation.get(FRAME) as usize, activation.get(ROUTINE));
    let start = (&raw const *step).wrapping_offset(distance) as usize;
    fault::interruptible(false, || {
        // SAFETY: this is the activation's part of the stack.
        let bytes =
            unsafe { slice::from_raw_parts(frame as _, activation.0.saturating_sub(frame)) };
        let (fork, address) = (Fork(start, bytes.to_vec()), &raw const *machine as usize);
        machine.spawn(move || {
            let mut words = Words::default();
            // SAFETY: a thread keeps its machine alive, and the machine its routines.
            unsafe {
                run(&*(address as *const _), &*(routine as *const _), &mut words, Some(&fork))
            };
            words.integers[0]
        })
    })
}
