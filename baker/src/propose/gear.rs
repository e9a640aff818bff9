//! Tells a character's body from the things of which it should show only one, such as the weapons in its hand.

use super::characters::Character;
use super::paths::{relative, stem};
use super::skeleton::Spot;
use super::takes::State;
use super::vocabulary::{Kind, Words, is_in};
use crate::joint_name::Side;
use crate::units::{Contents, ORIGIN};
use std::collections::HashSet;
use throng_formats::bank::NONE;

/// A mesh in a hand that has one of these words is the hand, or is worn on it.
const OF_THE_HAND: &str = "hand hands glove gloves gauntlet bracer wrist arm forearm palm fist ring cuff";
/// Meshes whose names differ only in these words are pieces of one thing.
const PIECES: &str = "blade hilt handle grip guard pommel haft shaft string scope magazine mag barrel trigger visor plume \
                      feather band strap front back side top base bangs";
/// A group's name, and the words that put a mesh into it.
const WORN: [(&str, &str); 3] =
    [("headgear", "helmet helm hat hood crown"), ("hair", "hair hairstyle"), ("beard", "beard facialhair")];
/// Some packs have all their characters in one file, with these words in their names.
const WHOLE_BODIES: &str = "character chr";

/// Something that can be shown or not: some meshes of the model, or another file.
#[derive(Clone, Default)]
pub struct Item {
    /// The name of its variant.
    pub name: String,
    pub words: Words,
    pub meshes: Vec<String>,
    /// A file as the unit file names it, and the point that it sits on.
    pub prop: Option<(String, String)>,
    /// The hand that holds it, and the place that strikes: its tip if that is known, or else the hand.
    pub held: Option<(Side, Spot)>,
    /// Why it is shown only when the game selects it, if that is so.
    pub reserved: Option<&'static str>,
}

impl Item {
    pub fn is_weapon(&self) -> bool {
        matches!(self.words.kind(), Some(Kind::Melee | Kind::Ranged))
    }

    fn is_in(&self, side: Side) -> bool {
        self.held.is_some_and(|(own, _)| own == side)
    }
}

/// Alternatives, of which one is shown.
pub struct Group {
    pub name: &'static str,
    /// What its items have in common.
    pub reason: String,
    pub items: Vec<Item>,
}

/// All that a character can show.
pub struct Outfit {
    /// The meshes that are always shown.
    pub body: Vec<String>,
    /// The files that are.
    pub props: Vec<Item>,
    pub groups: Vec<Group>,
    /// What its weapon hand can hold, whether that is a group or not.
    pub weapons: Vec<Item>,
}

/// The character's meshes and loose files, sorted by what holds them.
pub struct Inventory {
    body: Vec<String>,
    garments: Vec<Item>,
    worn: Vec<Group>,
    weapons: Vec<Item>,
    off_hand: Vec<Item>,
    /// The joints that each hand's items hang on.
    joints: [String; 2],
}

impl Inventory {
    pub fn of(character: &Character) -> Self {
        let (mut body, mut held, mut worn) = (Vec::new(), Vec::new(), Vec::<Group>::new());
        for (name, mesh) in &character.file.meshes {
            let (words, spots) = (Words::of(name), character.skeleton.spots(*mesh));
            let is_skinned = character.skeleton.tables.meshes[*mesh as usize].skin != NONE;
            let hold = hold(character, &words, &spots, is_skinned);
            let item = Item { name: name.clone(), words, meshes: vec![name.clone()], held: hold, ..Item::default() };
            match worn_group(character, &item.words, &spots, is_skinned) {
                // A unit file cannot name it.
                _ if name.trim().is_empty() => body.push(name.clone()),
                _ if hold.is_some() => add(&mut held, item),
                Some((name, reason)) => match worn.iter_mut().find(|group| group.name == name) {
                    Some(group) => add(&mut group.items, item),
                    None => worn.push(Group { name, reason: reason.into(), items: vec![item] }),
                },
                None => body.push(name.clone()),
            }
        }
        let own = held.clone();
        let has_own =
            |item: &Item| own.iter().any(|own| own.is_weapon() == item.is_weapon() && own.words.kind().is_some());
        held.extend(
            character
                .gear
                .iter()
                .filter_map(|file| loose(character, file))
                .map(|item| Item { reserved: has_own(&item).then_some("the model has its own"), ..item }),
        );

        let is_armed = |side: Side| held.iter().any(|item| item.is_in(side) && item.is_weapon());
        let main = if is_armed(Side::Left) && !is_armed(Side::Right) { Side::Left } else { Side::Right };
        // A bow is in the other hand than a sword, and is still not held together with one.
        let is_main = |item: &Item| item.is_in(main) && item.words.kind() != Some(Kind::Shield) || item.words.is_bow();
        let (weapons, off_hand): (Vec<_>, Vec<_>) = held.into_iter().partition(is_main);
        let joints = [&weapons, &off_hand].map(|items| {
            let mut joints = Vec::from_iter(items.iter().filter_map(|item| Some(item.held?.1.joint)));
            joints.sort_unstable();
            joints.dedup();
            Vec::from_iter(joints.into_iter().map(|joint| format!("`{}`", character.skeleton.joint_name(joint))))
                .join(" or ")
        });
        let garments = character.garments.iter().map(|file| as_prop(character, file, ORIGIN)).collect();
        Self { body, garments, worn, weapons, off_hand, joints }
    }

    /// The first weapon of a kind that may be drawn.
    pub fn weapon(&self, kind: Kind) -> Option<&Item> {
        self.weapons.iter().find(|item| item.words.kind() == Some(kind) && item.reserved.is_none())
    }

    /// Makes the groups of a unit that fights with a kind of weapon.
    pub fn outfit(mut self, kind: Kind) -> Outfit {
        let reserve_all_but = |items: &mut [Item], kind: Kind, reason: &'static str| {
            let is_wanted = |item: &Item| item.words.kind() == Some(kind);
            if items.iter().any(|item| is_wanted(item) && item.reserved.is_none()) {
                items
                    .iter_mut()
                    .filter(|item| !is_wanted(item))
                    .for_each(|item| _ = item.reserved.get_or_insert(reason));
            }
        };
        reserve_all_but(&mut self.weapons, kind, "its name does not suit the attack");
        reserve_all_but(&mut self.off_hand, Kind::Shield, "it is no shield");

        let [main, other] = self.joints;
        let mut groups = vec![
            Group { name: "weapon", reason: format!("they hang on {main}"), items: self.weapons },
            Group { name: "off_hand", reason: format!("they hang on {other}"), items: self.off_hand },
        ];
        groups.append(&mut self.worn);
        // A name counts in every group, and a variant that is named after a state is shown in it.
        let mut taken =
            HashSet::from_iter(State::ALL.iter().map(|state| state.name()).chain(["none"]).map(String::from));
        groups
            .iter_mut()
            .flat_map(|group| &mut group.items)
            .for_each(|item| item.name = new_name(&item.name, &mut taken));

        let weapons = groups[0].items.clone();
        if !groups[1].items.is_empty() {
            // Of the names that were drawn, the first in a group wins.
            let needs_both = |item: &&Item| {
                item.is_weapon() && (item.words.is_two_handed() || item.words.kind() == Some(Kind::Ranged))
            };
            let reserved = Some("this weapon leaves the hand empty");
            let empty = |item: &Item| Item { name: item.name.clone(), reserved, ..Item::default() };
            groups[1].items.splice(..0, weapons.iter().filter(needs_both).map(empty));
        }
        let (mut body, mut props) = (self.body, self.garments);
        groups.retain_mut(|group| {
            if !group.items.is_empty() && group.items.iter().all(|item| item.reserved.is_some()) {
                group.items.push(Item { name: "none".into(), ..Item::default() });
            }
            if let [only] = &group.items[..] {
                body.extend(only.meshes.iter().cloned());
                props.extend(only.prop.is_some().then(|| only.clone()));
            }
            group.items.len() > 1
        });
        Outfit { body, props, groups, weapons }
    }
}

/// The hand that holds a mesh, and the mesh's vertex that is furthest from its joint.
fn hold(character: &Character, words: &Words, spots: &[Spot], is_skinned: bool) -> Option<(Side, Spot)> {
    let skeleton = &character.skeleton;
    let tip = *spots.iter().max_by(|a, b| a.offset.length().total_cmp(&b.offset.length()))?;
    let is_gear = match words.kind() {
        Some(kind) => kind != Kind::Missile,
        None => !is_skinned && !words.has_any(OF_THE_HAND) && *words != Words::of(skeleton.joint_name(tip.joint)),
    };
    let side = skeleton.holder(tip.joint).filter(|_| is_gear)?;
    let mut joints = HashSet::<usize>::from_iter(spots.iter().map(|spot| spot.joint)).into_iter();
    joints.all(|joint| skeleton.holder(joint) == Some(side)).then_some((side, tip))
}

/// The group of a mesh that is not held, and why it is in that.
fn worn_group(
    character: &Character,
    words: &Words,
    spots: &[Spot],
    is_skinned: bool,
) -> Option<(&'static str, &'static str)> {
    let is_on = |side: Side| spots.iter().any(|spot| character.skeleton.holder(spot.joint) == Some(side));
    let has_a_head = || spots.iter().any(|spot| Words::of(character.skeleton.joint_name(spot.joint)).has_any("head"));
    if is_skinned && words.has_any(WHOLE_BODIES) && is_on(Side::Left) && is_on(Side::Right) && has_a_head() {
        return Some(("body", "each is a whole character"));
    }
    WORN.iter()
        .find(|(_, list)| words.has_any(list))
        .map(|&(group, _)| (group, "their names say that they are worn in one place"))
}

/// Adds an item, or joins it to the one that it is a piece of.
fn add(items: &mut Vec<Item>, item: Item) {
    let whole = |item: &Item| Vec::from_iter(item.words.iter().filter(|word| !is_in(PIECES, word)).map(String::from));
    let is_piece_of = |other: &&mut Item| {
        let is_one_hand = other.held.map(|(side, _)| side) == item.held.map(|(side, _)| side);
        is_one_hand && whole(other) == whole(&item) && (other.words.has_any(PIECES) || item.words.has_any(PIECES))
    };
    let Some(other) = items.iter_mut().find(is_piece_of) else { return items.push(item) };
    let name = whole(&item).join("_");
    if !name.is_empty() {
        other.name = name;
    }
    other.meshes.extend(item.meshes);
    other.held = [other.held, item.held]
        .into_iter()
        .flatten()
        .max_by(|a, b| a.1.offset.length().total_cmp(&b.1.offset.length()));
}

/// A file of a weapon or a shield, in the hand that usually holds one.
fn loose(character: &Character, file: &Contents) -> Option<Item> {
    let words = Words::of(stem(&file.name));
    let kind = words.kind().filter(|&kind| kind != Kind::Missile)?;
    let side = if kind == Kind::Shield || words.is_bow() { Side::Left } else { Side::Right };
    let (grip, hand) = character.skeleton.grip(side)?;
    // One that was exported with the skeleton is in the hand already.
    let at = if file.rig == character.file.rig { ORIGIN } else { grip };
    Some(Item { held: Some((side, hand)), ..as_prop(character, file, at) })
}

fn as_prop(character: &Character, file: &Contents, at: &str) -> Item {
    let (name, prop) = (stem(&file.name), (relative(&character.file.name, &file.name), at.into()));
    Item { name: name.into(), words: Words::of(name), prop: Some(prop), ..Item::default() }
}

/// A variant's name that is not yet `taken`: the letters and digits of `name` in lower case.
fn new_name(name: &str, taken: &mut HashSet<String>) -> String {
    let name = name.to_lowercase();
    let runs = Vec::from_iter(name.split(|letter: char| !letter.is_alphanumeric()).filter(|run| !run.is_empty()));
    let plain = if runs.is_empty() { "item".into() } else { runs.join("_") };
    let (mut name, mut number) = (plain.clone(), 1);
    while !taken.insert(name.clone()) {
        number += 1;
        name = format!("{plain}_{number}");
    }
    name
}
