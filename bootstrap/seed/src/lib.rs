//! The seed: it lowers the bootstrap subset of DOIR to Mizu, so that the real compiler, which is
//! written in DOIR, can run for the first time.
//!
//! One pass types and emits together, starting at the entry point and looking only at what that
//! reaches. The seed trusts its input, since the real compiler checks the same source next, and
//! optimises nothing, since its code runs once. `docs/bootstrap.md` has the subset.

mod arithmetic;
mod blocks;
mod calls;
mod choices;
mod code;
mod compiler;
mod conversions;
mod expressions;
mod functions;
mod intrinsics;
mod loops;
mod memory;
mod names;
mod operators;
mod parameters;
mod records;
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

/// Something that the seed cannot make sense of, or that is outside the subset.
#[derive(Clone, Debug)]
pub struct Error {
    /// Null if the error has no position.
    pub at: Syntax,
    pub message: String,
}

/// Lowers the function named `entry` in `file`, and all that it reaches, or gives the first error
/// in each function.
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
    let entry = seed.entry_point(file, entry).map_err(|error| vec![error])?;
    let errors = seed.lower_instances();
    if errors.is_empty() { Ok(Compiled { program: seed.program, entry }) } else { Err(errors) }
}

impl Seed<'_> {
    fn entry_point(&mut self, file: Source, entry: &str) -> Outcome<Symbol> {
        let prelude = (self.load)(self.store, file, "prelude");
        self.prelude = prelude.map(|prelude| self.module(prelude)).transpose()?;
        self.at = self.tree().source(file).root;
        self.scope.namespace = Some(self.module(file)?);
        let name = self.name(entry);
        let Content::Function(function) = self.look_up(name)?.content else {
            fail!(self, "`{entry}` is not a function");
        };
        Ok(self.plain_instance(function)?.0)
    }
}
