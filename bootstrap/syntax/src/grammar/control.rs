//! Control flow: each construct expands to a call of a builtin, with blocks as its operands.

use super::*;

pub(super) fn control<'a>(
    rules: &Rules<'a>,
    block: &Rule<'a>,
    arguments: &Rule<'a, Vec<Id>>,
) -> Rule<'a> {
    let defer = token(Kind::Defer)
        .ignore_then(rules.statement.clone().required("a statement to defer"))
        .build(|state, statement, bytes| {
            let block = state.drafts.as_block(statement);
            state.drafts.call(Builtin::Defer, &[block], bytes)
        });
    let choices = choice((
        conditional(rules, block, arguments),
        jump(rules, arguments),
        for_loop(rules, block),
        while_loop(rules, block, arguments),
        selection(rules),
        defer,
    ));
    when(|state, index| state.kind(index).is_reserved()).ignore_then(choices).boxed()
}

/// `keyword` or `comptime keyword`, giving the builtin for each.
fn perhaps_comptime<'a>(keyword: Kind, [plain, comptime]: [Builtin; 2]) -> impl Part<'a, Builtin> {
    let marked = token_if(move |state, index| {
        state.kind(index) == Kind::Comptime && state.kind(index + 1) == keyword
    });
    token(keyword).to(plain).or(marked.then(any()).to(comptime))
}

/// The head of a construct and the block after it.
fn head_and_block<'a>(
    rules: &Rules<'a>,
    block: &Rule<'a>,
    what: &'static str,
) -> Rule<'a, (Id, Id)> {
    let head = rules.expression.clone().required(what);
    head.then(block.clone().required("`{` to start the block")).within(Context::Head).boxed()
}

/// The arguments of `if(c, { }, { })`, which only a comma tells from a condition in parentheses.
fn call_form<'a>(arguments: &Rule<'a, Vec<Id>>) -> impl Part<'a, Vec<Id>> + use<'a> {
    when(|state, index| state.kind(index) == Kind::OpenParenthesis && state.layout.has_comma(index))
        .ignore_then(arguments.clone())
}

fn conditional<'a>(rules: &Rules<'a>, block: &Rule<'a>, arguments: &Rule<'a, Vec<Id>>) -> Rule<'a> {
    recursive(|conditional| {
        let chained = conditional.nested().build(|state, inner, _| state.drafts.block_of(inner));
        let otherwise = token(Kind::Else)
            .ignore_then(block.clone().or(chained).required("`{` or `if` after `else`"));
        let branches = head_and_block(rules, block, "a condition").then(otherwise.or_not()).map(
            |((condition, then), otherwise)| [&[condition, then], otherwise.as_slice()].concat(),
        );
        perhaps_comptime(Kind::If, [Builtin::If, Builtin::ComptimeIf])
            .then(call_form(arguments).or(branches))
            .build(|state, (builtin, operands), bytes| state.drafts.call(builtin, &operands, bytes))
            .boxed()
    })
    .boxed()
}

fn while_loop<'a>(rules: &Rules<'a>, block: &Rule<'a>, arguments: &Rule<'a, Vec<Id>>) -> Rule<'a> {
    let blocks = head_and_block(rules, block, "a condition")
        .build(|state, (condition, body), _| vec![state.drafts.block_of(condition), body]);
    token(Kind::While)
        .ignore_then(call_form(arguments).or(blocks))
        .build(|state, operands, bytes| state.drafts.call(Builtin::While, &operands, bytes))
        .boxed()
}

fn for_loop<'a>(rules: &Rules<'a>, block: &Rule<'a>) -> Rule<'a> {
    // In `for in x`, the name is missing rather than reserved.
    let name = when(|state, index| state.kind(index) != Kind::In)
        .ignore_then(statement::block_parameter(rules));
    let counter = token(Kind::Comma).ignore_then(name.clone().required("a name for the counter"));
    perhaps_comptime(Kind::For, [Builtin::For, Builtin::ComptimeFor])
        .then(name.required("a name for each element").then(counter.or_not()))
        .then_ignore(token(Kind::In).required("`in`"))
        .then(head_and_block(rules, block, "something to loop over"))
        .build(|state, ((builtin, (element, counter)), (sequence, body)), bytes| {
            if state.has_failed {
                return Id::NULL;
            }
            let statements = [&[element], counter.as_slice(), state.drafts.operands(body)].concat();
            state.drafts.set_operands(body, &statements);
            state.drafts.call(builtin, &[sequence, body], bytes)
        })
        .boxed()
}

/// `match subject { patterns => statement; else => statement }`.
fn selection<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let patterns = with_commas(rules.expression.clone()).filter(|patterns| !patterns.is_empty());
    let arm = choice((token(Kind::Else).map(|_| Vec::new()), patterns))
        .then_ignore(token(Kind::FatArrow).required("`=>` after the pattern"))
        .then(rules.statement.clone().required("a statement after `=>`"))
        .build(|state, (mut operands, body), bytes| {
            operands.insert(0, state.drafts.as_block(body));
            state.drafts.call(Builtin::Arm, &operands, bytes)
        });
    let arms = statement::list(arm.boxed(), Context::Arms, Kind::CloseBrace);
    let subject = rules.expression.clone().required("a value to match").within(Context::Head);
    token(Kind::Match)
        .ignore_then(subject)
        .then(enclosed(Kind::OpenBrace, arms, "`match`").required("`{` to start the arms"))
        .build(|state, (subject, mut operands), bytes| {
            operands.insert(0, subject);
            state.drafts.call(Builtin::Match, &operands, bytes)
        })
        .boxed()
}

fn jump<'a>(rules: &Rules<'a>, arguments: &Rule<'a, Vec<Id>>) -> Rule<'a> {
    let value = rules.expression.clone().or_not().map(Vec::from_iter);
    let with_value =
        choice((token(Kind::Return).to(Builtin::Return), token(Kind::Yield).to(Builtin::Yield)))
            .then(when(starts_jump_arguments).ignore_then(arguments.clone()).or(value));
    let label = operand::reference().or_not().map(Vec::from_iter);
    let word =
        token(Kind::Break).to(Builtin::Break).or(token(Kind::Continue).to(Builtin::Continue));
    let with_label = word.then(arguments.clone().or(label));
    with_value
        .or(with_label)
        .build(|state, (builtin, operands), bytes| state.drafts.call(builtin, &operands, bytes))
        .boxed()
}

/// Tells `yield(label, value)` and `return()` from `return (a + b) * c` and `return () -> T`.
fn starts_jump_arguments(state: &State, index: usize) -> bool {
    let layout = state.layout;
    match (layout.kind(index), layout.kind(index + 1)) {
        (Kind::OpenParenthesis, Kind::CloseParenthesis) => layout.kind(index + 2) != Kind::Arrow,
        (Kind::OpenParenthesis, _) if !layout.opens_parameters(index) => {
            layout.has_comma(index) || layout.lacks_commas(index)
        }
        _ => false,
    }
}
