//! Reads the hierarchy and the skins.

use super::{Accessors, Document, Fault, Read, Shown, document, element, fault, name_or_index};
use crate::bank::MAX_JOINTS;
use crate::source::scene::{Node, Scene, Skin, SkinJoint, Transform};
use glam::{DAffine3, DMat4, DQuat, DVec3, Mat4, Quat, Vec3};

pub fn read_nodes(document: &Document, scene: &mut Scene, notes: &mut Vec<Fault>) -> Read<()> {
    for (index, node) in document.nodes.iter().enumerate() {
        let rest = rest(node, &format!("nodes[{index}]"), notes)?;
        scene.nodes.push(Node { name: name_or_index(node.name.as_ref(), index), parent: None, rest });
    }
    for (index, node) in document.nodes.iter().enumerate() {
        for child in node.children.iter().flatten().copied() {
            element(&document.nodes, "nodes", child, &format!("nodes[{index}]"))?;
            if let Some(other) = scene.nodes[child].parent.replace(index).filter(|&other| other != index) {
                let message =
                    format!("it is a child of both nodes[{other}] and nodes[{index}], and may have one parent");
                return Err(fault(format!("nodes[{child}]"), message));
            }
        }
    }
    let mut rooted = vec![false; scene.nodes.len()];
    scene.depth_first().into_iter().for_each(|node| rooted[node] = true);
    let Some(below) = rooted.iter().position(|rooted| !rooted) else { return Ok(()) };
    // As many steps up as there are nodes must end inside the cycle.
    let inside = scene.nodes.iter().fold(below, |node, _| scene.nodes[node].parent.unwrap_or(node));
    Err(fault(format!("nodes[{inside}]"), "it is its own ancestor"))
}

fn rest(node: &document::Node, part: &str, notes: &mut Vec<Fault>) -> Read<Transform> {
    let numbers = [node.translation.as_ref(), node.scale.as_ref()].into_iter().flatten().flatten();
    let mut numbers = numbers.chain(node.matrix.iter().flatten()).chain(node.rotation.iter().flatten());
    if numbers.any(|number| !number.is_finite()) {
        return Err(fault(part, "its transform has a number that a 32-bit float cannot hold"));
    }
    // Some exporters write an identity matrix beside the parts.
    if let Some(matrix) =
        node.matrix.map(|matrix| Mat4::from_cols_array(&matrix)).filter(|&matrix| matrix != Mat4::IDENTITY)
    {
        let matrix = DAffine3::from_mat4(matrix.as_dmat4());
        let rest = Transform::from_matrix(&matrix);
        if !rest.matrix().abs_diff_eq(matrix, 1e-4 * rest.scale.abs().max_element()) {
            notes.push(fault(part, "its matrix has shear, which glTF does not allow; the shear is left out"));
        }
        return Ok(rest);
    }
    let rotation = node.rotation.map_or(DQuat::IDENTITY, |rotation| Quat::from_array(rotation).as_dquat());
    Ok(Transform {
        translation: node.translation.map_or(DVec3::ZERO, |translation| Vec3::from(translation).as_dvec3()),
        rotation: unit(rotation).ok_or_else(|| fault(part, "its rotation is all zeros, and must be of unit length"))?,
        scale: node.scale.map_or(DVec3::ONE, |scale| Vec3::from(scale).as_dvec3()),
    })
}

/// The rotation that a quaternion of any length but 0 stands for.
pub fn unit(rotation: DQuat) -> Option<DQuat> {
    (rotation.length() > 1e-6).then(|| rotation.normalize())
}

/// Gives the place among the scene's skins of each of the file's. One that belongs to another scene has none.
pub fn read_skins(
    document: &Document,
    shown: &Shown,
    accessors: &mut Accessors,
    scene: &mut Scene,
) -> Read<Vec<Option<usize>>> {
    let mut places = vec![None; document.skins.len()];
    for (index, skin) in document.skins.iter().enumerate() {
        let (part, count) = (format!("skins[{index}]"), skin.joints.len());
        if !(1..=MAX_JOINTS).contains(&count) {
            return Err(fault(part, format!("it has {count} joints, and must have from 1 to {MAX_JOINTS}")));
        }
        if skin.joints.iter().all(|joint| shown.in_scene.get(joint.value()) == Some(&false)) {
            continue;
        }
        let matrices = match skin.inverse_bind_matrices {
            Some(accessor) => accessors.read::<16>(accessor, &part)?,
            None => vec![DMat4::IDENTITY.to_cols_array(); count],
        };
        if matrices.len() < count {
            return Err(fault(part, format!("it has {count} joints but {} inverse bind matrices", matrices.len())));
        }
        let joints = skin.joints.iter().zip(&matrices).map(|(node, matrix)| {
            element(&document.nodes, "nodes", node.value(), &part)?;
            Ok(SkinJoint {
                node: Some(node.value()),
                inverse_bind: DAffine3::from_mat4(DMat4::from_cols_array(matrix)),
            })
        });
        places[index] = Some(scene.skins.len());
        scene.skins.push(Skin { joints: joints.collect::<Read<_>>()? });
    }
    Ok(places)
}

/// The skins' joints or, where there is no skin, the animated nodes. Their names are made unique.
pub fn list_joints(scene: &mut Scene) -> Read<()> {
    let mut joints: Vec<usize> =
        scene.skins.iter().flat_map(|skin| &skin.joints).filter_map(|joint| joint.node).collect();
    if joints.is_empty() {
        joints.extend(scene.takes.iter().flat_map(|take| &take.tracks).map(|track| track.node));
        joints.sort_unstable();
    }
    let mut listed = vec![false; scene.nodes.len()];
    joints.retain(|&node| !std::mem::replace(&mut listed[node], true));
    if joints.len() > MAX_JOINTS {
        return Err(fault(
            "nodes",
            format!("{} are joints, and the limit is {MAX_JOINTS}; split the file", joints.len()),
        ));
    }
    scene.joints = joints;
    scene.tell_joints_apart(|_, node| node);
    Ok(())
}
