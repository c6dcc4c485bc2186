//! Folds numbered registers back into their users, so that the printed `parsed` layer gives the
//! tree it was printed from: a literal takes its type from its use, and a place stays a place.
//!
//! `%1 : _ = value` folds when the file mentions `%1` only once more, in the next statement, and
//! evaluating `value` there cannot reorder anything. selfhost/print/parsed.doir keeps to this rule.

use std::collections::{HashMap, HashSet};

use crate::draft::{Draft, Id, MAX_HEIGHT};
use crate::state::State;
use crate::{Builtin, Form, Kind, Name, flag, literal};

/// What evaluating a value may do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Nothing,
    Reads,
    Writes,
}

/// What folding has to know about the whole file.
#[derive(Default)]
pub struct Registers {
    /// How often each numbered register is mentioned.
    mentions: HashMap<Name, u32>,
    /// The name of every `var`.
    variables: HashSet<Name>,
}

/// The references that a statement evaluates exactly once, in that order, each with the effect of
/// all that is evaluated before it.
type Uses = Vec<(Id, Effect)>;

impl State<'_> {
    pub fn count_registers(&mut self) {
        let (tokens, text) = (&self.layout.tokens, self.text);
        let name = |token| literal::name(token, text).unwrap_or_default();
        for &token in tokens.iter().filter(|it| it.kind == Kind::Name && it.text(text)[0] == b'%') {
            if let register @ [b'%', _, ..] = &*name(token)
                && register[1..].iter().all(u8::is_ascii_digit)
            {
                let register = self.intern(register);
                *self.registers.mentions.entry(register).or_default() += 1;
            }
        }
        let pairs = if self.registers.mentions.is_empty() { &[] } else { &tokens[..] }.windows(2);
        for pair in pairs.filter(|pair| (pair[0].kind, pair[1].kind) == (Kind::Var, Kind::Name)) {
            let variable = self.intern(&name(pair[1]));
            self.registers.variables.insert(variable);
        }
    }

    /// The statements of one block or namespace that are left after folding.
    pub fn fold(&mut self, statements: Vec<Id>) -> Vec<Id> {
        let mut kept: Vec<Id> = Vec::with_capacity(statements.len());
        for statement in statements {
            if kept.last().is_some_and(|&last| self.may_fold(last)) {
                self.fold_into(statement, &mut kept);
            }
            kept.push(statement);
        }
        kept
    }

    fn may_fold(&self, statement: Id) -> bool {
        let Draft { form, flags, name, r#type, value, ref operands, .. } = self[statement];
        let is_plain = form == Form::Statement && flags == 0 && operands.is_empty();
        let is_used_once = self.registers.mentions.get(&name) == Some(&2);
        is_plain && is_used_once && r#type.is_null() && !value.is_null()
    }

    /// Folds the last of the `earlier` statements into `user`, for as long as that is allowed.
    fn fold_into(&mut self, user: Id, earlier: &mut Vec<Id>) {
        let mut uses = Uses::new();
        self.visit(user, Effect::Nothing, &mut uses, 0);
        for (reference, before) in uses.into_iter().rev() {
            let Some(&register) = earlier.last() else { return };
            let Draft { name, value, place, .. } = self[register];
            if name != self[reference].name {
                continue;
            }
            let own = self.effect(value);
            let commutes = own.min(before) == Effect::Nothing || own.max(before) == Effect::Reads;
            if !self.may_fold(register) || !commutes {
                return;
            }
            let place = place.get().unwrap_or(self[reference].place);
            self[reference] = Draft { place, ..std::mem::take(&mut self[value]) };
            earlier.pop();
        }
    }

    fn effect(&self, mut value: Id) -> Effect {
        let mut least = Effect::Nothing;
        while self[value].form == Form::Member && !self[value].value.is_null() {
            (value, least) = (self[value].value, Effect::Reads);
        }
        match self[value].form {
            Form::Call | Form::Block => Effect::Writes,
            Form::Reference if self.registers.variables.contains(&self[value].name) => {
                Effect::Reads
            }
            _ => least,
        }
    }

    /// Adds the uses in `id`, and gives the effect so far once `id` has been evaluated.
    fn visit(&self, id: Id, mut so_far: Effect, uses: &mut Uses, depth: usize) -> Effect {
        let Draft { form, builtin, flags, value, ref operands, .. } = self[id];
        match form {
            // Such a tree is refused when it is committed.
            _ if depth > MAX_HEIGHT => return so_far,
            Form::Reference => uses.push((id, so_far)),
            Form::Statement if flags & flag::ALIAS == 0 => {
                return self.visit(value, so_far, uses, depth + 1);
            }
            Form::Member if !value.is_null() => {
                return self.visit(value, so_far, uses, depth + 1).max(Effect::Reads);
            }
            Form::Call if builtin != Builtin::Comptime => {
                // Of `x.f(..)`, only `x` is evaluated.
                let callee =
                    if self[value].form == Form::Member { self[value].value } else { value };
                so_far = self.visit(callee, so_far, uses, depth + 1);
                let stores = builtin == Builtin::Store || flags & flag::UPDATES != 0;
                for (position, &operand) in operands.iter().enumerate() {
                    match self[operand].form {
                        Form::Block if matches!(builtin, Builtin::None | Builtin::Arm) => {}
                        // A variable that is stored to is not read.
                        Form::Reference if stores && position == 0 => uses.push((operand, so_far)),
                        _ => so_far = self.visit(operand, so_far, uses, depth + 1),
                    }
                }
            }
            _ => {}
        }
        so_far.max(self.effect(id))
    }
}
