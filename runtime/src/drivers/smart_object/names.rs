//! Handles for what a query names.

use crate::core::bank::handles;
use crate::{Bank, Error, ErrorKind, Name, Result};
use throng_formats::bank::NONE;

handles! {
    /// A kind of actor, with its animation database and its size.
    ClassId in objects.classes, "actor class";
    /// The helpers of one kind of object.
    HelperSetId in objects.sets, "helper set";
    /// A lead helper: a point and a direction on an object, which animations line up with.
    LeadId in objects.leads, "lead helper";
}

/// An action, such as `SitDown`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FragmentId {
    /// In lower case.
    pub(super) name: Name,
    pub(super) spelling: u32,
}

/// A global or a local tag. `!tag` forbids it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TagId {
    /// In lower case.
    pub(super) name: Name,
    pub(super) forbids: bool,
}

impl std::ops::Not for TagId {
    type Output = Self;

    fn not(self) -> Self {
        Self { forbids: !self.forbids, ..self }
    }
}

impl Bank {
    /// Finds an actor class by its name.
    ///
    /// # Errors
    /// If there is none of that name, as for the other look-ups of smart objects.
    pub fn actor_class(&self, name: &str) -> Result<ClassId> {
        self.find(
            "actor class",
            name,
            (0..).zip(self.tables().objects.classes.iter().map(|class| class.name)),
            ClassId::new,
        )
    }

    /// Finds an actor class by the game's number for it.
    ///
    /// # Errors
    /// If none has that number.
    pub fn actor_class_by_id(&self, id: i64) -> Result<ClassId> {
        let found = self.tables().objects.classes.iter().position(|class| class.id == id);
        let unknown =
            || Error::new(ErrorKind::UnknownName, format_args!("the bank has no actor class with the id {id}"));
        found.map(|index| ClassId::new(self.tag(), index as u32)).ok_or_else(unknown)
    }

    /// Finds a helper set by its `className`.
    ///
    /// # Errors
    /// If there is none of that name.
    pub fn helper_set(&self, name: &str) -> Result<HelperSetId> {
        self.find(
            "helper set",
            name,
            (0..).zip(self.tables().objects.sets.iter().map(|set| set.name)),
            HelperSetId::new,
        )
    }

    /// Finds one of a set's lead helpers.
    ///
    /// # Errors
    /// If the set has none of that name, or is another bank's.
    pub fn lead(&self, set: HelperSetId, name: &str) -> Result<LeadId> {
        let (objects, set) = (&self.tables().objects, set.checked(self)?);
        let leads = objects.sets[set as usize].leads.indices().map(|lead| (lead, objects.leads[lead as usize].name));
        self.find("lead helper in that set called", name, leads, LeadId::new)
    }

    /// Finds a fragment, whatever its letter case.
    ///
    /// # Errors
    /// If no class declares it and no helper names it.
    pub fn fragment(&self, name: &str) -> Result<FragmentId> {
        let objects = &self.tables().objects;
        let named = objects.combinations.iter().map(|combination| (combination.fragment, combination.spelling));
        let declared = objects.fragments.iter().map(|fragment| (fragment.name, fragment.spelling));
        let (name, spelling) =
            self.find_folded("fragment", name, declared.chain(named.filter(|&(name, _)| name != NONE)))?;
        Ok(FragmentId { name, spelling })
    }

    /// Finds a tag, whatever its letter case. A `!` in front forbids it.
    ///
    /// # Errors
    /// If it is neither a global tag of any class nor a local one of any fragment.
    pub fn fragment_tag(&self, name: &str) -> Result<TagId> {
        let tags = self.tables().objects.tags.iter().map(|tag| (tag.name, tag.spelling));
        Ok(TagId {
            name: self.find_folded("tag", name.trim_start_matches('!'), tags)?.0,
            forbids: name.starts_with('!'),
        })
    }

    /// `named` gives each candidate's name in lower case, and its spelling.
    fn find_folded(
        &self,
        what: &str,
        text: &str,
        named: impl Iterator<Item = (u32, u32)> + Clone,
    ) -> Result<(Name, u32)> {
        let wanted = self.tables().find_name(&text.to_lowercase());
        match named.clone().find(|&(name, _)| Some(name) == wanted) {
            Some((name, spelling)) => Ok((Name::new(self.tag(), name), spelling)),
            None => self.find(what, text, named, |tag, name| (Name::new(tag, name), name)),
        }
    }
}
