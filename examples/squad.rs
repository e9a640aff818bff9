//! A squad on an anim tree. Each soldier's behaviour is an `async` block: one patrols and drops prone, one looks about,
//! one reloads on a note, two man a gun and one plays a scene. It prints what happens, and takes a picture.
//!
//!     cargo run --release --example squad [PICTURE.png]

use throng::tree::behaviour::{EffectKind, Hand, Movement, Pose, Scripts, Soldier};
use throng::tree::{Flag, Set};
use throng::ultraviolet::Vec2;
use throng::{Bank, Crowd, Events, Result, Time, Transform, Visible, ms};
use throng_sandbox::{battle::standing, squad};

const NAMES: [&str; 7] = ["Walker", "Crawler", "Lookout", "Rifleman", "Gunner", "Loader", "Runner"];
const PLACES: [[f32; 2]; 7] =
    [[-5.6, -3.5], [-3.3, -1.9], [-1.5, 0.5], [0.0, 1.0], [2.0, 0.2], [2.9, 0.3], [4.4, -1.2]];
const CLIP: Flag = Flag::named("clip");

fn say(soldier: &Soldier, what: &str) -> Result<()> {
    let now = soldier.with(|soldier| Ok(soldier.crowd().now()))?;
    println!("{now}  {:8}  {what}", NAMES[soldier.actor().index()]);
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let path = std::env::args().nth(1).unwrap_or_else(|| "throng-squad.png".into());
    let bank = Bank::from_bytes(squad::bake()?.bytes())?;
    let (tree, gun_tree) = (bank.tree_info(bank.tree("soldier")?)?, bank.tree("turret")?);
    // A game would have its `build.rs` generate these as constants.
    let (body, gun_burst) = (tree.node("body")?, bank.tree_info(gun_tree)?.node("gun_burst_slow")?);
    let whole = |name| tree.node(name).map(|node| Set::new(node).knob_all(body));

    // The first actors of a crowd get the indices 0, 1, 2 and so on.
    let (mut crowd, mut scripts, mut events) = (Crowd::new(bank.clone()), Scripts::new(&bank), Events::new());
    let squad = NAMES.iter().map(|_| crowd.spawn(tree.id())).collect::<Result<Vec<_>>>()?;
    let mut worlds = PLACES.map(|place| standing(place.into(), Vec2::unit_y()));
    for (seed, &actor) in (0..).zip(&squad) {
        scripts.soldiers().add(&mut crowd, actor, seed)?;
        crowd.tree(actor)?.set(whole("idle_stand_a")?.blend(ms(0)))?.set_placement(worlds[actor.index()])?;
    }
    let (gun, rifle) = (crowd.spawn(bank.rig("gun.glb")?)?, bank.mesh(squad::RIFLE)?);
    let rifles = squad.iter().map(|_| crowd.spawn(rifle)).collect::<Result<Vec<_>>>()?;
    let &[walker, crawler, lookout, rifleman, gunner, loader, runner] = &squad[..] else { unreachable!() };

    scripts.start(&mut crowd, walker, "walk", async |soldier| {
        soldier.set_pose_movement(Pose::Stand, Movement::Walk).await?;
        say(&soldier, "is walking")
    })?;

    scripts.start(&mut crowd, crawler, "combat", async |soldier| {
        soldier.set_pose_movement(None, Movement::Walk).await?;
        soldier.wait(ms(1500)).await;
        soldier.set_pose_movement(Pose::Prone, Movement::Stop).await?;
        say(&soldier, "is prone")
    })?;

    let [ahead, left, right] = ["gaze_ahead", "gaze_left", "gaze_right"].map(|name| tree.node(name));
    let mut calls = crowd.tree(lookout)?;
    calls.set_look_at_nodes(ahead?, left?, right?)?.set_look_at_limits(40.0, 70.0, ms(0))?;
    calls
        .set(Set::new(tree.node("gaze_left_stand")?).limited())?
        .set(Set::new(tree.node("gaze_right_stand")?).limited())?;
    let idle = whole("idle_stand_a")?;
    scripts.start(&mut crowd, lookout, "stop", async move |soldier| {
        soldier.set(idle)?;
        for (side, x) in [("left", 9.0), ("right", -9.0)].into_iter().cycle() {
            soldier.with(|soldier| soldier.tree()?.look_at([x, 0.0, 6.0], Some(800.0)).map(drop))?;
            say(&soldier, &format!("looks to his {side}"))?;
            soldier.wait(ms(2000)).await;
        }
        Ok(())
    })?;

    let (aim, shot, arms, reload) =
        (whole("sight_stand_flat")?, whole("shot_stand_flat")?, tree.node("arms")?, tree.node("arms_reload")?);
    scripts.start(&mut crowd, rifleman, "combat", async move |soldier| {
        soldier.set(aim)?;
        soldier.wait(ms(1800)).await;
        soldier.set(shot.restart().flagged(CLIP))?;
        soldier.waittill_match(CLIP, "empty").await;
        say(&soldier, "is out of rounds")?;
        // The reload covers only the arms, where its weight outdoes the aim's.
        soldier.set(aim)?;
        soldier.set(Set::new(arms).weight(20.0).blend(ms(15)))?;
        soldier.set(Set::new(reload).restart().flagged(CLIP))?;
        soldier.do_note_tracks(CLIP).await?;
        soldier.clear(arms, ms(200))?;
        say(&soldier, "has reloaded")
    })?;

    let (grid, kneeling) = (tree.node("gunner_burst")?, whole("idle_crouch_a")?);
    for (actor, set) in [(gunner, whole("gunner_burst")?), (loader, kneeling)] {
        scripts.start(&mut crowd, actor, "turret", async move |soldier| {
            soldier.set(set)?;
            soldier.with(|soldier| {
                soldier.man_turret(gun, gun_tree)?;
                soldier.variables().pose = Pose::Crouch;
                soldier.crowd().tree(gun)?.set(gun_burst).map(drop)
            })
        })?;
    }
    crowd.tree(gunner)?.set_turret(grid, 15.0)?.aim_turret(10.0, 0.0)?;

    let (salute, actual) = (tree.node("staged_salute")?, worlds[runner.index()]);
    scripts.start(&mut crowd, runner, "scripted", async move |soldier| {
        soldier.set(idle)?;
        soldier.wait(ms(1000)).await;
        soldier.scripted(CLIP, salute, standing(Vec2::new(4.3, -1.0), Vec2::unit_y()), actual).await?;
        say(&soldier, "has played his scene")
    })?;

    for turn in 1..=60 {
        crowd.advance(ms(100), &mut events)?;
        crowd.span().apply_root_motion(&squad, &mut worlds)?;
        scripts.update(&mut crowd, &events)?;
        if let Some(actor) = [(50, loader), (55, gunner)].iter().find_map(|&(at, actor)| (at == turn).then_some(actor))
        {
            scripts.start(&mut crowd, actor, "stop", async move |soldier| soldier.set(kneeling))?;
            let users = crowd.tree_state(gun).map_or(0, |gun| gun.users());
            println!("{}  {:8}  leaves the gun; users of its tree: {users}", crowd.now(), NAMES[actor.index()]);
        }
        for effect in scripts.soldiers().drain_effects().filter(|effect| effect.time > Time::ZERO) {
            let what = if let EffectKind::Sound(sound) = effect.kind {
                sound.to_string()
            } else {
                format!("{:?}", effect.kind)
            };
            println!("{}  {:8}  effect: {what}", effect.time, NAMES[effect.actor.index()]);
        }
        if turn == 35 {
            let mount = Transform::from_translation([0.0, 0.0, squad::GUN_AHEAD])
                * standing(Vec2::zero(), Vec2::new(0.174, 0.985));
            let mut visible = vec![Visible::new(gun, worlds[gunner.index()] * mount)];
            for ((&actor, &rifle), world) in squad.iter().zip(&rifles).zip(worlds) {
                visible.push(Visible::new(actor, world));
                let is_left = scripts.soldiers().variables(actor)?.gun_hand == Hand::Left;
                let (socket, grip) = if is_left { ("weapon_L", -0.3) } else { ("weapon_R", 0.0) };
                let hand = crowd.span().socket(actor, bank.name(socket)?, crowd.now())?;
                let held = Visible::new(rifle, world * hand * Transform::from_translation([0.0, 0.0, grip]));
                visible.extend((actor != gunner).then_some(held));
            }
            std::fs::write(&path, squad::photograph(crowd.span(), &visible)?.to_png()?)?;
        }
    }
    println!("The picture is {path}; the soldiers' lockstep hash is {:016x}", scripts.soldiers().lockstep_hash());
    Ok(())
}
