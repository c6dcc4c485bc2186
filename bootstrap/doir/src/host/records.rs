//! The data that the binary and DOIR code exchange. Each type is laid out as in C.

use bytemuck::CheckedBitPattern;
use doir_ecs::Kind as ColumnKind;
use doir_syntax::Kind as TokenKind;
use mizu::Line;

use super::*;

/// Defines enums, and `enumerations`, which declares them in DOIR with two of other crates.
macro_rules! enumerations {
    ($($(#[$attribute:meta])* $name:ident { $($variant:ident),* })*) => {
        $(
            $(#[$attribute])*
            #[allow(dead_code, reason = "DOIR code makes some of the variants")]
            #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, CheckedBitPattern)]
            #[repr(u32)]
            pub enum $name { $($variant),* }
        )*

        pub(super) fn enumerations() -> String {
            let own = [$(enumeration::<$name, u32>(stringify!($name), 0..)),*].concat();
            own + &enumeration::<ColumnKind, u32>("ColumnKind", 0..)
                + &enumeration::<TokenKind, u8>("TokenKind", 0..)
        }
    };
}

/// Declares in DOIR an enum whose variants are the first of these `tags`.
fn enumeration<T: CheckedBitPattern + Debug, Tag: Pod>(
    name: &str,
    tags: impl Iterator<Item = Tag>,
) -> String {
    let variants = tags.map_while(|tag| try_cast::<Tag, T>(tag).ok());
    let list = Vec::from_iter(variants.map(|it| format!("{it:?}").to_snake_case())).join(", ");
    format!("export {name} := enum({}) {{ {list} }}\n", std::any::type_name::<Tag>())
}

/// Declares records in DOIR, as the constant `$text`. One that `is` a struct of another crate does
/// not compile unless it has the same fields in the same order. The others are defined here.
macro_rules! records {
    ($text:ident: $($(#[$attribute:meta])* $name:ident $(is $original:path)? {
        $($(#[doc = $doc:literal])* $field:ident: $type:ty),* $(,)?
    })*) => {
        pub const $text: &str = concat!($(
            "export ", stringify!($name), " : type = {\n",
            $("    ", stringify!($field), " : ", stringify!($type), "\n",)* "}\n",
        )*);
        $(records!(@rust $(is $original;)? $(#[$attribute])* $name $($field: $type),*);)*
    };
    (@rust is $original:path; $(#[$attribute:meta])* $name:ident $($field:ident: $type:ty),*) => {
        const _: () = {
            type Original = $original;
            let _ = |Original { $($field),* }| { $(let _: $type = $field;)* };
            let mut end = 0;
            $(
                assert!(offset_of!(Original, $field) >= end);
                end = offset_of!(Original, $field) + size_of::<$type>();
            )*
            assert!(end <= size_of::<Original>());
        };
    };
    (@rust $(#[$attribute:meta])* $name:ident $($field:ident: $type:ty),*) => {
        $(#[$attribute])*
        #[repr(C)]
        pub struct $name { $(pub $field: $type),* }
    };
}

enumerations! {
    DefinitionKind { Function, Constant, Variable, Host, Foreign }
    Severity { Error, Warning }
    /// The kind of memory in which an address lies.
    Region { Foreign, Heap, Freed, Stack, Data, Function }
}

records! { RECORDS:
    /// What the compiler's `start` receives: the `arguments` that the binary has not read, and the
    /// `root` of the library's sources if they are to be read.
    Request {
        arguments: Slice<Text>, root: Text,
        builds_image: bool, timings: bool, verify: bool, allows_ffi: bool, writes_json: bool,
    }
    /// What an address belongs to. `symbol` is set for data and functions.
    Allocation { region: Region, symbol: Symbol, start: *mut u8, size: usize }
    /// The component "inlined": this position lies in `function`, inlined at `caller`.
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    Inlined { function: Name, caller: Syntax }
    /// What a Mizu symbol stands for. `size` is that of data, or of a function's frame with its
    /// outgoing words. `name` is a host call's or a foreign symbol's; no `library` is C's.
    Definition {
        kind: DefinitionKind, size: u32, alignment: u32, code: Slice<Instruction>,
        lines: Slice<Line>, bytes: Text, relocations: Slice<Relocation>, name: Text, library: Text,
    }
    Position is doir_syntax::Position { file: Name, line: u32, column: u32 }
    /// A token. `precedence` is how tightly a binary operator binds, from 1, and otherwise zero. One
    /// that `is_skipped` is a comment, or a line end that ends no statement. The other booleans are
    /// the answers of the methods of `Kind` and `Layout` with their names.
    Lexeme {
        start: u32, end: u32, kind: TokenKind, precedence: u8, is_skipped: bool,
        continues_line: bool, ends_operand: bool, has_comma: bool, lacks_commas: bool,
        opens_parameters: bool, opens_type_prefix: bool,
    }
    Entities is doir_ecs::RawEntities { next: Cell<u32>, capacity: u32 }
    Column is doir_ecs::RawColumn {
        values: *mut u8, rows: *mut u32, owners: *mut u32, count: Cell<u32>, capacity: u32
    }
}

records! { MIZU_RECORDS:
    Instruction is Instruction {
        opcode: u16, out: u8, a: u8, b: u8, c: u8, extra: i16, immediate: i32, target: u32
    }
    Line is Line { instruction: u32, position: u32 }
    Relocation is Relocation { offset: u32, symbol: Symbol, addend: i32 }
}
