//! `while` and `for`. Ranges, arrays and slices are built in; any other type has an `each`.

use doir_syntax::{Builtin, Form, Name, Syntax, flag};

use crate::blocks::ExitId;
use crate::calls::Argument;
use crate::compiler::{Outcome, Seed, fail};
use crate::types::Type;
use crate::value::{Address, Content, Value};

#[derive(Clone, Copy)]
pub struct Loop {
    body: Syntax,
    label: Name,
    exit: ExitId,
    /// Counts the turns that have begun.
    counter: Address,
}

impl Loop {
    fn count(&self) -> Value {
        Value::new(Type::U64, Content::Place(self.counter))
    }
}

/// One turn of a loop, with the exit that `continue` takes.
pub type Turn = (Loop, ExitId);

impl Seed<'_> {
    pub fn repeat(&mut self, syntax: Syntax, label: Name) -> Outcome<Value> {
        let [head, body] = self.first_operands(syntax);
        let (exit, counter) = (self.open_exit(Some(Type::Void)), self.copy(&Value::word(0))?);
        let owner = Loop { body, label, exit, counter };
        match self.node(syntax).builtin {
            Builtin::For => self.repeat_for(&owner, head)?,
            Builtin::While => {
                let condition = |seed: &mut Self| seed.value(head, Some(Type::Bool));
                self.repeat_while(&owner, condition, |_| Ok(Value::VOID))?;
            }
            _ => {
                for argument in self.pack(head)? {
                    self.turn(&owner, argument)?;
                }
            }
        }
        self.leave(exit, Value::VOID)?;
        Ok(self.arrive(exit))
    }

    /// Emits the body of a loop once.
    pub fn turn(&mut self, owner: &Loop, element: Value) -> Outcome<Value> {
        let count = self.read(owner.count())?;
        let next = self.arithmetic(Builtin::Add, &count, &Value::word(1))?;
        self.write(owner.counter, &next)?;
        let exit = self.open_exit(Some(Type::Void));
        self.scope.loops.push((*owner, exit));
        let value = self.block(owner.body, &[element, count], Some(Type::Void))?;
        self.scope.loops.pop();
        self.leave(exit, value)?;
        Ok(self.arrive(exit))
    }

    /// `break` or `continue`, with its label or null.
    pub fn leave_loop(&mut self, jump: Builtin, label: Syntax) -> Outcome<Value> {
        let label = self.node(label).name;
        let mut loops = self.scope.loops.iter();
        let Some(&(owner, turn)) = loops.rfind(|it| label.is_null() || it.0.label == label) else {
            fail!(self, "there is no loop here for this `{}`", jump.name());
        };
        self.leave(if jump == Builtin::Break { owner.exit } else { turn }, Value::VOID)
    }

    fn repeat_while(
        &mut self,
        owner: &Loop,
        condition: impl FnOnce(&mut Self) -> Outcome<Value>,
        element: impl FnOnce(&mut Self) -> Outcome<Value>,
    ) -> Outcome<()> {
        let (start, end) = (self.new_label(), self.new_label());
        self.put_label(start);
        let condition = condition(self)?;
        // Only a `break` leads past `while true`.
        if condition != Value::boolean(true) {
            self.branch(&condition, false, end);
        }
        let element = element(self)?;
        self.turn(owner, element)?;
        self.jump(start);
        self.put_label(end);
        Ok(())
    }

    /// Takes one turn for each index below `length`, with what `element` makes of the index.
    fn count_through(
        &mut self,
        owner: &Loop,
        length: &Value,
        is_reversed: bool,
        element: impl FnOnce(&mut Self, Value) -> Outcome<Value>,
    ) -> Outcome<()> {
        let last = self.arithmetic(Builtin::Subtract, length, &Value::word(1))?;
        let has_more = |seed: &mut Self| seed.arithmetic(Builtin::IsLess, &owner.count(), length);
        self.repeat_while(owner, has_more, |seed| {
            let index = match is_reversed {
                true => seed.arithmetic(Builtin::Subtract, &last, &owner.count())?,
                false => seed.read(owner.count())?,
            };
            element(seed, index)
        })
    }

    fn repeat_for(&mut self, owner: &Loop, head: Syntax) -> Outcome<()> {
        let forward = self.reversed_operand(head)?;
        let (source, is_reversed) = (forward.unwrap_or(head), forward.is_some());
        if self.is_range(source) {
            return self.repeat_over_range(owner, source, is_reversed);
        }
        let source = self.through_pointer(source)?;
        let [parameter] = self.first_operands(owner.body);
        let by_pointer = self.node(parameter).has(flag::BY_POINTER);
        let each = if by_pointer { "each_pointer" } else { "each" };
        if let Some(method) = self.find_method(source.r#type, each)? {
            let body = self.closure(owner.body, Some(*owner));
            return self.call_method(method, source, vec![Argument::Ready(body)]).map(drop);
        }
        let sequence = self.sequence(&source)?;
        self.count_through(owner, &sequence.length, is_reversed, |seed, index| {
            let element = seed.element(&sequence, &index)?;
            if by_pointer { seed.address_of(&element) } else { seed.read(element) }
        })
    }

    fn repeat_over_range(&mut self, owner: &Loop, range: Syntax, is_reversed: bool) -> Outcome<()> {
        let [start, end] = self.first_operands(range);
        let start = self.left_operand(start, end, None)?;
        let [start, end] = self.pair_with(start, end)?;
        let is_backward = self.arithmetic(Builtin::IsLess, &end, &start)?;
        let skip = self.new_label();
        self.branch(&is_backward, true, skip);
        let (first, end) = (self.convert(&start, Type::U64)?, self.convert(&end, Type::U64)?);
        let length = self.arithmetic(Builtin::Subtract, &end, &first)?;
        let length = self.arithmetic(Builtin::Add, &length, &self.excess(range))?;
        self.count_through(owner, &length, is_reversed, |seed, index| {
            let number = seed.arithmetic(Builtin::Add, &first, &index)?;
            seed.convert(&number, start.r#type)
        })?;
        self.put_label(skip);
        Ok(())
    }

    /// The `x` of `x.reversed()`, if it is a range, an array or a slice.
    fn reversed_operand(&mut self, head: Syntax) -> Outcome<Option<Syntax>> {
        if self.node(head).form != Form::Call || self.head(head) != "reversed" {
            return Ok(None);
        }
        let callee = self.node(self.node(head).value);
        let is_built_in = self.is_range(callee.value)
            || matches!(self.type_of(callee.value)?, Type::Array(..) | Type::Slice(_));
        Ok(is_built_in.then_some(callee.value))
    }
}
