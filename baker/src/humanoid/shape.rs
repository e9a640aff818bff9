//! Finds a humanoid's bones from its rest pose alone, which must stand upright.
//!
//! Two chains with bones of the same lengths are a pair of limbs. The pair that reaches lowest is the legs, and the
//! pair above those that is built like arms is the arms. The head is at the top of what is left.

use super::bones::Bone;
use super::{bone_map::Humanoid, candidates::Candidates};
use crate::anatomy::{Anatomy, span};
use crate::joint_name::Side;
use glam::DVec3;
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::source::scene::{Handedness, UpAxis};

/// A bone and its twin may differ by this share of their length.
const UNLIKE: f64 = 0.1;
/// Lengths below this share of the body's height count as nothing.
const SLIGHT: f64 = 0.02;
/// The two long bones of a limb are together at least this share of the body's height.
const SHORTEST_LIMB: f64 = 0.12;
/// One of those bones may be so many times as long as the other.
const UNEVEN: f64 = 2.5;
/// The same if either has a twist joint. A whole straight arm looks like one such bone, beside its collar bone.
const UNEVEN_WITH_TWISTS: f64 = 1.5;
/// A twist joint lies within this share of a bone's length of its middle.
const TWIST_OFFSET: f64 = 0.1;
/// The cosine of the most that a back may lean. A quadruped's leans further.
const UPRIGHT: f64 = 0.7;
/// The shares of the body's height that the two long bones of an arm make up. Wings are longer, and ears shorter.
const ARM_LENGTHS: std::ops::Range<f64> = 0.2..0.55;

/// A joint and its twin on the other side.
type Twins = [usize; 2];

/// A pair of arms or legs.
struct Limbs {
    /// From where they leave the trunk to their tips.
    chain: Vec<Twins>,
    /// The places in the chain of the upper bone, the lower bone, and the hand or foot.
    bones: [usize; 3],
    length: f64,
}

impl Limbs {
    fn upper(&self) -> Twins {
        self.chain[self.bones[0]]
    }

    fn end(&self) -> Twins {
        self.chain[self.bones[2]]
    }
}

struct Shape<'a> {
    candidates: &'a Candidates<'a>,
    /// The candidates that are of the body.
    joints: BTreeSet<usize>,
    /// Those that hang from each of them, or from none.
    children: BTreeMap<Option<usize>, Vec<usize>>,
    /// For each node, whether it moves any skin. Without a skin, all count as if they did.
    has_skin: Vec<bool>,
    height: f64,
}

/// The hips, neck, head and limbs, or `None` if it is not built like a human. `named` is what the names and the settings
/// give. The error says which limbs could each be the arms.
pub(super) fn find(candidates: &Candidates, named: &Humanoid) -> Result<Option<Humanoid>, String> {
    let shape = Shape::of(candidates);
    let up = candidates.scene.space.up.direction();
    let pairs = shape.pairs_of_limbs();
    let lowest = pairs.iter().min_by(|a, b| shape.middle(a.end()).dot(up).total_cmp(&shape.middle(b.end()).dot(up)));
    let Some(legs) = lowest else { return Ok(None) };
    let is_above_the_legs = |limbs: &&Limbs| {
        let back = shape.middle(limbs.upper()) - shape.middle(legs.upper());
        back.dot(up) > (UPRIGHT * back.length()).max(SHORTEST_LIMB / 2.0 * shape.height)
    };
    let arms = shape.arms(pairs.iter().filter(is_above_the_legs).collect(), named)?;
    Ok(arms.and_then(|arms| body(&shape, arms, legs)))
}

fn body(shape: &Shape, arms: &Limbs, legs: &Limbs) -> Option<Humanoid> {
    let mut found = Humanoid::default();
    let (neck, head) = shape.neck_and_head(arms)?;
    found.0.extend([("Hips", shape.hips(legs, head)?), ("Head", head)]);
    found.set("Neck", neck);
    let left = shape.left(legs);
    let shoulders = arms.bones[0].checked_sub(1).map(|at| arms.chain[at]);
    let toes = legs.chain.get(legs.bones[2] + 1).copied();
    for (limbs, names, extra) in [
        (arms, ["UpperArm", "LowerArm", "Hand", "Shoulder"], shoulders),
        (legs, ["UpperLeg", "LowerLeg", "Foot", "Toes"], toes),
    ] {
        let sides = if shape.across(limbs.upper()).dot(left) > 0.0 { ["Left", "Right"] } else { ["Right", "Left"] };
        for (name, twins) in names.into_iter().zip(limbs.bones.map(|at| limbs.chain[at]).into_iter().chain(extra)) {
            for (side, node) in sides.into_iter().zip(twins) {
                found.0.insert(&Bone::named(&format!("{side}{name}"))?.name, node);
            }
        }
    }
    Some(found)
}

impl<'a> Shape<'a> {
    fn of(candidates: &'a Candidates) -> Self {
        let (scene, anatomy) = (candidates.scene, Anatomy::of(candidates.scene, None));
        let (jointed, is_bare) = (anatomy.jointed(scene), !scene.has_skinned_mesh());
        let has_skin = Vec::from_iter(anatomy.loads.iter().map(|&load| is_bare || load > 0.0));
        // Control joints may repeat each limb. They move no skin, and hang from nothing that does.
        let is_of_the_body = |&node: &usize| has_skin[node] || jointed[node] || anatomy.hips == Some(node);
        let joints = BTreeSet::from_iter(candidates.joints.iter().map(|&(node, _)| node).filter(is_of_the_body));
        let mut children = BTreeMap::<_, Vec<_>>::new();
        for &node in &joints {
            children.entry(scene.ancestors(node).find(|above| joints.contains(above))).or_default().push(node);
        }
        let height = span(joints.iter().map(|&node| candidates.height(node)));
        Self { candidates, joints, children, has_skin, height }
    }

    fn children(&self, node: usize) -> &[usize] {
        self.children.get(&Some(node)).map_or(&[], Vec::as_slice)
    }

    fn distance(&self, from: usize, to: usize) -> f64 {
        self.candidates.places[from].distance(self.candidates.places[to])
    }

    fn middle(&self, [one, other]: Twins) -> DVec3 {
        self.candidates.places[one].midpoint(self.candidates.places[other])
    }

    /// From the second of two twins to the first.
    fn across(&self, [one, other]: Twins) -> DVec3 {
        self.candidates.places[one] - self.candidates.places[other]
    }

    fn are_side_by_side(&self, twins: Twins) -> bool {
        let (across, up) = (self.across(twins), self.candidates.scene.space.up.direction());
        across.length() > (SLIGHT * self.height).max(2.0 * across.dot(up).abs())
    }

    fn pairs_of_limbs(&self) -> Vec<Limbs> {
        let siblings = self.children.values().flat_map(|all| {
            all.iter().enumerate().flat_map(move |(at, &one)| all[at + 1..].iter().map(move |&other| [one, other]))
        });
        siblings.filter_map(|tops| self.limbs(self.longest_chain(tops).1)).collect()
    }

    /// The longest way down from two joints along which their bones are alike, and its length.
    fn longest_chain(&self, [one, other]: Twins) -> (f64, Vec<Twins>) {
        let mut longest = (0.0, Vec::new());
        for &child in self.children(one) {
            for &twin in self.children(other) {
                let bone = self.distance(one, child);
                if (bone - self.distance(other, twin)).abs() <= UNLIKE * bone.max(SLIGHT * self.height) {
                    let (length, chain) = self.longest_chain([child, twin]);
                    if bone + length > longest.0 {
                        longest = (bone + length, chain);
                    }
                }
            }
        }
        longest.1.insert(0, [one, other]);
        longest
    }

    /// Picks the two long bones of a chain: the neighbours that are longest while they are much alike.
    fn limbs(&self, chain: Vec<Twins>) -> Option<Limbs> {
        // A bone goes to the next joint, or past a twist joint that lies half way.
        let bone = |from: usize, to: usize| {
            let ends = [chain[from][0], chain.get(to)?[0]];
            let length = self.distance(ends[0], ends[1]);
            let off_centre = self.middle(ends).distance(self.candidates.places[chain[from + 1][0]]);
            (to == from + 1 || off_centre <= TWIST_OFFSET * length).then_some(length)
        };
        let spans = [[1, 2], [1, 3], [2, 3], [2, 4]];
        let choices = (0..chain.len()).flat_map(|upper| spans.map(|[lower, end]| [upper, upper + lower, upper + end]));
        let measured = choices.filter_map(|bones @ [upper, lower, end]| {
            let lengths = [bone(upper, lower)?, bone(lower, end)?];
            let most = if end == upper + 2 { UNEVEN } else { UNEVEN_WITH_TWISTS };
            let is_balanced = lengths[0] < most * lengths[1] && lengths[1] < most * lengths[0];
            (is_balanced && self.are_side_by_side(chain[upper])).then_some((bones, lengths[0] + lengths[1]))
        });
        let (bones, length) = measured.max_by(|a, b| a.1.total_cmp(&b.1))?;
        (length > SHORTEST_LIMB * self.height).then_some(Limbs { chain, bones, length })
    }

    /// Picks the arms from the pairs above the legs, which may include wings, a cape or plaits.
    fn arms<'b>(&self, mut pairs: Vec<&'b Limbs>, named: &Humanoid) -> Result<Option<&'b Limbs>, String> {
        let bones = ["LeftUpperArm", "LeftLowerArm", "LeftHand", "RightUpperArm", "RightLowerArm", "RightHand"];
        let given = Vec::from_iter(bones.into_iter().filter_map(|bone| named.get(bone)));
        let is_named = |limbs: &Limbs| limbs.chain.as_flattened().iter().any(|node| given.contains(node));
        let is_of_arms_length = |limbs: &Limbs| ARM_LENGTHS.contains(&(limbs.length / self.height));
        let has_fingers = |limbs: &Limbs| self.children(limbs.end()[0]).len() > 2;
        let signs: [&dyn Fn(&Limbs) -> bool; 3] = [&is_named, &is_of_arms_length, &has_fingers];
        for sign in signs {
            if pairs.iter().any(|limbs| sign(limbs)) {
                pairs.retain(|limbs| sign(limbs));
            }
        }
        let Some(longest) = pairs.iter().copied().max_by(|a, b| a.length.total_cmp(&b.length)) else { return Ok(None) };
        // Control joints may repeat an arm in the same place.
        let is_elsewhere = |limbs: &&&Limbs| {
            longest.end().iter().all(|&hand| self.distance(hand, limbs.end()[0]) > SLIGHT * self.height)
        };
        match pairs.iter().find(is_elsewhere).filter(|_| given.len() < bones.len()) {
            Some(rival) => {
                let [one, other] = [longest, *rival].map(|limbs| &self.candidates.scene.nodes[limbs.upper()[0]].name);
                Err(format!("either `{one}` or `{other}` could be an upper arm"))
            }
            None => Ok(Some(longest)),
        }
    }

    fn neck_and_head(&self, arms: &Limbs) -> Option<(Option<usize>, usize)> {
        let Candidates { scene, places, .. } = self.candidates;
        let (centre, across) = (self.middle(arms.upper()), self.across(arms.upper()));
        let is_above_the_arms = |node: usize| {
            let offset = places[node] - centre;
            offset.dot(scene.space.up.direction()) > 0.0
                && offset.dot(across).abs() < 0.25 * across.length_squared()
                && self.joints.contains(&node)
                && arms.chain[0].iter().all(|&top| !self.candidates.scene.is_below(top, node) && top != node)
        };
        // A face's joints may hang loose, and reach higher than the head's.
        let is_on_the_back = |node| scene.ancestors(node).any(|at| self.joints.contains(&at) && !is_above_the_arms(at));
        let rank = |node: usize| (is_on_the_back(node), self.has_skin[node], self.candidates.height(node));
        let above = self.joints.iter().copied().filter(|&node| is_above_the_arms(node));
        let top = above.reduce(|best, node| if rank(node) > rank(best) { node } else { best })?;
        let mut chain = Vec::from_iter(scene.line(top).filter(|&node| is_above_the_arms(node)));
        // A joint that only marks the crown is further from the head than the head is from the neck.
        if let [crown, head, neck, ..] = chain[..]
            && self.distance(crown, head) > self.distance(head, neck)
        {
            chain.remove(0);
        }
        chain.reverse();
        // Eyes, a jaw and hair branch off the head.
        let head = chain.iter().position(|&node| self.children(node).len() > 1).unwrap_or(chain.len() - 1);
        Some(((head > 0).then_some(chain[0]), chain[head]))
    }

    /// Where the legs meet the back or, if they hang from elsewhere, the joint of the back that is nearest to them.
    fn hips(&self, legs: &Limbs, head: usize) -> Option<usize> {
        let candidates = self.candidates;
        let back = || candidates.scene.ancestors(head).filter(|node| self.joints.contains(node));
        let knees = candidates.height(legs.chain[legs.bones[1]][0]);
        let fork =
            back().find(|&node| candidates.scene.is_below(legs.upper()[0], node) && candidates.height(node) > knees);
        let distance = |node: usize| candidates.places[node].distance(self.middle(legs.upper()));
        fork.or_else(|| back().min_by(|&a, &b| distance(a).total_cmp(&distance(b))))
    }

    /// A direction to the body's left: as the legs are named, or else as the toes point, or else as files usually face.
    fn left(&self, legs: &Limbs) -> DVec3 {
        let (space, across) = (self.candidates.scene.space, self.across(legs.upper()));
        match legs.upper().map(|node| self.candidates.name(node).and_then(|name| name.side)) {
            [Some(Side::Left), Some(Side::Right)] => return across,
            [Some(Side::Right), Some(Side::Left)] => return -across,
            _ => {}
        }
        let up = space.up.direction();
        let toes =
            legs.chain.last().map(|&tips| (self.middle(tips) - self.middle(legs.end())).reject_from_normalized(up));
        let usual = if space.up == UpAxis::Y { DVec3::Z } else { DVec3::NEG_Y };
        let forward = toes.filter(|toes| toes.length() > SLIGHT * self.height).unwrap_or(usual);
        if space.handedness == Handedness::Right { up.cross(forward) } else { forward.cross(up) }
    }
}
