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
//! for draw in plan.evaluate(&mut palettes)? {
//!     println!("{:?} at {:?} with {} matrices", draw.mesh(), draw.world(), palettes.of(draw).len());
//! }
//! # Ok(())
//! # }
//! ```
//!
//! # Features
//! - `behaviour` (default): `tree::behaviour`, a soldier's poses, state variables and scripts.
//! - `mmap` (default): `Bank::map`, which plays a file in place instead of reading it.
//! - `rayon` (default): [`Plan::evaluate`] uses the current rayon pool instead of the calling thread alone.

/// The manual's Rust examples are compiled with the doctests.
#[cfg(doctest)]
#[doc = include_str!("../../README.md")]
#[doc = include_str!("../../docs/actors.md")]
#[doc = include_str!("../../docs/bodies.md")]
#[doc = include_str!("../../docs/open-pose.md")]
#[doc = include_str!("../../docs/units.md")]
#[doc = include_str!("../../docs/drawing.md")]
#[doc = include_str!("../../docs/meshes.md")]
#[doc = include_str!("../../docs/integration.md")]
struct Manual;

// The floors, from the lowest up. Each uses only those before it, which `tests/floors.rs` holds.
mod core;

mod pose;

mod span;

mod draw;

mod body;

mod drivers;

mod crowd;

#[cfg(feature = "behaviour")]
mod behaviour;

pub use crate::core::actor::ActorId;
pub use crate::core::bank::{Bank, ClipId, GraphId, MeshId, ModelId, Name, RigId, Space, TreeId, UnitId};
pub use crate::core::bank::{ClipInfo, JointInfo, MarkerInfo, MeshInfo, RigInfo, UnitInfo, Vertex};
pub use crate::core::bank::{ImageId, ImageInfo, LevelInfo, MaterialId, MaterialInfo, PartInfo, TextureInfo};
pub use crate::core::bank::{MorphDelta, MorphTargetInfo};
pub use crate::core::clock::Attack;
pub use crate::core::error::{Error, ErrorKind, Result};
pub use crate::core::event::{Event, EventKind, Events};
pub use crate::core::layer::Stage;
pub use crate::core::precision::Precision;
pub use crate::core::root_motion::RootMotion;
pub use crate::core::snapshot::{Difference, Replacements, first_difference};
pub use crate::core::time::{Time, ms};
pub use crate::core::transform::{Bounds, Transform};
pub use crate::core::workers::Workers;
pub use body::Selection;
pub use crowd::commands::{ActorCommands, OverlayCommands, PlainCommands, Prop, UnitCommands};
pub use crowd::commands::{Command, CommandBuffer, CommandSink, CommandsFor, Refusal};
pub use crowd::{Crowd, DriverId, Spawn};
pub use draw::frame::{Appearance, AppearanceInfo, Decal, Draw, Element, Frame, Job, Plan, Scratch, Tier, Visible};
pub use draw::frame::{Batch, Camera, DrawInstance, DrawList, DrawOptions, Surface, SurfaceAlpha};
pub use draw::frame::{JointTransform, LocalPose, PaletteBuffer, Palettes};
pub use draw::gpu;
pub use drivers::Turn;
pub use drivers::clips::{Cue, Driver, DriverHandle, Playback};
pub use drivers::unit::DEFAULT_FADE;
pub use pose::kernel::Backend;
pub use span::{Aim, JointSpace, Joints, LayerInfo, LayerSource, MaskId, ModelInfo, Socket, Span, tuning};
pub use throng_formats::bank::surfaces::{AlphaMode, TextureSlot, Wrap};

// The only other crates whose types or traits may be in the public API. A new major version of one is a breaking change.
pub use {bytemuck, mint, ultraviolet};

pub mod correction {
    //! Pose corrections: two-bone IK, look-at, foot grounding, joint overrides and ragdolls, on any actor.
    //!
    //! They change palettes and props, and never an event, a lockstep query or the lockstep hash.

    pub use crate::draw::frame::{Handover, Part, Probe};
    pub use crate::pose::correction::{Correction, Footing, Ground, JointId, LookAt, Ragdoll, Reach};
}

pub mod tree {
    //! Anim trees: the game weights the nodes of a shared tree, and the weights, normalised for each joint, mix its clips.
    //!
    //! [`Crowd::tree`](crate::Crowd::tree) gives an actor's calls, and [`Set`] is the whole set family. The optional
    //! [`behaviour`] layer adds a soldier's state variables, poses and waits on top of them.

    pub use crate::drivers::tree::*;

    /// A soldier's behaviours, on top of the tree's public calls.
    ///
    /// [`Soldiers`](behaviour::Soldiers) is plain data: each soldier's [`Variables`](behaviour::Variables), the way from one
    /// pose and movement to another, and what notes mean. [`Scripts`](behaviour::Scripts) adds behaviours that are written as
    /// `async` code, which waits on notes and ends at a kill.
    #[cfg(feature = "behaviour")]
    pub mod behaviour {
        pub use crate::behaviour::*;
    }
}

pub mod graph {
    //! Animation graphs: parameters in, a pose and events out.
    //!
    //! Spawn an actor from a [`GraphId`](crate::GraphId), or give it one with [`Crowd::set_graph`](crate::Crowd::set_graph).
    //! [`Crowd::graph`](crate::Crowd::graph) is its [`Animator`], which takes the handles that a [`GraphInfo`] finds.

    pub use crate::crowd::commands::Animator;
    pub use crate::drivers::graph::*;
}

pub mod smart_object {
    //! Smart objects: the animation that suits both the actor and its surroundings, lined up with the object.
    //!
    //! A [`Validator`] answers a [`Query`] about an [`Object`] with the [`Variant`]s that its helpers allow, each checked
    //! against the game's [`World`]. [`Crowd::objects`](crate::Crowd::objects) claims a variant's [`Place`] and plays it.

    pub use crate::crowd::commands::ObjectCommands;
    pub use crate::drivers::smart_object::*;
}
