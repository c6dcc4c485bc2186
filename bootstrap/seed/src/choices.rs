//! `if`, `match`, `?`, and the checks that trap.

use doir_syntax::{Builtin, Form, Name, Syntax, flag};

use crate::code::{Label, Step};
use crate::compiler::{Outcome, Seed, fail};
use crate::control::ExitId;
use crate::expressions::Want;
use crate::records::Part;
use crate::scope::Construct;
use crate::types::Type;
use crate::value::{Content, Value};

/// One of the blocks among which an `if` or a `match` chooses.
struct Arm {
    label: Label,
    block: Syntax,
    /// The variants that lead to it.
    variants: Vec<Part>,
}

impl Seed<'_> {
    /// `if` and `comptime if`, and so `&&` and `||`.
    pub fn choose_branch(&mut self, syntax: Syntax, exit: ExitId) -> Outcome<Value> {
        let node = self.node(syntax);
        let [condition, then, otherwise] = self.first_operands(syntax);
        let is_comptime = node.builtin == Builtin::ComptimeIf;
        let condition = match is_comptime {
            true => self.at(condition, |seed| seed.known(|seed| seed.check(condition, Type::BOOL))),
            false => self.check(condition, Type::BOOL),
        };
        let want = match self.wanted_at(exit) {
            _ if node.has(flag::LOGICAL) => Want::Type(Type::BOOL),
            _ if otherwise.is_null() && !is_comptime => Want::Nothing,
            want => want,
        };
        if (is_comptime || node.has(flag::LOGICAL))
            && let Content::Bits(truth) = condition.clone()?.content
        {
            let taken = if truth == 0 { otherwise } else { then };
            return taken.get().map_or(Ok(Value::VOID), |taken| self.block(taken, &[], want));
        }
        let arms = [then, otherwise].map(|block| self.new_arm(block));
        let truth = self.temporary(condition.as_ref().unwrap_or(&Value::VOID));
        self.emit(Step::Branch { condition: truth, when: false, target: arms[1].label });
        self.emit(Step::Jump(arms[0].label));
        let value = self.lower_arms(arms.into(), &Value::VOID, want);
        condition.and(value)
    }

    fn new_arm(&mut self, block: Syntax) -> Arm {
        Arm { label: self.body.code.label(), block, variants: Vec::new() }
    }

    /// Lowers each arm at its label, and joins their values.
    fn lower_arms(&mut self, mut arms: Vec<Arm>, subject: &Value, want: Want) -> Outcome<Value> {
        if want == Want::Anything {
            // An arm with a type of its own goes first, and gives that type to the others.
            arms.sort_by_cached_key(|arm| self.is_flexible(arm.block));
        }
        let exit = self.open_exit(want);
        let mut outcome = Ok(());
        for arm in arms {
            self.emit(Step::Label(arm.label));
            outcome = outcome.and(self.lower_arm(&arm, subject, exit));
        }
        outcome.map(|()| self.arrive(exit))
    }

    fn lower_arm(&mut self, arm: &Arm, subject: &Value, exit: ExitId) -> Outcome<()> {
        if arm.block.is_null() {
            return self.leave(exit, Value::VOID);
        }
        self.at(arm.block, |seed| {
            let payload = match arm.variants.split_first() {
                Some((first, rest)) if rest.iter().all(|other| other.r#type == first.r#type) => {
                    Some(seed.part_of(subject, first.offset, first.r#type)?)
                }
                _ => None,
            };
            let value = seed.block(arm.block, payload.as_slice(), seed.wanted_at(exit))?;
            seed.leave(exit, value)
        })
    }

    /// `match`.
    pub fn choose_arm(&mut self, syntax: Syntax, exit: ExitId) -> Outcome<Value> {
        let operands = self.operands(syntax);
        let [subject] = self.first_operands(syntax);
        let subject = self.value(subject, Want::Anything)?;
        let tag = self.tag_of(&subject)?;
        let (mut arms, mut covered, mut has_else) = (Vec::new(), Vec::new(), false);
        for &written in &operands[1..] {
            let [block] = self.first_operands(written);
            let patterns: Vec<_> = self.operands(written).into_iter().skip(1).collect();
            let mut arm = self.new_arm(block);
            if patterns.is_empty() {
                has_else = true;
                self.emit(Step::Jump(arm.label));
            }
            for pattern in patterns {
                let is_match = self.at(pattern, |seed| match seed.is_enum(subject.r#type) {
                    true => seed.test_variant(pattern, subject.r#type, &tag, &mut arm.variants),
                    false => seed.test_value(pattern, &subject, &mut covered),
                })?;
                let condition = self.temporary(&is_match);
                self.emit(Step::Branch { condition, when: true, target: arm.label });
            }
            arms.push(arm);
        }
        let mut exhaustive = Ok(());
        if !has_else {
            exhaustive = self.check_exhaustive(subject.r#type, &arms, &covered);
            self.trap("no arm matches")?;
        }
        let value = self.lower_arms(arms, &subject, self.wanted_at(exit));
        exhaustive.and(value)
    }

    fn test_variant(
        &mut self,
        pattern: Syntax,
        r#type: Type,
        tag: &Value,
        variants: &mut Vec<Part>,
    ) -> Outcome<Value> {
        let node = self.node(pattern);
        let names_variant = node.form == Form::Member
            && self.member_base(node, Want::Type(r#type))? == Value::of_type(r#type);
        let variant = match self.find_variant(r#type, node.name)? {
            Some(variant) if names_variant => variant,
            _ => {
                let constant = self.known(|seed| seed.check(pattern, r#type))?;
                let shape = self.shape(r#type)?;
                match shape.parts.iter().find(|part| constant == Value::bits(r#type, part.number)) {
                    Some(&variant) => variant,
                    None => fail!(self, "expected a variant of {}", self.show(r#type)),
                }
            }
        };
        variants.push(variant);
        Ok(self.arithmetic(Builtin::IsEqual, tag, &Value::bits(tag.r#type, variant.number)))
    }

    fn test_value(
        &mut self,
        pattern: Syntax,
        subject: &Value,
        covered: &mut Vec<Value>,
    ) -> Outcome<Value> {
        let constant =
            |seed: &mut Self, syntax| seed.known(|seed| seed.check(syntax, subject.r#type));
        if !self.is_range(pattern) {
            let value = constant(self, pattern)?;
            covered.push(value.clone());
            return self.equal(subject, &value);
        }
        if self.types.integer(subject.r#type).is_none() {
            fail!(self, "a range cannot match {}", self.show(subject.r#type));
        }
        let [first, last] = self.first_operands(pattern);
        let (first, last) = (constant(self, first)?, constant(self, last)?);
        let is_inclusive = self.is_builtin(pattern, Builtin::InclusiveRange);
        let upper = if is_inclusive { Builtin::IsLessEqual } else { Builtin::IsLess };
        let is_above = self.arithmetic(Builtin::IsGreaterEqual, subject, &first);
        let is_below = self.arithmetic(upper, subject, &last);
        Ok(self.arithmetic(Builtin::BitwiseAnd, &is_above, &is_below))
    }

    fn check_exhaustive(&mut self, r#type: Type, arms: &[Arm], covered: &[Value]) -> Outcome<()> {
        if !self.is_enum(r#type) {
            if [false, true].iter().all(|&truth| covered.contains(&Value::boolean(truth))) {
                return Ok(());
            }
            fail!(self, "this `match` on {} needs an `else`", self.show(r#type));
        }
        let matched: Vec<_> = arms.iter().flat_map(|arm| &arm.variants).map(|v| v.number).collect();
        let shape = self.shape(r#type)?;
        let missing = shape.parts.iter().filter(|variant| !matched.contains(&variant.number));
        let missing: Vec<_> = missing.map(|variant| self.text(variant.name)).collect();
        if !missing.is_empty() {
            fail!(self, "this `match` on {} lacks `.{}`", self.show(r#type), missing.join("`, `."));
        }
        Ok(())
    }

    /// `operand?`.
    pub fn unwrap(&mut self, operand: Syntax) -> Outcome<Value> {
        let value = self.value(operand, Want::Anything)?;
        let [some, none, ok, error] = ["some", "none", "ok", "error"].map(|text| self.name(text));
        let is_option = self.find_variant(value.r#type, some)?.is_some();
        let (success, failure) = if is_option { (some, none) } else { (ok, error) };
        let success = self.variant(value.r#type, success)?;
        let failure = self.variant(value.r#type, failure)?;
        let exit = self.target(Construct::Function, Name::NULL);
        let (Some(exit), Some(Want::Type(result))) = (exit, exit.map(|exit| self.wanted_at(exit)))
        else {
            fail!(self, "there is no function here for `?` to leave");
        };
        let (tag, next) = (self.tag_of(&value)?, self.body.code.label());
        let is_success =
            self.arithmetic(Builtin::IsEqual, &tag, &Value::bits(tag.r#type, success.number));
        let condition = self.temporary(&is_success);
        self.emit(Step::Branch { condition, when: true, target: next });
        let returned = self.variant(result, failure.name)?;
        let reason = self.part_of(&value, failure.offset, failure.r#type)?;
        let returned = self.build_variant(result, returned, reason)?;
        self.leave(exit, returned)?;
        self.emit(Step::Label(next));
        self.part_of(&value, success.offset, success.r#type)
    }

    /// Traps with `message` unless the condition holds.
    pub fn require(&mut self, condition: &Value, message: &str) -> Outcome<()> {
        if *condition == Value::boolean(true) {
            return Ok(());
        }
        let (condition, next) = (self.temporary(condition), self.body.code.label());
        self.emit(Step::Branch { condition, when: true, target: next });
        self.trap(message)?;
        self.emit(Step::Label(next));
        Ok(())
    }

    fn trap(&mut self, message: &str) -> Outcome<Value> {
        let message = self.string(message.as_bytes())?;
        self.panic(message)
    }

    /// Calls the host's `trap` with the current position.
    pub fn panic(&mut self, message: Value) -> Outcome<Value> {
        let position = self.tree().position(self.tree().span(self.at));
        let file = self.c_string(self.text(position.file).as_bytes());
        let [line, column] = [position.line, position.column].map(|each| Value::word(each.into()));
        self.call_host("trap", &[file, line, column, message], Type::NEVER)
    }
}
