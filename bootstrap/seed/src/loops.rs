//! `while` and `for`. Ranges, arrays and slices are built in; any other type has an `each`.

use doir_syntax::{Builtin, Form, Name, Syntax, flag};

use crate::calls::Argument;
use crate::code::{Scalar, Step, Temporary};
use crate::compiler::{Outcome, Seed, fail};
use crate::control::ExitId;
use crate::expressions::Want;
use crate::scope::{Construct, Target};
use crate::types::{Kind, Type};
use crate::value::{Content, Value};

/// The most turns that a `comptime for` over a range unrolls.
const UNROLL_LIMIT: i128 = 1 << 12;

#[derive(Clone, Copy)]
pub struct Loop {
    body: Syntax,
    label: Name,
    exit: ExitId,
    /// Counts the turns, if the body asks for that.
    counter: Option<Temporary>,
}

/// The integers from `start` to `end`, which have one type.
pub struct Run {
    start: Value,
    end: Value,
    is_inclusive: bool,
    is_reversed: bool,
}

impl Run {
    pub fn below(end: Value) -> Run {
        Run { start: Value::word(0), end, is_inclusive: false, is_reversed: false }
    }
}

impl Seed<'_> {
    pub fn repeat(&mut self, syntax: Syntax, label: Name) -> Outcome<Value> {
        let [head, body] = self.first_operands(syntax);
        let mut owner = Loop { body, label, exit: self.open_exit(Want::Nothing), counter: None };
        let outcome = match self.node(syntax).builtin {
            Builtin::While => self.repeat_while(&owner, head),
            Builtin::ComptimeFor => self.unroll(&owner, head),
            _ => {
                let [_, second] = self.first_operands(body);
                if self.node(second).has(flag::PARAMETER) {
                    owner.counter = Some(self.changeable(&Value::word(0)));
                }
                self.repeat_for(&owner, head)
            }
        };
        self.close_exit(owner.exit, outcome.map(|()| Value::VOID))
    }

    /// Emits the body of a loop once.
    pub fn turn(&mut self, owner: &Loop, element: Option<Value>) -> Outcome<()> {
        let mut arguments = Vec::from_iter(element);
        if let Some(counter) = owner.counter {
            let count = self.changeable(&self.held_in(counter, Type::U64));
            arguments.push(self.held_in(count, Type::U64));
            self.step(counter, Builtin::Add);
        }
        self.run_body(owner, &arguments)
    }

    fn run_body(&mut self, owner: &Loop, arguments: &[Value]) -> Outcome<()> {
        let (exit, label) = (self.open_exit(Want::Nothing), owner.label);
        let mut scope = self.scope.clone();
        scope.targets.push(Target { construct: Construct::Loop, label, exit: owner.exit });
        scope.targets.push(Target { construct: Construct::Turn, label, exit });
        let value = self.within(scope, |seed| seed.block(owner.body, arguments, Want::Nothing));
        self.close_exit(exit, value).map(drop)
    }

    /// Adds or subtracts one, in place.
    fn step(&mut self, out: Temporary, operator: Builtin) {
        let operands = [out, self.temporary(&Value::word(1))];
        self.emit(Step::Binary { out, operator, scalar: Scalar::WORD, operands });
    }

    fn repeat_while(&mut self, owner: &Loop, condition: Syntax) -> Outcome<()> {
        let (start, end) = (self.body.code.label(), self.body.code.label());
        self.emit(Step::Label(start));
        let condition = self.check(condition, Type::BOOL);
        if !matches!(&condition, Ok(condition) if *condition == Value::boolean(true)) {
            let condition = self.temporary(condition.as_ref().unwrap_or(&Value::VOID));
            self.emit(Step::Branch { condition, when: false, target: end });
        }
        condition.and(self.turn(owner, None))?;
        self.emit(Step::Jump(start));
        self.emit(Step::Label(end));
        Ok(())
    }

    fn repeat_for(&mut self, owner: &Loop, head: Syntax) -> Outcome<()> {
        let [parameter] = self.first_operands(owner.body);
        let by_pointer = self.node(parameter).has(flag::BY_POINTER);
        let forward = self.reversed_operand(head)?;
        let (source, is_reversed) = (forward.unwrap_or(head), forward.is_some());
        if self.is_range(source) && !by_pointer {
            let run = Run { is_reversed, ..self.run(source)? };
            return self.count_through(run, |seed, number| seed.turn(owner, Some(number)));
        }
        let source = self.expression(source, Want::Anything)?;
        let source = self.through_pointer(source)?;
        let each = if by_pointer { "each_pointer" } else { "each" };
        if let Some(method) = self.find_method(source.r#type, each)? {
            let body = self.closure(owner.body, Some(*owner));
            return self.call_method(method, source, vec![Argument::ready(body)]).map(drop);
        }
        if !self.is_array_or_slice(source.r#type) {
            fail!(self, "{} has no `{each}`", self.show(source.r#type));
        }
        let sequence = self.sequence(&source)?;
        let length = sequence.length.clone().unwrap_or(Value::word(0));
        self.count_through(Run { is_reversed, ..Run::below(length) }, |seed, index| {
            let element = seed.element(&sequence, &index)?;
            let element = if by_pointer {
                let address = seed.place(&element, "`for &`")?;
                seed.pointer_to(address, element.r#type)
            } else {
                seed.read(element)?
            };
            seed.turn(owner, Some(element))
        })
    }

    fn is_array_or_slice(&self, r#type: Type) -> bool {
        matches!(self.types.kind(r#type), Kind::Array(..) | Kind::Slice(_))
    }

    /// The `x` of `x.reversed()`, if it is a range, an array or a slice.
    fn reversed_operand(&mut self, head: Syntax) -> Outcome<Option<Syntax>> {
        let call = self.node(head);
        let callee = self.node(if call.form == Form::Call { call.value } else { Syntax::NULL });
        let is_method = callee.form == Form::Member && call.operands.count == 0;
        if !is_method || self.text(callee.name) != "reversed" {
            return Ok(None);
        }
        let is_built_in = self.is_range(callee.value)
            || self.type_of(callee.value).map(|r#type| self.is_array_or_slice(r#type))?;
        Ok(is_built_in.then_some(callee.value))
    }

    fn run(&mut self, range: Syntax) -> Outcome<Run> {
        let [start, end] = self.first_operands(range);
        let [start, end] = self.at(range, |seed| seed.operand_pair(start, end))?;
        if self.types.integer(start.r#type).is_none() {
            fail!(self, "a range needs integers, not {}", self.show(start.r#type));
        }
        let is_inclusive = self.is_builtin(range, Builtin::InclusiveRange);
        Ok(Run { start, end, is_inclusive, is_reversed: false })
    }

    /// Emits a loop over a run. It tests for the last number before stepping, so nothing wraps.
    pub fn count_through(
        &mut self,
        Run { start, end, is_inclusive, is_reversed }: Run,
        body: impl FnOnce(&mut Self, Value) -> Outcome<()>,
    ) -> Outcome<()> {
        let (top, done) = (self.body.code.label(), self.body.code.label());
        let test = if is_inclusive { Builtin::IsLessEqual } else { Builtin::IsLess };
        let has_any = self.arithmetic(test, &start, &end);
        let condition = self.temporary(&has_any);
        self.emit(Step::Branch { condition, when: false, target: done });
        let excess = Value::bits(end.r#type, (!is_inclusive).into());
        let end = self.arithmetic(Builtin::Subtract, &end, &excess);
        let (first, last) = if is_reversed { (end, start) } else { (start, end) };
        let current = self.changeable(&first);
        let number = self.held_in(current, first.r#type);
        self.emit(Step::Label(top));
        body(self, number.clone())?;
        let is_last = self.arithmetic(Builtin::IsEqual, &number, &last);
        self.branch(&is_last, true, done);
        self.step(current, if is_reversed { Builtin::Subtract } else { Builtin::Add });
        self.emit(Step::Jump(top));
        self.emit(Step::Label(done));
        Ok(())
    }

    /// `comptime for`.
    fn unroll(&mut self, owner: &Loop, head: Syntax) -> Outcome<()> {
        let values = self.at(head, |seed| seed.unrolled_values(head))?;
        let mut turns = values.into_iter().zip(0..);
        turns.try_for_each(|(value, count)| self.run_body(owner, &[value, Value::word(count)]))
    }

    fn unrolled_values(&mut self, head: Syntax) -> Outcome<Vec<Value>> {
        if self.is_range(head) {
            let run = self.run(head)?;
            let start = self.known_integer(&run.start)?;
            let end = self.known_integer(&run.end)? + i128::from(run.is_inclusive);
            if end - start > UNROLL_LIMIT {
                fail!(self, "the seed unrolls at most {UNROLL_LIMIT} turns");
            }
            return Ok((start..end).map(|each| Value::bits(run.end.r#type, each as u64)).collect());
        }
        let list = self.value(head, Want::Anything)?;
        match (&list.content, self.types.kind(list.r#type)) {
            (Content::Pack(values), _) => Ok(values.to_vec()),
            (Content::Image(_), Kind::Array(length, element)) => {
                let stride = self.size(element)?;
                (0..length).map(|index| self.part_of(&list, index * stride, element)).collect()
            }
            _ => fail!(self, "`comptime for` needs `args`, a known range or a known array"),
        }
    }
}
