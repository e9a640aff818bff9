//! Authoring and linting graphs.
