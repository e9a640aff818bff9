//! Draws crowds with Bevy's PBR.
//!
//! No model of an actor is an entity. Instead a crowd has one child entity for each [`CrowdSurface`], with a material and a
//! stand-in mesh. Bevy treats that like any other mesh: it makes its pipelines, and queues it in the main pass, the prepass
//! and each shadow map. Only the last step is replaced, which draws all the crowd's batches that have that surface.

mod art;
mod commands;
mod crowds;
mod geometry;
mod material;
mod picture;
mod roll;
mod scene;
mod surfaces;
mod upload;
mod views;

pub(crate) use art::Art;
pub use material::{CrowdMaterial, CrowdMaterialPlugin, Skinning, TeamArea};
pub use picture::CrowdPicture;
pub use roll::TeamColor;
pub use scene::PosedOnCpu;
pub use surfaces::CrowdSurface;

use crate::{CrowdBank, ThrongSystems};
use bevy::asset::AssetEventSystems;
use bevy::camera::{CameraUpdateSystems, visibility::VisibilitySystems};
use bevy::light::SimulationLightSystems;
use bevy::pbr::PbrPlugin;
use bevy::prelude::*;
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderSystems};

pub(crate) fn has_pbr(app: &App) -> bool {
    app.is_plugin_added::<PbrPlugin>()
}

pub(crate) fn plugin(app: &mut App) {
    // A surface that is new in this frame must be drawn in this frame, so it is spawned before Bevy looks for new things.
    let draw = ThrongSystems::Draw
        .after(TransformSystems::Propagate)
        .after(CameraUpdateSystems)
        .after(VisibilitySystems::VisibilityPropagate)
        .after(SimulationLightSystems::UpdateDirectionalLightCascades)
        .before(AssetEventSystems)
        .before(VisibilitySystems::CheckVisibility);
    app.register_required_components::<CrowdBank, CrowdPicture>()
        .register_required_components::<CrowdBank, Visibility>()
        .configure_sets(PostUpdate, draw)
        .add_systems(PostUpdate, picture::draw_crowds.in_set(ThrongSystems::Draw));
    if !has_pbr(app) {
        return;
    }
    app.add_plugins((material::plugin, CrowdMaterialPlugin::<StandardMaterial>::default())).add_systems(
        PostUpdate,
        (surfaces::follow_crowds, surfaces::assign_surfaces)
            .chain_ignore_deferred()
            .after(picture::draw_crowds)
            .in_set(ThrongSystems::Draw),
    );
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        render_app
            .init_gpu_resource::<crowds::GpuCrowds>()
            .add_systems(ExtractSchedule, crowds::extract_crowds)
            .add_systems(Render, crowds::run_passes.in_set(RenderSystems::PrepareResources));
    }
}
