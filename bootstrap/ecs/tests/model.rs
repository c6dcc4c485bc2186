//! Random histories must leave the store in the same state as a model made of plain collections.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;

use doir_ecs::{ColumnId, Dense, Entity, Index, Kind, Pool, Sparse, Store};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const CAPACITY: u32 = 1 << 16;

/// An entity is given as any number, which picks among those that exist.
#[derive(Clone, Debug)]
enum Step {
    Create(u32),
    SetTag(u32, bool),
    SetDense(u32, u64),
    SetSparse(u32, [u8; 3]),
    Extend(Vec<u16>),
    Insert(Vec<u8>, u32),
    Intern(Vec<u8>, u32),
    /// Enough keys to make the table grow.
    InsertMany(u16),
    Drop(usize),
    Clear,
    Reopen,
}

fn step() -> impl Strategy<Value = Step> {
    // Few distinct bytes, zero among them, make keys that repeat or differ only in length.
    let key = || vec(0..2u8, 0..11);
    prop_oneof![
        4 => (1..400u32).prop_map(Step::Create),
        6 => any::<(u32, bool)>().prop_map(|(entity, value)| Step::SetTag(entity, value)),
        6 => any::<(u32, u64)>().prop_map(|(entity, value)| Step::SetDense(entity, value)),
        9 => any::<(u32, [u8; 3])>().prop_map(|(entity, value)| Step::SetSparse(entity, value)),
        4 => vec(0..3u16, 0..700).prop_map(Step::Extend),
        6 => (key(), any::<u32>()).prop_map(|(key, value)| Step::Insert(key, value)),
        6 => (key(), any::<u32>()).prop_map(|(key, value)| Step::Intern(key, value)),
        1 => (0..300u16).prop_map(Step::InsertMany),
        2 => (0..5usize).prop_map(Step::Drop),
        1 => Just(Step::Clear),
        2 => Just(Step::Reopen),
    ]
}

#[derive(Default)]
struct Model {
    entity_count: u32,
    tag: BTreeSet<Entity>,
    dense: BTreeMap<Entity, u64>,
    sparse: Vec<(Entity, [u8; 3])>,
    pool: Vec<u16>,
    index: BTreeMap<Vec<u8>, u32>,
}

struct Subject {
    store: Store,
    tag: ColumnId,
    dense: Dense<u64>,
    sparse: Sparse<[u8; 3]>,
    pool: Pool<u16>,
    index: Index,
}

/// Where generated code finds an entity's tag.
fn tag_bit(store: &Store, tag: ColumnId, entity: Entity) -> (*mut u8, u8) {
    (store.raw_column(tag).values.wrapping_add(entity as usize / 8), 1 << (entity % 8))
}

impl Subject {
    fn new(mut store: Store) -> Subject {
        Subject {
            tag: store.register("tag", Kind::Tag, 0).unwrap(),
            dense: store.dense("dense").unwrap(),
            sparse: store.sparse("sparse").unwrap(),
            pool: store.pool("pool").unwrap(),
            index: store.index("index").unwrap(),
            store,
        }
    }

    fn snapshot(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.store.write_snapshot(&mut bytes).unwrap();
        bytes
    }

    fn apply(&mut self, model: &mut Model, step: Step) {
        let Subject { ref mut store, tag, dense, sparse, pool, index } = *self;
        let count = model.entity_count;
        let pick = |number: u32| number % count + 1;
        match step {
            Step::Create(more) => {
                (1..=more).for_each(|nth| assert_eq!(store.create(), count + nth));
                model.entity_count += more;
            }
            Step::SetTag(..) | Step::SetDense(..) | Step::SetSparse(..) if count == 0 => {}
            Step::SetTag(number, value) => {
                let (byte, bit) = tag_bit(store, tag, pick(number));
                // SAFETY: the entity exists, so its byte is reserved.
                unsafe { *byte = if value { *byte | bit } else { *byte & !bit } };
                model.tag.remove(&pick(number));
                model.tag.extend(value.then_some(pick(number)));
            }
            Step::SetDense(number, value) => {
                dense.set(store, pick(number), value);
                model.dense.insert(pick(number), value);
            }
            Step::SetSparse(number, value) => {
                sparse.set(store, pick(number), value);
                match model.sparse.iter_mut().find(|row| row.0 == pick(number)) {
                    Some(row) => row.1 = value,
                    None => model.sparse.push((pick(number), value)),
                }
            }
            Step::Extend(items) => {
                assert_eq!(pool.extend(store, &items) as usize, model.pool.len());
                model.pool.extend(items);
            }
            Step::Insert(key, value) => {
                index.insert(store, &key, value);
                model.index.insert(key, value);
            }
            Step::Intern(key, value) => {
                let found = index.get(store, &key).unwrap_or(value);
                index.insert(store, &key, found);
                assert_eq!(found, *model.index.entry(key).or_insert(value));
            }
            Step::InsertMany(keys) => (0..keys)
                .for_each(|key| self.apply(model, Step::Insert(key.to_le_bytes().into(), 1))),
            Step::Drop(column) => {
                let name = ["tag", "dense", "sparse", "pool", "index"][column];
                store.drop_column(store.find(name).unwrap()).unwrap();
                match column {
                    0 => model.tag.clear(),
                    1 => model.dense.clear(),
                    2 => model.sparse.clear(),
                    3 => model.pool.clear(),
                    _ => model.index.clear(),
                }
            }
            Step::Clear => {
                store.clear();
                *model = Model::default();
            }
            Step::Reopen => {
                let mut file = tempfile::tempfile().unwrap();
                file.write_all(&self.snapshot()).unwrap();
                *self = Subject::new(Store::open_snapshot(&file, 0).unwrap());
            }
        }
    }

    fn assert_matches(&self, model: &Model) {
        let store = &self.store;
        assert_eq!(store.next_entity(), model.entity_count + 1);
        let rows: BTreeMap<_, _> = model.sparse.iter().copied().collect();
        for entity in 0..store.next_entity() {
            let (byte, bit) = tag_bit(store, self.tag, entity);
            // SAFETY: the entity exists, so its byte is reserved.
            assert_eq!(unsafe { *byte } & bit != 0, model.tag.contains(&entity));
            assert_eq!(self.dense.get(store, entity), *model.dense.get(&entity).unwrap_or(&0));
            assert_eq!(self.sparse.get(store, entity), rows.get(&entity).copied());
        }
        let entities: Vec<_> = model.sparse.iter().map(|row| row.0).collect();
        let raw = store.raw_column(self.sparse.0);
        // SAFETY: a sparse column has an owner for each of its rows.
        let owners = unsafe { std::slice::from_raw_parts(raw.owners, raw.count.get() as usize) };
        assert_eq!(owners, entities);
        assert_eq!(self.pool.items(store), model.pool);
        let probes = (0..11).map(|length| vec![0; length]).chain(model.index.keys().cloned());
        for key in probes {
            assert_eq!(self.index.get(store, &key), model.index.get(&key).copied());
        }
        // Generated code appends by raising the count, and expects to find zeros.
        for (id, size) in [(self.pool.0, 2), (self.sparse.0, 3)] {
            let raw = store.raw_column(id);
            // SAFETY: no history comes near the capacity, so the next value's bytes are reserved.
            let next =
                unsafe { *raw.values.add(raw.count.get() as usize * size).cast::<[u8; 2]>() };
            assert_eq!(next, [0, 0]);
        }
    }
}

/// With many keys for each root of the trie, some have equal hashes too.
#[test]
fn a_crowded_index_keeps_every_key() {
    let mut store = Store::new(1 << 20);
    let index = store.index("index").unwrap();
    let key = |number: u64| number.wrapping_mul(0x2545_f491_4f6c_dd1d).to_le_bytes();
    (0..300_000).for_each(|number| index.insert(&mut store, &key(number), number as u32));
    for number in 0..400_000 {
        assert_eq!(index.get(&store, &key(number)), (number < 300_000).then_some(number as u32));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn the_store_follows_the_model(steps in vec(step(), 0..80)) {
        let (mut subject, mut model) = (Subject::new(Store::new(CAPACITY)), Model::default());
        let address = subject.store.raw_column(subject.dense.0).values;
        let mut is_reopened = false;
        for step in steps {
            is_reopened |= matches!(step, Step::Reopen);
            subject.apply(&mut model, step);
            subject.assert_matches(&model);
            assert!(is_reopened || subject.store.raw_column(subject.dense.0).values == address);
        }
    }

    #[test]
    fn a_snapshot_does_not_depend_on_registration(steps in vec(step(), 0..40)) {
        let mut cluttered = Store::new(CAPACITY);
        cluttered.pool::<u16>("pool").unwrap();
        cluttered.dense::<u8>("unused").unwrap();
        let snapshots = [Store::new(CAPACITY), cluttered].map(|store| {
            let (mut subject, mut model) = (Subject::new(store), Model::default());
            steps.iter().for_each(|step| subject.apply(&mut model, step.clone()));
            subject.snapshot()
        });
        assert!(snapshots[0] == snapshots[1]);
    }
}
