//! Arrays, slices and pointers as runs of elements: literals, indexing and slicing. And ranges.

use crate::*;

/// The module that has the types of ranges, and the methods of arrays and slices.
pub const SEQUENCES: Name = "std/internal/sequences";

/// A known distance below this becomes part of an address, so `table[..]` is a constant. Many of
/// them still fit in the 32 bits that an instruction has.
const NEAR: u64 = 1 << 20;

/// An array, a slice or a pointer, once it has been evaluated.
#[derive(Clone, Copy)]
pub struct Sequence {
    pub start: Address,
    /// That of a pointer is the largest there is, so that every check passes.
    pub length: Value,
    pub element: Type,
}

impl Seed<'_> {
    /// `start..end` or `first..=last`, as a value.
    pub fn range(&mut self, ast: Ast) -> Outcome {
        let start = self.left_operand(ast.operand(0), ast.operand(1), None)?;
        let ends = self.pair_with(start, ast.operand(1))?;
        let name = if ast.builtin == Range { "Range" } else { "InclusiveRange" };
        let record = self.call_library(SEQUENCES, name, &[Value::of_type(ends[0].r#type)])?;
        self.call_value(record, ends.map(Argument::Ready).into())
    }

    pub fn sequence(&mut self, value: Value) -> Outcome<Sequence> {
        let (start, length, element) = match value.r#type {
            Type::Array(length, &element) => (self.locate(value)?, Value::word(length), element),
            Type::Pointer(&element) => (self.pointee(value), Value::word(u64::MAX), element),
            Type::Slice(&element) => {
                let [pointer, length] = self.read(value).and_then(|it| self.slice_parts(it))?;
                (self.pointee(pointer), length, element)
            }
            other => fail!(self, "`{other}` has no elements"),
        };
        Ok(Sequence { start, length, element })
    }

    pub fn slice(&mut self, Sequence { start, length, element }: Sequence) -> Outcome {
        let parts = [(0, Value::pointer_to(start, element)), (WORD_SIZE, length)];
        self.aggregate(Type::Slice(leak(element)), &parts)
    }

    /// The pointer and the length.
    pub fn slice_parts(&mut self, slice: Value) -> Outcome<[Value; 2]> {
        Ok([self.part_of(slice, 0, Type::BYTES)?, self.part_of(slice, WORD_SIZE, Type::U64)?])
    }

    /// The address that is `count` elements after `start`.
    pub fn advance(&mut self, start: Address, element: Type, count: Value) -> Outcome<Address> {
        let stride = Value::word(self.size(element)?);
        let distance = self.arithmetic(Multiply, count, stride)?;
        if let Bits(distance @ ..NEAR) = distance.content {
            return Ok(start.plus(distance));
        }
        self.arithmetic(Add, Value::pointer_to(start, element), distance).map(|it| self.pointee(it))
    }

    /// An integer of any type, as a `usize`. A negative one is then too large for any check.
    pub fn count(&mut self, ast: Ast) -> Outcome {
        match self.value(ast, None)? {
            Value { r#type: Type::Pointer(_), .. } => self.outside_subset("a pointer as a count"),
            count => self.convert(count, Type::U64),
        }
    }

    /// `base[position]`.
    pub fn index(&mut self, base: Ast, position: Ast) -> Outcome {
        let base = self.expression(base, None)?;
        if let Some(method) = self.find_method(base.r#type, "index")? {
            let position = vec![Argument::Written(position, None)];
            return self.call_method(method, base, position).and_then(|it| self.dereference(it));
        }
        let whole @ Sequence { start, length, element } = self.sequence(base)?;
        if position.is_range() {
            return self.sub_slice(whole, position);
        }
        let index = self.count(position)?;
        if !matches!(base.r#type, Type::Pointer(_)) {
            let is_inside = self.arithmetic(IsLess, index, length)?;
            self.unless(is_inside, |seed| seed.trap("index out of range"))?;
        }
        Ok(element.with(Place(self.advance(start, element, index)?)))
    }

    fn sub_slice(&mut self, whole: Sequence, range: Ast) -> Outcome {
        let first = range.operand(0).get().map_or(Ok(Value::word(0)), |it| self.count(it))?;
        let end = range.operand(1).get().map_or(Ok(whole.length), |it| self.count(it))?;
        let end = self.arithmetic(Add, end, Value::boolean(range.builtin == InclusiveRange))?;
        for (lower, upper) in [(first, end), (end, whole.length)] {
            let is_ordered = self.arithmetic(IsLessEqual, lower, upper)?;
            self.unless(is_ordered, |seed| seed.trap("slice out of range"))?;
        }
        let length = self.arithmetic(Subtract, end, first)?;
        let start = self.advance(whole.start, whole.element, first)?;
        self.slice(Sequence { start, length, ..whole })
    }

    /// `[a, b, c]`, as an array or as a slice of one.
    pub fn array_literal(&mut self, items: &[Ast], want: Want) -> Outcome {
        let element = match (want, items.iter().min_by_key(|item| item.is_flexible())) {
            (Some(Type::Array(_, &element) | Type::Slice(&element)), _) => element,
            (_, Some(&leader)) => self.type_of(leader)?,
            (_, None) => fail!(self, "the type of this empty array is not known"),
        };
        let (stride, mut parts) = (self.size(element)?, Vec::new());
        for (&item, index) in items.iter().zip(0..) {
            parts.push((index * stride, self.value(item, Some(element))?));
        }
        let array = self.aggregate(Type::Array(items.len() as u64, leak(element)), &parts)?;
        let Some(Type::Slice(_)) = want else { return Ok(array) };
        self.sequence(array).and_then(|all| self.slice(all))
    }
}
