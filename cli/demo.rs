//! `throng demo`.

use crate::battle::{TURN, fight, summarise};
use crate::output::{self, count};
use crate::{Outcome, files};
use clap::Args;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use throng::Frame;
use throng_sandbox::battle::Setup;
use throng_sandbox::{army, film, picture};

const FILMED: Setup = Setup { soldiers: 70, seed: 1, turn: Duration::from_millis(100) };
const TIMED: Setup = Setup { soldiers: 10_000, seed: 1, turn: TURN };

#[derive(Args)]
pub struct Arguments {
    /// The animated picture to write
    #[arg(short, long, value_name = "FILE.gif", default_value = "throng-demo.gif")]
    output: PathBuf,
    /// How much of the battle to film
    #[arg(long, value_name = "S", default_value = "8", value_parser = crate::options::number_in(0.1..=60.0))]
    seconds: f64,
    /// Also save the built-in army's bank, to try the other calls on
    #[arg(long, value_name = "BANK")]
    bank: Option<PathBuf>,
    /// Also save the army's glTF, actor XML, templates and unit file into a new folder, as a mod to start from
    #[arg(long, value_name = "FOLDER")]
    sources: Option<PathBuf>,
    /// Only save three textured glTF characters into a new folder, to try `throng new` on
    #[arg(long, value_name = "FOLDER", conflicts_with_all = ["output", "seconds", "bank", "sources"])]
    characters: Option<PathBuf>,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    if let Some(folder) = &arguments.characters {
        return save(army::characters::files(), folder, out);
    }
    files::check_outputs(&[], arguments.bank.as_ref(), &[&arguments.output])?;
    let baked = army::bake()?;
    let bank = throng::Bank::from_bytes(baked.bytes())?;
    if let Some(folder) = &arguments.sources {
        save(army::files(), folder, out)?;
    }
    let (units, clips) = (count(baked.unit_count(), "unit"), count(baked.clips().len(), "clip"));
    writeln!(out, "Baked the built-in army: {units}, {clips}, {}", output::size(bank.byte_len()))?;
    if let Some(path) = &arguments.bank {
        baked.write(path)?;
        writeln!(out, "Wrote {}", path.display())?;
    }
    out.flush()?;

    let (battle, frames) = film::shoot(&bank, FILMED, Duration::from_secs_f64(arguments.seconds))?;
    summarise(&battle, FILMED.soldiers, out)?;
    let gif = picture::animated_gif(&frames, film::FRAME_RATE)?;
    files::write(&arguments.output, &gif)?;
    writeln!(out, "Wrote {} ({})", arguments.output.display(), output::size(gif.len()))?;
    out.flush()?;

    let (mut battle, mut frame) = (film::muster(&bank, TIMED)?, Frame::new());
    let cost = fight(&mut battle, &mut frame, arguments.seconds.min(5.0), 60.0)?;
    let (soldiers, how) = (
        count(TIMED.soldiers, "soldier"),
        format!("{}, {}", frame.backend(), count(rayon::current_num_threads(), "thread")),
    );
    Ok(writeln!(out, "The same battle with {soldiers} takes {:.2} ms a frame to animate ({how})", cost.ms_per_frame())?)
}

fn save(files: Vec<(String, Vec<u8>)>, folder: &Path, out: &mut impl Write) -> Outcome {
    army::save(files, folder)
        .map_err(|error| format!("{}: cannot be made as a new folder: {error}", folder.display()))?;
    Ok(writeln!(out, "Wrote {}", folder.display())?)
}
