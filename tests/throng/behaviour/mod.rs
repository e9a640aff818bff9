//! The soldier behaviour layer.
