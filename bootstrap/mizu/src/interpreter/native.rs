//! Calls from the interpreter to host and foreign functions.

use libffi::middle::{Cif, CodePtr, Type, arg, ret};

use super::activation::{Activation, float, integer};
use super::decode::Step;
use crate::Instruction;
use crate::fault::{self, FaultKind};
use crate::register::{self, ARGUMENTS};

const INTEGER_REGISTERS: usize = register::count(ARGUMENTS) as usize;

/// Calls `function` with the arguments in `activation` and at `stack`, as `call` describes them,
/// and leaves the results in `activation`.
///
/// # Safety
///
/// The function must be one that can be called so.
pub(super) unsafe fn call(function: usize, call: &Step, activation: Activation, stack: usize) {
    let integers: [u64; INTEGER_REGISTERS] = std::array::from_fn(|at| activation.get(integer(at)));
    let (floats, stack_words) = (call.c as usize, call.target as usize);
    let (integer_results, float_results) = (call.out as usize, call.extra as usize);
    if floats == 0 && stack_words == 0 && integer_results <= 1 && float_results == 0 {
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

    // Passing every integer register first makes the words after them go on the stack.
    let mut words = integers.to_vec();
    // SAFETY: the verifier, or for a tail call the program, has made room for these words.
    words.extend((0..stack_words).map(|at| unsafe { (stack as *const u64).add(at).read() }));
    let mut types = vec![Type::u64(); words.len()];
    words.extend((0..floats).map(|at| activation.get(float(at))));
    types.resize(words.len(), Type::f64());

    // Two results are a structure, which comes back in the registers of its fields' classes.
    let result_slots = match (integer_results, float_results) {
        (2, _) | (_, 0) => [integer(0), integer(1)],
        (0, _) => [float(0), float(1)],
        _ => [integer(0), float(0)],
    };
    let field = |slot| if slot > float(0) { Type::u64() } else { Type::f64() };
    let is_extended = call.extra == Instruction::EXTENDED;
    let pair = || Type::structure(result_slots.map(field));
    let interface = Cif::new(types, if is_extended { Type::longdouble() } else { pair() });
    let arguments: Vec<_> = words.iter().map(arg).collect();
    let mut results = 0u128;
    // SAFETY: the caller's promise; the interface describes `arguments` and two result words.
    unsafe { interface.call_return_into(CodePtr(function as _), &arguments, ret(&mut results)) };
    let results: [u64; 2] = bytemuck::cast(results);
    for (slot, result) in result_slots.into_iter().zip(results) {
        activation.set(slot, result);
    }
}
