//! Scopes, namespaces and modules: finding a name, and evaluating its declaration on first use.

use crate::*;

/// What is visible at a point in the text, innermost first: names, and the constructs that a jump
/// can leave. A block or a `defer` takes its own scope along to wherever it runs.
#[derive(Clone, Copy, Default)]
pub enum Scope {
    #[default]
    Empty,
    Binding(&'static (Name, Value, Scope)),
    Exit(&'static Exit),
    Members(Namespace),
}

impl Scope {
    pub fn with(self, name: Name, value: Value) -> Scope {
        Scope::Binding(leak((name, value, self)))
    }

    /// This scope and all those around it.
    pub fn outwards(self) -> impl Iterator<Item = Scope> {
        std::iter::successors(Some(self), |scope| match scope {
            Scope::Empty => None,
            Scope::Binding(binding) => Some(binding.2),
            Scope::Exit(exit) => Some(exit.outer),
            Scope::Members(namespace) => Some(namespace.outer.get()),
        })
    }
}

pub type Namespace = ByAddress<&'static Members>;

/// A file, a `namespace`, or the members of a type.
#[derive(Default)]
pub struct Members {
    pub outer: Cell<Scope>,
    /// Each statement that is not a part, and its value once that has been needed.
    declarations: HashMap<Name, (Ast, OnceCell<Value>)>,
    /// Each module that is flattened into this one, and whether it is exported again.
    flattened: RefCell<Vec<(Namespace, bool)>>,
    /// The name, the fields or variants, and the layout of the type whose members these are.
    pub name: OnceCell<String>,
    pub parts: Vec<Ast>,
    pub shape: OnceCell<Shape>,
}

/// Lists the statements of `ast`, and evaluates none of them.
pub fn open_namespace(ast: Ast, outer: Scope) -> Namespace {
    let statements = ast.operands.iter().copied().filter(|it| it.form == Form::Statement);
    let (parts, others): (Vec<_>, _) = statements.partition(|&it| is_part(ast, it));
    let declarations = others.into_iter().map(|it| (it.name, (it, OnceCell::new()))).collect();
    ByAddress(leak(Members { outer: outer.into(), declarations, parts, ..Members::default() }))
}

/// The namespaces that a search has been through, since modules may flatten each other.
type Seen = Vec<Namespace>;

/// The namespace that declares `name`: this one, or one that is flattened into it.
fn home_of(name: &str, at: Namespace, is_inside: bool, seen: &mut Seen) -> Option<Namespace> {
    if at.declarations.get(name).is_some_and(|it| is_inside || it.0.has(flag::EXPORTED)) {
        return Some(at);
    }
    let flattened = at.flattened.borrow();
    if flattened.is_empty() || seen.contains(&at) {
        return None;
    }
    seen.push(at);
    let mut visible = flattened.iter().filter(|other| is_inside || other.1);
    visible.find_map(|other| home_of(name, other.0, false, seen))
}

impl Seed<'_> {
    /// The module that a call of `import` names.
    pub fn import(&mut self, call: Ast) -> Outcome<Namespace> {
        if call.operand(0).form != Form::String {
            return self.outside_subset("an import of anything but a literal path");
        }
        self.at(call, |seed| seed.load_module(call.operand(0).name))
    }

    fn load_module(&mut self, path: &str) -> Outcome<Namespace> {
        let tree = self.input.tree();
        match self.input.load(tree.source(tree.span(self.at).source).host, path) {
            Some(source) => self.module(source),
            None => fail!(self, "there is no module `{path}`"),
        }
    }

    pub fn module(&mut self, source: Source) -> Outcome<Namespace> {
        if let Some(&module) = self.modules.get(&source) {
            return Ok(module);
        }
        let tree = self.input.tree();
        let Some(root) = Node::copy(tree, tree.source(source).root).get() else {
            fail!(self, "`{}` has syntax errors", tree.display(tree.source(source).path));
        };
        let module = open_namespace(root, Scope::Empty);
        self.modules.insert(source, module);
        for &statement in root.operands.iter().filter(|it| it.has(flag::FLATTENED)) {
            let other = self.import(statement)?;
            module.flattened.borrow_mut().push((other, statement.has(flag::EXPORTED)));
        }
        Ok(module)
    }

    /// What a module of the library exports, for the language itself to use.
    pub fn library(&mut self, path: Name, name: Name) -> Outcome<Option<Value>> {
        let module = self.library.get(path).copied().map_or_else(|| self.load_module(path), Ok)?;
        self.library.insert(path, module);
        self.find_member(module, name)
    }

    /// The meaning of `name` in the current scope, if it has one.
    pub fn find_name(&mut self, name: Name) -> Outcome<Option<Value>> {
        // A namespace's functions have frames of their own, and reach only known values around it.
        let mut is_same_frame = true;
        for scope in self.scope.outwards() {
            match scope {
                Scope::Binding(&(bound, value, _))
                    if bound == name && (is_same_frame || value.is_known()) =>
                {
                    return Ok(Some(value));
                }
                Scope::Members(namespace) => {
                    match home_of(name, namespace, true, &mut Vec::new()) {
                        Some(home) => return self.declared(home, name).map(Some),
                        None => is_same_frame = false,
                    }
                }
                _ => {}
            }
        }
        let primitive = Type::named(name).map(Value::of_type);
        if primitive.is_some() { Ok(primitive) } else { self.library("prelude", name) }
    }

    /// `namespace.name`, if there is one. Only a module hides what it does not export.
    pub fn find_member(&mut self, namespace: Namespace, name: &str) -> Outcome<Option<Value>> {
        let is_module = matches!(namespace.outer.get(), Scope::Empty);
        let home = home_of(name, namespace, !is_module, &mut Vec::new());
        home.map(|home| self.declared(home, name)).transpose()
    }

    fn declared(&mut self, home: Namespace, name: &str) -> Outcome {
        let (statement, ref cache) = home.declarations[name];
        let function = Content::Function(Function { statement, home });
        let value = match cache.get() {
            Some(&value) => value,
            None if statement.is_function() => Type::FUNCTION.with(function),
            None => self.apart(home, |seed| seed.at(statement, |seed| seed.evaluate(statement)))?,
        };
        Ok(*cache.get_or_init(|| value))
    }

    fn evaluate(&mut self, statement: Ast) -> Outcome {
        let value = self.initial_value(statement)?;
        if !statement.has(flag::VARIABLE) {
            return if statement.has(flag::ALIAS) { Ok(value) } else { self.known(value) };
        }
        let address = self.data(statement.name, value.r#type, &[(0, self.known(value)?)])?;
        Ok(value.r#type.with(Place(address)))
    }
}
