//! The sample Knight under Bevy's own animation, for the tests and the benchmark to compare with.

use bevy::animation::{AnimatedBy, AnimationTargetId};
use bevy::camera::primitives::Aabb;
use bevy::camera::visibility::{DynamicSkinnedMeshBounds, VisibilityClass};
use bevy::gltf::{GltfMaterialName, GltfMeshName, GltfSceneName};
use bevy::mesh::skinning::SkinnedMesh;
use bevy::prelude::*;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/clips/gltf");

/// Bevy spawns a glTF scene by reflection. Its feature that registers every type is left out here, to shorten the build.
pub fn register_scene_types(app: &mut App) {
    macro_rules! register {
        ($($type:ty),*) => { $(app.register_type::<$type>();)* };
    }
    register!(Transform, GlobalTransform, TransformTreeChanged, Name, ChildOf, Children);
    register!(Visibility, InheritedVisibility, ViewVisibility, VisibilityClass, Aabb, DynamicSkinnedMeshBounds);
    register!(Mesh3d, SkinnedMesh, AnimationPlayer, AnimationTargetId, AnimatedBy);
    register!(GltfExtras, GltfMaterialName, GltfMeshName, GltfSceneName);
}
