//! The seed: it lowers the bootstrap subset of DOIR to Mizu, so that the real compiler, which is
//! written in DOIR, can run for the first time. Its API is internal to `doir`.
//!
//! One pass types and emits together, starting at the entry point and looking only at what that
//! reaches. The seed trusts its input, since the real compiler checks the same source next, and
//! optimises nothing, since its code runs once. `docs/bootstrap.md` has the subset.
//!
//! A process runs the seed once, so it frees nothing: trees, types, scopes and values are all
//! `Copy`. Each module adds methods to one `Seed`, and all share the names that are imported here.

/// Leaves the function with an error at the current position.
macro_rules! fail {
    ($seed:expr, $($message:tt)*) => {
        return Err($seed.error(format!($($message)*)))
    };
}

mod ast;
mod blocks;
mod calls;
mod code;
mod control;
mod conversions;
mod expressions;
mod functions;
mod intrinsics;
mod memory;
mod names;
mod operators;
mod records;
mod sequences;
mod types;
mod value;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::mem::{replace, take};
use std::option::Option::None;

use by_address::ByAddress;
use doir_syntax::{Builtin, Builtin::*, Form, Source, Syntax, Tree, flag};
use mizu::{Executable, Opcode, Program, Symbol};

use crate::types::{Scalar::*, *};
use crate::value::{Address, Content::Bits, Content::Memory, Content::Place, *};
use crate::{ast::*, blocks::*, calls::*, code::*, conversions::*, expressions::*};
use crate::{functions::*, names::*, records::*, sequences::*};

/// Deeper nesting than this is taken to be endless, and is refused before the stack runs out. It is
/// how the seed finds a name, a type or an expansion that depends on itself.
const NESTING_LIMIT: usize = 600;

/// Where the seed finds its input.
pub trait Modules {
    /// All that has been parsed so far.
    fn tree(&self) -> Tree<'_>;

    /// The parsed module that `importer` calls `path`, or `None` if there is no such file. It must
    /// give the same source for the same file. The module `prelude` is in every scope.
    fn load(&mut self, importer: Source, path: &str) -> Option<Source>;
}

/// Something that the seed cannot make sense of, or that is outside the subset.
#[derive(Clone, Debug)]
pub struct Error {
    /// Null if the error has no position.
    pub at: Syntax,
    pub message: String,
}

type Outcome<T = Value> = Result<T, Error>;

/// The state of one compilation.
struct Seed<'a> {
    input: &'a mut dyn Modules,
    program: Program,
    modules: HashMap<Source, Namespace>,
    /// The library's modules that the language itself rests on, by path.
    library: HashMap<Name, Namespace>,
    instances: Instances,
    /// The function being lowered, or the scratch space in which a declaration is evaluated.
    code: Code,
    scope: Scope,
    /// What errors and instructions are charged to.
    at: Syntax,
    nesting: usize,
}

/// Lowers the function `name` in `file`, and all that it reaches, or gives the first error
/// in each function. An entry with no result gives zero. The positions in the program's line tables
/// are `Syntax` entities.
pub fn compile(
    input: &mut dyn Modules,
    file: Source,
    name: &str,
) -> Result<Executable, Vec<Error>> {
    let (program, at) = (Program::new(), input.tree().source(file).root);
    let (modules, library, instances, code, scope, nesting) = Default::default();
    let mut seed = Seed { input, program, modules, library, instances, code, scope, at, nesting };
    let entry = seed.entry_point(file, name.to_owned().leak()).map_err(|error| vec![error])?;
    let errors = seed.lower_instances();
    if errors.is_empty() { Ok(Executable::new(seed.program, entry)) } else { Err(errors) }
}

impl Seed<'_> {
    fn entry_point(&mut self, file: Source, entry: Name) -> Outcome<Symbol> {
        self.scope = Scope::Members(self.module(file)?);
        match self.find_name(entry)?.and_then(Value::function) {
            Some(function) => Ok(self.plain_instance(function)?.0),
            None => fail!(self, "there is no function `{entry}`"),
        }
    }

    fn error(&self, message: impl ToString) -> Error {
        Error { at: self.at, message: message.to_string() }
    }

    fn outside_subset<T>(&self, what: &str) -> Outcome<T> {
        fail!(self, "{what} is outside the bootstrap subset");
    }

    /// Does `work` one level deeper, with errors and instructions charged to `ast`.
    fn at<T>(&mut self, ast: Ast, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.nesting == NESTING_LIMIT {
            fail!(self, "this depends on itself, or nests more than {NESTING_LIMIT} deep");
        }
        let outer = (self.at, self.nesting);
        (self.at, self.nesting) = (ast.syntax.get().unwrap_or(self.at), self.nesting + 1);
        let result = work(self);
        (self.at, self.nesting) = outer;
        result
    }

    /// Does `work` in another scope.
    fn within<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    /// Does `work` in a namespace and with code of its own, apart from the function being lowered.
    fn apart<T>(&mut self, home: Namespace, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = take(&mut self.code);
        let result = self.within(Scope::Members(home), work);
        self.code = outer;
        result
    }
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}
