//! Binds a call's arguments to a function's parameters, deducing those that are `deduced`.

use doir_syntax::{Builtin, Name, Syntax, flag};

use crate::calls::Argument;
use crate::compiler::{Outcome, Seed, fail};
use crate::functions::Function;
use crate::names::Scope;
use crate::types::Type;
use crate::value::{Content, Value};

impl Seed<'_> {
    pub fn parameters(&self, function: Function) -> Vec<Syntax> {
        self.operands(self.node(function.statement).r#type)
    }

    /// Evaluates the arguments as they are written, then the defaults of the other parameters.
    /// Gives the scope of the function's text, with one binding for each parameter, in their order.
    pub fn bind_arguments(&mut self, function: Function, given: Vec<Argument>) -> Outcome<Scope> {
        let parameters = self.parameters(function);
        let slots = self.match_arguments(&given, &parameters)?;
        let pairs: Vec<_> = slots.iter().copied().zip(given).collect();
        let nodes: Vec<_> = parameters.iter().map(|&parameter| self.node(parameter)).collect();
        let mut scope = Scope::of(function.home);
        // A parameter has no name until it has a value, so it hides nothing from those before it.
        scope.bindings.resize(nodes.len(), (Name::NULL, Value::VOID));
        for (node, binding) in nodes.iter().zip(&mut scope.bindings) {
            if node.has(flag::DEDUCED) {
                let patterns = pairs.iter().map(|(slot, argument)| (nodes[*slot].r#type, argument));
                *binding = (node.name, Value::of_type(self.deduce(node.name, patterns)?));
            } else if node.has(flag::VARIADIC) {
                *binding = (node.name, Value::new(Type::PACK, Content::Pack(Vec::new())));
            }
        }
        for (slot, argument) in pairs {
            if let Content::Pack(values) = &mut scope.bindings[slot].1.content {
                values.push(self.argument(argument, None)?);
            } else {
                let r#type = self.within(scope.clone(), |seed| seed.r#type(nodes[slot].r#type))?;
                scope.bindings[slot] = (nodes[slot].name, self.argument(argument, Some(r#type))?);
            }
        }
        for (slot, node) in nodes.iter().enumerate() {
            if !slots.contains(&slot) && !node.has(flag::DEDUCED | flag::VARIADIC) {
                let default =
                    self.within(scope.clone(), |seed| seed.initial_value(parameters[slot]));
                scope.bindings[slot] = (node.name, default?);
            }
        }
        Ok(scope)
    }

    /// Finds the type `name` from an argument whose parameter's type mentions it. No argument is
    /// run yet. A literal comes last, so that it follows an argument with a type of its own.
    fn deduce<'a>(
        &mut self,
        name: Name,
        patterns: impl Iterator<Item = (Syntax, &'a Argument)>,
    ) -> Outcome<Type> {
        let mentions = |&(pattern, _): &(Syntax, _)| {
            let [inner] = self.first_operands(pattern);
            self.node(inner.get().unwrap_or(pattern)).name == name
        };
        let is_literal = |&(_, argument): &(_, &Argument)| match *argument {
            Argument::Written(syntax) => self.is_flexible(self.unnamed(syntax)),
            Argument::Ready(_) => false,
        };
        let (pattern, found) = match patterns.filter(mentions).min_by_key(is_literal) {
            Some((pattern, Argument::Ready(value))) => (pattern, value.r#type),
            Some((pattern, &Argument::Written(it))) => (pattern, self.type_of(self.unnamed(it))?),
            None => (Syntax::NULL, Type::Void),
        };
        match (self.node(pattern).builtin, found) {
            _ if self.node(pattern).name == name => Ok(found),
            (Builtin::PointerType, Type::Pointer(&inner)) => Ok(inner),
            (Builtin::SliceType, Type::Slice(&inner) | Type::Array(_, &inner)) => Ok(inner),
            _ => fail!(self, "the seed cannot deduce `{}`", self.text(name)),
        }
    }
}
