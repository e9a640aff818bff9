//! From a bound graph to the bank's tables.

pub(super) fn compile(_: &mut crate::builder::Builder, _: &super::Bound) -> Result<(), super::SourceError> {
    Ok(())
}
