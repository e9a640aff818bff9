//! Work that the first release has no call for.

use crate::on_today::{Scene, hand, plain_actors};
use crate::{Banks, FRAME, Outcome, Size, Work, nanoseconds_each};
use today::correction::JointId;
use today::{JointSpace, Joints};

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
