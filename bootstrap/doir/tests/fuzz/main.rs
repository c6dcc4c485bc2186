//! Gives the compiler damaged versions of the repository's tests and examples.
//!
//! Each must be compiled or refused in an orderly way (see `sandbox`). None is ever run, except for
//! its compile-time code, which has no permissions. With no settings this is a short, fixed run.
//!
//! | variable | meaning |
//! | --- | --- |
//! | `FUZZ_MINUTES` | how long to go on; the public test suites then join the corpus, if present |
//! | `FUZZ_SEED` | the seed; a timed run takes one from the clock by default |
//! | `FUZZ_TARGET` | names from `targets`, separated by commas; all by default |
//! | `FUZZ_REPLAY` | tries only the saved failures, and removes those that now pass |
//! | `FUZZ_COMPILER` | the compiler to test, if not `build/bin/doir` |

mod corpus;
mod findings;
mod loaders;
mod mutate;
#[path = "../suite/random.rs"]
mod random;
mod sandbox;
mod targets;
mod templates;
mod tokens;
mod vocabulary;

use std::path::Path;
use std::process::ExitCode;
use std::time::{Duration, Instant, SystemTime};

use crate::corpus::Sample;
use crate::findings::Findings;
use crate::mutate::{Form, Mutator};
use crate::random::Random;
use crate::targets::{TARGETS, Target};

/// The fixed run tries this many inputs for each unit of a target's share.
const INPUTS_PER_SHARE: usize = 6;
/// It goes on until a mutant is accepted, but not past this many.
const MOST_INPUTS: usize = 500;
const PROGRESS_INTERVAL: Duration = Duration::from_secs(600);

fn main() -> ExitCode {
    if let [_, flag, format, path] = &Vec::from_iter(std::env::args())[..]
        && flag == loaders::FLAG
    {
        return loaders::load(format, Path::new(path));
    }
    let mut findings = Findings::default();
    if setting("FUZZ_REPLAY").is_some() {
        findings.replay();
    } else {
        fuzz(&mut findings);
    }
    findings.conclude()
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().nth(2).expect("the crate is two folders deep")
}

fn setting(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn fuzz(findings: &mut Findings) {
    let minutes = setting("FUZZ_MINUTES").map(|it| it.parse().expect("the minutes are a number"));
    let clock = || SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    let seed = setting("FUZZ_SEED").map(|it| it.parse().expect("the seed is a whole number"));
    let seed = seed.unwrap_or_else(|| minutes.map_or(0, |_: f64| clock()));
    println!("fuzzing with the seed {seed}");
    let start_campaign = |target| Campaign::new(target, seed, minutes.is_some());
    let mut campaigns = Vec::from_iter(chosen_targets().into_iter().map(start_campaign));
    let start = Instant::now();
    match minutes {
        Some(minutes) => run_for(Duration::from_secs_f64(minutes * 60.0), &mut campaigns, findings),
        None => campaigns.iter_mut().for_each(|campaign| campaign.run_briefly(findings)),
    }
    print_figures(&campaigns, start.elapsed());
}

fn chosen_targets() -> Vec<&'static Target> {
    let Some(names) = setting("FUZZ_TARGET") else { return TARGETS.iter().collect() };
    names.split(',').map(targets::named).collect()
}

/// Gives each target its share of the time.
fn run_for(duration: Duration, campaigns: &mut [Campaign], findings: &mut Findings) {
    let (start, mut next_report) = (Instant::now(), PROGRESS_INTERVAL);
    while start.elapsed() < duration {
        if start.elapsed() >= next_report {
            print_figures(campaigns, start.elapsed());
            next_report += PROGRESS_INTERVAL;
        }
        let behind = campaigns.iter_mut().min_by_key(|it| it.time / it.target.share);
        behind.expect("there is a target").step(findings);
    }
}

fn print_figures(campaigns: &[Campaign], time: Duration) {
    println!("after {:.1} minutes:", time.as_secs_f64() / 60.0);
    for Campaign { target, inputs, accepted, .. } in campaigns {
        println!("{:>10} {inputs:>7} inputs {accepted:>7} accepted", target.name);
    }
}

/// The fuzzing of one target. Its inputs depend on the seed, and not on the other targets.
struct Campaign {
    target: &'static Target,
    samples: Vec<Sample>,
    mutator: Mutator,
    random: Random,
    /// The last mutant, if it was accepted. Going on from it gives valid inputs with many changes.
    survivor: Option<Sample>,
    inputs: usize,
    accepted: usize,
    time: Duration,
}

impl Campaign {
    fn new(target: &'static Target, seed: u64, is_long: bool) -> Campaign {
        let samples = (target.corpus)(is_long);
        let mutator = Mutator::new(&target.form, &samples);
        let random = Random(Random(seed ^ findings::hash(target.name)).bits());
        let (inputs, accepted, time) = Default::default();
        Campaign { target, samples, mutator, random, survivor: None, inputs, accepted, time }
    }

    fn run_briefly(&mut self, findings: &mut Findings) {
        let count = INPUTS_PER_SHARE * self.target.share as usize;
        while self.inputs < count || self.accepted == 0 && self.inputs < MOST_INPUTS {
            self.step(findings);
        }
        let name = self.target.name;
        assert!(self.accepted > 0, "no mutant got through `{name}`, so it tests too little");
        // What is refused of a grown program is pruned, and the rest is accepted.
        let has_refused = self.accepted < self.inputs || matches!(self.target.form, Form::Grown(_));
        assert!(has_refused, "`{name}` refused no mutant, so it tests too little");
    }

    fn step(&mut self, findings: &mut Findings) {
        let start = Instant::now();
        let survivor = self.survivor.take().filter(|_| !self.random.one_in(3));
        let mut mutant =
            survivor.unwrap_or_else(|| self.samples[self.random.below(self.samples.len())].clone());
        mutant.bytes = self.mutator.mutate(&mutant.bytes, &mut self.random);
        self.inputs += 1;
        match self.target.try_out(&mut mutant) {
            Ok(false) => {}
            Ok(true) => (self.accepted, self.survivor) = (self.accepted + 1, Some(mutant)),
            Err(failure) => return findings.add(self.target, mutant, failure),
        }
        self.time += start.elapsed();
    }
}
