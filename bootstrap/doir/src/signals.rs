//! How the process answers the signals that would end it.

/// Says whether a write to a closed pipe, or past the limit on a file's size, ends the process.
/// For the compiler it only fails, but a program under `doir run` ends as its executable would.
pub fn let_writes_kill(can_kill: bool) {
    for signal in [libc::SIGPIPE, libc::SIGXFSZ] {
        // SAFETY: neither action has any preconditions.
        unsafe { libc::signal(signal, if can_kill { libc::SIG_DFL } else { libc::SIG_IGN }) };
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
