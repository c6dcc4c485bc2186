//! Namespaces and modules: finding a name, and evaluating its declaration on first use.

use std::collections::HashMap;

use doir_syntax::{Form, Name, Source, Syntax, flag};

use crate::compiler::{Failed, Outcome, Progress, Seed, fail};
use crate::expressions::Want;
use crate::intrinsics::Intrinsic;
use crate::scope::{Binding, Scope};
use crate::types::Type;
use crate::value::{Content, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NamespaceId(pub usize);

/// A file, a `namespace`, or the members of a type.
pub struct Namespace {
    pub syntax: Syntax,
    /// The type whose members these are.
    pub owner: Option<Type>,
    outer: Scope,
    /// Fields and variants are not among them.
    statements: HashMap<Name, Syntax>,
    values: HashMap<Name, Progress<Value>>,
    /// Each module that is flattened into this one, and whether it is exported again.
    flattened: Vec<(NamespaceId, bool)>,
}

/// The attributes that a declaration in the subset may have.
const ATTRIBUTES: [&str; 7] =
    ["frozen_as_zero", "inline", "no_inline", "primitive", "symbol", "system", "test"];

impl Seed<'_> {
    /// Lists the statements of `syntax`, and evaluates none of them.
    pub fn open_namespace(&mut self, syntax: Syntax, outer: Scope) -> NamespaceId {
        let is_record = self.node(syntax).form == Form::Record;
        let mut statements = HashMap::new();
        for statement in self.operands(syntax) {
            let node = self.node(statement);
            let is_part = node.has(flag::VARIANT) || is_record && self.is_field(statement);
            if node.form != Form::Statement || node.name.is_null() || is_part {
                continue;
            }
            if statements.insert(node.name, statement).is_some() {
                self.at(statement, |seed| seed.report_duplicate(node.name));
            }
        }
        let (values, flattened) = Default::default();
        self.namespaces.push(Namespace {
            syntax,
            owner: None,
            outer,
            statements,
            values,
            flattened,
        });
        NamespaceId(self.namespaces.len() - 1)
    }

    pub fn report_duplicate(&mut self, name: Name) -> Failed {
        self.report(format!("`{}` is declared twice", self.text(name)))
    }

    pub fn import(&mut self, path: &str) -> Outcome<NamespaceId> {
        let importer = self.file_of(self.at);
        match (self.load)(self.store, importer, path) {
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
        let module = self.open_namespace(file.root, Scope::default());
        self.modules.insert(source, module);
        for statement in self.operands(file.root) {
            let node = self.node(statement);
            if node.has(flag::FLATTENED)
                && let Ok(other) = self.at(statement, |seed| seed.flattened_module(statement))
            {
                self.namespaces[module.0].flattened.push((other, node.has(flag::EXPORTED)));
            }
        }
        Ok(module)
    }

    fn flattened_module(&mut self, call: Syntax) -> Outcome<NamespaceId> {
        let callee = self.node(self.node(call).value);
        let [path] = self.first_operands(call).map(|operand| self.node(operand));
        if self.text(callee.name) != "import" || path.form != Form::String {
            return Err(self.outside_subset("`flatten` of anything but `import(\"path\")`"));
        }
        self.import(&self.text(path.name))
    }

    pub fn outside_subset(&mut self, what: &str) -> Failed {
        self.report(format!("{what} is outside the bootstrap subset"))
    }

    pub fn bind(&mut self, name: Name, value: Outcome<Value>) {
        self.scope.bindings.push(Binding { name, value, body: self.body.serial });
    }

    /// The meaning of `name` in the current scope.
    pub fn look_up(&mut self, name: Name) -> Outcome<Value> {
        let text = self.text(name);
        let mut scope = self.scope.clone();
        loop {
            if let Some(binding) = scope.bindings.iter().find(|binding| binding.name == name) {
                let value = binding.value.clone()?;
                if binding.body != self.body.serial && !value.is_known() {
                    return Err(self.outside_subset(&format!("capturing `{text}`")));
                }
                return Ok(value);
            }
            let Some(namespace) = scope.namespace else { break };
            if let Some(home) = self.find(namespace, name, true, &mut Vec::new()) {
                return self.declared(home, name);
            }
            match &self.namespaces[namespace.0] {
                Namespace { owner: Some(owner), .. } if text == "Self" => {
                    return Ok(Value::of_type(*owner));
                }
                Namespace { outer, .. } => scope = outer.clone(),
            }
        }
        if let Some(primitive) = Type::named(&text) {
            return Ok(Value::of_type(primitive));
        }
        if let Some(intrinsic) = Intrinsic::named(&text) {
            return Ok(Value::new(Type::FUNCTION, Content::Intrinsic(intrinsic)));
        }
        match self.prelude.and_then(|prelude| self.find(prelude, name, false, &mut Vec::new())) {
            Some(home) => self.declared(home, name),
            None => fail!(self, "unknown name `{text}`"),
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

    /// `namespace.name`. What is not exported can be reached only from its own file.
    pub fn namespace_member(&mut self, id: NamespaceId, name: Name) -> Outcome<Value> {
        let file = self.file_of(self.namespaces[id.0].syntax);
        if let Some(home) = self.find(id, name, file == self.file_of(self.at), &mut Vec::new()) {
            return self.declared(home, name);
        }
        let (text, path) = (self.text(name), self.text(self.tree().source(file).path));
        match self.namespaces[id.0].statements.contains_key(&name) {
            true => fail!(self, "`{text}` is not exported from {path}"),
            false => fail!(self, "there is no `{text}` in this namespace of {path}"),
        }
    }

    /// The method or constant of a type that has this name.
    pub fn type_member(&mut self, owner: Type, name: Name) -> Outcome<Option<Value>> {
        let members = self.types.members(owner);
        let home = members.filter(|id| self.namespaces[id.0].statements.contains_key(&name));
        home.map(|id| self.declared(id, name)).transpose()
    }

    fn declared(&mut self, id: NamespaceId, name: Name) -> Outcome<Value> {
        let namespace = &mut self.namespaces[id.0];
        match namespace.values.get(&name) {
            Some(Progress::Done(value)) => return value.clone(),
            Some(Progress::Started) => fail!(self, "`{}` depends on itself", self.text(name)),
            None => namespace.values.insert(name, Progress::Started),
        };
        let statement = namespace.statements[&name];
        let value =
            self.apart(Scope::of(id), |seed| seed.at(statement, |seed| seed.evaluate(statement)));
        self.namespaces[id.0].values.insert(name, Progress::Done(value.clone()));
        value
    }

    fn evaluate(&mut self, statement: Syntax) -> Outcome<Value> {
        self.check_attributes(statement)?;
        let node = self.node(statement);
        if self.is_function(statement) {
            return Ok(self.declare_function(statement));
        }
        if node.has(flag::ALIAS) {
            return self.expression(node.value, Want::Anything);
        }
        let value = self.known(|seed| seed.initial_value(statement))?;
        if !node.has(flag::VARIABLE) {
            return Ok(value);
        }
        let image = self.image_of(&value)?;
        let symbol = self.output.variable(&self.text(node.name), &image);
        Ok(Value::new(value.r#type, Content::Place(symbol.into())))
    }

    pub fn is_function(&self, statement: Syntax) -> bool {
        let node = self.node(statement);
        self.node(node.r#type).form == Form::FunctionType
            && matches!(self.node(node.value).form, Form::Block | Form::None)
    }

    pub fn check_attributes(&mut self, statement: Syntax) -> Outcome<()> {
        for attribute in self.operands(statement) {
            let name = self.attribute_name(attribute);
            if !ATTRIBUTES.contains(&name.as_str()) {
                return Err(self.at(attribute, |seed| seed.outside_subset(&format!("`@{name}`"))));
            }
        }
        Ok(())
    }

    pub fn attribute(&self, statement: Syntax, name: &str) -> Option<Syntax> {
        self.operands(statement).into_iter().find(|&each| self.attribute_name(each) == name)
    }

    fn attribute_name(&self, attribute: Syntax) -> String {
        let node = self.node(attribute);
        self.text(if node.form == Form::Call { self.node(node.value).name } else { node.name })
    }
}
