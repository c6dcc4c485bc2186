//! Tests of the crate through its public interface. Whatever runs code runs it on both engines.

mod api;
mod assembly;
mod calls;
mod control;
mod data;
mod edges;
mod faults;
mod file;
mod foreign;
mod manual;
#[path = "../../../../tests/compatibility/promises.rs"]
mod promises;
mod random;
mod refusals;
mod support;
mod threads;

/// The tests of edge values, which between them must run every instruction of the table.
#[test]
fn each_instruction_is_right_at_its_edges() {
    [edges::EDGES, control::EDGES, threads::EDGES, foreign::EDGES]
        .concat()
        .iter()
        .for_each(|test| test());
    let tested = support::DEFINED.take();
    let untested = mizu::Opcode::ALL.iter().filter(|&&opcode| !tested.contains(&(opcode as u16)));
    assert_eq!(Vec::from_iter(untested.map(|opcode| opcode.name())), [""; 0]);
}
