//! Finds the Mizu functions that are active on this thread.

use crate::*;

/// A backtrace keeps this many of the innermost frames.
const MAX_FRAMES: usize = 1000;

/// One active function.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Frame {
    pub symbol: Symbol,
    pub name: String,
    /// The index of the current instruction.
    pub instruction: u32,
    /// What the function's line table says for the current instruction, or 0.
    pub position: u32,
}

/// The active functions of one machine on one thread.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Backtrace {
    /// The innermost comes first.
    pub frames: Vec<Frame>,
    /// Whether there are outer frames that are not listed.
    pub is_truncated: bool,
}

/// Where an activation is, as far as its engine knows without the linker.
#[derive(Clone, Copy)]
pub(crate) enum Site {
    #[cfg(jit)]
    Code(usize),
    Instruction(Symbol, u32),
}

thread_local! {
    /// Kept outside the walk so that, if a damaged stack makes the walk fault, what it has
    /// found is still there to report.
    static SITES: RefCell<Vec<Site>> = const { RefCell::new(Vec::new()) };
}

/// Adds a site to the trace being gathered. False once there are enough.
pub(crate) fn record(site: Site) -> bool {
    SITES.with_borrow_mut(|sites| {
        sites.push(site);
        sites.len() <= MAX_FRAMES
    })
}

/// Records the site of each activation of `machine`.
pub(crate) fn walk(machine: &Machine) {
    match machine.options.engine {
        #[cfg(jit)]
        crate::Engine::Jit => crate::jit::unwind::walk(machine),
        _ => interpreter::walk(machine),
    }
}

/// Names the sites recorded so far, and forgets them.
pub(crate) fn finish(linker: Option<&Linker>) -> Backtrace {
    let sites = SITES.take();
    let frame = |site: &Site| {
        let linker = linker?;
        let (symbol, instruction) = match *site {
            #[cfg(jit)]
            Site::Code(address) => linker.installer.instruction_at(address)?,
            Site::Instruction(symbol, instruction) => (symbol, instruction),
        };
        let Ok(Definition::Function(function)) = linker.program.definition(symbol) else {
            return None;
        };
        let after = function.lines.partition_point(|line| line.instruction <= instruction);
        let position = function.lines[..after].last().map_or(0, |line| line.position);
        Some(Frame { symbol, name: linker.program.name(symbol).into(), instruction, position })
    };
    let frames = sites.iter().take(MAX_FRAMES).filter_map(frame).collect();
    Backtrace { frames, is_truncated: sites.len() > MAX_FRAMES }
}
