//! XANIM_EXPORT: frames of bones in model space, and their notes, which may also come as an NT_EXPORT.

use super::lines::{Lines, Read};
use super::model::{Model, local, place};
use crate::bank::MAX_JOINTS;
use crate::source::scene::{Curve, MAX_KEYS, Take, Track, Transform};
use crate::source::{Place, SourceError};
use glam::{DAffine3, DQuat};
use std::collections::HashSet;
use std::sync::Arc;

#[derive(Clone, Debug)]
pub struct Animation {
    /// In lower case.
    pub parts: Vec<String>,
    rate: f64,
    /// Of each part, in model space.
    frames: Vec<Vec<DAffine3>>,
    notes: Notes,
}

#[derive(Clone, Debug)]
pub struct Notes {
    file: String,
    /// The number of the first frame, and how many there are.
    first: f64,
    frames: usize,
    /// Each with its line and its frame's number.
    keys: Vec<(u32, f64, String)>,
}

impl Notes {
    /// Reads an NT_EXPORT.
    pub fn read(lines: &mut Lines, file: &str) -> Read<Self> {
        let ([first], frames) = (lines.numbers("FIRSTFRAME")?, lines.count("NUMFRAMES")?);
        let mut notes = Self { file: file.into(), first, frames, keys: Vec::new() };
        notes.read_list(lines)?;
        Ok(notes)
    }

    fn read_list(&mut self, lines: &mut Lines) -> Read<()> {
        for _ in 0..lines.count("NUMKEYS")? {
            let ([frame], text) = lines.quoted("FRAME")?;
            self.keys.push((lines.line, frame, text.replace("\\\"", "\"")));
        }
        Ok(())
    }

    fn add_to(&self, take: &mut Take, frames: usize, warnings: &mut Vec<SourceError>) {
        let mut warn = |place, message| warnings.push(SourceError::new(&self.file, place, message));
        if self.frames != frames {
            let message = format!("it is for {} frames, and its clip has {frames}; export both again", self.frames);
            warn(Place::File, message);
        }
        let (first, last) = (self.first, self.first + (frames - 1) as f64);
        // The runtime sends `end` itself.
        for (line, frame, text) in self.keys.iter().filter(|(.., text)| !["", "end"].contains(&text.as_str())) {
            let within = frame.clamp(first, last);
            if within != *frame {
                let cause = format!("the note is at frame {frame}, outside {first} to {last}");
                warn(Place::Line(*line), format!("{cause}, so it is moved to {within}"));
            }
            take.notes.push(((within - first) / (last - first).max(1.0), text.clone()));
        }
    }
}

impl Animation {
    pub fn read(lines: &mut Lines, file: &str) -> Read<Self> {
        lines.expect("ANIMATION")?;
        lines.integer("VERSION", 3..4)?;
        let (count, mut taken) = (lines.integer("NUMPARTS", 0..MAX_JOINTS + 1)?, HashSet::new());
        let parts = (0..count).map(|part| Ok(lines.named::<1>("PART", part, &mut taken)?.1)).collect::<Read<_>>()?;
        let [rate] = lines.numbers("FRAMERATE")?;
        if !(0.001..=1e6).contains(&rate) {
            return Err(lines.fault(format!("`FRAMERATE` is {rate}; it must be from 0.001 to 1000000")));
        }
        let (mut frames, mut first) = (Vec::new(), None);
        for frame in 0..lines.integer("NUMFRAMES", 1..MAX_KEYS / count.max(1) + 1)? {
            let [number] = lines.numbers("FRAME")?;
            let due = *first.get_or_insert(number) + frame as f64;
            if (number - due).abs() > 1e-3 {
                return Err(lines.fault(format!("`FRAME` is {number}; frames count up by 1, so it must be {due}")));
            }
            frames.push(lines.pose("PART", count)?);
        }
        let mut notes =
            Notes { file: file.into(), first: first.unwrap_or(0.0), frames: frames.len(), keys: Vec::new() };
        lines.accept("NOTETRACKS");
        while lines.is_at("PART") {
            lines.integer("PART", 0..count)?;
            for _ in 0..lines.count("NUMTRACKS")? {
                lines.count("NOTETRACK")?;
                notes.read_list(lines)?;
            }
        }
        while lines.is_at("NUMKEYS") {
            notes.read_list(lines)?;
        }
        Ok(Self { parts, rate, frames, notes })
    }

    /// The take on a model, with no name. Its pose is relative to the actor, and the actor's place is its root motion.
    pub fn take(&self, model: &Model, more: Option<&Notes>, warnings: &mut Vec<SourceError>) -> Take {
        let (nodes, root) = (&model.scene.nodes, model.order[0]);
        let (mut parts, mut strays) = (vec![None; nodes.len()], Vec::new());
        for (part, name) in self.parts.iter().enumerate() {
            match model.named.get(name) {
                Some(&bone) => parts[bone] = Some(part),
                None => strays.push(name),
            }
        }
        if let Some(first) = strays.first() {
            let (count, model) = (strays.len(), &model.scene.file);
            let message =
                format!("{model} lacks {count} of its parts, such as `{first:.60}`, so their movement is lost");
            warnings.push(SourceError::new(&self.notes.file, Place::File, message));
        }
        let (mut pose, mut keys) = (model.bind.clone(), vec![Vec::new(); nodes.len()]);
        let mut places: Vec<Transform> = Vec::new();
        for frame in &self.frames {
            let before = places.last().map_or(DQuat::IDENTITY, |place| place.rotation);
            let actor = place(parts[root].map_or(&model.bind[root], |part| &frame[part]), before);
            places.push(actor);
            for &bone in &model.order {
                let above = nodes[bone].parent.map_or(actor.matrix(), |parent| pose[parent]);
                pose[bone] = parts[bone].map_or(above * nodes[bone].rest.matrix(), |part| frame[part]);
                keys[bone].extend(parts[bone].map(|_| local(&above, &pose[bone])));
            }
        }
        let times: Arc<[f64]> = (0..self.frames.len()).map(|frame| frame as f64 / self.rate).collect();
        let track = |node: usize, keys: &[Transform], rest: Transform| {
            let (offsets, turns) = keys.iter().map(|key| (key.translation, key.rotation)).unzip();
            let translation = Curve::linear(times.clone(), offsets).without_repeats(rest.translation);
            let rotation = Curve::linear(times.clone(), turns).without_repeats(rest.rotation);
            Track { node, translation, rotation, scale: None }
        };
        let covered = (0..nodes.len()).filter(|&bone| parts[bone].is_some());
        let mut take = Take {
            duration: times[times.len() - 1],
            tracks: covered.map(|bone| track(bone, &keys[bone], nodes[bone].rest)).collect(),
            root_motion: Some(track(root, &places, Transform::IDENTITY)),
            placed: true,
            ..Take::default()
        };
        [&self.notes].into_iter().chain(more).for_each(|notes| notes.add_to(&mut take, self.frames.len(), warnings));
        take
    }
}
