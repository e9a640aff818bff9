//! The stored crowd whose actors have every part: overlays, time scales, props, hosts, aims and a driver of the game's, on
//! two banks that were joined.

use super::{record, transcript};
use crate::properties::host::Game;
use crate::properties::mixes::art::{self, CURVE};
use crate::properties::mixes::brawler::Brawler;
use crate::properties::mixes::game::{Mix, Rules};
use std::fs;
use std::path::Path;
use throng::{ActorId, Aim, Bank, Crowd};

/// What the name of such a folder ends with.
pub const ENDING: &str = "-actors";

/// The fields of those parts, and the kinds of their waiting commands.
const WORDS: &str = "time_scale own_fraction body props hidden socket offset handover states another upper_layers band \
    ending overlay_attack attachment aims has_joint drivers custom alarm overlay has_model tree graph tell object \
    set_driver set_time_scale attach detach aim goes_round add remove hide show resting corrections on";

fn lacking(snapshot: &[u8]) -> Vec<&'static str> {
    let found = record::words_of(snapshot);
    WORDS.split_whitespace().filter(|word| !found.contains(word.as_bytes())).collect()
}

pub fn write(folder: &Path) {
    let banks = [art::bytes(0), art::faction_bytes()];
    let mut mix = Mix::new(&Bank::from_bytes(&banks[0]).unwrap(), 36, 1, Rules::ALL);
    mix.add_faction();
    // None of the random actors has several fixed meshes.
    let bank = mix.crowd.bank().clone();
    let tent = mix.crowd.spawn(bank.rig("tent.glb").unwrap()).unwrap();
    mix.crowd.overlay(tent).unwrap().model(1).play(bank.clip("tent.glb#sway").unwrap()).unwrap();
    // Nor does any hide an actor file, or aim what rests facing aside.
    let sideways = Aim::prop(1).resting_yaw(90.0).pitch(20.0);
    mix.crowd.actor(tent).unwrap().hide(bank.model("club.xml").unwrap()).unwrap().aim(sideways).unwrap();
    let turns = (0..120).map(|_| {
        mix.play();
        (0..2).for_each(|_| mix.command());
        (mix.crowd.snapshot(), mix.ids())
    });
    let (snapshot, actors) = turns.skip(20).max_by_key(|(snapshot, _)| record::words_of(snapshot).len()).unwrap();
    let actors = String::from_iter(actors.iter().chain([&tent]).map(|actor| format!("{}\n", actor.to_bits())));
    let [game, faction] = banks;
    fs::create_dir_all(folder).unwrap();
    for (name, bytes) in [
        ("game.throng", game),
        ("faction.throng", faction),
        ("joined.crowd", snapshot),
        ("actors.txt", actors.into_bytes()),
    ] {
        fs::write(folder.join(name), bytes).unwrap();
    }
}

pub fn play(folder: &Path, actors: &[ActorId]) -> String {
    let [game, faction] = ["game.throng", "faction.throng"].map(|name| Bank::open(folder.join(name)).unwrap());
    let (bank, snapshot) = (game.join(&faction).unwrap(), fs::read(folder.join("joined.crowd")).unwrap());
    assert_eq!(lacking(&snapshot), [""; 0], "the snapshot lacks fields");
    let mut crowd = Crowd::restore(bank.clone(), &snapshot).unwrap();
    let brawler = crowd.add_driver(Brawler).unwrap();
    let (span, now) = (crowd.span(), crowd.now());
    let parts = actors.iter().filter_map(|&actor| {
        let shown = String::from_iter(span.models(actor, now).ok()?.map(|own| if own.is_shown { 'x' } else { '-' }));
        let (scale, host) = (span.time_scale(actor, now).unwrap(), span.host(actor, now).unwrap().map(ActorId::index));
        let [yaw, pitch] = span.aim(actor, Aim::joint(bank.name("j3").unwrap()), now).unwrap_or_default();
        let curve = span.curve(actor, bank.name(CURVE).unwrap(), now).unwrap();
        let (index, state) = (actor.index(), crowd.driver_state(actor, brawler).ok());
        Some(format!(
            "actor {index} has {shown} at {scale:.6} on {host:?} aims {yaw:.3} {pitch:.3} glows {curve:.5} {state:?}\n"
        ))
    });
    parts.collect::<String>() + &transcript::of_crowd(crowd, actors)
}
