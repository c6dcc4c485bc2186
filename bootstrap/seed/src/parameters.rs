//! Binds a call's arguments to a function's parameters, deducing those that are `deduced`.

use doir_syntax::{Builtin, Form, Name, Syntax, flag};

use crate::calls::{Argument, Operand};
use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::functions::FunctionId;
use crate::scope::{Binding, Caller, Scope};
use crate::types::{Kind, Type};
use crate::value::{Content, Value};

/// The parameters of one call, as they get their values.
pub struct Bound {
    /// The scope of the function's text, with the parameters so far.
    pub scope: Scope,
    /// Each parameter's statement and its value, in the order of their declaration.
    pub values: Vec<(Syntax, Value)>,
}

impl Seed<'_> {
    /// The parameters for which a call gives arguments.
    pub fn given_parameters(&self, function: FunctionId) -> Vec<Syntax> {
        let mut parameters = self.parameters(function);
        parameters.retain(|&parameter| !self.node(parameter).has(flag::DEDUCED));
        parameters
    }

    /// Evaluates the arguments as they are written, then the defaults of the other parameters.
    pub fn bind_arguments(
        &mut self,
        function: FunctionId,
        arguments: Vec<Argument>,
    ) -> Outcome<Bound> {
        let all = self.parameters(function);
        let mut parameters = self.given_parameters(function);
        let names: Vec<_> = parameters.iter().map(|&each| self.node(each).name).collect();
        let has_rest = parameters.last().is_some_and(|&last| self.node(last).has(flag::VARIADIC));
        let slots = self.match_arguments(&arguments, &names, has_rest)?;
        let pairs: Vec<_> = slots.iter().map(|&slot| parameters[slot]).zip(arguments).collect();

        let mut bound = Bound { scope: self.scope_of(function), values: Vec::new() };
        bound.scope.callers = self.scope.callers.clone();
        bound.scope.callers.push(Caller { function, at: self.at, is_generic: true });
        self.deduce(&all, &pairs, &mut bound)?;
        let (rest, mut pack) = (parameters.pop_if(|_| has_rest), Vec::new());
        for (parameter, argument) in pairs {
            match Some(parameter) == rest {
                true => pack.push(self.free_argument(argument)?),
                false => self.bind_parameter(parameter, Some(argument), &mut bound)?,
            }
        }
        for (slot, &parameter) in parameters.iter().enumerate() {
            if !slots.contains(&slot) {
                self.bind_parameter(parameter, None, &mut bound)?;
            }
        }
        if let Some(rest) = rest {
            self.give(rest, Value::new(Type::PACK, Content::Pack(pack.into())), &mut bound);
        }
        bound.values.sort_by_key(|(parameter, _)| all.iter().position(|each| each == parameter));
        Ok(bound)
    }

    fn give(&self, parameter: Syntax, value: Value, bound: &mut Bound) {
        let (name, body) = (self.node(parameter).name, self.body.serial);
        bound.scope.bindings.push(Binding { name, value: Ok(value.clone()), body });
        bound.values.push((parameter, value));
    }

    fn bind_parameter(
        &mut self,
        parameter: Syntax,
        argument: Option<Argument>,
        bound: &mut Bound,
    ) -> Outcome<()> {
        let node = self.node(parameter);
        self.check_attributes(parameter)?;
        let r#type = self.within(bound.scope.clone(), |seed| seed.r#type(node.r#type))?;
        let evaluate = |seed: &mut Self| match (argument, node.value.get()) {
            (Some(argument), _) => seed.argument(argument, r#type),
            (None, Some(default)) => {
                seed.within(bound.scope.clone(), |seed| seed.check(default, r#type))
            }
            (None, None) => fail!(seed, "the argument `{}` is missing", seed.text(node.name)),
        };
        let value = if node.has(flag::KNOWN) { self.known(evaluate)? } else { evaluate(self)? };
        self.give(parameter, value, bound);
        Ok(())
    }

    /// Finds each `deduced` parameter from the types of the arguments, which are not run yet.
    /// Literals come last, so that they follow the arguments that have types of their own.
    fn deduce(
        &mut self,
        parameters: &[Syntax],
        pairs: &[(Syntax, Argument)],
        bound: &mut Bound,
    ) -> Outcome<()> {
        let mut open: Vec<_> = parameters.to_vec();
        open.retain(|&parameter| self.node(parameter).has(flag::DEDUCED));
        if open.is_empty() {
            return Ok(());
        }
        let mut pairs = pairs.to_vec();
        pairs.sort_by_key(|(_, argument)| {
            matches!(argument.source, Operand::Written(syntax) if self.is_flexible(syntax))
        });
        for (parameter, argument) in pairs {
            let pattern = self.node(parameter).r#type;
            if open.iter().any(|&each| self.mentions(pattern, self.node(each).name)) {
                let value = self.rehearse(|seed| seed.free_argument(argument))?;
                let found = Value::of_type(self.apparent_type(&value)?);
                self.unify(pattern, found, &mut open, bound)?;
            }
        }
        match open.first() {
            Some(&left) => fail!(self, "`{}` cannot be deduced", self.text(self.node(left).name)),
            None => Ok(()),
        }
    }

    fn mentions(&self, pattern: Syntax, name: Name) -> bool {
        let node = self.node(pattern);
        let mut parts = self.operands(pattern).into_iter().chain(node.r#type.get());
        node.form == Form::Reference && node.name == name
            || parts.any(|part| self.mentions(part, name))
    }

    /// Gives values to the `open` parameters in `pattern`. A mismatch is left for the conversion
    /// of the argument to report.
    fn unify(
        &mut self,
        pattern: Syntax,
        found: Value,
        open: &mut Vec<Syntax>,
        bound: &mut Bound,
    ) -> Outcome<()> {
        let node = self.node(pattern);
        if node.form == Form::Reference {
            if let Some(index) = open.iter().position(|&each| self.node(each).name == node.name) {
                self.give(open.remove(index), found, bound);
            }
            return Ok(());
        }
        let Content::Type(found) = found.content else { return Ok(()) };
        let mut patterns = self.operands(pattern);
        let parts = match (node.builtin, self.types.kind(found)) {
            (Builtin::PointerType, Kind::Pointer(inner))
            | (Builtin::SliceType, Kind::Slice(inner) | Kind::Array(_, inner)) => {
                vec![Value::of_type(inner)]
            }
            (Builtin::ArrayType, Kind::Array(length, element)) => {
                vec![Value::word(length), Value::of_type(element)]
            }
            (_, Kind::Function(parameters, result)) if node.form == Form::FunctionType => {
                patterns.iter_mut().for_each(|each| *each = self.node(*each).r#type);
                patterns.push(node.r#type);
                parameters.iter().chain([&result]).map(|&each| Value::of_type(each)).collect()
            }
            (Builtin::None, _) if node.form == Form::Call => {
                let scope = bound.scope.clone();
                let generic = self.within(scope, |seed| seed.value(node.value, Want::Anything))?;
                self.generic_arguments(found, &generic)
            }
            _ => Vec::new(),
        };
        let mut pairs = patterns.into_iter().zip(parts);
        pairs.try_for_each(|(pattern, part)| self.unify(pattern, part, open, bound))
    }
}
