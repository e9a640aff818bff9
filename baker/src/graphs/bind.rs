//! Finds a graph's clips in the bank.

use throng_formats::bank::{Clip, NONE, Tables};
use throng_formats::source::SourceError;
use throng_formats::source::graph::{Graph, NodeKind};

pub(super) fn bind(t: &Tables, graph: &Graph) -> Result<(u32, Vec<Option<u32>>), SourceError> {
    let mut clips = vec![None; graph.nodes.len()];
    for (node, clip) in graph.nodes.iter().zip(&mut clips) {
        if matches!(node.kind, NodeKind::Clip | NodeKind::AnimationPose) && !node.text("Clip").is_empty() {
            let take = t.find_name(node.text("Clip").rsplit('#').next().unwrap_or_default());
            let found = t.clips.iter().position(|clip| clip.flags & Clip::HIDDEN == 0 && Some(clip.take) == take);
            *clip = Some(found.ok_or_else(|| graph.fault(node.origin, "there is no such clip"))? as u32);
        }
    }
    Ok((clips.iter().flatten().next().map_or(NONE, |&clip| t.clips[clip as usize].rig), clips))
}
