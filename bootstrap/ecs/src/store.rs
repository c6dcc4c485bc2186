//! The store: its entities, and the registry of its components.

use crate::*;

/// Names a registered component, of any kind, in the store that registered it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct ColumnId(pub u32);

/// The entity counter as generated code sees it. It stays at one address for the life of its store.
#[derive(Debug)]
#[repr(C)]
pub struct RawEntities {
    /// The entity that will be minted next.
    pub next: Cell<Entity>,
    /// After `next` passes this, call [`Store::make_room`] before using the new entities.
    pub capacity: u32,
}

/// Entities and their components.
pub struct Store {
    pub(crate) entities: Box<RawEntities>,
    pub(crate) columns: Vec<Column>,
    /// The greatest that the entity counter can ever be.
    pub(crate) limit: u32,
    /// What is left of the entities that were set aside.
    aside: Range<Entity>,
    when_full: fn(Error) -> !,
}

impl Store {
    /// An empty store for entities below `limit`, which costs at most address space.
    pub fn new(limit: u32) -> Store {
        Store {
            entities: Box::new(RawEntities { next: Cell::new(1), capacity: 1 }),
            columns: Vec::new(),
            limit: limit.max(1),
            aside: 0..0,
            when_full: |error| panic!("{error}"),
        }
    }

    /// Sets what happens when the store cannot grow. Like running out of memory, that is not
    /// something each caller can recover from; by default it panics with the error's text.
    pub fn when_full(&mut self, handler: fn(Error) -> !) {
        self.when_full = handler;
    }

    /// Mints an entity, with no components.
    #[inline]
    pub fn create(&mut self) -> Entity {
        let entity = self.entities.next.get();
        self.entities.next.set(entity + 1);
        if entity >= self.entities.capacity {
            self.make_room();
        }
        entity
    }

    /// Mints `count` entities for [`Store::create_apart`] to hand out.
    pub fn set_aside(&mut self, count: u32) {
        self.aside = self.next_entity()..self.next_entity() + count;
        self.aside.clone().for_each(|_| _ = self.create());
    }

    /// Gives an entity that was set aside, or else mints one. A rare kind that is kept together so
    /// does not spread its columns over the pages of a snapshot.
    pub fn create_apart(&mut self) -> Entity {
        self.aside.next().unwrap_or_else(|| self.create())
    }

    /// The entity that will be minted next. All those from 1 up to it exist.
    #[inline]
    pub fn next_entity(&self) -> Entity {
        self.entities.next.get()
    }

    /// Finds or adds the component `name`, whose values take `size` bytes. Tags and indexes have
    /// no values, and ignore `size`.
    pub fn register(&mut self, name: &str, kind: Kind, size: u32) -> Result<ColumnId, Error> {
        let size = match kind {
            Kind::Tag => 0,
            Kind::Index => size_of::<u32>() as u32,
            Kind::Dense | Kind::Sparse | Kind::Pool => size,
        };
        let id = self.find(name).unwrap_or(ColumnId(self.columns.len() as u32));
        if id.0 as usize == self.columns.len() {
            self.columns.push(Column::new(name, kind, size, self.limit)?);
            self.columns[id.0 as usize].make_room(self.entities.capacity)?;
        }
        let column = self.column(id);
        if (column.kind, column.size) != (kind, size) {
            let name = name.to_owned();
            return Err(Error::Mismatch { name, kind: column.kind, size: column.size });
        }
        Ok(id)
    }

    /// The component that was registered as `name`.
    pub fn find(&self, name: &str) -> Option<ColumnId> {
        let position = self.columns.iter().position(|column| column.name == name);
        position.map(|position| ColumnId(position as u32))
    }

    /// Removes a component from every entity and gives its memory back. It stays registered.
    pub fn drop_column(&mut self, id: ColumnId) -> Result<(), Error> {
        self.column_mut(id).release()
    }

    /// Forgets every entity and empties every component, touching only memory that was used.
    pub fn clear(&mut self) {
        let entities = self.entities.next.replace(1);
        self.aside = 0..0;
        for column in &mut self.columns {
            column.clear(entities);
        }
    }

    /// The entity counter, for generated code.
    pub fn raw_entities(&self) -> &RawEntities {
        &self.entities
    }

    /// A column's addresses and counter, for generated code.
    pub fn raw_column(&self, id: ColumnId) -> &RawColumn {
        &self.column(id).raw
    }

    /// Raises each capacity that its counter has passed.
    #[cold]
    pub fn make_room(&mut self) {
        self.grow().unwrap_or_else(|error| (self.when_full)(error));
    }

    pub(crate) fn grow(&mut self) -> Result<(), Error> {
        let capacity = room_for(self.next_entity(), self.entities.capacity, self.limit);
        self.entities.capacity = capacity.ok_or(Error::TooManyEntities { most: self.limit - 1 })?;
        self.columns.iter_mut().try_for_each(|column| column.make_room(self.entities.capacity))
    }

    #[inline]
    pub(crate) fn column(&self, id: ColumnId) -> &Column {
        &self.columns[id.0 as usize]
    }

    #[inline]
    pub(crate) fn column_mut(&mut self, id: ColumnId) -> &mut Column {
        &mut self.columns[id.0 as usize]
    }

    /// Clearing and snapshots look only at entities that exist, so nothing else may be written.
    #[inline]
    pub(crate) fn position_of(&self, entity: Entity) -> usize {
        assert!(entity != 0 && entity < self.next_entity(), "entity {entity} does not exist");
        entity as usize
    }

    /// Claims `length` more rows of a column and gives the first.
    #[inline]
    pub(crate) fn append(&mut self, id: ColumnId, length: usize) -> usize {
        let raw = self.raw_column(id);
        let first = raw.count.get();
        raw.count.set(first.saturating_add(length.try_into().unwrap_or(u32::MAX)));
        if raw.count.get() > raw.capacity {
            self.make_room();
        }
        first as usize
    }
}
