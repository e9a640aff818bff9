//! XMODEL_EXPORT: bones in their bind pose, and one skinned mesh.

use super::lines::{Lines, Read, words};
use crate::bank::MAX_JOINTS;
use crate::source::scene::*;
use crate::source::{Place, SourceError};
use glam::{DAffine3, DQuat, DVec3};
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

/// Right-handed, +Z up, inches.
const SPACE: SourceSpace = SourceSpace { handedness: Handedness::Right, up: UpAxis::Z, metres_per_unit: Some(0.0254) };

#[derive(Clone, Debug)]
pub struct Model {
    /// With no takes.
    pub scene: Scene,
    /// Each bone in model space, as written.
    pub bind: Vec<DAffine3>,
    /// The bones, parents first.
    pub order: Vec<usize>,
    pub named: HashMap<String, usize>,
}

/// Where a root bone has the actor: at its offset, facing its X axis. One that points straight up keeps `before`.
pub fn place(root: &DAffine3, before: DQuat) -> Transform {
    let DVec3 { x, y, .. } = root.matrix3.x_axis;
    let rotation = if x * x + y * y > 1e-6 { DQuat::from_rotation_z(libm::atan2(y, x)) } else { before };
    Transform { translation: root.translation, rotation, scale: DVec3::ONE }
}

/// A bone relative to its parent, both in model space.
pub fn local(parent: &DAffine3, bone: &DAffine3) -> Transform {
    Transform { scale: DVec3::ONE, ..Transform::from_matrix(&(parent.inverse() * *bone)) }
}

/// `name` is for the mesh.
pub fn read(lines: &mut Lines, file: &str, name: String, mut images: Images) -> Read<Model> {
    lines.expect("MODEL")?;
    let version = lines.integer("VERSION", 5..8)?;
    let (count, first_line) = (lines.integer("NUMBONES", 1..MAX_JOINTS + 1)?, lines.line);
    lines.accept("NUMCOSMETICS");
    let (mut scene, mut taken) = (Scene { file: file.into(), space: SPACE, ..Scene::default() }, HashSet::new());
    for bone in 0..count {
        let ([_, parent], name) = lines.named("BONE", bone, &mut taken)?;
        let parent = (parent != -1.0).then(|| lines.whole("the parent", parent, 0..count)).transpose()?;
        scene.nodes.push(Node { name, parent, rest: Transform::IDENTITY });
    }
    let order = scene.depth_first();
    if order.len() < count || scene.nodes.iter().filter(|node| node.parent.is_none()).count() > 1 {
        return Err(lines.fault_at(first_line, "the bones must all hang from one root, which has the parent -1"));
    }
    let bind = lines.pose("BONE", count)?;
    for (node, own) in scene.nodes.iter_mut().zip(&bind) {
        node.rest = local(&node.parent.map_or(place(own, DQuat::IDENTITY).matrix(), |parent| bind[parent]), own);
    }
    scene.joints = (0..count).collect();

    let mut weigher = Weigher::default();
    let points = (0..lines.count("NUMVERTS")?).map(|place| point(lines, place, count, &mut weigher));
    let points = points.collect::<Read<Vec<_>>>()?;
    scene.warnings.extend(weigher.warnings().map(|message| SourceError::new(file, Place::File, message)));
    let mut mesh = Mesh::new(name, Binding::Skinned { skin: 0, still: StillPose::Rest });
    faces(lines, version, &points, &mut mesh, &mut images)?;
    // A material names its image in the game's own folders, so a missing one is usual, and `images.notes` are dropped.
    if !mesh.triangles.is_empty() {
        let joints = (0..count).map(|bone| SkinJoint { node: Some(bone), inverse_bind: bind[bone].inverse() });
        scene.skins.push(Skin { joints: joints.collect() });
        scene.meshes.push(Mesh { points: scene.prop_points(), ..mesh });
    }
    let named = scene.nodes.iter().map(|node| node.name.clone()).zip(0..).collect();
    Ok(Model { scene, bind, order, named })
}

/// A vertex, but for what its corners say.
fn point(lines: &mut Lines, place: usize, bones: usize, weigher: &mut Weigher) -> Read<Vertex> {
    lines.integer("VERT", place..place + 1)?;
    let position = lines.numbers("OFFSET")?.map(|number| number as f32);
    let (mut vertex, mut influences) = (Vertex { position, colour: [255; 4], ..Vertex::default() }, Vec::new());
    for _ in 0..lines.count("BONES")? {
        let [bone, weight] = lines.mended_numbers("BONE", 1)?;
        let bone = lines.whole("the bone", bone, 0..bones)? as u16;
        if weight < 0.0 {
            return Err(lines.fault(format!("the weight is {weight}; it must be from 0 to 1")));
        }
        influences.extend((weight > 0.0).then_some((bone, weight)));
    }
    weigher.weigh(&mut vertex, &mut influences);
    Ok(vertex)
}

/// Reads to the end. A point keeps its number, and gets a further vertex for each other way that a corner has it.
fn faces(lines: &mut Lines, version: usize, points: &[Vertex], mesh: &mut Mesh, images: &mut Images) -> Read<()> {
    let (mut vertices, mut triangles) = (points.to_vec(), Vec::new());
    let (mut known, mut unused) = (HashMap::new(), vec![true; points.len()]);
    // The highest object and material, each with its line.
    let mut highest = [None; 2];
    // Each triangle's object and material.
    let mut owners = Vec::new();
    for _ in 0..lines.count("NUMFACES")? {
        let mut owner = [0; 2];
        for (place, number) in lines.numbers::<4>("TRI")?.into_iter().take(2).enumerate() {
            owner[place] = lines.whole("an index", number, 0..usize::MAX)?;
            highest[place] = highest[place].max(Some((owner[place], lines.line)));
        }
        owners.push(owner);
        let mut triangle = [0; 3];
        // Front faces are clockwise.
        for place in [0, 2, 1] {
            let (point, vertex) = corner(lines, version, points)?;
            let key = (point, vertex.normal.map(f32::to_bits), vertex.uv.map(f32::to_bits), vertex.colour);
            triangle[place] = *known.entry(key).or_insert_with(|| {
                let place = if std::mem::take(&mut unused[point]) { point } else { vertices.len() };
                vertices.resize(vertices.len().max(place + 1), vertex);
                vertices[place] = vertex;
                place as u32
            });
        }
        triangles.push(triangle);
    }
    let mut lists = [Vec::new(), Vec::new()];
    for ((keyword, highest), list) in ["OBJECT", "MATERIAL"].into_iter().zip(highest).zip(&mut lists) {
        let count = lines.count(&format!("NUM{keyword}S"))?;
        for place in 0..count {
            let ([number], text) = lines.quoted(keyword)?;
            list.push(text);
            lines.whole(&format!("`{keyword}`"), number, place..place + 1)?;
            while keyword == "MATERIAL" && !lines.at_end() && !lines.is_at(keyword) {
                lines.skip();
            }
        }
        // A triangle has to name one even in a file that lists none.
        if let Some((index, line)) = highest.filter(|&(index, _)| index >= count.max(1)) {
            return Err(lines.fault_at(line, format!("it has `{keyword}` {index}, and `NUM{keyword}S` is {count}")));
        }
    }
    let ([objects, listed], mut materials) = (lists, HashMap::new());
    for run in owners.chunk_by(|a, b| a == b) {
        let [object, index] = run[0];
        let read = || listed.get(index).map(|text| Arc::new(material(text, images)));
        let material = materials.entry(index).or_insert_with(read).clone();
        let node = format!("{:.200}", objects.get(object).copied().unwrap_or_default());
        mesh.parts.push(Part { triangle_count: run.len() as u32, ..Part::new(&node, index, material) });
    }
    (mesh.vertices, mesh.triangles) = (vertices, triangles);
    Ok(())
}

/// `text` lies between the outermost quotation marks of `"name" "shading" "image"`. Version 5 has only the name. Some
/// exporters write the image as `color:PATH`, and may follow that with other maps, as in ` normal:PATH`.
fn material(text: &str, images: &mut Images) -> Material {
    let mut fields = text.split('"').step_by(2);
    let mut material = Material::new(fields.next().unwrap_or_default().into());
    let maps = fields.nth(1).unwrap_or_default();
    let colour = maps.strip_prefix("color:").unwrap_or(maps);
    let path =
        [" normal:", " specular:"].iter().fold(colour, |path, next| path.split(next).next().unwrap_or(path)).trim();
    if !file_name(path).is_empty() {
        material.textures.push(Texture::new(TextureSlot::BaseColour, images.external(&[path], "")));
    }
    material
}

fn corner(lines: &mut Lines, version: usize, points: &[Vertex]) -> Read<(usize, Vertex)> {
    let (point, normal, colour, uv) = if version == 5 {
        let [point, x, y, z, u, v] = lines.mended_numbers("VERT", 1)?;
        (lines.whole("`VERT`", point, 0..points.len())?, [x, y, z], [1.0; 4], [u, v])
    } else {
        let (point, normal) = (lines.integer("VERT", 0..points.len())?, lines.mended_numbers("NORMAL", 0)?);
        let (colour, sets) = (lines.mended_numbers("COLOR", 0)?, lines.expect("UV")?);
        let [_, u, v] = match words(sets).next() {
            Some("1") => lines.mended_numbers_in(sets, 1)?,
            _ => lines.mended_numbers_in(&words(sets).take(3).collect::<Vec<_>>().join(" "), 1)?,
        };
        (point, normal, colour, [u, v])
    };
    let (normal, uv) = (DVec3::from(normal).normalize_or_zero().as_vec3().into(), uv.map(|number| number as f32));
    Ok((point, Vertex { normal, uv, colour: colour.map(|part| (part * 255.0).round() as u8), ..points[point] }))
}
