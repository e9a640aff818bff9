//! Draws 10,000 of a bank's units that the GPU poses, and writes `crowd.png`.

use throng::gpu::{self, Buffer, Pass, Scene};
use throng::ultraviolet::{Mat4, Vec3, projection};
use throng::{Bank, Camera, Crowd, Events, Frame, Transform, Visible, ms};
use wgpu::util::DeviceExt;
use wgpu::{BufferUsages, ShaderStages, TextureFormat, TextureUsages, VertexStepMode};

const SIDE: u32 = 512;
const SHADER: &str = "
    const THRONG_GROUP = 0;
    struct Lit { @builtin(position) clip: vec4<f32>, @location(0) colour: vec4<f32> }

    @vertex fn vertex(
        @location(0) position: vec3<f32>, @location(1) normal: vec3<f32>,
        @location(2) joints: vec4<f32>, @location(3) weights: vec4<f32>, @location(4) instance: u32,
    ) -> Lit {
        let skin = throng_skin(instance, vec4<u32>(joints), weights);
        let light = 0.6 + 0.4 * throng_normal(skin, normal).y;
        let team = unpack4x8unorm(throng_user_data(instance).x);
        return Lit(TO_CLIP * vec4(vec4(position, 1.0) * skin, 1.0), vec4(team.rgb * light, 1.0));
    }

    @fragment fn fragment(lit: Lit) -> @location(0) vec4<f32> { return lit.colour; }";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // The game: two teams that walk on the spot.
    let bank = Bank::open(std::env::args().nth(1).ok_or("give a bank")?)?;
    let (mut crowd, mut actors, mut teams) = (Crowd::new(bank.clone()), Vec::new(), Vec::new());
    for (rank, unit) in (0..10_000).zip(bank.units().cycle()) {
        let (actor, place) = (crowd.spawn(unit.id())?, [rank % 100 * 2 - 100, 0, rank / 100 * -2]);
        crowd.unit(actor)?.walk(1.4)?;
        actors.push(Visible::new(actor, Transform::from_translation(place.map(|own| own as f32))));
        teams.push([if place[0] < 0 { 0xff_8040 } else { 0x40_40ff }, 0]);
    }
    let view = Mat4::look_at(Vec3::new(0.0, 6.0, 9.0), Vec3::new(0.0, 0.0, -9.0), Vec3::unit_y());
    let to_clip = projection::perspective_wgpu_dx(0.8, 1.0, 0.5, 500.0) * view;

    // Once: a device, the three passes, and a pipeline whose vertex shader takes in Throng's functions.
    let adapter = pollster::block_on(wgpu::Instance::default().request_adapter(&Default::default()))?;
    let required_features = wgpu::Features::INDIRECT_FIRST_INSTANCE;
    let wishes = wgpu::DeviceDescriptor { required_features, ..Default::default() };
    let (device, queue) = pollster::block_on(adapter.request_device(&wishes))?;
    let [for_passes, for_vertices] = [(8, ShaderStages::COMPUTE), (6, ShaderStages::VERTEX)].map(|(count, stage)| {
        let entries = Buffer::ALL.map(|buffer| {
            let read_only = buffer.is_read_only() || stage == ShaderStages::VERTEX;
            let ty = wgpu::BufferBindingType::Storage { read_only };
            let ty = wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
            wgpu::BindGroupLayoutEntry { binding: buffer as u32, visibility: stage, ty, count: None }
        });
        let entries = &entries[..count];
        let group = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[&group], ..Default::default() };
        (device.create_pipeline_layout(&layout), group, count)
    });
    let compile = |text: String| {
        let source = wgpu::ShaderSource::Wgsl(text.into());
        device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
    };
    let module = &compile(gpu::PASSES_WGSL.into());
    let passes = Pass::ALL.map(|pass| {
        let (layout, entry_point) = (Some(&for_passes.0), Some(pass.entry_point()));
        let (label, compilation_options, cache) = Default::default();
        let wishes = wgpu::ComputePipelineDescriptor { label, layout, module, entry_point, compilation_options, cache };
        device.create_compute_pipeline(&wishes)
    });
    let camera =
        format!("const TO_CLIP = mat4x4<f32>({});", to_clip.as_array().map(|own| format!("{own:?}")).join(","));
    let module = &compile([gpu::VERTEX_WGSL, &camera, SHADER].concat());
    let of_vertex = &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x4, 3 => Float32x4];
    let of_instance = &wgpu::vertex_attr_array![4 => Uint32];
    let buffers = &[
        wgpu::VertexBufferLayout { array_stride: 56, step_mode: VertexStepMode::Vertex, attributes: of_vertex },
        wgpu::VertexBufferLayout { array_stride: 4, step_mode: VertexStepMode::Instance, attributes: of_instance },
    ];
    let targets = &[Some(TextureFormat::Rgba8Unorm.into())];
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&for_vertices.0),
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers },
        primitive: Default::default(),
        depth_stencil: Some(wgpu::DepthStencilState {
            format: TextureFormat::Depth32Float,
            depth_write_enabled: true,
            depth_compare: wgpu::CompareFunction::Less,
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: Default::default(),
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets,
        }),
        multiview: None,
        cache: None,
    });
    let size = wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 };
    let [colour, depth] = [TextureFormat::Rgba8Unorm, TextureFormat::Depth32Float].map(|format| {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size,
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&Default::default())
    });

    // Once for each bank: the vertices and triangles of each level of each mesh.
    let filled = |contents: &[u8], usage| {
        device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
    };
    let mut geometry = std::collections::HashMap::new();
    for (mesh, level) in bank.meshes().flat_map(|mesh| mesh.levels().map(move |level| (mesh.id(), level))) {
        let numbers =
            |own: throng::Vertex| [&own.position[..], &own.normal, &own.joints.map(f32::from), &own.weights].concat();
        let vertices = Vec::from_iter(level.vertices().flat_map(numbers));
        let vertices = filled(bytemuck::cast_slice(&vertices), BufferUsages::VERTEX);
        let corners = filled(bytemuck::cast_slice(level.triangles()), BufferUsages::INDEX);
        geometry.insert((mesh, level.index()), (vertices, corners));
    }
    let buffer = |size, usage| {
        let usage = usage | BufferUsages::COPY_DST;
        device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
    };
    let storage = |size| buffer(size, BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::VERTEX);
    let (mut scene, mut frame, mut buffers) = (Scene::new(), Frame::new(), [0; 8].map(storage));

    // Once a turn: say where the actors are at its end.
    crowd.advance(ms(700), &mut Events::new())?;
    scene.place(crowd.span(), crowd.now(), &actors, &teams)?;

    // Once a frame: fit the buffers, upload, dispatch and draw.
    let list = scene.draw(crowd.span(), crowd.now(), &[Camera::new(to_clip, SIDE as f32)], &mut frame)?;
    for (own, kind) in buffers.iter_mut().zip(Buffer::ALL).filter(|(own, kind)| own.size() < list.size(*kind)) {
        *own = storage(list.size(kind));
    }
    list.uploads().for_each(|(kind, offset, bytes)| queue.write_buffer(&buffers[kind as usize], offset, bytes));
    let [pass_group, vertex_group] = [&for_passes, &for_vertices].map(|(_, layout, count)| {
        let resources = (0..).zip(buffers[..*count].iter().map(wgpu::Buffer::as_entire_binding));
        let entries = &Vec::from_iter(resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource }));
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut compute = encoder.begin_compute_pass(&Default::default());
    compute.set_bind_group(0, &pass_group, &[]);
    for (pass, workgroups) in list.passes() {
        compute.set_pipeline(&passes[pass as usize]);
        compute.dispatch_workgroups(workgroups, 1, 1);
    }
    drop(compute);
    let (ops, depth_slice, resolve_target) = Default::default();
    let mut render = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment { view: &colour, depth_slice, resolve_target, ops })],
        depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
            view: &depth,
            depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(1.0), store: wgpu::StoreOp::Discard }),
            stencil_ops: None,
        }),
        ..Default::default()
    });
    render.set_pipeline(&pipeline);
    render.set_bind_group(0, &vertex_group, &[]);
    render.set_vertex_buffer(1, buffers[Buffer::Instances as usize].slice(..));
    for (offset, batch) in list.batches(0) {
        let (vertices, corners) = &geometry[&(batch.mesh, batch.level)];
        render.set_vertex_buffer(0, vertices.slice(..));
        render.set_index_buffer(corners.slice(..), wgpu::IndexFormat::Uint32);
        render.draw_indexed_indirect(&buffers[Buffer::Draws as usize], offset);
    }
    drop(render);

    // A game would present the picture here.
    let pixels = buffer((4 * SIDE * SIDE).into(), BufferUsages::MAP_READ);
    let layout = wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * SIDE), ..Default::default() };
    let target = wgpu::TexelCopyBufferInfo { buffer: &pixels, layout };
    encoder.copy_texture_to_buffer(colour.texture().as_image_copy(), target, size);
    queue.submit([encoder.finish()]);
    pixels.map_async(wgpu::MapMode::Read, .., drop);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(image::save_buffer("crowd.png", &pixels.get_mapped_range(..), SIDE, SIDE, image::ColorType::Rgba8)?)
}
