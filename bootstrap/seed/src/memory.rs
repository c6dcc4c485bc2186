//! Moving values between constants, temporaries and memory.

use std::rc::Rc;

use crate::code::{Address, Step, Temporary, WORD_SIZE};
use crate::compiler::{Outcome, Seed, fail};
use crate::types::{Kind, Type};
use crate::value::{Content, Image, Value};

impl Seed<'_> {
    /// Emits the step that `make` builds around a fresh temporary.
    pub fn compute(&mut self, make: impl FnOnce(Temporary) -> Step) -> Temporary {
        let out = self.body.code.temporary();
        self.emit(make(out));
        out
    }

    /// A temporary that holds a scalar, or the address of an aggregate. The value has been read.
    pub fn temporary(&mut self, value: &Value) -> Temporary {
        let of = match &value.content {
            Content::Temporary(temporary) => return *temporary,
            &Content::Bits(bits) => return self.compute(|out| Step::Constant { out, bits }),
            Content::Pointer(address) | Content::Memory(address) => *address,
            Content::Image(image) => self.output.constant(image).into(),
            _ => return self.compute(|out| Step::Constant { out, bits: 0 }),
        };
        self.compute(|out| Step::Address { out, of })
    }

    /// A copy of a scalar in a temporary of its own, which may then be changed.
    pub fn changeable(&mut self, value: &Value) -> Temporary {
        let from = self.temporary(value);
        self.compute(|out| Step::Move { out, from })
    }

    /// What a temporary that holds a scalar, or the address of an aggregate, stands for.
    pub fn held_in(&self, temporary: Temporary, r#type: Type) -> Value {
        match self.types.is_aggregate(r#type) {
            true => Value::new(r#type, Content::Memory(temporary.into())),
            false => Value::new(r#type, Content::Temporary(temporary)),
        }
    }

    /// Fresh room in the frame.
    pub fn reserve(&mut self, r#type: Type) -> Outcome<Address> {
        let size = self.size(r#type)?;
        Ok(self.body.code.reserve(size))
    }

    /// Takes what a place holds now. Any other value is left as it is.
    pub fn read(&mut self, value: Value) -> Outcome<Value> {
        let Content::Place(from) = value.content else { return Ok(value) };
        if !self.types.is_aggregate(value.r#type) {
            return Ok(self.load(from, value.r#type));
        }
        let copy = self.reserve(value.r#type)?;
        self.write(copy, &value)?;
        Ok(Value::new(value.r#type, Content::Memory(copy)))
    }

    /// The value at an address whose contents will not change while the value is in use.
    pub fn load(&mut self, from: Address, r#type: Type) -> Value {
        let content = match self.types.scalar(r#type) {
            Some(scalar) => {
                Content::Temporary(self.compute(|out| Step::Load { out, from, scalar }))
            }
            None if self.types.is_aggregate(r#type) => Content::Memory(from),
            None => Content::Nothing,
        };
        Value::new(r#type, content)
    }

    pub fn write(&mut self, to: Address, value: &Value) -> Outcome<()> {
        let size = self.size(value.r#type)?;
        let step = match value.content {
            Content::Nothing => return Ok(()),
            Content::Place(_) | Content::Memory(_) | Content::Image(_) => {
                Step::Copy { to, from: self.locate(value)?, size }
            }
            _ => Step::Store { to, value: self.temporary(value), size },
        };
        self.emit(step);
        Ok(())
    }

    /// Where a value lies. One that lies nowhere is first put somewhere.
    pub fn locate(&mut self, value: &Value) -> Outcome<Address> {
        match &value.content {
            Content::Place(address) | Content::Memory(address) => Ok(*address),
            Content::Image(image) => Ok(self.output.constant(image).into()),
            _ => {
                let address = self.reserve(value.r#type)?;
                self.write(address, value)?;
                Ok(address)
            }
        }
    }

    /// Where a pointer points.
    pub fn pointee(&mut self, pointer: &Value) -> Address {
        match pointer.content {
            Content::Pointer(address) => address,
            _ => self.temporary(pointer).into(),
        }
    }

    pub fn dereference(&mut self, pointer: Value) -> Outcome<Value> {
        let Kind::Pointer(target) = self.types.kind(pointer.r#type) else {
            fail!(self, "expected a pointer, found {}", self.show(pointer.r#type));
        };
        let pointer = self.read(pointer)?;
        Ok(Value::new(target, Content::Place(self.pointee(&pointer))))
    }

    pub fn pointer_to(&mut self, address: Address, target: Type) -> Value {
        Value::new(self.types.intern(Kind::Pointer(target)), Content::Pointer(address))
    }

    /// The address of a place. `needed_by` names what needs one.
    pub fn place(&mut self, value: &Value, needed_by: &str) -> Outcome<Address> {
        let Content::Place(address) = value.content else {
            let found = self.show(value.r#type);
            fail!(self, "{needed_by} needs a `var` or a pointee, but this {found} is neither");
        };
        Ok(address)
    }

    /// What lies at `offset` in `whole`. Part of a place is a place; part of a constant is known.
    pub fn part_of(&mut self, whole: &Value, offset: u64, r#type: Type) -> Outcome<Value> {
        let content = match &whole.content {
            Content::Place(address) => Content::Place(address.plus(offset)),
            Content::Image(image) => {
                let part = image.part(offset, self.size(r#type)?);
                match (self.types.scalar(r#type), part.pointers.first()) {
                    (Some(_), Some(&(_, address))) => Content::Pointer(address),
                    (Some(scalar), None) => Content::Bits(scalar.wrap(part.bits())),
                    _ if self.types.is_aggregate(r#type) => Content::Image(Rc::new(part)),
                    _ => Content::Nothing,
                }
            }
            _ => {
                let address = self.locate(whole)?;
                return Ok(self.load(address.plus(offset), r#type));
            }
        };
        Ok(Value::new(r#type, content))
    }

    pub fn read_part(&mut self, whole: &Value, offset: u64, r#type: Type) -> Outcome<Value> {
        let part = self.part_of(whole, offset, r#type)?;
        self.read(part)
    }

    /// Builds a value from parts that have been read, each at its offset. The rest is zero.
    pub fn aggregate(&mut self, r#type: Type, parts: &[(u64, Value)]) -> Outcome<Value> {
        let mut image = Image::zeros(self.size(r#type)?);
        let (known, unknown): (Vec<_>, Vec<_>) = parts.iter().partition(|part| part.1.is_known());
        for (offset, part) in known {
            image.write(*offset, self.size(part.r#type)?, &part.content);
        }
        let constant = Value::new(r#type, Content::Image(Rc::new(image)));
        if unknown.is_empty() {
            return Ok(constant);
        }
        let address = self.reserve(r#type)?;
        self.write(address, &constant)?;
        for (offset, part) in unknown {
            self.write(address.plus(*offset), part)?;
        }
        Ok(Value::new(r#type, Content::Memory(address)))
    }

    /// The memory of a known value.
    pub fn image_of(&mut self, value: &Value) -> Outcome<Image> {
        let mut image = Image::zeros(self.size(value.r#type)?);
        image.write(0, image.size(), &value.content);
        Ok(image)
    }

    pub fn slice(&mut self, element: Type, start: Address, length: Value) -> Outcome<Value> {
        let slice = self.types.intern(Kind::Slice(element));
        let start = self.pointer_to(start, element);
        self.aggregate(slice, &[(0, start), (WORD_SIZE, length)])
    }

    /// A pointer to `text`, which is followed by a NUL.
    pub fn c_string(&mut self, text: &[u8]) -> Value {
        Value::new(Type::BYTES, Content::Pointer(self.output.string(text).into()))
    }

    pub fn string(&mut self, text: &[u8]) -> Outcome<Value> {
        let start = self.output.string(text).into();
        self.slice(Type::U8, start, Value::word(text.len() as u64))
    }

    /// The text of a known string.
    pub fn known_text(&mut self, string: &Value) -> Outcome<String> {
        let sequence = self.sequence(string)?;
        if let Some(Content::Bits(length)) = sequence.length.map(|length| length.content)
            && let Some(text) = self.output.constant_bytes(sequence.start, length)
        {
            return Ok(String::from_utf8_lossy(text).into_owned());
        }
        fail!(self, "this string must be known at compile time");
    }
}
