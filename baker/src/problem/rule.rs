//! The kinds of problem, with the names that scripts know them by.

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
    SkinnedPropStill,
    HelperSetWithoutTree,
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

    pub(super) fn describe(self) -> (&'static str, Severity) {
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
            Self::SkinnedPropStill => ("skinned-prop-still", Severity::Warning),
            Self::HelperSetWithoutTree => ("helper-set-without-tree", Severity::Warning),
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
