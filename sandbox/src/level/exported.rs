//! A navmesh and colliders that an engine has exported as glTF, in the bank's space.

use super::shapes::{Block, Polygon};
use super::terrain::Collider;
use glam::{DVec2, DVec3, Vec3};
use std::collections::HashMap;
use std::path::Path;
use throng_formats::source::objects::{MAX_LENGTH, swap_axes};
use throng_formats::source::scene::{Binding, Scene, SourceSpace};
use throng_formats::source::{Files, Place, SourceError};

/// A box is fitted along the edges of so many of a mesh's triangles.
const TRIED_TRIANGLES: usize = 24;

/// The node that a mesh hangs on, and its vertices in the level's axes.
type Placed = (Option<usize>, Vec<DVec3>);

fn read(path: &Path) -> Result<(Scene, Vec<Placed>), SourceError> {
    let (files, path) = Files::around(path)?;
    let scene = Scene::read(&files, &path)?;
    let fault = |cause: &str| SourceError::new(&scene.file, Place::File, cause);
    if scene.space != SourceSpace::GLTF || scene.meshes.iter().all(|mesh| mesh.triangles.is_empty()) {
        return Err(fault("it needs triangles, in metres with +Y up; export it as glTF"));
    }
    let pose = scene.pose(None);
    let meshes = Vec::from_iter(scene.meshes.iter().map(|mesh| {
        let node = if let Binding::Rigid { node } = mesh.binding { node } else { None };
        let world = node.map(|node| pose[node]).unwrap_or_default();
        let points =
            mesh.vertices.iter().map(|vertex| swap_axes(world.transform_point3(Vec3::from(vertex.position).into())));
        (node, Vec::from_iter(points))
    }));
    if !meshes.iter().flat_map(|(_, points)| points).all(|point| point.abs().cmple(DVec3::splat(MAX_LENGTH)).all()) {
        return Err(fault(&format!("a vertex lies over {MAX_LENGTH:e} metres from the origin")));
    }
    Ok((scene, meshes))
}

/// Each triangle is a polygon, whichever way it is wound.
pub fn navmesh(path: &Path) -> Result<Vec<Polygon>, SourceError> {
    let (scene, meshes) = read(path)?;
    let polygons = scene.meshes.iter().zip(&meshes).flat_map(|(mesh, (_, points))| {
        mesh.triangles.iter().map(|triangle| Polygon::new(triangle.map(|corner| points[corner as usize]).to_vec()).0)
    });
    Ok(polygons.collect())
}

/// Each mesh is the tightest upright box around it. An object owns it if its node, or one above, has that object's name.
pub fn colliders(
    path: &Path,
    objects: &HashMap<&str, u64>,
    warnings: &mut Vec<String>,
) -> Result<Vec<Collider>, SourceError> {
    let ((scene, meshes), mut loose) = (read(path)?, Vec::new());
    let mut owners = vec![None; scene.nodes.len()];
    for node in scene.depth_first() {
        let own = objects.get(scene.nodes[node].name.as_str()).copied();
        owners[node] = own.or_else(|| owners[scene.nodes[node].parent?]);
    }
    let solid = scene.meshes.iter().zip(&meshes).filter(|(mesh, _)| !mesh.triangles.is_empty());
    let colliders = Vec::from_iter(solid.map(|(mesh, (node, points))| {
        let edges = mesh.triangles.iter().take(TRIED_TRIANGLES).flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        let axes =
            edges.filter_map(|[from, to]| (points[to as usize] - points[from as usize]).truncate().try_normalize());
        let tighter = |best: Block, block: Block| if block.ground_area() < best.ground_area() { block } else { best };
        let block = axes.map(|axis| Block::around(points, axis)).fold(Block::around(points, DVec2::X), tighter);
        let name = node.map_or(&mesh.name, |node| &scene.nodes[node].name);
        if points.iter().any(|&point| block.distance_to_corner(point) > 0.01) {
            loose.push(name);
        }
        (block, node.and_then(|node| owners[node]), name.clone())
    }));
    if let Some(first) = loose.first() {
        let (file, count) = (&scene.file, loose.len());
        warnings.push(format!(
            "{file}: meshes that are not upright boxes get the box around them: {count}, such as `{first}`"
        ));
    }
    Ok(colliders)
}
