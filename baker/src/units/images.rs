//! Puts the textures that actor XML names into the bank.

use crate::builder::Builder;
use std::collections::{BTreeSet, HashMap};
use throng_formats::bank::surfaces::ModelImage;
use throng_formats::source::scene::{Image, MAX_IMAGE_BYTES, check_image, media_type};
use throng_formats::source::zero_ad::{Actor, SKINS};
use throng_formats::source::{Files, Place, SourceError};

/// `actors` gives each with the index of its model.
pub(super) fn add<'a>(
    builder: &mut Builder,
    files: &Files,
    actors: impl Iterator<Item = (u32, &'a Actor)>,
) -> Result<(), SourceError> {
    let mut known = HashMap::new();
    for (model, actor) in actors {
        let mut images = Vec::new();
        for file in BTreeSet::from_iter(actor.variants().flat_map(|variant| variant.textures.values())) {
            if !known.contains_key(file) {
                let image = read(builder, files, file);
                known.insert(file, builder.write_image(&image)?);
            }
            images.push(ModelImage { file: builder.name(file), image: known[file] });
        }
        builder.link_images(model, &images);
    }
    Ok(())
}

/// A mod is often baked without its textures, so one that is absent is only named, with no warning.
fn read(builder: &mut Builder, files: &Files, file: &str) -> Image {
    let path = format!("{SKINS}/{file}");
    // A packed mod has its textures converted, under these names. The later mod's wins, and in one mod the plain file.
    let found = [format!("{path}.cached.dds"), path.clone()].into_iter().filter_map(|path| files.find(&path).ok()?);
    let found = found.max_by_key(|path| files.layer_of(path));
    let read = |path: &String| {
        let bytes = files.read_at_most(path, MAX_IMAGE_BYTES)?;
        check_image(&bytes).map(|()| bytes).map_err(|cause| SourceError::new(files.display(path), Place::File, cause))
    };
    let wanted = found.as_ref().filter(|_| builder.carries_images());
    let bytes = wanted.and_then(|path| read(path).map_err(|fault| builder.warn(fault)).ok());
    let name = found.unwrap_or(path);
    let media_type = media_type(&name, bytes.as_deref().unwrap_or_default()).into();
    Image { name, media_type, bytes: bytes.map(Into::into) }
}
