//! The seed: it lowers the bootstrap subset of DOIR to Mizu, so that the real compiler, which is
//! written in DOIR, can run for the first time.
//!
//! One pass types and emits together, starting at the entry point and looking only at what that
//! reaches. The pass makes a list of steps for each function (`code`), which then gets registers
//! (`registers`) and becomes Mizu instructions (`assemble`). `docs/bootstrap.md` has the subset.

mod assemble;
mod calls;
mod choices;
mod code;
mod compiler;
mod control;
mod conversions;
mod expressions;
mod fold;
mod functions;
mod intrinsics;
mod loops;
mod memory;
mod names;
mod operators;
mod output;
mod parameters;
mod records;
mod registers;
mod scope;
mod sequences;
mod types;
mod value;

use doir_ecs::Store;
use doir_syntax::{Layer, Source, Syntax};
use mizu::{Program, Symbol};

use compiler::{Outcome, Seed, fail};
use value::Content;

/// Gives the parsed module that a file imports by a path, or `None` if there is no such file. It
/// must give the same source for the same file.
pub type Loader<'a> = dyn FnMut(&mut Store, Source, &str) -> Option<Source> + 'a;

/// A program that is ready to run.
pub struct Compiled {
    /// The positions in its line tables are `Syntax` entities.
    pub program: Program,
    /// If this function has no result, it gives zero.
    pub entry: Symbol,
}

/// Something that is wrong, or outside the subset.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Error {
    /// Null if the error has no position.
    pub at: Syntax,
    pub message: String,
}

/// Lowers the function named `entry` in `file`, and all that it reaches.
///
/// The module that `load` gives for the path `prelude`, if any, is in every scope.
pub fn compile(
    store: &mut Store,
    load: &mut Loader,
    file: Source,
    entry: &str,
) -> Result<Compiled, Vec<Error>> {
    let layer = Layer::register(store)
        .map_err(|error| vec![Error { at: Syntax::NULL, message: error.to_string() }])?;
    let mut seed = Seed::new(store, layer, Box::new(load));
    match seed.lower_program(file, entry) {
        Ok(entry) if seed.errors.is_empty() => Ok(Compiled { program: seed.output.program, entry }),
        _ => Err(seed.errors.into_iter().collect()),
    }
}

impl Seed<'_> {
    fn lower_program(&mut self, file: Source, entry: &str) -> Outcome<Symbol> {
        let prelude = (self.load)(self.store, file, "prelude");
        self.prelude = prelude.map(|prelude| self.module(prelude)).transpose()?;
        self.at = self.tree().source(file).root;
        let (module, name) = (self.module(file)?, self.name(entry));
        let Content::Function(function) = self.namespace_member(module, name)?.content else {
            fail!(self, "`{entry}` is not a function");
        };
        let symbol = self.plain_instance(function)?;
        self.lower_instances();
        Ok(symbol)
    }
}
