//! A crowd animation runtime for RTS engines: it plays a baked [`Bank`] on a [`Crowd`] of actors, tells the game when
//! each blow lands, and writes skinning palettes with SIMD.
//!
//! The simulation and the picture are separate. [`Crowd::advance`] runs once a turn, carries out commands and gives
//! [`Event`]s with exact times. It leaves a [`Span`], which [`Span::plan`] draws at any time of that turn.
//!
//! ```no_run
//! use throng::{Attack, Bank, Crowd, EventKind, Events, Frame, Palettes, Spawn, Transform, Visible, ms};
//!
//! # fn main() -> throng::Result<()> {
//! let bank = Bank::open("army.throng")?;
//! let (mut crowd, mut events) = (Crowd::new(bank.clone()), Events::new());
//! let (mut frame, mut palettes) = (Frame::new(), Palettes::new());
//!
//! let archer = crowd.spawn(Spawn::from(bank.unit("units/archer")?).seed(7))?;
//! crowd.unit(archer)?.attack(bank.name("attack_ranged")?, Attack::every(ms(1000)).first_hit_in(ms(600)))?;
//!
//! // Once a turn.
//! crowd.advance(ms(200), &mut events)?;
//! for event in events.iter().filter(|event| event.kind == EventKind::Event) {
//!     let arrow = crowd.span().launch_point(event)?;
//!     println!("an arrow leaves {:?} at {}", arrow.translation(), event.time);
//! }
//!
//! // Once a frame.
//! let visible = [Visible::new(archer, Transform::from_translation([10.0, 0.0, 4.0]))];
//! let plan = crowd.span().plan(crowd.span().start() + ms(16), &visible, &mut frame)?;
//! let floats = plan.palette_len();
//! for draw in plan.evaluate(palettes.at_least(floats))? {
//!     println!("{:?} at {:?} with {} matrices", draw.mesh(), draw.world(), palettes.of(draw).len());
//! }
//! # Ok(())
//! # }
//! ```
//!
//! # Features
//! - `mmap` (default): `Bank::map`, which plays a file in place instead of reading it.
//! - `rayon` (default): [`Plan::evaluate`] uses the current rayon pool instead of the calling thread alone.

/// The manual's Rust examples are compiled with the doctests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/actors.md")]
#[doc = include_str!("../../docs/units.md")]
#[doc = include_str!("../../docs/drawing.md")]
#[doc = include_str!("../../docs/integration.md")]
struct Manual;

mod axes;
mod bank;
mod clock;
pub mod correction;
mod crowd;
mod dice;
mod error;
mod event;
mod frame;
pub mod gpu;
pub mod graph;
mod kernel;
mod layer;
mod model;
mod plain;
mod pool;
pub mod smart_object;
mod snapshot;
mod span;
mod time;
mod transform;
pub mod tree;
pub mod tuning;
mod unit;

pub use bank::{Bank, ClipId, GraphId, MeshId, ModelId, Name, RigId, Space, TreeId, UnitId};
pub use bank::{ClipInfo, JointInfo, MarkerInfo, MeshInfo, RigInfo, UnitInfo, Vertex};
pub use clock::Attack;
pub use crowd::{ActorId, Crowd, Spawn};
pub use error::{Error, ErrorKind, Result};
pub use event::{Event, EventKind, Events};
pub use frame::{Appearance, AppearanceInfo, Decal, Draw, Element, Frame, Job, Palettes, Plan, Scratch, Tier, Visible};
pub use kernel::{Backend, Precision};
pub use layer::Stage;
pub use plain::{MaskId, PlainCommands, Playback};
pub use snapshot::{Difference, Replacements, first_difference};
pub use span::{LayerInfo, ModelInfo, RootMotion, Span};
pub use time::{Time, ms};
pub use transform::{Bounds, Transform};
pub use unit::{DEFAULT_FADE, Selection, UnitCommands};

// The only other crates whose types or traits may be in the public API. A new major version of one is a breaking change.
pub use {bytemuck, mint, ultraviolet};
