//! Typed handles for tags, dense and sparse columns, and pools.
//!
//! A handle is a small `Copy` value that belongs to the store that registered it. Writing to an
//! entity that does not exist panics, like an index out of range.

use std::cmp::Ordering;
use std::marker::PhantomData;

use bytemuck::Pod;

use crate::column::Part;
use crate::{ColumnId, Entity, Error, Kind, Store};

/// A component with no value: an entity has it or not.
#[derive(Clone, Copy, Debug)]
pub struct Tag(ColumnId);

/// A component that every entity has, zero until written.
#[derive(Clone, Copy, Debug)]
pub struct Dense<T>(ColumnId, PhantomData<T>);

/// A component that few entities have. Its values are packed, and can be sorted.
#[derive(Clone, Copy, Debug)]
pub struct Sparse<T>(ColumnId, PhantomData<T>);

/// An append-only array, for the lists and texts that components refer to by position.
#[derive(Clone, Copy, Debug)]
pub struct Pool<T>(ColumnId, PhantomData<T>);

impl Store {
    /// Finds or registers a tag.
    pub fn tag(&mut self, name: &str) -> Result<Tag, Error> {
        Ok(Tag(self.register(name, Kind::Tag, 0)?))
    }

    /// Finds or registers a dense column.
    pub fn dense<T: Pod>(&mut self, name: &str) -> Result<Dense<T>, Error> {
        Ok(Dense(self.register(name, Kind::Dense, value_size::<T>())?, PhantomData))
    }

    /// Finds or registers a sparse column.
    pub fn sparse<T: Pod>(&mut self, name: &str) -> Result<Sparse<T>, Error> {
        Ok(Sparse(self.register(name, Kind::Sparse, value_size::<T>())?, PhantomData))
    }

    /// Finds or registers a pool.
    pub fn pool<T: Pod>(&mut self, name: &str) -> Result<Pool<T>, Error> {
        Ok(Pool(self.register(name, Kind::Pool, value_size::<T>())?, PhantomData))
    }

    /// Sorts the rows of a sparse column of any type, stably. `compare` sees two row numbers.
    pub fn sort_rows(
        &mut self,
        id: ColumnId,
        mut compare: impl FnMut(&Store, u32, u32) -> Ordering,
    ) {
        let mut order: Vec<u32> = (0..self.raw_column(id).count.get()).collect();
        order.sort_by(|&left, &right| compare(self, left, right));

        let column = self.column_mut(id);
        let size = column.size as usize;
        let values = column.part::<u8>(Part::Values)[..order.len() * size].to_vec();
        let owners = column.part::<Entity>(Part::Owners)[..order.len()].to_vec();
        for (row, &old_row) in order.iter().enumerate() {
            let (owner, value) = (owners[old_row as usize], &values[old_row as usize * size..]);
            column.part_mut(Part::Values)[row * size..][..size].copy_from_slice(&value[..size]);
            column.part_mut(Part::Owners)[row] = owner;
            column.part_mut(Part::Rows)[owner as usize] = row as u32 + 1;
        }
    }
}

fn value_size<T>() -> u32 {
    const { assert!(size_of::<T>() > 0, "a component with no value is a tag") };
    size_of::<T>() as u32
}

impl Tag {
    /// The column behind the handle.
    pub fn id(self) -> ColumnId {
        self.0
    }

    /// Whether `entity` has the tag.
    pub fn has(self, store: &Store, entity: Entity) -> bool {
        store.column(self.0).part::<u8>(Part::Values)[entity as usize / 8] >> (entity % 8) & 1 != 0
    }

    /// Gives `entity` the tag, or takes it away.
    pub fn set(self, store: &mut Store, entity: Entity, present: bool) {
        let position = store.position_of(entity);
        let byte = &mut store.column_mut(self.0).part_mut::<u8>(Part::Values)[position / 8];
        *byte = *byte & !(1 << (entity % 8)) | u8::from(present) << (entity % 8);
    }

    /// The entities that have the tag, in increasing order.
    pub fn entities(self, store: &Store) -> impl Iterator<Item = Entity> {
        (1..store.next_entity()).filter(move |&entity| self.has(store, entity))
    }
}

impl<T: Pod> Dense<T> {
    /// The column behind the handle.
    pub fn id(self) -> ColumnId {
        self.0
    }

    /// The value of `entity`. That of entity 0 is always zero.
    #[inline]
    pub fn get(self, store: &Store, entity: Entity) -> T {
        store.column(self.0).part(Part::Values)[entity as usize]
    }

    /// The value of `entity`, to change in place.
    #[inline]
    pub fn get_mut(self, store: &mut Store, entity: Entity) -> &mut T {
        let position = store.position_of(entity);
        &mut store.column_mut(self.0).part_mut(Part::Values)[position]
    }

    /// Replaces the value of `entity`.
    #[inline]
    pub fn set(self, store: &mut Store, entity: Entity, value: T) {
        *self.get_mut(store, entity) = value;
    }

    /// Every value, indexed by entity.
    pub fn values(self, store: &Store) -> &[T] {
        &store.column(self.0).part(Part::Values)[..store.next_entity() as usize]
    }
}

impl<T: Pod> Sparse<T> {
    /// The column behind the handle.
    pub fn id(self) -> ColumnId {
        self.0
    }

    fn row(self, store: &Store, entity: Entity) -> Option<usize> {
        (store.column(self.0).part::<u32>(Part::Rows)[entity as usize] as usize).checked_sub(1)
    }

    /// The value of `entity`, if it has one.
    pub fn get(self, store: &Store, entity: Entity) -> Option<T> {
        self.row(store, entity).map(|row| self.values(store)[row])
    }

    /// The value of `entity`, to change in place.
    pub fn get_mut(self, store: &mut Store, entity: Entity) -> Option<&mut T> {
        let row = self.row(store, entity)?;
        Some(&mut store.column_mut(self.0).part_mut(Part::Values)[row])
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

    /// Takes the value of `entity` away. The last row fills the gap.
    pub fn remove(self, store: &mut Store, entity: Entity) -> Option<T> {
        let row = self.row(store, entity)?;
        let last = self.values(store).len() - 1;
        let (removed, moved) = (self.values(store)[row], self.entities(store)[last]);
        let column = store.column_mut(self.0);
        let values = column.part_mut::<T>(Part::Values);
        values[row] = values[last];
        values[last] = T::zeroed();
        column.part_mut(Part::Owners)[row] = moved;
        column.part_mut(Part::Rows)[moved as usize] = row as u32 + 1;
        column.part_mut(Part::Rows)[entity as usize] = 0u32;
        column.raw.count.set(last as u32);
        Some(removed)
    }

    /// The entities that have a value, by row.
    pub fn entities(self, store: &Store) -> &[Entity] {
        let column = store.column(self.0);
        &column.part(Part::Owners)[..column.count()]
    }

    /// The values, by row.
    pub fn values(self, store: &Store) -> &[T] {
        let column = store.column(self.0);
        &column.part(Part::Values)[..column.count()]
    }

    /// Sorts the rows, stably, by a key made from each entity and its value.
    pub fn sort_by_key<K: Ord>(self, store: &mut Store, key: impl Fn(Entity, &T) -> K) {
        let key_of_row = |store: &Store, row: u32| {
            key(self.entities(store)[row as usize], &self.values(store)[row as usize])
        };
        store.sort_rows(self.0, |store, a, b| key_of_row(store, a).cmp(&key_of_row(store, b)));
    }
}

impl<T: Pod> Pool<T> {
    /// The column behind the handle.
    pub fn id(self) -> ColumnId {
        self.0
    }

    /// Appends one item and gives its position.
    #[inline]
    pub fn push(self, store: &mut Store, item: T) -> u32 {
        self.extend(store, &[item])
    }

    /// Appends items and gives the position of the first.
    #[inline]
    pub fn extend(self, store: &mut Store, items: &[T]) -> u32 {
        let first = store.append(self.0, items.len());
        self.items_mut(store)[first..].copy_from_slice(items);
        first as u32
    }

    /// Everything appended so far.
    #[inline]
    pub fn items(self, store: &Store) -> &[T] {
        let column = store.column(self.0);
        &column.part(Part::Values)[..column.count()]
    }

    /// Everything appended so far, to change in place.
    #[inline]
    pub fn items_mut(self, store: &mut Store) -> &mut [T] {
        let column = store.column_mut(self.0);
        let count = column.count();
        &mut column.part_mut(Part::Values)[..count]
    }
}
