//! The reference renderer: how an engine draws what [`Plan::evaluate`](throng::Plan::evaluate) gives it.
//!
//! 1. The palettes go to one storage buffer as they are.
//! 2. Each draw record becomes an instance: its world matrix, and where its palette starts.
//! 3. Records with the same mesh and appearance make one instanced call. Riders and props need nothing special.
//!
//! `scene.wgsl`, beside this file, skins the vertices.

mod art;
mod pipelines;

use crate::{Gpu, Outcome};
use art::{Art, Mesh};
use glam::{Mat4, Vec3};
use pipelines::{COLOUR, DEPTH, Instance, Pipelines, SAMPLES};
use std::collections::hash_map::{Entry, HashMap};
use std::{ops::Range, sync::Arc};
use throng::{ActorId, Appearance, Bank, Draw, MeshId, MeshInfo, Transform};
use wgpu::{BufferUsages, TextureUsages};

/// What a texture's alpha means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    /// Nothing, and the material's colour tints all of the model.
    Ignored,
    /// Where it is low, there is a hole.
    CutOut,
    /// Where it is low, the team's colour tints the texture.
    Team,
    /// Where it is low, the material's colour does.
    Colour,
}

/// How one mesh looks.
#[derive(Clone, Debug)]
pub struct Material {
    /// Runs of its triangles, each with its base-colour texture, if it has one.
    pub parts: Vec<(Range<u32>, Option<Arc<image::RgbaImage>>)>,
    /// What the textures' alpha means.
    pub alpha: Alpha,
    /// sRGB.
    pub colour: [u8; 3],
}

/// One frame. The world has +Y up, and the ground at 0.
pub struct Scene<'a> {
    /// Where the draws are from.
    pub bank: &'a Bank,
    /// From `evaluate`.
    pub draws: &'a [Draw],
    /// From `evaluate`, in single precision.
    pub palettes: &'a [f32],
    /// Each draw's world matrix. A game would take [`Draw::world`]; the viewer also shows a prop that is being moved.
    pub world: &'a dyn Fn(&Draw) -> Transform,
    /// Each actor's team colour.
    pub team: &'a dyn Fn(ActorId) -> [u8; 3],
    /// The camera's view and projection.
    pub to_clip: Mat4,
    /// Where the camera is.
    pub eye: Vec3,
    /// From the world to the grid, whose lines are 1 apart.
    pub to_ground: Mat4,
    /// How far away the ground fades out; 0 for no ground.
    pub horizon: f32,
}

/// One instanced call for each of its parts.
struct Batch {
    mesh: Mesh,
    parts: Vec<(Range<u32>, wgpu::BindGroup)>,
    material: Material,
    instances: Vec<Instance>,
}

/// Draws scenes into a texture of its own.
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    sampler: wgpu::Sampler,
    view: wgpu::Buffer,
    palettes: wgpu::Buffer,
    instances: wgpu::Buffer,
    /// The samples, their depth, and the picture.
    targets: [wgpu::TextureView; 3],
    art: Art,
    /// Handles are one bank's, and so are the batches.
    bank: u64,
    batch_of: HashMap<(MeshId, Option<Appearance>), usize>,
    batches: Vec<Batch>,
}

fn targets(gpu: &Gpu, size: [u32; 2]) -> [wgpu::TextureView; 3] {
    let (drawn, shown) = (TextureUsages::RENDER_ATTACHMENT, TextureUsages::TEXTURE_BINDING);
    [(COLOUR, SAMPLES, drawn), (DEPTH, SAMPLES, drawn), (COLOUR, 1, drawn | shown)]
        .map(|(format, samples, usage)| gpu.texture(size, format, [1, samples], usage).create_view(&Default::default()))
}

/// Makes a buffer at least so large, without its content.
fn make_room(gpu: &Gpu, buffer: &mut wgpu::Buffer, bytes: usize) -> Outcome {
    let limits = gpu.device.limits();
    let (bytes, most) = (bytes as u64, limits.max_buffer_size.min(limits.max_storage_buffer_binding_size.into()) & !63);
    if bytes > most {
        return Err(format!(
            "this frame needs a buffer of {bytes} bytes, and the GPU allows {most}; show fewer actors"
        )
        .into());
    } else if bytes > buffer.size() {
        *buffer = gpu.buffer(bytes.next_power_of_two().min(most), buffer.usage());
    }
    Ok(())
}

impl Renderer {
    /// A renderer with no art yet.
    pub fn new(gpu: &Gpu) -> Self {
        let (repeat, linear) = (wgpu::AddressMode::Repeat, wgpu::FilterMode::Linear);
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu),
            sampler: gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                address_mode_u: repeat,
                address_mode_v: repeat,
                mag_filter: linear,
                min_filter: linear,
                mipmap_filter: linear,
                ..Default::default()
            }),
            view: gpu.buffer(size_of::<[f32; 52]>() as u64, BufferUsages::UNIFORM),
            palettes: gpu.buffer(64, BufferUsages::STORAGE),
            instances: gpu.buffer(64, BufferUsages::VERTEX),
            targets: targets(gpu, [1, 1]),
            art: Art::default(),
            bank: 0,
            batch_of: HashMap::new(),
            batches: Vec::new(),
        }
    }

    /// The last picture, in sRGB bytes. Another size makes it another texture.
    pub fn picture(&self) -> &wgpu::TextureView {
        &self.targets[2]
    }

    /// Drops all meshes and textures, which a bank with other art needs.
    pub fn forget_art(&mut self) {
        self.art = Art::default();
        self.forget_batches();
    }

    fn forget_batches(&mut self) {
        self.batch_of.clear();
        self.batches.clear();
    }

    /// Submits a picture of so many pixels. `material` is asked once about each mesh and appearance.
    ///
    /// # Errors
    /// If the draws are another bank's, or are too many for the GPU.
    pub fn draw(
        &mut self,
        scene: &Scene,
        size: [u32; 2],
        material: impl FnMut(&MeshInfo, Option<Appearance>) -> Material,
    ) -> Outcome {
        let size = size.map(|side| side.clamp(1, self.gpu.device.limits().max_texture_dimension_2d));
        if size != [self.picture().texture().width(), self.picture().texture().height()] {
            self.targets = targets(&self.gpu, size);
        }
        self.sort_into_batches(scene, material)?;
        self.upload(scene)?;
        self.encode(scene);
        Ok(())
    }

    fn sort_into_batches(
        &mut self,
        scene: &Scene,
        mut material: impl FnMut(&MeshInfo, Option<Appearance>) -> Material,
    ) -> Outcome {
        if std::mem::replace(&mut self.bank, scene.bank.content_hash()) != scene.bank.content_hash() {
            self.forget_batches();
        }
        let Self { gpu, pipelines, art, batch_of, batches, .. } = self;
        batches.iter_mut().for_each(|batch| batch.instances.clear());
        for draw in scene.draws {
            // Decals and emitters have no mesh, and are the engine's to draw in its own way.
            let Some(mesh) = draw.mesh() else { continue };
            let place = match batch_of.entry((mesh, draw.appearance())) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    let mesh = scene.bank.mesh_info(mesh)?;
                    let material = material(&mesh, draw.appearance());
                    let parts = material
                        .parts
                        .iter()
                        .filter(|(triangles, _)| !triangles.is_empty() && mesh.vertices().len() > 0);
                    let parts = Vec::from_iter(parts.map(|(triangles, image)| {
                        (
                            3 * triangles.start..3 * triangles.end,
                            art.texture(gpu, &pipelines.texture_layout, image.as_ref()),
                        )
                    }));
                    batches.push(Batch { mesh: art.mesh(gpu, &mesh), parts, material, instances: Vec::new() });
                    *new.insert(batches.len() - 1)
                }
            };
            let (Batch { material, instances, .. }, opaque) =
                (&mut batches[place], |[r, g, b]: [u8; 3]| [r, g, b, 255]);
            instances.push(Instance {
                world: (scene.world)(draw).to_array(),
                palette: draw.palette().map_or(u32::MAX, |floats| (floats.start / 4) as u32),
                alpha: material.alpha as u32,
                team: opaque((scene.team)(draw.actor())),
                colour: opaque(material.colour),
            });
        }
        Ok(())
    }

    fn upload(&mut self, scene: &Scene) -> Outcome {
        let Self { gpu, palettes, instances, .. } = self;
        make_room(gpu, palettes, size_of_val(scene.palettes))?;
        make_room(gpu, instances, scene.draws.len() * size_of::<Instance>())?;
        gpu.queue.write_buffer(palettes, 0, bytemuck::cast_slice(scene.palettes));
        let all = Vec::from_iter(self.batches.iter().map(|batch| &batch.instances[..])).concat();
        gpu.queue.write_buffer(instances, 0, bytemuck::cast_slice(&all));
        let matrices = [scene.to_clip, scene.to_clip.inverse(), scene.to_ground].map(|matrix| matrix.to_cols_array());
        let view = [matrices.as_flattened(), &scene.eye.extend(scene.horizon).to_array()].concat();
        gpu.queue.write_buffer(&self.view, 0, bytemuck::cast_slice(&view));
        Ok(())
    }

    fn encode(&self, scene: &Scene) {
        fn cleared<T>(value: T) -> wgpu::Operations<T> {
            wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Discard }
        }
        let (Self { gpu, pipelines, .. }, [samples, depth, picture]) = (self, &self.targets);
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: samples,
                depth_slice: None,
                resolve_target: Some(picture),
                ops: cleared(wgpu::Color::BLACK),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: depth,
                depth_ops: Some(cleared(1.0)),
                stencil_ops: Some(cleared(0)),
            }),
            ..Default::default()
        });
        let sampler = wgpu::BindingResource::Sampler(&self.sampler);
        let frame = [self.view.as_entire_binding(), self.palettes.as_entire_binding(), sampler];
        pass.set_bind_group(0, &gpu.bind(&pipelines.frame_layout, frame), &[]);
        pass.set_pipeline(&pipelines.ground);
        pass.draw(0..3, 0..1);
        pass.set_vertex_buffer(1, self.instances.slice(..));
        for pipeline in (scene.horizon > 0.0).then_some(&pipelines.shadows).into_iter().chain([&pipelines.models]) {
            pass.set_pipeline(pipeline);
            let mut instances = 0..0;
            for batch in &self.batches {
                instances = instances.end..instances.end + batch.instances.len() as u32;
                for (corners, texture) in batch.parts.iter().filter(|_| !instances.is_empty()) {
                    pass.set_vertex_buffer(0, batch.mesh.vertices.slice(..));
                    pass.set_index_buffer(batch.mesh.corners.slice(..), wgpu::IndexFormat::Uint32);
                    pass.set_bind_group(1, texture, &[]);
                    pass.draw_indexed(corners.clone(), 0, instances.clone());
                }
            }
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
