//! The state of one compilation, and the small services that every part of it uses.

use std::collections::HashMap;
use std::rc::Rc;

use doir_syntax::{Form, Name, Node, Source, Syntax, Tree};
use mizu::Program;

use crate::blocks::{Closure, Exit};
use crate::code::Code;
use crate::functions::Instances;
use crate::names::{Namespace, NamespaceId, Scope};
use crate::records::Shape;
use crate::types::Type;
use crate::{Error, Modules};

/// Deeper nesting than this is taken to be endless, and is refused before the stack runs out. It is
/// how the seed finds a name, a type or an expansion that depends on itself.
const NESTING_LIMIT: usize = 600;

pub type Outcome<T> = Result<T, Error>;

/// Leaves the function with an error at the current position.
macro_rules! fail {
    ($seed:expr, $($message:tt)*) => {
        return Err($seed.error(format!($($message)*)))
    };
}
pub(crate) use fail;

/// The function being lowered, or the scratch space in which a declaration is evaluated.
#[derive(Clone, Default)]
pub struct Body {
    pub code: Code,
    pub exits: Vec<Exit>,
    pub closures: Vec<Closure>,
    /// Every `defer` in force, those of the functions being expanded included.
    pub deferred: Vec<Closure>,
}

pub struct Seed<'a> {
    pub input: &'a mut dyn Modules,
    pub program: Program,
    pub shapes: HashMap<Type, Rc<Shape>>,
    pub namespaces: Vec<Namespace>,
    pub modules: HashMap<Source, NamespaceId>,
    pub prelude: Option<NamespaceId>,
    pub instances: Instances,
    pub body: Body,
    pub scope: Scope,
    /// What errors and instructions are charged to.
    pub at: Syntax,
    nesting: usize,
}

impl<'a> Seed<'a> {
    pub fn new(input: &'a mut dyn Modules) -> Self {
        Seed {
            input,
            program: Program::new(),
            shapes: HashMap::new(),
            namespaces: Vec::new(),
            modules: HashMap::new(),
            prelude: None,
            instances: Instances::default(),
            body: Body::default(),
            scope: Scope::default(),
            at: Syntax::NULL,
            nesting: 0,
        }
    }

    pub fn tree(&self) -> Tree<'_> {
        self.input.tree()
    }

    pub fn node(&self, syntax: Syntax) -> Node {
        self.tree().node(syntax)
    }

    pub fn operands(&self, syntax: Syntax) -> Vec<Syntax> {
        self.tree().operands(syntax).to_vec()
    }

    /// The first operands of `syntax`, with null for those that it lacks.
    pub fn first_operands<const COUNT: usize>(&self, syntax: Syntax) -> [Syntax; COUNT] {
        let operands = self.tree().operands(syntax);
        std::array::from_fn(|index| operands.get(index).copied().unwrap_or_default())
    }

    pub fn text(&self, name: Name) -> String {
        self.tree().display(name).into_owned()
    }

    /// The text of a string, or the name in `f`, `x.f`, `f(..)` or `x.f(..)`.
    pub fn head(&self, syntax: Syntax) -> String {
        let node = self.node(syntax);
        self.text(if node.form == Form::Call { self.node(node.value).name } else { node.name })
    }

    /// Null if no file has mentioned the name.
    pub fn name(&self, text: &str) -> Name {
        self.tree().find_name(text.as_bytes()).unwrap_or_default()
    }

    pub fn error(&self, message: impl ToString) -> Error {
        Error { at: self.at, message: message.to_string() }
    }

    pub fn outside_subset<T>(&self, what: &str) -> Outcome<T> {
        fail!(self, "{what} is outside the bootstrap subset");
    }

    /// Does `work` one level deeper, with errors and instructions charged to `at`.
    pub fn at<T>(&mut self, at: Syntax, work: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        if self.nesting == NESTING_LIMIT {
            fail!(self, "this depends on itself, or nests more than {NESTING_LIMIT} deep");
        }
        let outer = std::mem::replace(&mut self.at, at);
        self.nesting += 1;
        let result = work(self);
        self.nesting -= 1;
        self.at = outer;
        result
    }

    /// Does `work` in another scope.
    pub fn within<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = work(self);
        self.scope = outer;
        result
    }

    /// Does `work` in a namespace and in a body of its own, apart from the function being lowered.
    pub fn apart<T>(&mut self, home: NamespaceId, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::take(&mut self.body);
        let result = self.within(Scope::of(home), work);
        self.body = outer;
        result
    }
}
