//! Statements, parameters, and the lists of statements at which the parser recovers.

use super::*;
use crate::token::updating_operator;

/// Items, each with an optional position and an end, up to but not including the token `last`.
pub(super) fn list<'a>(item: Rule<'a>, context: Context, last: Kind) -> Rule<'a, Vec<Id>> {
    let is_separator = move |kind| {
        matches!(kind, Kind::Newline | Kind::Semicolon)
            || kind == Kind::Comma && matches!(context, Context::Variants | Context::Arms)
    };
    let is_end = move |kind| is_separator(kind) || kind == last || kind == Kind::End;
    let (what, end) = match context {
        Context::Arms => ("a pattern", "the end of the arm"),
        Context::Variants => ("a variant", "the end of the variant"),
        _ => ("a statement", "the end of the statement"),
    };
    let placed = item
        .required(what)
        .then(token(Kind::Position).or_not())
        .then_ignore(when(move |state, index| is_end(state.kind(index))).required(end))
        .build(|state, (item, position), _| {
            if let Some(place) = position.and_then(|index| state.stated_place(index)) {
                state.drafts[item].place = place;
            }
            item
        });
    let recovering = custom(move |reader: &mut Reader<'a, '_>| {
        let start = next_index(reader);
        let item = reader.parse(&placed)?;
        if reader.state().has_failed {
            skip_statement(reader, start, is_end);
        }
        Ok(item)
    });
    let separators = token_if(move |state, index| is_separator(state.kind(index))).repeated();
    let items = when(move |state, index| !is_end(state.kind(index)))
        .ignore_then(recovering)
        .then_ignore(separators.clone());
    separators.ignore_then(items.repeated().collect()).within(context).boxed()
}

/// Moves to the end of the failed statement that began at `start`, over whole pairs of brackets.
fn skip_statement(reader: &mut Reader, start: usize, is_end: impl Fn(Kind) -> bool) {
    let (failed_at, layout) = (next_index(reader), reader.state().layout);
    let mut end = start;
    while end < failed_at || !is_end(layout.kind(end)) {
        end = layout.after(end);
    }
    (failed_at..end).for_each(|_| reader.skip());
    reader.state().has_failed = false;
}

/// `{ statements }`, as the body of a type or a namespace.
pub(super) fn body<'a>(
    statement: &Rule<'a>,
    context: Context,
    what: &'static str,
) -> Rule<'a, Vec<Id>> {
    enclosed(Kind::OpenBrace, list(statement.clone(), context, Kind::CloseBrace), what).boxed()
}

/// `{ |names| statements }`.
pub(super) fn block<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let names = with_commas(block_parameter(rules))
        .delimited_by(token(Kind::Bar), token(Kind::Bar).required("`|` after the block's names"))
        .or(token(Kind::Or).map(|_| Vec::new()));
    let statements = list(rules.statement.clone(), Context::Code, Kind::CloseBrace);
    let inside = token(Kind::Newline).or_not().ignore_then(names.or_not()).then(statements);
    enclosed(Kind::OpenBrace, inside, "block")
        .build(|state, (names, mut statements), bytes| {
            statements.splice(..0, names.unwrap_or_default());
            state.sequence(Form::Block, statements, bytes)
        })
        .boxed()
}

/// `name`, `&name` or `name: Type`, between bars or after `for`.
pub(super) fn block_parameter<'a>(rules: &Rules<'a>) -> Rule<'a> {
    let by_pointer = token(Kind::Ampersand).ignore_then(declared_name().required("a name"));
    let name =
        by_pointer.map(|name| (name, flag::BY_POINTER)).or(declared_name().map(|name| (name, 0)));
    let declared_type = token(Kind::Colon).ignore_then(rules.unary.clone().required("a type"));
    name.then(declared_type.or_not())
        .build(|state, ((name, flags), declared_type), _| {
            let r#type = unless_inferred(state, declared_type.unwrap_or_default());
            let draft = Draft { flags: flags | flag::PARAMETER, r#type, ..state.declare(name) };
            state.drafts.add(draft)
        })
        .boxed()
}

fn unless_inferred(state: &State, declared_type: Id) -> Id {
    if state.is_word(declared_type, "_") { Id::NULL } else { declared_type }
}

/// `@name` or `@name(arguments)`, perhaps with a line to itself.
fn attribute<'a>(arguments: &Rule<'a, Vec<Id>>) -> Rule<'a> {
    let name = operand::dotted_name().required("the name of an attribute");
    let value = name.then(arguments.clone().or_not()).build(|state, (name, arguments), bytes| {
        arguments.map_or(name, |arguments| expression::call(state, name, &arguments, bytes))
    });
    value.delimited_by(token(Kind::At), token(Kind::Newline).or_not()).boxed()
}

/// `(parameters)`, as a function type with no result yet.
pub(super) fn parameters<'a>(expression: &Rule<'a>, arguments: &Rule<'a, Vec<Id>>) -> Rule<'a> {
    let plain_type = expression.clone().required("the parameter's type");
    let declared_type = choice((
        token(Kind::Ellipsis).to((flag::VARIADIC, Id::NULL)),
        token(Kind::Deduced).to(flag::DEDUCED).then(plain_type.clone()),
        empty().to(0).then(plain_type),
    ));
    let known = token_if(|state, index| {
        state.kind(index) == Kind::Comptime && state.kind(index + 1) != Kind::Colon
    });
    let default = token(Kind::Assign).ignore_then(expression.clone().required("a default value"));
    let parameter = group((
        when(|state, index| state.kind(index).is_word() || state.kind(index) == Kind::At),
        attribute(arguments).repeated().collect::<Vec<_>>(),
        known.to(flag::KNOWN).or_not(),
        declared_name().required("the name of a parameter"),
        token(Kind::Colon).required("`:` and the parameter's type").ignore_then(declared_type),
        default.or_not(),
    ))
    .build(|state, (_, attributes, known, name, (flags, declared_type), default), _| {
        let draft = Draft {
            flags: flags | known.unwrap_or_default(),
            r#type: unless_inferred(state, declared_type),
            value: default.unwrap_or_default(),
            ..state.declare(name)
        };
        state.drafts.add_with(draft, &attributes)
    });
    let c_variadic = token(Kind::Ellipsis).then(token(Kind::Comma).or_not()).to(flag::VARIADIC);
    let inside = with_commas(parameter.boxed()).then(c_variadic.or_not());
    enclosed(Kind::OpenParenthesis, inside, "list of parameters")
        .build(|state, (parameters, flags), bytes| {
            let flags = flags.unwrap_or_default();
            let draft = Draft { flags, ..Draft::new(Form::FunctionType, bytes) };
            state.drafts.add_with(draft, &parameters)
        })
        .boxed()
}

/// A declaration, an assignment or an expression, with its attributes and `export`.
pub(super) fn statement<'a>(statement: Rule<'a>, expression: Rule<'a>) -> Rule<'a> {
    let plain = choice((
        when(starts_declaration).ignore_then(declaration(&statement, &expression)),
        when(starts_plain_variant).ignore_then(plain_variant(&expression)),
        assignment(&expression),
    ))
    .boxed();
    let attributes =
        attribute(&expression::arguments_with_commas(&expression)).repeated().collect::<Vec<_>>();
    let is_export = |state: &State, index| {
        state.kind(index) == Kind::Export
            && !starts_declaration(state, index)
            && !starts_plain_variant(state, index)
    };
    let marked = group((
        when(move |state, index| state.kind(index) == Kind::At || is_export(state, index)),
        attributes.clone(),
        token_if(is_export).or_not(),
        attributes,
        plain.clone().required("a declaration"),
    ))
    .build(|state, (_, before, export, after, statement), _| {
        let statement = attach(state, statement, &[before, after].concat());
        export.map_or(statement, |export| mark_exported(state, statement, export))
    });
    marked
        .or(plain)
        .map_with(|statement, matched| {
            let first = matched.span().start;
            let state: &mut State = matched.state();
            if state.drafts[statement].form == Form::Statement
                && let Some(documentation) = state.layout.documentation(first)
            {
                state.drafts[statement].documentation = state.intern(documentation);
            }
            statement
        })
        .boxed()
}

/// An expression needs a statement to carry attributes, except that `@unused _ : _ = e` is how
/// the core spells the bare expression.
fn attach(state: &mut State, mut statement: Id, attributes: &[Id]) -> Id {
    if attributes.is_empty() {
        return statement;
    }
    if state.drafts[statement].form != Form::Statement {
        let carrier = Draft::new(Form::Statement, state.drafts[statement].bytes());
        statement = state.drafts.add(Draft { value: statement, ..carrier });
    }
    let draft = state.drafts[statement];
    let is_anonymous = draft.name.is_null() && draft.r#type.is_null() && draft.flags == 0;
    let is_unused = matches!(attributes, &[only] if state.is_word(only, "unused"));
    if is_anonymous && is_unused && !draft.value.is_null() {
        return draft.value;
    }
    state.drafts.set_operands(statement, attributes);
    statement
}

fn mark_exported(state: &mut State, statement: Id, export: usize) -> Id {
    let draft = &mut state.drafts[statement];
    draft.flags |= flag::EXPORTED;
    if !matches!(draft.form, Form::Statement | Form::Language) && draft.flags & flag::FLATTENED == 0
    {
        let message = "`export` must be followed by a declaration";
        let mistake = Mistake::at(state.layout.token(export), message);
        state.report(mistake.help("write it where the name is declared: `export name := ...`"));
    }
    statement
}

fn is_declared(state: &State, index: usize) -> bool {
    matches!(state.kind(index + 1), Kind::Colon | Kind::Define) && state.kind(index).is_word()
}

fn starts_declaration(state: &State, index: usize) -> bool {
    is_declared(state, index)
        || state.kind(index) == Kind::Var && state.context != Context::Variants
}

fn starts_plain_variant(state: &State, index: usize) -> bool {
    let next = state.kind(index + 1);
    state.context == Context::Variants
        && state.kind(index).is_word()
        && !(state.kind(index) == Kind::Export && (next.is_word() || next == Kind::At))
}

/// `red` or `green = 5`.
fn plain_variant<'a>(expression: &Rule<'a>) -> Rule<'a> {
    let number = token(Kind::Assign).ignore_then(expression.clone().required("a value"));
    declared_name()
        .then(number.or_not())
        .build(|state, (name, number), _| {
            let value = number.unwrap_or_default();
            let draft = Draft { flags: flag::VARIANT, value, ..state.declare(name) };
            state.drafts.add(draft)
        })
        .boxed()
}

/// `[var] name := value` or `[var] name : Type [= value]`.
fn declaration<'a>(statement: &Rule<'a>, expression: &Rule<'a>) -> Rule<'a> {
    let value = expression.clone().required("a value");
    let inferred = token(Kind::Define).ignore_then(value.clone()).map(|value| (Id::NULL, value));

    // After `: type =` and `: namespace =`, braces hold members rather than code.
    let members = |word: &'static str, form, context| {
        when(move |state, index| {
            (state.kind(index + 1), state.kind(index + 2)) == (Kind::Assign, Kind::OpenBrace)
                && state.spelling(index) == word.as_bytes()
        })
        .ignore_then(expression.clone())
        .then_ignore(any())
        .then(
            body(statement, context, word)
                .required("`{`")
                .build(move |state, members, bytes| state.sequence(form, members, bytes)),
        )
    };
    let forgotten_assign = when(|state, index| state.kind(index) == Kind::OpenBrace)
        .ignore_then(missing("`=` before the body"));
    let initial = token(Kind::Assign).ignore_then(value).or(forgotten_assign).or_not();
    let typed = token(Kind::Colon).ignore_then(choice((
        members("type", Form::Record, Context::Members),
        members("namespace", Form::Namespace, Context::Code),
        expression
            .clone()
            .required("a type")
            .within(Context::Type)
            .then(initial.map(Option::unwrap_or_default)),
    )));
    token_if(|state, index| !is_declared(state, index))
        .to(flag::VARIABLE)
        .or_not()
        .then(declared_name().required("a name after `var`"))
        .then(inferred.or(typed).required("`:` or `:=` after the name"))
        .build(|state, ((flags, name), (r#type, value)), _| {
            let flags = flags.unwrap_or_default();
            let draft = Draft { flags, r#type, value, ..state.declare(name) };
            let draft = interpret_type(state, draft);
            state.drafts.add(draft)
        })
        .boxed()
}

/// Applies the meanings that a type has only in a declaration.
fn interpret_type(state: &mut State, mut statement: Draft) -> Draft {
    let declared = state.drafts[statement.r#type];
    if state.is_word(statement.r#type, "_") {
        statement.r#type = Id::NULL;
    } else if state.is_word(statement.r#type, "alias") && !statement.value.is_null() {
        statement.r#type = Id::NULL;
        statement.flags |= flag::ALIAS;
    } else if declared.is_ordinary_call() && declared.operands.count == 0 && !declared.is_sealed {
        let function = Draft::new(Form::FunctionType, declared.bytes());
        state.drafts[statement.r#type] = Draft { r#type: declared.value, ..function };
    }
    if state.context == Context::Variants && has_payload(state, &statement) {
        statement.flags |= flag::VARIANT;
    }
    statement
}

/// In an enum, tells `circle : f64` and `circle : f64 = 1` from methods, constants and types.
fn has_payload(state: &State, statement: &Draft) -> bool {
    let declares_member = state.drafts[statement.r#type].form == Form::FunctionType
        || ["type", "namespace", "block"].iter().any(|word| state.is_word(statement.r#type, word));
    !statement.r#type.is_null() && !declares_member
}

/// An expression, perhaps with `= value` or `+= value` after it.
fn assignment<'a>(expression: &Rule<'a>) -> Rule<'a> {
    let operator =
        token_if(|state, index| matches!(state.kind(index), Kind::Assign | Kind::Update));
    expression
        .clone()
        .then(operator.then(expression.clone().required("a value")).or_not())
        .build(|state, (place, stored), bytes| match stored {
            Some((operator, value)) => store(state, [place, value], operator, bytes),
            None => place,
        })
        .boxed()
}

fn store(state: &mut State, operands: [Id; 2], operator: usize, bytes: Bytes) -> Id {
    let (builtin, flags) = match updating_operator(state.spelling(operator)) {
        Some(builtin) => (builtin, flag::UPDATES),
        None => (Builtin::Store, 0),
    };
    state.drafts.add_with(Draft { builtin, flags, ..Draft::new(Form::Call, bytes) }, &operands)
}
