//! Villagers walk to benches, sit down from whichever side is free, rest, and stand up again.
//!
//!     cargo run --release --example villagers [PICTURE.gif [FOLDER]]
//!
//! The game owns positions, the navmesh and the colliders. Throng picks the animation and lines the actor up. The
//! village's files are saved in FOLDER, if one is given.

use throng::smart_object::{Query, Validator, Variant};
use throng::ultraviolet::Vec2;
use throng::{ActorId, Bank, Crowd, EventKind, Events, Frame, Palettes, Time, Transform, Visible, ms};
use throng_formats::source::Files;
use throng_sandbox::army::village::{self, CAMERA, LEVEL, WALKING_SPEED};
use throng_sandbox::level::{Extras, Failure, Level};
use throng_sandbox::picture::{View, animated_gif};
use throng_sandbox::{army, battle::standing, film::photograph};

const TURN_MS: u64 = 50;
const STEP: f32 = WALKING_SPEED * TURN_MS as f32 / 1000.0;
/// Where each villager starts, as x and z. Two go to each bench.
const STARTS: [[f32; 2]; 6] = [[-2.6, 3.0], [-0.9, -3.4], [-0.7, 3.2], [1.0, -2.6], [2.2, 2.8], [5.4, -3.6]];
const COLOURS: [[u8; 3]; 6] =
    [[52, 104, 214], [205, 50, 42], [230, 190, 60], [150, 80, 190], [40, 170, 170], [235, 130, 50]];

enum Doing {
    Walking,
    SittingDown,
    SittingUntil(Time),
    StandingUp,
    Nothing,
}

struct Villager {
    actor: ActorId,
    world: Transform,
    seat: Variant,
    /// Where the seat's helper is.
    helper: Transform,
    doing: Doing,
}

fn main() -> Result<(), Failure> {
    // A game would bake ahead of time, and implement `World` for its own level.
    let bank = Bank::from_bytes(throng_baker::Baker::new().input_files("village", village::files()).bake()?.bytes())?;
    let extras = Extras { bank: Some(bank.clone()), ..Extras::default() };
    let level = Level::read(&Files::memory("village", village::files()), LEVEL, &extras)?;
    let (mut crowd, mut validator, mut world) =
        (Crowd::new(bank.clone()), Validator::new(bank.clone()), level.terrain.probe());
    let (query, idle, walk) = (Query::new(bank.actor_class("Villager")?), bank.clip("Idle")?, bank.clip("Walk")?);
    let (sit_down, stand_up) = (query.fragment(bank.fragment("SitDown")?), query.fragment(bank.fragment("StandUp")?));

    let mut villagers = Vec::new();
    for (index, start) in STARTS.into_iter().enumerate() {
        let (actor, at) =
            (crowd.spawn(bank.rig("villager.glb")?)?, standing(start.into(), Vec2::new(0.0, -start[1].signum())));
        let answer = validator.query(&sit_down, &level.objects[index / 2].object, &mut world)?;
        let seat = crowd.objects(actor)?.choose(&answer, at, 7).ok_or("no seat is free")?;
        crowd.objects(actor)?.claim(seat.place())?;
        crowd.plain(actor)?.play(walk)?;
        let lead = answer.leads().find(|lead| Some(lead.id()) == seat.place().lead()).ok_or("the seat has no lead")?;
        villagers.push(Villager { actor, world: at, seat, helper: lead.location().into(), doing: Doing::Walking });
    }
    let scenery = Visible::new(crowd.spawn(bank.mesh("scenery.glb#Scenery")?)?, Transform::IDENTITY);

    let (view, mut film) = (View::new(&CAMERA, [800, 340], 2, 1.8), Vec::new());
    let (mut events, mut frame, mut palettes) = (Events::new(), Frame::new(), Palettes::new());
    while villagers.iter().any(|villager| !matches!(villager.doing, Doing::Nothing)) {
        for villager in &mut villagers {
            let (actor, bench) = (villager.actor, &level.objects[villager.seat.place().object() as usize]);
            match villager.doing {
                Doing::Walking if steer(&mut villager.world, villager.seat.start().into()) => {
                    crowd.plain(actor)?.cross_fade(idle, ms(200))?;
                    crowd.objects(actor)?.hold().play(&villager.seat, villager.world)?;
                    villager.doing = Doing::SittingDown;
                }
                Doing::SittingUntil(time) if time <= crowd.now() => {
                    let query = villager.seat.place().lead().into_iter().fold(stand_up, Query::lead);
                    let answer = validator.query(&query, &bench.object, &mut world)?;
                    crowd.objects(actor)?.play(answer.passing().next().ok_or("there is no way up")?, villager.world)?;
                    villager.doing = Doing::StandingUp;
                }
                _ => {}
            }
        }

        crowd.advance(ms(TURN_MS), &mut events)?;
        assert!(crowd.now() < Time::from_millis(30_000), "a villager is stuck");
        for villager in &mut villagers {
            crowd.span().apply_root_motion(&[villager.actor], std::slice::from_mut(&mut villager.world))?;
        }
        for event in events.iter().filter(|event| event.kind == EventKind::End) {
            let villager = &mut villagers[event.actor.index()];
            if matches!(villager.doing, Doing::StandingUp) {
                crowd.objects(event.actor)?.release();
                villager.doing = Doing::Nothing;
                continue;
            }
            let miss = 1000.0 * (villager.world.translation() - villager.helper.translation()).mag();
            let (bench, clip) =
                (&level.objects[villager.seat.place().object() as usize].name, villager.seat.clip_name());
            let clip = bank.text(clip.ok_or("the seat has no clip")?)?;
            println!(
                "Villager {} sits on {bench} by {clip} at {}, {miss:.4} mm from the helper",
                event.actor.index(),
                event.time
            );
            assert!(miss < 1.0, "a villager must end within 1 mm of the helper");
            villager.doing = Doing::SittingUntil(event.time + ms(4000));
        }

        let visible = Vec::from_iter(
            villagers.iter().map(|villager| Visible::new(villager.actor, villager.world)).chain([scenery]),
        );
        let (span, now) = (crowd.span(), crowd.now());
        let draws = span.plan(now, &visible, &mut frame)?.evaluate(&mut palettes)?;
        film.push(photograph(&view, (span, now), draws, &palettes, |actor| COLOURS[actor.index() % COLOURS.len()])?);
    }

    let path = std::env::args().nth(1).unwrap_or("throng-villagers.gif".into());
    std::fs::write(&path, animated_gif(&film, 1000 / TURN_MS as u32)?)?;
    println!("All have stood up again by {}; the picture is {path}", crowd.now());
    std::env::args().nth(2).map(|folder| army::save(village::files(), folder.as_ref())).transpose()?;
    Ok(())
}

/// Takes a step towards a goal, and tells whether the walker is there. Like any game's, it stops up to 15 cm and 25°
/// off, which the warp makes up for.
fn steer(walker: &mut Transform, goal: Transform) -> bool {
    let [(at, facing), (goal, wanted)] =
        [*walker, goal].map(|place| place.to_array()).map(|m| (Vec2::new(m[3], m[11]), m[2].atan2(m[10])));
    let (way, is_there) = (village::next_waypoint(at, goal) - at, (goal - at).mag() < 0.15);
    let turn = if is_there { wanted } else { way.x.atan2(way.y) } - facing;
    let turn = turn.sin().atan2(turn.cos());
    let (sin, cos) = (facing + turn.clamp(-0.25, 0.25)).sin_cos();
    *walker = standing(if is_there { at } else { at + way.normalized() * STEP }, Vec2::new(sin, cos));
    is_there && turn.abs() < 0.68
}
