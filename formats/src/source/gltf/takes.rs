//! Reads animations.

use super::document::Animation;
use super::nodes::unit;
use super::{Accessors, Document, Fault, Read, Shown, element, fault, name_or_index};
use crate::source::scene::{Curve, Interpolation, Scene, Take, Track, make_unique};
use glam::{DQuat, DVec3};
use gltf::json::animation::{Interpolation as Mode, Sampler};
use gltf::json::validation::Checked;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

pub fn read_takes(
    document: &Document,
    shown: &Shown,
    accessors: &mut Accessors,
    scene: &mut Scene,
    notes: &mut Vec<Fault>,
) -> Read<()> {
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
        let mut take = reader.take(animation, &part)?;
        let had_tracks = !take.tracks.is_empty();
        take.tracks.retain(|track| shown.in_scene[track.node]);
        if had_tracks && take.tracks.is_empty() {
            let message = format!("`{name}` is left out, since it moves nothing in the scene that the file shows");
            reader.notes.push(fault(part, message));
        } else {
            scene.takes.push(Take { name, ..take });
        }
    }
    Ok(())
}

struct Reader<'a, 'b> {
    document: &'a Document,
    accessors: &'a mut Accessors<'b>,
    /// By accessor.
    times: HashMap<usize, Arc<[f64]>>,
    notes: &'a mut Vec<Fault>,
}

impl Reader<'_, '_> {
    fn take(&mut self, animation: &Animation, take_part: &str) -> Read<Take> {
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
            let Some(node) = node.filter(|_| ["translation", "rotation", "scale"].contains(&path)) else {
                let target = match (path, node) {
                    ("weights", _) => "morph weights".into(),
                    (_, None) => "no node".into(),
                    _ => format!("`{path}`, which is not translation, rotation or scale,"),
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
        Ok(Take { duration, first_key, tracks: tracks.into_values().collect(), ..Take::default() })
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
        let Checked::Valid(mode) = sampler.interpolation else {
            return Err(fault(part, "its interpolation must be LINEAR, STEP or CUBICSPLINE"));
        };
        let outputs = self.accessors.read::<N>(sampler.output, part)?;
        let needed = times.len() * if mode == Mode::CubicSpline { 3 } else { 1 };
        if outputs.len() != needed {
            return Err(fault(
                part,
                format!("its {} times need {needed} outputs, and it has {}", times.len(), outputs.len()),
            ));
        }
        if mode == Mode::CubicSpline {
            let keys = outputs.as_chunks().0.iter();
            let (values, tangents) =
                keys.map(|&[arriving, value, leaving]| (make(value), [make(arriving), make(leaving)])).unzip();
            return Ok(Curve { times, values, interpolation: Interpolation::CubicSpline(tangents) });
        }
        let interpolation = if mode == Mode::Step { Interpolation::Step } else { Interpolation::Linear };
        Ok(Curve { times, values: outputs.into_iter().map(make).collect(), interpolation })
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
