//! A fiber: the stack on which one Mizu thread runs, and all else that is that thread's own.
//!
//! A fiber can be left at any point, even from a signal handler, and is then simply forgotten.
//! That is how a fault becomes a value, and how coroutines take turns.

use corosensei::stack::Stack;

use super::*;

/// Why control came back from a fiber.
pub(crate) enum Outcome {
    Paused(Until),
    Ended(Result<u64, Box<Fault>>),
}

/// What one Mizu thread owns.
#[derive(Default)]
pub(crate) struct Locals {
    /// The interpreter's stack.
    pub activations: Option<MmapRaw>,
    /// By machine and symbol, the address of a copy of data and the memory that holds it.
    pub copies: BTreeMap<(u64, Symbol), (u64, Vec<u8>)>,
    #[cfg(feature = "ffi")]
    pub draft: crate::interface::Draft,
    /// The coroutines that this thread runs, or has started and not yet handed over.
    pub queue: Queue,
    pub is_coroutine: bool,
}

/// What a running fiber knows of itself.
#[derive(Clone, Copy)]
pub(crate) struct Running {
    /// The lowest address of its stack, where the guard is, and the address above the highest.
    pub bounds: (usize, usize),
    yielder: *const Yielder<(), Outcome>,
    locals: NonNull<Locals>,
}

thread_local! {
    pub(crate) static RUNNING: Cell<Option<Running>> = const { Cell::new(None) };
    /// For code that runs on no fiber.
    static OUTSIDE: UnsafeCell<Locals> = UnsafeCell::default();
}

pub(crate) struct Fiber<'a> {
    coroutine: Coroutine<(), Outcome, u64, DefaultStack>,
    /// These two are owned here, because nothing on the fiber's stack is sure to be dropped.
    body: NonNull<dyn FnMut() -> u64 + 'a>,
    locals: NonNull<Locals>,
    /// The values of the thread's variables: the fiber's own, except while it runs.
    variables: (Option<Running>, Option<&'static Machine>, usize),
}

impl<'a> Fiber<'a> {
    pub fn new(stack_size: usize, body: impl FnMut() -> u64 + 'a) -> Result<Fiber<'a>, Error> {
        let stack = DefaultStack::new(stack_size.next_multiple_of(GUARD_SIZE) + GUARD_SIZE);
        let stack = stack.map_err(|reason| Error::system("map a stack", reason))?;
        let bounds = (stack.limit().get(), stack.base().get());
        // SAFETY: this is the low end of a stack that is not in use yet.
        unsafe { libc::mprotect(bounds.0 as _, GUARD_SIZE, libc::PROT_NONE) };
        let body = NonNull::from(Box::leak(Box::new(body) as Box<dyn FnMut() -> u64>));
        let locals = NonNull::from(Box::leak(Box::default()));
        let start = move |yielder: &Yielder<(), Outcome>, ()| {
            RUNNING.set(Some(Running { bounds, yielder, locals }));
            // SAFETY: the body is called once, and is freed only with the fiber.
            unsafe { (*body.as_ptr())() }
        };
        // SAFETY: the fiber does not outlive what the body borrows.
        let coroutine = unsafe { Coroutine::with_stack_unchecked(stack, start) };
        Ok(Fiber { coroutine, body, locals, variables: Default::default() })
    }

    pub fn locals(&mut self) -> &mut Locals {
        // SAFETY: the fiber is not running, so nothing else refers to them.
        unsafe { self.locals.as_mut() }
    }

    pub fn resume(&mut self) -> Outcome {
        self.exchange_variables();
        let result = self.coroutine.resume(());
        self.exchange_variables();
        match result {
            CoroutineResult::Yield(outcome) => outcome,
            CoroutineResult::Return(result) => Outcome::Ended(Ok(result)),
        }
    }

    fn exchange_variables(&mut self) {
        let (running, machine, innermost) = &mut self.variables;
        *running = RUNNING.replace(*running);
        *machine = fault::MACHINE.replace(*machine);
        *innermost = interpreter::INNERMOST.replace(*innermost);
    }
}

impl Drop for Fiber<'_> {
    fn drop(&mut self) {
        // SAFETY: whoever runs a program agrees that its frames may be abandoned. The boxes are
        // this fiber's own.
        unsafe {
            self.coroutine.force_reset();
            drop((Box::from_raw(self.locals.as_ptr()), Box::from_raw(self.body.as_ptr())));
        }
    }
}

/// Hands control back to whoever resumed this fiber. It returns at once if there is no fiber.
pub(crate) fn suspend(outcome: Outcome) {
    if let Some(running) = RUNNING.get() {
        // SAFETY: the yielder lives as long as its fiber, which is running.
        unsafe { (*running.yielder).suspend(outcome) }
    }
}

/// Lends this thread's locals to `action`, which must not ask for them again.
pub(crate) fn with_locals<R>(action: impl FnOnce(&mut Locals) -> R) -> R {
    // C's destructors of thread-specific data run after Rust's, and get locals that leak.
    let outside =
        || OUTSIDE.try_with(UnsafeCell::get).unwrap_or_else(|_| Box::leak(Box::default()));
    let locals = RUNNING.get().map_or_else(outside, |running| running.locals.as_ptr());
    // SAFETY: they belong to this thread, and this is the only reference.
    action(unsafe { &mut *locals })
}
