//! Base-colour textures, which a bank does not hold, from the files that it was baked from.

use crate::Outcome;
use crate::renderer::{Alpha, Material};
use base64::Engine;
use gltf::json::{self, mesh::Mode, mesh::Semantic, validation::Checked::Valid};
use image::RgbaImage;
use std::{collections::HashMap, rc::Rc, sync::Arc};
use throng::{AppearanceInfo, MeshInfo};
use throng_formats::source::{Files, text, zero_ad};

const SKINS: &str = "art/textures/skins";
const MAX_IMAGE_BYTES: u64 = 256 << 20;
/// Stand in for textures that are missing, so that a prop can be told from its holder.
const CLAYS: [[u8; 3]; 6] =
    [[226, 204, 172], [168, 184, 206], [206, 156, 120], [176, 132, 100], [218, 216, 208], [214, 180, 124]];

type Texture = Option<Arc<RgbaImage>>;

/// A glTF file at a path.
struct Document {
    path: String,
    root: json::Root,
    blob: Option<Vec<u8>>,
}

pub struct Materials {
    files: Arc<Files>,
    documents: HashMap<String, Option<Rc<Document>>>,
    textures: HashMap<String, Texture>,
    /// About textures that are there but cannot be read.
    pub warnings: Vec<String>,
}

impl Materials {
    pub fn new(files: Arc<Files>) -> Self {
        Self { files, documents: HashMap::new(), textures: HashMap::new(), warnings: Vec::new() }
    }

    /// Actor XML's `baseTex` comes first, and then the mesh's own file.
    pub fn of(&mut self, mesh: &MeshInfo, look: Option<AppearanceInfo>) -> Material {
        let (file, node) = mesh.name().split_once('#').unwrap_or((mesh.name(), ""));
        let (all, colour) = (0..mesh.triangles().len() as u32, look.and_then(|look| look.colour()));
        let mut material =
            Material { parts: vec![(all.clone(), None)], alpha: Alpha::Ignored, colour: colour.unwrap_or([255; 3]) };
        let skin =
            look.and_then(|look| look.textures().find(|&(sampler, _)| sampler == "baseTex")).map(|(_, file)| file);
        if let Some(texture) = skin.and_then(|skin| self.skin(skin)) {
            let shader = look.and_then(|look| look.material()).unwrap_or_default();
            let meanings = [("player", Alpha::Team), ("objectcolor", Alpha::Colour), ("trans", Alpha::CutOut)];
            material.alpha =
                meanings.iter().find(|(word, _)| shader.contains(word)).map_or(Alpha::Ignored, |found| found.1);
            material.colour = if material.alpha == Alpha::Colour { material.colour } else { [255; 3] };
            material.parts = vec![(all, Some(texture))];
        } else if [".glb", ".gltf", ".vrm"].iter().any(|ending| file.to_lowercase().ends_with(ending)) {
            self.paint_from_gltf(&mut material, file, node);
        } else if let Some(skin) = skin {
            material.colour = CLAYS[skin.bytes().map(usize::from).sum::<usize>() % CLAYS.len()];
        }
        material
    }

    fn find(&self, paths: &[String]) -> Option<String> {
        paths.iter().find_map(|path| self.files.find(path).ok()?)
    }

    fn texture(&mut self, name: String, read: impl FnOnce(&Files) -> Outcome<Vec<u8>>) -> Texture {
        let load = |name: &String| {
            let image = read(&self.files).and_then(|bytes| decode(&bytes));
            image
                .map_err(|fault| self.warnings.push(format!("{name}: the texture cannot be shown: {fault}")))
                .ok()
                .map(Arc::new)
        };
        self.textures.entry(name).or_insert_with_key(load).clone()
    }

    fn skin(&mut self, file: &str) -> Texture {
        let path = self.find(&[format!("{SKINS}/{file}"), format!("{SKINS}/{file}.cached.dds")])?;
        self.texture(path.clone(), |files| Ok(files.read_at_most(&path, MAX_IMAGE_BYTES)?))
    }

    fn document(&mut self, file: &str) -> Option<Rc<Document>> {
        if !self.documents.contains_key(file) {
            let paths = [format!("{}/{file}", zero_ad::MESHES), format!("{}/{file}", zero_ad::CLIPS), file.into()];
            let document = self.find(&paths).and_then(|path| {
                let bytes = self.files.read(&path).ok()?;
                let bytes =
                    if bytes.starts_with(b"glTF") { bytes } else { text::decode(&path, &bytes).ok()?.into_bytes() };
                let gltf::Gltf { document, blob } = gltf::Gltf::from_slice_without_validation(&bytes).ok()?;
                Some(Rc::new(Document { path, root: document.into_json(), blob }))
            });
            self.documents.insert(file.into(), document);
        }
        self.documents[file].clone()
    }

    /// The baker joins a node's primitives, or all of a file's, in their order, so counting triangles finds them again.
    fn paint_from_gltf(&mut self, material: &mut Material, file: &str, name: &str) -> Option<()> {
        let (document, total) = (self.document(file)?, u64::from(material.parts[0].0.end));
        let root = &document.root;
        let mut meshes = Vec::from_iter(root.nodes.iter().filter_map(|node| {
            let mesh = root.get(node.mesh?)?;
            let parts = mesh.primitives.iter().filter_map(|part| Some((triangles_of(root, part)?, part.material)));
            Some((node.name.as_ref().or(mesh.name.as_ref()).is_some_and(|own| own == name), Vec::from_iter(parts)))
        }));
        meshes.push((name.is_empty(), meshes.iter().flat_map(|(_, parts)| parts.clone()).collect()));
        meshes.retain(|(_, parts)| parts.iter().map(|part| u64::from(part.0)).sum::<u64>() == total);
        let (_, parts) = meshes.iter().find(|(is_named, _)| *is_named).or(meshes.first())?;
        let mut end = 0;
        material.parts.clear();
        for &(count, source) in parts {
            let source = source.and_then(|index| root.get(index));
            let image =
                source.and_then(|source| root.get(source.pbr_metallic_roughness.base_color_texture.as_ref()?.index));
            let texture = image.map(|texture| texture.source).and_then(|image| {
                let name = format!("{}, images[{}]", document.path, image.value());
                self.texture(name, |files| document.image(files, root.get(image).ok_or("there is no such image")?))
            });
            if source.is_some_and(|source| source.alpha_mode != Valid(json::material::AlphaMode::Opaque)) {
                material.alpha = Alpha::CutOut;
            }
            end += count;
            material.parts.push((end - count..end, texture));
        }
        Some(())
    }
}

fn triangles_of(root: &json::Root, part: &json::mesh::Primitive) -> Option<u32> {
    let positions = *part.attributes.get(&Valid(Semantic::Positions))?;
    let corners = u32::try_from(root.get(part.indices.unwrap_or(positions))?.count.0).ok()?;
    match part.mode {
        Valid(Mode::Triangles) => Some(corners / 3),
        Valid(Mode::TriangleStrip | Mode::TriangleFan) => Some(corners.saturating_sub(2)),
        _ => None,
    }
}

impl Document {
    fn image(&self, files: &Files, image: &json::Image) -> Outcome<Vec<u8>> {
        let Some(view) = image.buffer_view.and_then(|view| self.root.get(view)) else {
            return self.fetch(files, image.uri.as_deref());
        };
        let buffer = self.fetch(files, self.root.get(view.buffer).and_then(|buffer| buffer.uri.as_deref()))?;
        let rest = buffer.get(view.byte_offset.map_or(0, |offset| offset.0) as usize..);
        Ok(rest.and_then(|rest| rest.get(..view.byte_length.0 as usize)).ok_or("it lies outside its buffer")?.to_vec())
    }

    fn fetch(&self, files: &Files, uri: Option<&str>) -> Outcome<Vec<u8>> {
        let Some(uri) = uri else { return Ok(self.blob.clone().ok_or("it has no data")?) };
        if let Some((_, data)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
            return Ok(base64::engine::general_purpose::STANDARD.decode(data)?);
        }
        let path = Files::beside(&self.path, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy());
        Ok(files
            .read_at_most(&files.find(&path)?.ok_or_else(|| format!("there is no file {path}"))?, MAX_IMAGE_BYTES)?)
    }
}

/// PNG, JPEG, or DDS as DXT1, DXT3, DXT5 or plain bytes.
fn decode(bytes: &[u8]) -> Outcome<RgbaImage> {
    let image = plain_dds(bytes).map_or_else(|| image::load_from_memory(bytes).map(|image| image.into_rgba8()), Ok)?;
    if image.is_empty() { Err("it has no pixels".into()) } else { Ok(image) }
}

/// A DDS file whose pixels are three or four bytes, which `image` does not read.
fn plain_dds(bytes: &[u8]) -> Option<RgbaImage> {
    const HAS_RGB: u32 = 0x40;
    let (header, pixels) = bytes.split_at_checked(128).filter(|_| bytes.starts_with(b"DDS "))?;
    let word = |place: usize| u32::from_le_bytes(header.as_chunks().0[place]);
    let (height, width, size) = (word(3), word(4), word(22) as usize / 8);
    let pixels = pixels.chunks_exact(Some(size).filter(|size| word(20) & HAS_RGB != 0 && (3..=4).contains(size))?);
    let places = [23, 24, 25, 26].map(|mask| word(mask).trailing_zeros() as usize / 8);
    let pixels = pixels.take((width as usize).checked_mul(height as usize)?);
    RgbaImage::from_raw(
        width,
        height,
        pixels.flat_map(|pixel| places.map(|at| *pixel.get(at).unwrap_or(&255))).collect(),
    )
}
