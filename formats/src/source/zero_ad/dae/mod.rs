//! Converts a COLLADA source as the game does, into what its cached PSA or PMD would hold.

mod clip;
mod mesh;

use super::skeleton::{Mapping, Skeletons, Target};
use super::{BonePose, Pmd, Psa};
use crate::source::SourceError;
use crate::source::collada::document::{Cache, Document, label, techniques, with_document};
use crate::source::collada::parts::nearest_rotation;
use crate::source::collada::skin::{Shape, Skin};
use crate::source::collada::tree::{Node, Tree};
use crate::source::collada::{Dialect, Read};
use crate::source::xml::Element;
use glam::{DAffine3, DVec3};

/// What came of a source that is sound COLLADA.
#[derive(Debug)]
pub enum Converted<T> {
    /// What the game would make of it.
    Done(T),
    /// It was not made for one of the mod's skeletons, for this reason, so the game's rules do not apply.
    Foreign(SourceError),
}

impl<T> Converted<T> {
    /// The same outcome, with what was made passed through `change`.
    pub fn map<U>(self, change: impl FnOnce(T) -> U) -> Converted<U> {
        match self {
            Self::Done(made) => Converted::Done(change(made)),
            Self::Foreign(cause) => Converted::Foreign(cause),
        }
    }
}

/// The sources of one mod.
#[derive(Clone, Copy)]
pub struct Converter<'a> {
    /// The mod's skeleton files.
    pub skeletons: &'a Skeletons,
    /// Whether a mesh without a skin is taken for one of the game's. Nothing in the file tells.
    pub takes_rigid_meshes: bool,
}

impl Converter<'_> {
    /// Converts the bytes of `file` into a clip.
    pub fn clip(self, file: &str, bytes: &[u8], warnings: &mut Vec<SourceError>) -> Read<Converted<Psa>> {
        self.convert(file, bytes, warnings, false, clip::convert)
    }

    /// Converts the bytes of `file` into a mesh.
    pub fn mesh(self, file: &str, bytes: &[u8], warnings: &mut Vec<SourceError>) -> Read<Converted<Pmd>> {
        self.convert(file, bytes, warnings, self.takes_rigid_meshes, mesh::convert)
    }

    fn convert<T>(
        self,
        file: &str,
        bytes: &[u8],
        warnings: &mut Vec<SourceError>,
        takes_rigid: bool,
        convert: fn(&Object) -> Read<T>,
    ) -> Read<Converted<T>> {
        with_document(file, bytes, warnings, |document| {
            let tree = &Tree::read(document)?;
            let candidates = candidates(tree)?;
            let controller = candidates.iter().find(|(_, instance)| instance.name() == "instance_controller");
            let rig = match controller.map(|&(_, instance)| self.rig(document, tree, instance)).transpose()? {
                Some(Converted::Done(rig)) => Some(rig),
                Some(Converted::Foreign(cause)) => return Ok(Converted::Foreign(cause)),
                // The game takes one object, so it has no rules for a hull with turrets.
                None if candidates.len() > 1
                    && candidates.iter().any(|&(node, _)| tree.nodes[node].parent.is_some()) =>
                {
                    return Ok(Converted::Foreign(
                        tree.scene.error("it is a hierarchy of several objects with no skin"),
                    ));
                }
                None if takes_rigid => None,
                None => return Ok(Converted::Foreign(tree.scene.error("it has no skinned mesh"))),
            };
            let &[(node, instance)] = &candidates[..] else {
                let (count, cure) = (candidates.len(), "join them, or give one the user property `export`");
                return Err(match candidates.get(1) {
                    Some((_, second)) => {
                        second.error(format!("it has {count} objects, and the game takes one; {cure}"))
                    }
                    None => tree.scene.error("it has no object that is not hidden"),
                });
            };
            let y_up = ["", "Y_UP"].contains(&document.asset(&["up_axis"]).as_str());
            let xsi = document.asset(&["contributor", "authoring_tool"]).contains("XSI");
            convert(&Object { document, tree, node, instance, rig, y_up, xsi }).map(Converted::Done)
        })
    }

    fn rig<'s, 'a>(
        &'s self,
        document: &Document<'a>,
        tree: &Tree,
        instance: Element<'a>,
    ) -> Read<Converted<Rig<'s, 'a>>> {
        let Some(skin) = Shape::of(document, instance)?.skin else {
            return Ok(Converted::Foreign(instance.error("its controller is no skin")));
        };
        let skin = Skin::read(document, tree, skin)?;
        let nodes = skin.nodes(document, tree, instance, Dialect::ZeroAd)?;
        let Some(&first) = nodes.iter().flatten().next() else {
            return Ok(Converted::Foreign(instance.error("no joint of its skin is in the scene")));
        };
        let names: Vec<_> = tree.ancestry(first).map(|node| clean_name(&tree.nodes[node])).collect();
        let Some(mapping) = names.iter().find_map(|name| self.skeletons.mappings.get(name)) else {
            let message =
                format!("no skeleton file has its first joint or an ancestor as <root> ({})", names.join(", "));
            return Ok(Converted::Foreign(tree.nodes[first].definition.element.error(message)));
        };
        let joint = |(node, name): (Option<usize>, &String)| {
            let missing = || instance.error(format!("the skin's joint `{name}` is not in the scene; export all bones"));
            let node = node.ok_or_else(missing)?;
            Ok(Joint { node, target: mapping.targets.get(&clean_name(&tree.nodes[node])).copied() })
        };
        let joints = nodes.into_iter().zip(&skin.joints).map(joint).collect::<Read<_>>()?;
        Ok(Converted::Done(Rig { skin, mapping, joints }))
    }
}

/// The one mesh of a source.
struct Object<'o, 'a> {
    document: &'o Document<'a>,
    tree: &'o Tree<'a>,
    node: usize,
    instance: Element<'a>,
    rig: Option<Rig<'o, 'a>>,
    /// Otherwise Z is taken to be up.
    y_up: bool,
    /// Softimage exported it, which puts scale in other places.
    xsi: bool,
}

struct Rig<'s, 'a> {
    skin: Skin<'a>,
    mapping: &'s Mapping,
    /// In the skin's order.
    joints: Vec<Joint>,
}

struct Joint {
    node: usize,
    /// `None` if the skeleton file does not list its name.
    target: Option<Target>,
}

impl Rig<'_, '_> {
    /// For each bone, the place of the joint that moves it.
    fn owners(&self) -> Vec<Option<usize>> {
        let mut owners = vec![None; self.mapping.bones];
        for (place, joint) in self.joints.iter().enumerate() {
            if let Some(Target { bone, owns: true }) = joint.target {
                owners[bone] = Some(place);
            }
        }
        owners
    }
}

/// A change from a source's axes to the game's: which number goes where, and its sign. Each is a mirror.
#[derive(Clone, Copy)]
struct Axes([usize; 3], DVec3);

impl Axes {
    const Z_UP: Self = Self([0, 2, 1], DVec3::ONE);
    const Y_UP: Self = Self([0, 1, 2], DVec3::new(1.0, 1.0, -1.0));
    const Y_UP_SKINNED_POINTS: Self = Self([0, 1, 2], DVec3::new(-1.0, 1.0, 1.0));

    fn vector(self, vector: DVec3) -> [f32; 3] {
        (DVec3::from(self.0.map(|axis| vector[axis])) * self.1).as_vec3().into()
    }
}

impl Object<'_, '_> {
    fn axes(&self) -> Axes {
        if self.y_up { Axes::Y_UP } else { Axes::Z_UP }
    }

    /// What an XSI file's translations are multiplied by: the lengths of a matrix's axes.
    fn xsi_scale(&self, matrix: DAffine3) -> DVec3 {
        if self.xsi { [0, 1, 2].map(|axis| matrix.matrix3.col(axis).length()).into() } else { DVec3::ONE }
    }

    /// A matrix without its scale and shear, in the game's axes.
    fn pose(&self, matrix: DAffine3, stretch: DVec3, axes: Axes) -> Read<BonePose> {
        let translation = self.in_range(axes.vector(matrix.translation * stretch))?;
        let rotation = nearest_rotation(matrix.matrix3);
        let [x, y, z] = axes.vector(rotation.xyz());
        Ok(BonePose { translation, rotation: self.in_range([x, y, z, -rotation.w as f32])? })
    }

    fn in_range<const N: usize>(&self, numbers: [f32; N]) -> Read<[f32; N]> {
        super::binary::in_range(numbers).map_err(|cause| self.instance.error(format!("once transformed, {cause}")))
    }
}

/// A node's name as the game sees it.
fn clean_name(node: &Node) -> String {
    let is_kept = |place, byte: u8| byte.is_ascii_alphabetic() || place > 0 && (byte.is_ascii_digit() || byte == b'-');
    let bytes = node.name().unwrap_or_default().bytes().enumerate();
    bytes.map(|(place, byte)| if is_kept(place, byte) { char::from(byte) } else { '_' }).collect()
}

/// The instances on nodes that are not hidden or, if any node is marked for export, on those.
fn candidates<'a>(tree: &Tree<'a>) -> Read<Vec<(usize, Element<'a>)>> {
    let flags = Cache::new();
    let mut found = Vec::new();
    for (node, instance) in tree.objects() {
        let definition = &tree.nodes[node].definition;
        let marked = *flags.get(definition.element, || Ok(is_marked(definition.element)))?;
        found.extend((!definition.is_hidden).then_some((marked, (node, instance))));
    }
    let any_marked = found.iter().any(|&(marked, _)| marked);
    Ok(found.into_iter().filter(|&(marked, _)| marked == any_marked).map(|(_, candidate)| candidate).collect())
}

fn is_marked(node: Element) -> bool {
    let known = techniques(node).filter(|own| matches!(label(*own, "profile"), Some("FCOLLADA" | "MAX3D" | "MAYA")));
    known
        .flat_map(Element::children)
        .any(|own| ["user_properties", "note"].contains(&own.name()) && own.text() == "export")
}
