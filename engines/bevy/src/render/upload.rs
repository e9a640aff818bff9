//! The buffers of a crowd on the GPU, for each of the two paths, and how a frame's list gets into them.

use super::scene::GpuScene;
use bevy::mesh::VertexBufferLayout;
use bevy::prelude::*;
use bevy::render::render_resource::binding_types::{storage_buffer_read_only_sized, storage_buffer_sized};
use bevy::render::render_resource::*;
use bevy::render::renderer::{RenderDevice, RenderQueue};
use throng::{DrawInstance, DrawList, gpu};

/// The bindings of the scene's buffers in the vertex shader. Binding 0 is Bevy's, so the scene's first moves to the end.
const SCENE_BINDINGS: [u32; 6] = [6, 1, 2, 3, 4, 5];

/// The runtime's functions for the vertex shader of the GPU path, with their buffers at those bindings of `group`.
pub(super) fn scene_wgsl(group: usize) -> String {
    let moved = format!("@binding({})", SCENE_BINDINGS[0]);
    format!("const THRONG_GROUP = {group};\n{}", gpu::VERTEX_WGSL.replace("@binding(0)", &moved))
}

/// Binding 0 is the array of meshes that Bevy's fragment shaders read. The others are the scene's, or the palettes.
pub(super) fn draw_layout(is_on_gpu: bool) -> BindGroupLayoutDescriptor {
    let entry = |binding, stage| storage_buffer_read_only_sized(false, None).build(binding, stage);
    let own = if is_on_gpu { &SCENE_BINDINGS[..] } else { &[1] }.iter().map(|&own| entry(own, ShaderStages::VERTEX));
    let entries = Vec::from_iter([entry(0, ShaderStages::FRAGMENT)].into_iter().chain(own));
    BindGroupLayoutDescriptor::new("throng_crowd", &entries)
}

fn compute_layout() -> BindGroupLayoutDescriptor {
    let entries = gpu::Buffer::ALL.map(|buffer| {
        let storage = if buffer.is_read_only() { storage_buffer_read_only_sized } else { storage_buffer_sized };
        storage(false, None).build(buffer as u32, ShaderStages::COMPUTE)
    });
    BindGroupLayoutDescriptor::new("throng_passes", &entries)
}

/// `Instance` of `vertex.wgsl`: one number on the GPU path, and otherwise the first 112 bytes of a [`DrawInstance`].
pub(super) fn instance_layout(is_on_gpu: bool) -> VertexBufferLayout {
    let layout = |formats: &[VertexFormat]| {
        VertexBufferLayout::from_vertex_formats(VertexStepMode::Instance, formats.iter().copied())
            .offset_locations_by(8)
    };
    if is_on_gpu {
        return layout(&[VertexFormat::Uint32]);
    }
    let formats = [&[VertexFormat::Float32x4; 6][..], &[VertexFormat::Uint32x4]].concat();
    VertexBufferLayout { array_stride: size_of::<DrawInstance>() as u64, ..layout(&formats) }
}

/// What the GPU holds of a crowd's list.
pub(super) struct Buffers {
    /// For [`draw_layout`].
    pub bind_group: BindGroup,
    pub instances: Buffer,
    pub source: Source,
}

pub(super) enum Source {
    Palettes(Buffer),
    /// The scene's buffers, with their bind group for the compute passes.
    Scene(Vec<Buffer>, BindGroup),
}

pub(super) struct Uploader<'a> {
    pub device: &'a RenderDevice,
    pub queue: &'a RenderQueue,
    pub pipelines: &'a PipelineCache,
    /// For binding 0.
    pub mesh: &'a Buffer,
}

impl Uploader<'_> {
    fn create(&self, size: u64, usage: BufferUsages) -> Buffer {
        let (label, usage) = (Some("throng_crowd"), usage | BufferUsages::COPY_DST);
        self.device.create_buffer(&BufferDescriptor { label, size, usage, mapped_at_creation: false })
    }

    fn bind<'a>(&self, layout: &BindGroupLayoutDescriptor, buffers: impl IntoIterator<Item = &'a Buffer>) -> BindGroup {
        let entry = |(entry, buffer): (&BindGroupLayoutEntry, &'a Buffer)| BindGroupEntry {
            binding: entry.binding,
            resource: buffer.as_entire_binding(),
        };
        let entries = Vec::from_iter(layout.entries.iter().zip(buffers).map(entry));
        self.device.create_bind_group("throng_crowd", &self.pipelines.get_bind_group_layout(layout), &entries)
    }

    /// `old` if it holds so many bytes, or else a new buffer with room to grow.
    fn fit(&self, old: Option<&Buffer>, bytes: usize, usage: BufferUsages) -> Result<Buffer, String> {
        let (bytes, limits) = (bytes as u64, self.device.limits());
        let binding = if usage == BufferUsages::STORAGE { limits.max_storage_buffer_binding_size } else { u64::MAX };
        let most = limits.max_buffer_size.min(binding) & !63;
        if bytes > most {
            return Err(format!("it needs a buffer of {} MiB, and this GPU's limit is {}", bytes >> 20, most >> 20));
        }
        let roomy = (bytes + bytes / 2 + 1).next_multiple_of(1024).min(most);
        Ok(old.filter(|old| old.size() >= bytes).cloned().unwrap_or_else(|| self.create(roomy, usage)))
    }

    /// The CPU path. `follows_last` tells whether `old` has the list before this one.
    pub fn draw_list(&self, old: Option<Buffers>, list: DrawList, follows_last: bool) -> Result<Buffers, String> {
        let (old_instances, old) = match old {
            Some(Buffers { bind_group, instances, source: Source::Palettes(own) }) => {
                (Some(instances), Some((own, bind_group)))
            }
            _ => (None, None),
        };
        let instance_bytes: &[u8] = bytemuck::cast_slice(list.instances());
        let instances = self.fit(old_instances.as_ref(), instance_bytes.len(), BufferUsages::VERTEX)?;
        let palettes = self.fit(old.as_ref().map(|old| &old.0), list.palette_bytes().len(), BufferUsages::STORAGE)?;
        self.queue.write_buffer(&instances, 0, instance_bytes);
        let kept = old.filter(|old| old.0.id() == palettes.id()).map(|old| old.1);
        if kept.is_some() && follows_last {
            list.uploads().for_each(|(offset, bytes)| self.queue.write_buffer(&palettes, offset as u64, bytes));
        } else {
            self.queue.write_buffer(&palettes, 0, list.palette_bytes());
        }
        let bind_group = kept.unwrap_or_else(|| self.bind(&draw_layout(false), [self.mesh, &palettes]));
        Ok(Buffers { bind_group, instances, source: Source::Palettes(palettes) })
    }

    /// The GPU path. It gives `None`, and asks the scene for everything again, if the list builds on one that was missed.
    pub fn scene(&self, old: Option<Buffers>, own: &GpuScene, follows_last: bool) -> Option<Buffers> {
        let list = own.scene.list();
        let old_buffers = match &old {
            Some(Buffers { source: Source::Scene(buffers, _), .. }) if follows_last => Some(buffers),
            _ if own.is_complete => None,
            _ => {
                own.is_lost.store(true, std::sync::atomic::Ordering::Relaxed);
                return None;
            }
        };
        let mut has_grown = false;
        let buffers = gpu::Buffer::ALL.map(|buffer| {
            let old = old_buffers.map(|old| &old[buffer as usize]).filter(|old| old.size() >= list.size(buffer));
            has_grown |= old.is_none();
            let usage = match buffer {
                gpu::Buffer::Draws => BufferUsages::INDIRECT,
                gpu::Buffer::Instances => BufferUsages::VERTEX,
                _ => BufferUsages::empty(),
            };
            old.cloned().unwrap_or_else(|| self.create(list.size(buffer), usage | BufferUsages::STORAGE))
        });
        list.uploads()
            .for_each(|(buffer, offset, bytes)| self.queue.write_buffer(&buffers[buffer as usize], offset, bytes));
        if !has_grown {
            return old;
        }
        let bind_group = self.bind(&draw_layout(true), [self.mesh].into_iter().chain(&buffers));
        let (instances, passes) =
            (buffers[gpu::Buffer::Instances as usize].clone(), self.bind(&compute_layout(), &buffers));
        Some(Buffers { bind_group, instances, source: Source::Scene(buffers.into(), passes) })
    }

    /// One for each of [`gpu::Pass::ALL`]. Bevy's cache would make them in the background, but no list may be left out.
    pub fn compute_pipelines(&self) -> [ComputePipeline; gpu::Pass::ALL.len()] {
        let label = Some("throng_passes");
        let source = ShaderSource::Wgsl(gpu::PASSES_WGSL.into());
        let module = self.device.create_and_validate_shader_module(ShaderModuleDescriptor { label, source });
        let group = self.pipelines.get_bind_group_layout(&compute_layout());
        let descriptor = PipelineLayoutDescriptor { label, bind_group_layouts: &[Some(&group)], ..default() };
        let layout = self.device.create_pipeline_layout(&descriptor);
        gpu::Pass::ALL.map(|pass| {
            self.device.create_compute_pipeline(&RawComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: &module,
                entry_point: Some(pass.entry_point()),
                compilation_options: default(),
                cache: None,
            })
        })
    }
}
