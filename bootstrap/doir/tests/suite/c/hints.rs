//! The help that comes with a C programmer's first mistakes.

use libtest_mimic::Trial;

use crate::process::{Ended, Scratch};
use crate::{Outcome, trials_of};

pub fn trials() -> Vec<Trial> {
    trials_of!("c/hints", &[], [mistakes_get_hints])
}

fn mistakes_get_hints() -> Outcome {
    let scratch = Scratch::with(&[])?;
    for (body, hint) in [
        ("FILE *f = 0; f++;", "`#include <stdio.h>` declares it"),
        ("strlen(\"\");", "`#include <string.h>` declares it"),
        ("int count; coutn++;", "did you mean `count`?"),
        ("point q;", "it is a tag"),
        ("p->width++;", "write `.`"),
        ("(&p).width++;", "write `->`"),
        ("p.widht++;", "did you mean `width`?"),
        ("struct line { int a; } int b;", "a `;` follows the `}`"),
    ] {
        scratch
            .write("a.c", format!("struct point {{ int width; }} p; void f(void) {{ {body} }}"))?;
        let is_alone = |it: &Ended| it.stderr.matches("error:").count() == 1;
        scratch.doir("cc -c -Werror a.c")?.saying(hint)?.require(is_alone, "one error")?;
    }
    Ok(())
}
