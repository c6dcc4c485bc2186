//! Hashed look-up from bytes to a number, in memory that a snapshot can hold.
//!
//! An index is a hash trie, so it only ever appends and nothing is rehashed. The column's values
//! are entries, and its rows are [`ROOTS`] links. The low bits of a key's hash choose a root, and
//! each further two bits a child. A link is the word at which an entry starts plus one, or zero.
//! Nothing depends on an address or a random seed, so equal histories give equal bytes.

use crate::*;

/// Fewer would put a program's keys further from a root, and more would miss the cache.
pub(crate) const ROOTS: usize = 1 << 14;

// The 32-bit words of an entry. The key's bytes are padded to a whole word.
const VALUE: usize = 0;
const HASH: usize = 1;
const LENGTH: usize = 2;
const CHILDREN: usize = 3;
const KEY: usize = CHILDREN + 4;

/// A map from byte strings to numbers. Keys are copied in, and are never removed one by one.
#[derive(Clone, Copy, Debug)]
pub struct Index(pub ColumnId);

impl Store {
    /// Finds or registers an index.
    pub fn index(&mut self, name: &str) -> Result<Index, Error> {
        Ok(Index(self.register(name, Kind::Index, 0)?))
    }
}

impl Index {
    /// The value stored under `key`.
    #[inline]
    pub fn get(self, store: &Store, key: &[u8]) -> Option<u32> {
        let column = store.column(self.0);
        Some(column.part(Part::Values)[find(column, key, hash(key)).ok()? + VALUE])
    }

    /// Stores `value` under `key`, in place of any earlier one.
    pub fn insert(self, store: &mut Store, key: &[u8], value: u32) {
        let hash = hash(key);
        let entry = find(store.column(self.0), key, hash).unwrap_or_else(|(part, link)| {
            let entry = store.append(self.0, KEY + key.len().div_ceil(size_of::<u32>()));
            store.column_mut(self.0).part_mut(part)[link] = entry as u32 + 1;
            let words = &mut store.column_mut(self.0).part_mut::<u32>(Part::Values)[entry..];
            (words[HASH], words[LENGTH]) = (hash, key.len() as u32);
            cast_slice_mut(&mut words[KEY..])[..key.len()].copy_from_slice(key);
            entry
        });
        store.column_mut(self.0).part_mut(Part::Values)[entry + VALUE] = value;
    }
}

/// The entry that has `key`, or else the empty link at which it belongs.
#[inline]
fn find(column: &Column, key: &[u8], hash: u32) -> Result<usize, (Part, usize)> {
    let words = column.part::<u32>(Part::Values);
    let mut link = (Part::Rows, hash as usize % ROOTS);
    let (mut target, mut path) = (column.part::<u32>(link.0)[link.1], hash);
    // Links lead only to later entries. One from a damaged snapshot that does not counts as empty.
    let mut later = 0..(column.raw.count.get() as usize).saturating_sub(KEY - 1);
    while let Some(entry) = (target as usize).checked_sub(1).filter(|it| later.contains(it)) {
        later.start = entry + KEY;
        let is_alike = words[entry + HASH] == hash && words[entry + LENGTH] as usize == key.len();
        if is_alike && cast_slice(&words[entry + KEY..]).starts_with(key) {
            return Ok(entry);
        }
        path = path.rotate_left(2);
        link = (Part::Values, entry + CHILDREN + path as usize % 4);
        target = words[link.1];
    }
    Err(link)
}

/// A folded multiply over each eight bytes. Snapshots hold its results, so it is part of their
/// format and cannot come from a crate that is free to change it.
#[inline]
fn hash(key: &[u8]) -> u32 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let mix = |state: u64, word: u64| {
        let product = u128::from(state ^ word) * u128::from(GOLDEN_RATIO);
        product as u64 ^ (product >> 64) as u64
    };
    let (words, tail) = key.as_chunks::<8>();
    let start = GOLDEN_RATIO.wrapping_mul(key.len() as u64 + 1);
    let state = words.iter().fold(start, |state, word| mix(state, u64::from_le_bytes(*word)));
    let state = mix(state, tail.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)));
    (state ^ state >> 32) as u32
}
