//! The battle of `lockstep.cpp`, with no drawing, rollback or saved game. None of those may change its hash.
//!
//!     cargo run -p throng-c --example lockstep army.throng

use std::collections::VecDeque;
use throng::{ActorId, Attack, Bank, Crowd, EventKind, Events, Name, Spawn, ms};

struct Soldier {
    actor: ActorId,
    attack: (Name, Attack),
    distance: i32,
    reach: i32,
    health: i32,
    fighting: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bank = Bank::open(std::env::args_os().nth(1).ok_or("usage: lockstep BANK")?)?;
    let (mut crowd, mut events, mut soldiers) = (Crowd::new(bank.clone()), Events::new(), Vec::new());
    for index in 0..600 {
        let (template, reach) = [("units/swordsman", 1500), ("units/archer", 15000), ("units/rider", 2000)][index % 3];
        let unit = bank.unit_info(bank.unit(template)?)?;
        let actor = crowd.spawn(Spawn::from(unit.id()).seed(index as u64))?;
        let attack = unit.attacks().next().ok_or("the unit has no attack")?;
        soldiers.push(Soldier { actor, attack, distance: 9000, reach, health: 4 + index as i32 % 5, fighting: false });
    }

    let (mut missiles, mut hash, mut blows, mut arrows) = (VecDeque::new(), 0u64, 0, 0);
    let mut mix = |value: u64| hash = (hash ^ value).wrapping_mul(0x0100_0000_01b3);
    for _ in 0..100 {
        for index in 0..soldiers.len() {
            let [soldier, enemy] = soldiers.get_disjoint_mut([index, index ^ 1])?;
            let mut unit = crowd.unit(soldier.actor)?;
            if soldier.health <= 0 {
                unit.die()?;
            } else if enemy.health <= 0 {
                unit.idle()?;
            } else if soldier.distance + enemy.distance > soldier.reach {
                unit.walk(1.5)?;
                soldier.distance -= 300;
            } else if !std::mem::replace(&mut soldier.fighting, true) {
                unit.attack(soldier.attack.0, soldier.attack.1)?;
            }
        }

        crowd.advance(ms(200), &mut events)?;
        for event in &events {
            mix(event.time.as_micros());
            mix(event.actor.to_bits());
            let target = event.actor.index() ^ 1;
            match (event.kind, event.projectile) {
                (EventKind::Event, None) => {
                    soldiers[target].health -= 1;
                    blows += 1;
                }
                (EventKind::Event, Some(model)) => {
                    mix(crowd.span().launch_point(event)?.translation().y.to_bits().into());
                    missiles.push_back((crowd.spawn(model)?, target, event.time + ms(700)));
                    arrows += 1;
                }
                _ => {}
            }
        }
        while let Some(&(missile, target, _)) = missiles.front().filter(|&&(.., lands)| lands <= crowd.now()) {
            soldiers[target].health -= 1;
            crowd.despawn(missile)?;
            missiles.pop_front();
        }
    }
    mix(crowd.lockstep_hash());
    println!("{blows} blows, {arrows} arrows, hash {hash:016x}");
    Ok(())
}
