//! What a call can refuse, and why.

use std::fmt;

/// The result of a call that can be refused. A refused call changes nothing.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The sort of fault, for code to act on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A file could not be read.
    Io,
    /// The bytes are not a bank, or are a truncated or damaged one.
    BadBank,
    /// The bank needs a newer Throng.
    NewerBank,
    /// The bank has nothing of that name.
    UnknownName,
    /// The bank has several things of that name.
    AmbiguousName,
    /// The handle comes from another bank, or the crowd has no such mask.
    ForeignHandle,
    /// The actor was despawned.
    StaleActor,
    /// The clip or mask was made for another rig.
    WrongRig,
    /// The call is for another sort of actor, such as a unit's for a plain actor.
    WrongController,
    /// A number is not finite or is out of range, or arguments do not go together.
    BadArgument,
    /// The buffer cannot hold the output.
    ShortBuffer,
    /// The time lies outside the span, or the actor does not exist at that time.
    OutsideSpan,
    /// This CPU cannot run that back end.
    UnavailableBackend,
    /// The bytes are not a snapshot, or are a truncated or damaged one.
    BadSnapshot,
    /// The snapshot needs a newer Throng.
    NewerSnapshot,
    /// The actor has no anim tree.
    NoTree,
    /// The node is another tree's.
    WrongTree,
    /// The node that was given as the top is not above the other.
    NotAnAncestor,
    /// The node is a plain group, which has no clock.
    NoClock,
    /// The flagged group has no leaf with a weight to report.
    NoWeightedLeaf,
    /// The node is a group.
    NotALeaf,
    /// Another tree is held by its users.
    TreeInUse,
    /// The tree was released more often than it was acquired.
    NotAcquired,
    /// A controller's nodes have not been set.
    NotConfigured,
    /// The actor would hold state for more nodes than it can.
    TooManyLiveNodes,
    /// A wounded soldier has no way to another pose.
    WoundedPose,
    /// There is no way from or to that pose.
    BadPose,
    /// Another actor has claimed the place.
    PlaceTaken,
    /// A soldier's way to a pose was interrupted.
    Interrupted,
    /// An actor's driver is one of the game's, which has not been added to this crowd since it was restored.
    MissingDriver,
}

/// A refused call. Its text names the cause and, where there is one, the cure.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self(Box::new((kind, message.to_string())))
    }

    #[cold]
    pub(crate) fn argument(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::BadArgument, message)
    }

    /// The sort of fault.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

impl std::error::Error for Error {}
