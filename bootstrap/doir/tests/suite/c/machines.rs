//! The machines that C programs are compiled for, and how a program is built and run on each.

use std::path::Path;

use libtest_mimic::Failed;

use crate::process::{Ended, Scratch, compiler};
use crate::{NATIVE, riscv64};

pub const LEVELS: [&str; 2] = ["-O0", "-O2"];

/// A target whose programs are executables.
pub struct Machine {
    /// As `--target` has it.
    pub name: &'static str,
    /// The gcc for this target.
    pub judge: &'static str,
    /// What stands before an executable's path to run it here.
    pub launcher: &'static [&'static str],
    pub needs: &'static [&'static str],
}

pub const HOST: &Machine = &MACHINES[0];

pub const MACHINES: [Machine; 2] = [
    Machine { name: "x86_64", judge: "gcc", launcher: &[], needs: &[NATIVE, "gcc"] },
    Machine {
        name: "riscv64",
        judge: riscv64::GCC,
        launcher: &[riscv64::QEMU, "-L", riscv64::SYSTEM_ROOT],
        needs: riscv64::TOOLS,
    },
];

impl Machine {
    /// Runs `doir cc` for this target, with the verifiers on.
    pub fn compile(&self, scratch: &Scratch, arguments: &[&str]) -> Result<Ended, Failed> {
        let words = [&["cc", "--verify", "--target", self.name], arguments].concat();
        scratch.run_with(compiler(), words)
    }

    /// Runs `doir build` or `doir cc` for this target, which must complain of nothing.
    pub fn ours(&self, scratch: &Scratch, command: &str, arguments: &str) -> Result<(), Failed> {
        let line = format!("{command} --verify --target {} {arguments}", self.name);
        scratch.doir(&line)?.cleanly().map(drop)
    }

    /// Builds an executable with `doir cc`, and runs it.
    pub fn try_ours(&self, scratch: &Scratch, arguments: &[&str]) -> Result<Ended, Failed> {
        self.compile(scratch, &[arguments, &["-o", "ours", "-lm"]].concat())?.with_status(0)?;
        self.run(scratch, &[], "./ours")
    }

    /// Builds the executable `theirs` with gcc.
    pub fn build_theirs(&self, scratch: &Scratch, arguments: &[&str]) -> Result<(), Failed> {
        // On RISC-V, gcc calls a library for atomics of one and two bytes.
        let words = [&[self.judge, "-w"], arguments, &["-o", "theirs", "-lm", "-latomic"]].concat();
        command(scratch, &words)?.with_status(0).map(drop)
    }

    /// Builds an executable with gcc, and runs it.
    pub fn try_theirs(&self, scratch: &Scratch, arguments: &[&str]) -> Result<Ended, Failed> {
        self.build_theirs(scratch, arguments)?;
        let ended = self.run(scratch, &[], "./theirs")?;
        ended.require(|it| it.status >= 0, "gcc's build not to crash")
    }

    /// Runs an executable, by way of any `wrapper`.
    pub fn run(&self, scratch: &Scratch, wrapper: &[&str], path: &str) -> Result<Ended, Failed> {
        command(scratch, &[&["env"], wrapper, self.launcher, &[path]].concat())
    }
}

pub fn run_on_mizu(scratch: &Scratch, level: &str, path: &str) -> Result<Ended, Failed> {
    scratch.run_with(compiler(), ["run", "--verify", level, path])
}

/// Runs a program with its arguments, which may hold spaces.
pub fn command(scratch: &Scratch, words: &[&str]) -> Result<Ended, Failed> {
    scratch.run_with(words[0], &words[1..])
}

pub fn text_of(path: &Path) -> String {
    path.to_str().expect("the path is UTF-8").to_owned()
}
