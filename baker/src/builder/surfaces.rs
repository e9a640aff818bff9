//! Writes a mesh's geometry, with its parts, their materials and those materials' images.

use super::points::stored;
use super::{Builder, finite};
use crate::{Geometry, Images};
use std::collections::HashMap;
use std::sync::Arc;
use throng_formats::bank::curves::record_run;
use throng_formats::bank::surfaces::{self as records, AlphaMode, Level, ModelImage, VertexExtras};
use throng_formats::bank::{self, NONE, Run};
use throng_formats::source::scene::{Image, Material, Mesh, Part, Scene};
use throng_formats::source::{Place, SourceError};

/// A table has fewer than 2³¹ − 1 records.
const MAX_IMAGE_BYTES: usize = (1 << 31) - 2;

impl Builder<'_> {
    /// `mesh` is the next to be written, and is `None` if it has nothing to draw. The errors of its levels come later.
    pub(super) fn write_geometry(&mut self, scene: &Scene, mesh: Option<&Mesh>) -> Result<(), SourceError> {
        let keeps = self.options.geometry == Geometry::Keep;
        let lower = mesh.into_iter().flat_map(|mesh| &mesh.levels).filter(|_| keeps);
        let levels = mesh.into_iter().chain(lower).map(|level| self.write_level(scene, level));
        let levels = levels.collect::<Result<Vec<_>, _>>()?;
        let Level { vertices, triangles, .. } = levels.first().copied().unwrap_or_default();
        self.tables.geometry.extend(keeps.then_some(bank::Geometry { vertices, triangles }));
        let levels = Run::append(&mut self.tables.surfaces.levels, levels);
        record_run(&mut self.tables.surfaces.level_runs, self.tables.meshes.len() as u32, levels);
        Ok(())
    }

    fn write_level(&mut self, scene: &Scene, mesh: &Mesh) -> Result<Level, SourceError> {
        let keeps = self.options.geometry == Geometry::Keep;
        let (mut parts, mut triangles) = (Vec::new(), Vec::new());
        for (part, own) in gather_parts(mesh) {
            let transform = stored(part.transform);
            finite(scene, &transform)?;
            parts.push(records::Part {
                triangles: if keeps { Run::append(&mut triangles, own) } else { Run::default() },
                material: part.material.as_ref().map_or(Ok(NONE), |material| self.write_material(material))?,
                node: self.surface_text(&part.node),
                primitive: part.primitive,
                transform,
            });
        }
        let t = &mut self.tables;
        let level = Level { parts: Run::append(&mut t.surfaces.parts, parts), ..Level::default() };
        if !keeps {
            return Ok(level);
        }
        let plain = mesh.vertices.iter().map(|vertex| VertexExtras { own_colour: vertex.colour, ..Default::default() });
        let says_more = mesh.extras.iter().zip(plain).any(|(extras, plain)| *extras != plain);
        Ok(Level {
            vertices: Run::append(&mut t.vertices, mesh.vertices.iter().copied()),
            extras: Run::append(&mut t.surfaces.extras, mesh.extras.iter().copied().filter(|_| says_more)),
            triangles: Run::append(&mut t.triangles, triangles),
            ..level
        })
    }

    fn surface_text(&mut self, text: &str) -> Run {
        self.shared.surfaces.share(&mut self.tables.surfaces.text, text.as_bytes())
    }

    fn write_material(&mut self, material: &Material) -> Result<u32, SourceError> {
        let mut textures = Vec::new();
        for texture in &material.textures {
            let address = Arc::as_ptr(&texture.image).addr();
            if !self.shared.images.contains_key(&address) {
                let index = self.write_image(&texture.image)?;
                self.shared.images.insert(address, (texture.image.clone(), index));
            }
            textures.push(records::Texture {
                image: self.shared.images[&address].1,
                transform: texture.transform,
                slot: texture.slot as u16,
                uv_set: texture.uv_set.into(),
                wrap: texture.wrap.map(|wrap| wrap as u8),
                is_nearest: texture.is_nearest.into(),
            });
        }
        let (alpha, alpha_cutoff) = match material.alpha {
            AlphaMode::Opaque => (0, 0.0),
            AlphaMode::Mask { cutoff } => (records::Material::MASKED, cutoff),
            AlphaMode::Blend => (records::Material::BLENDED, 0.0),
        };
        let sides = u32::from(material.is_double_sided) * records::Material::DOUBLE_SIDED;
        let record = records::Material {
            name: self.surface_text(&material.name),
            textures: self.shared.surfaces.share(&mut self.tables.surfaces.textures, &textures),
            flags: alpha | sides | (u32::from(material.is_unlit) * records::Material::UNLIT),
            base_colour: material.base_colour,
            emissive: material.emissive,
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            alpha_cutoff,
        };
        Ok(self.shared.surfaces.share(&mut self.tables.surfaces.materials, &[record]).start)
    }

    /// Whether the options ask for the bytes of images.
    pub fn wants_images(&self) -> bool {
        self.options.images == Images::Carry && self.options.geometry == Geometry::Keep
    }

    /// Whether those go into the bank. A check makes no bank.
    pub fn carries_images(&self) -> bool {
        self.wants_images() && self.findings.is_none()
    }

    /// The index of an image. Equal files are stored once, whatever their names.
    pub fn write_image(&mut self, image: &Image) -> Result<u32, SourceError> {
        let bytes = image.bytes.as_deref().filter(|_| self.carries_images()).unwrap_or_default();
        let record = records::Image {
            name: self.surface_text(&image.name),
            media_type: self.surface_text(&image.media_type),
            bytes: self.shared.image_files.share(&mut self.tables.surfaces.image_bytes, bytes),
        };
        if self.tables.surfaces.image_bytes.len() > MAX_IMAGE_BYTES {
            let message = "with it the bank's images pass 2 GiB; bake with `--no-images`, or make several banks";
            return Err(SourceError::new(&image.name, Place::File, message));
        }
        Ok(self.shared.surfaces.share(&mut self.tables.surfaces.images, &[record]).start)
    }

    /// Records which image each of a model's texture files is.
    pub fn link_images(&mut self, model: u32, images: &[ModelImage]) {
        let images = self.shared.surfaces.share(&mut self.tables.surfaces.model_images, images);
        record_run(&mut self.tables.surfaces.model_image_runs, model, images);
    }
}

/// Each of a mesh's parts with its triangles. In FBX the polygons of several materials may take turns, so a primitive can be
/// many short stretches. Those become one part here, since each part is a draw call.
fn gather_parts(mesh: &Mesh) -> Vec<(&Part, Vec<[u32; 3]>)> {
    let (mut parts, mut places) = (Vec::<(_, Vec<_>)>::new(), HashMap::new());
    for (part, range) in mesh.part_ranges() {
        let material = part.material.as_ref().map(Arc::as_ptr);
        let identity = (&part.node, part.primitive, material, part.transform.to_cols_array().map(f64::to_bits));
        let place = *places.entry(identity).or_insert_with(|| {
            parts.push((part, Vec::new()));
            parts.len() - 1
        });
        parts[place].1.extend(&mesh.triangles[range]);
    }
    parts
}
