//! Translates the jumps, branches and forks that leave an address in `out`, or take one.

use super::*;

impl Translator {
    pub(super) fn transfer(&mut self, task: &Task, at: &Instruction, of: Operands) {
        let index = self.offsets.len() - 1;
        let (operation, next) = (at.operation(), index as u32 + 1);
        // The index of a computed destination goes in r11.
        let is_computed = !operation.has(Operand::Offset);
        if let JumpComputed(origin) | BranchComputed(origin) | ForkComputed(origin) = operation {
            let bias =
                if origin == Origin::Here { index as i32 } else { -(code_address(0) as i32) };
            let base = self.code.read(if operation.has(Operand::B) { of.b } else { of.a }, R11);
            self.code.encode(WIDE | LEA, R11.register, base.at(bias));
        }
        let is_fork = matches!(operation, ForkRelative | ForkComputed(_));
        let mut outside = (is_fork && is_computed).then(|| self.check_destination(task));
        let link = Place::constant(code_address(index + 1) as i32);
        let (condition, result) = match operation {
            JumpRelative | JumpComputed(_) => (None, link),
            _ if is_fork => {
                // The service returns twice, and gives the new thread 0.
                self.code.copy(XMM15, R11);
                self.code.serve(at.opcode, ZERO);
                self.code.copy(R11, XMM15);
                dynasm!(self.code.buffer; test rax, rax);
                (Some(EQUAL), RAX)
            }
            _ => {
                let a = self.code.read(of.a, RAX);
                (Some(self.code.compare(Condition::NotEqual, Width::W64, a, ZERO)), link)
            }
        };
        self.code.copy(of.out, result);
        if !is_computed {
            return self.branch(condition, (index as u32).wrapping_add_signed(at.immediate));
        }
        condition.inspect(|flag| self.branch(Some(NOT ^ flag), next));
        let outside = *outside.get_or_insert_with(|| self.check_destination(task));
        // The table of each instruction's address comes after the last of them.
        dynasm!(self.code.buffer; lea rax, [rip]);
        self.jumps.push((self.code.here(), task.function.code.len() as u32));
        dynasm!(self.code.buffer; jmp QWORD [rax + r11 * 8]);
        self.code.land(outside);
        self.code.serve(Opcode::JumpTo as u16, ZERO);
    }

    /// A jump, still to be aimed, that is taken if r11 is not the index of an instruction.
    fn check_destination(&mut self, task: &Task) -> u32 {
        dynasm!(self.code.buffer; cmp r11, task.function.code.len() as i32);
        self.code.jump(Some(NOT | BELOW))
    }
}
