//! Puts the movement of a take that is placed in a scene back into its pose, from where it starts. From there on it is
//! like any other take: what is baked as root motion leaves the pose, and the rest stays.

use super::follow::TOLERANCE;
use super::rekey::Rekeyer;
use glam::DAffine3;
use throng_formats::source::scene::{Scene, Take, Transform};

/// `None` if there is no such movement.
pub fn unplace(scene: &Scene, take: &Take) -> Result<Option<Take>, String> {
    let Some(track) = take.root_motion.as_ref().filter(|track| take.placed && !track.is_still()) else {
        return Ok(None);
    };
    let is_root = |&node: &usize| scene.ancestors(node).all(|above| !scene.joints.contains(&above));
    let roots: Vec<usize> = scene.joints.iter().copied().filter(is_root).collect();
    let place = |time| track.sample(&Transform::IDENTITY, time).matrix();
    let locals = |time| {
        let (local, moved) = (scene.locals(Some((take, time))), place(0.0).inverse() * place(time));
        let above = |root| scene.ancestors(root).fold(DAffine3::IDENTITY, |below, node| local[node].matrix() * below);
        let moved = |&root: &usize| above(root).inverse() * moved * above(root) * local[root].matrix();
        roots.iter().map(|root| Transform::from_matrix(&moved(root))).collect()
    };
    let mut keyed = take.clone();
    keyed.tracks.push(track.clone());
    let mut unplaced = Rekeyer::new(scene, roots.iter().copied(), TOLERANCE).take(&keyed, locals)?;
    unplaced.tracks.extend(take.tracks.iter().filter(|track| !roots.contains(&track.node)).cloned());
    Ok(Some(Take { covers: Some(take.covered()), ..unplaced }))
}
