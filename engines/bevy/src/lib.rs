//! [Throng](throng)'s crowd animation in Bevy.
//!
//! Add [`ThrongPlugin`] after Bevy's own plugins. Spawn an entity with a [`CrowdBank`], and one with an [`Actor`] for
//! each soldier. Command them through [`Orders`], and observe or read what they report, such as an [`ActorHit`].
//! `docs/bevy.md` in Throng's repository is the manual.
//!
//! # Features
//! - `render` (default): draws crowds with Bevy's PBR. A server leaves it out.
//! - `bake`: lets the asset server load a unit file or a model as a bank, by baking it.

/// The manual's examples are compiled with the doctests.
#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;

mod actor;
#[cfg(feature = "bake")]
mod bake;
mod bank;
mod crowd;
mod events;
mod orders;
mod placement;
#[cfg(feature = "render")]
pub mod render;
mod socket;
mod workers;

pub use actor::Actor;
#[cfg(feature = "bake")]
pub use bake::BakeProcessor;
pub use bank::{BankAsset, BankLoader};
pub use crowd::{BankReloaded, Crowd, CrowdBank};
pub use events::{ActorEnd, ActorHit, ActorLoad, ActorNote, ActorSound, ActorState};
pub use orders::{OrderList, Orders, Refused};
pub use placement::{FollowsRootMotion, Interpolated, to_bevy, to_throng};
pub use socket::OnSocket;
pub use throng;

/// What most games use.
pub mod prelude {
    #[cfg(feature = "render")]
    pub use crate::render::TeamColor;
    pub use crate::{Actor, BankAsset, BankReloaded, Crowd, CrowdBank, Orders, ThrongPlugin, ThrongSystems};
    pub use crate::{ActorEnd, ActorHit, ActorLoad, ActorNote, ActorSound, ActorState};
    pub use crate::{FollowsRootMotion, Interpolated, OnSocket};
    pub use throng::{Attack, Playback, ms};
}

use bevy::asset::AssetTrackingSystems;
use bevy::diagnostic::{Diagnostic, DiagnosticPath, RegisterDiagnostic};
use bevy::prelude::*;

/// Loads banks, plays crowds and draws them. Add it after `DefaultPlugins`, or on a server after `MinimalPlugins` and
/// `AssetPlugin`.
#[derive(Clone, Copy, Debug, Default)]
pub struct ThrongPlugin;

impl ThrongPlugin {
    /// The diagnostic with the milliseconds of each turn, for all crowds together.
    pub const TURN_TIME: DiagnosticPath = DiagnosticPath::const_new("throng/turn_time");
    /// The diagnostic with the milliseconds that each frame takes to cull, pose and batch all crowds.
    pub const DRAW_TIME: DiagnosticPath = DiagnosticPath::const_new("throng/draw_time");
}

/// The plugin's systems, for ordering your own around them.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ThrongSystems {
    /// In `PreUpdate`: starts the crowds whose banks have loaded, and moves those whose banks have changed.
    Load,
    /// In `FixedPostUpdate`: plays one turn of every crowd, applies root motion and reports the events. A run condition on
    /// this set holds the crowds still, as while a lockstep game waits for a peer.
    Turn,
    /// In `PostUpdate`, before transforms are propagated: moves the entities that are [`OnSocket`].
    Sockets,
    /// In `PostUpdate`, after transforms are propagated: culls and poses the actors for every camera and shadow.
    Draw,
}

impl Plugin for ThrongPlugin {
    fn build(&self, app: &mut App) {
        let turn = (
            orders::send,
            crowd::play_turns,
            placement::apply_root_motion,
            placement::remember_transforms,
            events::report,
            // The observers have run by now. Their orders must not wait for a frame's end, which differs between peers.
            orders::send,
        );
        app.init_asset::<BankAsset>()
            .init_resource::<actor::Arrivals>()
            .init_resource::<orders::Queue>()
            .add_message::<Refused>()
            .register_diagnostic(Diagnostic::new(Self::TURN_TIME).with_suffix("ms"))
            .register_diagnostic(Diagnostic::new(Self::DRAW_TIME).with_suffix("ms"))
            .configure_sets(PreUpdate, ThrongSystems::Load.after(AssetTrackingSystems))
            .configure_sets(PostUpdate, ThrongSystems::Sockets.before(TransformSystems::Propagate))
            .add_systems(PreUpdate, (crowd::follow_banks, actor::spawn_waiting).chain().in_set(ThrongSystems::Load))
            .add_systems(FixedFirst, orders::send)
            .add_systems(FixedPostUpdate, turn.chain().in_set(ThrongSystems::Turn))
            .add_systems(PostUpdate, socket::follow_sockets.in_set(ThrongSystems::Sockets))
            .add_systems(Last, orders::send)
            .add_plugins((bank::LoaderPlugin, events::plugin));
        #[cfg(feature = "render")]
        app.add_plugins(render::plugin);
        #[cfg(feature = "bake")]
        app.add_plugins(bake::plugin);
    }
}
