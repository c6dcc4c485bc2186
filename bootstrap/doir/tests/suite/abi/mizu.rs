//! The same generated functions on Mizu, whose side calls a library that gcc has built.
//!
//! The system's loader cannot see a Mizu program's symbols, so the library reaches ours as
//! callbacks: it defines each of their names as a jump through a table that our `main` fills.

use std::path::Path;

use libtest_mimic::Failed;

use super::BATCH_SIZE;
use super::programs::{C, Doir, side};
use super::signatures::Batch;
use crate::process::Scratch;
use crate::{Outcome, mlir_compiling};

const BRIDGE: &str = r#"
#include <stdio.h>
__attribute__((used)) static void *callbacks[1000];
static int failures;
void theirs_calls(void);
void set_callback(long index, void *function) { callbacks[index] = function; }
void wrong(const char *place) { failures++; fprintf(stderr, "%s\n", place); }
int finish(void) { theirs_calls(); puts("done"); return failures != 0; }
#define CALLBACK(n) asm(".text; .globl ours_" #n "; ours_" #n ": jmp *callbacks+8*" #n "(%rip)");
"#;

const C_MAIN: &str = "void set_callback(long, void *); int finish(void);
    int main(void) { SET ours_calls(); return finish(); }\n";
const DOIR_MAIN: &str = "@extern\nset_callback : (index: i64, function: *void)
    @extern\nfinish : () -> i32
    main : () -> i32 = { SET ours_calls(); return finish() }\n";

/// A folder with gcc's library and our program, and the name of the program.
fn prepare(language: &str, batch: Batch) -> Result<(Scratch, String), Failed> {
    let (ours, main) = match language {
        "c" => (side::<C>(&batch, "ours", "theirs"), C_MAIN),
        _ => (side::<Doir>(&batch, "ours", "theirs"), DOIR_MAIN),
    };
    let each = |line: fn(usize) -> String| String::from_iter((0..BATCH_SIZE).map(line));
    let ours = ours + &main.replace("SET", &each(|n| format!("set_callback({n}, &ours_{n});\n")));
    let bridge = BRIDGE.to_owned() + &each(|n| format!("CALLBACK({n})\n"));
    let (source, theirs) = (format!("ours.{language}"), side::<C>(&batch, "theirs", "ours"));
    let scratch = Scratch::with(&[(&source, &ours), ("theirs.c", &theirs), ("bridge.c", &bridge)])?;
    let arguments = "-shared -fPIC -O1 -w -Wno-psabi theirs.c bridge.c -o libtheirs.so";
    scratch.run(Path::new("gcc"), arguments)?.with_status(0)?;
    Ok((scratch, source))
}

/// MLIR's runner hides a program's symbols too. That target refuses over-aligned variadics.
pub fn check_as_mlir(language: &str, seed: u64) -> Outcome {
    let batch = Batch::new(seed, BATCH_SIZE, language == "c").fix_over_aligned();
    let (scratch, source) = prepare(language, batch)?;
    scratch.doir(&format!("build {source} -O2 --target mlir -o ours.mlir"))?.with_status(0)?;
    let flags = ["--shared-libs=./libtheirs.so"];
    let ended = mlir_compiling::run_ours(&scratch, &flags, &scratch.path(""), b"")?;
    ended.with_status(0)?.with_stdout("done\n").map(drop)
}

pub fn check(language: &str, seed: u64) -> Outcome {
    let (scratch, source) = prepare(language, Batch::new(seed, BATCH_SIZE, language == "c"))?;
    for flags in ["--engine jit -O0", "--engine jit -O2", "--engine interpreter -O2"] {
        let ended = scratch.doir(&format!("run {source} --verify -L . -l theirs {flags}"))?;
        ended.with_status(0)?.with_stdout("done\n")?;
    }
    Ok(())
}
