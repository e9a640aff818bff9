//! `throng objects`.

use crate::Outcome;
use clap::Args;
use std::io::Write;

#[derive(Args)]
pub struct Arguments {}

pub fn run(_arguments: &Arguments, _out: &mut impl Write) -> Outcome {
    Err("this call is not built yet".into())
}
