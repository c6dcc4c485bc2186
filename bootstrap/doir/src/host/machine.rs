//! Host calls that build Mizu programs and run them.

use doir_syntax::Syntax;
use mizu::{Data, Function, Program, Symbol};

use super::compiler::write_or_report;
use super::{DataDefinition, FunctionDefinition};
use crate::cli::options;
use crate::diagnostics::Excerpt;
use crate::fault::OrFault;
use crate::image::{self, Library};
use crate::progress;
use crate::session::{self, Evaluation, Phase, heap};

/// Program 0 is that of the running machine, and those from `mizu_create` follow.
pub(super) fn with_program<R>(number: u32, action: impl FnOnce(&mut Program) -> R) -> R {
    match number.checked_sub(1) {
        None => session::machine().extend(action),
        Some(created) => action(&mut session::borrow().mizu_programs[created as usize]),
    }
}

pub fn mizu_create() -> u32 {
    let programs = &mut session::borrow().mizu_programs;
    programs.push(Program::new());
    programs.len() as u32
}

pub fn mizu_declare(program: u32, name: &[u8]) -> Symbol {
    with_program(program, |program| program.declare(&String::from_utf8_lossy(name)))
}

pub fn mizu_define_function(program: u32, symbol: Symbol, function: &FunctionDefinition) {
    let (code, lines) = (function.code.items(), function.lines.items());
    let function = Function { code, lines, frame_size: function.frame_size };
    with_program(program, |program| program.define_function(symbol, function)).or_fault();
}

pub fn mizu_define_data(program: u32, symbol: Symbol, data: &DataDefinition) {
    let DataDefinition { size, alignment, writable, .. } = *data;
    let (bytes, relocations) = (data.bytes.items(), data.relocations.items());
    let data = Data { bytes, size, alignment, writable, relocations };
    with_program(program, |program| program.define_data(symbol, data)).or_fault();
}

pub fn mizu_define_host(program: u32, symbol: Symbol, name: &[u8]) {
    let name = String::from_utf8_lossy(name);
    with_program(program, |program| program.define_host(symbol, &name)).or_fault();
}

pub fn mizu_define_foreign(program: u32, symbol: Symbol, name: &[u8], library: &[u8]) {
    let (name, library) = (String::from_utf8_lossy(name), String::from_utf8_lossy(library));
    with_program(program, |program| program.define_foreign(symbol, &name, &library)).or_fault();
}

pub unsafe fn probe_foreign(name: &[u8], file: &[u8]) -> u32 {
    const FOUND: u32 = 0;
    const NO_LIBRARY: u32 = 1;
    const NO_SYMBOL: u32 = 2;
    let (name, file) = (String::from_utf8_lossy(name), String::from_utf8_lossy(file));
    // SAFETY: this runs the library's initialisers, as the program that names it will.
    match unsafe { mizu::find_foreign(&name, &file) } {
        Ok(_) => FOUND,
        Err(mizu::Error::MissingLibrary { .. }) => NO_LIBRARY,
        Err(_) => NO_SYMBOL,
    }
}

pub fn mizu_address(symbol: Symbol) -> *mut u8 {
    session::machine().address(symbol).or_fault()
}

pub unsafe fn run_comptime(function: Symbol, result: *mut u8, at: Syntax) {
    let outer_phase = session::set_phase(Phase::Comptime);
    let is_outermost = outer_phase != Phase::Comptime;
    session::borrow().evaluations.push(Evaluation { function, at });
    // What an evaluation starts is part of it, so only the outermost sets the limits.
    if is_outermost {
        progress::begin(|| {
            let program = &session::borrow().program;
            let excerpt = Excerpt::of(program.tree(), program.tree().span(at));
            excerpt.map(|excerpt| excerpt.place()).unwrap_or_default()
        });
        heap().set_allowance(Some((options().comptime_memory as usize) << 20));
        mizu::set_time_limit(Some(options().comptime_timeout));
    }
    // SAFETY: the compiler made `function` to take this one argument.
    unsafe { session::machine().call(function, &[result as u64]) }.or_fault();
    if is_outermost {
        mizu::set_time_limit(None);
        heap().set_allowance(None);
        progress::end();
    }
    session::borrow().evaluations.pop();
    session::set_phase(outer_phase);
}

pub fn run_program(program: u32, entry: Symbol) {
    assert!(program != 0, "the running machine's program cannot be run afresh");
    let program = with_program(program, std::mem::take);
    session::borrow().program_to_run = Some((program, entry));
}

pub fn write_program(program: u32, path: &[u8]) -> bool {
    let bytes = with_program(program, |program| program.to_bytes());
    write_or_report(path, false, |output| output.write_all(&bytes))
}

pub fn write_image(program: u32, entry: Symbol, path: &[u8]) -> bool {
    let bytes = with_program(program, |program| program.to_bytes());
    write_or_report(path, false, |output| {
        image::write(output, &bytes, entry, &session::borrow().program.store, Library::Analysed)
    })
}
