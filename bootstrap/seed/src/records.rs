//! Records and enums: their parts, their layout, and how a value of one is built.

use crate::*;

/// A field, or a variant with its payload.
#[derive(Clone, Copy)]
pub struct Part {
    statement: Ast,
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

/// Whether a statement is a field or a variant, and not a method, a constant or an inner type.
pub fn is_part(owner: Ast, statement: Ast) -> bool {
    let is_static = match statement.r#type.form {
        Form::Reference => matches!(Type::named(statement.r#type.name), Some(Type::Static(_))),
        form => matches!(form, Form::None | Form::FunctionType),
    };
    let is_field = owner.form == Form::Record && !is_static && !statement.has(flag::VARIABLE);
    is_field || statement.has(flag::VARIANT)
}

impl Seed<'_> {
    /// Makes the type of a `type { .. }` or an `enum { .. }`. Its parts wait until they are needed,
    /// so they may refer to the type.
    pub fn declare_type(&mut self, ast: Ast) -> Outcome<Type> {
        let members = open_namespace(ast, self.scope);
        let has_payloads = members.parts.iter().any(|part| part.r#type.get().is_some());
        let r#type = match self.type_or(ast.r#type, Type::I32)?.number() {
            _ if ast.form == Form::Record => Type::Record(members),
            Some(tag) if has_payloads => Type::Tagged(members, tag),
            Some(tag) => Type::Enum(members, tag),
            None => fail!(self, "an enum's tag must be an integer"),
        };
        members.outer.set(self.scope.with("Self", Value::of_type(r#type)));
        Ok(r#type)
    }

    /// The size and the alignment.
    pub fn layout(&mut self, r#type: Type) -> Outcome<(u64, u64)> {
        match r#type {
            _ if let Some(scalar) = r#type.scalar() => Ok((scalar.size(), scalar.size())),
            Type::Void | Type::Never => Ok((0, 1)),
            Type::Slice(_) => Ok((2 * WORD_SIZE, WORD_SIZE)),
            Type::Array(length, &element) => self.layout(element).map(|it| (it.0 * length, it.1)),
            _ => self.shape(r#type).map(|shape| (shape.size, shape.alignment)),
        }
    }

    pub fn size(&mut self, r#type: Type) -> Outcome<u64> {
        Ok(self.layout(r#type)?.0)
    }

    pub fn shape(&mut self, r#type: Type) -> Outcome<&'static Shape> {
        let Some(members) = r#type.members() else {
            fail!(self, "`{type}` exists only at compile time");
        };
        if let Some(shape) = members.0.shape.get() {
            return Ok(shape);
        }
        let shape = self.apart(members, |seed| seed.lay_out(r#type, &members.parts))?;
        Ok(members.0.shape.get_or_init(|| shape))
    }

    /// Fields lie as in C. Each payload follows the tag, aligned for itself alone: no enum with
    /// payloads crosses to the host, and the size is still that of C's tag and union.
    fn lay_out(&mut self, owner: Type, statements: &[Ast]) -> Outcome<Shape> {
        let tag = if let Type::Tagged(_, tag) = owner { Some(tag) } else { owner.scalar() };
        let tag_size = tag.map(|tag| tag.size());
        let (mut size, mut alignment) = (tag_size.unwrap_or(0), tag_size.unwrap_or(1));
        let (mut parts, mut number) = (Vec::new(), 0);
        for &statement in statements {
            if let (Some(tag), Some(given)) = (tag, statement.value.get()) {
                number = self.known_bits(given, Type::Number(tag))?;
            }
            let r#type = self.type_or(statement.r#type, Type::Void)?;
            let (part_size, part_alignment) = self.at(statement, |seed| seed.layout(r#type))?;
            let offset = tag_size.unwrap_or(size).next_multiple_of(part_alignment);
            parts.push(Part { statement, r#type, offset, number });
            (size, alignment) = (size.max(offset + part_size), alignment.max(part_alignment));
            number = number.wrapping_add(1);
        }
        Ok(Shape { size: size.next_multiple_of(alignment), alignment, parts })
    }

    pub fn find_part(&mut self, owner: Type, name: Name) -> Outcome<Option<Part>> {
        let parts = if owner.members().is_some() { &self.shape(owner)?.parts[..] } else { &[] };
        Ok(parts.iter().find(|part| part.statement.name == name).copied())
    }

    /// The tag of an enum with payloads. Any other value stands for itself.
    pub fn tag_of(&mut self, value: Value) -> Outcome {
        let Type::Tagged(_, tag) = value.r#type else { return Ok(value) };
        self.part_of(value, 0, Type::Number(tag))
    }

    pub fn build_variant(&mut self, r#type: Type, variant: Part, payload: Value) -> Outcome {
        let Type::Tagged(_, tag) = r#type else { return Ok(Value::bits(r#type, variant.number)) };
        let tag = Value::bits(Type::Number(tag), variant.number);
        let payload = self.coerce(payload, variant.r#type)?;
        self.aggregate(r#type, &[(0, tag), (variant.offset, payload)])
    }

    /// `Point(1.0, y = 2.0)`, for the record with these members.
    pub fn build_record(&mut self, members: Namespace, arguments: Arguments) -> Outcome {
        let (fields, mut values) = (&self.shape(Type::Record(members))?.parts, Vec::new());
        let matched = self.match_arguments(arguments, &members.parts)?;
        for &(slot, argument) in &matched {
            values.push((fields[slot].offset, self.argument(argument, Some(fields[slot].r#type))?));
        }
        for slot in (0..fields.len()).filter(|&slot| matched.iter().all(|it| it.0 != slot)) {
            let Part { statement, r#type, offset, .. } = fields[slot];
            let value = self.within(Scope::Members(members), |seed| match statement.value.get() {
                Some(default) => seed.value(default, Some(r#type)),
                None => seed.default_value(r#type),
            });
            values.push((offset, value?));
        }
        self.aggregate(Type::Record(members), &values)
    }

    /// What `var x : T` holds: field defaults, and zeros.
    pub fn default_value(&mut self, r#type: Type) -> Outcome {
        match r#type {
            Type::Record(members) => self.build_record(members, Vec::new()),
            Type::Array(length, &element) if element.is_aggregate() => {
                let (value, stride) = (self.default_value(element)?, self.size(element)?);
                self.aggregate(r#type, &Vec::from_iter((0..length).map(|it| (it * stride, value))))
            }
            _ if r#type.is_aggregate() => self.aggregate(r#type, &[]),
            _ => Ok(Value::bits(r#type, 0)),
        }
    }
}
