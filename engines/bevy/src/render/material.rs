//! What turns any of Bevy's materials into one for crowds.

use super::commands::{self, CrowdDrawFunctions};
use super::{geometry, upload};
use bevy::asset::{load_internal_asset, uuid_handle};
use bevy::mesh::MeshVertexBufferLayoutRef;
use bevy::pbr::{ExtendedMaterial, MaterialExtension, MaterialExtensionKey, MaterialExtensionPipeline};
use bevy::pbr::{MeshPipelineKey, PreparedMaterial};
use bevy::prelude::*;
use bevy::render::erased_render_asset::{ErasedRenderAssets, prepare_erased_assets};
use bevy::render::render_resource::{AsBindGroup, RenderPipelineDescriptor, SpecializedMeshPipelineError};
use bevy::render::{Render, RenderApp, RenderSystems};
use bevy::shader::{ShaderRef, load_shader_library};
use std::{any::TypeId, hash::Hash, marker::PhantomData, sync::Arc};

const VERTEX_SHADER: Handle<Shader> = uuid_handle!("6d1f0c52-7a0e-4b0b-9a55-2f7c1e0d8a01");
const TINT_SHADER: Handle<Shader> = uuid_handle!("6d1f0c52-7a0e-4b0b-9a55-2f7c1e0d8a02");

/// A material that draws a crowd: any of Bevy's, with its vertex shaders replaced.
pub type CrowdMaterial<M = StandardMaterial> = ExtendedMaterial<M, Skinning>;

/// Where an actor's [`TeamColor`](super::TeamColor) multiplies a surface's base colour.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum TeamArea {
    /// Not at all.
    Nowhere,
    /// At the vertices whose colour has an alpha of 0, as in the built-in army.
    #[default]
    MarkedVertices,
    /// There, and where the alpha of the base colour's texture is low, as in 0 A.D.'s art. This replaces the material's
    /// fragment shader, so it is only for a `StandardMaterial`.
    MarkedTexels,
    /// All over, for art that marks nothing.
    Everywhere,
}

/// The part of a [`CrowdMaterial`] that places the vertices. It takes binding 200 of the material's bind group.
#[derive(Asset, AsBindGroup, TypePath, Clone, Debug, Default)]
#[bind_group_data(SkinningKey)]
pub struct Skinning {
    /// Where the team's colour shows.
    pub team_area: TeamArea,
    /// Actor XML's colour, for where the texture's alpha is low. Its own alpha is 0 if there is none.
    #[uniform(200)]
    own_colour: Vec4,
}

impl Skinning {
    pub(super) fn new(team_area: TeamArea, own_colour: Option<LinearRgba>) -> Self {
        Self { team_area, own_colour: own_colour.map_or(Vec4::ZERO, |colour| colour.to_vec4()) }
    }
}

/// What of a [`Skinning`] needs a pipeline of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SkinningKey {
    team_area: TeamArea,
    tints_texels: bool,
}

impl From<&Skinning> for SkinningKey {
    fn from(own: &Skinning) -> Self {
        Self {
            team_area: own.team_area,
            tints_texels: own.team_area == TeamArea::MarkedTexels || own.own_colour.w > 0.0,
        }
    }
}

impl MaterialExtension for Skinning {
    fn vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn prepass_vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn deferred_vertex_shader() -> ShaderRef {
        VERTEX_SHADER.into()
    }

    fn specialize(
        _: &MaterialExtensionPipeline,
        descriptor: &mut RenderPipelineDescriptor,
        stand_in: &MeshVertexBufferLayoutRef,
        key: MaterialExtensionKey<Self>,
    ) -> Result<(), SpecializedMeshPipelineError> {
        let is_on_gpu = stand_in.0.contains(geometry::ON_GPU);
        descriptor.layout[commands::CROWD_GROUP] = upload::draw_layout(is_on_gpu);
        let vertex = &mut descriptor.vertex;
        // Bevy takes two pipelines to be the same if their first buffers are, so the one that differs between the paths is first.
        vertex.buffers = vec![upload::instance_layout(is_on_gpu), geometry::vertex_layout()];
        vertex.shader_defs.extend(is_on_gpu.then(|| "ON_GPU".into()));
        match key.bind_group_data.team_area {
            TeamArea::Nowhere => {}
            TeamArea::MarkedVertices | TeamArea::MarkedTexels => vertex.shader_defs.push("TEAM_AT_MARKS".into()),
            TeamArea::Everywhere => vertex.shader_defs.push("TEAM_EVERYWHERE".into()),
        }
        let has_colours = key.mesh_key.contains(MeshPipelineKey::DEFERRED_PREPASS)
            || !vertex.shader_defs.contains(&"PREPASS_PIPELINE".into());
        if let Some(fragment) = descriptor.fragment.as_mut().filter(|_| key.bind_group_data.tints_texels && has_colours)
        {
            fragment.shader = TINT_SHADER;
        }
        Ok(())
    }
}

pub(super) fn plugin(app: &mut App) {
    load_shader_library!(app, "actor.wgsl");
    load_internal_asset!(app, VERTEX_SHADER, "vertex.wgsl", |own, path| {
        Shader::from_wgsl(
            format!("{own}\n#ifdef ON_GPU\n{}\n#endif\n", upload::scene_wgsl(commands::CROWD_GROUP)),
            path,
        )
    });
    load_internal_asset!(app, TINT_SHADER, "tint.wgsl", Shader::from_wgsl);
    if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
        commands::register(render_app);
    }
}

/// Lets a [`CrowdSurface`](super::CrowdSurface) have a [`CrowdMaterial<M>`]. Add it after
/// [`ThrongPlugin`](crate::ThrongPlugin), which has the one for `StandardMaterial`.
#[derive(Debug)]
pub struct CrowdMaterialPlugin<M>(PhantomData<fn(M)>);

impl<M> Default for CrowdMaterialPlugin<M> {
    fn default() -> Self {
        Self(PhantomData)
    }
}

impl<M: Material> Plugin for CrowdMaterialPlugin<M>
where
    <CrowdMaterial<M> as AsBindGroup>::Data: Eq + Hash + Clone,
{
    fn build(&self, app: &mut App) {
        app.add_plugins(MaterialPlugin::<CrowdMaterial<M>>::default());
        if let Some(render_app) = app.get_sub_app_mut(RenderApp) {
            let redirect = redirect_draws::<M>.after(prepare_erased_assets::<MeshMaterial3d<CrowdMaterial<M>>>);
            render_app.add_systems(Render, redirect.in_set(RenderSystems::PrepareAssets));
        }
    }
}

/// Has the materials that Bevy has just prepared draw a crowd's batches in place of their entity's mesh.
fn redirect_draws<M: Material>(
    mut materials: ResMut<ErasedRenderAssets<PreparedMaterial>>,
    functions: Res<CrowdDrawFunctions>,
) {
    for (id, material) in materials.iter_mut() {
        // Nothing else holds the properties of a material that is new in this frame.
        if id.type_id() == TypeId::of::<CrowdMaterial<M>>()
            && let Some(properties) = Arc::get_mut(&mut material.properties)
        {
            properties.draw_functions.clear();
            properties.draw_functions.extend(functions.0.iter().copied());
        }
    }
}
