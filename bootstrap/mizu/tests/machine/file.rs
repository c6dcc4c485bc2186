//! The `.mizu` file: what it keeps, what it refuses, and that old files still open.

use mizu::{Data, Executable, Function, Line, Machine, Place, Program, Relocation, Symbol};

use crate::assembly::{assemble, attempt};
use crate::support::*;

/// The offsets of the version, the checksum and the body.
const VERSION: usize = 8;
const CHECKSUM: usize = 16;
const BODY: usize = 20;
const MUTATIONS: u64 = 20_000;

/// A file of version 1, in hexadecimal. It must never be changed.
fn fixture() -> Vec<u8> {
    let digits = include_str!("version_1.hex").split_whitespace();
    digits.map(|it| u8::from_str_radix(it, 16).unwrap()).collect()
}

/// The fixture's program, with its symbols defined in `order`.
fn sample(order: [usize; 5], places: [u32; 2]) -> Executable {
    let mut program = Program::new();
    let [entry, text, pointer, length, host] =
        ["main", "text", "pointer", "length", "unused"].map(|name| program.declare(name));
    let code = assemble(
        "move x2 x12; find_label x3 9; jump_to x11 x3; divide x12 x12 x2; return 1
        label 9; load_u64 x12 x0 0 3; call 4 1 1; jump_table x12 1; table_entry 4; jump_to x0 x11",
    );
    let line = |instruction, position| Line { instruction, position };
    let lines = &[line(0, 0), line(3, places[0]), line(5, places[1])];
    let relocations = &[Relocation { offset: 0, symbol: text, addend: 2 }];
    let words = Data { bytes: b"a river\0", size: 8, alignment: 8, ..Data::default() };
    for step in order {
        match step {
            0 => program.define_function(entry, Function { code: &code, frame_size: 16, lines }),
            1 => program.define_data(text, words),
            2 => program
                .define_data(pointer, Data { bytes: &[], writable: true, relocations, ..words }),
            3 => program.define_foreign(length, "strlen", "c"),
            _ => program.define_host(host, "absent"),
        }
        .unwrap();
    }
    let mut all = vec![Place { file: "unused".into(), line: 1, column: 1 }; 3];
    all[places[0] as usize - 1] = Place { file: "main.doir".into(), line: 12, column: 5 };
    all[places[1] as usize - 1] = Place { file: "水.doir".into(), line: 70_000, column: 300 };
    let mut executable = Executable::new(program, entry);
    executable.places = all;
    executable
}

fn refusal(bytes: &[u8]) -> String {
    Executable::from_bytes(bytes).err().expect("a refusal").to_string()
}

fn repair(bytes: &mut [u8]) {
    let header = [(bytes.len() - BODY) as u32, crc32fast::hash(&bytes[BODY..])];
    bytes[CHECKSUM - 4..BODY].copy_from_slice(bytemuck::cast_slice(&header));
}

#[test]
fn a_file_of_version_1_opens_and_runs() {
    for engine in ENGINES {
        let mut loaded = Executable::from_bytes(&fixture()).unwrap();
        let machine = Machine::new(std::mem::take(&mut loaded.program), engine).unwrap();
        assert_eq!(attempt(&machine, loaded.entry, &[1]), Ok(5));
        // SAFETY: the program reads only its own data.
        let fault = unsafe { machine.run(loaded.entry, &[0]) }.unwrap_err();
        let place = Place { file: "main.doir".into(), line: 12, column: 5 };
        assert_eq!(loaded.place(fault.backtrace.frames[0].position), Some(&place));
    }
}

#[test]
fn a_file_of_version_1_has_all_that_was_put_in_it() {
    let (loaded, built) =
        (Executable::from_bytes(&fixture()).unwrap(), sample([0, 1, 2, 3, 4], [1, 2]));
    assert_eq!((loaded.entry, &loaded.places[..]), (built.entry, &built.places[..2]));
    assert!(loaded.program.symbols().eq(built.program.symbols()));
    for symbol in built.program.symbols() {
        let [loaded, built] = [&loaded.program, &built.program];
        assert_eq!(loaded.name(symbol), built.name(symbol));
        assert_eq!(loaded.definition(symbol), built.definition(symbol));
    }
}

#[test]
fn a_program_has_one_encoding() {
    let bytes = sample([0, 1, 2, 3, 4], [1, 2]).to_bytes().unwrap();
    assert_eq!(sample([4, 2, 0, 3, 1], [3, 1]).to_bytes().unwrap(), bytes);
    assert_eq!(Executable::from_bytes(&bytes).unwrap().to_bytes().unwrap(), bytes);
}

#[test]
fn an_incomplete_program_is_not_written() {
    let message = |edit: fn(&mut Executable)| {
        let mut executable = sample([0, 1, 2, 3, 4], [1, 2]);
        edit(&mut executable);
        executable.to_bytes().unwrap_err().to_string()
    };
    assert!(message(|it| _ = it.program.declare("late")).contains("`late` is declared but not"));
    assert!(message(|it| it.entry = Symbol(2)).ends_with("its entry is not a function"));
    assert!(message(|it| it.places.clear()).ends_with("a place that does not exist"));
}

#[test]
fn truncated_damaged_and_newer_files_are_refused() {
    let bytes = fixture();
    let edited = |at: usize, bits: u8| {
        let mut bytes = bytes.clone();
        bytes[at] ^= bits;
        bytes
    };
    for length in 0..bytes.len() {
        assert!(refusal(&bytes[..length]).ends_with("the file is truncated"), "{length}");
    }
    for (at, bit) in (0..bytes.len()).flat_map(|at| [at; 8].into_iter().zip(0..)) {
        let message = refusal(&edited(at, 1 << bit));
        assert!(at < CHECKSUM || message.contains("damaged"), "{message}");
    }
    assert!(refusal(b"#!/bin/sh").ends_with("not a `.mizu` file"));
    assert!(refusal(&edited(VERSION, 0x40)).contains("newer than this Mizu: its version is 65"));
    assert!(refusal(&[&bytes[..], b"\n"].concat()).contains("damaged"));

    let mut renamed = edited(bytes.windows(4).position(|it| it == b"move").unwrap(), b'm' ^ b'r');
    repair(&mut renamed);
    assert!(refusal(&renamed).ends_with("has no instruction `rove`"));
}

/// The checksum is repaired, and whatever loads is also translated and decoded.
#[test]
fn mutated_files_never_crash_the_loader_or_the_verifier() {
    let mut program = Program::new();
    let entry = function(&mut program, "every", 64, &crate::random::one_of_each());
    let originals = [fixture(), Executable::new(program, entry).to_bytes().unwrap()];
    let (mut loaded, mut unverified) = (0, 0);
    for seed in 0..MUTATIONS {
        let mut random = Random(seed);
        let mut bytes = originals[usize::from(seed % 8 == 0)].clone();
        for _ in 0..=random.below(3) {
            let at = BODY + random.below(bytes.len() - BODY - 4);
            match random.below(8) {
                0 => _ = bytes.remove(at),
                1 => bytes.insert(at, random.word() as u8),
                2 => bytes[at..at + 4].fill(0xff),
                3 | 4 => bytes[at] = random.word() as u8,
                _ => bytes[at] ^= 1 << random.below(8),
            }
        }
        repair(&mut bytes);
        match Executable::from_bytes(&bytes) {
            Err(error) => unverified += u64::from(matches!(error, mizu::Error::InvalidCode { .. })),
            Ok(executable) => {
                loaded += 1;
                assert_eq!(executable.to_bytes().unwrap(), bytes);
                if seed % 8 < 2 {
                    machines(&executable.program)
                        .iter()
                        .for_each(|it| _ = it.prepare(executable.entry));
                }
            }
        }
    }
    assert!(loaded > MUTATIONS / 50 && unverified > MUTATIONS / 50, "{loaded} {unverified}");
}
