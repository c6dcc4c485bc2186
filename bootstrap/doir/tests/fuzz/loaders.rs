//! The two binary formats: how to keep a mutant plausible, and how to load one through its crate.

use std::error::Error;
use std::fs::{self, File};
use std::io::Cursor;
use std::path::Path;
use std::process::ExitCode;

use doir_ecs::Store;
use mizu::{Engine, Executable, Machine};

use crate::random::Random;
use crate::tokens::{self, Class};
use crate::vocabulary::NUMBERS;

/// Makes the fuzzer load one file and exit, so that a crash or a hang ends only that process.
pub const FLAG: &str = "--load";
/// Where a `.mizu` file has the size and the checksum of its body, and the body.
const MIZU_SIZE: usize = 12;
const MIZU_BODY: usize = 20;
const KEYS: u32 = 300;

type Outcome = Result<(), Box<dyn Error>>;

pub fn load(format: &str, path: &Path) -> ExitCode {
    let outcome = if format == "mizu" { translate(path) } else { open_snapshot(path) };
    let refuse = |error| eprintln!("error: {error}");
    outcome.map_err(refuse).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Neither links nor runs anything.
fn translate(path: &Path) -> Outcome {
    let Executable { program, .. } = Executable::from_bytes(&fs::read(path)?)?;
    Ok(Machine::new(program, Engine::Jit)?.translate_ahead().map(drop)?)
}

/// Nearly always gives the file its right checksum, so that the verifier is reached.
pub fn mend_mizu(bytes: &mut Vec<u8>, random: &mut Random) {
    if let Some(body) = bytes.get(MIZU_BODY..).filter(|_| !random.one_in(20)) {
        let words = [body.len() as u32, crc32fast::hash(body)];
        bytes.splice(MIZU_SIZE..MIZU_BODY, words.into_iter().flat_map(u32::to_le_bytes));
    }
}

pub fn snapshot_of(entities: u32) -> Vec<u8> {
    let (mut store, mut bytes) = (Store::new(1 << 12), Cursor::new(Vec::new()));
    (0..entities).for_each(|_| _ = store.create());
    exercise(&mut store, entities).expect("a new store works");
    store.write_snapshot(&mut bytes).expect("memory can be written");
    bytes.into_inner()
}

fn open_snapshot(path: &Path) -> Outcome {
    let mut store = Store::open_snapshot(&File::open(path)?, 0)?;
    store.when_full(|error| {
        eprintln!("error: {error}");
        std::process::exit(1)
    });
    exercise(&mut store, 2 * KEYS)?;
    Ok(store.write_snapshot(&mut tempfile::tempfile()?)?)
}

/// Reads and writes a column of each kind.
fn exercise(store: &mut Store, count: u32) -> Outcome {
    let (weights, ranks) = (store.dense::<u16>("weight")?, store.sparse::<u64>("rank")?);
    let (bytes, names) = (store.pool::<u8>("bytes")?, store.index("name")?);
    for entity in (1..store.next_entity()).take(count as usize) {
        weights.set(store, entity, weights.get(store, entity) ^ entity as u16);
        ranks.set(store, entity, ranks.get(store, entity).unwrap_or(1) ^ u64::from(entity));
    }
    for key in (0..count).map(|number| format!("key {number}")) {
        let first = bytes.extend(store, key.as_bytes());
        names.insert(store, key.as_bytes(), names.get(store, key.as_bytes()).unwrap_or(first));
    }
    Ok(())
}

/// Often also puts an edge value in the table, which is the snapshot's first line.
pub fn edit_table(bytes: &mut Vec<u8>, random: &mut Random) {
    let length = bytes.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    let mut table = tokens::split(&bytes[..length]);
    let mut numbers = Vec::from_iter(table.iter_mut().filter(|it| it.class == Class::Number));
    if !numbers.is_empty() && random.one_in(2) {
        let at = random.below(numbers.len());
        numbers[at].text = random.pick(&Vec::from_iter(NUMBERS.split(' '))).into();
        let mut line = tokens::join(&table);
        line.resize(line.len().max(length), 0);
        bytes.splice(..line.len().min(bytes.len()), line);
    }
}
