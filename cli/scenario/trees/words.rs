//! The words that a scenario has for modes, choices and flags.

use crate::Outcome;
use std::collections::BTreeMap;
use throng::tree::{AnimMode, Flag, OrientMode, ScriptedMode, TraverseMode};

pub const ANIM_MODES: [(&str, AnimMode); 7] = [
    ("none", AnimMode::None),
    ("normal", AnimMode::Normal),
    ("gravity", AnimMode::Gravity),
    ("nogravity", AnimMode::NoGravity),
    ("angle_deltas", AnimMode::AngleDeltas),
    ("zonly_physics", AnimMode::ZOnlyPhysics),
    ("nophysics", AnimMode::NoPhysics),
];

pub const TRAVERSE_MODES: [(&str, TraverseMode); 3] =
    [("gravity", TraverseMode::Gravity), ("nogravity", TraverseMode::NoGravity), ("noclip", TraverseMode::NoClip)];

/// The last three take a value, and all end as an angle.
pub const ORIENT_MODES: [(&str, OrientMode); 9] = [
    ("face default", OrientMode::Default),
    ("face current", OrientMode::Current),
    ("face enemy", OrientMode::Enemy),
    ("face enemy or motion", OrientMode::EnemyOrMotion),
    ("face goal", OrientMode::Goal),
    ("face motion", OrientMode::Motion),
    ("face angle", OrientMode::Angle(0.0)),
    ("face direction", OrientMode::Angle(0.0)),
    ("face point", OrientMode::Angle(0.0)),
];

pub const SCRIPTED_MODES: [(&str, ScriptedMode); 2] =
    [("normal", ScriptedMode::Normal), ("deathplant", ScriptedMode::DeathPlant)];

/// The one of `known` that `text` spells, in any case and with spaces or underscores.
pub fn choose<T: Copy>(text: &str, known: &[(&'static str, T)]) -> Outcome<(&'static str, T)> {
    let plain = |text: &str| text.trim().replace('_', " ").to_ascii_lowercase();
    let words = || known.iter().map(|(word, _)| format!("`{word}`")).collect::<Vec<_>>().join(", ");
    let found = known.iter().find(|(word, _)| plain(word) == plain(text));
    Ok(*found.ok_or_else(|| format!("`{text}` must be one of {}", words()))?)
}

/// The word for a mode, whatever value that holds.
pub fn word_for<T>(mode: &T, known: &[(&'static str, T)]) -> Option<&'static str> {
    known.iter().find(|(_, own)| std::mem::discriminant(own) == std::mem::discriminant(mode)).map(|&(word, _)| word)
}

/// The text of each flag that has been given.
pub struct Flags(BTreeMap<Flag, String>);

impl Default for Flags {
    fn default() -> Self {
        Self([(throng::tree::behaviour::Soldiers::POSE_FLAG, "pose_movement".into())].into())
    }
}

impl Flags {
    pub fn named(&mut self, text: &str) -> Outcome<Flag> {
        match self.0.entry(Flag::named(text)).or_insert_with(|| text.into()) {
            other if other != text => Err(format!("the flags `{text}` and `{other}` have one hash; rename one").into()),
            _ => Ok(Flag::named(text)),
        }
    }

    pub fn text(&self, flag: Flag) -> Option<&str> {
        self.0.get(&flag).map(String::as_str)
    }
}
