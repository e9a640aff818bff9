//! The way that a weapon takes on a page of the timeline.

use crate::Outcome;
use crate::camera::matrix;
use crate::stage::Stage;
use glam::Vec3;
use std::collections::BTreeMap;
use std::time::Duration;
use throng::{Draw, MeshInfo, Time};

const STEP: Duration = Duration::from_micros(8000);
const MOST_STEPS: u32 = 1000;

/// A line in a mesh's space, from the origin of one of its joints to the farthest vertex that follows that joint.
struct Blade {
    joint: usize,
    ends: [Vec3; 2],
}

/// A rigid mesh has one, from its own origin.
fn blades(mesh: &MeshInfo) -> Vec<Blade> {
    let origins = mesh.joints().map(|joint| matrix(&joint.inverse_bind).inverse().w_axis.truncate());
    let origins = if mesh.rig().is_some() { origins.collect() } else { vec![Vec3::ZERO] };
    let mut blades = Vec::from_iter((0..).zip(origins).map(|(joint, origin)| Blade { joint, ends: [origin; 2] }));
    for vertex in mesh.vertices() {
        let heaviest = (0..4).max_by(|&a, &b| vertex.weights[a].total_cmp(&vertex.weights[b])).unwrap_or(0);
        let Some(Blade { ends: [origin, tip], .. }) = blades.get_mut(usize::from(vertex.joints[heaviest])) else {
            continue;
        };
        if origin.distance_squared(vertex.position.into()) > origin.distance_squared(*tip) {
            *tip = vertex.position.into();
        }
    }
    blades.retain(|blade| blade.ends[0] != blade.ends[1]);
    blades
}

/// Where the hilt and the tip are in the world, in order of time.
#[derive(Default)]
pub struct Trail {
    /// The mesh that leaves it.
    pub mesh: String,
    pub places: Vec<(Time, [Vec3; 2])>,
}

impl Trail {
    /// Follows the tip that travels farthest: of one model, or else of any. That is the weapon's, even where the weapon is a
    /// part of the body's mesh.
    pub fn record(stage: &Stage, only: Option<u16>) -> Outcome<Self> {
        let page = stage.page();
        let mut stage = Stage::new(stage.bank(), stage.act.clone(), page.start)?;
        let (step, mut followed) = (STEP.max((page.end - page.start) / MOST_STEPS), BTreeMap::new());
        while stage.time < page.end {
            stage.pose()?;
            for draw in stage.frame.draws().iter().filter(|draw| only.is_none_or(|model| model == draw.model())) {
                let Some(mesh) = draw.mesh().map(|mesh| stage.bank().mesh_info(mesh)).transpose()? else { continue };
                let begin = |blade| (blade, Self { mesh: mesh.name().into(), places: Vec::new() });
                let trails = followed.entry((draw.model(), mesh.id().index()));
                for (blade, trail) in trails.or_insert_with(|| Vec::from_iter(blades(&mesh).into_iter().map(begin))) {
                    trail.places.push((stage.time, place(&stage, draw, blade)));
                }
            }
            stage.time = stage.time + step;
        }
        let trails = followed.into_values().flatten().map(|(_, trail)| (trail.length(), trail));
        Ok(trails.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, trail)| trail).unwrap_or_default())
    }

    fn length(&self) -> f32 {
        self.places.windows(2).map(|pair| pair[0].1[1].distance(pair[1].1[1])).sum()
    }

    /// Where the tip is at a time.
    pub fn tip_at(&self, time: Time) -> Option<Vec3> {
        let next = self.places.partition_point(|&(own, _)| own <= time);
        let &(start, [_, from]) = self.places.get(next.checked_sub(1)?)?;
        let between = |&(end, [_, to]): &(Time, [Vec3; 2])| from.lerp(to, (time - start).div_duration_f32(end - start));
        Some(self.places.get(next).map_or(from, between))
    }
}

fn place(stage: &Stage, draw: &Draw, blade: &Blade) -> [Vec3; 2] {
    let skinning = stage.palettes().of(draw).get(blade.joint).copied().unwrap_or_default();
    blade.ends.map(|end| (stage.world_of(draw) * matrix(&skinning)).transform_point3(end))
}
