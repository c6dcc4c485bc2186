//! A program: a table of symbols and their definitions, held in flat arrays.
//!
//! Each array has a part that is borrowed from serialised bytes and a part that was added since,
//! so loading copies nothing and a loaded program can still grow.

use std::borrow::Cow;

use bytemuck::{Pod, Zeroable};

use crate::verify::Survey;
use crate::{Error, Instruction, Result};

/// The largest alignment of data, in bytes.
pub const MAX_ALIGNMENT: u32 = 4096;

/// The index of a symbol in its program. Symbols count from 1; 0 stands for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Symbol(pub u32);

/// Says that the instructions from `instruction` up to the next line come from `position`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Line {
    /// An index into the function's code.
    pub instruction: u32,
    /// Whatever the program's producer likes. Backtraces give it back.
    pub position: u32,
}

/// Makes the eight bytes at `offset` in some data hold the address of `symbol` plus `addend`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Relocation {
    pub offset: u32,
    pub symbol: Symbol,
    pub addend: i32,
}

/// The definition of a function.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Function<'a> {
    pub code: &'a [Instruction],
    /// The bytes that the function may use from `FRAME` upwards, outgoing stack words included.
    pub frame_size: u32,
    /// In order of instruction; may be empty.
    pub lines: &'a [Line],
}

impl Function<'_> {
    /// The position of the instruction with this index, or 0 if the line table gives none.
    pub fn position(&self, instruction: u32) -> u32 {
        let after = self.lines.partition_point(|line| line.instruction <= instruction);
        after.checked_sub(1).map_or(0, |line| self.lines[line].position)
    }
}

/// The definition of a global variable or constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Data<'a> {
    /// The first bytes. The rest, up to `size`, are zero.
    pub bytes: &'a [u8],
    pub size: u32,
    /// A power of two, at most [`MAX_ALIGNMENT`].
    pub alignment: u32,
    pub writable: bool,
    pub relocations: &'a [Relocation],
}

/// What a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition<'a> {
    /// Nothing yet.
    Declared,
    Function(Function<'a>),
    Data(Data<'a>),
    /// The function that the embedder registers under this name.
    Host(&'a str),
    /// A function or variable of a shared library: its name, and the library's.
    Foreign(&'a str, &'a str),
}

/// A run of items in a [`Pool`].
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Extent {
    first: u32,
    count: u32,
}

/// The values of [`Record::kind`].
mod kind {
    pub const DECLARED: u32 = 0;
    /// Declared, and promised not to become data.
    pub const CALLABLE: u32 = 1;
    pub const FUNCTION: u32 = 2;
    pub const CONSTANT: u32 = 3;
    pub const VARIABLE: u32 = 4;
    pub const HOST: u32 = 5;
    pub const FOREIGN: u32 = 6;
}

/// One row of the symbol table.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Record {
    kind: u32,
    name: Extent,
    /// Code, bytes, or the external name.
    body: Extent,
    /// Lines, relocations, or the library's name.
    detail: Extent,
    /// Of the frame or the data.
    size: u32,
    alignment: u32,
}

/// An array that only grows.
pub(crate) struct Pool<T: Pod> {
    pub loaded: Cow<'static, [T]>,
    pub added: Vec<T>,
}

impl<T: Pod> Pool<T> {
    pub fn new(loaded: &'static [T]) -> Self {
        Pool { loaded: Cow::Borrowed(loaded), added: Vec::new() }
    }

    pub fn len(&self) -> usize {
        self.loaded.len() + self.added.len()
    }

    fn get(&self, extent: Extent) -> Result<&[T]> {
        let (first, count) = (extent.first as usize, extent.count as usize);
        let items = match first.checked_sub(self.loaded.len()) {
            Some(first) => self.added.get(first..first + count),
            None => self.loaded.get(first..first + count),
        };
        items.ok_or(Error::Malformed("a symbol's contents lie outside the file"))
    }

    fn get_mut(&mut self, index: usize) -> &mut T {
        match index.checked_sub(self.loaded.len()) {
            Some(index) => &mut self.added[index],
            None => &mut self.loaded.to_mut()[index],
        }
    }

    fn append(&mut self, items: &[T]) -> Result<Extent> {
        let first = self.len();
        u32::try_from(first + items.len()).map_err(|_| Error::OutOfSpace("definitions"))?;
        self.added.extend_from_slice(items);
        Ok(Extent { first: first as u32, count: items.len() as u32 })
    }
}

/// A table of symbols. Each is declared first, so that others can refer to it, and defined once.
pub struct Program {
    pub(crate) symbols: Pool<Record>,
    pub(crate) code: Pool<Instruction>,
    pub(crate) lines: Pool<Line>,
    pub(crate) relocations: Pool<Relocation>,
    pub(crate) bytes: Pool<u8>,
    pub(crate) survey: Survey,
}

impl Default for Program {
    fn default() -> Self {
        Self::new()
    }
}

impl Program {
    /// A program with no symbols.
    pub fn new() -> Program {
        Program {
            symbols: Pool { loaded: Cow::Borrowed(&[]), added: vec![Record::default()] },
            code: Pool::new(&[]),
            lines: Pool::new(&[]),
            relocations: Pool::new(&[]),
            bytes: Pool::new(&[]),
            survey: Survey::default(),
        }
    }

    /// Adds a symbol. The name is for people, and need not be unique.
    pub fn declare(&mut self, name: &str) -> Symbol {
        // A name is only a label, so one that no longer fits is dropped; definitions will fail.
        let name = self.bytes.append(name.as_bytes()).unwrap_or_default();
        self.symbols.added.push(Record { name, ..Record::default() });
        Symbol(self.symbol_count() - 1)
    }

    /// Verifies `function` and makes it the definition of `symbol`.
    pub fn define_function(&mut self, symbol: Symbol, function: Function) -> Result<()> {
        let record = self.undefined(symbol)?;
        let (count, bytes) = (self.symbol_count(), &self.bytes);
        self.survey.verify(&function, count, || text(bytes, record.name).unwrap_or_default())?;
        if !function.lines.is_sorted_by_key(|line| line.instruction) {
            return Err(self.invalid(symbol, "its line table is out of order"));
        }
        let (body, detail) = (self.code.append(function.code)?, self.lines.append(function.lines)?);
        let size = function.frame_size;
        self.set(symbol, Record { kind: kind::FUNCTION, body, detail, size, ..record })
    }

    /// Makes `data` the definition of `symbol`.
    pub fn define_data(&mut self, symbol: Symbol, data: Data) -> Result<()> {
        let record = self.undefined(symbol)?;
        if record.kind == kind::CALLABLE {
            return Err(Error::AlreadyAddressed(self.name(symbol).into()));
        }
        self.check_data(symbol, &data)?;
        let kind = if data.writable { kind::VARIABLE } else { kind::CONSTANT };
        let used = data.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let body = self.bytes.append(&data.bytes[..used])?;
        let detail = self.relocations.append(data.relocations)?;
        let Data { size, alignment, .. } = data;
        self.set(symbol, Record { kind, body, detail, size, alignment, ..record })
    }

    /// Binds `symbol` to the host function that the machine knows as `name`.
    pub fn define_host(&mut self, symbol: Symbol, name: &str) -> Result<()> {
        let record = self.undefined(symbol)?;
        let body = self.bytes.append(name.as_bytes())?;
        self.set(symbol, Record { kind: kind::HOST, body, ..record })
    }

    /// Binds `symbol` to `name` in a shared library: a short name such as `m`, a file name or a
    /// path, or the empty string for the C library.
    pub fn define_foreign(&mut self, symbol: Symbol, name: &str, library: &str) -> Result<()> {
        let record = self.undefined(symbol)?;
        let body = self.bytes.append(name.as_bytes())?;
        let detail = self.bytes.append(library.as_bytes())?;
        self.set(symbol, Record { kind: kind::FOREIGN, body, detail, ..record })
    }

    /// Every symbol, in order of declaration.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (1..self.symbol_count()).map(Symbol)
    }

    /// The name that `symbol` was declared with; empty if there is no such symbol.
    pub fn name(&self, symbol: Symbol) -> &str {
        self.record(symbol).and_then(|record| text(&self.bytes, record.name)).unwrap_or_default()
    }

    /// What `symbol` stands for.
    pub fn definition(&self, symbol: Symbol) -> Result<Definition<'_>> {
        let Record { kind, body, detail, size, alignment, .. } = *self.record(symbol)?;
        Ok(match kind {
            kind::DECLARED | kind::CALLABLE => Definition::Declared,
            kind::FUNCTION => Definition::Function(Function {
                code: self.code.get(body)?,
                frame_size: size,
                lines: self.lines.get(detail)?,
            }),
            kind::CONSTANT | kind::VARIABLE => Definition::Data(Data {
                bytes: self.bytes.get(body)?,
                size,
                alignment,
                writable: kind == kind::VARIABLE,
                relocations: self.relocations.get(detail)?,
            }),
            kind::HOST => Definition::Host(text(&self.bytes, body)?),
            kind::FOREIGN => {
                Definition::Foreign(text(&self.bytes, body)?, text(&self.bytes, detail)?)
            }
            _ => return Err(Error::Malformed("a symbol is of an unknown kind")),
        })
    }

    /// One more than the highest symbol.
    pub(crate) fn symbol_count(&self) -> u32 {
        self.symbols.len() as u32
    }

    /// Whether `symbol` is defined as Mizu code.
    pub(crate) fn is_function(&self, symbol: Symbol) -> bool {
        self.record(symbol).is_ok_and(|record| record.kind == kind::FUNCTION)
    }

    /// Whether `symbol` is defined as data.
    pub(crate) fn is_data(&self, symbol: Symbol) -> bool {
        self.record(symbol).is_ok_and(|it| matches!(it.kind, kind::CONSTANT | kind::VARIABLE))
    }

    /// Records that `symbol`, which is only declared, has been given a function's address.
    pub(crate) fn promise_callable(&mut self, symbol: Symbol) {
        self.symbols.get_mut(symbol.0 as usize).kind = kind::CALLABLE;
    }

    pub(crate) fn check_data(&self, symbol: Symbol, data: &Data) -> Result<()> {
        let is_inside = |at: &Relocation| u64::from(at.offset) + 8 <= u64::from(data.size);
        if data.bytes.len() > data.size as usize {
            Err(self.invalid(symbol, "it has more bytes than its size"))
        } else if !data.alignment.is_power_of_two() || data.alignment > MAX_ALIGNMENT {
            Err(self.invalid(symbol, "its alignment is not a power of two up to 4096"))
        } else if !data.relocations.iter().all(is_inside) {
            Err(self.invalid(symbol, "a relocation lies outside it"))
        } else {
            data.relocations.iter().try_for_each(|at| self.record(at.symbol).map(drop))
        }
    }

    fn record(&self, symbol: Symbol) -> Result<&Record> {
        match self.symbols.get(Extent { first: symbol.0, count: 1 }) {
            Ok([record]) if symbol.0 != 0 => Ok(record),
            _ => Err(Error::UnknownSymbol(symbol.0)),
        }
    }

    fn undefined(&self, symbol: Symbol) -> Result<Record> {
        let record = *self.record(symbol)?;
        match record.kind {
            kind::DECLARED | kind::CALLABLE => Ok(record),
            _ => Err(Error::Redefined(self.name(symbol).into())),
        }
    }

    fn set(&mut self, symbol: Symbol, record: Record) -> Result<()> {
        *self.symbols.get_mut(symbol.0 as usize) = record;
        Ok(())
    }

    fn invalid(&self, symbol: Symbol, reason: &'static str) -> Error {
        Error::InvalidDefinition { name: self.name(symbol).into(), reason }
    }
}

fn text(bytes: &Pool<u8>, extent: Extent) -> Result<&str> {
    str::from_utf8(bytes.get(extent)?).map_err(|_| Error::Malformed("a name is not UTF-8"))
}
