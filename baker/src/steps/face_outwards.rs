//! Mends meshes that are drawn through a mirror, such as a right pad that is the left one at a scale of −1.
//!
//! A mirror turns triangles inside out. So the mirror moves from the mesh's node or skin into its vertices, where the
//! triangles can be wound again. Every vertex is drawn where it was.

use glam::{DAffine3, DVec3, Vec3};
use throng_formats::source::scene::{Binding, Mesh, Node, Scene, Transform};

const MIRROR: Transform = Transform { scale: DVec3::new(-1.0, 1.0, 1.0), ..Transform::IDENTITY };
/// A mesh is inside out if more than this share of its triangles face away from their own normals.
const INSIDE_OUT: f64 = 0.9;

pub fn face_outwards(scene: &mut Scene) {
    // A model with no joints is stored in model space, with no mirror left.
    if scene.joints.is_empty() {
        return;
    }
    let rest = scene.pose(None);
    let mirrors = |node: Option<usize>, offset: DAffine3| {
        (node.map_or(DAffine3::IDENTITY, |node| rest[node]) * offset).matrix3.determinant() < 0.0
    };
    for mesh in &mut scene.meshes {
        // Blender's glTF has a mirrored skin's vertices and normals in their places, and its triangles wound as before.
        mesh.change_every_level(|level| {
            if matches!(level.binding, Binding::Skinned { .. }) && is_wound_against_its_normals(level) {
                level.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
            }
        });
        match &mut mesh.binding {
            Binding::Rigid { node } if mirrors(*node, DAffine3::IDENTITY) => {
                let parent = node.replace(scene.nodes.len());
                scene.nodes.push(Node { name: "#mirror".into(), parent, rest: MIRROR });
            }
            Binding::Skinned { skin, .. } => {
                let mut own = scene.skins[*skin].clone();
                let mirrored = Vec::from_iter(own.joints.iter().map(|entry| mirrors(entry.node, entry.inverse_bind)));
                let pulls = mesh.vertices.iter().flat_map(|vertex| vertex.joints.into_iter().zip(vertex.weights));
                let vote = |(entry, weight): (u16, f32)| {
                    f64::from(if mirrored[usize::from(entry)] { weight } else { -weight })
                };
                if !mirrored.contains(&true) || pulls.filter(|&(_, weight)| weight > 0.0).map(vote).sum::<f64>() <= 0.0
                {
                    continue;
                }
                own.joints.iter_mut().for_each(|entry| entry.inverse_bind *= MIRROR.matrix());
                *skin = scene.skins.len();
                scene.skins.push(own);
            }
            Binding::Rigid { .. } => continue,
        }
        mesh.rebind(mesh.binding);
        mesh.transform(MIRROR.matrix());
    }
}

fn is_wound_against_its_normals(mesh: &Mesh) -> bool {
    let disagrees = |triangle: &&[u32; 3]| {
        let corners = triangle.map(|corner| &mesh.vertices[corner as usize]);
        let [a, b, c] = corners.map(|vertex| Vec3::from(vertex.position));
        (b - a).cross(c - a).dot(corners.iter().map(|vertex| Vec3::from(vertex.normal)).sum()) < 0.0
    };
    mesh.triangles.iter().filter(disagrees).count() as f64 > INSIDE_OUT * mesh.triangles.len() as f64
}
