//! `throng new`.

use crate::Outcome;
use crate::options::Format;
use crate::output::{self, printable};
use crate::recipe::{Settings, with_progress};
use clap::Args;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;
use throng_baker::Baker;

#[derive(Args)]
pub struct Arguments {
    /// A folder of characters, with any files of clips and weapons. Each unit file goes beside its model
    folder: PathBuf,
    #[command(flatten)]
    settings: Settings,
    /// Print the unit files, and write nothing
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(Arguments { folder, settings, dry_run, format }: &Arguments, out: &mut impl Write) -> Outcome {
    if folder.is_file() {
        return Err(format!("{}: it is a file; give a folder, in which the unit files can go", folder.display()).into());
    }
    let proposal = with_progress(settings.give_to(Baker::new().input(folder)), Baker::propose_units)??;
    if proposal.units.is_empty() && proposal.kept.is_empty() {
        let cause = "no model file in it has joints, so there is no character";
        let cure = "a unit that never moves needs only a NAME.unit.toml with the line model = \"FILE\"";
        return Err(format!("{}: {cause}; {cure}", folder.display()).into());
    }
    let shown = |path: &str| printable(&folder.join(path).display().to_string());
    // Every file is written before anything is printed, since a reader that has seen enough ends the program.
    proposal.units.iter().filter(|_| !dry_run).try_for_each(|unit| unit.write(folder))?;
    if format.json {
        let units =
            proposal.units.iter().map(|unit| json!({ "file": unit.path, "model": unit.model, "text": unit.text }));
        let warnings = Vec::from_iter(proposal.warnings.iter().map(ToString::to_string));
        let (kept, unused) = (&proposal.kept, &proposal.unused);
        return output::json(
            out,
            &json!({ "units": Vec::from_iter(units), "kept": kept, "unused": unused, "warnings": warnings }),
        );
    }
    proposal.warnings.iter().for_each(|warning| output::note("warning", warning));
    for unit in &proposal.units {
        if *dry_run {
            writeln!(out, "# {}\n{}", shown(&unit.path), unit.text)?;
        } else {
            writeln!(out, "Wrote {}", shown(&unit.path))?;
        }
    }
    proposal.kept.iter().for_each(|path| output::note("note", format!("{} is kept as it is", shown(path))));
    proposal.unused.iter().for_each(|path| output::note("note", format!("no unit uses {}", shown(path))));
    Ok(())
}
