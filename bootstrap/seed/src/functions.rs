//! Functions. One that takes a block or `args: ...` is expanded in place, and a generic type is
//! evaluated. Any other has an instance, lowered later, for each list of compile-time arguments.

use std::collections::HashMap;

use doir_syntax::{Syntax, flag};
use mizu::{Signature, Symbol};

use crate::Error;
use crate::calls::Argument;
use crate::compiler::{Outcome, Seed, fail};
use crate::names::NamespaceId;
use crate::types::Type;
use crate::value::{Address, Content, Value};

/// A longer chain of instances, each first needed by the one before, is taken to be endless.
const CHAIN_LIMIT: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function {
    pub statement: Syntax,
    pub home: NamespaceId,
}

/// A function with its arguments, of which those that arrive at run time are `Content::Argument`.
type Key = (Function, Vec<Value>);

struct Pending {
    key: Key,
    symbol: Symbol,
    result: Type,
    depth: usize,
}

#[derive(Default)]
pub struct Instances {
    symbols: HashMap<Key, Symbol>,
    pending: Vec<Pending>,
    /// How long a chain led to the instance being lowered.
    depth: usize,
    generic_types: HashMap<Key, Value>,
}

impl Seed<'_> {
    /// The parameters and the result of `(a: A, b: B) -> R`.
    pub fn signature(&mut self, syntax: Syntax) -> Outcome<(&'static [Type], Type)> {
        let mut parameters = Vec::new();
        for parameter in self.operands(syntax) {
            let r#type = self.r#type(self.node(parameter).r#type)?;
            if !r#type.is_stored() || self.node(parameter).has(flag::KNOWN) {
                return self.outside_subset("a generic function as a value");
            }
            parameters.push(r#type);
        }
        Ok((parameters.leak(), self.type_or(self.node(syntax).r#type, Type::Void)?))
    }

    /// The code and the type of a function that is not generic.
    pub fn plain_instance(&mut self, function: Function) -> Outcome<(Symbol, Type)> {
        let written = self.node(function.statement).r#type;
        let (parameters, result) = self.apart(function.home, |seed| seed.signature(written))?;
        let arguments = parameters.iter().map(|&each| Value::new(each, Content::Argument));
        let symbol = self.instance((function, arguments.collect()), result)?;
        Ok((symbol, Type::Function(parameters, result.leak())))
    }

    pub fn call_function(&mut self, function: Function, given: Vec<Argument>) -> Outcome<Value> {
        let node = self.node(function.statement);
        let scope = self.bind_arguments(function, given)?;
        let written = self.node(node.r#type).r#type;
        let result = self.within(scope.clone(), |seed| seed.type_or(written, Type::Void))?;
        if scope.bindings.iter().any(|(_, value)| matches!(value.r#type, Type::BLOCK | Type::PACK))
        {
            return self.within(scope, |seed| seed.function_body(function, result));
        }
        let (mut key, mut passed) = ((function, Vec::new()), Vec::new());
        for (parameter, (_, value)) in self.parameters(function).into_iter().zip(scope.bindings) {
            if value.r#type.is_stored() && !self.node(parameter).has(flag::KNOWN) {
                key.1.push(Value::new(value.r#type, Content::Argument));
                passed.push(value);
            } else {
                key.1.push(self.known(value)?);
            }
        }
        let attributes = self.operands(function.statement);
        let has = |name: &str| attributes.iter().copied().find(|&each| self.head(each) == name);
        if has("system").is_some() {
            self.call_host(&self.text(node.name), &passed, result)
        } else if let Some(attribute) = has("primitive") {
            let [name] = self.first_operands(attribute);
            self.primitive(&self.head(name), &passed, result)
        } else if result == Type::TYPE {
            self.generic_type(key)
        } else {
            let symbol = self.instance(key, result)?;
            self.call_code(Address::of(symbol), &passed, result)
        }
    }

    /// Binds the parameters in the current scope, and gives the words that they took.
    fn receive_parameters(&mut self, (function, arguments): &Key) -> Signature {
        let mut words = Signature::default();
        for (parameter, argument) in self.parameters(*function).into_iter().zip(arguments) {
            let value = match argument.content {
                Content::Argument => self.receive_word(&mut words, argument.r#type),
                _ => argument.clone(),
            };
            self.scope.bindings.push((self.node(parameter).name, value));
        }
        words
    }

    /// Lowers a function's body here, with its parameters already in scope.
    fn function_body(&mut self, function: Function, result: Type) -> Outcome<Value> {
        self.at(function.statement, |seed| {
            let Some(body) = seed.node(function.statement).value.get() else {
                return seed.outside_subset("an external function");
            };
            let exit = seed.open_exit(Some(result));
            seed.scope.function = Some(exit);
            let value = seed.block(body, &[], Some(result))?;
            seed.leave(exit, value)?;
            Ok(seed.arrive(exit))
        })
    }

    fn generic_type(&mut self, key: Key) -> Outcome<Value> {
        if let Some(made) = self.instances.generic_types.get(&key) {
            return Ok(made.clone());
        }
        let made = self.apart(key.0.home, |seed| {
            seed.receive_parameters(&key);
            seed.function_body(key.0, Type::TYPE)
        })?;
        self.christen(&made, self.instance_name(&key));
        self.instances.generic_types.insert(key, made.clone());
        Ok(made)
    }

    /// A name for messages and stack traces, such as `List(u8).push`.
    fn instance_name(&self, (function, arguments): &Key) -> String {
        let owner = self.namespaces[function.home.0].name.as_ref();
        let owner = owner.map_or(String::new(), |owner| format!("{owner}."));
        let name = owner + &self.text(self.node(function.statement).name);
        let types = arguments.iter().filter_map(|argument| match argument.content {
            Content::Type(r#type) => Some(self.show(r#type)),
            _ => None,
        });
        let types = types.collect::<Vec<_>>().join(", ");
        if types.is_empty() { name } else { format!("{name}({types})") }
    }

    fn instance(&mut self, key: Key, result: Type) -> Outcome<Symbol> {
        if let Some(&symbol) = self.instances.symbols.get(&key) {
            return Ok(symbol);
        }
        let depth = self.instances.depth + 1;
        if depth > CHAIN_LIMIT {
            self.instances.pending.clear();
            fail!(self, "this call specialises functions without end");
        }
        let symbol = self.program.declare(&self.instance_name(&key));
        self.instances.symbols.insert(key.clone(), symbol);
        self.instances.pending.push(Pending { key, symbol, result, depth });
        Ok(symbol)
    }

    /// Lowers every instance that has been asked for, and those that they ask for.
    pub fn lower_instances(&mut self) -> Vec<Error> {
        let mut errors: Vec<Error> = Vec::new();
        while let Some(pending) = self.instances.pending.pop() {
            self.instances.depth = pending.depth;
            self.at = pending.key.0.statement;
            if let Err(error) = self.apart(pending.key.0.home, |seed| seed.lower_instance(&pending))
                && errors.iter().all(|earlier| earlier.at != error.at)
            {
                let name = self.program.name(pending.symbol);
                errors.push(Error { message: format!("{} (in `{name}`)", error.message), ..error });
            }
        }
        errors
    }

    fn lower_instance(&mut self, pending: &Pending) -> Outcome<()> {
        let (mut words, result) = (self.receive_parameters(&pending.key), pending.result);
        let home = result.is_aggregate().then(|| self.receive_word(&mut words, result));
        let value = self.function_body(pending.key.0, result)?;
        if let Some(home) = home {
            let address = self.locate(&home)?;
            self.write(address, &value)?;
        }
        self.finish_function(pending.symbol, &value)
    }
}
