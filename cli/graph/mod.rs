//! `throng graph`.

mod describe;
mod draw;
mod edit;
mod phrase;
mod types;

use crate::Outcome;
use crate::files::{read, write};
use crate::options::Format;
use clap::{Args, Subcommand};
use std::io::Write;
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
        Action::Draw { file, output: Some(output) } => write(output, draw::svg(&open(file)?)),
        Action::Types { filter, format } => types::list(filter.as_deref().unwrap_or_default(), format, out),
    }
}

fn has_ending(path: &Path, ending: &str) -> bool {
    path.to_string_lossy().to_ascii_lowercase().ends_with(ending)
}

/// The file's own nodes, without those of the files that its states play.
fn open(path: &Path) -> Outcome<Graph> {
    let name = path.display().to_string();
    let mut draft = Draft::new(&name);
    draft.apply(&name, &decode(&name, &read(&name, std::fs::File::open(path), MAX_BYTES)?)?)?;
    Ok(draft.graph())
}
