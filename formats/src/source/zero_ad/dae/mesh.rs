//! Makes a source's vertices, bind pose and prop points.

use super::{Axes, Object, Rig, clean_name};
use crate::bank::Vertex;
use crate::source::collada::Read;
use crate::source::collada::geometry::{Welder, primitives};
use crate::source::collada::skin::{Influence, Shape, normalise};
use crate::source::scene::{Part, flip_v};
use crate::source::zero_ad::pmd::second_uv;
use crate::source::zero_ad::{BonePose, Pmd, PmdPoint};
use glam::{DAffine3, DVec3, Vec3};

/// A smaller weight is dropped.
const LEAST_WEIGHT: f32 = 0.001;
/// The game keeps a joint's number in a byte, of which two values are taken.
const MAX_WEIGHTED_JOINTS: usize = 254;
/// In radians: the game's quarter turn, which stands the prop points of a rigid mesh with Y up on their side.
const QUARTER_TURN: f64 = 1.57;

pub fn convert(object: &Object) -> Read<Pmd> {
    let &Object { document, tree, instance, .. } = object;
    let Shape { geometry, morph, .. } = Shape::of(document, instance)?;
    morph.into_iter().for_each(|morph| document.warn(morph.error("morph targets are skipped, as in the game")));
    let geometry = geometry?;
    let primitives = primitives(document, geometry)?;
    let [primitive] = &primitives[..] else {
        let count = primitives.len();
        return Err(geometry.error(format!("it has {count} sets of faces, and the game takes one; use one material")));
    };
    let (Some(_), [first_uvs, further_uvs @ ..]) = (&primitive.normals, &primitive.uvs[..]) else {
        let lacking = if primitive.normals.is_none() { "normals" } else { "UVs" };
        return Err(primitive.element.error(format!("the faces have no {lacking}, which the game needs; export them")));
    };
    document.spend(primitive.triangles.len().saturating_mul(3 * primitive.uvs.len()), primitive.element)?;

    let (mut welder, mut extras, mut triangles) = (Welder::default(), Vec::new(), Vec::new());
    for corners in &primitive.triangles {
        let [a, b, c] = corners.map(|corner| {
            let uvs = further_uvs.iter().flat_map(|uvs| primitive.row::<2>(&uvs.table, first_uvs.offset, corner, 0.0));
            let (mut vertex, mut besides) = (primitive.vertex(corner), Vec::from_iter(uvs.map(f32::to_bits)));
            let second = besides.first_chunk().map(|uv| second_uv(uv.map(f32::from_bits)));
            if let Some(rig) = &object.rig {
                let influences = strongest(rig.skin.influences(primitive.point(corner)));
                besides.extend(influences.iter().map(|(joint, _)| joint.map_or(u32::MAX, |joint| joint as u32)));
                weigh(object, rig, &influences, &mut vertex)?;
            }
            let index = welder.add(vertex, besides);
            extras.extend(second.filter(|_| index as usize == extras.len()));
            Read::Ok(index)
        });
        // The game's axes mirror the source's, so this order is the one that faces outwards.
        triangles.push([a?, c?, b?]);
    }

    let world = tree.world(object.node);
    let matrix = match &object.rig {
        Some(rig) if object.xsi => DAffine3::from_scale(object.xsi_scale(rig.skin.bind_shape)) * world,
        Some(rig) => rig.skin.bind_shape,
        None => world,
    };
    let mut vertices = welder.vertices;
    for vertex in &mut vertices {
        let normal = matrix.transform_vector3(Vec3::from(vertex.normal).into()).normalize_or(DVec3::X);
        let position = object.axes().vector(matrix.transform_point3(Vec3::from(vertex.position).into()));
        (vertex.position, vertex.normal) = (object.in_range(position)?, object.axes().vector(normal));
        vertex.uv = flip_v(vertex.uv);
    }
    let bind_pose =
        object.rig.as_ref().map_or(Ok(Vec::new()), |rig| bind_pose(object, rig, object.xsi_scale(world)))?;
    let [x, y, z] = DVec3::AXES.map(|axis| Vec3::from(object.axes().vector(axis)).as_dvec3());
    let transform = DAffine3::from_cols(x, y, z, DVec3::ZERO) * matrix;
    let part =
        Part { transform, ..Part::new(tree.nodes[object.node].name().unwrap_or_default(), primitive.place, None) };
    Ok(Pmd { vertices, extras, part, triangles, bind_pose, points: points(object)? })
}

fn strongest(influences: &[Influence]) -> Vec<Influence> {
    let mut kept: Vec<_> = influences.iter().copied().take(4).filter(|&(_, weight)| weight >= LEAST_WEIGHT).collect();
    if kept.is_empty() {
        kept.push((None, 1.0));
    }
    normalise(&mut kept);
    kept
}

fn weigh(object: &Object, rig: &Rig, influences: &[Influence], vertex: &mut Vertex) -> Read<()> {
    for (place, &(joint, weight)) in influences.iter().enumerate() {
        let bone = match joint.map(|joint| (joint, &rig.joints[joint])) {
            None => rig.mapping.bones,
            Some((MAX_WEIGHTED_JOINTS.., _)) => {
                let message = format!("vertices follow joints past the first {MAX_WEIGHTED_JOINTS}, the game's limit");
                return Err(rig.skin.element.error(message));
            }
            Some((_, joint)) => joint.target.map(|target| target.bone).ok_or_else(|| {
                let (node, file) = (&object.tree.nodes[joint.node], &rig.mapping.file);
                let message =
                    format!("vertices follow `{}`, which {file} does not list; add it there", clean_name(node));
                node.definition.element.error(message)
            })?,
        };
        (vertex.joints[place], vertex.weights[place]) = (bone as u16, weight);
    }
    Ok(())
}

fn bind_pose(object: &Object, rig: &Rig, stretch: DVec3) -> Read<Vec<BonePose>> {
    let bone = |owner: Option<usize>| {
        let matrix = owner.map_or(DAffine3::IDENTITY, |joint| rig.skin.inverse_binds[joint].inverse());
        if let Some(joint) = owner.filter(|_| !matrix.is_finite()) {
            let message = format!("the bind matrix of `{}` has a scale of 0", rig.skin.joints[joint]);
            return Err(rig.skin.element.error(message));
        }
        object.pose(matrix, stretch, object.axes())
    };
    rig.owners().into_iter().map(bone).collect()
}

fn points(object: &Object) -> Read<Vec<PmdPoint>> {
    let nodes = &object.tree.nodes;
    let mut points = vec![PmdPoint { name: "root".into(), offset: BonePose::IDENTITY, bone: None }];
    let mut add = |node: usize, bone: Option<usize>, axes, matrix: &dyn Fn() -> DAffine3| {
        let name = clean_name(&nodes[node]);
        object.document.spend(1 + name.len(), object.instance)?;
        if let Some(name) = name.strip_prefix("prop-").or(name.strip_prefix("prop_")) {
            let steps = object.tree.ancestry(node).map(|above| 1 + nodes[above].definition.stack.steps.len());
            object.document.spend(steps.sum(), object.instance)?;
            points.push(PmdPoint { name: name.into(), offset: object.pose(matrix(), DVec3::ONE, axes)?, bone });
        }
        Read::Ok(())
    };
    if let Some(rig) = &object.rig {
        let axes = if object.y_up { Axes::Y_UP_SKINNED_POINTS } else { Axes::Z_UP };
        for (joint, target) in rig.joints.iter().filter_map(|joint| Some((joint.node, joint.target?))) {
            let inside = |node: usize| Some(node).filter(|node| nodes[joint].subtree.contains(node));
            for child in std::iter::successors(inside(joint + 1), |&child| inside(nodes[child].subtree.end)) {
                add(child, Some(target.bone), axes, &|| nodes[child].local())?;
            }
        }
    } else {
        let turn = DAffine3::from_rotation_x(if object.y_up { QUARTER_TURN } else { 0.0 });
        for node in nodes[object.node].subtree.clone() {
            add(node, None, Axes::Z_UP, &|| turn * object.tree.world(node))?;
        }
    }
    Ok(points)
}
