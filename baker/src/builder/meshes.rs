//! Writes a scene's meshes, with their skins and prop points.

use super::clips::Keyed;
use super::points::stored;
use super::{Builder, finite};
use crate::steps::bounds::Extent;
use crate::steps::build_rig::inverse;
use crate::steps::morph_bounds;
use crate::steps::sockets::Sockets;
use glam::DAffine3;
use throng_formats::bank::{self, Matrix, NONE, Point, Run};
use throng_formats::source::SourceError;
use throng_formats::source::scene::{Binding, Mesh, PropPoint, Scene, StillPose};

/// A prop point in terms of the rig: its name, its joint if it has one, and its offset.
type Placed<'a> = (&'a str, Option<usize>, DAffine3);

/// A mesh's record, apart from what its vertices decide.
struct Outline<'a> {
    name: String,
    skin: u32,
    still: u32,
    mount: u32,
    points: Vec<Placed<'a>>,
}

impl Builder<'_> {
    /// `keyed` is `None` if the scene has no joints.
    pub(super) fn add_meshes(&mut self, sockets: &Sockets, keyed: Option<&Keyed>) -> Result<Vec<u32>, SourceError> {
        let (scene, rig) = (sockets.scene, sockets.rig);
        let mut add = |mesh: &Mesh| {
            let points = mesh.points.iter().map(|point| place(sockets, point)).collect();
            let mut outline = Outline { name: mesh.name.clone(), skin: NONE, still: NONE, mount: NONE, points };
            match (mesh.binding, keyed) {
                (Binding::Skinned { skin, still }, Some(keyed)) => {
                    outline.skin = self.add_skin(scene, keyed, &rig.palette(&scene.skins[skin]))?;
                    outline.still = if still == StillPose::Bind { keyed.binds[&skin] } else { keyed.rest };
                }
                (Binding::Rigid { node }, Some(_)) => {
                    let (mut mount, mut moved) = (rig.anchor(node), None);
                    if let Some((into_socket, undo)) = sockets.as_a_prop(node).and_then(|it| Some((it, inverse(it)?))) {
                        mount.offset *= undo;
                        moved.insert(mesh.clone()).transform(into_socket);
                    }
                    let points = self.add_points(scene, &[(&outline.name, mount.joint, mount.offset)])?;
                    outline.mount = points.start;
                    // A rigid mesh has no pose of its own, so it keeps only the points that move with it.
                    let undo = inverse(mount.offset).unwrap_or(DAffine3::IDENTITY);
                    let moving_with = mesh.points.iter().filter_map(|point| match place(sockets, point) {
                        (name, _, offset) if point.node.is_none() => Some((name, None, offset)),
                        (name, joint, offset) => (joint == mount.joint).then(|| (name, None, undo * offset)),
                    });
                    outline.points = moving_with.collect();
                    return self.add_mesh(scene, outline, Some(moved.as_ref().unwrap_or(mesh)));
                }
                (Binding::Rigid { node: Some(node) }, None) => {
                    let mut moved = mesh.clone();
                    moved.transform(rig.anchor(Some(node)).offset);
                    return self.add_mesh(scene, outline, Some(&moved));
                }
                (_, None) => {}
            }
            self.add_mesh(scene, outline, Some(mesh))
        };
        scene.meshes.iter().map(&mut add).collect()
    }

    /// The mesh whose palette is the source's joints in model space.
    pub(super) fn add_skeleton(&mut self, sockets: &Sockets, keyed: &Keyed, name: &str) -> Result<u32, SourceError> {
        self.add_bare_mesh(sockets, keyed, format!("{name}##skeleton"), |_| DAffine3::IDENTITY)
    }

    /// The mesh that gives a palette to a rig that has no skinned one.
    pub(super) fn add_stand_in(&mut self, sockets: &Sockets, keyed: &Keyed, name: &str) -> Result<u32, SourceError> {
        let rest = sockets.rig.rest_in_model_space();
        let inverse_bind = |joint: usize| inverse(rest[joint]).unwrap_or(DAffine3::IDENTITY);
        self.add_bare_mesh(sockets, keyed, format!("{name}##rest"), inverse_bind)
    }

    /// A mesh without geometry, skinned to the source's joints. It has the first mesh's prop points, and the joints.
    fn add_bare_mesh(
        &mut self,
        sockets: &Sockets,
        keyed: &Keyed,
        name: String,
        inverse_bind: impl Fn(usize) -> DAffine3,
    ) -> Result<u32, SourceError> {
        let (scene, rig) = (sockets.scene, sockets.rig);
        let palette: Vec<_> = rig.source_order.iter().map(|&joint| (joint, inverse_bind(joint))).collect();
        let own = scene.meshes.iter().take(1).flat_map(|mesh| &mesh.points).map(|point| place(sockets, point));
        let socket = |joint: usize| sockets.unit_scale(rig.joints[joint].node, DAffine3::IDENTITY);
        let joints = rig.source_order.iter().map(|&at| (rig.joints[at].name.as_str(), Some(at), socket(at)));
        let points = own.chain(joints).chain([("root", None, DAffine3::IDENTITY)]).collect();
        let skin = self.add_skin(scene, keyed, &palette)?;
        self.add_mesh(scene, Outline { name, skin, still: keyed.rest, mount: NONE, points }, None)
    }

    fn add_skin(&mut self, scene: &Scene, keyed: &Keyed, palette: &[(usize, DAffine3)]) -> Result<u32, SourceError> {
        let entry = |&(joint, inverse_bind): &(usize, DAffine3)| {
            Ok(bank::SkinJoint { inverse_bind: matrix(scene, inverse_bind)?, joint: joint as u32 })
        };
        let entries = palette.iter().map(entry).collect::<Result<Vec<_>, _>>()?;
        let joints = self.shared.skin_joints.share(&mut self.tables.skin_joints, &entries);
        Ok(self.shared.skins.share(&mut self.tables.skins, &[bank::Skin { rig: keyed.rig, joints }]).start)
    }

    fn add_points(&mut self, scene: &Scene, points: &[Placed]) -> Result<Run, SourceError> {
        let mut records = Vec::new();
        for &(name, joint, offset) in points {
            let joint = joint.map_or(NONE, |joint| joint as u32);
            records.push(Point { name: self.name(name), joint, offset: matrix(scene, offset)? });
        }
        records.sort_by_key(|point| point.name);
        records.dedup_by_key(|point| point.name);
        Ok(self.shared.points.share(&mut self.tables.points, &records))
    }

    fn add_mesh(&mut self, scene: &Scene, outline: Outline, geometry: Option<&Mesh>) -> Result<u32, SourceError> {
        let Outline { name, skin, still, mount, points } = outline;
        let positions =
            geometry.into_iter().flat_map(|mesh| morph_bounds::outline(scene, mesh)).map(|(_, position)| position);
        let bounds = positions.fold(Extent::EMPTY, Extent::with).record(0.0);
        finite(scene, bytemuck::cast_slice(&[bounds]))?;
        let (name, points) = (self.name(&name), self.add_points(scene, &points)?);
        geometry.map_or(Ok(()), |mesh| self.write_morph_targets(scene, mesh))?;
        self.write_geometry(scene, geometry)?;
        self.tables.meshes.push(bank::Mesh { name, skin, still, mount, points, bounds });
        Ok(self.tables.meshes.len() as u32 - 1)
    }
}

fn place<'a>(sockets: &Sockets, point: &'a PropPoint) -> Placed<'a> {
    let anchor = sockets.rig.anchor(point.node);
    (&point.name, anchor.joint, anchor.offset * sockets.unit_scale(point.node, point.offset))
}

fn matrix(scene: &Scene, matrix: DAffine3) -> Result<Matrix, SourceError> {
    let matrix = stored(matrix);
    finite(scene, &matrix).map(|()| matrix)
}
