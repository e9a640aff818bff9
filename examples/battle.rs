//! A headless battle: two lines march, close, fight at their templates' repeat times, shoot on `event`, and die.
//!
//!     cargo run --release --example battle
//!
//! The game owns positions and hit points. Throng tells it when each blow lands, and poses every model for drawing.

use throng::{ActorId, Attack, Bank, Crowd, EventKind, Events, Frame, Name, Palettes, Spawn, Transform, Visible, ms};

const PAIRS: usize = 1000;
const TURN_MS: u64 = 200;

struct Soldier {
    actor: ActorId,
    /// How far it is from the middle of the field.
    distance: f32,
    speed: f32,
    reach: f32,
    attack: (Name, Attack),
    health: i32,
    fighting: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // A game would bake ahead of time, and call `Bank::open`.
    let bank = Bank::from_bytes(throng_sandbox::army::bake()?.bytes())?;
    let mut crowd = Crowd::new(bank.clone());

    // Soldier `i` faces soldier `i ^ 1`. The first actors of a crowd get the indices 0, 1, 2 and so on.
    let mut soldiers = Vec::new();
    for index in 0..2 * PAIRS {
        let (template, reach) = [("units/swordsman", 1.5), ("units/archer", 15.0), ("units/rider", 2.0)][index % 3];
        let unit = bank.unit_info(bank.unit(template)?)?;
        let actor = crowd.spawn(Spawn::from(unit.id()).seed(index as u64))?;
        let attack = unit.attacks().next().ok_or("the unit has no attack")?;
        let health = 4 + index as i32 % 5;
        soldiers.push(Soldier {
            actor,
            distance: 12.0,
            speed: unit.walk_speed(),
            reach,
            attack,
            health,
            fighting: false,
        });
    }

    let (mut events, mut frame, mut palettes, mut visible) = (Events::new(), Frame::new(), Palettes::new(), Vec::new());
    let (mut blows, mut arrows, mut models) = (0, 0, 0);
    for _ in 0..25_000 / TURN_MS {
        for index in 0..soldiers.len() {
            let (gap, enemy_health) =
                (soldiers[index].distance + soldiers[index ^ 1].distance, soldiers[index ^ 1].health);
            let soldier = &mut soldiers[index];
            let mut unit = crowd.unit(soldier.actor)?;
            if soldier.health <= 0 {
                unit.die()?;
            } else if enemy_health <= 0 {
                unit.idle()?;
            } else if gap > soldier.reach {
                unit.walk(soldier.speed)?;
                soldier.distance -= soldier.speed * TURN_MS as f32 / 1000.0;
            } else if !std::mem::replace(&mut soldier.fighting, true) {
                unit.attack(soldier.attack.0, soldier.attack.1)?;
            }
        }

        crowd.advance(ms(TURN_MS), &mut events)?;
        for hit in events.iter().filter(|event| event.kind == EventKind::Event) {
            soldiers[hit.actor.index() ^ 1].health -= 1;
            if hit.projectile.is_none() {
                blows += 1;
                continue;
            }
            arrows += 1;
            if arrows == 1 {
                let hand = crowd.span().launch_point(hit)?.translation();
                println!("The first arrow leaves at {}, {:.2} m above the ground", hit.time, hand.y);
            }
        }

        // Draw the turn at 50 frames a second.
        visible.clear();
        visible.extend(soldiers.iter().enumerate().map(|(index, soldier)| {
            let (side, x) = (if index % 2 == 0 { 1.0 } else { -1.0 }, (index / 2) as f32 * 2.0);
            let world = [side, 0., 0., x, 0., 1., 0., 0., 0., 0., side, -side * soldier.distance];
            Visible::new(soldier.actor, Transform::from_array(world))
        }));
        for elapsed in (0..TURN_MS).step_by(20) {
            let plan = crowd.span().plan(crowd.span().start() + ms(elapsed), &visible, &mut frame)?;
            let floats = plan.palette_len();
            // A renderer would upload the palettes here, and draw each record's mesh.
            models = plan.evaluate(palettes.at_least(floats))?.len();
        }
    }

    let dead = soldiers.iter().filter(|soldier| soldier.health <= 0).count();
    println!("{blows} blows and {arrows} arrows killed {dead} of {} soldiers", soldiers.len());
    println!("The last frame had {models} models; the lockstep hash is {:016x}", crowd.lockstep_hash());
    Ok(())
}
