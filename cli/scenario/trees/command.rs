//! The commands for trees and soldiers, as they are written.

use crate::scenario::command::{Millis, Whole};
use crate::scenario::placement::Placement;
use serde::Deserialize;
use std::collections::BTreeMap;

/// Each of the set family is a command, whose name says which options it has.
macro_rules! commands {
    ($($set:ident)*; $($other:tt)*) => {
        #[derive(Deserialize)]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        pub enum Command { $($set(Aim),)* $($other)* }

        impl Command {
            /// Its name in capitalised words and its keys, if it is of the set family.
            pub fn as_set(&self) -> Option<(&'static str, &Aim)> {
                match self {
                    $(Self::$set(aim) => Some((stringify!($set), aim)),)*
                    _ => None,
                }
            }
        }
    };
}

commands! {
    SetAnim SetAnimLimited SetAnimRestart SetAnimLimitedRestart
    SetAnimKnob SetAnimKnobLimited SetAnimKnobRestart SetAnimKnobLimitedRestart
    SetAnimKnobAll SetAnimKnobAllLimited SetAnimKnobAllRestart SetAnimKnobAllLimitedRestart
    SetFlaggedAnim SetFlaggedAnimLimited SetFlaggedAnimRestart SetFlaggedAnimLimitedRestart
    SetFlaggedAnimKnob SetFlaggedAnimKnobLimited SetFlaggedAnimKnobRestart SetFlaggedAnimKnobLimitedRestart
    SetFlaggedAnimKnobAll SetFlaggedAnimKnobAllLimited SetFlaggedAnimKnobAllRestart SetFlaggedAnimKnobAllLimitedRestart;

    #[serde(rename = "set_3_flagged_anim_knobs")]
    SetThreeKnobs { flag: String, nodes: [String; 3], weight: Option<f32>, blend_ms: Option<Millis>, rate: Option<f32> },
    ClearAnim { node: String, blend_ms: Millis },
    SetAnimRepeat { repeat_ms: Millis },
    UseAnimTree { tree: String },
    StopUseAnimTree {},
    AcquireTree { tree: String },
    ReleaseTree {},

    SetPlacement(Placement),
    AnimMode { mode: String },
    TraverseMode { mode: String },
    OrientMode { mode: String, angle: Option<f32>, direction: Option<[f32; 3]>, point: Option<[f32; 3]> },
    SetLookAtAnimNodes { straight: String, left: String, right: String },
    SetLookAt { position: [f32; 3], speed: Option<f32> },
    StopLookAt { speed: Option<f32> },
    SetLookAtYawLimits { max: f32, limit: f32, blend_ms: Option<Millis> },
    SetProneAnimNodes { min: f32, max: f32, down: String, straight: String, up: String },
    EnterProne { time_ms: Millis },
    ExitProne { time_ms: Millis },
    SetGroundBend { bend: f32 },
    UpdateProne { up: String, down: String, weight: Option<f32>, blend_ms: Option<Millis>, rate: Option<f32> },
    SetTurretAnim { node: String, step: Option<f32> },
    AimTurret { yaw: f32, pitch: f32 },
    StopTurretAnim {},
    StartScriptedAnim {
        flag: String,
        node: String,
        top: Option<String>,
        anchor: Option<Placement>,
        from: Option<Placement>,
        mode: Option<String>,
    },

    Weights {},
    GetAnimTime { node: String },
    GetAnimLength { node: String },
    AnimHasNotetrack { node: String, note: String },
    GetMoveDelta(Stretch),
    GetAngleDelta(Stretch),

    AddSoldier { seed: Option<Whole>, #[serde(default)] nodes: BTreeMap<String, String> },
    PickBehaviour { name: String },
    Killanimscript {},
    Initialize { name: String },
    UpdateAnimPose {},
    TrackScriptState { label: String, reason: Option<String> },
    SetVariables(Box<Changes>),
    PutGun { hand: String },
    ManTurret { gun: String, tree: String },
    LeaveTurret {},
    FinishLookAt { eyes: Option<String> },
    SetPoseMovement { pose: Option<String>, movement: Option<String> },
    DoNoteTracks { flag: String },
    DoNoteTracksForever { flag: String, kill: String },
    Notify { signal: String },
    Variables {},
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Aim {
    pub node: String,
    pub flag: Option<String>,
    pub top: Option<String>,
    pub weight: Option<f32>,
    pub blend_ms: Option<Millis>,
    pub rate: Option<f32>,
    pub repeat_ms: Option<Millis>,
    pub first_hit_ms: Option<Millis>,
    pub marker: Option<String>,
    pub hit_ms: Option<Millis>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stretch {
    pub node: String,
    pub from: Option<f64>,
    pub to: Option<f64>,
}

/// New values for some of a soldier's variables.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Changes {
    pub pose: Option<String>,
    /// A null unsets it.
    #[serde(default, deserialize_with = "given")]
    pub desired_pose: Option<Option<String>>,
    pub movement: Option<String>,
    pub alertness: Option<String>,
    pub gun_hand: Option<String>,
    pub idle_set: Option<String>,
    pub special: Option<String>,
    pub script: Option<String>,
    pub melee_state: Option<String>,
    pub needs_to_rechamber: Option<bool>,
    pub combat_end_ms: Option<Millis>,
    pub wounded_bias: Option<f32>,
    pub wounded_amount: Option<f32>,
    pub wounded_ms: Option<Millis>,
    pub last_wound: Option<String>,
    pub has_enemy: Option<bool>,
    pub has_helmet: Option<bool>,
    pub ground: Option<String>,
}

fn given<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Option<Option<String>>, D::Error> {
    Option::deserialize(deserializer).map(Some)
}
