//! Records and enums: their parts, their layout, and how a value of one is built.

use std::rc::Rc;

use doir_syntax::{Form, Name, Syntax, flag};

use crate::calls::Argument;
use crate::code::WORD_SIZE;
use crate::compiler::{Outcome, Progress, Seed, fail};
use crate::scope::Scope;
use crate::types::{Kind, Type};
use crate::value::{Content, Image, Value};

/// No type may be larger, so that offsets and frame sizes cannot overflow.
pub const SIZE_LIMIT: u64 = 1 << 30;

#[derive(Clone, Copy)]
pub struct Layout {
    pub size: u64,
    pub alignment: u64,
}

/// A field, or a variant with its payload.
#[derive(Clone, Copy)]
pub struct Part {
    pub name: Name,
    pub r#type: Type,
    pub offset: u64,
    /// A field's default, or null.
    pub default: Syntax,
    /// A variant's tag.
    pub number: u64,
}

pub struct Shape {
    pub layout: Layout,
    pub parts: Vec<Part>,
}

impl Seed<'_> {
    /// Makes the type of a `type { .. }` or an `enum { .. }`. Its parts wait until they are needed,
    /// so they may refer to the type.
    pub fn declare_type(&mut self, syntax: Syntax) -> Outcome<Type> {
        let node = self.node(syntax);
        let members = self.open_namespace(syntax, self.scope.clone());
        let kind = if node.form == Form::Record {
            Kind::Record(members)
        } else {
            let tag = node.r#type.get().map_or(Ok(Type::I32), |tag| self.r#type(tag))?;
            if self.types.integer(tag).is_none() {
                fail!(self, "an enum's tag must be an integer, not {}", self.show(tag));
            }
            let mut statements = self.operands(syntax).into_iter().map(|each| self.node(each));
            match statements.any(|each| each.has(flag::VARIANT) && !each.r#type.is_null()) {
                true => Kind::Tagged(members, tag),
                false => Kind::Enum(members, tag),
            }
        };
        let r#type = self.types.intern(kind);
        self.namespaces[members.0].owner = Some(r#type);
        Ok(r#type)
    }

    /// Whether a statement in a record is a field, and not a method, a constant or an inner type.
    pub fn is_field(&self, statement: Syntax) -> bool {
        let node = self.node(statement);
        let declared = self.node(node.r#type);
        let is_static = match declared.form {
            Form::None | Form::FunctionType => true,
            Form::Reference => Type::named(&self.text(declared.name))
                .is_some_and(|r#type| self.types.is_static(r#type)),
            _ => false,
        };
        node.form == Form::Statement && !is_static && !node.has(flag::VARIABLE)
    }

    pub fn layout(&mut self, r#type: Type) -> Outcome<Layout> {
        if let Some(scalar) = self.types.scalar(r#type) {
            return Ok(Layout { size: scalar.size(), alignment: scalar.size() });
        }
        let layout = match self.types.kind(r#type) {
            Kind::Void | Kind::Never => Layout { size: 0, alignment: 1 },
            Kind::Slice(_) => Layout { size: 2 * WORD_SIZE, alignment: WORD_SIZE },
            Kind::Array(length, element) => {
                let element = self.layout(element)?;
                Layout { size: element.size.saturating_mul(length), ..element }
            }
            Kind::Record(_) | Kind::Tagged(..) => self.shape(r#type)?.layout,
            _ => fail!(self, "{} exists only at compile time", self.show(r#type)),
        };
        if layout.size > SIZE_LIMIT {
            fail!(self, "{} is too large", self.show(r#type));
        }
        Ok(layout)
    }

    pub fn size(&mut self, r#type: Type) -> Outcome<u64> {
        Ok(self.layout(r#type)?.size)
    }

    pub fn shape(&mut self, r#type: Type) -> Outcome<Rc<Shape>> {
        match self.shapes.get(&r#type) {
            Some(Progress::Done(shape)) => return shape.clone(),
            Some(Progress::Started) => fail!(self, "{} contains itself", self.show(r#type)),
            None => {}
        }
        let Some(members) = self.types.members(r#type) else {
            fail!(self, "{} is not a record or an enum", self.show(r#type));
        };
        self.shapes.insert(r#type, Progress::Started);
        let statements = self.operands(self.namespaces[members.0].syntax);
        let shape = self.apart(Scope::of(members), |seed| {
            seed.nested(|seed| match seed.types.kind(r#type) {
                Kind::Enum(_, tag) | Kind::Tagged(_, tag) => seed.enum_shape(statements, tag),
                _ => seed.record_shape(statements),
            })
        });
        let shape = shape.map(Rc::new);
        self.shapes.insert(r#type, Progress::Done(shape.clone()));
        shape
    }

    /// A part with its type, at offset zero.
    fn part(&mut self, statement: Syntax, earlier: &[Part]) -> Outcome<(Part, Layout)> {
        let node = self.node(statement);
        self.at(statement, |seed| {
            seed.check_attributes(statement)?;
            if !node.name.is_null() && earlier.iter().any(|part| part.name == node.name) {
                return Err(seed.report_duplicate(node.name));
            }
            let r#type = node.r#type.get().map_or(Ok(Type::VOID), |given| seed.r#type(given))?;
            let part = Part { name: node.name, r#type, offset: 0, default: node.value, number: 0 };
            Ok((part, seed.layout(r#type)?))
        })
    }

    fn record_shape(&mut self, mut statements: Vec<Syntax>) -> Outcome<Shape> {
        statements.retain(|&statement| self.is_field(statement));
        let (mut parts, mut size, mut alignment) = (Vec::new(), 0u64, 1);
        for statement in statements {
            let (part, layout) = self.part(statement, &parts)?;
            let offset = size.next_multiple_of(layout.alignment);
            parts.push(Part { offset, ..part });
            (size, alignment) = (offset + layout.size, layout.alignment.max(alignment));
        }
        Ok(Shape { layout: Layout { size: size.next_multiple_of(alignment), alignment }, parts })
    }

    fn enum_shape(&mut self, mut statements: Vec<Syntax>, tag: Type) -> Outcome<Shape> {
        statements.retain(|&statement| self.node(statement).has(flag::VARIANT));
        let (mut parts, mut size, mut alignment) = (Vec::new(), 0, 1);
        let mut next = 0;
        for statement in statements {
            let (part, layout) = self.part(statement, &parts)?;
            if let Some(given) = part.default.get() {
                let given = self.known(|seed| seed.check(given, tag))?;
                next = self.known_integer(&given)?;
            }
            self.at(statement, |seed| seed.integer_constant(next, tag))?;
            parts.push(Part { number: next as u64, ..part });
            (size, alignment) = (layout.size.max(size), layout.alignment.max(alignment));
            next += 1;
        }
        let tag = self.layout(tag)?;
        let offset = tag.size.next_multiple_of(alignment);
        parts.iter_mut().for_each(|part| part.offset = offset);
        let alignment = alignment.max(tag.alignment);
        let size = (offset + size).next_multiple_of(alignment);
        Ok(Shape { layout: Layout { size, alignment }, parts })
    }

    pub fn find_field(&mut self, record: Type, name: Name) -> Outcome<Option<Part>> {
        let Kind::Record(_) = self.types.kind(record) else { return Ok(None) };
        Ok(self.shape(record)?.parts.iter().find(|part| part.name == name).copied())
    }

    pub fn find_variant(&mut self, r#type: Type, name: Name) -> Outcome<Option<Part>> {
        let (Kind::Enum(..) | Kind::Tagged(..)) = self.types.kind(r#type) else { return Ok(None) };
        Ok(self.shape(r#type)?.parts.iter().find(|part| part.name == name).copied())
    }

    pub fn variant(&mut self, r#type: Type, name: Name) -> Outcome<Part> {
        match self.find_variant(r#type, name)? {
            Some(variant) => Ok(variant),
            None => fail!(self, "{} has no variant `{}`", self.show(r#type), self.text(name)),
        }
    }

    /// An enum's tag, as an integer.
    pub fn tag_of(&mut self, value: &Value) -> Outcome<Value> {
        match self.types.kind(value.r#type) {
            Kind::Enum(_, tag) => Ok(value.retyped(tag)),
            Kind::Tagged(_, tag) => self.read_part(value, 0, tag),
            _ => Ok(value.clone()),
        }
    }

    pub fn build_variant(&mut self, r#type: Type, variant: Part, payload: Value) -> Outcome<Value> {
        if payload.r#type == Type::VOID && variant.r#type != Type::VOID {
            fail!(self, "`.{}` needs a {}", self.text(variant.name), self.show(variant.r#type));
        }
        let payload = self.coerce(payload, variant.r#type)?;
        let Kind::Tagged(_, tag) = self.types.kind(r#type) else {
            return Ok(Value::bits(r#type, variant.number));
        };
        self.aggregate(r#type, &[(0, Value::bits(tag, variant.number)), (variant.offset, payload)])
    }

    /// `Point(1.0, y = 2.0)`.
    pub fn build_record(&mut self, record: Type, arguments: Vec<Argument>) -> Outcome<Value> {
        let shape = self.shape(record)?;
        let names: Vec<_> = shape.parts.iter().map(|field| field.name).collect();
        let slots = self.match_arguments(&arguments, &names, false)?;
        let mut values = Vec::new();
        for (argument, &slot) in arguments.into_iter().zip(&slots) {
            let field = shape.parts[slot];
            values.push((field.offset, self.argument(argument, field.r#type)?));
        }
        for (slot, field) in shape.parts.iter().enumerate() {
            if !slots.contains(&slot) {
                values.push((field.offset, self.field_default(record, field)?));
            }
        }
        self.aggregate(record, &values)
    }

    fn field_default(&mut self, record: Type, field: &Part) -> Outcome<Value> {
        match (field.default.get(), self.types.members(record)) {
            (Some(default), Some(members)) => self.apart(Scope::of(members), |seed| {
                seed.at(default, |seed| seed.known(|seed| seed.check(default, field.r#type)))
            }),
            _ => self.default_value(field.r#type),
        }
    }

    /// What `var x : T` holds: field defaults, and zeros.
    pub fn default_value(&mut self, r#type: Type) -> Outcome<Value> {
        let mut image = Image::zeros(self.size(r#type)?);
        match self.types.kind(r#type) {
            Kind::Record(_) => return self.build_record(r#type, Vec::new()),
            Kind::Array(length, element) => {
                let (value, size) = (self.default_value(element)?, self.size(element)?);
                if !self.image_of(&value)?.is_zero() {
                    (0..length).for_each(|index| image.write(index * size, size, &value.content));
                }
            }
            _ => {}
        }
        let whole = Value::new(r#type, Content::Image(Rc::new(image)));
        self.part_of(&whole, 0, r#type)
    }
}
