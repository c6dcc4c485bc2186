//! Calls from the interpreter to host and foreign functions.

use super::*;

const INTEGER_REGISTERS: usize = register::count(ARGUMENTS) as usize;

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
        call_through_libffi(function, call, activation, stack)
    };
    #[cfg(not(feature = "ffi"))]
    fault::raise(FaultKind::Link(crate::Error::NoLibffi))
}

#[cfg(feature = "ffi")]
unsafe fn call_through_libffi(function: usize, call: &Step, activation: Activation, stack: usize) {
    use {super::activation::float, crate::interface::Interface, libffi::middle::Type};

    // Passing every integer register first makes the words after them go on the stack.
    let mut words: Vec<_> = (0..INTEGER_REGISTERS).map(|at| activation.get(integer(at))).collect();
    // SAFETY: the verifier, or for a tail call the program, has made room for these words.
    words.extend(
        (0..call.target as usize).map(|at| unsafe { (stack as *const u64).add(at).read() }),
    );
    let mut types = vec![Type::u64(); words.len()];
    words.extend((0..call.c as usize).map(|at| activation.get(float(at))));
    types.resize(words.len(), Type::f64());

    // Two results are a structure, which comes back in the registers of its fields' classes.
    let (slots, result) = match (call.out, call.extra) {
        (_, crate::Instruction::EXTENDED) => ([integer(0), integer(1)], Type::longdouble()),
        (_, 0) => ([integer(0), integer(1)], Type::structure([Type::u64(), Type::u64()])),
        (0, _) => ([float(0), float(1)], Type::structure([Type::f64(), Type::f64()])),
        _ => ([integer(0), float(0)], Type::structure([Type::u64(), Type::f64()])),
    };
    // SAFETY: the caller's promise; the interface describes `words` and two result words.
    let (results, _) = unsafe { Interface::new(result, types, None).call(function, &words) };
    activation.set(slots[0], results[0] as u64);
    activation.set(slots[1], (results[0] >> 64) as u64);
}
