//! Blocks, statements and jumps.
//!
//! Every construct that can be left has an exit: a label, a home for its value, and the number of
//! `defer`s that were in force outside it. A jump emits the ones that it passes, there and then.

use doir_syntax::{Builtin, Form, Name, Syntax, flag};

use crate::code::{Label, Step};
use crate::compiler::{Failed, Outcome, Seed, fail};
use crate::expressions::Want;
use crate::loops::Loop;
use crate::scope::{Chain, Construct, Scope, Target};
use crate::types::Type;
use crate::value::{Content, Value};

#[derive(Clone, Copy)]
pub struct ExitId(usize);

#[derive(Clone)]
pub struct Exit {
    label: Label,
    /// `Anything` becomes the type of the first value to arrive.
    want: Want,
    deferred_count: usize,
    result: Option<Value>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ClosureId(usize);

/// A block that has not run yet, with the scope of its text.
#[derive(Clone)]
pub struct Closure {
    pub block: Syntax,
    pub scope: Scope,
    /// The `for` whose body it is.
    pub owner: Option<Loop>,
}

#[derive(Clone)]
pub struct Deferred {
    block: Syntax,
    scope: Scope,
}

impl Seed<'_> {
    pub fn open_exit(&mut self, want: Want) -> ExitId {
        let (label, deferred_count) = (self.body.code.label(), self.body.deferred.len());
        self.body.exits.push(Exit { label, want, deferred_count, result: None });
        ExitId(self.body.exits.len() - 1)
    }

    pub fn wanted_at(&self, exit: ExitId) -> Want {
        self.body.exits[exit.0].want
    }

    /// Carries a value that has been read out through `exit`.
    pub fn leave(&mut self, exit: ExitId, value: Value) -> Outcome<()> {
        if self.body.code.has_ended {
            return Ok(());
        }
        let Exit { label, want, deferred_count, .. } = self.body.exits[exit.0];
        if want != Want::Nothing {
            let r#type = want.r#type().unwrap_or(value.r#type);
            self.body.exits[exit.0].want = Want::Type(r#type);
            let value = self.coerce(value, r#type)?;
            self.deliver(exit, value)?;
        }
        self.run_deferred(deferred_count)?;
        self.emit(Step::Jump(label));
        Ok(())
    }

    fn deliver(&mut self, exit: ExitId, value: Value) -> Outcome<()> {
        let home = match self.body.exits[exit.0].result.take() {
            Some(home) => home.content,
            None if self.types.is_aggregate(value.r#type) => {
                Content::Memory(self.reserve(value.r#type)?)
            }
            None if self.types.scalar(value.r#type).is_some() => {
                Content::Temporary(self.body.code.temporary())
            }
            None => value.content.clone(),
        };
        match home {
            Content::Memory(address) => self.write(address, &value)?,
            Content::Temporary(out) => {
                let from = self.temporary(&value);
                self.emit(Step::Move { out, from });
            }
            _ if home == value.content => {}
            _ => fail!(self, "a {} cannot be chosen at run time", self.show(value.r#type)),
        }
        self.body.exits[exit.0].result = Some(Value::new(value.r#type, home));
        Ok(())
    }

    /// Ends a construct that only jumps leave, and gives its value.
    pub fn arrive(&mut self, exit: ExitId) -> Value {
        let Exit { label, result, .. } = self.body.exits[exit.0].clone();
        self.emit(Step::Label(label));
        if self.body.code.has_ended { Value::NEVER } else { result.unwrap_or(Value::VOID) }
    }

    /// Ends a construct whose own code gave `value`. Unless a jump leads there too, the value is
    /// passed on as it is, so a constant stays known.
    pub fn close_exit(&mut self, exit: ExitId, value: Outcome<Value>) -> Outcome<Value> {
        let Exit { label, want, deferred_count, .. } = self.body.exits[exit.0];
        let result = value.and_then(|value| {
            if self.body.code.targeted[label.0] || self.body.code.has_ended {
                self.leave(exit, value)?;
                return Ok(self.arrive(exit));
            }
            self.run_deferred(deferred_count)?;
            Ok(if want == Want::Nothing { Value::VOID } else { value })
        });
        self.body.deferred.truncate(deferred_count);
        result
    }

    /// Emits the `defer`s after the first `kept`, last first. They stay in force for other paths.
    fn run_deferred(&mut self, kept: usize) -> Outcome<()> {
        let passed = self.body.deferred.split_off(kept.min(self.body.deferred.len()));
        let result = passed.iter().rev().try_for_each(|deferred| {
            let scope = Scope { targets: Chain::default(), ..deferred.scope.clone() };
            self.within(scope, |seed| seed.expression(deferred.block, Want::Nothing)).map(drop)
        });
        self.body.deferred.extend(passed);
        result
    }

    /// Jumps to `target` if the condition is `when`. A known condition is not tested.
    pub fn branch(&mut self, condition: &Value, when: bool, target: Label) {
        match condition.content {
            Content::Bits(bits) if bits == u64::from(when) => self.emit(Step::Jump(target)),
            Content::Bits(_) => {}
            _ => {
                let condition = self.temporary(condition);
                self.emit(Step::Branch { condition, when, target });
            }
        }
    }

    /// Lowers something that its statement's name may label.
    pub fn construct(&mut self, syntax: Syntax, want: Want, label: Name) -> Outcome<Value> {
        let node = self.node(syntax);
        if matches!(node.builtin, Builtin::While | Builtin::For | Builtin::ComptimeFor) {
            return self.at(syntax, |seed| seed.repeat(syntax, label));
        }
        let is_choice = matches!(node.builtin, Builtin::If | Builtin::ComptimeIf | Builtin::Match);
        if !is_choice && (node.form != Form::Block || want == Want::Type(Type::BLOCK)) {
            return self.value(syntax, want);
        }
        let exit =
            self.open_exit(if want == Want::Type(Type::VOID) { Want::Nothing } else { want });
        let mut scope = self.scope.clone();
        if !label.is_null() {
            scope.targets.push(Target { construct: Construct::Block, label, exit });
        }
        self.within(scope, |seed| {
            let value = seed.at(syntax, |seed| match node.builtin {
                Builtin::Match => seed.choose_arm(syntax, exit),
                _ if is_choice => seed.choose_branch(syntax, exit),
                _ => seed.statements(syntax, &[], exit),
            });
            seed.close_exit(exit, value)
        })
    }

    /// Runs a block here, with `arguments` for its `|names|`.
    pub fn block(&mut self, block: Syntax, arguments: &[Value], want: Want) -> Outcome<Value> {
        let exit =
            self.open_exit(if want == Want::Type(Type::VOID) { Want::Nothing } else { want });
        self.within(self.scope.clone(), |seed| {
            let value = seed.nested(|seed| seed.statements(block, arguments, exit));
            seed.close_exit(exit, value)
        })
    }

    pub fn closure(&mut self, block: Syntax, owner: Option<Loop>) -> Value {
        self.body.closures.push(Closure { block, scope: self.scope.clone(), owner });
        Value::new(Type::BLOCK, Content::Block(ClosureId(self.body.closures.len() - 1)))
    }

    /// `execute(block, arguments...)`.
    pub fn execute(&mut self, block: &Value, arguments: &[Value], want: Want) -> Outcome<Value> {
        let Content::Block(id) = block.content else {
            fail!(self, "expected `block`, found {}", self.show(block.r#type));
        };
        let Closure { block, scope, owner } = self.body.closures[id.0].clone();
        self.within(scope, |seed| match owner {
            Some(owner) => seed.turn(&owner, arguments.first().cloned()).map(|()| Value::VOID),
            None => seed.block(block, arguments, want),
        })
    }

    /// Lowers a block's statements in the current scope. After an error it goes on to the next.
    fn statements(&mut self, block: Syntax, arguments: &[Value], exit: ExitId) -> Outcome<Value> {
        if self.node(block).form != Form::Block {
            return Err(self.outside_subset("a block that is not written in place"));
        }
        self.scope.targets.push(Target { construct: Construct::Block, label: Name::NULL, exit });
        let statements = self.operands(block);
        let (mut result, mut has_failed) = (Value::VOID, false);
        let mut declared = Vec::new();
        for (index, &statement) in statements.iter().enumerate() {
            if self.body.code.has_ended {
                break;
            }
            let node = self.node(statement);
            let is_last = index + 1 == statements.len();
            let want = if is_last { self.wanted_at(exit) } else { Want::Nothing };
            let outcome = self.at(statement, |seed| match node.form {
                Form::Statement => {
                    let declaration = seed.declare(statement, arguments.get(index), &mut declared);
                    declaration.map(|()| Value::VOID)
                }
                _ => seed.bare_statement(statement, want),
            });
            match outcome {
                Ok(value) => result = value,
                Err(Failed) => (has_failed, self.body.code.has_ended) = (true, false),
            }
        }
        if has_failed { Err(Failed) } else { Ok(result) }
    }

    fn bare_statement(&mut self, statement: Syntax, want: Want) -> Outcome<Value> {
        if self.is_builtin(statement, Builtin::Defer) {
            let [block] = self.first_operands(statement);
            self.body.deferred.push(Deferred { block, scope: self.scope.clone() });
            return Ok(Value::VOID);
        }
        match want {
            Want::Type(r#type) => self.check(statement, r#type),
            _ => self.value(statement, want),
        }
    }

    /// Binds a statement's name, or one of a block's `|names|` to its `argument`.
    fn declare(
        &mut self,
        statement: Syntax,
        argument: Option<&Value>,
        declared: &mut Vec<Name>,
    ) -> Outcome<()> {
        let node = self.node(statement);
        let value = match node.has(flag::PARAMETER) {
            true => self.block_parameter(statement, argument),
            false => self.local(statement),
        };
        self.bind(node.name, value.clone());
        if !node.name.is_null() && declared.contains(&node.name) {
            return Err(self.report_duplicate(node.name));
        }
        declared.push(node.name);
        value.map(drop)
    }

    fn block_parameter(&mut self, parameter: Syntax, argument: Option<&Value>) -> Outcome<Value> {
        let node = self.node(parameter);
        let Some(argument) = argument.cloned() else {
            fail!(self, "the block is given no value for `{}`", self.text(node.name));
        };
        let Some(r#type) = node.r#type.get() else { return Ok(argument) };
        let r#type = self.r#type(r#type)?;
        self.coerce(argument, r#type)
    }

    fn local(&mut self, statement: Syntax) -> Outcome<Value> {
        self.check_attributes(statement)?;
        let node = self.node(statement);
        if self.is_function(statement) {
            return Err(self.outside_subset("a nested function"));
        }
        if node.has(flag::ALIAS) {
            return self.expression(node.value, Want::Anything);
        }
        let value = self.initial_value(statement)?;
        if !node.has(flag::VARIABLE) {
            return Ok(value);
        }
        let address = self.reserve(value.r#type)?;
        self.write(address, &value)?;
        Ok(Value::new(value.r#type, Content::Place(address)))
    }

    /// What a statement assigns to its name, in a function or outside one.
    pub fn initial_value(&mut self, statement: Syntax) -> Outcome<Value> {
        let node = self.node(statement);
        let r#type = node.r#type.get().map(|r#type| self.r#type(r#type)).transpose()?;
        let value = match (node.value.get(), r#type) {
            (Some(value), None) => self.construct(value, Want::Anything, node.name)?,
            (Some(value), Some(r#type)) => {
                let found = self.construct(value, Want::Type(r#type), node.name)?;
                self.at(value, |seed| seed.coerce(found, r#type))?
            }
            (None, Some(r#type)) if node.has(flag::VARIABLE) => self.default_value(r#type)?,
            (None, _) => fail!(self, "`{}` needs a value", self.text(node.name)),
        };
        if let Content::Type(declared) = value.content {
            self.types.christen(declared, self.text(node.name));
        }
        Ok(value)
    }

    pub fn target(&mut self, construct: Construct, label: Name) -> Option<ExitId> {
        let mut targets = self.scope.targets.iter().filter(|each| each.construct == construct);
        targets.find(|target| label.is_null() || target.label == label).map(|target| target.exit)
    }

    /// `return`, `yield`, `break` or `continue`, with its operands.
    pub fn jump(&mut self, jump: Builtin, first: Syntax, second: Syntax) -> Outcome<Value> {
        let (name, is_name) = (self.node(first).name, self.node(first).form == Form::Reference);
        let names_block = is_name && self.target(Construct::Block, name).is_some();
        let (construct, label, operand) = match jump {
            Builtin::Return => (Construct::Function, Name::NULL, first),
            Builtin::Break => (Construct::Loop, name, Syntax::NULL),
            Builtin::Continue => (Construct::Turn, name, Syntax::NULL),
            _ if names_block || !second.is_null() => (Construct::Block, name, second),
            _ => (Construct::Block, Name::NULL, first),
        };
        let Some(exit) = self.target(construct, label) else {
            fail!(self, "there is nothing here for this `{}` to leave", jump.name());
        };
        let value = match (operand.get(), self.wanted_at(exit)) {
            (None, _) => Value::VOID,
            (Some(_), Want::Nothing) => {
                fail!(self, "the block that this leaves has no use for a value")
            }
            (Some(operand), Want::Anything) => self.value(operand, Want::Anything)?,
            (Some(operand), Want::Type(r#type)) => self.check(operand, r#type)?,
        };
        self.leave(exit, value)?;
        Ok(Value::NEVER)
    }
}
