//! The buffers and compute passes of a [`gpu::Scene`], on wgpu.

use crate::{Gpu, Outcome};
use throng::gpu::{self, Buffer, List, Pass};
use wgpu::{BufferUsages, ShaderStages};

/// How many of the buffers a vertex shader reads.
const READ_BY_VERTICES: usize = 6;

/// Carries out a scene's lists, up to their draws. Clones share their buffers.
#[derive(Clone)]
pub struct GpuCrowd {
    gpu: Gpu,
    buffers: [wgpu::Buffer; 8],
    pass_layout: wgpu::BindGroupLayout,
    passes: [wgpu::ComputePipeline; 3],
    /// That of the group which [`gpu::VERTEX_WGSL`] reads.
    pub vertex_layout: wgpu::BindGroupLayout,
}

fn buffer(gpu: &Gpu, size: u64) -> wgpu::Buffer {
    gpu.buffer(size, BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::VERTEX | BufferUsages::COPY_SRC)
}

impl GpuCrowd {
    /// One whose buffers are still empty.
    ///
    /// # Errors
    /// If the GPU's indirect draws cannot choose their first instance.
    pub fn new(gpu: &Gpu) -> Outcome<Self> {
        let device = &gpu.device;
        if !device.features().contains(wgpu::Features::INDIRECT_FIRST_INSTANCE) {
            return Err("this GPU lacks the indirect draws that a GPU crowd needs; leave out --gpu".into());
        }
        let layout_of = |buffers: &[Buffer], visibility, is_read_only: fn(Buffer) -> bool| {
            let entry = |&buffer: &Buffer| {
                let ty = wgpu::BufferBindingType::Storage { read_only: is_read_only(buffer) };
                let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
                wgpu::BindGroupLayoutEntry { binding: buffer as u32, visibility, ty, count: None }
            };
            let entries = &Vec::from_iter(buffers.iter().map(entry));
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let pass_layout = layout_of(&Buffer::ALL, ShaderStages::COMPUTE, Buffer::is_read_only);
        let stages = ShaderStages::VERTEX | ShaderStages::COMPUTE;
        let vertex_layout = layout_of(&Buffer::ALL[..READ_BY_VERTICES], stages, |_| true);
        let module = gpu.shader(gpu::PASSES_WGSL);
        let passes = Pass::ALL.map(|pass| gpu.compute_pipeline(&module, pass.entry_point(), &[&pass_layout]));
        Ok(Self { gpu: gpu.clone(), buffers: [0; 8].map(|size| buffer(gpu, size)), pass_layout, passes, vertex_layout })
    }

    /// One for another scene, with the same shaders.
    pub fn with_new_buffers(&self) -> Self {
        Self { buffers: [0; 8].map(|size| buffer(&self.gpu, size)), ..self.clone() }
    }

    /// Does a list's uploads, and submits its passes.
    pub fn carry_out(&mut self, list: List) {
        let Self { gpu, buffers, pass_layout, passes, .. } = self;
        for (own, kind) in buffers.iter_mut().zip(Buffer::ALL).filter(|(own, kind)| own.size() < list.size(*kind)) {
            *own = buffer(gpu, list.size(kind));
        }
        list.uploads().for_each(|(kind, offset, bytes)| gpu.queue.write_buffer(&buffers[kind as usize], offset, bytes));
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut compute = encoder.begin_compute_pass(&Default::default());
        compute.set_bind_group(0, &gpu.bind(pass_layout, buffers.each_ref().map(wgpu::Buffer::as_entire_binding)), &[]);
        for (pass, workgroups) in list.passes() {
            compute.set_pipeline(&passes[pass as usize]);
            compute.dispatch_workgroups(workgroups, 1, 1);
        }
        drop(compute);
        gpu.queue.submit([encoder.finish()]);
    }

    /// One of the buffers, as of the last list.
    pub fn buffer(&self, kind: Buffer) -> &wgpu::Buffer {
        &self.buffers[kind as usize]
    }

    /// The group that [`gpu::VERTEX_WGSL`] reads.
    pub fn vertex_group(&self) -> wgpu::BindGroup {
        let bindings: [_; READ_BY_VERTICES] = std::array::from_fn(|number| self.buffers[number].as_entire_binding());
        self.gpu.bind(&self.vertex_layout, bindings)
    }
}
