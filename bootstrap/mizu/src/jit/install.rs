//! Puts machine code in the arena, sends calls to it, and remembers where it came from.

use super::*;

#[derive(Default)]
pub(crate) struct Installer {
    pub(super) inlines_atomics: bool,
    /// See [`super::ahead`].
    pub(super) ahead: &'static [u8],
    /// The displacement of each call that is patched when its callee is linked, and the call of
    /// that callee before it.
    waiting: Vec<(usize, usize)>,
    /// In order of address.
    installed: Vec<(usize, Symbol, Translation)>,
    perf_map: Option<File>,
}

impl Installer {
    /// Installs the gateways, which lead back to `machine`.
    pub fn open(machine: &Machine) -> Result<()> {
        let Linker { installer, layout, .. } = &mut *machine.lock();
        installer.inlines_atomics = machine.options.scheduler == crate::Scheduler::System;
        if machine.options.engine == crate::Engine::Jit {
            installer.ahead = machine.options.translations;
        }
        installer.perf_map = std::env::var_os("MIZU_PERF_MAP").and_then(|_| {
            let path = format!("/tmp/perf-{}.map", std::process::id());
            File::options().create(true).append(true).open(path).ok()
        });
        let mut code = begin(layout);
        layout.gateways = Gateways::assemble(&mut code, machine);
        place(code.bytes(), layout).map(drop)
    }

    /// Translates a function, and gives its code.
    pub fn translate(&mut self, task: &mut Task) -> Result<usize> {
        let made = Translator::translate(task, self.inlines_atomics);
        self.install((task.symbol, made), task.program, task.layout)
    }

    /// Makes `made` the code of `function`, and gives its address.
    pub fn install(
        &mut self,
        (function, made): (Symbol, Translation),
        program: &Program,
        layout: &mut Layout,
    ) -> Result<usize> {
        let start = place(&made.code, layout)?;
        for &Reference { end, symbol, addend } in &*made.references {
            let end = start + end as usize;
            let target = match (layout.link(symbol), addend) {
                _ if symbol == Symbol(0) => layout.gateways.service,
                (&mut Link { entry: entry @ 1.., .. }, CALL) => {
                    layout.arena.address(entry as usize)
                }
                (Link { waiting, .. }, CALL) => {
                    self.waiting.push((end - 4, *waiting));
                    *waiting = self.waiting.len();
                    layout.stub(symbol)?
                }
                _ => layout.address(program, symbol)?.wrapping_add_signed(addend as isize),
            };
            layout.arena.patch(end - 4, target.wrapping_sub(end) as i32);
        }
        if let Some(map) = &mut self.perf_map {
            let name = program.name(function).replace(char::is_control, " ");
            let line = format!("{start:x} {:x} {name}\n", made.code.len());
            // The map is only an aid to profiling, and no reason to stop the program.
            _ = map.write_all(line.as_bytes());
        }
        self.installed.push((start, function, made));
        Ok(start)
    }

    /// Makes the stub of `symbol`, and every call that went through it, lead straight to `callee`.
    pub fn connect(&mut self, layout: &mut Layout, symbol: Symbol, callee: Callee) -> Result<()> {
        let (stub, base) = (layout.stub(symbol)?, layout.arena.address(0));
        let entry = match callee {
            Callee::Native(code) if code.wrapping_sub(base) < executable_size() => code,
            _ => place(gateway::thunk(begin(layout), callee, layout.gateways).bytes(), layout)?,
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
        let before = self.installed.partition_point(|it| it.0 <= address);
        let &(mut end, function, ref found) = self.installed[..before].last()?;
        let piece = found.lengths.iter().position(|&length| {
            end += usize::from(length);
            address < end
        })?;
        Some((function, piece.saturating_sub(1) as u32))
    }
}

/// An assembler for what will be the next code in the arena.
pub(super) fn begin(layout: &Layout) -> Assembler {
    Assembler::new(layout.arena.next(Region::Code, CACHE_LINE as u32))
}

fn place(code: &[u8], layout: &mut Layout) -> Result<usize> {
    let start = layout.arena.allocate(Region::Code, code.len(), CACHE_LINE as u32)?;
    layout.arena.write(start, code);
    Ok(start)
}
