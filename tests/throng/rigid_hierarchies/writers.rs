//! Writes a hierarchy of nodes as glTF, FBX and COLLADA.

use glam::{DAffine3, DQuat, DVec3};
use serde_json::json;

/// Every mesh is this triangle.
pub const CORNERS: [[f64; 3]; 3] = [[0.0, 0.0, 0.25], [1.0, 0.0, 0.0], [0.0, 0.5, 0.0]];

/// A node of a model.
#[derive(Clone, Copy)]
pub struct Part {
    pub name: &'static str,
    pub parent: Option<usize>,
    pub place: [f64; 3],
    /// About +Y, in degrees.
    pub yaw: f64,
    pub scale: [f64; 3],
    pub has_mesh: bool,
}

pub const fn mesh(name: &'static str, parent: Option<usize>, place: [f64; 3]) -> Part {
    Part { name, parent, place, yaw: 0.0, scale: [1.0; 3], has_mesh: true }
}

pub const fn empty(name: &'static str, parent: Option<usize>, place: [f64; 3]) -> Part {
    Part { has_mesh: false, ..mesh(name, parent, place) }
}

pub fn in_model_space(parts: &[Part], at: usize) -> DAffine3 {
    let Part { parent, place, yaw, scale, .. } = parts[at];
    let turn = DQuat::from_rotation_y(yaw.to_radians());
    let above = parent.map_or(DAffine3::IDENTITY, |parent| in_model_space(parts, parent));
    above * DAffine3::from_scale_rotation_translation(scale.into(), turn, place.into())
}

fn children(parts: &[Part], parent: Option<usize>) -> Vec<usize> {
    (0..parts.len()).filter(|&at| parts[at].parent == parent).collect()
}

fn gltf(parts: &[Part]) -> String {
    let node = |(at, part): (usize, &Part)| {
        let rotation = DQuat::from_rotation_y(part.yaw.to_radians()).to_array();
        let mut node = json!({"name": part.name, "translation": part.place, "rotation": rotation, "scale": part.scale});
        node["children"] = children(parts, Some(at)).into();
        if part.has_mesh {
            node["mesh"] = 0.into();
        }
        node
    };
    let positions = json!({"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"});
    let file = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": children(parts, None)}],
        "nodes": Vec::from_iter(parts.iter().enumerate().map(node)),
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [positions],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "triangle.bin", "byteLength": 36}],
    });
    file.to_string()
}

fn list(numbers: &[f64], separator: &str) -> String {
    Vec::from_iter(numbers.iter().map(f64::to_string)).join(separator)
}

/// An FBX file. `describe` gives a part's properties, and the corners of its triangle.
fn fbx_of(parts: &[Part], describe: impl Fn(usize) -> (Vec<(&'static str, DVec3)>, [DVec3; 3])) -> String {
    let (mut objects, mut connections) = (String::new(), String::new());
    for (at, part) in parts.iter().enumerate() {
        let (id, name) = (at + 1, part.name);
        let (properties, corners) = describe(at);
        let line = |(key, value): (&str, DVec3)| {
            format!("P: \"{key}\", \"Vector3D\", \"\", \"A\",{}\n", list(&value.to_array(), ","))
        };
        let properties: String = properties.into_iter().map(line).collect();
        objects += &format!(
            "Model: {id}, \"Model::{name}\", \"Null\" {{\nProperties70: {{\n\
             P: \"InheritType\", \"enum\", \"\", \"\",1\n{properties}}}\n}}\n"
        );
        connections += &format!("C: \"OO\",{id},{}\n", part.parent.map_or(0, |parent| parent + 1));
        if part.has_mesh {
            let (geometry, corners) = (id + parts.len(), list(corners.map(|it| it.to_array()).as_flattened(), ","));
            objects += &format!(
                "Geometry: {geometry}, \"Geometry::\", \"Mesh\" {{\nVertices: *9 {{\na: {corners}\n}}\n\
                 PolygonVertexIndex: *3 {{\na: 0,1,-3\n}}\n}}\n"
            );
            connections += &format!("C: \"OO\",{geometry},{id}\n");
        }
    }
    format!(
        "; FBX 7.5.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7500\n}}\nObjects: {{\n{objects}}}\n\
         Connections: {{\n{connections}}}\n"
    )
}

/// As Blender writes it: in centimetres, with a scale of 100 on each topmost object.
pub fn fbx(parts: &[Part]) -> String {
    fbx_of(parts, |at| {
        let Part { parent, place, yaw, scale, .. } = parts[at];
        let unit = if parent.is_none() { 100.0 } else { 1.0 };
        let [place, scale] = [place, scale].map(|vector| DVec3::from(vector) * unit);
        let properties = vec![("Lcl Translation", place), ("Lcl Rotation", DVec3::Y * yaw), ("Lcl Scaling", scale)];
        (properties, CORNERS.map(DVec3::from))
    })
}

/// As Maya writes frozen transforms: vertices are in the model's space, and only its pivots say where a node is.
pub fn frozen_fbx(parts: &[Part]) -> String {
    fbx_of(parts, |at| {
        let matrix = DAffine3::from_scale(DVec3::splat(100.0)) * in_model_space(parts, at);
        let mut corners = CORNERS.map(|corner| matrix.transform_point3(corner.into()));
        if matrix.matrix3.determinant() < 0.0 {
            corners.reverse();
        }
        let keys = if parts[at].name.starts_with("prop_") {
            &["Lcl Translation"][..]
        } else {
            &["RotationPivot", "ScalingPivot"]
        };
        (keys.iter().map(|&key| (key, matrix.translation)).collect(), corners)
    })
}

fn collada(parts: &[Part]) -> String {
    fn nodes(parts: &[Part], parent: Option<usize>) -> String {
        let node = |at: usize| {
            let Part { name, place, yaw, scale, has_mesh, .. } = parts[at];
            let (place, scale, below) = (list(&place, " "), list(&scale, " "), nodes(parts, Some(at)));
            let geometry = if has_mesh { "<instance_geometry url='#g'/>" } else { "" };
            format!(
                "<node name='{name}'><translate>{place}</translate><rotate>0 1 0 {yaw}</rotate><scale>{scale}</scale>\
                 {geometry}{below}</node>"
            )
        };
        children(parts, parent).into_iter().map(node).collect()
    }
    let (corners, nodes) = (list(CORNERS.as_flattened(), " "), nodes(parts, None));
    format!(
        "<COLLADA version='1.4.1'><library_geometries><geometry id='g'><mesh><source id='p'>\
         <float_array id='a'>{corners}</float_array><technique_common><accessor source='#a' count='3' stride='3'/>\
         </technique_common></source><vertices id='v'><input semantic='POSITION' source='#p'/></vertices>\
         <triangles><input semantic='VERTEX' source='#v' offset='0'/><p>0 1 2</p></triangles></mesh></geometry>\
         </library_geometries><library_visual_scenes><visual_scene id='s'>{nodes}</visual_scene></library_visual_scenes>\
         <scene><instance_visual_scene url='#s'/></scene></COLLADA>"
    )
}

/// A model in the format that its path ends in, and the buffer that a glTF needs beside it.
pub fn files(path: &str, parts: &[Part]) -> Vec<(String, Vec<u8>)> {
    let text = match path.rsplit('.').next() {
        Some("gltf") => gltf(parts),
        Some("fbx") => fbx(parts),
        _ => collada(parts),
    };
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    let buffer = CORNERS.as_flattened().iter().flat_map(|&number| (number as f32).to_le_bytes());
    vec![(path.into(), text.into()), (format!("{folder}triangle.bin"), buffer.collect())]
}
