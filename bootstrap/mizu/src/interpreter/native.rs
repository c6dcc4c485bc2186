//! Calls from the interpreter to host and foreign functions.

use super::*;

pub(super) const INTEGER_REGISTERS: usize = register::count(ARGUMENTS) as usize;

/// Calls `function` with the arguments in `activation` and at `stack`, as `call` describes them,
/// and leaves the results in `activation`.
///
/// # Safety
/// The function must be one that can be called so.
#[cfg_attr(not(feature = "ffi"), expect(unused_variables))]
pub(super) unsafe fn call(function: usize, call: &Step, activation: Activation, stack: usize) {
    let integers: [u64; INTEGER_REGISTERS] = std::array::from_fn(|at| activation.get(integer(at)));
    if call.c == 0 && call.target == 0 && call.out <= 1 && call.extra == 0 {
        // Most calls need no libffi. The type is variadic in case the function is.
        type Plain = unsafe extern "C" fn(u64, ...) -> u64;
        let [a, b, c, d, e, f] = integers;
        if function == 0 {
            fault::raise(FaultKind::BadAddress(0));
        }
        // SAFETY: the caller's promise; a C function ignores arguments that it does not take.
        let result = unsafe { std::mem::transmute::<usize, Plain>(function)(a, b, c, d, e, f) };
        return activation.set(integer(0), result);
    }
    #[cfg(feature = "ffi")]
    // SAFETY: the caller's promise.
    unsafe {
        through_libffi::call(function, call, activation, stack)
    };
    #[cfg(not(feature = "ffi"))]
    fault::raise(FaultKind::Link(crate::Error::NoLibffi))
}
