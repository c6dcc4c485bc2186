//! Values in memory: reading them, taking them apart and building them, in the frame or as data.

use mizu::{Data, Definition, Relocation};

use crate::*;

impl Seed<'_> {
    /// Only a variable has a name, and is writable.
    fn define(&mut self, name: &str, bytes: &[u8], pointers: &[Relocation]) -> Outcome<Address> {
        let (symbol, writable) = (self.program.declare(name), !name.is_empty());
        let (size, alignment) = (bytes.len() as u32, WORD_SIZE as u32);
        let data = Data { bytes, size, alignment, writable, relocations: pointers };
        self.program.define_data(symbol, data).map_err(|refusal| self.error(refusal))?;
        Ok(Address::of(symbol))
    }

    /// A symbol that holds the known ones of `parts`, each at its offset. The rest is zero.
    pub fn data(&mut self, name: &str, r#type: Type, parts: &[(u64, Value)]) -> Outcome<Address> {
        let (mut bytes, mut pointers) = (vec![0; self.size(r#type)? as usize], Vec::new());
        for &(at, part) in parts {
            let size = self.size(part.r#type)?;
            let room = &mut bytes[at as usize..][..size as usize];
            match part.content {
                Bits(bits) => room.copy_from_slice(&bits.to_le_bytes()[..size as usize]),
                Content::Pointer(Address(Base::Symbol(symbol), offset)) => {
                    pointers.push(Relocation { offset: at as u32, symbol, addend: offset as i32 });
                }
                Memory(Address(Base::Symbol(symbol), offset))
                    if let Ok(Definition::Data(data)) = self.program.definition(symbol) =>
                {
                    // Mizu leaves out any zeros at the end, so there may be fewer bytes.
                    let source = data.bytes.iter().skip(offset as usize);
                    room.iter_mut().zip(source).for_each(|(to, from)| *to = *from);
                    pointers.extend(data.relocations.iter().filter_map(|&relocation| {
                        let distance = u64::from(relocation.offset).checked_sub(offset)?;
                        let offset = (at + distance) as u32;
                        (distance < size).then_some(Relocation { offset, ..relocation })
                    }));
                }
                _ => {}
            }
        }
        self.define(name, &bytes, &pointers)
    }

    /// Builds a value from parts that have been read, each at its offset. The rest is zero. If
    /// every part is known, it is a constant.
    pub fn aggregate(&mut self, r#type: Type, parts: &[(u64, Value)]) -> Outcome {
        let constant = r#type.with(Memory(self.data("", r#type, parts)?));
        if parts.iter().all(|part| part.1.is_known()) {
            return Ok(constant);
        }
        let address = self.copy(constant)?;
        for &(offset, part) in parts.iter().filter(|part| !part.1.is_known()) {
            self.write(address.plus(offset), part)?;
        }
        Ok(r#type.with(Memory(address)))
    }

    /// A `str` that is followed by a NUL.
    pub fn string(&mut self, text: Vec<u8>) -> Outcome {
        let start = self.define("", &[&text[..], b"\0"].concat(), &[])?;
        self.slice(Sequence { start, length: Value::word(text.len() as u64), element: Type::U8 })
    }

    /// Puts a value in fresh room in the frame.
    pub fn copy(&mut self, value: Value) -> Outcome<Address> {
        let address = self.size(value.r#type).map(|size| self.reserve(size))?;
        self.write(address, value).and(Ok(address))
    }

    /// Takes what a place holds now. Any other value is left as it is.
    pub fn read(&mut self, value: Value) -> Outcome {
        let Place(_) = value.content else { return Ok(value) };
        Ok(value.r#type.with(Memory(self.copy(value)?)))
    }

    /// Where a value lies. One that lies nowhere is first put somewhere.
    pub fn locate(&mut self, value: Value) -> Outcome<Address> {
        match value.content {
            Place(address) | Memory(address) => Ok(address),
            _ => self.aggregate(value.r#type, &[(0, value)]).and_then(|whole| self.locate(whole)),
        }
    }

    pub fn address_of(&mut self, value: Value) -> Outcome {
        let Some(function) = value.function() else {
            return Ok(Value::pointer_to(self.locate(value)?, value.r#type));
        };
        let (symbol, r#type) = self.plain_instance(function)?;
        Ok(Value::pointer_to(Address::of(symbol), r#type))
    }

    pub fn dereference(&mut self, pointer: Value) -> Outcome {
        match pointer.r#type {
            Type::Pointer(target) => Ok(target.with(Place(self.pointee(pointer)))),
            other => fail!(self, "expected a pointer, found `{other}`"),
        }
    }

    /// What lies at `offset` in `whole`. Part of a place is a place; part of a constant is known.
    pub fn part_of(&mut self, whole: Value, offset: u64, r#type: Type) -> Outcome {
        let address = self.locate(whole)?.plus(offset);
        let is_place = matches!(whole.content, Place(_));
        Ok(r#type.with(if is_place { Place(address) } else { Memory(address) }))
    }
}
