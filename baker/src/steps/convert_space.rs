//! Puts a scene into glTF's axes and units. Every space in it changes alike, a joint's own included.

use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};
use throng_formats::bank;
use throng_formats::source::scene::{Curve, Handedness, Interpolation, Scene, SourceSpace, Take, UpAxis};

pub fn to_gltf(scene: &mut Scene) {
    let space = std::mem::replace(&mut scene.space, SourceSpace::GLTF);
    if space == SourceSpace::GLTF {
        return;
    }
    let upright = match space.up {
        UpAxis::Y => DMat3::IDENTITY,
        UpAxis::Z => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
    };
    let turn = if space.handedness == Handedness::Left { -1.0 } else { 1.0 };
    change(scene, DMat3::from_diagonal(DVec3::new(1.0, 1.0, turn)) * upright, space.metres_per_unit.unwrap_or(1.0));
}

/// The same for one take, which is in `space`.
pub fn take_to_gltf(take: Take, space: SourceSpace) -> Take {
    let mut scene = Scene { space, takes: vec![take], ..Scene::default() };
    to_gltf(&mut scene);
    scene.takes.swap_remove(0)
}

/// Makes two of the scene's axes, which are square to each other, +Y and +Z.
pub fn stand(scene: &mut Scene, up: DVec3, forward: DVec3) {
    scene.space.up = UpAxis::Y;
    change(scene, DMat3::from_cols(up.cross(forward), up, forward).transpose(), 1.0);
}

pub fn resize(scene: &mut Scene, factor: f64) {
    change(scene, DMat3::IDENTITY, factor);
}

/// `axes` takes each axis to an axis, and `unit` multiplies lengths.
fn change(scene: &mut Scene, axes: DMat3, unit: f64) {
    let point = |point: DVec3| axes * point * unit;
    let rotation = |rotation: DQuat| seen_through(axes, rotation);
    let scale = |scale: DVec3| axes.abs() * scale;
    let matrix = |matrix: DAffine3| {
        DAffine3::from_mat3_translation(axes * matrix.matrix3 * axes.transpose(), point(matrix.translation))
    };

    for rest in scene.nodes.iter_mut().map(|node| &mut node.rest) {
        (rest.translation, rest.rotation) = (point(rest.translation), rotation(rest.rotation));
        rest.scale = scale(rest.scale);
    }
    for joint in scene.skins.iter_mut().flat_map(|skin| &mut skin.joints) {
        joint.inverse_bind = matrix(joint.inverse_bind);
    }
    for mesh in &mut scene.meshes {
        mesh.transform_deltas(|_| [axes * unit, axes]);
        mesh.change_every_level(|level| {
            level.transform_surface(DAffine3::from_mat3(axes * unit));
            for vertex in &mut level.vertices {
                vertex.position = point(Vec3::from(vertex.position).as_dvec3()).as_vec3().into();
                vertex.normal = (axes.as_mat3() * Vec3::from(vertex.normal)).into();
            }
        });
        mesh.points.iter_mut().for_each(|point| point.offset = matrix(point.offset));
    }
    for track in scene.takes.iter_mut().flat_map(|take| take.tracks.iter_mut().chain(&mut take.root_motion)) {
        convert_curve(&mut track.translation, point);
        convert_curve(&mut track.rotation, rotation);
        convert_curve(&mut track.scale, scale);
    }
}

/// The axis within about 20° of a rig's sideways direction, or else that direction. Hips swing so far in a stride.
pub fn squared(direction: DVec3) -> DVec3 {
    let mut axes = DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    axes.find(|axis| axis.dot(direction) > 0.94).unwrap_or(direction)
}

/// The same rotation in new axes. A mirror reverses the sense of a turn about the mirrored axis.
pub fn seen_through(axes: DMat3, rotation: DQuat) -> DQuat {
    DQuat::from_vec4((axes * rotation.xyz() * axes.determinant().signum()).extend(rotation.w))
}

/// Turns or reflects the root motion that a take keeps apart from its pose, and multiplies its travel by `unit`.
pub fn convert_root_motion(take: &mut Take, axes: DMat3, unit: f64) {
    if let Some(track) = &mut take.root_motion {
        convert_curve(&mut track.translation, |point| axes * point * unit);
        convert_curve(&mut track.rotation, |rotation| seen_through(axes, rotation));
    }
}

/// `convert` is linear, so it serves for tangents too.
fn convert_curve<T: Copy>(curve: &mut Option<Curve<T>>, convert: impl Fn(T) -> T) {
    let Some(curve) = curve else { return };
    curve.values.iter_mut().for_each(|value| *value = convert(*value));
    if let Interpolation::CubicSpline(tangents) = &mut curve.interpolation {
        tangents.iter_mut().flatten().for_each(|tangent| *tangent = convert(*tangent));
    }
}

/// The bank's record of its space, once a scene in `space` has joined those that `so_far` describes.
pub fn record(so_far: Option<bank::Space>, space: SourceSpace, forward: Option<DVec3>) -> bank::Space {
    fn agreed<T: PartialEq + Default>(old: T, new: T) -> T {
        if old == new { new } else { T::default() }
    }
    let new = bank::Space {
        metres_per_unit: space.metres_per_unit.unwrap_or(0.0) as f32,
        up: if space.up == UpAxis::Y { 1 } else { 2 },
        handedness: if space.handedness == Handedness::Right { 1 } else { 2 },
        forward: (space.up == UpAxis::Z && forward == Some(DVec3::X)).into(),
    };
    so_far.map_or(new, |old| bank::Space {
        metres_per_unit: agreed(old.metres_per_unit, new.metres_per_unit),
        up: agreed(old.up, new.up),
        handedness: agreed(old.handedness, new.handedness),
        forward: agreed(old.forward, new.forward),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use throng_formats::source::scene::{Node, Track, Transform};

    #[test]
    fn a_converted_pose_is_the_old_pose_in_the_new_axes() {
        let (rotation, scale) = (DQuat::from_xyzw(0.1, 0.5, -0.7, 0.5), DVec3::new(1.0, 2.0, 3.0));
        let rest = Transform { translation: DVec3::new(10.0, 20.0, 30.0), rotation, scale };
        let nodes = [None, Some(0), Some(1)].map(|parent| Node { name: String::new(), parent, rest });
        let interpolation = Interpolation::CubicSpline(vec![[rotation; 2]; 2]);
        let curve = Curve { times: [0.0, 1.0].into(), values: vec![DQuat::IDENTITY, rotation], interpolation };
        let take =
            Take { tracks: vec![Track { node: 1, rotation: Some(curve), ..Track::default() }], ..Take::default() };
        let tip = |scene: &Scene| scene.pose(Some((&scene.takes[0], 0.3)))[2].translation;
        let source = Scene { nodes: nodes.into(), takes: vec![take], ..Scene::default() };
        let DVec3 { x, y, z } = tip(&source) / 100.0;
        for (handedness, up, expected) in [
            (Handedness::Left, UpAxis::Y, [x, y, -z]),
            (Handedness::Right, UpAxis::Z, [x, z, -y]),
            (Handedness::Left, UpAxis::Z, [x, z, y]),
        ] {
            let mut scene =
                Scene { space: SourceSpace { handedness, up, metres_per_unit: Some(0.01) }, ..source.clone() };
            to_gltf(&mut scene);
            assert!(tip(&scene).abs_diff_eq(expected.into(), 1e-12), "{handedness:?} {up:?}");
        }
    }

    #[test]
    fn a_bank_records_only_what_its_sources_agree_on() {
        let mixed = record(Some(record(None, SourceSpace::ZERO_AD, None)), SourceSpace::GLTF, None);
        assert_eq!(mixed, bank::Space { metres_per_unit: 1.0, up: 1, handedness: 0, forward: 0 });
    }
}
