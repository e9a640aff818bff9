//! Read-only views of a bank's materials and images.

use super::{Bank, ImageId, MaterialId};
use crate::Result;
use throng_formats::bank::surfaces::{self as records, AlphaMode, Material, TextureSlot, Wrap};

/// A metallic-roughness material, with the meanings that glTF gives. Each factor multiplies its texture, if it has one.
#[derive(Clone, Copy, Debug)]
pub struct MaterialInfo<'a> {
    bank: &'a Bank,
    index: u32,
    record: &'a Material,
}

/// A material's use of an image.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct TextureInfo<'a> {
    /// What the material uses it for.
    pub slot: TextureSlot,
    /// What it shows.
    pub image: ImageInfo<'a>,
    /// 0 for a vertex's `uv`, and 1 for its `uv1`.
    pub uv_set: u8,
    /// Two rows, which multiply `(u, v, 1)` to give the place in the image.
    pub transform: [[f32; 3]; 2],
    /// Along `u` and along `v`.
    pub wrap: [Wrap; 2],
    /// Whether its pixels are shown as squares and not interpolated.
    pub is_nearest: bool,
}

/// An image file, as its source had it.
#[derive(Clone, Copy, Debug)]
pub struct ImageInfo<'a> {
    bank: &'a Bank,
    index: u32,
    record: &'a records::Image,
}

impl Bank {
    /// Lists the bank's materials.
    pub fn materials(&self) -> impl ExactSizeIterator<Item = MaterialInfo<'_>> + Clone {
        (0..self.tables().surfaces.materials.len() as u32).map(|index| MaterialInfo::new(self, index))
    }

    /// Describes one of the bank's materials.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn material_info(&self, id: MaterialId) -> Result<MaterialInfo<'_>> {
        Ok(MaterialInfo::new(self, id.checked(self)?))
    }

    /// Lists the bank's images.
    pub fn images(&self) -> impl ExactSizeIterator<Item = ImageInfo<'_>> + Clone {
        (0..self.tables().surfaces.images.len() as u32).map(|index| ImageInfo::new(self, index))
    }

    /// Describes one of the bank's images.
    ///
    /// # Errors
    /// If the handle is another bank's.
    pub fn image_info(&self, id: ImageId) -> Result<ImageInfo<'_>> {
        Ok(ImageInfo::new(self, id.checked(self)?))
    }
}

impl<'a> MaterialInfo<'a> {
    pub(super) fn new(bank: &'a Bank, index: u32) -> Self {
        Self { bank, index, record: &bank.tables().surfaces.materials[index as usize] }
    }

    /// Its handle.
    pub fn id(&self) -> MaterialId {
        MaterialId::new(self.bank.tag(), self.index)
    }

    /// Its name in the source file, which may be empty or another material's too.
    pub fn name(&self) -> &'a str {
        self.bank.tables().surface_text(self.record.name)
    }

    /// Linear, with alpha. A vertex's `colour` already has it, so multiply only its `own_colour` by this.
    pub fn base_colour(&self) -> [f32; 4] {
        self.record.base_colour
    }

    /// The light that it gives off: linear, and perhaps above 1.
    pub fn emissive(&self) -> [f32; 3] {
        self.record.emissive
    }

    /// From 0 for a dielectric to 1 for a metal.
    pub fn metallic(&self) -> f32 {
        self.record.metallic
    }

    /// From 0 for a mirror to 1 for a matt surface.
    pub fn roughness(&self) -> f32 {
        self.record.roughness
    }

    /// Multiplies the x and y of the normal map.
    pub fn normal_scale(&self) -> f32 {
        self.record.normal_scale
    }

    /// How much of the occlusion map applies, from 0 to 1.
    pub fn occlusion_strength(&self) -> f32 {
        self.record.occlusion_strength
    }

    fn has(&self, flag: u32) -> bool {
        self.record.flags & flag != 0
    }

    /// What the base colour's alpha means.
    pub fn alpha_mode(&self) -> AlphaMode {
        if self.has(Material::MASKED) {
            AlphaMode::Mask { cutoff: self.record.alpha_cutoff }
        } else if self.has(Material::BLENDED) {
            AlphaMode::Blend
        } else {
            AlphaMode::Opaque
        }
    }

    /// Whether its back faces are drawn too.
    pub fn is_double_sided(&self) -> bool {
        self.has(Material::DOUBLE_SIDED)
    }

    /// Whether it shows its base colour whatever the light.
    pub fn is_unlit(&self) -> bool {
        self.has(Material::UNLIT)
    }

    /// Its textures, at most one for each slot.
    pub fn textures(&self) -> impl Iterator<Item = TextureInfo<'a>> + use<'a> {
        let bank = self.bank;
        self.record.textures.of(bank.tables().surfaces.textures).iter().filter_map(move |texture| {
            Some(TextureInfo {
                slot: *TextureSlot::ALL.get(usize::from(texture.slot))?,
                image: ImageInfo::new(bank, texture.image),
                uv_set: texture.uv_set as u8,
                transform: texture.transform,
                wrap: texture.wrap.map(|wrap| Wrap::ALL[usize::from(wrap)]),
                is_nearest: texture.is_nearest != 0,
            })
        })
    }

    /// Its texture for one slot.
    pub fn texture(&self, slot: TextureSlot) -> Option<TextureInfo<'a>> {
        self.textures().find(|texture| texture.slot == slot)
    }
}

impl<'a> ImageInfo<'a> {
    pub(crate) fn new(bank: &'a Bank, index: u32) -> Self {
        Self { bank, index, record: &bank.tables().surfaces.images[index as usize] }
    }

    /// Its handle.
    pub fn id(&self) -> ImageId {
        ImageId::new(self.bank.tag(), self.index)
    }

    /// Its path in its input folder, or `FILE#…` if a model file embeds it.
    pub fn name(&self) -> &'a str {
        self.bank.tables().surface_text(self.record.name)
    }

    /// Such as `image/png`; empty if it is not known.
    pub fn media_type(&self) -> &'a str {
        self.bank.tables().surface_text(self.record.media_type)
    }

    /// The file, undecoded. `None` if the baker did not find it, or was told to leave images out.
    pub fn bytes(&self) -> Option<&'a [u8]> {
        Some(self.record.bytes.of(self.bank.tables().surfaces.image_bytes)).filter(|bytes| !bytes.is_empty())
    }
}
