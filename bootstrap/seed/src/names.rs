//! Scopes, namespaces and modules: finding a name, and evaluating its declaration on first use.

use std::collections::HashMap;

use doir_syntax::{Form, Name, Source, Syntax, flag};

use crate::blocks::ExitId;
use crate::compiler::{Outcome, Seed, fail};
use crate::functions::Function;

use crate::loops::Turn;
use crate::types::Type;
use crate::value::{Content, Value};

/// What is visible at a point in the text: names, and the constructs that a jump can leave. A block
/// or a `defer` takes its own scope along to wherever it runs.
#[derive(Clone, Default)]
pub struct Scope {
    pub bindings: Vec<(Name, Value)>,
    /// Where a name that is not among the bindings is looked for.
    pub namespace: Option<NamespaceId>,
    pub function: Option<ExitId>,
    pub loops: Vec<Turn>,
}

impl Scope {
    pub fn of(namespace: NamespaceId) -> Scope {
        Scope { namespace: Some(namespace), ..Scope::default() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct NamespaceId(pub usize);

/// A file, a `namespace`, or the members of a type.
#[derive(Default)]
pub struct Namespace {
    pub syntax: Syntax,
    /// The name of the type whose members these are.
    pub name: Option<String>,
    pub outer: Scope,
    /// Fields and variants are not among them.
    statements: HashMap<Name, Syntax>,
    values: HashMap<Name, Value>,
    /// Each module that is flattened into this one, and whether it is exported again.
    flattened: Vec<(NamespaceId, bool)>,
}

impl Seed<'_> {
    /// Lists the statements of `syntax`, and evaluates none of them.
    pub fn open_namespace(&mut self, syntax: Syntax) -> NamespaceId {
        let mut namespace = Namespace { syntax, outer: self.scope.clone(), ..Namespace::default() };
        // Its functions have frames of their own, so they cannot reach values in this one.
        namespace.outer.bindings.retain(|(_, value)| value.is_known());
        for statement in self.operands(syntax) {
            let node = self.node(statement);
            if node.form == Form::Statement && !self.is_part(syntax, statement) {
                namespace.statements.insert(node.name, statement);
            }
        }
        self.namespaces.push(namespace);
        NamespaceId(self.namespaces.len() - 1)
    }

    /// The module that a call of `import` names.
    pub fn import(&mut self, call: Syntax) -> Outcome<NamespaceId> {
        let [path] = self.first_operands(call).map(|operand| self.node(operand));
        if path.form != Form::String {
            return self.outside_subset("an import of anything but a literal path");
        }
        let importer = self.tree().source(self.tree().span(call).source).host;
        let path = self.text(path.name);
        match self.input.load(importer, &path) {
            Some(source) => self.module(source),
            None => fail!(self, "there is no module `{path}`"),
        }
    }

    pub fn module(&mut self, source: Source) -> Outcome<NamespaceId> {
        if let Some(&module) = self.modules.get(&source) {
            return Ok(module);
        }
        let file = self.tree().source(source);
        if file.root.is_null() {
            fail!(self, "`{}` has syntax errors", self.text(file.path));
        }
        let module = self.within(Scope::default(), |seed| seed.open_namespace(file.root));
        self.modules.insert(source, module);
        for statement in self.operands(file.root) {
            let node = self.node(statement);
            if node.has(flag::FLATTENED) {
                let other = self.at(statement, |seed| seed.import(statement))?;
                self.namespaces[module.0].flattened.push((other, node.has(flag::EXPORTED)));
            }
        }
        Ok(module)
    }

    pub fn look_up(&mut self, name: Name) -> Outcome<Value> {
        self.find_name(name)?
            .ok_or_else(|| self.error(format!("unknown name `{}`", self.text(name))))
    }

    /// The meaning of `name` in the current scope, if it has one.
    pub fn find_name(&mut self, name: Name) -> Outcome<Option<Value>> {
        let mut scope = &self.scope;
        loop {
            if let Some((_, value)) = scope.bindings.iter().rfind(|binding| binding.0 == name) {
                return Ok(Some(value.clone()));
            }
            let Some(namespace) = scope.namespace else { break };
            if let Some(home) = self.find(namespace, name, true, &mut Vec::new()) {
                return self.declared(home, name).map(Some);
            }
            scope = &self.namespaces[namespace.0].outer;
        }
        match Type::named(&self.text(name)) {
            Some(primitive) => Ok(Some(Value::of_type(primitive))),
            None => self.prelude.map_or(Ok(None), |prelude| self.find_member(prelude, name)),
        }
    }

    /// The namespace that declares `name`: this one, or one that is flattened into it.
    fn find(
        &self,
        id: NamespaceId,
        name: Name,
        sees_private: bool,
        visited: &mut Vec<NamespaceId>,
    ) -> Option<NamespaceId> {
        if visited.contains(&id) {
            return None;
        }
        visited.push(id);
        let namespace = &self.namespaces[id.0];
        let statement = namespace.statements.get(&name);
        if statement.is_some_and(|&found| sees_private || self.node(found).has(flag::EXPORTED)) {
            return Some(id);
        }
        let mut visible = namespace.flattened.iter().filter(|other| sees_private || other.1);
        visible.find_map(|other| self.find(other.0, name, false, visited))
    }

    /// `namespace.name`, if there is one. Only a module hides what it does not export.
    pub fn find_member(&mut self, id: NamespaceId, name: Name) -> Outcome<Option<Value>> {
        let is_module = self.namespaces[id.0].outer.namespace.is_none();
        let home = self.find(id, name, !is_module, &mut Vec::new());
        home.map(|home| self.declared(home, name)).transpose()
    }

    fn declared(&mut self, home: NamespaceId, name: Name) -> Outcome<Value> {
        if let Some(value) = self.namespaces[home.0].values.get(&name) {
            return Ok(value.clone());
        }
        let statement = self.namespaces[home.0].statements[&name];
        if self.is_function(statement) {
            return Ok(Value::new(Type::FUNCTION, Content::Function(Function { statement, home })));
        }
        let value = self.apart(home, |seed| seed.at(statement, |seed| seed.evaluate(statement)))?;
        self.namespaces[home.0].values.insert(name, value.clone());
        Ok(value)
    }

    fn evaluate(&mut self, statement: Syntax) -> Outcome<Value> {
        let (node, value) = (self.node(statement), self.initial_value(statement)?);
        if node.has(flag::ALIAS) {
            return Ok(value);
        }
        let value = self.known(value)?;
        if !node.has(flag::VARIABLE) {
            return Ok(value);
        }
        let r#type = value.r#type;
        let address = self.data(&self.text(node.name), r#type, &[(0, value)])?;
        Ok(Value::new(r#type, Content::Place(address)))
    }

    pub fn is_function(&self, statement: Syntax) -> bool {
        let node = self.node(statement);
        self.node(node.r#type).form == Form::FunctionType
            && matches!(self.node(node.value).form, Form::Block | Form::None)
    }

    /// Gives a name to a declared type that has none yet.
    pub fn christen(&mut self, value: &Value, name: String) {
        if let Content::Type(r#type) = value.content
            && let Some(members) = r#type.members()
        {
            self.namespaces[members.0].name.get_or_insert(name);
        }
    }
}
