//! The bones of a humanoid, and the names that rigs give them.

use crate::joint_name::Side;
use std::sync::LazyLock;

pub const SIDES: [(&str, Side); 2] = [("Left", Side::Left), ("Right", Side::Right)];
pub const FINGERS: [&str; 5] = ["Thumb", "Index", "Middle", "Ring", "Little"];
pub const KNUCKLES: [&str; 3] = ["Proximal", "Intermediate", "Distal"];

pub struct Bone {
    pub name: String,
    pub side: Option<Side>,
    /// What a joint's name must be, apart from its side. The spine has none, since the hierarchy decides it.
    pub aliases: Vec<String>,
    pub need: Need,
}

pub enum Need {
    Optional,
    /// With the required bone that it must lie below.
    Required(Option<String>),
}

/// A bone's name, its aliases, and the bone above it if it is required.
type Row = (&'static str, &'static str, Option<&'static str>);

const CENTRE: [Row; 7] = [
    ("Hips", "hips pelvis hip", Some("")),
    ("Spine", "", Some("Hips")),
    ("Chest", "", None),
    ("UpperChest", "", None),
    ("Neck", "", None),
    ("Head", "head", Some("Spine")),
    ("Jaw", "jaw", None),
];

const PAIRED: [Row; 9] = [
    ("Shoulder", "shoulder clavicle collar", None),
    ("UpperArm", "upperarm arm shldr", Some("Spine")),
    ("LowerArm", "lowerarm forearm elbow", Some("UpperArm")),
    ("Hand", "hand wrist", Some("LowerArm")),
    ("UpperLeg", "upperleg upleg thigh", Some("Hips")),
    ("LowerLeg", "lowerleg leg calf shin knee", Some("UpperLeg")),
    ("Foot", "foot ankle", Some("LowerLeg")),
    ("Toes", "toes toe toebase ball toe0", None),
    ("Eye", "eye", None),
];

pub static BONES: LazyLock<Vec<Bone>> = LazyLock::new(|| {
    let bone = |prefix: &str, side, (name, aliases, above): Row| {
        let central = |above: &str| CENTRE.iter().any(|(name, ..)| *name == above);
        let need = match above {
            None => Need::Optional,
            Some("") => Need::Required(None),
            Some(above) => Need::Required(Some(format!("{}{above}", if central(above) { "" } else { prefix }))),
        };
        let aliases = aliases.split_whitespace().map(String::from).collect();
        Bone { name: format!("{prefix}{name}"), side, aliases, need }
    };
    let mut bones = Vec::from(CENTRE.map(|row| bone("", None, row)));
    for (prefix, side) in SIDES {
        bones.extend(PAIRED.map(|row| bone(prefix, Some(side), row)));
        for (finger, name) in FINGERS.iter().enumerate() {
            bones.extend(KNUCKLES.iter().enumerate().map(|(knuckle, ending)| Bone {
                name: format!("{prefix}{name}{ending}"),
                side: Some(side),
                aliases: finger_aliases(finger, knuckle),
                need: Need::Optional,
            }));
        }
    }
    bones
});

fn finger_aliases(finger: usize, knuckle: usize) -> Vec<String> {
    let (own, ending, k) = (FINGERS[finger].to_lowercase(), KNUCKLES[knuckle].to_lowercase(), knuckle + 1);
    let words = [own.as_str()].into_iter().chain((own == "little").then_some("pinky"));
    let spellings = words.flat_map(|word| {
        [
            format!("{word}{ending}"),
            format!("hand{word}{k}"),
            format!("{word}{k}"),
            format!("{word}0{k}"),
            format!("f{word}0{k}"),
        ]
    });
    spellings.chain([format!("finger{finger}{}", ["", "1", "2"][knuckle])]).collect()
}
