//! Parses DOIR text into the store, expanding the surface syntax to the core.
#![allow(dead_code)]

mod declare;
mod position;
mod schema;
mod tree;

use doir_ecs::Store;

pub use position::Position;
pub use schema::*;
pub use tree::{Layer, Tree};

/// A mistake in a file's grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    pub span: Span,
    pub message: String,
    pub help: Option<String>,
}

impl Layer {
    /// Parses a file and records its namespace as its root, or gives its errors in order.
    pub fn parse(&self, _store: &mut Store, source: Source) -> Result<Syntax, Vec<Error>> {
        let span = Span { source, start: 0, end: 0 };
        Err(vec![Error { span, message: "the parser is being written".into(), help: None }])
    }
}
