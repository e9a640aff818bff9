//! Times Knights under the plugin, under Bevy's own animation, and through the bare runtime. `docs/bevy.md` has the method.
//!
//! `cargo bench --features bake -- 1000 10000` gives the numbers of Knights.

mod apps;
#[path = "../../tests/plugin/bevy_knight.rs"]
mod bevy_knight;
mod knights;

use apps::{FRAME, Scope};
use bevy::prelude::*;
use bevy::tasks::{ComputeTaskPool, TaskPoolBuilder};
use bevy_throng::render::PosedOnCpu;
use cpu_time::ProcessTime;

const ROUNDS: usize = 9;

type Contender<'a> = Box<dyn FnMut() + 'a>;

/// The median CPU time of a frame of each, in milliseconds. They take turns, so that a busy machine slows all alike.
fn race<const N: usize>(mut contenders: [Contender; N]) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..ROUNDS {
        for (frame, times) in contenders.iter_mut().zip(&mut times) {
            // The one before has left its own data in the caches.
            frame();
            frame();
            let start = ProcessTime::now();
            frame();
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    times.map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2]
    })
}

fn frames_of(mut app: App) -> Contender<'static> {
    Box::new(move || app.update())
}

fn main() -> Result {
    let counts = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).map(|count| count.parse());
    let counts = Some(counts.collect::<Result<Vec<usize>, _>>()?).filter(|counts| !counts.is_empty());
    ComputeTaskPool::get_or_init(|| TaskPoolBuilder::new().num_threads(1).build());
    println!("CPU milliseconds for a frame of {FRAME:?}, with one turn in each");
    for count in counts.unwrap_or_else(|| vec![1000, 10_000]) {
        let plugin = knights::with_throng(Scope::Matrices, count, ())?;
        let bare = knights::bare_twin(&plugin)?;
        let [bevy, plugin, bare] =
            race([frames_of(knights::with_bevy(Scope::Matrices, count)?), frames_of(plugin), bare]);
        println!("{count:>6} to matrices: Bevy {bevy:8.2}, plugin {plugin:6.2}: {:.1}x", bevy / plugin);
        println!("{count:>6} to matrices: bare {bare:8.2}, plugin {plugin:6.2}: {:.2}x of bare", plugin / bare);

        let apps = [
            knights::with_bevy(Scope::WholeFrame, count)?,
            knights::with_throng(Scope::WholeFrame, count, ())?,
            knights::with_throng(Scope::WholeFrame, count, PosedOnCpu)?,
            knights::with_throng(Scope::WholeFrame, 0, ())?,
        ];
        let [bevy, gpu, cpu, empty] = race(apps.map(frames_of));
        println!("{count:>6} whole frame: Bevy {bevy:8.2}, plugin {gpu:6.2}: {:.1}x", bevy / gpu);
        println!("{count:>6} whole frame: Bevy {bevy:8.2}, plugin {cpu:6.2}: {:.1}x, posed on the CPU", bevy / cpu);
        println!("{:>6} whole frame: {empty:.2}", 0);
    }
    Ok(())
}
