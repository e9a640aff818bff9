//! The C functions against the Rust API. Each call that these tests make is first made with each of its arguments spoilt
//! in turn; see `calls`.

#[macro_use]
mod calls;
mod threads;
mod twins;

mod actors;
mod banks;
mod buffers;
mod corrections;
mod crowds;
mod drivers;
mod frames;
mod graphs;
#[cfg(target_pointer_width = "64")]
mod layout;
mod misuse;
mod objects;
mod poses;
mod snapshots;
mod surfaces;
mod trees;

pub(crate) use calls::panic_if_asked;

use crate::*;
use std::ptr::{null, null_mut};
use throng::{Time, Transform, ms};
use {calls::*, threads::*, twins::*};
