//! The disassembler: instructions and programs as text, through `Display`.

use std::fmt::{self, Display, Formatter};

use crate::operation::Operand;
use crate::register::{FRAME, INCOMING, ZERO};
use crate::{Data, Definition, Function, Instruction, Opcode, Program, Symbol};

fn register(number: u8) -> String {
    match number {
        FRAME => "frame".into(),
        INCOMING => "incoming".into(),
        _ => format!("x{number}"),
    }
}

/// Writes `terms` and `offset` as a sum, leaving out an offset of zero.
fn sum(terms: impl IntoIterator<Item = Option<String>>, offset: i32) -> String {
    let terms = terms.into_iter().flatten().collect::<Vec<_>>().join(" + ");
    match offset {
        _ if terms.is_empty() => offset.to_string(),
        0 => terms,
        1.. => format!("{terms} + {offset}"),
        _ => format!("{terms} - {}", offset.unsigned_abs()),
    }
}

fn operand(instruction: &Instruction, operand: Operand) -> String {
    let Instruction { out, a, b, c, extra, immediate, target, .. } = *instruction;
    let unless_zero = |number| (number != ZERO).then(|| register(number));
    match operand {
        Operand::Stored if out == ZERO => extra.to_string(),
        Operand::Out | Operand::OutRead | Operand::Stored => register(out),
        Operand::A | Operand::AWritten => register(a),
        Operand::B => register(b),
        Operand::BPlusImmediate => sum([unless_zero(b)], immediate),
        Operand::C => register(c),
        Operand::Immediate => immediate.to_string(),
        Operand::Constant => format!("{:#x}", instruction.constant_value()),
        Operand::Address => {
            let symbol = (target != 0).then(|| format!("@{target}"));
            let is_scaled = c != 0 || (a == ZERO && b != ZERO);
            let index = is_scaled.then(|| format!("({} << {c})", register(b)));
            format!("[{}]", sum([symbol, unless_zero(a), index.or(unless_zero(b))], immediate))
        }
        Operand::Target => format!("#{target}"),
        Operand::Offset => format!("{immediate:+}"),
        Operand::Symbol => format!("@{target}"),
        Operand::Arguments => format!("arguments({b}, {c}, {immediate})"),
        Operand::Results => format!("results({out}, {extra})"),
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Some(opcode) = Opcode::from_number(self.opcode) else {
            return write!(f, "opcode {}", self.opcode);
        };
        f.write_str(opcode.name())?;
        for (place, &kind) in opcode.shape().operands().iter().enumerate() {
            write!(f, "{} {}", if place == 0 { "" } else { "," }, operand(self, kind))?;
        }
        Ok(())
    }
}

impl Display for Program {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        for symbol in self.symbols() {
            write!(f, "@{} {:?} = ", symbol.0, self.name(symbol))?;
            match self.definition(symbol) {
                Ok(Definition::Declared) => writeln!(f, "declared"),
                Ok(Definition::Function(function)) => write_function(f, self, &function),
                Ok(Definition::Data(data)) => write_data(f, &data),
                Ok(Definition::Host(name)) => writeln!(f, "host {name:?}"),
                Ok(Definition::Foreign(name, library)) => {
                    writeln!(f, "foreign {name:?}, library {library:?}")
                }
                Err(error) => writeln!(f, "declared // {error}"),
            }?;
        }
        Ok(())
    }
}

fn write_function(f: &mut Formatter, program: &Program, function: &Function) -> fmt::Result {
    writeln!(f, "function, frame {}", function.frame_size)?;
    let mut lines = function.lines.iter().peekable();
    for (index, instruction) in function.code.iter().enumerate() {
        while let Some(line) = lines.next_if(|line| line.instruction as usize <= index) {
            writeln!(f, "    position {}", line.position)?;
        }
        write!(f, "    #{index} {instruction}")?;
        match named_symbol(instruction) {
            Some(symbol) => writeln!(f, " // {}", program.name(symbol).escape_debug()),
            None => writeln!(f),
        }?;
    }
    Ok(())
}

fn named_symbol(instruction: &Instruction) -> Option<Symbol> {
    let operands = Opcode::from_number(instruction.opcode)?.shape().operands();
    let has_symbol = operands.contains(&Operand::Symbol) || operands.contains(&Operand::Address);
    (has_symbol && instruction.target != 0).then_some(Symbol(instruction.target))
}

fn write_data(f: &mut Formatter, data: &Data) -> fmt::Result {
    const BYTES_PER_LINE: usize = 64;
    let kind = if data.writable { "variable" } else { "constant" };
    writeln!(f, "{kind}, size {}, alignment {}", data.size, data.alignment)?;
    for line in data.bytes.chunks(BYTES_PER_LINE) {
        writeln!(f, "    bytes \"{}\"", line.escape_ascii())?;
    }
    for relocation in data.relocations {
        let address = sum([Some(format!("@{}", relocation.symbol.0))], relocation.addend);
        writeln!(f, "    relocation {}, {address}", relocation.offset)?;
    }
    Ok(())
}
