//! What an expression gives: a type, and where or what the value is.

use std::rc::Rc;

use crate::code::{Address, Base, Temporary, WORD_SIZE};
use crate::control::ClosureId;
use crate::functions::FunctionId;
use crate::intrinsics::Intrinsic;
use crate::names::NamespaceId;
use crate::types::Type;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Value {
    pub r#type: Type,
    pub content: Content,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Content {
    /// A `void` or a `never`.
    Nothing,
    /// A known scalar, as a register would hold it.
    Bits(u64),
    /// A pointer to this address.
    Pointer(Address),
    /// A scalar.
    Temporary(Temporary),
    /// A known aggregate.
    Image(Rc<Image>),
    /// An aggregate in memory that does not change while the value is in use.
    Memory(Address),
    /// Memory that may be assigned, and has not been read yet.
    Place(Address),
    /// In the key of a function's instance, an argument that arrives at run time.
    Argument,
    Type(Type),
    Namespace(NamespaceId),
    Function(FunctionId),
    Intrinsic(Intrinsic),
    Block(ClosureId),
    /// The arguments of an `args: ...` parameter.
    Pack(Rc<[Value]>),
}

impl Value {
    pub const VOID: Value = Value::new(Type::VOID, Content::Nothing);
    pub const NEVER: Value = Value::new(Type::NEVER, Content::Nothing);

    pub const fn new(r#type: Type, content: Content) -> Value {
        Value { r#type, content }
    }

    pub fn bits(r#type: Type, bits: u64) -> Value {
        Value::new(r#type, Content::Bits(bits))
    }

    pub fn boolean(truth: bool) -> Value {
        Value::bits(Type::BOOL, truth.into())
    }

    pub fn word(bits: u64) -> Value {
        Value::bits(Type::U64, bits)
    }

    pub fn of_type(r#type: Type) -> Value {
        Value::new(Type::TYPE, Content::Type(r#type))
    }

    /// The same content, seen as another type with the same representation.
    pub fn retyped(&self, r#type: Type) -> Value {
        Value::new(r#type, self.content.clone())
    }

    /// Whether the value is the same in every run, and so needs no code.
    pub fn is_known(&self) -> bool {
        match &self.content {
            Content::Pointer(address) => matches!(address.base, Base::Symbol(_)),
            Content::Pack(values) => values.iter().all(Value::is_known),
            Content::Temporary(_) | Content::Memory(_) | Content::Place(_) => false,
            Content::Argument | Content::Block(_) => false,
            _ => true,
        }
    }
}

/// The memory of a known value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Image {
    pub bytes: Vec<u8>,
    /// The offsets of the words that point into symbols. Their bytes are zero.
    pub pointers: Vec<(u64, Address)>,
}

impl Image {
    pub fn zeros(size: u64) -> Image {
        Image { bytes: vec![0; size as usize], pointers: Vec::new() }
    }

    pub fn size(&self) -> u64 {
        self.bytes.len() as u64
    }

    pub fn is_zero(&self) -> bool {
        self.pointers.is_empty() && self.bytes.iter().all(|&byte| byte == 0)
    }

    /// Puts a known value of `size` bytes over zeros.
    pub fn write(&mut self, offset: u64, size: u64, content: &Content) {
        let bytes = &mut self.bytes[offset as usize..][..size as usize];
        match content {
            Content::Bits(bits) => bytes.copy_from_slice(&bits.to_le_bytes()[..size as usize]),
            Content::Pointer(address) => self.pointers.push((offset, *address)),
            Content::Image(part) => {
                bytes.copy_from_slice(&part.bytes);
                self.pointers.extend(part.pointers.iter().map(|&(at, to)| (offset + at, to)));
            }
            _ => {}
        }
    }

    pub fn part(&self, offset: u64, size: u64) -> Image {
        let inside = self.pointers.iter().filter(|(at, _)| (offset..offset + size).contains(at));
        Image {
            bytes: self.bytes[offset as usize..][..size as usize].to_vec(),
            pointers: inside.map(|&(at, to)| (at - offset, to)).collect(),
        }
    }

    /// The bytes of an image no larger than a word, as a number.
    pub fn bits(&self) -> u64 {
        let mut word = [0; WORD_SIZE as usize];
        word[..self.bytes.len()].copy_from_slice(&self.bytes);
        u64::from_le_bytes(word)
    }
}
