//! Calls through libffi: the `ffi::` instructions, and those of the interpreter's calls of native
//! code that pass more than integers.

use libffi::middle::{Cif, Type};
use libffi::raw::{FFI_TYPE_STRUCT, FFI_TYPE_VOID, ffi_call};

use crate::operation::CType;
use crate::*;

/// x12 to x31.
const MAX_ARGUMENTS: usize = 20;

/// The types that a thread has pushed.
#[derive(Default)]
pub(crate) struct Draft {
    types: Vec<Type>,
    /// How many of them came before `...`.
    fixed: Option<usize>,
}

/// The description of a C function's type.
pub(crate) struct Interface {
    cif: Cif,
    result: Type,
    parameters: Vec<Type>,
}

// SAFETY: libffi only reads a description once it has been prepared.
unsafe impl Send for Interface {}
// SAFETY: likewise.
unsafe impl Sync for Interface {}

fn is_kind(of: &Type, kind: u16) -> bool {
    // SAFETY: a type always points to its description.
    unsafe { (*of.as_raw_ptr()).type_ == kind }
}

fn is_void(of: &Type) -> bool {
    is_kind(of, FFI_TYPE_VOID)
}

/// Performs an instruction that describes a function's type, or calls by such a description.
///
/// # Safety
/// A function that is called must be of the type described.
pub(crate) unsafe fn perform(
    machine: &Machine,
    operation: Operation,
    [a, handle, out]: [u64; 3],
    argument: &dyn Fn(usize) -> u64,
) -> u64 {
    match operation {
        Operation::PushType(kind) => push_type(kind),
        Operation::PushStructure => push_structure(a),
        Operation::CreateInterface => return create(machine),
        _ => {
            let found = machine.lock().interfaces.get(handle.wrapping_sub(1) as usize).cloned();
            let interface = found.unwrap_or_else(|| trap("this is not the handle of an interface"));
            let words: Vec<_> = (0..interface.parameters.len()).map(argument).collect();
            // SAFETY: the caller's promise.
            let (result, size) = unsafe { interface.call(a as usize, &words) };
            if !is_kind(&interface.result, FFI_TYPE_STRUCT) {
                return result[0] as u64;
            } else if out != 0 {
                // SAFETY: likewise; `out` is where the program wants the structure.
                unsafe { libc::memcpy(out as _, result.as_ptr().cast(), size) };
            }
        }
    }
    out
}

fn push_type(kind: CType) {
    with_locals(|locals| {
        let Draft { types, fixed } = &mut locals.draft;
        types.push(match kind {
            CType::Variadic => return *fixed = Some(types.len()),
            CType::Void => Type::void(),
            CType::Pointer => Type::pointer(),
            CType::I8 => Type::i8(),
            CType::U8 => Type::u8(),
            CType::I16 => Type::i16(),
            CType::U16 => Type::u16(),
            CType::I32 => Type::i32(),
            CType::U32 => Type::u32(),
            CType::I64 => Type::i64(),
            CType::U64 => Type::u64(),
            CType::F32 => Type::f32(),
            CType::F64 => Type::f64(),
        })
    })
}

/// Replaces the last `count` types by a structure of them.
fn push_structure(count: u64) {
    let pushed = with_locals(|locals| {
        let Draft { types, fixed } = &mut locals.draft;
        let start = types.len().checked_sub(count as usize)?;
        let is_valid = count != 0 && Some(start) >= *fixed && !types[start..].iter().any(is_void);
        let fields = is_valid.then(|| types.split_off(start))?;
        types.push(Type::structure(fields));
        Some(())
    });
    pushed.unwrap_or_else(|| trap("a structure needs pushed fields, none of them void"));
}

/// Turns the pushed types into an interface, and gives its handle.
fn create(machine: &Machine) -> u64 {
    let Draft { mut types, fixed } = with_locals(|locals| take(&mut locals.draft));
    if !(1..=MAX_ARGUMENTS + 1).contains(&types.len()) || types[1..].iter().any(is_void) {
        trap("an interface needs a result and at most 20 parameters, none of them void");
    }
    let interface = Interface::new(types.remove(0), types, fixed.map(|it| it.saturating_sub(1)));
    let interfaces = &mut machine.lock().interfaces;
    interfaces.push(Arc::new(interface));
    interfaces.len() as u64
}

impl Interface {
    pub fn new(result: Type, parameters: Vec<Type>, fixed: Option<usize>) -> Interface {
        let cif = match fixed {
            None => Cif::try_new(parameters.clone(), result.clone()),
            Some(fixed) => Cif::try_new_variadic(parameters.clone(), fixed, result.clone()),
        };
        let cif = cif.unwrap_or_else(|_| trap("C passes no f32 and no short integer after `...`"));
        Interface { cif, result, parameters }
    }

    /// Gives the result, padded with zeros, and its size. A structure's word is its address.
    ///
    /// # Safety
    /// The function must be of this type, and there must be a word for each parameter.
    pub unsafe fn call(&self, function: usize, words: &[u64]) -> (Vec<u128>, usize) {
        if function == 0 {
            fault::raise(FaultKind::BadAddress(0));
        }
        let place = |(word, of): (&u64, _)| {
            let is_structure = is_kind(of, FFI_TYPE_STRUCT);
            (if is_structure { *word as *const u64 } else { word }) as *mut c_void
        };
        let mut places: Vec<_> = words.iter().zip(&self.parameters).map(place).collect();
        let cif = self.cif.as_raw_ptr();
        // SAFETY: the caller's promise. The result has room for its type, and for a whole word.
        unsafe {
            let size = (*(*cif).rtype).size;
            let mut result = vec![0u128; size / 16 + 1];
            let function = std::mem::transmute::<usize, unsafe extern "C" fn()>(function);
            ffi_call(cif, Some(function), result.as_mut_ptr().cast(), places.as_mut_ptr());
            (result, size)
        }
    }
}
