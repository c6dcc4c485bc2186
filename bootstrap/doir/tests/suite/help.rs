//! The help and its examples, and the shells' completions.

use libtest_mimic::{Failed, Trial};

use crate::process::{self, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, repository, trials_of};

const HELLO: &str = "io := import(\"std/io\")\n\nmain : () = { io.print(\"hello\\n\") }\n";

/// A command line, a word that is offered at its end, and one that is not.
const OFFERS: [(&str, &str, &str); 10] = [
    ("doir ", "build", "asm"),
    ("doir --ver", "--version", "--plugin"),
    ("doir help ", "mlir", "help"),
    ("doir build a.doir --", "--emit", "--check"),
    ("doir build --target ", "riscv64", "build"),
    ("doir -g run -O", "-O2", "--emit"),
    ("doir mizu ", "dis", "build"),
    ("doir mizu run --", "--trace", "--output"),
    ("doir cc -s", "-static", "--shared"),
    ("doir completions ", "fish", "run"),
];

pub fn trials() -> Vec<Trial> {
    let all = [
        trials_of!("help", &[], [every_command_has_examples]),
        trials_of!("help", &[NATIVE], [the_examples_are_well_formed]),
        trials_of!("help", &["bash"], [bash_completes]),
        trials_of!("help", &["zsh"], [zsh_completes]),
        trials_of!("help", &["fish"], [fish_completes]),
    ];
    all.into_iter().flatten().collect()
}

/// The lines under a heading of a command's help.
fn section(command: &str, heading: &str) -> Result<Vec<String>, Failed> {
    let ended = Scratch::with(&[])?.doir(&format!("{command} --help"))?.with_status(0)?;
    let text = ended.text()?;
    let lines = text.lines().skip_while(|line| *line != heading).skip(1);
    Ok(lines.take_while(|line| !line.is_empty()).map(|line| line.trim().into()).collect())
}

/// `command`, and each that its help lists.
fn commands_under(command: &str) -> Result<Vec<String>, Failed> {
    let mut all = vec![command.to_owned()];
    for line in section(command, "Commands:")?.iter().filter(|line| !line.starts_with("help")) {
        let name = line.split(' ').next().unwrap_or_default();
        all.extend(commands_under(format!("{command} {name}").trim())?);
    }
    Ok(all)
}

fn every_command_has_examples() -> Outcome {
    let commands = commands_under("")?;
    ensure(commands.contains(&"mizu dis".into()), "the commands are not listed")?;
    for command in commands {
        let examples = section(&command, "Examples:")?;
        let shows_it = |example: &String| example.starts_with(&format!("doir {command}"));
        ensure(examples.iter().any(shows_it), format!("`{command}` has no example"))?;
    }
    let version = format!("doir {}\n", env!("CARGO_PKG_VERSION"));
    Scratch::with(&[])?.doir("--version")?.with_status(0)?.with_stdout(version).map(drop)
}

/// An example may name a file that is not here, but its flags must be right.
fn the_examples_are_well_formed() -> Outcome {
    let scratch = Scratch::with(&[("hello.doir", HELLO), ("hello.c", "int main() {}")])?;
    for command in commands_under("")? {
        for example in section(&command, "Examples:")? {
            let Some(words) = example.strip_prefix("doir ") else { continue };
            let ended = scratch.doir(words.split(" > ").next().unwrap_or_default())?;
            let lacks_file = ended.status == 1 && ended.stderr.contains("cannot read");
            ended.require(|it| it.status == 0 || lacks_file, "success")?;
        }
    }
    Ok(())
}

/// Runs `ask` in `shell` for each line of `OFFERS`. It prints an offer at the start of each line.
fn completes(shell: &str, ask: &str) -> Outcome {
    let script = process::run(&compiler(), ["completions", shell], repository(), b"")?;
    let scratch = Scratch::with(&[("ask", ask)])?;
    scratch.write("script", script.with_status(0)?.stdout)?;
    for (line, wanted, unwanted) in OFFERS {
        let ended = scratch.run_with(shell, ["ask", line])?;
        let text = String::from_utf8_lossy(&ended.stdout).into_owned();
        let has = |word| text.lines().any(|it| it.split([':', '\t']).next() == Some(word));
        let what = format!("`{wanted}` and not `{unwanted}`, but got\n{text}");
        ended.require(|it| it.stderr.is_empty() && has(wanted) && !has(unwanted), &what)?;
    }
    Ok(())
}

fn bash_completes() -> Outcome {
    let ask = r#". ./script
        read -ra COMP_WORDS <<< "$1."
        COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
        _doir doir "${COMP_WORDS[-1]%.}" "${COMP_WORDS[-2]}"
        printf '%s\n' "${COMPREPLY[@]}""#;
    completes("bash", ask)
}

fn zsh_completes() -> Outcome {
    let ask = r#"compdef() {}
        _describe() { for offer in ${(P)2}; [[ $offer != $PREFIX* ]] || print -r -- $offer }
        . ./script
        words=("${(@s: :)1}") CURRENT=$#words PREFIX=$words[-1]
        _doir"#;
    completes("zsh", ask)
}

fn fish_completes() -> Outcome {
    completes("fish", "source script; complete -C $argv[1]")
}
