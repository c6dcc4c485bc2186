//! The data that the binary and DOIR code exchange. Each type is laid out as in C.

use bytemuck::{Pod, Zeroable};
use doir_syntax::{Name, Syntax};
use mizu::{Instruction, Line, Relocation, Symbol};

use super::Slice;
use super::binding::{enumerations, records, spell};

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Command {
    Run,
    Build,
    Check,
    Image,
    Test,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u32)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Region {
    Foreign,
    Heap,
    Freed,
    Stack,
    Data,
    Function,
}

#[repr(C)]
pub struct Request {
    pub command: Command,
    pub input: Slice<u8>,
    pub output: Slice<u8>,
    pub target: Slice<u8>,
    /// Empty unless a layer is to be written in place of a program.
    pub emit: Slice<u8>,
    /// Empty unless the default interface is to be replaced.
    pub interface: Slice<u8>,
    pub plugins: Slice<Slice<u8>>,
    /// For `test`: the input, or if that is a folder the DOIR files under it.
    pub files: Slice<Slice<u8>>,
    /// Empty unless a make rule is to be written there.
    pub dependencies: Slice<u8>,
    pub filter: Slice<u8>,
    pub optimisation: u32,
    pub unchecked: bool,
    pub timings: bool,
    pub verify: bool,
    pub allows_ffi: bool,
}

#[repr(C)]
pub struct Allocation {
    pub region: Region,
    pub symbol: Symbol,
    pub start: *mut u8,
    pub size: usize,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Inlined {
    pub function: Name,
    pub caller: Syntax,
}

#[repr(C)]
pub struct FunctionDefinition {
    pub code: Slice<Instruction>,
    pub lines: Slice<Line>,
    pub frame_size: u32,
}

#[repr(C)]
pub struct DataDefinition {
    pub bytes: Slice<u8>,
    pub relocations: Slice<Relocation>,
    pub size: u32,
    pub alignment: u32,
    pub writable: bool,
}

enumerations! {
    /// What the compiler is asked to do.
    Command = Command { Run, Build, Check, Image, Test }
    /// Whether a report fails the build.
    Severity = Severity { Error, Warning }
    /// The kind of memory in which an address lies.
    Region = Region { Foreign, Heap, Freed, Stack, Data, Function }
    /// How a component is stored.
    ColumnKind = doir_ecs::Kind { Tag, Dense, Sparse, Pool, Index }
}

records! {
    /// The command line, as the compiler's `start` receives it.
    Request = Request {
        command, input, output, target, emit, interface, plugins, files, dependencies, filter,
        optimisation, unchecked, timings, verify, allows_ffi
    }
    /// A place as people name it. Lines and columns count from 1.
    Position = doir_syntax::Position { file, line, column }
    /// What an address belongs to. `symbol` is set for data and functions.
    Allocation = Allocation { region, symbol, start, size }
    /// The component "inlined": this position lies in `function`, inlined at `caller`.
    Inlined = Inlined { function, caller }
    /// A store's entity counter. `next` must not pass `capacity`.
    Entities = doir_ecs::RawEntities { next, capacity }
    /// A component's memory. `rows` maps an entity to its row plus one, and `owners` back.
    Column = doir_ecs::RawColumn { values, rows, owners, count, capacity }
    /// One Mizu instruction. The fields that its shape does not use must be zero.
    Instruction = Instruction { opcode, out, a, b, c, extra, immediate, target }
    /// The instructions from this one up to the next line come from the entity `position`.
    Line = Line { instruction, position }
    /// The eight bytes at `offset` hold the address of `symbol` plus `addend`.
    Relocation = Relocation { offset, symbol, addend }
    /// A Mizu function. The frame includes the outgoing stack words.
    FunctionDefinition = FunctionDefinition { code, lines, frame_size }
    /// A Mizu variable or constant. After `bytes` it is zero, up to `size`.
    DataDefinition = DataDefinition { bytes, relocations, size, alignment, writable }
}
