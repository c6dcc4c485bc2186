//! A trial for each program in the manual.
//!
//! A `doir` block that declares `main` is built and run. If an `output` block follows it directly,
//! the program must print exactly that.

use std::fs;

use libtest_mimic::Trial;

use crate::process::Scratch;
use crate::{NATIVE, Outcome, files_under, name_of, repository, trial};

const FENCE: &str = "```";

pub struct Block {
    pub language: String,
    line: usize,
    pub text: String,
    /// Whether only blank lines lie between it and the block before.
    is_adjacent: bool,
}

pub fn trials() -> Vec<Trial> {
    let mut pages = files_under("docs");
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages.push(repository().join("README.md"));
    let mut trials = Vec::new();
    for page in pages {
        let text = match fs::read_to_string(&page) {
            Ok(text) => text,
            Err(error) => {
                trials.push(Trial::test(name_of(&page), || Err(error.into())));
                continue;
            }
        };
        let mut blocks = blocks_of(&text).into_iter().peekable();
        while let Some(block) = blocks.next() {
            if block.language == "doir" && block.text.contains("main :") {
                let output = blocks.next_if(|next| next.language == "output" && next.is_adjacent);
                let name = format!("{}:{}", name_of(&page), block.line);
                trials.push(trial(name, &[NATIVE], move || check(&block.text, output)));
            }
        }
    }
    trials
}

pub fn blocks_of(page: &str) -> Vec<Block> {
    let (mut blocks, mut is_adjacent) = (Vec::new(), false);
    let mut lines = page.lines().zip(1..);
    while let Some((text, line)) = lines.next() {
        let Some(language) = text.strip_prefix(FENCE) else {
            is_adjacent &= text.trim().is_empty();
            continue;
        };
        let body = lines.by_ref().take_while(|(text, _)| !text.starts_with(FENCE));
        let text = body.flat_map(|(text, _)| [text, "\n"]).collect();
        blocks.push(Block { language: language.into(), line, text, is_adjacent });
        is_adjacent = true;
    }
    blocks
}

fn check(program: &str, output: Option<Block>) -> Outcome {
    let scratch = Scratch::with(&[("example.doir", program)])?;
    scratch.doir("build --verify example.doir")?.with_status(0)?;
    let ended = scratch.run(&scratch.path("example"), "")?.with_status(0)?;
    output.map_or(Ok(()), |output| ended.with_stdout(output.text).map(drop))
}
