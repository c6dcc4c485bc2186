//! Arrays, slices and pointers as runs of elements: literals, indexing and slicing.

use doir_syntax::{Builtin, Syntax};

use crate::calls::Argument;
use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::types::Type;
use crate::value::{Address, Content, Value};

/// A known distance below this becomes part of an address, so `table[..]` is a constant. Many of
/// them still fit in the 32 bits that an instruction has.
const NEAR: u64 = 1 << 20;

/// An array, a slice or a pointer, once it has been evaluated.
pub struct Sequence {
    start: Address,
    /// That of a pointer is the largest there is, so that every check passes.
    pub length: Value,
    element: Type,
}

impl Seed<'_> {
    pub fn sequence(&mut self, value: &Value) -> Outcome<Sequence> {
        let (start, length, element) = match value.r#type {
            Type::Array(length, &element) => (self.locate(value)?, Value::word(length), element),
            Type::Pointer(&element) => (self.pointee(value), Value::word(u64::MAX), element),
            Type::Slice(&element) => {
                let slice = self.read(value.clone())?;
                let [pointer, length] = self.slice_parts(&slice)?;
                (self.pointee(&pointer), length, element)
            }
            other => fail!(self, "`{}` has no elements", self.show(other)),
        };
        Ok(Sequence { start, length, element })
    }

    /// The address that is `count` elements after `start`.
    pub fn advance(&mut self, start: Address, element: Type, count: &Value) -> Outcome<Address> {
        let stride = Value::word(self.size(element)?);
        let distance = self.arithmetic(Builtin::Multiply, count, &stride)?;
        if let Content::Bits(distance @ ..NEAR) = distance.content {
            return Ok(start.plus(distance));
        }
        let sum = self.arithmetic(Builtin::Add, &Value::pointer_to(start, element), &distance)?;
        Ok(self.pointee(&sum))
    }

    /// An element, with no check of its index.
    pub fn element(&mut self, sequence: &Sequence, index: &Value) -> Outcome<Value> {
        let address = self.advance(sequence.start, sequence.element, index)?;
        Ok(Value::new(sequence.element, Content::Place(address)))
    }

    /// An integer of any type, as a `usize`. A negative one is then too large for any check.
    pub fn count(&mut self, syntax: Syntax) -> Outcome<Value> {
        let count = self.value(syntax, None)?;
        self.convert(&count, Type::U64)
    }

    /// `base[position]`.
    pub fn index(&mut self, base: Syntax, position: Syntax) -> Outcome<Value> {
        let base = self.expression(base, None)?;
        if let Some(method) = self.find_method(base.r#type, "index")? {
            let pointer = self.call_method(method, base, vec![Argument::Written(position)])?;
            return self.dereference(&pointer);
        }
        let sequence = self.sequence(&base)?;
        if self.is_range(position) {
            return self.sub_slice(&sequence, position);
        }
        let index = self.count(position)?;
        if !matches!(base.r#type, Type::Pointer(_)) {
            let is_inside = self.arithmetic(Builtin::IsLess, &index, &sequence.length)?;
            self.require(&is_inside, "index out of range")?;
        }
        self.element(&sequence, &index)
    }

    pub fn is_range(&self, syntax: Syntax) -> bool {
        matches!(self.node(syntax).builtin, Builtin::Range | Builtin::InclusiveRange)
    }

    /// How far past its written end a range stops.
    pub fn excess(&self, range: Syntax) -> Value {
        Value::word((self.node(range).builtin == Builtin::InclusiveRange).into())
    }

    fn sub_slice(&mut self, sequence: &Sequence, range: Syntax) -> Outcome<Value> {
        let [start, end] = self.first_operands(range);
        let start = start.get().map_or(Ok(Value::word(0)), |start| self.count(start))?;
        let end = end.get().map_or(Ok(sequence.length.clone()), |end| self.count(end))?;
        let end = self.arithmetic(Builtin::Add, &end, &self.excess(range))?;
        for (lower, upper) in [(&start, &end), (&end, &sequence.length)] {
            let is_ordered = self.arithmetic(Builtin::IsLessEqual, lower, upper)?;
            self.require(&is_ordered, "slice out of range")?;
        }
        let length = self.arithmetic(Builtin::Subtract, &end, &start)?;
        let start = self.advance(sequence.start, sequence.element, &start)?;
        self.slice(sequence.element, start, length)
    }

    /// `[a, b, c]`, as an array or as a slice of one.
    pub fn array_literal(&mut self, items: &[Syntax], want: Want) -> Outcome<Value> {
        let element = match (want, items.iter().min_by_key(|&&item| self.is_flexible(item))) {
            (Some(Type::Array(_, &element) | Type::Slice(&element)), _) => element,
            (_, Some(&leader)) => self.type_of(leader)?,
            (_, None) => fail!(self, "the type of this empty array is not known"),
        };
        let (stride, length) = (self.size(element)?, items.len() as u64);
        let mut parts = Vec::new();
        for (&item, index) in items.iter().zip(0..) {
            parts.push((index * stride, self.value(item, Some(element))?));
        }
        let array = self.aggregate(Type::Array(length, element.leak()), &parts)?;
        let Some(Type::Slice(_)) = want else { return Ok(array) };
        let start = self.locate(&array)?;
        self.slice(element, start, Value::word(length))
    }
}
