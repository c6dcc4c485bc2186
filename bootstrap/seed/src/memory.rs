//! Values in memory: reading them, taking them apart and building them, in the frame or as data.

use mizu::{Data, Definition, Relocation};

use crate::compiler::{Outcome, Seed, fail};
use crate::types::{Type, WORD_SIZE};
use crate::value::{Address, Base, Content, Value};

impl Seed<'_> {
    fn define_data(&mut self, name: &str, data: Data) -> Outcome<Address> {
        let symbol = self.program.declare(name);
        let data = Data { alignment: WORD_SIZE as u32, ..data };
        self.program.define_data(symbol, data).map_err(|refusal| self.error(refusal))?;
        Ok(Address::of(symbol))
    }

    /// A symbol that holds the known ones of `parts`, each at its offset. The rest is zero. Only
    /// a variable has a name, and is writable.
    pub fn data(&mut self, name: &str, r#type: Type, parts: &[(u64, Value)]) -> Outcome<Address> {
        let (mut bytes, mut relocations) = (vec![0; self.size(r#type)? as usize], Vec::new());
        for &(at, ref part) in parts {
            let size = self.size(part.r#type)?;
            let room = &mut bytes[at as usize..][..size as usize];
            match part.content {
                Content::Bits(bits) => room.copy_from_slice(&bits.to_le_bytes()[..size as usize]),
                Content::Pointer(Address { base: Base::Symbol(symbol), offset }) => {
                    relocations.push(Relocation {
                        offset: at as u32,
                        symbol,
                        addend: offset as i32,
                    });
                }
                Content::Memory(Address { base: Base::Symbol(symbol), offset }) => {
                    let Ok(Definition::Data(data)) = self.program.definition(symbol) else {
                        continue;
                    };
                    // Mizu leaves out any zeros at the end, so there may be fewer bytes.
                    let source = data.bytes.iter().skip(offset as usize);
                    room.iter_mut().zip(source).for_each(|(to, from)| *to = *from);
                    relocations.extend(data.relocations.iter().filter_map(|&relocation| {
                        let distance = u64::from(relocation.offset).checked_sub(offset)?;
                        let offset = (at + distance) as u32;
                        (distance < size).then_some(Relocation { offset, ..relocation })
                    }));
                }
                _ => {}
            }
        }
        let (size, writable, relocations) =
            (bytes.len() as u32, !name.is_empty(), &relocations[..]);
        self.define_data(name, Data { bytes: &bytes, size, writable, relocations, alignment: 0 })
    }

    /// Builds a value from parts that have been read, each at its offset. The rest is zero. If
    /// every part is known, it is a constant.
    pub fn aggregate(&mut self, r#type: Type, parts: &[(u64, Value)]) -> Outcome<Value> {
        let constant = Value::new(r#type, Content::Memory(self.data("", r#type, parts)?));
        if parts.iter().all(|part| part.1.is_known()) {
            return Ok(constant);
        }
        let address = self.copy(&constant)?;
        for (offset, part) in parts.iter().filter(|part| !part.1.is_known()) {
            self.write(address.plus(*offset), part)?;
        }
        Ok(Value::new(r#type, Content::Memory(address)))
    }

    pub fn slice(&mut self, element: Type, start: Address, length: Value) -> Outcome<Value> {
        let parts = [(0, Value::pointer_to(start, element)), (WORD_SIZE, length)];
        self.aggregate(Type::Slice(element.leak()), &parts)
    }

    /// The pointer and the length.
    pub fn slice_parts(&mut self, slice: &Value) -> Outcome<[Value; 2]> {
        Ok([self.part_of(slice, 0, Type::BYTES)?, self.part_of(slice, WORD_SIZE, Type::U64)?])
    }

    /// A `str` that is followed by a NUL.
    pub fn string(&mut self, text: &[u8]) -> Outcome<Value> {
        let data = Data { bytes: text, size: text.len() as u32 + 1, ..Data::default() };
        let start = self.define_data("", data)?;
        self.slice(Type::U8, start, Value::word(text.len() as u64))
    }

    /// Puts a value in fresh room in the frame.
    pub fn copy(&mut self, value: &Value) -> Outcome<Address> {
        let address = self.size(value.r#type).map(|size| self.reserve(size))?;
        self.write(address, value)?;
        Ok(address)
    }

    /// Takes what a place holds now. Any other value is left as it is.
    pub fn read(&mut self, value: Value) -> Outcome<Value> {
        let Content::Place(_) = value.content else { return Ok(value) };
        Ok(Value::new(value.r#type, Content::Memory(self.copy(&value)?)))
    }

    /// Where a value lies. One that lies nowhere is first put somewhere.
    pub fn locate(&mut self, value: &Value) -> Outcome<Address> {
        if let Content::Place(address) | Content::Memory(address) = value.content {
            return Ok(address);
        }
        let whole = self.aggregate(value.r#type, &[(0, value.clone())])?;
        self.locate(&whole)
    }

    pub fn address_of(&mut self, value: &Value) -> Outcome<Value> {
        Ok(Value::pointer_to(self.locate(value)?, value.r#type))
    }

    pub fn dereference(&mut self, pointer: &Value) -> Outcome<Value> {
        let Type::Pointer(&target) = pointer.r#type else {
            fail!(self, "expected a pointer, found `{}`", self.show(pointer.r#type));
        };
        Ok(Value::new(target, Content::Place(self.pointee(pointer))))
    }

    /// What lies at `offset` in `whole`. Part of a place is a place; part of a constant is known.
    pub fn part_of(&mut self, whole: &Value, offset: u64, r#type: Type) -> Outcome<Value> {
        let address = self.locate(whole)?.plus(offset);
        Ok(match whole.content {
            Content::Place(_) => Value::new(r#type, Content::Place(address)),
            _ => Value::new(r#type, Content::Memory(address)),
        })
    }
}
