//! Takes over the second bank's images and materials, and the levels of its meshes.

use super::{Joiner, Result, Side, linked};
use crate::bank::curves::record_run;
use crate::bank::surfaces::{Image, Level, Material, ModelImage, Part, Texture};
use crate::bank::{NONE, Run, Runs, SurfaceTables};
use std::collections::{HashMap, HashSet, hash_map::Entry};

impl Joiner<'_> {
    /// An image or a material that the first bank has, in name and content, is only linked to.
    pub(super) fn add_materials(&mut self) -> Result<()> {
        #[rustfmt::skip]
        let SurfaceTables {
            images, image_bytes, materials, textures, text,
            // `add_levels`
            level_runs: _, levels: _, parts: _, extras: _,
            // `add_model_images`
            model_image_runs: _, model_images: _,
        } = self.second.t.surfaces;
        let (first, t, budget) = (&self.first.t.surfaces, &mut self.out.tables.surfaces, self.out.budget);
        // Text and images are both bytes, so each has its own list of runs.
        let (mut runs, mut files) = (Runs::default(), Runs::default());
        let (mut seen, mut named) = (HashSet::new(), HashMap::new());
        for (start, image) in (0..).zip(first.images) {
            // Many images may share one file, which is looked at once.
            if seen.insert(image.bytes) {
                budget.read(image.bytes, first.image_bytes)?;
                files.remember(first.image_bytes, image.bytes);
            }
            runs.remember(first.images, Run { start, len: 1 });
            named.entry(budget.read(image.name, first.text)?).or_insert(start);
        }
        for (start, material) in (0..).zip(first.materials) {
            budget.read(material.textures, first.textures)?;
            runs.remember(first.textures, material.textures);
            runs.remember(first.materials, Run { start, len: 1 });
        }
        let image_texts = first.images.iter().flat_map(|image| [image.name, image.media_type]);
        for known in image_texts.chain(first.materials.iter().map(|material| material.name)) {
            budget.read(known, first.text)?;
            runs.remember(first.text, known);
        }

        let links = &mut self.second.links;
        let mut copies = HashMap::new();
        for image in images {
            let name = budget.read(image.name, text)?;
            let bytes = match copies.entry(image.bytes) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => {
                    *new.insert(files.share(&mut t.image_bytes, budget.read(image.bytes, image_bytes)?))
                }
            };
            // An image that one bank only names is the other's of that name.
            let namesake =
                named.get(name).copied().filter(|&known| bytes.len == 0 || first.images[known as usize].bytes.len == 0);
            if let Some(known) = namesake
                .map(|known| &mut t.images[known as usize])
                .filter(|known| known.bytes.len == 0 && bytes.len > 0)
            {
                known.bytes = bytes;
            }
            links.images.push(match namesake {
                Some(known) => known,
                None => {
                    let media_type = runs.share(&mut t.text, budget.read(image.media_type, text)?);
                    let image = Image { name: runs.share(&mut t.text, name), media_type, bytes };
                    runs.share(&mut t.images, &[image]).start
                }
            });
        }
        for material in materials {
            let own = budget.read(material.textures, textures)?.iter();
            let own = Vec::from_iter(own.map(|own| Texture { image: links.images[own.image as usize], ..*own }));
            let material = Material {
                name: runs.share(&mut t.text, budget.read(material.name, text)?),
                textures: runs.share(&mut t.textures, &own),
                ..*material
            };
            links.materials.push(runs.share(&mut t.materials, &[material]).start);
        }
        Ok(())
    }

    /// A mesh without geometry, or of the first release, may have any materials.
    pub(super) fn has_same_materials(&self, first_mesh: u32, second_mesh: u32) -> Result<bool> {
        let materials = |side: &Side, mesh: u32| -> Result<Option<Vec<u32>>> {
            let whole = side.t.levels_of(mesh).first().filter(|whole| whole.triangles.len > 0);
            let Some(whole) = whole else { return Ok(None) };
            let parts = self.out.budget.read(whole.parts, side.t.surfaces.parts)?.iter();
            let materials = parts.map(|part| linked(&side.links.materials, part.material));
            Ok(Some(materials.filter(|&material| material != NONE).collect()))
        };
        let both = materials(&self.first, first_mesh)?.zip(materials(&self.second, second_mesh)?);
        Ok(both.is_none_or(|(known, own)| known == own))
    }

    /// Gives a mesh of the joined bank the levels of one of the second, whose geometry it already has.
    pub(super) fn add_levels(&mut self, second_mesh: u32, joined_mesh: u32) -> Result<()> {
        let (second, out) = (&self.second, &mut self.out);
        let (from, t, budget) = (&second.t, &mut out.tables, out.budget);
        let own = from.geometry.get(second_mesh as usize).copied().unwrap_or_default();
        let joined = t.geometry.get(joined_mesh as usize).copied().unwrap_or_default();
        let mut levels = Vec::new();
        for level in from.levels_of(second_mesh) {
            let mut parts = Vec::new();
            for part in budget.read(level.parts, from.surfaces.parts)? {
                let node = out.runs.share(&mut t.surfaces.text, budget.read(part.node, from.surfaces.text)?);
                parts.push(Part { material: linked(&second.links.materials, part.material), node, ..*part });
            }
            levels.push(Level {
                vertices: match level.vertices {
                    run if run == own.vertices && run.len == joined.vertices.len => joined.vertices,
                    run => out.runs.share(&mut t.vertices, budget.read(run, from.vertices)?),
                },
                triangles: match level.triangles {
                    run if run == own.triangles && run.len == joined.triangles.len => joined.triangles,
                    run => out.runs.share(&mut t.triangles, budget.read(run, from.triangles)?),
                },
                extras: out.runs.share(&mut t.surfaces.extras, budget.read(level.extras, from.surfaces.extras)?),
                parts: Run::append(&mut t.surfaces.parts, parts),
                error: level.error,
            });
            budget.spend(size_of::<Level>())?;
        }
        record_run(&mut t.surfaces.level_runs, joined_mesh, Run::append(&mut t.surfaces.levels, levels));
        Ok(())
    }

    /// The images of a model, in the joined bank's terms and in a fixed order.
    fn images_of(&self, side: &Side, model: u32) -> Result<Vec<ModelImage>> {
        let own = side.t.images_of(model);
        self.out.budget.spend(size_of_val(own))?;
        let link = |own: &ModelImage| ModelImage {
            file: side.links.names[own.file as usize],
            image: side.links.images[own.image as usize],
        };
        let mut images = Vec::from_iter(own.iter().map(link));
        images.sort_unstable();
        Ok(images)
    }

    /// Whether the first bank's model has every image that the second's carries. One of the first release may have any.
    pub(super) fn has_same_images(&self, first_model: u32, second_model: u32) -> Result<bool> {
        let known = self.images_of(&self.first, first_model)?;
        let is_carried = |own: &&ModelImage| self.out.tables.surfaces.images[own.image as usize].bytes.len > 0;
        let own = self.images_of(&self.second, second_model)?;
        Ok(known.is_empty() || own.iter().filter(is_carried).all(|own| known.binary_search(own).is_ok()))
    }

    pub(super) fn add_model_images(&mut self, second_model: u32, joined_model: u32) -> Result<()> {
        let images = self.images_of(&self.second, second_model)?;
        let t = &mut self.out.tables.surfaces;
        record_run(&mut t.model_image_runs, joined_model, Run::append(&mut t.model_images, images));
        Ok(())
    }
}
