//! The library behind C's wide integers and floats, with the C compiler and its library as judges.

use std::path::Path;

use libtest_mimic::Trial;

use crate::process::{self, Scratch, compiler};
use crate::{NATIVE, Outcome, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of!("numbers", &[NATIVE, "gcc"], [wide_numbers_agree_with_gcc])
}

fn wide_numbers_agree_with_gcc() -> Outcome {
    let scratch = Scratch::with(&[
        ("judge.c", include_str!("numbers/judge.c")),
        ("checker.doir", include_str!("numbers/checker.doir")),
    ])?;
    scratch.run(Path::new("gcc"), "judge.c -o judge -lm")?.with_status(0)?;
    let cases = scratch.run(&scratch.path("judge"), "2000")?.with_status(0)?.stdout;
    let verdict = format!("{} agree\n", cases.iter().filter(|&&byte| byte == b'\n').count());

    scratch.doir("build -O2 checker.doir -o checker")?.with_status(0)?;
    let native = (scratch.path("checker"), &[][..]);
    for (program, arguments) in [native, (compiler(), &["run", "checker.doir"])] {
        let ended = process::run(&program, arguments, &scratch.path(""), &cases)?;
        ended.with_status(0)?.with_stdout(&verdict)?;
    }
    Ok(())
}
