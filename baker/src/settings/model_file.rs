//! What the caller can say about one model file.

use super::ClipSettings;
use glam::DVec3;

/// How to bake a model file. Whatever is not set keeps its default.
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
pub struct ModelFileSettings {
    pub(crate) rig_type: Option<RigType>,
    pub(crate) scale: Option<f64>,
    pub(crate) up: Option<Axis>,
    pub(crate) forward: Option<Axis>,
    pub(crate) rig: Option<RigChoice>,
    /// Pairs of a bone and a joint.
    pub(crate) bones: Vec<(String, String)>,
    /// Each take, the name of its copy if this makes one, and the settings.
    pub(crate) clips: Vec<(String, Option<String>, ClipSettings)>,
}

impl ModelFileSettings {
    /// The defaults: a generic rig in the file's own scale and axes, shared with other files where that is safe.
    pub fn new() -> Self {
        Self::default()
    }

    /// What kind of rig the file has.
    pub fn rig_type(mut self, rig_type: RigType) -> Self {
        self.rig_type = Some(rig_type);
        self
    }

    /// Multiplies every length, on top of the unit that the file declares. It must be from 1e-6 to 1e6.
    pub fn scale(mut self, factor: f64) -> Self {
        self.scale = Some(factor);
        self
    }

    /// Which of the file's axes points up, whatever the file says. It becomes +Y.
    pub fn up(mut self, axis: Axis) -> Self {
        self.up = Some(axis);
        self
    }

    /// Along which of the file's axes the model faces. It becomes +Z.
    pub fn forward(mut self, axis: Axis) -> Self {
        self.forward = Some(axis);
        self
    }

    /// Which rig the file's clips go to.
    pub fn rig(mut self, choice: RigChoice) -> Self {
        self.rig = Some(choice);
        self
    }

    /// Says which joint is a humanoid bone, such as `LeftHand`. An empty `joint` leaves an optional bone out.
    pub fn bone(mut self, bone: impl Into<String>, joint: impl Into<String>) -> Self {
        self.bones.push((bone.into(), joint.into()));
        self
    }

    /// Gives settings to the file's take of this name, in which `*` stands for any text.
    pub fn clip(mut self, take: impl Into<String>, settings: ClipSettings) -> Self {
        self.clips.push((take.into(), None, settings));
        self
    }

    /// Bakes one of the file's takes once more, as a take called `new_take` with settings of its own.
    pub fn clip_copy(mut self, take: impl Into<String>, new_take: impl Into<String>, settings: ClipSettings) -> Self {
        self.clips.push((take.into(), Some(new_take.into()), settings));
        self
    }
}

/// What kind of rig a model file has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RigType {
    /// It has none. The file gives only its meshes, as they stand at rest.
    None,
    /// Any joints. Its clips play on another rig's joints of the same names.
    #[default]
    Generic,
    /// A human body. Its clips can be retargeted to any other humanoid.
    Humanoid,
}

/// Which rig a file's clips go to.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RigChoice {
    /// Another file's, if it has the same skeleton, or if both are humanoids and only the other has a skinned mesh.
    #[default]
    Automatic,
    /// Its own.
    Own,
    /// Those of these model files, at least one. On each after the first, a clip's name ends in `@` and the rig's.
    Of(Vec<String>),
}

/// A direction in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Axis {
    /// +X.
    X,
    /// +Y.
    Y,
    /// +Z.
    Z,
    /// −X.
    NegativeX,
    /// −Y.
    NegativeY,
    /// −Z.
    NegativeZ,
}

impl Axis {
    pub(crate) fn direction(self) -> DVec3 {
        match self {
            Self::X => DVec3::X,
            Self::Y => DVec3::Y,
            Self::Z => DVec3::Z,
            Self::NegativeX => DVec3::NEG_X,
            Self::NegativeY => DVec3::NEG_Y,
            Self::NegativeZ => DVec3::NEG_Z,
        }
    }
}
