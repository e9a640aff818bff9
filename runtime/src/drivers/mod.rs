//! Drivers: what decides an actor's layers. Each keeps one [contract](DriverStates), works through one
//! [context](Turn), and knows no other driver.

pub mod clips;
mod contract;
mod corrections;
pub mod graph;
mod report;
pub mod smart_object;
pub mod tree;
mod turn;
pub mod unit;

pub(crate) use contract::{ActorParts, DriverStates};
pub(crate) use report::ReportingClip;
pub(crate) use turn::Setting;
pub use turn::Turn;
