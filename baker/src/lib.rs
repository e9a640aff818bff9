//! Bakes source art into Throng animation banks.
