//! Statements, parameters, and the lists of statements at which the parser recovers.

use super::*;
use crate::token::updating_operator;

/// Items, each with an optional position and an end, up to but not including the token `last`.
pub fn list<'a>(item: &Rule<'a>, context: Context, last: Kind) -> Rule<'a, Vec<Id>> {
    let takes_commas = matches!(context, Variants | Arms);
    let is_separator = move |it| matches!(it, Newline | Semicolon) || it == Comma && takes_commas;
    let is_end = move |kind| is_separator(kind) || kind == last || kind == End;
    let (what, end) = match context {
        Arms => ("a pattern", "the end of the arm"),
        Variants => ("a variant", "the end of the variant"),
        _ => ("a statement", "the end of the statement"),
    };
    let ending = when(move |state, at| is_end(state.kind(at))).required(end);
    let placed = item.required(what).then(token(Position).or_not()).then_ignore(ending);
    let starts = when(move |state, at| !is_end(state.kind(at)));
    let recovering = custom(move |reader: &mut Reader<'a, '_>| {
        let (mut end, (item, position)) = (reader.parse(&starts)?, reader.parse(&placed)?);
        let (reached, state) = here(reader);
        if let Some(place) = position.and_then(|at| state.stated_place(at)) {
            state[item].place = place;
        }
        if std::mem::take(&mut state.has_failed) {
            // Skip from the statement's start to its end, over whole pairs of brackets.
            while end < reached || !is_end(state.kind(end)) {
                end = state.layout.after(end);
            }
            (reached..end).for_each(|_| reader.skip());
        }
        Ok(item)
    });
    let separators = token_if(move |state, at| is_separator(state.kind(at))).repeated();
    let items = recovering.then_ignore(separators.clone()).repeated().collect();
    separators.ignore_then(items).within(context).boxed()
}

/// `{ statements }`, as the body of a type or a namespace.
pub fn body<'a>(statement: &Rule<'a>, context: Context, what: &'static str) -> Rule<'a, Vec<Id>> {
    enclosed(OpenBrace, list(statement, context, CloseBrace), what).boxed()
}

/// `{ |names| statements }`.
pub fn block<'a>(statement: &Rule<'a>, unary: &Rule<'a>) -> Rule<'a> {
    let names = with_commas(block_parameter(unary))
        .delimited_by(token(Bar), token(Bar).required("`|` after the block's names"))
        .or(token(Or).to(Vec::new()));
    let names = token(Newline).or_not().ignore_then(names.optional());
    let inside = names.then(list(statement, Code, CloseBrace));
    enclosed(OpenBrace, inside, "block").node(|state, (names, mut statements)| {
        statements.splice(..0, names);
        Draft { operands: statements, ..state.draft(Form::Block) }
    })
}

/// A name that is being declared. A reserved word is refused, but understood.
fn declared_name<'a>() -> Rule<'a, usize> {
    token_if(|state, at| state.kind(at).is_word()).build(|state, at| {
        if state.kind(at).is_reserved() && !matches!(state.context, Members | Variants) {
            let word = state.display(at);
            let message = format!("`{word}` is a reserved word, so it cannot be used as a name");
            let help = format!("choose another name, or write it as `%\"{word}\"`");
            state.report(state.error_at(at, message).help(help));
        }
        at
    })
}

/// `name`, `&name` or `name: Type`, between bars or after `for`.
pub fn block_parameter<'a>(unary: &Rule<'a>) -> Rule<'a> {
    let by_pointer = token(Ampersand).to(flag::BY_POINTER).then(declared_name().required("a name"));
    let name = by_pointer.or(declared_name().map(|name| (0, name)));
    name.then(after(Colon, unary, "a type").optional()).node(|state, ((flags, name), r#type)| {
        state.declare(name, flags | flag::PARAMETER, r#type, Id::NULL)
    })
}

/// Any number of `@name` or `@name(arguments)`, each perhaps with a line to itself.
fn attributes<'a>(arguments: &Rule<'a, Vec<Id>>) -> Rule<'a, Vec<Id>> {
    let name = operand::dotted_name().required("the name of an attribute");
    let value = name.then(arguments.clone().or_not()).build(|state, (value, arguments)| {
        let call = state.draft(Form::Call);
        arguments.map_or(value, |operands| state.add(Draft { value, operands, ..call }))
    });
    value.delimited_by(token(At), token(Newline).or_not()).repeated().collect().boxed()
}

/// `(parameters)`, as a function type with no result yet.
pub fn parameters<'a>(expression: &Rule<'a>, arguments: &Rule<'a, Vec<Id>>) -> Rule<'a> {
    let deduced = token(Deduced).to(flag::DEDUCED).optional();
    let declared_type = (token(Ellipsis).to((flag::VARIADIC, Id::NULL)))
        .or(deduced.then(expression.required("the parameter's type")));
    let known = token_if(|state, at| state.kind(at) == Comptime && state.kind(at + 1) != Colon);
    let starts = when(|state, at| state.kind(at).is_word() || state.kind(at) == At);
    let parameter = group((
        starts.ignore_then(attributes(arguments)),
        known.to(flag::KNOWN).optional(),
        declared_name().required("the name of a parameter"),
        token(Colon).required("`:` and the parameter's type").ignore_then(declared_type),
        after(Assign, expression, "a default value").optional(),
    ))
    .node(|state, (operands, known, name, (flags, r#type), default)| Draft {
        operands,
        ..state.declare(name, known | flags, r#type, default)
    });
    let c_variadic = token(Ellipsis).then(token(Comma).or_not()).to(flag::VARIADIC).optional();
    enclosed(OpenParenthesis, with_commas(parameter).then(c_variadic), "list of parameters").node(
        |state, (operands, flags)| Draft { operands, flags, ..state.draft(Form::FunctionType) },
    )
}

/// A declaration, an assignment or an expression, with its attributes and `export`.
pub fn statement<'a>(statement: &Rule<'a>, expression: &Rule<'a>) -> Rule<'a> {
    let variant = when(starts_plain_variant)
        .ignore_then(declared_name().then(after(Assign, expression, "a value").optional()))
        .node(|state, (name, number)| state.declare(name, flag::VARIANT, Id::NULL, number));
    let plain = choice([declaration(statement, expression), variant, assignment(expression)]);
    let attributes = attributes(&expression::arguments_with_commas(expression));
    let export = when(|state, at| {
        state.kind(at) == Export && !is_declared(state, at) && !starts_plain_variant(state, at)
    });
    let marked = group((
        ahead!(At).or(export.clone()).ignore_then(attributes.clone()),
        export.then_ignore(any()).or_not(),
        attributes,
        plain.required("a declaration"),
    ))
    .build(|state, (before, export, after, statement)| {
        let statement = attach(state, statement, [before, after].concat());
        export.map_or(statement, |export| mark_exported(state, statement, export))
    });
    when(|_, _| true).then(marked.or(plain)).build(|state, (first, statement)| {
        let is_declaration = state[statement].form == Form::Statement;
        if is_declaration && let Some(documentation) = state.layout.documentation.get(&first) {
            state[statement].documentation = state.intern(documentation);
        }
        statement
    })
}

/// An expression needs a statement to carry attributes, except that `@unused _ : _ = e` is how
/// the core spells the bare expression.
fn attach(state: &mut State, mut statement: Id, attributes: Vec<Id>) -> Id {
    if attributes.is_empty() {
        return statement;
    }
    if state[statement].form != Form::Statement {
        let carrier = Draft::new(Form::Statement, state[statement].bytes.clone());
        statement = state.add(Draft { value: statement, ..carrier });
    }
    let Draft { name, r#type, flags, value, .. } = state[statement];
    let is_unused = matches!(attributes[..], [only] if state.is_word(only, "unused"));
    state[statement].operands = attributes;
    let is_bare = is_unused && name.is_null() && r#type.is_null() && flags == 0;
    value.get().filter(|_| is_bare).unwrap_or(statement)
}

fn mark_exported(state: &mut State, statement: Id, export: usize) -> Id {
    state[statement].flags |= flag::EXPORTED;
    let Draft { form, flags, .. } = state[statement];
    if !matches!(form, Form::Statement | Form::Language) && flags & flag::FLATTENED == 0 {
        let error = state.error_at(export, "`export` must be followed by a declaration");
        state.report(error.help("write it where the name is declared: `export name := ...`"));
    }
    statement
}

fn is_declared(state: &State, at: usize) -> bool {
    matches!(state.kind(at + 1), Colon | Define) && state.kind(at).is_word()
}

/// Whether `red` or `green = 5` comes next.
fn starts_plain_variant(state: &State, at: usize) -> bool {
    let (kind, next) = (state.kind(at), state.kind(at + 1));
    state.context == Variants
        && kind.is_word()
        && !(kind == Export && (next.is_word() || next == At))
}

/// `[var] name := value` or `[var] name : Type [= value]`.
fn declaration<'a>(statement: &Rule<'a>, expression: &Rule<'a>) -> Rule<'a> {
    let inferred = after(Define, expression, "a value").map(|value| (Id::NULL, value));
    // After `: type =` and `: namespace =`, braces hold members rather than code.
    let members = |word: &'static str, form, context| {
        let body = body(statement, context, word).required("`{`");
        let body = body.node(move |state, operands| Draft { operands, ..state.draft(form) });
        let is_word = when(move |state, at| state.spelling(at) == word.as_bytes());
        let starts = ahead!(_, Assign, OpenBrace).then(is_word);
        starts.ignore_then(expression.clone()).then_ignore(any()).then(body)
    };
    let forgotten_assign = ahead!(OpenBrace).ignore_then(missing("`=` before the body"));
    let initial = after(Assign, expression, "a value").or(forgotten_assign).optional();
    let typed = token(Colon).ignore_then(choice((
        members("type", Form::Record, Members),
        members("namespace", Form::Namespace, Code),
        expression.required("a type").within(DeclaredType).then(initial),
    )));
    let variable = token_if(|state, at| state.kind(at) == Var && state.context != Variants);
    group((
        when(is_declared).to(0).or(variable.to(flag::VARIABLE)),
        declared_name().required("a name after `var`"),
        inferred.or(typed).required("`:` or `:=` after the name"),
    ))
    .node(|state, (flags, name, (r#type, value))| {
        let statement = state.declare(name, flags, r#type, value);
        interpret_type(state, statement)
    })
}

/// Applies the meanings that a type has only in a declaration.
fn interpret_type(state: &mut State, statement: Draft) -> Draft {
    let Draft { r#type, flags, .. } = statement;
    if state.is_word(r#type, "alias") && !statement.value.is_null() {
        return Draft { r#type: Id::NULL, flags: flags | flag::ALIAS, ..statement };
    }
    let declared = &mut state[r#type];
    if declared.is_ordinary_call() && declared.operands.is_empty() && !declared.is_sealed {
        let function = Draft::new(Form::FunctionType, declared.bytes.clone());
        *declared = Draft { r#type: declared.value, ..function };
    }
    // In an enum, `circle : f64` is a variant, unlike a method, a constant or a type.
    let is_variant = !(declared.form == Form::FunctionType || r#type.is_null())
        && state.context == Variants
        && !["type", "namespace", "block"].iter().any(|word| state.is_word(r#type, word));
    if is_variant { Draft { flags: flags | flag::VARIANT, ..statement } } else { statement }
}

/// An expression, perhaps with `= value` or `+= value` after it.
fn assignment<'a>(expression: &Rule<'a>) -> Rule<'a> {
    let stored = ahead!(Assign | Update).then_ignore(any()).then(expression.required("a value"));
    expression.clone().then(stored.or_not()).build(|state, (place, stored)| {
        let Some((operator, value)) = stored else { return place };
        let update = updating_operator(state.spelling(operator));
        let call = state.call(update.unwrap_or(Builtin::Store), [place, value]);
        state[call].flags = update.map_or(0, |_| flag::UPDATES);
        call
    })
}
