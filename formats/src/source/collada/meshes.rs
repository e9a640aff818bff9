//! Gives the scene a mesh for each instance of a geometry, with its primitives joined.

use super::document::{Cache, Document, label};
use super::geometry::{Primitive, Welder, primitives};
use super::materials::{Materials, is_double_sided};
use super::skin::{self, Shape};
use super::tree::Tree;
use super::{Dialect, Read, morph};
use crate::source::scene::{
    Binding, Images, Mesh, Part, Scene, Skin, SkinJoint, StillPose, Vertex, VertexExtras, Weigher, flip_v, from_srgb,
    vertex_colour,
};
use crate::source::xml::Element;
use glam::{DAffine3, DVec4, Vec3, Vec4};
use std::rc::Rc;

/// What a triangle takes in time and memory, counted in the numbers that a file may unpack to.
const TRIANGLE_COST: usize = 8;

/// `origin` is the node that stands for the file's own space, if that is not the model's.
pub fn read<'a>(
    document: &Document<'a>,
    tree: &Tree<'a>,
    origin: Option<usize>,
    images: &mut Images,
    scene: &mut Scene,
) -> Read<()> {
    let (geometries, skins, objects, sides) = (Cache::new(), Cache::new(), Cache::new(), Cache::new());
    let mut materials = Materials::new(document, images);
    let shape_keys = morph::shape_keys(document);
    let mut hidden = vec![false; scene.nodes.len()];
    tree.nodes.iter().zip(&mut hidden).for_each(|(node, hidden)| *hidden = node.definition.is_hidden);
    scene.mark_descendants(&mut hidden);
    if tree.objects().next().is_some() && tree.objects().all(|(node, _)| hidden[node]) {
        document.warn(tree.scene.error("no mesh is baked, since all are hidden"));
    }
    for (node, instance) in tree.objects().filter(|&(node, _)| !hidden[node]) {
        let object = objects.get(instance, || {
            let Shape { geometry, skin, morph } = Shape::of(document, instance)?;
            let morph = morph.or_else(|| shape_keys.get(&geometry.as_ref().ok()?.offset()).copied());
            let has_two_sides =
                geometry.as_ref().map_or(Ok(Rc::default()), |&it| sides.get(it, || Ok(is_double_sided(it))))?;
            let mut primitives = match geometry {
                Ok(geometry) => geometries.get(geometry, || primitives(document, geometry))?,
                Err(missing) => {
                    document.warn(instance.error(format!("a mesh is left out: {}", missing.message)));
                    Rc::default()
                }
            };
            if let Some(morph) = morph {
                document.warn(morph.error("morph targets stay at the weights that the file shows, and do not move"));
                primitives = morph::apply(document, morph, &primitives)?.into();
            }
            Ok((primitives, skin, materials.bound_by(instance)?, *has_two_sides))
        })?;
        let (primitives, skin, bindings, has_two_sides) = &*object;
        let skin = skin.map(|skin| skins.get(skin, || skin::Skin::read(document, tree, skin))).transpose()?;
        let weights = skin.as_deref().filter(|skin| !skin.joints.is_empty());
        let name = &scene.nodes[node].name;
        document.spend((32 + name.len() / 4).saturating_mul(primitives.len().max(1)), instance)?;
        let mut mesh = Mesh::new(name.clone(), Binding::Rigid { node: Some(node) });
        let (mut welder, mut points) = (Welder::default(), Vec::new());
        for primitive in primitives.iter() {
            document.spend(TRIANGLE_COST * primitive.triangles.len(), instance)?;
            let bound = label(primitive.element, "material").and_then(|symbol| bindings.get(symbol));
            let mut add = |corner| {
                let point = weights.map(|_| primitive.point(corner));
                let (vertex, extras) = vertex(primitive, corner, bound.map_or(DVec4::ONE, |bound| bound.tint));
                let index = welder
                    .add(vertex, point.map(|at| at as u32).into_iter().chain(extras.uv1.map(f32::to_bits)).collect());
                mesh.extras.extend((index as usize == mesh.extras.len()).then_some(extras));
                points.extend(point.filter(|_| index as usize == points.len()));
                index
            };
            mesh.triangles.extend(primitive.triangles.iter().map(|corners| corners.map(&mut add)));
            let material = bound.map(|bound| materials.on(bound, primitive, *has_two_sides));
            mesh.extend_parts(primitive.triangles.len(), primitive.place, || {
                Part::new(name, primitive.place, material)
            });
        }
        mesh.vertices = welder.vertices;
        mesh.transform(skin.as_ref().map_or(DAffine3::IDENTITY, |skin| skin.bind_shape));
        if !mesh.vertices.iter().all(|vertex| Vec3::from(vertex.position).is_finite()) {
            return Err(instance.error("the bind shape or a morph moves a vertex beyond what a 32-bit float can hold"));
        }
        if let Some(skin) = weights {
            mesh.binding = Binding::Skinned { skin: scene.skins.len(), still: StillPose::Rest };
            weigh(document, skin, &mut mesh.vertices, &points);
            scene.skins.push(palette(document, tree, instance, skin, origin, &mesh)?);
        }
        if !mesh.triangles.is_empty() {
            scene.meshes.push(mesh);
        }
    }
    scene.tell_meshes_apart(|place| place);
    Ok(())
}

fn vertex(primitive: &Primitive, corner: usize, tint: DVec4) -> (Vertex, VertexExtras) {
    let own = primitive.colours.as_ref().map(|own| primitive.row(&own.table, own.offset, corner, 1.0));
    let own = own.map_or(DVec4::ONE, |own| from_srgb(Vec4::from_array(own).as_dvec4()));
    let vertex = primitive.vertex(corner);
    let uv = if primitive.uvs.is_empty() { vertex.uv } else { flip_v(vertex.uv) };
    let uv1 = primitive.uvs.get(1).map_or([0.0; 2], |uvs| flip_v(primitive.row(&uvs.table, uvs.offset, corner, 0.0)));
    let extras = VertexExtras { tangent: [0.0; 4], uv1, own_colour: vertex_colour(own, DVec4::ONE) };
    (Vertex { uv, colour: vertex_colour(own, tint), ..vertex }, extras)
}

/// `points` has each vertex's position. One that follows the model, or nothing, gets the place after the last joint.
fn weigh(document: &Document, skin: &skin::Skin, vertices: &mut [Vertex], points: &[usize]) {
    let mut weigher = Weigher::default();
    for (vertex, &point) in vertices.iter_mut().zip(points) {
        let own = Some(skin.influences(point)).filter(|own| !own.is_empty()).unwrap_or(&[(None, 1.0)]);
        // They are in order, so a fifth is enough to tell that some are cut.
        let own = own.iter().take(5).map(|&(joint, weight)| (joint.unwrap_or(skin.joints.len()) as u16, weight.into()));
        weigher.weigh(vertex, &mut own.collect());
    }
    weigher.warnings().for_each(|message| document.warn(skin.element.error(message)));
}

fn palette(
    document: &Document,
    tree: &Tree,
    instance: Element,
    skin: &skin::Skin,
    origin: Option<usize>,
    mesh: &Mesh,
) -> Read<Skin> {
    let fixed = SkinJoint { node: origin, inverse_bind: DAffine3::IDENTITY };
    let nodes = skin.nodes(document, tree, instance, Dialect::Standard)?;
    if let Some(missing) = nodes.iter().position(Option::is_none) {
        let (name, count) = (&skin.joints[missing], nodes.iter().filter(|node| node.is_none()).count());
        let message =
            format!("the scene lacks joints of the skin ({count}), such as `{name}`; their vertices stay still");
        document.warn(instance.error(message));
    }
    let entries = nodes.into_iter().zip(&skin.inverse_binds);
    let mut joints: Vec<_> = entries
        .map(|(node, &inverse_bind)| if node.is_some() { SkinJoint { node, inverse_bind } } else { fixed })
        .collect();
    if mesh.vertices.iter().any(|vertex| vertex.joints.contains(&(joints.len() as u16))) {
        joints.push(fixed);
    }
    Ok(Skin { joints })
}
