//! Samples a source's joints in model space, thirty times a second.

use super::Object;
use crate::bank::MAX_DURATION_US;
use crate::source::collada::channels::{Channels, cost, key_range, numbers_at};
use crate::source::collada::document::{number, techniques};
use crate::source::collada::{Dialect, Read};
use crate::source::xml::Element;
use crate::source::zero_ad::Psa;
use glam::DAffine3;
use std::collections::{BTreeSet, HashSet};

/// In seconds. The game counts frames in 32 bits, and sources at 24 or 60 a second come out one different in 64.
const FRAME: f32 = 1.0 / 30.0;

pub fn convert(object: &Object) -> Read<Psa> {
    let &Object { document, tree, instance, .. } = object;
    let rig = object.rig.as_ref().ok_or_else(|| instance.error("a clip needs a skinned mesh"))?;
    let channels = Channels::read(document, tree, Dialect::ZeroAd)?;
    let mapped: HashSet<_> = rig.joints.iter().filter(|joint| joint.target.is_some()).map(|joint| joint.node).collect();
    let keyed = key_range(channels.all.iter().filter(|channel| mapped.contains(&channel.node)));
    let mut seen = HashSet::new();
    let distinct = tree.nodes.iter().map(|node| node.definition.element).filter(|node| seen.insert(node.offset()));
    let stated = [tree.scene].into_iter().chain(distinct).find_map(stated_range).transpose()?;
    let unanimated = || tree.scene.error("no bone that its skeleton file lists is animated");
    let (start, end) = stated.or(keyed).map(|(start, end)| (start as f32, end as f32)).ok_or_else(unanimated)?;
    if f64::from(end - start) * 1e6 > f64::from(MAX_DURATION_US) {
        return Err(tree.scene.error("it lasts longer than the limit of one hour"));
    }
    let frames = ((end - start) / FRAME - 0.5) as usize;
    if frames == 0 {
        return Err(tree.scene.error(format!("it runs from {start} s to {end} s, and must last at least 0.05 s")));
    }

    let owners: Vec<_> = rig.owners().into_iter().map(|joint| Some(rig.joints[joint?].node)).collect();
    let needed: BTreeSet<_> = owners.iter().flatten().flat_map(|&node| tree.ancestry(node)).collect();
    let mut moving = vec![Vec::new(); tree.nodes.len()];
    channels.all.iter().for_each(|channel| moving[channel.node].push(channel));
    let stack = |node: usize| &tree.nodes[node].definition.stack;
    let each_frame = needed.iter().map(|&node| cost(stack(node), &moving[node])).sum::<usize>() + 4 * owners.len();
    document.spend(each_frame.saturating_mul(frames), tree.scene)?;

    let (mut keys, mut world) = (Vec::new(), vec![DAffine3::IDENTITY; tree.nodes.len()]);
    let stretch = object.xsi_scale(rig.skin.bind_shape);
    for frame in 0..frames {
        let time = f64::from(start + FRAME * frame as f32);
        for &node in &needed {
            let local = stack(node).matrix(&numbers_at(stack(node), &moving[node], time));
            world[node] = tree.nodes[node].parent.map_or(local, |parent| world[parent] * local);
        }
        for owner in &owners {
            keys.push(object.pose(owner.map_or(DAffine3::IDENTITY, |node| world[node]), stretch, object.axes())?);
        }
    }
    Ok(Psa { frame_seconds: f64::from(1000.0f32 / 30.0) / 1e3, bones: owners.len(), keys })
}

fn stated_range(owner: Element) -> Option<Read<(f64, f64)>> {
    let time = |tag| techniques(owner).find_map(|own| own.child(tag)).map(|time| number(time, &time.text()));
    let (start, end) = (time("start_time")?, time("end_time")?);
    Some(start.and_then(|start| Ok((start, end?))))
}
