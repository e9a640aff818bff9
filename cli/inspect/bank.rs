//! Lists what a bank holds.

use crate::Outcome;
use crate::files::open_bank;
use crate::options::Format;
use crate::output::{self, count, milliseconds, short, table};
use serde_json::{Value, json};
use std::io::Write;
use std::path::Path;
use throng::{Bank, ClipInfo, ImageInfo, MeshInfo, RigId, UnitInfo, tree::TreeInfo};

pub fn list(path: &Path, format: &Format, out: &mut impl Write) -> Outcome {
    let bank = open_bank(path)?;
    if format.json {
        return output::json(out, &describe(&bank));
    }
    let counts =
        [count(bank.rigs().count(), "rig"), count(bank.clips().count(), "clip"), count(bank.units().count(), "unit")];
    let (name, size) = (path.display(), output::size(bank.byte_len()));
    writeln!(out, "{name}: {}, {size}, content hash {:016x}", counts.join(", "), bank.content_hash())?;
    if bank.clips().next().is_some() {
        writeln!(out)?;
        table(
            out,
            ["Clip", " Seconds", " Joints", " Frames", " Keys", " Error", " Bound", "Root motion", "Markers"],
            bank.clips().map(clip_row),
        )?;
    }
    if bank.clips().any(|clip| clip.curves().len() > 0) {
        writeln!(out)?;
        let clips = bank.clips().filter(|clip| clip.curves().len() > 0);
        table(out, ["Clip", "Curves"], clips.map(|clip| [clip.name().into(), sorted_curves(clip).join(", ")]))?;
    }
    if bank.meshes().any(|mesh| mesh.morph_targets().len() > 0) {
        writeln!(out)?;
        table(out, ["Mesh", "Morph target", " Default", " Vertices"], bank.meshes().flat_map(morph_target_rows))?;
    }
    if bank.meshes().any(|mesh| mesh.levels().len() > 1 || mesh.parts().any(|part| part.material().is_some())) {
        writeln!(out)?;
        let drawn = bank.meshes().filter(|mesh| mesh.parts().len() > 0);
        table(out, ["Mesh", "Triangles (error) at each level", "Materials"], drawn.map(surface_row))?;
    }
    if bank.images().len() > 0 {
        writeln!(out)?;
        let size = |image: ImageInfo| image.bytes().map_or("absent".into(), |bytes| output::size(bytes.len()));
        table(out, ["Image", " Size"], bank.images().map(|image| [image.name().into(), size(image)]))?;
    }
    if bank.units().next().is_some() {
        writeln!(out)?;
        table(
            out,
            ["Unit", " Walk", " Run", "Attacks (first hit, repeat)"],
            bank.units().map(|unit| unit_row(&bank, unit)),
        )?;
    }
    if bank.trees().next().is_some() {
        writeln!(out)?;
        let rows = bank.trees().map(|tree| {
            let [nodes, leaves, clips] = tree_counts(tree).map(|count| count.to_string());
            [tree.name().into(), nodes, leaves, clips, rig_name(&bank, tree.rig()).unwrap_or_default().into()]
        });
        table(out, ["Tree", " Nodes", " Leaves", " With a clip", "Rig"], rows)?;
    }
    if bank.graphs().next().is_some() {
        writeln!(out)?;
        let rows = bank.graphs().map(|graph| {
            let rig = rig_name(&bank, graph.rig()).unwrap_or_default();
            [graph.name().into(), graph.parameters().count().to_string(), rig.into()]
        });
        table(out, ["Graph", " Parameters", "Rig"], rows)?;
    }
    Ok(())
}

/// Its nodes, its leaves and those of them that have a clip.
fn tree_counts(tree: TreeInfo) -> [usize; 3] {
    let leaves = tree.nodes().filter(|node| node.is_leaf());
    [tree.nodes().len(), leaves.clone().count(), leaves.filter(|leaf| leaf.clip().is_some()).count()]
}

fn rig_name(bank: &Bank, rig: Option<RigId>) -> Option<&str> {
    Some(bank.rig_info(rig?).ok()?.name())
}

fn clip_row(clip: ClipInfo) -> [String; 9] {
    let markers: Vec<_> = clip.markers().map(|marker| format!("{} at {:.3}", marker.name, marker.phase)).collect();
    [
        clip.name().to_owned(),
        format!("{:.3}", clip.duration().as_secs_f64()),
        clip.rig().skeleton().joints().len().to_string(),
        clip.frame_count().to_string(),
        output::size(clip.byte_len()),
        format!("{:.5}", clip.error()),
        format!("{:.5}", clip.error_bound()),
        clip.root_motion().map_or_else(String::new, |motion| {
            let (travel, turn) = (motion.translation().mag(), motion.turn().to_degrees());
            format!("{travel:.2} at {:.2}/s, {turn:.0}°", clip.speed())
        }),
        markers.join(", "),
    ]
}

fn sorted_curves(clip: ClipInfo<'_>) -> Vec<&str> {
    let mut names = Vec::from_iter(clip.curves());
    names.sort_unstable();
    names
}

fn morph_target_rows(mesh: MeshInfo) -> impl Iterator<Item = [String; 4]> {
    mesh.morph_targets().map(move |target| {
        let (weight, vertices) = (format!("{:.3}", target.default_weight()), target.deltas().len().to_string());
        [mesh.name().into(), target.name().into(), weight, vertices]
    })
}

fn surface_row(mesh: MeshInfo) -> [String; 3] {
    let lower = mesh.levels().skip(1).map(|level| format!(", {} ({:.4})", level.triangles().len(), level.error()));
    let mut materials = Vec::from_iter(mesh.parts().filter_map(|part| Some(part.material()?.name())));
    materials.dedup();
    [mesh.name().into(), mesh.triangles().len().to_string() + &lower.collect::<String>(), materials.join(", ")]
}

fn unit_row(bank: &Bank, unit: UnitInfo) -> [String; 4] {
    let attacks = unit.attacks().map(|(state, attack)| {
        format!(
            "{} ({}, {} ms)",
            bank.text(state).unwrap_or_default(),
            milliseconds(attack.first_hit()),
            milliseconds(attack.repeat())
        )
    });
    let [walk, run] = [unit.walk_speed(), unit.run_speed()].map(|speed| format!("{speed:.2}"));
    [unit.name().to_owned(), walk, run, attacks.collect::<Vec<_>>().join(", ")]
}

fn describe(bank: &Bank) -> Value {
    let clips = bank.clips().map(|clip| {
        let markers = clip
            .markers()
            .map(|marker| json!({"kind": marker.kind.as_str(), "name": marker.name, "phase": marker.phase}));
        let corners = [clip.bounds().min(), clip.bounds().max()].map(|corner| corner.as_array().map(short));
        json!({
            "name": clip.name(),
            "duration": clip.duration().as_micros() as f64 / 1e6,
            "joints": clip.rig().skeleton().joints().len(),
            "bytes": clip.byte_len(),
            "rig": clip.rig().name(),
            "frames": clip.frame_count(),
            "loop": clip.loops(),
            "additive": clip.is_additive(),
            "root_motion": clip.root_motion().map(|motion| json!({
                "translation": motion.translation().as_array().map(short),
                "turn_degrees": short(motion.turn().to_degrees()),
                "speed": short(clip.speed()),
            })),
            "error": short(clip.error()),
            "error_bound": short(clip.error_bound()),
            "bounds": {"min": corners[0], "max": corners[1]},
            "markers": markers.collect::<Value>(),
            "curves": sorted_curves(clip),
        })
    });
    let units = bank.units().map(|unit| {
        let attacks = unit.attacks().map(|(state, attack)| {
            let (repeat, prepare) = (milliseconds(attack.repeat()), milliseconds(attack.first_hit()));
            json!({"animation": bank.text(state).ok(), "repeat_ms": repeat, "prepare_ms": prepare})
        });
        let (walk, run) = (short(unit.walk_speed()), short(unit.run_speed()));
        json!({"name": unit.name(), "walk_speed": walk, "run_speed": run, "attacks": attacks.collect::<Value>()})
    });
    let rigs = bank.rigs().map(|rig| {
        let joints = rig.skeleton().joints().map(|joint| json!({"name": joint.name, "parent": joint.parent}));
        json!({"name": rig.name(), "size": short(rig.size()), "joints": joints.collect::<Value>()})
    });
    let meshes = bank.meshes().map(|mesh| {
        let targets = mesh.morph_targets().map(|target| {
            json!({"name": target.name(), "default_weight": short(target.default_weight()), "vertices": target.deltas().len()})
        });
        let levels = mesh.levels().map(|level| json!({"triangles": level.triangles().len(), "error": short(level.error())}));
        let parts = mesh.parts().map(|part| {
            json!({
                "triangles": part.triangles().len(),
                "material": part.material().map(|material| material.id().index()),
                "node": part.node(),
                "primitive": part.primitive(),
                "transform": part.transform().to_array().map(short),
            })
        });
        json!({
            "name": mesh.name(),
            "rig": mesh.rig().map(|rig| rig.name()),
            "joints": mesh.joints().len(),
            "vertices": mesh.vertices().len(),
            "points": mesh.points().collect::<Value>(),
            "morph_targets": targets.collect::<Value>(),
            "parts": parts.collect::<Value>(),
            "levels": levels.collect::<Value>(),
        })
    });
    let trees = bank.trees().map(|tree| {
        let ([nodes, leaves, clips], rig) = (tree_counts(tree), rig_name(bank, tree.rig()));
        json!({"name": tree.name(), "rig": rig, "node_count": nodes, "leaf_count": leaves, "clip_count": clips})
    });
    let graphs = bank.graphs().map(|graph| {
        json!({"name": graph.name(), "rig": rig_name(bank, graph.rig()), "parameter_count": graph.parameters().count()})
    });
    let materials = bank.materials().map(|material| {
        json!({"name": material.name(), "images": material.textures().map(|it| it.image.id().index()).collect::<Value>()})
    });
    let images = bank.images().map(|image| {
        json!({"name": image.name(), "media_type": image.media_type(), "bytes": image.bytes().map(<[u8]>::len)})
    });
    let space = bank.space();
    json!({
        "bytes": bank.byte_len(),
        "content_hash": format!("{:016x}", bank.content_hash()),
        "space": {"metres_per_unit": space.metres_per_unit.map(short), "up": space.up.map(<[f32; 3]>::from), "right_handed": space.right_handed},
        "clips": clips.collect::<Value>(),
        "units": units.collect::<Value>(),
        "trees": trees.collect::<Value>(),
        "graphs": graphs.collect::<Value>(),
        "rigs": rigs.collect::<Value>(),
        "meshes": meshes.collect::<Value>(),
        "materials": materials.collect::<Value>(),
        "images": images.collect::<Value>(),
    })
}
