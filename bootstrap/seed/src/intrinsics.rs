//! The functions that are in every scope and that no library could define, and `@primitive`.

use crate::*;

impl Seed<'_> {
    pub fn call_intrinsic(&mut self, call: Ast, want: Want) -> Outcome {
        match (call.value.name, call.operands) {
            ("import", _) => Ok(Type::NAMESPACE.with(Content::Namespace(self.import(call)?))),
            ("execute", &[block, ref arguments @ ..]) => {
                let block = self.value(block, Some(Type::BLOCK))?;
                let arguments = arguments.iter().map(|&argument| self.value(argument, None));
                let arguments = arguments.collect::<Outcome<Vec<_>>>()?;
                self.execute(block, &arguments, want)
            }
            ("cast", &[target, operand]) => {
                let target = self.r#type(target)?;
                let value = self.value(operand, (operand.form == Form::Null).then_some(target))?;
                self.part_of(value, 0, target)
            }
            ("distinct", &[base]) => match self.r#type(base)?.number() {
                Some(it) => {
                    Ok(Value::of_type(Type::Distinct(open_namespace(call, self.scope), it)))
                }
                None => self.outside_subset("a distinct type that is not a number"),
            },
            (name @ ("size_of" | "align_of"), &[operand]) => {
                let (size, alignment) = self.r#type(operand).and_then(|it| self.layout(it))?;
                Ok(Value::word(if name == "size_of" { size } else { alignment }))
            }
            ("type_of", &[operand]) => self.type_of(operand).map(Value::of_type),
            ("assert", &[condition]) => {
                let condition = self.value(condition, Some(Type::Bool))?;
                self.unless(condition, |seed| seed.trap("assertion failed"))
            }
            ("panic", &[text]) => self.value(text, Some(Type::STR)).and_then(|it| self.panic(it)),
            (name, _) => fail!(self, "the seed knows no function `{name}` with these arguments"),
        }
    }

    /// A call of a `@primitive` function, which is one instruction on 64 bits.
    pub fn primitive(&mut self, name: &str, values: &[Value], result: Type) -> Outcome {
        let opcode = match (name, values.first().and_then(|first| first.r#type.scalar())) {
            ("count_ones", Some(Unsigned(8))) => Opcode::CountOnes,
            ("leading_zeros", Some(Unsigned(8))) => Opcode::CountLeadingZeros,
            ("trailing_zeros", Some(Unsigned(8))) => Opcode::CountTrailingZeros,
            ("multiply_high_unsigned", Some(Unsigned(8))) => Opcode::MultiplyHigh,
            ("multiply_high_signed", Some(Signed(8))) => Opcode::MultiplyHighSigned,
            ("square_root", Some(Float(8))) => Opcode::SqrtF64,
            ("absolute_float", Some(Float(8))) => Opcode::AbsoluteF64,
            ("float_to_signed", Some(Float(8))) => Opcode::ConvertSignedFromF64,
            _ => return self.outside_subset(&format!("the primitive `{name}`")),
        };
        Ok(self.compute(opcode, values, result))
    }

    pub fn trap(&mut self, message: &str) -> Outcome {
        self.string(message.into()).and_then(|message| self.panic(message))
    }

    /// Calls the host's `trap` with the current position.
    fn panic(&mut self, message: Value) -> Outcome {
        let tree = self.input.tree();
        let position = tree.position(tree.span(self.at));
        let file = self.string(tree.text(position.file).into())?;
        let [file, _] = self.slice_parts(file)?;
        let [line, column] = [position.line, position.column].map(|each| Value::word(each.into()));
        self.call_host("trap", &[file, line, column, message], Type::Never)
    }
}
