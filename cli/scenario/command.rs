//! The commands that make actors and say what they play, as they are written.

use serde::Deserialize;
use std::collections::BTreeMap;
use std::time::Duration;

/// Milliseconds, to the nearest microsecond.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "serde_json::Number")]
pub struct Millis(pub Duration);

impl TryFrom<serde_json::Number> for Millis {
    type Error = String;

    fn try_from(number: serde_json::Number) -> Result<Self, String> {
        // Up to here an f64 still tells microseconds apart.
        const MOST: f64 = 1e12;
        match number.as_f64().filter(|millis| (0.0..=MOST).contains(millis)) {
            Some(millis) => Ok(Self(Duration::from_micros((millis * 1e3).round() as u64))),
            None => Err(format!("{number} is not a number of milliseconds from 0 to {MOST}")),
        }
    }
}

/// A seed or an id.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "serde_json::Number")]
pub struct Whole(pub u64);

impl TryFrom<serde_json::Number> for Whole {
    type Error = String;

    fn try_from(number: serde_json::Number) -> Result<Self, String> {
        number.as_u64().map(Self).ok_or(format!("{number} is not a whole number from 0 up"))
    }
}

/// Three rows of four.
pub type Matrix = [f32; 12];

#[derive(Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Command {
    Spawn(Spawn),
    Despawn {},
    SetDriver { graph: Option<String>, tree: Option<String>, clip: Option<String>, fade_ms: Option<Millis> },
    Idle { fade_ms: Option<Millis> },
    Walk { speed: Option<f32>, fade_ms: Option<Millis> },
    Die { fade_ms: Option<Millis> },
    Select { key: String, value: Option<String>, fade_ms: Option<Millis> },
    Play(Play),
    CrossFade(Play),
    Blend(Play),
    Attack(Play),
    SetRepeat { repeat_ms: Millis, over: Option<u8>, additive: Option<u8>, model: Option<u16> },
    Stop { clip: Option<String>, over: Option<u8>, additive: Option<u8>, model: Option<u16>, fade_ms: Option<Millis> },
    SetRate { rate: f32, clip: Option<String>, over: Option<u8>, additive: Option<u8>, model: Option<u16> },
    Seek { time_ms: Millis, clip: Option<String>, over: Option<u8>, additive: Option<u8>, model: Option<u16> },
}

/// The keys that say which of an actor's layers a command is for. With none, it is for what the driver plays.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Layers {
    pub over: Option<u8>,
    pub additive: Option<u8>,
    pub model: Option<u16>,
}

impl Layers {
    pub fn is_base(self) -> bool {
        self == Self::default()
    }
}

impl Command {
    pub fn layers(&self) -> Layers {
        match *self {
            Self::Play(Play { over, additive, model, .. })
            | Self::CrossFade(Play { over, additive, model, .. })
            | Self::Blend(Play { over, additive, model, .. })
            | Self::Attack(Play { over, additive, model, .. })
            | Self::SetRepeat { over, additive, model, .. }
            | Self::Stop { over, additive, model, .. }
            | Self::SetRate { over, additive, model, .. }
            | Self::Seek { over, additive, model, .. } => Layers { over, additive, model },
            _ => Layers::default(),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Spawn {
    pub unit: Option<String>,
    pub model: Option<String>,
    pub rig: Option<String>,
    pub mesh: Option<String>,
    pub tree: Option<String>,
    pub graph: Option<String>,
    /// With no body, it spawns the clip's rig.
    pub clip: Option<String>,
    pub seed: Option<Whole>,
    #[serde(default)]
    pub variants: Vec<String>,
    pub desync: Option<bool>,
}

/// Starts a unit's state, given as `animation`, or a `clip`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Play {
    pub animation: Option<String>,
    pub rate: Option<f32>,
    pub once: Option<bool>,
    pub fade_ms: Option<Millis>,
    pub repeat_ms: Option<Millis>,
    pub first_hit_ms: Option<Millis>,

    pub clip: Option<String>,
    pub weight: Option<f32>,
    pub start_ms: Option<Millis>,
    pub restart: Option<bool>,
    pub in_phase: Option<bool>,
    pub over: Option<u8>,
    pub additive: Option<u8>,
    pub model: Option<u16>,
    pub fade_out_ms: Option<Millis>,
    pub mask: Option<BTreeMap<String, f32>>,
    pub marker: Option<String>,
    pub hit_ms: Option<Millis>,
}

impl Play {
    /// Refuses the keys that do not go with an attack, or with anything else.
    pub fn check(&self, is_attack: bool) -> Result<(), &'static str> {
        let has_hits =
            [self.repeat_ms, self.first_hit_ms, self.hit_ms].iter().any(Option::is_some) || self.marker.is_some();
        let has_clock = [self.once, self.in_phase, self.restart].iter().any(Option::is_some)
            || self.rate.is_some()
            || self.start_ms.is_some();
        match is_attack {
            false if has_hits => Err("repeat_ms, first_hit_ms, marker and hit_ms are for `attack`"),
            true if has_clock => {
                Err("an attack takes its timing from its hits, not from rate, once, start_ms, in_phase or restart")
            }
            _ if self.fade_out_ms.is_some() && (is_attack || self.once == Some(false)) => {
                Err("`fade_out_ms` is for a clip that plays once; end a loop or an attack with `stop`")
            }
            _ => one_hit_point(&self.marker, self.hit_ms),
        }
    }

    /// The first key that is given and means nothing to a unit's state.
    pub fn plain_key(&self) -> Option<&'static str> {
        let keys = [
            ("clip", self.clip.is_some()),
            ("weight", self.weight.is_some()),
            ("start_ms", self.start_ms.is_some()),
            ("in_phase", self.in_phase.is_some()),
            ("fade_out_ms", self.fade_out_ms.is_some()),
            ("mask", self.mask.is_some()),
            ("marker", self.marker.is_some()),
            ("hit_ms", self.hit_ms.is_some()),
        ];
        keys.into_iter().find(|&(_, given)| given).map(|(key, _)| key)
    }
}

pub fn one_hit_point(marker: &Option<String>, hit_ms: Option<Millis>) -> Result<(), &'static str> {
    if marker.is_some() && hit_ms.is_some() {
        Err("the point that lands on the hits is `marker` or `hit_ms`, not both")
    } else {
        Ok(())
    }
}

/// Hits count from the command, though a tree or a graph hears of it `late`, in its actor's own time. Those that
/// have passed by then are skipped.
pub fn late_attack(Millis(repeat): Millis, first: Option<Millis>, late: Duration) -> throng::Attack {
    let attack = throng::Attack::every(repeat);
    let first = first.map_or(attack.first_hit(), |first| first.0);
    let passed = late.saturating_sub(first).as_micros().div_ceil(repeat.as_micros().max(1));
    attack.first_hit_in((first + Duration::from_micros((passed * repeat.as_micros()) as u64)).saturating_sub(late))
}
