//! What an expression gives: a type, and where or what the value is.

use crate::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Base {
    Frame,
    Symbol(Symbol),
    /// The pointer that the frame holds at this offset, and which does not change.
    Indirect(u64),
}

/// A base, and an offset from it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Address(pub Base, pub u64);

impl Address {
    pub fn of(symbol: Symbol) -> Address {
        Address(Base::Symbol(symbol), 0)
    }

    pub fn plus(self, offset: u64) -> Address {
        Address(self.0, self.1 + offset)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value {
    pub r#type: Type,
    pub content: Content,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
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
    Namespace(Namespace),
    Function(Function),
    Block(ByAddress<&'static Closure>),
    /// The arguments of an `args: ...` parameter.
    Pack(&'static [Value]),
}

impl Value {
    pub const VOID: Value = Type::Void.with(Content::Nothing);
    pub const NEVER: Value = Type::Never.with(Content::Nothing);

    pub fn bits(r#type: Type, bits: u64) -> Value {
        r#type.with(Bits(r#type.scalar().map_or(bits, |scalar| scalar.wrap(bits))))
    }

    pub fn boolean(truth: bool) -> Value {
        Value::bits(Type::Bool, truth.into())
    }

    pub fn word(bits: u64) -> Value {
        Value::bits(Type::U64, bits)
    }

    pub fn of_type(r#type: Type) -> Value {
        Type::TYPE.with(Content::Type(r#type))
    }

    pub fn pointer_to(address: Address, target: Type) -> Value {
        Type::Pointer(leak(target)).with(Content::Pointer(address))
    }

    pub fn function(self) -> Option<Function> {
        if let Content::Function(function) = self.content { Some(function) } else { None }
    }

    /// Whether the value is the same in every run, and so needs no code.
    pub fn is_known(self) -> bool {
        match self.content {
            Content::Pointer(at) | Memory(at) => matches!(at.0, Base::Symbol(_)),
            Place(_) | Content::Argument | Content::Block(_) | Content::Pack(_) => false,
            _ => true,
        }
    }

    /// Gives a name to a declared type that has none yet.
    pub fn christen(self, name: impl FnOnce() -> String) {
        let Content::Type(r#type) = self.content else { return };
        r#type.members().map(|members| members.0.name.get_or_init(name));
    }
}
