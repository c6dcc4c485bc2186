//! The limits in `docs/limits.md`, with their figures taken from that page, and inputs that would
//! run away if their cost did not grow in step. All run under a cap on memory and processor time.

mod rows;
mod shapes;

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};

use self::rows::{Check, ROWS};
use crate::process::{self, Ended, Scratch, compiler};
use crate::{Outcome, ensure, repository, trial, trials_of};

/// What the page says that the compiler needs, in the KiB of `ulimit -v`.
const LEAST_SPACE: u32 = 2_000_000;
/// Enough for the inputs at the limits.
const AMPLE_SPACE: u32 = 6_000_000;
const MOST_SECONDS: u32 = 20;

pub fn trials() -> Vec<Trial> {
    let rows = ROWS.iter().map(|(what, check)| {
        trial(format!("limits/{what}"), &[], move || check_row(&figure_of(what)?, check))
    });
    let shapes = shapes::SHAPES.iter().map(|&(name, command, text)| {
        let build = move || compile(command, &text(), AMPLE_SPACE)?.with_status(0).map(drop);
        trial(format!("limits/in_step/{name}"), &[], build)
    });
    let others = trials_of!(
        "limits",
        &[],
        [
            each_row_is_tested,
            everything_works_in_little_address_space,
            running_out_of_address_space_is_an_error,
            many_errors_on_a_long_line_are_cheap,
        ]
    );
    rows.chain(shapes).chain(others).collect()
}

/// A limit as the page writes it, and as a number.
struct Figure {
    text: String,
    value: usize,
}

/// The rows of the page's table: "language: what", and the limit.
fn page() -> Result<Vec<(String, String)>, Failed> {
    let text = fs::read_to_string(repository().join("docs/limits.md"))?;
    let rows = text.lines().filter_map(|line| match Vec::from_iter(line.split('|'))[..] {
        ["", input, what, limit, ""] => {
            Some((format!("{}: {}", input.trim(), what.trim()), limit.trim().into()))
        }
        _ => None,
    });
    Ok(rows.skip(2).collect())
}

fn figure_of(start: &str) -> Result<Figure, Failed> {
    let row = page()?.into_iter().find(|(what, _)| what.starts_with(start));
    let (_, text) = row.ok_or("the page has no such row")?;
    let (digits, unit) = text.split_once(' ').unwrap_or((&text, ""));
    let shift = ["", "KiB", "MiB", "GiB"].iter().position(|it| *it == unit).ok_or("a unit")? * 10;
    Ok(Figure { value: digits.replace(',', "").parse::<usize>()? << shift, text })
}

fn each_row_is_tested() -> Outcome {
    page()?.iter().try_for_each(|(what, _)| {
        ensure(ROWS.iter().any(|(start, _)| what.starts_with(start)), format!("no test of {what}"))
    })
}

fn check_row(figure: &Figure, check: &Check) -> Outcome {
    match *check {
        Check::Around(command, text) => {
            let margin = (figure.value / 100).max(4);
            compile(command, &text(figure.value - margin), AMPLE_SPACE)?.with_status(0)?;
            is_refused(figure, command, &text(figure.value + margin))
        }
        Check::Past(command, text) => is_refused(figure, command, &text(figure.value)),
        Check::Shown(command, line) => {
            let ended = compile(command, &numbered(10 * figure.value, line), AMPLE_SPACE)?;
            let count = |ended: &Ended| ended.stderr.matches("─[ ").count() == figure.value;
            ended.with_status(1)?.require(count, &format!("{} errors", figure.text)).map(drop)
        }
        Check::Constant(path, name) => {
            let value = constant(path, name).ok_or("the constant cannot be read")?;
            ensure(value == figure.value, format!("`{name}` is {value}"))
        }
    }
}

fn is_refused(figure: &Figure, command: &str, text: &str) -> Outcome {
    let names_it = |ended: &Ended| {
        [&figure.text, &figure.value.to_string()].iter().any(|it| ended.stderr.contains(*it))
    };
    let ended = compile(command, text, AMPLE_SPACE)?.with_status(1)?;
    let place = if text.is_empty() { "/dev/zero" } else { "─[ a." };
    ended.require(names_it, "the limit to be named")?.saying(place).map(drop)
}

/// The value of `name`, which a source file declares as a number or a shift.
fn constant(path: &str, name: &str) -> Option<usize> {
    let text = fs::read_to_string(repository().join(path)).ok()?;
    let line = text.lines().find(|line| line.contains(name) && line.contains(" = "))?;
    let value = line.split_once(" = ")?.1.replace(['_', ';'], "");
    let (base, shift) = value.split_once(" << ").unwrap_or((&value, "0"));
    Some(base.parse::<usize>().ok()? << shift.parse::<u32>().ok()?)
}

/// Runs a command on a text, which is saved under the command's first name that starts with `a.`.
fn compile(command: &str, text: &str, space: u32) -> Result<Ended, Failed> {
    let name = command.split(' ').find(|word| word.starts_with("a.")).unwrap_or("a.doir");
    let scratch = Scratch::with(&[(name, text)])?;
    std::os::unix::fs::symlink(repository().join("examples"), scratch.path("examples"))?;
    let script = format!("ulimit -v {space} && ulimit -t {MOST_SECONDS} && exec \"$@\"");
    let compiler = compiler();
    let start = ["-c", &script, "sh", compiler.to_str().ok_or("the path is not text")?];
    let arguments = start.into_iter().chain(command.split(' '));
    process::run(Path::new("sh"), arguments, &scratch.path(""), b"")
}

/// `count` copies of a text, in which `$` is the copy's number and `$+` the next one's.
fn numbered(count: usize, text: &str) -> String {
    let copy = |i: usize| text.replace("$+", &(i + 1).to_string()).replace('$', &i.to_string());
    (0..count).map(copy).collect()
}

/// `count` levels of a text's second and fourth parts, which `|` divides it into, around its third.
fn nested(count: usize, text: &str) -> String {
    let repeats = [1, count, 1, count, 1];
    text.split('|').zip(repeats).map(|(part, times)| part.repeat(times)).collect()
}

fn everything_works_in_little_address_space() -> Outcome {
    let sum = numbered(20_000, "sum += table[$ % 100]\n");
    let doir = format!(
        "table := {{ var all : [100]i64; for &item in all {{ item.* = 1 }}; all }}
         main : () = {{ var sum := 0\n{sum}import(\"std/io\").print(\"{{}}\\n\", sum) }}"
    );
    let c = "#include <stdio.h>\nint main(void) { printf(\"%d\\n\", 20000); }";
    let lox = "run --plugin examples/lox/lox.doir a.lox";
    // The second run of a plugin comes from its cache.
    let runs = [
        ("run a.doir", &*doir),
        ("run --engine interpreter a.doir", &doir),
        ("run -O2 a.c", c),
        (lox, "print 20000;"),
        (lox, "print 20000;"),
    ];
    runs.into_iter().try_for_each(|(command, text)| {
        compile(command, text, LEAST_SPACE)?.with_status(0)?.with_stdout("20000\n").map(drop)
    })
}

fn running_out_of_address_space_is_an_error() -> Outcome {
    let in_parser = nested(20_000_000, "x := [|1,|1||]");
    let in_store = nested(5, "f : () = { |comptime for i in 0..99 { |f()| }|}");
    let in_heap = "x := import(\"std/mem\").allocate(u8, 3 << 30).len";
    for (text, space) in
        [(&*in_parser, LEAST_SPACE), (&in_store, 1_500_000), (in_heap, LEAST_SPACE)]
    {
        compile("check a.doir", text, space)?.with_status(1)?.saying("memory")?;
    }
    Ok(())
}

fn many_errors_on_a_long_line_are_cheap() -> Outcome {
    let names = numbered(20_000, "known$ := 1\n");
    let line = numbered(300_000, "_ := unknown$; /* é........ */ ");
    compile("check a.doir", &format!("{names}f : () = {{ {line} }}"), LEAST_SPACE)?
        .with_status(1)?
        .saying("of 300000 errors are shown")?
        .require(|ended| ended.stderr.len() < 100_000, "a short report")
        .map(drop)
}
