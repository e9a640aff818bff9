//! The reference renderer: how an engine draws what [`Span::draw`](throng::Span::draw) gives it.
//!
//! 1. The palettes that are new go to one storage buffer, and the instances to one vertex buffer, both as they are.
//! 2. Each batch is one instanced call. Riders and props need nothing special.
//!
//! For a [`gpu::Scene`], `gpu_crowd.rs` takes the place of the first step, and each call is an indirect one.
//!
//! It reads nothing but the bank. The WGSL beside this file skins the vertices and applies the materials.

mod geometry;
mod gpu_crowd;
mod images;
mod pipelines;
mod surfaces;

pub use gpu_crowd::GpuCrowd;

use crate::{Gpu, Outcome};
use geometry::Geometry;
use glam::{Mat4, Vec3};
use pipelines::{COLOUR, DEPTH, Pipelines, SAMPLES};
use std::borrow::Cow;
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use surfaces::{Surface, Surfaces};
use throng::{Appearance, Bank, Batch, Draw, DrawList, MaterialId, Transform, gpu};
use wgpu::{BufferUsages, TextureUsages};

/// How much a picture took. For a GPU crowd only the GPU knows that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Over all instances.
    pub triangles: usize,
    /// The largest error of any level that was drawn, in the bank's units.
    pub error: f32,
}

/// What is drawn of the actors.
#[derive(Clone, Copy)]
pub enum Actors<'a> {
    /// Posed by the CPU, in single precision.
    Cpu(DrawList<'a>),
    /// Kept on the GPU. Every list of the scene must be drawn.
    Gpu(gpu::List<'a>),
}

/// One frame. The world has +Y up, and the ground at 0.
pub struct Scene<'a> {
    /// Where the draws are from.
    pub bank: &'a Bank,
    /// For one camera, and with each actor's colour in the first word of its user data.
    pub actors: Option<Actors<'a>>,
    /// Whether the last picture was of the list just before this one, so that the GPU has the palettes that are not new.
    pub follows_last: bool,
    /// What the viewer shows besides, for one actor.
    pub edit: Option<&'a Edit<'a>>,
    /// The camera's view and projection.
    pub to_clip: Mat4,
    /// Where the camera is.
    pub eye: Vec3,
    /// From the world to the grid, whose lines are 1 apart.
    pub to_ground: Mat4,
    /// How far away the ground fades out; 0 for no ground.
    pub horizon: f32,
}

/// Gives a draw's world matrix with any prop that is being moved, and its weights from `Span::morph_weights`, which apply at
/// level 0.
pub type Edit<'a> = dyn Fn(&Draw) -> (Transform, Vec<f32>) + 'a;

/// One instanced call.
struct Call {
    geometry: Geometry,
    surface: Surface,
    extent: Extent,
}

enum Extent {
    Direct {
        corners: Range<u32>,
        instances: Range<u32>,
    },
    /// Where in the GPU crowd's buffer of draws its counts are.
    Indirect(u64),
}

/// Draws scenes into a texture of its own.
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    /// Made when one is first drawn.
    crowd: Option<(GpuCrowd, Pipelines)>,
    view: wgpu::Buffer,
    palettes: wgpu::Buffer,
    instances: wgpu::Buffer,
    /// The samples, their depth, and the picture.
    targets: [wgpu::TextureView; 3],
    /// By the places of the mesh in the bank and of the level in the mesh. A morphed draw has vertices of its own, and its
    /// place among the draws.
    geometry: HashMap<(usize, usize, Option<u32>), Geometry>,
    surfaces: Surfaces,
    tally: Tally,
    /// Handles are one bank's, and so are the keys of `surface_of`.
    bank: u64,
    surface_of: HashMap<(Option<MaterialId>, Option<Appearance>), Surface>,
    calls: Vec<Call>,
}

fn targets(gpu: &Gpu, size: [u32; 2]) -> [wgpu::TextureView; 3] {
    let (drawn, shown) = (TextureUsages::RENDER_ATTACHMENT, TextureUsages::TEXTURE_BINDING);
    [(COLOUR, SAMPLES, drawn), (DEPTH, SAMPLES, drawn), (COLOUR, 1, drawn | shown)]
        .map(|(format, samples, usage)| gpu.texture(size, format, [1, samples], usage).create_view(&Default::default()))
}

/// Makes a buffer at least so large. Tells whether it has had to grow, which loses its content.
fn make_room(gpu: &Gpu, buffer: &mut wgpu::Buffer, bytes: usize) -> Outcome<bool> {
    let limits = gpu.device.limits();
    let (bytes, most) = (bytes as u64, limits.max_buffer_size.min(limits.max_storage_buffer_binding_size.into()) & !63);
    if bytes > most {
        return Err(format!(
            "this frame needs a buffer of {bytes} bytes, and the GPU allows {most}; show fewer actors"
        )
        .into());
    }
    let grows = bytes > buffer.size();
    if grows {
        *buffer = gpu.buffer(bytes.next_power_of_two().min(most), buffer.usage());
    }
    Ok(grows)
}

impl Renderer {
    /// A renderer with no art yet.
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu, None),
            crowd: None,
            view: gpu.buffer(size_of::<[f32; 52]>() as u64, BufferUsages::UNIFORM),
            palettes: gpu.buffer(64, BufferUsages::STORAGE),
            instances: gpu.buffer(64, BufferUsages::VERTEX),
            targets: targets(gpu, [1, 1]),
            geometry: HashMap::new(),
            surfaces: Surfaces::new(gpu),
            tally: Tally::default(),
            bank: 0,
            surface_of: HashMap::new(),
            calls: Vec::new(),
        }
    }

    /// The last picture, in sRGB bytes. Another size makes it another texture.
    pub fn picture(&self) -> &wgpu::TextureView {
        &self.targets[2]
    }

    /// What the last picture took.
    pub fn tally(&self) -> Tally {
        self.tally
    }

    /// About the images so far that could not be decoded.
    pub fn warnings(&self) -> &[String] {
        &self.surfaces.images.warnings
    }

    /// Drops all meshes and textures, which a bank with other art needs.
    pub fn forget_art(&mut self) {
        self.geometry.clear();
        self.surfaces = Surfaces::new(&self.gpu);
        self.surface_of.clear();
    }

    /// Submits a picture of so many pixels.
    ///
    /// # Errors
    /// If the draws are another bank's, or are too many for the GPU.
    pub fn draw(&mut self, scene: &Scene, size: [u32; 2]) -> Outcome {
        let size = size.map(|side| side.clamp(1, self.gpu.device.limits().max_texture_dimension_2d));
        if size != [self.picture().texture().width(), self.picture().texture().height()] {
            self.targets = targets(&self.gpu, size);
        }
        if std::mem::replace(&mut self.bank, scene.bank.content_hash()) != scene.bank.content_hash() {
            self.surface_of.clear();
        }
        self.calls.clear();
        self.tally = Tally::default();
        match scene.actors {
            Some(Actors::Cpu(list)) => {
                self.upload(scene, list)?;
                list.batches(0).iter().try_for_each(|batch| self.add_calls(scene, batch, 0))?;
            }
            Some(Actors::Gpu(list)) => {
                if self.crowd.is_none() {
                    let crowd = GpuCrowd::new(&self.gpu)?;
                    let pipelines = Pipelines::new(&self.gpu, Some(&crowd.vertex_layout));
                    self.crowd = Some((crowd, pipelines));
                }
                self.crowd.iter_mut().for_each(|(crowd, _)| crowd.carry_out(list));
                list.batches(0).try_for_each(|(offset, batch)| self.add_calls(scene, batch, offset))?;
            }
            None => {}
        }
        self.upload_view(scene);
        self.encode(scene);
        Ok(())
    }

    fn upload(&mut self, scene: &Scene, list: DrawList) -> Outcome {
        let Self { gpu, palettes, instances, .. } = self;
        if make_room(gpu, palettes, list.palette_bytes().len())? || !scene.follows_last {
            gpu.queue.write_buffer(palettes, 0, list.palette_bytes());
        } else {
            list.uploads().for_each(|(offset, bytes)| gpu.queue.write_buffer(palettes, offset as u64, bytes));
        }
        let mut all = Cow::Borrowed(list.instances());
        if let Some(edit) = scene.edit {
            all.to_mut().iter_mut().for_each(|own| own.world = edit(&list.draws()[own.draw as usize]).0);
        }
        make_room(gpu, instances, size_of_val(&*all))?;
        gpu.queue.write_buffer(instances, 0, bytemuck::cast_slice(&all));
        Ok(())
    }

    /// `offset` is that of a GPU crowd's indirect draw.
    fn add_calls(&mut self, scene: &Scene, batch: &Batch, offset: u64) -> Outcome {
        let Self { gpu, pipelines, geometry, surfaces, tally, surface_of, calls, .. } = self;
        let mesh = scene.bank.mesh_info(batch.mesh)?;
        let level = mesh.levels().nth(batch.level).filter(|level| level.vertices().len() > 0);
        let Some(level) = level.filter(|_| !batch.triangles.is_empty()) else { return Ok(()) };
        let surface = match surface_of.entry((batch.material, batch.appearance)) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(surfaces.of(gpu, &pipelines.surface_layout, scene.bank, batch)?),
        };
        let mut add = |instances: Range<usize>, morphed: Option<(u32, Vec<f32>)>| {
            let key = (batch.mesh.index(), batch.level, morphed.as_ref().map(|&(draw, _)| draw));
            let geometry = geometry.entry(key).or_insert_with(|| Geometry::new(gpu, &level)).clone();
            morphed.into_iter().for_each(|(_, weights)| geometry.morph(gpu, &mesh, &level, &weights));
            let corners = 3 * batch.triangles.start as u32..3 * batch.triangles.end as u32;
            let instances = instances.start as u32..instances.end as u32;
            let extent =
                if instances.is_empty() { Extent::Indirect(offset) } else { Extent::Direct { corners, instances } };
            calls.push(Call { geometry, surface: surface.clone(), extent });
        };
        let Some(Actors::Cpu(list)) = scene.actors else {
            add(0..0, None);
            return Ok(());
        };
        match scene.edit.filter(|_| batch.level == 0 && mesh.morph_targets().next().is_some()) {
            Some(edit) => batch.instances.clone().for_each(|place| {
                let draw = list.instances()[place].draw;
                add(place..place + 1, Some((draw, edit(&list.draws()[draw as usize]).1)));
            }),
            None => add(batch.instances.clone(), None),
        }
        tally.triangles += batch.triangles.len() * batch.instances.len();
        tally.error = tally.error.max(level.error());
        Ok(())
    }

    fn upload_view(&self, scene: &Scene) {
        let matrices = [scene.to_clip, scene.to_clip.inverse(), scene.to_ground].map(|matrix| matrix.to_cols_array());
        let view = [matrices.as_flattened(), &scene.eye.extend(scene.horizon).to_array()].concat();
        self.gpu.queue.write_buffer(&self.view, 0, bytemuck::cast_slice(&view));
    }

    fn encode(&self, scene: &Scene) {
        fn cleared<T>(value: T) -> wgpu::Operations<T> {
            wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Discard }
        }
        let (gpu, [samples, depth, picture]) = (&self.gpu, &self.targets);
        let (crowd, pipelines) = match (&self.crowd, scene.actors) {
            (Some((crowd, pipelines)), Some(Actors::Gpu(_))) => (Some(crowd), pipelines),
            _ => (None, &self.pipelines),
        };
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
        let frame = [self.view.as_entire_binding(), self.palettes.as_entire_binding()];
        pass.set_bind_group(0, &gpu.bind(&pipelines.frame_layout, frame), &[]);
        pass.set_pipeline(&pipelines.ground);
        pass.draw(0..3, 0..1);
        pass.set_vertex_buffer(
            1,
            crowd.map_or(&self.instances, |crowd| crowd.buffer(gpu::Buffer::Instances)).slice(..),
        );
        crowd.into_iter().for_each(|crowd| pass.set_bind_group(2, &crowd.vertex_group(), &[]));
        // Blended parts come last and are not sorted, so two that overlap may be blended in the wrong order.
        let shadows = (scene.horizon > 0.0).then_some((&pipelines.shadows, None));
        let models = [(&pipelines.models, Some(false)), (&pipelines.blended_models, Some(true))];
        for (pipeline, blends) in shadows.into_iter().chain(models) {
            pass.set_pipeline(pipeline);
            for call in self.calls.iter().filter(|call| blends.is_none_or(|blends| blends == call.surface.is_blended)) {
                pass.set_vertex_buffer(0, call.geometry.vertices.slice(..));
                pass.set_index_buffer(call.geometry.corners.slice(..), wgpu::IndexFormat::Uint32);
                pass.set_bind_group(1, &call.surface.group, &[]);
                match (&call.extent, crowd) {
                    (Extent::Direct { corners, instances }, _) => {
                        pass.draw_indexed(corners.clone(), 0, instances.clone())
                    }
                    (&Extent::Indirect(offset), Some(crowd)) => {
                        pass.draw_indexed_indirect(crowd.buffer(gpu::Buffer::Draws), offset)
                    }
                    (Extent::Indirect(_), None) => {}
                }
            }
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
