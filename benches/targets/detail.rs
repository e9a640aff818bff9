//! Level of detail: 100,000 actors in three tiers, beside the peer's 2,000, with each tier's cost and worst error.

use crate::peer::Peer;
use crate::{ACTORS, Outcome, Samples, report};
use throng::ultraviolet::{Mat4, Vec3};
use throng::{Bank, Frame, Precision, Tier};
use throng_sandbox::bench::{Flock, Subject, Timings, matrices, time};

const PEER_ACTORS: usize = 2000;
/// In per cent.
const MIX: [usize; 3] = [5, 25, 70];
/// The finished palettes' bound, which leaves room within 2 cm for half floats.
const FINISHED_MM: f64 = 17.0;
const TIERS: [Tier; 3] = [Tier::FULL, Tier::FULL.finished(), Tier::FULL.finished().without_joints_below(0.1).every(4)];

fn frame_with(tiers: &[Tier], precision: Precision) -> Outcome<Frame> {
    let mut frame = Frame::new();
    frame.set_tiers(tiers)?;
    frame.set_precision(precision);
    Ok(frame)
}

pub fn run(samples: &Samples) -> Outcome {
    let bank = Bank::from_bytes(samples.baker.clone().finished_palettes_mm(FINISHED_MM).bake()?.bytes())?;
    let subject = Subject::largest(&bank).ok_or("the files have no clips")?;
    println!(
        "\nLevel of detail; finished palettes within {FINISHED_MM} mm add {} bytes",
        bank.byte_len() - samples.subject.bank.byte_len()
    );
    for layers in [2, 1] {
        let (mut flock, mut frame) = (Flock::new(&subject, 10 * ACTORS, layers)?, frame_with(&TIERS, Precision::Half)?);
        for (index, entry) in flock.visible.iter_mut().enumerate() {
            // A stride that shares no factor with 100 mixes the tiers, as a game's list would.
            let rank = index * 37 % 100;
            *entry = entry
                .in_tier(u8::from(rank >= MIX[0]) + u8::from(rank >= MIX[0] + MIX[1]))
                .significance(1.0 / (1.0 + rank as f32));
        }
        let (mut peer, [mut ours, mut theirs, mut choosing]) =
            (Peer::start(samples, PEER_ACTORS, layers)?, <[Timings; 3]>::default());
        for round in 0..26 {
            for counted in (0..5).map(|step| round > 0 && step > 0) {
                Some(flock.frame(&mut frame)?).filter(|_| counted).inspect(|&duration| ours.add(duration, 1));
            }
            for (peer, counted) in
                (0..5).map(|step| step > 0).filter_map(|counted| Some((peer.as_mut()?.frame(), counted)))
            {
                Some(peer?).filter(|_| counted).inspect(|&duration| theirs.add(duration, 1));
            }
            let mut visible = flock.visible.clone();
            let (chosen, duration) = time(|| flock.crowd.span().choose_tiers(&mut visible, 2.5e6, &mut frame));
            chosen.map(|_| choosing.add(duration, 1))?;
        }
        let [median, p99, theirs, choosing] =
            [ours.median(), ours.percentile(99), theirs.median(), choosing.median()].map(|ns| ns / 1e6);
        report(
            &format!("{layers} layer(s): 100,000 actors, {MIX:?}% in the tiers, half floats"),
            format!("{median:.2} ms (99th: {p99:.2})"),
        );
        if peer.is_some() {
            report("  ozz-animation-rs, 2,000 actors", format!("{theirs:.2} ms ({:.2}x ours)", theirs / median));
        }
        report("  choosing the tiers from a budget, which is not counted above", format!("{choosing:.2} ms"));
        let alone = [
            ("full, single floats", Tier::FULL, Precision::Single),
            ("joints below 0.1 dropped, single floats", Tier::FULL.without_joints_below(0.1), Precision::Single),
        ];
        let mixed =
            ["tier 0", "tier 1", "tier 2"].into_iter().zip(TIERS).map(|(label, tier)| (label, tier, Precision::Half));
        for (label, tier, precision) in alone.into_iter().chain(mixed) {
            let (cost, error) = measure_tier(&subject, layers, tier, precision)?;
            report(
                &format!("  {label}"),
                format!("{cost:4.0} ns an actor, at most {:.1} mm from full detail", error * 1e3),
            );
        }
    }
    Ok(())
}

/// The cost for each actor, and the farthest that a point 3 cm from a joint gets from where full detail has it.
fn measure_tier(subject: &Subject, layers: usize, tier: Tier, precision: Precision) -> Outcome<(f64, f32)> {
    let (mut flock, mut frame, mut cost) =
        (Flock::new(subject, ACTORS, layers)?, frame_with(&[tier], precision)?, Timings::default());
    for _ in 0..60 {
        cost.add(flock.frame(&mut frame)?, ACTORS);
    }
    let (mut exact, mut full) = (Flock::new(subject, ACTORS, layers)?, Frame::new());
    exact.crowd = flock.crowd.clone();
    exact.draw(&mut full)?;
    let mut draws = frame.draws().to_vec();
    draws.sort_by_key(|draw| draw.actor().index());
    let near = |joint: throng::JointInfo| {
        let bind = Mat4::from(joint.inverse_bind).inversed();
        [Vec3::unit_x(), Vec3::unit_y(), Vec3::unit_z()].map(|axis| bind.transform_point3(axis * 0.03))
    };
    let (points, mut worst): (Vec<_>, f32) = (subject.bank.mesh_info(subject.mesh)?.joints().map(near).collect(), 0.0);
    for (draw, exact_draw) in draws.iter().zip(full.draws()) {
        for ((found, expected), points) in
            matrices(draw, &flock.palettes, precision).iter().zip(exact.palettes.of(exact_draw)).zip(&points)
        {
            worst = points
                .iter()
                .map(|&point| (found.transform_point(point) - expected.transform_point(point)).mag())
                .fold(worst, f32::max);
        }
    }
    Ok((cost.median(), worst))
}
