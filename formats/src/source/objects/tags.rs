//! Tag definitions, which list global tags, local tags and fragments alike.

use super::{File, Includes, Reader, attribute, children, folded, number, required};
use crate::source::{SourceError, xml::Element};
use std::collections::HashMap;

/// A tag, or a fragment's name.
#[derive(Clone, Debug)]
pub struct Tag<'a> {
    /// As it is declared.
    pub name: String,
    /// The folded name of its group.
    pub group: Option<String>,
    /// One tag outweighs any number of lower ones.
    pub priority: i32,
    /// The definition of a fragment's local tags.
    pub(super) locals: Option<File<'a>>,
}

/// A tag definition with all that it imports.
#[derive(Clone, Debug, Default)]
pub struct Vocabulary<'a> {
    /// The file, as messages name it; empty if there is none.
    pub file: String,
    /// Its own, and then its imports'.
    pub tags: Vec<Tag<'a>>,
    places: HashMap<String, usize>,
}

impl Vocabulary<'_> {
    /// The place in `tags` of a name of any letter case.
    pub fn find(&self, name: &str) -> Option<usize> {
        self.places.get(&folded(name)).copied()
    }
}

impl<'a> Reader<'a> {
    pub(super) fn vocabulary(&mut self, file: &File<'a>) -> Result<Vocabulary<'a>, SourceError> {
        let (mut vocabulary, mut includes) =
            (Vocabulary { file: file.name(), ..Default::default() }, Includes::default());
        includes.enter(file).ok();
        self.add_definition(file, &mut vocabulary, &mut includes)?;
        Ok(vocabulary)
    }

    fn add_definition(
        &mut self,
        file: &File<'a>,
        all: &mut Vocabulary<'a>,
        includes: &mut Includes,
    ) -> Result<(), SourceError> {
        file.xml("TagDefinition", |root| {
            // The format's first version has no <Tags>.
            let bare = children(root, "Tags").next().is_none().then_some(root);
            for list in children(root, "Tags").chain(bare) {
                for element in list.children() {
                    if element.name().eq_ignore_ascii_case("Tag") {
                        self.add_tag(file, element, None, all)?;
                    } else if element.name().eq_ignore_ascii_case("Group") {
                        let unnamed = || format!("{}:{}", element.file(), element.offset());
                        let group = attribute(element, "name").map_or_else(unnamed, folded);
                        children(element, "Tag")
                            .try_for_each(|tag| self.add_tag(file, tag, Some(group.clone()), all))?;
                    }
                }
            }
            for import in children(root, "Imports").flat_map(|imports| children(imports, "Import")) {
                let Some(other) = self.follow(file, import, "filename")? else {
                    self.warnings.push(import.error("it has no `filename`, and is skipped"));
                    continue;
                };
                if includes.enter(&other).map_err(|cause| import.error(cause))? {
                    self.add_definition(&other, all, includes)?;
                    includes.leave();
                }
            }
            Ok(())
        })
    }

    fn add_tag(
        &mut self,
        file: &File<'a>,
        element: Element,
        group: Option<String>,
        all: &mut Vocabulary<'a>,
    ) -> Result<(), SourceError> {
        let (name, priority) = (required(element, "name")?, number(element, "priority")?.unwrap_or(0.0));
        if f64::from(priority as i32) != priority {
            return Err(element.attribute_error("priority", format!("priority is {priority}; it must be an integer")));
        }
        let locals = self.follow(file, element, "subTagDef")?;
        let tag = Tag { name: name.into(), group, priority: priority as i32, locals };
        let meaning = |tag: &Tag| (tag.group.clone(), tag.priority, tag.locals.as_ref().map(File::name));
        match all.find(name) {
            Some(first) if meaning(&all.tags[first]) == meaning(&tag) => {}
            Some(_) => self.warnings.push(element.error(format!("`{name}` is declared again; the first one counts"))),
            None => {
                all.places.insert(folded(name), all.tags.len());
                all.tags.push(tag);
            }
        }
        Ok(())
    }
}
