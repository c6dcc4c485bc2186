//! Host calls that build Mizu programs and run them.

use std::mem::take;

use super::{DefinitionKind as Kind, *};

/// Program 0 is that of the running machine, and those from `mizu_create` follow.
fn with_program<R>(number: u32, action: impl FnOnce(&mut Program) -> R) -> R {
    match number.checked_sub(1) {
        None => session::machine().extend(action),
        Some(created) => action(&mut session::borrow().mizu_programs[created as usize]),
    }
}

host_calls!(
    fn mizu_create() -> u32 {
        let programs = &mut session::borrow().mizu_programs;
        programs.push(Program::new());
        programs.len() as u32
    }

    /// Adds a symbol to a program. Symbols count from 1, and the name is only for people.
    fn mizu_declare(program: u32, name: Text) -> Symbol {
        with_program(program, |program| program.declare(&name.lossy()))
    }

    /// Gives null, or why the definition is refused and which instruction is to `blame`, if one is.
    /// Calling the host call `forbidden NAME` stops compile-time code for want of `--allow ffi`.
    fn mizu_define(program: u32, symbol: Symbol, given: &Definition, blame: &mut u32) -> Name {
        match with_program(program, |program| define(program, symbol, given)) {
            Ok(()) => Name::NULL,
            Err(mizu::Error::InvalidCode { index, reason, .. }) => {
                *blame = index as u32;
                intern(reason.as_bytes())
            }
            Err(error) => intern(error.to_string().as_bytes()),
        }
    }

    /// Takes a program, whose lines count `places` from 1, and gives the bytes of its `.mizu` file.
    fn mizu_encode(program: u32, entry: Symbol, places: Slice<Position>, out: &mut Text) -> bool {
        let place = |&Position { file, line, column }| Place {
            file: session::borrow().program.tree().display(file).into(),
            line,
            column,
        };
        let mut file = Executable::new(with_program(program, take), entry);
        file.places.extend(places.iter().map(place));
        give_or_report(file.to_bytes().map_err(Into::into), out)
    }

    /// Gives null, or why the bytes are not a sound `.mizu` file.
    fn mizu_verify(bytes: Text) -> Name {
        Executable::from_bytes(&bytes)
            .map_or_else(|it| intern(it.to_string().as_bytes()), |_| Name::NULL)
    }

    /// Looks for `name` in the shared library `file`, a soname or a path. Gives 0 if it is
    /// there, 1 if the library cannot be loaded, and 2 if it lacks the symbol.
    unsafe fn probe_foreign(name: Text, file: Text) -> u32 {
        // SAFETY: this runs the library's initialisers, as the program that names it will.
        match unsafe { mizu::find_foreign(&name.lossy(), &file.lossy()) } {
            Ok(_) => 0,
            Err(mizu::Error::MissingLibrary { .. }) => 1,
            Err(_) => 2,
        }
    }

    fn mizu_address(symbol: Symbol) -> *mut u8 {
        or_fault(session::machine().address(symbol))
    }

    /// Calls a symbol of the running machine with `result` as its argument, under the time and
    /// memory limits. A fault in it ends the process with an error. Calls may nest.
    unsafe fn run_comptime(function: Symbol, result: *mut u8, at: Syntax) {
        let outer_phase = Phase::Comptime.enter();
        let is_outermost = outer_phase != Phase::Comptime;
        session::borrow().evaluations.push((function, at));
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
        or_fault(unsafe { session::machine().call(function, &[result as u64]) });
        if is_outermost {
            if system::UNJOINED.load(Ordering::SeqCst) > 0 {
                let kind = Trap("compile-time code must join each thread that it spawns".into());
                fault::caught(mizu::Fault { kind, backtrace: Default::default() });
            }
            mizu::set_time_limit(None);
            heap().set_allowance(None);
            progress::end();
        }
        session::borrow().evaluations.pop();
        outer_phase.enter();
    }

    /// Asks for a program to be run in a fresh machine, once the compiler has returned 0. The
    /// result of `entry` is the exit status. Unless it is null, `trace` is called before each
    /// instruction, with its function, its index and the address of a copy of the registers.
    unsafe fn run_program(program: u32, entry: Symbol, arguments: Slice<Text>, trace: *mut u8) {
        system::set_arguments(&arguments);
        // SAFETY: the caller vouches for the function.
        let trace: Option<extern "C" fn(Symbol, u32, &[u64; 256])> = unsafe { transmute(trace) };
        let trace = trace.map(|trace| -> mizu::Tracer {
            Box::new(move |at, index, read| trace(at, index, &from_fn(|it| read(it as u8))))
        });
        let program = with_program(program, take);
        session::borrow().program_to_run = Some((program, entry, trace));
    }

    /// Takes a program, and gives its image, with the program store. It reports its own error.
    fn encode_image(program: u32, entry: Symbol, out: &mut Text) -> bool {
        let program = with_program(program, take);
        let encoded = image::encode(program, entry, &session::borrow().program.store, true);
        give_or_report(encoded, out)
    }

    /// Calls a program's function in a child process, and gives its id, or -1.
    /// The child takes `files` for its three streams, and then one to write to if the call returns.
    /// No DOIR code of the compiler may run in it, since the JIT's code is shared with the parent.
    fn run_in_child(program: u32, entry: Symbol, files: Slice<i32>, seconds: u32) -> i32 {
        session::borrow().diagnostics.flush();
        let line = progress::erase();
        // SAFETY: the one other thread that may be running waits for `line`, and holds no lock.
        let child = unsafe { libc::fork() };
        drop(line);
        if child == 0 {
            system::become_child(&files[..3], seconds);
            heap().set_allowance(None);
            let program = with_program(program, take);
            commands::run_program(program, entry, None).unwrap_or_else(|failure| failure.exit());
            session::exit((system::write_all(files[3].into(), b"returned") < 0).into());
        }
        child
    }
);

fn give_or_report(encoded: Outcome<Vec<u8>>, out: &mut Text) -> bool {
    let report = |it: Failure| session::borrow().report(Severity::Error, Span::default(), it.text);
    encoded.map(|bytes| *out = Text::from_iter(bytes)).map_err(report).is_ok()
}

fn define(program: &mut Program, symbol: Symbol, given: &Definition) -> mizu::Result<()> {
    let Definition { kind, size, alignment, ref code, ref lines, .. } = *given;
    let (bytes, relocations, writable) =
        (&*given.bytes, &*given.relocations, kind == Kind::Variable);
    match kind {
        Kind::Function => {
            program.define_function(symbol, Function { code, lines, frame_size: size })
        }
        Kind::Constant | Kind::Variable => {
            program.define_data(symbol, Data { bytes, size, alignment, writable, relocations })
        }
        Kind::Host => program.define_host(symbol, &given.name.lossy()),
        Kind::Foreign => {
            program.define_foreign(symbol, &given.name.lossy(), &given.library.lossy())
        }
    }
}
