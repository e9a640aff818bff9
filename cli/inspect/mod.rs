//! `throng inspect`.

mod bank;
mod source;
mod tree;

use crate::Outcome;
use crate::options::Format;
use clap::Args;
use std::io::Write;
use std::path::PathBuf;
use throng_formats::source::{atr, scene::is_model_file};

#[derive(Args)]
pub struct Arguments {
    /// A bank, a model file such as a .glb or an .fbx, or an anim tree's .atr file
    file: PathBuf,
    #[command(flatten)]
    format: Format,
}

pub fn run(Arguments { file, format }: &Arguments, out: &mut impl Write) -> Outcome {
    match &*file.to_string_lossy() {
        name if atr::is_tree(name) => tree::list(file, format, out),
        name if is_model_file(name) => source::list(file, format, out),
        _ => bank::list(file, format, out),
    }
}
