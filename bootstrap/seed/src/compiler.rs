//! The state of one compilation, and the small services that every part of it uses.

use std::collections::HashMap;
use std::rc::Rc;

use doir_ecs::Store;
use doir_syntax::{Builtin, Layer, Name, Node, Source, Syntax, Tree};
use indexmap::IndexSet;

use crate::code::{Code, Step};
use crate::control::{Closure, Deferred, Exit};
use crate::functions::Functions;
use crate::names::{Namespace, NamespaceId};
use crate::output::Output;
use crate::records::Shape;
use crate::scope::Scope;
use crate::types::{Type, Types};
use crate::{Error, Loader};

/// The work has failed, and an error says why.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

pub type Outcome<T> = Result<T, Failed>;

/// Something worked out once, on demand. While that goes on, asking again is a cycle.
#[derive(Clone)]
pub enum Progress<T> {
    Started,
    Done(Outcome<T>),
}

/// Reports an error at the current position, and leaves the function.
macro_rules! fail {
    ($seed:expr, $($message:tt)*) => {{
        let message = format!($($message)*);
        return Err($seed.report(message));
    }};
}
pub(crate) use fail;

/// The function being lowered, or the scratch space in which a declaration is evaluated.
#[derive(Default)]
pub struct Body {
    /// Tells this body's variables from those of another.
    pub serial: usize,
    pub code: Code,
    pub exits: Vec<Exit>,
    pub closures: Vec<Closure>,
    /// Every `defer` in force, those of the functions being expanded included.
    pub deferred: Vec<Deferred>,
}

pub struct Seed<'a> {
    pub store: &'a mut Store,
    pub load: Box<Loader<'a>>,
    pub layer: Layer,
    pub types: Types,
    pub shapes: HashMap<Type, Progress<Rc<Shape>>>,
    pub namespaces: Vec<Namespace>,
    pub modules: HashMap<Source, NamespaceId>,
    pub prelude: Option<NamespaceId>,
    pub functions: Functions,
    pub output: Output,
    pub errors: IndexSet<Error>,
    pub body: Body,
    pub body_count: usize,
    pub scope: Scope,
    /// What errors and steps are charged to.
    pub at: Syntax,
    /// How many expressions are being lowered, one inside the other.
    pub nesting: usize,
}

impl<'a> Seed<'a> {
    pub fn new(store: &'a mut Store, layer: Layer, load: Box<Loader<'a>>) -> Self {
        Seed {
            store,
            load,
            layer,
            types: Types::new(),
            shapes: HashMap::new(),
            namespaces: Vec::new(),
            modules: HashMap::new(),
            prelude: None,
            functions: Functions::default(),
            output: Output::default(),
            errors: IndexSet::new(),
            body: Body::default(),
            body_count: 0,
            scope: Scope::default(),
            at: Syntax::NULL,
            nesting: 0,
        }
    }

    pub fn tree(&self) -> Tree<'_> {
        self.layer.tree(self.store)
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

    pub fn is_builtin(&self, syntax: Syntax, builtin: Builtin) -> bool {
        self.node(syntax).builtin == builtin
    }

    pub fn text(&self, name: Name) -> String {
        self.tree().display(name).into_owned()
    }

    pub fn name(&mut self, text: &str) -> Name {
        self.layer.intern(self.store, text.as_bytes())
    }

    pub fn show(&self, r#type: Type) -> String {
        format!("`{}`", self.types.show(r#type))
    }

    /// The file in which `syntax` was written.
    pub fn file_of(&self, syntax: Syntax) -> Source {
        self.tree().source(self.tree().span(syntax).source).host
    }

    pub fn emit(&mut self, step: Step) {
        self.body.code.push(step, self.at);
    }

    /// Records an error. One in code that serves many callers says which of them led there.
    pub fn report(&mut self, mut message: String) -> Failed {
        let tree = self.tree();
        let is_library = tree.source(self.file_of(self.at)).is_library;
        let caller = self.scope.callers.iter().next().filter(|call| is_library || call.is_generic);
        if let Some(call) = caller.and_then(|call| call.at.get()) {
            let position = tree.position(tree.span(call));
            let file = tree.display(position.file);
            message += &format!(" (reached from {file}:{}:{})", position.line, position.column);
        }
        self.errors.insert(Error { at: self.at, message });
        Failed
    }

    /// Does `work` with errors and steps charged to `at`.
    pub fn at<T>(&mut self, at: Syntax, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.at, at);
        let result = work(self);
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

    /// Does `work` in a body of its own, apart from the function being lowered.
    pub fn apart<T>(&mut self, scope: Scope, work: impl FnOnce(&mut Self) -> T) -> T {
        self.body_count += 1;
        let body = Body { serial: self.body_count, ..Body::default() };
        let outer = std::mem::replace(&mut self.body, body);
        let result = self.within(scope, work);
        self.body = outer;
        result
    }

    /// Does `work` and drops the code that it made.
    pub fn rehearse<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let Code { ref steps, frame_size, has_ended, ref targeted, .. } = self.body.code;
        let (length, targeted, exits) = (steps.len(), targeted.clone(), self.body.exits.clone());
        let result = work(self);
        let code = &mut self.body.code;
        code.steps.truncate(length);
        (code.frame_size, code.has_ended, code.targeted) = (frame_size, has_ended, targeted);
        self.body.exits = exits;
        result
    }
}
