//! Mizu, a register virtual machine to embed in a compiler.
//!
//! A [`Program`] is a table of functions, data, host functions and foreign symbols, and an
//! [`Executable`] is one in a file. A [`Machine`] runs a program, by translating it to x86-64 or
//! by interpreting it, and can be given more symbols while it runs. A program that goes wrong ends
//! in a [`Fault`].
//!
//! ```
//! use mizu::{Engine, FaultKind, Instruction, Machine, Opcode, Program, register};
//!
//! let [x, y] = [register::argument(0), register::argument(1)];
//! let code = [Instruction::binary(Opcode::Divide, x, x, y), Instruction::returning(1, 0)];
//! let mut program = Program::new();
//! let divide = program.add_function("divide", &code)?;
//!
//! let machine = Machine::new(program, Engine::Jit)?;
//! // SAFETY: the function touches no memory.
//! let run = |x, y| unsafe { machine.run(divide, &[x, y]) }.map_err(|fault| fault.kind);
//! assert_eq!(run(42, 6), Ok(7));
//! assert_eq!(run(42, 0), Err(FaultKind::DivisionByZero));
//! # Ok::<(), mizu::Error>(())
//! ```

#[cfg(not(all(target_os = "linux", target_pointer_width = "64", target_endian = "little")))]
compile_error!("Mizu needs Linux on a 64-bit little-endian processor");

mod arena;
mod arithmetic;
mod backtrace;
mod error;
mod fault;
mod file;
mod foreign;
mod instruction;
#[cfg(feature = "ffi")]
mod interface;
mod interpreter;
#[cfg(jit)]
mod jit;
mod link;
mod machine;
#[doc(hidden)]
pub mod operation;
mod program;
pub mod register;
mod service;
mod table;
mod thread;
mod verify;

use std::cell::{Cell, RefCell, UnsafeCell};
use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering, compiler_fence, fence};
use std::sync::{Arc, Condvar, LazyLock, Mutex, MutexGuard, Once, OnceLock, PoisonError, Weak};
use std::time::Instant;
use std::{borrow::Cow, ffi::CStr, ffi::c_int, mem::ManuallyDrop, mem::take};
use std::{io, mem, ptr, slice};
use std::{ops::Range, ptr::NonNull, sync::atomic::Ordering::SeqCst, task::Poll, time::Duration};

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, pod_collect_to_vec, try_cast_slice};
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use indexmap::IndexSet;
use libc::{
    FUTEX_PRIVATE_FLAG, FUTEX_WAIT, FUTEX_WAKE, MAP_ANONYMOUS, MAP_FIXED, MAP_NORESERVE,
    MAP_SHARED, MREMAP_FIXED, MREMAP_MAYMOVE, PROT_EXEC, PROT_READ, PROT_WRITE, SYS_futex, c_void,
};
use libloading::os::unix::{Library, RTLD_LAZY, RTLD_LOCAL};
use memmap2::{Advice, MmapMut, MmapOptions, MmapRaw};

use crate::link::{Linker, STUB_CALLEE, Task};
use crate::operation::{Access, Origin, Width};
use crate::program::{CONSTANT, FOREIGN, FUNCTION, HOST, VARIABLE};
use crate::thread::fiber::{Fiber, Locals, Outcome, RUNNING, with_locals};
use crate::verify::verify;
use crate::{Error::Malformed, arena::Arena, arena::Region, backtrace::Site, fault::GUARD_SIZE};
use crate::{fault::Group, instruction::code_address, machine::lock};
use crate::{register::ARGUMENTS, register::FLOAT_ARGUMENTS, table::OPERATIONS};
use crate::{table::with_instruction_table, thread::Channels, thread::fiber, verify::Survey};
pub use backtrace::{Backtrace, Frame};
pub use error::{Error, Result};
pub use fault::{Fault, FaultKind, is_stack_address, set_time_limit, supervise, trap};
pub use file::{Executable, Place};
pub use foreign::find_foreign;
pub use instruction::{Address, Instruction, Signature};
pub use machine::{Engine, HostFunction, Location, LocationKind, Machine, Options, Tracer};
#[doc(hidden)]
pub use operation::{Operand, Operation, Shape};
pub use program::{Data, Definition, Function, Line, Program, Relocation, Symbol};
pub use table::{InstructionSet, Opcode};
pub use thread::Scheduler;
