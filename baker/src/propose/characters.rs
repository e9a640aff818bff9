//! Sorts a folder's model files into characters, what they wear, and loose gear.

use super::paths::{shared_depth, stem};
use super::skeleton::Skeleton;
use super::takes::{State, Take};
use super::vocabulary::Words;
use crate::joint_name::Side;
use crate::units::{Contents, NamedClip};
use throng_formats::bank::{Clip, NONE, Tables};

/// A model file that can be a unit, and the other files that go with it.
pub struct Character<'t> {
    pub file: &'t Contents,
    pub skeleton: Skeleton<'t>,
    pub takes: Vec<Take<'t>>,
    /// Files whose meshes are skinned to it.
    pub garments: Vec<&'t Contents>,
    /// Files that are named like a weapon, a shield or a missile.
    pub gear: Vec<&'t Contents>,
}

/// `files` and `clips` are all that was baked.
pub fn find<'t>(t: &'t Tables, files: &[&'t Contents], clips: &'t [NamedClip], is_z_up: bool) -> Vec<Character<'t>> {
    let mut characters = Vec::new();
    let (mut garments, mut gear) = (Vec::new(), Vec::new());
    for &file in files {
        let is_named_like_gear = Words::of(stem(&file.name)).kind().is_some() && !file.meshes.is_empty();
        let Some(rig) = t.rigs.get(file.rig as usize) else {
            gear.extend(is_named_like_gear.then_some(file));
            continue;
        };
        // A file of clips often has a copy of the character's meshes, which the baker has dropped.
        let is_own = |mesh: &u32| t.name(t.meshes[*mesh as usize].name).starts_with(&format!("{}#", file.name));
        let meshes = || file.meshes.iter().map(|&(_, mesh)| mesh).filter(is_own);
        let own_clips = Vec::from_iter(clips.iter().filter(|clip| clip.file == file.name && clip.rig == file.rig));
        let skeleton = Skeleton::new(t, file.rig, is_z_up);

        let is_character = if t.name(rig.name) == file.name {
            let walks = own_clips.iter().any(|clip| Take::new(clip, false).suits(State::Walk));
            !is_named_like_gear || walks || skeleton.grip(Side::Right).is_some()
        } else if meshes().any(|mesh| rig.meshes.of(t.indices).contains(&mesh)) {
            if is_named_like_gear { &mut gear } else { &mut garments }.push(file);
            continue;
        } else {
            // It has given its clips to a character that had none, but has a body and a set of takes of its own.
            meshes().any(|mesh| t.meshes[mesh as usize].skin != NONE) && own_clips.len() > 1
        };
        if is_character {
            characters.push(Character { file, skeleton, takes: Vec::new(), garments: Vec::new(), gear: Vec::new() });
        } else if is_named_like_gear
            && meshes().next().is_some()
            && (own_clips.is_empty() || t.name(rig.name) == file.name)
        {
            gear.push(file);
        }
    }
    if characters.iter().any(|character| !character.file.meshes.is_empty()) {
        characters.retain(|character| !character.file.meshes.is_empty());
    }

    let paths = Vec::from_iter(characters.iter().map(|character| character.file.name.as_str()));
    for character in &mut characters {
        let (own, rig) = (character.file.name.as_str(), character.file.rig);
        // A file goes with the characters that are nearest to it among the folders.
        let is_anothers = |file: &str| {
            file != own
                && paths.iter().any(|other| *other == file || shared_depth(other, file) > shared_depth(own, file))
        };
        let is_whole = |clip: &&NamedClip| t.clips[clip.index as usize].flags & Clip::ADDITIVE == 0;
        let on_rig = Vec::from_iter(clips.iter().filter(|clip| clip.rig == rig).filter(is_whole));
        let take = |clip: &&'t NamedClip<'t>| Take {
            is_own: clip.file == own,
            is_anothers: is_anothers(clip.file),
            seconds: f64::from(t.clips[clip.index as usize].duration_us) / 1e6,
            ..Take::new(clip, clips.iter().filter(|other| other.file == clip.file && other.rig == rig).count() == 1)
        };
        character.takes = on_rig.iter().map(take).collect();
        character.garments =
            garments.iter().copied().filter(|file| file.rig == rig && !is_anothers(&file.name)).collect();
        character.gear = gear.iter().copied().filter(|file| !is_anothers(&file.name)).collect();
    }
    characters
}
