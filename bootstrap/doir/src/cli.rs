//! The binary's own part of the command line: the flags that shape the process, and the command
//! that runs the seed. The compiler reads the rest, and prints the help for all of it.

use crate::*;

pub static OPTIONS: OnceLock<Options> = OnceLock::new();

pub fn options() -> &'static Options {
    OPTIONS.get().expect("the command line is read first")
}

/// Takes the [`Options`] from wherever they stand before a `--`. The other words are an [`Action`].
pub fn parse() -> CommandLine {
    let (grammar, mut words) = (CommandLine::command(), std::env::args_os());
    let (mut ours, mut others) = (vec![OsString::from("doir")], Vec::new());
    if words.next().is_some_and(|program| Path::new(&program).ends_with("doir-cc")) {
        others.push(OsString::from("cc"));
    }
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let name = text.strip_prefix("--").and_then(|it| it.split('=').next());
        match grammar.get_arguments().find(|flag| name.is_some() && flag.get_long() == name) {
            Some(flag) if flag.get_action().takes_values() && !text.contains('=') => {
                ours.extend([word].into_iter().chain(words.next()))
            }
            Some(_) => ours.push(word),
            None if text == "--" => others.extend([word].into_iter().chain(&mut words)),
            None => others.push(word),
        }
    }
    if others.first().is_none_or(|first| first != "seed") {
        ours.extend(["compile".into(), "--".into()]);
    }
    CommandLine::parse_from(ours.into_iter().chain(others))
}

#[derive(Parser)]
#[command(name = "doir", args_override_self = true)]
pub struct CommandLine {
    #[command(subcommand)]
    pub action: Action,
    #[command(flatten)]
    pub options: Options,
}

#[derive(Subcommand)]
pub enum Action {
    /// Hand the arguments to the compiler
    Compile { arguments: Vec<OsString> },
    /// Compile a program in the bootstrap subset with the seed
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
}

/// `selfhost/command_line/commands.doir` describes these to users.
#[derive(Args)]
pub struct Options {
    #[arg(long, value_parser = ["jit", "interpreter"], default_value = "jit")]
    pub engine: String,
    #[arg(long, value_parser = ["system", "deterministic"], default_value = "system")]
    scheduler: String,
    #[arg(long)]
    pub timings: bool,
    #[arg(long)]
    pub verify: bool,
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = ["write", "ffi"])]
    allow: Vec<String>,
    #[arg(long, value_name = "FORMAT", value_parser = ["human", "json"], default_value = "human")]
    pub message_format: String,
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = parse_seconds)]
    pub comptime_timeout: Duration,
    #[arg(long, value_name = "MIB", default_value = "4096")]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    pub comptime_memory: u32,
    /// Use this compiler image in place of the installed one
    #[arg(long)]
    pub image: Option<PathBuf>,
    /// Read the library from the sources in this folder, not from the image
    #[arg(long, value_name = "DIR")]
    pub root: Option<PathBuf>,
}

impl Options {
    pub fn allows(&self, permission: &str) -> bool {
        self.allow.iter().any(|allowed| allowed == permission)
    }

    pub fn is_deterministic(&self) -> bool {
        self.scheduler == "deterministic"
    }
}

fn parse_seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("it is not a positive number of seconds")
}
