//! Hashed look-up from bytes to a number, in memory that a snapshot can hold.
//!
//! The column's values are 32-bit words: first the number of keys, then for each key its value,
//! its length, and its bytes padded to a word. Its rows are an open-addressed table of [`Slot`]s.
//! Nothing depends on an address or a random seed, so equal histories give equal bytes.

use bytemuck::{Pod, Zeroable};

use crate::column::{Column, Part};
use crate::{ColumnId, Error, Kind, Store};

const FIRST_SLOT_COUNT: u32 = 64;
const WORD: usize = size_of::<u32>();
/// The words of an entry before its key: the value and the key's length.
const ENTRY_HEADER: usize = 2;

/// A map from byte strings to numbers. Keys are copied in, and are never removed one by one.
#[derive(Clone, Copy, Debug)]
pub struct Index(ColumnId);

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Slot {
    hash: u32,
    /// The word at which the entry starts, or zero if the slot is free.
    entry: u32,
}

impl Store {
    /// Finds or registers an index.
    pub fn index(&mut self, name: &str) -> Result<Index, Error> {
        Ok(Index(self.register(name, Kind::Index, 0)?))
    }
}

impl Index {
    /// The handle of a column that was registered as [`Kind::Index`].
    pub fn from_id(store: &Store, id: ColumnId) -> Option<Index> {
        (store.column(id).kind == Kind::Index).then_some(Index(id))
    }

    /// The value stored under `key`.
    #[inline]
    pub fn get(self, store: &Store, key: &[u8]) -> Option<u32> {
        let column = store.column(self.0);
        find(column, key, hash(key)).map(|entry| column.part(Part::Values)[entry])
    }

    /// The value stored under `key`, to read or replace. If there is none, `value` is put there.
    pub fn entry<'a>(self, store: &'a mut Store, key: &[u8], value: u32) -> &'a mut u32 {
        let hash = hash(key);
        let entry = find(store.column(self.0), key, hash);
        let entry = entry.unwrap_or_else(|| self.add(store, key, hash, value));
        &mut store.column_mut(self.0).part_mut(Part::Values)[entry]
    }

    /// Stores `value` under `key`, in place of any earlier one.
    pub fn insert(self, store: &mut Store, key: &[u8], value: u32) {
        *self.entry(store, key, value) = value;
    }

    fn add(self, store: &mut Store, key: &[u8], hash: u32, value: u32) -> usize {
        if store.column(self.0).count() == 0 {
            store.append(self.0, 1);
        }
        let keys = key_count(store.column(self.0)) + 1;
        if keys * 2 > store.column(self.0).slot_count {
            self.grow(store);
        }
        let length = ENTRY_HEADER + key.len().div_ceil(WORD);
        let entry = store.append(self.0, length);

        let column = store.column_mut(self.0);
        let words = column.part_mut::<u32>(Part::Values);
        words[0] = keys;
        words[entry..][..ENTRY_HEADER].copy_from_slice(&[value, key.len() as u32]);
        bytemuck::cast_slice_mut(&mut words[entry + ENTRY_HEADER..])[..key.len()]
            .copy_from_slice(key);
        let slot_count = column.slot_count as usize;
        place(&mut column.part_mut(Part::Rows)[..slot_count], Slot { hash, entry: entry as u32 });
        entry
    }

    #[cold]
    fn grow(self, store: &mut Store) {
        let slot_count = FIRST_SLOT_COUNT.max(store.column(self.0).slot_count * 2);
        if slot_count > most_slots(store.entities.capacity) {
            store.overflow(Some(self.0));
        }
        let column = store.column_mut(self.0);
        let table = rehash(column, slot_count);
        column.part_mut(Part::Rows)[..table.len()].copy_from_slice(&table);
        column.slot_count = slot_count;
    }
}

/// The largest table of a store with room for `entities`: enough for a key for each.
pub(crate) fn most_slots(entities: u32) -> u32 {
    (entities.min(1 << 29).next_power_of_two() * 2).max(FIRST_SLOT_COUNT)
}

/// The table to put in a snapshot. It is at most a third full, so that whoever maps the snapshot
/// can add half as many keys again before anything is rehashed.
pub(crate) fn table_with_room(column: &Column, entities: u32) -> Vec<Slot> {
    let wanted = (key_count(column) * 3).next_power_of_two();
    rehash(column, wanted.clamp(FIRST_SLOT_COUNT, most_slots(entities)))
}

fn key_count(column: &Column) -> u32 {
    column.part(Part::Values)[0]
}

fn rehash(column: &Column, slot_count: u32) -> Vec<Slot> {
    let mut table = vec![Slot::zeroed(); slot_count as usize];
    let old = &column.part::<Slot>(Part::Rows)[..column.slot_count as usize];
    for &slot in old.iter().filter(|slot| slot.entry != 0) {
        place(&mut table, slot);
    }
    table
}

/// The positions at which a hash may lie in a table whose size is a power of two, best first.
fn probe(hash: u32, slot_count: usize) -> impl Iterator<Item = usize> {
    (0..slot_count).map(move |step| (hash as usize + step) & (slot_count - 1))
}

fn place(table: &mut [Slot], slot: Slot) {
    let free = probe(slot.hash, table.len()).find(|&position| table[position].entry == 0);
    table[free.expect("a table is at most half full")] = slot;
}

#[inline]
fn find(column: &Column, key: &[u8], hash: u32) -> Option<usize> {
    let (table, words) = (column.part::<Slot>(Part::Rows), column.part::<u32>(Part::Values));
    let holds_key = |entry: usize| {
        let bytes: &[u8] = bytemuck::cast_slice(&words[entry + ENTRY_HEADER..]);
        words[entry + 1] as usize == key.len() && bytes.starts_with(key)
    };
    probe(hash, column.slot_count as usize)
        .map(|position| table[position])
        .take_while(|slot| slot.entry != 0)
        .find(|slot| slot.hash == hash && holds_key(slot.entry as usize))
        .map(|slot| slot.entry as usize)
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
