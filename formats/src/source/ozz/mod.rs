//! The runtime archives of ozz-animation. A skeleton, each animation and each track is a file of its own, and
//! none names another, so they are read one by one and then put together.

mod animation;
mod cursor;
mod motion;
mod skeleton;
mod track;

use super::nearness::{Folder, stem};
use super::scene::{Curve, Node, Scene, SourceSpace, Take, Track};
use super::{Place, SourceError};
use cursor::Cursor;
use std::cmp::Reverse;
use std::collections::BTreeMap;

/// One `.ozz` file.
#[derive(Clone, Debug)]
pub struct Archive {
    file: String,
    path: String,
    folder: Folder,
    contents: Contents,
}

#[derive(Clone, Debug)]
enum Contents {
    Skeleton(Vec<Node>),
    Animation(Take),
    Motion(Track),
    /// Float tracks, with their names. Times are fractions of the clip.
    Floats(Vec<(String, Curve<f64>)>),
    /// Something that gives no rig or clip, with its tag.
    Other(String),
}

/// Whether a path ends in `.ozz`.
pub fn is_archive(path: &str) -> bool {
    super::scene::extension(path) == "ozz"
}

/// Reads a file that comes without others, which must be a skeleton.
pub(super) fn read(file: &str, bytes: &[u8]) -> Result<Scene, SourceError> {
    Ok(assemble(vec![Archive::read(file, file, bytes)?])?.remove(0).1)
}

impl Archive {
    /// `file` is its name in messages and tells where it lies. `path` is its name in the bank.
    pub fn read(file: &str, path: &str, bytes: &[u8]) -> Result<Self, SourceError> {
        let mut cursor = Cursor::open(file, bytes)?;
        let tag = cursor.tag()?;
        let known = match tag {
            b"ozz-skeleton" => Some(Contents::Skeleton(skeleton::read(&mut cursor)?)),
            b"ozz-animation" => Some(Contents::Animation(animation::read(&mut cursor)?)),
            b"ozz-float3_track" => motion::read(&mut cursor)?.map(Contents::Motion),
            track::FLOAT_TAG => Some(Contents::Floats(track::read_floats(&mut cursor)?)),
            _ => None,
        };
        if known.is_some() && cursor.left() > 0 {
            let message = format!("{} more bytes follow its end; put each object in a file of its own", cursor.left());
            return Err(SourceError::new(file, Place::Byte((bytes.len() - cursor.left()) as u64), message));
        }
        let contents = known.unwrap_or_else(|| Contents::Other(tag.escape_ascii().to_string()));
        Ok(Self { file: file.into(), path: path.into(), folder: Folder::of(file), contents })
    }

    fn stem(&self) -> &str {
        stem(&self.path)
    }

    /// The stem in lower case and without `ending`, if it has that.
    fn before(&self, ending: &str) -> Option<String> {
        self.stem().to_lowercase().strip_suffix(ending).map(String::from)
    }

    /// Whether this is `X_motion_track`, and `animation` is `X_no_motion`, or else `X` with no such twin in its folder.
    fn is_track_of(&self, animation: &Self, archives: &[Self]) -> bool {
        let Some(clip) = self.before("_motion_track") else { return false };
        let is_twin = |other: &Self| other.before("_no_motion").as_ref() == Some(&clip);
        is_twin(animation)
            || animation.stem().to_lowercase() == clip
                && !archives.iter().any(|other| is_twin(other) && other.is_beside(animation))
    }

    fn is_beside(&self, other: &Self) -> bool {
        self.folder.distance(&other.folder) == self.folder.distance(&self.folder)
    }

    /// The places of the `animations` that this file of float tracks belongs to. They are those with the longest name that
    /// its own starts with, and of those the nearest. Failing that, it is the only animation in its folder.
    fn owners(&self, animations: &[(&Self, &Take)]) -> Vec<usize> {
        let own = self.stem().to_lowercase();
        let rank = |animation: &Self| {
            let bare = ["_no_motion", "_animation"].into_iter().filter_map(|ending| animation.before(ending));
            let is_start = |name: &String| own.strip_prefix(name).is_some_and(|rest| rest.starts_with(['_', '-', '.']));
            let name = [animation.stem().to_lowercase()].into_iter().chain(bare).find(is_start)?;
            Some((Reverse(name.len()), self.folder.distance(&animation.folder)))
        };
        let ranks = Vec::from_iter(animations.iter().map(|(animation, _)| rank(animation)));
        if let Some(best) = ranks.iter().flatten().min() {
            return (0..animations.len()).filter(|&place| ranks[place].as_ref() == Some(best)).collect();
        }
        let beside = Vec::from_iter((0..animations.len()).filter(|&place| self.is_beside(animations[place].0)));
        if beside.len() == 1 { beside } else { Vec::new() }
    }

    fn fault(&self, message: impl Into<String>) -> SourceError {
        SourceError::new(&self.file, Place::File, message)
    }

    /// Which of the `candidates` lies nearest: in this one's folder, then below that, then in the folder above, and so
    /// on. Equally near ones must be alike.
    fn nearest<'a, T: PartialEq>(
        &self,
        what: &str,
        candidates: impl Iterator<Item = &'a (&'a Self, &'a T)>,
    ) -> Result<Option<(&'a Self, &'a T)>, SourceError> {
        let distance = |other: &Self| self.folder.distance(&other.folder);
        let mut found: Vec<_> = candidates.map(|&(other, held)| (distance(other), other, held)).collect();
        found.sort_by_key(|(distance, ..)| *distance);
        let Some(&(least, first, held)) = found.first() else { return Ok(None) };
        match found.iter().find(|(distance, _, other)| *distance == least && *other != held) {
            None => Ok(Some((first, held))),
            Some((_, second, _)) => Err(self.fault(format!(
                "its {what} could be {} or {}; put it in one folder with the right one and without the other",
                first.file, second.file
            ))),
        }
    }
}

/// A scene for each skeleton, with that skeleton's path. Its takes have their full names, `PATH#STEM`. The order of
/// `archives` makes no difference.
///
/// # Errors
/// An animation has no skeleton or several, or there are archives and none is a skeleton.
pub fn assemble(mut archives: Vec<Archive>) -> Result<Vec<(String, Scene)>, SourceError> {
    archives.sort_by(|a, b| (&a.path, &a.file).cmp(&(&b.path, &b.file)));
    let (mut skeletons, mut animations, mut motions, mut skipped) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let mut floats = Vec::new();
    for archive in &archives {
        match &archive.contents {
            Contents::Skeleton(nodes) => skeletons.push((archive, nodes)),
            Contents::Animation(take) => animations.push((archive, take)),
            Contents::Motion(track) => motions.push((archive, track)),
            Contents::Floats(tracks) => floats.push((archive, tracks)),
            Contents::Other(tag) => skipped.push(archive.fault(format!(
                "it gives nothing, since it holds an `{tag}`; runtime skeletons, animations, motion tracks and \
                 float tracks are read"
            ))),
        }
    }
    let mut scenes: Vec<_> =
        skeletons.iter().map(|(archive, nodes)| (archive.path.clone(), scene(archive, nodes))).collect();
    let mut unused = motions.clone();
    let mut curves = vec![BTreeMap::new(); animations.len()];
    for (archive, tracks) in floats {
        let owners = archive.owners(&animations);
        if owners.is_empty() {
            skipped.push(archive.fault("it belongs to no clip; call the float tracks of `X.ozz` `X_NAME.ozz`"));
        }
        for (owner, (name, curve)) in owners.into_iter().flat_map(|owner| tracks.iter().map(move |it| (owner, it))) {
            let (name, (animation, take)) = (if name.is_empty() { archive.stem() } else { name }, animations[owner]);
            if curves[owner].insert(name.to_owned(), track::stretched(curve, take.duration)).is_some() {
                skipped.push(archive.fault(format!("it replaces an earlier track `{name}` of {}", animation.file)));
            }
        }
    }
    for ((archive, take), curves) in animations.into_iter().zip(curves) {
        let joints = take.tracks.len();
        let fitting = skeletons.iter().filter(|(_, nodes)| nodes.len() == joints);
        let (skeleton, nodes) = archive.nearest("skeleton", fitting)?.ok_or_else(|| {
            archive.fault(format!(
                "it moves {joints} joints, and no ozz skeleton among the inputs has that many; bake it together with \
                 its skeleton's file"
            ))
        })?;
        let mut take = Take { name: format!("{}#{}", archive.path, archive.stem()), curves, ..take.clone() };
        if archive.before("_additive").is_some() {
            animation::add_to_rest(&mut take, nodes);
        }
        let rig = skeletons.iter().take_while(|(other, _)| !std::ptr::eq(*other, skeleton)).count();
        let fitting = motions.iter().filter(|(motion, _)| motion.is_track_of(archive, &archives));
        if let Some((used, track)) = archive.nearest("motion track", fitting)? {
            let track = motion::stretched(track, take.duration);
            if archive.before("_no_motion").is_some() || !motion::is_in_pose(&track, &take, &scenes[rig].1) {
                take.root_motion = Some(track);
            }
            unused.retain(|(motion, _)| motion.file != used.file);
        }
        scenes[rig].1.takes.push(take);
    }
    let rule = "it belongs to no clip; `X_motion_track.ozz` must be baked together with `X.ozz` or `X_no_motion.ozz`";
    skipped.extend(unused.iter().map(|(motion, _)| motion.fault(rule)));
    match scenes.first_mut() {
        Some((_, scene)) => scene.warnings = skipped,
        None if skipped.is_empty() => {}
        None => return Err(skipped.remove(0)),
    }
    Ok(scenes)
}

fn scene(skeleton: &Archive, nodes: &[Node]) -> Scene {
    // ozz's importers convert every source to these axes and units.
    let (file, space) = (skeleton.file.clone(), SourceSpace::GLTF);
    Scene { file, space, nodes: nodes.into(), joints: (0..nodes.len()).collect(), ..Scene::default() }
}
