//! The linker: gives a symbol an address, or a translation, the first time one is needed.
//!
//! Nothing is done for a symbol that is never reached, so a machine starts in the same time
//! whatever the size of its program.

use std::fs::File;
use std::io::Write;

use crate::arena::{Arena, Region};
use crate::gateway::{self, Gateways, stub};
use crate::interpreter::{Callee, Routine};
use crate::jit::{self, assembler::Assembler};
use crate::machine::Shared;
use crate::verify::Survey;
use crate::{Definition, Engine, Error, Function, HostFunction, Location, LocationKind};
use crate::{Program, Result, Symbol};

const CODE_ALIGNMENT: u32 = 16;

/// What the linker has done for one symbol: offsets in the arena, 0 until they exist.
#[derive(Clone, Copy, Default)]
struct Link {
    /// Its stub or its data.
    home: u32,
    /// The code that a call goes to.
    entry: u32,
    /// The latest of the calls that still go through the stub, as an index into `waiting` plus 1.
    waiting: u32,
}

/// A call that is to be patched when its callee is linked.
struct Waiting {
    displacement: u32,
    previous: u32,
}

/// The code of a translated function.
struct Translation {
    symbol: Symbol,
    start: u32,
    size: u32,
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
        self.layout.stub(self.program, callee)
    }

    /// An address to build into code. A symbol that has none yet is to be looked up whenever the
    /// instruction runs, so that code which never runs cannot fail.
    pub fn resolve(&mut self, symbol: Symbol) -> Option<usize> {
        match self.layout.link(symbol).home {
            home if home >= Region::Constants.bounds().start => {
                Some(self.layout.arena.address(home))
            }
            _ if matches!(self.program.definition(symbol), Ok(Definition::Declared)) => None,
            _ => self.layout.address(self.program, symbol).ok(),
        }
    }
}

/// Where everything is.
pub(crate) struct Layout {
    pub arena: Arena,
    pub gateways: Gateways,
    links: Vec<Link>,
    waiting: Vec<Waiting>,
    /// For each region, the offsets and symbols of the stubs or data in it, in order.
    residents: [Vec<(u32, Symbol)>; 4],
    foreign: Vec<(usize, Symbol)>,
    /// Symbols that were only declared when they got a function's address.
    promised: Vec<Symbol>,
}

pub(crate) struct Linker {
    pub program: Program,
    pub layout: Layout,
    pub hosts: Vec<(String, HostFunction)>,
    engine: Engine,
    survey: Survey,
    scratch: jit::Scratch,
    translations: Vec<Translation>,
    /// For each translation, the bytes of code in its prologue and then in each instruction.
    lengths: Vec<u8>,
    #[expect(clippy::vec_box, reason = "code holds their addresses")]
    routines: Vec<Box<Routine>>,
    perf_map: Option<File>,
}

impl Layout {
    fn link(&mut self, symbol: Symbol) -> &mut Link {
        &mut self.links[symbol.0 as usize]
    }

    /// The stub of `symbol`, which is made on demand. Data gets a new one each time, which
    /// exists only to report that data cannot be called.
    pub fn stub(&mut self, program: &Program, symbol: Symbol) -> Result<usize> {
        let home = self.link(symbol).home;
        if home != 0 && Region::Stubs.bounds().contains(&home) {
            return Ok(self.arena.address(home));
        }
        let offset = self.arena.allocate(Region::Stubs, stub::SIZE as usize, stub::ALIGNMENT)?;
        let address = self.arena.address(offset);
        self.arena.write(offset, &stub::unlinked(address, symbol, self.gateways.link));
        self.residents[Region::Stubs as usize].push((offset, symbol));
        if !program.is_data(symbol) {
            self.link(symbol).home = offset;
        }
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

    /// The address of `symbol`. Data that is new to the arena is added to `placed`, unfilled.
    fn place(
        &mut self,
        program: &Program,
        symbol: Symbol,
        placed: &mut Vec<Symbol>,
    ) -> Result<usize> {
        let data = match program.definition(symbol)? {
            Definition::Data(data) => data,
            Definition::Foreign(name, library) => return self.foreign(symbol, name, library),
            Definition::Function(_) | Definition::Host(_) => return self.stub(program, symbol),
            Definition::Declared => {
                self.promised.push(symbol);
                return self.stub(program, symbol);
            }
        };
        let mut home = self.link(symbol).home;
        if home < Region::Constants.bounds().start {
            program.check_data(symbol, &data)?;
            let region = if data.writable { Region::Variables } else { Region::Constants };
            // The spare byte keeps the address one past the end from being a neighbour's.
            home = self.arena.allocate(region, data.size as usize + 1, data.alignment)?;
            self.link(symbol).home = home;
            self.residents[region as usize].push((home, symbol));
            placed.push(symbol);
        }
        Ok(self.arena.address(home))
    }

    fn fill(&mut self, program: &Program, placed: &mut Vec<Symbol>) -> Result<()> {
        let mut done = 0;
        while let Some(&symbol) = placed.get(done)
            && let Definition::Data(data) = program.definition(symbol)?
        {
            let home = self.link(symbol).home;
            self.arena.write(home, data.bytes);
            for relocation in data.relocations {
                let address = self.place(program, relocation.symbol, placed)? as u64;
                let value = address.wrapping_add_signed(relocation.addend.into());
                self.arena.write(home + relocation.offset, &value.to_le_bytes());
            }
            done += 1;
        }
        Ok(())
    }

    fn foreign(&mut self, symbol: Symbol, name: &str, library: &str) -> Result<usize> {
        if let Some(&(address, _)) = self.foreign.iter().find(|known| known.1 == symbol) {
            return Ok(address);
        }
        // SAFETY: the program names the library, and whoever runs it vouches for it.
        let address = unsafe { crate::find_foreign(name, library) }?;
        self.foreign.push((address, symbol));
        Ok(address)
    }

    /// Empties `code`, ready for what will be the next code in the arena.
    pub fn begin(&self, code: &mut Assembler) {
        code.reset(self.arena.address(self.arena.next(Region::Code, CODE_ALIGNMENT)));
    }

    fn install(&mut self, code: &Assembler) -> Result<u32> {
        let start = self.arena.allocate(Region::Code, code.bytes().len(), CODE_ALIGNMENT)?;
        self.arena.write(start, code.bytes());
        Ok(start)
    }

    /// Makes the stub of `symbol`, and every call that went through it, go straight to `entry`.
    fn redirect(&mut self, symbol: Symbol, stub: u32, entry: u32) {
        let (from, to) = (self.arena.address(stub), self.arena.address(entry));
        self.arena.publish(stub, stub::linked(from, to, self.gateways.link));
        self.link(symbol).entry = entry;
        let mut next = std::mem::take(&mut self.link(symbol).waiting);
        while let Some(index) = next.checked_sub(1) {
            let Waiting { displacement, previous } = self.waiting[index as usize];
            self.arena.patch(displacement, entry.wrapping_sub(displacement + 4) as i32);
            next = previous;
        }
    }

    /// The last resident of `region` that starts at or before `offset`.
    fn resident(&self, region: Region, offset: u32) -> Option<(u32, Symbol)> {
        let residents = &self.residents[region as usize];
        residents[..residents.partition_point(|&(start, _)| start <= offset)].last().copied()
    }
}

impl Linker {
    pub fn new(program: Program, engine: Engine) -> Result<Linker> {
        let layout = Layout {
            arena: Arena::new()?,
            gateways: Gateways::default(),
            links: vec![Link::default(); program.symbol_count() as usize],
            waiting: Vec::new(),
            residents: Default::default(),
            foreign: Vec::new(),
            promised: Vec::new(),
        };
        let perf_map = std::env::var_os("MIZU_PERF_MAP").and_then(|_| {
            let path = format!("/tmp/perf-{}.map", std::process::id());
            File::options().create(true).append(true).open(path).ok()
        });
        Ok(Linker {
            program,
            layout,
            hosts: Vec::new(),
            engine,
            survey: Survey::default(),
            scratch: jit::Scratch::default(),
            translations: Vec::new(),
            lengths: Vec::new(),
            routines: Vec::new(),
            perf_map,
        })
    }

    /// Installs the gateways, which lead back to `machine`.
    pub fn open_gateways(&mut self, machine: *const Shared) -> Result<()> {
        self.layout.begin(&mut self.scratch.code);
        self.layout.gateways = Gateways::assemble(&mut self.scratch.code, machine);
        self.layout.install(&self.scratch.code).map(drop)
    }

    /// Lets `edit` declare and define symbols.
    pub fn extend<R>(&mut self, edit: impl FnOnce(&mut Program) -> R) -> R {
        for symbol in self.layout.promised.drain(..) {
            self.program.promise_callable(symbol);
        }
        let result = edit(&mut self.program);
        self.layout.links.resize(self.program.symbol_count() as usize, Link::default());
        result
    }

    pub fn address(&mut self, symbol: Symbol) -> Result<usize> {
        self.layout.address(&self.program, symbol)
    }

    /// The code that a call of `symbol` goes to, translating it if need be.
    pub fn entry(&mut self, symbol: Symbol) -> Result<usize> {
        let Linker { program, layout, survey, scratch, .. } = self;
        let definition = program.definition(symbol)?;
        if let Some(entry) = layout.linked_entry(symbol) {
            return Ok(entry);
        }
        let name = || program.name(symbol);
        layout.begin(&mut scratch.code);
        let callee = match definition {
            Definition::Declared => return Err(Error::Undefined(name().into())),
            Definition::Data(_) => return Err(Error::NotCallable(name().into())),
            Definition::Foreign(..) => Callee::Native(layout.address(program, symbol)?),
            Definition::Host(name) => {
                let host = self.hosts.iter().rfind(|host| host.0 == name);
                Callee::Native(host.ok_or_else(|| Error::MissingHost(name.into()))?.1 as usize)
            }
            Definition::Function(function) => {
                // It is checked again, because it may come from a file.
                survey.verify(&function, program.symbol_count(), name)?;
                let mut task = Task { symbol, function, survey, program, layout };
                if self.engine == Engine::Jit {
                    jit::translate(task, scratch)?;
                    Callee::Unlinked
                } else {
                    Callee::Routine(
                        &**self.routines.push_mut(Box::new(Routine::decode(&mut task)?)),
                    )
                }
            }
        };
        gateway::thunk(&mut scratch.code, callee, layout.gateways);
        let stub = (layout.stub(program, symbol)? - layout.arena.address(0)) as u32;
        let entry = layout.install(&scratch.code)?;
        if let Callee::Unlinked = callee {
            self.record_translation(symbol, entry);
        }
        self.layout.arena.publish(stub + stub::CALLEE, callee.encode());
        self.layout.redirect(symbol, stub, entry);
        Ok(self.layout.arena.address(entry))
    }

    /// Links the symbol whose stub is at `address`.
    pub fn link_stub(&mut self, address: usize) -> Result<()> {
        let symbol = self.locate(address).map_or(Symbol(0), |location| location.symbol);
        self.entry(symbol).map(drop)
    }

    /// Keeps what is needed later of the code at `start`, which the JIT has just made.
    fn record_translation(&mut self, symbol: Symbol, start: u32) {
        let Linker { program, layout, scratch, .. } = self;
        let size = scratch.code.here();
        for &(offset, callee) in &scratch.unlinked_calls {
            let index = layout.waiting.len() as u32 + 1;
            let previous = std::mem::replace(&mut layout.link(callee).waiting, index);
            layout.waiting.push(Waiting { displacement: start + offset, previous });
        }
        self.translations.push(Translation { symbol, start, size, lengths: self.lengths.len() });
        scratch.append_lengths(&mut self.lengths);
        if let Some(map) = &mut self.perf_map {
            let (address, name) = (layout.arena.address(start), program.name(symbol));
            // The map is only an aid to profiling, and no reason to stop the program.
            _ = map.write_all(format!("{address:x} {size:x} {name}\n").as_bytes());
        }
    }

    /// The function and the index of the instruction that the machine code at `address` is from.
    pub fn instruction_at(&self, address: usize) -> Option<(Symbol, u32)> {
        let (_, offset) = self.layout.arena.find(address)?;
        let before = self.translations.partition_point(|code| code.start <= offset);
        let code = self.translations[..before].last().filter(|it| offset < it.start + it.size)?;
        let mut end = code.start;
        let piece = self.lengths[code.lengths..].iter().position(|&length| {
            end += u32::from(length);
            offset < end
        })?;
        Some((code.symbol, piece.saturating_sub(1) as u32))
    }

    pub fn locate(&self, address: usize) -> Option<Location> {
        let Some((region, offset)) = self.layout.arena.find(address) else {
            let &(start, symbol) = self.layout.foreign.iter().find(|known| known.0 == address)?;
            return Some(Location { symbol, kind: LocationKind::Foreign, start, size: 0 });
        };
        let (start, symbol) = self.layout.resident(region, offset)?;
        let (kind, size) = match (region, self.program.definition(symbol).ok()?) {
            (Region::Constants, Definition::Data(data)) => (LocationKind::Constant, data.size),
            (Region::Variables, Definition::Data(data)) => (LocationKind::Variable, data.size),
            _ => (LocationKind::Function, 0),
        };
        let location =
            Location { symbol, kind, start: self.layout.arena.address(start), size: size as usize };
        (offset - start <= size).then_some(location)
    }
}
