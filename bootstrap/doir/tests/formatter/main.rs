//! Tests of the formatter's style, on `build/bin/doir`. Each `cases/NAME.before` must become
//! `cases/NAME.after`, which `UPDATE_GOLDENFILES=1` rewrites.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use doir_ecs::Store;
use doir_syntax::{Kind, Layer, tokenize};

const RESPACINGS: u64 = 6;
const RANDOM_TEXTS: usize = 20_000;

type Text = Vec<u8>;

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap()
}

fn is_well_formed(text: &[u8]) -> bool {
    let mut store = Store::new(1 << 22);
    let layer = Layer::register(&mut store).unwrap();
    let source = layer.add_source(&mut store, b"test.doir", text, false);
    layer.parse(&mut store, source).is_ok()
}

/// Formats well-formed texts, in one run. The command itself refuses to change a tree.
fn format(texts: &[Text]) -> Vec<Text> {
    let folder = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let paths: Vec<_> =
        (0..texts.len()).map(|it| folder.path().join(format!("{it}.doir"))).collect();
    paths.iter().zip(texts).for_each(|(path, text)| fs::write(path, text).unwrap());
    let mut command = Command::new(repository().join("build/bin/doir"));
    let ended = command.arg("fmt").arg(folder.path()).output().expect("`make stage2` has run");
    let errors = String::from_utf8_lossy(&ended.stderr);
    assert!(ended.status.success(), "{errors}the files are in {:?}", folder.keep());
    paths.iter().map(|path| fs::read(path).unwrap()).collect()
}

/// Saves the input of a failing test, and gives its path.
fn keep(text: &[u8]) -> String {
    let path = format!("{}/{}.failed", env!("CARGO_TARGET_TMPDIR"), text.len());
    fs::write(&path, text).unwrap();
    path
}

/// Formats well-formed texts, and checks all that must hold of any result.
fn checked_format(texts: &[Text]) -> Vec<Text> {
    let formatted = format(texts);
    for ((text, once), twice) in texts.iter().zip(&formatted).zip(format(&formatted)) {
        assert!(*once == twice, "{} changes when it is formatted again", keep(text));
        assert!(comments(text) == comments(once), "{} lost a comment", keep(text));
        assert!(words(text) == words(once), "{} lost a token", keep(text));
    }
    formatted
}

fn is_comment(kind: Kind) -> bool {
    matches!(kind, Kind::LineComment | Kind::BlockComment | Kind::Documentation)
}

fn spellings(text: &[u8], is_wanted: impl Fn(Kind) -> bool) -> Vec<&[u8]> {
    let tokens = tokenize(text).into_iter().filter(|token| is_wanted(token.kind));
    tokens.map(|token| token.text(text)).collect()
}

fn comments(text: &[u8]) -> Vec<&[u8]> {
    spellings(text, is_comment)
}

/// All the text but for spaces, separators and comments.
fn words(text: &[u8]) -> Vec<u8> {
    let is_separator = |kind| matches!(kind, Kind::Newline | Kind::Comma | Kind::Semicolon);
    let words = spellings(text, |kind| !is_separator(kind) && !is_comment(kind)).concat();
    // A `language` block is one token, whose line ends become LF as all others do.
    let starts_crlf = |at: usize| words[at..].starts_with(b"\r\n");
    (0..words.len()).filter(|&at| !starts_crlf(at)).map(|at| words[at]).collect()
}

fn files_under(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() && !["target", "build", ".git"].iter().any(|name| path.ends_with(name)) {
            files.extend(files_under(&path, extension));
        } else if path.extension().is_some_and(|found| found == extension) {
            files.push(path);
        }
    }
    files.sort();
    files
}

fn cases() -> Vec<PathBuf> {
    files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formatter/cases"), "before")
}

/// Each case, and each well-formed file in the repository, with no mark that would have it skipped.
static CORPUS: LazyLock<Vec<Text>> = LazyLock::new(|| {
    let paths = files_under(repository(), "doir").into_iter().chain(cases());
    let texts = paths.map(|path| without_skip_marks(fs::read(path).unwrap()));
    let corpus: Vec<_> = texts.filter(|text| is_well_formed(text)).collect();
    assert!(corpus.len() > 200, "only {} files were found", corpus.len());
    corpus
});

fn without_skip_marks(mut text: Text) -> Text {
    const MARK: &[u8] = b"fmt: skip";
    while let Some(start) = text.windows(MARK.len()).position(|it| it == MARK) {
        text[start..][..MARK.len()].make_ascii_uppercase();
    }
    text
}

/// `text` with each gap between tokens replaced. `gap` is given the old one, the tokens round it,
/// and whether a line end there would leave the statement going on.
fn respace(text: &[u8], mut gap: impl FnMut(&[u8], [Kind; 2], bool) -> Vec<u8>) -> Vec<u8> {
    use Kind::*;
    let (mut output, mut brackets) = (Vec::new(), Vec::new());
    let (mut end, mut last) = (0, Newline);
    for token in tokenize(text) {
        let goes_on = brackets.last().is_some_and(|&kind| kind != OpenBrace)
            || matches!(last, And | Or | Plus | Comma | Define | FatArrow | OpenBrace);
        let old = &text[end..token.start as usize];
        let is_fixed = matches!(last, LineComment | Documentation | Language | Dot | At)
            || matches!(token.kind, ForeignText | Documentation)
            || last == CloseBracket && old.is_empty()
            || old.starts_with(b"\xef");
        output.extend(if is_fixed { old.to_vec() } else { gap(old, [last, token.kind], goes_on) });
        output.extend(token.text(text));
        match token.kind {
            OpenBrace | OpenBracket | OpenParenthesis => brackets.push(token.kind),
            CloseBrace | CloseBracket | CloseParenthesis => drop(brackets.pop()),
            _ => {}
        }
        (end, last) = (token.end as usize, token.kind);
    }
    output
}

#[test]
fn cases_match_their_golden_files() {
    let texts: Vec<_> = cases().iter().map(|path| fs::read(path).unwrap()).collect();
    assert!(!texts.is_empty());
    for (path, found) in cases().iter().zip(checked_format(&texts)) {
        let golden = path.with_extension("after");
        if std::env::var_os("UPDATE_GOLDENFILES").is_some() {
            fs::write(&golden, &found).unwrap();
        }
        let expected = fs::read_to_string(golden).unwrap();
        assert_eq!(str::from_utf8(&found).unwrap(), expected, "{path:?}");
    }
}

#[test]
fn the_spaces_of_the_input_do_not_matter() {
    let with_spaces = |text: &Text| {
        let mut random = fastrand::Rng::with_seed(text.len() as u64);
        respace(text, |old, [last, _], _| match last {
            Kind::Return | Kind::Yield => old.to_vec(),
            _ => [old, [&b""[..], b" ", b"\t", b"   "][random.usize(..4)]].concat(),
        })
    };
    let respaced: Vec<_> = CORPUS.iter().map(with_spaces).collect();
    for ((text, found), expected) in
        respaced.iter().zip(format(&respaced)).zip(checked_format(&CORPUS))
    {
        assert!(found == expected, "spaces changed the result for {}", keep(text));
    }
}

#[test]
fn line_ends_and_comments_may_stand_anywhere() {
    const INLINE: [&[u8]; 2] = [b" /* a */ ", b" /* a\n b */"];
    const BREAKING: [&[u8]; 5] = [b"\n", b"\r\n\n\n", b" // a\n", b"\n// a\n", b"\n/* a */ "];
    for seed in 0..RESPACINGS {
        let with_comments = |text: &Text| {
            let mut random = fastrand::Rng::with_seed(seed);
            respace(text, |old, [last, _], goes_on| {
                let choices =
                    if goes_on && last != Kind::Newline { &BREAKING[..] } else { &INLINE };
                let is_changed = random.u32(..3 << seed) == 0;
                if is_changed { choices[random.usize(..choices.len())] } else { old }.to_vec()
            })
        };
        checked_format(&Vec::from_iter(CORPUS.iter().map(with_comments)));
    }
}

/// Long names force every kind of break on code that had no need of them.
#[test]
fn any_line_may_be_too_long() {
    for padding in [6, 25, 120] {
        checked_format(&Vec::from_iter(CORPUS.iter().map(|text| with_longer_names(text, padding))));
    }
}

fn with_longer_names(text: &[u8], padding: usize) -> Text {
    let (mut longer, mut end, mut earlier) = (Vec::new(), 0, [Kind::End; 2]);
    for token in tokenize(text) {
        longer.extend(&text[end..token.end as usize]);
        end = token.end as usize;
        let word = token.text(text);
        let is_fixed =
            word.ends_with(b"\"") || word == b"namespace" || earlier == [Kind::Language, Kind::Dot];
        if token.kind == Kind::Name && !is_fixed {
            longer.resize(longer.len() + padding, b'_');
        }
        earlier = [earlier[1], token.kind];
    }
    longer
}

#[test]
fn encodings_are_made_plain() {
    let cases: [(&[u8], &[u8]); 7] = [
        (b"", b""),
        (b"\n\n \n", b""),
        (b"// only a comment", b"// only a comment\n"),
        (b"\xef\xbb\xbfa := 1\r\n\r\n\r\nb := 2\rc := 3", b"a := 1\n\nb := 2\nc := 3\n"),
        (b"f : () = {\n\tg()\t\n}\n\n\n", b"f : () = {\n    g()\n}\n"),
        (b"a := 1 // caf\xe9\r\n", b"a := 1 // caf\xe9\n"),
        (b"language \"C\" {\r\n\tint a;  \r\n}\r\n", b"language \"C\" {\n\tint a;  \n}\n"),
    ];
    for ((_, expected), found) in cases.iter().zip(checked_format(&cases.map(|it| it.0.to_vec()))) {
        assert_eq!(found.escape_ascii().to_string(), expected.escape_ascii().to_string());
    }
}

#[test]
fn a_huge_line_is_broken_to_fit() {
    let numbers: Vec<_> = (0..200_000).map(|number| number.to_string()).collect();
    let text = format!("a := [{}]\nb := {}", numbers.join(","), numbers[..900].join("+"));
    let formatted = checked_format(&[text.into_bytes()]).remove(0);
    assert!(formatted.split(|&byte| byte == b'\n').all(|line| line.len() <= 100));
}

/// Few of these texts are well formed, but those few are stranger than any that a person writes.
#[test]
fn random_texts_keep_their_trees() {
    const PARTS: &str = "a b 1 \"s\" %1 .x . @ - * & | || && % < .. ..= ... ? .* ! = := : => \
        -> , ; \n \n if else while for in match return yield break defer comptime var \
        type enum export /*c*/ //c\n ///d\n <1:2>";
    fn text(random: &mut fastrand::Rng, depth: usize) -> String {
        let parts: Vec<_> = PARTS.split(' ').collect();
        let count = random.usize(..6);
        let part = |_| {
            let part = match random.usize(..if depth == 0 { 8 } else { 11 }) {
                0 | 1 => "a".into(),
                2 => "long".repeat(12),
                8 => format!("({})", text(random, depth - 1)),
                9 => format!("[{}]", text(random, depth - 1)),
                10 => format!("{{{}}}", text(random, depth - 1)),
                _ => parts[random.usize(..parts.len())].into(),
            };
            part + if random.u8(..4) == 0 { "" } else { " " }
        };
        (0..count).map(part).collect()
    }

    let mut random = fastrand::Rng::with_seed(2);
    let texts = (0..RANDOM_TEXTS).map(|_| text(&mut random, 2).into_bytes());
    let well_formed = checked_format(&Vec::from_iter(texts.filter(|it| is_well_formed(it)))).len();
    assert!(well_formed > RANDOM_TEXTS / 20, "only {well_formed} texts were well formed");
}
