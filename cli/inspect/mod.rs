//! `throng inspect`.

mod bank;
mod tree;

use crate::Outcome;
use crate::options::Format;
use clap::Args;
use std::io::Write;
use std::path::PathBuf;
use throng_formats::source::atr;

#[derive(Args)]
pub struct Arguments {
    /// A bank, or an anim tree's .atr file
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn run(Arguments { file, format }: &Arguments, out: &mut impl Write) -> Outcome {
    if atr::is_tree(&file.to_string_lossy()) { tree::list(file, format, out) } else { bank::list(file, format, out) }
}
