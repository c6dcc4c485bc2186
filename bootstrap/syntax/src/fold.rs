//! Folds numbered registers back into their users, so that the printed `parsed` layer gives the
//! tree it was printed from: a literal takes its type from its use, and a place stays a place.
//!
//! `%1 : _ = value` folds when the file mentions `%1` only once more, in the next statement, and
//! evaluating `value` there cannot reorder anything. selfhost/print/parsed.doir keeps to this rule.

use std::collections::{HashMap, HashSet};

use crate::commit::MAX_HEIGHT;
use crate::draft::{Draft, Drafts, Id};
use crate::{Builtin, Form, Name, flag};

/// What evaluating a value may do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Nothing,
    Reads,
    Writes,
}

impl Effect {
    fn commutes_with(self, other: Effect) -> bool {
        self.min(other) == Effect::Nothing || self.max(other) == Effect::Reads
    }
}

/// What folding has to know about the whole file.
#[derive(Default)]
pub(crate) struct Registers {
    /// How often each numbered register is mentioned.
    pub mentions: HashMap<Name, u32>,
    /// The name of every `var`.
    pub variables: HashSet<Name>,
}

/// Whether `name` is `%` and digits.
pub(crate) fn is_numbered(name: &[u8]) -> bool {
    name.len() > 1 && name[0] == b'%' && name[1..].iter().all(u8::is_ascii_digit)
}

impl Registers {
    /// The statements of one block or namespace that are left after folding.
    pub fn fold(&self, drafts: &mut Drafts, statements: Vec<Id>) -> Vec<Id> {
        if self.mentions.is_empty() {
            return statements;
        }
        let mut kept: Vec<Id> = Vec::with_capacity(statements.len());
        for statement in statements {
            if kept.last().is_some_and(|&last| self.may_fold(&drafts[last])) {
                self.fold_into(statement, drafts, &mut kept);
            }
            kept.push(statement);
        }
        kept
    }

    fn may_fold(&self, statement: &Draft) -> bool {
        statement.form == Form::Statement
            && statement.flags == 0
            && statement.operands.count == 0
            && statement.r#type.is_null()
            && !statement.value.is_null()
            && self.mentions.get(&statement.name) == Some(&2)
    }

    /// Folds the last of the `earlier` statements into `user`, for as long as that is allowed.
    fn fold_into(&self, user: Id, drafts: &mut Drafts, earlier: &mut Vec<Id>) {
        let mut walk = Walk { registers: self, drafts, so_far: Effect::Nothing, uses: Vec::new() };
        walk.visit(user, 0);
        for (reference, before) in walk.uses.into_iter().rev() {
            let Some(register) = earlier.last().map(|&last| drafts[last]) else { return };
            if register.name != drafts[reference].name {
                continue;
            }
            if !self.may_fold(&register)
                || !self.effect(drafts, register.value).commutes_with(before)
            {
                return;
            }
            let place = register.place.get().unwrap_or(drafts[reference].place);
            drafts[reference] = Draft { place, ..drafts[register.value] };
            earlier.pop();
        }
    }

    fn effect(&self, drafts: &Drafts, value: Id) -> Effect {
        let draft = &drafts[value];
        match draft.form {
            Form::Call | Form::Block => Effect::Writes,
            Form::Reference if self.variables.contains(&draft.name) => Effect::Reads,
            Form::Member if !draft.value.is_null() => {
                let mut base = value;
                while drafts[base].form == Form::Member {
                    base = drafts[base].value;
                }
                self.effect(drafts, base).max(Effect::Reads)
            }
            _ => Effect::Nothing,
        }
    }
}

/// Visits the values that a statement evaluates exactly once, in that order.
struct Walk<'a> {
    registers: &'a Registers,
    drafts: &'a Drafts,
    so_far: Effect,
    /// Each reference, with the effect of all that is evaluated before it.
    uses: Vec<(Id, Effect)>,
}

impl Walk<'_> {
    fn visit(&mut self, id: Id, depth: usize) {
        let draft = &self.drafts[id];
        match draft.form {
            // Such a tree is refused when it is committed.
            _ if depth > MAX_HEIGHT => return,
            Form::Reference => self.uses.push((id, self.so_far)),
            Form::Statement if draft.flags & flag::ALIAS != 0 => {}
            Form::Statement | Form::Member => self.visit(draft.value, depth + 1),
            Form::Call if draft.builtin != Builtin::Comptime => self.visit_call(id, depth + 1),
            _ => {}
        }
        let own = match draft.form {
            Form::Member if !draft.value.is_null() => Effect::Reads,
            _ => self.registers.effect(self.drafts, id),
        };
        self.so_far = self.so_far.max(own);
    }

    fn visit_call(&mut self, id: Id, depth: usize) {
        let call = &self.drafts[id];
        let callee = &self.drafts[call.value];
        // Of `x.f(..)`, only `x` is evaluated.
        self.visit(if callee.form == Form::Member { callee.value } else { call.value }, depth);

        let stores = call.builtin == Builtin::Store || call.flags & flag::UPDATES != 0;
        let quotes_blocks = matches!(call.builtin, Builtin::None | Builtin::Arm);
        for (position, &operand) in self.drafts.operands(id).iter().enumerate() {
            match self.drafts[operand].form {
                Form::Block if quotes_blocks => {}
                // A variable that is stored to is not read.
                Form::Reference if stores && position == 0 => {
                    self.uses.push((operand, self.so_far))
                }
                _ => self.visit(operand, depth),
            }
        }
    }
}
