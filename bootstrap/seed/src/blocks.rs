//! Blocks, statements, `defer` and jumps.
//!
//! Every construct that a jump can leave has an exit: a label, a home for its value, and the number
//! of `defer`s that were in force outside it. A jump emits the ones that it passes, there and then.

use crate::*;

pub struct Exit {
    /// The jump that takes it, and the name that the jump may give.
    key: (Builtin, Name),
    pub outer: Scope,
    label: Label,
    deferred_count: usize,
    /// With none, the first value to arrive gives its type.
    pub want: Cell<Want>,
    result: Cell<Option<Value>>,
}

/// A block that has not run yet, with the scope of its text.
pub struct Closure {
    pub block: Ast,
    pub scope: Scope,
    /// For the body of a loop, the loop's name and the place that counts its turns.
    pub turns: Option<(Name, Address)>,
}

impl Seed<'_> {
    /// Does `work` with an exit in its scope, and gives the value with which it is left.
    pub fn with_exit(
        &mut self,
        key: (Builtin, Name),
        want: Want,
        work: impl FnOnce(&mut Self, &Exit) -> Outcome,
    ) -> Outcome {
        let (outer, deferred_count) = (self.scope, self.code.deferred.len());
        let (label, want, result) = (self.new_label(), Cell::new(want), Cell::new(None));
        let exit = leak(Exit { key, outer, label, deferred_count, want, result });
        let value = self.within(Scope::Exit(exit), |seed| work(seed, exit))?;
        self.leave(exit, value)?;
        self.put_label(label);
        Ok(exit.result.get().unwrap_or(Value::NEVER))
    }

    /// The exit that a jump takes: that of the innermost construct, or of the one that it names.
    pub fn exit(&self, jump: Builtin, name: Name) -> Outcome<&'static Exit> {
        for scope in self.scope.outwards().take_while(|scope| !matches!(scope, Scope::Members(_))) {
            if let Scope::Exit(exit) = scope
                && exit.key.0 == jump
                && (name.is_empty() || name == exit.key.1)
            {
                return Ok(exit);
            }
        }
        match jump {
            Return => fail!(self, "there is no function here to leave"),
            _ => fail!(self, "there is no loop here for this `{}`", jump.name()),
        }
    }

    /// Carries a value that has been read out through `exit`.
    pub fn leave(&mut self, exit: &Exit, value: Value) -> Outcome {
        if self.code.has_ended {
            return Ok(Value::NEVER);
        }
        let r#type = exit.want.get().unwrap_or(value.r#type);
        let value = self.coerce(value, r#type)?;
        exit.want.set(Some(r#type));
        match exit.result.get().map(|home| home.content) {
            Some(Memory(home)) => drop(self.write(home, value)?),
            _ if r#type.is_stored() => {
                exit.result.set(Some(r#type.with(Memory(self.copy(value)?))))
            }
            _ => exit.result.set(Some(value)),
        }
        self.run_deferred(exit.deferred_count)?;
        self.jump(exit.label);
        Ok(Value::NEVER)
    }

    /// Emits the `defer`s after the first `kept`, last first. They stay in force for other paths.
    fn run_deferred(&mut self, kept: usize) -> Outcome<()> {
        let passed = self.code.deferred.split_off(kept.min(self.code.deferred.len()));
        for &(block, scope) in passed.iter().rev() {
            self.within(scope, |seed| seed.block(block, &[], DROPPED))?;
        }
        self.code.deferred.extend(passed);
        Ok(())
    }

    pub fn closure(&self, block: Ast, turns: Option<(Name, Address)>) -> Value {
        let closure = Closure { block, scope: self.scope, turns };
        Type::BLOCK.with(Content::Block(ByAddress(leak(closure))))
    }

    /// `execute(block, arguments...)`. The body of a loop also gets the number of its turn.
    pub fn execute(&mut self, block: Value, arguments: &[Value], want: Want) -> Outcome {
        let Content::Block(closure) = block.content else { fail!(self, "expected a block") };
        let Closure { block, scope, turns } = *closure.0;
        let Some((name, counter)) = turns else {
            return self.within(scope, |seed| seed.block(block, arguments, want));
        };
        let count = self.read(Type::U64.with(Place(counter)))?;
        self.arithmetic(Add, count, Value::word(1)).and_then(|next| self.write(counter, next))?;
        let arguments = [arguments.first().copied().unwrap_or(Value::VOID), count];
        let turn = |seed: &mut Self, _: &Exit| seed.block(block, &arguments, DROPPED);
        self.within(scope, |seed| seed.with_exit((Continue, name), DROPPED, turn))
    }

    /// Runs a block here, with `arguments` for its `|names|`. It gives its last expression as that
    /// is, so a constant stays known. A missing block does nothing.
    pub fn block(&mut self, block: Ast, arguments: &[Value], want: Want) -> Outcome {
        if !matches!(block.form, Form::Block | Form::None) {
            return self.outside_subset("a block that is not written in place");
        }
        let (scope, deferred_count, mut result) =
            (self.scope, self.code.deferred.len(), Value::VOID);
        for (index, &statement) in block.operands.iter().enumerate() {
            if self.code.has_ended {
                break;
            }
            if statement.form == Form::Statement {
                let value =
                    self.at(statement, |seed| seed.local(statement, arguments.get(index)))?;
                self.scope = self.scope.with(statement.name, value);
            } else {
                let is_last = index + 1 == block.operands.len();
                result = self.value(statement, if is_last { want } else { DROPPED })?;
            }
        }
        self.run_deferred(deferred_count)?;
        self.code.deferred.truncate(deferred_count);
        self.scope = scope;
        Ok(if self.code.has_ended { Value::NEVER } else { result })
    }

    /// The value of a statement's name, or of one of a block's `|names|` from its `argument`.
    fn local(&mut self, statement: Ast, argument: Option<&Value>) -> Outcome {
        if statement.is_function() {
            return self.outside_subset("a nested function");
        }
        if statement.has(flag::PARAMETER) {
            let Some(&argument) = argument else {
                fail!(self, "the block is given no value for `{}`", statement.name);
            };
            let r#type = self.type_or(statement.r#type, argument.r#type)?;
            return self.coerce(argument, r#type);
        }
        let value = self.initial_value(statement)?;
        if !statement.has(flag::VARIABLE) {
            return Ok(value);
        }
        Ok(value.r#type.with(Place(self.copy(value)?)))
    }

    /// What a statement assigns to its name, in a function or outside one.
    pub fn initial_value(&mut self, statement: Ast) -> Outcome {
        let want = statement.r#type.get().map(|r#type| self.r#type(r#type)).transpose()?;
        let value = match (statement.value.get(), want) {
            (Some(ast), _) if let While | For = ast.builtin => self.repeat(ast, statement.name)?,
            (Some(ast), _) if statement.has(flag::ALIAS) => self.expression(ast, None)?,
            (Some(ast), _) => self.value(ast, want)?,
            (None, Some(r#type)) if statement.has(flag::VARIABLE) => self.default_value(r#type)?,
            (None, _) => fail!(self, "`{}` needs a value", statement.name),
        };
        value.christen(|| statement.name.into());
        Ok(value)
    }
}
