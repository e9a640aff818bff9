//! Reads animations.

use super::document::Animation;
use super::morphs::Weights;
use super::nodes::unit;
use super::{Accessors, Document, Fault, Read, Shown, element, fault, name_or_index};
use crate::source::scene::{Curve, Interpolation, Scene, Take, Track, make_unique};
use glam::{DQuat, DVec3};
use gltf::json::animation::{Interpolation as Mode, Sampler};
use gltf::json::validation::Checked;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::Arc;

/// What a curve takes in memory besides its keys, counted in the numbers that a file may unpack to.
const CURVE_COST: u64 = 32;

/// The curves of one take's morph weights, by node and by the target's place.
type TakeWeights = BTreeMap<(usize, usize), Curve<f64>>;

/// Gives the curves of morph weights, which get their names once the meshes are read.
pub fn read_takes(
    document: &Document,
    shown: &Shown,
    accessors: &mut Accessors,
    scene: &mut Scene,
    notes: &mut Vec<Fault>,
) -> Read<Weights> {
    let mut all_weights = Weights::new();
    let animations = document.animations.iter().enumerate();
    let written: Vec<String> = animations.map(|(index, take)| name_or_index(take.name.as_ref(), index)).collect();
    let mut names = written.clone();
    make_unique(&mut names, |index| index);
    let mut reader = Reader { document, accessors, times: HashMap::new(), notes };
    for (index, (animation, name)) in document.animations.iter().zip(names).enumerate() {
        let part = format!("animations[{index}]");
        if name != written[index] {
            reader
                .notes
                .push(fault(&part, format!("an earlier one is also called `{}`, so it is `{name}`", written[index])));
        }
        let (mut take, mut weights) = reader.take(animation, &part)?;
        let was_empty = take.tracks.is_empty() && weights.is_empty();
        take.tracks.retain(|track| shown.in_scene[track.node]);
        weights.retain(|&(node, _), _| shown.in_scene[node]);
        if !was_empty && take.tracks.is_empty() && weights.is_empty() {
            let message = format!("`{name}` is left out, since it moves nothing in the scene that the file shows");
            reader.notes.push(fault(part, message));
        } else {
            for ((node, place), curve) in weights {
                all_weights.entry(node).or_default().entry(place).or_default().insert(scene.takes.len(), curve);
            }
            scene.takes.push(Take { name, ..take });
        }
    }
    Ok(all_weights)
}

struct Reader<'a, 'b> {
    document: &'a Document,
    accessors: &'a mut Accessors<'b>,
    /// By accessor.
    times: HashMap<usize, Arc<[f64]>>,
    notes: &'a mut Vec<Fault>,
}

impl Reader<'_, '_> {
    fn take(&mut self, animation: &Animation, take_part: &str) -> Read<(Take, TakeWeights)> {
        let mut weights = TakeWeights::new();
        let (mut tracks, mut duration) = (BTreeMap::new(), 0.0);
        let mut first_key = f64::INFINITY;
        let mut skipped: BTreeMap<String, usize> = BTreeMap::new();
        for (index, channel) in animation.channels.iter().enumerate() {
            let channel_part = format!("{take_part}.channels[{index}]");
            let sampler = element(&animation.samplers, "samplers", channel.sampler, &channel_part)?;
            let part = format!("{take_part}.samplers[{}]", channel.sampler);
            // A channel that is skipped still counts towards the length, as it does in the tool that made it.
            let times = self.times(sampler, &part)?;
            duration = times[times.len() - 1].max(duration);
            first_key = first_key.min(times[0]);
            let (node, path) = channel.target.node_and_path();
            if let Some((node, places)) = self.targets(node, path, &channel_part)? {
                let curves = self.curves(sampler, &times, places.len(), &part, |[weight]| weight)?;
                let known = weights.len() + places.len();
                weights.extend(places.map(|place| (node, place)).zip(curves));
                if weights.len() < known {
                    let message = format!("it replaces an earlier channel for the weights of nodes[{node}]");
                    self.notes.push(fault(channel_part, message));
                }
                continue;
            }
            let Some(node) = node.filter(|_| ["translation", "rotation", "scale"].contains(&path)) else {
                let target = match (path, node) {
                    (_, None) => "no node".into(),
                    _ if path.starts_with("weights") => "morph targets that their node lacks".into(),
                    _ => format!("`{path}`, which is not translation, rotation, scale or weights,"),
                };
                *skipped.entry(target).or_default() += 1;
                continue;
            };
            element(&self.document.nodes, "nodes", node, &channel_part)?;
            let track = tracks.entry(node).or_insert_with(|| Track { node, ..Track::default() });
            let repeated = match path {
                "translation" => {
                    track.translation.replace(self.curve(sampler, times, &part, DVec3::from_array)?).is_some()
                }
                "scale" => track.scale.replace(self.curve(sampler, times, &part, DVec3::from_array)?).is_some(),
                _ => track.rotation.replace(self.rotations(sampler, times, &part)?).is_some(),
            };
            if repeated {
                self.notes.push(fault(
                    channel_part,
                    format!("it replaces an earlier channel for the {path} of nodes[{node}]"),
                ));
            }
        }
        for (target, count) in skipped {
            self.notes.push(fault(take_part, format!("channels that drive {target} are skipped ({count})")));
        }
        let first_key = first_key.clamp(0.0, duration);
        Ok((Take { duration, first_key, tracks: tracks.into_values().collect(), ..Take::default() }, weights))
    }

    /// The node and the places of the morph targets that a channel drives, if it drives any. Its path is `weights` for
    /// all of them, or for one a pointer's `weights/PLACE`.
    fn targets(&mut self, node: Option<usize>, path: &str, part: &str) -> Read<Option<(usize, Range<usize>)>> {
        let (Some(node), Some(rest)) = (node, path.strip_prefix("weights")) else { return Ok(None) };
        let Some(mesh) = element(&self.document.nodes, "nodes", node, part)?.mesh else { return Ok(None) };
        let mesh = element(&self.document.meshes, "meshes", mesh, &format!("nodes[{node}]"))?;
        self.accessors.spend(mesh.primitives.len() as u64, part)?;
        let all = 0..mesh.target_count();
        let one = rest.strip_prefix('/').and_then(|place| place.parse().ok()).filter(|place| all.contains(place));
        let places = if rest.is_empty() { Some(all) } else { one.map(|place| place..place + 1) };
        Ok(places.filter(|places| !places.is_empty()).map(|places| (node, places)))
    }

    fn times(&mut self, sampler: &Sampler, part: &str) -> Read<Arc<[f64]>> {
        if let Some(times) = self.times.get(&sampler.input.value()) {
            return Ok(times.clone());
        }
        let times: Arc<[f64]> = self.accessors.read::<1>(sampler.input, part)?.into_flattened().into();
        if times.is_empty() {
            return Err(fault(part, "it has no keys"));
        }
        if let Some(key) = (1..times.len()).find(|&key| times[key] < times[key - 1]) {
            let (time, earlier) = (times[key] as f32, times[key - 1] as f32);
            return Err(fault(
                part,
                format!("its times must rise, but key {key} is at {time} s after one at {earlier} s"),
            ));
        }
        if times[0] < 0.0 {
            self.notes
                .push(fault(part, format!("it starts at {} s, and what lies before 0 is left out", times[0] as f32)));
        }
        self.times.insert(sampler.input.value(), times.clone());
        Ok(times)
    }

    fn curve<const N: usize, T>(
        &mut self,
        sampler: &Sampler,
        times: Arc<[f64]>,
        part: &str,
        make: fn([f64; N]) -> T,
    ) -> Read<Curve<T>> {
        Ok(self.curves(sampler, &times, 1, part, make)?.remove(0))
    }

    /// A sampler's `count` curves. Each key has one output for each curve in turn; in a spline it has all the
    /// in-tangents, then all the values, then all the out-tangents.
    fn curves<const N: usize, T>(
        &mut self,
        sampler: &Sampler,
        times: &Arc<[f64]>,
        count: usize,
        part: &str,
        make: fn([f64; N]) -> T,
    ) -> Read<Vec<Curve<T>>> {
        let Checked::Valid(mode) = sampler.interpolation else {
            return Err(fault(part, "its interpolation must be LINEAR, STEP or CUBICSPLINE"));
        };
        let outputs = self.accessors.read::<N>(sampler.output, part)?;
        let per_key = count * if mode == Mode::CubicSpline { 3 } else { 1 };
        let needed = times.len().saturating_mul(per_key);
        if outputs.len() != needed {
            return Err(fault(
                part,
                format!("its {} times need {needed} outputs, and it has {}", times.len(), outputs.len()),
            ));
        }
        self.accessors.spend(CURVE_COST * (count as u64 - 1), part)?;
        let keys = || outputs.chunks_exact(per_key);
        let curve = |at: usize| {
            let tangents = || keys().map(|key| [make(key[at]), make(key[2 * count + at])]).collect();
            let (value, interpolation) = match mode {
                Mode::CubicSpline => (count + at, Interpolation::CubicSpline(tangents())),
                Mode::Step => (at, Interpolation::Step),
                _ => (at, Interpolation::Linear),
            };
            Curve { times: times.clone(), values: keys().map(|key| make(key[value])).collect(), interpolation }
        };
        Ok((0..count).map(curve).collect())
    }

    fn rotations(&mut self, sampler: &Sampler, times: Arc<[f64]>, part: &str) -> Read<Curve<DQuat>> {
        let mut curve = self.curve(sampler, times, part, DQuat::from_array)?;
        for (key, value) in curve.values.iter_mut().enumerate() {
            *value =
                unit(*value).ok_or_else(|| fault(part, format!("key {key} is all zeros, which is no rotation")))?;
        }
        Ok(curve)
    }
}
