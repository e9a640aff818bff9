//! The battle of `tests/test_lockstep.gd`, in plain Rust. It plays the bank at the given path, and prints the lockstep
//! hash and then each event.

use throng::{Aim, Attack, Bank, Crowd, Events, Playback, Selection, Spawn, ms};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bank = Bank::open(std::env::args_os().nth(1).ok_or("give the path of a bank")?)?;
    let mut crowd = Crowd::new(bank.clone());
    let mut rank = |unit, seeds: std::ops::Range<u64>| -> throng::Result<Vec<_>> {
        seeds.map(|seed| crowd.spawn(Spawn::from(bank.unit(unit)?).seed(seed))).collect()
    };
    let (archers, footmen) = (rank("units/archer", 1..21)?, rank("units/footman", 101..121)?);
    let (mut events, mut lines) = (Events::new(), Vec::new());
    for turn in 0..40 {
        for (number, (&archer, &footman)) in (0..).zip(archers.iter().zip(&footmen)) {
            let later = crowd.now() + ms(730);
            match turn {
                0 => {
                    let shots = Attack::every(ms(1000)).first_hit_in(ms(600 + 7 * number));
                    crowd.unit(archer)?.attack(bank.name("attack_ranged")?, shots)?;
                    crowd.unit(footman)?.walk(1.0 + number as f32 / 4.0)?;
                }
                5 => {
                    crowd.unit(footman)?.select(Selection::VARIANT, bank.name("spear")?)?;
                    crowd
                        .unit(footman)?
                        .attack(bank.name("attack_melee")?, Attack::every(ms(850)).first_hit_in(ms(400)))?;
                    crowd.actor(archer)?.aim(Aim::joint(bank.name("chest")?).speed(90.0).yaw(30.0).pitch(10.0))?;
                }
                12 => {
                    let flinch = Playback::new(bank.clip("archer.glb#Death")?).weight(0.5).then_fade_out(ms(100));
                    crowd.overlay(archer)?.cross_fade(flinch, ms(50))?;
                    crowd.actor(footman)?.set_time_scale(0.0)?;
                    crowd.actor(footman)?.at(later).set_time_scale(1.0)?;
                }
                25 if number < 10 => _ = crowd.unit(archer)?.die()?,
                36 if number < 5 => crowd.despawn(archer)?,
                _ => {}
            }
        }
        crowd.advance(ms(200), &mut events)?;
        lines.extend(
            events.iter().map(|it| format!("{} {} {}", it.time.as_micros(), it.actor.to_bits(), it.kind.as_str())),
        );
    }
    println!("{}\n{}", crowd.lockstep_hash() as i64, lines.join("\n"));
    Ok(())
}
