//! Translates addresses, loads, stores, atomics and extensions.

use super::*;

const LOAD_FLOAT: Op = 0x0f10;
const STORE_FLOAT: Op = 0x0f11;
const LOCK: Op = 0xf0 << 24;
/// A 32-bit distance reaches this far outside the arena.
const NEAR: u32 = 1 << 20;

/// The instruction that loads a general register, extending as `access` says.
fn loading(access: Access) -> Op {
    match access {
        Access::U8 => REX | 0x0fb6,
        Access::U16 => 0x0fb7,
        Access::U32 | Access::F32 => LOAD,
        Access::U64 | Access::F64 => WIDE | LOAD,
        Access::I8 => WIDE | 0x0fbe,
        Access::I16 => WIDE | 0x0fbf,
        Access::I32 => WIDE | 0x63,
    }
}

/// The width of the access, if `place` is a vector register that can make it directly.
fn vector_width(access: Access, place: Place) -> Option<Width> {
    match (place.kind, access) {
        (Kind::Vector, Access::U32 | Access::F32) => Some(Width::W32),
        (Kind::Vector, Access::U64 | Access::F64) => Some(Width::W64),
        _ => None,
    }
}

impl Assembler {
    /// The memory that an instruction names. It may depend on r11, but not on rax.
    pub(super) fn locate(&mut self, task: &mut Task, at: &Instruction, of: Operands) -> Place {
        let memory = match at.target {
            0 => self.read(of.a, R11).at(at.immediate),
            _ => self.locate_symbol(task, at, of),
        };
        if of.b == ZERO {
            return memory;
        }
        let index = self.index(of.b, RAX);
        let memory = Place { index: index.register, shift: at.c, ..memory };
        if index != RAX {
            return memory;
        }
        self.encode(WIDE | LEA, R11.register, memory);
        R11.at(0)
    }

    /// A register that holds `value` and can be an index, as rsp cannot.
    pub(super) fn index(&mut self, value: Place, scratch: Place) -> Place {
        let index = if value == RSP { scratch } else { value.or(scratch) };
        self.copy(index, value);
        index
    }

    /// All but the index of an address that has a symbol.
    fn locate_symbol(&mut self, task: &mut Task, at: &Instruction, of: Operands) -> Place {
        let (symbol, address) = (Symbol(at.target), task.resolve(Symbol(at.target)));
        if !address.is_some_and(|address| task.layout.arena.holds(address)) {
            self.is_tied = true;
            match address {
                Some(address) => self.load_constant(RAX, address as u64),
                None => _ = self.serve(Opcode::LoadAddress as u16, Place::constant(symbol.0 as _)),
            }
            self.copy(R11, RAX);
        } else if of.a == ZERO && of.b == ZERO && at.immediate.unsigned_abs() < NEAR {
            return self.relative(symbol, at.immediate);
        } else {
            let start = self.relative(symbol, 0);
            self.encode(WIDE | LEA, R11.register, start);
        }
        if of.a != ZERO {
            let base = self.operand(of.a, RAX);
            self.arithmetic(integer::ADD, Width::W64, R11, base);
        }
        R11.at(at.immediate)
    }

    pub(super) fn load(&mut self, access: Access, out: Place, memory: Place) -> Place {
        let (op, result) = match vector_width(access, out) {
            Some(width) => (scalar(LOAD_FLOAT, width), out),
            None => (loading(access), out.or(RAX)),
        };
        self.encode(op, result.register, memory);
        result
    }

    /// `cmpxchg` needs a third register, so rdx waits in the red zone.
    pub(super) fn atomic(&mut self, by: Operation, width: Width, of: Operands, c: Place) -> Place {
        self.copy(R11, of.a);
        self.copy(RAX, of.b);
        let word = R11.at(0);
        match by {
            AtomicLoad(_) => self.encode(sized(LOAD, width), RAX.register, word),
            AtomicExchange(_) => self.encode(sized(0x87, width), RAX.register, word),
            AtomicAdd(_) => self.encode(sized(LOCK | 0x0fc1, width), RAX.register, word),
            _ => {
                dynasm!(self.buffer; mov [rsp - 8], rdx);
                self.copy(RDX, c);
                self.encode(sized(LOCK | 0x0fb1, width), RDX.register, word);
                self.encode(sized(LOAD, width), RAX.register, RAX);
                dynasm!(self.buffer; mov rdx, [rsp - 8]);
            }
        }
        RAX
    }

    pub(super) fn extend(&mut self, access: Access, out: Place, a: Place) -> Place {
        let a = self.operand(a, RAX);
        self.load(access, out.or(RAX), a)
    }

    pub(super) fn store(&mut self, access: Access, memory: Place, value: Place) {
        let (op, value) = match (vector_width(access, value), access.size()) {
            (Some(width), _) => (scalar(STORE_FLOAT, width), value),
            (None, size) => {
                let of_size = [REX | 0x88, PREFIX_66 | STORE, STORE, WIDE | STORE];
                (of_size[size.ilog2() as usize], self.read(value, RAX))
            }
        };
        self.encode(op, value.register, memory);
    }
}
