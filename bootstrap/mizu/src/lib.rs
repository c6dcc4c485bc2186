//! Mizu, a register virtual machine to embed in a compiler.

mod error;
mod format;
mod instruction;
pub mod operation;
mod program;
pub mod register;
mod table;
mod text;
mod verify;

pub use error::Error;
pub use instruction::{Address, Instruction, Signature};
pub use operation::{Operand, Operation, Shape};
pub use program::{Data, Definition, Function, Line, MAX_ALIGNMENT, Program, Relocation, Symbol};
pub use table::{InstructionSet, Opcode};
pub use verify::{MAX_FRAME_SIZE, Violation};
