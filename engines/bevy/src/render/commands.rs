//! The render command that draws a surface's batches, in every phase that a material can be in.

use super::crowds::GpuCrowds;
use super::upload::Source;
use bevy::core_pipeline::core_3d::{AlphaMask3d, Opaque3d, Transparent3d};
use bevy::core_pipeline::deferred::{AlphaMask3dDeferred, Opaque3dDeferred};
use bevy::core_pipeline::prepass::{AlphaMask3dPrepass, Opaque3dPrepass};
use bevy::ecs::system::{ReadOnlySystemParam, lifetimeless::Read, lifetimeless::SRes};
use bevy::material::labels::{DrawFunctionLabel, InternedDrawFunctionLabel};
use bevy::pbr::{self, MATERIAL_BIND_GROUP_INDEX, SetMaterialBindGroup, Shadow, Transmissive3d};
use bevy::prelude::*;
use bevy::render::render_phase::{AddRenderCommand, DrawFunctionId, DrawFunctions, PhaseItem, SetItemPipeline};
use bevy::render::render_phase::{RenderCommand, RenderCommandResult, TrackedRenderPass};
use bevy::render::render_resource::IndexFormat;
use bevy::render::view::ExtractedView;

/// The bind group that has a mesh's data in Bevy's own pipelines.
pub(super) const CROWD_GROUP: usize = 2;

type DrawInMainPass = (
    SetItemPipeline,
    pbr::SetMeshViewBindGroup<0>,
    pbr::SetMeshViewBindingArrayBindGroup<1>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    DrawBatches,
);

type DrawInPrepass = (
    SetItemPipeline,
    pbr::SetPrepassViewBindGroup<0>,
    pbr::SetPrepassViewEmptyBindGroup<1>,
    SetMaterialBindGroup<MATERIAL_BIND_GROUP_INDEX>,
    DrawBatches,
);

/// What a crowd's material has in place of Bevy's draw functions.
#[derive(Resource)]
pub(super) struct CrowdDrawFunctions(pub Vec<(InternedDrawFunctionLabel, DrawFunctionId)>);

pub(super) fn register(app: &mut SubApp) {
    fn add<P: PhaseItem, C>(
        app: &mut SubApp,
        label: impl DrawFunctionLabel,
    ) -> (InternedDrawFunctionLabel, DrawFunctionId)
    where
        C: RenderCommand<P, Param: ReadOnlySystemParam> + Send + Sync + 'static,
    {
        app.init_resource::<DrawFunctions<P>>().add_render_command::<P, C>();
        (label.intern(), app.world().resource::<DrawFunctions<P>>().read().id::<C>())
    }
    // A material with its own vertex shader in the prepass is never drawn by the depth-only functions.
    let functions = vec![
        add::<Opaque3d, DrawInMainPass>(app, pbr::MainPassOpaqueDrawFunction),
        add::<AlphaMask3d, DrawInMainPass>(app, pbr::MainPassAlphaMaskDrawFunction),
        add::<Transmissive3d, DrawInMainPass>(app, pbr::MainPassTransmissiveDrawFunction),
        add::<Transparent3d, DrawInMainPass>(app, pbr::MainPassTransparentDrawFunction),
        add::<Opaque3dPrepass, DrawInPrepass>(app, pbr::PrepassOpaqueDrawFunction),
        add::<AlphaMask3dPrepass, DrawInPrepass>(app, pbr::PrepassAlphaMaskDrawFunction),
        add::<Opaque3dDeferred, DrawInPrepass>(app, pbr::DeferredOpaqueDrawFunction),
        add::<AlphaMask3dDeferred, DrawInPrepass>(app, pbr::DeferredAlphaMaskDrawFunction),
        add::<Shadow, DrawInPrepass>(app, pbr::ShadowsDrawFunction),
    ];
    app.insert_resource(CrowdDrawFunctions(functions));
}

struct DrawBatches;

impl<P: PhaseItem> RenderCommand<P> for DrawBatches {
    type Param = SRes<GpuCrowds>;
    type ViewQuery = Read<ExtractedView>;
    type ItemQuery = ();

    fn render<'w>(
        item: &P,
        view: &'w ExtractedView,
        _: Option<()>,
        crowds: Res<'w, GpuCrowds>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let Some((crowd, calls)) = crowds.into_inner().calls(item.main_entity().id(), view.retained_view_entity) else {
            return RenderCommandResult::Skip;
        };
        pass.set_bind_group(CROWD_GROUP, &crowd.bind_group, &[]);
        pass.set_vertex_buffer(0, crowd.instances.slice(..));
        for call in calls {
            pass.set_vertex_buffer(1, call.level.vertices.slice(..));
            pass.set_index_buffer(call.level.indices.slice(..), IndexFormat::Uint32);
            match (&crowd.source, call.indirect) {
                (Source::Scene(buffers, _), Some(offset)) => {
                    pass.draw_indexed_indirect(&buffers[throng::gpu::Buffer::Draws as usize], offset);
                }
                _ => pass.draw_indexed(call.indices.clone(), 0, call.instances.clone()),
            }
        }
        RenderCommandResult::Success
    }
}
