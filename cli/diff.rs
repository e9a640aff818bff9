//! `throng diff`.

use crate::Outcome;
use crate::options::Format;
use crate::output;
use clap::Args;
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;

#[derive(Args)]
pub struct Arguments {
    /// A snapshot, as `Crowd::snapshot` gives it
    first: PathBuf,
    /// Another machine's snapshot of the same turn
    second: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let read = |path: &PathBuf| -> Outcome<Vec<u8>> {
        let bytes = std::fs::read(path).map_err(|error| format!("{}: cannot be read: {error}", path.display()))?;
        // Comparing it with itself tells which of the two is at fault.
        throng::first_difference(&bytes, &bytes).map_err(|error| format!("{}: {error}", path.display()))?;
        Ok(bytes)
    };
    let difference = throng::first_difference(&read(&arguments.first)?, &read(&arguments.second)?)?;
    match (&difference, arguments.format.json) {
        (None, false) => writeln!(out, "the snapshots hold the same")?,
        (None, true) => output::json(out, &json!({"same": true}))?,
        (Some(difference), false) => writeln!(out, "{difference}")?,
        (Some(found), true) => {
            output::json(
                out,
                &json!({"same": false, "actor": found.actor(), "field": found.field(), "values": found.values()}),
            )?;
        }
    }
    difference.map_or(Ok(()), |_| Err("the snapshots differ".into()))
}
