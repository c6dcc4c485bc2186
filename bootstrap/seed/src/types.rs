//! The table of types. Equal types have the same index.

use std::rc::Rc;

use indexmap::IndexSet;

use crate::code::Scalar;
use crate::names::NamespaceId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Type(usize);

/// What a type is. One that is distinct by declaration is known by the namespace of its members.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Void,
    Never,
    Bool,
    Number(Scalar),
    Pointer(Type),
    Slice(Type),
    Array(u64, Type),
    Record(NamespaceId),
    /// An enum with no payloads, and its tag's type.
    Enum(NamespaceId, Type),
    /// An enum with payloads, and its tag's type.
    Tagged(NamespaceId, Type),
    /// A serial number, and the type that it copies.
    Distinct(usize, Type),
    /// The parameters and the result.
    Function(Rc<[Type]>, Type),
    /// The types of the other values that exist only at compile time.
    Static(&'static str),
}

/// Declares the types that always exist, as constants of `Type` and as a table of their names.
macro_rules! primitive_types {
    ($($index:literal $constant:ident $name:literal $kind:expr;)*) => {
        impl Type {
            $(pub const $constant: Type = Type($index);)*
        }
        const PRIMITIVES: &[(Type, &str, Kind)] = &[$((Type::$constant, $name, $kind),)*];
    };
}

primitive_types! {
    0 VOID "void" Kind::Void;
    1 NEVER "never" Kind::Never;
    2 BOOL "bool" Kind::Bool;
    3 I8 "i8" Kind::Number(Scalar::Signed(1));
    4 I16 "i16" Kind::Number(Scalar::Signed(2));
    5 I32 "i32" Kind::Number(Scalar::Signed(4));
    6 I64 "i64" Kind::Number(Scalar::Signed(8));
    7 U8 "u8" Kind::Number(Scalar::Unsigned(1));
    8 U16 "u16" Kind::Number(Scalar::Unsigned(2));
    9 U32 "u32" Kind::Number(Scalar::Unsigned(4));
    10 U64 "u64" Kind::Number(Scalar::Unsigned(8));
    11 F32 "f32" Kind::Number(Scalar::Float(4));
    12 F64 "f64" Kind::Number(Scalar::Float(8));
    13 STR "str" Kind::Slice(Type::U8);
    14 TYPE "type" Kind::Static("type");
    15 NAMESPACE "namespace" Kind::Static("namespace");
    16 BLOCK "block" Kind::Static("block");
    17 FUNCTION "a function" Kind::Static("function");
    18 PACK "an argument list" Kind::Static("pack");
    19 BYTES "*u8" Kind::Pointer(Type::U8);
}

impl Type {
    /// The type that `name` stands for in every scope.
    pub fn named(name: &str) -> Option<Type> {
        match name {
            "usize" => Some(Type::U64),
            "isize" => Some(Type::I64),
            _ => {
                PRIMITIVES.iter().find(|primitive| primitive.1 == name).map(|primitive| primitive.0)
            }
        }
    }
}

pub struct Types {
    kinds: IndexSet<Kind>,
    /// By type; empty where the name is spelled from the kind.
    names: Vec<String>,
}

impl Types {
    pub fn new() -> Self {
        let kinds = PRIMITIVES.iter().map(|primitive| primitive.2.clone()).collect();
        Types { kinds, names: PRIMITIVES.iter().map(|primitive| primitive.1.into()).collect() }
    }

    pub fn intern(&mut self, kind: Kind) -> Type {
        let index = self.kinds.insert_full(kind).0;
        self.names.resize(self.kinds.len(), String::new());
        Type(index)
    }

    pub fn distinct(&mut self, base: Type) -> Type {
        self.intern(Kind::Distinct(self.kinds.len(), base))
    }

    pub fn kind(&self, r#type: Type) -> Kind {
        self.kinds[r#type.0].clone()
    }

    /// Names a declared type, unless it already has a name.
    pub fn christen(&mut self, r#type: Type, name: String) {
        let is_declared =
            self.members(r#type).is_some() || matches!(self.kind(r#type), Kind::Distinct(..));
        if is_declared && self.names[r#type.0].is_empty() {
            self.names[r#type.0] = name;
        }
    }

    /// The namespace of a record's or an enum's members.
    pub fn members(&self, r#type: Type) -> Option<NamespaceId> {
        match self.kind(r#type) {
            Kind::Record(members) | Kind::Enum(members, _) | Kind::Tagged(members, _) => {
                Some(members)
            }
            _ => None,
        }
    }

    /// How a register holds the type, if one can.
    pub fn scalar(&self, r#type: Type) -> Option<Scalar> {
        match self.kind(r#type) {
            Kind::Bool => Some(Scalar::Unsigned(1)),
            Kind::Number(scalar) => Some(scalar),
            Kind::Pointer(_) => Some(Scalar::WORD),
            Kind::Enum(_, base) | Kind::Distinct(_, base) => self.scalar(base),
            _ => None,
        }
    }

    /// The representation of a type that has arithmetic.
    pub fn number(&self, r#type: Type) -> Option<Scalar> {
        match self.kind(r#type) {
            Kind::Number(scalar) => Some(scalar),
            Kind::Distinct(_, base) => self.number(base),
            _ => None,
        }
    }

    /// The representation of an integer type, distinct or not.
    pub fn integer(&self, r#type: Type) -> Option<Scalar> {
        self.number(r#type).filter(|scalar| !scalar.is_float())
    }

    /// Whether values of the type live in memory.
    pub fn is_aggregate(&self, r#type: Type) -> bool {
        use Kind::{Array, Record, Slice, Tagged};
        matches!(self.kind(r#type), Slice(_) | Array(..) | Record(_) | Tagged(..))
    }

    /// Whether values of the type exist only at compile time.
    pub fn is_static(&self, r#type: Type) -> bool {
        matches!(self.kind(r#type), Kind::Static(_) | Kind::Function(..))
    }

    /// The type as a programmer would write it.
    pub fn show(&self, r#type: Type) -> String {
        if !self.names[r#type.0].is_empty() {
            return self.names[r#type.0].clone();
        }
        match self.kind(r#type) {
            Kind::Pointer(target) => format!("*{}", self.show(target)),
            Kind::Slice(element) => format!("[]{}", self.show(element)),
            Kind::Array(length, element) => format!("[{length}]{}", self.show(element)),
            Kind::Distinct(_, base) => format!("distinct({})", self.show(base)),
            Kind::Function(parameters, result) => {
                let parameters: Vec<_> = parameters.iter().map(|&each| self.show(each)).collect();
                format!("({}) -> {}", parameters.join(", "), self.show(result))
            }
            Kind::Record(_) => "type {..}".into(),
            _ => "enum {..}".into(),
        }
    }
}
