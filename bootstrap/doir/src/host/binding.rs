//! How Rust types are spelled in DOIR, and how their values cross in 64-bit words.

use std::convert::Infallible;

use doir_syntax::{Name, Source, Syntax};

/// The words of a call that have not been taken yet.
pub type Words = std::array::IntoIter<u64, 6>;

/// A type that DOIR lays out as Rust does.
pub trait Spell {
    fn spell() -> String;
}

/// A type that a generated module declares.
pub trait Declare {
    fn declaration() -> String;
}

/// A type that a host call can take.
pub trait Argument: Spell {
    /// # Safety
    /// The next words must hold a valid value of the type, for as long as the call lasts.
    unsafe fn take(words: &mut Words) -> Self;
}

/// A type that a host call can give.
pub trait Outcome: Spell {
    fn into_word(self) -> u64;
}

/// DOIR's slice, as it lies in a record.
#[repr(C)]
pub struct Slice<T> {
    pub(super) start: *const T,
    pub(super) length: usize,
}

impl<T> Slice<T> {
    pub fn new(items: &'static [T]) -> Slice<T> {
        Slice { start: items.as_ptr(), length: items.len() }
    }

    pub fn items(&self) -> &[T] {
        // SAFETY: a slice is made by `new`, or is part of an argument, which is valid.
        unsafe { view(self.start, self.length) }
    }
}

/// # Safety
/// As for `slice::from_raw_parts`, but an empty slice may be null, as it is in DOIR.
unsafe fn view<'a, T>(start: *const T, length: usize) -> &'a [T] {
    // SAFETY: the caller vouches for any items.
    if length == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, length) } }
}

pub fn next_word(words: &mut Words) -> u64 {
    words.next().expect("a host call takes at most six words")
}

/// Binds types that fit one word, given the name of each and its conversions from and to a word.
macro_rules! scalars {
    ($($type:ty = $name:expr, $from:expr, $into:expr;)*) => {$(
        spell!($type = $name);
        impl Argument for $type {
            unsafe fn take(words: &mut Words) -> Self {
                $from(next_word(words))
            }
        }
        impl Outcome for $type {
            fn into_word(self) -> u64 {
                $into(self)
            }
        }
    )*};
}

macro_rules! spell {
    ($type:ty = $name:expr) => {
        impl $crate::host::binding::Spell for $type {
            fn spell() -> String {
                $name.into()
            }
        }
    };
}

macro_rules! integers {
    ($($type:ty),*) => {
        scalars! { $($type = stringify!($type), |word| word as $type, |value| value as u64;)* }
    };
}

integers!(u8, u16, i16, u32, i32, u64, i64, usize);
scalars! {
    bool = "bool", |word| word as u8 != 0, u64::from;
    () = "void", |_| (), |()| 0;
    Infallible = "never", |_| unreachable!(), |never: Self| match never {};
    Name = "Name", |word| Name(word as u32), |it: Self| it.0.into();
    Source = "Source", |word| Source(word as u32), |it: Self| it.0.into();
    Syntax = "Syntax", |word| Syntax(word as u32), |it: Self| it.0.into();
    mizu::Symbol = "u32", |word| mizu::Symbol(word as u32), |it: Self| it.0.into();
    doir_ecs::ColumnId = "u32", |word| doir_ecs::ColumnId(word as u32), |it: Self| it.0.into();
}

macro_rules! compound_spellings {
    ($($type:ty = $prefix:literal;)*) => {$(
        impl<T: Spell> Spell for $type {
            fn spell() -> String {
                format!("{}{}", $prefix, T::spell())
            }
        }
    )*};
}

compound_spellings! {
    *mut T = "*";
    &T = "*";
    &mut T = "*";
    &[T] = "[]";
    Slice<T> = "[]";
    std::cell::Cell<T> = "";
}

impl<T: Spell> Argument for *mut T {
    unsafe fn take(words: &mut Words) -> Self {
        next_word(words) as *mut T
    }
}

impl<T: Spell> Outcome for *mut T {
    fn into_word(self) -> u64 {
        self as u64
    }
}

impl<T: Spell> Argument for &T {
    unsafe fn take(words: &mut Words) -> Self {
        // SAFETY: the caller promises a valid pointer.
        unsafe { &*(next_word(words) as *const T) }
    }
}

impl<T: Spell> Argument for &mut T {
    unsafe fn take(words: &mut Words) -> Self {
        // SAFETY: the caller promises a valid pointer.
        unsafe { &mut *(next_word(words) as *mut T) }
    }
}

impl<T: Spell> Argument for &[T] {
    unsafe fn take(words: &mut Words) -> Self {
        // SAFETY: the caller promises a valid slice.
        unsafe { view(next_word(words) as *const T, next_word(words) as usize) }
    }
}

impl<T: Spell> Argument for Slice<T> {
    unsafe fn take(words: &mut Words) -> Self {
        Slice { start: next_word(words) as *const T, length: next_word(words) as usize }
    }
}

/// The DOIR type of the field that `access` selects.
pub fn spell_field<Record, Field: Spell>(_access: fn(&Record) -> &Field) -> String {
    Field::spell()
}

/// Declares `repr(C)` structs in DOIR. Types and order come from the struct itself, and leaving a
/// field out does not compile.
macro_rules! records {
    ($(#[doc = $doc:literal] $name:ident = $type:path { $($field:ident),* })*) => {$(
        spell!($type = stringify!($name));
        impl $crate::host::Declare for $type {
            fn declaration() -> String {
                let _is_complete = |Self { $($field: _),* }: Self| ();
                let mut fields = [$((
                    std::mem::offset_of!(Self, $field),
                    stringify!($field),
                    $crate::host::binding::spell_field(|record: &Self| &record.$field),
                )),*];
                fields.sort();
                let fields = fields.map(|(_, name, spelled)| format!("    {name} : {spelled}\n"));
                let (name, fields) = (stringify!($name), fields.concat());
                format!("///{}\nexport {name} : type = {{\n{fields}}}\n", $doc)
            }
        }
    )*};
}

/// Declares `repr(u32)` enums in DOIR. Leaving a variant out does not compile.
macro_rules! enumerations {
    ($(#[doc = $doc:literal] $name:ident = $type:path { $($variant:ident),* })*) => {$(
        spell!($type = stringify!($name));
        impl $crate::host::Declare for $type {
            fn declaration() -> String {
                let _is_complete = |value: Self| match value { $(Self::$variant)|* => () };
                let variants = [$(
                    format!("{} = {}", stringify!($variant), Self::$variant as u32)
                ),*];
                let (name, variants) = (stringify!($name), variants.join(", ").to_lowercase());
                format!("///{}\nexport {name} := enum(u32) {{ {variants} }}\n", $doc)
            }
        }
        impl $crate::host::binding::Argument for $type {
            unsafe fn take(words: &mut $crate::host::binding::Words) -> Self {
                let number = $crate::host::binding::next_word(words) as u32;
                let found = [$(Self::$variant),*].into_iter().find(|&it| it as u32 == number);
                found.expect(concat!("a variant of ", stringify!($name)))
            }
        }
    )*};
}

/// Makes `register` and `module_text` from the table of host calls.
macro_rules! host_calls {
    (
        types { $($type:ty),* $(,)? }
        $($module:ident { $(
            $(#[doc = $doc:literal])*
            fn $name:ident($($parameter:ident: $parameter_type:ty),*) $(-> $result:ty)?;
        )* })*
    ) => {
        /// Makes every host call available to `machine`.
        pub fn register(machine: &mizu::Machine) {
            $($({
                #[allow(unused, unreachable_code, clippy::diverging_sub_expression)]
                extern "C" fn call(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> u64 {
                    let words = &mut [a, b, c, d, e, f].into_iter();
                    // SAFETY: the caller was compiled against the signature that `module_text`
                    // spells. It is not sandboxed: a bad pointer faults here as it would there.
                    let result: ($($result)?) = unsafe {
                        super::$module::$name($(<$parameter_type as Argument>::take(words)),*)
                    };
                    result.into_word()
                }
                machine.register_host(stringify!($name), call);
            })*)*
        }

        /// The text of the DOIR module `bootstrap/host`.
        #[allow(unused_parens)]
        pub fn module_text() -> String {
            let mut text = String::from(IMPORTS);
            $(text += &<$type as Declare>::declaration();)*
            $($(
                let parameters: &[String] = &[$(
                    format!("{}: {}", stringify!($parameter), <$parameter_type>::spell())
                ),*];
                text += concat!($("///", $doc, "\n",)* "@system\nexport ", stringify!($name));
                let result = <($($result)?)>::spell();
                text += &format!(" : ({}) -> {result}\n", parameters.join(", "));
            )*)*
            text
        }
    };
}

pub(super) use {enumerations, host_calls, records, spell};
