//! Host calls for stores. Reading and writing components needs none: DOIR does that in place.

use doir_ecs::{Kind as ColumnKind, RawColumn as Column, RawEntities as Entities};

use super::*;

/// Store 0 is the program store, and the scratch stores follow.
fn with_store<R>(number: u32, action: impl FnOnce(&mut Store) -> R) -> R {
    let mut session = session::borrow();
    match number.checked_sub(1) {
        None => action(&mut session.program.store),
        Some(scratch) => action(&mut session.scratch_stores[scratch as usize]),
    }
}

host_calls!(
    /// Makes a store for entities below `limit`.
    fn store_create(limit: u32) -> u32 {
        let stores = &mut session::borrow().scratch_stores;
        stores.push_mut(Store::new(limit)).when_full(crate::fault::too_large);
        stores.len() as u32
    }

    fn store_entities(store: u32) -> *mut Entities {
        with_store(store, |store| ptr::from_ref(store.raw_entities()).cast_mut())
    }

    fn store_clear(store: u32) {
        with_store(store, Store::clear);
    }

    /// Raises each capacity, in any store, that its counter has passed.
    fn stores_make_room() {
        let Session { program, scratch_stores, .. } = &mut *session::borrow();
        scratch_stores.iter_mut().chain([&mut program.store]).for_each(Store::make_room);
    }

    /// Finds or adds a component whose values take `size` bytes.
    fn column_register(store: u32, name: Text, kind: ColumnKind, size: usize) -> ColumnId {
        let size = or_fault(size.try_into());
        or_fault(with_store(store, |store| store.register(&name.lossy(), kind, size)))
    }

    fn column_memory(store: u32, column: ColumnId) -> *mut Column {
        with_store(store, |store| ptr::from_ref(store.raw_column(column)).cast_mut())
    }

    /// Empties the component `name`, if there is one, and gives its memory back.
    fn column_drop(store: u32, name: Text) {
        let release = |store: &mut Store| store.find(&name.lossy()).map(|it| store.drop_column(it));
        or_fault(with_store(store, release).transpose());
    }

    /// The value under `key` in an index, or 0.
    fn index_find(store: u32, column: ColumnId, key: Text) -> u32 {
        with_store(store, |store| Index(column).get(store, &key).unwrap_or(0))
    }

    fn index_insert(store: u32, column: ColumnId, key: Text, value: u32) {
        with_store(store, |store| Index(column).insert(store, &key, value));
    }
);
