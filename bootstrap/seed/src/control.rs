//! `if`, `match`, `?` and loops. The one built-in loop is `while`: a `for` calls `each`, and for
//! ranges, arrays and slices that is the library's, as it is in the real compiler.

use crate::*;

/// One of the blocks among which an `if` or a `match` chooses.
struct Choice {
    label: Label,
    block: Ast,
    payload: Option<Value>,
}

impl Seed<'_> {
    /// `if` and `comptime if`, and so `&&` and `||`.
    pub fn choose_branch(&mut self, ast: Ast, want: Want) -> Outcome {
        let [condition, then, otherwise] = [0, 1, 2].map(|index| ast.operand(index));
        let condition = match ast.builtin {
            ComptimeIf => Value::bits(Type::Bool, self.known_bits(condition, Type::Bool)?),
            _ => self.value(condition, Some(Type::Bool))?,
        };
        let want = if ast.has(flag::LOGICAL) { Some(Type::Bool) } else { want };
        if (ast.builtin == ComptimeIf || ast.has(flag::LOGICAL))
            && let Bits(truth) = condition.content
        {
            return self.block(if truth == 0 { otherwise } else { then }, &[], want);
        }
        let arms =
            [then, otherwise].map(|block| Choice { label: self.new_label(), block, payload: None });
        self.branch(condition, true, arms[0].label);
        self.jump(arms[1].label);
        self.lower_arms(arms.into(), otherwise.get().map_or(DROPPED, |_| want))
    }

    /// Lowers each arm at its label, and joins their values.
    fn lower_arms(&mut self, mut arms: Vec<Choice>, want: Want) -> Outcome {
        // An arm with a type of its own goes first, and gives that type to the others.
        arms.sort_by_cached_key(|arm| want.is_none() && arm.block.is_flexible());
        self.with_exit((Arm, ""), want, |seed, exit| {
            for Choice { label, block, payload } in arms {
                seed.put_label(label);
                let value = seed.block(block, payload.as_slice(), exit.want.get())?;
                seed.leave(exit, value)?;
            }
            Ok(Value::NEVER)
        })
    }

    /// `match`. Every test comes first, then every arm.
    pub fn choose_arm(&mut self, ast: Ast, want: Want) -> Outcome {
        let (subject, mut arms) = (self.value(ast.operand(0), None)?, Vec::new());
        for written in ast.operands.iter().skip(1) {
            let (label, block) = (self.new_label(), written.operand(0));
            let arm = arms.push_mut(Choice { label, block, payload: None });
            if written.operands.len() == 1 {
                self.jump(arm.label);
            }
            for &pattern in written.operands.iter().skip(1) {
                let is_match = self.at(pattern, |seed| seed.test(pattern, subject, arm))?;
                self.branch(is_match, true, arm.label);
            }
        }
        self.trap("no arm matches")?;
        self.lower_arms(arms, want)
    }

    /// Whether `subject` matches a pattern. A variant gives its payload to `arm`.
    fn test(&mut self, pattern: Ast, subject: Value, arm: &mut Choice) -> Outcome {
        let want = Some(subject.r#type);
        if let (Type::Tagged(..), Form::Member) = (subject.r#type, pattern.form) {
            let (is_variant, payload) = self.as_variant(subject, pattern.name)?;
            arm.payload = Some(payload);
            return Ok(is_variant);
        }
        if !pattern.is_range() {
            return self.value(pattern, want).and_then(|value| self.equal(subject, value));
        }
        let is_above = self.apply(IsGreaterEqual, subject, pattern.operand(0))?;
        let upper = if pattern.builtin == Range { IsLess } else { IsLessEqual };
        let is_below = self.apply(upper, subject, pattern.operand(1))?;
        self.arithmetic(BitwiseAnd, is_above, is_below)
    }

    fn variant(&mut self, r#type: Type, name: Name) -> Outcome<Part> {
        let variant = self.find_part(r#type, name)?;
        variant.ok_or_else(|| self.error(format!("`{type}` has no variant `{name}`")))
    }

    /// Whether `value` is the variant `name`, and the payload that it would then have.
    fn as_variant(&mut self, value: Value, name: Name) -> Outcome<(Value, Value)> {
        let (variant, tag) = (self.variant(value.r#type, name)?, self.tag_of(value)?);
        let is_variant = self.arithmetic(IsEqual, tag, Value::bits(tag.r#type, variant.number))?;
        Ok((is_variant, self.part_of(value, variant.offset, variant.r#type)?))
    }

    /// `operand?`.
    pub fn unwrap(&mut self, operand: Ast) -> Outcome {
        let (value, exit) = (self.value(operand, None)?, self.exit(Return, "")?);
        let is_option = self.variant(value.r#type, "some").is_ok();
        let (success, failure) = if is_option { ("some", "none") } else { ("ok", "error") };
        let result = exit.want.get().unwrap_or(Type::Void);
        let returned = self.variant(result, failure)?;
        let (is_success, payload) = self.as_variant(value, success)?;
        self.unless(is_success, |seed| {
            let (_, reason) = seed.as_variant(value, failure)?;
            seed.build_variant(result, returned, reason).and_then(|it| seed.leave(exit, it))
        })?;
        Ok(payload)
    }

    /// Any loop. Its body is a closure, and only that can reach the exit for `break`.
    pub fn repeat(&mut self, ast: Ast, name: Name) -> Outcome {
        let (head, block, counter) = (ast.operand(0), ast.operand(1), self.copy(Value::word(0))?);
        self.with_exit((Break, name), DROPPED, |seed, exit| {
            let body = seed.closure(block, Some((name, counter)));
            seed.scope = exit.outer;
            let arguments = match ast.builtin {
                While => return seed.repeat_while(head, body),
                For => return seed.repeat_for(head, block.operand(0), body),
                _ => seed.pack(head)?,
            };
            arguments.chunks(1).try_fold(Value::VOID, |_, one| seed.execute(body, one, DROPPED))
        })
    }

    fn repeat_while(&mut self, condition: Ast, body: Value) -> Outcome {
        let (start, end) = (self.new_label(), self.new_label());
        self.put_label(start);
        let condition = self.value(condition, Some(Type::Bool))?;
        // Only a `break` leads past `while true`.
        if condition != Value::boolean(true) {
            self.branch(condition, false, end);
        }
        self.execute(body, &[], DROPPED)?;
        self.jump(start);
        self.put_label(end);
        Ok(Value::VOID)
    }

    fn repeat_for(&mut self, source: Ast, element: Ast, body: Value) -> Outcome {
        let source = self.through_pointer(source)?;
        let each = if element.has(flag::BY_POINTER) { "each_pointer" } else { "each" };
        match self.find_method(source.r#type, each)? {
            Some(method) => self.call_method(method, source, vec![Argument::Ready(body)]),
            None => fail!(self, "`{}` has no elements", source.r#type),
        }
    }
}
