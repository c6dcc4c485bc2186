//! `if`, `match` and `?`.

use doir_syntax::{Builtin, Form, Syntax, flag};

use crate::code::Label;
use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::records::Part;
use crate::types::Type;
use crate::value::{Content, Value};

/// One of the blocks among which an `if` or a `match` chooses.
struct Arm {
    label: Label,
    /// Null for a missing `else`.
    block: Syntax,
    payload: Option<Value>,
}

impl Seed<'_> {
    /// `if` and `comptime if`, and so `&&` and `||`.
    pub fn choose_branch(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let node = self.node(syntax);
        let [condition, then, otherwise] = self.first_operands(syntax);
        let is_comptime = node.builtin == Builtin::ComptimeIf;
        let condition = match is_comptime {
            true => Value::bits(Type::Bool, self.known_bits(condition, Type::Bool)?),
            false => self.value(condition, Some(Type::Bool))?,
        };
        let want = if node.has(flag::LOGICAL) { Some(Type::Bool) } else { want };
        if (is_comptime || node.has(flag::LOGICAL))
            && let Content::Bits(truth) = condition.content
        {
            return self.run_arm(if truth == 0 { otherwise } else { then }, &[], want);
        }
        let arms =
            [then, otherwise].map(|block| Arm { label: self.new_label(), block, payload: None });
        self.branch(&condition, true, arms[0].label);
        self.jump(arms[1].label);
        self.lower_arms(arms.into(), if otherwise.is_null() { Some(Type::Void) } else { want })
    }

    fn run_arm(&mut self, block: Syntax, arguments: &[Value], want: Want) -> Outcome<Value> {
        block.get().map_or(Ok(Value::VOID), |block| self.block(block, arguments, want))
    }

    /// Lowers each arm at its label, and joins their values.
    fn lower_arms(&mut self, mut arms: Vec<Arm>, want: Want) -> Outcome<Value> {
        if want.is_none() {
            // An arm with a type of its own goes first, and gives that type to the others.
            arms.sort_by_cached_key(|arm| self.is_flexible(arm.block));
        }
        let exit = self.open_exit(want);
        for Arm { label, block, payload } in arms {
            self.put_label(label);
            let value = self.run_arm(block, payload.as_slice(), self.wanted_at(exit))?;
            self.leave(exit, value)?;
        }
        Ok(self.arrive(exit))
    }

    /// `match`. Every test comes first, then every arm.
    pub fn choose_arm(&mut self, syntax: Syntax, want: Want) -> Outcome<Value> {
        let [subject] = self.first_operands(syntax);
        let (subject, mut arms) = (self.value(subject, None)?, Vec::new());
        for written in self.operands(syntax).into_iter().skip(1) {
            let [block, first_pattern] = self.first_operands(written);
            let mut arm = Arm { label: self.new_label(), block, payload: None };
            if first_pattern.is_null() {
                self.jump(arm.label);
            }
            for pattern in self.operands(written).into_iter().skip(1) {
                let is_match = self.at(pattern, |seed| seed.test(pattern, &subject, &mut arm))?;
                self.branch(&is_match, true, arm.label);
            }
            arms.push(arm);
        }
        self.trap("no arm matches")?;
        self.lower_arms(arms, want)
    }

    /// Whether `subject` matches a pattern. A variant gives its payload to `arm`.
    fn test(&mut self, pattern: Syntax, subject: &Value, arm: &mut Arm) -> Outcome<Value> {
        let (node, want) = (self.node(pattern), Some(subject.r#type));
        if let (Type::Tagged(..), Form::Member) = (subject.r#type, node.form) {
            let variant = self.variant(subject.r#type, &self.text(node.name))?;
            arm.payload = Some(self.part_of(subject, variant.offset, variant.r#type)?);
            return self.is_variant(subject, variant);
        }
        if !self.is_range(pattern) {
            return self.value(pattern, want).and_then(|value| self.equal(subject, &value));
        }
        let [start, end] = self.first_operands(pattern);
        let (start, end) = (self.value(start, want)?, self.value(end, want)?);
        let upper =
            if node.builtin == Builtin::Range { Builtin::IsLess } else { Builtin::IsLessEqual };
        let is_above = self.arithmetic(Builtin::IsGreaterEqual, subject, &start)?;
        let is_below = self.arithmetic(upper, subject, &end)?;
        self.arithmetic(Builtin::BitwiseAnd, &is_above, &is_below)
    }

    fn variant(&mut self, r#type: Type, text: &str) -> Outcome<Part> {
        let name = self.name(text);
        match self.find_part(r#type, name)? {
            Some(variant) => Ok(variant),
            None => fail!(self, "`{}` has no variant `{text}`", self.show(r#type)),
        }
    }

    fn is_variant(&mut self, value: &Value, variant: Part) -> Outcome<Value> {
        let tag = self.tag_of(value)?;
        self.arithmetic(Builtin::IsEqual, &tag, &Value::bits(tag.r#type, variant.number))
    }

    /// `operand?`.
    pub fn unwrap(&mut self, operand: Syntax) -> Outcome<Value> {
        let (value, exit) = (self.value(operand, None)?, self.function_exit()?);
        let result = self.wanted_at(exit).unwrap_or(Type::Void);
        let is_option = self.variant(value.r#type, "some").is_ok();
        let (success, failure) = if is_option { ("some", "none") } else { ("ok", "error") };
        let returned = self.variant(result, failure)?;
        let success = self.variant(value.r#type, success)?;
        let failure = self.variant(value.r#type, failure)?;
        let (is_success, next) = (self.is_variant(&value, success)?, self.new_label());
        self.branch(&is_success, true, next);
        let reason = self.part_of(&value, failure.offset, failure.r#type)?;
        let returned = self.build_variant(result, returned, reason)?;
        self.leave(exit, returned)?;
        self.put_label(next);
        self.part_of(&value, success.offset, success.r#type)
    }
}
