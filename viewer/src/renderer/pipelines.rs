//! The four passes over one picture, and the layouts of what they read.

use crate::Gpu;
use bytemuck::{Pod, Zeroable};
use std::mem::offset_of;
use throng::DrawInstance;
use wgpu::{
    BindingType, CompareFunction, ShaderStages, TextureFormat, VertexFormat, VertexStepMode, vertex_attr_array,
};

pub const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
pub const DEPTH: TextureFormat = TextureFormat::Depth24PlusStencil8;
pub const SAMPLES: u32 = 4;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub position: [f32; 3],
    pub normal: [f32; 3],
    pub uv: [f32; 2],
    pub joints: [u16; 4],
    pub weights: [f32; 4],
    pub colour: [u8; 4],
    pub tangent: [f32; 4],
    pub uv1: [f32; 2],
}

const fn attribute(shader_location: u32, format: VertexFormat, offset: usize) -> wgpu::VertexAttribute {
    wgpu::VertexAttribute { format, offset: offset as u64, shader_location }
}

const VERTICES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: VertexStepMode::Vertex,
    attributes: &vertex_attr_array![
        0 => Float32x3, 1 => Float32x3, 2 => Float32x2, 3 => Uint16x4, 4 => Float32x4, 5 => Unorm8x4,
        6 => Float32x4, 7 => Float32x2
    ],
};

const DRAW_INSTANCES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<DrawInstance>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &[
        attribute(8, VertexFormat::Float32x4, offset_of!(DrawInstance, world)),
        attribute(9, VertexFormat::Float32x4, offset_of!(DrawInstance, world) + 16),
        attribute(10, VertexFormat::Float32x4, offset_of!(DrawInstance, world) + 32),
        attribute(11, VertexFormat::Uint32, offset_of!(DrawInstance, palette)),
        attribute(12, VertexFormat::Unorm8x4, offset_of!(DrawInstance, user_data)),
    ],
};

const GPU_INSTANCES: wgpu::VertexBufferLayout = wgpu::VertexBufferLayout {
    array_stride: size_of::<u32>() as u64,
    step_mode: VertexStepMode::Instance,
    attributes: &vertex_attr_array![8 => Uint32],
};

pub struct Pipelines {
    pub frame_layout: wgpu::BindGroupLayout,
    pub surface_layout: wgpu::BindGroupLayout,
    pub ground: wgpu::RenderPipeline,
    pub shadows: wgpu::RenderPipeline,
    pub models: wgpu::RenderPipeline,
    pub blended_models: wgpu::RenderPipeline,
}

impl Pipelines {
    /// For draw lists; or given the layout of a GPU crowd's group, for that crowd.
    pub fn new(gpu: &Gpu, crowd_layout: Option<&wgpu::BindGroupLayout>) -> Self {
        let device = &gpu.device;
        let layout_of = |types: &[BindingType]| {
            let visibility = ShaderStages::VERTEX_FRAGMENT;
            let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None };
            let entries = &Vec::from_iter((0..).zip(types).map(entry));
            device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
        };
        let buffer = |ty| BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let frame_layout = layout_of(&[
            buffer(wgpu::BufferBindingType::Uniform),
            buffer(wgpu::BufferBindingType::Storage { read_only: true }),
        ]);
        let sampler = BindingType::Sampler(wgpu::SamplerBindingType::Filtering);
        let texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let surface_layout = layout_of(&[buffer(wgpu::BufferBindingType::Uniform), texture, sampler, texture, sampler]);
        let (skinning, instances) = match crowd_layout {
            None => ([include_str!("draw_list.wgsl"), ""], DRAW_INSTANCES),
            Some(_) => ([include_str!("gpu_crowd.wgsl"), throng::gpu::VERTEX_WGSL], GPU_INSTANCES),
        };
        let module = &gpu.shader(&[include_str!("scene.wgsl"), skinning[0], skinning[1]].concat());
        let buffers = &[VERTICES, instances];
        let layouts = Vec::from_iter([&frame_layout, &surface_layout].into_iter().chain(crowd_layout));
        let pipeline = |name: &str, buffers: &[_], depth_compare, stencil, blend: Option<_>| {
            let bind_group_layouts = if buffers.is_empty() { &layouts[..1] } else { &layouts };
            let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts, ..Default::default() };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(name),
                layout: Some(&device.create_pipeline_layout(&layout)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(&format!("{name}_vertex")),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: wgpu::PrimitiveState::default(),
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH,
                    depth_write_enabled: depth_compare != CompareFunction::Always && blend.is_none(),
                    depth_compare,
                    stencil,
                    bias: Default::default(),
                }),
                multisample: wgpu::MultisampleState { count: SAMPLES, ..Default::default() },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(&format!("{name}_fragment")),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState {
                        format: COLOUR,
                        blend,
                        write_mask: wgpu::ColorWrites::ALL,
                    })],
                }),
                multiview: None,
                cache: None,
            })
        };
        // Shadows are meshes pressed flat. The stencil lets each sample be darkened only once.
        let (compare, pass_op) = (CompareFunction::Equal, wgpu::StencilOperation::IncrementClamp);
        let face = wgpu::StencilFaceState { compare, pass_op, ..Default::default() };
        let once = wgpu::StencilState { front: face, back: face, read_mask: !0, write_mask: !0 };
        Self {
            ground: pipeline("ground", &[], CompareFunction::Always, Default::default(), None),
            shadows: pipeline("shadow", buffers, CompareFunction::Always, once, Some(wgpu::BlendState::ALPHA_BLENDING)),
            models: pipeline("model", buffers, CompareFunction::Less, Default::default(), None),
            blended_models: pipeline(
                "model",
                buffers,
                CompareFunction::LessEqual,
                Default::default(),
                Some(wgpu::BlendState::ALPHA_BLENDING),
            ),
            frame_layout,
            surface_layout,
        }
    }
}
