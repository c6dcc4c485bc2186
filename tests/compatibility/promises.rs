//! Holds what is public today against a list of what has been promised.
//!
//! A list only grows. `UPDATE_GOLDENFILES=1` adds what is new, and never takes a line out.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/compatibility");

/// Compares the lines of `today` with those of the file `list` in this folder, in any order.
pub fn check(list: &str, today: &str) -> Result<(), String> {
    let path = Path::new(FOLDER).join(list);
    let promised = fs::read_to_string(&path).map_err(|error| format!("{path:?}: {error}"))?;
    match compare(list, &promised, today) {
        Err(Difference::Added(_)) if is_updating() => {
            fs::write(&path, today).map_err(|error| format!("{path:?}: {error}"))
        }
        Err(Difference::Broken(message) | Difference::Added(message)) => Err(message),
        Ok(()) => Ok(()),
    }
}

pub fn is_updating() -> bool {
    std::env::var_os("UPDATE_GOLDENFILES").is_some_and(|value| value == "1")
}

pub enum Difference {
    Broken(String),
    Added(String),
}

pub fn compare(list: &str, promised: &str, today: &str) -> Result<(), Difference> {
    let (gone, new) = (lines_only_in(promised, today, '-'), lines_only_in(today, promised, '+'));
    if !gone.is_empty() {
        return Err(Difference::Broken(format!(
            "This breaks a promise: a program that was written against a release keeps working \
             for good.\nThese lines of tests/compatibility/{list} no longer hold:\n{gone}{new}\
             Keep the old form, and add the new one beside it. See docs/compatibility.md."
        )));
    }
    if !new.is_empty() {
        return Err(Difference::Added(format!(
            "These are new, and once released they are promised for good:\n{new}\
             Mark them internal, or add them to tests/compatibility/{list} with \
             UPDATE_GOLDENFILES=1."
        )));
    }
    Ok(())
}

fn lines_only_in(text: &str, other: &str, sign: char) -> String {
    let others = HashSet::<&str>::from_iter(other.lines());
    text.lines().filter(|it| !others.contains(it)).map(|it| format!("{sign} {it}\n")).collect()
}
