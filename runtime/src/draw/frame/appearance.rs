//! What actor XML says about how a model looks: its material, textures, colour, decal or particles.

use crate::core::model::chosen_variants;
use crate::{Bank, Error, ImageInfo, ModelId, Result};
use throng_formats::bank::{NONE, Variant};

/// A model with one variant of each of its groups: a small key under which a renderer can keep its material.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Appearance {
    pub(crate) model: ModelId,
    pub(crate) choices: u64,
}

impl Appearance {
    /// The actor file.
    pub fn model(&self) -> ModelId {
        self.model
    }

    /// For the C interface, and not promised to stay: its variants as one number.
    #[doc(hidden)]
    pub fn choices(&self) -> u64 {
        self.choices
    }

    /// For the C interface, and not promised to stay.
    #[doc(hidden)]
    pub fn from_parts(bank: &Bank, model: ModelId, choices: u64) -> Result<Self> {
        let (t, index) = (bank.tables(), model.checked(bank)?);
        let is_whole = chosen_variants(t, index, choices).count() == t.models[index as usize].groups.len as usize;
        is_whole.then_some(Self { model, choices }).ok_or_else(|| Error::argument("the model has no such variants"))
    }
}

/// What actor XML says about the looks of one [`Appearance`].
#[derive(Clone, Copy, Debug)]
pub struct AppearanceInfo<'a> {
    bank: &'a Bank,
    appearance: Appearance,
}

/// A texture laid on the ground.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decal {
    /// Along X and along Z.
    pub size: [f32; 2],
    /// Along X and along Z.
    pub offset: [f32; 2],
    /// About +Y, in radians.
    pub angle: f32,
}

impl Bank {
    /// Describes an appearance.
    ///
    /// # Errors
    /// If it comes from another bank.
    pub fn appearance_info(&self, appearance: Appearance) -> Result<AppearanceInfo<'_>> {
        appearance.model.checked(self).map(|_| AppearanceInfo { bank: self, appearance })
    }
}

impl<'a> AppearanceInfo<'a> {
    fn chosen(&self) -> impl Iterator<Item = &'a Variant> + Clone + use<'a> {
        chosen_variants(self.bank.tables(), self.appearance.model.index, self.appearance.choices)
    }

    fn last(&self, field: fn(&Variant) -> u32) -> Option<u32> {
        self.chosen().map(field).filter(|&value| value != NONE).last()
    }

    /// The name of the variant of each group.
    pub fn variants(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let t = self.bank.tables();
        self.chosen().map(|variant| t.name(variant.name))
    }

    /// The material's file.
    pub fn material(&self) -> Option<&'a str> {
        Some(self.bank.tables().models[self.appearance.model.index()].material)
            .filter(|&name| name != NONE)
            .map(|name| self.bank.tables().name(name))
    }

    /// Each sampler, such as `baseTex`, with its texture's file.
    pub fn textures(&self) -> impl Iterator<Item = (&'a str, &'a str)> + use<'a> {
        let t = self.bank.tables();
        let all = self.chosen().flat_map(|variant| variant.textures.of(t.pairs));
        let unreplaced = all
            .clone()
            .enumerate()
            .filter(move |(place, pair)| all.clone().skip(place + 1).all(|later| later.key != pair.key));
        unreplaced.map(|(_, pair)| (t.name(pair.key), t.name(pair.value)))
    }

    /// The image of one sampler's texture, such as `baseTex`.
    pub fn image(&self, sampler: &str) -> Option<ImageInfo<'a>> {
        let t = self.bank.tables();
        let (_, file) = self.textures().find(|&(own, _)| own == sampler)?;
        let link = t.images_of(self.appearance.model.index).iter().find(|link| t.name(link.file) == file)?;
        Some(ImageInfo::new(self.bank, link.image))
    }

    /// The object colour: red, green and blue.
    pub fn colour(&self) -> Option<[u8; 3]> {
        self.last(|variant| variant.colour).map(u32::to_be_bytes).map(|[_, red, green, blue]| [red, green, blue])
    }

    /// Its size and place, if it is a decal.
    pub fn decal(&self) -> Option<Decal> {
        let decal = self.bank.tables().decals[self.last(|variant| variant.decal)? as usize];
        Some(Decal { size: decal.size, offset: decal.offset, angle: decal.angle })
    }

    /// Its particle system's file, if it is an emitter.
    pub fn particles(&self) -> Option<&'a str> {
        self.last(|variant| variant.particles).map(|name| self.bank.tables().name(name))
    }
}
