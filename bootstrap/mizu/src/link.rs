//! The linker: gives a symbol an address, or a translation, the first time one is needed.
//!
//! Nothing is done for a symbol that is never reached, so a machine starts quickly whatever the
//! size of its program.

use crate::interpreter::{Callee, Routine};
use crate::*;

#[cfg(jit)]
use crate::jit::{Installer, gateway};

/// A stub is a function's stable address. It starts with machine code, if there is a JIT, and
/// ends with a word that holds an encoded [`Callee`].
const STUB_SIZE: usize = 24;
pub(crate) const STUB_CALLEE: usize = 16;

/// What `Machine::register_instruction` is given.
pub(crate) type Custom = dyn Fn(u64, u64) -> Result<u64, String> + Send + Sync;

/// The C functions that come back a second time, to a native stack that the interpreter has left.
const RETURNS_TWICE: [&str; 4] = ["setjmp", "sigsetjmp", "getcontext", "vfork"];

/// What the linker has done for one symbol. Each field is 0 until it exists.
#[derive(Clone, Copy, Default)]
#[cfg_attr(not(jit), expect(dead_code))]
pub(crate) struct Link {
    /// The address of its data or its foreign symbol.
    home: usize,
    /// The arena's offset of its stub, plus 1.
    stub: u32,
    /// The arena's offset of the machine code that a call goes to.
    pub entry: u32,
    /// The latest of the calls that still go through the stub, as an index into `waiting` plus 1.
    pub waiting: usize,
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
    /// An address to build into code. A symbol that has none yet is to be looked up whenever the
    /// instruction runs, so that code which never runs cannot fail.
    pub fn resolve(&mut self, symbol: Symbol) -> Option<usize> {
        let is_defined = self.program.definition(symbol) != Ok(Definition::Declared);
        is_defined.then(|| self.layout.address(self.program, symbol).ok())?
    }
}

/// Where everything is.
#[derive(Default)]
pub(crate) struct Layout {
    pub arena: Arena,
    #[cfg(jit)]
    pub gateways: gateway::Gateways,
    /// The symbol of each stub, data and foreign address.
    pub residents: BTreeMap<usize, Symbol>,
    /// By symbol, its place in `links` plus 1. A short run links few of an image's symbols.
    places: Vec<u32>,
    links: Vec<Link>,
    engine: Engine,
}

#[derive(Default)]
pub(crate) struct Linker {
    pub program: Program,
    pub layout: Layout,
    pub hosts: Vec<(String, HostFunction)>,
    pub instructions: Vec<(String, Arc<Custom>)>,
    /// What the handles of the `ffi::` instructions count, from 1.
    pub libraries: IndexSet<String>,
    #[cfg(feature = "ffi")]
    pub interfaces: Vec<Arc<crate::interface::Interface>>,
    #[expect(clippy::vec_box, reason = "code holds their addresses")]
    routines: Vec<Box<Routine>>,
    #[cfg(jit)]
    pub installer: Installer,
}

impl Layout {
    /// `symbol` must be one of the program's.
    pub fn link(&mut self, Symbol(number): Symbol) -> &mut Link {
        if self.places.len() <= number as usize {
            self.places.resize(number as usize + 1, 0);
        }
        let place = &mut self.places[number as usize];
        if *place == 0 {
            self.links.push(Link::default());
            *place = self.links.len() as u32;
        }
        &mut self.links[*place as usize - 1]
    }

    /// The stub of `symbol`, which is made on demand. That of data only reports that data cannot
    /// be called.
    pub fn stub(&mut self, symbol: Symbol) -> Result<usize> {
        if let Some(offset) = self.link(symbol).stub.checked_sub(1) {
            return Ok(self.arena.address(offset as usize));
        }
        let address = self.arena.allocate(Region::Stubs, STUB_SIZE, 8)?;
        #[cfg(jit)]
        self.arena.write(address, &gateway::stub(address, symbol, self.gateways));
        self.residents.insert(address, symbol);
        self.link(symbol).stub = (address - self.arena.address(0)) as u32 + 1;
        Ok(address)
    }

    /// The address of `symbol`. Placing data places all the data that it points to.
    pub fn address(&mut self, program: &Program, symbol: Symbol) -> Result<usize> {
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
                lock(&program.promised).insert(symbol);
                return self.stub(symbol);
            }
            Definition::Foreign(name, _)
                if self.engine == Engine::Interpreter
                    && RETURNS_TWICE.contains(&name.trim_start_matches(['?', '_'])) =>
            {
                return Err(Error::ReturnsTwice(name.into()));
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
        if home != 0 {
            self.residents.entry(home).or_insert(symbol);
        }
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
}

impl Linker {
    pub fn new(program: Program, engine: Engine) -> Result<Linker> {
        let mut linker = Linker { program, ..Linker::default() };
        linker.layout.arena.map().map_err(|reason| Error::system("map memory for code", reason))?;
        linker.layout.engine = engine;
        Ok(linker)
    }

    pub fn address(&mut self, symbol: Symbol) -> Result<usize> {
        self.layout.address(&self.program, symbol)
    }

    /// The stub of `symbol`, once that leads to its code.
    pub fn entry(&mut self, symbol: Symbol) -> Result<usize> {
        let Linker { program, layout, .. } = self;
        let (definition, stub) = (program.definition(symbol)?, layout.stub(symbol)?);
        // SAFETY: this is a stub.
        let Callee::Unlinked = (unsafe { Callee::of(stub) }) else { return Ok(stub) };
        let callee = match definition {
            Definition::Declared => return Err(Error::Undefined(program.name(symbol).into())),
            Definition::Data(_) => return Err(Error::NotCallable(program.name(symbol).into())),
            Definition::Foreign(..) => Callee::Native(layout.address(program, symbol)?),
            Definition::Host(name) => Callee::Native(*registered(&self.hosts, name)? as usize),
            #[cfg(jit)]
            Definition::Function(_) if let Some(made) = self.installer.translated_ahead(symbol) => {
                Callee::Native(self.installer.install((symbol, made), program, layout)?)
            }
            Definition::Function(function) => {
                // It is checked again, because it may come from an image.
                let survey = &verify(program, symbol, &function)?;
                let task = &mut Task { symbol, function, survey, program, layout };
                match task.layout.engine {
                    #[cfg(jit)]
                    Engine::Jit => Callee::Native(self.installer.translate(task)?),
                    _ => Callee::Routine(&**self.routines.push_mut(Routine::decode(task)?.into())),
                }
            }
        };
        #[cfg(jit)]
        self.installer.connect(layout, symbol, callee)?;
        layout.arena.publish(stub + STUB_CALLEE, callee.encode());
        Ok(stub)
    }

    /// The embedder's instruction that `symbol` names.
    pub fn instruction(&self, symbol: Symbol) -> Result<*const Custom> {
        let Definition::Host(name) = self.program.definition(symbol)? else {
            return Err(self.program.invalid(symbol, "`custom` needs a host symbol"));
        };
        registered(&self.instructions, name).map(Arc::as_ptr)
    }
}

/// The latest that was registered as `name`.
fn registered<'a, T>(all: &'a [(String, T)], name: &str) -> Result<&'a T> {
    let found = all.iter().rfind(|it| it.0 == name);
    found.map(|it| &it.1).ok_or_else(|| Error::MissingHost(name.into()))
}
