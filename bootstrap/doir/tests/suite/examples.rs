//! The compiler interfaces in `examples/extensions`, with cc, Python and Graphviz as judges.

use std::fs;
use std::path::Path;

use libtest_mimic::{Failed, Trial};

use crate::process::{Ended, Scratch, compiler};
use crate::{NATIVE, Outcome, ensure, repository, trials_of};

const STRICT_C: &str = "-std=c11 -pedantic -Wall -Wextra -Werror";

pub fn trials() -> Vec<Trial> {
    let trials = [
        trials_of!("examples", &[NATIVE, "cc"], [c_calls_doir_through_the_header]),
        trials_of!(
            "examples",
            &["cc", "python3"],
            [python_calls_c_through_the_bindings, odd_types_and_comments_survive_in_bindings]
        ),
        trials_of!("examples", &["dot"], [graphviz_reads_the_calls, graphviz_shows_names_as_text]),
    ];
    trials.into_iter().flatten().collect()
}

/// A folder in which one of the interfaces has made `output` from `source`, kept as `input.doir`.
fn made_by(interface: &str, source: &str, output: &str) -> Result<Scratch, Failed> {
    let scratch = Scratch::with(&[("input.doir", source)])?;
    let path = repository().join("examples/extensions").join(interface);
    let path = path.to_str().ok_or("the repository's path is not UTF-8")?;
    let arguments = ["build", "--verify", "--interface", path, "input.doir", "-o", output];
    scratch.run_with(compiler(), arguments)?.with_status(0)?;
    Ok(scratch)
}

fn geometry_bindings() -> Result<Scratch, Failed> {
    let source = fs::read_to_string(repository().join("examples/geometry.doir"))?;
    made_by("bindings.doir", &source, "geometry.h")
}

/// Runs a tool, which must complain of nothing.
fn judge(scratch: &Scratch, tool: &str, arguments: &str) -> Result<Ended, Failed> {
    scratch.run(Path::new(tool), arguments)?.cleanly()
}

fn c_calls_doir_through_the_header() -> Outcome {
    let scratch = geometry_bindings()?;
    scratch.write("caller.c", include_str!("geometry/caller.c"))?;
    judge(&scratch, "cc", &format!("{STRICT_C} -shared -fPIC caller.c -o libcaller.so"))?;
    let program = r#"
        geometry := import("./input")
        @extern(library = "./libcaller.so")
        check_geometry : () -> i32
        main : () -> i32 = { return check_geometry() }"#;
    scratch.write("program.doir", program)?;
    scratch.doir("build program.doir -o program")?.with_status(0)?;
    scratch.run(&scratch.path("program"), "")?.with_status(5)?;
    Ok(())
}

fn python_calls_c_through_the_bindings() -> Outcome {
    let scratch = geometry_bindings()?;
    scratch.write("twin.c", include_str!("geometry/twin.c"))?;
    scratch.write("caller.py", include_str!("geometry/caller.py"))?;
    judge(&scratch, "cc", &format!("{STRICT_C} -shared -fPIC twin.c -o libtwin.so"))?;
    let expected = "2.0 1.0 True\n2.25 10.0\n3 A place on the plane.\n";
    judge(&scratch, "python3", "caller.py")?.with_stdout(expected)?;
    Ok(())
}

fn odd_types_and_comments_survive_in_bindings() -> Outcome {
    let lines = [r#"*/ oops /*/ """ é *\"#, "/ oops *??/", r"/ \n \"];
    let source = format!(
        r#"
        /// {}
        Ring : type = {{ from : Id; grid : *[2][3]Word; link : *Link; names : []str; raw : *void }}
        Link : type = {{ ring : Ring; handlers : [2]*(sign: Sign) -> *Ring }}
        Word := union {{ whole : u64; parts : [2]f32 }}
        Id := distinct(u16)
        Sign := enum(i8) {{ minus = -1, plus = 1 }}
        @symbol
        visit : (int: *Ring, %"a b": f32, name: str) = {{}}"#,
        lines.join("\n/// ")
    );
    let scratch = made_by("bindings.doir", &source, "odd.h")?;
    scratch.write("user.c", "#include \"odd.h\"\n_Static_assert(Sign_minus == -1, \"\");\n")?;
    judge(&scratch, "cc", &format!("{STRICT_C} -Wno-trigraphs -fsyntax-only user.c"))?;
    scratch
        .write("user.py", "import odd, sys\nsys.stdout.buffer.write(odd.Ring.__doc__.encode())")?;
    judge(&scratch, "python3", "user.py")?.with_stdout(lines.join("\n"))?;
    Ok(())
}

fn graphviz_reads_the_calls() -> Outcome {
    let source = "
        is_even : (n: u32) -> bool = { return n == 0 || is_odd(n - 1) }
        is_odd : (n: u32) -> bool = { return n != 0 && is_even(n - 1) }
        alone : () = {}
        main : () = { for n in 0..3 { assert(is_even(u32(n)) != is_even(u32(n) + 1)) } }";
    let scratch = made_by("call_graph.doir", source, "calls.dot")?;
    let plain = judge(&scratch, "dot", "-Tplain calls.dot")?.text()?;
    let rows = |kind| {
        plain
            .lines()
            .map(|line| line.split(' ').collect::<Vec<_>>())
            .filter(move |it| it[0] == kind)
    };
    let label = |id: &str| rows("node").find(|row| row[1] == id).map_or("", |row| row[6]);
    let mut edges: Vec<_> = rows("edge").map(|row| (label(row[1]), label(row[2]))).collect();
    edges.sort();
    let expected = [("is_even", "is_odd"), ("is_odd", "is_even"), ("main", "is_even")];
    ensure(edges == expected && rows("node").count() == 4, &plain)
}

fn graphviz_shows_names_as_text() -> Outcome {
    let source = r#"%"a\"] 7 [x=\"\\N &lt; \\" : () = {}"#;
    let scratch = made_by("call_graph.doir", source, "calls.dot")?;
    let picture = judge(&scratch, "dot", "-Tsvg calls.dot")?.text()?;
    let is_shown = picture.contains(r">a&quot;] 7 [x=&quot;\N &amp;lt; \</text>");
    ensure(is_shown && picture.matches("</text>").count() == 1, picture)
}
