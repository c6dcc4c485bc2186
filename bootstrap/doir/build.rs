//! Writes the constants that tell one build from another, and lists the sources that it carries.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{env, fs, io, path::Path, path::PathBuf};

const RUST: &str = "Cargo.lock bootstrap/doir/src bootstrap/ecs/src bootstrap/mizu/src \
    bootstrap/seed/src bootstrap/syntax/src";
const DOIR: &str = if cfg!(feature = "carry-sources") { "backends selfhost stdlib" } else { "" };

fn main() -> io::Result<()> {
    let (root, mut hasher) = (Path::new("../..").canonicalize()?, DefaultHasher::new());
    read(&root, RUST, &mut hasher)?;
    let rust_id = hasher.finish();
    let entry = |name: &PathBuf| format!("({name:?}, include_bytes!({:?})),\n", root.join(name));
    let files = String::from_iter(read(&root, DOIR, &mut hasher)?.iter().map(entry));
    let text = format!("({rust_id}, {}, &[{files}])", hasher.finish());
    fs::write(Path::new(&env::var_os("OUT_DIR").expect("Cargo sets it")).join("build.rs"), text)
}

/// Hashes the files at or under `paths`, and gives their names in order.
fn read(root: &Path, paths: &str, hasher: &mut DefaultHasher) -> io::Result<Vec<PathBuf>> {
    let mut names = Vec::new();
    for path in paths.split_whitespace() {
        println!("cargo::rerun-if-changed=../../{path}");
        for entry in walkdir::WalkDir::new(root.join(path)).sort_by_file_name() {
            let file = entry?.into_path();
            if let (true, Ok(name)) = (file.is_file(), file.strip_prefix(root)) {
                (name, fs::read(&file)?).hash(hasher);
                names.push(name.to_owned());
            }
        }
    }
    Ok(names)
}
