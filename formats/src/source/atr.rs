//! Anim trees, from `.atr` files.
