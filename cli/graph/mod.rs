//! `throng graph`.

mod describe;
mod draw;
mod edit;
mod phrase;
mod types;

use crate::Outcome;
use crate::options::Format;
use clap::{Args, Subcommand};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use throng_formats::source::graph::{Draft, Graph, MAX_BYTES};
use throng_formats::source::text::decode;

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Make a graph file, which is empty unless ops are given
    Create(edit::Arguments),
    /// Apply a list of ops to a graph file: all of them, or none if one fails
    #[command(mut_group("list", |group| group.required(true)))]
    Edit(edit::Arguments),
    /// List a graph's parameters, nodes, states and transitions, with their ids
    Describe {
        /// An .animgraph.json file
        file: PathBuf,
        #[command(flatten)]
        format: Format,
    },
    /// Draw a graph's states, gates and transitions as SVG
    Draw {
        /// An .animgraph.json file
        file: PathBuf,
        /// The picture to write, in place of standard output
        #[arg(short, long, value_name = "SVG")]
        output: Option<PathBuf>,
    },
    /// List the node types, with their pins and settings
    Types {
        /// Only those whose id holds this text, in any letter case
        #[arg(value_name = "FILTER")]
        text: Option<String>,
        /// The same, as Prowl spells it
        #[arg(long, conflicts_with = "text", hide = true)]
        filter: Option<String>,
        #[command(flatten)]
        format: Format,
    },
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    match &arguments.action {
        Action::Create(arguments) => edit::create(arguments, out),
        Action::Edit(arguments) => edit::edit(arguments, out),
        Action::Describe { file, format } if format.json => describe::json(&open(file)?, out),
        Action::Describe { file, .. } => describe::text(&open(file)?, out),
        Action::Draw { file, output: None } => Ok(out.write_all(draw::svg(&open(file)?).as_bytes())?),
        Action::Draw { output: Some(output), .. } if !has_ending(output, ".svg") => {
            Err(format!("{}: the picture is SVG; give -o a name that ends in .svg", output.display()).into())
        }
        Action::Draw { file, output: Some(output) } => write(output, &draw::svg(&open(file)?)),
        Action::Types { text, filter, format } => {
            types::list(text.as_deref().or(filter.as_deref()).unwrap_or_default(), format, out)
        }
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(ending)
}

/// The file's own nodes, without those of the files that its states play.
fn open(path: &Path) -> Outcome<Graph> {
    let name = path.display().to_string();
    let mut draft = Draft::new(&name);
    draft.apply(&name, &decode(&name, &read(&name, std::fs::File::open(path))?)?)?;
    Ok(draft.graph())
}

fn read(name: &str, source: std::io::Result<impl Read>) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|error| format!("{name}: cannot be read: {error}"))? as u64 > MAX_BYTES {
        return Err(too_long(name).into());
    }
    Ok(bytes)
}

fn too_long(name: &str) -> String {
    format!("{name}: an op list can have {} MiB at most", MAX_BYTES >> 20)
}

fn write(path: &Path, text: &str) -> Outcome {
    let written = throng_baker::replace_file(path, text.as_bytes());
    Ok(written.map_err(|error| format!("{}: cannot be written: {error}", path.display()))?)
}
