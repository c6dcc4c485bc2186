//! Operands: names, literals, types and whatever else needs no operator.

use super::*;
use crate::lexer::TRIPLE_OPEN;
use crate::literal;

pub(super) fn operand<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let literal = ahead!(Number | String | Character | True | False | Null)
        .then_ignore(any())
        .node(|state, at| decode(state, at).map_err(|it| state.report(it)).unwrap_or_default());
    let function_type = ahead!(OpenParenthesis, CloseParenthesis)
        .or(when(|state, at| state.layout.opens_parameters(at)))
        .ignore_then(rules.parameters.clone())
        .then(after(Arrow, &rules.unary, "the result's type").optional())
        .build(|state, (function, result)| expression::apply_suffix(state, result, function));
    let group = parenthesised(rules).build(|state, inner| {
        state[inner].is_sealed = true;
        inner
    });
    let array =
        when(|state, at| state.kind(at) == OpenBracket && !state.layout.opens_type_prefix(at))
            .ignore_then(enclosed(OpenBracket, with_commas(rules.expression.clone()), "array"))
            .build(|state, elements| state.call(Builtin::Array, elements));
    let (control, block) = (control::control(rules), rules.block.clone());
    let (types, language) = (type_definition(rules), language(rules));
    let name = reference();
    choice([name, literal, control, block, member(), function_type, group, array, types, language])
        .boxed()
}

pub fn reference<'a>() -> Rule<'a> {
    token(Name).node(|state, at| state.named(Form::Reference, at))
}

/// `.name`, giving the index of the name.
fn member_name<'a>() -> Rule<'a, usize> {
    after(Dot, &token(Name), "a name after `.`")
}

/// `.name` alone, which is a variant unless it becomes a suffix.
pub fn member<'a>() -> Rule<'a> {
    member_name().node(|it, at| Draft { bytes: it.matched.clone(), ..it.named(Form::Member, at) })
}

/// `a.b.c`.
pub fn dotted_name<'a>() -> Rule<'a> {
    expression::with_suffixes(reference(), member())
}

fn parenthesised<'a>(rules: &Rules<'a>) -> Rule<'a> {
    enclosed(OpenParenthesis, rules.expression.required("a value"), "parenthesis").boxed()
}

fn decode(state: &mut State, at: usize) -> Result<Draft, Error> {
    let (token, text) = (state.layout.token(at), state.text);
    let draft = |form, bits| Draft { bits, ..Draft::new(form, token.bytes()) };
    Ok(match token.kind {
        Number => literal::number(token, text)?,
        Character => Draft {
            flags: flag::CHARACTER,
            ..draft(Form::Integer, literal::character(token, text)?)
        },
        String => {
            let name = state.intern(&literal::string(token.text(text), token.start)?);
            Draft { name, ..draft(Form::String, 0) }
        }
        Null => draft(Form::Null, 0),
        truth => draft(Form::Boolean, (truth == True).into()),
    })
}

/// `type { }`, `union { }`, `enum(Tag) { }`, or the word `type` alone.
fn type_definition<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let members = statement::body(&rules.statement, Members, "type");
    let starts_record = ahead!(Type, OpenBrace).then(token_if(|state, _| state.context != Head));
    let record = choice((starts_record.to(Form::Record), token(Union).to(Form::Union)))
        .then(members.required("`{` and the union's fields"))
        .node(|state, (form, operands)| Draft { operands, ..state.draft(form) });
    let variants = statement::body(&rules.statement, Variants, "enum");
    let enumeration = token(Enum)
        .ignore_then(parenthesised(rules).optional())
        .then(variants.required("`{` and the enum's variants"))
        .node(|state, (r#type, operands)| Draft {
            r#type,
            operands,
            ..state.draft(Form::Enumeration)
        });
    let word = token(Type).node(|state, at| state.named(Form::Reference, at));
    choice([record, enumeration, word]).boxed()
}

/// `language.builtin(arguments)` or `language "name" { text }`.
fn language<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let arguments = rules.arguments.required("`(` and the arguments of the built-in function");
    let builtin = member_name().then(arguments).build(builtin_call);
    let text = token(ForeignText).map(Some);
    let foreign = token(String).then(text.required("`{` and the text in that language"));
    after(Language, &builtin.or(foreign.build(foreign_block)), "the name of a language, in quotes")
        .node(|state, draft| Draft { bytes: state.matched.clone(), ..draft })
}

/// Besides its own name, an `if` from `&&` or `||` is `logical_if`, and `+=` is `add_assign`.
fn builtin_call(state: &mut State, (name, mut operands): (usize, Vec<Id>)) -> Draft {
    let spelling = state.display(name);
    let updates = |builtin: &Builtin| *builtin as u8 <= Builtin::BitwiseXor as u8;
    let (builtin, flags) = match spelling.strip_suffix("_assign") {
        Some(operator) => (Builtin::from_name(operator).filter(updates), flag::UPDATES),
        None if spelling == "logical_if" => (Some(Builtin::If), flag::LOGICAL),
        None => (Builtin::from_name(&spelling), 0),
    };
    let Some(builtin) = builtin else {
        let message = format!("the language has no built-in function `{spelling}`");
        state.report(state.error_at(name, message));
        return Draft::default();
    };
    if matches!(builtin, Builtin::Range | Builtin::InclusiveRange) {
        operands.iter_mut().filter(|end| state.is_word(**end, "_")).for_each(|end| *end = Id::NULL);
    }
    Draft { builtin, flags, operands, is_sealed: true, ..state.draft(Form::Call) }
}

fn foreign_block(state: &mut State, (name, text): (usize, Option<usize>)) -> Draft {
    let Some(text) = text else { return Draft::default() };
    let language = decode(state, name).map_err(|error| state.report(error)).unwrap_or_default();
    let (token, text) = (state.layout.token(text), state.spelling(text));
    let braces = if text.starts_with(TRIPLE_OPEN) { TRIPLE_OPEN.len() } else { 1 };
    let name = state.intern(&text[braces..text.len() - braces]);
    let inside = Draft::new(Form::String, token.start + braces as u32..token.end - braces as u32);
    Draft { form: Form::Language, value: state.add(Draft { name, ..inside }), ..language }
}
