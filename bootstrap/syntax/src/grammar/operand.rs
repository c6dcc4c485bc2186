//! Operands: names, literals, types and whatever else needs no operator.

use super::*;
use crate::lexer::TRIPLE_OPEN;
use crate::literal::{self, Number};

pub(super) fn reference<'a>() -> impl Part<'a, Id> {
    token(Kind::Name).build(|state, index, _| refer(state, index))
}

fn refer(state: &mut State, index: usize) -> Id {
    let name = state.name(index);
    state.drafts.add(Draft { name, ..state.draft_at(Form::Reference, index) })
}

/// `.name`, giving the index of the name.
pub(super) fn member_name<'a>() -> impl Part<'a, usize> {
    token(Kind::Dot).ignore_then(token(Kind::Name).required("a name after `.`"))
}

pub(super) fn member(state: &mut State, value: Id, name: usize, bytes: Bytes) -> Id {
    let name = state.name(name);
    state.drafts.add(Draft { name, value, ..Draft::new(Form::Member, bytes) })
}

/// `a.b.c`.
pub(super) fn dotted_name<'a>() -> impl Part<'a, Id> {
    reference().foldl_with(member_name().repeated(), |value, name, matched: &mut Matched| {
        let bytes = bytes_of(matched);
        member(matched.state(), value, name, bytes)
    })
}

pub(super) fn literal<'a>() -> impl Part<'a, Id> {
    let is_literal = |kind| {
        matches!(kind, Kind::Number | Kind::String | Kind::Character)
            || matches!(kind, Kind::True | Kind::False | Kind::Null)
    };
    token_if(move |state, index| is_literal(state.kind(index))).build(|state, index, _| {
        let draft = decode(state, index);
        let draft = state.or_report(draft).unwrap_or(state.draft_at(Form::Null, index));
        state.drafts.add(draft)
    })
}

fn decode(state: &mut State, index: usize) -> Result<Draft, Mistake> {
    let token = state.layout.token(index);
    let draft = |form| Draft::new(form, token.start..token.end);
    Ok(match token.kind {
        Kind::Number => match literal::number(token, state.text)? {
            Number::Integer(value) => draft(Form::Integer).with_bits(value),
            Number::Float(double, single) => {
                Draft { single: single.to_bits(), ..draft(Form::Float) }.with_bits(double.to_bits())
            }
        },
        Kind::Character => {
            let value = literal::character(token, state.text)?;
            Draft { flags: flag::CHARACTER, ..draft(Form::Integer) }.with_bits(value)
        }
        Kind::String => {
            let name = state.intern(&literal::string(state.spelling(index), token.start)?);
            Draft { name, ..draft(Form::String) }
        }
        Kind::Null => draft(Form::Null),
        truth => draft(Form::Boolean).with_bits((truth == Kind::True).into()),
    })
}

/// The operands of several tokens that are not blocks or control flow.
pub(super) fn compound<'a>(
    rules: &Rules<'a>,
    arguments: &Rule<'a, Vec<Id>>,
    parameters: &Rule<'a>,
) -> Rule<'a> {
    let variant = member_name().build(|state, name, bytes| member(state, Id::NULL, name, bytes));
    let parenthesised =
        enclosed(Kind::OpenParenthesis, rules.value(), "parenthesis").build(|state, inner, _| {
            state.drafts[inner].is_sealed = true;
            inner
        });
    let array = when(|state, index| {
        state.kind(index) == Kind::OpenBracket && !state.layout.opens_type_prefix(index)
    })
    .ignore_then(enclosed(Kind::OpenBracket, with_commas(rules.expression.clone()), "array"))
    .build(|state, elements, bytes| state.drafts.call(Builtin::Array, &elements, bytes));
    let starts_type =
        when(|state, index| matches!(state.kind(index), Kind::Type | Kind::Union | Kind::Enum));
    choice((
        variant,
        when(starts_function_type).ignore_then(function_type(rules, parameters)),
        parenthesised,
        array,
        starts_type.ignore_then(type_definition(rules)),
        token(Kind::Language).then(language(arguments)).build(|state, (_, draft), bytes| {
            state.drafts.add(Draft { start: bytes.start, end: bytes.end, ..draft })
        }),
    ))
    .boxed()
}

pub(super) fn starts_function_type(state: &State, index: usize) -> bool {
    state.kind(index) == Kind::OpenParenthesis
        && (state.kind(index + 1) == Kind::CloseParenthesis || state.layout.opens_parameters(index))
}

/// `(parameters) -> Result`.
fn function_type<'a>(rules: &Rules<'a>, parameters: &Rule<'a>) -> Rule<'a> {
    let result = token(Kind::Arrow).ignore_then(rules.unary.clone().required("the result's type"));
    parameters
        .clone()
        .then(result.or_not())
        .build(|state, (function, result), bytes| {
            state.drafts[function].r#type = result.unwrap_or_default();
            state.drafts[function].end = bytes.end;
            function
        })
        .boxed()
}

/// `type { }`, `union { }`, `enum(Tag) { }`, or the word `type` alone.
fn type_definition<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let members = statement::body(&rules.statement, Context::Members, "type");
    let starts_record = token_if(|state, index| {
        (state.kind(index), state.kind(index + 1)) == (Kind::Type, Kind::OpenBrace)
            && state.context != Context::Head
    });
    let record = choice((starts_record.to(Form::Record), token(Kind::Union).to(Form::Union)))
        .then(members.required("`{` and the union's fields"))
        .build(|state, (form, members), bytes| state.sequence(form, members, bytes));

    let tag = enclosed(Kind::OpenParenthesis, rules.value(), "parenthesis");
    let variants = statement::body(&rules.statement, Context::Variants, "enum");
    let enumeration = token(Kind::Enum)
        .ignore_then(tag.or_not())
        .then(variants.required("`{` and the enum's variants"))
        .build(|state, (tag, variants), bytes| {
            let enumeration = state.sequence(Form::Enumeration, variants, bytes);
            state.drafts[enumeration].r#type = tag.unwrap_or_default();
            enumeration
        });
    let word = token(Kind::Type).build(|state, index, _| refer(state, index));
    choice((record, enumeration, word)).boxed()
}

/// What follows `language`: `.builtin(arguments)` or `"name" { text }`.
fn language<'a>(arguments: &Rule<'a, Vec<Id>>) -> Rule<'a, Draft> {
    let builtin = member_name()
        .then(arguments.clone().required("`(` and the arguments of the built-in function"))
        .build(|state, (name, arguments), _| builtin_call(state, name, arguments));
    let foreign = token(Kind::String)
        .then(token(Kind::ForeignText).required("`{` and the text in that language"))
        .build(|state, (name, text), _| foreign_block(state, name, text));
    builtin.or(foreign).required("the name of a language, in quotes").boxed()
}

/// Besides its own name, an `if` from `&&` or `||` is `logical_if`, and `+=` is `add_assign`.
fn find_builtin(name: &str) -> Option<(Builtin, u16)> {
    if name == "logical_if" {
        return Some((Builtin::If, flag::LOGICAL));
    }
    let Some(operator) = name.strip_suffix("_assign") else {
        return Some((Builtin::from_name(name)?, 0));
    };
    let builtin = Builtin::from_name(operator)?;
    (builtin as u8 <= Builtin::BitwiseXor as u8).then_some((builtin, flag::UPDATES))
}

fn builtin_call(state: &mut State, name: usize, mut arguments: Vec<Id>) -> Draft {
    let spelling = String::from_utf8_lossy(state.spelling(name));
    let Some((builtin, flags)) = find_builtin(&spelling) else {
        let message = format!("the language has no built-in function `{spelling}`");
        state.report(Mistake::at(state.layout.token(name), message));
        return Draft::default();
    };
    if matches!(builtin, Builtin::Range | Builtin::InclusiveRange) {
        for end in arguments.iter_mut().filter(|end| state.is_word(**end, "_")) {
            *end = Id::NULL;
        }
    }
    let call = state.drafts.call(builtin, &arguments, 0..0);
    Draft { flags, is_sealed: true, ..state.drafts[call] }
}

fn foreign_block(state: &mut State, name: usize, text: usize) -> Draft {
    if state.has_failed {
        return Draft::default();
    }
    let name = decode(state, name);
    let name = state.or_report(name).unwrap_or_default().name;
    let braces = if state.spelling(text).starts_with(TRIPLE_OPEN) { TRIPLE_OPEN.len() } else { 1 };
    let token = state.layout.token(text);
    let inside = token.start + braces as u32..token.end - braces as u32;
    let text = state.intern(&state.text[inside.start as usize..inside.end as usize]);
    let value = state.drafts.add(Draft { name: text, ..Draft::new(Form::String, inside) });
    Draft { form: Form::Language, name, value, ..Draft::default() }
}
