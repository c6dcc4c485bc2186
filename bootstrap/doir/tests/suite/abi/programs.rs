//! A batch of signatures as one side of a program, in C or in DOIR.
//!
//! A side defines each function under its own name, and `NAME_calls`, which calls the other side's.
//! Both check every scalar that they receive, and name a wrong value to `wrong`.

use super::signatures::{Batch, Leaf, Record, Scalar, Signature, Type, Value};

/// What runs the two sides, which are named `ours` and `theirs`.
pub const MAIN: &str = r#"
#include <stdio.h>
void ours_calls(void), theirs_calls(void);
static int failures;
void wrong(const char *place) { failures++; fprintf(stderr, "%s\n", place); }
int main(void) { ours_calls(); theirs_calls(); puts("done"); return failures != 0; }
"#;

/// How a language spells the parts of a side.
pub trait Language {
    const PRELUDE: &str;
    fn record(index: usize, record: &Record) -> String;
    fn literal(leaf: &Leaf) -> String;
    fn variable(name: &str, subject: &Type) -> String;
    /// Names the result of a call.
    fn definition(name: &str, subject: &Type, value: &str) -> String;
    fn check(condition: &str, place: &str) -> String;
    /// An exported function whose arguments are `a0`, `a1` and so on; with no body, an imported one.
    fn function(name: &str, signature: &Signature, body: Option<&str>) -> String;
}

pub fn side<L: Language>(batch: &Batch, own: &str, other: &str) -> String {
    let no_arguments = Signature { result: None, arguments: vec![], fixed: None };
    let mut text = String::from(L::PRELUDE);
    text.extend(batch.records.iter().enumerate().map(|(index, it)| L::record(index, it)));
    let mut calls = String::new();
    for (index, signature) in batch.signatures.iter().enumerate() {
        let [ours, theirs] = [own, other].map(|side| format!("{side}_{index}"));
        let caller = format!("{own}_calls_{index}");
        text += &L::function(&theirs, signature, None);
        text += &L::function(&ours, signature, Some(&callee::<L>(&ours, signature)));
        text += &L::function(&caller, &no_arguments, Some(&call::<L>(&theirs, signature)));
        calls += &format!("{caller}();\n");
    }
    text + &L::function(&format!("{own}_calls"), &no_arguments, Some(&calls))
}

fn callee<L: Language>(name: &str, signature: &Signature) -> String {
    let arguments = signature.arguments.iter().enumerate();
    let checks: String =
        arguments.map(|(n, it)| checked::<L>(name, &format!("a{n}"), it)).collect();
    let result = signature.result.as_ref().map(|it| built::<L>("result", it) + "return result;\n");
    checks + &result.unwrap_or_default()
}

fn call<L: Language>(name: &str, signature: &Signature) -> String {
    let names: Vec<String> = (0..signature.arguments.len()).map(|n| format!("a{n}")).collect();
    let arguments = names.iter().zip(&signature.arguments);
    let text: String = arguments.map(|(name, it)| built::<L>(name, it)).collect();
    let call = format!("{name}({})", names.join(", "));
    text + &match &signature.result {
        Some(it) => L::definition("result", &it.subject, &call) + &checked::<L>(name, "result", it),
        None => call + ";\n",
    }
}

fn built<L: Language>(name: &str, value: &Value) -> String {
    let stores = value.leaves.iter().map(|it| format!("{name}{} = {};\n", it.path, L::literal(it)));
    L::variable(name, &value.subject) + &stores.collect::<String>()
}

fn checked<L: Language>(function: &str, name: &str, value: &Value) -> String {
    let differences =
        value.leaves.iter().map(|it| format!("{name}{} != {}", it.path, L::literal(it)));
    let condition = differences.reduce(|all, next| all + " || " + &next);
    condition.map(|it| L::check(&it, &format!("{function}: {name}"))).unwrap_or_default()
}

pub struct C;

impl C {
    fn name_of(subject: &Type) -> String {
        match *subject {
            Type::Record(index) => format!("R{index}"),
            Type::Scalar(Scalar::Bool) => "_Bool".into(),
            Type::Scalar(Scalar::Pointer) => "void *".into(),
            Type::Scalar(Scalar::Float) => "float".into(),
            Type::Scalar(Scalar::Double) => "double".into(),
            Type::Scalar(Scalar::LongDouble) => "long double".into(),
            Type::Scalar(Scalar::Integer(is_signed, bits)) => {
                let name = ["char", "short", "int", "long", "__int128"][bits.ilog2() as usize - 3];
                format!("{}signed {name}", if is_signed { "" } else { "un" })
            }
        }
    }

    fn aligned(alignment: Option<u32>) -> String {
        alignment.map(|it| format!(" __attribute__((aligned({it})))")).unwrap_or_default()
    }
}

impl Language for C {
    const PRELUDE: &str = "#include <stdarg.h>\nvoid wrong(const char *);\n";

    fn record(index: usize, record: &Record) -> String {
        let mut text = format!("typedef {} {{", if record.is_union { "union" } else { "struct" });
        for (number, field) in record.fields.iter().enumerate() {
            let declarator = match (field.width, field.length) {
                (Some(0), _) => ":0".into(),
                (Some(width), _) => format!("m{number}:{width}"),
                (_, Some(length)) => format!("m{number}[{length}]"),
                _ => format!("m{number}"),
            };
            let (name, aligned) = (C::name_of(&field.subject), C::aligned(field.alignment));
            text += &format!(" {name} {declarator}{aligned};");
        }
        let packed = if record.is_packed { " __attribute__((packed))" } else { "" };
        format!("{text} }}{packed}{} R{index};\n", C::aligned(record.alignment))
    }

    fn literal(&Leaf { scalar, number, .. }: &Leaf) -> String {
        let (name, low) = (C::name_of(&Type::Scalar(scalar)), number as u64);
        match scalar {
            Scalar::Float => format!("{number}.0f"),
            Scalar::Double => format!("{number}.0"),
            Scalar::LongDouble => format!("{number}.0L"),
            Scalar::Integer(_, 128) => {
                format!("({name})((unsigned __int128){}ul << 64 | {low}ul)", (number >> 64) as u64)
            }
            _ => format!("({name}){low}ul"),
        }
    }

    fn variable(name: &str, subject: &Type) -> String {
        format!("{} {name};\n", C::name_of(subject))
    }

    fn definition(name: &str, subject: &Type, value: &str) -> String {
        format!("{} {name} = {value};\n", C::name_of(subject))
    }

    fn check(condition: &str, place: &str) -> String {
        format!("if ({condition}) wrong(\"{place}\");\n")
    }

    fn function(name: &str, signature: &Signature, body: Option<&str>) -> String {
        let types: Vec<String> =
            signature.arguments.iter().map(|it| C::name_of(&it.subject)).collect();
        let fixed = signature.fixed.unwrap_or(types.len());
        let mut list: Vec<String> = (0..fixed).map(|n| format!("{} a{n}", types[n])).collect();
        let mut fetches = String::new();
        if signature.fixed.is_some() {
            list.push("...".into());
            fetches = format!("va_list list;\nva_start(list, a{});\n", fixed - 1);
            let fetch = |n: usize| format!("{0} a{n} = va_arg(list, {0});\n", types[n]);
            fetches.extend((fixed..types.len()).map(fetch).chain(["va_end(list);\n".into()]));
        }
        let list = if list.is_empty() { "void".into() } else { list.join(", ") };
        let result = signature.result.as_ref().map_or("void".into(), |it| C::name_of(&it.subject));
        let ending = body.map_or(";".into(), |body| format!(" {{\n{fetches}{body}}}"));
        format!("{result} {name}({list}){ending}\n")
    }
}

pub struct Doir;

impl Doir {
    fn name_of(subject: &Type) -> String {
        match *subject {
            Type::Record(index) => format!("R{index}"),
            Type::Scalar(Scalar::Bool) => "bool".into(),
            Type::Scalar(Scalar::Pointer) => "*void".into(),
            Type::Scalar(Scalar::Float) => "f32".into(),
            Type::Scalar(Scalar::Double) => "f64".into(),
            Type::Scalar(Scalar::LongDouble) => unreachable!("only C has it"),
            Type::Scalar(Scalar::Integer(true, bits)) => format!("i{bits}"),
            Type::Scalar(Scalar::Integer(false, bits)) => format!("u{bits}"),
        }
    }
}

impl Language for Doir {
    const PRELUDE: &str = "@extern\nwrong : (place: *u8)\n";

    fn record(index: usize, record: &Record) -> String {
        let mut text = format!("R{index} := {} {{", if record.is_union { "union" } else { "type" });
        for (number, field) in record.fields.iter().enumerate() {
            let length = field.length.map(|it| format!("[{it}]")).unwrap_or_default();
            text += &format!(" m{number} : {length}{};", Doir::name_of(&field.subject));
        }
        text + " }\n"
    }

    fn literal(&Leaf { scalar, number, .. }: &Leaf) -> String {
        match scalar {
            Scalar::Bool => (number != 0).to_string(),
            Scalar::Pointer => format!("cast(*void, u64({}))", number as i64),
            _ => number.to_string(),
        }
    }

    fn variable(name: &str, subject: &Type) -> String {
        format!("var {name} : {}\n", Doir::name_of(subject))
    }

    fn definition(name: &str, _: &Type, value: &str) -> String {
        format!("{name} := {value}\n")
    }

    fn check(condition: &str, place: &str) -> String {
        format!("if {condition} {{ wrong(\"{place}\") }}\n")
    }

    fn function(name: &str, signature: &Signature, body: Option<&str>) -> String {
        let arguments = signature.arguments.iter().enumerate();
        let list: String =
            arguments.map(|(n, it)| format!("a{n}: {}, ", Doir::name_of(&it.subject))).collect();
        let result =
            signature.result.as_ref().map_or("void".into(), |it| Doir::name_of(&it.subject));
        match body {
            Some(body) => format!("@symbol\n{name} : ({list}) -> {result} = {{\n{body}}}\n"),
            None => format!("@extern\n{name} : ({list}) -> {result}\n"),
        }
    }
}
