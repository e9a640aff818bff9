//! Smart objects: finding the animation that suits an actor and its surroundings, and playing it over any driver's pose.

mod answer;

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

pub use location::Location;
pub use names::{ClassId, FragmentId, HelperSetId, LeadId, TagId};
pub use query::{Object, Place, Query};
pub(crate) use users::{ObjectCommand, Users};
pub use validator::Validator;
pub use variant::{Fault, Variant, VariantKind};
pub use world::{OpenGround, Spot, World};
