//! What the GPU holds of each crowd, brought up to date while the render world extracts.

use super::CrowdPicture;
use super::geometry::{Geometry, Level};
use super::surfaces::Surfaces;
use bevy::ecs::entity::EntityHashMap;
use bevy::mesh::VertexBufferLayout;
use bevy::pbr::{MeshFlags, MeshUniform};
use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_resource::binding_types::storage_buffer_read_only_sized;
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::view::RetainedViewEntity;
use std::ops::Range;
use throng::{DrawInstance, DrawList};

/// Binding 0 is the array of meshes that Bevy's fragment shaders read, and binding 1 has the palettes.
pub(super) fn bind_group_layout() -> BindGroupLayoutDescriptor {
    let storage = || storage_buffer_read_only_sized(false, None);
    let entries = [storage().build(0, ShaderStages::FRAGMENT), storage().build(1, ShaderStages::VERTEX)];
    BindGroupLayoutDescriptor::new("throng_crowd", &entries)
}

/// `Instance` of `vertex.wgsl`: the first 112 bytes of a [`DrawInstance`].
pub(super) fn instance_layout() -> VertexBufferLayout {
    let formats = [VertexFormat::Float32x4; 6].into_iter().chain([VertexFormat::Uint32x4]);
    let layout = VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, formats).offset_locations_by(8);
    VertexBufferLayout { array_stride: size_of::<DrawInstance>() as u64, ..layout }
}

/// One instanced draw call.
pub(super) struct Call {
    /// The surface's entity, and the camera's number.
    key: (Entity, usize),
    /// Its batch's place in the list, which keeps the order steady.
    place: usize,
    pub level: Level,
    pub indices: Range<u32>,
    pub instances: Range<u32>,
}

struct Buffers {
    palettes: Buffer,
    instances: Buffer,
    bind_group: BindGroup,
}

#[derive(Default)]
struct GpuCrowd {
    /// The content hash of the bank whose geometry this has.
    bank: u64,
    geometry: Geometry,
    /// The number of the last list that was uploaded.
    serial: u64,
    buffers: Option<Buffers>,
    views: Vec<(RetainedViewEntity, usize)>,
    /// In order of key.
    calls: Vec<Call>,
}

/// What a draw call binds of a crowd.
pub(super) struct Bindings<'a> {
    pub bind_group: &'a BindGroup,
    pub instances: &'a Buffer,
}

#[derive(Resource)]
pub(super) struct GpuCrowds {
    /// Bevy's fragment shaders look up a few flags of their mesh. Every crowd has this one entry for them.
    mesh: Buffer,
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
        Self { mesh: storage.buffer().expect("it was just written").clone(), crowds: default(), owners: default() }
    }
}

impl GpuCrowds {
    /// What a surface draws in a view, if anything.
    pub fn calls(&self, surface: Entity, view: RetainedViewEntity) -> Option<(Bindings<'_>, &[Call])> {
        let crowd = self.crowds.get(self.owners.get(&surface)?)?;
        let key = (surface, crowd.views.iter().find(|own| own.0 == view)?.1);
        let rest = &crowd.calls[crowd.calls.partition_point(|call| call.key < key)..];
        let calls = &rest[..rest.partition_point(|call| call.key == key)];
        let Buffers { instances, bind_group, .. } = crowd.buffers.as_ref().filter(|_| !calls.is_empty())?;
        Some((Bindings { bind_group, instances }, calls))
    }
}

struct Uploader<'a> {
    device: &'a RenderDevice,
    queue: &'a RenderQueue,
    pipelines: &'a PipelineCache,
    mesh: &'a Buffer,
}

impl Uploader<'_> {
    /// `old` if it holds so many bytes, or else a new buffer with room to grow.
    fn fit(&self, old: Option<&Buffer>, bytes: usize, usage: BufferUsages) -> Result<Buffer, String> {
        let (bytes, limits) = (bytes as u64, self.device.limits());
        let binding = if usage == BufferUsages::STORAGE { limits.max_storage_buffer_binding_size } else { u64::MAX };
        let most = limits.max_buffer_size.min(binding) & !63;
        if bytes > most {
            return Err(format!("it needs a buffer of {} MiB, and this GPU's limit is {}", bytes >> 20, most >> 20));
        }
        Ok(old.filter(|old| old.size() >= bytes).cloned().unwrap_or_else(|| {
            let (size, usage) =
                ((bytes + bytes / 2 + 1).next_multiple_of(1024).min(most), usage | BufferUsages::COPY_DST);
            self.device.create_buffer(&BufferDescriptor {
                label: Some("throng_crowd"),
                size,
                usage,
                mapped_at_creation: false,
            })
        }))
    }

    fn upload(&self, old: Option<Buffers>, list: DrawList, follows_last: bool) -> Result<Buffers, String> {
        let instance_bytes: &[u8] = bytemuck::cast_slice(list.instances());
        let instances = self.fit(old.as_ref().map(|old| &old.instances), instance_bytes.len(), BufferUsages::VERTEX)?;
        let palettes =
            self.fit(old.as_ref().map(|old| &old.palettes), list.palette_bytes().len(), BufferUsages::STORAGE)?;
        self.queue.write_buffer(&instances, 0, instance_bytes);
        let kept = old.filter(|old| old.palettes.id() == palettes.id());
        if kept.is_some() && follows_last {
            list.uploads().for_each(|(offset, bytes)| self.queue.write_buffer(&palettes, offset as u64, bytes));
        } else {
            self.queue.write_buffer(&palettes, 0, list.palette_bytes());
        }
        let bind_group = kept.map(|old| old.bind_group).unwrap_or_else(|| {
            let entries = BindGroupEntries::sequential((self.mesh.as_entire_binding(), palettes.as_entire_binding()));
            let layout = self.pipelines.get_bind_group_layout(&bind_group_layout());
            self.device.create_bind_group("throng_crowd", &layout, &entries)
        });
        Ok(Buffers { palettes, instances, bind_group })
    }
}

/// Writes straight from the main world's lists to the GPU's queue, which saves a copy of each.
pub(super) fn upload_crowds(
    pictures: Extract<Query<(Entity, &CrowdPicture, &Surfaces)>>,
    (device, queue, pipelines): (Res<RenderDevice>, Res<RenderQueue>, Res<PipelineCache>),
    gpu: ResMut<GpuCrowds>,
) {
    let GpuCrowds { mesh, crowds, owners } = gpu.into_inner();
    let uploader = Uploader { device: &device, queue: &queue, pipelines: &pipelines, mesh };
    crowds.retain(|&entity, _| pictures.contains(entity));
    owners.clear();
    for (entity, picture, surfaces) in pictures.iter().filter(|own| !own.1.cameras.cameras.is_empty()) {
        let crowd = crowds.entry(entity).or_default();
        if std::mem::replace(&mut crowd.bank, surfaces.bank.content_hash()) != crowd.bank {
            crowd.geometry = Geometry::default();
        }
        let follows_last = std::mem::replace(&mut crowd.serial, picture.serial) + 1 == picture.serial;
        crowd.buffers = (uploader.upload(crowd.buffers.take(), picture.frame.draw_list(), follows_last))
            .inspect_err(|error| error_once!("crowd {entity} is not drawn: {error}"))
            .ok();
        crowd.views.clone_from(&picture.cameras.views);
        crowd.calls.clear();
        for (place, ((camera, batch), &surface)) in picture.batches().zip(&surfaces.of_batches).enumerate() {
            let Some(level) = crowd.geometry.level(&device, &surfaces.bank, batch.mesh, batch.level) else { continue };
            let indices = 3 * batch.triangles.start as u32..3 * batch.triangles.end as u32;
            let instances = batch.instances.start as u32..batch.instances.end as u32;
            crowd.calls.push(Call { key: (surface, camera), place, level, indices, instances });
            owners.insert(surface, entity);
        }
        crowd.calls.sort_unstable_by_key(|call| (call.key, call.place));
    }
}
