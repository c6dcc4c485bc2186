//! Translates branches, jump tables, calls and returns.

use super::*;

/// A distance to an instruction that had not been translated when it was needed.
pub(super) struct Fixup {
    /// The offset just after the bytes that are to hold it.
    end: u32,
    /// The offset that it is measured from.
    from: u32,
    target: u32,
    is_short: bool,
}

impl Translator<'_> {
    /// Jumps to the instruction `target`, on `flag` or always.
    #[inline]
    pub(super) fn branch(&mut self, flag: Option<Flag>, target: u32) {
        if let Some(&offset) = self.offsets.get(target as usize) {
            let distance = offset as i32 - self.code.here() as i32;
            let is_short = i8::try_from(distance - 2).is_ok();
            let length = if is_short { 2 } else { 5 + i32::from(flag.is_some()) };
            self.code.jump(flag, is_short, distance - length);
        } else {
            let is_short = target as usize - self.index() <= self.short_reach;
            self.code.jump(flag, is_short, 0);
            let end = self.code.here();
            self.fixups.push(Fixup { end, from: end, target, is_short });
        }
    }

    /// Fills in the forward distances. False if one does not fit.
    pub(super) fn complete_branches(&mut self) -> bool {
        for &Fixup { end, from, target, is_short } in &*self.fixups {
            let distance = self.offsets[target as usize].wrapping_sub(from) as i32;
            if is_short & i8::try_from(distance).is_err() {
                return false;
            }
            self.code.complete(end, is_short, distance);
        }
        true
    }

    /// The entries follow as 32-bit distances from the start of the table.
    pub(super) fn jump_table(&mut self, a: u8, count: i32) {
        self.load_general(RAX, a);
        self.code.arithmetic_immediate(Arithmetic::Compare, Width::W64, Direct(RAX), count);
        self.branch(Some(Flag::ABOVE_EQUAL), self.index() as u32 + 1 + count as u32);
        self.code.encode(LEA.wide(), R11, Operand::Relative(0));
        let after_lea = self.code.here();
        dynasm!(self.code; .arch x64
            ; movsxd rax, DWORD [r11 + rax * 4]
            ; add rax, r11
            ; jmp rax
            ; int3 // Keeps the processor from running on into the table.
        );
        self.table = self.code.here();
        self.code.overwrite(after_lea - 4, &(self.table - after_lea).to_le_bytes());
    }

    pub(super) fn table_entry(&mut self, target: u32) {
        self.code.put(0, 4);
        let (end, from) = (self.code.here(), self.table);
        self.fixups.push(Fixup { end, from, target, is_short: false });
    }

    pub(super) fn call(&mut self, call: &Instruction, is_tail: bool) {
        let callee = Symbol(call.target);
        if !self.task.program.is_function(callee) {
            self.count_vector_arguments(call);
        }
        if is_tail {
            self.epilogue();
        }
        let entry = match self.task.layout.linked_entry(callee) {
            Some(entry) => entry,
            None if callee == self.task.symbol => self.code.origin(),
            None => {
                self.unlinked_calls.push((self.code.prepare_patch(), callee));
                self.task.stub(callee).unwrap_or_else(|error| {
                    self.failure.get_or_insert(error);
                    self.code.origin()
                })
            }
        };
        if is_tail {
            self.code.jump_to(entry);
        } else {
            self.code.call(entry);
            self.receive_results(call);
        }
    }

    pub(super) fn call_register(&mut self, call: &Instruction, is_tail: bool) {
        self.load_general(R11, call.a);
        self.count_vector_arguments(call);
        if is_tail {
            self.epilogue();
            dynasm!(self.code; .arch x64; jmp r11);
        } else {
            dynasm!(self.code; .arch x64; call r11);
            self.receive_results(call);
        }
    }

    /// A variadic C function expects this count in al.
    fn count_vector_arguments(&mut self, call: &Instruction) {
        self.load_constant(RAX, call.c.into());
    }

    /// Float results are in their registers already.
    fn receive_results(&mut self, call: &Instruction) {
        match call.out {
            0 => {}
            1 => dynasm!(self.code; .arch x64; mov rdi, rax),
            _ => dynasm!(self.code; .arch x64; mov rdi, rax; mov rsi, rdx),
        }
    }

    pub(super) fn leave(&mut self, instruction: &Instruction) {
        match instruction.out {
            0 => {}
            1 => dynasm!(self.code; .arch x64; mov rax, rdi),
            _ => dynasm!(self.code; .arch x64; mov rax, rdi; mov rdx, rsi),
        }
        self.epilogue();
        dynasm!(self.code; .arch x64; ret);
    }
}
