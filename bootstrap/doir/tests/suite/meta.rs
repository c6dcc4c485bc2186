//! Metaprogramming that the files in `tests/meta` cannot show: interfaces, targets, the files that
//! a build reads and writes, and mistakes that end the compilation at once.

use std::fs;

use libtest_mimic::{Failed, Trial};

use crate::process::{self, Ended, Scratch};
use crate::{NATIVE, Outcome, ensure, files_under, repository, trials_of};

const IMPORTS: &str = "components := import(\"compiler/components\")\n\
    driver := import(\"compiler/driver\")\nmeta := import(\"std/meta\")\n";
const HELLO: &str = "io := import(\"std/io\")\nmain : () = { io.print(\"hello\\n\") }\n";
const COMPILE: &str = "compile : (modules: []meta.Namespace, context: *driver.Context)";
const REGISTER: &str = "register : (context: *driver.Context)";

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!(
        "meta",
        &[],
        [
            handles_that_stand_for_nothing_are_refused,
            a_component_has_one_type,
            types_do_not_reach_run_time,
            a_file_that_is_read_is_a_dependency,
            extra_files_lie_beside_the_output,
            extra_files_need_a_sound_build,
            an_extension_needs_its_entry,
            an_interface_keeps_its_steps_in_order,
            harmless_edits_change_no_output,
            a_plugin_adds_a_target,
            a_plugin_adds_a_kind_of_file,
            faults_of_a_plugin_are_errors,
        ]
    );
    trials.extend(trials_of!("meta", &[NATIVE], [the_default_interface_takes_a_pass]));
    trials
}

/// A folder with `hello.doir`, and this text after the usual imports as `meta.doir`.
fn scratch_with(text: &str) -> Result<Scratch, Failed> {
    Scratch::with(&[("hello.doir", HELLO), ("meta.doir", &format!("{IMPORTS}{text}\n"))])
}

fn refused(text: &str, arguments: &str, message: &str) -> Result<Ended, Failed> {
    scratch_with(text)?.doir(arguments)?.with_status(1)?.saying(message)
}

fn handles_that_stand_for_nothing_are_refused() -> Outcome {
    let uses = [
        ("Function", "name()"),
        ("Function", "body()"),
        ("Type", "size()"),
        ("Field", "position()"),
        ("Variant", "holder()"),
        ("Parameter", "name()"),
        ("Variable", "position()"),
        ("Declaration", "function()"),
        ("Namespace", "declarations()"),
        ("Code", "remove()"),
    ];
    for (kind, call) in uses {
        let text = format!("comptime {{\n var zero : meta.{kind}\n _ := zero.{call}\n}}");
        refused(&text, "check meta.doir", &format!("this `meta.{kind}` stands for nothing"))?
            .saying("[ meta.doir:6:")?;
    }
    for text in [
        "_ := meta.Call().callee()",
        "_ := meta.Use().position()",
        "_ := meta.Function(1).name()",
        "_ := meta.Declaration(4_000_000_000).name()",
        "_ := meta.Position(4_000_000_000).line()",
        "meta.here().module().declare(meta.Quote())",
        "_ := components.Component(u8)().len()",
    ] {
        refused(text, "check meta.doir", "stands for nothing")?;
    }
    Ok(())
}

fn a_component_has_one_type() -> Outcome {
    let text = "a := components.component(u32, \"n\")\nb := components.component(f32, \"n\")";
    refused(text, "check meta.doir", "holds `u32`, not `f32`").map(drop)
}

fn types_do_not_reach_run_time() -> Outcome {
    let text = "main : () = { _ := meta.Type(u8).size() }";
    refused(text, "run meta.doir", "a `type` exists only at compile time").map(drop)
}

fn a_file_that_is_read_is_a_dependency() -> Outcome {
    let scratch = Scratch::with(&[("source/data.txt", "data")])?;
    let text = "assert(meta.read_file(\"data.txt\") == .some(\"data\"))\nmain : () = {}";
    scratch.write("source/main.doir", format!("{IMPORTS}{text}"))?;
    scratch.doir("build source/main.doir --emit ssa -o out --dependencies rule")?.with_status(0)?;
    let rule = scratch.read_text("rule")?;
    ensure(rule.contains("source/data.txt"), format!("the file is not in {rule:?}"))
}

const EMITTING: &str = "meta.emit_file(\"extra.txt\", \"bytes\")\nmain : () = {}\n";

fn extra_files_lie_beside_the_output() -> Outcome {
    let scratch = scratch_with(EMITTING)?;
    scratch.doir("check meta.doir")?.with_status(0)?;
    scratch.doir("run meta.doir")?.with_status(0)?;
    fs::create_dir(scratch.path("out"))?;
    scratch.doir("build meta.doir --emit ssa -o out/program")?.with_status(0)?;
    ensure(!scratch.path("extra.txt").exists(), "it was written in the working folder")?;
    ensure(scratch.read("out/extra.txt")? == b"bytes", "it has the wrong bytes")
}

fn extra_files_need_a_sound_build() -> Outcome {
    for (mistake, message) in [
        ("x := missing", "unknown name"),
        ("meta.emit_file(\"../up\", \"\")", "needs a plain name"),
        ("meta.emit_file(\"extra.txt\", \"\")", "is emitted twice"),
        ("meta.emit_file(\"program\", \"\")", "the same name as the output"),
    ] {
        let scratch = scratch_with(&format!("{EMITTING}{mistake}"))?;
        scratch.doir("build meta.doir --emit ssa -o program")?.with_status(1)?.saying(message)?;
        ensure(!scratch.path("extra.txt").exists(), format!("it was written after {mistake}"))?;
        ensure(!scratch.path("program").exists(), format!("there is an output after {mistake}"))?;
    }
    Ok(())
}

fn an_extension_needs_its_entry() -> Outcome {
    for (flag, entry) in [("--interface", "compile"), ("--plugin", "register")] {
        let arguments = format!("run hello.doir {flag} meta.doir");
        for declaration in ["_other := 1", " := 3", " : (n: i32) = {}", " : (T: type) = {}"] {
            let message = format!("meta.doir must declare `{entry}` with the type");
            refused(&format!("{entry}{declaration}"), &arguments, &message)?.with_stdout("")?;
        }
        refused("x := missing", &arguments, "unknown name `missing`")?.with_stdout("")?;
        refused("", &format!("run hello.doir {flag} absent.doir"), "cannot read `absent.doir`")?;
    }
    Ok(())
}

fn an_interface_keeps_its_steps_in_order() -> Outcome {
    let linked = "context.check(modules); context.link(modules[0])";
    for (steps, message) in [
        ("context.run()", "`link` must come first"),
        ("context.check(modules); context.build(\"mizu\")", "`link` must come first"),
        ("context.write_ssa()", "`link` must come first"),
        (&format!("{linked}; meta.functions()[0].body().remove()"), "the program is linked"),
        ("_ := context.choose_target(\"none\")", "is not supported"),
        ("_ := context.isolate([meta.function_of(compile)])", "no parameters can be isolated"),
    ] {
        let text = format!("{COMPILE} = {{ {steps} }}");
        refused(&text, "run hello.doir --interface meta.doir", message)?.with_stdout("")?;
    }
    Ok(())
}

fn the_default_interface_takes_a_pass() -> Outcome {
    const CHECK: &str = "    context.check(modules)\n";
    const PASS: &str = "greet : (context: *driver.Context) = {
        for function in meta.functions() {
            name := function.name()
            greeting := meta.quote { import(\"std/io\").print(\"{}: \", name) }
            function.body().insert_before(greeting)
        }
    }";
    let default = fs::read_to_string(repository().join("selfhost/interface.doir"))?;
    let copy = default.replace(CHECK, &format!("context.add_pass(\"greet\", &greet)\n{CHECK}"));
    let scratch = Scratch::with(&[("hello.doir", HELLO), ("copy.doir", &(copy + PASS))])?;
    scratch.doir("run hello.doir --interface copy.doir")?.with_stdout("main: hello\n")?;
    let built = scratch.doir("build hello.doir --interface copy.doir --verify --timings")?;
    built.with_status(0)?.saying("\ngreet ")?;
    scratch.run(&scratch.path("hello"), "")?.with_stdout("main: hello\n").map(drop)
}

fn harmless_edits_change_no_output() -> Outcome {
    let plugin = repository().join("tests/meta/modules/everywhere.doir");
    let flags = ["run", "--verify", "--plugin", plugin.to_str().ok_or("a path is not UTF-8")?];
    let folders = ["tests/language/control", "tests/language/operators", "tests/language/types"];
    let mut goldens = folders.map(files_under).concat();
    goldens.retain(|path| path.extension().is_some_and(|extension| extension == "out"));
    ensure(!goldens.is_empty(), "there are no programs to edit")?;
    for golden in goldens {
        let program = golden.with_extension("doir");
        let arguments = flags.iter().map(AsRef::as_ref).chain([program.as_os_str()]);
        let ended = process::run(&process::compiler(), arguments, repository(), b"")?;
        ended.with_stdout(fs::read(golden)?)?;
    }
    Ok(())
}

fn a_plugin_adds_a_target() -> Outcome {
    let scratch = scratch_with(&format!(
        "{REGISTER} = {{ context.add_target(driver.Target(\"names\", &build)) }}
        build : (job: *driver.Job) = {{ driver.write_output(job, meta.functions()[0].name()) }}"
    ))?;
    scratch.doir("build hello.doir --plugin meta.doir --target names -o out")?.with_status(0)?;
    ensure(scratch.read("out")? == b"main", "the target's output is wrong")?;
    let unknown = scratch.doir("build hello.doir --plugin meta.doir --target other")?;
    unknown.saying("there are: names x86_64").map(drop)
}

fn a_plugin_adds_a_kind_of_file() -> Outcome {
    let scratch = scratch_with(&format!(
        "{REGISTER} = {{ context.add_language(driver.Language(\"sum\", \".sum\", &translate)) }}
        translate : (source: driver.ForeignText) -> str = {{
            return import(\"std/format\").to_text(
                \"main : () -> i32 = {{{{ return {{}} <{{}}:1:1> }}}}\", source.text, source.file,
            ).view()
        }}"
    ))?;
    scratch.write("right.sum", "40 + 2")?;
    scratch.write("wrong.sum", "forty + 2")?;
    scratch.doir("run right.sum --plugin meta.doir")?.with_status(42)?;
    let wrong = scratch.doir("run wrong.sum --plugin meta.doir")?.with_status(1)?;
    wrong.saying("[ wrong.sum:1:1 ]")?.saying("1 │ forty + 2\n").map(drop)
}

fn faults_of_a_plugin_are_errors() -> Outcome {
    const FAULTS: &str = "pass : (context: *driver.Context) = { panic(\"from the pass\") }
        endless : (context: *driver.Context) = { while true {} }
        edit : (context: *driver.Context) = { meta.functions()[0].code().remove() }
        build : (job: *driver.Job) = { cast(*u8, null).* = 1 }
        translate : (source: driver.ForeignText) -> str = { panic(\"from the front end\") }";
    for (registration, message) in [
        ("add_pass(\"p\", &pass)", "in `pass` at meta.doir"),
        ("add_pass(\"p\", &endless)", "in `endless` at meta.doir"),
        ("add_pass(\"p\", &edit)", "in the pass `p`: a constant or a name is shared"),
        ("add_target(driver.Target(\"mizu\", &build))", "in `build` at meta.doir"),
        ("add_language(driver.Language(\"x\", \".doir\", &translate))", "in `translate` at"),
        ("add_pass(\"p\", null)", "a pass needs a function"),
        ("add_target(driver.Target(\"t\"))", "a target needs a function"),
        ("add_language(driver.Language(\"l\"))", "a language needs a function"),
    ] {
        let text = format!("{FAULTS}\n{REGISTER} = {{ context.{registration} }}");
        let arguments = "build hello.doir --plugin meta.doir --target mizu --comptime-timeout 0.5";
        refused(&text, arguments, message)?;
    }
    Ok(())
}
