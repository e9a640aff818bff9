//! Lists the takes, meshes and joints of a model file, by the names that a unit file gives them.

use crate::Outcome;
use crate::options::Format;
use crate::output::{self, count, table};
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;
use throng_formats::source::Files;
use throng_formats::source::scene::{Binding, Mesh, Scene};

/// A joint, and the nearest joint above it.
struct Joint<'a> {
    name: &'a str,
    parent: Option<&'a str>,
    depth: usize,
}

/// A deeper joint is indented no further.
const MOST_INDENT: usize = 24;

pub fn list(path: &Path, format: &Format, out: &mut impl Write) -> Outcome {
    let (files, name) = Files::around(path)?;
    let scene = Scene::read(&files, &name)?;
    scene.warnings.iter().for_each(|warning| output::note("warning", warning));
    let holders = holders(&scene);
    let joints = joints(&scene, &holders);
    let joint_of = |node: Option<usize>| Some(scene.nodes[holders[node?]?].name.as_str());
    let hanger = |mesh: &Mesh| if let Binding::Rigid { node } = mesh.binding { joint_of(node) } else { None };
    let is_skinned = |mesh: &Mesh| matches!(mesh.binding, Binding::Skinned { .. });
    let points = scene.nodes.iter().enumerate();
    let points = Vec::from_iter(points.filter_map(|(at, node)| Some((node.prop_point_name()?, joint_of(Some(at))))));

    if format.json {
        let takes = scene.takes.iter().map(|take| {
            let curves = Vec::from_iter(take.curves.keys());
            json!({ "name": take.name, "duration": take.duration, "nodes": take.tracks.len(), "curves": curves })
        });
        let meshes = scene.meshes.iter().map(|mesh| {
            json!({
                "name": mesh.name,
                "vertices": mesh.vertices.len(),
                "triangles": mesh.triangles.len(),
                "skinned": is_skinned(mesh),
                "joint": hanger(mesh),
            })
        });
        let description = json!({
            "takes": takes.collect::<Value>(),
            "meshes": meshes.collect::<Value>(),
            "joints": joints.iter().map(|joint| json!({ "name": joint.name, "parent": joint.parent })).collect::<Value>(),
            "points": points.iter().map(|(name, joint)| json!({ "name": name, "joint": joint })).collect::<Value>(),
        });
        return output::json(out, &description);
    }
    let meshes = format!("{} {}", scene.meshes.len(), if scene.meshes.len() == 1 { "mesh" } else { "meshes" });
    let (name, takes) = (output::printable(&path.display().to_string()), count(scene.takes.len(), "take"));
    writeln!(out, "{name}: {takes}, {meshes}, {}", count(joints.len(), "joint"))?;
    let takes = scene
        .takes
        .iter()
        .map(|take| [take.name.clone(), format!("{:.3}", take.duration), take.tracks.len().to_string()]);
    section(out, ["Take", " Seconds", " Nodes"], takes)?;
    let meshes = scene.meshes.iter().map(|mesh| {
        let follows = if is_skinned(mesh) { "(its skin)" } else { hanger(mesh).unwrap_or_default() };
        [mesh.name.clone(), mesh.vertices.len().to_string(), mesh.triangles.len().to_string(), follows.into()]
    });
    section(out, ["Mesh", " Vertices", " Triangles", "Follows"], meshes)?;
    section(out, ["Joint"], joints.iter().map(|joint| ["  ".repeat(joint.depth.min(MOST_INDENT)) + joint.name]))?;
    let points = points.iter().map(|&(name, joint)| [name.into(), joint.unwrap_or_default().into()]);
    section(out, ["Prop point", "Follows"], points)
}

/// A table after an empty line, or nothing if it has no rows.
fn section<const N: usize>(
    out: &mut impl Write,
    headings: [&str; N],
    rows: impl ExactSizeIterator<Item = [String; N]>,
) -> Outcome {
    if rows.len() == 0 {
        return Ok(());
    }
    writeln!(out)?;
    table(out, headings, rows)
}

/// For each node, the joint that it is or hangs from. A vehicle has the joints that the baker would give it.
fn holders(scene: &Scene) -> Vec<Option<usize>> {
    let mut holders = vec![None; scene.nodes.len()];
    throng_baker::joints_of(scene).into_iter().for_each(|joint| holders[joint] = Some(joint));
    for node in scene.depth_first() {
        holders[node] = holders[node].or(scene.nodes[node].parent.and_then(|parent| holders[parent]));
    }
    holders
}

/// Parents come first.
fn joints<'a>(scene: &'a Scene, holders: &[Option<usize>]) -> Vec<Joint<'a>> {
    let (mut joints, mut depths) = (Vec::new(), vec![0; scene.nodes.len()]);
    for node in scene.depth_first().into_iter().filter(|&node| holders[node] == Some(node)) {
        let parent = scene.nodes[node].parent.and_then(|parent| holders[parent]);
        depths[node] = parent.map_or(0, |parent| depths[parent] + 1);
        let name = |node: usize| scene.nodes[node].name.as_str();
        joints.push(Joint { name: name(node), parent: parent.map(name), depth: depths[node] });
    }
    joints
}
