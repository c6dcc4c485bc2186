//! What is visible at a point in the text: names, and the constructs that a jump can leave.
//!
//! A scope is cheap to keep, so a block or a `defer` takes its own along to wherever it runs.

use std::rc::Rc;

use doir_syntax::{Name, Syntax};

use crate::compiler::Outcome;
use crate::control::ExitId;
use crate::functions::FunctionId;
use crate::names::NamespaceId;
use crate::value::Value;

/// A list that shares its tail with its clones.
#[derive(Clone)]
pub struct Chain<T>(Option<Rc<(T, Chain<T>)>>);

impl<T> Default for Chain<T> {
    fn default() -> Self {
        Chain(None)
    }
}

impl<T> Chain<T> {
    pub fn push(&mut self, item: T) {
        self.0 = Some(Rc::new((item, Chain(self.0.take()))));
    }

    /// The items, newest first.
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::successors(self.0.as_deref(), |link| link.1.0.as_deref()).map(|link| &link.0)
    }
}

#[derive(Clone, Default)]
pub struct Scope {
    pub bindings: Chain<Binding>,
    /// Where a name that is not among the bindings is looked for.
    pub namespace: Option<NamespaceId>,
    pub targets: Chain<Target>,
    /// The function that this text is in, then those into which it is being expanded.
    pub callers: Chain<Caller>,
}

impl Scope {
    pub fn of(namespace: NamespaceId) -> Scope {
        Scope { namespace: Some(namespace), ..Scope::default() }
    }
}

#[derive(Clone)]
pub struct Binding {
    pub name: Name,
    /// A declaration that failed still binds its name, so that its uses add no errors.
    pub value: Outcome<Value>,
    /// The serial number of the body that holds the value.
    pub body: usize,
}

/// A construct that `return`, `break`, `continue` or `yield` can act on.
#[derive(Clone, Copy)]
pub struct Target {
    pub construct: Construct,
    /// Null if it has no label.
    pub label: Name,
    pub exit: ExitId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Construct {
    Function,
    Loop,
    /// One turn of a loop.
    Turn,
    Block,
}

#[derive(Clone, Copy)]
pub struct Caller {
    pub function: FunctionId,
    /// The call.
    pub at: Syntax,
    pub is_generic: bool,
}
