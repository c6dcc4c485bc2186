//! Mizu, a register virtual machine to embed in a compiler.
//!
//! A [`Program`] is a table of functions, data, host functions and foreign symbols. A
//! [`Machine`] runs one, by translating it to x86-64 or by interpreting it, and can be given more
//! symbols while it runs. Under [`supervise`], a program that goes wrong ends in a [`Fault`].
//!
//! ```
//! use mizu::{Engine, Function, Instruction, Machine, Opcode, Program, register};
//!
//! let x = register::ARGUMENTS.start;
//! let code = [Instruction::binary(Opcode::Multiply, x, x, x), Instruction::returning(1, 0)];
//! let mut program = Program::new();
//! let square = program.declare("square");
//! program.define_function(square, Function { code: &code, ..Function::default() })?;
//!
//! let machine = Machine::new(program, Engine::Jit)?;
//! // SAFETY: the function touches no memory.
//! assert_eq!(unsafe { machine.call(square, &[7]) }?, 49);
//! # Ok::<(), mizu::Error>(())
//! ```

mod arena;
mod arithmetic;
mod backtrace;
mod error;
mod fault;
mod foreign;
mod gateway;
mod instruction;
mod interpreter;
mod jit;
mod link;
mod machine;
pub mod operation;
mod program;
pub mod register;
mod service;
mod table;
mod verify;

pub use backtrace::{Backtrace, Frame};
pub use error::{Error, Result};
pub use fault::{Fault, FaultKind, is_stack_address, set_time_limit, supervise};
pub use foreign::find_foreign;
pub use instruction::{Address, Instruction, Signature};
pub use machine::{Engine, HostFunction, Location, LocationKind, Machine};
pub use operation::{Operand, Operation, Shape};
pub use program::{Data, Definition, Function, Line, Program, Relocation, Symbol};
pub use table::{InstructionSet, Opcode};
