//! The inputs that are mutated: the tests, the examples, the manual, and what is compiled from them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use walkdir::WalkDir;

use crate::sandbox::Sandbox;
use crate::{loaders, repository};

const FOLDERS: [&str; 3] = ["tests", "examples", "bench"];
const PUBLIC_SUITES: &str = "../shared/conformance";
/// Larger inputs only take longer.
const LARGEST: usize = 24_000;
/// Compile-time code that has these could reach the system, or is slow on purpose.
const UNSUITABLE: [&str; 7] = [
    "import(\"compiler/",
    "import(\"bootstrap/",
    "std/internal",
    "std/sys",
    "// flags: --allow",
    "// flags: --comptime",
    "#include \"/",
];
/// Programs that are compiled to make samples of the lower layers.
const COMPILED: [&str; 4] = [
    "tests/layers/pipeline.doir",
    "tests/ssa/by_hand.doir",
    "tests/ssa/frames.doir",
    "tests/ssa/linkage.doir",
];
const SSA_MARK: &str = "ssa_layer :";

#[derive(Clone)]
pub struct Sample {
    pub bytes: Vec<u8>,
    /// Where the files are that it imports or includes.
    pub folder: Option<PathBuf>,
}

impl Sample {
    fn alone(bytes: impl Into<Vec<u8>>) -> Sample {
        Sample { bytes: bytes.into(), folder: None }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.bytes).into_owned()
    }
}

fn paths(folder: &str, extension: &str) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(repository().join(folder)).sort_by_file_name().into_iter().flatten();
    entries.map(|it| it.into_path()).filter(move |it| it.extension() == Some(extension.as_ref()))
}

fn read(path: &Path) -> Sample {
    let bytes = fs::read(path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    Sample { bytes, folder: path.parent().map(Into::into) }
}

/// The suitable files with this extension, and the manual's examples in that language.
fn gather(extension: &str, is_long: bool) -> Vec<Sample> {
    let folders = FOLDERS.into_iter().chain(is_long.then_some(PUBLIC_SUITES));
    let files = folders.flat_map(|folder| paths(folder, extension));
    let files = files.filter(|path| !path.starts_with(repository().join("bench/comptime")));
    let mut samples = Vec::from_iter(files.map(|path| read(&path)));
    for page in paths("docs", "md") {
        let text = read(&page).text();
        let blocks = text.split("```").skip(1).step_by(2).filter_map(|it| it.split_once('\n'));
        let blocks = blocks.filter(|(heading, _)| heading.split(' ').next() == Some(extension));
        samples.extend(blocks.map(|(_, text)| Sample::alone(text)));
    }
    samples.retain(|it| it.bytes.len() <= LARGEST && is_suitable(it));
    samples
}

/// A module that the sample imports counts as part of it.
fn is_suitable(sample: &Sample) -> bool {
    let text = sample.text();
    let imports = text.split("import(\"./").skip(1).filter_map(|rest| rest.split('"').next());
    let mut modules = imports.filter_map(|name| {
        fs::read_to_string(sample.folder.as_ref()?.join(name).with_extension("doir")).ok()
    });
    let is_harmless = |text: &str| !UNSUITABLE.iter().any(|word| text.contains(word));
    is_harmless(&text) && modules.all(|module| is_harmless(&module))
}

/// What a command of the compiler writes to `made`, if it succeeds.
fn made_by(command: &str, name: &str, input: &Sample) -> Option<Sample> {
    let sandbox = Sandbox::with(name, input);
    let is_made = sandbox.doir(&format!("{command} {name} -o made")).is_ok_and(|it| it);
    is_made.then(|| Sample::alone(sandbox.read("made"))).filter(|it| it.bytes.len() <= LARGEST)
}

fn compiled(flags: &str) -> impl Iterator<Item = Sample> {
    let programs = COMPILED.into_iter().map(|path| read(&repository().join(path)));
    programs.filter_map(move |program| made_by(&format!("build {flags}"), "a.doir", &program))
}

/// For a target whose inputs are grown.
pub fn none(_: bool) -> Vec<Sample> {
    vec![Sample::alone("")]
}

pub fn doir(_: bool) -> Vec<Sample> {
    let mut samples = gather("doir", false);
    samples.retain(|sample| !sample.text().contains(SSA_MARK));
    // Only what `main` reaches is compiled.
    for sample in samples.iter_mut().filter(|sample| !sample.text().contains("main :")) {
        let text = sample.text();
        let tests = text.split("\n@test\n").skip(1).filter_map(|rest| rest.split(' ').next());
        let calls = String::from_iter(tests.map(|name| format!("    {name}()\n")));
        sample.bytes.extend(format!("\nmain : () = {{\n{calls}}}\n").bytes());
    }
    samples
}

pub fn ssa(_: bool) -> Vec<Sample> {
    let samples = gather("doir", false).into_iter().chain(gather("ssa", false));
    samples.filter(|it| it.text().contains(SSA_MARK)).chain(compiled("--emit ssa -O2")).collect()
}

/// The public suites are large and plain, so they make up only half of the samples.
fn balanced(extension: &str, is_long: bool) -> Vec<Sample> {
    let (own, all) = (gather(extension, false), gather(extension, is_long));
    let extra = all.len().saturating_sub(2 * own.len());
    all.into_iter().chain(own.into_iter().cycle().take(extra)).collect()
}

pub fn c(is_long: bool) -> Vec<Sample> {
    balanced("c", is_long)
}

pub fn lox(is_long: bool) -> Vec<Sample> {
    balanced("lox", is_long)
}

pub fn json(_: bool) -> Vec<Sample> {
    gather("json", false)
}

pub fn mlir_cases(path: impl AsRef<Path>) -> Vec<String> {
    read(&repository().join(path)).text().split("// -----\n").map(String::from).collect()
}

/// The generic form of a file, if `mlir-opt` is installed and can read it.
fn generic(path: &Path) -> Option<Sample> {
    let flags = ["--allow-unregistered-dialect", "--mlir-print-op-generic"];
    let output = Command::new("mlir-opt-19").args(flags).arg(path).output().ok()?;
    output.status.success().then(|| Sample::alone(output.stdout))
}

fn geometry() -> Option<Sample> {
    generic(&repository().join("tests/mlir/irdl/geometry.mlir"))
}

pub fn mlir(_: bool) -> Vec<Sample> {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fuzz");
    fs::create_dir_all(&folder).expect("the build folder can be written");
    geometry().inspect(|it| _ = fs::write(folder.join("geometry.mlir"), &it.bytes));
    let (mut whole, mut cases) = (Vec::from_iter(compiled("--target mlir -O2")), Vec::new());
    for path in FOLDERS.into_iter().flat_map(|folder| paths(folder, "mlir")) {
        match mlir_cases(&path) {
            texts if texts.len() > 1 => cases.extend(texts),
            texts if texts[0].contains("\"(") => whole.push(read(&path)),
            _ => whole.extend(generic(&path)),
        }
    }
    let beside_geometry =
        |text: String| Sample { bytes: text.into(), folder: Some(folder.clone()) };
    let count = 3 * cases.len();
    cases.into_iter().map(beside_geometry).chain(whole.into_iter().cycle().take(count)).collect()
}

pub fn irdl(_: bool) -> Vec<Sample> {
    let command = "mlir --plugin ~/examples/mlir/money.doir --write-irdl";
    made_by(command, "money", &Sample::alone("")).into_iter().chain(geometry()).collect()
}

pub fn assembly(_: bool) -> Vec<Sample> {
    let written = gather("s", false).into_iter().chain(gather("asm", false));
    written.chain(compiled("--target mizu --emit asm -g")).collect()
}

pub fn mizu(_: bool) -> Vec<Sample> {
    let commands = ["mizu asm", "mizu asm", "mizu asm -g"].into_iter().cycle();
    assembly(false).iter().zip(commands).filter_map(|(it, how)| made_by(how, "a.s", it)).collect()
}

pub fn snapshots(_: bool) -> Vec<Sample> {
    [1, 5, 300].map(loaders::snapshot_of).map(Sample::alone).into()
}
