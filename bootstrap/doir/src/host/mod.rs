//! The host calls: everything that DOIR code asks of the binary.
//!
//! `table` lists them and `records` the data they exchange. From those come both the functions
//! that Mizu calls and the text of the module `bootstrap/host`, so the two cannot disagree.

mod binding;
mod compiler;
mod machine;
mod memory;
mod records;
mod store;
mod system;
mod table;
mod testing;

pub use binding::{Declare, Slice};
pub use records::*;
pub use system::{flush_output, set_arguments};
pub use table::{module_text, register};
