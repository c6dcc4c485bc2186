//! Operators: binary, prefix and postfix, and the arguments of a call.

use chumsky::pratt::{infix, left};

use super::*;
use crate::token::Precedence;

/// Operands with binary operators between them.
pub(super) fn binary<'a>(unary: Rule<'a>) -> Rule<'a> {
    // An operand is optional at the start of an expression, and required after an operator.
    let follows_operator = when(|state, index| {
        index > 0
            && state.kind(index - 1).binary_operator().is_some()
            && !is_open_end(state, index - 1)
    });
    let operand = unary.or(follows_operator.ignore_then(missing("a value")));
    let levels = (0..=Precedence::Product as u16).map(|level| {
        let operator = token_if(move |state, index| {
            state.kind(index).binary_operator().is_some_and(|(_, own)| own as u16 == level)
                && !is_open_end(state, index)
        });
        infix(left(level), operator, |left, operator, right, matched: &mut Matched| {
            let bytes = bytes_of(matched);
            apply_binary(matched.state(), [left, right], operator, bytes)
        })
    });
    operand.pratt(Vec::from_iter(levels)).boxed()
}

/// Whether the token at `index` is the `..` of `a[i..]`.
fn is_open_end(state: &State, index: usize) -> bool {
    state.kind(index) == Kind::Range && state.kind(index + 1) == Kind::CloseBracket
}

fn apply_binary(state: &mut State, [left, right]: [Id; 2], operator: usize, bytes: Bytes) -> Id {
    let kind = state.kind(operator);
    let Some((builtin, level)) = kind.binary_operator() else { return Id::NULL };
    let is_comparison = |draft: &Draft| {
        (Builtin::IsEqual as u8..=Builtin::IsGreaterEqual as u8).contains(&(draft.builtin as u8))
    };
    let first = &state.drafts[left];
    if level == Precedence::Comparison && is_comparison(first) && !first.is_sealed {
        let mistake = Mistake::at(state.layout.token(operator), "comparisons cannot be chained");
        state.report(mistake.help("join two comparisons with `&&`, as in `a < b && b < c`"));
    }
    if builtin != Builtin::If {
        return state.drafts.call(builtin, &[left, right], bytes);
    }
    let decided = state.draft_at(Form::Boolean, operator).with_bits((kind == Kind::Or).into());
    let decided = state.drafts.add(decided);
    let [right, decided] = [right, decided].map(|value| state.drafts.block_of(value));
    let operands = if kind == Kind::And { [left, right, decided] } else { [left, decided, right] };
    let call = state.drafts.call(Builtin::If, &operands, bytes);
    state.drafts[call].flags = flag::LOGICAL;
    call
}

/// An operand with its prefix and postfix operators.
pub(super) fn unary<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let block = statement::block(rules);
    let arguments = arguments(rules, &block);
    let parameters = statement::parameters(&rules.expression, &arguments);
    let operand = choice((
        operand::reference(),
        operand::literal(),
        operand::compound(rules, &arguments, &parameters),
        control::control(rules, &block, &arguments),
        block.clone(),
    ));
    let suffixes = suffix(rules, block, arguments, parameters).repeated();
    let postfix = operand.foldl_with(suffixes, |operand, suffix, matched: &mut Matched| {
        let bytes = bytes_of(matched);
        apply_suffix(matched.state(), operand, suffix, bytes)
    });
    postfix.or(prefixed(rules)).nested().boxed()
}

fn prefixed<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let operand = rules.unary.clone().required("a value");
    let operator = token_if(|state, index| state.kind(index).prefix_operator().is_some())
        .then(operand.clone())
        .build(|state, (operator, operand), bytes| {
            let builtin = state.kind(operator).prefix_operator().unwrap_or_default();
            state.drafts.call(builtin, &[operand], bytes)
        });
    let mark = token_if(|state, index| call_mark(state.kind(index)).is_some())
        .then(operand.clone())
        .build(|state, (mark, call), _| mark_call(state, mark, call));
    let length = enclosed(Kind::OpenBracket, rules.expression.clone().or_not(), "array length");
    let sequence_type =
        length.then(operand).build(|state, (length, element), bytes| match length {
            Some(length) => state.drafts.call(Builtin::ArrayType, &[length, element], bytes),
            None => state.drafts.call(Builtin::SliceType, &[element], bytes),
        });
    choice((operator, mark, sequence_type)).boxed()
}

fn call_mark(kind: Kind) -> Option<u16> {
    match kind {
        Kind::Inline => Some(flag::INLINED),
        Kind::Flatten => Some(flag::FLATTENED),
        Kind::Tail => Some(flag::TAIL_CALL),
        _ => None,
    }
}

fn mark_call(state: &mut State, mark: usize, call: Id) -> Id {
    if state.drafts[call].is_ordinary_call() {
        state.drafts[call].flags |= call_mark(state.kind(mark)).unwrap_or_default();
    } else {
        let word = state.spelling(mark).escape_ascii();
        let message = format!("`{word}` must be followed by a call of a function");
        state.report(Mistake::at(state.layout.token(mark), message));
    }
    call
}

enum Suffix {
    Member(usize),
    Arguments(Vec<Id>),
    /// The thesis's function type, `Result(parameters)`.
    Parameters(Id),
    TrailingBlock(Id),
    Index(Id),
    Builtin(Builtin),
}

fn suffix<'a>(
    rules: &Rules<'a>,
    block: Rule<'a>,
    arguments: Rule<'a, Vec<Id>>,
    parameters: Rule<'a>,
) -> impl Part<'a, Suffix> + use<'a> {
    // Most operands have no suffix, so one test comes before the whole choice.
    let starts_suffix = when(|state, index| match state.kind(index) {
        Kind::OpenBrace => !matches!(state.context, Context::Head | Context::Type),
        kind => kind.opens() || matches!(kind, Kind::Dot | Kind::Dereference | Kind::Question),
    });
    let opens_parameters = when(|state, index| state.layout.opens_parameters(index));
    let suffix = choice((
        operand::member_name().map(Suffix::Member),
        opens_parameters.ignore_then(parameters).map(Suffix::Parameters),
        arguments.map(Suffix::Arguments),
        enclosed(Kind::OpenBracket, position(rules), "index").map(Suffix::Index),
        block.map(Suffix::TrailingBlock),
        token(Kind::Dereference).map(|_| Suffix::Builtin(Builtin::Dereference)),
        token(Kind::Question).map(|_| Suffix::Builtin(Builtin::Unwrap)),
    ));
    starts_suffix.ignore_then(suffix.boxed())
}

/// What stands between the brackets of `a[i]` or `a[i..j]`, where either end may be left out.
fn position<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let open_start = choice((
        token(Kind::Range).to(Builtin::Range).then(rules.expression.clone().or_not()),
        token(Kind::InclusiveRange).to(Builtin::InclusiveRange).then(rules.value().map(Some)),
    ))
    .build(|state, (builtin, end), bytes| {
        state.drafts.call(builtin, &[Id::NULL, end.unwrap_or_default()], bytes)
    });
    let open_end = token(Kind::Range).or_not();
    let from_start = rules.value().then(open_end).build(|state, (start, dots), bytes| match dots {
        Some(_) => state.drafts.call(Builtin::Range, &[start, Id::NULL], bytes),
        None => start,
    });
    open_start.or(from_start).boxed()
}

fn apply_suffix(state: &mut State, operand: Id, suffix: Suffix, bytes: Bytes) -> Id {
    match suffix {
        Suffix::Member(name) => operand::member(state, operand, name, bytes),
        Suffix::Arguments(arguments) => call(state, operand, &arguments, bytes),
        Suffix::Parameters(function) => {
            let draft = state.drafts[function];
            state.drafts[function] = Draft { r#type: operand, start: bytes.start, ..draft };
            function
        }
        Suffix::TrailingBlock(block) => add_trailing_block(state, operand, block, bytes),
        Suffix::Index(position) => state.drafts.call(Builtin::Index, &[operand, position], bytes),
        Suffix::Builtin(builtin) => state.drafts.call(builtin, &[operand], bytes),
    }
}

pub(super) fn call(state: &mut State, callee: Id, arguments: &[Id], bytes: Bytes) -> Id {
    state.drafts.add_with(Draft { value: callee, ..Draft::new(Form::Call, bytes) }, arguments)
}

fn add_trailing_block(state: &mut State, operand: Id, block: Id, bytes: Bytes) -> Id {
    let draft = state.drafts[operand];
    let call = if draft.is_ordinary_call() && !draft.is_sealed {
        let arguments = [state.drafts.operands(operand), &[block]].concat();
        call(state, draft.value, &arguments, bytes)
    } else if matches!(draft.form, Form::Reference | Form::Member) {
        call(state, operand, &[block], bytes)
    } else {
        let start = state.drafts[block].start;
        let message = "a block can follow only a call or the name of a function";
        state.report(Mistake::new(start..start + 1, message));
        return operand;
    };
    state.drafts[call].is_sealed = true;
    call
}

/// `(a, name = b, rest...)`, or the thesis's `(a b)`.
fn arguments<'a>(rules: &Rules<'a>, block: &Rule<'a>) -> Rule<'a, Vec<Id>> {
    let bare = operand::dotted_name().or(block.clone()).repeated().collect();
    let without_commas = when(|state, index| state.layout.lacks_commas(index))
        .ignore_then(enclosed(Kind::OpenParenthesis, bare, "call"));
    without_commas.or(arguments_with_commas(&rules.expression)).boxed()
}

pub(super) fn arguments_with_commas<'a>(expression: &Rule<'a>) -> Rule<'a, Vec<Id>> {
    let named = token_if(|state, index| {
        state.kind(index + 1) == Kind::Assign && state.kind(index).is_word()
    })
    .then_ignore(any())
    .then(expression.clone().required("a value"))
    .build(|state, (name, value), _| {
        let name = Draft { name: state.name(name), ..state.draft_at(Form::Statement, name) };
        state.drafts.add(Draft { value, ..name })
    });
    let positional = expression.clone().then(token(Kind::Ellipsis).or_not()).build(
        |state, (value, dots), bytes| match dots {
            Some(_) => state.drafts.call(Builtin::Spread, &[value], bytes),
            None => value,
        },
    );
    enclosed(Kind::OpenParenthesis, with_commas(named.or(positional)), "call").boxed()
}
