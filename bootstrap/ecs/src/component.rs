//! Typed handles for dense and sparse columns and for pools. Only generated code uses tags.
//!
//! A handle is a small `Copy` value that belongs to the store that registered it. Writing to an
//! entity that does not exist panics, like an index out of range.

use crate::*;

/// A component that every entity has, zero until written.
#[derive(Clone, Copy, Debug)]
pub struct Dense<T>(pub ColumnId, PhantomData<T>);

/// A component that few entities have. Its values are packed.
#[derive(Clone, Copy, Debug)]
pub struct Sparse<T>(pub ColumnId, PhantomData<T>);

/// An append-only array, for the lists and texts that components refer to by position.
#[derive(Clone, Copy, Debug)]
pub struct Pool<T>(pub ColumnId, PhantomData<T>);

impl Store {
    /// Finds or registers a dense column.
    pub fn dense<T: Pod>(&mut self, name: &str) -> Result<Dense<T>, Error> {
        Ok(Dense(self.register(name, Kind::Dense, size_of::<T>() as u32)?, PhantomData))
    }

    /// Finds or registers a sparse column.
    pub fn sparse<T: Pod>(&mut self, name: &str) -> Result<Sparse<T>, Error> {
        Ok(Sparse(self.register(name, Kind::Sparse, size_of::<T>() as u32)?, PhantomData))
    }

    /// Finds or registers a pool.
    pub fn pool<T: Pod>(&mut self, name: &str) -> Result<Pool<T>, Error> {
        Ok(Pool(self.register(name, Kind::Pool, size_of::<T>() as u32)?, PhantomData))
    }
}

impl<T: Pod> Dense<T> {
    /// The value of `entity`. That of entity 0 is always zero.
    #[inline]
    pub fn get(self, store: &Store, entity: Entity) -> T {
        store.column(self.0).part(Part::Values)[entity as usize]
    }

    /// Replaces the value of `entity`.
    #[inline]
    pub fn set(self, store: &mut Store, entity: Entity, value: T) {
        let position = store.position_of(entity);
        store.column_mut(self.0).part_mut(Part::Values)[position] = value;
    }
}

impl<T: Pod> Sparse<T> {
    fn row(self, store: &Store, entity: Entity) -> Option<usize> {
        let column = store.column(self.0);
        let row = column.part::<u32>(Part::Rows)[entity as usize].checked_sub(1)?;
        // Only a damaged snapshot names a row that does not exist.
        (row < column.raw.count.get()).then_some(row as usize)
    }

    /// The value of `entity`, if it has one.
    pub fn get(self, store: &Store, entity: Entity) -> Option<T> {
        self.row(store, entity).map(|row| store.column(self.0).part(Part::Values)[row])
    }

    /// Replaces the value of `entity`, or gives it one in a new last row.
    pub fn set(self, store: &mut Store, entity: Entity, value: T) {
        let position = store.position_of(entity);
        let row = self.row(store, entity).unwrap_or_else(|| store.append(self.0, 1));
        let column = store.column_mut(self.0);
        column.part_mut(Part::Values)[row] = value;
        column.part_mut(Part::Owners)[row] = entity;
        column.part_mut(Part::Rows)[position] = row as u32 + 1;
    }
}

impl<T: Pod> Pool<T> {
    /// Appends items and gives the position of the first.
    #[inline]
    pub fn extend(self, store: &mut Store, items: &[T]) -> u32 {
        let first = store.append(self.0, items.len());
        let values = store.column_mut(self.0).part_mut(Part::Values);
        values[first..][..items.len()].copy_from_slice(items);
        first as u32
    }

    /// Everything appended so far.
    #[inline]
    pub fn items(self, store: &Store) -> &[T] {
        let column = store.column(self.0);
        &column.part(Part::Values)[..column.raw.count.get() as usize]
    }
}
