//! Tests of the formatter. Each `cases/NAME.before` must become `cases/NAME.after`, which
//! `UPDATE_GOLDENFILES=1` rewrites.

use std::fs;
use std::path::{Path, PathBuf};

use doir_ecs::Store;
use doir_syntax::{Kind, Layer, tokenize};

const RESPACINGS: u64 = 6;
const RANDOM_TEXTS: usize = 20_000;

/// The formatted text, or `None` if `text` is malformed. Panics if its tree would change.
fn format(text: &[u8], name: &str) -> Option<Vec<u8>> {
    let mut store = Store::new(1 << 22);
    let layer = Layer::register(&mut store).unwrap();
    let source = layer.add_source(&mut store, b"test.doir", text, false);
    layer.parse(&mut store, source).ok()?;
    let formatted = layer.format(&mut store, source);
    Some(formatted.unwrap_or_else(|| panic!("the tree of {name} changed: {}", keep(text))))
}

/// Saves the input of a failing test, and gives its path.
fn keep(text: &[u8]) -> String {
    let path = format!("{}/{}.failed", env!("CARGO_TARGET_TMPDIR"), text.len());
    fs::write(&path, text).unwrap();
    path
}

/// Formats `text`, and checks all that must hold of any result.
fn checked_format(text: &[u8], name: &str) -> Option<Vec<u8>> {
    let once = format(text, name)?;
    let twice = format(&once, name).expect("formatted text is well formed");
    assert!(once == twice, "{name} changes when it is formatted again: {}", keep(text));
    assert!(comments(text) == comments(&once), "{name} lost a comment: {}", keep(text));
    assert!(words(text) == words(&once), "{name} lost a token: {}", keep(text));
    Some(once)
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
    spellings(text, |kind| !is_separator(kind) && !is_comment(kind)).concat()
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

/// The name, text and formatted text of each case and each well-formed file in the repository.
fn corpus() -> Vec<(String, Vec<u8>, Vec<u8>)> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).unwrap();
    let load = |path: PathBuf| {
        let (name, text) = (path.display().to_string(), fs::read(&path).unwrap());
        checked_format(&text, &name).map(|formatted| (name, text, formatted))
    };
    let paths = files_under(repository, "doir").into_iter().chain(cases());
    let corpus: Vec<_> = paths.filter_map(load).collect();
    assert!(corpus.len() > 200, "only {} files were found", corpus.len());
    corpus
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
    assert!(!cases().is_empty());
    for path in cases() {
        let name = path.display().to_string();
        let found = checked_format(&fs::read(&path).unwrap(), &name).expect("it is well formed");
        let golden = path.with_extension("after");
        if std::env::var_os("UPDATE_GOLDENFILES").is_some() {
            fs::write(&golden, &found).unwrap();
        }
        assert_eq!(str::from_utf8(&found).unwrap(), fs::read_to_string(golden).unwrap(), "{name}");
    }
}

#[test]
fn the_spaces_of_the_input_do_not_matter() {
    for (name, text, formatted) in corpus() {
        let mut random = fastrand::Rng::with_seed(text.len() as u64);
        let respaced = respace(&text, |old, [last, _], _| match last {
            Kind::Return | Kind::Yield => old.to_vec(),
            _ => [old, [&b""[..], b" ", b"\t", b"   "][random.usize(..4)]].concat(),
        });
        let found = format(&respaced, &name).expect("spaces keep a text well formed");
        assert!(found == formatted, "spaces changed the result for {name}: {}", keep(&respaced));
    }
}

#[test]
fn line_ends_and_comments_may_stand_anywhere() {
    const INLINE: [&[u8]; 2] = [b" /* a */ ", b" /* a\n b */"];
    const BREAKING: [&[u8]; 5] = [b"\n", b"\r\n\n\n", b" // a\n", b"\n// a\n", b"\n/* a */ "];
    for (name, text, _) in corpus() {
        for seed in 0..RESPACINGS {
            let mut random = fastrand::Rng::with_seed(seed);
            let respaced = respace(&text, |old, [last, _], goes_on| {
                let choices =
                    if goes_on && last != Kind::Newline { &BREAKING[..] } else { &INLINE };
                let is_changed = random.u32(..3 << seed) == 0;
                if is_changed { choices[random.usize(..choices.len())] } else { old }.to_vec()
            });
            let found = checked_format(&respaced, &name);
            assert!(found.is_some(), "a respacing of {name} is malformed: {}", keep(&respaced));
        }
    }
}

/// Long names force every kind of break on code that had no need of them.
#[test]
fn any_line_may_be_too_long() {
    for (name, text, _) in corpus() {
        for padding in [6, 25, 120] {
            let (mut longer, mut end) = (Vec::new(), 0);
            for token in tokenize(&text) {
                longer.extend(&text[end..token.end as usize]);
                end = token.end as usize;
                let word = token.text(&text);
                if token.kind == Kind::Name && !word.ends_with(b"\"") && word != b"namespace" {
                    longer.resize(longer.len() + padding, b'_');
                }
            }
            // A longer name is no longer that of a built-in function.
            let has_builtin = tokenize(&text)
                .windows(2)
                .any(|it| (it[0].kind, it[1].kind) == (Kind::Language, Kind::Dot));
            assert!(checked_format(&longer, &name).is_some() || has_builtin, "{name}");
        }
    }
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
        (b"language \"C\" {\r\n\tint a;  \r\n}\r\n", b"language \"C\" {\r\n\tint a;  \r\n}\n"),
    ];
    for (text, expected) in cases {
        let found = checked_format(text, "a text").unwrap();
        assert_eq!(found.escape_ascii().to_string(), expected.escape_ascii().to_string());
    }
}

#[test]
fn a_huge_line_is_broken_to_fit() {
    let numbers: Vec<_> = (0..200_000).map(|number| number.to_string()).collect();
    let text = format!("a := [{}]\nb := {}", numbers.join(","), numbers[..900].join("+"));
    let formatted = checked_format(text.as_bytes(), "a huge line").unwrap();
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
    let texts = (0..RANDOM_TEXTS).map(|_| text(&mut random, 2));
    let well_formed = texts.filter_map(|text| checked_format(text.as_bytes(), &text)).count();
    assert!(well_formed > RANDOM_TEXTS / 20, "only {well_formed} texts were well formed");
}
