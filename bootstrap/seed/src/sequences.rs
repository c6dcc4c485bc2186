//! Arrays, slices and pointers as runs of elements: literals, indexing and slicing.

use doir_syntax::{Builtin, Syntax};

use crate::calls::Argument;
use crate::code::{Address, WORD_SIZE};
use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::records::SIZE_LIMIT;
use crate::types::{Kind, Type};
use crate::value::{Content, Value};

/// An array, a slice or a pointer, once it has been evaluated.
pub struct Sequence {
    pub start: Address,
    /// A pointer has none.
    pub length: Option<Value>,
    pub element: Type,
    /// Whether the elements are places.
    pub is_writable: bool,
}

/// Whether an offset leaves room, in the 32 bits that an instruction has, for a field's offset.
fn is_near(offset: i32) -> bool {
    u64::from(offset.unsigned_abs()) < SIZE_LIMIT
}

impl Seed<'_> {
    pub fn sequence(&mut self, value: &Value) -> Outcome<Sequence> {
        let (pointer, length, element) = match self.types.kind(value.r#type) {
            Kind::Array(length, element) => {
                let (start, length) = (self.locate(value)?, Some(Value::word(length)));
                let is_writable = matches!(value.content, Content::Place(_));
                return Ok(Sequence { start, length, element, is_writable });
            }
            Kind::Slice(element) => {
                let length = self.read_part(value, WORD_SIZE, Type::U64)?;
                (self.read_part(value, 0, Type::BYTES)?, Some(length), element)
            }
            Kind::Pointer(element) => (self.read(value.clone())?, None, element),
            _ => fail!(self, "{} has no elements", self.show(value.r#type)),
        };
        Ok(Sequence { start: self.pointee(&pointer), length, element, is_writable: true })
    }

    /// The address that is `count` elements after `start`.
    pub fn advance(&mut self, start: Address, element: Type, count: &Value) -> Outcome<Address> {
        let stride = Value::word(self.size(element)?);
        let distance = self.arithmetic(Builtin::Multiply, &count.retyped(Type::U64), &stride);
        if let Content::Bits(distance) = distance.content
            && i32::try_from(start.plus(distance).offset as i64).is_ok_and(is_near)
        {
            return Ok(start.plus(distance));
        }
        let base = Value::new(Type::U64, Content::Pointer(Address { offset: 0, ..start }));
        let sum = self.arithmetic(Builtin::Add, &base, &distance);
        Ok(self.pointee(&sum).plus(start.offset))
    }

    /// An element, with no check of its index.
    pub fn element(&mut self, sequence: &Sequence, index: &Value) -> Outcome<Value> {
        let address = self.advance(sequence.start, sequence.element, index)?;
        Ok(match sequence.is_writable {
            true => Value::new(sequence.element, Content::Place(address)),
            false => self.load(address, sequence.element),
        })
    }

    /// An integer of any type, as a `usize`. A negative one is then too large for any check.
    pub fn count(&mut self, syntax: Syntax) -> Outcome<Value> {
        let count = self.value(syntax, Want::Anything)?;
        if self.types.integer(count.r#type).is_none() {
            let message = format!("expected an integer, found {}", self.show(count.r#type));
            return Err(self.at(syntax, |seed| seed.report(message)));
        }
        Ok(count.retyped(Type::U64))
    }

    /// `base[position]`.
    pub fn index(&mut self, base: Syntax, position: Syntax) -> Outcome<Value> {
        let base = self.expression(base, Want::Anything)?;
        if let Content::Pack(values) = &base.content {
            let index = self.known(|seed| seed.count(position))?;
            return match values.get(self.known_integer(&index)? as usize) {
                Some(value) => Ok(value.clone()),
                None => fail!(self, "there are only {} arguments", values.len()),
            };
        }
        if let Some(method) = self.find_method(base.r#type, "index")? {
            let arguments = vec![Argument::written(position)];
            let pointer = self.call_method(method, base, arguments)?;
            return self.dereference(pointer);
        }
        let sequence = self.sequence(&base)?;
        if self.is_range(position) {
            return self.sub_slice(&sequence, position);
        }
        let index = self.count(position)?;
        if let (Content::Image(_), &Content::Bits(index), Kind::Array(length, element)) =
            (&base.content, &index.content, self.types.kind(base.r#type))
            && index < length
        {
            let offset = index * self.size(element)?;
            return self.part_of(&base, offset, element);
        }
        if let Some(length) = &sequence.length {
            let is_inside = self.arithmetic(Builtin::IsLess, &index, length);
            self.require(&is_inside, "index out of range")?;
        }
        self.element(&sequence, &index)
    }

    pub fn is_range(&self, syntax: Syntax) -> bool {
        matches!(self.node(syntax).builtin, Builtin::Range | Builtin::InclusiveRange)
    }

    fn sub_slice(&mut self, sequence: &Sequence, range: Syntax) -> Outcome<Value> {
        let [first, last] = self.first_operands(range);
        let start = first.get().map_or(Ok(Value::word(0)), |first| self.count(first))?;
        let end = match (last.get(), &sequence.length) {
            (Some(last), _) => {
                let extra = Value::word(self.is_builtin(range, Builtin::InclusiveRange).into());
                let last = self.count(last)?;
                self.arithmetic(Builtin::Add, &last, &extra)
            }
            (None, Some(length)) => length.clone(),
            (None, None) => fail!(self, "a slice of a pointer needs an end"),
        };
        if let Some(length) = &sequence.length {
            for (lower, upper) in [(&start, &end), (&end, length)] {
                let is_ordered = self.arithmetic(Builtin::IsLessEqual, lower, upper);
                self.require(&is_ordered, "slice out of range")?;
            }
        }
        let length = self.arithmetic(Builtin::Subtract, &end, &start);
        let start = self.advance(sequence.start, sequence.element, &start)?;
        self.slice(sequence.element, start, length)
    }

    /// `[a, b, c]`, as an array or as a slice of one.
    pub fn array_literal(&mut self, items: &[Syntax], want: Want) -> Outcome<Value> {
        let wanted = want.r#type().map(|wanted| self.types.kind(wanted));
        let leader = items.iter().find(|&&item| !self.is_flexible(item)).or(items.first());
        let element = match (&wanted, leader) {
            (Some(Kind::Array(_, element) | Kind::Slice(element)), _) => *element,
            (_, Some(&leader)) => self.type_of(leader)?,
            (_, None) => fail!(self, "the type of this empty array is not known"),
        };
        let stride = self.size(element)?;
        let mut parts = Vec::new();
        for (&item, index) in items.iter().zip(0..) {
            parts.push(self.check(item, element).map(|value| (index * stride, value)));
        }
        let parts = parts.into_iter().collect::<Outcome<Vec<_>>>()?;
        let length = items.len() as u64;
        let array = self.types.intern(Kind::Array(length, element));
        let array = self.aggregate(array, &parts)?;
        let Some(Kind::Slice(_)) = wanted else { return Ok(array) };
        let start = self.locate(&array)?;
        self.slice(element, start, Value::word(length))
    }
}
