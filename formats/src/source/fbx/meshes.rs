//! Reads a mesh for each node that shows one, with its skin and its morph targets.

use super::materials::{Materials, tint};
use super::morphs::{self, Offset};
use super::{Context, Read, shown, transform, vector};
use crate::bank::MAX_JOINTS;
use crate::source::SourceError;
use crate::source::scene::{
    Binding, LowerMesh, Material, Mender, Mesh, Part, Scene, Skin, SkinJoint, StillPose, TextureSlot, Vertex,
    VertexExtras, Weigher, flip_v, from_srgb, unit_tangent, vertex_colour,
};
use glam::{DAffine3, DVec3, DVec4, Vec3};
use std::collections::HashMap;
use std::sync::Arc;

/// Cutting up a concave polygon can take the square of its corners.
const CORNERS_SQUARED_PER_WORK: usize = 1024;

/// The file's vertices, which polygons' corners share.
struct Shared {
    /// At the default weights. A `normal` is what the blend shapes add to the normals of that vertex's corners.
    vertices: Vec<Vertex>,
    /// For each, whether a blend shape moves it.
    morphs: Vec<bool>,
}

/// Gives the node of each mesh.
pub fn read_meshes(
    context: &mut Context,
    source: &ufbx::Scene,
    materials: &mut Materials,
    scene: &mut Scene,
) -> Read<Vec<usize>> {
    let mut nodes = Vec::new();
    let (points, drawn) = (scene.prop_points(), shown::drawn_nodes(source));
    for (index, node) in source.nodes.iter().enumerate().filter(|&(index, _)| drawn[index]) {
        let name = &scene.nodes[index].name;
        let Some((mut mesh, skin)) = read_mesh(context, node, name, materials, &mut scene.warnings)? else { continue };
        context.spend(points.len(), &format!("mesh `{name:.100}`"))?;
        if let Some(skin) = skin {
            mesh.binding = Binding::Skinned { skin: scene.skins.len(), still: StillPose::Rest };
            scene.skins.push(skin);
        }
        scene.meshes.push(Mesh { points: points.clone(), ..mesh });
        nodes.push(index);
    }
    if scene.meshes.is_empty() && source.meshes.iter().any(|shape| shape.num_triangles > 0) {
        scene.warnings.push(context.fault("Objects", "no mesh is baked, since all are hidden"));
    }
    scene.tell_meshes_apart(|place| place);
    Ok(nodes)
}

/// Gives the meshes the lower levels of their LOD groups. `nodes` has the node of each.
pub fn read_levels(
    context: &mut Context,
    source: &ufbx::Scene,
    materials: &mut Materials,
    nodes: &[usize],
    scene: &mut Scene,
) {
    scene.add_levels(&shown::level_groups(source), nodes, |scene, index, top| {
        // The scene's helper nodes come after the file's. An LOD group hides all its levels but one.
        let node = (*source.nodes).get(index).filter(|node| node.visible || index == top);
        let (Some(node), name) = (node, &scene.nodes[index].name) else { return Ok(None) };
        let read = read_mesh(context, node, name, materials, &mut Vec::new())?;
        Ok(read.map(|(mesh, skin)| LowerMesh { mesh, skin }))
    });
}

/// A node's mesh, if it has polygons, and its skin. The mesh is not yet bound to that, and has no prop points.
fn read_mesh(
    context: &mut Context,
    node: &ufbx::Node,
    name: &str,
    materials: &mut Materials,
    warnings: &mut Vec<SourceError>,
) -> Read<Option<(Mesh, Option<Skin>)>> {
    let Some(shape) = node.mesh.as_deref().filter(|shape| shape.num_triangles > 0) else { return Ok(None) };
    let (index, part) = (node.element.typed_id as usize, format!("mesh `{name:.100}`"));
    context.spend(shape.num_vertices + shape.num_indices + node.materials.count, &part)?;
    let vertices: Vec<Vertex> = (shape.vertices.iter())
        .map(|&position| Vertex { position: vector(position).as_vec3().into(), ..Vertex::default() })
        .collect();
    let mut shared = Shared { morphs: vec![false; vertices.len()], vertices };
    let mut mender = Mender::default();
    let mut blend_shapes = Vec::new();
    for blend_shape in morphs::shapes(context, shape, &part)? {
        let offsets = blend_shape.offsets(context, shared.vertices.len(), &mut mender, &part)?;
        shared.add(&offsets, blend_shape.default_weight());
        blend_shapes.push((blend_shape, offsets));
    }
    let skin = bind(context, warnings, index, shape, &mut shared.vertices, &mut mender, &part)?;
    let mut mesh = Mesh::new(name.into(), Binding::Rigid { node: Some(index) });
    let mut surface = Surface::new(node, shape, materials);
    let copies = add_faces(context, &mut surface, shape, &shared, &mut mesh, &mut mender, &part)?;
    for (blend_shape, offsets) in blend_shapes {
        mesh.targets.push(blend_shape.target(context, &offsets, &copies, &part)?);
    }
    warnings.extend(mender.warning().map(|message| context.fault(&part, message)));
    let geometric = transform::geometric(node);
    context.check_numbers(geometric.to_cols_array(), &part)?;
    mesh.transform(geometric);
    let numbers = mesh.vertices.iter().flat_map(|vertex| vertex.position.into_iter().chain(vertex.uv));
    context.check_numbers(numbers.map(f64::from), &part)?;
    Ok(Some((mesh, skin)))
}

/// What one node's polygons are drawn with.
struct Surface<'a, 'b, 'c> {
    node: &'a ufbx::Node,
    shape: &'a ufbx::Mesh,
    materials: &'a mut Materials<'b, 'c>,
    /// For each of the node's slots that a polygon has used.
    placed: HashMap<usize, Option<Arc<Material>>>,
}

impl<'a, 'b, 'c> Surface<'a, 'b, 'c> {
    fn new(node: &'a ufbx::Node, shape: &'a ufbx::Mesh, materials: &'a mut Materials<'b, 'c>) -> Self {
        Self { node, shape, materials, placed: HashMap::new() }
    }

    /// A slot's tint and its material.
    fn slot(&mut self, slot: usize) -> (DVec4, Option<Arc<Material>>) {
        let source = (*self.node.materials).get(slot);
        let material = self.placed.entry(slot).or_insert_with(|| source.map(|it| self.materials.on(it, self.shape)));
        (source.map_or(DVec4::ONE, |source| tint(source)), material.clone())
    }

    /// A corner's extras. Its tangent is that of the set of coordinates which its material's normal map lies on.
    fn extras(&self, corner: usize, material: Option<&Material>, normal: DVec3, colour: DVec4) -> VertexExtras {
        let sets = &*self.shape.uv_sets;
        let normal_map = material.and_then(|material| material.texture(TextureSlot::Normal));
        let frame = sets.get(normal_map.map_or(0, |map| map.uv_set.into())).and_then(|set| {
            let read = |list: &ufbx::VertexVec3| at_corner(&list.values, &list.indices, corner).map(vector);
            read(&set.vertex_tangent).zip(read(&set.vertex_bitangent))
        });
        let uv = sets.get(1).and_then(|set| at_corner(&set.vertex_uv.values, &set.vertex_uv.indices, corner));
        VertexExtras {
            tangent: frame.map_or([0.0; 4], |(along, across)| unit_tangent(along, normal.cross(along).dot(across))),
            uv1: uv.map_or([0.0; 2], |uv| flip_v([uv.x, uv.y].map(|number| Mender::default().finite(number) as f32))),
            own_colour: vertex_colour(colour, DVec4::ONE),
        }
    }
}

impl Shared {
    /// Adds a blend shape at a weight.
    fn add(&mut self, offsets: &[Offset], weight: f64) {
        let add =
            |to: &mut [f32; 3], offset: DVec3| *to = (Vec3::from(*to).as_dvec3() + offset * weight).as_vec3().into();
        for &(vertex, position, normal) in offsets {
            self.morphs[vertex] = true;
            add(&mut self.vertices[vertex].position, position);
            add(&mut self.vertices[vertex].normal, normal);
        }
    }
}

/// If the mesh has a skin, gives that, and gives the vertices their weights.
fn bind(
    context: &mut Context,
    warnings: &mut Vec<SourceError>,
    node: usize,
    shape: &ufbx::Mesh,
    vertices: &mut [Vertex],
    mender: &mut Mender,
    part: &str,
) -> Read<Option<Skin>> {
    let mut joints = Vec::new();
    let mut influences: Vec<Vec<(u16, f64)>> = vec![Vec::new(); vertices.len()];
    for cluster in shape.skin_deformers.iter().flat_map(|skin| &skin.clusters) {
        context.spend(1 + cluster.weights.count / 2, part)?;
        let Some(bone) = &cluster.bone_node else { continue };
        if joints.len() == MAX_JOINTS {
            return Err(
                context.fault(part, format!("its skin passes the limit of {MAX_JOINTS} joints; split the mesh"))
            );
        }
        let ufbx::Matrix { m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23 } = cluster.mesh_node_to_bone;
        let columns = [m00, m10, m20, m01, m11, m21, m02, m12, m22, m03, m13, m23];
        context.check_numbers(columns, part)?;
        let weights = cluster.weights.iter().map(|&weight| mender.finite(weight));
        for (&vertex, weight) in cluster.vertices.iter().zip(weights).filter(|&(_, weight)| weight > 0.0) {
            // Exporters leave behind the weights of vertices that were deleted.
            if let Some(influences) = influences.get_mut(vertex as usize) {
                influences.push((joints.len() as u16, weight));
            }
        }
        let inverse_bind = DAffine3::from_cols_array(&columns);
        joints.push(SkinJoint { node: Some(bone.element.typed_id as usize), inverse_bind });
    }
    if joints.is_empty() {
        return Ok(None);
    }
    // A vertex that no joint moves stays on the mesh's own node.
    let own = joints.len() as u16;
    if influences.iter().any(Vec::is_empty) {
        joints.push(SkinJoint { node: Some(node), inverse_bind: DAffine3::IDENTITY });
    }
    let mut weigher = Weigher::default();
    for (vertex, mut influences) in vertices.iter_mut().zip(influences) {
        influences.extend(influences.is_empty().then_some((own, 1.0)));
        weigher.weigh(vertex, &mut influences);
    }
    warnings.extend(weigher.warnings().map(|message| context.fault(part, message)));
    Ok(Some(Skin { joints }))
}

/// Each corner has its own normal, colour and texture coordinates. Corners that agree become one vertex, unless a
/// blend shape can part them, as it does closed lips. Gives the copies of each vertex that [`morphs::Shape::target`] needs.
fn add_faces(
    context: &mut Context,
    surface: &mut Surface,
    shape: &ufbx::Mesh,
    shared: &Shared,
    mesh: &mut Mesh,
    mender: &mut Mender,
    part: &str,
) -> Read<Vec<Vec<(u32, f64)>>> {
    let mut known = HashMap::new();
    let mut copies = vec![Vec::new(); shared.vertices.len()];
    for (number, &face) in shape.faces.iter().enumerate().filter(|(_, face)| face.num_indices >= 3) {
        let slot = shape.face_material.get(number).map_or(0, |&slot| slot as usize);
        let (tint, material) = surface.slot(slot);
        let mut corners = Vec::new();
        for corner in (face.index_begin as usize..).take(face.num_indices as usize) {
            let mut vertex = at_corner(&shared.vertices, &shape.vertex_indices, corner)
                .ok_or_else(|| context.fault(part, format!("polygon {number} has a vertex that does not exist")))?;
            let (normals, uvs, colours) = (&shape.vertex_normal, &shape.vertex_uv, &shape.vertex_color);
            let normal = at_corner(&normals.values, &normals.indices, corner)
                .map(|normal| vector(normal) + Vec3::from(vertex.normal).as_dvec3());
            let normal = DVec3::from(normal.unwrap_or_default().to_array().map(|number| mender.finite(number)));
            vertex.normal = normal.normalize_or_zero().as_vec3().into();
            let uv = at_corner(&uvs.values, &uvs.indices, corner);
            vertex.uv = uv.map_or([0.0; 2], |uv| flip_v([uv.x, uv.y].map(|number| mender.finite(number) as f32)));
            let colour = at_corner(&colours.values, &colours.indices, corner).map_or(DVec4::ONE, vector4);
            let colour = from_srgb(colour.to_array().map(|number| mender.finite(number)).into());
            vertex.colour = vertex_colour(colour, tint);
            let morphed = Some(shape.vertex_indices[corner] as usize).filter(|&original| shared.morphs[original]);
            let extras = surface.extras(corner, material.as_deref(), normal, colour);
            // Exporters' tangents differ slightly from corner to corner, so only a change of side is a seam.
            let seams = [extras.uv1[0], extras.uv1[1], extras.tangent[3]].map(f32::to_bits);
            let content: [u8; size_of::<Vertex>()] = bytemuck::cast(vertex);
            let index = *known.entry((content, seams, morphed)).or_insert_with(|| {
                if let Some(original) = morphed {
                    let to_unit_length = if vertex.normal == [0.0; 3] { 0.0 } else { normal.length_recip() };
                    copies[original].push((mesh.vertices.len() as u32, to_unit_length));
                }
                mesh.vertices.push(vertex);
                mesh.extras.push(extras);
                mesh.vertices.len() as u32 - 1
            });
            corners.push(index);
        }
        let position = |&corner: &u32| DVec3::from(mesh.vertices[corner as usize].position.map(f64::from));
        let triangles = fan(&corners.iter().map(position).collect::<Vec<_>>());
        let triangles = triangles.map_or_else(|| cut_concave(context, shape, face, part), Ok)?;
        // Polygons of several materials may take turns, and each part holds the node's name.
        let name = &surface.node.element.name;
        context.spend(name.len() / 64, part)?;
        mesh.extend_parts(triangles.len(), slot, || Part::new(name, slot, material));
        mesh.triangles.extend(triangles.into_iter().map(|triangle| triangle.map(|corner| corners[corner])));
    }
    Ok(copies)
}

/// The wrapper's own indexing panics where a file has too few values.
fn at_corner<T: Copy>(values: &[T], indices: &[u32], corner: usize) -> Option<T> {
    values.get(*indices.get(corner)? as usize).copied()
}

fn vector4(vector: ufbx::Vec4) -> DVec4 {
    DVec4::new(vector.x, vector.y, vector.z, vector.w)
}

/// Triangles around the first or second corner, if they all face as the polygon does. That holds for every convex
/// polygon and every quad, and is worked out alike on every machine.
fn fan(corners: &[DVec3]) -> Option<Vec<[usize; 3]>> {
    let count = corners.len();
    let around = |hub: usize| (1..count - 1).map(move |step| [hub, hub + step, (hub + step + 1) % count]);
    let normal = |[a, b, c]: [usize; 3]| (corners[b] - corners[a]).cross(corners[c] - corners[a]);
    let facing: DVec3 = around(0).map(normal).sum();
    let hub = (0..2).find(|&hub| around(hub).all(|triangle| normal(triangle).dot(facing) >= 0.0));
    hub.or((count <= 4).then_some(0)).map(|hub| around(hub).collect())
}

fn cut_concave(context: &mut Context, shape: &ufbx::Mesh, face: ufbx::Face, part: &str) -> Read<Vec<[usize; 3]>> {
    let count = face.num_indices as usize;
    context.spend(count.saturating_mul(count) / CORNERS_SQUARED_PER_WORK, part)?;
    let mut corners = vec![0; 3 * (count - 2)];
    let triangles = ufbx::triangulate_face(&mut corners, shape, face) as usize;
    let own = |triangle: &[u32; 3]| triangle.map(|corner| (corner - face.index_begin) as usize);
    Ok(corners.as_chunks().0.iter().take(triangles).map(own).collect())
}
