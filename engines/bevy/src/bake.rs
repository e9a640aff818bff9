//! Bakes unit files and models inside Bevy's asset pipeline.

use crate::{BankAsset, BankLoader};
use bevy::asset::processor::LoadTransformAndSave;
use bevy::asset::saver::{AssetSaver, SavedAsset};
use bevy::asset::transformer::IdentityAssetTransformer;
use bevy::asset::{AssetPath, AsyncWriteExt, LoadContext, io::Writer};
use bevy::prelude::*;
use std::path::PathBuf;
use std::sync::mpsc;
use throng_baker::Baker;

/// With `AssetMode::Processed`, this bakes each unit file once and stores the bank in its place. To have a model baked
/// too, name this processor in the model's `.meta` file.
pub type BakeProcessor = LoadTransformAndSave<BankLoader, IdentityAssetTransformer<BankAsset>, BankSaver>;

/// Writes a bank as it is.
#[derive(TypePath, Debug)]
pub struct BankSaver;

impl AssetSaver for BankSaver {
    type Asset = BankAsset;
    type Settings = ();
    type OutputLoader = BankLoader;
    type Error = std::io::Error;

    async fn save(
        &self,
        writer: &mut Writer,
        bank: SavedAsset<'_, '_, BankAsset>,
        (): &(),
        _: AssetPath<'_>,
    ) -> std::io::Result<()> {
        writer.write_all(bank.bytes()).await
    }
}

pub(crate) fn plugin(app: &mut App) {
    app.register_asset_processor(BakeProcessor::from(BankSaver))
        .set_default_asset_processor::<BakeProcessor>("unit.toml");
}

/// Bakes the file that is being loaded, whose content is `source`. The files that it refers to are read through `context`,
/// so the asset server bakes again when any of them changes.
pub(crate) async fn bake(source: Vec<u8>, context: &mut LoadContext<'_>) -> Result<Vec<u8>> {
    let path = context.path().path().to_string_lossy().replace('\\', "/");
    // The baker blocks for its files and the asset server is async, so the baker gets a thread and asks this task.
    let (asker, requests) = mpsc::channel();
    let own_path = path.clone();
    let read = move |wanted: &str| {
        if wanted == own_path {
            return Some(source.clone());
        }
        let (reply, answer) = mpsc::channel();
        asker.send((PathBuf::from(wanted), reply)).ok()?;
        answer.recv().ok()?
    };
    let baking = std::thread::Builder::new().spawn(move || Baker::new().input_through("", path, read).bake())?;
    // The requests end when the baker drops `read`.
    for (wanted, reply) in requests {
        let wanted = AssetPath::from_path_buf(wanted).with_source(context.path().source().clone_owned());
        _ = reply.send(context.read_asset_bytes(wanted).await.ok());
    }
    let baked = baking.join().map_err(|_| "the baker panicked")??;
    baked.warnings().iter().for_each(|warning| warn!("{warning}"));
    Ok(baked.bytes().to_vec())
}
