//! The editors' grammars, as Vim and as the engine of Visual Studio Code apply them.
//!
//! Each engine prints a letter for the class of every character: `k`eyword, `t`ype, `f`unction,
//! `b`uilt-in, `s`tring, `e`scape, `n`umber, `l`iteral, `r`egister, `a`ttribute, `o`perator,
//! `c`omment, `d`ocumentation, `!` for a mistake, and `.` for the rest.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use goldenfile::Mint;
use libtest_mimic::{Failed, Trial};

use crate::process::Scratch;
use crate::{Outcome, ensure, repository, trial, trials_of};

const GRAMMARS: [&str; 2] = ["editors/vim/syntax/doir.vim", "editors/vscode/doir.tmLanguage.json"];
/// Lines that do not compile, and their classes. None of them may spoil the next.
const MISTAKES: [(&str, &str); 4] = [
    (r#""a\q\x1 if"#, "ss!!!!s ss"),
    ("12px 0b2 0x", "!!!! !!! !!"),
    ("'a if", ".. kk"),
    ("language \"C\" { don't }", "kkkkkkkk sss . ..... ."),
];

type Engine = fn(&Scratch) -> Result<Vec<u8>, Failed>;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!("editors", &[], [both_grammars_have_each_reserved_word]);
    let library = node_folder().join("node_modules/vscode-textmate/package.json");
    let needs = ["node", library.to_str().expect("the repository's path is UTF-8")];
    trials.push(trial("editors/textmate".into(), &needs, || highlights(textmate)));
    trials.push(trial("editors/vim".into(), &["vim"], || highlights(vim)));
    trials
}

/// Where `make test-tools` puts the TextMate engine.
fn node_folder() -> PathBuf {
    repository().join("build/textmate")
}

/// As the lexer has them.
fn reserved_words() -> Result<Vec<String>, Failed> {
    let lexer = fs::read_to_string(repository().join("bootstrap/syntax/src/token.rs"))?;
    let tokens = lexer.split("#[token(\"").skip(1).filter_map(|rest| rest.split('"').next());
    let words = Vec::from_iter(tokens.filter(|it| it.starts_with(char::is_alphabetic)));
    ensure(words.contains(&"yield"), "the lexer's words were not found")?;
    Ok(words.into_iter().map(String::from).collect())
}

fn both_grammars_have_each_reserved_word() -> Outcome {
    for path in GRAMMARS {
        let grammar = fs::read_to_string(repository().join(path))?;
        let lists = grammar.lines().filter(|it| it.contains("s:Words(") || it.contains(r"\\b(?:"));
        let listed = Vec::from_iter(lists.flat_map(|it| it.split([' ', '\'', '|', ':', ')'])));
        for word in reserved_words()? {
            ensure(listed.contains(&word.as_str()), format!("{path} lacks `{word}`"))?;
        }
    }
    Ok(())
}

fn textmate(scratch: &Scratch) -> Result<Vec<u8>, Failed> {
    let words = [repository().join("tests/editors/textmate.mjs"), node_folder(), "a.doir".into()];
    Ok(scratch.run_with("node", words)?.with_status(0)?.stdout)
}

/// Vim must find the type of the file by itself.
fn vim(scratch: &Scratch) -> Result<Vec<u8>, Failed> {
    std::os::unix::fs::symlink(repository(), scratch.path("doir"))?;
    let settings =
        "set encoding=utf-8 runtimepath^=doir/editors/vim\nfiletype plugin on\nsyntax on";
    scratch.write("vimrc", settings)?;
    let arguments = "-es -N -n -i NONE -u vimrc -S doir/tests/editors/classes.vim -c quit a.doir";
    scratch.run(Path::new("vim"), arguments)?.with_status(0)?;
    Ok(scratch.read("classes")?)
}

fn highlights(engine: Engine) -> Outcome {
    let classes_of = |text: &str| -> Result<String, Failed> {
        Ok(String::from_utf8(engine(&Scratch::with(&[("a.doir", text)])?)?)?)
    };
    let (mut text, mut expected) = (String::new(), String::new());
    for (line, classes) in MISTAKES {
        text += &format!("{line}\n");
        expected += &format!("{classes}\n");
    }
    for word in reserved_words()? {
        let letter = if ["false", "null", "true"].contains(&word.as_str()) { "l" } else { "k" };
        text += &format!("{word} a.{word}\n");
        expected += &format!("{} ..{}\n", letter.repeat(word.len()), ".".repeat(word.len()));
    }
    let found = classes_of(&text)?;
    ensure(found == expected, format!("{text}was highlighted as\n{found}"))?;

    let folder = repository().join("tests/editors");
    let sample = fs::read_to_string(folder.join("sample.doir"))?;
    let mut mint = Mint::new(folder);
    let mut golden = mint.new_goldenfile("sample.classes")?;
    for (line, classes) in sample.lines().zip(classes_of(&sample)?.lines()) {
        writeln!(golden, "{line}\n{classes}")?;
    }
    Ok(())
}
