//! Functions. A call expands one in place, evaluates a generic type, or asks for an instance, which
//! is lowered later, once for each distinct list of compile-time arguments.

use std::collections::HashMap;

use doir_syntax::{Name, Syntax, flag};
use mizu::Symbol;

use crate::assemble::Assembly;
use crate::calls::Argument;
use crate::code::{Step, Word};
use crate::compiler::{Outcome, Progress, Seed, fail};
use crate::expressions::Want;
use crate::parameters::Bound;
use crate::scope::{Caller, Construct, Scope, Target};
use crate::types::{Kind, Type};
use crate::value::{Content, Value};

/// A longer chain of instances, each first needed by the one before, is taken to be endless.
const CHAIN_LIMIT: usize = 1000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FunctionId(usize);

/// A function with the compile-time part of each of its arguments.
type Key = (FunctionId, Vec<Value>);

struct Pending {
    key: Key,
    symbol: Symbol,
    result: Type,
    first_call: Syntax,
    depth: usize,
}

#[derive(Default)]
pub struct Functions {
    /// Each function's statement, and the scope of its text.
    declarations: Vec<(Syntax, Scope)>,
    instances: HashMap<Key, Symbol>,
    pending: Vec<Pending>,
    /// How long a chain led to the instance being lowered.
    depth: usize,
    generic_types: HashMap<Key, Progress<Value>>,
    /// The calls that gave each generic type.
    origins: HashMap<Type, Vec<Key>>,
}

impl Seed<'_> {
    pub fn declare_function(&mut self, statement: Syntax) -> Value {
        self.functions.declarations.push((statement, self.scope.clone()));
        let function = FunctionId(self.functions.declarations.len() - 1);
        Value::new(Type::FUNCTION, Content::Function(function))
    }

    fn statement_of(&self, function: FunctionId) -> Syntax {
        self.functions.declarations[function.0].0
    }

    pub fn scope_of(&self, function: FunctionId) -> Scope {
        self.functions.declarations[function.0].1.clone()
    }

    pub fn parameters(&self, function: FunctionId) -> Vec<Syntax> {
        self.operands(self.node(self.statement_of(function)).r#type)
    }

    pub fn function_name(&self, function: FunctionId) -> String {
        let name = self.text(self.node(self.statement_of(function)).name);
        match self.scope_of(function).namespace.and_then(|id| self.namespaces[id.0].owner) {
            Some(owner) => format!("{}.{name}", self.types.show(owner)),
            None => name,
        }
    }

    /// The type `(a: A, b: B) -> R`.
    pub fn function_type(&mut self, syntax: Syntax) -> Outcome<Type> {
        let mut parameters = Vec::new();
        for parameter in self.operands(syntax) {
            let node = self.node(parameter);
            let is_plain = !node.has(flag::KNOWN | flag::DEDUCED | flag::VARIADIC);
            let r#type = if is_plain { self.r#type(node.r#type)? } else { Type::PACK };
            if self.types.is_static(r#type) {
                let message = "a generic function as a value";
                return Err(self.at(parameter, |seed| seed.outside_subset(message)));
            }
            parameters.push(r#type);
        }
        let result = self.result_type(syntax)?;
        Ok(self.types.intern(Kind::Function(parameters.into(), result)))
    }

    fn result_type(&mut self, function_type: Syntax) -> Outcome<Type> {
        let node = self.node(function_type);
        if node.has(flag::VARIADIC) {
            return Err(self.outside_subset("C's `...`"));
        }
        node.r#type.get().map_or(Ok(Type::VOID), |result| self.r#type(result))
    }

    /// The type of a function that is not generic.
    pub fn signature(&mut self, function: FunctionId) -> Outcome<Type> {
        let written = self.node(self.statement_of(function)).r#type;
        self.within(self.scope_of(function), |seed| seed.function_type(written))
    }

    /// `&function`.
    pub fn function_pointer(&mut self, function: FunctionId) -> Outcome<Value> {
        let signature = self.signature(function)?;
        let symbol = self.plain_instance(function)?;
        Ok(self.pointer_to(symbol.into(), signature))
    }

    /// The code of a function that is not generic.
    pub fn plain_instance(&mut self, function: FunctionId) -> Outcome<Symbol> {
        let signature = self.signature(function)?;
        let Kind::Function(parameters, result) = self.types.kind(signature) else {
            fail!(self, "expected a function");
        };
        let outlines = parameters.iter().map(|&each| Value::new(each, Content::Argument));
        self.instance((function, outlines.collect()), result)
    }

    pub fn call_function(
        &mut self,
        function: FunctionId,
        arguments: Vec<Argument>,
    ) -> Outcome<Value> {
        let statement = self.statement_of(function);
        let node = self.node(statement);
        let bound = self.bind_arguments(function, arguments)?;
        let result = self.within(bound.scope.clone(), |seed| seed.result_type(node.r#type))?;
        if bound.values.iter().any(|(_, value)| holds_block(value)) {
            return self.expand(function, bound, result);
        }
        let mut passed = Vec::new();
        let outlines = bound.values.iter().map(|(parameter, value)| {
            match self.node(*parameter).has(flag::KNOWN | flag::DEDUCED) {
                true => value.clone(),
                false => self.outline(value, &mut passed),
            }
        });
        let key = (function, outlines.collect());
        if self.attribute(statement, "system").is_some() {
            self.call_host(&self.text(node.name), &passed, result)
        } else if let Some(attribute) = self.attribute(statement, "primitive") {
            let [operation] = self.first_operands(attribute);
            self.primitive(&self.text(self.node(operation).name), &passed, result)
        } else if self.types.is_static(result) {
            self.generic_type(key, result)
        } else {
            let symbol = self.instance(key, result)?;
            self.call_code(symbol.into(), &passed, result)
        }
    }

    /// What an instance knows of an argument. The rest is added to `passed`.
    fn outline(&self, value: &Value, passed: &mut Vec<Value>) -> Value {
        if let Content::Pack(values) = &value.content {
            let outlines = values.iter().map(|each| self.outline(each, passed));
            return Value::new(Type::PACK, Content::Pack(outlines.collect()));
        }
        if self.carrier(value.r#type).is_none() {
            return value.clone();
        }
        passed.push(value.clone());
        Value::new(value.r#type, Content::Argument)
    }

    /// The inverse of `outline`: gives each run-time argument a temporary, added to `words`.
    fn receive(&mut self, outline: &Value, words: &mut Vec<Word>) -> Value {
        match (&outline.content, self.carrier(outline.r#type)) {
            (Content::Pack(outlines), _) => {
                let values = outlines.iter().map(|each| self.receive(each, words));
                Value::new(Type::PACK, Content::Pack(values.collect()))
            }
            (Content::Argument, Some(scalar)) => {
                let temporary = self.body.code.temporary();
                words.push((temporary, scalar));
                self.held_in(temporary, outline.r#type)
            }
            (Content::Argument, None) => Value::VOID,
            _ => outline.clone(),
        }
    }

    /// Binds the parameters in the current scope, from a key.
    fn receive_parameters(&mut self, (function, outlines): &Key, words: &mut Vec<Word>) {
        for (parameter, outline) in self.parameters(*function).into_iter().zip(outlines) {
            let value = self.receive(outline, words);
            self.bind(self.node(parameter).name, Ok(value));
        }
    }

    /// Lowers a function's body here, with its parameters already in scope.
    fn function_body(&mut self, function: FunctionId, result: Type) -> Outcome<Value> {
        let statement = self.statement_of(function);
        let Some(body) = self.node(statement).value.get() else {
            fail!(self, "`{}` has no body", self.function_name(function));
        };
        let exit = self.open_exit(Want::Type(result));
        self.scope.targets.push(Target { construct: Construct::Function, label: Name::NULL, exit });
        self.at(statement, |seed| {
            let value = seed.block(body, &[], Want::Type(result));
            let value = value.and_then(|value| seed.coerce(value, result));
            seed.close_exit(exit, value)
        })
    }

    /// Replaces a call of a function that takes a block by the function's body.
    fn expand(&mut self, function: FunctionId, bound: Bound, result: Type) -> Outcome<Value> {
        if self.scope.callers.iter().any(|caller| caller.function == function) {
            fail!(self, "a function that takes a block cannot recurse: take a function instead");
        }
        self.within(bound.scope, |seed| {
            // A constant argument is not known inside, any more than in a function that is called.
            for (parameter, value) in bound.values {
                let node = seed.node(parameter);
                if !node.has(flag::KNOWN | flag::DEDUCED)
                    && matches!(value.content, Content::Bits(_))
                {
                    let temporary = seed.temporary(&value);
                    seed.bind(node.name, Ok(seed.held_in(temporary, value.r#type)));
                }
            }
            seed.function_body(function, result)
        })
    }

    /// The scope in which a function's body starts when it is not expanded in place.
    fn fresh_scope(&self, (function, outlines): &Key, at: Syntax) -> Scope {
        let mut scope = self.scope_of(*function);
        let is_generic = outlines.iter().any(|outline| outline.content != Content::Argument);
        scope.callers.push(Caller { function: *function, at, is_generic });
        scope
    }

    fn generic_type(&mut self, key: Key, result: Type) -> Outcome<Value> {
        let name = self.instance_name(&key);
        match self.functions.generic_types.get(&key) {
            Some(Progress::Done(value)) => return value.clone(),
            Some(Progress::Started) => fail!(self, "`{name}` depends on itself"),
            None => self.functions.generic_types.insert(key.clone(), Progress::Started),
        };
        let value = self.apart(self.fresh_scope(&key, self.at), |seed| {
            seed.receive_parameters(&key, &mut Vec::new());
            seed.known(|seed| seed.function_body(key.0, result))
        });
        if let Ok(Value { content: Content::Type(made), .. }) = value {
            self.types.christen(made, name);
            self.functions.origins.entry(made).or_default().push(key.clone());
        }
        self.functions.generic_types.insert(key, Progress::Done(value.clone()));
        value
    }

    /// The arguments for which `generic` gives `type`; none if it does not.
    pub fn generic_arguments(&self, r#type: Type, generic: &Value) -> Vec<Value> {
        let mut origins = self.functions.origins.get(&r#type).into_iter().flatten();
        let origin = origins.find(|key| generic.content == Content::Function(key.0));
        origin.map(|key| key.1.clone()).unwrap_or_default()
    }

    fn instance_name(&self, (function, outlines): &Key) -> String {
        let shown = outlines.iter().filter_map(|outline| match outline.content {
            Content::Type(r#type) => Some(self.types.show(r#type)),
            Content::Bits(bits) => Some(self.scalar(outline.r#type).integer(bits).to_string()),
            Content::Function(function) => Some(self.function_name(function)),
            _ => None,
        });
        match shown.collect::<Vec<_>>().join(", ") {
            arguments if arguments.is_empty() => self.function_name(*function),
            arguments => format!("{}({arguments})", self.function_name(*function)),
        }
    }

    fn instance(&mut self, key: Key, result: Type) -> Outcome<Symbol> {
        if let Some(&symbol) = self.functions.instances.get(&key) {
            return Ok(symbol);
        }
        let depth = self.functions.depth + 1;
        if depth > CHAIN_LIMIT {
            self.functions.pending.clear();
            fail!(self, "this call specialises functions without end");
        }
        let symbol = self.output.program.declare(&self.instance_name(&key));
        self.functions.instances.insert(key.clone(), symbol);
        self.functions.pending.push(Pending { key, symbol, result, first_call: self.at, depth });
        Ok(symbol)
    }

    /// Lowers every instance that has been asked for, and those that they ask for.
    pub fn lower_instances(&mut self) {
        while let Some(pending) = self.functions.pending.pop() {
            self.functions.depth = pending.depth;
            self.at = self.statement_of(pending.key.0);
            let scope = self.fresh_scope(&pending.key, pending.first_call);
            // A failure has been reported, and the other functions may hold more errors.
            self.apart(scope, |seed| seed.lower_instance(&pending)).ok();
        }
    }

    fn lower_instance(
        &mut self,
        &Pending { ref key, symbol, result, .. }: &Pending,
    ) -> Outcome<()> {
        let mut words = Vec::new();
        let is_indirect = self.types.is_aggregate(result);
        let home =
            is_indirect.then(|| self.receive(&Value::new(result, Content::Argument), &mut words));
        self.receive_parameters(key, &mut words);
        self.emit(Step::Enter(words));
        let value = self.function_body(key.0, result)?;
        if let Some(home) = home {
            let address = self.locate(&home)?;
            self.write(address, &value)?;
        }
        let word = self.types.scalar(result).map(|scalar| (self.temporary(&value), scalar));
        self.emit(Step::Return(word));
        let Some(assembly) = Assembly::of(&self.body.code) else {
            fail!(self, "this function has too many values alive at once for the seed");
        };
        self.output.function(symbol, &assembly);
        self.output.refusal.take().map_or(Ok(()), |refusal| Err(self.report(refusal.to_string())))
    }
}

fn holds_block(value: &Value) -> bool {
    match &value.content {
        Content::Pack(values) => values.iter().any(holds_block),
        content => matches!(content, Content::Block(_)),
    }
}
