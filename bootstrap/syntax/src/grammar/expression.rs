//! Operators: binary, prefix and postfix, and the arguments of a call.

use chumsky::pratt::{infix, left};

use super::*;
use crate::token::Precedence;

/// Operands with binary operators between them.
pub fn binary<'a>(unary: Rule<'a>) -> Rule<'a> {
    // An operand is optional at the start of an expression, and required after an operator.
    let follows_operator = when(|state, at| at > 0 && operator_at(state, at - 1).is_some());
    let operand = unary.or(follows_operator.ignore_then(missing("a value")));
    let levels = (0..=Precedence::Product as u16).map(|level| {
        let is_level = move |(_, own)| own as u16 == level;
        let operator = token_if(move |state, at| operator_at(state, at).is_some_and(is_level));
        infix(left(level), operator, |left, at, right, matched| {
            apply_binary(enter(matched), left, at, right)
        })
    });
    operand.pratt(Vec::from_iter(levels)).boxed()
}

/// The `..` of `a[i..]` is no binary operator.
fn operator_at(state: &State, at: usize) -> Option<(Builtin, Precedence)> {
    let is_open_end = matches!(state.layout.kinds[at..], [Range, CloseBracket, ..]);
    state.kind(at).binary_operator().filter(|_| !is_open_end)
}

fn apply_binary(state: &mut State, left: Id, at: usize, right: Id) -> Id {
    let Some((builtin, level)) = operator_at(state, at) else { return Id::NULL };
    let comparisons = Builtin::IsEqual as u8..=Builtin::IsGreaterEqual as u8;
    let is_chain = comparisons.contains(&(state[left].builtin as u8)) && !state[left].is_sealed;
    if level == Precedence::Comparison && is_chain {
        let help = "join two comparisons with `&&`, as in `a < b && b < c`";
        state.report(state.error_at(at, "comparisons cannot be chained").help(help));
    }
    if builtin != Builtin::If {
        return state.call(builtin, [left, right]);
    }
    let (is_or, bytes) = (level == Precedence::Or, state.layout.token(at).bytes());
    let decided = state.add(Draft { bits: is_or.into(), ..Draft::new(Form::Boolean, bytes) });
    let [right, decided] = [right, decided].map(|value| state.block_of(value));
    let operands = if is_or { vec![left, decided, right] } else { vec![left, right, decided] };
    state.add(Draft { builtin, operands, flags: flag::LOGICAL, ..state.draft(Form::Call) })
}

/// An operand with its prefix and postfix operators.
pub(super) fn unary<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let postfix = with_suffixes(operand::operand(rules), suffix(rules));
    let operand = rules.unary.required("a value");
    let operator = choice((
        token(Minus).to(Builtin::Negate),
        token(Not).to(Builtin::LogicalNot),
        token(Tilde).to(Builtin::BitwiseNot),
        token(Ampersand).to(Builtin::Address),
        token(Star).to(Builtin::PointerType),
        token(Comptime).to(Builtin::Comptime),
    ))
    .then(operand.clone())
    .build(|state, (builtin, operand)| state.call(builtin, [operand]));
    let mark = ahead!(Inline | Flatten | Tail).then_ignore(any()).then(operand.clone());
    let length = enclosed(OpenBracket, rules.expression.clone().or_not(), "array length");
    let sequence_type = length.then(operand).build(|state, (length, element)| match length {
        Some(length) => state.call(Builtin::ArrayType, [length, element]),
        None => state.call(Builtin::SliceType, [element]),
    });
    let prefixed = choice([operator, mark.build(mark_call), sequence_type]);
    nested(Nesting::Levels, postfix.or(prefixed)).boxed()
}

fn mark_call(state: &mut State, (mark, call): (usize, Id)) -> Id {
    if state[call].is_ordinary_call() {
        state[call].flags |= match state.kind(mark) {
            Inline => flag::INLINED,
            Flatten => flag::FLATTENED,
            _ => flag::TAIL_CALL,
        };
    } else {
        let message = format!("`{}` must be followed by a call of a function", state.display(mark));
        state.report(state.error_at(mark, message));
    }
    call
}

/// What follows an operand, as a draft that [`apply_suffix`] completes.
fn suffix<'a>(rules: &Rules<'a>) -> Rule<'a> {
    // Most operands have no suffix, so one test comes before the whole choice.
    let starts_suffix = when(|state, at| match state.kind(at) {
        OpenBrace => !matches!(state.context, Head | DeclaredType),
        kind => kind.opens() || matches!(kind, Dot | Dereference | Question),
    });
    let opens_parameters = when(|state, at| state.layout.opens_parameters(at));
    let (arguments, block) = (rules.arguments.clone(), rules.block.clone());
    let index = enclosed(OpenBracket, position(&rules.expression), "index");
    let suffix = choice([
        operand::member(),
        opens_parameters.ignore_then(rules.parameters.clone()).boxed(),
        arguments.node(|state, operands| Draft { operands, ..state.draft(Form::Call) }),
        index.build(|state, position| state.call(Builtin::Index, [position])),
        block,
        token(Dereference).build(|state, _| state.call(Builtin::Dereference, [])),
        token(Question).build(|state, _| state.call(Builtin::Unwrap, [])),
    ]);
    starts_suffix.ignore_then(suffix).boxed()
}

/// What stands between the brackets of `a[i]` or `a[i..j]`, where either end may be left out.
fn position<'a>(expression: &Rule<'a>) -> Rule<'a> {
    let value = expression.required("a value");
    let open_start = choice((
        token(Range).to(Builtin::Range).then(expression.optional()),
        token(InclusiveRange).to(Builtin::InclusiveRange).then(value.clone()),
    ))
    .build(|state, (builtin, end)| state.call(builtin, [Id::NULL, end]));
    let from_start = value.then(token(Range).or_not()).build(|state, (start, dots)| {
        dots.map_or(start, |_| state.call(Builtin::Range, [start, Id::NULL]))
    });
    open_start.or(from_start).boxed()
}

/// An operand with any number of suffixes.
pub fn with_suffixes<'a>(operand: Rule<'a>, suffix: Rule<'a>) -> Rule<'a> {
    let suffixes = suffix.repeated();
    operand.foldl_with(suffixes, |value, suffix, at| apply_suffix(enter(at), value, suffix)).boxed()
}

pub fn apply_suffix(state: &mut State, value: Id, suffix: Id) -> Id {
    match (state[suffix].form, state[suffix].builtin) {
        (Form::Block, _) => return apply_trailing_block(state, value, suffix),
        // A function's result, which the thesis writes first: `Result(parameters)`.
        (Form::FunctionType, _) => state[suffix].r#type = value,
        (_, Builtin::None) => state[suffix].value = value,
        _ => state[suffix].operands.insert(0, value),
    }
    state[suffix].bytes = state.matched.clone();
    suffix
}

fn apply_trailing_block(state: &mut State, callee: Id, block: Id) -> Id {
    let (value, operands) = match &state[callee] {
        call if call.is_ordinary_call() && !call.is_sealed => (call.value, &call.operands[..]),
        Draft { form: Form::Reference | Form::Member, .. } => (callee, &[][..]),
        _ => {
            let start = state[block].bytes.start;
            let message = "a block can follow only a call or the name of a function";
            state.report(Error::new(start..start + 1, message));
            return callee;
        }
    };
    let operands = [operands, &[block]].concat();
    state.add(Draft { value, operands, is_sealed: true, ..state.draft(Form::Call) })
}

/// `(a, name = b, rest...)`, or the thesis's `(a b)`.
pub fn arguments<'a>(expression: &Rule<'a>, block: &Rule<'a>) -> Rule<'a, Vec<Id>> {
    let bare = operand::dotted_name().or(block.clone()).repeated().collect();
    let without_commas = when(|state, at| state.layout.lacks_commas(at)).ignore_then(enclosed(
        OpenParenthesis,
        bare,
        "call",
    ));
    without_commas.or(arguments_with_commas(expression)).boxed()
}

pub fn arguments_with_commas<'a>(expression: &Rule<'a>) -> Rule<'a, Vec<Id>> {
    let named = token_if(|state, at| state.kind(at + 1) == Assign && state.kind(at).is_word())
        .then(after(Assign, expression, "a value"))
        .node(|state, (name, value)| Draft { value, ..state.named(Form::Statement, name) });
    let positional = (expression.clone().then(token(Ellipsis).or_not()))
        .build(|state, (value, dots)| dots.map_or(value, |_| state.call(Builtin::Spread, [value])));
    enclosed(OpenParenthesis, with_commas(named.or(positional)), "call").boxed()
}
