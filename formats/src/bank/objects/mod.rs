//! The records of smart objects.

use super::tables::tables;
use super::validate::{each, index};
use super::{BankError, Tables};

tables! {
    ObjectTables, ObjectTablesBuf;
    /// Helper sets.
    sets: u32 = b"OSET", true;
}

pub(super) fn validate(t: &Tables) -> Result<(), BankError> {
    each("helper set", t.objects.sets, |&name| index(name, t.names).map(drop))
}
