//! The problems that a check has found so far.

use super::Study;
use crate::Warning;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use throng_formats::source::SourceError;
use throng_formats::source::zero_ad::is_marker_out_of_range;

/// How much a problem matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Severity {
    /// It may be meant, but is likely to look or sound wrong.
    Warning,
    /// Something that the art asks for is not in the bank.
    Error,
}

impl Severity {
    /// `warning` or `error`.
    pub fn as_str(self) -> &'static str {
        if self == Self::Error { "error" } else { "warning" }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Rule {
    BadInput,
    UnitLeftOut,
    BrokenReference,
    ClipDoesNotFit,
    MarkerOutOfRange,
    LoopJumps,
    AttackWithoutEvent,
    MountWithEvent,
    AmmunitionNeverLoaded,
    AttackStretched,
    SlidingFeet,
    GraphWithoutRoot,
    WireCycle,
    PinMismatch,
    UndeclaredParameter,
    MissingClip,
    PoseShared,
    NeedsHumanoid,
    ClosedEnter,
    UnreachableState,
    ClosedExit,
    UnwiredPin,
    EmptyNode,
    SamplesCoincide,
    FinishedOnLoop,
    OneShotCutShort,
    OpenLoop,
    HiddenTransition,
    AnyStateOpen,
    AnyStateRevives,
    TriggerWithoutGate,
    TriggerShared,
    TriggerNotFlag,
    UnusedParameter,
    UnusedNode,
    UnknownBone,
    EmptyMask,
    ClipMovesNothing,
    BakeWarning,
}

impl Rule {
    pub fn is_error(self) -> bool {
        self.describe().1 == Severity::Error
    }

    fn describe(self) -> (&'static str, Severity) {
        match self {
            Self::BadInput => ("bad-input", Severity::Error),
            Self::UnitLeftOut => ("unit-left-out", Severity::Error),
            Self::BrokenReference => ("broken-reference", Severity::Error),
            Self::ClipDoesNotFit => ("clip-does-not-fit", Severity::Error),
            Self::MarkerOutOfRange => ("marker-out-of-range", Severity::Error),
            Self::LoopJumps => ("loop-jumps", Severity::Warning),
            Self::AttackWithoutEvent => ("attack-without-event", Severity::Warning),
            Self::MountWithEvent => ("mount-with-event", Severity::Warning),
            Self::AmmunitionNeverLoaded => ("ammunition-never-loaded", Severity::Warning),
            Self::AttackStretched => ("attack-stretched", Severity::Warning),
            Self::SlidingFeet => ("sliding-feet", Severity::Warning),
            Self::GraphWithoutRoot => ("graph-without-root", Severity::Error),
            Self::WireCycle => ("wire-cycle", Severity::Error),
            Self::PinMismatch => ("pin-mismatch", Severity::Error),
            Self::UndeclaredParameter => ("undeclared-parameter", Severity::Error),
            Self::MissingClip => ("missing-clip", Severity::Error),
            Self::PoseShared => ("pose-shared", Severity::Error),
            Self::NeedsHumanoid => ("needs-humanoid", Severity::Error),
            Self::ClosedEnter => ("closed-enter", Severity::Warning),
            Self::UnreachableState => ("unreachable-state", Severity::Warning),
            Self::ClosedExit => ("closed-exit", Severity::Warning),
            Self::UnwiredPin => ("unwired-pin", Severity::Warning),
            Self::EmptyNode => ("empty-node", Severity::Warning),
            Self::SamplesCoincide => ("samples-coincide", Severity::Warning),
            Self::FinishedOnLoop => ("finished-on-loop", Severity::Warning),
            Self::OneShotCutShort => ("one-shot-cut-short", Severity::Warning),
            Self::OpenLoop => ("open-loop", Severity::Warning),
            Self::HiddenTransition => ("hidden-transition", Severity::Warning),
            Self::AnyStateOpen => ("any-state-open", Severity::Warning),
            Self::AnyStateRevives => ("any-state-revives", Severity::Warning),
            Self::TriggerWithoutGate => ("trigger-without-gate", Severity::Warning),
            Self::TriggerShared => ("trigger-shared", Severity::Warning),
            Self::TriggerNotFlag => ("trigger-not-flag", Severity::Warning),
            Self::UnusedParameter => ("unused-parameter", Severity::Warning),
            Self::UnusedNode => ("unused-node", Severity::Warning),
            Self::UnknownBone => ("unknown-bone", Severity::Warning),
            Self::EmptyMask => ("empty-mask", Severity::Warning),
            Self::ClipMovesNothing => ("clip-moves-nothing", Severity::Warning),
            Self::BakeWarning => ("bake-warning", Severity::Warning),
        }
    }
}

/// One thing that [`Baker::check`](crate::Baker::check) found. It displays as its file, line and message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    rule: Rule,
    text: Warning,
    units: BTreeSet<String>,
}

impl Problem {
    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.rule.describe().1
    }

    /// The name of its kind, such as `sliding-feet`. Names never change, but more may be added.
    pub fn rule(&self) -> &'static str {
        self.rule.describe().0
    }

    /// The file at fault, or `None` if the fault lies in the baker's settings.
    pub fn file(&self) -> Option<&str> {
        self.text.file()
    }

    /// The line of that file, counted from 1, where one is known.
    pub fn line(&self) -> Option<u32> {
        self.text.line()
    }

    /// The cause and, where there is one, the cure.
    pub fn message(&self) -> &str {
        self.text.message()
    }

    /// The templates in which it was found, in order of name. There are none if it was found in the file alone.
    pub fn units(&self) -> impl ExactSizeIterator<Item = &str> {
        self.units.iter().map(String::as_str)
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

#[derive(Default)]
pub(crate) struct Findings {
    /// By the index of each clip that has not been judged yet.
    pub studies: BTreeMap<u32, Study>,
    /// By rule and subject.
    problems: BTreeMap<(Rule, String), Problem>,
}

impl Findings {
    pub fn add(&mut self, rule: Rule, fault: SourceError) {
        // Several meshes may miss one clip, which is still one line to mend.
        let message = if rule == Rule::ClipDoesNotFit { "" } else { &fault.message };
        self.about(rule, format!("{} {:?} {message}", fault.file, fault.place), fault);
    }

    /// One of the warnings that any bake gives.
    pub(super) fn add_warning(&mut self, warning: SourceError) {
        self.add(if is_marker_out_of_range(&warning) { Rule::MarkerOutOfRange } else { Rule::BakeWarning }, warning);
    }

    /// Of the faults with one rule and `subject`, the first stands for all, and lists their units.
    pub fn add_for_unit(&mut self, unit: &str, rule: Rule, subject: String, fault: SourceError) {
        self.about(rule, subject, fault).units.insert(unit.into());
    }

    fn about(&mut self, rule: Rule, subject: String, fault: SourceError) -> &mut Problem {
        let new = || Problem { rule, text: Warning::new(fault), units: BTreeSet::new() };
        self.problems.entry((rule, subject)).or_insert_with(new)
    }

    pub(super) fn has(&self, rule: Rule) -> bool {
        self.problems.keys().any(|&(own, _)| own == rule)
    }

    pub(super) fn into_problems(self) -> Vec<Problem> {
        let mut problems: Vec<Problem> = self.problems.into_values().collect();
        problems.sort_by(|a, b| (a.file(), a.line()).cmp(&(b.file(), b.line())));
        problems
    }
}
