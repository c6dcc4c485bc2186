//! Types, which are plain values that compare by structure.

use std::fmt;

use self::Type::{Distinct, Enum, Number, Record, Tagged};
use crate::*;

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
    Distinct(Namespace, Scalar),
    Pointer(&'static Type),
    Slice(&'static Type),
    Array(u64, &'static Type),
    Record(Namespace),
    /// An enum with no payloads, and its tag.
    Enum(Namespace, Scalar),
    /// An enum with payloads, and its tag.
    Tagged(Namespace, Scalar),
    /// The parameters and the result.
    Function(&'static [Type], &'static Type),
    /// The types of the other values that exist only at compile time.
    Static(&'static str),
}

impl Type {
    pub const I32: Type = Number(Signed(4));
    pub const I64: Type = Number(Signed(8));
    pub const U8: Type = Number(Unsigned(1));
    pub const U64: Type = Number(Unsigned(8));
    pub const F64: Type = Number(Float(8));
    pub const STR: Type = Type::Slice(&Type::U8);
    pub const BYTES: Type = Type::Pointer(&Type::U8);
    pub const TYPE: Type = Type::Static("type");
    pub const NAMESPACE: Type = Type::Static("namespace");
    pub const BLOCK: Type = Type::Static("block");
    pub const FUNCTION: Type = Type::Static("function");
    pub const PACK: Type = Type::Static("...");

    /// The type that `name` stands for in every scope.
    pub fn named(name: Name) -> Option<Type> {
        let size = || name[1..].parse().ok().map(|width: u64| width / 8);
        Some(match name {
            "void" => Type::Void,
            "never" => Type::Never,
            "bool" => Type::Bool,
            "i8" | "i16" | "i32" | "i64" => Number(Signed(size()?)),
            "u8" | "u16" | "u32" | "u64" => Number(Unsigned(size()?)),
            "f32" | "f64" => Number(Float(size()?)),
            "isize" => Type::I64,
            "usize" => Type::U64,
            "str" => Type::STR,
            "type" | "namespace" | "block" => Type::Static(name),
            _ => return None,
        })
    }

    pub const fn with(self, content: Content) -> Value {
        Value { r#type: self, content }
    }

    /// The namespace of a declared type.
    pub fn members(self) -> Option<Namespace> {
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
            Number(it) | Distinct(_, it) | Enum(_, it) => Some(it),
            _ => None,
        }
    }

    /// The representation of a type that has arithmetic.
    pub fn number(self) -> Option<Scalar> {
        self.scalar().filter(|_| matches!(self, Number(_) | Distinct(..)))
    }

    pub fn is_float(self) -> bool {
        matches!(self.scalar(), Some(Float(_)))
    }

    pub fn is_aggregate(self) -> bool {
        matches!(self, Type::Slice(_) | Type::Array(..) | Record(_) | Tagged(..))
    }

    /// Whether values of the type exist at run time.
    pub fn is_stored(self) -> bool {
        self.scalar().is_some() || self.is_aggregate()
    }

    /// Whether every value of this type converts to `wider` without being asked.
    pub fn widens_to(self, wider: Type) -> bool {
        match (self, wider) {
            (Number(Signed(_)), Number(Unsigned(_))) => false,
            (Number(a), Number(b)) if a.size() < b.size() => self.is_float() == wider.is_float(),
            _ => self == wider || self == Type::Never,
        }
    }
}

/// The type as a programmer would write it.
impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Type::Void => write!(out, "void"),
            Type::Never => write!(out, "never"),
            Type::Bool => write!(out, "bool"),
            Number(scalar @ Signed(_)) => write!(out, "i{}", scalar.width()),
            Number(scalar @ Unsigned(_)) => write!(out, "u{}", scalar.width()),
            Number(float) => write!(out, "f{}", float.width()),
            Type::Slice(Number(Unsigned(1))) => write!(out, "str"),
            Type::Slice(element) => write!(out, "[]{element}"),
            Type::Pointer(target) => write!(out, "*{target}"),
            Type::Array(length, element) => write!(out, "[{length}]{element}"),
            Type::Function(_, result) => write!(out, "(..) -> {result}"),
            Type::Static(name) => write!(out, "{name}"),
            _ if let Some(name) = self.members().and_then(|it| it.0.name.get()) => name.fmt(out),
            _ => write!(out, "type {{..}}"),
        }
    }
}
