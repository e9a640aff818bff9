//! Draws the armies up: files along Z, facing each other along X, with those who shoot at the back.

use super::{Setup, Soldier};
use std::time::Duration;
use throng::ultraviolet::Vec2;
use throng::{Attack, Bank, Crowd, DriverId, Events, Name, Result, Spawn, UnitId};

/// Soldiers in a file.
const RANKS: usize = 5;
/// Of those, how many fight hand to hand, if the bank has both sorts.
const FRONT_RANKS: usize = 3;
/// From one file to the next, and from one line of battle to the next, in soldiers' heights.
const FILE_SPACING: f32 = 1.2;
const LINE_SPACING: f32 = 16.0;

/// How the files are laid out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shape {
    /// In one line of battle.
    Line,
    /// In as many lines, each with a fight of its own, as make the field square.
    Square,
}

/// What the soldiers of one template have in common.
#[derive(Clone, Copy, Debug)]
pub(super) struct Troop {
    unit: UnitId,
    pub walk_speed: f32,
    pub run_speed: f32,
    pub attack: Option<(Name, Attack)>,
    pub shoots: bool,
}

/// What does not change during a battle.
pub(super) struct Field {
    pub troops: Vec<Troop>,
    /// The height of a usual soldier.
    pub height: f32,
    /// How many files each army has in a line of battle. Soldier `i` is in file `i / (2 × RANKS)` and army `i % 2`.
    pub files: usize,
}

impl Field {
    /// The places, among `count` soldiers, of both armies' soldiers within so many files of soldier `index`.
    pub fn neighbours(&self, index: usize, files: usize, count: usize) -> std::ops::Range<usize> {
        let file = index / (2 * RANKS);
        let line = file - file % self.files;
        let [first, end] = [file.saturating_sub(files).max(line), (file + files + 1).min(line + self.files)];
        first * 2 * RANKS..(end * 2 * RANKS).min(count)
    }
}

fn troops(bank: &Bank, picked: &dyn Fn(&str) -> bool) -> Vec<Troop> {
    let troop = |unit: throng::UnitInfo| {
        let attack = |state| unit.attacks().find(|&(name, _)| bank.text(name) == Ok(state));
        let (ranged, melee) = (attack("attack_ranged"), attack("attack_melee"));
        // A template may ask for times that no attack can have; such a unit stays out of the fight.
        let attack = ranged.or(melee).filter(|(_, attack)| attack.repeat() >= Duration::from_millis(1));
        let [walk_speed, run_speed] = [unit.walk_speed(), unit.run_speed()].map(|speed| speed.clamp(0.0, 1000.0));
        Troop { unit: unit.id(), walk_speed, run_speed, attack, shoots: ranged.is_some() }
    };
    let all: Vec<Troop> = bank.units().filter(|unit| picked(unit.name())).map(troop).collect();
    let lively: Vec<Troop> =
        all.iter().copied().filter(|troop| troop.walk_speed > 0.0 || troop.attack.is_some()).collect();
    if lively.is_empty() { all } else { lively }
}

/// The lower quartile of the troops' heights, since spears, mounts and engines only ever add to a man's.
fn soldier_height(bank: &Bank, troops: &[Troop]) -> Result<f32> {
    let mut parade = Crowd::new(bank.clone());
    let actors: Vec<_> = troops
        .iter()
        .map(|troop| parade.spawn(Spawn::from(troop.unit).driver(DriverId::States)))
        .collect::<Result<_>>()?;
    parade.advance(Duration::ZERO, &mut Events::new())?;
    let mut heights = Vec::new();
    for actor in actors {
        let root = parade.span().models(actor, parade.now())?.next().and_then(|root| root.mesh);
        let clip = parade.span().layers(actor, parade.now())?.find(|layer| layer.model == 0);
        heights.extend(match (root, clip) {
            (Some(_), Some(layer)) => Some(bank.clip_info(layer.clip)?.bounds().max().y),
            (Some(_), None) => Some(parade.span().bounds(actor)?.max().y),
            (None, _) => None,
        });
    }
    heights.sort_by(f32::total_cmp);
    Ok(heights.get(heights.len() / 4).map_or(1.0, |height| height.clamp(0.001, 1000.0)))
}

pub(super) fn muster(
    crowd: &mut Crowd,
    (setup, shape): (Setup, Shape),
    picked: &dyn Fn(&str) -> bool,
) -> Result<(Field, Vec<Soldier>)> {
    let troops = troops(crowd.bank(), picked);
    let all_files = setup.soldiers.div_ceil(2 * RANKS);
    let lines = if shape == Shape::Line { 1.0 } else { (all_files as f32 * FILE_SPACING / LINE_SPACING).sqrt().ceil() };
    let files = all_files.div_ceil(lines.max(1.0) as usize);
    let field = Field { height: soldier_height(crowd.bank(), &troops)?, files, troops };
    let sort = |shoots: bool| {
        (0..field.troops.len()).filter(|&troop| field.troops[troop].shoots == shoots).collect::<Vec<_>>()
    };
    let (front, back) = (sort(false), sort(true));
    let mut soldiers = Vec::with_capacity(setup.soldiers);
    for index in 0..setup.soldiers {
        let seed = xxhash_rust::xxh3::xxh3_64_with_seed(&(index as u64).to_le_bytes(), setup.seed);
        let fraction = |byte: usize| f32::from(seed.to_le_bytes()[byte]) / 255.0;
        let (army, rank, file) = (index % 2, index / 2 % RANKS, index / (2 * RANKS));
        let sort = if back.is_empty() || rank < FRONT_RANKS && !front.is_empty() { &front } else { &back };
        let Some(&troop) = sort.get((seed >> 32) as usize % sort.len().max(1)) else { break };
        let forwards = if army == 0 { 1.0 } else { -1.0 };
        let behind = 3.4 + 0.9 * rank as f32 + 0.3 * fraction(0);
        let line = LINE_SPACING * ((file / files) as f32 - (lines - 1.0) / 2.0);
        let across = FILE_SPACING * ((file % files) as f32 - (files - 1) as f32 / 2.0) + 0.4 * (fraction(1) - 0.5);
        let actor = crowd.spawn(Spawn::from(field.troops[troop].unit).driver(DriverId::States).seed(seed))?;
        let place = Vec2::new(line - forwards * behind, across) * field.height;
        soldiers.push(Soldier::new(
            actor,
            army,
            troop,
            place,
            Vec2::new(forwards, 0.0),
            5 + (fraction(2) * 14.0) as u8,
        ));
    }
    Ok((field, soldiers))
}
