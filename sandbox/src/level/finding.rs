//! Which check failed, and by how much.

use super::{Level, decimals, in_file_axes};
use throng::smart_object::{Fault, Resolution, Variant};

/// A failed check.
#[derive(Clone, Debug)]
pub struct Finding<'a> {
    /// In words.
    pub text: String,
    /// What was measured, and what is allowed, in metres and degrees.
    pub amounts: Vec<(&'static str, f64)>,
    /// What the actor's box overlaps, and how deeply.
    pub colliders: Vec<(&'a str, f64)>,
}

impl Level {
    /// Explains the fault of one of a resolution's variants or, if it has none, the resolution's own.
    pub fn finding(&self, resolution: &Resolution, variant: Option<&Variant>) -> Option<Finding<'_>> {
        let (spot, mut amounts, mut colliders) = (variant.map(Variant::spot), Vec::new(), Vec::new());
        let name = |name| self.bank.text(name).unwrap_or_default();
        let text = match (variant.map_or(resolution.fault(), Variant::fault)?, spot) {
            (Fault::NoFragment, _) => format!("{} has no fragment `{}`", resolution.class(), resolution.fragment()),
            (Fault::RivalTags([one, other]), _) => format!("`{}` and `{}` are of one group", name(one), name(other)),
            (Fault::NoEntry, _) => "every entry has a tag that is not in the request".into(),
            (Fault::NoClip, _) => "the clip does not exist".into(),
            (Fault::NoAlignBone, _) => "the clip has no Align bone".into(),
            (Fault::Drift { distance, angle, .. }, _) => {
                let (angle, most, widest) =
                    (angle.to_degrees(), self.settings.align_distance, self.settings.align_angle);
                amounts = vec![
                    ("distance", distance),
                    ("distance_allowed", most),
                    ("angle", angle),
                    ("angle_allowed", widest),
                ];
                format!(
                    "the Align bone ends {distance:.3} m and {angle:.1}° off the helper; {most} m and {widest}° are allowed"
                )
            }
            (Fault::OffNavmesh, Some(spot)) => {
                self.terrain.nearest(spot).map_or("the navmesh is empty".into(), |nearest| {
                    let (offset, level, height) =
                        (in_file_axes(spot.position) - nearest, spot.level_tolerance, spot.height_tolerance);
                    let (beside, above, side) =
                        (offset.truncate().length(), offset.z.abs(), if offset.z < 0.0 { "below" } else { "above" });
                    amounts = vec![
                        ("distance", beside),
                        ("distance_allowed", level),
                        ("height", above),
                        ("height_allowed", height),
                    ];
                    let misses = [(beside, "beside", level), (above, side, height)]
                        .into_iter()
                        .filter(|&(own, _, most)| own > most);
                    let misses = misses
                        .map(|(own, side, most)| format!("{own:.3} m {side} the navmesh, where {most} m is allowed"));
                    format!(
                        "{} is {}",
                        decimals(in_file_axes(spot.position)).join(" "),
                        Vec::from_iter(misses).join(", and ")
                    )
                })
            }
            (Fault::Blocked, Some(spot)) => {
                colliders
                    .extend(self.terrain.hits(spot).into_iter().map(|((_, _, name), depth)| (name.as_str(), depth)));
                let hits = Vec::from_iter(colliders.iter().map(|(name, depth)| format!("{name} by {depth:.3} m")));
                format!("at {} the actor overlaps {}", decimals(in_file_axes(spot.position)).join(" "), hits.join(", "))
            }
            (other, _) => other.as_str().into(),
        };
        Some(Finding { text, amounts, colliders })
    }
}
