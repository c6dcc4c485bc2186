//! The machine: a program, an engine, and the memory in which the program runs.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::arena::Arena;
use crate::fault::{self, FaultKind};
use crate::link::Linker;
use crate::{Backtrace, Definition, Error, Program, Symbol, backtrace};

/// How a machine runs code. Both engines give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Translates each function to x86-64 when it is first called.
    #[default]
    Jit,
    /// Decodes each function when it is first called, and runs it an instruction at a time.
    Interpreter,
}

/// A function of the embedder. Arguments that the caller did not pass are unspecified.
pub type HostFunction = extern "C" fn(u64, u64, u64, u64, u64, u64) -> u64;

/// What kind of symbol an address belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LocationKind {
    /// A function or host function.
    Function,
    /// Read-only data.
    Constant,
    /// Writable data.
    Variable,
    /// A symbol of a shared library.
    Foreign,
}

/// The symbol that an address belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub symbol: Symbol,
    pub kind: LocationKind,
    /// The symbol's own address.
    pub start: usize,
    /// The size of data in bytes; 0 for the other kinds.
    pub size: usize,
}

/// The part of a machine that running code refers to, and which therefore never moves.
pub(crate) struct Shared {
    pub engine: Engine,
    /// The address of the arena, for those who cannot wait for the lock.
    pub base: usize,
    /// Never held while the program runs, so that host functions can use the machine.
    pub linker: Mutex<Linker>,
    /// Held during a walk of the native stack.
    pub unwinding: Mutex<()>,
}

impl Shared {
    pub fn lock(&self) -> MutexGuard<'_, Linker> {
        self.linker.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Links on behalf of running code, which has no way to take an error and may be about to
    /// read `errno`.
    #[cold]
    pub fn link_or_fault<R>(&self, link: impl FnOnce(&mut Linker) -> Result<R, Error>) -> R {
        fault::interruptible(false, || {
            // SAFETY: `errno` is this thread's own.
            let errno = unsafe { libc::__errno_location().read() };
            let result = link(&mut self.lock());
            // SAFETY: likewise.
            unsafe { libc::__errno_location().write(errno) };
            result.unwrap_or_else(|error| fault::raise(FaultKind::Link(error)))
        })
    }
}

/// Runs a [`Program`]. Every method may be called from a host function while code is running.
pub struct Machine(Arc<Shared>);

impl Machine {
    /// A machine with fresh globals. Nothing is translated or copied until it is needed.
    pub fn new(program: Program, engine: Engine) -> Result<Machine, Error> {
        let arena = Arena::new().map_err(|it| Error::system("map memory for code", it))?;
        let base = arena.address(0);
        let (linker, unwinding) = (Mutex::new(Linker::new(program, engine, arena)), Mutex::new(()));
        let shared = Arc::new(Shared { engine, base, linker, unwinding });
        shared.lock().open_gateways(Arc::as_ptr(&shared))?;
        Ok(Machine(shared))
    }

    /// Provides the host function `name`, at any time before its first call.
    pub fn register_host(&self, name: &str, function: HostFunction) {
        self.0.lock().hosts.push((name.into(), function));
    }

    /// Lets `edit` read the program and add to it. It must not use the machine itself, nor put
    /// another program in this one's place.
    pub fn extend<R>(&self, edit: impl FnOnce(&mut Program) -> R) -> R {
        edit(&mut self.0.lock().program)
    }

    /// The address of `symbol`, which is the same for the life of the machine. A function's
    /// address can be called from C. A symbol that is only declared is taken to be a function.
    pub fn address(&self, symbol: Symbol) -> Result<*mut u8, Error> {
        self.0.lock().address(symbol).map(|address| address as *mut u8)
    }

    /// Calls `symbol` with integer arguments, and returns its first integer result. What goes
    /// wrong once it has started is a [`crate::Fault`].
    ///
    /// # Safety
    ///
    /// The program can read and write any memory and call any address; it must do so soundly.
    ///
    /// # Panics
    ///
    /// If there are more than six arguments.
    pub unsafe fn call(&self, symbol: Symbol, arguments: &[u64]) -> Result<u64, Error> {
        let mut words = [0; 6];
        words[..arguments.len()].copy_from_slice(arguments);
        let [a, b, c, d, e, f] = words;
        let entry = self.0.lock().entry(symbol)?;
        // SAFETY: an entry is code that follows the C calling convention.
        let function = unsafe { std::mem::transmute::<usize, HostFunction>(entry) };
        Ok(fault::running(&self.0, || function(a, b, c, d, e, f)))
    }

    /// The symbol that `address` points into. One past the end of data still counts.
    pub fn locate(&self, address: usize) -> Option<Location> {
        let linker = self.0.lock();
        let (&start, &symbol) = linker.layout.residents.range(..=address).next_back()?;
        let (kind, size) = match linker.program.definition(symbol).ok()? {
            Definition::Data(data) if data.writable => (LocationKind::Variable, data.size as usize),
            Definition::Data(data) => (LocationKind::Constant, data.size as usize),
            Definition::Foreign(..) => (LocationKind::Foreign, 0),
            _ => (LocationKind::Function, 0),
        };
        (address - start <= size).then_some(Location { symbol, kind, start, size })
    }

    /// This machine's functions that are active on this thread.
    pub fn backtrace(&self) -> Backtrace {
        backtrace::walk(&self.0);
        backtrace::finish(&self.0.lock())
    }
}
