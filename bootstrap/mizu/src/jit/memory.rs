//! Translates loads, stores and address computations.

use super::float::scalar;
use super::*;

const LOAD_FLOAT: u16 = 0x0f10;
const STORE_FLOAT: u16 = 0x0f11;
const SIXTEEN_BITS: u8 = 0x66;

/// The instruction that loads a general register, extending as `access` says.
pub(super) fn loading(access: Access) -> Op {
    match access {
        Access::U8 => Op::new(0x0fb6),
        Access::U16 => Op::new(0x0fb7),
        Access::U32 | Access::F32 => LOAD,
        Access::U64 | Access::F64 => LOAD.wide(),
        Access::I8 => Op::new(0x0fbe).wide(),
        Access::I16 => Op::new(0x0fbf).wide(),
        Access::I32 => Op::new(0x63).wide(),
    }
}

/// The instructions that store a general register and a constant, and the constant's size.
fn storing(access: Access) -> (Op, Op, usize) {
    let constant = Op::new(0xc7);
    match access.size() {
        1 => (Op::new(0x88).on_bytes(), Op::new(0xc6), 1),
        2 => (STORE.prefixed(SIXTEEN_BITS), constant.prefixed(SIXTEEN_BITS), 2),
        4 => (STORE, constant, 4),
        _ => (STORE.wide(), constant.wide(), 4),
    }
}

/// The width of an access that a vector register can make directly.
fn vector_width(access: Access) -> Option<Width> {
    match access {
        Access::U32 | Access::F32 => Some(Width::W32),
        Access::U64 | Access::F64 => Some(Width::W64),
        _ => None,
    }
}

impl Translator<'_> {
    /// The operand for an instruction's address. It may use r11, but not rax.
    #[inline(always)]
    fn address(&mut self, instruction: &Instruction) -> Operand {
        match *instruction {
            Instruction { a: a @ 1.., b: ZERO, target: 0, immediate, .. } => {
                Memory::at(self.read(a, R11), immediate).into()
            }
            _ => self.compound_address(instruction),
        }
    }

    fn compound_address(&mut self, instruction: &Instruction) -> Operand {
        let Instruction { a, b, c: shift, immediate: offset, target, .. } = *instruction;
        let mut memory = Memory::at(ABSENT, offset);
        if target != 0 {
            let resolution = self.task.resolve(Symbol(target));
            if let (Some(address), ZERO, ZERO) = (resolution, a, b)
                && let Some(near) = self.relative(address.wrapping_add_signed(offset as isize))
            {
                return near;
            }
            self.load_symbol(resolution, target);
            if a != ZERO {
                let base = self.operand(a, RAX);
                self.code.arithmetic(Arithmetic::Add, Width::W64, R11, base);
            }
            memory.base = R11;
        } else if a != ZERO {
            memory.base = self.read(a, R11);
        }
        if b == ZERO {
            return memory.into();
        }
        memory = Memory { index: self.read(b, RAX), shift, ..memory };
        if memory.index != RAX && memory.index != RSP {
            return memory.into();
        }
        self.code.load(RAX, Direct(memory.index));
        self.code.encode(LEA.wide(), R11, Memory { index: RAX, ..memory }.into());
        Memory::at(R11, 0).into()
    }

    /// The operand for `address`, if all of this function's code is near enough to reach it.
    fn relative(&self, address: usize) -> Option<Operand> {
        let distance = i32::try_from(address.wrapping_sub(self.code.origin()) as isize).ok()?;
        (distance > i32::MIN / 2).then_some(Operand::Relative(distance))
    }

    /// Puts the address of `symbol` in r11.
    fn load_symbol(&mut self, resolution: Option<usize>, symbol: u32) {
        match resolution {
            Some(address) => match self.relative(address) {
                Some(near) => self.code.encode(LEA.wide(), R11, near),
                None => self.code.load_constant(R11, address as u64),
            },
            None => {
                self.code.load_constant(RAX, symbol.into());
                self.service(Opcode::LoadAddress as u16);
                self.code.load(R11, Direct(RAX));
            }
        }
    }

    pub(super) fn load_address(&mut self, instruction: &Instruction) {
        let (result, address) = (self.destination(instruction.out), self.address(instruction));
        self.code.encode(LEA.wide(), result, address);
        self.write(instruction.out, result);
    }

    pub(super) fn load(&mut self, access: Access, instruction: &Instruction) {
        let (out, address) = (instruction.out, self.address(instruction));
        if let Place::Vector(vector) = self.place(out)
            && let Some(width) = vector_width(access)
        {
            return self.code.encode(scalar(LOAD_FLOAT, width), vector, address);
        }
        let result = self.destination(out);
        self.code.encode(loading(access), result, address);
        self.write(out, result);
    }

    pub(super) fn store(&mut self, access: Access, instruction: &Instruction) {
        let address = self.address(instruction);
        let (of_register, of_constant, size) = storing(access);
        match (self.place(instruction.out), vector_width(access)) {
            (Place::Zero, _) => {
                let constant = instruction.extra.into();
                self.code.encode_with(of_constant, 0, address, constant, size);
            }
            (Place::Vector(vector), Some(width)) => {
                self.code.encode(scalar(STORE_FLOAT, width), vector, address);
            }
            _ => {
                let value = self.read(instruction.out, RAX);
                self.code.encode(of_register, value, address);
            }
        }
    }
}
