//! A stand-in game on the public API of Throng.
