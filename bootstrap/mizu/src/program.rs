//! A program: a table of symbols, and one array of words that holds their names and definitions.
//!
//! The serialised form is a header and then both, as they are in memory. Loading checks only the
//! header, and copies nothing; a definition is checked when it is first used. It suits
//! only this version of Mizu, unlike an [`crate::Executable`].

use crate::*;

const MAGIC: u32 = u32::from_le_bytes(*b"Mizu");
const VERSION: u32 = 1;
const MAX_ALIGNMENT: u32 = 4096;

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

/// The definition of a global variable or constant.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Data<'a> {
    /// The first bytes. The rest, up to `size`, are zero.
    pub bytes: &'a [u8],
    pub size: u32,
    /// A power of two, at most 4096.
    pub alignment: u32,
    pub writable: bool,
    pub relocations: &'a [Relocation],
}

/// What a symbol stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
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

/// A run of bytes that starts at one of a program's words.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Extent {
    word: u32,
    size: u32,
}

// The kinds of record, as files number them too.
const DECLARED: u32 = 0;
pub(crate) const FUNCTION: u32 = 1;
pub(crate) const CONSTANT: u32 = 2;
pub(crate) const VARIABLE: u32 = 3;
pub(crate) const HOST: u32 = 4;
pub(crate) const FOREIGN: u32 = 5;

/// One row of the symbol table.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
struct Record {
    kind: u32,
    name: Extent,
    /// Code and lines, bytes and relocations, or the external name and the library's.
    parts: [Extent; 2],
    /// Of the frame or the data.
    size: u32,
    alignment: u32,
}

/// A table of symbols. Each is declared first, so that others can refer to it, and defined once.
#[derive(Default)]
pub struct Program {
    /// The records that were loaded, which are copied only if one of them is defined.
    loaded_records: Cow<'static, [Record]>,
    added_records: Vec<Record>,
    /// The words that were loaded, which those added since follow.
    loaded: &'static [u32],
    added: Vec<u32>,
    /// Symbols that got a function's address while only declared, and so cannot become data.
    pub(crate) promised: Mutex<BTreeSet<Symbol>>,
}

impl Program {
    /// A program with no symbols.
    pub fn new() -> Program {
        Program::default()
    }

    /// Uses serialised bytes in place, in constant time. They must start at a multiple of 4.
    pub fn from_bytes(bytes: &'static [u8]) -> Result<Program> {
        let Ok(&[MAGIC, version, symbols, words, ref rest @ ..]) = try_cast_slice(bytes) else {
            return Err(Error::Malformed("it is not aligned words that start with `Mizu`"));
        };
        if version != VERSION {
            return Err(Error::Malformed("another version of Mizu serialised it"));
        }
        let (loaded, records) = (rest.split_at_checked(words as usize))
            .and_then(|(loaded, records)| Some((loaded, try_cast_slice(records).ok()?)))
            .filter(|(_, records)| records.len() == symbols as usize)
            .ok_or(Error::Malformed("its header does not match its contents"))?;
        Ok(Program { loaded_records: Cow::Borrowed(records), loaded, ..Program::default() })
    }

    /// Serialises the program. The same declarations and definitions give the same bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let header = [MAGIC, VERSION, self.symbol_count() - 1, self.word_count() as u32];
        let records = [&*self.loaded_records, &self.added_records].concat();
        [&header, self.loaded, &self.added, cast_slice(&records)].map(cast_slice).concat()
    }

    /// Adds a symbol. The name is for people, and need not be unique.
    pub fn declare(&mut self, name: &str) -> Symbol {
        // A name is only a label, so one that no longer fits is dropped; definitions will fail.
        let name = self.append(name.as_bytes()).unwrap_or_default();
        self.added_records.push(Record { name, ..Record::default() });
        Symbol(self.symbol_count() - 1)
    }

    /// Verifies `function` and makes it the definition of `symbol`.
    pub fn define_function(&mut self, symbol: Symbol, function: Function) -> Result<()> {
        verify(self, symbol, &function)?;
        if !function.lines.is_sorted_by_key(|line| line.instruction) {
            return Err(self.invalid(symbol, "its line table is out of order"));
        }
        let parts = [cast_slice(function.code), cast_slice(function.lines)];
        self.define(symbol, FUNCTION, parts).map(|record| record.size = function.frame_size)
    }

    /// Declares and defines a function that needs no frame.
    pub fn add_function(&mut self, name: &str, code: &[Instruction]) -> Result<Symbol> {
        let symbol = self.declare(name);
        self.define_function(symbol, Function { code, ..Function::default() }).map(|()| symbol)
    }

    /// Declares `name`, and binds it to the host function or instruction of that name.
    pub fn add_host(&mut self, name: &str) -> Result<Symbol> {
        let symbol = self.declare(name);
        self.define_host(symbol, name).map(|()| symbol)
    }

    /// Makes `data` the definition of `symbol`.
    pub fn define_data(&mut self, symbol: Symbol, data: Data) -> Result<()> {
        if self.promised.get_mut().is_ok_and(|promised| promised.contains(&symbol)) {
            return Err(Error::AlreadyAddressed(self.name(symbol).into()));
        }
        self.check_data(symbol, &data)?;
        let kind = if data.writable { VARIABLE } else { CONSTANT };
        let used = data.bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
        let record =
            self.define(symbol, kind, [&data.bytes[..used], cast_slice(data.relocations)])?;
        (record.size, record.alignment) = (data.size, data.alignment);
        Ok(())
    }

    /// Binds `symbol` to the host function or instruction that the machine knows as `name`.
    pub fn define_host(&mut self, symbol: Symbol, name: &str) -> Result<()> {
        self.define(symbol, HOST, [name.as_bytes(), &[]]).map(drop)
    }

    /// Binds `symbol` to `name` in a shared library: a short name such as `m`, a file name or a
    /// path, or the empty string for the C library. After a leading `?`, `name` is weak: if it
    /// is missing, its address is 0.
    pub fn define_foreign(&mut self, symbol: Symbol, name: &str, library: &str) -> Result<()> {
        self.define(symbol, FOREIGN, [name.as_bytes(), library.as_bytes()]).map(drop)
    }

    /// Every symbol, in order of declaration.
    pub fn symbols(&self) -> impl Iterator<Item = Symbol> + use<> {
        (1..self.symbol_count()).map(Symbol)
    }

    /// The name that `symbol` was declared with; empty if there is no such symbol.
    pub fn name(&self, symbol: Symbol) -> &str {
        self.record(symbol).and_then(|record| self.text(record.name)).unwrap_or_default()
    }

    /// What `symbol` stands for.
    pub fn definition(&self, symbol: Symbol) -> Result<Definition<'_>> {
        let Record { kind, parts: [first, second], size, alignment, .. } = *self.record(symbol)?;
        Ok(match kind {
            DECLARED => Definition::Declared,
            FUNCTION => {
                let (code, lines) = (self.get(first)?, self.get(second)?);
                Definition::Function(Function { code, frame_size: size, lines })
            }
            CONSTANT | VARIABLE => {
                let (bytes, relocations) = (self.get(first)?, self.get(second)?);
                let writable = kind == VARIABLE;
                Definition::Data(Data { bytes, size, alignment, writable, relocations })
            }
            HOST => Definition::Host(self.text(first)?),
            FOREIGN => Definition::Foreign(self.text(first)?, self.text(second)?),
            _ => return Err(Error::Malformed("a symbol is of an unknown kind")),
        })
    }

    /// One more than the highest symbol.
    pub(crate) fn symbol_count(&self) -> u32 {
        (self.loaded_records.len() + self.added_records.len()) as u32 + 1
    }

    pub(crate) fn is_function(&self, symbol: Symbol) -> bool {
        self.record(symbol).is_ok_and(|record| record.kind == FUNCTION)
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

    pub(crate) fn invalid(&self, symbol: Symbol, reason: &'static str) -> Error {
        Error::InvalidDefinition { name: self.name(symbol).into(), reason }
    }

    fn record(&self, symbol: Symbol) -> Result<&Record> {
        let index = symbol.0.wrapping_sub(1) as usize;
        let added = || self.added_records.get(index - self.loaded_records.len());
        self.loaded_records.get(index).or_else(added).ok_or(Error::UnknownSymbol(symbol.0))
    }

    fn define(&mut self, symbol: Symbol, kind: u32, parts: [&[u8]; 2]) -> Result<&mut Record> {
        if self.record(symbol)?.kind != DECLARED {
            return Err(Error::Redefined(self.name(symbol).into()));
        }
        let parts = [self.append(parts[0])?, self.append(parts[1])?];
        let index = symbol.0 as usize - 1;
        let record = match index.checked_sub(self.loaded_records.len()) {
            Some(added) => &mut self.added_records[added],
            None => &mut self.loaded_records.to_mut()[index],
        };
        (record.kind, record.parts) = (kind, parts);
        Ok(record)
    }

    fn word_count(&self) -> usize {
        self.loaded.len() + self.added.len()
    }

    fn append(&mut self, bytes: &[u8]) -> Result<Extent> {
        let (word, start) = (self.word_count(), self.added.len());
        u32::try_from(word * 4 + bytes.len()).map_err(|_| Error::OutOfSpace("definitions"))?;
        self.added.resize(start + bytes.len().div_ceil(4), 0);
        cast_slice_mut(&mut self.added[start..])[..bytes.len()].copy_from_slice(bytes);
        Ok(Extent { word: word as u32, size: bytes.len() as u32 })
    }

    fn get<T: Pod>(&self, Extent { word, size }: Extent) -> Result<&[T]> {
        let words = match (word as usize).checked_sub(self.loaded.len()) {
            Some(word) => self.added.get(word..),
            None => self.loaded.get(word as usize..),
        };
        let bytes = words.and_then(|words| cast_slice::<_, u8>(words).get(..size as usize));
        let items = bytes.and_then(|bytes| try_cast_slice(bytes).ok());
        items.ok_or(Error::Malformed("a symbol's contents lie outside the file"))
    }

    fn text(&self, extent: Extent) -> Result<&str> {
        str::from_utf8(self.get(extent)?).map_err(|_| Error::Malformed("a name is not UTF-8"))
    }
}
