//! The macro that turns one table into Rust types and the same types spelled in DOIR.
//!
//! Records are `repr(C)`, which is how DOIR lays them out, so both sides read the same bytes.

/// Declares a kind of id, of which zero is null.
macro_rules! id {
    ($id:ident: $doc:literal) => {
        #[doc = $doc]
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $id(pub u32);

        impl $id {
            /// No entity.
            pub const NULL: Self = Self(0);

            /// Whether this is no entity.
            pub fn is_null(self) -> bool {
                self == Self::NULL
            }

            /// This entity, unless it is null.
            pub fn get(self) -> Option<Self> {
                (!self.is_null()).then_some(self)
            }
        }
    };
}

/// Declares the schema. It also defines `module_text`, which spells all of it in DOIR.
macro_rules! schema {
    (
        ids { $($id:ident: $id_doc:literal,)* }
        enums { $(
            #[doc = $enum_doc:literal]
            $enum:ident { $($variant:ident $(: $doc:literal)?,)* }
        )* }
        records { $(
            #[doc = $record_doc:literal]
            $record:ident { $($(#[doc = $field_doc:literal])* $field:ident: $type:ty),* $(,)? }
        )* }
        flags { $($flag:ident: $flag_doc:literal,)* }
    ) => {
        $(crate::declare::id!($id: $id_doc);)*

        $(
            #[doc = $enum_doc]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            #[derive(bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
            #[repr(u8)]
            pub enum $enum {
                /// The zero value.
                #[default]
                None,
                $($(#[doc = $doc])? $variant,)*
            }

            impl $enum {
                const NAMES: &[&str] =
                    pastey::paste!(&["none", $(stringify!([<$variant:snake>]),)*]);

                /// The variant's name in DOIR.
                pub fn name(self) -> &'static str {
                    Self::NAMES[self as usize]
                }

                /// The variant that has this name in DOIR. The zero value cannot be named.
                pub fn from_name(name: &str) -> Option<Self> {
                    [$(Self::$variant),*].into_iter().find(|variant| variant.name() == name)
                }
            }
        )*

        $(
            #[doc = $record_doc]
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
            #[derive(bytemuck::NoUninit, bytemuck::CheckedBitPattern)]
            #[repr(C)]
            pub struct $record {
                $($(#[doc = $field_doc])* pub $field: $type,)*
            }
        )*

        /// The bits of [`Node::flags`].
        pub mod flag {
            #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
            enum Bit { $($flag,)* }
            $(#[doc = $flag_doc] pub const $flag: u16 = 1 << Bit::$flag as u16;)*

            /// Every flag, with its name.
            pub const ALL: &[(&str, u16)] = &[$((stringify!($flag), $flag),)*];
        }

        /// The text of the DOIR module `bootstrap/syntax`.
        pub fn module_text() -> String {
            let mut text = String::new();
            $(text += &format!("/// {}\nexport {} := distinct(u32)\n", $id_doc, stringify!($id));)*
            $(
                let (name, variants) = (stringify!($enum), $enum::NAMES.join(", "));
                text += &format!("///{}\nexport {name} := enum(u8) {{ {variants} }}\n", $enum_doc);
            )*
            $(
                let name = stringify!($record);
                text += &format!("///{}\nexport {name} : type = {{\n", $record_doc);
                $(
                    $(text += &format!("    ///{}\n", $field_doc);)*
                    let field = stringify!($field).trim_start_matches("r#");
                    text += &format!("    {field} : {}\n", stringify!($type));
                )*
                text += "}\n";
            )*
            let names = Builtin::NAMES;
            text += "/// The name of each `Builtin`.\n";
            text += &format!("export builtin_names : [{}]str = {names:?}\n", names.len());
            text += "/// The bits of `Node.flags`.\nexport flag : namespace = {\n";
            for (name, bit) in flag::ALL {
                // The quotes are for `deduced`, which is a reserved word.
                text += &format!("    export %\"{}\" : u16 = {bit}\n", name.to_lowercase());
            }
            text + "}\n"
        }
    };
}

pub(crate) use {id, schema};
