//! The linker: gives a symbol an address, or a translation, the first time one is needed.
//!
//! Nothing is done for a symbol that is never reached, so a machine starts quickly whatever the
//! size of its program.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::Write;
use std::ops::Range;
use std::sync::PoisonError;

use crate::arena::{Arena, Region};
use crate::gateway::{self, Gateways, stub};
use crate::interpreter::{Callee, Routine};
use crate::jit::{self, assembler::Assembler};
use crate::machine::Shared;
use crate::verify::{Survey, verify};
use crate::{Definition, Engine, Error, Function, HostFunction, Program, Result, Symbol};

const CODE_ALIGNMENT: u32 = 16;

/// What the linker has done for one symbol. Each field is 0 until it exists.
#[derive(Clone, Copy, Default)]
struct Link {
    /// The address of its data or its foreign symbol.
    home: usize,
    /// The arena's offset of its stub, plus 1.
    stub: u32,
    /// The arena's offset of the code that a call goes to.
    entry: u32,
    /// The latest of the calls that still go through the stub, as an index into `waiting` plus 1.
    waiting: usize,
}

/// The code of a translated function.
struct Translation {
    symbol: Symbol,
    code: Range<usize>,
    /// Where its part of `Linker::lengths` starts.
    lengths: usize,
}

/// A verified function for an engine to prepare, and where it learns addresses.
pub(crate) struct Task<'a> {
    pub symbol: Symbol,
    pub function: Function<'a>,
    pub survey: &'a Survey,
    pub program: &'a Program,
    pub layout: &'a mut Layout,
}

impl Task<'_> {
    pub fn stub(&mut self, callee: Symbol) -> Result<usize> {
        self.layout.stub(callee)
    }

    /// An address to build into code. A symbol that has none yet is to be looked up whenever the
    /// instruction runs, so that code which never runs cannot fail.
    pub fn resolve(&mut self, symbol: Symbol) -> Option<usize> {
        match self.layout.link(symbol).home {
            0 if matches!(self.program.definition(symbol), Ok(Definition::Declared)) => None,
            0 => self.layout.address(self.program, symbol).ok(),
            home => Some(home),
        }
    }
}

/// Where everything is.
pub(crate) struct Layout {
    pub arena: Arena,
    pub gateways: Gateways,
    /// The symbol of each stub, data and foreign address.
    pub residents: BTreeMap<usize, Symbol>,
    links: Vec<Link>,
}

pub(crate) struct Linker {
    pub program: Program,
    pub layout: Layout,
    pub hosts: Vec<(String, HostFunction)>,
    engine: Engine,
    scratch: jit::Scratch,
    /// The displacement of each call that is patched when its callee is linked, and the call of
    /// that callee before it.
    waiting: Vec<(usize, usize)>,
    translations: Vec<Translation>,
    /// For each translation, the bytes of code in its prologue and then in each instruction.
    lengths: Vec<u8>,
    #[expect(clippy::vec_box, reason = "code holds their addresses")]
    routines: Vec<Box<Routine>>,
    perf_map: Option<File>,
}

impl Layout {
    /// `symbol` must be one of the program's.
    fn link(&mut self, Symbol(number): Symbol) -> &mut Link {
        if self.links.len() <= number as usize {
            self.links.resize(number as usize + 1, Link::default());
        }
        &mut self.links[number as usize]
    }

    /// The stub of `symbol`, which is made on demand. That of data only reports that data cannot
    /// be called.
    fn stub(&mut self, symbol: Symbol) -> Result<usize> {
        if let Some(offset) = self.link(symbol).stub.checked_sub(1) {
            return Ok(self.arena.address(offset));
        }
        let address = self.arena.allocate(Region::Stubs, stub::SIZE as usize, stub::ALIGNMENT)?;
        self.arena.write(address, &stub::unlinked(address, symbol, self.gateways.link));
        self.residents.insert(address, symbol);
        self.link(symbol).stub = (address - self.arena.address(0)) as u32 + 1;
        Ok(address)
    }

    /// The code of `symbol`, if it has been linked.
    pub fn linked_entry(&mut self, symbol: Symbol) -> Option<usize> {
        let entry = self.link(symbol).entry;
        (entry != 0).then(|| self.arena.address(entry))
    }

    /// The address of `symbol`. Placing data places all the data that it points to.
    fn address(&mut self, program: &Program, symbol: Symbol) -> Result<usize> {
        let mut placed = Vec::new();
        let address = self.place(program, symbol, &mut placed)?;
        let filled = self.fill(program, &mut placed);
        if filled.is_err() {
            // Half-filled data must not be found again; a later attempt starts afresh.
            placed.iter().for_each(|&symbol| self.link(symbol).home = 0);
        }
        filled.map(|()| address)
    }

    /// The address of `symbol`. Data that is new to the arena is added to `new`, unfilled.
    fn place(&mut self, program: &Program, symbol: Symbol, new: &mut Vec<Symbol>) -> Result<usize> {
        let home = match program.definition(symbol)? {
            _ if self.link(symbol).home != 0 => return Ok(self.link(symbol).home),
            Definition::Function(_) | Definition::Host(_) => return self.stub(symbol),
            Definition::Declared => {
                program.promised.lock().unwrap_or_else(PoisonError::into_inner).insert(symbol);
                return self.stub(symbol);
            }
            // SAFETY: the program names the library, and whoever runs it vouches for it.
            Definition::Foreign(name, library) => unsafe { crate::find_foreign(name, library) }?,
            Definition::Data(data) => {
                program.check_data(symbol, &data)?;
                new.push(symbol);
                let region = if data.writable { Region::Variables } else { Region::Constants };
                // The spare byte keeps the address one past the end from being a neighbour's.
                self.arena.allocate(region, data.size as usize + 1, data.alignment)?
            }
        };
        self.link(symbol).home = home;
        self.residents.entry(home).or_insert(symbol);
        Ok(home)
    }

    fn fill(&mut self, program: &Program, placed: &mut Vec<Symbol>) -> Result<()> {
        let mut done = 0;
        while let Some(&symbol) = placed.get(done)
            && let Definition::Data(data) = program.definition(symbol)?
        {
            let home = self.link(symbol).home;
            self.arena.write(home, data.bytes);
            for relocation in data.relocations {
                let address = self.place(program, relocation.symbol, placed)?;
                let value = address.wrapping_add_signed(relocation.addend as isize);
                self.arena.write(home + relocation.offset as usize, &value.to_le_bytes());
            }
            done += 1;
        }
        Ok(())
    }

    /// Empties `code`, ready for what will be the next code in the arena.
    pub fn begin(&self, code: &mut Assembler) {
        code.reset(self.arena.next(Region::Code, CODE_ALIGNMENT));
    }

    fn install(&mut self, code: &Assembler) -> Result<usize> {
        let start = self.arena.allocate(Region::Code, code.bytes().len(), CODE_ALIGNMENT)?;
        self.arena.write(start, code.bytes());
        Ok(start)
    }
}

impl Linker {
    pub fn new(program: Program, engine: Engine, arena: Arena) -> Linker {
        let (gateways, residents, links) = Default::default();
        let (hosts, scratch, waiting, translations, lengths, routines) = Default::default();
        let layout = Layout { arena, gateways, residents, links };
        let perf_map = std::env::var_os("MIZU_PERF_MAP").and_then(|_| {
            let path = format!("/tmp/perf-{}.map", std::process::id());
            File::options().create(true).append(true).open(path).ok()
        });
        Linker {
            program,
            layout,
            hosts,
            engine,
            scratch,
            waiting,
            translations,
            lengths,
            routines,
            perf_map,
        }
    }

    /// Installs the gateways, which lead back to `machine`.
    pub fn open_gateways(&mut self, machine: *const Shared) -> Result<()> {
        self.layout.begin(&mut self.scratch.code);
        self.layout.gateways = Gateways::assemble(&mut self.scratch.code, machine);
        self.layout.install(&self.scratch.code).map(drop)
    }

    pub fn address(&mut self, symbol: Symbol) -> Result<usize> {
        self.layout.address(&self.program, symbol)
    }

    /// The code that a call of `symbol` goes to, translating it if need be.
    pub fn entry(&mut self, symbol: Symbol) -> Result<usize> {
        let Linker { program, layout, scratch, .. } = self;
        let definition = program.definition(symbol)?;
        if let Some(entry) = layout.linked_entry(symbol) {
            return Ok(entry);
        }
        layout.begin(&mut scratch.code);
        let callee = match definition {
            Definition::Declared => return Err(Error::Undefined(program.name(symbol).into())),
            Definition::Data(_) => return Err(Error::NotCallable(program.name(symbol).into())),
            Definition::Foreign(..) => Callee::Native(layout.address(program, symbol)?),
            Definition::Host(name) => {
                let host = self.hosts.iter().rfind(|host| host.0 == name);
                Callee::Native(host.ok_or_else(|| Error::MissingHost(name.into()))?.1 as usize)
            }
            Definition::Function(function) => {
                // It is checked again, because it may come from a file.
                let survey = &verify(program, symbol, &function)?;
                let mut task = Task { symbol, function, survey, program, layout };
                if self.engine == Engine::Jit {
                    jit::translate(task, scratch)?;
                    Callee::Unlinked
                } else {
                    let routine = Box::new(Routine::decode(&mut task)?);
                    Callee::Routine(&**self.routines.push_mut(routine))
                }
            }
        };
        gateway::thunk(&mut scratch.code, callee, layout.gateways);
        let (stub, entry) = (layout.stub(symbol)?, layout.install(&scratch.code)?);
        layout.arena.publish(stub + stub::CALLEE as usize, callee.encode());
        if let Callee::Unlinked = callee {
            self.record_translation(symbol, entry);
        }
        self.redirect(symbol, stub, entry);
        Ok(entry)
    }

    /// Links the symbol whose stub is at `address`.
    pub fn link_stub(&mut self, address: usize) -> Result<()> {
        self.entry(self.layout.residents.get(&address).copied().unwrap_or_default()).map(drop)
    }

    /// Makes the stub of `symbol`, and every call that went through it, go straight to `entry`.
    fn redirect(&mut self, symbol: Symbol, stub: usize, entry: usize) {
        let layout = &mut self.layout;
        layout.arena.publish(stub, stub::linked(stub, entry, layout.gateways.link));
        layout.link(symbol).entry = (entry - layout.arena.address(0)) as u32;
        let mut next = layout.link(symbol).waiting;
        while let Some(index) = next.checked_sub(1) {
            let (displacement, previous) = self.waiting[index];
            layout.arena.patch(displacement, entry.wrapping_sub(displacement + 4) as i32);
            next = previous;
        }
    }

    /// Keeps what is needed later of the code at `start`, which the JIT has just made.
    fn record_translation(&mut self, symbol: Symbol, start: usize) {
        for &(offset, callee) in &self.scratch.unlinked_calls {
            let latest = &mut self.layout.link(callee).waiting;
            self.waiting.push((start + offset as usize, *latest));
            *latest = self.waiting.len();
        }
        let (size, lengths) = (self.scratch.code.bytes().len(), self.lengths.len());
        self.translations.push(Translation { symbol, code: start..start + size, lengths });
        self.scratch.append_lengths(&mut self.lengths);
        if let Some(map) = &mut self.perf_map {
            let line = format!("{start:x} {size:x} {}\n", self.program.name(symbol));
            // The map is only an aid to profiling, and no reason to stop the program.
            _ = map.write_all(line.as_bytes());
        }
    }

    /// The function and the index of the instruction that the machine code at `address` is from.
    pub fn instruction_at(&self, address: usize) -> Option<(Symbol, u32)> {
        let before = self.translations.partition_point(|it| it.code.start <= address);
        let found = self.translations[..before].last().filter(|it| it.code.contains(&address))?;
        let mut end = found.code.start;
        let piece = self.lengths[found.lengths..].iter().position(|&length| {
            end += usize::from(length);
            address < end
        })?;
        Some((found.symbol, piece.saturating_sub(1) as u32))
    }
}
