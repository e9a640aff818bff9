//! What the game wants done about things that a patch has taken away.

use std::collections::BTreeMap;

/// What to do about names that a snapshot has and its new bank lacks, for [`Crowd::restore_with`](crate::Crowd::restore_with).
///
/// ```
/// let replacements = throng::Replacements::new().replace("units/slinger", "units/archer").drop_actors();
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Replacements {
    names: BTreeMap<String, String>,
    pub(super) drops_actors: bool,
}

impl Replacements {
    /// None: a snapshot in which an actor needs something that has gone is refused.
    pub const fn new() -> Self {
        Self { names: BTreeMap::new(), drops_actors: false }
    }

    /// Takes `replacement` wherever the bank lacks `missing`: a unit, actor file, rig, mesh, clip, state, variant, joint,
    /// tree, graph, node, parameter, helper set or lead. Names are written in full, as an error gives them.
    ///
    /// A name that the bank still has is never replaced, so one list serves for saves of any age. A replacement that has
    /// gone too is replaced in its turn. One that the bank lacks is an error, even with `drop_actors`.
    #[must_use]
    pub fn replace(mut self, missing: impl Into<String>, replacement: impl Into<String>) -> Self {
        self.names.insert(missing.into(), replacement.into());
        self
    }

    /// Despawns each actor that needs something with no replacement, instead of refusing the snapshot.
    #[must_use]
    pub fn drop_actors(self) -> Self {
        Self { drops_actors: true, ..self }
    }

    /// A name, and then its replacements in turn.
    pub(super) fn candidates<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a str> {
        // The list may go round in a circle.
        std::iter::successors(Some(name), |name| self.names.get(*name).map(String::as_str)).take(self.names.len() + 1)
    }
}
