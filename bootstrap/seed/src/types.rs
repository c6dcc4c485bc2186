//! Types, which are plain values that compare by structure.

use crate::compiler::Seed;
use crate::names::NamespaceId;

/// The bytes in a register, a pointer and a `usize`.
pub const WORD_SIZE: u64 = 8;

/// How a register holds a value, with its size in bytes. An integer is always extended to 64 bits
/// by its own sign, and a float is its bits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Scalar {
    Signed(u64),
    Unsigned(u64),
    Float(u64),
}

use Scalar::{Float, Signed, Unsigned};

impl Scalar {
    pub fn size(self) -> u64 {
        let (Signed(size) | Unsigned(size) | Float(size)) = self;
        size
    }

    pub fn width(self) -> u64 {
        self.size() * u64::from(u8::BITS)
    }

    /// Keeps the low bits of `bits`, extended as a register holds them.
    pub fn wrap(self, bits: u64) -> u64 {
        let spare = u64::from(u64::BITS) - self.width();
        match self {
            Signed(_) => ((bits << spare) as i64 >> spare) as u64,
            _ => bits << spare >> spare,
        }
    }

    /// The integer that a register's `bits` stand for.
    pub fn integer(self, bits: u64) -> i128 {
        if let Signed(_) = self { (bits as i64).into() } else { bits.into() }
    }
}

/// A type that is distinct by declaration is known by the namespace of its members.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Type {
    Void,
    Never,
    Bool,
    Number(Scalar),
    Distinct(NamespaceId, Scalar),
    Pointer(&'static Type),
    Slice(&'static Type),
    Array(u64, &'static Type),
    Record(NamespaceId),
    /// An enum with no payloads, and its tag.
    Enum(NamespaceId, Scalar),
    /// An enum with payloads, and its tag.
    Tagged(NamespaceId, Scalar),
    /// The parameters and the result.
    Function(&'static [Type], &'static Type),
    /// The types of the other values that exist only at compile time.
    Static(&'static str),
}

const PRIMITIVES: &[(&str, Type)] = &[
    ("void", Type::Void),
    ("never", Type::Never),
    ("bool", Type::Bool),
    ("i8", Type::Number(Signed(1))),
    ("i16", Type::Number(Signed(2))),
    ("i32", Type::I32),
    ("i64", Type::I64),
    ("u8", Type::U8),
    ("u16", Type::Number(Unsigned(2))),
    ("u32", Type::Number(Unsigned(4))),
    ("u64", Type::U64),
    ("isize", Type::I64),
    ("usize", Type::U64),
    ("f32", Type::Number(Float(4))),
    ("f64", Type::F64),
    ("str", Type::STR),
    ("type", Type::TYPE),
    ("namespace", Type::NAMESPACE),
    ("block", Type::BLOCK),
];

impl Type {
    pub const I32: Type = Type::Number(Signed(4));
    pub const I64: Type = Type::Number(Signed(8));
    pub const U8: Type = Type::Number(Unsigned(1));
    pub const U64: Type = Type::Number(Unsigned(8));
    pub const F64: Type = Type::Number(Float(8));
    pub const STR: Type = Type::Slice(&Type::U8);
    pub const BYTES: Type = Type::Pointer(&Type::U8);
    pub const TYPE: Type = Type::Static("type");
    pub const NAMESPACE: Type = Type::Static("namespace");
    pub const BLOCK: Type = Type::Static("block");
    pub const FUNCTION: Type = Type::Static("function");
    pub const PACK: Type = Type::Static("...");

    /// The type that `name` stands for in every scope.
    pub fn named(name: &str) -> Option<Type> {
        PRIMITIVES.iter().find(|primitive| primitive.0 == name).map(|primitive| primitive.1)
    }

    /// The type as a part of another. It is never freed, as a process runs the seed once.
    pub fn leak(self) -> &'static Type {
        Box::leak(Box::new(self))
    }

    /// The namespace of a declared type.
    pub fn members(self) -> Option<NamespaceId> {
        use Type::{Distinct, Enum, Record, Tagged};
        match self {
            Record(id) | Enum(id, _) | Tagged(id, _) | Distinct(id, _) => Some(id),
            _ => None,
        }
    }

    /// How a register holds the type, if one can.
    pub fn scalar(self) -> Option<Scalar> {
        match self {
            Type::Bool => Some(Unsigned(1)),
            Type::Pointer(_) => Some(Unsigned(WORD_SIZE)),
            Type::Number(scalar) | Type::Distinct(_, scalar) | Type::Enum(_, scalar) => {
                Some(scalar)
            }
            _ => None,
        }
    }

    /// The representation of a type that has arithmetic.
    pub fn number(self) -> Option<Scalar> {
        self.scalar().filter(|_| matches!(self, Type::Number(_) | Type::Distinct(..)))
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar(), Some(Float(_)))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Slice(_) | Type::Array(..) | Type::Record(_) | Type::Tagged(..))
    }

    /// Whether values of the type exist at run time.
    pub fn is_stored(self) -> bool {
        self.scalar().is_some() || self.is_aggregate()
    }

    /// Whether every value of this type converts to `wider` without being asked.
    pub fn widens_to(self, wider: Type) -> bool {
        match (self, wider) {
            (Type::Number(Signed(_)), Type::Number(Unsigned(_))) => false,
            (Type::Number(from), Type::Number(to)) if from.size() < to.size() => {
                self.is_float() == wider.is_float()
            }
            _ => self == wider || self == Type::Never,
        }
    }
}

impl Seed<'_> {
    /// The type as a programmer would write it.
    pub fn show(&self, r#type: Type) -> String {
        if let Some(primitive) = PRIMITIVES.iter().find(|primitive| primitive.1 == r#type) {
            return primitive.0.into();
        }
        match r#type {
            Type::Pointer(&target) => format!("*{}", self.show(target)),
            Type::Slice(&element) => format!("[]{}", self.show(element)),
            Type::Array(length, &element) => format!("[{length}]{}", self.show(element)),
            Type::Function(_, &result) => format!("(..) -> {}", self.show(result)),
            Type::Static(name) => name.into(),
            _ => {
                let name = r#type.members().and_then(|id| self.namespaces[id.0].name.clone());
                name.unwrap_or("type {..}".into())
            }
        }
    }
}
