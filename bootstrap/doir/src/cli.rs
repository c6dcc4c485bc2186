//! The grammar of the command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use clap::{Args, CommandFactory, Parser, Subcommand, ValueEnum, value_parser};

const ENGINE: &str = if cfg!(target_arch = "x86_64") { "jit" } else { "interpreter" };
/// The commands whose arguments DOIR code reads.
const TOOLS: [&str; 3] = ["cc", "mizu", "mlir"];

pub static OPTIONS: OnceLock<Options> = OnceLock::new();

pub fn options() -> &'static Options {
    OPTIONS.get().expect("the command line is read first")
}

/// Reads the command line. Of a tool's arguments only our own long flags are read here, wherever
/// they stand before any `--`. A link named `doir-cc` acts as `doir cc`.
pub fn parse() -> CommandLine {
    let mut words = Vec::from_iter(std::env::args_os());
    let name = words.first().and_then(|it| Path::new(it).file_name()?.to_str());
    let tool = name.and_then(|it| it.strip_prefix("doir-")).filter(|it| TOOLS.contains(it));
    words.splice(
        ..words.len().min(1),
        ["doir"].into_iter().chain(tool).map(OsString::from).collect::<Vec<_>>(),
    );
    let (grammar, mut rest) = (CommandLine::command(), words[1..].iter().cloned());
    let (mut ours, mut others) = (vec![words[0].clone()], Vec::new());
    while let Some(word) = rest.next() {
        let text = word.to_string_lossy().into_owned();
        let name = text.strip_prefix("--").and_then(|it| it.split('=').next());
        match grammar.get_arguments().find(|flag| name.is_some() && flag.get_long() == name) {
            Some(flag) if flag.get_action().takes_values() && !text.contains('=') => {
                ours.extend([word].into_iter().chain(rest.next()))
            }
            Some(_) => ours.push(word),
            None if text == "--" => others.extend([word].into_iter().chain(&mut rest)),
            None => others.push(word),
        }
    }
    if others.first().is_some_and(|first| TOOLS.iter().any(|tool| first == tool)) {
        others.insert(1, "--".into());
        words = [ours, others].concat();
    }
    CommandLine::parse_from(words)
}

/// The DOIR compiler
#[derive(Parser)]
#[command(name = "doir", version, args_override_self = true)]
pub struct CommandLine {
    #[command(subcommand)]
    pub action: Action,
    #[command(flatten, next_help_heading = "Compiler options")]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Action {
    /// Compile a program to Mizu and run it
    Run {
        /// The program's main file, or - for standard input
        file: PathBuf,
        /// The program's arguments
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Compile a program to an executable, an object or a library
    Build {
        /// The program's main file, or - for standard input
        file: PathBuf,
        #[command(flatten)]
        product: Product,
    },
    /// Report a program's errors and write nothing
    Check {
        /// The program's main file, or - for standard input
        file: PathBuf,
    },
    /// Run the functions marked @test, each in a process of its own
    Test {
        /// A file, or a folder in which to look for files with tests
        path: PathBuf,
        /// Run only the tests whose names contain this
        #[arg(long, value_name = "TEXT")]
        filter: Option<String>,
    },
    /// Rewrite source files in the standard style
    Fmt {
        /// Files, folders of .doir files, or - for standard input to standard output
        #[arg(required = true, value_name = "PATH")]
        paths: Vec<PathBuf>,
        /// Write nothing; list the files that would change, and fail if there are any
        #[arg(long)]
        check: bool,
    },
    /// Compile C, with the flags of gcc
    Cc(Tool),
    /// Assemble, disassemble and run .mizu files
    Mizu(Tool),
    /// Read MLIR, run passes on it, and print it
    #[command(hide = true)]
    Mlir(Tool),
    /// Compile a program in the bootstrap subset with the seed
    #[command(hide = true)]
    Seed {
        file: PathBuf,
        /// Write an image that starts at FILE's `start`
        #[arg(short, long, value_name = "IMAGE", required_unless_present = "run")]
        output: Option<PathBuf>,
        /// Run FILE's `main`, with every host call and an empty program store
        #[arg(long, conflicts_with = "output")]
        run: bool,
        /// The program's arguments
        #[arg(last = true)]
        arguments: Vec<OsString>,
    },
    /// Compile a compiler, and the library from its sources, to an image
    #[command(hide = true)]
    Bootstrap {
        file: PathBuf,
        #[arg(short, long, value_name = "IMAGE")]
        output: PathBuf,
    },
}

#[derive(Args)]
pub struct Tool {
    #[arg(last = true)]
    pub arguments: Vec<OsString>,
}

#[derive(Args, Default)]
pub struct Product {
    /// Where to write, or - for standard output [default: after FILE, in this folder]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// The machine to compile for, such as x86_64 or mizu [default: this one]
    #[arg(long)]
    pub target: Option<String>,
    /// Write text in place of code: a layer such as parsed, typed, ssa or machine
    #[arg(long, value_name = "WHAT")]
    pub emit: Option<String>,
    /// Write an object file
    #[arg(short = 'c')]
    pub object: bool,
    /// Write a shared library
    #[arg(long, conflicts_with = "object")]
    pub shared: bool,
    /// Write a make rule that lists the files that the build read
    #[arg(long, value_name = "FILE")]
    pub dependencies: Option<PathBuf>,
}

#[derive(Args)]
pub struct Options {
    /// How hard to optimise: 0, 1 or 2 [default: 0]
    #[arg(short = 'O', global = true, value_name = "LEVEL")]
    #[arg(value_parser = value_parser!(u32).range(0..=2))]
    pub optimisation: Option<u32>,
    /// Run these passes of the optimiser, in this order, with commas between them
    #[arg(long, global = true, value_name = "LIST")]
    pub passes: Option<String>,
    /// Write debug information
    #[arg(short = 'g', global = true)]
    pub debug: bool,
    /// Look for foreign symbols in this library too; may be repeated
    #[arg(short = 'l', global = true, value_name = "LIBRARY")]
    pub libraries: Vec<OsString>,
    /// Look for libraries in this folder first; may be repeated
    #[arg(short = 'L', global = true, value_name = "DIR")]
    pub library_folders: Vec<PathBuf>,
    /// Leave out the checks on indexes
    #[arg(long, global = true)]
    pub unchecked: bool,
    /// What runs Mizu code: the compiler, compile-time code and the program
    #[arg(long, global = true, value_parser = ["jit", "interpreter"], default_value = ENGINE)]
    pub engine: String,
    /// Print the time and memory that each pass took
    #[arg(long, global = true)]
    pub timings: bool,
    /// Run each layer's verifier between passes
    #[arg(long, global = true)]
    pub verify: bool,
    /// Compile with this file's entry point in place of the default one
    #[arg(long, global = true, value_name = "FILE")]
    pub interface: Option<PathBuf>,
    /// Add this file's passes, languages and targets; may be repeated
    #[arg(long = "plugin", global = true, value_name = "FILE")]
    pub plugins: Vec<PathBuf>,
    /// Let compile-time code write files, or call foreign functions; may be repeated
    #[arg(long, global = true, value_name = "WHAT", value_delimiter = ',')]
    pub allow: Vec<Permission>,
    /// How to print errors and warnings
    #[arg(long, global = true, value_name = "FORMAT", default_value = "human")]
    pub message_format: MessageFormat,
    /// Fail a test that runs for longer than this
    #[arg(long, global = true, value_name = "SECONDS", default_value = "60")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub test_timeout: u32,
    /// Stop a compile-time evaluation that runs for longer than this
    #[arg(long, global = true, value_name = "SECONDS", default_value = "30")]
    #[arg(value_parser = parse_seconds)]
    pub comptime_timeout: Duration,
    /// Stop a compile-time evaluation that allocates more than this
    #[arg(long, global = true, value_name = "MIB", default_value = "4096")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub comptime_memory: u32,
    /// Use this compiler image in place of the installed one
    #[arg(long, global = true, hide = true)]
    pub image: Option<PathBuf>,
    /// Read the library from the sources in this folder, not from the image
    #[arg(long, global = true, hide = true, value_name = "DIR")]
    pub root: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Permission {
    Write,
    Ffi,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum MessageFormat {
    Human,
    Json,
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("it is not a positive number of seconds")
}
