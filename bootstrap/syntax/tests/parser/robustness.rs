//! No input makes the parser panic, overflow its stack or take long.

use std::{fs, thread};

use doir_syntax::tokenize;

use crate::Parsed;

/// What `Layer::parse` promises to stay within.
const STACK_SIZE: usize = 32 << 20;
const MUTANTS_PER_SAMPLE: usize = 1500;

fn on_promised_stack(text: String) -> Vec<String> {
    let parse = move || Parsed::new(text).errors();
    thread::Builder::new().stack_size(STACK_SIZE).spawn(parse).unwrap().join().unwrap()
}

/// Texts with `count` levels of each construct that can nest or chain.
fn deep_texts(count: usize) -> impl Iterator<Item = String> {
    let shapes = [
        ("(", ")"),
        ("[", ",]"),
        ("{ x := ", " }"),
        ("f(n = ", ")"),
        ("if a { ", " }"),
        ("match a { 1 => ", " }"),
        ("for x in a { ", " }"),
        ("type { @a x : ", " }"),
        ("(a: ", ")"),
        ("-", ""),
        ("[]", ""),
        ("return ", ""),
        ("defer ", ""),
        ("() -> ", ""),
        ("a + ", ""),
        ("a && ", ""),
        ("", ".b"),
        ("", "()"),
    ];
    let nested =
        shapes.map(|(open, close)| format!("{}a{}", open.repeat(count), close.repeat(count)));
    nested.into_iter().chain([format!("{}{{}}", "if a {} else ".repeat(count))])
}

#[test]
fn deep_code_is_accepted() {
    for text in deep_texts(900) {
        assert_eq!(on_promised_stack(text.clone()), [""; 0], "in {}", &text[..40]);
    }
}

#[test]
fn absurdly_deep_code_gets_one_error() {
    for text in deep_texts(50_000) {
        let errors = on_promised_stack(text.clone());
        let is_clear = matches!(&errors[..], [only] if only.contains(" deep"));
        assert!(is_clear, "{} gave {errors:?}", &text[..40]);
    }
}

#[test]
fn a_binary_file_gets_a_limited_number_of_errors() {
    let mut random = fastrand::Rng::with_seed(1);
    let bytes: Vec<u8> = (0..200_000).map(|_| random.u8(..)).collect();
    assert_eq!(Parsed::new(bytes).errors().len(), 50);
}

/// Deletes, copies or overwrites a few tokens.
fn mutate(sample: &[u8], random: &mut fastrand::Rng) -> Vec<u8> {
    const SPLINTERS: &str = "( ) [ ] { } {{{ \" ' \\ % %1 %1:= | @ . .. ... , ; : := = => <1:2> \
        <\"f\":1:2> /* /// é 0x 1e if else for match enum type language export var comptime tail";
    let splinters: Vec<&str> = SPLINTERS.split(' ').collect();
    let mut text = sample.to_vec();
    for _ in 0..random.usize(1..5) {
        let tokens = tokenize(&text);
        let [target, other] = [(); 2].map(|()| tokens[random.usize(..tokens.len())]);
        let replacement = match random.u8(..5) {
            0 => Vec::new(),
            1 => vec![random.u8(..)],
            2 => other.text(&text).to_vec(),
            3 => [other.text(&text), b" ", target.text(&text)].concat(),
            _ => splinters[random.usize(..splinters.len())].into(),
        };
        text.splice(target.start as usize..target.end as usize, replacement);
    }
    text
}

#[test]
fn mutated_programs_give_a_tree_or_errors_within_the_text() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/programs");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let samples: Vec<_> = paths.filter(|path| path.extension() == Some("doir".as_ref())).collect();
    assert!(!samples.is_empty());
    for path in samples {
        let (sample, mut random) = (fs::read(&path).unwrap(), fastrand::Rng::with_seed(2));
        Parsed::new(&sample).root();
        for _ in 0..MUTANTS_PER_SAMPLE {
            let text = mutate(&sample, &mut random);
            let parsed = Parsed::new(&text);
            let spans: Vec<_> = match &parsed.result {
                Ok(_) => parsed.nodes().iter().map(|&node| parsed.tree().span(node)).collect(),
                Err(errors) => errors.iter().map(|error| error.span).collect(),
            };
            let fits = |span: &doir_syntax::Span| {
                span.start <= span.end && span.end as usize <= text.len()
            };
            assert!(!spans.is_empty() && spans.iter().all(fits), "in {}", text.escape_ascii());
        }
    }
}
