//! What an expression gives: a type, and where or what the value is.

use mizu::Symbol;

use crate::functions::Function;
use crate::names::NamespaceId;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Frame,
    Symbol(Symbol),
    /// The pointer that the frame holds at this offset, and which does not change.
    Indirect(u64),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub offset: u64,
}

impl Address {
    pub fn of(symbol: Symbol) -> Address {
        Address { base: Base::Symbol(symbol), offset: 0 }
    }

    /// Where the pointer at this address in the frame points.
    pub fn followed(self) -> Address {
        Address { base: Base::Indirect(self.offset), offset: 0 }
    }

    pub fn plus(self, offset: u64) -> Address {
        Address { base: self.base, offset: self.offset + offset }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Value {
    pub r#type: Type,
    pub content: Content,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Content {
    /// A `void` or a `never`.
    Nothing,
    /// A known scalar, as a register would hold it.
    Bits(u64),
    /// A pointer to this address.
    Pointer(Address),
    /// Memory that does not change while the value is in use. In a symbol, it is a constant.
    Memory(Address),
    /// Memory that may be assigned, and has not been read yet.
    Place(Address),
    /// In the key of a function's instance, an argument that arrives at run time.
    Argument,
    Type(Type),
    Namespace(NamespaceId),
    Function(Function),

    /// An index into the body's closures.
    Block(usize),
    /// The arguments of an `args: ...` parameter.
    Pack(Vec<Value>),
}

impl Value {
    pub const VOID: Value = Value::new(Type::Void, Content::Nothing);
    pub const NEVER: Value = Value::new(Type::Never, Content::Nothing);

    pub const fn new(r#type: Type, content: Content) -> Value {
        Value { r#type, content }
    }

    pub fn bits(r#type: Type, bits: u64) -> Value {
        let bits = r#type.scalar().map_or(bits, |scalar| scalar.wrap(bits));
        Value::new(r#type, Content::Bits(bits))
    }

    pub fn boolean(truth: bool) -> Value {
        Value::bits(Type::Bool, truth.into())
    }

    pub fn word(bits: u64) -> Value {
        Value::bits(Type::U64, bits)
    }

    pub fn of_type(r#type: Type) -> Value {
        Value::new(Type::TYPE, Content::Type(r#type))
    }

    pub fn pointer_to(address: Address, target: Type) -> Value {
        Value::new(Type::Pointer(target.leak()), Content::Pointer(address))
    }

    /// Whether the value is the same in every run, and so needs no code.
    pub fn is_known(&self) -> bool {
        match self.content {
            Content::Pointer(at) | Content::Memory(at) => matches!(at.base, Base::Symbol(_)),
            Content::Place(_) | Content::Argument | Content::Block(_) | Content::Pack(_) => false,
            _ => true,
        }
    }
}
