//! Throng's actor viewer and reference renderer.
