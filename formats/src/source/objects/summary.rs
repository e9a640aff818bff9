//! The clip summary, which stands in for clips that have not been made yet.

use super::{File, Reader, Rigid};
use crate::source::SourceError;
use serde::de::{self, Deserialize, Deserializer, IgnoredAny, MapAccess, Visitor};
use std::collections::BTreeMap;

/// What alignment needs to know of a clip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ClipSummary {
    /// Its root motion, from start to end.
    pub motion: Rigid,
    /// The align bone relative to the actor on the first frame and the last, if it has one.
    pub align: Option<[Rigid; 2]>,
}

#[derive(serde::Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with pos, and yaw or rot")]
struct Transform {
    #[serde(default)]
    pos: [f64; 3],
    yaw: Option<f64>,
    rot: Option<[f64; 4]>,
}

#[derive(serde::Deserialize)]
#[serde(rename_all = "camelCase", expecting = "an object with duration, motion, alignStart and alignEnd")]
struct Clip {
    duration: f64,
    motion: Option<Transform>,
    align_start: Option<Transform>,
    align_end: Option<Transform>,
    #[serde(flatten)]
    unknown: BTreeMap<String, IgnoredAny>,
}

/// A plain map would keep the last of two equal names in silence.
#[derive(Default)]
struct Clips(BTreeMap<String, Clip>);

impl<'de> Deserialize<'de> for Clips {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Clips {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object with a key for each clip")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(name) = map.next_key::<String>()? {
            if self.0.contains_key(&name) {
                return Err(de::Error::custom(format!("there is already a clip `{name}`; keep one")));
            }
            self.0.insert(name, map.next_value()?);
        }
        Ok(self)
    }
}

impl Clip {
    fn summary(self) -> Result<ClipSummary, String> {
        let [motion, start, end] = [self.motion, self.align_start, self.align_end]
            .map(|written| written.map(|Transform { pos, yaw, rot }| Rigid::written(pos, yaw, rot)).transpose());
        let (motion, start, end) = (motion?.unwrap_or_default(), start?, end?);
        if self.duration < 0.0 {
            return Err(format!("`duration` is {}; it must be a number of seconds from 0 up", self.duration));
        }
        if start.is_some() != end.is_some() {
            return Err("it needs both `alignStart` and `alignEnd`, or neither if it has no align bone".into());
        }
        Ok(ClipSummary { motion, align: start.zip(end).map(Into::into) })
    }
}

impl<'a> Reader<'a> {
    /// Reads a `clips.json`.
    pub fn clip_summaries(&mut self, file: &File<'a>) -> Result<BTreeMap<String, ClipSummary>, SourceError> {
        let summaries = file.json::<Clips>()?.0.into_iter().map(|(name, clip)| {
            let ignored = |key| format!("`{key}` is ignored; the keys are duration, motion, alignStart and alignEnd");
            self.warnings.extend(clip.unknown.keys().map(|key| file.fault(&name, ignored(key))));
            let summary = clip.summary().map_err(|cause| file.fault(&name, cause))?;
            Ok((name, summary))
        });
        summaries.collect()
    }
}
