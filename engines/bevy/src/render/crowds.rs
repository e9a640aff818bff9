//! The render world's copy of each crowd: its buffers, its compute passes and its draw calls.

use super::CrowdPicture;
use super::geometry::{Geometry, Level};
use super::surfaces::Surfaces;
use super::upload::{Buffers, Source, Uploader};
use bevy::ecs::entity::EntityHashMap;
use bevy::pbr::{MeshFlags, MeshUniform};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_resource::{Buffer, ComputePipeline, PipelineCache, StorageBuffer};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::RetainedViewEntity;
use std::ops::Range;
use throng::gpu::Pass;

/// One instanced draw call.
pub(super) struct Call {
    /// The surface's entity, and the camera's number.
    key: (Entity, usize),
    /// Its batch's place in the list, which keeps the order steady.
    place: usize,
    pub level: Level,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
    /// On the GPU path, the offset of the indirect draw that has those two ranges instead.
    pub indirect: Option<u64>,
}

#[derive(Default)]
struct GpuCrowd {
    /// The content hash of the bank whose geometry this has.
    bank: u64,
    geometry: Geometry,
    /// The number of the last list that was uploaded.
    serial: u64,
    buffers: Option<Buffers>,
    /// The compute passes that are still to be run, each with its count of workgroups.
    passes: Vec<(Pass, u32)>,
    views: Vec<(RetainedViewEntity, usize)>,
    /// In order of key.
    calls: Vec<Call>,
}

#[derive(Resource)]
pub(super) struct GpuCrowds {
    /// Bevy's fragment shaders look up a few flags of their mesh. Every crowd has this one entry for them.
    mesh: Buffer,
    /// They are made when a crowd first takes the GPU path.
    passes: Option<[ComputePipeline; Pass::ALL.len()]>,
    /// By the crowd's entity in the main world.
    crowds: EntityHashMap<GpuCrowd>,
    /// The crowd of each surface that has batches in this frame.
    owners: EntityHashMap<Entity>,
}

impl FromWorld for GpuCrowds {
    fn from_world(world: &mut World) -> Self {
        let rows = [Vec4::X, Vec4::Y, Vec4::Z];
        let mesh = MeshUniform {
            world_from_local: rows,
            previous_world_from_local: rows,
            local_from_world_transpose_a: [Vec4::X; 2],
            local_from_world_transpose_b: 1.0,
            flags: (MeshFlags::SHADOW_RECEIVER | MeshFlags::SIGN_DETERMINANT_MODEL_3X3).bits(),
            lightmap_uv_rect: UVec2::ZERO,
            first_vertex_index: 0,
            current_skin_index: 0,
            material_and_lightmap_bind_group_slot: 0,
            tag: 0,
            morph_descriptor_index: 0,
        };
        let mut storage = StorageBuffer::from(mesh);
        storage.write_buffer(world.resource(), world.resource());
        let mesh = storage.buffer().expect("it was just written").clone();
        Self { mesh, passes: None, crowds: default(), owners: default() }
    }
}

impl GpuCrowds {
    /// What a surface draws in a view, if anything.
    pub fn calls(&self, surface: Entity, view: RetainedViewEntity) -> Option<(&Buffers, &[Call])> {
        let crowd = self.crowds.get(self.owners.get(&surface)?)?;
        let key = (surface, crowd.views.iter().find(|own| own.0 == view)?.1);
        let rest = &crowd.calls[crowd.calls.partition_point(|call| call.key < key)..];
        let calls = &rest[..rest.partition_point(|call| call.key == key)];
        Some((crowd.buffers.as_ref().filter(|_| !calls.is_empty())?, calls))
    }
}

/// Writes straight from the main world's lists to the GPU's queue, which saves a copy of each.
pub(super) fn extract_crowds(
    pictures: Extract<Query<(Entity, &CrowdPicture, &Surfaces)>>,
    (device, queue, pipelines): (Res<RenderDevice>, Res<RenderQueue>, Res<PipelineCache>),
    gpu: ResMut<GpuCrowds>,
) {
    let GpuCrowds { mesh, passes, crowds, owners } = gpu.into_inner();
    let uploader = Uploader { device: &device, queue: &queue, pipelines: &pipelines, mesh };
    crowds.retain(|&entity, _| pictures.contains(entity));
    owners.clear();
    for (entity, picture, surfaces) in pictures.iter().filter(|(_, picture, _)| picture.is_drawn()) {
        let crowd = crowds.entry(entity).or_default();
        if std::mem::replace(&mut crowd.bank, surfaces.bank.content_hash()) != crowd.bank {
            crowd.geometry = Geometry::default();
        }
        // A list whose passes have not been run counts as missed.
        let follows_last = crowd.serial + 1 == picture.serial && crowd.passes.is_empty();
        crowd.serial = picture.serial;
        crowd.passes.clear();
        if let Some(own) = &picture.gpu {
            passes.get_or_insert_with(|| uploader.compute_pipelines());
            crowd.buffers = uploader.scene(crowd.buffers.take(), own, follows_last);
            crowd.passes.extend(own.scene.list().passes());
        } else {
            let uploaded = uploader.draw_list(crowd.buffers.take(), picture.frame.draw_list(), follows_last);
            crowd.buffers = uploaded.inspect_err(|error| error_once!("crowd {entity} is not drawn: {error}")).ok();
        }
        crowd.views.clone_from(&picture.cameras.views);
        crowd.calls.clear();
        for (place, ((camera, batch, indirect), &surface)) in picture.batches().zip(&surfaces.of_batches).enumerate() {
            let Some(level) = crowd.geometry.level(&device, &surfaces.bank, batch.mesh, batch.level) else { continue };
            let indices = 3 * batch.triangles.start as u32..3 * batch.triangles.end as u32;
            let instances = batch.instances.start as u32..batch.instances.end as u32;
            crowd.calls.push(Call { key: (surface, camera), place, level, indices, instances, indirect });
            owners.insert(surface, entity);
        }
        crowd.calls.sort_unstable_by_key(|call| (call.key, call.place));
    }
}

/// Culls the crowds of the GPU path for all their views, before any of those is drawn.
pub(super) fn run_passes(gpu: ResMut<GpuCrowds>, device: Res<RenderDevice>, queue: Res<RenderQueue>) {
    let GpuCrowds { passes: Some(pipelines), crowds, .. } = gpu.into_inner() else { return };
    let mut encoder = device.create_command_encoder(&default());
    let mut compute = encoder.begin_compute_pass(&default());
    for crowd in crowds.values_mut() {
        let passes = crowd.passes.drain(..);
        let Some(Buffers { source: Source::Scene(_, bind_group), .. }) = &crowd.buffers else { continue };
        for (pass, workgroups) in passes {
            compute.set_pipeline(&pipelines[pass as usize]);
            compute.set_bind_group(0, &**bind_group, &[]);
            compute.dispatch_workgroups(workgroups, 1, 1);
        }
    }
    drop(compute);
    queue.submit([encoder.finish()]);
}
