//! Host calls for building the compiler, and for reporting its own faults.

use super::*;

host_calls!(
    /// Makes the file at `path` the compiler's image, if it is a sound one. Only for the first run.
    fn use_image(path: Text) -> bool {
        let image = crate::installation::open_cached(path.path());
        image.map(|image| session::borrow().first_image = Some(image)).is_some()
    }

    /// Reads a file of the compiler's sources by its path from their root. False if it cannot.
    fn read_from_root(path: Text, out: &mut Text) -> bool {
        session::borrow().read_from_root(path.path()).map(|it| *out = Text::from_iter(it)).is_ok()
    }

    /// The sorted paths of the sources that the binary carries. As names they would enter the image.
    fn carried_files(out: &mut Slice<Text>) {
        *out = CARRIED.iter().map(|(name, _)| Text::of(name)).collect();
    }

    /// Says what the compiler does to a function until the matching `end_task`.
    fn begin_task(activity: Text, function: Name, at: Syntax) {
        session::borrow().tasks.push((activity, function, at));
    }

    fn end_task() {
        session::borrow().tasks.pop();
    }
);
