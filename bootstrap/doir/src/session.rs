//! The state that host calls share.
//!
//! A host call is a plain function, so its state is global. The [`Session`] belongs to the
//! compiler's thread, and all else serves any thread that DOIR code starts.

use crate::host::Inlined;
use crate::*;

/// How many entities the program store has room for.
const PROGRAM_CAPACITY: u32 = 1 << 26;

/// Whose code is running, which decides where its output goes and what a fault in it means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Compiler,
    Comptime,
    Program,
}

impl Phase {
    pub fn current() -> Phase {
        *lock(&PHASE)
    }

    /// Makes this the phase of every thread, and gives the one that was.
    pub fn enter(self) -> Phase {
        crate::host::divert_output(self == Phase::Comptime);
        std::mem::replace(&mut lock(&PHASE), self)
    }
}

/// A store that holds a program, with the components that the binary reads.
pub struct ProgramStore {
    pub store: Store,
    pub layer: Layer,
    pub inlined: Sparse<Inlined>,
    /// The sources that were given as text, and so lie in no folder.
    pub texts: Sparse<u8>,
    /// From a library name, or the canonical path of a user's file, to its source.
    pub modules: Index,
}

impl Default for ProgramStore {
    fn default() -> ProgramStore {
        ProgramStore::new(Store::new(PROGRAM_CAPACITY))
            .unwrap_or_else(|_| fault::no_address_space())
    }
}

impl ProgramStore {
    pub fn new(mut store: Store) -> Result<ProgramStore, doir_ecs::Error> {
        store.when_full(fault::too_large);
        let (layer, inlined) = (Layer::register(&mut store)?, store.sparse("inlined")?);
        let (texts, modules) = (store.sparse("given_as_text")?, store.index("module")?);
        Ok(ProgramStore { store, layer, inlined, texts, modules })
    }

    pub fn tree(&self) -> Tree<'_> {
        self.layer.tree(&self.store)
    }
}

#[derive(Default)]
pub struct Session {
    pub program: ProgramStore,
    /// The canonical folder that holds the library's sources, when they are to be read.
    pub root: Option<PathBuf>,
    pub diagnostics: Diagnostics,
    /// The position that was found last, and of what.
    pub last_position: (Span, Position),
    pub scratch_stores: Vec<Store>,
    pub mizu_programs: Vec<Program>,
    pub program_to_run: Option<(Program, Symbol, Option<mizu::Tracer>)>,
    /// The function and place of each unfinished compile-time evaluation, outermost first.
    pub evaluations: Vec<(Symbol, Syntax)>,
    /// What the compiler is doing, to which function and where that is, outermost first.
    pub tasks: Vec<(host::Text, Name, Syntax)>,
    /// The image that is running.
    pub image: Option<&'static [u8]>,
    /// The image that the first run has built or found.
    pub first_image: Option<Image>,
    /// The running machine's symbols up to this one are the compiler's own.
    pub last_compiler_symbol: Symbol,
    /// The store that the compiler's own line tables refer to, unless that is the program store.
    pub compiler_store: Option<ProgramStore>,
}

impl Session {
    /// Makes this the session of the current thread, for the rest of the process.
    pub fn install(self) {
        let session = Box::leak(Box::new(RefCell::new(self)));
        LAST_SESSION.store(session.as_ptr(), Ordering::Release);
        SESSION.set(Some(session));
    }
}

thread_local! {
    static SESSION: Cell<Option<&'static RefCell<Session>>> = const { Cell::new(None) };
}

/// The same session, for whichever thread ends the process.
static LAST_SESSION: AtomicPtr<Session> = AtomicPtr::new(std::ptr::null_mut());
static PHASE: Mutex<Phase> = Mutex::new(Phase::Compiler);
/// The files that the build has read.
pub static DEPENDENCIES: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
/// The running machine, if one has been started. It is never dropped: the process ends first.
pub static MACHINE: Mutex<Option<&'static Machine>> = Mutex::new(None);
static HEAP: LazyLock<Mutex<Heap>> =
    LazyLock::new(|| Mutex::new(Heap::new().unwrap_or_else(|_| fault::no_address_space())));

/// The session. It must be given back before any DOIR code runs.
#[inline]
pub fn borrow() -> RefMut<'static, Session> {
    let refuse = || fault::stop("only the thread that the compiler started may call the compiler");
    SESSION.get().unwrap_or_else(refuse).borrow_mut()
}

/// Prints the queued diagnostics, and gives the session even if it is borrowed.
///
/// # Safety
/// Control must never go back to the borrower.
pub unsafe fn conclude() -> Option<&'static Session> {
    // SAFETY: any other reference is never used again.
    let session = unsafe { LAST_SESSION.load(Ordering::Acquire).as_mut() }?;
    session.diagnostics.flush();
    Some(session)
}

/// Panics end the process, so poison means nothing.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[inline]
pub fn heap() -> MutexGuard<'static, Heap> {
    lock(&HEAP)
}

pub fn machine() -> &'static Machine {
    lock(&MACHINE).expect("host calls come from a machine")
}

/// Prints the queued diagnostics and ends the process. Any error among them makes it a failure.
pub fn exit(code: i32) -> ! {
    crate::host::flush_output();
    // SAFETY: this function does not return.
    let has_errors = unsafe { conclude() }.is_some_and(|it| it.diagnostics.error_count > 0);
    std::process::exit(if code == status::SUCCESS && has_errors { status::INPUT } else { code })
}
