//! Objects, shared libraries and executables on each target, with gcc and binutils as judges.

use libtest_mimic::{Failed, Trial};

use crate::c::machines::{HOST, LEVELS, MACHINES, Machine, command};
use crate::process::Scratch;
use crate::{NATIVE, Outcome, ensure, trial, trials_of};

type Test = fn(&Machine) -> Outcome;

pub fn trials() -> Vec<Trial> {
    let on_each: [(&str, Test); 6] = [
        ("attributes_mean_what_they_do_to_gcc", attributes_mean_what_they_do_to_gcc),
        ("libraries_bind_as_the_loader_says", libraries_bind_as_the_loader_says),
        ("an_unloaded_library_runs_its_handlers", an_unloaded_library_runs_its_handlers),
        ("doir_objects_link_together", doir_objects_link_together),
        ("cancellation_unwinds_our_frames", cancellation_unwinds_our_frames),
        ("files_are_sound_and_reproducible", files_are_sound_and_reproducible),
    ];
    let mut trials = trials_of!(
        "linking",
        &[NATIVE, "gcc", "g++", "ar", "ld.gold", "python3"],
        [
            gold_and_ctypes_take_our_files,
            libraries_are_read_and_not_run,
            scripts_stand_for_libraries,
            our_own_links_need_no_tool,
            mistakes_are_errors_and_keep_the_old_output,
            a_damaged_library_is_no_crash,
            unwinding_is_right_at_every_instruction,
            exceptions_pass_through_our_frames,
        ]
    );
    for machine in &MACHINES {
        let needs = [machine.needs, &["readelf", "eu-elflint"]].concat();
        trials.extend(on_each.map(|(name, test)| {
            trial(format!("linking/{}/{name}", machine.name), &needs, move || test(machine))
        }));
    }
    trials
}

/// Runs a command, which must succeed and complain of nothing, and gives its output.
pub fn quietly(scratch: &Scratch, line: &str) -> Result<String, Failed> {
    command(scratch, &line.split_whitespace().collect::<Vec<_>>())?.cleanly()?.text()
}

impl Machine {
    fn gcc(&self, scratch: &Scratch, arguments: &str) -> Outcome {
        quietly(scratch, &format!("{} {arguments}", self.judge)).map(drop)
    }

    fn prints(&self, scratch: &Scratch, expected: &str) -> Outcome {
        self.run(scratch, &[], "./a.out")?.with_status(0)?.with_stdout(expected)?;
        Ok(std::fs::remove_file(scratch.path("a.out"))?)
    }
}

fn attributes() -> Result<Scratch, Failed> {
    Scratch::with(&[
        ("a.c", include_str!("linking/attributes.c")),
        ("b.c", include_str!("linking/other.c")),
        ("main.c", "int run(int); int main(int count, char **words) { return run(count); }"),
    ])
}

fn gccs_output(machine: &Machine, scratch: &Scratch) -> Result<String, Failed> {
    machine.try_theirs(scratch, &["a.c", "b.c", "main.c"])?.cleanly()?.text()
}

fn attributes_mean_what_they_do_to_gcc(machine: &Machine) -> Outcome {
    let scratch = attributes()?;
    let expected = gccs_output(machine, &scratch)?;
    let cc = |arguments: &str| machine.ours(&scratch, "cc", arguments);
    for flags in ["-O0 -g", "-O2", "-O2 -fPIC"] {
        cc(&format!("{flags} a.c b.c main.c"))?;
        machine.prints(&scratch, &expected)?;
        cc(&format!("{flags} -c a.c b.c main.c"))?;
        cc("a.o b.o main.o")?;
        machine.prints(&scratch, &expected)?;
    }
    cc("-static a.c b.o main.c")?;
    machine.prints(&scratch, &expected)?;
    cc("-O2 -g -S a.c b.c")?;
    machine.gcc(&scratch, "a.s b.s main.o")?;
    machine.prints(&scratch, &expected)?;
    for library in ["-shared a.o b.o", "-shared -g a.c b.c"] {
        cc(&format!("{library} -o libours.so"))?;
        cc("main.c -L. -lours -Wl,-rpath,$ORIGIN")?;
        machine.prints(&scratch, &expected)?;
    }
    machine.gcc(&scratch, "main.c ./libours.so")?;
    machine.prints(&scratch, &expected)
}

const LIBRARY: &str = r#"
    int number = 1;
    _Thread_local int own = 5;
    int open_to_all(void) { return 1; }
    __attribute__((visibility("protected"))) int guarded(void) { return 1; }
    __attribute__((visibility("hidden"))) int secret(void) { return 1; }
    int from_program(void);
    int (*address(void))(void) { return open_to_all; }
    int digits(void) {
        return own * 100000 + from_program() * 10000 + number * 1000 + open_to_all() * 100 +
            guarded() * 10 + secret();
    }"#;

const CLIENT: &str = r#"
    #include <dlfcn.h>
    #include <stdio.h>
    extern _Thread_local int own;
    int number = 2, unused = 3, digits(void), (*address(void))(void);
    int open_to_all(void) { return 2; }
    int guarded(void) { return 2; }
    int secret(void) { return 2; }
    int from_program(void) { return 7; }
    int main(void) {
        own += 1;
        printf("%d %d %d\n", digits(), address() == open_to_all, dlsym(0, "unused") != 0);
    }"#;

fn libraries_bind_as_the_loader_says(machine: &Machine) -> Outcome {
    let scratch = Scratch::with(&[("library.c", LIBRARY), ("client.c", CLIENT)])?;
    let library = "-O2 -shared -fPIC library.c -Wl,-soname,libone.so.1 -o libone.so";
    let client = "client.c -L. -lone -Wl,-rpath=$ORIGIN";
    std::os::unix::fs::symlink("libone.so", scratch.path("libone.so.1"))?;
    machine.gcc(&scratch, library)?;
    machine.ours(&scratch, "cc", client)?;
    machine.prints(&scratch, "672211 1 0\n")?;
    machine.ours(&scratch, "cc", library)?;
    machine.gcc(&scratch, client)?;
    machine.prints(&scratch, "672211 1 0\n")?;
    machine.ours(&scratch, "cc", &format!("{client} -rdynamic"))?;
    let needed = quietly(&scratch, "readelf -d a.out")?;
    ensure(needed.contains("[libone.so.1]"), needed)?;
    machine.prints(&scratch, "672211 1 1\n")
}

fn an_unloaded_library_runs_its_handlers(machine: &Machine) -> Outcome {
    let plugin = r#"int atexit(void (*)(void)), puts(const char *);
        static void leave(void) { puts("leaving"); }
        __attribute__((constructor)) static void enter(void) { atexit(leave); }"#;
    let host = r#"#include <dlfcn.h>
        int puts(const char *);
        int main(void) { dlclose(dlopen("./plugin.so", RTLD_NOW)); puts("closed"); }"#;
    let scratch = Scratch::with(&[("plugin.c", plugin), ("host.c", host)])?;
    machine.ours(&scratch, "cc", "-shared plugin.c -o plugin.so")?;
    machine.ours(&scratch, "cc", "host.c -ldl")?;
    machine.prints(&scratch, "leaving\nclosed\n")
}

const SUMS: &str = r#"io := import("std/io")
List := import("std/list").List
process := import("std/process")
var numbers := comptime { var first : List(i32); first.push(100); first }
@symbol("NAME")
sum : (count: i32) -> i32 = {
    for number in 0..count { numbers.push(number) }
    io.print("NAME {} {}\n", numbers, process.arguments().len)
    return numbers[3]
}"#;

fn sums() -> Result<Scratch, Failed> {
    let main = "int one(int), two(int); int main(void) { return one(3) + two(1); }";
    let [one, two] = ["one", "two"].map(|name| SUMS.replace("NAME", name));
    Scratch::with(&[("one.doir", &one), ("two.doir", &two), ("main.c", main)])
}

fn doir_objects_link_together(machine: &Machine) -> Outcome {
    let scratch = sums()?;
    machine.ours(&scratch, "build", "-c one.doir -o one.o")?;
    machine.ours(&scratch, "build", "-c -g -O2 two.doir -o two.o")?;
    machine.ours(&scratch, "build", "--shared two.doir -o libtwo.so")?;
    for inputs in ["one.o two.o", "one.o ./libtwo.so", "-static one.o two.o"] {
        machine.gcc(&scratch, &format!("main.c {inputs}"))?;
        let ended = machine.run(&scratch, &[], "./a.out")?.with_status(134)?;
        let ended = ended.with_stdout("one [100, 0, 1, 2] 1\ntwo [100, 0] 1\n")?;
        ended.saying("index 3 is out of range for length 2\nnote: in `two` at two.doir:9:12\n")?;
    }
    scratch.write("whole.doir", "main : () -> i32 = { return 3 }")?;
    machine.ours(&scratch, "build", "-c whole.doir -o whole.o")?;
    machine.gcc(&scratch, "whole.o")?;
    machine.run(&scratch, &[], "./a.out")?.with_status(3).map(drop)
}

fn cancellation_unwinds_our_frames(machine: &Machine) -> Outcome {
    let middle =
        "void inner(void); int middle(int n) { char a[n]; a[0] = n; inner(); return a[0]; }";
    let outer = r#"#include <pthread.h>
        #include <stdio.h>
        int middle(int);
        void inner(void) { pthread_cancel(pthread_self()); pthread_testcancel(); }
        static void clean(int *number) { printf("cleaned %d\n", *number); }
        static void *run(void *unused) {
            __attribute__((cleanup(clean))) int number = 7;
            return (void *)(long)middle(5000);
        }
        int main(void) { pthread_t it; pthread_create(&it, 0, run, 0); return pthread_join(it, 0); }"#;
    let scratch = Scratch::with(&[("middle.c", middle), ("outer.c", outer)])?;
    for (flags, product) in [("-c", "middle.o"), ("-O2 -shared", "./middle.so")] {
        machine.ours(&scratch, "cc", &format!("{flags} middle.c -o {product}"))?;
        machine.gcc(&scratch, &format!("-O2 -fexceptions outer.c {product}"))?;
        machine.prints(&scratch, "cleaned 7\n")?;
    }
    Ok(())
}

fn files_are_sound_and_reproducible(machine: &Machine) -> Outcome {
    let scratch = attributes()?;
    scratch.write("d.doir", include_str!("debugging/measure.doir"))?;
    scratch.write("empty.c", "typedef int nothing;")?;
    let builds = [
        ("cc", "-g a.c b.c main.c"),
        ("cc", "-g -O2 -c a.c"),
        ("cc", "-g -shared a.c b.c"),
        ("cc", "-g -c empty.c"),
        ("cc", "-shared empty.c"),
        ("build", "d.doir"),
        ("build", "-g -O2 d.doir"),
        ("build", "-g -c d.doir"),
    ];
    for (command, arguments) in builds {
        machine.ours(&scratch, command, &format!("{arguments} -o first"))?;
        machine.ours(&scratch, command, &format!("{arguments} -o second"))?;
        ensure(scratch.read("first")? == scratch.read("second")?, format!("{arguments} varies"))?;
        quietly(&scratch, "eu-elflint --gnu-ld first")?;
        let report = quietly(&scratch, "readelf --all --wide --debug-dump first")?;
        let has_line = |words: &[&str]| {
            report.lines().any(|line| words.iter().all(|word| line.contains(word)))
        };
        let is_marked = has_line(&["GNU_STACK", " RW "]) || has_line(&[".note.GNU-stack"]);
        ensure(is_marked, format!("{arguments} has an executable stack"))?;
        ensure(!has_line(&["LOAD", "WE "]), format!("{arguments} has writable code"))?;
    }
    Ok(())
}

fn gold_and_ctypes_take_our_files() -> Outcome {
    let scratch = attributes()?;
    let expected = gccs_output(HOST, &scratch)?;
    for flags in ["", "-fPIC"] {
        HOST.ours(&scratch, "cc", &format!("-g {flags} -c a.c b.c main.c"))?;
        HOST.gcc(&scratch, "-fuse-ld=gold a.o b.o main.o")?;
        HOST.prints(&scratch, &expected)?;
    }
    let scratch = sums()?;
    HOST.ours(&scratch, "build", "--shared one.doir -o one.so")?;
    scratch.write("load.py", "import ctypes, sys; sys.exit(ctypes.CDLL('./one.so').one(9))")?;
    command(&scratch, &["python3", "load.py"])?.with_status(2).map(drop)
}

fn libraries_are_read_and_not_run() -> Outcome {
    let library = r#"int creat(const char *, int);
        __attribute__((constructor)) static void enter(void) { creat("ran", 0600); }
        int old(void) { return 1; }
        int new(void) { return 2; }
        __asm__(".symver old, answer@ONE; .symver new, answer@@TWO");"#;
    let program =
        "@extern(library = \"./libv.so\")\nanswer : () -> i32\nmain : () -> i32 = { answer() }";
    let versions = "ONE { }; TWO { } ONE;";
    let scratch = Scratch::with(&[("v.c", library), ("v.map", versions), ("p.doir", program)])?;
    for style in ["gnu", "sysv"] {
        let flags = format!("-Wl,--version-script=v.map,--hash-style={style}");
        HOST.gcc(&scratch, &format!("-shared -fPIC v.c {flags} -o libv.so"))?;
        HOST.ours(&scratch, "build", "p.doir -o a.out")?;
        ensure(!scratch.path("ran").exists(), "the build ran the library's constructor")?;
        HOST.run(&scratch, &[], "./a.out")?.with_status(2)?;
        std::fs::remove_file(scratch.path("ran"))?;
    }
    Ok(())
}

fn two_libraries() -> Result<Scratch, Failed> {
    let scratch = Scratch::with(&[
        ("one.c", "int one(void) { return 1; }"),
        ("two.c", "int two(void) { return 2; }"),
        ("main.c", "int one(void); int main(void) { return one() - 1; }"),
        ("both.c", "int one(void), two(void); int main(void) { return one() + two() - 3; }"),
    ])?;
    HOST.ours(&scratch, "cc", "-shared one.c -o libone.so")?;
    HOST.ours(&scratch, "cc", "-shared two.c -o libtwo.so")?;
    Ok(scratch)
}

fn scripts_stand_for_libraries() -> Outcome {
    let scratch = two_libraries()?;
    scratch.write("libboth.so", "/* GROUP(no) */ GROUP ( libone.so, AS_NEEDED(-ltwo) )")?;
    for (program, needs_two) in [("main.c", false), ("both.c", true)] {
        HOST.ours(&scratch, "cc", &format!("{program} -L. -lboth -Wl,-rpath,$ORIGIN"))?;
        let needed = quietly(&scratch, "readelf -d a.out")?;
        ensure(needed.contains("libtwo.so") == needs_two, needed)?;
        HOST.prints(&scratch, "")?;
    }
    HOST.ours(&scratch, "cc", "-c two.c")?;
    quietly(&scratch, "ar rcs libpart.a two.o")?;
    scratch.write("libboth.so", "INPUT(libone.so libpart.a)")?;
    HOST.ours(&scratch, "cc", "both.c -L. -lboth -Wl,-rpath,$ORIGIN")?;
    HOST.prints(&scratch, "")
}

fn our_own_links_need_no_tool() -> Outcome {
    let scratch = two_libraries()?;
    let compiler = crate::c::machines::text_of(&crate::process::compiler());
    let without_tools = |arguments: &[&str]| {
        command(&scratch, &[&["env", "PATH=/nowhere", &compiler, "cc"], arguments].concat())
    };
    without_tools(&["both.c", "one.c", "./libtwo.so", "-lm", "-lpthread", "-ldl"])?
        .with_status(0)?;
    HOST.prints(&scratch, "")?;
    scratch.write("early.c", "__attribute__((constructor)) void early(void) {}")?;
    without_tools(&["main.c", "one.c", "early.c"])?.with_status(0)?;
    without_tools(&["-c", "one.c"])?.with_status(0)?;
    without_tools(&["main.c", "one.o"])?.with_status(1)?.saying("the system's linker").map(drop)
}

fn mistakes_are_errors_and_keep_the_old_output() -> Outcome {
    let scratch = two_libraries()?;
    scratch.write("local.c", "extern _Thread_local int one;\nint main(void) { return one; }")?;
    scratch.write("got.c", "__attribute__((section(\".got\"))) int main[1] = {1};")?;
    scratch.write("a.out", "old")?;
    HOST.ours(&scratch, "cc", "-c two.c")?;
    let mistakes: [(&str, &[&str]); 9] = [
        ("main.c", &["undefined reference to `one`", "main.c:1:"]),
        ("one.c", &["undefined reference to `main`"]),
        ("main.c one.c one.c", &["`one` is defined twice", "one.c:1:"]),
        ("-shared main.c -Wl,-z,defs", &["undefined reference to `one`"]),
        ("main.c -lnothing", &["cannot find the library `-lnothing`"]),
        ("local.c libone.so", &["`one` is not thread-local in `libone.so`", "local.c:1:"]),
        ("got.c", &["reserved section"]),
        ("main.c two.o", &["undefined reference to `one'", "could not link `a.out`"]),
        ("main.c one.c -Wl,--no-such-flag", &["could not link"]),
    ];
    for (arguments, messages) in mistakes {
        let ended = scratch.doir(&format!("cc {arguments}"))?.with_status(1)?;
        messages.iter().try_fold(ended, |ended, message| ended.saying(message))?;
        ensure(scratch.read("a.out")? == b"old", format!("{arguments} changed the output"))?;
    }
    Ok(())
}

fn a_damaged_library_is_no_crash() -> Outcome {
    let scratch = two_libraries()?;
    HOST.gcc(&scratch, "-shared -fPIC one.c -Wl,-soname,gnu.so,--default-symver -o gnu.so")?;
    for name in ["libone.so", "gnu.so"] {
        let sound = scratch.read(name)?;
        // The tables lie at the start of the file, and the headers of its sections at the end.
        for step in 0..30 {
            let mut bytes = sound.clone();
            let start = if step % 2 == 0 { 32 + step * 31 } else { sound.len() - 40 - step * 43 };
            bytes[start..start + 40].fill(if step % 3 == 0 { 0 } else { 0xf7 });
            scratch.write("damaged.so", bytes)?;
            let ended = scratch.doir("cc main.c damaged.so")?;
            let is_orderly = matches!(ended.status, 0 | 1) && !ended.stderr.contains("note: in");
            ended.require(|_| is_orderly, "no crash")?;
        }
    }
    Ok(())
}

fn unwinding_is_right_at_every_instruction() -> Outcome {
    let files = [
        ("steps.c", include_str!("linking/steps.c")),
        ("frames.c", include_str!("linking/frames.c")),
    ];
    let scratch = Scratch::with(&files)?;
    for level in LEVELS {
        HOST.ours(&scratch, "cc", &format!("{level} -c frames.c"))?;
        HOST.gcc(&scratch, "steps.c frames.o")?;
        HOST.prints(&scratch, "")?;
    }
    Ok(())
}

fn exceptions_pass_through_our_frames() -> Outcome {
    let middle =
        "@symbol(\"middle\")\nmiddle : (inner: *(n: i32) -> i32) -> i32 = { inner(7) + 1 }";
    let outer = r#"extern "C" int middle(int (*)(int));
        int main() { try { return middle([](int n) -> int { throw n; }); } catch (int n) { return n - 7; } }"#;
    let scratch = Scratch::with(&[("middle.doir", middle), ("outer.cc", outer)])?;
    HOST.ours(&scratch, "build", "--shared middle.doir -o middle.so")?;
    quietly(&scratch, "g++ outer.cc ./middle.so")?;
    HOST.prints(&scratch, "")
}
