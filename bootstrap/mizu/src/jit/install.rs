//! Puts machine code in the arena, sends calls to it, and remembers where it came from.

use std::fs::File;
use std::io::Write;
use std::ops::Range;

use super::gateway::{self, Gateways};
use super::*;
use crate::arena::{EXECUTABLE_SIZE, Region};
use crate::interpreter::Callee;
use crate::link::Layout;
use crate::machine::Shared;

const CODE_ALIGNMENT: u32 = 16;

/// The code of a translated function.
struct Translation {
    symbol: Symbol,
    code: Range<usize>,
    /// Where its part of `Installer::lengths` starts.
    lengths: usize,
}

#[derive(Default)]
pub(crate) struct Installer {
    translator: Translator,
    /// The displacement of each call that is patched when its callee is linked, and the call of
    /// that callee before it.
    waiting: Vec<(usize, usize)>,
    translations: Vec<Translation>,
    /// For each translation, the bytes of code in its prologue and then in each instruction.
    lengths: Vec<u16>,
    perf_map: Option<File>,
}

impl Installer {
    /// Installs the gateways, which lead back to `machine`.
    pub fn open(&mut self, layout: &mut Layout, machine: &Shared) -> Result<()> {
        self.translator.inlines_atomics = machine.options.scheduler == crate::Scheduler::System;
        self.perf_map = std::env::var_os("MIZU_PERF_MAP").and_then(|_| {
            let path = format!("/tmp/perf-{}.map", std::process::id());
            File::options().create(true).append(true).open(path).ok()
        });
        layout.gateways = Gateways::assemble(self.begin(layout), machine);
        self.install(layout).map(drop)
    }

    /// Translates a function, and gives its code.
    pub fn translate(&mut self, task: &mut Task) -> Result<usize> {
        self.begin(task.layout);
        self.translator.translate(task)?;
        let start = self.install(task.layout)?;
        let Translator { code, offsets, unlinked_calls, .. } = &self.translator;
        for &(offset, callee) in unlinked_calls {
            let latest = &mut task.layout.link(callee).waiting;
            self.waiting.push((start + offset as usize, *latest));
            *latest = self.waiting.len();
        }
        let (symbol, size, lengths) = (task.symbol, code.bytes().len(), self.lengths.len());
        self.translations.push(Translation { symbol, code: start..start + size, lengths });
        self.lengths.push(offsets[0] as u16);
        self.lengths.extend(offsets.array_windows().map(|[start, end]| (end - start) as u16));
        if let Some(map) = &mut self.perf_map {
            let line = format!("{start:x} {size:x} {}\n", task.program.name(symbol));
            // The map is only an aid to profiling, and no reason to stop the program.
            _ = map.write_all(line.as_bytes());
        }
        Ok(start)
    }

    /// Makes the stub of `symbol`, and every call that went through it, lead straight to `callee`.
    pub fn connect(&mut self, layout: &mut Layout, symbol: Symbol, callee: Callee) -> Result<()> {
        let (stub, base) = (layout.stub(symbol)?, layout.arena.address(0));
        let entry = match callee {
            Callee::Native(code) if code.wrapping_sub(base) < EXECUTABLE_SIZE => code,
            _ => {
                gateway::thunk(self.begin(layout), callee, layout.gateways);
                self.install(layout)?
            }
        };
        layout.arena.publish(stub, gateway::linked_stub(stub, entry, layout.gateways));
        layout.link(symbol).entry = (entry - base) as u32;
        let mut next = layout.link(symbol).waiting;
        while let Some(index) = next.checked_sub(1) {
            let (displacement, previous) = self.waiting[index];
            layout.arena.patch(displacement, entry.wrapping_sub(displacement + 4) as i32);
            next = previous;
        }
        Ok(())
    }

    /// The function and the index of the instruction that the machine code at `address` is from.
    pub fn instruction_at(&self, address: usize) -> Option<(Symbol, u32)> {
        let before = self.translations.partition_point(|it| it.code.start <= address);
        let found = self.translations[..before].last().filter(|it| it.code.contains(&address))?;
        let mut end = found.code.start;
        let piece = self.lengths[found.lengths..].iter().position(|&length| {
            end += usize::from(length);
            address < end
        })?;
        Some((found.symbol, piece.saturating_sub(1) as u32))
    }

    /// Empties the assembler, ready for what will be the next code in the arena.
    fn begin(&mut self, layout: &Layout) -> &mut Assembler {
        self.translator.code.reset(layout.arena.next(Region::Code, CODE_ALIGNMENT));
        &mut self.translator.code
    }

    fn install(&self, layout: &mut Layout) -> Result<usize> {
        let bytes = self.translator.code.bytes();
        let start = layout.arena.allocate(Region::Code, bytes.len(), CODE_ALIGNMENT)?;
        layout.arena.write(start, bytes);
        Ok(start)
    }
}
