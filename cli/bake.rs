//! `throng bake`.

use crate::options::Format;
use crate::output::{self, count};
use crate::recipe::{Recipe, with_progress};
use crate::{Outcome, cache, files, watch};
use clap::Args;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;
use throng_baker::{Baked, Baker};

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
    /// Go on, and bake again whenever a source is saved. A broken save shows its error and keeps the last good bank
    #[arg(long)]
    watch: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { recipe, output: bank, .. } = arguments;
    let named = Vec::from_iter(recipe.inputs.iter().chain(&recipe.settings.files));
    files::check_outputs(&named, Some(bank), &[])?;
    let cache = cache::folder_for(bank).filter(|_| !arguments.no_cache);
    let baker = cache.iter().fold(recipe.baker(), Baker::cache);
    let mut losses = watch::Losses::default();
    let mut bake = |baker| -> Outcome<Baked> {
        let baked = with_progress(baker, Baker::bake)??;
        cache.iter().for_each(|folder| cache::make_room(folder));
        losses.refuse_new(&baked)?;
        // A game that reloads when the file changes is spared a save that changed nothing.
        if !(arguments.watch && bank.is_file() && std::fs::read(bank).is_ok_and(|old| old == baked.bytes())) {
            baked.write(bank)?;
        }
        Ok(baked)
    };
    if !arguments.watch {
        return report(arguments, &bake(baker)?, out);
    }
    watch::run(&baker, &named, &Vec::from_iter(cache.iter().chain([bank])), |baker| {
        match bake(baker) {
            Ok(baked) => report(arguments, &baked, out)?,
            Err(failure) => {
                output::note("error", &failure);
                if arguments.format.json {
                    output::json(out, &json!({ "error": failure.to_string() }))?;
                }
            }
        }
        Ok(out.flush()?)
    })
}

fn report(arguments: &Arguments, baked: &Baked, out: &mut impl Write) -> Outcome {
    let share =
        |clip: &throng_baker::ClipReport| f64::from(clip.error) / f64::from(clip.error_bound).max(f64::MIN_POSITIVE);
    let worst = baked.clips().iter().max_by(|a, b| share(a).total_cmp(&share(b)));
    let key_bytes: usize = baked.clips().iter().map(|clip| clip.bytes).sum();
    if arguments.format.json {
        let summary = json!({
            "clips": baked.clips().len(),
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
        (count(baked.clips().len(), "clip"), count(baked.unit_count(), "unit"), output::size(baked.bytes().len()));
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
