//! Tests of the crate through its public interface. Whatever runs code runs it on both engines.

mod calls;
mod data;
mod edges;
mod faults;
mod manual;
mod random;
mod refusals;
mod support;
