//! Functions. One that takes a block or `args: ...` is expanded in place, and a generic type is
//! evaluated. Any other has an instance, lowered later, for each list of compile-time arguments.

use crate::*;

/// A longer chain of instances, each first needed by the one before, is taken to be endless.
const CHAIN_LIMIT: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Function {
    pub statement: Ast,
    pub home: Namespace,
}

impl Function {
    pub fn parameters(self) -> &'static [Ast] {
        self.statement.r#type.operands
    }
}

/// A function with its arguments, of which those that arrive at run time are `Content::Argument`.
type Key = (Function, &'static [Value]);

#[derive(Default)]
pub struct Instances {
    symbols: HashMap<Key, Symbol>,
    /// Those still to be lowered, each with its result and the length of the chain that led to it.
    pending: Vec<(Key, Type, usize)>,
    /// How long a chain led to the instance being lowered.
    depth: usize,
    generic_types: HashMap<Key, Value>,
}

/// A name for messages and stack traces, such as `List(u8).push`.
fn name_of((function, arguments): Key) -> String {
    let owner = function.home.name.get().map_or(String::new(), |owner| format!("{owner}."));
    let types = arguments.iter().filter_map(|argument| match argument.content {
        Content::Type(r#type) => Some(r#type.to_string()),
        _ => None,
    });
    let (name, types) = (owner + function.statement.name, Vec::from_iter(types).join(", "));
    if types.is_empty() { name } else { format!("{name}({types})") }
}

impl Seed<'_> {
    /// The type `(a: A, b: B) -> R`.
    pub fn signature(&mut self, ast: Ast) -> Outcome<Type> {
        let mut parameters = Vec::new();
        for parameter in ast.operands {
            let r#type = parameters.push_mut(self.r#type(parameter.r#type)?);
            if !r#type.is_stored() || parameter.has(flag::KNOWN) {
                return self.outside_subset("a generic function as a value");
            }
        }
        Ok(Type::Function(parameters.leak(), leak(self.type_or(ast.r#type, Type::Void)?)))
    }

    /// The code and the type of a function that is not generic.
    pub fn plain_instance(&mut self, function: Function) -> Outcome<(Symbol, Type)> {
        let r#type = self.apart(function.home, |seed| seed.signature(function.statement.r#type))?;
        let Type::Function(parameters, &result) = r#type else { unreachable!("it is a signature") };
        let arguments = Vec::from_iter(parameters.iter().map(|it| it.with(Content::Argument)));
        Ok((self.instance((function, arguments.leak()), result)?, r#type))
    }

    pub fn call_function(&mut self, function: Function, given: Arguments) -> Outcome {
        let ((mut values, scope), statement) = (self.bind(function, given)?, function.statement);
        let result = self.within(scope, |it| it.type_or(statement.r#type.r#type, Type::Void))?;
        if values.iter().any(|value| matches!(value.content, Content::Block(_) | Content::Pack(_)))
        {
            return self.within(scope, |seed| seed.function_body(function, result));
        }
        let mut passed = Vec::new();
        for (parameter, value) in function.parameters().iter().zip(&mut values) {
            if value.r#type.is_stored() && !parameter.has(flag::KNOWN) {
                passed.push(replace(value, value.r#type.with(Content::Argument)));
            } else {
                self.known(*value)?;
            }
        }
        let key = (function, &*values.leak());
        if statement.operands.iter().any(|attribute| attribute.name == "system") {
            self.call_host(statement.name, &passed, result)
        } else if let Some(it) = statement.operands.iter().find(|it| it.value.name == "primitive") {
            self.primitive(it.operand(0).name, &passed, result)
        } else if let Some(it) = statement.operands.iter().find(|it| it.value.name == "extern") {
            self.call_c(it, passed, result)
        } else if result == Type::TYPE {
            self.generic_type(key)
        } else {
            let symbol = self.instance(key, result)?;
            self.call_code(Address::of(symbol), passed, result)
        }
    }

    /// Binds the parameters in the current scope, and gives the number of words that they took.
    fn receive_parameters(&mut self, (function, arguments): Key) -> usize {
        let mut words = 0;
        for (parameter, mut value) in function.parameters().iter().zip(arguments.iter().copied()) {
            if value.content == Content::Argument {
                value = self.receive_word(words, value.r#type);
                words += 1;
            }
            self.scope = self.scope.with(parameter.name, value);
        }
        words
    }

    /// Lowers a function's body here, with its parameters already in scope.
    fn function_body(&mut self, Function { statement, .. }: Function, result: Type) -> Outcome {
        let want = Some(result);
        self.at(statement, |seed| match statement.value.get() {
            Some(body) => seed.with_exit((Return, ""), want, |seed, _| seed.block(body, &[], want)),
            None => seed.outside_subset("an external function"),
        })
    }

    fn generic_type(&mut self, key: Key) -> Outcome {
        if let Some(&made) = self.instances.generic_types.get(&key) {
            return Ok(made);
        }
        let made = self.apart(key.0.home, |seed| {
            seed.receive_parameters(key);
            seed.function_body(key.0, Type::TYPE)
        })?;
        made.christen(|| name_of(key));
        Ok(*self.instances.generic_types.entry(key).or_insert(made))
    }

    fn instance(&mut self, key: Key, result: Type) -> Outcome<Symbol> {
        let Instances { symbols, pending, depth, .. } = &mut self.instances;
        if *depth == CHAIN_LIMIT && !symbols.contains_key(&key) {
            pending.clear();
            fail!(self, "this call specialises functions without end");
        }
        Ok(*symbols.entry(key).or_insert_with(|| {
            pending.push((key, result, *depth + 1));
            self.program.declare(&name_of(key))
        }))
    }

    /// Lowers every instance that has been asked for, and those that they ask for.
    pub fn lower_instances(&mut self) -> Vec<Error> {
        let mut errors: Vec<Error> = Vec::new();
        while let Some((key, result, depth)) = self.instances.pending.pop() {
            (self.instances.depth, self.at) = (depth, key.0.statement.syntax);
            if let Err(Error { at, message }) = self.apart(key.0.home, |it| it.lower(key, result))
                && errors.iter().all(|earlier| earlier.at != at)
            {
                errors.push(Error { at, message: format!("{message} (in `{}`)", name_of(key)) });
            }
        }
        errors
    }

    fn lower(&mut self, key: Key, result: Type) -> Outcome<()> {
        let words = self.receive_parameters(key);
        let home = result.is_aggregate().then(|| self.receive_word(words, result));
        let value = self.function_body(key.0, result)?;
        if let Some(home) = home {
            self.locate(home).and_then(|address| self.write(address, value))?;
        }
        self.finish_function(self.instances.symbols[&key], value)
    }
}
