//! What behaviours know of their soldier. The tree never reads any of it.

use super::Label;
use crate::Time;
use std::hash::{Hash, Hasher};

macro_rules! choices {
    ($($(#[$doc:meta])* $choice:ident { $($(#[$value_doc:meta])* $value:ident $text:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $choice {
            $($(#[$value_doc])* $value,)*
        }

        impl $choice {
            /// Every value.
            pub const ALL: &[Self] = &[$(Self::$value),*];

            /// Its name in lower case, as notes spell it.
            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$value => $text,)*
                }
            }
        }
    )*};
}

choices! {
    /// How a soldier holds his body.
    Pose {
        /// Upright.
        Stand "stand",
        /// On a knee, or bent low.
        Crouch "crouch",
        /// On his front.
        Prone "prone",
        /// On his back, after pain or death.
        Back "back",
        /// Down with a wound.
        Wounded "wounded",
    }
    /// How fast he goes. A prone soldier who walks or runs crawls.
    Movement {
        /// Not at all.
        Stop "stop",
        /// Slowly.
        Walk "walk",
        /// Quickly.
        Run "run",
    }
    /// How ready he is.
    Alertness {
        /// At ease.
        Casual "casual",
        /// Watchful.
        Alert "alert",
        /// With his gun raised.
        Aiming "aiming",
    }
    /// Where his gun is.
    Hand {
        /// He holds none.
        None "none",
        /// On `tag_weapon_left`.
        Left "left",
        /// On `tag_weapon_right`.
        Right "right",
    }
    /// How his last blow left him.
    MeleeState {
        /// On guard.
        Aim "aim",
        /// With his gun to the left.
        Left "left",
        /// With his gun to the right.
        Right "right",
    }
    /// Where he was hit.
    Wound {
        /// Above the waist.
        Upper "upper",
        /// Below it.
        Lower "lower",
    }
}

/// A soldier's state variables. Behaviours and the game may change any of them.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Variables {
    /// At first he stands.
    pub pose: Pose,
    /// The pose that the next behaviour starts in, if that is not the present one.
    pub desired_pose: Option<Pose>,
    /// At first he is stopped.
    pub movement: Movement,
    /// At first he is casual.
    pub alertness: Alertness,
    /// At first the right. [`put_gun`](super::SoldierCommands::put_gun) also tells the game of a change.
    pub gun_hand: Hand,
    /// Which idles a behaviour has chosen, if any.
    pub idle_set: Label,
    /// What is special about the behaviour, such as `mg42`. Each behaviour starts with none.
    pub special: Label,
    /// The last behaviour that was initialized; at first `init`.
    pub script: Label,
    /// At first he is on guard.
    pub melee_state: MeleeState,
    /// Whether he must work the bolt before he shoots.
    pub needs_to_rechamber: bool,
    /// When he forgets that he was in combat.
    pub combat_end_time: Time,
    /// For a wounded behaviour: the side that he favours.
    pub wounded_bias: f32,
    /// For a wounded behaviour: how badly he is hurt.
    pub wounded_amount: f32,
    /// For a wounded behaviour: when he was hit.
    pub wounded_time: Time,
    /// For a wounded behaviour: where he was hit.
    pub last_wound: Wound,
    /// The game's to say. A behaviour that starts while he has one renews his memory of combat.
    pub has_enemy: bool,
    /// The game's to say; at first he has. Without one, a note cannot move it.
    pub has_helmet: bool,
    /// The game's to say: what he stands on, for the names of sounds. At first it is `dirt`.
    pub ground: Label,
}

impl Variables {
    pub(super) const fn new(now: Time) -> Self {
        Self {
            pose: Pose::Stand,
            desired_pose: None,
            movement: Movement::Stop,
            alertness: Alertness::Casual,
            gun_hand: Hand::None,
            idle_set: Label::NONE,
            special: Label::NONE,
            script: Label::new("init"),
            melee_state: MeleeState::Aim,
            needs_to_rechamber: false,
            combat_end_time: now,
            wounded_bias: 0.0,
            wounded_amount: 0.0,
            wounded_time: now,
            last_wound: Wound::Upper,
            has_enemy: false,
            has_helmet: true,
            ground: Label::new("dirt"),
        }
    }

    /// Gives a hasher the same bytes on every CPU.
    pub(super) fn hash(&self, hasher: &mut impl Hasher) {
        hasher.write(&[self.pose as u8, self.desired_pose.map_or(u8::MAX, |pose| pose as u8), self.movement as u8]);
        hasher.write(&[self.alertness as u8, self.gun_hand as u8, self.melee_state as u8, self.last_wound as u8]);
        hasher.write(&[self.needs_to_rechamber, self.has_enemy, self.has_helmet].map(u8::from));
        [self.idle_set, self.special, self.script, self.ground].iter().for_each(|label| hasher.write(&label.bytes));
        (self.combat_end_time, self.wounded_time).hash(hasher);
        (self.wounded_bias.to_bits(), self.wounded_amount.to_bits()).hash(hasher);
    }
}

/// Where a behaviour last said that it is, for debugging.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ScriptState {
    /// The state.
    pub label: Label,
    /// Why it went there.
    pub reason: Label,
    /// The state before.
    pub previous: Label,
}
