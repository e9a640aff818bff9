//! Baking on save.
