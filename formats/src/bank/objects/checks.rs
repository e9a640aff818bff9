//! Which checks a statement forces or omits.

use bytemuck::{Pod, Zeroable};

/// One of a variant's checks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    /// It has an entry and a clip.
    Animation,
    /// Its align bone stays on the helper.
    Alignment,
    /// Its free end is on the navmesh.
    Navigation,
    /// There is room at its free end.
    Physics,
    /// Whether it ends where it starts.
    Identity,
}

impl Check {
    /// In the order of their bits.
    pub const ALL: [Self; 5] = [Self::Animation, Self::Alignment, Self::Navigation, Self::Physics, Self::Identity];
}

/// What is said of a check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rule {
    /// Nothing.
    Usual,
    /// `Force`.
    Forced,
    /// `Ommit`.
    Omitted,
}

/// Two bits for each [`Check`], which hold its [`Rule`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Checks(u16);

impl Checks {
    /// Nothing is forced or omitted.
    pub const USUAL: Self = Self(0);

    /// What is said of a check.
    #[inline]
    pub fn rule(self, check: Check) -> Rule {
        [Rule::Usual, Rule::Forced, Rule::Omitted, Rule::Omitted][usize::from(self.0 >> (2 * check as u16) & 3)]
    }

    /// The same, with another rule for one check.
    pub fn with(self, check: Check, rule: Rule) -> Self {
        Self(self.0 & !(3 << (2 * check as u16)) | (rule as u16) << (2 * check as u16))
    }

    /// These, with `inherited` for whatever they leave open.
    pub fn over(self, inherited: Self) -> Self {
        let said = Check::ALL.into_iter().filter(|&check| self.rule(check) != Rule::Usual);
        said.fold(inherited, |checks, check| checks.with(check, self.rule(check)))
    }
}
