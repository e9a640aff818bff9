//! Smart objects: the animation that suits both the actor and its surroundings, lined up with the object.
//!
//! A [`Validator`] answers a [`Query`] about an [`Object`] with the [`Variant`]s that its helpers allow, each checked
//! against the game's [`World`]. [`Crowd::objects`](crate::Crowd::objects) claims a variant's [`Place`] and plays it.

mod answer;
mod commands;
mod location;
mod names;
mod play;
mod query;
mod sheet;
mod stored;
mod tags;
mod users;
mod validator;
mod variant;
mod world;

pub use answer::{Answer, Failure, LeadReport, Resolution, Verdict};
pub use commands::ObjectCommands;
pub use location::Location;
pub use names::{ClassId, FragmentId, HelperSetId, LeadId, TagId};
pub use query::{Object, Place, Query};
pub(crate) use users::Users;
pub use validator::Validator;
pub use variant::{Fault, Variant, VariantKind};
pub use world::{OpenGround, Spot, World};
