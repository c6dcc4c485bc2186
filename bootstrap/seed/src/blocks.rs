//! Blocks, statements, `defer` and `return`.
//!
//! Every construct that a jump can leave has an exit: a label, a home for its value, and the number
//! of `defer`s that were in force outside it. A jump emits the ones that it passes, there and then.

use doir_syntax::{Builtin, Form, Syntax, flag};

use crate::code::Label;
use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::loops::Loop;
use crate::names::Scope;
use crate::types::Type;
use crate::value::{Content, Value};

#[derive(Clone, Copy)]
pub struct ExitId(usize);

#[derive(Clone)]
pub struct Exit {
    label: Label,
    /// With none, the first value to arrive gives its type.
    want: Want,
    deferred_count: usize,
    result: Option<Value>,
}

/// A block that has not run yet, with the scope of its text.
#[derive(Clone)]
pub struct Closure {
    block: Syntax,
    scope: Scope,
    /// The `for` whose body it is.
    owner: Option<Loop>,
}

impl Seed<'_> {
    pub fn open_exit(&mut self, want: Want) -> ExitId {
        let (label, deferred_count) = (self.new_label(), self.body.deferred.len());
        self.body.exits.push(Exit { label, want, deferred_count, result: None });
        ExitId(self.body.exits.len() - 1)
    }

    pub fn wanted_at(&self, exit: ExitId) -> Want {
        self.body.exits[exit.0].want
    }

    /// Carries a value that has been read out through `exit`.
    pub fn leave(&mut self, exit: ExitId, value: Value) -> Outcome<Value> {
        if self.body.code.has_ended {
            return Ok(Value::NEVER);
        }
        let Exit { label, want, deferred_count, result } = self.body.exits[exit.0].clone();
        let r#type = want.unwrap_or(value.r#type);
        let value = self.coerce(value, r#type)?;
        let result = Some(match result {
            Some(home @ Value { content: Content::Memory(address), .. }) => {
                self.write(address, &value)?;
                home
            }
            _ if r#type.is_stored() => Value::new(r#type, Content::Memory(self.copy(&value)?)),
            _ => value,
        });
        self.body.exits[exit.0] = Exit { label, want: Some(r#type), deferred_count, result };
        self.run_deferred(deferred_count)?;
        self.jump(label);
        Ok(Value::NEVER)
    }

    /// Ends a construct, once every path through it has left, and gives its value.
    pub fn arrive(&mut self, exit: ExitId) -> Value {
        let Exit { label, result, .. } = self.body.exits[exit.0].clone();
        self.put_label(label);
        result.unwrap_or(Value::NEVER)
    }

    pub fn function_exit(&self) -> Outcome<ExitId> {
        self.scope.function.ok_or_else(|| self.error("there is no function here to leave"))
    }

    /// `return`, with its operand or null.
    pub fn leave_function(&mut self, operand: Syntax) -> Outcome<Value> {
        let exit = self.function_exit()?;
        let want = self.wanted_at(exit);
        let value = operand.get().map_or(Ok(Value::VOID), |operand| self.value(operand, want))?;
        self.leave(exit, value)
    }

    pub fn defer(&mut self, block: Syntax) -> Value {
        self.body.deferred.push(Closure { block, scope: self.scope.clone(), owner: None });
        Value::VOID
    }

    /// Emits the `defer`s after the first `kept`, last first. They stay in force for other paths.
    fn run_deferred(&mut self, kept: usize) -> Outcome<()> {
        let passed = self.body.deferred.split_off(kept.min(self.body.deferred.len()));
        for Closure { block, scope, .. } in passed.iter().rev() {
            self.within(scope.clone(), |seed| seed.block(*block, &[], Some(Type::Void)))?;
        }
        self.body.deferred.extend(passed);
        Ok(())
    }

    pub fn closure(&mut self, block: Syntax, owner: Option<Loop>) -> Value {
        self.body.closures.push(Closure { block, scope: self.scope.clone(), owner });
        Value::new(Type::BLOCK, Content::Block(self.body.closures.len() - 1))
    }

    /// `execute(block, arguments...)`.
    pub fn execute(&mut self, block: &Value, arguments: &[Value], want: Want) -> Outcome<Value> {
        let Content::Block(index) = block.content else { fail!(self, "expected a block") };
        let Closure { block, scope, owner } = self.body.closures[index].clone();
        self.within(scope, |seed| match owner {
            Some(owner) => seed.turn(&owner, arguments.first().cloned().unwrap_or(Value::VOID)),
            None => seed.block(block, arguments, want),
        })
    }

    /// Runs a block here, with `arguments` for its `|names|`. It gives its last expression as that
    /// is, so a constant stays known.
    pub fn block(&mut self, block: Syntax, arguments: &[Value], want: Want) -> Outcome<Value> {
        if self.node(block).form != Form::Block {
            return self.outside_subset("a block that is not written in place");
        }
        let (binding_count, deferred_count) = (self.scope.bindings.len(), self.body.deferred.len());
        let (statements, mut result) = (self.operands(block), Value::VOID);
        for (index, &statement) in statements.iter().enumerate() {
            if self.body.code.has_ended {
                break;
            }
            if self.node(statement).form == Form::Statement {
                let value = self.at(statement, |seed| seed.local(statement, arguments.get(index)));
                self.scope.bindings.push((self.node(statement).name, value?));
            } else {
                let is_last = index + 1 == statements.len();
                result = self.value(statement, if is_last { want } else { Some(Type::Void) })?;
            }
        }
        self.run_deferred(deferred_count)?;
        self.scope.bindings.truncate(binding_count);
        self.body.deferred.truncate(deferred_count);
        Ok(if self.body.code.has_ended { Value::NEVER } else { result })
    }

    /// The value of a statement's name, or of one of a block's `|names|` from its `argument`.
    fn local(&mut self, statement: Syntax, argument: Option<&Value>) -> Outcome<Value> {
        let node = self.node(statement);
        if self.is_function(statement) {
            return self.outside_subset("a nested function");
        }
        if node.has(flag::PARAMETER) {
            let Some(argument) = argument.cloned() else {
                fail!(self, "the block is given no value for `{}`", self.text(node.name));
            };
            let r#type = self.type_or(node.r#type, argument.r#type)?;
            return self.coerce(argument, r#type);
        }
        let value = self.initial_value(statement)?;
        if !node.has(flag::VARIABLE) {
            return Ok(value);
        }
        Ok(Value::new(value.r#type, Content::Place(self.copy(&value)?)))
    }

    /// What a statement assigns to its name, in a function or outside one.
    pub fn initial_value(&mut self, statement: Syntax) -> Outcome<Value> {
        let node = self.node(statement);
        let want = node.r#type.get().map(|r#type| self.r#type(r#type)).transpose()?;
        let is_loop = matches!(self.node(node.value).builtin, Builtin::While | Builtin::For);
        let value = match (node.value.get(), want) {
            (Some(value), _) if is_loop => self.repeat(value, node.name)?,
            (Some(value), _) if node.has(flag::ALIAS) => self.expression(value, None)?,
            (Some(value), _) => self.value(value, want)?,
            (None, Some(r#type)) if node.has(flag::VARIABLE) => self.default_value(r#type)?,
            (None, _) => fail!(self, "`{}` needs a value", self.text(node.name)),
        };
        self.christen(&value, self.text(node.name));
        Ok(value)
    }
}
