//! The bones of a humanoid, and the names that rigs give them.

use crate::joint_name::Side;
use std::sync::LazyLock;

pub const SIDES: [(&str, Side); 2] = [("Left", Side::Left), ("Right", Side::Right)];
pub const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];
pub const KNUCKLES: [&str; 3] = ["Proximal", "Intermediate", "Distal"];

pub struct Bone {
    pub name: String,
    pub side: Option<Side>,
    /// The bone above it on a body that has them all.
    parent: String,
    pub is_required: bool,
    /// What a joint's name may be, apart from its side. The spine has none, since the hierarchy decides it.
    pub aliases: Vec<String>,
    /// Names that mean this bone in some rigs and another in others. They count if no joint has one of the aliases.
    pub fallbacks: Vec<&'static str>,
}

impl Bone {
    pub fn named(name: &str) -> Option<&'static Self> {
        BONES.iter().find(|bone| bone.name == name)
    }

    /// The bones above it, from its parent up to the hips.
    pub fn ancestors(&self) -> impl Iterator<Item = &'static Self> + use<> {
        std::iter::successors(Self::named(&self.parent), |above| Self::named(&above.parent))
    }
}

/// A bone's name, its parent, whether it is required, its aliases and its fallbacks. `%` is its own side.
type Row = (&'static str, &'static str, bool, &'static str, &'static str);

const CENTRE: [Row; 7] = [
    ("Hips", "", true, "hips pelvis hip", ""),
    ("Spine", "Hips", true, "", ""),
    ("Chest", "Spine", false, "", ""),
    ("UpperChest", "Chest", false, "", ""),
    ("Neck", "UpperChest", false, "", ""),
    ("Head", "Neck", true, "head", ""),
    ("Jaw", "Head", false, "jaw jawroot", ""),
];

const PAIRED: [Row; 9] = [
    ("Shoulder", "UpperChest", false, "clavicle collar collarbone scapula", "shoulder"),
    ("UpperArm", "%Shoulder", true, "upperarm uparm arm shldr shldrbend humerus", "shoulder"),
    ("LowerArm", "%UpperArm", true, "lowerarm lowarm forearm forearmbend elbow", ""),
    ("Hand", "%LowerArm", true, "hand wrist", ""),
    ("UpperLeg", "Hips", true, "upperleg upleg thigh thighbend femur", "hip leg"),
    ("LowerLeg", "%UpperLeg", true, "lowerleg lowleg calf shin knee tibia", "leg"),
    ("Foot", "%LowerLeg", true, "foot ankle", ""),
    ("Toes", "%Foot", false, "toes toe toebase ball toe0", "foot"),
    ("Eye", "Head", false, "eye faceeye", ""),
];

/// Each comes after the bones above it.
pub static BONES: LazyLock<Vec<Bone>> = LazyLock::new(|| {
    let bone = |prefix: &str, side, (name, parent, is_required, aliases, fallbacks): Row| Bone {
        name: format!("{prefix}{name}"),
        side,
        parent: parent.replace('%', prefix),
        is_required,
        aliases: aliases.split_whitespace().map(String::from).collect(),
        fallbacks: fallbacks.split_whitespace().collect(),
    };
    let mut bones = Vec::from(CENTRE.map(|row| bone("", None, row)));
    for (prefix, side) in SIDES {
        bones.extend(PAIRED.map(|row| bone(prefix, Some(side), row)));
        for (finger, own) in FINGERS.iter().enumerate() {
            let mut parent = format!("{prefix}Hand");
            for (knuckle, ending) in KNUCKLES.iter().enumerate() {
                let name = format!("{prefix}{own}{ending}");
                bones.push(Bone {
                    parent: std::mem::replace(&mut parent, name.clone()),
                    name,
                    side: Some(side),
                    is_required: false,
                    aliases: finger_aliases(finger, knuckle),
                    fallbacks: Vec::new(),
                });
            }
        }
    }
    bones
});

fn finger_aliases(finger: usize, knuckle: usize) -> Vec<String> {
    let (own, ending, k) = (FINGERS[finger].to_lowercase(), KNUCKLES[knuckle].to_lowercase(), knuckle + 1);
    let others = [("little", "pinky"), ("middle", "mid")].into_iter().filter(|(usual, _)| *usual == own);
    let words = [own.as_str()].into_iter().chain(others.map(|(_, other)| other));
    let spellings = words.flat_map(|word| {
        [
            format!("{word}{ending}"),
            format!("hand{word}{k}"),
            format!("{word}{k}"),
            format!("{word}0{k}"),
            format!("f{word}0{k}"),
            format!("{word}finger{k}"),
        ]
    });
    spellings.chain([format!("finger{finger}{}", ["", "1", "2"][knuckle])]).collect()
}
