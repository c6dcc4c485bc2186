//! Tests of the parser, through its public interface.

mod dump;
mod errors;
mod grammar;
mod positions;
mod robustness;
mod text;

use doir_ecs::Store;
use doir_syntax::{Error, Layer, Syntax, Tree};

/// A file called `test.doir`, parsed into a store of its own.
struct Parsed {
    store: Store,
    layer: Layer,
    result: Result<Syntax, Vec<Error>>,
}

impl Parsed {
    fn new(text: impl AsRef<[u8]>) -> Parsed {
        let mut store = Store::new(1 << 20);
        let layer = Layer::register(&mut store).unwrap();
        let source = layer.add_source(&mut store, b"test.doir", text.as_ref(), false);
        let result = layer.parse(&mut store, source);
        Parsed { store, layer, result }
    }

    fn tree(&self) -> Tree<'_> {
        self.layer.tree(&self.store)
    }

    #[track_caller]
    fn root(&self) -> Syntax {
        *self.result.as_ref().unwrap_or_else(|_| panic!("refused: {:?}", self.errors()))
    }

    /// Each error as `line:column: message`, then any help in brackets.
    fn errors(&self) -> Vec<String> {
        let spell = |error: &Error| {
            let position = self.tree().position(error.span);
            let help = error.help.as_ref().map(|help| format!(" [{help}]")).unwrap_or_default();
            format!("{}:{}: {}{help}", position.line, position.column, error.message)
        };
        self.result.as_ref().err().into_iter().flatten().map(spell).collect()
    }

    /// The file's statements as s-expressions, or else its errors.
    fn dump(&self) -> String {
        let Ok(root) = self.result else { return self.errors().join("\n") };
        let statements = self.tree().operands(root).iter();
        statements
            .map(|&statement| dump::dump(self.tree(), statement))
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// Every node of the file, parents first.
    fn nodes(&self) -> Vec<Syntax> {
        let (mut nodes, mut pending) = (Vec::new(), vec![self.root()]);
        while let Some(syntax) = pending.pop() {
            let node = self.tree().node(syntax);
            nodes.push(syntax);
            if !node.holds_bits() {
                let children = [&[node.r#type, node.value], self.tree().operands(syntax)].concat();
                pending.extend(children.into_iter().rev().filter(|child| !child.is_null()));
            }
        }
        nodes
    }
}

/// Checks that each text parses to its s-expressions.
#[track_caller]
fn parses(cases: &[(&str, &str)]) {
    for (text, expected) in cases {
        assert_eq!(Parsed::new(text).dump(), *expected, "in {text:?}");
    }
}

/// Checks that both texts of each pair are accepted, and give the same tree.
#[track_caller]
fn agree(cases: &[(&str, &str)]) {
    for (text, other) in cases {
        let expected = Parsed::new(other);
        expected.root();
        assert_eq!(Parsed::new(text).dump(), expected.dump(), "in {text:?}");
    }
}

/// Checks that `text` has exactly these errors, each given by how it starts.
#[track_caller]
fn refuses(text: impl AsRef<[u8]>, expected: &[&str]) {
    let errors = Parsed::new(&text).errors();
    let is_same = errors.len() == expected.len()
        && errors.iter().zip(expected).all(|(error, start)| error.starts_with(start));
    assert!(is_same, "\"{}\" gave {errors:#?}", text.as_ref().escape_ascii());
}
