//! Smart objects.
