//! Families: the PMDs and PSAs that share a rig. They hold no bone names, and the game plays any clip on any mesh with
//! as many bones.

use super::hierarchy::Hierarchy;
use crate::builder::Deferred;
use crate::cache::Key;
use rayon::prelude::*;
use std::sync::Arc;
use throng_formats::source::scene::{
    Binding, Curve, Mesh, Node, PropPoint, Scene, Skin, SkinJoint, SourceSpace, StillPose, Take, Track,
};
use throng_formats::source::zero_ad::{Pmd, Psa, Skeleton};

/// Meshes and clips of one bone count, with their names; at least one. A rigid mesh is a family of its own.
#[derive(Default)]
pub(super) struct Family {
    pub meshes: Vec<(String, Pmd)>,
    pub clips: Vec<(String, Psa)>,
}

impl Family {
    /// The family as a scene, with its meshes and takes in order and its joints in the order of the bones. The
    /// takes' curves, which are twice the size of their files, come apart.
    pub(super) fn into_scene(self, file: String, skeletons: &[Skeleton]) -> (Scene, Vec<Deferred>) {
        let clips: Vec<_> = self.clips.iter().map(|(_, clip)| clip).collect();
        let bind_poses = self.meshes.iter().map(|(_, mesh)| &mesh.bind_pose[..]);
        let rest = bind_poses.chain(clips.iter().flat_map(|clip| clip.frames())).next().unwrap_or_default();
        let hierarchy = Hierarchy::recover(rest.len(), &clips, skeletons);
        let node = |bone: usize| {
            let name = hierarchy.skeleton.map(|skeleton| skeleton.names[bone].clone()).filter(|name| !name.is_empty());
            let name = name.unwrap_or_else(|| format!("#{bone}"));
            Node { name, parent: hierarchy.parents[bone], rest: hierarchy.local(rest, bone) }
        };
        let (nodes, joints) = ((0..rest.len()).map(node).collect(), (0..rest.len()).collect());
        let tree = Arc::new(Hierarchy { skeleton: None, parents: hierarchy.parents });
        let (takes, curves) = self.clips.into_par_iter().map(|(name, clip)| defer(name, clip, tree.clone())).unzip();
        let mut skins = Vec::new();
        let meshes = self.meshes.into_iter().map(|(name, pmd)| mesh(name, pmd, &mut skins)).collect();
        (Scene { file, space: SourceSpace::ZERO_AD, nodes, joints, skins, meshes, takes, ..Scene::default() }, curves)
    }
}

/// A take without its tracks, and the making of the whole.
fn defer(name: String, clip: Psa, hierarchy: Arc<Hierarchy<'static>>) -> (Take, Deferred) {
    let Psa { frame_seconds, bones, keys } = &clip;
    let key = Key::of(&(frame_seconds, bones, Key::of_bytes(bytemuck::cast_slice(keys)), &hierarchy.parents));
    let [hold, duration] = [1, 0].map(|back| (clip.frames().len() - back) as f64 * frame_seconds);
    let outline = Take { name, duration, hold: Some(hold), ..Take::default() };
    let bare = outline.clone();
    (outline, Deferred { key, make: Box::new(move || Take { tracks: tracks(&clip, &hierarchy), ..bare.clone() }) })
}

fn tracks(clip: &Psa, hierarchy: &Hierarchy) -> Vec<Track> {
    let frames = clip.frames().len();
    let times: Arc<[f64]> = (0..=frames).map(|frame| frame as f64 * clip.frame_seconds).collect();
    let track = |node| {
        let keys = clip.frames().cycle().take(frames + 1).map(|frame| hierarchy.local(frame, node));
        let (translations, rotations) = keys.map(|key| (key.translation, key.rotation)).unzip();
        let translation = Some(Curve::linear(times.clone(), translations));
        Track { node, translation, rotation: Some(Curve::linear(times.clone(), rotations)), scale: None }
    };
    (0..clip.bones).map(track).collect()
}

fn mesh(name: String, pmd: Pmd, skins: &mut Vec<Skin>) -> Mesh {
    let Pmd { vertices, extras, part, triangles, bind_pose, points } = pmd;
    let mut binding = Binding::Rigid { node: None };
    if !bind_pose.is_empty() {
        let inverses = bind_pose.iter().map(|bone| bone.transform().matrix().inverse());
        let mut joints: Vec<_> =
            inverses.zip(0..).map(|(inverse_bind, bone)| SkinJoint { node: Some(bone), inverse_bind }).collect();
        if vertices.iter().any(|vertex| vertex.joints.contains(&(bind_pose.len() as u16))) {
            joints.push(SkinJoint { node: None, inverse_bind: glam::DAffine3::IDENTITY });
        }
        let skin = skins.iter().position(|skin| skin.joints == joints).unwrap_or_else(|| {
            skins.push(Skin { joints });
            skins.len() - 1
        });
        binding = Binding::Skinned { skin, still: StillPose::Bind };
    }
    let points = points.into_iter().map(|point| PropPoint {
        name: point.name,
        node: point.bone,
        offset: point.offset.transform().matrix(),
    });
    let mut mesh = Mesh { points: points.collect(), ..Mesh::new(name, binding) };
    mesh.append(part, vertices, extras, &triangles);
    mesh
}
