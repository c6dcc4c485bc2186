//! Control flow: each construct expands to a call of a builtin, with blocks as its operands.

use super::*;

/// A builtin and its operands.
type Call<'a> = Rule<'a, (Builtin, Vec<Id>)>;

pub(super) fn control<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let defer = after(Defer, &rules.statement, "a statement to defer")
        .build(|state, statement| (Builtin::Defer, vec![state.as_block(statement)]));
    let blocks = head_and_block(rules, "a condition")
        .build(|state, (condition, body)| vec![state.block_of(condition), body]);
    let while_loop = token(While).to(Builtin::While).then(call_form(rules).or(blocks)).boxed();
    let others = choice((jump(rules), for_loop(rules), while_loop, selection(rules), defer))
        .build(|state, (builtin, operands)| state.call(builtin, operands));
    when(|state, at| state.kind(at).is_reserved())
        .ignore_then(conditional(rules).or(others))
        .boxed()
}

/// The head of a construct and the block after it.
fn head_and_block<'a>(rules: &Rules<'a>, what: &'static str) -> Rule<'a, (Id, Id)> {
    let block = rules.block.required("`{` to start the block");
    rules.expression.required(what).then(block).within(Head).boxed()
}

/// The arguments of `if(c, { }, { })`, which only a comma tells from a condition in parentheses.
fn call_form<'a>(rules: &Rules<'a>) -> impl Part<'a, Vec<Id>> + use<'a> {
    when(|state, at| state.kind(at) == OpenParenthesis && state.layout.has_comma(at))
        .ignore_then(rules.arguments.clone())
}

fn conditional<'a>(rules: &Rules<'a>) -> impl Part<'a> + use<'a> {
    recursive(|conditional| {
        let chained = nested(Nesting::ElseIfs, conditional).build(State::block_of);
        let otherwise = after(Else, &rules.block.clone().or(chained), "`{` or `if` after `else`");
        let branches = head_and_block(rules, "a condition").then(otherwise.or_not()).map(
            |((condition, then), otherwise)| [&[condition, then], otherwise.as_slice()].concat(),
        );
        let comptime = ahead!(Comptime, If).then(any()).then(any()).to(Builtin::ComptimeIf);
        choice((token(If).to(Builtin::If), comptime))
            .then(call_form(rules).or(branches))
            .build(|state, (builtin, operands)| state.call(builtin, operands))
    })
}

fn for_loop<'a>(rules: &Rules<'a>) -> Call<'a> {
    // In `for in x`, the name is missing rather than reserved.
    let name = when(|state, at| state.kind(at) != In)
        .ignore_then(statement::block_parameter(&rules.unary));
    let comptime = ahead!(Comptime, For).then(any()).then(any()).to(Builtin::ComptimeFor);
    group((
        token(For).to(Builtin::For).or(comptime),
        name.required("a name for each element"),
        after(Comma, &name, "a name for the counter").or_not(),
        token(In).required("`in`").ignore_then(head_and_block(rules, "something to loop over")),
    ))
    .build(|state, (builtin, element, counter, (sequence, body))| {
        state[body].operands.splice(..0, [element].into_iter().chain(counter));
        (builtin, vec![sequence, body])
    })
}

/// `match subject { patterns => statement; else => statement }`.
fn selection<'a>(rules: &Rules<'a>) -> Call<'a> {
    let patterns = with_commas(rules.expression.clone()).filter(|patterns| !patterns.is_empty());
    let body = after(FatArrow, &rules.statement, "a statement after `=>`");
    let arm = choice((token(Else).to(Vec::new()), patterns))
        .then(body.required("`=>` after the pattern"))
        .build(|state, (mut operands, body)| {
            operands.insert(0, state.as_block(body));
            state.call(Builtin::Arm, operands)
        });
    let arms = enclosed(OpenBrace, statement::list(&arm, Arms, CloseBrace), "`match`");
    after(Match, &rules.expression, "a value to match")
        .within(Head)
        .then(arms.required("`{` to start the arms"))
        .build(|_, (subject, arms)| (Builtin::Match, [vec![subject], arms].concat()))
}

fn jump<'a>(rules: &Rules<'a>) -> Call<'a> {
    let value = rules.expression.clone().or_not().map(Vec::from_iter);
    let with_value = choice((token(Return).to(Builtin::Return), token(Yield).to(Builtin::Yield)))
        .then(when(starts_jump_arguments).ignore_then(rules.arguments.clone()).or(value));
    let label = operand::reference().or_not().map(Vec::from_iter);
    let word = token(Break).to(Builtin::Break).or(token(Continue).to(Builtin::Continue));
    with_value.or(word.then(rules.arguments.clone().or(label))).boxed()
}

/// Tells `yield(label, value)` and `return()` from `return (a + b) * c` and `return () -> T`.
fn starts_jump_arguments(&State { layout, .. }: &State, at: usize) -> bool {
    match layout.kinds[at..] {
        [OpenParenthesis, CloseParenthesis, next, ..] => next != Arrow,
        [OpenParenthesis, ..] if !layout.opens_parameters(at) => {
            layout.has_comma(at) || layout.lacks_commas(at)
        }
        _ => false,
    }
}
