//! A trial for each DOIR file. Its comments and the files beside it say what is checked.
//!
//! | beside `name.doir` | meaning |
//! | --- | --- |
//! | `name.out` | it is a program with this output, however it is compiled |
//! | `name.in` | the program's standard input |
//! | `name.err` | the whole of standard error |
//! | `name.parsed`, `.typed`, `.ssa`, `.machine` | that layer, as `--emit` prints it |
//!
//! A file with `@test` functions and no `name.out` is given to `doir test`.
//!
//! Commands run in the file's folder. Files in a folder named `modules` are only imported, and
//! those in one named `extensions`, or in any folder of `examples`, are only given to `--interface`
//! or `--plugin`.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use goldenfile::Mint;
use libtest_mimic::{Failed, Trial};

use crate::expectations::Expectations;
use crate::process::{self, ENGINES, Ended, Scratch};
use crate::{NATIVE, Outcome, ensure, files_under, name_of, optimiser, riscv64, trial, wasm};

const LAYERS: [&str; 4] = ["parsed", "typed", "ssa", "machine"];
/// The layers that build again, to a program that behaves the same.
const REBUILT_LAYERS: [&str; 2] = ["parsed", "ssa"];

/// Runs an executable with its arguments, folder and input.
type Runner = fn(&Path, &[String], &Path, &[u8]) -> Result<Ended, Failed>;

/// What executables are built for.
struct Target {
    name: &'static str,
    run: Runner,
}

const HOST: Target = Target {
    name: "x86_64",
    run: |program, arguments, folder, input| process::run(program, arguments, folder, input),
};
const MIZU: Target = Target { name: "mizu", run: crate::mizu::run };
const RISCV64: Target = Target { name: "riscv64", run: riscv64::run };
const WASM: Target = Target { name: "wasm", run: wasm::run };
/// A file that says one of these may need what WebAssembly lacks. Only then may it be refused.
const HOSTED: [&str; 5] = ["@extern", "@instruction", "std/thread", ".c\")", "#include <"];
const REFUSALS: [&str; 3] = ["WebAssembly", "cannot find the file", "instruction"];

pub fn trials() -> Vec<Trial> {
    let files = [files_under("tests"), files_under("examples")].concat();
    let stale: Vec<String> = files.iter().filter(|it| is_stale(it)).map(|it| name_of(it)).collect();
    let no_stale_files = Trial::test("no stale golden files", move || {
        ensure(stale.is_empty(), format!("no test uses {}", stale.join(", ")))
    });
    let cases = || files.iter().filter(|path| is_test(path)).cloned().map(Case::new);
    let emulated = cases().filter(Case::runs).map(Case::into_riscv64_trial);
    let emulated = emulated.chain(cases().filter(Case::runs).map(Case::into_wasm_trial));
    cases().map(Case::into_trial).chain(emulated).chain([no_stale_files]).collect()
}

fn is_test(path: &Path) -> bool {
    let name = name_of(path);
    let is_plugin = name.strip_prefix("examples/").is_some_and(|rest| rest.contains('/'));
    let is_part =
        is_plugin || Path::new(&name).iter().any(|it| it == "modules" || it == "extensions");
    path.extension().is_some_and(|extension| extension == "doir") && path.exists() && !is_part
}

fn is_stale(path: &Path) -> bool {
    let source = path.with_extension("doir");
    let is_used = |rule: fn(&Case) -> bool| is_test(&source) && rule(&Case::new(source.clone()));
    match path.extension().and_then(|extension| extension.to_str()) {
        Some("in") => !is_used(Case::is_program),
        Some("out") => !is_used(|case| !case.has_errors()) && !path.with_extension("c").exists(),
        Some("err") => !is_used(|case| case.has_errors() || case.is_program()),
        Some(layer) if LAYERS.contains(&layer) => !is_used(|_| true),
        _ => false,
    }
}

struct Case {
    path: PathBuf,
    expected: Expectations,
    /// The functions that follow a line `@test`.
    unit_tests: Vec<String>,
}

impl Case {
    fn new(path: PathBuf) -> Case {
        let source = fs::read(&path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
        let text = String::from_utf8_lossy(&source);
        let unit_tests = text.split("\n@test\n").skip(1).filter_map(|rest| rest.split(' ').next());
        let unit_tests = unit_tests.map(String::from).collect();
        Case { path, expected: Expectations::of(&source), unit_tests }
    }

    fn into_trial(self) -> Trial {
        let needs = self.expected.needs.clone();
        let mut needs: Vec<&str> = needs.iter().map(String::as_str).collect();
        let is_native = self.is_program() || self.has("machine") || !self.unit_tests.is_empty();
        needs.extend(is_native.then_some(NATIVE));
        trial(name_of(&self.path), &needs, move || self.check())
    }

    fn into_riscv64_trial(self) -> Trial {
        let needs = self.expected.needs.clone();
        let needs: Vec<&str> = needs.iter().map(String::as_str).collect();
        let name = format!("riscv64/{}", name_of(&self.path));
        trial(name, &[&needs, riscv64::TOOLS].concat(), move || self.check_on(&RISCV64))
    }

    fn into_wasm_trial(self) -> Trial {
        let source =
            String::from_utf8_lossy(&fs::read(&self.path).unwrap_or_default()).into_owned();
        let is_hosted = HOSTED.iter().any(|word| source.contains(word));
        let note = if is_hosted { " (or is refused)" } else { "" };
        trial(format!("wasm/{}{note}", name_of(&self.path)), wasm::TOOLS, move || {
            let is_refusal = |text: &str| {
                text.contains("status: 1\n") && REFUSALS.iter().any(|it| text.contains(it))
            };
            match self.check_on(&WASM) {
                Err(failure) if is_hosted && failure.message().is_some_and(is_refusal) => Ok(()),
                outcome => outcome,
            }
        })
    }

    fn check_on(&self, target: &Target) -> Outcome {
        if self.is_program() {
            self.check_executables(target, &fs::read(self.path.with_extension("out"))?)
        } else {
            self.check_unit_tests_in_executables(target)
        }
    }

    fn runs(&self) -> bool {
        !self.has_errors() && (self.is_program() || !self.unit_tests.is_empty())
    }

    fn has(&self, extension: &str) -> bool {
        self.path.with_extension(extension).exists()
    }

    fn is_program(&self) -> bool {
        self.has("out")
    }

    fn has_errors(&self) -> bool {
        !self.expected.errors.is_empty()
    }

    fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).expect("the name is UTF-8")
    }

    fn folder(&self) -> &Path {
        self.path.parent().expect("a file lies in a folder")
    }

    fn check(&self) -> Outcome {
        let layers: Vec<&str> = LAYERS.into_iter().filter(|layer| self.has(layer)).collect();
        for layer in &layers {
            self.compare(layer, &self.emit(layer)?)?;
        }
        if self.has_errors() {
            self.check_errors()
        } else if self.is_program() {
            self.check_program()
        } else if !self.unit_tests.is_empty() {
            self.check_unit_tests()
        } else {
            ensure(!layers.is_empty(), "it has no `// error:` comment and no golden file")
        }
    }

    fn check_errors(&self) -> Outcome {
        let ended = match self.expected.command.as_deref().unwrap_or("check") {
            "build" => self.doir(&["build", self.name(), "-o", "-"], b"")?,
            command => self.doir(&[command, self.name()], b"")?,
        };
        let mismatches = self.expected.mismatches(self.name(), &ended.stderr);
        let what = format!("the errors in its comments\n{}", mismatches.join("\n"));
        let ended = ended.with_status(1)?.require(|_| mismatches.is_empty(), &what)?;
        self.compare("err", ended.stderr.as_bytes())
    }

    fn check_program(&self) -> Outcome {
        let (input, status) = (self.input()?, self.expected.status()?);
        let first = self.run_on("jit", "-O0", &input)?;
        self.compare("out", &first.stdout)?;
        if self.has("err") {
            self.compare("err", first.stderr.as_bytes())?;
        }
        self.run_on("interpreter", "-O0", &input)?.with_stdout(&first.stdout)?;
        self.run_on("jit", "-O2", &input)?.with_stdout(&first.stdout)?;
        self.check_executables(&HOST, &first.stdout)?;
        let from_file = self.run_natively(&MIZU, &[self.name(), "-O2", "-g"], b"", &input)?;
        self.check_ending(from_file)?.with_stdout(&first.stdout)?;
        let passes = optimiser::random_passes(&name_of(&self.path));
        let how = [self.name(), "-O2", "--passes", &passes];
        let ended = self.run_natively(&HOST, &how, b"", &input)?;
        self.check_ending(ended)?.with_stdout(&first.stdout)?;
        for layer in REBUILT_LAYERS {
            let ended = self.run_natively(&HOST, &["-"], &self.emit(layer)?, &input);
            let checked = ended.and_then(|it| it.with_status(status)?.with_stdout(&first.stdout));
            let blame = |failure: Failed| {
                format!("built again from `{layer}`: {}", failure.message().unwrap_or_default())
            };
            checked.map_err(blame)?;
        }
        Ok(())
    }

    fn check_executables(&self, target: &Target, output: &[u8]) -> Outcome {
        for level in ["-O0", "-O2"] {
            let ended = self.run_natively(target, &[self.name(), level], b"", &self.input()?)?;
            self.check_ending(ended)?.with_stdout(output)?;
        }
        Ok(())
    }

    fn check_unit_tests(&self) -> Outcome {
        let summary = format!("\n{} passed, 0 failed\n", self.unit_tests.len());
        for engine in ENGINES {
            let ended = self.doir(&["test", "--engine", engine, self.name()], b"")?;
            let what = format!("{summary:?} to end\n{}", String::from_utf8_lossy(&ended.stdout));
            ended.require(|it| it.stdout.ends_with(summary.as_bytes()), &what)?.with_status(0)?;
        }
        self.check_unit_tests_in_executables(&HOST)
    }

    /// `doir test` runs only on Mizu, so the tests are also called from an executable's `main`.
    fn check_unit_tests_in_executables(&self, target: &Target) -> Outcome {
        let calls = self.unit_tests.join("(); ");
        let source = fs::read_to_string(&self.path)? + &format!("main : () = {{ {calls}() }}\n");
        for level in ["-O0", "-O2"] {
            self.run_natively(target, &["-", level], source.as_bytes(), b"")?.with_status(0)?;
        }
        Ok(())
    }

    fn input(&self) -> std::io::Result<Vec<u8>> {
        if self.has("in") { fs::read(self.path.with_extension("in")) } else { Ok(Vec::new()) }
    }

    fn run_on(&self, engine: &str, level: &str, input: &[u8]) -> Result<Ended, Failed> {
        let mut arguments = vec!["run", "--engine", engine, level, self.name(), "--"];
        arguments.extend(self.expected.arguments.iter().map(String::as_str));
        self.check_ending(self.doir(&arguments, input)?)
    }

    /// Builds an executable, with `source` as the compiler's standard input, and runs it. As under
    /// `doir run`, what the compiler wrote to standard error comes before what the program did.
    fn run_natively(
        &self,
        target: &Target,
        how: &[&str],
        source: &[u8],
        input: &[u8],
    ) -> Result<Ended, Failed> {
        let scratch = Scratch::with(&[])?;
        let executable = scratch.path("program");
        let output = executable.to_str().ok_or("the temporary folder's name is not UTF-8")?;
        let command = ["build", "--target", target.name, "-o", output];
        let built = self.doir(&[&command, how].concat(), source)?.with_status(0)?;
        let mut ended = (target.run)(&executable, &self.expected.arguments, self.folder(), input)?;
        ended.stderr.insert_str(0, &built.stderr);
        Ok(ended)
    }

    fn check_ending(&self, ended: Ended) -> Result<Ended, Failed> {
        let ended = ended.with_status(self.expected.status()?)?;
        if self.expected.stderr.is_empty() && !self.has("err") {
            return ended.require(|ended| ended.stderr.is_empty(), "nothing on standard error");
        }
        self.expected.stderr.iter().try_fold(ended, |ended, text| ended.saying(text))
    }

    fn emit(&self, layer: &str) -> Result<Vec<u8>, Failed> {
        let ended = self.doir(&["build", self.name(), "--emit", layer, "-o", "-"], b"")?;
        Ok(ended.with_status(0)?.stdout)
    }

    /// Runs the compiler. The test's own flags come last, so that they win.
    fn doir(&self, arguments: &[&str], input: &[u8]) -> Result<Ended, Failed> {
        let end = arguments.iter().position(|&it| it == "--").unwrap_or(arguments.len());
        let flags: Vec<&str> = self.expected.flags.iter().map(String::as_str).collect();
        let arguments = [&arguments[..end], &["--verify"], &flags, &arguments[end..]].concat();
        process::run(&process::compiler(), arguments, self.folder(), input)
    }

    /// Checks a golden file, or rewrites it. The mint does either when it is dropped.
    fn compare(&self, extension: &str, bytes: &[u8]) -> Outcome {
        let mut mint = Mint::new(self.folder());
        let golden = Path::new(self.name()).with_extension(extension);
        Ok(mint.new_goldenfile(golden)?.write_all(bytes)?)
    }
}
