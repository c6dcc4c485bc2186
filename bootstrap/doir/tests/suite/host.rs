//! The host calls, tried on both engines by small programs that the seed compiles.

use libtest_mimic::{Failed, Trial};

use crate::process::{ENGINES, Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, repository, trials_of};

/// It takes one line, so a program's own text starts on line 2.
const IMPORTS: &str = "host := import(\"bootstrap/host\"); store := import(\"compiler/ir/store\"); \
    syntax := import(\"bootstrap/syntax\"); mizu := import(\"bootstrap/mizu\")\n";

pub fn trials() -> Vec<Trial> {
    trials_of!(
        "host",
        &[NATIVE],
        [
            the_heap_zeroes_and_locates,
            bad_frees_trap,
            output_is_flushed_before_a_trap,
            faults_of_a_program_show_its_stack,
            faults_of_the_compiler_are_status_70,
            faults_at_compile_time_are_errors,
            memory_freed_at_compile_time_stays_freed,
            files_and_arguments_work,
            stores_work_from_doir,
            diagnostics_are_sorted_and_not_repeated,
            stated_positions_show_their_own_file,
            an_image_carries_its_library,
        ]
    )
}

fn seed(scratch: &Scratch, source: &str, how: &[&str]) -> Result<Ended, Failed> {
    scratch.write("a.doir", format!("{IMPORTS}{source}"))?;
    let root = repository().to_str().ok_or("the repository's path is not UTF-8")?;
    let arguments = [&["seed", "--root", root, "a.doir"], how].concat();
    scratch.run_with(compiler(), arguments)
}

/// Runs `source` on each engine, in a folder with `files`, and checks how it ends.
fn on_each_engine(
    source: &str,
    files: &[(&str, &str)],
    check: impl Fn(Ended) -> Result<Ended, Failed>,
) -> Outcome {
    for engine in ENGINES {
        // Only code that never ends gets a limit that a busy machine could reach.
        let seconds = if source.contains("while true {}") { "2" } else { "600" };
        let limits = ["--comptime-timeout", seconds, "--comptime-memory", "8"];
        let how = [&limits[..], &["--run", "--engine", engine, "--", "first", "second"]].concat();
        check(seed(&Scratch::with(files)?, source, &how)?)?;
    }
    Ok(())
}

/// A `main` that calls the function `work` as compile-time code.
const EVALUATE_WORK: &str = "
    region_of : (address: *u8) -> host.Allocation = {
        var found : host.Allocation
        host.locate(address, &found)
        return found
    }
    evaluate : (result: *u8) = {
        host.run_comptime(region_of(cast(*u8, &work)).symbol, result, null)
    }";

fn the_heap_zeroes_and_locates() -> Outcome {
    let source = "var global : i64
    main : () = {
        var found : host.Allocation
        for size in [0, 1, 12, 13, 16, 100, 4096, 70000, 20000000] {
            for round in 0..2 {
                memory := host.allocate(usize(size), 8)
                for byte in memory[0..size] { assert(byte == 0) }
                host.fill_memory(memory, 7, usize(size))
                host.locate(memory + size, &found)
                assert(found.region == .heap && found.start == memory && found.size == usize(size))

                grown := host.reallocate(memory, usize(size), usize(size + 3), 8)
                assert(grown[size] == 0 && grown[size + 2] == 0)
                assert(size == 0 || grown[size - 1] == 7)
                host.fill_memory(grown, 7, usize(size + 3))
                host.release(grown)
                host.locate(grown, &found)
                assert(found.region == .freed)
            }
        }
        assert(cast(usize, host.allocate(1, 4096)) % 4096 == 0)
        host.locate(cast(*u8, &found), &found)
        assert(found.region == .stack)
        host.locate(cast(*u8, &global) + 3, &found)
        assert(found.region == .data && found.size == 8)
        frozen := \"frozen\"
        host.release(frozen.ptr)
        assert(host.reallocate(frozen.ptr, 6, 7, 1)[0..6] == frozen)
    }";
    on_each_engine(source, &[], |ended| ended.with_status(0))
}

fn bad_frees_trap() -> Outcome {
    let cases = [
        ("host.release(memory); host.release(memory)", "already been freed"),
        ("host.release(memory + 1)", "not the start of an allocation"),
        ("var byte : u8; host.release(&byte)", "not the start of an allocation"),
        ("_ := host.allocate(usize(1) << 60, 8)", "out of memory"),
    ];
    cases.iter().try_for_each(|(mistake, message)| {
        let source = format!("main : () = {{ memory := host.allocate(8, 8); {mistake} }}");
        on_each_engine(&source, &[], |it| it.with_status(134)?.saying(message)?.saying("a.doir:2:"))
    })
}

fn output_is_flushed_before_a_trap() -> Outcome {
    let source = "main : () = {\n_ := host.write_file(1, \"before\")\npanic(\"stop\") }";
    on_each_engine(source, &[], |it| {
        it.with_status(134)?.with_stdout("before")?.saying("a.doir:4:1: stop")
    })
}

/// Each is the body of `work` on line 2, and what the report must say.
const FAULTS: [(&str, &str); 4] = [
    ("var nowhere : *u8; nowhere.* = 1", "null pointer"),
    ("host.fill_memory(cast(*u8, u64(1) << 20), 0, 100)", "invalid or read-only address"),
    ("work(result); result.* = 1", "that call repeats many more times"),
    ("panic(\"on purpose\")", "on purpose"),
];

fn faults_of_a_program_show_its_stack() -> Outcome {
    FAULTS.iter().try_for_each(|(body, message)| {
        let source = format!("work : (result: *u8) = {{ {body} }}\nmain : () = {{ work(null) }}");
        on_each_engine(&source, &[], |ended| {
            ended.with_status(134)?.saying(message)?.saying("in `work` at a.doir:2:")
        })
    })
}

fn faults_of_the_compiler_are_status_70() -> Outcome {
    let start = "start : (request: *host.Request) -> i32 = {
        host.report(.error, null, \"queued\")
        work(null)
        return 1
    }";
    let scratch = Scratch::with(&[])?;
    for (body, message) in FAULTS {
        let source = format!("work : (result: *u8) = {{ {body} }}\n{start}");
        seed(&scratch, &source, &["-o", "a.image"])?.with_status(0)?;
        let ended = scratch.doir("--image a.image check b.doir")?.with_status(70)?;
        ended.saying("error: queued")?.saying(message)?.saying("in `work` at a.doir:2:")?;
    }
    Ok(())
}

fn faults_at_compile_time_are_errors() -> Outcome {
    let limits = [
        ("while true {}", "ran for more than 2s"),
        ("while true { _ := host.allocate(1000, 8) }", "more than 8 MiB"),
        ("host.exit_program(0)", "exited with status 0"),
    ];
    FAULTS.iter().chain(&limits).try_for_each(|(body, message)| {
        let main = "main : () = { evaluate(null) }";
        let source = format!("work : (result: *u8) = {{ {body} }}\n{main}{EVALUATE_WORK}");
        on_each_engine(&source, &[], |ended| {
            let ended = ended.require(|it| !it.stderr.contains("`main`"), "only its own frames")?;
            ended.with_status(1)?.saying(message)?.saying("in `work`")
        })
    })
}

fn memory_freed_at_compile_time_stays_freed() -> Outcome {
    let source = "work : (result: **u8) = {
        _ := host.write_file(1, \"aside\")
        result.* = host.allocate(24, 8)
        host.release(result.*)
        assert(host.allocate(24, 8) != result.*)
    }
    main : () = {
        var freed : *u8
        evaluate(cast(*u8, &freed))
        _ := host.allocate(24, 8)
        assert(region_of(freed).region == .freed)
    }";
    let source = format!("{source}{EVALUATE_WORK}");
    on_each_engine(&source, &[], |ended| ended.with_status(0)?.with_stdout("")?.saying("aside"))
}

fn files_and_arguments_work() -> Outcome {
    let source = "main : () -> i32 = {
        name := host.program_argument(2)
        assert(name[0..6] == \"second\" && host.program_argument(3) == null)
        assert(host.open_file(name, 0) == -2)
        for mode in 1..3 {
            file := host.open_file(name, i32(mode))
            assert(host.write_file(file, \"ab\") == 2 && host.close_file(file) == 0)
        }
        var buffer : [8]u8
        count := host.read_file(host.open_file(name, 0), buffer[..])
        _ := host.write_file(1, buffer[0..count])
        assert(host.remove_file(name) == 0 && host.remove_file(name) == -2)
        return 3
    }";
    on_each_engine(source, &[], |ended| ended.with_status(3)?.with_stdout("abab"))
}

fn stores_work_from_doir() -> Outcome {
    let source = "main : () = {
        scratch := store.scratch_store()
        var weights : store.Dense(u32, i64); weights.attach(scratch, \"weight\")
        var ranks : store.Sparse(u32, u16); ranks.attach(scratch, \"rank\")
        var marks : store.Tag(u32); marks.attach(scratch, \"mark\")
        var bytes : store.Pool(u8); bytes.attach(scratch, \"bytes\")
        var names : store.Index(u32); names.attach(scratch, \"name\")
        for round in 0..2 {
            first := scratch.create(); second := scratch.create()
            assert(first == 1 && weights[second] == 0 && !marks.has(second))
            assert(ranks.find(second) == null && names.find(\"b\") == 0)
            assert(ranks.add(second).* == 0 && bytes.at(bytes.reserve(1))[0] == 0)
            weights[second] = 5; ranks[second] = 6; marks.add(second); names.put(\"b\", second)
            bytes.items[0] = 1
            assert(bytes.at(bytes.extend(\"text\")) == \"text\" && names.find(\"b\") == second)
            assert(marks.has(second) && ranks.owners()[0] == second)
            scratch.drop(\"weight\")
            assert(weights[second] == 0)
            weights[second] = 5
            scratch.clear()
        }
        _ := bytes.reserve(usize(1) << 31)
    }";
    on_each_engine(source, &[], |ended| ended.with_status(1)?.saying("`bytes` has no room left"))
}

/// Defines `statement(n)`, which gives the nth statement of `b.doir`.
const STATEMENTS: &str = "
    statement : (position: usize) -> syntax.Syntax = {
        program := store.program_store()
        var files : store.Sparse(syntax.Source, syntax.SourceFile)
        files.attach(program, \"source\")
        var nodes : store.Dense(syntax.Syntax, syntax.Node); nodes.attach(program, \"node\")
        var operands : store.Pool(syntax.Syntax); operands.attach(program, \"operands\")
        source := host.load_module(null, \"b.doir\")
        return operands.at(nodes[files[source].root].operands)[position]
    }";

fn diagnostics_are_sorted_and_not_repeated() -> Outcome {
    let source = "main : () = {
        for round in 0..2 {
            host.report(.error, statement(1), \"second\")
            host.add_note(statement(0), \"see this\")
            host.add_help(\"try that\")
        }
        host.report(.warning, statement(0), \"first\")
        assert(host.error_count() == 2)
    }";
    let files = [("b.doir", "one := 1 // \u{c} is no line end\r\n/* é */ two := 2\n")];
    on_each_engine(&format!("{source}{STATEMENTS}"), &files, |ended| {
        let headings: Vec<_> =
            ended.stderr.lines().filter(|line| !line.starts_with([' ', '─'])).collect();
        let expected = ["warning: first", "error: second", "note: see this", "help: try that"];
        ensure(headings == expected, ended.stderr.as_str())?;
        ended.with_status(1)?.saying("b.doir:2:9")?.saying("2 │ /* é */ two := 2")
    })
}

fn stated_positions_show_their_own_file() -> Outcome {
    let source =
        "main : () = { for n in 0..4 { host.report(.error, statement(usize(n)), \"no\") } }";
    let stated =
        "a := 1 <c.lox:2:3-5>\nb := 2 <c.lox:2:99>\nc := 3 <c.lox:9:1>\nd := 4 <gone:7:1>\n";
    let files = [("b.doir", stated), ("c.lox", "one\n  two\n")];
    on_each_engine(&format!("{source}{STATEMENTS}"), &files, |ended| {
        let places = ["c.lox:2:3", "2 │   two", "c.lox:2:99", "c.lox:9:1", "gone:7:1"];
        places.iter().try_fold(ended.with_status(1)?, |ended, place| ended.saying(place))
    })
}

/// A compiler whose every program gives 7 if it can load `std/sys`, and otherwise 6.
const TINY_COMPILER: &str = "
    modules_under := import(\"compiler/system/modules\").modules_under
    output_file := import(\"compiler/system/output_file\")
    start : (request: *host.Request) -> i32 = {
        program := host.mizu_create()
        entry := host.mizu_declare(program, \"entry\")
        path := host.mizu_declare(program, \"path\")
        load := host.mizu_declare(program, \"load\")
        var blame : u32
        var data := host.Definition(.constant, bytes = \"std/sys\", size = 7, alignment = 1)
        _ := host.mizu_define(program, path, &data, &blame)
        var call := host.Definition(.host, name = \"load_library_module\")
        _ := host.mizu_define(program, load, &call, &blame)

        x := mizu.register.first_argument
        var code := [
            mizu.Instruction(u16(mizu.Opcode.load_address), out = x, target = path),
            mizu.Instruction(u16(mizu.Opcode.load_immediate), out = x + 1, immediate = 7),
            mizu.Instruction(u16(mizu.Opcode.call), out = 1, b = 2, target = load),
            mizu.Instruction(u16(mizu.Opcode.set_if_not_equal), out = x, a = x),
            mizu.Instruction(u16(mizu.Opcode.add), out = x, a = x, immediate = 6),
            mizu.Instruction(u16(mizu.Opcode.return), out = 1),
        ]
        var function := host.Definition(.function, code = code[..])
        _ := host.mizu_define(program, entry, &function, &blame)
        if !request.builds_image {
            host.run_program(program, entry, [], null)
            return 0
        }
        for file in modules_under(request.root) { _ := host.load_module(null, file) }
        var image : str
        if !host.encode_image(program, entry, &image) { return 1 }
        output_file.write(request.arguments[3], image)
        return 0
    }";

fn an_image_carries_its_library() -> Outcome {
    let library = [("here/stdlib/std/sys.doir", "x := 1"), ("there/stdlib/std/sys.doir", "x := 1")];
    let scratch = Scratch::with(&library)?;
    seed(&scratch, TINY_COMPILER, &["-o", "seeded"])?.with_status(0)?;
    scratch.doir("--image seeded run a.doir")?.with_status(6)?;
    scratch.doir("--image seeded run a.doir --root here")?.with_status(7)?;
    for root in ["here", "there"] {
        let command = format!("bootstrap --image seeded --root {root} a.doir -o {root}.image");
        scratch.doir(&command)?.with_status(0)?;
        std::fs::remove_dir_all(scratch.path(root))?;
        scratch.doir(&format!("--image {root}.image check a.doir"))?.with_status(7)?;
    }
    ensure(scratch.read("here.image")? == scratch.read("there.image")?, "the root left a trace")
}
