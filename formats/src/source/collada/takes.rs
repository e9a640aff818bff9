//! Gives the nodes their rest transforms, and the scene a take for each clip.

use super::Read;
use super::channels::{Channel, Channels, key_range};
use super::document::{Document, label, number};
use super::fit::Motion;
use super::parts::Parts;
use super::tree::Tree;
use crate::source::scene::{Node, Scene, Take, Track, Transform, make_unique};
use crate::source::xml::Element;
use std::collections::{BTreeMap, BTreeSet, HashSet};

struct Clip<'c, 'a> {
    name: String,
    /// On the file's timeline.
    range: (f64, f64),
    /// By node, in document order.
    channels: BTreeMap<usize, Vec<&'c Channel<'a>>>,
}

/// A node with shear becomes two: a helper above it, which stretches, and itself, which only turns.
pub fn read<'a>(document: &Document<'a>, tree: &Tree<'a>, channels: &Channels<'a>, scene: &mut Scene) -> Read<()> {
    let clips = clips(document, channels)?;
    let motion = |node: usize, channels, range, sheared| Motion {
        document,
        node: &tree.nodes[node].definition,
        channels,
        range,
        sheared,
    };
    let mut sheared = vec![false; tree.nodes.len()];
    for clip in &clips {
        for (&node, channels) in &clip.channels {
            sheared[node] = sheared[node] || motion(node, &channels[..], clip.range, false).shows_shear()?;
        }
    }
    let (mut rests, mut outers) = (Vec::new(), Vec::new());
    for (node, sheared) in sheared.iter_mut().enumerate() {
        *sheared = *sheared || motion(node, &[], (0.0, 0.0), false).shows_shear()?;
        let rest = motion(node, &[], (0.0, 0.0), *sheared).parts(0.0, &Parts::IDENTITY)?;
        let outer = if *sheared { scene.nodes.len() } else { node };
        if *sheared {
            let Node { name, parent, .. } = &mut scene.nodes[node];
            let helper = Node { name: format!("#shear of {name}"), parent: parent.replace(outer), rest: rest.outer };
            scene.nodes.push(helper);
            scene.nodes[node].rest = Transform { rotation: rest.inner, ..Transform::IDENTITY };
        } else {
            scene.nodes[node].rest = rest.outer;
        }
        rests.push(rest);
        outers.push(outer);
    }
    for Clip { name, range, channels } in &clips {
        let mut tracks = Vec::new();
        for (&node, channels) in channels {
            let [outer, inner] = motion(node, &channels[..], *range, sheared[node]).tracks(&rests[node])?;
            tracks.extend([Track { node: outers[node], ..outer }, Track { node, ..inner }]);
        }
        let covers = Some(tracks.iter().map(|track| track.node).collect());
        tracks.retain(Track::has_curves);
        let keys = key_range(channels.values().flatten().copied());
        let (duration, first_key) = (range.1 - range.0, keys.map_or(0.0, |keys| (keys.0 - range.0).max(0.0)));
        scene.takes.push(Take { name: name.clone(), duration, first_key, tracks, covers, ..Take::default() });
    }
    Ok(())
}

fn clips<'c, 'a>(document: &Document<'a>, channels: &'c Channels<'a>) -> Read<Vec<Clip<'c, 'a>>> {
    let mut clips = Vec::new();
    for element in document.library("library_animation_clips", "animation_clip") {
        let name = label(element, "name").or(label(element, "id"));
        let name = name.map_or_else(|| format!("#{}", clips.len()), Into::into);
        let own = channels_of(document, element, channels)?;
        let time = |attribute| label(element, attribute).map(|text| number(element, text)).transpose();
        let start = time("start")?.unwrap_or(0.0);
        let last_key = key_range(own.iter().copied()).map_or(start, |keys| keys.1.max(start));
        let end = time("end")?.filter(|&end| end != 0.0 || start < 0.0).unwrap_or(last_key);
        if end < start {
            return Err(element.error(format!("the clip ends at {end} s, before it starts at {start} s")));
        }
        clips.push(Clip { name, range: (start, end), channels: by_node(document, own) });
    }
    if let Some((first, last)) = key_range(channels.all.iter()).filter(|_| clips.is_empty()) {
        let channels = by_node(document, channels.all.iter().collect());
        clips.push(Clip { name: "#0".into(), range: (first.min(0.0), last), channels });
    }
    let mut names: Vec<_> = clips.iter().map(|clip| clip.name.clone()).collect();
    make_unique(&mut names, |index| index);
    Ok(clips.into_iter().zip(names).map(|(clip, name)| Clip { name, ..clip }).collect())
}

/// A clip that names no animation is a part of the whole timeline.
fn channels_of<'c, 'a>(
    document: &Document<'a>,
    clip: Element<'a>,
    channels: &'c Channels<'a>,
) -> Read<Vec<&'c Channel<'a>>> {
    let mut ranges = Vec::from_iter(clip.child("instance_animation").is_none().then_some(0..channels.all.len()));
    for instance in clip.children_named("instance_animation") {
        match document.follow(instance, "url", "animation") {
            Ok(animation) => ranges.extend(channels.of_animation.get(&animation.offset()).cloned()),
            Err(missing) => document.warn(instance.error(format!("an animation is left out: {}", missing.message))),
        }
    }
    document.spend(ranges.iter().map(|range| 16 * range.len()).sum(), clip)?;
    Ok(BTreeSet::from_iter(ranges.into_iter().flatten()).into_iter().map(|index| &channels.all[index]).collect())
}

fn by_node<'c, 'a>(document: &Document, channels: Vec<&'c Channel<'a>>) -> BTreeMap<usize, Vec<&'c Channel<'a>>> {
    let (mut nodes, mut driven, mut repeat) = (BTreeMap::<_, Vec<_>>::new(), HashSet::new(), None);
    for channel in channels {
        if channel.numbers.clone().filter(|&number| driven.insert((channel.node, number))).count() == 0 {
            repeat.get_or_insert(channel.element);
        } else {
            nodes.entry(channel.node).or_default().push(channel);
        }
    }
    if let Some(channel) = repeat {
        let target = label(channel, "target").unwrap_or_default();
        document.warn(channel.error(format!(
            "an earlier channel also drives `{target}`, so this and any like it are skipped; export one action to a \
             file, or export clips"
        )));
    }
    nodes
}
