//! The baked bank: its records, its container and its validation. `docs/bank-format.md` is the reference.

mod container;
mod error;
mod keys;
mod records;
mod root_records;
mod storage;
mod tables;
#[cfg(test)]
mod tests;
mod unit_records;
mod validate;

pub use container::{ALIGNMENT, FORMAT_VERSION};
pub use error::BankError;
pub use keys::KeyPlace;
pub use records::*;
pub use root_records::*;
pub use storage::BankData;
pub use tables::{Tables, TablesBuf};
pub use unit_records::*;

#[cfg(target_endian = "big")]
compile_error!("banks are little-endian and used in place");
