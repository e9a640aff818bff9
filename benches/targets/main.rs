//! Throng beside ozz-animation-rs, and every other headline figure, as ratios within one run. `benches/compare` builds
//! the peer and runs this; `docs/performance.md` has the method.
//!
//!     cargo bench --bench targets -- PEER OZZ_FOLDER [MOD [TEMPLATE...]]
//!
//! `PEER` may be `-` to do without it, and the environment variable `ONLY` may name one part: `plain`, `detail`, `units`.

mod detail;
mod peer;
mod plain;
mod units;

use std::path::{Path, PathBuf};
use throng::Bank;
use throng_baker::Baker;
use throng_sandbox::bench::Subject;

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const SKELETON: &str = "pab_skeleton.ozz";
const CLIPS: [&str; 3] = ["pab_walk_no_motion.ozz", "pab_jog_no_motion.ozz", "pab_run_no_motion.ozz"];
/// The count of actors that most figures are for.
const ACTORS: usize = 10_000;

/// ozz's sample rig and clips, for both sides.
struct Samples {
    peer: Option<PathBuf>,
    folder: PathBuf,
    baker: Baker,
    subject: Subject,
}

impl Samples {
    fn new(peer: &str, folder: &Path) -> Outcome<Self> {
        let baker = CLIPS.iter().chain([&SKELETON]).fold(Baker::new(), |baker, file| baker.input(folder.join(file)));
        let subject = Subject::largest(&Bank::from_bytes(baker.bake()?.bytes())?).ok_or("the files have no clips")?;
        Ok(Self { peer: (peer != "-").then(|| peer.into()), folder: folder.into(), baker, subject })
    }
}

/// One line of the report.
fn report(what: &str, figure: impl std::fmt::Display) {
    println!("{what:<74}{figure}");
}

fn pool(threads: usize) -> Outcome<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads).build()?)
}

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| argument != "--bench").collect();
    let [peer, folder, game @ ..] = &arguments[..] else {
        println!("This benchmark needs ozz-animation's sample files; run it through benches/compare.");
        return Ok(());
    };
    let samples = Samples::new(peer, folder.as_ref())?;
    let only = std::env::var("ONLY").ok();
    if only.as_deref().is_some_and(|only| !["plain", "detail", "units"].contains(&only)) {
        return Err("ONLY must be plain, detail or units".into());
    }
    let wanted = |part: &str| only.as_deref().is_none_or(|only| only == part);
    if wanted("plain") {
        plain::run(&samples)?;
    }
    if wanted("detail") {
        pool(1)?.install(|| detail::run(&samples))?;
    }
    if wanted("units") {
        let baked = match game {
            [] => throng_sandbox::army::bake()?,
            [folder, templates @ ..] => templates.iter().fold(Baker::new().input(folder), Baker::unit).bake()?,
        };
        pool(1)?.install(|| units::run(&samples, &Bank::from_bytes(baked.bytes())?))?;
    }
    Ok(())
}
