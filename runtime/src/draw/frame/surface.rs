//! How a batch is painted: its part's material, with what actor XML lays over it.

use super::Appearance;
use crate::{Bank, ImageId, MaterialId, Result};
use throng_formats::bank::surfaces::AlphaMode;

/// What the alpha of a [`Surface`]'s base colour means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SurfaceAlpha {
    /// Nothing.
    Opaque,
    /// There is a hole where it is below the [cutoff](Surface::cutoff).
    Mask,
    /// How much the surface covers of what is behind it.
    Blend,
    /// The surface is opaque, and the team's colour tints the texture where its alpha is low.
    TeamColour,
    /// The surface is opaque, and its [`colour`](Surface::colour) tints the texture only where its alpha is low.
    OwnColour,
}

/// How a [batch](crate::Batch) is painted. Many batches have equal surfaces, so keep the engine's materials under this key.
///
/// Unless the surface is masked or blended, a vertex whose colour has an alpha of 0 is tinted by the team's colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Surface {
    /// Its factors and textures, if the source gives it any.
    pub material: Option<MaterialId>,
    /// Actor XML's `baseTex`, if the bank carries that file. It replaces the material's base colour texture, and uses
    /// a vertex's `uv` as it is.
    pub skin: Option<ImageId>,
    /// Actor XML's object colour in sRGB, which multiplies the base colour; or white.
    pub colour: [u8; 3],
    /// What alpha means.
    pub alpha: SurfaceAlpha,
    /// Whether its triangles are also seen from behind.
    pub is_double_sided: bool,
    /// As bits, so that a surface can be hashed.
    cutoff: u32,
}

impl Surface {
    /// The alpha below which a [masked](SurfaceAlpha::Mask) surface has a hole.
    pub fn cutoff(&self) -> f32 {
        f32::from_bits(self.cutoff)
    }
}

/// Actor XML only names its material's file, so these words in that name say what alpha means.
const MATERIAL_WORDS: [(&str, SurfaceAlpha); 3] =
    [("player", SurfaceAlpha::TeamColour), ("objectcolor", SurfaceAlpha::OwnColour), ("trans", SurfaceAlpha::Mask)];

impl Bank {
    /// The surface of a [batch](crate::Batch) with this material and appearance. With neither, it is white, opaque and
    /// double-sided.
    ///
    /// # Errors
    /// If either comes from another bank.
    pub fn surface(&self, material: Option<MaterialId>, appearance: Option<Appearance>) -> Result<Surface> {
        let info = material.map(|material| self.material_info(material)).transpose()?;
        let look = appearance.map(|appearance| self.appearance_info(appearance)).transpose()?;
        let skin = look.and_then(|look| look.image("baseTex")).filter(|image| image.bytes().is_some());
        let (alpha, cutoff) = match (skin, info.map(|info| info.alpha_mode())) {
            (Some(_), _) => {
                let file = look.and_then(|look| look.material()).unwrap_or_default();
                let meaning = MATERIAL_WORDS.iter().find(|(word, _)| file.contains(word));
                (meaning.map_or(SurfaceAlpha::Opaque, |&(_, alpha)| alpha), 0.5)
            }
            (None, Some(AlphaMode::Mask { cutoff })) => (SurfaceAlpha::Mask, cutoff),
            (None, Some(AlphaMode::Blend)) => (SurfaceAlpha::Blend, 0.0),
            (None, _) => (SurfaceAlpha::Opaque, 0.0),
        };
        let colour = look.and_then(|look| look.colour()).filter(|_| skin.is_none() || alpha == SurfaceAlpha::OwnColour);
        let names_skin = look.is_some_and(|look| look.textures().any(|(sampler, _)| sampler == "baseTex"));
        Ok(Surface {
            material,
            skin: skin.map(|image| image.id()),
            colour: colour.unwrap_or([u8::MAX; 3]),
            alpha,
            is_double_sided: names_skin || info.is_none_or(|info| info.is_double_sided()),
            cutoff: f32::to_bits(cutoff),
        })
    }
}
