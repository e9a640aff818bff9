//! COLLADA 1.4 and 1.5. `docs/collada.md` has the rules.
//!
//! The public modules are the document model and its curves. [`read`] fills the neutral model from them, and
//! `zero_ad::dae` converts them as that game does.

pub mod channels;
pub mod document;
mod fit;
pub mod geometry;
mod materials;
mod meshes;
mod morph;
pub mod parts;
mod sampler;
pub mod skin;
mod stack;
mod takes;
pub mod tree;

use super::SourceError;
use super::scene::{Images, Node, Scene, SourceSpace, Transform, UpAxis};
use crate::bank::MAX_JOINTS;
use channels::Channels;
use document::{Document, descend, label, number, with_document};
use glam::DQuat;
use tree::Tree;

pub type Read<T> = Result<T, SourceError>;

/// Whose habits settle what a file leaves open.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// The standard's, and those of the exporters that depart from it.
    Standard,
    /// Those of 0 A.D.'s converter.
    ZeroAd,
}

pub fn read(file: &str, bytes: &[u8], images: &mut Images) -> Read<Scene> {
    let mut warnings = Vec::new();
    let scene = with_document(file, bytes, &mut warnings, |document| {
        let tree = Tree::read(document)?;
        let mut scene = Scene { file: file.into(), ..Scene::default() };
        // The tree's nodes keep their indices, and helpers follow them.
        scene.nodes.extend(tree.nodes.iter().enumerate().map(|(index, node)| {
            let name = node.name().or(label(node.definition.element, "sid"));
            let name = name.map_or_else(|| format!("#{index}"), Into::into);
            Node { name, parent: node.parent, rest: Transform::IDENTITY }
        }));
        let channels = Channels::read(document, &tree, Dialect::Standard)?;
        takes::read(document, &tree, &channels, &mut scene)?;
        let origin = read_space(document, &mut scene)?;
        meshes::read(document, &tree, origin, images, &mut scene)?;
        list_joints(&tree, &channels, &mut scene)?;
        let points = scene.prop_points();
        let size: usize = points.iter().map(|point| 16 + point.name.len() / 8).sum();
        document.spend(size.saturating_mul(scene.meshes.len()), tree.scene)?;
        scene.meshes.iter_mut().for_each(|mesh| mesh.points = points.clone());
        Ok(scene)
    })?;
    Ok(Scene { warnings, ..scene })
}

/// A bank cannot have X up, so such a scene gets a root that turns it to have Y up. Gives that root.
fn read_space(document: &Document, scene: &mut Scene) -> Read<Option<usize>> {
    let mut metres = 1.0;
    if let Some(unit) = descend(document.root, &["asset", "unit"]) {
        metres = label(unit, "meter").map_or(Ok(1.0), |text| number(unit, text))?;
        if metres <= 0.0 {
            return Err(unit.attribute_error("meter", format!("the unit is {metres} metres; it must be above 0")));
        }
    }
    let up = document.asset(&["up_axis"]).to_ascii_uppercase();
    let axis = if up == "Z_UP" { UpAxis::Z } else { UpAxis::Y };
    scene.space = SourceSpace { up: axis, metres_per_unit: Some(metres), ..SourceSpace::GLTF };
    match up.as_str() {
        "" | "Y_UP" | "Z_UP" => Ok(None),
        "X_UP" => Ok(Some(scene.add_turned_root("#upright", DQuat::from_rotation_z(std::f64::consts::FRAC_PI_2)))),
        other => {
            let element = descend(document.root, &["asset", "up_axis"]).unwrap_or(document.root);
            Err(element.error(format!("up_axis is `{other:.40}`; it must be X_UP, Y_UP or Z_UP")))
        }
    }
}

/// The nodes that are typed as joints or are in a skin or, where there are none, the animated nodes.
fn list_joints(tree: &Tree, channels: &Channels, scene: &mut Scene) -> Read<()> {
    let own = 0..tree.nodes.len();
    let typed = own.clone().filter(|&node| label(tree.nodes[node].definition.element, "type") == Some("JOINT"));
    let skinned = scene.skins.iter().flat_map(|skin| &skin.joints).filter_map(|joint| joint.node);
    let mut joints: Vec<_> = typed.chain(skinned.filter(|node| own.contains(node))).collect();
    if joints.is_empty() {
        joints.extend(channels.all.iter().map(|channel| channel.node));
    }
    joints.sort_unstable();
    joints.dedup();
    if joints.len() > MAX_JOINTS {
        let message = format!("{} nodes are joints, and the limit is {MAX_JOINTS}; split the file", joints.len());
        return Err(tree.scene.error(message));
    }
    scene.joints = joints;
    scene.tell_joints_apart(|_, node| node);
    Ok(())
}
