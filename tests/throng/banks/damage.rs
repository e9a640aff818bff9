//! A damaged bank is refused, or else joins and does no harm.

use super::*;
use crate::fixtures::{Dice, STICK, mod_files};
use crate::graphs::figure;
use crate::objects::sitter;
use crate::trees::puppet;
use throng_baker::{ClipSettings, ModelFileSettings, Position, RigChoice};

fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(bytes[at..][..4].try_into().unwrap())
}

#[test]
fn a_bank_whose_checksum_is_wrong_is_refused() {
    let mut bytes = baker(&[("hero.glb", &Figure::new().body(0.4))]).bake().unwrap().bytes().to_vec();
    *bytes.last_mut().unwrap() ^= 1;
    let error = STICK.join(&Bank::from_bytes(&bytes).unwrap()).unwrap_err();
    assert!(error.kind() == ErrorKind::BadBank && error.to_string().contains("the second is damaged"), "{error}");
}

#[test]
fn no_damage_that_opens_makes_a_join_panic() {
    let props = "<props><prop actor='cap.xml' attachpoint='hand'/></props>";
    let idle = "<animations><animation name='Idle' file='@Slide' speed='100' event='0.5'/></animations>";
    let man = format!("<group><variant>STICK{idle}{props}</variant></group>");
    let units = mod_files(&[("man", &man), ("cap", "<group><variant>RIGID</variant></group>")]);
    let all = sitter::add_to(figure::add_to(puppet::baker(&[("rifleman", puppet::RIFLEMAN)]), &[figure::SOLDIER]));
    let all = all.input(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/art/morph-default/model.glb"));
    let all = all.model_file("Soldier.glb", ModelFileSettings::new().rig(RigChoice::Own));
    let all = all.clip("puppet.glb#idle", ClipSettings::new().curve("zeal", [(Position::Phase(0.5), 1.0)]));
    let bytes =
        all.input_files("mod", units).error_mm(5.0).finished_palettes_mm(500.0).bake().unwrap().bytes().to_vec();
    let whole = Bank::from_bytes(&bytes).unwrap();
    let hero = bake(baker(&[("hero.glb", &Figure::new().tip("Tail", "Hips").body(0.4).take("Walk", 2, 0.1))]));

    let (mut dice, mut joins) = (Dice(1), 0);
    for round in 0..900 {
        // The header counts the sections, and each one's entry has its offset and its size.
        let entry = 64 + 24 * (round % word(&bytes, 12) as usize);
        let at = word(&bytes, entry + 8) as usize + dice.below(word(&bytes, entry + 16) as usize) / 4 * 4;
        let old = word(&bytes, at);
        let new = [0, 1, u32::MAX, u32::MAX / 2, old.wrapping_add(1), old.wrapping_sub(1), dice.below(64) as u32];
        let mut damaged = bytes.clone();
        damaged[at..][..4].copy_from_slice(&dice.pick(&new).to_le_bytes());
        let checksum = xxhash_rust::xxh3::xxh3_64(&damaged[64..]);
        damaged[24..32].copy_from_slice(&checksum.to_le_bytes());
        let Ok(damaged) = Bank::from_bytes(&damaged) else { continue };
        let (first, second) =
            dice.pick(&[(&whole, &damaged), (&hero, &damaged), (&hero, &damaged), (&damaged, &whole)]);
        joins += usize::from(first.join(second).is_ok());
    }
    assert!(joins > 300, "{joins} joined");
}
