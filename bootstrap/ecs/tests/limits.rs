//! Misuse and exhaustion are reported clearly, and never write out of place.

use doir_ecs::{Error, Store};

#[test]
#[should_panic(expected = "it holds at most 3 entities")]
fn entities_run_out() {
    let mut store = Store::new(4);
    assert_eq!([store.create(), store.create(), store.create()], [1, 2, 3]);
    store.create();
}

#[test]
#[should_panic(expected = "`bytes` has no room left")]
fn a_pool_runs_out() {
    let mut store = Store::new(4);
    let bytes = store.pool::<u8>("bytes").unwrap();
    let capacity = store.raw_column(bytes.0).capacity as usize;
    assert_eq!(bytes.extend(&mut store, &vec![1; capacity]), 0);
    bytes.extend(&mut store, &[1]);
}

#[test]
#[should_panic(expected = "handled: the store is full: the component `keys`")]
fn a_full_index_calls_the_handler() {
    let mut store = Store::new(64);
    store.when_full(|error| panic!("handled: {error}"));
    let keys = store.index("keys").unwrap();
    (0..1000u32).for_each(|key| keys.insert(&mut store, &key.to_le_bytes(), key));
}

#[test]
#[should_panic(expected = "entity 1 does not exist")]
fn only_entities_that_exist_are_written() {
    let mut store = Store::new(4);
    store.dense::<u8>("weight").unwrap().set(&mut store, 1, 1);
}

#[test]
fn a_name_has_one_kind_and_size() {
    let mut store = Store::new(4);
    let first = store.dense::<u32>("weight").unwrap();
    assert_eq!(store.dense::<f32>("weight").unwrap().0, first.0);
    assert!(matches!(store.dense::<u64>("weight"), Err(Error::Mismatch { size: 4, .. })));
    assert!(matches!(store.sparse::<u32>("weight"), Err(Error::Mismatch { .. })));
}
