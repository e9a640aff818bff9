//! The table of node types.

use super::{Easing, Value};

/// What a wire carries, a pin takes or a parameter holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    Number,
    Flag,
    Integer,
    Vector,
    Id,
    Target,
    Pose,
    Mask,
    /// Only of pins: it names a state machine, and does not play it.
    Machine,
}

impl Kind {
    /// The kinds that a parameter may have.
    pub const OF_PARAMETERS: [Self; 6] =
        [Self::Number, Self::Flag, Self::Integer, Self::Vector, Self::Id, Self::Target];

    /// As op lists spell it.
    pub fn name(self) -> &'static str {
        ["Number", "Flag", "Integer", "Vector", "Id", "Target", "Pose", "Mask", "Machine"][self as usize]
    }

    /// Whether a pin of this kind can read `output`. A Flag reads as 0 or 1, and a Number as an Integer loses its fraction.
    pub fn takes(self, output: Self) -> bool {
        self == output
            || matches!((self, output), (Self::Number | Self::Integer, Self::Number | Self::Integer | Self::Flag))
    }
}

/// A pin of a node type.
#[derive(Clone, Copy, Debug)]
pub struct PinType {
    /// Its name.
    pub name: &'static str,
    /// What it takes.
    pub kind: Kind,
    /// It may be left unwired.
    pub optional: bool,
}

/// A setting of a node type.
#[derive(Debug)]
pub struct SettingType {
    /// Its name.
    pub key: &'static str,
    /// Its value until one is set, which also gives its type.
    pub default: Value,
    /// For a [`Value::Choice`], what it may be.
    pub choices: &'static [&'static str],
    /// A wire to `setting:<key>` may drive it.
    pub drivable: bool,
}

/// A type of node.
#[derive(Debug)]
pub struct NodeType {
    /// Which it is.
    pub kind: NodeKind,
    /// As `add` names it, such as `motion.clip`.
    pub id: &'static str,
    /// None for a parameter, which gives its parameter's kind, and for a state's output, which feeds nothing.
    pub output: Option<Kind>,
    /// The pins that come first.
    pub pins: &'static [PinType],
    /// The pins that then repeat; empty if none do.
    pub group: &'static [PinType],
    /// Its settings.
    pub settings: &'static [SettingType],
    /// What it does, in a line.
    pub summary: &'static str,
}

impl NodeType {
    /// The pin at an index, which may lie in any repeat of the group.
    pub fn pin(&self, index: usize) -> Option<&'static PinType> {
        self.pins.get(index).or_else(|| self.group.get((index - self.pins.len()).checked_rem(self.group.len())?))
    }

    /// The place of a setting, whatever the key's letter case.
    pub fn setting(&self, key: &str) -> Option<usize> {
        self.settings.iter().position(|setting| setting.key.eq_ignore_ascii_case(key))
    }

    /// The id without `motion.`.
    pub fn short_id(&self) -> &'static str {
        &self.id["motion.".len()..]
    }
}

const fn pin(name: &'static str, kind: Kind) -> PinType {
    PinType { name, kind, optional: false }
}

const fn optional(name: &'static str, kind: Kind) -> PinType {
    PinType { name, kind, optional: true }
}

const fn setting(key: &'static str, default: Value) -> SettingType {
    SettingType { key, default, choices: &[], drivable: false }
}

const fn number(key: &'static str, default: f32) -> SettingType {
    setting(key, Value::Number(default))
}

const fn driven(key: &'static str, default: f32) -> SettingType {
    SettingType { key, default: Value::Number(default), choices: &[], drivable: true }
}

const fn flag(key: &'static str, default: bool) -> SettingType {
    setting(key, Value::Flag(default))
}

const fn text(key: &'static str) -> SettingType {
    setting(key, Value::Text(String::new()))
}

/// The first is the default.
const fn choice(key: &'static str, choices: &'static [&'static str]) -> SettingType {
    SettingType { key, default: Value::Choice(choices[0]), choices, drivable: false }
}

const POSE: PinType = pin("Pose", Pose);
const POSES: PinType = pin("Poses", Pose);
const WEIGHT: PinType = optional("Weight", Number);
const MACHINE: PinType = optional("State Machine", Machine);
const SEED: SettingType = setting("Seed", Value::Integer(0));
const EASING: SettingType =
    SettingType { key: "Easing", default: Value::Choice("EaseInOut"), choices: &Easing::NAMES, drivable: false };

macro_rules! types {
    ($($kind:ident $id:literal -> $output:expr, $pins:expr, $group:expr, $settings:expr, $summary:literal;)*) => {
        /// Which type a node has.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum NodeKind {
            $(#[doc = $summary] $kind,)*
        }

        /// Every node type, in the order of [`NodeKind`].
        pub static TYPES: &[NodeType] = &[$(NodeType {
            kind: NodeKind::$kind,
            id: concat!("motion.", $id),
            output: $output,
            pins: &$pins,
            group: &$group,
            settings: &$settings,
            summary: $summary,
        },)*];
    };
}

use Kind::{Flag, Integer, Machine, Mask, Number, Pose, Target, Vector};

types! {
    StateMachine "stateMachine" -> Some(Pose), [], [], [], "Plays one of its states, and fades between them.";
    StateOutput "stateOutput" -> None, [POSE, optional("Enter", Flag), optional("Exit", Flag)], [], [],
        "A state's pose and gates. The `state` op makes it, with Enter closed and Exit open.";
    Clip "clip" -> Some(Pose), [optional("Reverse", Flag), optional("Restart", Flag)], [],
        [text("Clip"), choice("Looping", &["FromClip", "Loop", "Once"]), number("Speed", 1.0), number("Start", 0.0),
            flag("Random Start", false), SEED],
        "Plays a clip from the phase Start, and again whenever Restart turns true.";
    AnimationPose "animationPose" -> Some(Pose), [pin("Time", Number)], [], [text("Clip")],
        "Holds a clip at the phase Time.";
    ReferencePose "referencePose" -> Some(Pose), [], [], [], "The rest pose.";
    ZeroPose "zeroPose" -> Some(Pose), [], [], [], "The additive pose that adds nothing.";
    Passthrough "passthrough" -> Some(Pose), [POSE], [], [], "Its input, unchanged.";
    Blend1d "blend1d" -> Some(Pose), [pin("Parameter", Number)], [POSES], [flag("Loop", true)],
        "Blends the two poses whose pins' values lie on either side of Parameter, in step.";
    VelocityBlend "velocityBlend" -> Some(Pose), [pin("Speed", Number)], [POSES], [flag("Loop", true)],
        "Blends the two clips whose own ground speeds lie on either side of Speed, in step.";
    Blend2d "blend2d" -> Some(Pose), [pin("X", Number), pin("Y", Number)], [POSES], [flag("Loop", true)],
        "Blends the three poses whose pins' positions surround X and Y, in step.";
    WeightedBlend "weightedBlend" -> Some(Pose), [], [POSE, WEIGHT], [],
        "Blends poses in proportion to their weights, each on its own clock.";
    Crossfade "crossfade" -> Some(Pose), [pin("Off", Pose), pin("On", Pose), pin("Active", Number)], [],
        [number("Seconds", 0.2), EASING],
        "Eases between Off and On as Active changes.";
    LayerBlend "layerBlend" -> Some(Pose), [pin("Base", Pose)], [pin("Layer", Pose), WEIGHT, optional("Mask", Mask)],
        [flag("BaseRootMotionOnly", true)],
        "Lays poses over Base in order. A Layer pin's flag makes it additive, and a layer of no weight pauses.";
    Layer "layer" -> Some(Pose), [pin("Base", Pose), pin("Layer", Pose), WEIGHT, optional("Mask", Mask)], [],
        [number("Weight", 1.0), flag("Additive", false)],
        "Lays one pose over Base.";
    MakeAdditive "makeAdditive" -> Some(Pose), [POSE, pin("Reference", Pose)], [], [],
        "How Pose differs from Reference, for an additive layer.";
    SpeedScale "speedScale" -> Some(Pose), [POSE, optional("Speed", Number)], [], [number("Speed", 1.0)],
        "Runs all that feeds it faster or slower.";
    StrideWarp "strideWarp" -> Some(Pose), [POSE, pin("Speed", Number)], [],
        [driven("NaturalSpeed", 0.0), driven("MinScale", 0.5), driven("MaxScale", 2.0)],
        "Plays its input at the rate that covers the ground at Speed. A NaturalSpeed of 0 is measured.";
    Selector "selector" -> Some(Pose), [pin("Index", Integer)], [POSES], [],
        "Plays only the pose at Index, and cuts when that changes.";
    ConditionSelector "conditionSelector" -> Some(Pose), [], [POSE, optional("Condition", Flag)], [],
        "Plays only the first pose whose condition is true or unwired, or else the last.";
    RandomSelector "randomSelector" -> Some(Pose), [], [POSES], [SEED],
        "Draws a pose whenever it starts, with the pins' values as the odds.";
    RootMotionFilter "rootMotionFilter" -> Some(Pose), [POSE], [],
        [choice("Keep", &["All", "Horizontal", "Rotation", "None"]), driven("Travel Scale", 1.0),
            driven("Turn Scale", 1.0), driven("Max Speed", 0.0), driven("Max Turn", 0.0)],
        "Filters, scales and caps root motion. Caps are in metres and degrees a second, and 0 is none.";
    TwoBoneIk "twoBoneIK" -> Some(Pose), [POSE, pin("Target", Target), WEIGHT], [],
        [text("Upper"), text("Mid"), text("End"), number("Weight", 1.0)],
        "Bends a limb so that its end reaches Target.";
    LookAt "lookAt" -> Some(Pose), [POSE, pin("Target", Target)], [],
        [driven("Clamp", 0.3), driven("Body", 0.4), driven("Head", 1.0), driven("Eyes", 1.0), driven("Weight", 1.0)],
        "Turns the spine, head and eyes to Target.";
    FootGrounding "footGrounding" -> Some(Pose),
        [POSE, optional("Left Y", Number), optional("Right Y", Number), WEIGHT, optional("Left Normal", Vector),
            optional("Right Normal", Vector)], [],
        [flag("Find Ground", true), number("Max Step Up", 0.5), number("Max Step Down", 0.5), flag("Adjust Hips", true),
            number("Foot Smoothing", 0.04), number("Hips Smoothing", 0.08), number("Max Foot Angle", 45.0),
            number("Foot Lift Height", 0.1)],
        "Plants a humanoid's feet on uneven ground.";
    Ragdoll "ragdoll" -> Some(Pose), [POSE, optional("Active", Number)], [],
        [number("Active", 1.0), driven("Muscle Strength", 1.0), driven("Pin Strength", 0.5),
            choice("Pinning", &["All", "Hips"]), driven("Blend", 1.0), number("Total Mass", 70.0),
            flag("Hands and Feet", false)],
        "Hands a humanoid's pose to the game's physics, and blends in what comes back.";
    Parameter "parameter" -> None, [], [], [text("Name")], "A parameter's value.";
    ConstFloat "constFloat" -> Some(Number), [], [], [number("Value", 0.0)], "A fixed Number.";
    ConstInt "constInt" -> Some(Integer), [], [], [setting("Value", Value::Integer(0))], "A fixed Integer.";
    ConstBool "constBool" -> Some(Flag), [], [], [flag("Value", false)], "A fixed Flag.";
    ConstVector "constVector" -> Some(Vector), [], [], [setting("Value", Value::Vector([0.0; 3]))], "A fixed Vector.";
    FloatCompare "floatCompare" -> Some(Flag), [pin("A", Number), pin("B", Number)], [],
        [choice("Op", &["Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Equal", "NotEqual"])],
        "Compares A with B. Numbers within 0.0001 are equal.";
    Logic "logic" -> Some(Flag), [pin("A", Flag), pin("B", Flag)], [], [choice("Op", &["And", "Or", "Not"])],
        "A and B, A or B, or not A.";
    FloatMath "floatMath" -> Some(Number), [pin("A", Number), pin("B", Number)], [],
        [choice("Op", &["Add", "Subtract", "Multiply", "Divide", "Min", "Max", "Absolute", "Negate"])],
        "Arithmetic on A and B. Dividing by 0 gives 0.";
    FloatRange "floatRange" -> Some(Flag), [pin("Value", Number)], [],
        [number("Min", 0.0), number("Max", 1.0), flag("Inclusive", true)],
        "Whether Value lies between Min and Max.";
    FloatRemap "floatRemap" -> Some(Number), [pin("Value", Number)], [],
        [number("InMin", 0.0), number("InMax", 1.0), number("OutMin", 0.0), number("OutMax", 1.0), flag("Clamp", false)],
        "Carries Value from one range to another.";
    FloatEase "floatEase" -> Some(Number), [pin("Value", Number)], [],
        [number("Seconds", 0.2), EASING, flag("UseStartValue", false), number("StartValue", 0.0)],
        "Follows each change of Value over Seconds.";
    StateFinished "stateFinished" -> Some(Flag), [MACHINE], [],
        [choice("By", &["Progress", "Seconds"]), number("Threshold", 0.99), number("Seconds", 1.0)],
        "Whether the machine's current state has reached the phase Threshold, or has lasted Seconds.";
    StateQuery "stateQuery" -> Some(Number), [MACHINE], [], [choice("Query", &["NormalizedTime", "TimeInState"])],
        "The phase of the machine's current state, or how long it has lasted.";
    BoneMask "boneMask" -> Some(Mask), [], [], [text("Bones"), number("Rest Weight", 0.0)],
        "Weights for bones and all below them, written as `Spine:1,LeftArm:0.5`.";
}

impl NodeKind {
    /// Its entry in the table.
    pub fn node_type(self) -> &'static NodeType {
        &TYPES[self as usize]
    }
}

/// Prowl's other types, without `motion.` and with spaces between them.
pub const UNSUPPORTED: &str = "aimConstraint cachedValue channelLayer characterMotion constId copyConstraint curve \
    drivenChannel externalGraphSlot externalPose floatAngle floatSpring footEvent footLock graphOutput iKRig \
    idComparison idEvent idToFloat inertialBlend maskAsset maskBlend maskSelector mirror muscleLayer noise \
    orientationWarp pickNumber poseChannel poseSmoothing poseSnapshot sequence springBones subGraph targetInfo \
    targetOffset targetWarp timer transitionEvent turnWarp twistDistribution vectorCreate vectorInfo vectorNegate \
    virtualParameter";
