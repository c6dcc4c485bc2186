//! Gives each temporary a Mizu register, for all the steps from its first mention to its last.
//!
//! Only registers that survive calls are used, so nothing is ever saved or spilled.

use std::ops::RangeInclusive;

use mizu::register::{SAVED, SPILLED};

use crate::code::{Code, Step};

/// A temporary that lives for more steps than this leaves the hardware registers to others.
const SHORT_LIFE: usize = 12;

/// The register of each temporary, unless too many are alive at once.
pub fn allocate(code: &Code) -> Option<Vec<u8>> {
    let mut lives: Vec<_> = lives(code).into_iter().enumerate().collect();
    lives.sort_by_key(|(_, life)| life.as_ref().map(|life| *life.start()));
    let mut registers = vec![0; code.temporary_count];
    let mut free_from = [0; 1 << u8::BITS];
    for (temporary, life) in lives {
        let Some(life) = life else { continue };
        let hardware = SAVED.filter(|_| life.end() - life.start() <= SHORT_LIFE);
        let is_free = |register: &u8| free_from[usize::from(*register)] <= *life.start();
        let register = hardware.chain(SPILLED).find(is_free)?;
        free_from[usize::from(register)] = life.end() + 1;
        registers[temporary] = register;
    }
    Some(registers)
}

/// One that is alive on entering a loop stays alive until the loop's jump back.
fn lives(code: &Code) -> Vec<Option<RangeInclusive<usize>>> {
    let mut lives: Vec<Option<RangeInclusive<usize>>> = vec![None; code.temporary_count];
    let mut labels = vec![None; code.targeted.len()];
    for (index, (step, _)) in code.steps.iter().enumerate() {
        for temporary in step.temporaries() {
            let life = &mut lives[temporary.0];
            *life = Some(life.as_ref().map_or(index, |life| *life.start())..=index);
        }
        match *step {
            Step::Label(label) => labels[label.0] = Some(index),
            Step::Jump(target) | Step::Branch { target, .. } => {
                let Some(top) = labels[target.0] else { continue };
                for life in lives.iter_mut().flatten().filter(|life| life.contains(&top)) {
                    *life = *life.start()..=index;
                }
            }
            _ => {}
        }
    }
    lives
}
