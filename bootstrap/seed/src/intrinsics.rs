//! The functions that are in every scope and that no library could define, and `@primitive`.

use doir_syntax::{Form, Syntax};
use mizu::Opcode;

use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::types::{Type, WORD_SIZE};
use crate::value::{Content, Value};

/// The operations that `@primitive` may name, all on 64 bits.
const PRIMITIVES: &[(&str, Opcode)] = &[
    ("count_ones", Opcode::CountOnes),
    ("leading_zeros", Opcode::CountLeadingZeros),
    ("trailing_zeros", Opcode::CountTrailingZeros),
    ("multiply_high_unsigned", Opcode::MultiplyHigh),
    ("multiply_high_signed", Opcode::MultiplyHighSigned),
    ("square_root", Opcode::SqrtF64),
    ("absolute_float", Opcode::AbsoluteF64),
    ("float_to_signed", Opcode::ConvertSignedFromF64),
];

impl Seed<'_> {
    pub fn call_intrinsic(&mut self, name: &str, call: Syntax, want: Want) -> Outcome<Value> {
        match (name, &self.operands(call)[..]) {
            ("import", _) => {
                Ok(Value::new(Type::NAMESPACE, Content::Namespace(self.import(call)?)))
            }
            ("execute", &[block, ref arguments @ ..]) => {
                let block = self.value(block, Some(Type::BLOCK))?;
                let arguments = arguments.iter().map(|&argument| self.value(argument, None));
                let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
                self.execute(&block, &arguments, want)
            }
            ("cast", &[target, operand]) => {
                let target = self.r#type(target)?;
                let want = (self.node(operand).form == Form::Null).then_some(target);
                let value = self.value(operand, want)?;
                self.part_of(&value, 0, target)
            }
            ("distinct", &[base]) => match self.r#type(base)?.number() {
                Some(number) => {
                    Ok(Value::of_type(Type::Distinct(self.open_namespace(call), number)))
                }
                None => self.outside_subset("a distinct type that is not a number"),
            },
            ("size_of" | "align_of", &[operand]) => {
                let (size, alignment) = self.r#type(operand).and_then(|it| self.layout(it))?;
                Ok(Value::word(if name == "size_of" { size } else { alignment }))
            }
            ("type_of", &[operand]) => self.type_of(operand).map(Value::of_type),
            ("assert", &[condition]) => {
                let condition = self.value(condition, Some(Type::Bool))?;
                self.require(&condition, "assertion failed").map(|()| Value::VOID)
            }
            ("panic", &[message]) => {
                self.value(message, Some(Type::STR)).and_then(|it| self.panic(it))
            }
            _ => fail!(self, "the seed knows no function `{name}` with these arguments"),
        }
    }

    /// A call of a `@primitive` function, which is one instruction.
    pub fn primitive(&mut self, name: &str, values: &[Value], result: Type) -> Outcome<Value> {
        match (PRIMITIVES.iter().find(|row| row.0 == name), values.first()) {
            (Some(&(_, opcode)), Some(first)) if self.size(first.r#type)? == WORD_SIZE => {
                Ok(self.compute(opcode, first, values.get(1), result))
            }
            _ => self.outside_subset(&format!("the primitive `{name}`")),
        }
    }

    /// Traps with `message` unless the condition holds.
    pub fn require(&mut self, condition: &Value, message: &str) -> Outcome<()> {
        let next = self.new_label();
        self.branch(condition, true, next);
        self.trap(message)?;
        self.put_label(next);
        Ok(())
    }

    pub fn trap(&mut self, message: &str) -> Outcome<Value> {
        let message = self.string(message.as_bytes())?;
        self.panic(message)
    }

    /// Calls the host's `trap` with the current position.
    fn panic(&mut self, message: Value) -> Outcome<Value> {
        let position = self.tree().position(self.tree().span(self.at));
        let file = self.string(self.text(position.file).as_bytes())?;
        let [file, _] = self.slice_parts(&file)?;
        let [line, column] = [position.line, position.column].map(|each| Value::word(each.into()));
        self.call_host("trap", &[file, line, column, message], Type::Never)
    }
}
