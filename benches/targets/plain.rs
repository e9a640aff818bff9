//! Plain two-layer actors at full detail: each back end, the peer, the floor, threads and counts, taking turns.

use crate::peer::Peer;
use crate::{ACTORS, CLIPS, Outcome, Samples, pool, report};
use throng::{Backend, Frame, Precision};
use throng_sandbox::bench::{Flock, Subject, Timings};

const ROUNDS: usize = 25;
/// In each round, after one that warms the caches.
const FRAMES: usize = 4;

struct Entrant {
    label: String,
    threads: usize,
    flock: Flock,
    frame: Frame,
    cost: Timings,
    floor: Timings,
}

impl Entrant {
    fn take_turn(&mut self) -> Outcome {
        let Self { flock, frame, cost, floor, .. } = self;
        let actors = flock.visible.len();
        flock.frame(frame)?;
        (0..FRAMES).try_for_each(|_| flock.frame(frame).map(|duration| cost.add(duration, actors)))?;
        (0..FRAMES).for_each(|_| floor.add(flock.floor(frame), actors));
        Ok(())
    }
}

pub fn run(samples: &Samples) -> Outcome {
    let (subject, shuffled) = (&samples.subject, Subject::largest_shuffled(samples.baker.bake()?.bytes())?);
    let entrant =
        |label: &str, subject: &Subject, [actors, layers, threads]: [usize; 3], backend| -> Outcome<Entrant> {
            let (flock, frame) = (Flock::new(subject, actors, layers)?, Frame::with_backend(backend)?);
            Ok(Entrant {
                label: format!("{backend}{label}"),
                threads,
                flock,
                frame,
                cost: Timings::default(),
                floor: Timings::default(),
            })
        };
    let (usual, best) = ([ACTORS, 2, 1], Backend::best());
    let backends = Backend::ALL.iter().rev().filter(|backend| backend.is_available());
    let mut entrants: Vec<Entrant> =
        backends.map(|&backend| entrant("", subject, usual, backend)).collect::<Outcome<_>>()?;
    let compared = entrants.len();
    entrants.extend([
        entrant(", two threads", subject, [ACTORS, 2, 2], best)?,
        entrant(", 100,000 actors", subject, [10 * ACTORS, 2, 1], best)?,
        entrant(", shuffled skin", &shuffled, usual, best)?,
        entrant(", one layer", subject, [ACTORS, 1, 1], best)?,
        entrant(", four layers", subject, [ACTORS, 4, 1], best)?,
        entrant(", half floats", subject, usual, best)?,
    ]);
    entrants[compared + 5].frame.set_precision(Precision::Half);

    let (mut peer, mut peer_cost, pools) = (Peer::start(samples, ACTORS, 2)?, Timings::default(), [pool(1)?, pool(2)?]);
    let mut twins = [entrant("", subject, usual, best)?, entrant("", subject, usual, best)?];
    for _ in 0..ROUNDS {
        for (place, entrant) in entrants.iter_mut().enumerate() {
            pools[entrant.threads - 1].install(|| entrant.take_turn())?;
            if place == compared {
                let ([left, right], other) = (&mut twins, pool(1)?);
                std::thread::scope(|scope| {
                    let beside = scope.spawn(|| other.install(|| right.take_turn()));
                    pools[0].install(|| left.take_turn()).and(beside.join().map_err(|_| "a thread panicked")?)
                })?;
            }
        }
        if let Some(peer) = &mut peer {
            peer.frame()?;
            (0..FRAMES).try_for_each(|_| peer.frame().map(|duration| peer_cost.add(duration, ACTORS)))?;
        }
    }

    println!(
        "{} joints, 10,000 actors, two layers, one thread; ns for each actor: median, 99th percentile, floor",
        subject.joints
    );
    let figures = |cost: &Timings| format!("{:6.0} {:6.0}", cost.median(), cost.percentile(99));
    entrants.iter().for_each(|entrant| {
        report(&entrant.label, format!("{} {:6.0}", figures(&entrant.cost), entrant.floor.median()))
    });
    if peer.is_some() {
        report("ozz-animation-rs", figures(&peer_cost));
        println!();
        for entrant in &entrants[..compared] {
            report(
                &format!("{}, against ozz-animation-rs", entrant.label),
                format!("{:.1}x", peer_cost.median() / entrant.cost.median()),
            );
        }
    }
    let (one, two, many) = (&entrants[0], &entrants[compared], &entrants[compared + 1]);
    let ratio = |a: &Timings, b: &Timings| format!("{:.2}x", a.median() / b.median());
    report("best back end, against only writing the output", ratio(&one.cost, &one.floor));
    report("two threads, against one", ratio(&one.cost, &two.cost));
    // Two virtual cores may be one real core's two threads, and then this is all that the machine has to give.
    let unshared = format!("{:.2}x", 2.0 * one.cost.median() / twins[0].cost.median());
    report("two threads with a crowd each, sharing nothing, against one", unshared);
    report("two threads, against two that only write the output", ratio(&two.cost, &two.floor));
    report("an actor among 100,000, against one among 10,000", ratio(&many.cost, &one.cost));

    report("state of a plain two-layer actor", format!("{} bytes", one.flock.crowd.memory() / ACTORS));
    let keys: usize = subject.bank.clips().map(|clip| clip.byte_len()).sum();
    let files: u64 = CLIPS.iter().map(|file| Ok(samples.folder.join(file).metadata()?.len())).sum::<Outcome<_>>()?;
    report("keys, against the .ozz files", format!("{:.2}x ({keys} and {files} bytes)", keys as f64 / files as f64));
    Ok(())
}
