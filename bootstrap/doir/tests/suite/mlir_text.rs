//! `doir mlir`: reading, printing, passes and IRDL, as MLIR's own tools and xDSL judge them.
//!
//! A file of cases has `// -----` between them. In each, a line with `// error: text` must get an
//! error with that text, and a case with no such line must be accepted.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::process::Scratch;
use crate::process::{Ended, compiler, run};
use crate::{Outcome, files_under, name_of, repository, trial, trials_of};

mod folding;

const OPT: &str = "mlir-opt-19";
const XDSL: &str = "xdsl-opt";
const GENERIC: &str = "--mlir-print-op-generic";
const LOCATIONS: &str = "--mlir-print-debuginfo";
const MONEY: &str = "--plugin examples/mlir/money.doir";
const ERROR_MARK: &str = "// error: ";
const NESTING_LIMIT: usize = 1000;

pub fn trials() -> Vec<Trial> {
    let mut trials = trials_of!(
        "mlir_text",
        &[],
        [
            errors_are_at_the_users_line,
            nesting_has_a_limit,
            the_command_line_is_checked,
            a_plugins_fault_is_its_own,
        ]
    );
    trials.extend(trials_of!(
        "mlir_text",
        &[OPT],
        [
            the_errors_are_mlirs_too,
            handwritten_text_means_the_same,
            irdl_verifies_as_mlir_does,
            mlir_takes_a_plugins_dialect,
        ]
    ));
    trials.extend(trials_of!("mlir_text", &[OPT, XDSL], [xdsl_and_doir_read_each_other]));
    trials.extend(folding::trials());
    for path in files_under("tests/mlir/dialects") {
        trials.push(trial(name_of(&path), &[OPT], move || comes_back_the_same(&path)));
    }
    for pass in ["fold", "cse", "dce"] {
        let stem = format!("tests/mlir/passes/{pass}");
        trials.push(golden(format!("{stem}.expected"), format!("--passes {pass} {stem}.mlir")));
    }
    for (name, passes) in [("optimised", "--passes fold,cse,dce"), ("lowered", "")] {
        let arguments = format!("{MONEY} {passes} examples/mlir/bill.mlir");
        trials.push(golden(format!("tests/mlir/passes/bill_{name}.expected"), arguments));
    }
    trials
}

fn tool(program: &Path, arguments: &str, input: impl AsRef<[u8]>) -> Result<Ended, Failed> {
    run(program, arguments.split_whitespace(), repository(), input.as_ref())
}

fn doir(arguments: &str, input: impl AsRef<[u8]>) -> Result<Ended, Failed> {
    tool(&compiler(), &format!("mlir {arguments}"), input)
}

fn opt(arguments: &str, input: impl AsRef<[u8]>) -> Result<Ended, Failed> {
    tool(Path::new(OPT), &format!("--allow-unregistered-dialect {arguments}"), input)
}

fn output_of(ended: Result<Ended, Failed>) -> Result<String, Failed> {
    Ok(String::from_utf8(ended?.with_status(0)?.stdout)?)
}

fn text_of(path: &str) -> std::io::Result<String> {
    fs::read_to_string(repository().join(path))
}

fn golden(name: String, arguments: String) -> Trial {
    let path = repository().join(&name);
    trial(name, &[], move || {
        let ended = doir(&arguments, "")?.with_status(0)?;
        if std::env::var_os("UPDATE_GOLDENFILES").is_some() {
            fs::write(&path, &ended.stdout)?;
        }
        ended.with_stdout(fs::read(&path)?).map(drop)
    })
}

fn comes_back_the_same(path: &Path) -> Outcome {
    let flags = format!("{GENERIC} {LOCATIONS}");
    for style in ["", "--mlir-print-local-scope", "--mlir-print-elementsattrs-with-hex-if-larger=0"]
    {
        let given = output_of(opt(&format!("{flags} {style}"), fs::read(path)?))?;
        let ours = output_of(doir("-", &given))?;
        opt(&flags, &ours)?.with_stdout(output_of(opt(&flags, &given))?)?;
        doir("-", &ours)?.with_stdout(&ours)?;
    }
    Ok(())
}

fn handwritten_text_means_the_same() -> Outcome {
    let given = text_of("tests/mlir/dialects/builtin.mlir")?;
    let ours = output_of(doir("-", &given))?;
    opt(GENERIC, ours)?.with_stdout(output_of(opt(GENERIC, given))?).map(drop)
}

fn xdsl_and_doir_read_each_other() -> Outcome {
    let given = output_of(opt(GENERIC, text_of("tests/mlir/xdsl.mlir")?))?;
    let flags = "--allow-unregistered-dialect --print-op-generic";
    let theirs = output_of(tool(Path::new(XDSL), flags, output_of(doir("-", &given))?))?;
    opt(GENERIC, output_of(doir("-", theirs))?)?.with_stdout(given).map(drop)
}

/// Runs `check` on each case of a file, with the line and text of its error.
fn each_case(path: &str, check: impl Fn(&str, Option<(usize, &str)>) -> Outcome) -> Outcome {
    text_of(path)?.split("// -----\n").try_for_each(|case| {
        let mut lines = case.lines().zip(1..);
        let error = lines.find_map(|(text, line)| Some((line, text.split_once(ERROR_MARK)?.1)));
        check(case, error).map_err(|why| format!("{case}\n{}", why.message().unwrap_or("")).into())
    })
}

fn we_judge(path: &str, flags: &str) -> Outcome {
    each_case(path, |case, error| {
        let ended = doir(&format!("--message-format json {flags} -"), case)?;
        let Some((line, text)) = error else { return ended.with_status(0).map(drop) };
        let ended = ended.with_status(1)?.with_stdout("")?.saying(text)?;
        let ended = ended.saying(&format!("\"line\":{line},"))?;
        ended.require(|it| it.stderr.lines().count() == 1, "one error").map(drop)
    })
}

fn mlir_judges(path: &str, flags: &str) -> Outcome {
    each_case(path, |case, error| {
        let is_wrong = error.is_some_and(|(_, text)| text != GENERIC);
        opt(flags, case)?.require(|it| (it.status != 0) == is_wrong, "the same verdict").map(drop)
    })
}

fn errors_are_at_the_users_line() -> Outcome {
    we_judge("tests/mlir/errors/errors.mlir", "")?;
    we_judge("tests/mlir/errors/overlooked.mlir", "")
}

fn the_errors_are_mlirs_too() -> Outcome {
    mlir_judges("tests/mlir/errors/errors.mlir", "")
}

/// Both verifiers must agree with a file of cases, given this IRDL.
fn both_judge(path: &str, definition: &str) -> Outcome {
    let scratch = Scratch::with(&[("dialect.mlir", definition)])?;
    let flags = format!("--irdl-file {}", scratch.path("dialect.mlir").display());
    we_judge(path, &flags)?;
    mlir_judges(path, &flags)
}

fn irdl_verifies_as_mlir_does() -> Outcome {
    let definition = output_of(opt(GENERIC, text_of("tests/mlir/irdl/geometry.mlir")?))?;
    both_judge("tests/mlir/irdl/uses.mlir", &definition)?;
    let rewritten = output_of(doir("--irdl - --write-irdl geometry", definition))?;
    both_judge("tests/mlir/irdl/uses.mlir", &rewritten)
}

fn mlir_takes_a_plugins_dialect() -> Outcome {
    we_judge("tests/mlir/irdl/money.mlir", MONEY)?;
    let definition = output_of(doir(&format!("{MONEY} --write-irdl money"), ""))?;
    both_judge("tests/mlir/irdl/money.mlir", &definition)
}

fn nesting_has_a_limit() -> Outcome {
    let nests = [
        ("", "\"a.b\"() ({", "", "}) : () -> ()", ""),
        ("#a = ", "[", "", "]", ""),
        ("#a = ", "{a = ", "1", "}", ""),
        ("!a = ", "tuple<", "", ">", ""),
        ("!a = ", "(", "i1", ") -> i1", ""),
        ("#a = #b.c", "<", "", ">", ""),
        ("#a = loc(", "\"a\"(", "unknown", ")", ")"),
        ("#a = affine_map<() -> (", "(", "1", ")", ")>"),
    ];
    for (before, open, middle, close, after) in nests {
        let text =
            |depth| [before, &open.repeat(depth), middle, &close.repeat(depth), after].concat();
        doir("--passes fold,cse,dce -", text(NESTING_LIMIT - 2))?.with_status(0)?;
        doir("-", text(100 * NESTING_LIMIT))?.with_status(1)?.saying("nested more than 1000")?;
    }
    // Written out, the last of these would be longer than any memory.
    let doubling = |count| (1..count).map(|n| format!("!t{n} = tuple<!t{0}, !t{0}>\n", n - 1));
    let text = |count| String::from("!t0 = i1\n") + &doubling(count).collect::<String>();
    doir("-", text(NESTING_LIMIT))?.with_status(0)?;
    doir("-", text(NESTING_LIMIT + 2))?.with_status(1)?.saying("nested more than 1000").map(drop)
}

fn the_command_line_is_checked() -> Outcome {
    let scratch = Scratch::with(&[("a.mlir", "\"a.b\"() : () -> ()"), ("bad.mlir", "a.b")])?;
    scratch.doir("mlir a.mlir -o out.mlir")?.with_status(0)?.with_stdout("")?;
    scratch.doir("mlir bad.mlir -o out.mlir")?.with_status(1)?;
    scratch.doir("mlir a.mlir")?.with_stdout(scratch.read("out.mlir")?)?;
    scratch.doir("mlir missing.mlir")?.with_status(1)?;
    scratch.doir("mlir --irdl a.mlir a.mlir")?.with_status(1)?.saying("no `irdl.dialect`")?;
    scratch.doir("mlir a.mlir -o a.mlir")?.with_status(2)?.saying("would overwrite")?;
    scratch.doir("mlir --passes fold,licm a.mlir")?.with_status(2)?.saying("fold cse dce")?;
    scratch.doir("mlir --write-irdl toy")?.with_status(2)?.saying("the dialect `toy`")?;
    scratch.doir("mlir")?.with_status(2)?.saying("needs a file")?;
    doir("-", b"ML\xefR\x01")?.with_status(1)?.saying(GENERIC).map(drop)
}

fn a_plugins_fault_is_its_own() -> Outcome {
    let plugin = r#"
        mlir := import("compiler/mlir")
        export register : (context: *import("compiler/driver").Context) = {
            signature := mlir.Signature(results = [mlir.anything()])
            mlir.add_dialect("a").add_operation("b", [], signature, &fold)
            mlir.add_pass("trap", &trap)
            mlir.add_pass("erase", &erase)
        }
        fold : (result: mlir.Value) -> mlir.Folded = { panic("in a fold") }
        trap : (module: mlir.Operation) = { panic("in a pass") }
        erase : (module: mlir.Operation) = { module.regions()[0].entry().first().erase() }
    "#;
    let input = "%0 = \"a.b\"() : () -> i1\n\"c.d\"(%0) : (i1) -> ()";
    let scratch = Scratch::with(&[("plugin.doir", plugin), ("a.mlir", input)])?;
    for (pass, text) in [("fold", "in a fold"), ("trap", "in a pass"), ("erase", "been erased")] {
        let ended = scratch.doir(&format!("mlir --plugin plugin.doir --passes {pass} a.mlir"))?;
        ended.with_status(1)?.saying(text)?;
    }
    Ok(())
}
