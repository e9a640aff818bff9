//! One level of a mesh, as Godot's.

use godot::classes::mesh::{ArrayCustomFormat, ArrayFormat, ArrayType, PrimitiveType};
use godot::classes::{ArrayMesh, RenderingServer, ShaderMaterial};
use godot::obj::{EngineBitfield, IndexEnum};
use godot::prelude::*;
use throng::{LevelInfo, Vertex};

/// `materials` has one for each of the level's parts.
pub fn mesh(level: &LevelInfo, materials: &[Gd<ShaderMaterial>]) -> Gd<ArrayMesh> {
    let vertices = Vec::from_iter(level.vertices());
    let format =
        ArrayFormat::from_ord((ArrayCustomFormat::RGBA_FLOAT.ord() as u64) << ArrayFormat::CUSTOM0_SHIFT.ord());
    let mut mesh = ArrayMesh::new_gd();
    let parts = level.parts().zip(materials).filter(|(part, _)| !part.triangles().is_empty());
    for (surface, (part, material)) in parts.enumerate() {
        if surface == RenderingServer::MAX_MESH_SURFACES as usize {
            break;
        }
        let arrays = arrays(&vertices, &level.triangles()[part.triangles()]);
        mesh.add_surface_from_arrays_ex(PrimitiveType::TRIANGLES, &arrays).flags(format).done();
        mesh.surface_set_material(surface as i32, material);
    }
    mesh
}

/// The arrays of a surface, with only the vertices that its triangles use.
fn arrays(all: &[Vertex], triangles: &[[u32; 3]]) -> VarArray {
    let mut places = vec![None; all.len()];
    let mut used = Vec::new();
    // Godot's front faces are clockwise.
    let corners = triangles.iter().flat_map(|&[a, b, c]| [a, c, b]).map(|corner| {
        *places[corner as usize].get_or_insert_with(|| {
            used.push(all[corner as usize]);
            used.len() as i32 - 1
        })
    });
    let corners = PackedInt32Array::from_iter(corners);
    let positions = PackedVector3Array::from_iter(used.iter().map(|vertex| Vector3::from_array(vertex.position)));
    let normals = normals(&used, corners.as_slice());
    let tangents = used.iter().zip(&normals).flat_map(|(vertex, &normal)| tangent(vertex, normal));
    let uvs =
        |set: fn(&Vertex) -> [f32; 2]| PackedVector2Array::from_iter(used.iter().map(set).map(Vector2::from_array));
    let colours = used.iter().flat_map(|vertex| vertex.own_colour).map(|channel| f32::from(channel) / 255.0);
    let joints = used.iter().flat_map(|vertex| vertex.joints.map(i32::from));

    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::MAX.ord() as usize, &Variant::nil());
    for (kind, array) in [
        (ArrayType::VERTEX, positions.to_variant()),
        (ArrayType::NORMAL, PackedVector3Array::from(&normals[..]).to_variant()),
        (ArrayType::TANGENT, PackedFloat32Array::from_iter(tangents).to_variant()),
        (ArrayType::TEX_UV, uvs(|vertex| vertex.uv).to_variant()),
        (ArrayType::TEX_UV2, uvs(|vertex| vertex.uv1).to_variant()),
        // Compatibility spoils `COLOR` in a MultiMesh that has custom data and no colours, and misreads bytes here.
        (ArrayType::CUSTOM0, PackedFloat32Array::from_iter(colours).to_variant()),
        (ArrayType::BONES, PackedInt32Array::from_iter(joints).to_variant()),
        (ArrayType::WEIGHTS, PackedFloat32Array::from_iter(used.iter().flat_map(|vertex| vertex.weights)).to_variant()),
        (ArrayType::INDEX, corners.to_variant()),
    ] {
        arrays.set(kind.to_index(), &array);
    }
    arrays
}

/// Godot cannot store a normal of zero, so a vertex that has none takes the mean of its triangles'.
fn normals(vertices: &[Vertex], corners: &[i32]) -> Vec<Vector3> {
    let mut normals = Vec::from_iter(vertices.iter().map(|vertex| Vector3::from_array(vertex.normal)));
    for triangle in corners.as_chunks::<3>().0 {
        let [a, b, c] = triangle.map(|corner| Vector3::from_array(vertices[corner as usize].position));
        for &corner in triangle.iter().filter(|&&corner| vertices[corner as usize].normal == [0.0; 3]) {
            normals[corner as usize] += (c - a).cross(b - a);
        }
    }
    normals.into_iter().map(|normal| normal.try_normalized().unwrap_or(Vector3::UP)).collect()
}

/// A vertex that has no tangent has no normal map either, so any will do.
fn tangent(vertex: &Vertex, normal: Vector3) -> [f32; 4] {
    if vertex.tangent[..3] != [0.0; 3] {
        return vertex.tangent;
    }
    let Vector3 { x, y, z } = normal.cross(Vector3::UP).try_normalized().unwrap_or(Vector3::RIGHT);
    [x, y, z, 1.0]
}
