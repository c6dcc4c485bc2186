//! The grammar, as chumsky parsers, and the few primitives that its rules are made from.
//!
//! A rule fails only at its first token, which lets a choice move on. From then on it is
//! committed: what it misses it reports, and it finishes with placeholders while no further token
//! matches, until the list of statements around it skips to the next one. So chumsky's own errors
//! stay empty and cost nothing, and a file is parsed once whether or not it has mistakes.

/// Matches nothing, where the next tokens have these kinds.
macro_rules! ahead {
    ($($kind:pat),+) => { when(|state, at| matches!(state.layout.kinds[at..], [$($kind,)+ ..])) };
}

mod control;
mod expression;
mod operand;
mod statement;

use chumsky::input::{Checkpoint, Cursor, InputRef, MapExtra};
use chumsky::prelude::*;

use crate::Kind::{self, *};
use crate::draft::{Draft, Id};
use crate::state::Context::{self, *};
use crate::state::State;
use crate::{Builtin, Error, Form, flag};

/// What recursion is counted as. Together, the limits bound the parser's stack.
#[derive(Clone, Copy)]
pub enum Nesting {
    /// Brackets and prefix operators.
    Levels,
    ElseIfs,
}

/// For each kind: its limit, what is counted, and advice.
const NESTING_LIMITS: [(usize, &str, &str); 2] = [
    (1000, "levels deep", "move some of it into a function of its own"),
    (10_000, "`else if`s deep", "use `match`, which may have any number of arms"),
];

type Input<'a> = &'a [Kind];
type Extra<'a> = extra::Full<EmptyErr, State<'a>, ()>;
type Reader<'a, 'parse> = InputRef<'a, 'parse, Input<'a>, Extra<'a>>;
/// A production. Boxing keeps the types, and so the time rustc takes, small.
type Rule<'a, Output = Id> = Boxed<'a, 'a, Input<'a>, Output, Extra<'a>>;

// No rule backtracks over a token, so there is never anything to undo.
impl<'a> chumsky::inspector::Inspector<'a, Input<'a>> for State<'a> {
    type Checkpoint = ();
    fn on_token(&mut self, _: &Kind) {}
    fn on_save<'parse>(&self, _: &Cursor<'a, 'parse, Input<'a>>) {}
    fn on_rewind<'parse>(&mut self, _: &Checkpoint<'a, 'parse, Input<'a>, ()>) {}
}

/// A part of a production. Its default output is the placeholder.
trait Part<'a, T: Default + 'a = Id>: Parser<'a, Input<'a>, T, Extra<'a>> + Clone + 'a {
    /// Runs an action on the part's output.
    fn build<U>(self, action: impl Fn(&mut State<'a>, T) -> U + 'a) -> Rule<'a, U> {
        self.map_with(move |output, matched| action(enter(matched), output)).boxed()
    }

    /// Adds the draft that an action makes of the part's output.
    fn node(self, action: impl Fn(&mut State<'a>, T) -> Draft + 'a) -> Rule<'a> {
        self.build(move |state, output| {
            let draft = action(state, output);
            state.add(draft)
        })
    }

    /// Reports that `what` was expected when the part is not there.
    fn required(&self, what: &'static str) -> impl Part<'a, T> + use<'a, T, Self> {
        self.clone().or(missing(what))
    }

    /// Gives null, zero or an empty list when the part is not there.
    fn optional(&self) -> impl Part<'a, T> + use<'a, T, Self> {
        self.clone().or_not().map(Option::unwrap_or_default)
    }

    fn within(self, context: Context) -> impl Part<'a, T> {
        custom(move |reader: &mut Reader<'a, '_>| {
            let outer = std::mem::replace(&mut reader.state().context, context);
            let output = reader.parse(&self);
            reader.state().context = outer;
            output
        })
    }
}

impl<'a, T: Default + 'a, P: Parser<'a, Input<'a>, T, Extra<'a>> + Clone + 'a> Part<'a, T> for P {}

/// The productions that several others refer to.
struct Rules<'a> {
    statement: Rule<'a>,
    expression: Rule<'a>,
    unary: Rule<'a>,
    block: Rule<'a>,
    arguments: Rule<'a, Vec<Id>>,
    parameters: Rule<'a>,
}

/// Parses a whole file to a namespace. The result means nothing if `state` has errors.
pub fn parse_file(state: &mut State) -> Id {
    let statement = recursive(|statement| {
        let expression = recursive(|expression| {
            let unary = recursive(|unary| {
                let [statement, expression] = [statement.clone().boxed(), expression.boxed()];
                let unary = unary.boxed();
                let block = statement::block(&statement, &unary);
                let arguments = expression::arguments(&expression, &block);
                let parameters = statement::parameters(&expression, &arguments);
                let rules = Rules { statement, expression, unary, block, arguments, parameters };
                expression::unary(&rules)
            });
            expression::binary(unary.boxed())
        });
        statement::statement(&statement.boxed(), &expression.boxed())
    });
    let file = statement::list(&statement.boxed(), Code, End).then_ignore(any());
    let statements = file.parse_with_state(&state.layout.kinds, state).into_output();
    let operands = statements.expect("a list of statements recovers from every error");
    state.add(Draft { operands, ..Draft::new(Form::Namespace, 0..state.text.len() as u32) })
}

/// The state, told which bytes have been matched.
fn enter<'a, 'm>(matched: &'m mut MapExtra<'a, '_, Input<'a>, Extra<'a>>) -> &'m mut State<'a> {
    let (SimpleSpan { start, end, .. }, state) = (matched.span(), matched.state());
    state.matched = state.layout.token(start).start..state.layout.token(end.max(start + 1) - 1).end;
    state
}

/// The index of the next token, and the state.
fn here<'a, 'r>(reader: &'r mut Reader<'a, '_>) -> (usize, &'r mut State<'a>) {
    (*reader.cursor().inner(), reader.state())
}

/// Matches nothing, where `test` holds for the index of the next token, and gives that index.
fn when<'a>(test: impl Fn(&State<'a>, usize) -> bool + Clone + 'a) -> impl Part<'a, usize> {
    custom(move |reader: &mut Reader<'a, '_>| {
        let (at, state) = here(reader);
        if test(state, at) && !state.has_failed { Ok(at) } else { Err(EmptyErr::default()) }
    })
}

/// Matches one token for whose index `test` holds, and gives that index.
fn token_if<'a>(test: impl Fn(&State<'a>, usize) -> bool + Clone + 'a) -> impl Part<'a, usize> {
    when(test).then_ignore(any())
}

fn token<'a>(kind: Kind) -> impl Part<'a, usize> {
    token_if(move |state, at| state.kind(at) == kind)
}

/// A token, and then a part that must be there.
fn after<'a, T: Default + 'a>(
    kind: Kind,
    part: &impl Part<'a, T>,
    what: &'static str,
) -> Rule<'a, T> {
    token(kind).ignore_then(part.required(what)).boxed()
}

/// Reports that `what` was expected here, and gives a placeholder.
fn missing<'a, T: Default + 'a>(what: &'static str) -> impl Part<'a, T> {
    custom(move |reader: &mut Reader<'a, '_>| {
        let (at, state) = here(reader);
        state.fail(what, at, None);
        Ok(T::default())
    })
}

/// Counts a part as one level of nesting. Every cycle in the grammar passes through one.
fn nested<'a>(kind: Nesting, part: impl Part<'a>) -> impl Part<'a> {
    let (limit, unit, help) = NESTING_LIMITS[kind as usize];
    custom(move |reader: &mut Reader<'a, '_>| {
        let (at, state) = here(reader);
        if state.depths[kind as usize] == limit {
            let message = format!("this is nested more than {limit} {unit}");
            state.report(state.error_at(at, message).help(help));
            state.has_failed = true;
            return Ok(Id::NULL);
        }
        state.depths[kind as usize] += 1;
        let output = reader.parse(&part);
        reader.state().depths[kind as usize] -= 1;
        output
    })
}

/// `inside`, which must not fail, between a pair of brackets. `what` names the whole.
fn enclosed<'a, T: Default + 'a>(
    open: Kind,
    inside: impl Part<'a, T>,
    what: &'static str,
) -> impl Part<'a, T> {
    let (close, sign) = match open {
        OpenParenthesis => (CloseParenthesis, ')'),
        OpenBracket => (CloseBracket, ']'),
        _ => (CloseBrace, '}'),
    };
    let (opener, inside, closer) = (token(open), inside.within(Code), token(close));
    custom(move |reader: &mut Reader<'a, '_>| {
        let (open, output) = (reader.parse(&opener)?, reader.parse(&inside)?);
        if reader.parse(&closer).is_err() {
            let (at, state) = here(reader);
            state.fail(&format!("`{sign}` to close this {what}"), at, Some(open));
        }
        Ok(output)
    })
}

/// Any number of items with commas between them, and perhaps one after them.
fn with_commas<'a>(item: impl Part<'a>) -> impl Part<'a, Vec<Id>> {
    item.separated_by(token(Comma)).allow_trailing().collect()
}
