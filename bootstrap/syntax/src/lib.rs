//! Parses DOIR text into the store, expanding the surface syntax to the core. Internal to `doir`.
//!
//! The parser knows no type and no scope. It refuses only what the grammar forbids, and leaves
//! every other check to the compiler.
//!
//! ```
//! let mut store = doir_ecs::Store::new(1 << 16);
//! let layer = doir_syntax::Layer::register(&mut store)?;
//! let source = layer.add_source(&mut store, b"sum.doir", b"sum := 1 + 2", false);
//! let root = layer.parse(&mut store, source).expect("the text is well formed");
//! let tree = layer.tree(&store);
//! let sum = tree.node(tree.operands(root)[0]);
//! assert_eq!(tree.node(sum.value).builtin, doir_syntax::Builtin::Add);
//! # Ok::<(), doir_ecs::Error>(())
//! ```

mod declare;
mod draft;
mod error;
mod expected;
mod grammar;
mod layout;
mod lexer;
mod literal;
mod parse;
mod schema;
mod state;
mod token;
mod tree;

use std::{borrow::Cow, convert::identity, num::IntErrorKind, ops, ops::Range};

use bytemuck::{Pod, Zeroable, checked};
use doir_ecs::{Dense, Index, Pool, Sparse, Store};

use crate::state::State;
use crate::{draft::Draft, draft::Id, error::check_encoding, error::check_utf8};
use crate::{grammar::parse_file, layout::unbalanced_brace};
use crate::{lexer::BYTE_ORDER_MARK, lexer::first_misfit, literal::StatedPosition, state::Context};
pub use error::Error;
pub use layout::Layout;
pub use lexer::tokenize;
pub use schema::*;
pub use token::{Kind, Token};
pub use tree::{Layer, Position, Tree};
