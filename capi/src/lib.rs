//! The C interface of the Throng crowd animation runtime.
