//! The snapshot format, pinned by the listing in `version_1.txt`, and what damage does to it.

use std::fs::File;
use std::io::Write;

use doir_ecs::{Error, Kind, SNAPSHOT_ALIGNMENT, Store};

/// Its hash chooses the same root of an index as that of "three".
const COLLIDING: &[u8] = b"same_root_6599";

/// Enough zeros lie inside these to part them into two runs.
fn pooled() -> Vec<u8> {
    [&b"hi"[..], &[0; 199_998], b"!\0"].concat()
}

/// Decodes the listing: bytes in hexadecimal, `'text'`, `@offset` to pad with zeros, `#` comments.
fn fixture() -> Vec<u8> {
    let lines = include_str!("version_1.txt").lines();
    let mut bytes = Vec::new();
    for word in lines.flat_map(|line| line.split('#').next().unwrap().split_whitespace()) {
        if let Some(offset) = word.strip_prefix('@') {
            bytes.resize(usize::from_str_radix(offset, 16).unwrap(), 0);
        } else if word.starts_with('\'') {
            bytes.extend(word.trim_matches('\'').bytes());
        } else {
            let byte = |at| u8::from_str_radix(&word[at..at + 2], 16).unwrap();
            bytes.extend((0..word.len()).step_by(2).map(byte));
        }
    }
    bytes
}

fn file_of(bytes: &[u8]) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(bytes).unwrap();
    file
}

fn snapshot_of(store: &Store) -> Vec<u8> {
    let mut bytes = Vec::new();
    store.write_snapshot(&mut bytes).unwrap();
    bytes
}

#[test]
fn the_fixture_is_what_is_written() {
    let mut store = Store::new(1 << 16);
    let [first, second, third] = [(); 3].map(|()| store.create());
    store.dense::<u16>("weight").unwrap().set(&mut store, second, 0x1234);
    let ranks = store.sparse::<u8>("rank").unwrap();
    ranks.set(&mut store, third, 9);
    ranks.set(&mut store, first, 7);
    let mark = store.register("mark", Kind::Tag, 0).unwrap();
    // SAFETY: the first byte of a column is always reserved.
    unsafe { *store.raw_column(mark).values = 1 << first };
    store.pool::<u8>("bytes").unwrap().extend(&mut store, &pooled());
    let names = store.index("name").unwrap();
    names.insert(&mut store, b"three", third);
    names.insert(&mut store, COLLIDING, first);
    store.dense::<u8>("empty").unwrap();
    let (written, expected) = (snapshot_of(&store), fixture());
    let difference = written.iter().zip(&expected).position(|(a, b)| a != b);
    assert_eq!((difference, written.len()), (None, expected.len()));
}

#[test]
fn the_fixture_is_read_at_an_offset_and_never_changed() {
    let file = file_of(&[vec![0xff; SNAPSHOT_ALIGNMENT], fixture()].concat());
    for _ in 0..2 {
        let mut store = Store::open_snapshot(&file, SNAPSHOT_ALIGNMENT as u64).unwrap();
        let weights = store.dense::<u16>("weight").unwrap();
        assert_eq!([0, 1, 2, 3].map(|entity| weights.get(&store, entity)), [0, 0, 0x1234, 0]);
        let ranks = store.sparse::<u8>("rank").unwrap();
        assert_eq!([1, 2, 3].map(|entity| ranks.get(&store, entity)), [Some(7), None, Some(9)]);
        let mark = store.register("mark", Kind::Tag, 0).unwrap();
        // SAFETY: the first byte of a column is always reserved.
        assert_eq!(unsafe { *store.raw_column(mark).values }, 1 << 1);
        assert_eq!(store.pool::<u8>("bytes").unwrap().items(&store), pooled());
        let names = store.index("name").unwrap();
        let keys: [&[u8]; 3] = [b"three", COLLIDING, b"four"];
        assert_eq!(keys.map(|key| names.get(&store, key)), [Some(3), Some(1), None]);
        weights.set(&mut store, 2, 7);
        assert_eq!(store.create(), 4);
    }
}

#[test]
fn long_stretches_of_zeros_take_no_room() {
    let mut store = Store::new(1 << 20);
    let weights = store.dense::<u64>("weight").unwrap();
    let entities = Vec::from_iter((0..500_000).map(|_| store.create()));
    let chosen = [entities[0], entities[1000], entities[250_000], entities[499_999]];
    chosen.iter().for_each(|&entity| weights.set(&mut store, entity, entity.into()));
    let bytes = snapshot_of(&store);
    assert_eq!(bytes.len(), 5 * SNAPSHOT_ALIGNMENT);
    let store = Store::open_snapshot(&file_of(&bytes), 0).unwrap();
    assert!(entities.into_iter().filter(|&it| weights.get(&store, it) != 0).eq(chosen));
}

#[test]
fn another_version_is_refused() {
    let mut bytes = fixture();
    bytes[8] = 2;
    let opened = Store::open_snapshot(&file_of(&bytes), 0);
    assert!(matches!(opened, Err(Error::Version { found: 2, expected: 1 })));
}

#[test]
fn a_short_file_is_refused() {
    let bytes = fixture();
    for length in (0..400).chain((400..bytes.len()).step_by(509)).chain([bytes.len() - 1]) {
        let opened = Store::open_snapshot(&file_of(&bytes[..length]), 0);
        assert!(matches!(opened, Err(Error::Damaged(_))), "{length} bytes were accepted");
    }
}

fn open_and_use(bytes: &[u8]) -> Result<(), Error> {
    let mut store = Store::open_snapshot(&file_of(bytes), 0)?;
    store.dense::<u16>("weight")?;
    store.sparse::<u8>("rank")?;
    store.pool::<u8>("bytes")?;
    store.index("name")?.insert(&mut store, b"four", 4);
    snapshot_of(&store);
    Ok(())
}

#[test]
fn a_damaged_table_is_refused_or_harmless() {
    const TABLE_LENGTH: usize = 430;
    let mut refused = 0;
    for (position, byte) in (0..TABLE_LENGTH).flat_map(|it| [(it, 0), (it, 0x41), (it, 0xff)]) {
        let mut bytes = fixture();
        bytes[position] = byte;
        refused += usize::from(open_and_use(&bytes).is_err());
    }
    assert!(refused > TABLE_LENGTH, "only {refused} were refused");
}

/// Opening reads no column, so a link may be anything, and lead back to its own entry.
#[test]
fn damaged_links_count_as_absent() {
    for damage in [1, 2, 0xffff, u32::MAX] {
        let mut store = Store::new(256);
        let entity = store.create();
        let (ranks, names) = (store.sparse::<u8>("rank").unwrap(), store.index("name").unwrap());
        names.insert(&mut store, b"first", 1);
        let [rank, name] = ["rank", "name"].map(|it| store.raw_column(store.find(it).unwrap()));
        // SAFETY: these are the entity's row, the index's roots, and the links of its one entry.
        unsafe {
            *rank.rows.add(entity as usize) = damage;
            std::slice::from_raw_parts_mut(name.rows, 1 << 14).fill(damage);
            std::slice::from_raw_parts_mut(name.values.cast::<u32>().add(3), 4).fill(damage);
        }
        assert_eq!((ranks.get(&store, entity), names.get(&store, b"second")), (None, None));
        ranks.set(&mut store, entity, 9);
        names.insert(&mut store, b"second", 2);
        assert_eq!((ranks.get(&store, entity), names.get(&store, b"second")), (Some(9), Some(2)));
    }
}
