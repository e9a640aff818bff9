//! Work that the first release has no call for.

use crate::on_today::{Army, Scene, hand, plain_actors};
use crate::{Banks, FRAME, Outcome, Size, Work, chance, nanoseconds_each};
use today::correction::JointId;
use today::ultraviolet::{Mat4, Vec3, projection};
use today::{Camera, JointSpace, Joints, Tier};

fn reading(mut scene: Scene, joints: Vec<JointId>) -> Work {
    let mut answer = Joints::new();
    Box::new(move || {
        scene.advance(FRAME)?;
        let (span, actors) = (scene.crowd.span(), &scene.actors);
        nanoseconds_each(actors.len(), || {
            Ok(span.joints(span.end(), actors, &joints, JointSpace::Actor, &mut answer)?)
        })
    })
}

pub fn one_joint(banks: &Banks, size: Size) -> Outcome<Work> {
    let (scene, [clip, ..]) = plain_actors(banks, size)?;
    let bank = scene.crowd.bank();
    let joint = bank.joint(bank.clip_info(clip)?.rig().id(), hand(bank, clip)?)?;
    Ok(reading(scene, vec![joint]))
}

pub fn all_joints(banks: &Banks, size: Size) -> Outcome<Work> {
    let (scene, [clip, ..]) = plain_actors(banks, size)?;
    let bank = scene.crowd.bank();
    let rig = bank.clip_info(clip)?.rig();
    let joints = rig.skeleton().joints().map(|joint| bank.joint(rig.id(), joint.name)).collect::<Result<_, _>>()?;
    Ok(reading(scene, joints))
}

/// One unit in twenty is at full detail, and the others take their poses from the table.
pub fn snapped_frame(banks: &Banks, size: Size) -> Outcome<Work> {
    let mut army = Army::new(banks, size)?;
    army.scene.frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60)])?;
    army.scene.frame.set_table_budget(usize::MAX);
    for (index, seen) in army.scene.visible.iter_mut().enumerate() {
        *seen = seen.in_tier(u8::from(chance(index, 3) >= 0.05));
    }
    let first = nanoseconds_each(1_000_000, || army.scene.draw())?;
    (0..120).try_for_each(|_| army.step().and_then(|()| army.scene.draw()))?;
    let written: usize = army.scene.frame.written().map(|floats| floats.len() * 4).sum();
    let [table, written] = [army.scene.frame.table_bytes(), written].map(|bytes| bytes / 1_000_000);
    println!(
        "the first snapped frame takes {first:.0} ms; then the table has {table} MB, and a frame writes {written} MB"
    );
    Ok(Box::new(move || nanoseconds_each(size.actors, || army.step().and_then(|()| army.scene.draw()))))
}

/// A camera over the middle of the army, which it sees whole if it looks down.
fn camera(looks_at_height: f32) -> Camera {
    let (eye, target) = (Vec3::new(150.0, 400.0, 20.0), Vec3::new(150.0, looks_at_height, 20.0));
    let to_clip = projection::perspective_wgpu_dx(1.0, 1.5, 1.0, 2000.0) * Mat4::look_at(eye, target, Vec3::unit_z());
    Camera::new(to_clip, 1080.0)
}

/// Gives how many actors are drawn.
fn draw(Scene { crowd, visible, frame, .. }: &mut Scene, camera: Camera) -> Outcome<usize> {
    Ok(crowd.span().draw(crowd.now(), visible, &[camera], frame)?.shown().len())
}

pub fn draw_list(banks: &Banks, size: Size) -> Outcome<Work> {
    let mut army = Army::new(banks, size)?;
    assert_eq!(draw(&mut army.scene, camera(0.0))?, size.actors);
    Ok(Box::new(move || {
        nanoseconds_each(size.actors, || army.step().and_then(|()| draw(&mut army.scene, camera(0.0))))
    }))
}

pub fn culling(banks: &Banks, size: Size) -> Outcome<Work> {
    let mut army = Army::new(banks, size)?;
    assert_eq!(draw(&mut army.scene, camera(800.0))?, 0);
    Ok(Box::new(move || {
        army.step().and_then(|()| nanoseconds_each(size.actors, || draw(&mut army.scene, camera(800.0))))
    }))
}

pub fn plan_alone(banks: &Banks, size: Size) -> Outcome<Work> {
    let mut army = Army::new(banks, size)?;
    Ok(Box::new(move || {
        army.step()?;
        army.scene.draw()?;
        army.step()?;
        let Scene { crowd, visible, frame, .. } = &mut army.scene;
        nanoseconds_each(size.actors, || Ok(crowd.span().plan(crowd.now(), visible, frame)?.draw_count()))
    }))
}
