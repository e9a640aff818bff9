//! The reference renderer: how an engine draws what [`Plan::evaluate`](throng::Plan::evaluate) gives it.
//!
//! 1. The palettes go to one storage buffer as they are.
//! 2. Each draw record becomes an instance: its world matrix, and where its palette starts.
//! 3. Records with the same mesh, appearance and level of detail make one instanced call for each part of that level.
//!    Riders and props need nothing special.
//!
//! It reads nothing but the bank. `scene.wgsl`, beside this file, skins the vertices and applies the materials.

mod geometry;
mod images;
mod pipelines;
mod surfaces;

use crate::{Gpu, Outcome};
use geometry::Geometry;
use glam::{Mat4, Vec3};
use pipelines::{COLOUR, DEPTH, Instance, Pipelines, SAMPLES};
use std::collections::hash_map::{Entry, HashMap};
use std::ops::Range;
use surfaces::{Surface, Surfaces};
use throng::{ActorId, Appearance, Bank, Draw, LevelInfo, MeshId, MeshInfo, Transform};
use wgpu::{BufferUsages, TextureUsages};

/// Which of a mesh's levels of detail is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Detail {
    /// This one, where 0 is the whole mesh. A mesh with fewer shows its coarsest.
    Level(usize),
    /// The coarsest whose error covers at most so many pixels.
    Pixels(f32),
}

/// How much a picture took.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// Over all instances.
    pub triangles: usize,
    /// The largest error of any level that was drawn, in the bank's units.
    pub error: f32,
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
    /// Each draw's weights from `Span::morph_weights`, or none to leave its mesh as it is. They apply at level 0.
    pub morph_weights: &'a dyn Fn(&Draw) -> Vec<f32>,
    /// Which levels of detail to draw.
    pub detail: Detail,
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

impl Scene<'_> {
    /// `height` is the picture's, in pixels.
    fn level_of<'b>(&self, mesh: &MeshInfo<'b>, world: &Transform, height: u32) -> LevelInfo<'b> {
        match self.detail {
            Detail::Level(level) => mesh.levels().rfind(|own| own.index() <= level).unwrap_or(mesh.level_within(0.0)),
            Detail::Pixels(pixels) => {
                let distance = self.eye.distance(Vec3::from_array(world.translation().into()));
                // At a distance of 1, and for a length of 1 in the mesh's space.
                let scale = world.transform_vector([1.0, 0.0, 0.0]).mag();
                let pixels_per_unit = scale * self.to_clip.row(1).truncate().length() * height as f32 / 2.0;
                mesh.level_within(pixels * distance / pixels_per_unit)
            }
        }
    }
}

/// What the draws of one batch have in common.
#[derive(PartialEq, Eq, Hash)]
struct BatchKey {
    mesh: MeshId,
    appearance: Option<Appearance>,
    level: usize,
    /// A morphed draw has vertices of its own. This is its place among the frame's draws.
    morphed: Option<usize>,
}

/// One instanced call for each of its parts.
struct Batch {
    geometry: Geometry,
    /// Each part's corners, and how it looks.
    parts: Vec<(Range<u32>, Surface)>,
    instances: Vec<Instance>,
}

/// Draws scenes into a texture of its own.
pub struct Renderer {
    gpu: Gpu,
    pipelines: Pipelines,
    view: wgpu::Buffer,
    palettes: wgpu::Buffer,
    instances: wgpu::Buffer,
    /// The samples, their depth, and the picture.
    targets: [wgpu::TextureView; 3],
    /// By the places of the mesh in the bank and of the level in the mesh.
    geometry: HashMap<(usize, usize), Geometry>,
    surfaces: Surfaces,
    tally: Tally,
    /// Handles are one bank's, and so are the batches.
    bank: u64,
    batch_of: HashMap<BatchKey, usize>,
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
        Self {
            gpu: gpu.clone(),
            pipelines: Pipelines::new(gpu),
            view: gpu.buffer(size_of::<[f32; 52]>() as u64, BufferUsages::UNIFORM),
            palettes: gpu.buffer(64, BufferUsages::STORAGE),
            instances: gpu.buffer(64, BufferUsages::VERTEX),
            targets: targets(gpu, [1, 1]),
            geometry: HashMap::new(),
            surfaces: Surfaces::new(gpu),
            tally: Tally::default(),
            bank: 0,
            batch_of: HashMap::new(),
            batches: Vec::new(),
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
        self.forget_batches();
    }

    fn forget_batches(&mut self) {
        self.batch_of.clear();
        self.batches.clear();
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
        self.sort_into_batches(scene, size[1])?;
        self.upload(scene)?;
        self.encode(scene);
        Ok(())
    }

    fn sort_into_batches(&mut self, scene: &Scene, height: u32) -> Outcome {
        if std::mem::replace(&mut self.bank, scene.bank.content_hash()) != scene.bank.content_hash() {
            self.forget_batches();
        }
        let Self { gpu, pipelines, geometry, surfaces, tally, batch_of, batches, .. } = self;
        batches.iter_mut().for_each(|batch| batch.instances.clear());
        *tally = Tally::default();
        for (place, draw) in scene.draws.iter().enumerate() {
            // Decals and emitters have no mesh, and are the engine's to draw in its own way.
            let Some(mesh) = draw.mesh().map(|mesh| scene.bank.mesh_info(mesh)).transpose()? else { continue };
            let (world, weights) = ((scene.world)(draw), (scene.morph_weights)(draw));
            let level = scene.level_of(&mesh, &world, height);
            if level.triangles().is_empty() || level.vertices().len() == 0 {
                continue;
            }
            let morphed = (level.index() == 0 && !weights.is_empty()).then_some(place);
            let key = BatchKey { mesh: mesh.id(), appearance: draw.appearance(), level: level.index(), morphed };
            let batch = match batch_of.entry(key) {
                Entry::Occupied(known) => &mut batches[*known.get()],
                Entry::Vacant(new) => {
                    let look = draw.appearance().map(|look| scene.bank.appearance_info(look)).transpose()?;
                    let parts = level.parts().map(|part| {
                        let corners = 3 * part.triangles().start as u32..3 * part.triangles().end as u32;
                        (corners, surfaces.of(gpu, &pipelines.surface_layout, part.material(), look))
                    });
                    let upload = || Geometry::new(gpu, &level);
                    let geometry = match morphed {
                        Some(_) => upload(),
                        None => geometry.entry((mesh.id().index(), level.index())).or_insert_with(upload).clone(),
                    };
                    let place = *new.insert(batches.len());
                    batches.push(Batch { geometry, parts: parts.collect(), instances: Vec::new() });
                    &mut batches[place]
                }
            };
            if morphed.is_some() {
                batch.geometry.morph(gpu, &mesh, &level, &weights);
            }
            let [red, green, blue] = (scene.team)(draw.actor());
            let palette = draw.palette().map_or(u32::MAX, |floats| (floats.start / 4) as u32);
            batch.instances.push(Instance { world: world.to_array(), palette, team: [red, green, blue, 255] });
            *tally =
                Tally { triangles: tally.triangles + level.triangles().len(), error: tally.error.max(level.error()) };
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
        let frame = [self.view.as_entire_binding(), self.palettes.as_entire_binding()];
        pass.set_bind_group(0, &gpu.bind(&pipelines.frame_layout, frame), &[]);
        pass.set_pipeline(&pipelines.ground);
        pass.draw(0..3, 0..1);
        pass.set_vertex_buffer(1, self.instances.slice(..));
        // Blended parts come last and are not sorted, so two that overlap may be blended in the wrong order.
        let shadows = (scene.horizon > 0.0).then_some((&pipelines.shadows, None));
        let models = [(&pipelines.models, Some(false)), (&pipelines.blended_models, Some(true))];
        for (pipeline, blends) in shadows.into_iter().chain(models) {
            pass.set_pipeline(pipeline);
            let mut instances = 0..0;
            for batch in &self.batches {
                instances = instances.end..instances.end + batch.instances.len() as u32;
                let is_due = |surface: &Surface| {
                    !instances.is_empty() && blends.is_none_or(|blends| blends == surface.is_blended)
                };
                for (corners, surface) in batch.parts.iter().filter(|(_, surface)| is_due(surface)) {
                    pass.set_vertex_buffer(0, batch.geometry.vertices.slice(..));
                    pass.set_index_buffer(batch.geometry.corners.slice(..), wgpu::IndexFormat::Uint32);
                    pass.set_bind_group(1, &surface.group, &[]);
                    pass.draw_indexed(corners.clone(), 0, instances.clone());
                }
            }
        }
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }
}
