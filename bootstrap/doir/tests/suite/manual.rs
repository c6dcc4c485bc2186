//! Runs every example in the manual. A block's first line says how:
//!
//! | opens with | is |
//! | --- | --- |
//! | `doir` | a program, which must print exactly the `output` block that follows it, if one does |
//! | `LANGUAGE title="NAME"` | a file in the page's folder, for the commands after it |
//! | `console` | commands after `$ `, each with what it prints, in which `...` is any text |
//! | `LANGUAGE from="PATH"` | an excerpt of a file that other tests use |
//! | `sh` | a way to build or install the compiler, which CI itself takes |
//! | nothing | a diagram |

use std::os::unix::fs::symlink;
use std::{fs, iter};

use libtest_mimic::{Failed, Trial};

use crate::process::{Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, files_under, name_of, repository, trial};

const FENCE: &str = "```";
const PAGES_THAT_INSTALL: [&str; 2] = ["README.md", "docs/installation.md"];
/// A page's commands see these folders of the repository as their own.
const LINKED_FOLDERS: [&str; 3] = ["backends", "examples", "selfhost"];
/// Debian adds a version to the names of LLVM's tools, except here.
const LLVM_FOLDER: &str = "/usr/lib/llvm-19/bin";
/// Each word that a command may have, and the tool that it then needs.
const TOOLS: [(&str, &str); 10] = [
    ("ccache", "ccache"),
    ("cmake", "cmake"),
    ("gcc", "gcc"),
    ("gdb", "gdb"),
    ("mlir-cpu-runner", "mlir-cpu-runner-19"),
    ("mlir-opt", "mlir-opt-19"),
    ("node", "node"),
    ("python3", "python3"),
    ("qemu-riscv64", "qemu-riscv64"),
    ("riscv64", "riscv64-linux-gnu-gcc"),
];

pub struct Block {
    /// What follows the opening fence.
    heading: String,
    line: usize,
    pub text: String,
}

impl Block {
    pub fn attribute(&self, name: &str) -> Option<&str> {
        self.heading.split_once(&format!(" {name}=\""))?.1.strip_suffix('"')
    }
}

pub fn trials() -> Vec<Trial> {
    let mut pages = files_under("docs");
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    // These are written by `doir doc`, and their blocks are signatures.
    pages.retain(|page| !page.starts_with(repository().join("docs/reference")));
    let pages = iter::once(repository().join("README.md")).chain(pages);
    let figures = Trial::test("README.md/figures", the_headline_figures_are_measured);
    pages.flat_map(|page| trials_of_page(&name_of(&page))).chain([figures]).collect()
}

/// The README may only repeat ratios from the page that `make bench` writes.
fn the_headline_figures_are_measured() -> Outcome {
    let [repeated, measured] = ["README.md", "docs/performance.md"].map(ratios_in);
    let (repeated, measured) = (repeated?, measured?);
    ensure(!repeated.is_empty(), "the README has no figure")?;
    repeated.iter().try_for_each(|ratio| {
        ensure(measured.contains(ratio), format!("docs/performance.md does not have {ratio}"))
    })
}

fn ratios_in(page: &str) -> Result<Vec<String>, Failed> {
    let text = fs::read_to_string(repository().join(page))?;
    let is_ratio = |word: &&str| word.strip_suffix('x').is_some_and(|it| it.parse::<f64>().is_ok());
    Ok(text.split_whitespace().filter(is_ratio).map(String::from).collect())
}

fn trials_of_page(page: &str) -> Vec<Trial> {
    let (mut trials, mut steps) = (Vec::new(), Vec::new());
    let mut blocks = blocks_of(page).into_iter().peekable();
    while let Some(block) = blocks.next() {
        let name = format!("{page}:{}", block.line);
        match block.heading.as_str() {
            "" => {}
            "sh" if PAGES_THAT_INSTALL.contains(&page) => {}
            "console" => steps.push(block),
            _ if block.attribute("title").is_some() => steps.push(block),
            _ if block.attribute("from").is_some() => {
                trials.push(Trial::test(name, move || check_excerpt(&block)))
            }
            "doir" => {
                let output = blocks.next_if(|next| next.heading == "output");
                trials.push(trial(name, &[NATIVE], move || check_program(&block.text, output)));
            }
            _ => trials.push(Trial::test(name, || Err("no test runs this example".into()))),
        }
    }
    if !steps.is_empty() {
        trials.push(trial(format!("{page}/commands"), &needs_of(&steps), move || follow(&steps)));
    }
    trials
}

pub fn blocks_of(page: &str) -> Vec<Block> {
    let text = fs::read_to_string(repository().join(page));
    let text = text.unwrap_or_else(|error| panic!("{page}: {error}"));
    let (mut blocks, mut lines) = (Vec::new(), text.lines().zip(1..));
    while let Some((text, line)) = lines.next() {
        let Some(heading) = text.strip_prefix(FENCE) else { continue };
        let body = lines.by_ref().take_while(|(text, _)| !text.starts_with(FENCE));
        let text = body.flat_map(|(text, _)| [text, "\n"]).collect();
        blocks.push(Block { heading: heading.into(), line, text });
    }
    blocks
}

fn check_program(program: &str, output: Option<Block>) -> Outcome {
    let scratch = Scratch::with(&[("example.doir", program)])?;
    let built = scratch.doir("build --verify example.doir")?.with_status(0)?;
    built.require(|ended| !ended.stderr.contains("warning"), "no warning")?;
    let ended = scratch.run(&scratch.path("example"), "")?.with_status(0)?;
    output.map_or(Ok(()), |output| ended.with_stdout(output.text).map(drop))
}

/// Its lines must stand in the file in this order, whatever their indentation.
fn check_excerpt(block: &Block) -> Outcome {
    let path = block.attribute("from").unwrap_or_default();
    let whole = fs::read_to_string(repository().join(path))?;
    let mut lines = whole.lines().map(|line| line.trim_start_matches("//!").trim());
    block.text.lines().map(str::trim).try_for_each(|wanted| {
        ensure(lines.any(|line| line == wanted), format!("{path} lacks the line `{wanted}`"))
    })
}

fn commands_of(block: &Block) -> Vec<(String, String)> {
    let mut commands: Vec<(String, String)> = Vec::new();
    for line in block.text.lines() {
        match (line.strip_prefix("$ "), commands.last_mut()) {
            (None, Some((command, _))) if command.ends_with(['|', '\\']) => {
                command.extend(["\n", line])
            }
            (None, Some((_, printed))) => printed.extend([line, "\n"]),
            (command, _) => commands.push((command.unwrap_or(line).into(), String::new())),
        }
    }
    commands
}

fn needs_of(steps: &[Block]) -> Vec<&'static str> {
    let consoles = steps.iter().filter(|block| block.heading == "console");
    let commands = Vec::from_iter(consoles.flat_map(commands_of).map(|(command, _)| command));
    let has = |word| commands.iter().any(|it| it.split([' ', '"', '\n']).any(|it| it == word));
    let tools = TOOLS.iter().filter(|(word, _)| has(*word)).map(|(_, tool)| *tool);
    iter::once(NATIVE).chain(tools).collect()
}

/// Writes a page's files and runs its commands, in order. One that prints nothing must succeed.
fn follow(steps: &[Block]) -> Outcome {
    ensure(steps.last().is_some_and(|it| it.heading == "console"), "no command uses a file")?;
    let scratch = Scratch::with(&[])?;
    for folder in LINKED_FOLDERS {
        symlink(repository().join(folder), scratch.path(folder))?;
    }
    for block in steps {
        if let Some(name) = block.attribute("title") {
            scratch.write(name, &block.text)?;
            continue;
        }
        for (command, expected) in commands_of(block) {
            let ended = shell(&scratch, &command)?;
            let printed = String::from_utf8_lossy(&ended.stdout);
            let may_fail = !["", "..."].contains(&expected.trim());
            let is_right = fits(&printed, &expected) && (ended.status == 0 || may_fail);
            let status = ended.status;
            ensure(is_right, format!("`{command}` ended with {status} and printed\n{printed}"))?;
        }
    }
    Ok(())
}

/// Runs a line of the shell with the compiler on the path, and both outputs as standard output.
pub fn shell(scratch: &Scratch, line: &str) -> Result<Ended, Failed> {
    let folder = compiler().with_file_name("");
    let script =
        format!("PATH=\"$0:$PATH:{LLVM_FOLDER}\"; unset MAKEFLAGS MAKELEVEL; exec 2>&1; {line}");
    let arguments = ["-c".as_ref(), script.as_ref(), folder.as_os_str()];
    scratch.run_with("sh", arguments)
}

/// `...` stands for any text.
pub fn fits(printed: &str, expected: &str) -> bool {
    if !expected.contains("...") {
        return printed.trim() == expected.trim();
    }
    let mut pieces = expected.split("...").map(str::trim);
    pieces.try_fold(printed, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}
