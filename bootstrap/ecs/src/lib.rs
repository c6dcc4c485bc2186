//! An entity-component store whose columns never move. Its API is internal to `doir`.
//!
//! A [`Store`] mints 32-bit entities and holds components, which are registered by name at run
//! time and are plain data with no pointers. Every column lies in a [`Space`] that is set aside for its
//! full length, so generated code can keep its address and use it with ordinary loads and
//! stores (see [`RawColumn`]), and a snapshot can be mapped over it rather than parsed.
//!
//! ```
//! let mut store = doir_ecs::Store::new(1 << 16);
//! let weights = store.dense::<u32>("weight")?;
//! let entity = store.create();
//! weights.set(&mut store, entity, 7);
//! assert_eq!(weights.get(&store, entity), 7);
//! # Ok::<(), doir_ecs::Error>(())
//! ```

mod column;
mod component;
mod index;
mod snapshot;
mod space;
mod store;

use std::io::{BufRead, BufReader, Seek, SeekFrom, Write};
use std::os::unix::fs::FileExt;
use std::sync::{LazyLock, atomic::AtomicUsize, atomic::Ordering::Relaxed};
use std::{cell::Cell, collections::BTreeMap, fs::File, marker::PhantomData, os::fd::AsRawFd};
use std::{io, ops::Range, ptr, slice};

use bytemuck::{CheckedBitPattern, Pod, cast_slice, cast_slice_mut};
use serde::{Deserialize, Serialize};

use crate::column::{Column, PARTS, Part, room_for};
use crate::space::{IS_SCARCE, map};
pub use column::{Kind, RawColumn};
pub use component::{Dense, Pool, Sparse};
pub use index::Index;
pub use snapshot::SNAPSHOT_ALIGNMENT;
pub use space::Space;
pub use store::{ColumnId, RawEntities, Store};

/// An entity. Zero is never minted, so it can stand for "none".
pub type Entity = u32;

/// What can go wrong in a store.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A name was registered twice, in different ways.
    #[error("the component `{name}` is already registered as {kind:?}, with {size}-byte values")]
    Mismatch { name: String, kind: Kind, size: u32 },
    /// Every entity is in use.
    #[error("the store is full: it holds at most {most} entities")]
    TooManyEntities { most: u32 },
    /// A pool or an index has used all of its address space.
    #[error("the store is full: the component `{name}` has no room left")]
    ColumnFull { name: String },
    /// A snapshot was written by another version of this crate.
    #[error("the snapshot has version {found}, but version {expected} is needed")]
    Version { found: u8, expected: u8 },
    /// A snapshot is cut short or contradicts itself.
    #[error("the snapshot is damaged: {0}")]
    Damaged(&'static str),
    /// The system refused more address space.
    #[error("the system allows no more memory; `ulimit -v` may be too low")]
    OutOfMemory,
    /// The system refused to read a file.
    #[error(transparent)]
    System(#[from] std::io::Error),
}
