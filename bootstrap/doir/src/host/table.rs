//! The table of host calls. Each is the function of the same name in the module that heads it.
//!
//! A call takes at most six words, of which a slice is two, and gives at most one.

use std::convert::Infallible as Never;

use doir_ecs::{ColumnId, Kind, RawColumn, RawEntities};
use doir_syntax::{Name, Position, Source, Syntax};
use mizu::Symbol;

use super::binding::{Argument, Declare, Outcome, Slice, Spell, host_calls};
use super::records::*;

const IMPORTS: &str = "flatten import(\"bootstrap/syntax\")\nflatten import(\"bootstrap/mizu\")\n";

host_calls! {
    types {
        Command, Severity, Region, Kind, Request, Position, Allocation, Inlined, RawEntities,
        RawColumn, FunctionDefinition, DataDefinition,
    }

    memory {
        /// Gives `size` zeroed bytes. Traps when there is no memory left.
        fn allocate(size: usize, alignment: usize) -> *mut u8;
        /// Resizes or moves an allocation, and zeroes its growth. Null or frozen memory is copied.
        fn reallocate(old: *mut u8, old_size: usize, size: usize, alignment: usize) -> *mut u8;
        /// Frees an allocation. Null and frozen memory are ignored; anything else traps.
        fn release(memory: *mut u8);
        /// Copies bytes. The two ranges may overlap.
        fn move_memory(to: *mut u8, from: *mut u8, size: usize);
        /// Sets `size` bytes to `byte`.
        fn fill_memory(to: *mut u8, byte: u8, size: usize);
        /// Orders two runs of bytes: -1, 0 or 1.
        fn compare_memory(a: *mut u8, b: *mut u8, size: usize) -> i32;
        /// Says what an address belongs to. One past the end of an allocation still belongs to it.
        fn locate(address: *mut u8, out: &mut Allocation);
        /// The most memory that the process has had resident, in bytes.
        fn peak_memory() -> usize;
    }

    system {
        /// Opens a file to read (mode 0), to replace (1) or to append to (2). Like the other file
        /// calls, it gives `-errno` on failure.
        fn open_file(path: *mut u8, mode: i32) -> i64;
        /// Closes a file. Standard output is only flushed.
        fn close_file(file: i64) -> i64;
        /// Reads some bytes and gives their number, which is 0 at the end.
        fn read_file(file: i64, buffer: Slice<u8>) -> i64;
        /// Writes all the bytes. File 1 is buffered, and is standard error while compiling.
        fn write_file(file: i64, bytes: Slice<u8>) -> i64;
        /// Deletes a file.
        fn remove_file(path: *mut u8) -> i64;
        /// An argument of the running program, or null past the last. Argument 0 is the program.
        fn program_argument(index: usize) -> *mut u8;
        /// The value of an environment variable, or null.
        fn environment_variable(name: *mut u8) -> *mut u8;
        /// Nanoseconds since some fixed moment, or if not `monotonic` since 1970.
        fn read_clock(monotonic: bool) -> i64;
        /// Ends the process. In compile-time code it is an error.
        fn exit_program(status: i32) -> Never;
        /// Stops with a message: status 134 at run time, 1 in compile-time code, and 70 in the
        /// compiler itself.
        fn trap(file: *mut u8, line: u32, column: u32, message: &[u8]) -> Never;
    }

    store {
        /// Makes a store for entities below `capacity`. Store 0 is the program store.
        fn store_create(capacity: u32) -> u32;
        /// A store's entity counter, which never moves.
        fn store_entities(store: u32) -> *mut RawEntities;
        /// Forgets every entity and empties every component.
        fn store_clear(store: u32);
        /// Reports that a store has no entity left.
        fn store_overflow(store: u32) -> Never;
        /// Finds or adds a component whose values take `size` bytes, and gives its column's number.
        fn column_register(store: u32, name: &[u8], kind: Kind, size: usize) -> ColumnId;
        /// A column's addresses and counter, which never move.
        fn column_memory(store: u32, column: ColumnId) -> *mut RawColumn;
        /// Empties the component `name`, if there is one, and gives its memory back.
        fn column_drop(store: u32, name: &[u8]);
        /// Sorts the rows of a sparse column, stably, given a key for each row.
        fn column_sort(store: u32, column: ColumnId, keys: &[u64]);
        /// Reports that a column has no room left.
        fn column_overflow(store: u32, column: ColumnId) -> Never;
        /// The value under `key` in an index, or 0.
        fn index_find(store: u32, column: ColumnId, key: &[u8]) -> u32;
        /// Puts `value` under `key`, in place of any earlier one.
        fn index_insert(store: u32, column: ColumnId, key: &[u8], value: u32);
        /// The value under `key`. If there is none, `value` is put there and returned.
        fn index_intern(store: u32, column: ColumnId, key: &[u8], value: u32) -> u32;
    }

    compiler {
        /// Finds, reads and parses a module, once; null if there is no such file. With a null
        /// importer, `path` is from the command line. A source with errors has a null root.
        fn load_module(importer: Source, path: &[u8]) -> Source;
        /// Loads a module of the library by the path that imports it, such as `std/io`.
        fn load_library_module(path: &[u8]) -> Source;
        /// Parses `text` as a new source of the user's, shown as `name`. With syntax errors its
        /// root is null. Its relative imports start from the working folder.
        fn parse_text(name: &[u8], text: &[u8]) -> Source;
        /// The path that leads to `path` from the folder of `importer`, which may be null.
        fn resolve_path(importer: Source, path: &[u8]) -> Name;
        /// The number of files under `stdlib`, when the library is being read from source.
        fn library_module_count() -> u32;
        /// Loads one of those files. They are sorted by name.
        fn library_module(index: u32) -> Source;
        /// A file that was read as a user's module or by compile-time code; null past the last.
        fn dependency(index: usize) -> Name;
        /// The absolute path of the current folder.
        fn working_folder() -> Name;
        /// The one name that has this text.
        fn intern_name(text: &[u8]) -> Name;
        /// Where `at` starts, or the place that a `<file:line:column>` stated for it.
        fn find_position(at: Syntax, out: &mut Position);
        /// Queues a diagnostic, unless it repeats an earlier one. `at` may be null.
        fn report(severity: Severity, at: Syntax, text: &[u8]);
        /// Adds a note to the last report. `at` may be null.
        fn add_note(at: Syntax, text: &[u8]);
        /// Adds advice to the last report.
        fn add_help(text: &[u8]);
        /// How many errors have been reported, repeats included.
        fn error_count() -> u32;
        /// Writes a file whole or not at all; `-` is standard output. It reports its own error.
        fn write_output(path: &[u8], bytes: &[u8], executable: bool) -> bool;
    }

    machine {
        /// Makes an empty Mizu program. Program 0 is that of the running machine.
        fn mizu_create() -> u32;
        /// Adds a symbol to a program. Symbols count from 1, and the name is only for people.
        fn mizu_declare(program: u32, name: &[u8]) -> Symbol;
        /// Verifies a function and copies it into a program.
        fn mizu_define_function(program: u32, symbol: Symbol, function: &FunctionDefinition);
        /// Copies a variable or a constant into a program.
        fn mizu_define_data(program: u32, symbol: Symbol, data: &DataDefinition);
        /// Binds a symbol to the host call `name`. Calling `forbidden NAME` stops compile-time code
        /// for want of `--allow ffi`.
        fn mizu_define_host(program: u32, symbol: Symbol, name: &[u8]);
        /// Binds a symbol to `name` in a shared library; an empty `library` is the C library.
        fn mizu_define_foreign(program: u32, symbol: Symbol, name: &[u8], library: &[u8]);
        /// Looks for `name` in the shared library `file`, a soname or a path. Gives 0 if it is
        /// there, 1 if the library cannot be loaded, and 2 if it lacks the symbol.
        fn probe_foreign(name: &[u8], file: &[u8]) -> u32;
        /// The address of a symbol of the running machine.
        fn mizu_address(symbol: Symbol) -> *mut u8;
        /// Calls a symbol of the running machine with `result` as its argument, under the time and
        /// memory limits. A fault in it ends the process with an error. Calls may nest.
        fn run_comptime(function: Symbol, result: *mut u8, at: Syntax);
        /// Asks for a program to be run in a fresh machine, once the compiler has returned 0. The
        /// result of `entry` is the exit status.
        fn run_program(program: u32, entry: Symbol);
        /// Writes a program in Mizu's own format. It reports its own error.
        fn write_program(program: u32, path: &[u8]) -> bool;
        /// Writes a program and a snapshot of the program store. It reports its own error.
        fn write_image(program: u32, entry: Symbol, path: &[u8]) -> bool;
    }

    testing {
        /// Calls a program's function in a child process with a fresh machine, under
        /// `--test-timeout`, and gives -1 if it returned, or else the status from `waitpid`.
        /// `output` becomes an open file that holds what it printed.
        fn run_test(program: u32, test: Symbol, output: &mut i64) -> i32;
    }
}
