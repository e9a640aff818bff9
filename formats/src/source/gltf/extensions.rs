//! Which extensions a file may require.

/// These change meshes or animations, and are read.
const READ: [&str; 9] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_visibility",
    "MSFT_lod",
    "VRM",
];

/// An extension is named `VENDOR_subject_details`. These subjects concern only shading, sound, physics or metadata,
/// so the meshes and animations are whole without them.
const OTHER_SUBJECTS: [&str; 20] = [
    "audio",
    "blend",
    "collider",
    "collision",
    "environment",
    "implicit",
    "interactivity",
    "lights",
    "material",
    "materials",
    "packing",
    "physics",
    "springBone",
    "structural",
    "technique",
    "techniques",
    "texture",
    "textures",
    "vrm",
    "xmp",
];

/// These only add notes to nodes and meshes that are whole without them.
const ANNOTATIONS: [&str; 8] = [
    "CESIUM_primitive_outline",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_mesh_manifold",
    "FB_ngon_encoding",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "VRMC_node_constraint",
];

/// Whether a file that requires this extension can be baked.
pub fn is_supported(name: &str) -> bool {
    let has_other_subject = name.split('_').nth(1).is_some_and(|subject| OTHER_SUBJECTS.contains(&subject));
    READ.contains(&name) || ANNOTATIONS.contains(&name) || has_other_subject
}
