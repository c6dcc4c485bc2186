//! Host calls for files, arguments, the clock, threads and the end of the process.
//!
//! They behave as a native program's runtime does. Pointers go to the C library as they are.

use super::*;

const INPUT: i64 = 0;
const OUTPUT: i64 = 1;
const ERROR: i64 = 2;

static ARGUMENTS: OnceLock<Vec<CString>> = OnceLock::new();
/// How many threads have been started and not joined.
pub static UNJOINED: AtomicUsize = AtomicUsize::new(0);
/// Where each waiting thread is, oldest first, if the scheduler can find a deadlock.
pub static WAITING: Mutex<BTreeMap<usize, mizu::Backtrace>> = Mutex::new(BTreeMap::new());

unsafe extern "C" {
    /// Output goes through C's buffer so that it stays in order with that of foreign code.
    static mut stdout: *mut libc::FILE;
    static stderr: *mut libc::FILE;
    /// What `stdout` points at to begin with.
    static mut _IO_2_1_stdout_: libc::FILE;
}

/// Says whether what C code prints goes to standard error, as it should at compile time.
pub fn divert_output(is_diverted: bool) {
    // SAFETY: the C library lets `stdout` be assigned, and no other thread is printing.
    unsafe { stdout = if is_diverted { stderr } else { &raw mut _IO_2_1_stdout_ } }
}

/// Sets the arguments that a running program sees. Compile-time code sees none.
pub fn set_arguments(arguments: &[Text]) {
    let terminate = |argument: &Text| CString::new(&**argument).unwrap_or_default();
    ARGUMENTS.get_or_init(|| arguments.iter().map(terminate).collect());
}

/// Writes out what is waiting in the buffer of standard output.
pub fn flush_output() -> i64 {
    // SAFETY: `stdout` is never closed.
    status_of(unsafe { libc::fflush(stdout) }.into())
}

/// Gives a forked process these standard streams, and this long to live.
pub fn become_child(streams: &[i32], seconds: u32) {
    // SAFETY: the files are open, and the buffer of standard output holds nothing.
    unsafe {
        streams.iter().zip(0..).for_each(|(&file, stream)| _ = libc::dup2(file, stream));
        // A signal would lose what a buffer held.
        libc::setvbuf(&raw mut _IO_2_1_stdout_, ptr::null_mut(), libc::_IONBF, 0);
        libc::alarm(seconds);
    }
}

/// Turns C's way of failing into `-errno`.
fn status_of(result: i64) -> i64 {
    let errno = || io::Error::last_os_error().raw_os_error().unwrap_or(libc::EIO);
    if result < 0 { -i64::from(errno()) } else { result }
}

/// Repeats a call that a signal interrupted, unless that may have been the time limit's.
fn uninterrupted(mut call: impl FnMut() -> isize) -> i64 {
    loop {
        let status = status_of(call() as i64);
        if status != -i64::from(libc::EINTR) || Phase::current() == Phase::Comptime {
            return status;
        }
    }
}

/// While compiling, a file that is read becomes a dependency, and a `change` needs permission.
unsafe fn oversee(path: *mut u8, change: Option<&str>) {
    // SAFETY: the caller vouches for the string.
    let path = as_path(unsafe { CStr::from_ptr(path.cast()) }.to_bytes());
    match change {
        _ if Phase::current() == Phase::Program => {}
        None => loader::depend_on(path),
        Some(_) if cli::options().allows("write") => {}
        Some(verb) => fault::stop(&format!(
            "compile-time code needs `--allow write` to {verb} `{}`",
            path.display()
        )),
    }
}

fn block(wait: impl FnOnce()) {
    if !options().is_deterministic() {
        return wait();
    }
    let turn = lock(&WAITING).keys().last().map_or(0, |last| last + 1);
    lock(&WAITING).insert(turn, machine().backtrace());
    wait();
    lock(&WAITING).remove(&turn);
}

host_calls!(
    /// Opens a file to read (mode 0), to replace (1) or to append to (2). Like the other file
    /// calls, it gives `-errno` on failure.
    unsafe fn open_file(path: *mut u8, mode: i32) -> i64 {
        const PERMISSIONS: libc::c_uint = 0o666;
        let flags = match mode {
            0 => libc::O_RDONLY,
            1 => libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC,
            2 => libc::O_WRONLY | libc::O_CREAT | libc::O_APPEND,
            _ => return -i64::from(libc::EINVAL),
        };
        // SAFETY: the caller vouches for the string.
        unsafe { oversee(path, (flags != libc::O_RDONLY).then_some("write")) };
        // SAFETY: the kernel checks the pointer.
        status_of(unsafe { libc::open(path.cast(), flags | libc::O_CLOEXEC, PERMISSIONS) }.into())
    }

    /// Closes a file. Standard output is only flushed.
    fn close_file(file: i64) -> i64 {
        match file {
            OUTPUT => flush_output(),
            // The compiler still needs its own streams.
            INPUT | ERROR if Phase::current() != Phase::Program => 0,
            // SAFETY: the binary keeps no descriptor open while DOIR code runs.
            _ => status_of(unsafe { libc::close(file as i32) }.into()),
        }
    }

    /// Reads some bytes and gives their number, which is 0 at the end.
    unsafe fn read_file(file: i64, buffer: Text) -> i64 {
        if file == INPUT {
            flush_output();
        }
        // SAFETY: the caller vouches for the buffer.
        uninterrupted(|| unsafe { libc::read(file as i32, buffer.start().cast(), buffer.len()) })
    }

    /// Writes all the bytes. File 1 is buffered, and is standard error while compiling.
    fn write_file(file: i64, bytes: Text) -> i64 {
        match (file, Phase::current()) {
            (OUTPUT, Phase::Program) => {
                // SAFETY: `bytes` is a slice, and `stdout` is never closed.
                let written =
                    unsafe { libc::fwrite(bytes.as_ptr().cast(), 1, bytes.len(), stdout) };
                if written == bytes.len() { written as i64 } else { status_of(-1) }
            }
            (OUTPUT | ERROR, phase) => {
                flush_output();
                let mut line = (phase != Phase::Program).then(progress::erase);
                if let (Some(line), Some(&last)) = (&mut line, bytes.last()) {
                    line.is_taken = last != b'\n';
                }
                write_all(ERROR, &bytes)
            }
            _ => write_all(file, &bytes),
        }
    }

    unsafe fn remove_file(path: *mut u8) -> i64 {
        // SAFETY: the caller vouches for the string.
        unsafe { oversee(path, Some("remove")) };
        // SAFETY: the kernel checks the pointer.
        status_of(unsafe { libc::unlink(path.cast()) }.into())
    }

    /// An argument of the running program, or null past the last. Argument 0 is the program.
    fn program_argument(index: usize) -> *mut u8 {
        let argument = ARGUMENTS.get().and_then(|arguments| arguments.get(index));
        argument.map_or(ptr::null_mut(), |argument| argument.as_ptr().cast_mut().cast())
    }

    unsafe fn environment_variable(name: *mut u8) -> *mut u8 {
        // SAFETY: the caller vouches for the string.
        unsafe { libc::getenv(name.cast()) }.cast()
    }

    /// Nanoseconds since some fixed moment, or if not `monotonic` since 1970.
    fn read_clock(monotonic: bool) -> i64 {
        const NANOSECONDS_PER_SECOND: i64 = 1_000_000_000;
        let clock = if monotonic { libc::CLOCK_MONOTONIC } else { libc::CLOCK_REALTIME };
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: `time` is a valid place to write.
        unsafe { libc::clock_gettime(clock, &mut time) };
        time.tv_sec * NANOSECONDS_PER_SECOND + time.tv_nsec
    }

    unsafe fn start_thread(run: *mut u8, argument: u64) -> u64 {
        // SAFETY: the caller vouches for the function.
        let run: extern "C" fn(u64) -> u64 = unsafe { std::mem::transmute(run) };
        UNJOINED.fetch_add(1, SeqCst);
        machine().spawn(move || run(argument))
    }

    fn join_thread(handle: u64) {
        block(|| _ = machine().join(handle));
        UNJOINED.fetch_sub(1, SeqCst);
    }

    fn wait_for_word(word: &AtomicU32, expected: u32) {
        block(|| machine().wait(word, expected));
    }

    fn wake_waiters(word: &AtomicU32, count: u32) {
        machine().wake(word, count);
    }

    fn sleep_thread(nanoseconds: u64) {
        machine().sleep(Duration::from_nanos(nanoseconds));
    }

    /// A deterministic run must not depend on the computer.
    fn processor_count() -> usize {
        let count = std::thread::available_parallelism().ok();
        count.filter(|_| !options().is_deterministic()).map_or(1, usize::from)
    }

    /// Ends the process. In compile-time code it is an error.
    fn exit_program(status: i32) -> Never {
        match Phase::current() {
            Phase::Comptime => {
                fault::stop(&format!("compile-time code exited with status {status}"))
            }
            Phase::Compiler | Phase::Program => session::exit(status),
        }
    }

    /// Stops with a message: status 134 at run time, 1 in compile-time code, and 70 in the
    /// compiler itself.
    unsafe fn trap(file: *mut u8, line: u32, column: u32, message: Text) -> Never {
        // SAFETY: the caller vouches for the string.
        let file =
            (!file.is_null()).then(|| unsafe { CStr::from_ptr(file.cast()) }.to_string_lossy());
        let place = file.map(|file| format!("{file}:{line}:{column}"));
        fault::trap(place, &message.lossy())
    }
);

pub fn write_all(file: i64, bytes: &[u8]) -> i64 {
    let mut rest = bytes;
    while !rest.is_empty() {
        // SAFETY: `rest` is a slice.
        let write = || unsafe { libc::write(file as i32, rest.as_ptr().cast(), rest.len()) };
        match uninterrupted(write) {
            failure @ ..0 => return failure,
            written => rest = &rest[written as usize..],
        }
    }
    bytes.len() as i64
}
