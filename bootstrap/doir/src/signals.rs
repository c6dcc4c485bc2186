//! How the process answers the signals that would end it.

use libc::{SIG_DFL, SIG_IGN, SIGABRT, SIGPIPE, SIGXFSZ};

/// Makes a write to a closed pipe, or past the limit on a file's size, merely fail, and an abort a
/// fault. The compiler is shielded so; a program under `doir run` ends as its executable would.
pub fn shield(is_shielded: bool) {
    let report = crate::fault::aborted as *const () as libc::sighandler_t;
    let actions = [(SIGPIPE, SIG_IGN), (SIGXFSZ, SIG_IGN), (SIGABRT, report)];
    for (signal, action) in actions {
        // SAFETY: the handler has the right type, and never returns.
        unsafe { libc::signal(signal, if is_shielded { action } else { SIG_DFL }) };
    }
}

/// Runs `action` with signals put off until it is done. A thread that it starts never takes one.
pub fn undisturbed<R>(action: impl FnOnce() -> R) -> R {
    // SAFETY: a set of signals is plain data, and each pointer is to one.
    unsafe {
        let (mut all, mut before) = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let result = action();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        result
    }
}
