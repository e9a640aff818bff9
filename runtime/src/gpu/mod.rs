//! Crowds that the GPU animates from finished palettes.
