//! Calls: what is called, and how its arguments are bound to its parameters.

use crate::*;

#[derive(Clone, Copy)]
pub enum Argument {
    /// An expression, and the name that it is given, if any.
    Written(Ast, Option<Name>),
    /// A value that has been read.
    Ready(Value),
}

pub type Arguments = Vec<Argument>;
/// Arguments in their written order, each with the index of its parameter or field.
type Matched = Vec<(usize, Argument)>;

impl Seed<'_> {
    /// A call of anything but a builtin.
    pub fn call(&mut self, call: Ast, want: Want) -> Outcome {
        let callee = call.value;
        if callee.form == Form::Reference && self.find_name(callee.name)?.is_none() {
            return self.call_intrinsic(call, want);
        }
        let arguments = self.arguments(call)?;
        if callee.form != Form::Member {
            return self.expression(callee, None).and_then(|it| self.call_value(it, arguments));
        }
        let base = self.member_base(callee, want)?;
        if let Content::Type(owner) = base.content
            && let Some(variant) = self.find_part(owner, callee.name)?
        {
            let payload = self.value(call.operand(0), Some(variant.r#type))?;
            return self.build_variant(owner, variant, payload);
        }
        match self.find_method(base.r#type, callee.name)? {
            Some(method) => self.call_method(method, base, arguments),
            None => self.member(base, callee.name).and_then(|it| self.call_value(it, arguments)),
        }
    }

    pub fn call_library(&mut self, path: Name, name: Name, arguments: &[Value]) -> Outcome {
        let callee = self.library(path, name)?.unwrap_or(Value::VOID);
        self.call_value(callee, arguments.iter().copied().map(Argument::Ready).collect())
    }

    pub fn call_value(&mut self, callee: Value, arguments: Arguments) -> Outcome {
        match (callee.content, callee.r#type) {
            (Content::Function(function), _) => self.call_function(function, arguments),
            (Content::Type(Type::Record(members)), _) => self.build_record(members, arguments),
            (Content::Type(target), _) if let [Argument::Written(operand, _)] = arguments[..] => {
                let takes_type = matches!(operand.form, Form::Float | Form::Null);
                let value = self.expression(operand, takes_type.then_some(target))?;
                self.read(value).and_then(|value| self.convert(value, target))
            }
            (_, Type::Pointer(&Type::Function(parameters, &result))) => {
                let (code, pairs) = (self.pointee(callee), arguments.into_iter().zip(parameters));
                let values = pairs.map(|(argument, &r#type)| self.argument(argument, Some(r#type)));
                let values = values.collect::<Outcome<_>>()?;
                self.call_code(code, values, result)
            }
            (_, other) => fail!(self, "`{other}` cannot be called"),
        }
    }

    /// The arguments of a call, with each `args...` spread out.
    fn arguments(&mut self, call: Ast) -> Outcome<Arguments> {
        let mut all = Vec::new();
        for &it in call.operands {
            match (it.form, it.builtin) {
                (_, Spread) => {
                    all.extend(self.pack(it.operand(0))?.iter().copied().map(Argument::Ready))
                }
                (Form::Statement, _) => all.push(Argument::Written(it.value, Some(it.name))),
                _ => all.push(Argument::Written(it, None)),
            }
        }
        Ok(all)
    }

    /// The values of an `args: ...` parameter.
    pub fn pack(&mut self, ast: Ast) -> Outcome<&'static [Value]> {
        match self.expression(ast, None)?.content {
            Content::Pack(values) => Ok(values),
            _ => fail!(self, "expected a parameter `args: ...`"),
        }
    }

    /// Finds the parameter or field among `takers` that each argument goes to.
    pub fn match_arguments(&self, given: Arguments, takers: &[Ast]) -> Outcome<Matched> {
        let mut matched = Matched::new();
        for argument in given {
            let takes = |&slot: &usize| match (argument, takers[slot]) {
                (Argument::Written(_, Some(name)), taker) => taker.name == name,
                (_, taker) if taker.has(flag::DEDUCED) => false,
                (_, taker) => taker.has(flag::VARIADIC) || matched.iter().all(|it| it.0 != slot),
            };
            match (0..takers.len()).find(takes) {
                Some(slot) => matched.push((slot, argument)),
                None => fail!(self, "no parameter or field takes argument {}", matched.len() + 1),
            }
        }
        Ok(matched)
    }

    /// Evaluates an argument, and converts it to the wanted type if there is one.
    pub fn argument(&mut self, argument: Argument, want: Want) -> Outcome {
        match argument {
            Argument::Written(ast, _) => self.value(ast, want),
            Argument::Ready(value) => self.coerce(value, want.unwrap_or(value.r#type)),
        }
    }

    /// Gives the value of each parameter, and the scope of the function's text with them bound.
    /// Deduced ones come first, then the arguments as they are written, then the defaults.
    pub fn bind(&mut self, function: Function, given: Arguments) -> Outcome<(Vec<Value>, Scope)> {
        let (parameters, mut scope) = (function.parameters(), Scope::Members(function.home));
        let matched = self.match_arguments(given, parameters)?;
        let mut values = vec![Value::VOID; parameters.len()];
        let mut order = Vec::from_iter(0..parameters.len());
        let position = |slot| matched.iter().position(|it| it.0 == slot).unwrap_or(usize::MAX);
        order.sort_by_key(|&slot| (!parameters[slot].has(flag::DEDUCED), position(slot)));
        for slot in order {
            let parameter = parameters[slot];
            let mut arguments = matched.iter().filter(|it| it.0 == slot).map(|it| it.1);
            values[slot] = if parameter.has(flag::DEDUCED) {
                Value::of_type(self.deduce(parameter.name, parameters, &matched)?)
            } else if parameter.has(flag::VARIADIC) {
                let pack: Outcome<_> = arguments.map(|it| self.argument(it, None)).collect();
                Type::PACK.with(Content::Pack(Vec::leak(pack?)))
            } else if let Some(argument) = arguments.next() {
                let r#type = self.within(scope, |seed| seed.r#type(parameter.r#type))?;
                self.argument(argument, Some(r#type))?
            } else {
                self.within(scope, |seed| seed.initial_value(parameter))?
            };
            scope = scope.with(parameter.name, values[slot]);
        }
        Ok((values, scope))
    }

    /// Finds the type `name` from an argument whose parameter's type mentions it. No argument is
    /// run yet. A literal comes last, so that it follows an argument with a type of its own.
    fn deduce(&mut self, name: Name, parameters: &[Ast], matched: &Matched) -> Outcome<Type> {
        let patterns = matched.iter().map(|&(slot, argument)| (parameters[slot].r#type, argument));
        let mentioning = patterns.filter(|(it, _)| it.name == name || it.operand(0).name == name);
        let is_literal = |it: &(_, _)| matches!(it.1, Argument::Written(it, _) if it.is_flexible());
        let (pattern, found) = match mentioning.min_by_key(is_literal) {
            Some((pattern, Argument::Ready(value))) => (pattern, value.r#type),
            Some((pattern, Argument::Written(ast, _))) => (pattern, self.type_of(ast)?),
            None => (ByAddress(&MISSING), Type::Void),
        };
        match (pattern.builtin, found) {
            _ if pattern.name == name => Ok(found),
            (PointerType, Type::Pointer(&inner)) => Ok(inner),
            (SliceType, Type::Slice(&inner) | Type::Array(_, &inner)) => Ok(inner),
            _ => fail!(self, "the seed cannot deduce `{name}`"),
        }
    }

    pub fn find_method(&mut self, owner: Type, name: Name) -> Outcome<Option<Function>> {
        let is_sequence = matches!(owner, Type::Array(..) | Type::Slice(_));
        let methods = if is_sequence { self.library(SEQUENCES, "slices")? } else { None };
        let method = self.static_member(methods.unwrap_or(Value::of_type(owner)), name)?;
        Ok(method.and_then(Value::function))
    }

    /// Calls `method` with `this`, or with its address if the first parameter is a pointer.
    pub fn call_method(&mut self, method: Function, this: Value, mut rest: Arguments) -> Outcome {
        let first = method.parameters().iter().find(|parameter| !parameter.has(flag::DEDUCED));
        let this = match first.map(|first| first.r#type.builtin) {
            Some(PointerType) => self.address_of(this)?,
            Some(SliceType) => self.sequence(this).and_then(|all| self.slice(all))?,
            _ => self.read(this)?,
        };
        rest.insert(0, Argument::Ready(this));
        self.call_function(method, rest)
    }

    /// Calls the function of the C library that an `@extern` names.
    pub fn call_c(&mut self, attribute: &Ast, words: Vec<Value>, result: Type) -> Outcome {
        let is_word = |it: Type| !it.is_aggregate() && !it.is_float();
        let takes_words = words.iter().all(|word| is_word(word.r#type)) && is_word(result);
        let (&[name], true) = (attribute.operands, takes_words) else {
            return self.outside_subset("an external function of this kind");
        };
        let symbol = self.program.declare(name.name);
        self.program.define_foreign(symbol, name.name, "").map_err(|it| self.error(it))?;
        self.call_code(Address::of(symbol), words, result)
    }

    /// Calls the host, which takes a slice as two words.
    pub fn call_host(&mut self, name: &str, values: &[Value], result: Type) -> Outcome {
        let mut words = Vec::new();
        for &value in values {
            match value.r#type {
                Type::Slice(_) => words.extend(self.slice_parts(value)?),
                _ => words.push(value),
            }
        }
        let symbol = self.program.declare(name);
        self.program.define_host(symbol, name).map_err(|refusal| self.error(refusal))?;
        self.call_code(Address::of(symbol), words, result)
    }
}
