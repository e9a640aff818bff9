//! `throng bake`.

use crate::options::Format;
use crate::output::{self, count};
use crate::recipe::{Recipe, with_progress};
use crate::{Outcome, cache};
use clap::Args;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;
use throng_baker::Baker;

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    recipe: Recipe,
    /// The bank to write. It is replaced only by a whole new one
    #[arg(short, long, value_name = "BANK")]
    output: PathBuf,
    /// Neither reuse the last bake of this bank nor keep this one's work in the user's cache folder (or THRONG_CACHE_DIR)
    #[arg(long)]
    no_cache: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let target = arguments.output.canonicalize().ok();
    if let Some(input) = arguments
        .recipe
        .inputs
        .iter()
        .chain(&arguments.recipe.settings)
        .find(|input| target.is_some() && input.canonicalize().ok() == target)
    {
        return Err(format!("{}: the bank would replace this input; give -o another name", input.display()).into());
    }
    let cache = cache::folder_for(&arguments.output).filter(|_| !arguments.no_cache);
    let baked = with_progress(cache.iter().fold(arguments.recipe.baker(), Baker::cache), Baker::bake)??;
    if let Some(folder) = &cache {
        cache::make_room(folder);
    }
    baked.write(&arguments.output)?;

    let share =
        |clip: &throng_baker::ClipReport| f64::from(clip.error) / f64::from(clip.error_bound).max(f64::MIN_POSITIVE);
    let worst = baked.clips().iter().max_by(|a, b| share(a).total_cmp(&share(b)));
    let key_bytes: usize = baked.clips().iter().map(|clip| clip.bytes).sum();
    if arguments.format.json {
        let summary = json!({
            "clips": baked.clip_count(),
            "reused_clips": baked.reused_clip_count(),
            "units": baked.unit_count(),
            "bytes": baked.bytes().len(),
            "key_bytes": key_bytes,
            "error_mm": worst.map_or(0.0, share) * arguments.recipe.error,
            "warnings": baked.warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
        });
        return output::json(out, &summary);
    }
    baked.warnings().iter().for_each(|warning| output::note("warning", warning));
    let (clips, units, size) =
        (count(baked.clip_count(), "clip"), count(baked.unit_count(), "unit"), output::size(baked.bytes().len()));
    writeln!(out, "{}: {clips}, {units}, {size} ({} of keys)", arguments.output.display(), output::size(key_bytes))?;
    if baked.reused_clip_count() > 0 {
        writeln!(out, "Reused {} from the last bake", count(baked.reused_clip_count(), "clip"))?;
    }
    if let Some(worst) = worst {
        let (reached, bound) = (share(worst) * arguments.recipe.error, arguments.recipe.error);
        writeln!(
            out,
            "Largest error: {reached:.3} mm of {bound} mm allowed, as for a rig 2 m across, in {}",
            worst.name
        )?;
    }
    Ok(())
}
