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

use doir_syntax::{Source, Syntax, Tree};
use mizu::{Program, Symbol};

use compiler::{Outcome, Seed, fail};
use value::Content;

/// Where the seed finds its input.
pub trait Modules {
    /// All that has been parsed so far.
    fn tree(&self) -> Tree<'_>;

    /// The parsed module that `importer` calls `path`, or `None` if there is no such file. It must
    /// give the same source for the same file. The module `prelude`, if any, is in every scope.
    fn load(&mut self, importer: Source, path: &str) -> Option<Source>;
}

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
pub fn compile(input: &mut dyn Modules, file: Source, entry: &str) -> Result<Compiled, Vec<Error>> {
    let mut seed = Seed::new(input);
    let entry = seed.entry_point(file, entry).map_err(|error| vec![error])?;
    let errors = seed.lower_instances();
    if errors.is_empty() { Ok(Compiled { program: seed.program, entry }) } else { Err(errors) }
}

impl Seed<'_> {
    fn entry_point(&mut self, file: Source, entry: &str) -> Outcome<Symbol> {
        let prelude = self.input.load(file, "prelude");
        self.prelude = prelude.map(|prelude| self.module(prelude)).transpose()?;
        self.at = self.tree().source(file).root;
        self.scope.namespace = Some(self.module(file)?);
        let found = self.name(entry).get().map(|name| self.look_up(name)).transpose()?;
        let Some(Content::Function(function)) = found.map(|value| value.content) else {
            fail!(self, "there is no function `{entry}`");
        };
        Ok(self.plain_instance(function)?.0)
    }
}
