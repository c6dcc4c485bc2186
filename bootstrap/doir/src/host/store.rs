//! Host calls for stores. Reading and writing components needs none: DOIR does that in place.

use std::ptr;

use doir_ecs::{ColumnId, Index, Kind, RawColumn, RawEntities, Store};

use crate::fault::OrFault;
use crate::session;

/// Store 0 is the program store, and the scratch stores follow.
fn with_store<R>(number: u32, action: impl FnOnce(&mut Store) -> R) -> R {
    let mut session = session::borrow();
    match number.checked_sub(1) {
        None => action(&mut session.program.store),
        Some(scratch) => action(&mut session.scratch_stores[scratch as usize]),
    }
}

fn with_index<R>(store: u32, column: ColumnId, action: impl FnOnce(&mut Store, Index) -> R) -> R {
    with_store(store, |store| {
        let index = Index::from_id(store, column).expect("the column is an index");
        action(store, index)
    })
}

pub fn store_create(capacity: u32) -> u32 {
    let stores = &mut session::borrow().scratch_stores;
    let mut store = Store::new(capacity);
    store.when_full(crate::fault::store_is_full);
    stores.push(store);
    stores.len() as u32
}

pub fn store_entities(store: u32) -> *mut RawEntities {
    with_store(store, |store| ptr::from_ref(store.raw_entities()).cast_mut())
}

pub fn store_clear(store: u32) {
    with_store(store, Store::clear);
}

pub fn store_overflow(store: u32) -> ! {
    with_store(store, |store| store.overflow(None))
}

pub fn column_register(store: u32, name: &[u8], kind: Kind, size: usize) -> ColumnId {
    let (name, size) = (String::from_utf8_lossy(name), size.try_into().or_fault());
    with_store(store, |store| store.register(&name, kind, size)).or_fault()
}

pub fn column_memory(store: u32, column: ColumnId) -> *mut RawColumn {
    with_store(store, |store| ptr::from_ref(store.raw_column(column)).cast_mut())
}

pub fn column_drop(store: u32, name: &[u8]) {
    let name = String::from_utf8_lossy(name);
    with_store(store, |store| store.find(&name).map_or(Ok(()), |id| store.drop_column(id)))
        .or_fault();
}

pub fn column_sort(store: u32, column: ColumnId, keys: &[u64]) {
    with_store(store, |store| store.sort_rows(column, keys));
}

pub fn column_overflow(store: u32, column: ColumnId) -> ! {
    with_store(store, |store| store.overflow(Some(column)))
}

pub fn index_find(store: u32, column: ColumnId, key: &[u8]) -> u32 {
    with_index(store, column, |store, index| index.get(store, key).unwrap_or(0))
}

pub fn index_insert(store: u32, column: ColumnId, key: &[u8], value: u32) {
    with_index(store, column, |store, index| index.insert(store, key, value));
}

pub fn index_intern(store: u32, column: ColumnId, key: &[u8], value: u32) -> u32 {
    with_index(store, column, |store, index| *index.entry(store, key, value))
}
