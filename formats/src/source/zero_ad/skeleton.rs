//! Skeleton files: the names and nesting of bones, which clips and meshes know only by number.

use super::SKELETONS;
use super::reference::{with_root, xml_stem};
use crate::source::{Files, SourceError, xml::Element};

/// A `<standard_skeleton>`. Its bones are in the order of clips and meshes, so parents come before children.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Skeleton {
    /// The file's path in the mod.
    pub path: String,
    /// Each bone's name, which may be empty.
    pub names: Vec<String>,
    /// Each bone's parent.
    pub parents: Vec<Option<usize>>,
}

impl Skeleton {
    /// All the skeletons of a mod, in order of path. A file that cannot be read is a warning.
    pub fn read_all(files: &Files, warnings: &mut Vec<SourceError>) -> Result<Vec<Self>, SourceError> {
        let mut skeletons = Vec::new();
        for path in files.list(SKELETONS)?.into_iter().filter(|path| xml_stem(path).is_some()) {
            let read = with_root(files, &path, &["skeletons"], |root| {
                for standard in root.children_named("standard_skeleton") {
                    let mut skeleton = Self { path: path.clone(), ..Self::default() };
                    skeleton.add_bones(standard, None);
                    skeletons.push(skeleton);
                }
                Ok::<_, SourceError>(())
            });
            warnings.extend(read.err());
        }
        Ok(skeletons)
    }

    fn add_bones(&mut self, element: Element, parent: Option<usize>) {
        for bone in element.children_named("bone") {
            self.names.push(bone.attribute("name").unwrap_or_default().trim().into());
            self.parents.push(parent);
            self.add_bones(bone, Some(self.parents.len() - 1));
        }
    }
}
