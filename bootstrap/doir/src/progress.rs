//! The line that tells someone at a terminal which compile-time code is taking long.

use crate::*;

const TICK: Duration = Duration::from_millis(200);
const ERASE: &str = "\r\x1b[K";
/// A line that wrapped could not be erased.
const WRAP_OFF: &str = "\x1b[?7l";
const WRAP_ON: &str = "\x1b[?7h";

pub struct Line {
    /// Where the running evaluation is, and when it began.
    evaluation: Option<(String, Instant)>,
    is_drawn: bool,
    /// Whether compile-time code has printed part of a line here, which must be left alone.
    pub is_taken: bool,
}

static LINE: Mutex<Line> = Mutex::new(Line { evaluation: None, is_drawn: false, is_taken: false });
static IS_WATCHED: LazyLock<bool> = LazyLock::new(|| {
    let is_wanted = io::stderr().is_terminal()
        && cli::options().message_format == "human"
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb");
    is_wanted && signals::undisturbed(|| thread::Builder::new().spawn(redraw)).is_ok()
});

/// Starts to time the evaluation at `place`.
pub fn begin(place: impl FnOnce() -> String) {
    if *IS_WATCHED {
        erase().evaluation = Some((place(), Instant::now()));
    }
}

pub fn end() {
    erase().evaluation = None;
}

/// Erases the line, and keeps it from being drawn until the result is dropped.
pub fn erase() -> MutexGuard<'static, Line> {
    let mut line = LINE.lock().expect("panics abort");
    if std::mem::take(&mut line.is_drawn) {
        _ = io::stderr().write_all(ERASE.as_bytes());
    }
    line
}

fn redraw() {
    loop {
        thread::sleep(TICK);
        let mut line = LINE.lock().expect("panics abort");
        let Some((place, start)) = &line.evaluation else { continue };
        if let (seconds @ 1.., false) = (start.elapsed().as_secs(), line.is_taken) {
            let text = format!("compile-time code at {place} has run for {seconds} s");
            _ = io::stderr().write_all([ERASE, WRAP_OFF, &text, WRAP_ON].concat().as_bytes());
            line.is_drawn = true;
        }
    }
}
