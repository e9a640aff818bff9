//! Skeleton files: the names and nesting of bones, which clips and meshes know only by number, and the nodes
//! of a COLLADA source that stand for them.

use super::reference::{with_root, xml_stem};
use super::{SKELETONS, schema};
use crate::bank::MAX_JOINTS;
use crate::source::{Files, SourceError, xml::Element};
use std::collections::HashMap;

/// A `<standard_skeleton>`. Its bones are in the order of clips and meshes, so parents come before children.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skeleton {
    /// Each bone's name, which may be empty.
    pub names: Vec<String>,
    /// Each bone's parent.
    pub parents: Vec<Option<usize>>,
}

/// What a mod's skeleton files say.
#[derive(Debug, Default)]
pub struct Skeletons {
    /// In order of path.
    pub standard: Vec<Skeleton>,
    /// What is wrong with `<skeleton>` elements, which matters only to a COLLADA source.
    pub mapping_faults: Vec<SourceError>,
    /// By the name of the node that identifies it.
    pub(super) mappings: HashMap<String, Mapping>,
}

/// A `<skeleton>`: how an art tool's nodes map onto the bones of a standard skeleton.
#[derive(Debug)]
pub(super) struct Mapping {
    /// The path of the file that it is in.
    pub file: String,
    /// From 1 to [`MAX_JOINTS`].
    pub bones: usize,
    /// By the name of a node.
    pub targets: HashMap<String, Target>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Target {
    pub bone: usize,
    /// The first node for a bone moves it. Later ones only hand it their weights and prop points.
    pub owns: bool,
}

impl Skeletons {
    /// Reads all the skeleton files of a mod. A file that cannot be read is a warning.
    pub fn read(files: &Files, warnings: &mut Vec<SourceError>) -> Result<Self, SourceError> {
        let (mut all, mut by_id) = (Self::default(), HashMap::new());
        for path in files.list(SKELETONS)?.into_iter().filter(|path| xml_stem(path).is_some()) {
            let read = with_root(files, &path, &["skeletons"], |root| {
                schema::check_art(root, warnings);
                for standard in root.children_named("standard_skeleton") {
                    let mut skeleton = Skeleton::default();
                    skeleton.add_bones(standard, None);
                    by_id.extend(standard.attribute("id").map(|id| (id.trim().to_owned(), all.standard.len())));
                    all.standard.push(skeleton);
                }
                let mapped = root.children_named("skeleton").try_for_each(|own| all.add_mapping(own, &path, &by_id));
                all.mapping_faults.extend(mapped.err());
                Ok::<_, SourceError>(())
            });
            warnings.extend(read.err());
        }
        Ok(all)
    }

    /// `by_id` has the place of each standard skeleton.
    fn add_mapping(&mut self, element: Element, path: &str, by_id: &HashMap<String, usize>) -> Result<(), SourceError> {
        let id = element.attribute("target").unwrap_or_default().trim();
        let unknown = || element.error(format!("no <standard_skeleton> has the id `{id}`"));
        let mapping = Mapping::read(element, path, &self.standard[*by_id.get(id).ok_or_else(unknown)?])?;
        let name = element.child("identifier").and_then(|identifier| identifier.child("root"));
        let name = name.ok_or_else(|| element.error("the <skeleton> has no <identifier> with a <root>"))?;
        self.mappings.insert(name.text(), mapping);
        Ok(())
    }

    /// Whether there is one that a COLLADA source could be made for.
    pub fn maps_sources(&self) -> bool {
        !self.mappings.is_empty()
    }
}

impl Mapping {
    fn read(element: Element, path: &str, standard: &Skeleton) -> Result<Self, SourceError> {
        let bones = standard.names.len();
        if !(1..=MAX_JOINTS).contains(&bones) {
            return Err(element.error(format!("its target has {bones} bones, and must have from 1 to {MAX_JOINTS}")));
        }
        let mut mapping = Self { file: path.into(), bones, targets: HashMap::new() };
        mapping.add_bones(element, None, standard, &mut vec![false; bones])?;
        Ok(mapping)
    }

    fn add_bones(
        &mut self,
        element: Element,
        enclosing: Option<usize>,
        standard: &Skeleton,
        owned: &mut [bool],
    ) -> Result<(), SourceError> {
        for child in element.children_named("bone") {
            let name = child.attribute("name").unwrap_or_default().trim();
            let place = |target: String| standard.names.iter().position(|name| *name == target);
            let bone = child.child("target").map(Element::text).map_or(enclosing, place);
            let fault = || child.error(format!("`{name}` needs a <target> that is a bone of the standard skeleton"));
            let bone = bone.ok_or_else(fault)?;
            let owns = !std::mem::replace(&mut owned[bone], true);
            self.targets.entry(name.into()).or_insert(Target { bone, owns });
            self.add_bones(child, Some(bone), standard, owned)?;
        }
        Ok(())
    }
}

impl Skeleton {
    fn add_bones(&mut self, element: Element, parent: Option<usize>) {
        for bone in element.children_named("bone") {
            self.names.push(bone.attribute("name").unwrap_or_default().trim().into());
            self.parents.push(parent);
            self.add_bones(bone, Some(self.parents.len() - 1));
        }
    }
}
