//! Reads BVH motion capture into the neutral model.

mod hierarchy;
mod motion;
mod words;

use super::scene::{Scene, SourceSpace};
use super::{SourceError, text};
use words::Words;

pub(super) fn read(file: &str, bytes: &[u8]) -> Result<Scene, SourceError> {
    let text = text::decode(file, bytes)?;
    let mut words = Words::new(file, &text);
    let space = SourceSpace { metres_per_unit: None, ..SourceSpace::GLTF };
    let mut scene = Scene { file: file.into(), space, ..Scene::default() };
    let channels = hierarchy::read(&mut words, &mut scene)?;
    motion::read(&mut words, &channels, &mut scene)?;
    Ok(scene)
}
