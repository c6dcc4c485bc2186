//! Parses DOIR text into the store, expanding the surface syntax to the core.

mod declare;
mod schema;

pub use schema::*;
