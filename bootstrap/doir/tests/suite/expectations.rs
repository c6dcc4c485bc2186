//! What a DOIR test file says that it expects, in comments.
//!
//! | comment | meaning |
//! | --- | --- |
//! | `// error: text`, after code | an error that contains the text is reported on this line |
//! | `// error elsewhere: text` | one is reported in another file, or with no position |
//! | `// status: N` | the program's exit status, if it is not 0 |
//! | `// stderr: text` | standard error contains the text; otherwise it must be empty |
//! | `// arguments: a b` | the program's arguments |
//! | `// flags: --x` | more flags for the compiler |
//! | `// command: build` | what finds the errors, if not `check` |
//! | `// needs: tool` | a command without which the test is skipped |

use libtest_mimic::Failed;

const ERROR_MARKER: &str = "// error: ";

/// An error, expected or reported.
#[derive(Debug)]
pub struct Error {
    /// `None` unless it is in the test's own file.
    pub line: Option<usize>,
    pub text: String,
}

#[derive(Default)]
pub struct Expectations {
    pub errors: Vec<Error>,
    pub status: Option<String>,
    pub stderr: Vec<String>,
    pub arguments: Vec<String>,
    pub flags: Vec<String>,
    pub command: Option<String>,
    pub needs: Vec<String>,
}

impl Expectations {
    pub fn of(source: &[u8]) -> Expectations {
        let source = String::from_utf8_lossy(source).replace("\r\n", "\n");
        let mut expected = Expectations::default();
        for (index, line) in source.trim_start_matches('\u{feff}').split(['\n', '\r']).enumerate() {
            let error = |text: &str| Error { line: Some(index + 1), text: text.trim().into() };
            expected.errors.extend(line.split(ERROR_MARKER).skip(1).map(error));
            if let Some((key, value)) = line.strip_prefix("// ").and_then(|it| it.split_once(": "))
            {
                expected.add(key, value.trim());
            }
        }
        expected
    }

    fn add(&mut self, key: &str, value: &str) {
        let words = value.split_whitespace().map(String::from);
        match key {
            "error elsewhere" => self.errors.push(Error { line: None, text: value.into() }),
            "status" => self.status = Some(value.into()),
            "stderr" => self.stderr.push(value.into()),
            "arguments" => self.arguments.extend(words),
            "flags" => self.flags.extend(words),
            "command" => self.command = Some(value.into()),
            "needs" => self.needs.extend(words),
            _ => {}
        }
    }

    pub fn status(&self) -> Result<i32, Failed> {
        Ok(self.status.as_deref().unwrap_or("0").parse()?)
    }

    /// Says how the errors in `stderr` differ from those expected of the file `name`.
    pub fn mismatches(&self, name: &str, stderr: &str) -> Vec<String> {
        let reported = reported_errors(name, stderr);
        let is_met_by = |expected: &Error, found: &Error| {
            expected.line == found.line && found.text.contains(&expected.text)
        };
        let missing = self.errors.iter().filter(|it| !reported.iter().any(|r| is_met_by(it, r)));
        let stray = reported.iter().filter(|it| !self.errors.iter().any(|e| e.line == it.line));
        let missing = missing.map(|error| format!("missing: {error:?}"));
        missing.chain(stray.map(|error| format!("unexpected: {error:?}"))).collect()
    }
}

/// Each `error: text` line, with the `[ file:line:column ]` on the line after it.
fn reported_errors(name: &str, stderr: &str) -> Vec<Error> {
    let opening = format!("─[ {name}:");
    let line_of = |place: &str| place.split_once(&opening)?.1.split(':').next()?.parse().ok();
    let pairs = stderr.lines().zip(stderr.lines().skip(1).chain([""]));
    let errors = pairs.filter_map(|(line, next)| Some((line.strip_prefix("error: ")?, next)));
    errors.map(|(text, next)| Error { line: line_of(next), text: text.into() }).collect()
}
