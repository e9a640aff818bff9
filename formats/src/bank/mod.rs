//! The baked bank: its records, its container and its validation. `docs/bank-format.md` is the reference.

mod container;
pub mod curves;
mod error;
pub mod graphs;
mod join;
mod keys;
pub mod objects;
mod records;
mod root_records;
mod runs;
mod storage;
pub mod surfaces;
mod tables;
#[cfg(test)]
mod tests;
pub mod trees;
mod unit_records;
mod validate;

pub use container::{ALIGNMENT, FORMAT_VERSION};
pub use curves::{CurveTables, CurveTablesBuf};
pub use error::BankError;
pub use graphs::{GraphTables, GraphTablesBuf};
pub use join::{JoinError, join};
pub use keys::{KeyPlace, interleave};
pub use objects::{ObjectTables, ObjectTablesBuf};
pub use records::*;
pub use root_records::*;
pub use runs::Runs;
pub use storage::BankData;
pub use surfaces::{SurfaceTables, SurfaceTablesBuf};
pub use tables::{Tables, TablesBuf};
pub use trees::{TreeTables, TreeTablesBuf};
pub use unit_records::*;

#[cfg(target_endian = "big")]
compile_error!("banks are little-endian and used in place");
