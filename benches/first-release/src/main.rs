//! Times real armies on today's runtime and on an earlier one, in turns and on one thread. `run` builds and starts this,
//! and `docs/performance.md` has the method.

mod boxes;
mod gpu_crowds;
mod newer_calls;

/// `crowds.rs` is compiled once for each runtime, so it may use only what the first release has.
mod on_earlier {
    use earlier as throng;
    include!("crowds.rs");
}

mod on_today {
    use today as throng;
    include!("crowds.rs");
}

use std::time::Duration;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
/// Does one round, and gives the time that it took for each actor, in nanoseconds.
type Work = Box<dyn FnMut() -> Outcome<f64>>;
type Setup = fn(&Banks, Size) -> Outcome<Work>;

/// The paths of a bank of many units, and of one with a rig and three clips.
struct Banks {
    units: String,
    plain: String,
}

#[derive(Clone, Copy)]
struct Size {
    actors: usize,
    kinds: usize,
}

const SMALL: Size = Size { actors: 2_000, kinds: 30 };
const LARGE: Size = Size { actors: 10_000, kinds: usize::MAX };
const HUGE: Size = Size { actors: 100_000, kinds: 30 };
const ONE: Size = Size { actors: 1, kinds: 1 };
const FRAME: Duration = Duration::from_micros(16_667);

/// The thread's own time, so that other work on the machine counts for less.
fn nanoseconds_each<T>(count: usize, work: impl FnOnce() -> Outcome<T>) -> Outcome<f64> {
    let start = cpu_time::ThreadTime::try_now()?;
    let result = work()?;
    let took = start.try_elapsed()?;
    std::hint::black_box(result);
    Ok(took.as_nanos() as f64 / count as f64)
}

/// A number from 0 up to 1 that looks random, and is the same in every run with one `SEED`.
fn chance(actor: usize, choice: usize) -> f32 {
    static SEED: std::sync::LazyLock<u64> =
        std::sync::LazyLock::new(|| std::env::var("SEED").ok().and_then(|seed| seed.parse().ok()).unwrap_or(0));
    let mix = |word: u64| (word ^ word >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9).wrapping_add(0x9e37_79b9);
    (mix(mix(mix(mix(*SEED) ^ actor as u64) ^ choice as u64)) >> 40) as f32 / (1 << 24) as f32
}

fn percentile(figures: &mut [f64], percent: usize) -> f64 {
    figures.sort_by(f64::total_cmp);
    figures[figures.len() * percent / 100]
}

/// Has the two take turns for about two seconds, and prints the medians.
fn compare(name: &str, size: Size, mut sides: [Work; 2]) -> Outcome {
    let (mut times, mut gains) = ([Vec::new(), Vec::new()], Vec::new());
    let start = std::time::Instant::now();
    while gains.len() < 7 || start.elapsed().as_secs() < 2 {
        let mut took = [0.0; 2];
        for (work, took) in sides.iter_mut().zip(&mut took) {
            // The first round finds the caches full of the other's memory.
            work()?;
            *took = (work()? + work()?) / 2.0;
        }
        times.iter_mut().zip(took).for_each(|(times, took)| times.push(took));
        gains.push(took[0] / took[1]);
    }
    let ([earlier, today], gain) = (times.map(|mut times| percentile(&mut times, 50)), percentile(&mut gains, 50));
    println!("{name:<52}{:>7}{earlier:>10.1}{today:>10.1}{gain:>8.2}x", size.actors);
    Ok(())
}

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [units, plain, words @ ..] = &arguments[..] else { return Err("give a bank of units and a plain bank".into()) };
    let banks = Banks { units: units.clone(), plain: plain.clone() };
    let is_wanted = |name: &str| words.is_empty() || words.iter().any(|word| name.contains(word));
    macro_rules! both {
        ($setup:ident) => {
            [on_earlier::$setup, on_today::$setup]
        };
    }
    let armies = &[SMALL, LARGE][..];
    let rows: &[(&str, &[Size], [Setup; 2])] = &[
        ("a frame of a unit", armies, both!(unit_frame)),
        ("full detail; today, 95% snapped", &[HUGE], [on_earlier::unit_frame, newer_calls::snapped_frame]),
        ("today's frame; the same through draw", armies, [on_today::unit_frame, newer_calls::draw_list]),
        ("today's frame; its plan alone", armies, [on_today::unit_frame, newer_calls::plan_alone]),
        ("today's bounds; today's culling of all", armies, [on_today::bounds, newer_calls::culling]),
        ("a corpse", armies, both!(corpse_frame)),
        ("bounds of a unit", armies, both!(bounds)),
        ("a turn in which every unit changes state", armies, both!(change_of_state)),
        ("lockstep_hash", armies, both!(hash)),
        ("a snapshot", armies, both!(snapshot)),
        ("a restore", armies, both!(restore)),
        ("a plain actor of two clips", &[ONE, LARGE], both!(plain_frame)),
        ("a new weight in every frame", &[LARGE], both!(new_weights)),
        ("one socket; today, in one call", &[LARGE], [on_earlier::sockets, newer_calls::one_joint]),
        ("today's evaluate; today's lockstep joints, all", &[LARGE], [on_today::plain_frame, newer_calls::all_joints]),
    ];
    println!("{:<52}{:>7}{:>10}{:>10}{:>9}", "ns for each actor", "actors", "earlier", "today", "gain");
    for &(name, sizes, [earlier, today]) in rows.iter().filter(|(name, ..)| is_wanted(name)) {
        sizes.iter().try_for_each(|&size| compare(name, size, [earlier(&banks, size)?, today(&banks, size)?]))?;
    }
    if is_wanted("pose table") {
        gpu_crowds::report_table(&banks)?;
    }
    // These take minutes, and a bank with finished palettes, so they run only when they are named.
    if words.iter().any(|word| word == "gpu") {
        gpu_crowds::report(&banks)?;
    }
    for &size in armies {
        if is_wanted("bytes of a snapshot") {
            let [earlier, today] = [on_earlier::snapshot_bytes(&banks, size)?, on_today::snapshot_bytes(&banks, size)?];
            println!(
                "{:<52}{:>7}{earlier:>10.0}{today:>10.0}{:>8.2}x",
                "bytes of a snapshot",
                size.actors,
                earlier / today
            );
        }
        if is_wanted("box") {
            boxes::report(&banks, size)?;
        }
    }
    Ok(())
}
