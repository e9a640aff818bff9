//! The lowest floor: time, clocks, fades, layers, models, events, axes and the bank.

pub mod actor;
pub mod axes;
pub mod bank;
pub mod cache;
pub mod clock;
pub mod dice;
pub mod error;
pub mod event;
pub mod layer;
pub mod memo;
pub mod model;
pub mod node;
pub mod pool;
pub mod precision;
pub mod root_motion;
pub mod root_track;
pub mod seat;
pub mod snapshot;
pub mod state;
pub mod time;
pub mod time_scale;
pub mod transform;
pub mod workers;
