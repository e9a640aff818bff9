//! `throng sim`.

use crate::Outcome;
use crate::battle::{TURN, fight, summarise};
use crate::files::map_bank;
use crate::options::{BackendChoice, Format, MAX_ACTORS, MAX_THREADS, number_in, thread_pool};
use crate::output::{self, count};
use clap::{Args, value_parser};
use serde_json::json;
use std::io::Write;
use std::path::PathBuf;
use throng::Bank;
use throng_sandbox::battle::{Battle, Setup};

#[derive(Args)]
pub struct Arguments {
    /// The bank whose units fight; without one, the built-in army. It is mapped, so do not copy over it meanwhile
    bank: Option<PathBuf>,
    /// Soldiers in both armies together
    #[arg(long, value_name = "N", default_value_t = 10_000, value_parser = value_parser!(u32).range(..=MAX_ACTORS))]
    actors: u32,
    /// How long the battle lasts, in the game's time
    #[arg(long, value_name = "S", default_value = "10", value_parser = number_in(0.0..=1e7))]
    seconds: f64,
    /// Decides the soldiers' looks, places and strength
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// How often poses are evaluated in a second; 0 for never
    #[arg(long, value_name = "F", default_value = "60", value_parser = number_in(0.0..=1e4))]
    fps: f64,
    /// The kernels to use
    #[arg(long, value_enum, default_value_t)]
    backend: BackendChoice,
    /// Threads that play turns and evaluate poses [default: one for each core]
    #[arg(long, value_name = "T", value_parser = value_parser!(u32).range(1..=MAX_THREADS))]
    threads: Option<u32>,
    #[command(flatten)]
    format: Format,
}

fn built_in_army() -> Outcome<Bank> {
    Ok(Bank::from_bytes(throng_sandbox::army::bake()?.bytes())?)
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let bank = arguments.bank.as_deref().map_or_else(built_in_army, map_bank)?;
    if let (Some(path), None) = (&arguments.bank, bank.units().next()) {
        return Err(format!("{}: the bank has no units to fight with; bake a 0 A.D.-style mod", path.display()).into());
    }
    let (mut frame, pool) = (arguments.backend.frame()?, thread_pool(arguments.threads)?);
    let mut battle =
        Battle::new(&bank, Setup { soldiers: arguments.actors as usize, seed: arguments.seed, turn: TURN })?;
    let cost = pool.install(|| fight(&mut battle, &mut frame, arguments.seconds, arguments.fps))?;

    let (tally, hash, threads) = (battle.tally(), format!("{:016x}", battle.hash()), pool.current_num_threads());
    let [draws, palette_bytes] = [cost.draws, cost.palette_floats * 4].map(|total| total / cost.frames.max(1));
    if arguments.format.json {
        let summary = json!({
            "events": tally.events,
            "hash": hash,
            "ms_per_frame": cost.ms_per_frame(),
            "ms_per_turn": cost.ms_per_turn(),
            "actors": arguments.actors,
            "frames": cost.frames,
            "turns": cost.turns,
            "draws_per_frame": draws,
            "palette_bytes_per_frame": palette_bytes,
            "blows": tally.blows,
            "missiles": tally.missiles,
            "dead": tally.dead,
            "backend": frame.backend().as_str(),
            "threads": threads,
        });
        return output::json(out, &summary);
    }
    summarise(&battle, arguments.actors as usize, out)?;
    if cost.frames > 0 {
        let (work, how) =
            (output::size(palette_bytes as usize), format!("{}, {}", frame.backend(), count(threads, "thread")));
        writeln!(out, "{:.3} ms a frame for {draws} models and {work} of palettes ({how})", cost.ms_per_frame())?;
    }
    Ok(writeln!(out, "{:.3} ms a turn in `advance`\nLockstep hash {hash}", cost.ms_per_turn())?)
}
