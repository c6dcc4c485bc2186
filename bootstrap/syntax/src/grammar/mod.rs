//! The grammar, as chumsky parsers, and the few primitives that its rules are made from.
//!
//! A rule fails only at its first token, which lets a choice move on. From then on it is
//! committed: what it misses it reports, and it finishes with placeholders while no further token
//! matches, until the list of statements around it skips to the next one. So chumsky's own errors
//! stay empty and cost nothing, and a file is parsed once whether or not it has mistakes.

mod control;
mod expected;
mod expression;
mod operand;
mod state;
mod statement;

use chumsky::input::{InputRef, MapExtra};
use chumsky::prelude::*;

use crate::draft::{Bytes, Draft, Id};
use crate::mistake::Mistake;
use crate::{Builtin, Form, Kind, flag};
pub(crate) use state::{Context, State};

/// How deep brackets, prefix operators and `else if` may nest. It bounds the parser's stack.
const MAX_NESTING: usize = 1000;

type Input<'a> = &'a [Kind];
type Extra<'a> = extra::Full<EmptyErr, State<'a>, ()>;
type Reader<'a, 'parse> = InputRef<'a, 'parse, Input<'a>, Extra<'a>>;
/// What a rule's action is given: the tokens that were matched, and the state.
type Matched<'a, 'parse> = MapExtra<'a, 'parse, Input<'a>, Extra<'a>>;
/// A production. Boxing keeps the types, and so the time rustc takes, small.
type Rule<'a, Output = Id> = Boxed<'a, 'a, Input<'a>, Output, Extra<'a>>;

/// A part of a production.
trait Part<'a, Output: 'a>: Parser<'a, Input<'a>, Output, Extra<'a>> + Clone + 'a {
    /// Makes a draft from the part's output and the bytes that it covers.
    fn build<Built: 'a>(
        self,
        action: impl Fn(&mut State<'a>, Output, Bytes) -> Built + Clone + 'a,
    ) -> impl Part<'a, Built> {
        self.map_with(move |output, matched: &mut Matched<'a, '_>| {
            let bytes = bytes_of(matched);
            action(matched.state(), output, bytes)
        })
    }

    /// Reports that `what` was expected when the part is not there.
    fn required(self, what: &'static str) -> impl Part<'a, Output>
    where
        Output: Default,
    {
        self.or(missing(what))
    }

    /// Parses the part in another context.
    fn within(self, context: Context) -> impl Part<'a, Output> {
        custom(move |reader: &mut Reader<'a, '_>| {
            let outer = std::mem::replace(&mut reader.state().context, context);
            let output = reader.parse(&self);
            reader.state().context = outer;
            output
        })
    }

    /// Counts the part as one level of nesting. Every cycle in the grammar passes through one.
    fn nested(self) -> impl Part<'a, Output>
    where
        Output: Default,
    {
        custom(move |reader: &mut Reader<'a, '_>| {
            let index = next_index(reader);
            let state = reader.state();
            if state.depth == MAX_NESTING {
                let message = format!("this is nested more than {MAX_NESTING} levels deep");
                let mistake = Mistake::at(state.layout.token(index), message);
                state.fail(mistake.help("move some of it into a function of its own"));
                return Ok(Output::default());
            }
            state.depth += 1;
            let output = reader.parse(&self);
            reader.state().depth -= 1;
            output
        })
    }
}

impl<'a, T: 'a, P: Parser<'a, Input<'a>, T, Extra<'a>> + Clone + 'a> Part<'a, T> for P {}

/// The productions that others refer back to.
#[derive(Clone)]
struct Rules<'a> {
    statement: Rule<'a>,
    expression: Rule<'a>,
    /// An operand with its prefix and postfix operators.
    unary: Rule<'a>,
}

impl<'a> Rules<'a> {
    /// An expression that must be there.
    fn value(&self) -> impl Part<'a, Id> + use<'a> {
        self.expression.clone().required("a value")
    }
}

/// Parses a whole file to a namespace. The result means nothing if `state` has mistakes.
pub(crate) fn parse_file<'a>(kinds: &'a [Kind], state: &mut State<'a>) -> Id {
    let statement = recursive(|statement| {
        let statement = statement.boxed();
        let expression = recursive(|expression| {
            let (statement, expression) = (statement.clone(), expression.boxed());
            let unary = recursive(|unary| {
                expression::unary(&Rules { statement, expression, unary: unary.boxed() })
            });
            expression::binary(unary.boxed())
        });
        statement::statement(statement, expression.boxed())
    });
    let file = statement::list(statement.boxed(), Context::Code, Kind::End).then_ignore(any());
    let statements = file.parse_with_state(kinds, state).into_output();
    let statements = statements.expect("a list of statements recovers from every mistake");
    state.sequence(Form::Namespace, statements, 0..state.text.len() as u32)
}

#[inline]
fn next_index(reader: &Reader) -> usize {
    *reader.cursor().inner()
}

#[inline]
fn bytes_of(matched: &mut Matched) -> Bytes {
    let tokens = matched.span();
    matched.state().bytes(tokens)
}

/// Matches nothing, where `test` holds for the index of the next token, and gives that index.
fn when<'a>(test: impl Fn(&State<'a>, usize) -> bool + Clone + 'a) -> impl Part<'a, usize> {
    custom(move |reader: &mut Reader<'a, '_>| {
        let index = next_index(reader);
        let state = reader.state();
        if test(state, index) && !state.has_failed { Ok(index) } else { Err(EmptyErr::default()) }
    })
}

/// Matches one token for whose index `test` holds, and gives that index.
fn token_if<'a>(test: impl Fn(&State<'a>, usize) -> bool + Clone + 'a) -> impl Part<'a, usize> {
    when(test).then_ignore(any())
}

/// Matches one token of this kind, and gives its index.
fn token<'a>(kind: Kind) -> impl Part<'a, usize> {
    token_if(move |state, index| state.kind(index) == kind)
}

/// Reports that `what` was expected here, and gives a placeholder.
fn missing<'a, Output: Default + 'a>(what: &'static str) -> impl Part<'a, Output> {
    custom(move |reader: &mut Reader<'a, '_>| {
        let index = next_index(reader);
        reader.state().fail_expecting(what, index);
        Ok(Output::default())
    })
}

/// `inside`, which must not fail, between a pair of brackets. `what` names the whole.
fn enclosed<'a, Output: 'a>(
    open: Kind,
    inside: impl Part<'a, Output>,
    what: &'static str,
) -> impl Part<'a, Output> {
    let close = match open {
        Kind::OpenParenthesis => Kind::CloseParenthesis,
        Kind::OpenBracket => Kind::CloseBracket,
        _ => Kind::CloseBrace,
    };
    let (opener, inside, closer) = (token(open), inside.within(Context::Code), token(close));
    custom(move |reader: &mut Reader<'a, '_>| {
        let open = reader.parse(&opener)?;
        let output = reader.parse(&inside)?;
        let index = next_index(reader);
        if reader.parse(&closer).is_err() {
            reader.state().fail_to_close(open, what, index);
        }
        Ok(output)
    })
}

/// Any number of items with commas between them, and perhaps one after them.
fn with_commas<'a>(item: impl Part<'a, Id>) -> impl Part<'a, Vec<Id>> {
    item.separated_by(token(Kind::Comma)).allow_trailing().collect()
}

/// A name that is being declared. A reserved word is refused, but understood.
fn declared_name<'a>() -> impl Part<'a, usize> {
    token_if(|state, index| state.kind(index).is_word()).build(|state, index, _| {
        let takes_any_word = matches!(state.context, Context::Members | Context::Variants);
        if state.kind(index).is_reserved() && !takes_any_word {
            state.report_reserved(index);
        }
        index
    })
}
