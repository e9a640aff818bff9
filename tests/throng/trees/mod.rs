//! Anim trees at run time.
