//! How a Rust function becomes a host call: its declaration in DOIR, and its words.
//!
//! Every type in a signature is laid out as DOIR lays it out, so a value crosses as its bytes.

use super::*;
pub use std::convert::Infallible as Never;

/// What Rust writes in a type, and what DOIR writes in its place.
const SPELLINGS: [(&str, &str); 11] = [
    ("Text", "[]u8"),
    ("Symbol", "u32"),
    ("ColumnId", "u32"),
    ("AtomicU32", "u32"),
    ("Never", "never"),
    ("mut ", ""),
    ("&", "*"),
    ("Slice<", "[]"),
    ("Cell<", ""),
    (">,", ","),
    (">\n", "\n"),
];

/// Turns the Rust types in some declarations into DOIR's.
pub fn respell(declarations: &str) -> String {
    SPELLINGS.iter().fold(declarations.into(), |text, (rust, doir)| text.replace(rust, doir))
}

/// DOIR's slice, which may be null when it is empty.
#[repr(C)]
pub struct Slice<T>(*const T, usize);

/// DOIR's `str`, which need not be UTF-8.
pub type Text = Slice<u8>;

impl<T> FromIterator<T> for Slice<T> {
    /// The items last for the rest of the process.
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Slice<T> {
        let items = Vec::from_iter(items).leak();
        Slice(items.as_ptr(), items.len())
    }
}

impl<T> std::ops::Deref for Slice<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        // SAFETY: a slice is leaked, or is part of an argument, which is valid.
        if self.1 == 0 { &[] } else { unsafe { std::slice::from_raw_parts(self.0, self.1) } }
    }
}

impl Text {
    pub fn of(text: impl Into<std::ffi::OsString>) -> Text {
        text.into().into_encoded_bytes().into_iter().collect()
    }

    pub fn lossy(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self)
    }

    pub fn path(&self) -> &std::path::Path {
        crate::loader::as_path(self)
    }

    /// Where DOIR code wants bytes written.
    pub fn start(&self) -> *mut u8 {
        self.0.cast_mut()
    }
}

pub struct Call {
    pub name: &'static str,
    pub declaration: &'static str,
    pub entry: extern "C" fn(u64, u64, u64, u64, u64, u64) -> u64,
}

/// Takes the next argument from the words of a call.
///
/// # Safety
/// The first words must hold a valid `T`, for as long as the call lasts.
pub unsafe fn take<T>(words: &mut &[u64]) -> T {
    let taken = words.split_off(..size_of::<T>().div_ceil(size_of::<u64>()));
    // SAFETY: the words are enough for a `T`, and a narrow one lies at the start of its word.
    unsafe { taken.expect("a host call takes at most six words").as_ptr().cast::<T>().read() }
}

/// Extends a scalar result to a word.
pub fn to_word<T: Any>(result: T) -> u64 {
    const { assert!(size_of::<T>() <= size_of::<u64>() && cfg!(target_endian = "little")) };
    if let Some(&signed) = (&result as &dyn Any).downcast_ref::<i32>() {
        return signed as u64;
    }
    let mut word = 0;
    // SAFETY: the result fits the word, and a scalar has no padding.
    unsafe { (&raw mut word).cast::<T>().write(result) };
    word
}

/// Defines functions as they are written, and lists them in `CALLS`.
macro_rules! host_calls {
    (@list $(
        $(#[doc = $doc:literal])*
        $(unsafe)? fn $name:ident($($parameter:ident: $type:ty),*) $(-> $result:ty)? $body:block
    )*) => {
        pub const CALLS: &[super::binding::Call] = &[$(super::binding::Call {
            name: stringify!($name),
            declaration: concat!(
                "@system\nexport ", stringify!($name),
                " : (", $(stringify!($parameter), ": ", stringify!($type), ", ",)* ")",
                $(" -> ", stringify!($result),)? "\n"
            ),
            entry: {
                #[allow(unused)]
                extern "C" fn entry(a: u64, b: u64, c: u64, d: u64, e: u64, f: u64) -> u64 {
                    let words = &mut &[a, b, c, d, e, f][..];
                    // SAFETY: the caller was compiled against the declaration above. It is not
                    // sandboxed: a bad pointer faults here as it would there.
                    let result = unsafe { $name($(super::binding::take::<$type>(words)),*) };
                    super::binding::to_word(result)
                }
                entry
            },
        }),*];
    };
    ($($functions:tt)*) => {
        $($functions)*
        host_calls!(@list $($functions)*);
    };
}

pub(super) use host_calls;
