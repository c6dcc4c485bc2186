//! The functions that are in every scope and that no library could define, and `@primitive`.

use doir_syntax::{Builtin, Syntax};
use mizu::Opcode;

use crate::code::{Scalar, Step, WORD_SIZE};
use crate::compiler::{Outcome, Seed, fail};
use crate::expressions::Want;
use crate::types::Type;
use crate::value::{Content, Value};

/// The operations that `@primitive` may name, with their instructions for 32 and for 64 bits.
const PRIMITIVES: &[(&str, Opcode, Opcode)] = &[
    ("count_ones", Opcode::CountOnes32, Opcode::CountOnes),
    ("leading_zeros", Opcode::CountLeadingZeros32, Opcode::CountLeadingZeros),
    ("trailing_zeros", Opcode::CountTrailingZeros32, Opcode::CountTrailingZeros),
    ("multiply_high_unsigned", Opcode::MultiplyHigh32, Opcode::MultiplyHigh),
    ("multiply_high_signed", Opcode::MultiplyHighSigned32, Opcode::MultiplyHighSigned),
    ("square_root", Opcode::SqrtF32, Opcode::SqrtF64),
    ("absolute_float", Opcode::AbsoluteF32, Opcode::AbsoluteF64),
    ("float_to_signed", Opcode::ConvertSignedFromF32, Opcode::ConvertSignedFromF64),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    Import,
    Execute,
    Cast,
    Distinct,
    SizeOf,
    AlignOf,
    TypeOf,
    Member,
    Assert,
    Panic,
    /// `add`, `is_less` and the like.
    Operator(Builtin),
}

impl Intrinsic {
    pub fn named(name: &str) -> Option<Intrinsic> {
        Some(match name {
            "import" => Intrinsic::Import,
            "execute" => Intrinsic::Execute,
            "cast" => Intrinsic::Cast,
            "distinct" => Intrinsic::Distinct,
            "size_of" => Intrinsic::SizeOf,
            "align_of" => Intrinsic::AlignOf,
            "type_of" => Intrinsic::TypeOf,
            "member" => Intrinsic::Member,
            "assert" => Intrinsic::Assert,
            "panic" => Intrinsic::Panic,
            _ => {
                let is_operator = |builtin: &Builtin| *builtin as u8 <= Builtin::LogicalNot as u8;
                Intrinsic::Operator(Builtin::from_name(name).filter(is_operator)?)
            }
        })
    }
}

impl Seed<'_> {
    pub fn call_intrinsic(
        &mut self,
        intrinsic: Intrinsic,
        call: Syntax,
        want: Want,
    ) -> Outcome<Value> {
        match (intrinsic, &self.operands(call)[..]) {
            (Intrinsic::Import, &[path]) => {
                let path = self.string_operand(path)?;
                Ok(Value::new(Type::NAMESPACE, Content::Namespace(self.import(&path)?)))
            }
            (Intrinsic::Execute, [_, ..]) => {
                let values = self.arguments(call)?.into_iter().map(|each| self.free_argument(each));
                match values.collect::<Outcome<Vec<_>>>()?.split_first() {
                    Some((block, arguments)) => self.execute(block, arguments, want),
                    None => fail!(self, "`execute` needs a block"),
                }
            }
            (Intrinsic::Cast, &[target, operand]) => {
                let target = self.r#type(target)?;
                self.cast(target, operand)
            }
            (Intrinsic::Distinct, &[base]) => {
                let base = self.r#type(base)?;
                if self.types.number(base).is_none() {
                    return Err(self.outside_subset(&format!("a distinct {}", self.show(base))));
                }
                Ok(Value::of_type(self.types.distinct(base)))
            }
            (Intrinsic::SizeOf | Intrinsic::AlignOf, &[operand]) => {
                let r#type = self.r#type(operand)?;
                let layout = self.layout(r#type)?;
                let is_size = intrinsic == Intrinsic::SizeOf;
                Ok(Value::word(if is_size { layout.size } else { layout.alignment }))
            }
            (Intrinsic::TypeOf, &[operand]) => self.type_of(operand).map(Value::of_type),
            (Intrinsic::Member, &[base, name]) => {
                let base = self.expression(base, Want::Anything)?;
                let base = self.through_pointer(base)?;
                let name = self.string_operand(name)?;
                let name = self.name(&name);
                self.member(base, name)
            }
            (Intrinsic::Assert, &[condition]) => {
                let condition = self.check(condition, Type::BOOL)?;
                self.require(&condition, "assertion failed").map(|()| Value::VOID)
            }
            (Intrinsic::Panic, &[message]) => {
                let message = self.check(message, Type::STR)?;
                self.panic(message)
            }
            (Intrinsic::Operator(operator), &[operand]) => {
                self.operator(operator, operand, Syntax::NULL, want)
            }
            (Intrinsic::Operator(operator), &[left, right]) => {
                self.operator(operator, left, right, want)
            }
            (_, operands) => {
                fail!(self, "this function does not take {} arguments", operands.len())
            }
        }
    }

    /// A call of a `@primitive` function, which is one instruction.
    pub fn primitive(&mut self, name: &str, values: &[Value], result: Type) -> Outcome<Value> {
        let size =
            values.first().and_then(|first| self.types.scalar(first.r#type)).map(Scalar::size);
        let row = PRIMITIVES.iter().find(|row| row.0 == name);
        let opcode = match (row, size) {
            (Some(&(_, narrow, _)), Some(4)) => narrow,
            (Some(&(_, _, wide)), Some(WORD_SIZE)) => wide,
            _ => return Err(self.outside_subset(&format!("the primitive `{name}`"))),
        };
        let operands = [&values[0], &values[values.len() - 1]].map(|value| self.temporary(value));
        let scalar = self.scalar(result);
        let out = self.compute(|out| Step::Primitive { out: (out, scalar), opcode, operands });
        Ok(self.held_in(out, result))
    }

    fn string_operand(&mut self, operand: Syntax) -> Outcome<String> {
        let string = self.check(operand, Type::STR)?;
        self.known_text(&string)
    }
}
