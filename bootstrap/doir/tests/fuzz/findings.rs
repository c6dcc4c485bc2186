//! Groups failures, shrinks the first of each group, and keeps it in a folder under `build/fuzz`.

use std::collections::BTreeMap;
use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::{Duration, Instant};

use crate::corpus::Sample;
use crate::mutate::Form;
use crate::repository;
use crate::sandbox::{Failure, Sandbox, lay_out};
use crate::targets::{self, Target};
use crate::tokens::{self, Shape, Token};

const FOLDER: &str = "build/fuzz";
const SHRINKING_TIME: Duration = Duration::from_secs(30);
/// What is removed in each round, and how many at a time.
const SHRINKING_STEPS: [(Shape, usize); 5] = [
    (Shape::Statement, 16),
    (Shape::Statement, 4),
    (Shape::Statement, 1),
    (Shape::Statement, 1),
    (Shape::Phrase, 1),
];
/// The files that a failure's folder has beside the shrunk mutant.
const REPORT: &str = "report";
const UNSHRUNK: &str = "unshrunk";
const ORIGIN: &str = "origin";

pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

/// How often each group has been met.
#[derive(Default)]
pub struct Findings(BTreeMap<String, usize>);

impl Findings {
    pub fn add(&mut self, target: &Target, mutant: Sample, failure: Failure) {
        let name = format!("{}-{:04x}", target.name, hash(&failure.group) as u16);
        let folder = repository().join(FOLDER).join(&name);
        if self.count(&name, &failure) > 1 || folder.exists() {
            return;
        }
        let mut shrunk = shrink(target, mutant.clone(), &failure);
        let Failure { command, stderr, .. } = target.try_out(&mut shrunk).err().unwrap_or(failure);
        let origin = mutant.folder.unwrap_or_default().display().to_string();
        fs::create_dir_all(&folder).expect("the build folder can be written");
        lay_out(&folder, target.file, &shrunk);
        let report = format!("{command}\n{stderr}");
        for (name, bytes) in
            [(UNSHRUNK, mutant.bytes), (ORIGIN, origin.into()), (REPORT, report.into())]
        {
            fs::write(folder.join(name), bytes).expect("the build folder can be written");
        }
    }

    fn count(&mut self, name: &str, failure: &Failure) -> usize {
        let line = format!("{FOLDER}/{name}: {}", failure.group);
        let count = self.0.entry(line.clone()).or_default();
        *count += 1;
        if *count == 1 {
            println!("failed: {line}");
        }
        *count
    }

    /// Tries each saved failure again, both shrunk and as it was found.
    pub fn replay(&mut self) {
        for entry in fs::read_dir(repository().join(FOLDER)).into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name().to_string_lossy().into_owned(), entry.path());
            let target = targets::named(name.split('-').next().unwrap_or_default());
            let folder = fs::read_to_string(path.join(ORIGIN)).ok().map(PathBuf::from);
            let failed = [target.file, UNSHRUNK].into_iter().find_map(|file| {
                let mut sample =
                    Sample { bytes: fs::read(path.join(file)).ok()?, folder: folder.clone() };
                target.try_out(&mut sample).err().map(|failure| (sample, failure))
            });
            fs::remove_dir_all(&path).expect("the build folder can be written");
            failed.into_iter().for_each(|(sample, failure)| self.add(target, sample, failure));
        }
    }

    pub fn conclude(self) -> ExitCode {
        self.0.iter().for_each(|(line, count)| println!("{count:>5} x {line}"));
        println!("{} failures", self.0.values().sum::<usize>());
        if self.0.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
    }
}

/// Removes statements, and then smaller parts, for as long as the failure stays in its group.
fn shrink(target: &Target, mut sample: Sample, failure: &Failure) -> Sample {
    if matches!(target.form, Form::Binary(_)) {
        return sample;
    }
    let is_direct = failure.command.split(' ').any(|word| word == target.file);
    let still_fails = |sample: &Sample| {
        let run_alone = || Sandbox::with(target.file, sample).doir(&failure.command).err();
        let again =
            is_direct.then(run_alone).unwrap_or_else(|| target.try_out(&mut sample.clone()).err());
        again.is_some_and(|again| again.group == failure.group)
    };
    let (start, mut tokens) = (Instant::now(), tokens::split(&sample.bytes));
    tokens.dedup_by(|second, first| first.text == b"\n" && second.text == b"\n");
    let mut adopt = |tokens: &[Token]| {
        let smaller = Sample { bytes: tokens::join(tokens), folder: sample.folder.clone() };
        let is_adopted = start.elapsed() < SHRINKING_TIME && still_fails(&smaller);
        is_adopted.then(|| sample = smaller).is_some()
    };
    for (shape, count) in SHRINKING_STEPS {
        let mut at = 0;
        while at < tokens.len() {
            let next = |end, _| Some(tokens::subtree(&tokens, end, shape)?.end);
            let end = (0..count).try_fold(at, next);
            let rest = end.map(|end| [&tokens[..at], &tokens[end..]].concat());
            match rest.filter(|rest| adopt(rest)) {
                Some(rest) => tokens = rest,
                None => at = end.filter(|_| count > 1).unwrap_or(at + 1),
            }
        }
    }
    sample
}
