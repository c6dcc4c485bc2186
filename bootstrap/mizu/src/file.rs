//! The `.mizu` file, whose layout the manual gives.
//!
//! A program has exactly one encoding. A file names the instructions that it uses, so it does not
//! depend on how the table numbers them. Loading builds the program afresh, which verifies it.

use crate::*;

const MAGIC: &[u8; 8] = b"\x7fMizu\r\n\0";
const VERSION: u32 = 1;
const TRUNCATED: Error = Malformed("the file is truncated");
const UNKNOWN_PLACE: Error = Malformed("a line table names a place that does not exist");

/// A place in a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Place {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

/// What a `.mizu` file holds.
#[non_exhaustive]
pub struct Executable {
    /// Every symbol must be defined.
    pub program: Program,
    /// The function to run.
    pub entry: Symbol,
    /// The positions in the line tables count these from 1. Position 0 is nowhere.
    pub places: Vec<Place>,
}

impl Executable {
    /// One with no places.
    pub fn new(program: Program, entry: Symbol) -> Executable {
        Executable { program, entry, places: Vec::new() }
    }

    /// The place that a line table or a backtrace means by `position`.
    pub fn place(&self, position: u32) -> Option<&Place> {
        self.places.get(position.checked_sub(1)? as usize)
    }

    /// The file's bytes. They do not depend on the order of definitions or of places.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        if !self.program.is_function(self.entry) {
            return Err(Malformed("its entry is not a function"));
        }
        let (mut definitions, mut body) = (Writer::default(), Writer::default());
        self.program.symbols().try_for_each(|symbol| self.write(symbol, &mut definitions))?;
        body.words([self.entry.0]).texts(definitions.opcodes).texts(definitions.files);
        body.texts(self.program.symbols().map(|symbol| self.program.name(symbol)));
        let body = [body.bytes, definitions.bytes].concat();
        let size = u32::try_from(body.len()).map_err(|_| Error::OutOfSpace("a file"))?;
        Ok([MAGIC, cast_slice(&[VERSION, size, crc32fast::hash(&body)]), &body].concat())
    }

    fn write<'a>(&'a self, symbol: Symbol, to: &mut Writer<'a>) -> Result<()> {
        match self.program.definition(symbol)? {
            Definition::Declared => return Err(Error::Undefined(self.program.name(symbol).into())),
            Definition::Function(function) => {
                crate::verify::verify(&self.program, symbol, &function)?;
                let mut code = function.code.to_vec();
                for Instruction { opcode, .. } in &mut code {
                    let name = Opcode::ALL[usize::from(*opcode)].name();
                    *opcode = to.opcodes.insert_full(name).0 as u16;
                }
                // Of an instruction's lines only the last has any effect.
                let runs = function.lines.chunk_by(|a, b| a.instruction == b.instruction);
                let lines = runs.filter_map(<[_]>::last);
                let lines = lines.filter(|line| (line.instruction as usize) < code.len());
                let row = |&Line { instruction, position }| match self.place(position) {
                    Some(Place { file, line, column }) => {
                        Ok([instruction, to.files.insert_full(file).0 as u32 + 1, *line, *column])
                    }
                    None if position == 0 => Ok([instruction, 0, 0, 0]),
                    None => Err(UNKNOWN_PLACE),
                };
                let rows: Vec<_> = lines.map(row).collect::<Result<_>>()?;
                to.words([FUNCTION, function.frame_size]).list(&code).list(&rows)
            }
            Definition::Data(Data { bytes, size, alignment, writable, relocations }) => {
                let kind = if writable { VARIABLE } else { CONSTANT };
                to.words([kind, size, alignment]).list(bytes).list(relocations)
            }
            Definition::Host(name) => to.words([HOST]).list(name.as_bytes()),
            Definition::Foreign(name, library) => {
                to.words([FOREIGN]).list(name.as_bytes()).list(library.as_bytes())
            }
        };
        Ok(())
    }

    /// Loads a file, and verifies all of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Executable> {
        let mut from = Reader(body_of(bytes)?);
        let mut loaded = Executable::new(Program::new(), Symbol(from.word()?));
        let opcode = |name: &str| Opcode::named(name).ok_or(Error::UnknownInstruction(name.into()));
        let opcodes: Vec<_> = from.texts()?.into_iter().map(opcode).collect::<Result<_>>()?;
        let files: Vec<_> = from.texts()?.into_iter().map(Arc::from).collect();
        from.texts()?.into_iter().for_each(|name| _ = loaded.program.declare(name));
        for symbol in loaded.program.symbols() {
            loaded.read(symbol, &mut from, &opcodes, &files)?;
        }
        let is_canonical = loaded.to_bytes()? == bytes;
        is_canonical.then_some(loaded).ok_or(Malformed("it is not in the canonical form"))
    }

    fn read(
        &mut self,
        symbol: Symbol,
        from: &mut Reader,
        opcodes: &[Opcode],
        files: &[Arc<str>],
    ) -> Result<()> {
        match from.word()? {
            FUNCTION => {
                let (frame_size, mut code, mut lines) = (from.word()?, from.list()?, Vec::new());
                for Instruction { opcode, .. } in &mut code {
                    *opcode = opcodes.get(usize::from(*opcode)).map_or(u16::MAX, |&it| it as u16);
                }
                for [instruction, file, line, column] in from.list::<[u32; 4]>()? {
                    if let Some(index) = file.checked_sub(1) {
                        let file = files.get(index as usize).ok_or(UNKNOWN_PLACE)?.clone();
                        self.places.push(Place { file, line, column });
                    }
                    let position = if file == 0 { 0 } else { self.places.len() as u32 };
                    lines.push(Line { instruction, position });
                }
                self.program
                    .define_function(symbol, Function { code: &code, frame_size, lines: &lines })
            }
            kind @ (CONSTANT | VARIABLE) => {
                let (size, alignment, writable) = (from.word()?, from.word()?, kind == VARIABLE);
                let (bytes, relocations) = (&from.list()?, &from.list()?);
                self.program
                    .define_data(symbol, Data { bytes, size, alignment, writable, relocations })
            }
            HOST => self.program.define_host(symbol, from.text()?),
            FOREIGN => self.program.define_foreign(symbol, from.text()?, from.text()?),
            _ => Err(Malformed("a symbol is of an unknown kind")),
        }
    }
}

/// Checks the header, and gives what follows it.
fn body_of(bytes: &[u8]) -> Result<&[u8]> {
    let Some(mut header) = bytes.strip_prefix(MAGIC).map(Reader) else {
        let is_cut = MAGIC.starts_with(bytes);
        return Err(if is_cut { TRUNCATED } else { Malformed("it is not a `.mizu` file") });
    };
    let mut word = || header.word().or(Err(TRUNCATED));
    let (version, size, checksum) = (word()?, word()? as usize, word()?);
    match header.0 {
        _ if version > VERSION => Err(Error::Newer { found: version, known: VERSION }),
        body if body.len() < size => Err(TRUNCATED),
        body if version != 0 && body.len() == size && crc32fast::hash(body) == checksum => Ok(body),
        _ => Err(Malformed("the file is damaged: it does not match its checksum")),
    }
}

#[derive(Default)]
struct Writer<'a> {
    bytes: Vec<u8>,
    /// The names that what has been written refers to by number.
    opcodes: IndexSet<&'a str>,
    files: IndexSet<&'a str>,
}

impl Writer<'_> {
    fn words<const COUNT: usize>(&mut self, words: [u32; COUNT]) -> &mut Self {
        self.bytes.extend(cast_slice(&words));
        self
    }

    fn list<T: Pod>(&mut self, items: &[T]) -> &mut Self {
        self.words([items.len() as u32]).bytes.extend(cast_slice::<T, u8>(items));
        self
    }

    fn texts<'a>(&mut self, texts: impl IntoIterator<Item = &'a str>) -> &mut Self {
        let texts = Vec::from_iter(texts);
        texts.iter().fold(self.words([texts.len() as u32]), |to, text| to.list(text.as_bytes()))
    }
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, size: usize) -> Result<&'a [u8]> {
        self.0.split_off(..size).ok_or(Malformed("a list runs past the end of the file"))
    }

    fn word(&mut self) -> Result<u32> {
        self.take(4).map(bytemuck::pod_read_unaligned)
    }

    fn list<T: Pod>(&mut self) -> Result<Vec<T>> {
        let count = self.word()? as usize;
        self.take(count * size_of::<T>()).map(pod_collect_to_vec)
    }

    fn text(&mut self) -> Result<&'a str> {
        let size = self.word()? as usize;
        str::from_utf8(self.take(size)?).map_err(|_| Malformed("a name is not UTF-8"))
    }

    fn texts(&mut self) -> Result<Vec<&'a str>> {
        (0..self.word()?).map(|_| self.text()).collect()
    }
}
