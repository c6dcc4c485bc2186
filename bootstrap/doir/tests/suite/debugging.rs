//! What gdb makes of `-g`, the stack traces of native programs, and the JIT's map for `perf`.

use std::process::{Command, Stdio};

use libtest_mimic::{Failed, Trial};

use crate::c::machines::{HOST, LEVELS, MACHINES, Machine, command, text_of};
use crate::linking::quietly;
use crate::process::{Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, riscv64, trial, trials_of};

type Test = fn(&Machine) -> Outcome;

const GDB: &str = "gdb-multiarch";

pub fn trials() -> Vec<Trial> {
    let on_each: [(&str, Test); 5] = [
        ("gdb_shows_a_doir_program", gdb_shows_a_doir_program),
        ("gdb_shows_a_c_program", gdb_shows_a_c_program),
        ("gdb_finds_inlined_calls", gdb_finds_inlined_calls),
        ("a_trap_prints_its_calls", a_trap_prints_its_calls),
        ("a_fault_says_what_it_is", a_fault_says_what_it_is),
    ];
    let mut trials = trials_of!(
        "debugging",
        &[NATIVE, GDB, "gcc"],
        [
            steps_go_line_by_line,
            gdb_finds_thread_local_variables,
            stated_positions_reach_gdb,
            a_trap_reads_the_same_on_mizu,
            a_trap_needs_no_unwinder,
            the_jit_names_its_code_for_perf
        ]
    );
    for machine in &MACHINES {
        let needs = [machine.needs, &[GDB]].concat();
        trials.extend(on_each.map(|(name, test)| {
            trial(format!("debugging/{}/{name}", machine.name), &needs, move || test(machine))
        }));
    }
    trials
}

fn programs() -> Result<Scratch, Failed> {
    Scratch::with(&[
        ("measure.doir", include_str!("debugging/measure.doir")),
        ("measure.c", include_str!("debugging/measure.c")),
    ])
}

/// What gdb prints when it runs `a.out` to a breakpoint and then follows these commands.
fn gdb(machine: &Machine, scratch: &Scratch, stop: &str, then: &[&str]) -> Result<String, Failed> {
    let mut script = format!("set breakpoint pending on\nbreak {stop}\n");
    let mut emulator = None;
    if let Some((qemu, flags)) = machine.launcher.split_first() {
        let mut command = Command::new(qemu);
        command.args(flags).args(["-g", "socket", "./a.out"]).current_dir(scratch.path(""));
        emulator = Some(command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?);
        script += "shell while [ ! -S socket ]; do sleep 0.05; done\n";
        script +=
            &format!("set sysroot {}\ntarget remote socket\ncontinue\n", riscv64::SYSTEM_ROOT);
    } else {
        script += "run\n";
    }
    scratch.write("script", script + &then.join("\n") + "\nkill\n")?;
    let ended = command(scratch, &[GDB, "-nx", "-batch", "-x", "script", "a.out"]);
    if let Some(mut emulator) = emulator {
        emulator.kill()?;
        emulator.wait()?;
        let _ = std::fs::remove_file(scratch.path("socket"));
    }
    ended?.with_status(0)?.text()
}

/// Fails unless the text has these parts, in order.
fn shows(text: &str, parts: &[&str]) -> Outcome {
    let after =
        |rest, part: &&str| str::split_once(rest, *part).map(|it| it.1).ok_or(part.to_string());
    let found = parts.iter().try_fold(text, after);
    Ok(found.map(drop).map_err(|part| format!("expected {part:?} in\n{text}"))?)
}

fn gdb_shows_a_doir_program(machine: &Machine) -> Outcome {
    let scratch = programs()?;
    machine.ours(&scratch, "build", "-g measure.doir -o a.out")?;
    let commands = [
        "print scale",
        "print index",
        "delete",
        "break measure.doir:25",
        "continue",
        "print total",
        "break measure.doir:31",
        "continue",
        "backtrace",
        "info locals",
        "info args",
        "print counter",
        "print *(Point *)&origin",
        "set var total = 1",
        "finish",
    ];
    let expected = [
        "$1 = 2\n$2 = 0\n",
        "$3 = 4\n",
        "#0  measure (big=..., shape=..., scale=2) at measure.doir:31\n",
        "in main () at measure.doir:40\n",
        "bits = {whole = 5, halves = {5, 0}}\ncolour = green\ntotal = 5\n",
        "origin = {x = 1.5, y = 2.5}\n",
        "\"big\", len = 3}, values = {1, 2, 3}, next = 0x0, callback = 0x",
        "<twice>}\nshape = {tag = circle, {circle = 2}}\nscale = 2\n",
        "$4 = 8\n$5 = {x = 1.5, y = 2.5}\n",
        "Value returned is $6 = 1\n",
    ];
    shows(&gdb(machine, &scratch, "measure.doir:19", &commands)?, &expected)
}

fn gdb_shows_a_c_program(machine: &Machine) -> Outcome {
    let scratch = programs()?;
    let commands = [
        "backtrace",
        "print origin",
        "print flags",
        "print colour",
        "print grid",
        "print wide",
        "print callback",
        "print total",
        "print calls",
        "print counter",
        "whatis count",
        "whatis name",
        "print *(Point *)&origin",
        "up",
        "print calls",
    ];
    let expected = [
        "#0  measure (flags=..., name=0x",
        "\"name\", count=3) at measure.c:25\n",
        "in main () at measure.c:31\n",
        "= {x = 1.5, y = 2.5}\n",
        "= {low = 5, high = -300, {letter = 65 'A', both = 65}}\n",
        "= green\n",
        "= {{1, 2}, {3, 4}}\n",
        "= 0.25\n",
        "= (int (*)(int)) 0x",
        "<twice>\n$7 = 0\n$8 = 40\n$9 = 16\ntype = int\ntype = char *\n$10 = {x = 1.5, y = 2.5}\n",
        "$11 = 1\n",
    ];
    machine.ours(&scratch, "cc", "-g -c measure.c")?;
    machine.ours(&scratch, "cc", "-g -shared measure.c -o measure.so")?;
    for inputs in ["-g measure.c", "measure.o", "./measure.so"] {
        machine.ours(&scratch, "cc", inputs)?;
        shows(&gdb(machine, &scratch, "measure.c:25", &commands)?, &expected)?;
    }
    Ok(())
}

fn gdb_finds_inlined_calls(machine: &Machine) -> Outcome {
    let scratch = programs()?;
    machine.ours(&scratch, "build", "-g -O2 measure.doir -o a.out")?;
    let expected = [
        "in checked (items=..., index=<optimized out>) at measure.doir:35\n",
        "main () at measure.doir:42\n",
    ];
    shows(&gdb(machine, &scratch, "index_failed", &["backtrace"])?, &expected)
}

/// The lines that gdb stops at, from a breakpoint on a function.
fn lines_visited(scratch: &Scratch, step: &str, count: usize) -> Result<Vec<u32>, Failed> {
    let text = gdb(HOST, scratch, "measure", &vec![step; count])?;
    Ok(text.lines().filter_map(|line| line.split_once('\t')?.0.parse().ok()).collect())
}

fn steps_go_line_by_line() -> Outcome {
    let scratch = programs()?;
    HOST.ours(&scratch, "build", "-g measure.doir -o a.out")?;
    let expected = [15, 16, 17, 18, 19, 22, 11, 17, 18, 19, 20, 17, 27, 25, 26, 28, 29, 30, 31];
    let lines = lines_visited(&scratch, "step", expected.len() - 1)?;
    ensure(lines == expected, format!("DOIR stepped through {lines:?}"))?;
    HOST.ours(&scratch, "cc", "-g measure.c")?;
    let expected = [12, 13, 14, 15, 16, 18, 14, 15, 16, 17, 20, 21, 22, 23, 24, 25, 32];
    let lines = lines_visited(&scratch, "next", expected.len() - 1)?;
    ensure(lines == expected, format!("C stepped through {lines:?}"))?;
    Ok(())
}

fn gdb_finds_thread_local_variables() -> Outcome {
    let scratch = programs()?;
    HOST.ours(&scratch, "cc", "-g -c measure.c")?;
    for inputs in ["-g measure.c", "measure.o"] {
        HOST.ours(&scratch, "cc", inputs)?;
        shows(&gdb(HOST, &scratch, "measure", &["print own"])?, &["= 9\n"])?;
    }
    Ok(())
}

fn stated_positions_reach_gdb() -> Outcome {
    let program = "double : (n: i64) -> i64 = {
        %1 : i64 = add(n, n) <script.lox:7:3>
        _ : _ = return(%1) <script.lox:8:3>
    } <script.lox:6:1>
    main : () = { _ := double(4) <script.lox:11:1>\n}";
    let scratch = Scratch::with(&[("script.doir", program)])?;
    HOST.ours(&scratch, "build", "-g script.doir -o a.out")?;
    let expected = ["double (n=4) at script.lox:7\n", "main () at script.lox:11\n"];
    shows(&gdb(HOST, &scratch, "script.lox:7", &["backtrace"])?, &expected)
}

const TRAP: &str = "measure.doir:35:12: index 5 is out of range for length 3\n\
    note: in `checked` at measure.doir:35:12\n\
    note: in `main` at measure.doir:42:22\n";

fn a_trap_reads_the_same_on_mizu() -> Outcome {
    let scratch = programs()?;
    for flags in ["-O0", "-O2", "--engine interpreter"] {
        let ended = scratch.doir(&format!("run measure.doir {flags}"))?.with_status(134)?;
        ended.require(|it| it.stderr == TRAP, TRAP)?;
    }
    Ok(())
}

/// An empty file hides the system's library.
fn a_trap_needs_no_unwinder() -> Outcome {
    let scratch = programs()?;
    scratch.write("libgcc_s.so.1", "")?;
    HOST.ours(&scratch, "build", "measure.doir -o a.out")?;
    let ended = HOST.run(&scratch, &["env", "LD_LIBRARY_PATH=."], "./a.out")?.with_status(134)?;
    ended.with_stdout("5\n")?.saying("length 3\nnote: showing the calls needs libgcc_s").map(drop)
}

fn a_trap_prints_its_calls(machine: &Machine) -> Outcome {
    let scratch = programs()?;
    for flags in ["-O0", "-O2", "-O0 -g", "-O2 -g"] {
        machine.ours(&scratch, "build", &format!("{flags} measure.doir -o a.out"))?;
        let ended = machine.run(&scratch, &[], "./a.out")?.with_status(134)?.with_stdout("5\n")?;
        ended.require(|it| it.stderr == TRAP, TRAP)?;
    }
    Ok(())
}

fn a_fault_says_what_it_is(machine: &Machine) -> Outcome {
    let prelude = "io := import(\"std/io\"); thread := import(\"std/thread\")
down : (n: i64) -> i64 = { return down(n + 1) ^ down(n + 2) }
poke : (at: u64) = { cast(*u8, at).* = 1 }\n";
    let faults: [(&str, &[&str]); 4] = [
        ("poke(8)", &["a null pointer was followed\nnote: in `poke` at fault.doir:3:22\n"]),
        ("poke(0x12345)", &["bad memory access at 0x12345\n", "note: in `main` at fault.doir:4:"]),
        ("_ := down(0)", &["the stack overflowed\n", "`down` at fault.doir:2:35\n", "not shown\n"]),
        ("_ := thread.spawn(down, 0).join()", &["the stack overflowed\n", "`down`"]),
    ];
    for ((statement, expected), level) in faults.into_iter().zip(LEVELS.into_iter().cycle()) {
        let main = format!("main : () = {{ io.print(\"before\"); {statement} }}");
        let scratch = Scratch::with(&[("fault.doir", &(prelude.to_owned() + &main))])?;
        machine.ours(&scratch, "build", &format!("-g {level} fault.doir -o a.out"))?;
        let ended = machine.run(&scratch, &["prlimit", "--core=0"], "./a.out")?;
        shows(&ended.with_status(-libc::SIGSEGV)?.with_stdout("before")?.stderr, expected)?;
    }
    Ok(())
}

/// The program prints its process's number, which names the map.
fn the_jit_names_its_code_for_perf() -> Outcome {
    let program = r#"io := import("std/io")
        @extern
        getpid : () -> i32
        @no_inline
        well_known_name : () -> i32 = { return getpid() }
        main : () = { io.print("{}", well_known_name()) }"#;
    let scratch = Scratch::with(&[("mapped.doir", program)])?;
    let map_of = |setting: &str| -> Result<String, Failed> {
        let line = format!("env {setting} {} run mapped.doir", text_of(&compiler()));
        Ok(format!("/tmp/perf-{}.map", quietly(&scratch, &line)?))
    };
    ensure(!std::fs::exists(map_of("-u MIZU_PERF_MAP")?)?, "a map was written unasked")?;
    let path = map_of("MIZU_PERF_MAP=1")?;
    let map = std::fs::read_to_string(&path)?;
    std::fs::remove_file(path)?;
    let is_entry = |line: &str| {
        let numbers = line.splitn(3, ' ').take(2).map(|it| u64::from_str_radix(it, 16));
        numbers.filter(|number| number.as_ref().is_ok_and(|&it| it > 0)).count() == 2
    };
    ensure(map.lines().all(is_entry), "a line is not an address, a size and a name")?;
    ensure(map.lines().any(|line| line.ends_with(" well_known_name")), "the function is missing")
}
