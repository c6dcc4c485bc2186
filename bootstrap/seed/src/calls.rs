//! Calls: what is called, which argument goes to which parameter, and the calling convention.
//!
//! Between the seed's own functions a scalar takes one word, an aggregate is passed as the address
//! of a copy, and an aggregate result is written through a hidden first argument.

use doir_syntax::{Builtin, Form, Name, Syntax};

use crate::code::{Address, Scalar, Step, WORD_SIZE, Word};
use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::functions::FunctionId;
use crate::types::{Kind, Type};
use crate::value::{Content, Value};

#[derive(Clone)]
pub struct Argument {
    /// Null unless it was written `name = value`.
    pub name: Name,
    pub source: Operand,
}

#[derive(Clone)]
pub enum Operand {
    Written(Syntax),
    /// A value that has been read.
    Ready(Value),
}

impl Argument {
    pub fn written(syntax: Syntax) -> Self {
        Argument { name: Name::NULL, source: Operand::Written(syntax) }
    }

    pub fn ready(value: Value) -> Self {
        Argument { name: Name::NULL, source: Operand::Ready(value) }
    }
}

impl Seed<'_> {
    /// A call of anything but a builtin.
    pub fn call(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let callee = self.node(syntax).value;
        let member = self.node(callee);
        if member.form != Form::Member {
            let callee = self.value(callee, Want::Anything)?;
            return self.call_value(callee, syntax, want);
        }
        let base = self.member_base(member, want)?;
        if let Content::Type(owner) = base.content
            && let Some(variant) = self.find_variant(owner, member.name)?
        {
            let payload = match &self.arguments(syntax)?[..] {
                [] => Value::VOID,
                [payload] => self.argument(payload.clone(), variant.r#type)?,
                _ => fail!(self, "a variant takes one argument at most"),
            };
            return self.build_variant(owner, variant, payload);
        }
        if self.find_field(base.r#type, member.name)?.is_none()
            && let Some(method) = self.find_method(base.r#type, &self.text(member.name))?
        {
            let arguments = self.arguments(syntax)?;
            return self.call_method(method, base, arguments);
        }
        let callee = self.member(base, member.name)?;
        let callee = self.read(callee)?;
        self.call_value(callee, syntax, want)
    }

    fn call_value(&mut self, callee: Value, call: Syntax, want: Want) -> Outcome<Value> {
        let arguments = self.arguments(call)?;
        match callee.content {
            Content::Function(function) => self.call_function(function, arguments),
            Content::Intrinsic(intrinsic) => self.call_intrinsic(intrinsic, call, want),
            Content::Type(r#type) => match (self.types.kind(r#type), &self.operands(call)[..]) {
                (Kind::Record(_), _) => self.build_record(r#type, arguments),
                (_, &[operand]) => self.convert(r#type, operand),
                _ => fail!(self, "a conversion to {} takes one argument", self.show(r#type)),
            },
            _ => self.call_pointer(callee, arguments),
        }
    }

    fn call_pointer(&mut self, pointer: Value, arguments: Vec<Argument>) -> Outcome<Value> {
        let r#type = pointer.r#type;
        let function = self.through_pointer(pointer)?;
        let (Kind::Function(parameters, result), Content::Place(code)) =
            (self.types.kind(function.r#type), function.content)
        else {
            fail!(self, "{} cannot be called", self.show(r#type));
        };
        if arguments.len() != parameters.len() || arguments.iter().any(|each| !each.name.is_null())
        {
            fail!(self, "{} takes {} arguments, by position", self.show(r#type), parameters.len());
        }
        let pairs = arguments.into_iter().zip(parameters.iter());
        let values = pairs.map(|(argument, &parameter)| self.argument(argument, parameter));
        let values = values.collect::<Outcome<Vec<_>>>()?;
        self.call_code(code, &values, result)
    }

    /// The arguments of a call, with each `args...` spread out.
    pub fn arguments(&mut self, call: Syntax) -> Outcome<Vec<Argument>> {
        let mut arguments = Vec::new();
        for operand in self.operands(call) {
            let node = self.node(operand);
            if node.form == Form::Statement {
                arguments.push(Argument { name: node.name, source: Operand::Written(node.value) });
            } else if node.builtin == Builtin::Spread {
                let [pack] = self.first_operands(operand);
                if let Content::Pack(values) = self.check(pack, Type::PACK)?.content {
                    arguments.extend(values.iter().cloned().map(Argument::ready));
                }
            } else {
                arguments.push(Argument::written(operand));
            }
        }
        Ok(arguments)
    }

    /// For each argument, its index in `names`. If `has_rest`, the last name takes any number.
    pub fn match_arguments(
        &mut self,
        arguments: &[Argument],
        names: &[Name],
        has_rest: bool,
    ) -> Outcome<Vec<usize>> {
        let is_rest = |slot| has_rest && slot + 1 == names.len();
        let mut slots = Vec::new();
        for argument in arguments {
            let slot = match argument.name.get() {
                Some(name) => names.iter().position(|&each| each == name),
                None => (0..names.len()).find(|slot| is_rest(*slot) || !slots.contains(slot)),
            };
            let name = self.text(argument.name);
            match slot {
                Some(slot) if is_rest(slot) || !slots.contains(&slot) => slots.push(slot),
                Some(_) => fail!(self, "`{name}` is given twice"),
                None if name.is_empty() => {
                    fail!(self, "expected {} arguments, found {}", names.len(), arguments.len())
                }
                None => fail!(self, "there is no parameter or field `{name}`"),
            }
        }
        Ok(slots)
    }

    /// Evaluates an argument for a parameter or a field of this type.
    pub fn argument(&mut self, argument: Argument, r#type: Type) -> Outcome<Value> {
        match argument.source {
            Operand::Written(syntax) => {
                if self.node(syntax).form == Form::Block && r#type != Type::BLOCK {
                    fail!(self, "expected {}, found `block`", self.show(r#type));
                }
                self.check(syntax, r#type)
            }
            Operand::Ready(value) => self.coerce(value, r#type),
        }
    }

    /// Evaluates an argument that has no parameter to give it a type.
    pub fn free_argument(&mut self, argument: Argument) -> Outcome<Value> {
        match argument.source {
            Operand::Written(block) if self.node(block).form == Form::Block => {
                Ok(self.closure(block, None))
            }
            Operand::Written(syntax) => self.value(syntax, Want::Anything),
            Operand::Ready(value) => Ok(value),
        }
    }

    pub fn find_method(&mut self, owner: Type, name: &str) -> Outcome<Option<FunctionId>> {
        let name = self.types.members(owner).and_then(|_| self.tree().find_name(name.as_bytes()));
        let Some(name) = name else { return Ok(None) };
        Ok(match self.type_member(owner, name)? {
            Some(Value { content: Content::Function(function), .. }) => Some(function),
            _ => None,
        })
    }

    /// Calls `method` with `receiver`, or with its address if the first parameter is a pointer.
    pub fn call_method(
        &mut self,
        method: FunctionId,
        receiver: Value,
        mut arguments: Vec<Argument>,
    ) -> Outcome<Value> {
        let first = self.given_parameters(method).first().copied().unwrap_or_default();
        let receiver = if self.is_builtin(self.node(first).r#type, Builtin::PointerType) {
            let address = self.place(&receiver, &format!("`{}`", self.function_name(method)))?;
            self.pointer_to(address, receiver.r#type)
        } else {
            self.read(receiver)?
        };
        arguments.insert(0, Argument::ready(receiver));
        self.call_function(method, arguments)
    }

    /// The class of register that carries a value of this type, unless it needs none.
    pub fn carrier(&self, r#type: Type) -> Option<Scalar> {
        self.types.scalar(r#type).or(self.types.is_aggregate(r#type).then_some(Scalar::WORD))
    }

    /// Calls a function that the seed has lowered.
    pub fn call_code(&mut self, code: Address, values: &[Value], result: Type) -> Outcome<Value> {
        if !self.types.is_aggregate(result) {
            return Ok(self.emit_call(code, values, result));
        }
        let result = Value::new(result, Content::Memory(self.reserve(result)?));
        self.emit_call(code, &[std::slice::from_ref(&result), values].concat(), Type::VOID);
        Ok(result)
    }

    /// Calls the host, which takes a slice as two words and may leave a narrow result unextended.
    pub fn call_host(&mut self, name: &str, values: &[Value], result: Type) -> Outcome<Value> {
        let mut words = Vec::new();
        for value in values {
            if let Kind::Slice(_) = self.types.kind(value.r#type) {
                words.push(self.part_of(value, 0, Type::BYTES)?);
                words.push(self.part_of(value, WORD_SIZE, Type::U64)?);
            } else {
                words.push(value.clone());
            }
        }
        let mut types = words.iter().map(|word| word.r#type).chain([result]);
        if let Some(aggregate) = types.find(|&each| self.types.is_aggregate(each)) {
            fail!(self, "a host call cannot pass {}", self.show(aggregate));
        }
        let code = self.output.host(name).into();
        let is_integer = self.types.scalar(result).is_some_and(|scalar| !scalar.is_float());
        if !is_integer {
            return Ok(self.emit_call(code, &words, result));
        }
        let word = self.emit_call(code, &words, Type::U64);
        Ok(self.convert_scalar(&word, result))
    }

    fn emit_call(&mut self, callee: Address, values: &[Value], result: Type) -> Value {
        let mut arguments: Vec<Word> = Vec::new();
        for value in values {
            if let Some(scalar) = self.carrier(value.r#type) {
                arguments.push((self.temporary(value), scalar));
            }
        }
        let out = self.carrier(result).map(|scalar| (self.body.code.temporary(), scalar));
        self.emit(Step::Call { out, callee, arguments });
        if result == Type::NEVER {
            self.emit(Step::Unreachable);
        }
        Value::new(result, out.map_or(Content::Nothing, |out| Content::Temporary(out.0)))
    }
}
