//! Records and enums: their parts, their layout, and how a value of one is built.

use std::rc::Rc;

use doir_syntax::{Form, Name, Syntax, flag};

use crate::calls::Argument;
use crate::compiler::{Outcome, Seed, fail};
use crate::names::Scope;
use crate::types::{Type, WORD_SIZE};
use crate::value::Value;

/// A field, or a variant with its payload.
#[derive(Clone, Copy)]
pub struct Part {
    statement: Syntax,
    pub r#type: Type,
    pub offset: u64,
    /// A variant's tag.
    pub number: u64,
}

pub struct Shape {
    size: u64,
    alignment: u64,
    pub parts: Vec<Part>,
}

impl Seed<'_> {
    /// Makes the type of a `type { .. }` or an `enum { .. }`. Its parts wait until they are needed,
    /// so they may refer to the type.
    pub fn declare_type(&mut self, syntax: Syntax) -> Outcome<Type> {
        let (node, members) = (self.node(syntax), self.open_namespace(syntax));
        let mut statements = self.operands(syntax).into_iter().map(|each| self.node(each));
        let has_payloads = statements.any(|each| each.has(flag::VARIANT) && !each.r#type.is_null());
        let r#type = match self.type_or(node.r#type, Type::I32)?.number() {
            _ if node.form == Form::Record => Type::Record(members),
            Some(tag) if has_payloads => Type::Tagged(members, tag),
            Some(tag) => Type::Enum(members, tag),
            None => fail!(self, "an enum's tag must be an integer"),
        };
        let own_name = self.name("Self");
        self.namespaces[members.0].outer.bindings.push((own_name, Value::of_type(r#type)));
        Ok(r#type)
    }

    /// Whether a statement is a field or a variant, and not a method, a constant or an inner type.
    pub fn is_part(&self, owner: Syntax, statement: Syntax) -> bool {
        let node = self.node(statement);
        if self.node(owner).form != Form::Record {
            return node.has(flag::VARIANT);
        }
        let declared = self.node(node.r#type);
        let is_static = match declared.form {
            Form::Reference => {
                matches!(Type::named(&self.text(declared.name)), Some(Type::Static(_)))
            }
            form => matches!(form, Form::None | Form::FunctionType),
        };
        !is_static && !node.has(flag::VARIABLE)
    }

    /// The size and the alignment.
    pub fn layout(&mut self, r#type: Type) -> Outcome<(u64, u64)> {
        match (r#type, r#type.scalar()) {
            (_, Some(scalar)) => Ok((scalar.size(), scalar.size())),
            (Type::Void | Type::Never, _) => Ok((0, 1)),
            (Type::Slice(_), _) => Ok((2 * WORD_SIZE, WORD_SIZE)),
            (Type::Array(length, &element), _) => {
                self.layout(element).map(|(size, alignment)| (size * length, alignment))
            }
            _ => self.shape(r#type).map(|shape| (shape.size, shape.alignment)),
        }
    }

    pub fn size(&mut self, r#type: Type) -> Outcome<u64> {
        Ok(self.layout(r#type)?.0)
    }

    pub fn shape(&mut self, r#type: Type) -> Outcome<Rc<Shape>> {
        if let Some(shape) = self.shapes.get(&r#type) {
            return Ok(shape.clone());
        }
        let Some(members) = r#type.members() else {
            fail!(self, "`{}` exists only at compile time", self.show(r#type));
        };
        let syntax = self.namespaces[members.0].syntax;
        let mut statements = self.operands(syntax);
        statements.retain(|&statement| self.is_part(syntax, statement));
        let lay_out = |seed: &mut Self| seed.lay_out(r#type, statements);
        let shape = Rc::new(self.apart(members, |seed| seed.at(syntax, lay_out))?);
        self.shapes.insert(r#type, shape.clone());
        Ok(shape)
    }

    /// Fields lie as in C. Each payload follows the tag, aligned for itself alone: no enum with
    /// payloads crosses to the host, and the size is still that of C's tag and union.
    fn lay_out(&mut self, owner: Type, statements: Vec<Syntax>) -> Outcome<Shape> {
        let tag = if let Type::Tagged(_, tag) = owner { Some(tag) } else { owner.scalar() };
        let tag_size = tag.map(|tag| tag.size());
        let (mut size, mut alignment) = (tag_size.unwrap_or(0), tag_size.unwrap_or(1));
        let (mut parts, mut number) = (Vec::new(), 0);
        for statement in statements {
            let node = self.node(statement);
            if let (Some(tag), Some(given)) = (tag, node.value.get()) {
                number = self.known_bits(given, Type::Number(tag))?;
            }
            let r#type = self.type_or(node.r#type, Type::Void)?;
            let (part_size, part_alignment) = self.layout(r#type)?;
            let offset = tag_size.unwrap_or(size).next_multiple_of(part_alignment);
            parts.push(Part { statement, r#type, offset, number });
            (size, alignment) = (size.max(offset + part_size), alignment.max(part_alignment));
            number = number.wrapping_add(1);
        }
        Ok(Shape { size: size.next_multiple_of(alignment), alignment, parts })
    }

    pub fn find_part(&mut self, owner: Type, name: Name) -> Outcome<Option<Part>> {
        if owner.members().is_none() {
            return Ok(None);
        }
        let shape = self.shape(owner)?;
        Ok(shape.parts.iter().find(|part| self.node(part.statement).name == name).copied())
    }

    /// The method or constant of a type that has this name.
    pub fn type_member(&mut self, owner: Type, name: Name) -> Outcome<Option<Value>> {
        owner.members().map_or(Ok(None), |members| self.find_member(members, name))
    }

    /// The tag of an enum with payloads. Any other value stands for itself.
    pub fn tag_of(&mut self, value: &Value) -> Outcome<Value> {
        match value.r#type {
            Type::Tagged(_, tag) => self.part_of(value, 0, Type::Number(tag)),
            _ => Ok(value.clone()),
        }
    }

    pub fn build_variant(&mut self, r#type: Type, variant: Part, payload: Value) -> Outcome<Value> {
        let Type::Tagged(_, tag) = r#type else { return Ok(Value::bits(r#type, variant.number)) };
        let tag = Value::bits(Type::Number(tag), variant.number);
        let payload = self.coerce(payload, variant.r#type)?;
        self.aggregate(r#type, &[(0, tag), (variant.offset, payload)])
    }

    /// `Point(1.0, y = 2.0)`.
    pub fn build_record(&mut self, record: Type, arguments: Vec<Argument>) -> Outcome<Value> {
        let fields = &self.shape(record)?.parts;
        let statements: Vec<_> = fields.iter().map(|field| field.statement).collect();
        let slots = self.match_arguments(&arguments, &statements)?;
        let mut values = Vec::new();
        for (argument, &slot) in arguments.into_iter().zip(&slots) {
            values.push((fields[slot].offset, self.argument(argument, Some(fields[slot].r#type))?));
        }
        for (_, field) in fields.iter().enumerate().filter(|(slot, _)| !slots.contains(slot)) {
            let value = match self.node(field.statement).value.get().zip(record.members()) {
                Some((default, members)) => {
                    self.within(Scope::of(members), |seed| seed.value(default, Some(field.r#type)))
                }
                None => self.default_value(field.r#type),
            };
            values.push((field.offset, value?));
        }
        self.aggregate(record, &values)
    }

    /// What `var x : T` holds: field defaults, and zeros.
    pub fn default_value(&mut self, r#type: Type) -> Outcome<Value> {
        match r#type {
            Type::Record(_) => self.build_record(r#type, Vec::new()),
            Type::Array(length, &element) if element.is_aggregate() => {
                let (value, stride) = (self.default_value(element)?, self.size(element)?);
                let parts = (0..length).map(|index| (index * stride, value.clone()));
                self.aggregate(r#type, &parts.collect::<Vec<_>>())
            }
            _ if r#type.is_aggregate() => self.aggregate(r#type, &[]),
            _ => Ok(Value::bits(r#type, 0)),
        }
    }
}
