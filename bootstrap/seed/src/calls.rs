//! Calls: what is called, and which argument goes to which parameter.

use doir_syntax::{Builtin, Form, Syntax, flag};

use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::functions::Function;
use crate::types::Type;
use crate::value::{Address, Content, Value};

#[derive(Clone)]
pub enum Argument {
    /// An expression, or the statement `name = value`.
    Written(Syntax),
    /// A value that has been read.
    Ready(Value),
}

impl Seed<'_> {
    /// A call of anything but a builtin.
    pub fn call(&mut self, call: Syntax, want: Want) -> Outcome<Value> {
        let callee = self.node(call).value;
        let (member, [first]) = (self.node(callee), self.first_operands(call));
        if member.form == Form::Reference && self.find_name(member.name)?.is_none() {
            return self.call_intrinsic(&self.text(member.name), call, want);
        }
        if member.form != Form::Member {
            let callee = self.expression(callee, None)?;
            return self.call_value(callee, call);
        }
        let base = self.member_base(member, want)?;
        if let Content::Type(owner) = base.content
            && let Some(variant) = self.find_part(owner, member.name)?
        {
            let payload = self.value(first, Some(variant.r#type))?;
            return self.build_variant(owner, variant, payload);
        }
        if let Some(method) = self.find_method(base.r#type, &self.text(member.name))? {
            let arguments = self.arguments(call)?;
            return self.call_method(method, base, arguments);
        }
        let callee = self.member(&base, member.name)?;
        self.call_value(callee, call)
    }

    fn call_value(&mut self, callee: Value, call: Syntax) -> Outcome<Value> {
        let (arguments, [first]) = (self.arguments(call)?, self.first_operands(call));
        match (&callee.content, callee.r#type) {
            (&Content::Function(function), _) => self.call_function(function, arguments),

            (&Content::Type(record @ Type::Record(_)), _) => self.build_record(record, arguments),
            (&Content::Type(target), _) => {
                let takes_type = matches!(self.node(first).form, Form::Float | Form::Null);
                let value = self.expression(first, takes_type.then_some(target))?;
                self.read(value).and_then(|value| self.convert(&value, target))
            }
            (_, Type::Pointer(&Type::Function(parameters, &result))) => {
                let code = self.pointee(&callee);
                let pairs = arguments.into_iter().zip(parameters);
                let values = pairs.map(|(argument, &r#type)| self.argument(argument, Some(r#type)));
                let values = values.collect::<Outcome<Vec<_>>>()?;
                self.call_code(code, &values, result)
            }
            (_, other) => fail!(self, "`{}` cannot be called", self.show(other)),
        }
    }

    /// The arguments of a call, with each `args...` spread out.
    pub fn arguments(&mut self, call: Syntax) -> Outcome<Vec<Argument>> {
        let mut arguments = Vec::new();
        for operand in self.operands(call) {
            if self.node(operand).builtin == Builtin::Spread {
                let [pack] = self.first_operands(operand);
                arguments.extend(self.pack(pack)?.into_iter().map(Argument::Ready));
            } else {
                arguments.push(Argument::Written(operand));
            }
        }
        Ok(arguments)
    }

    /// The values of an `args: ...` parameter.
    pub fn pack(&mut self, syntax: Syntax) -> Outcome<Vec<Value>> {
        match self.expression(syntax, None)?.content {
            Content::Pack(values) => Ok(values),
            _ => fail!(self, "expected a parameter `args: ...`"),
        }
    }

    /// For each argument, the index of its parameter or field among `takers`.
    pub fn match_arguments(&self, given: &[Argument], takers: &[Syntax]) -> Outcome<Vec<usize>> {
        let mut slots = Vec::new();
        for argument in given {
            let takes = |&slot: &usize| match (argument, self.node(takers[slot])) {
                (&Argument::Written(it), taker) if it != self.unnamed(it) => {
                    taker.name == self.node(it).name
                }
                (_, taker) if taker.has(flag::DEDUCED) => false,
                (_, taker) => taker.has(flag::VARIADIC) || !slots.contains(&slot),
            };
            match (0..takers.len()).find(takes) {
                Some(slot) => slots.push(slot),
                None => fail!(self, "no parameter or field takes argument {}", slots.len() + 1),
            }
        }
        Ok(slots)
    }

    /// The expression of a written argument, without its name.
    pub fn unnamed(&self, written: Syntax) -> Syntax {
        let node = self.node(written);
        if node.form == Form::Statement { node.value } else { written }
    }

    /// Evaluates an argument, and converts it to the wanted type if there is one.
    pub fn argument(&mut self, argument: Argument, want: Want) -> Outcome<Value> {
        match (argument, want) {
            (Argument::Written(syntax), _) => self.value(self.unnamed(syntax), want),
            (Argument::Ready(value), Some(wanted)) => self.coerce(value, wanted),
            (Argument::Ready(value), None) => Ok(value),
        }
    }

    pub fn find_method(&mut self, owner: Type, name: &str) -> Outcome<Option<Function>> {
        let Some(name) = self.name(name).get() else { return Ok(None) };
        Ok(match self.type_member(owner, name)? {
            Some(Value { content: Content::Function(function), .. }) => Some(function),
            _ => None,
        })
    }

    /// Calls `method` with `receiver`, or with its address if the first parameter is a pointer.
    pub fn call_method(
        &mut self,
        method: Function,
        receiver: Value,
        mut arguments: Vec<Argument>,
    ) -> Outcome<Value> {
        let mut parameters = self.parameters(method).into_iter().map(|each| self.node(each));
        let first = parameters.find(|parameter| !parameter.has(flag::DEDUCED));
        let by_pointer =
            first.is_some_and(|it| self.node(it.r#type).builtin == Builtin::PointerType);
        let receiver = if by_pointer { self.address_of(&receiver)? } else { self.read(receiver)? };
        arguments.insert(0, Argument::Ready(receiver));
        self.call_function(method, arguments)
    }

    /// Calls the host, which takes a slice as two words.
    pub fn call_host(&mut self, name: &str, values: &[Value], result: Type) -> Outcome<Value> {
        let mut words = Vec::new();
        for value in values {
            match value.r#type {
                Type::Slice(_) => words.extend(self.slice_parts(value)?),
                _ => words.push(value.clone()),
            }
        }
        let symbol = self.program.declare(name);
        self.program.define_host(symbol, name).map_err(|refusal| self.error(refusal))?;
        self.call_code(Address::of(symbol), &words, result)
    }
}
