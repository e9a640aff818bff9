//! A bank as an asset.

#[cfg(feature = "render")]
use crate::render::Art;
use bevy::asset::{AssetLoader, LoadContext, io::Reader};
#[cfg(feature = "render")]
use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::prelude::*;
use throng::Bank;

/// A [`Bank`] as an asset. Load it from a `.throng` file or, with the `bake` feature, from a unit file or a model. To use
/// a bank that you already have, add `BankAsset::from(bank)` to its `Assets`.
#[derive(Asset, TypePath, Clone, Debug, Deref)]
pub struct BankAsset {
    #[deref]
    bank: Bank,
    /// Only a loader in an app that draws makes this. Otherwise it is made when the bank is first drawn.
    #[cfg(feature = "render")]
    pub(crate) art: Option<Art>,
}

impl BankAsset {
    /// The bank's materials, in the order of [`Bank::materials`]. Each also has a label, such as `Material0`. There are none
    /// unless the asset server has loaded the bank in an app with Bevy's PBR.
    #[cfg(feature = "render")]
    pub fn standard_materials(&self) -> &[Handle<StandardMaterial>] {
        self.art.as_ref().map_or(&[], |art| &art.materials)
    }
}

impl From<Bank> for BankAsset {
    fn from(bank: Bank) -> Self {
        Self {
            bank,
            #[cfg(feature = "render")]
            art: None,
        }
    }
}

/// The asset loader of [`BankAsset`]s.
#[derive(TypePath, Debug)]
pub struct BankLoader {
    /// The GPU's compressed formats, or `None` in an app that does not draw.
    #[cfg(feature = "render")]
    formats: Option<CompressedImageFormats>,
}

const EXTENSIONS: &[&str] = &["throng", "unit.toml"];

impl AssetLoader for BankLoader {
    type Asset = BankAsset;
    type Settings = ();
    type Error = BevyError;

    async fn load(&self, reader: &mut dyn Reader, (): &(), context: &mut LoadContext<'_>) -> Result<BankAsset> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        // A processed asset keeps its source's name, so only the content tells that it is baked already.
        let is_source = context.path().get_extension() != Some("throng") && !bytes.starts_with(b"THRONG");
        if is_source {
            #[cfg(feature = "bake")]
            {
                bytes = crate::bake::bake(bytes, context).await?;
            }
            #[cfg(not(feature = "bake"))]
            return Err("it is not a bank; bake it with `throng bake`, or turn on bevy_throng's `bake` feature".into());
        }
        let bank = Bank::from_bytes(&bytes)?;
        // Opening does not check the triangles. This also works out the content hash, which would otherwise hold up a frame.
        bank.verify()?;
        Ok(BankAsset {
            #[cfg(feature = "render")]
            art: self.formats.map(|formats| Art::load(&bank, formats, context)),
            bank,
        })
    }

    fn extensions(&self) -> &[&str] {
        EXTENSIONS
    }
}

pub(crate) struct LoaderPlugin;

impl Plugin for LoaderPlugin {
    fn build(&self, app: &mut App) {
        // What the GPU can decode is not known until the renderer has started.
        #[cfg(feature = "render")]
        if crate::render::has_pbr(app) {
            app.preregister_asset_loader::<BankLoader>(EXTENSIONS);
            return;
        }
        app.register_asset_loader(BankLoader {
            #[cfg(feature = "render")]
            formats: None,
        });
    }

    #[cfg(feature = "render")]
    fn finish(&self, app: &mut App) {
        if crate::render::has_pbr(app) {
            let support = app.world().get_resource::<CompressedImageFormatSupport>();
            let formats = Some(support.map_or(CompressedImageFormats::NONE, |support| support.0));
            app.register_asset_loader(BankLoader { formats });
        }
    }
}
