//! The C interface of the Throng crowd animation runtime: a static and a shared library, and `include/throng.h`, which
//! is generated from this crate and documents it. Rust programs use the `throng` crate instead.
//!
//! # Safety
//! Every function has the same contract, which the header gives its callers: a pointer that is neither null nor
//! misaligned points to as many live items as the size beside it says, and buffers do not overlap. Only `pointer`,
//! `plan`, `driver` and `workers` dereference one. The rest hand their arguments on, so their bodies are not cut into blocks that
//! would each repeat that reason.
#![allow(unsafe_op_in_unsafe_fn, clippy::missing_safety_doc)]
// The names are those of the header.
#![allow(non_camel_case_types)]

// The header has its functions in the order of these.
mod lock;
mod plan;
mod pointer;

mod status;
mod value;

mod bank;
mod bank_info;
mod surface;

mod crowd;
mod event;
mod sink;

mod command_buffer;
mod plain;
mod unit;

mod span;

mod actor;
mod aim;
mod curve;
mod driver;

mod frame;

mod draw_list;
mod gpu;
mod pose;
mod scene;
mod workers;

mod tree;
mod tree_controllers;
mod tree_state;

mod graph;

mod correction;
mod correction_host;

mod object;
mod object_query;

mod snapshot;

#[cfg(test)]
mod tests;

pub use {
    actor::*, aim::*, bank::*, bank_info::*, command_buffer::*, correction::*, correction_host::*, crowd::*, curve::*,
    draw_list::*, driver::*, event::*, frame::*, gpu::*, graph::*, object::*, object_query::*, plain::*, plan::*,
    pose::*, scene::*, sink::*, snapshot::*, span::*, status::*, surface::*, tree::*, tree_controllers::*,
    tree_state::*, unit::*, value::*, workers::*,
};

use {lock::*, pointer::*};
