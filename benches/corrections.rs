//! What masks and pose corrections cost, against plain actors with as many layers, taking turns within one run.
//!
//!     cargo bench --bench corrections -- HUMANOID.glb
//!
//! A frame is `advance`, `plan` and `evaluate` on one thread, and with grounded feet also the probes and their answers.

use std::time::Duration;
use throng::correction::{Correction, Footing, Ground, LookAt, Reach};
use throng::{ActorId, Backend, Bank, Crowd, Events, Frame, Playback, Stage};
use throng_baker::{Baker, ModelFileSettings, RigType};
use throng_sandbox::bench::{Flock, LayerSetup, Subject, Timings, time};

type Outcome<T = ()> = Result<T, Box<dyn std::error::Error + Send + Sync>>;

const ACTORS: usize = 10_000;
const ROUNDS: usize = 40;
/// The percentile that is reported. Frames are short enough for some to escape whatever else the machine is doing.
const LOW: usize = 10;

struct Entrant {
    label: &'static str,
    /// The place of the entrant that it is compared with.
    control: usize,
    flock: Flock,
    cost: Timings,
    /// The part of that which is the exchange for the ground.
    exchange: Timings,
}

impl Entrant {
    fn take_turn(&mut self, frame: &mut Frame, answers: &mut Vec<Ground>) -> Outcome {
        for is_warm in [false, true, true] {
            let Flock { crowd, visible, .. } = &self.flock;
            let (done, exchange) = time(|| {
                if self.label.contains("feet") {
                    let probes = crowd.span().ground_probes(crowd.now(), visible, frame)?;
                    answers.clear();
                    answers.extend(probes.iter().map(|probe| {
                        Ground::new(0.3 * (probe.position.x - (probe.position.x + 0.5) as i32 as f32), [-0.3, 1.0, 0.0])
                    }));
                    frame.set_ground(answers)?;
                }
                throng::Result::Ok(())
            });
            let duration = exchange + done.and_then(|()| self.flock.frame(frame))?;
            if is_warm {
                self.cost.add(duration, ACTORS);
                self.exchange.add(exchange, ACTORS);
            }
        }
        Ok(())
    }
}

/// Each entrant has `layers` unmasked, and then a masked one on each of `stages`.
fn flock(subject: &Subject, layers: usize, stages: &[Stage], corrections: &[Correction]) -> Outcome<Flock> {
    let (mut flock, rig) = (Flock::new(subject, ACTORS, layers)?, subject.bank.clip_info(subject.clips[0])?.rig().id());
    let crowd: &mut Crowd = &mut flock.crowd;
    let upper_body = crowd.add_mask(rig, &[("@Spine", 1.0)])?;
    for index in 0..ACTORS {
        let actor = ActorId::from_bits(1 << 32 | index as u64).ok_or("no such actor")?;
        for (layer, &stage) in (layers..).zip(stages) {
            let LayerSetup { clip, phase, weight } = subject.layer(index, layer);
            let clip = subject.bank.clip_info(subject.clips[clip])?;
            let playback = Playback::new(clip.id()).looping().overlapping().starting_at(clip.duration().mul_f32(phase));
            crowd.plain(actor)?.stage(stage).blend(playback.weight(weight).mask(upper_body), Duration::ZERO)?;
        }
        corrections.iter().try_for_each(|&correction| crowd.correct(actor, correction, 1.0, Duration::ZERO))?;
    }
    crowd.advance(Duration::ZERO, &mut Events::new())?;
    Ok(flock)
}

fn run(subject: &Subject) -> Outcome {
    let (bank, over) = (&subject.bank, Stage::over(0));
    let rig = bank.clip_info(subject.clips[0])?.rig().id();
    let arm = Reach::new(bank, rig, ["@LeftUpperArm", "@LeftLowerArm", "@LeftHand"])?.to([500.0, 1.0, 5.0]);
    let (gaze, feet) = (LookAt::humanoid(bank, rig)?.at([500.0, 1.0, 5.0]), Footing::humanoid(bank, rig)?.into());
    let setups: [(_, _, _, &[Stage], &[Correction]); 9] = [
        ("two layers", 0, 2, &[], &[]),
        ("  one covers, masked", 0, 1, &[over], &[]),
        ("  two-bone IK", 0, 2, &[], &[arm]),
        ("  look-at", 0, 2, &[], &[gaze]),
        ("  grounded feet", 0, 2, &[], &[feet]),
        ("four layers", 5, 4, &[], &[]),
        ("  one is masked", 5, 3, &[Stage::BASE], &[]),
        ("  two cover, masked", 5, 2, &[over, over], &[]),
        ("  grounded feet", 5, 4, &[], &[feet]),
    ];
    for &backend in Backend::ALL.iter().rev().filter(|backend| backend.is_available()) {
        let entrants = setups.map(|(label, control, layers, stages, corrections)| {
            let (flock, [cost, exchange]) = (flock(subject, layers, stages, corrections)?, Default::default());
            Ok((Entrant { label, control, flock, cost, exchange }, Frame::with_backend(backend)?))
        });
        let (mut entrants, mut answers): (Vec<_>, _) = (entrants.into_iter().collect::<Outcome<_>>()?, Vec::new());
        for _ in 0..ROUNDS {
            entrants.iter_mut().try_for_each(|(entrant, frame)| entrant.take_turn(frame, &mut answers))?;
        }
        println!(
            "{backend}, {} joints, {} clips; ns for each actor, its ratio, and the ground's part",
            subject.joints,
            subject.clips.len()
        );
        for (Entrant { label, control, cost, exchange, .. }, _) in &entrants {
            let ratio = cost.percentile(LOW) / entrants[*control].0.cost.percentile(LOW);
            println!("  {label:<24}{:6.0} {ratio:6.2}x {:6.0}", cost.percentile(LOW), exchange.percentile(LOW));
        }
    }
    Ok(())
}

fn main() -> Outcome {
    let Some(path) = std::env::args().skip(1).find(|argument| argument != "--bench") else {
        println!("This benchmark needs the file of a humanoid with its clips.");
        return Ok(());
    };
    let baked =
        Baker::new().input(path).model_file("*", ModelFileSettings::new().rig_type(RigType::Humanoid)).bake()?;
    let mut subject = Subject::largest(&Bank::from_bytes(baked.bytes())?).ok_or("the file has no clips")?;
    // A crowd plays a few clips at a time, which is also when sampling is cheapest and the ratios are least kind.
    subject.clips.retain(|&clip| subject.bank.clip_info(clip).is_ok_and(|clip| !clip.duration().is_zero()));
    subject.clips.truncate(8);
    rayon::ThreadPoolBuilder::new().num_threads(1).build()?.install(|| run(&subject))
}
