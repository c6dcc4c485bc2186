//! The machine: a program, an engine, and the memory in which the program runs.

use crate::*;

/// How a machine runs code. Both engines give the same results.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Engine {
    /// Translates each function to x86-64 when it is first called. Where there is no JIT, this
    /// means the interpreter.
    #[default]
    Jit,
    /// Decodes each function when it is first called, and runs it an instruction at a time.
    Interpreter,
}

/// Is told of each instruction before it runs: its function, its index, and the registers.
pub type Tracer = Box<dyn Fn(Symbol, u32, &dyn Fn(u8) -> u64) + Send + Sync>;

/// How a machine is set up. Start from the default or from an [`Engine`], and set the fields.
#[non_exhaustive]
pub struct Options {
    pub engine: Engine,
    pub scheduler: Scheduler,
    /// The bytes of native stack for [`Machine::run`] and for each thread; 8 MiB by default.
    pub stack_size: usize,
    /// How long each [`Machine::run`] may take.
    pub time_limit: Option<Duration>,
    /// A machine that is traced uses the interpreter.
    pub trace: Option<Tracer>,
    /// What [`Machine::translate_ahead`] gave for the same program, at a multiple of 4. It is
    /// trusted, and ignored where it does not suit the processor, the engine or the scheduler.
    pub translations: &'static [u8],
}

impl Default for Options {
    fn default() -> Options {
        Engine::default().into()
    }
}

impl From<Engine> for Options {
    fn from(engine: Engine) -> Options {
        let (scheduler, time_limit, trace, translations) = Default::default();
        Options { engine, scheduler, stack_size: 8 << 20, time_limit, trace, translations }
    }
}

/// A function of the embedder. Arguments that the caller did not pass are unspecified.
pub type HostFunction = extern "C" fn(u64, u64, u64, u64, u64, u64) -> u64;

/// What kind of symbol an address belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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
#[non_exhaustive]
pub struct Location {
    pub symbol: Symbol,
    pub kind: LocationKind,
    /// The symbol's own address.
    pub start: usize,
    /// The size of data in bytes; 0 for the other kinds.
    pub size: usize,
}

/// Runs a [`Program`]. Every method may be called from a host function while code is running.
/// Running code refers to it, so it never moves.
pub struct Machine {
    /// First, so that it is withdrawn before the arena is unmapped.
    #[cfg(jit)]
    pub(crate) code: crate::jit::unwind::Code,
    pub(crate) this: Weak<Machine>,
    /// Tells this machine from every other that the process has had.
    pub(crate) serial: u64,
    pub(crate) options: Options,
    /// The address of the arena, for those who cannot wait for the lock.
    pub(crate) base: usize,
    /// Never held while the program runs, so that host functions can use the machine.
    pub(crate) linker: Mutex<Linker>,
    pub(crate) channels: Channels,
}

/// Nothing here is left half changed by a panic, so poison means nothing.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Machine {
    /// A machine with fresh globals. Nothing is translated or copied until it is needed.
    pub fn new(program: Program, options: impl Into<Options>) -> Result<Arc<Machine>, Error> {
        static COUNT: AtomicU64 = AtomicU64::new(0);
        let (mut options, serial) = (options.into(), COUNT.fetch_add(1, Ordering::Relaxed));
        if !cfg!(jit) || options.trace.is_some() {
            options.engine = Engine::Interpreter;
        }
        let linker = Linker::new(program, options.engine)?;
        let (base, linker) = (linker.layout.arena.address(0), linker.into());
        let machine = Arc::new_cyclic(|this| Machine {
            #[cfg(jit)]
            code: Default::default(),
            this: this.clone(),
            serial,
            options,
            base,
            linker,
            channels: Channels::default(),
        });
        #[cfg(jit)]
        crate::jit::Installer::open(&machine)?;
        Ok(machine)
    }

    /// The engine that is in use, which may not be the one that was asked for.
    pub fn engine(&self) -> Engine {
        self.options.engine
    }

    /// Provides the host function `name`, at any time before its first call.
    pub fn register_host(&self, name: &str, function: HostFunction) {
        self.lock().hosts.push((name.into(), function));
    }

    /// Provides the instruction `name`, which `custom` performs on `a` and `b` when its symbol is
    /// the host symbol of that name. An error becomes a [`FaultKind::Trap`].
    pub fn register_instruction(
        &self,
        name: &str,
        meaning: impl Fn(u64, u64) -> Result<u64, String> + Send + Sync + 'static,
    ) {
        self.lock().instructions.push((name.into(), Arc::new(meaning)));
    }

    /// Lets `edit` read the program and add to it. It must not use the machine itself, nor put
    /// another program in this one's place.
    pub fn extend<R>(&self, edit: impl FnOnce(&mut Program) -> R) -> R {
        edit(&mut self.lock().program)
    }

    /// The address of `symbol`, which is the same for the life of the machine. If there is a
    /// JIT, C can call a function's address. A symbol that is only declared counts as a function.
    pub fn address(&self, symbol: Symbol) -> Result<*mut u8, Error> {
        self.lock().address(symbol).map(|address| address as *mut u8)
    }

    /// Translates or links `symbol` now, and not at its first call.
    pub fn prepare(&self, symbol: Symbol) -> Result<(), Error> {
        self.lock().entry(symbol).map(drop)
    }

    /// Translates every function, for the [`Options::translations`] of later machines.
    pub fn translate_ahead(&self) -> Result<Vec<u8>, Error> {
        let _linker = &mut *self.lock();
        cfg_select! {
            jit => _linker.installer.translate_ahead(&_linker.program, &mut _linker.layout),
            _ => Ok(Vec::new()),
        }
    }

    /// Calls `symbol` on a stack of its own, and gives its first integer result, or else the first
    /// fault in it or in its threads. Threads that are left are stopped. The machine can run again.
    ///
    /// # Safety
    /// As for [`Machine::call`]. Besides, a fault or a `halt` abandons the frames of host functions
    /// without running their destructors, which must be sound.
    pub unsafe fn run(&self, symbol: Symbol, arguments: &[u64]) -> Result<u64, Fault> {
        let (entry, words) = (self.lock().entry(symbol)?, padded(arguments));
        // SAFETY: the caller's promise.
        let body = || unsafe { interpreter::invoke(self, entry, words) };
        fault::catch(Fiber::new(self.options.stack_size, body), self.options.time_limit)
    }

    /// Calls `symbol` with integer arguments, and returns its first integer result. A fault goes to
    /// the [`Machine::run`] or [`crate::supervise`] that is under way.
    ///
    /// # Safety
    /// The program can read and write any memory and call any address; it must do so soundly.
    ///
    /// # Panics
    /// If there are more than six arguments.
    pub unsafe fn call(&self, symbol: Symbol, arguments: &[u64]) -> Result<u64, Error> {
        let entry = self.lock().entry(symbol)?;
        // SAFETY: the caller's promise.
        Ok(unsafe { interpreter::invoke(self, entry, padded(arguments)) })
    }

    /// The symbol that `address` points into. One past the end of data still counts.
    pub fn locate(&self, address: usize) -> Option<Location> {
        let linker = self.lock();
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
        backtrace::walk(self);
        backtrace::finish(Some(&self.lock()))
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, Linker> {
        lock(&self.linker)
    }

    /// Links on behalf of running code, which has no way to take an error and may be about to
    /// read `errno`.
    #[cold]
    pub(crate) fn link_or_fault<R>(&self, link: impl FnOnce(&mut Linker) -> Result<R, Error>) -> R {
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

fn padded(arguments: &[u64]) -> [u64; 6] {
    let mut words = [0; 6];
    words[..arguments.len()].copy_from_slice(arguments);
    words
}
