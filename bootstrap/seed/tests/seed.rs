//! Runs each program in `programs/` on both engines, and compiles each file in `errors/`.
//!
//! A program checks its own results. In a file of errors, each line that ends in `// error: text`
//! must get an error that contains the text, and no other line may get one. The seed gives
//! one error for each function, so each mistake has a function to itself.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use doir_ecs::Store;
use doir_seed::{Modules, compile};
use doir_syntax::{Layer, Source, Tree};
use mizu::{Engine, Executable, Machine};

const ENTITY_CAPACITY: u32 = 1 << 20;
const STACK_SIZE: usize = 64 << 20;

fn files(folder: &str) -> Vec<PathBuf> {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder).read_dir();
    let mut paths: Vec<_> = entries.unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!paths.is_empty());
    paths.sort();
    paths
}

struct Files {
    store: Store,
    layer: Layer,
    sources: HashMap<PathBuf, Source>,
}

impl Files {
    fn open(&mut self, path: &Path) -> Option<Source> {
        let Files { store, layer, sources } = self;
        let path = path.canonicalize().ok()?;
        Some(*sources.entry(path.clone()).or_insert_with(|| {
            let text = std::fs::read(&path).unwrap();
            let source = layer.add_source(store, path.to_str().unwrap().as_bytes(), &text, false);
            layer.parse(store, source).unwrap_or_else(|errors| panic!("{path:?}: {errors:?}"));
            source
        }))
    }
}

impl Modules for Files {
    fn tree(&self) -> Tree<'_> {
        self.layer.tree(&self.store)
    }

    fn load(&mut self, importer: Source, path: &str) -> Option<Source> {
        let tree = self.tree();
        let folder = match path {
            _ if !path.starts_with('.') => {
                Path::new(env!("CARGO_MANIFEST_DIR")).join("../../stdlib")
            }
            _ => Path::new(&*tree.display(tree.source(importer).path)).parent()?.into(),
        };
        self.open(&folder.join(path).with_extension("doir"))
    }
}

/// Compiles a file's `main`. An error is its line and its message.
fn build(path: &Path) -> Result<Executable, Vec<(usize, String)>> {
    let mut store = Store::new(ENTITY_CAPACITY);
    let layer = Layer::register(&mut store).unwrap();
    let mut files = Files { store, layer, sources: HashMap::new() };
    let file = files.open(path).unwrap();
    compile(&mut files, file, "main").map_err(|errors| {
        let tree = files.tree();
        let line = |at| tree.position(tree.span(at)).line as usize;
        errors.into_iter().map(|error| (line(error.at), error.message)).collect()
    })
}

/// The variable that tells a copy of this test which case of `traps.doir` to run.
const TRAP_CASE: &str = "SEED_TRAP_CASE";
static CASE: AtomicU64 = AtomicU64::new(0);

extern "C" fn trap(file: u64, line: u64, column: u64, text: u64, length: u64, _: u64) -> u64 {
    // SAFETY: the seed passes a string that ends in a NUL, and a slice.
    let (file, text) = unsafe {
        let text = std::slice::from_raw_parts(text as *const u8, length as usize);
        (std::ffi::CStr::from_ptr(file as *const _), String::from_utf8_lossy(text))
    };
    let report = format!("{}:{line}:{column}: {text}\n", file.to_string_lossy());
    std::io::Write::write_all(&mut std::io::stderr(), report.as_bytes()).unwrap();
    std::process::exit(1)
}

/// Shows what the host receives, and leaves the upper bits of its result set.
extern "C" fn weigh(first: u64, _: u64, length: u64, last: u64, _: u64, _: u64) -> u64 {
    first.wrapping_add(length * 10).wrapping_add(last * 100) | u64::MAX << u16::BITS
}

extern "C" fn compare_memory(a: u64, b: u64, size: u64, _: u64, _: u64, _: u64) -> u64 {
    // SAFETY: the seed passes two strings of at least this size.
    let byte = |start: u64, index: u64| unsafe { *((start + index) as *const u8) };
    (0..size).any(|index| byte(a, index) != byte(b, index)).into()
}

extern "C" fn case(_: u64, _: u64, _: u64, _: u64, _: u64, _: u64) -> u64 {
    CASE.load(Ordering::Relaxed)
}

fn run(path: &Path, engine: Engine) {
    let Executable { program, entry, .. } =
        build(path).unwrap_or_else(|why| panic!("{path:?}: {why:#?}"));
    let machine = Machine::new(program, engine).unwrap();
    machine.register_host("trap", trap);
    machine.register_host("compare_memory", compare_memory);
    machine.register_host("weigh", weigh);
    machine.register_host("case", case);
    // SAFETY: the programs touch only their own memory.
    let call = || unsafe { machine.call(entry, &[]) };
    let status = mizu::supervise(STACK_SIZE, |fault| panic!("{}", fault.kind), call);
    assert_eq!(status.unwrap().unwrap(), 0, "{path:?}");
}

#[test]
fn programs_pass_on_the_interpreter() {
    files("programs").iter().for_each(|path| run(path, Engine::Interpreter));
}

#[test]
fn programs_pass_on_the_jit() {
    files("programs").iter().for_each(|path| run(path, Engine::Jit));
}

/// The lines of a file that hold `marker`, each with the text after it.
fn marked_lines(path: &Path, marker: &str) -> Vec<(usize, String)> {
    let text = std::fs::read_to_string(path).unwrap();
    let lines = text.lines().zip(1..);
    lines.filter_map(|(line, number)| Some((number, line.split_once(marker)?.1.into()))).collect()
}

/// A trap ends the process, so each case runs in a copy of this one.
#[test]
fn checks_trap_at_their_line() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/traps.doir");
    if let Ok(case) = std::env::var(TRAP_CASE) {
        CASE.store(case.parse().unwrap(), Ordering::Relaxed);
        return run(&path, Engine::Jit);
    }
    for (case, (line, message)) in marked_lines(&path, "// trap: ").into_iter().enumerate() {
        let mut copy = std::process::Command::new(std::env::current_exe().unwrap());
        let output = copy.arg("checks_trap").env(TRAP_CASE, case.to_string()).output().unwrap();
        let report = String::from_utf8_lossy(&output.stderr);
        assert!(report.contains(&format!("traps.doir:{line}:")), "case {case}: {report}");
        assert!(report.trim_end().ends_with(&message), "case {case}: {report}");
    }
}

#[test]
fn errors_are_reported_at_their_line() {
    let check = |path: &PathBuf| {
        let expected = marked_lines(path, "// error: ");
        let found = build(path).err().unwrap_or_default();
        let agree = |expected: &(usize, String), found: &(usize, String)| {
            expected.0 == found.0 && found.1.contains(&expected.1)
        };
        let missing: Vec<_> =
            expected.iter().filter(|each| !found.iter().any(|found| agree(each, found))).collect();
        let extra: Vec<_> =
            found.iter().filter(|each| !expected.iter().any(|known| agree(known, each))).collect();
        assert!(
            missing.is_empty() && extra.is_empty(),
            "{path:?}: lacks {missing:#?}, has {extra:#?}"
        );
    };
    let thread = std::thread::Builder::new().stack_size(STACK_SIZE);
    thread.spawn(move || files("errors").iter().for_each(check)).unwrap().join().unwrap();
}
