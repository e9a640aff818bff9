//! Level of detail: half floats, dropped joints, finished palettes, lower update rates and the budget.

use crate::fixtures::*;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use throng::ultraviolet::Mat4;
use throng::*;
use throng_sandbox::battle::{Battle, Setup};
use throng_sandbox::bench::{Flock, Subject, matrices};

const FINISHED_MM: f64 = 20.0;

static FINISHED: LazyLock<Bank> = LazyLock::new(|| {
    let baker = throng_baker::Baker::new().input_files("army", throng_sandbox::army::files());
    Bank::from_bytes(baker.finished_palettes_mm(FINISHED_MM).bake().unwrap().bytes()).unwrap()
});

/// A frame and its buffer.
pub struct View(pub Frame, pub Palettes);

/// Each model's world transform and palette, by actor and model.
pub type Picture = BTreeMap<(ActorId, u16), (Draw, Vec<Transform>)>;

impl View {
    pub fn new(backend: Backend, tiers: &[Tier], precision: Precision) -> Self {
        let mut frame = Frame::with_backend(backend).unwrap();
        frame.set_tiers(tiers).unwrap();
        frame.set_precision(precision);
        Self(frame, Palettes::new())
    }

    pub fn of(tier: Tier) -> Self {
        Self::new(Backend::best(), &[tier], Precision::Single)
    }

    pub fn draw(&mut self, span: &Span, time: Time, visible: &[Visible]) -> Picture {
        let (precision, Self(frame, palettes)) = (self.0.precision(), self);
        let plan = span.plan(time, visible, frame).unwrap();
        let numbers = plan.palette_len();
        let draws = if precision == Precision::Half {
            plan.evaluate(palettes.at_least_halves(numbers))
        } else {
            plan.evaluate(palettes.at_least(numbers))
        };
        draws
            .unwrap()
            .iter()
            .map(|draw| ((draw.actor(), draw.model()), (*draw, matrices(draw, palettes, precision))))
            .collect()
    }
}

pub fn fighting(soldiers: usize) -> (Battle, Vec<Visible>) {
    let (mut battle, mut visible) =
        (Battle::new(&FINISHED, Setup { soldiers, seed: 2, turn: ms(200) }).unwrap(), Vec::new());
    (0..24).for_each(|_| battle.play_turn().unwrap());
    battle.list_visible(battle.crowd().now(), &mut visible);
    visible.truncate(soldiers);
    (battle, visible)
}

/// The farthest apart that two pictures have a joint, as a fraction of its rig's size, and a model's origin.
fn distance(a: &Picture, b: &Picture) -> [f32; 2] {
    assert!(a.keys().eq(b.keys()));
    let mut worst = [0f32; 2];
    for ((draw, a), (other, b)) in a.values().zip(b.values()) {
        let mesh = FINISHED.mesh_info(draw.mesh().unwrap()).unwrap();
        for ((joint, a), b) in mesh.joints().zip(a).zip(b) {
            let origin = Transform::from(Mat4::from(joint.inverse_bind).inversed()).translation();
            worst[0] = worst[0]
                .max((a.transform_point(origin) - b.transform_point(origin)).mag() / mesh.rig().unwrap().size());
        }
        worst[1] = worst[1].max((draw.world().translation() - other.world().translation()).mag());
    }
    worst
}

#[test]
fn half_floats_are_the_floats_rounded_for_any_count_of_joints() {
    let (battle, visible) = fighting(70);
    let mut stick = Solo::playing(clip("Grow"));
    stick.step(ms(300));
    for (crowd, visible) in
        [(battle.crowd(), visible), (&stick.crowd, vec![Visible::new(stick.actor, Transform::IDENTITY)])]
    {
        for (backend, tier) in backends().flat_map(|backend| [(backend, Tier::FULL), (backend, Tier::FULL.finished())])
        {
            let [single, half] = [Precision::Single, Precision::Half]
                .map(|precision| View::new(backend, &[tier], precision).draw(crowd.span(), crowd.now(), &visible));
            for ((_, single), (draw, half)) in single.values().zip(half.values()) {
                assert!(single.len() == half.len() && draw.palette().is_none_or(|halves| halves.start % 32 == 0));
                for (single, half) in
                    single.iter().zip(half).flat_map(|(a, b)| a.to_array().into_iter().zip(b.to_array()))
                {
                    assert_near(half, single.into(), f64::from(single.abs()) / 2040.0 + 7e-5);
                }
            }
        }
    }
}

#[test]
fn finished_palettes_are_within_their_bound_and_carry_their_props() {
    let (battle, visible) = fighting(300);
    let (span, time) = (battle.crowd().span(), battle.crowd().now());
    let exact = View::of(Tier::FULL).draw(span, time, &visible);
    for backend in backends() {
        let [joints, props] = distance(
            &exact,
            &View::new(backend, &[Tier::FULL.finished()], Precision::Single).draw(span, time, &visible),
        );
        assert!(joints > 1e-3 && f64::from(joints) <= FINISHED_MM / 2000.0, "{joints}");
        assert!(props > 1e-3 && props < 0.06, "{props}");
    }
}

#[test]
fn a_blend_or_a_bank_without_finished_palettes_is_posed_as_usual() {
    for (bank, layers) in [(&*FINISHED, 2), (&*ARMY, 1)] {
        let Flock { crowd, visible, .. } = Flock::new(&Subject::largest(bank).unwrap(), 40, layers).unwrap();
        let [full, finished] =
            [Tier::FULL, Tier::FULL.finished()].map(|tier| View::of(tier).draw(crowd.span(), crowd.now(), &visible));
        assert!(full == finished);
    }
}

#[test]
fn a_dropped_joint_stays_at_rest_under_its_parent() {
    let mut solo = Solo::playing(clip("Up"));
    let mask = solo.crowd.add_mask(STICK.rig("stick.glb").unwrap(), &[("hand", 1.0)]).unwrap();
    solo.plain().stage(Stage::over(0)).play(clip("Wave").mask(mask)).unwrap();
    solo.step(ms(500));
    let visible = [Visible::new(solo.actor, Transform::IDENTITY)];
    // The rig is √2 across, and the hand moves a vertex 0.22 away, or 0.67 when the arm has grown: 0.47 of that size.
    for (fraction, hand) in [(0.4, [-0.2, 2.0, 0.0]), (0.5, [0.0, 2.2, 0.0])] {
        for backend in backends() {
            let picture = View::new(backend, &[Tier::FULL.without_joints_below(fraction)], Precision::Single).draw(
                solo.crowd.span(),
                at(500),
                &visible,
            );
            assert_near(
                (picture[&(solo.actor, 0)].1[0].transform_point([1.2, 1.0, 0.0]) - hand.into()).mag(),
                0.0,
                1e-4,
            );
        }
    }
}

#[test]
fn dropping_joints_never_moves_a_prop() {
    let (battle, visible) = fighting(100);
    let [full, pruned] = [Tier::FULL, Tier::FULL.without_joints_below(0.5)]
        .map(|tier| View::of(tier).draw(battle.crowd().span(), battle.crowd().now(), &visible));
    let [joints, props] = distance(&full, &pruned);
    assert!(joints > 0.02 && joints < 1.0 && props < 1e-4, "{joints} {props}");
}

#[test]
fn a_lower_rate_shows_a_recent_pose_at_the_present_place_and_shares_the_work_among_the_frames() {
    const TIERS: [Tier; 3] = [Tier::FULL, Tier::FULL.every(3), Tier::FULL.every(4)];
    let (mut battle, _) = fighting(400);
    let (mut view, mut history, mut visible) =
        (View::new(Backend::best(), &TIERS, Precision::Single), Vec::new(), Vec::new());
    for step in 0..40 {
        if step % 4 == 0 {
            battle.play_turn().unwrap();
        }
        let (span, time) = (battle.crowd().span(), battle.crowd().span().start() + ms(step % 4 * 50));
        battle.list_visible(time, &mut visible);
        visible.truncate(400);
        let exact = View::of(Tier::FULL).draw(span, time, &visible);
        // Some actors change their tier, and others leave the view, from frame to frame.
        let tier = |place: usize| (if place.is_multiple_of(10) { place + step as usize / 3 } else { place } % 3) as u8;
        let shown = visible.iter().enumerate().filter(|(place, _)| (place + step as usize) % 50 > 1);
        let picture =
            view.draw(span, time, &shown.map(|(place, entry)| entry.in_tier(tier(place))).collect::<Vec<_>>());
        history.push(exact);
        for (key, (draw, palette)) in &picture {
            let present = history[step as usize][&(key.0, 0)].0;
            let is_alike = |then: &Picture| {
                let Some((old, old_palette)) = then.get(key) else { return false };
                let own = Transform::from(Mat4::from(*then[&(key.0, 0)].0.world()).inversed()) * *old.world();
                let numbers =
                    |palette: &[Transform]| palette.iter().flat_map(|matrix| matrix.to_array()).collect::<Vec<_>>();
                let poses_match =
                    numbers(palette).into_iter().zip(numbers(old_palette)).all(|(a, b)| (a - b).abs() < 1e-4);
                old.mesh() == draw.mesh()
                    && poses_match
                    && ((*present.world() * own).translation() - draw.world().translation()).mag() < 1e-2
            };
            assert!(history.iter().rev().take(4).any(is_alike), "frame {step}: {key:?}");
        }
        let all: usize = history[step as usize].values().map(|(_, palette)| palette.len() * 12).sum();
        let written: usize = view.0.written().map(|range| range.len()).sum();
        assert!(
            step < 4 || (0.35..0.65).contains(&(written as f64 / all as f64)),
            "frame {step} wrote {written} of {all}"
        );
        assert!(view.1.len() < 3 * all);
    }
}

#[test]
fn a_frame_that_was_planned_and_dropped_keeps_no_pose() {
    let (battle, visible) = fighting(50);
    let (span, time, mut view) = (battle.crowd().span(), battle.crowd().now(), View::of(Tier::FULL.every(2)));
    assert!(span.plan(time, &visible, &mut view.0).is_ok());
    let [joints, props] = distance(&view.draw(span, time, &visible), &View::of(Tier::FULL).draw(span, time, &visible));
    assert!(joints < 1e-5 && props < 1e-4);
}

#[test]
fn a_budget_is_filled_and_never_overrun_and_the_more_significant_get_the_finer_tier() {
    let Flock { crowd, visible, .. } = Flock::new(&Subject::largest(&ARMY).unwrap(), 2000, 1).unwrap();
    let tiers = [Tier::FULL, Tier::FULL.every(2).costing(0.5), Tier::FULL.every(8).costing(0.125)];
    let View(mut frame, _) = View::new(Backend::best(), &tiers, Precision::Single);
    let whole = crowd.span().choose_tiers(&mut visible.clone(), f64::INFINITY, &mut frame).unwrap();
    for (significance, share) in [(|place| 1e3 / (1.0 + place as f32)) as fn(usize) -> f32, |_| 7.0, |_| 0.0]
        .into_iter()
        .flat_map(|of| [0.0, 0.2, 0.6].map(|share| (of, share)))
    {
        let mut visible: Vec<Visible> =
            visible.iter().enumerate().map(|(place, entry)| entry.significance(significance(place))).collect();
        let spent = crowd.span().choose_tiers(&mut visible, whole * share, &mut frame).unwrap();
        let cost: f64 = visible.iter().map(|entry| f64::from(tiers[usize::from(entry.tier())].cost())).sum();
        assert_near(cost / 2000.0, spent / whole, 1e-6);
        assert!(share == 0.0 || spent <= whole * share);
        assert_near(spent / whole, share.max(0.125), 1e-3);
        assert!(visible.is_sorted_by_key(Visible::tier));
    }
}

#[test]
fn tiers_and_buffers_that_do_not_fit_are_refused() {
    let (battle, mut visible) = fighting(4);
    let (span, mut frame) = (battle.crowd().span(), Frame::new());
    for tiers in [
        &[][..],
        &[Tier::FULL; 9],
        &[Tier::FULL.every(0)],
        &[Tier::FULL.every(17)],
        &[Tier::FULL.without_joints_below(f32::NAN)],
    ] {
        assert_eq!(frame.set_tiers(tiers).unwrap_err().kind(), ErrorKind::BadArgument);
    }
    assert!(
        span.plan(span.end(), &visible, &mut frame)
            .unwrap()
            .evaluate(&mut [0u16; 9999])
            .unwrap_err()
            .to_string()
            .contains("u16 for half")
    );
    assert!(span.plan(span.end(), &[visible[0].in_tier(1)], &mut frame).unwrap_err().to_string().contains("tier 1"));
    assert!(span.choose_tiers(&mut [visible[0].significance(f32::NAN)], 1.0, &mut frame).is_err());
    frame.set_tiers(&[Tier::FULL.every(2), Tier::FULL]).unwrap();
    assert!(span.choose_tiers(&mut visible, 1.0, &mut frame).unwrap_err().to_string().contains("falling cost"));
}

#[test]
fn an_actor_back_from_a_finer_tier_does_not_show_its_older_pose() {
    let (mut solo, mut view) = (
        Solo::playing(clip("Slide")),
        View::new(Backend::best(), &[Tier::FULL, Tier::FULL.every(8)], Precision::Single),
    );
    let mut last = 0.0;
    for frame in 0..40 {
        solo.step(ms(10));
        let visible = [Visible::new(solo.actor, Transform::IDENTITY).in_tier(u8::from(frame % 3 > 0))];
        let x = view.draw(solo.crowd.span(), solo.crowd.now(), &visible)[&(solo.actor, 0)].1[2].translation().x;
        assert!(x >= std::mem::replace(&mut last, x), "frame {frame}");
    }
}

/// Walking archers in a tier that keeps poses, and a view that has drawn them long enough to keep all.
fn kept_walkers() -> (Crowd, Vec<Visible>, View) {
    let mut crowd = Crowd::new(ARMY.clone());
    let actors = [(); 20].map(|()| crowd.spawn(ARMY.unit("units/archer").unwrap()).unwrap());
    actors.iter().for_each(|&actor| _ = crowd.unit(actor).unwrap().walk(1.0).unwrap());
    let (visible, mut view) =
        (actors.map(|actor| Visible::new(actor, Transform::IDENTITY)), View::of(Tier::FULL.every(4)));
    (0..5).for_each(|_| _ = stale_after_a_turn(&mut crowd, &visible, &mut view));
    (crowd, visible.into(), view)
}

/// Plays a turn, and counts the models that the view shows in an earlier pose.
fn stale_after_a_turn(crowd: &mut Crowd, visible: &[Visible], view: &mut View) -> usize {
    crowd.advance(ms(50), &mut Events::new()).unwrap();
    stale(crowd.span(), crowd.now(), visible, view)
}

fn stale(span: &Span, time: Time, visible: &[Visible], view: &mut View) -> usize {
    let (shown, fresh) = (view.draw(span, time, visible), View::of(Tier::FULL).draw(span, time, visible));
    fresh.iter().filter(|(model, (_, palette))| shown[model].1 != *palette).count()
}

#[test]
fn a_frame_notices_a_rollback_a_restore_and_a_step_back_by_itself() {
    let (mut crowd, visible, mut view) = kept_walkers();
    let checkpoint = crowd.clone();
    assert!(stale_after_a_turn(&mut crowd, &visible, &mut view) > 0);
    crowd.clone_from(&checkpoint);
    visible.iter().for_each(|seen| _ = crowd.unit(seen.actor()).unwrap().die().unwrap());
    crowd.advance(ms(300), &mut Events::new()).unwrap();
    assert_eq!(stale_after_a_turn(&mut crowd, &visible, &mut view), 0);

    assert!(stale_after_a_turn(&mut crowd, &visible, &mut view) > 0);
    crowd = Crowd::restore(ARMY.clone(), &crowd.snapshot()).unwrap();
    assert_eq!(stale_after_a_turn(&mut crowd, &visible, &mut view), 0);
    assert_eq!(stale(crowd.span(), crowd.span().start(), &visible, &mut view), 0);
}

#[test]
fn a_frame_keeps_its_poses_from_one_copy_of_a_span_to_the_next() {
    let (mut crowd, visible, mut view) = kept_walkers();
    for _ in 0..3 {
        (0..2).for_each(|_| crowd.advance(ms(20), &mut Events::new()).unwrap());
        assert!(stale(crowd.clone().span(), crowd.now(), &visible, &mut view) > 0);
    }
}

#[test]
fn a_job_that_is_dropped_leaves_no_stale_pose() {
    let (mut crowd, visible, mut view) = kept_walkers();
    let plan = crowd.span().plan(crowd.now(), &visible, &mut view.0).unwrap();
    let floats = plan.palette_len();
    plan.jobs(view.1.at_least(floats)).unwrap().skip(1).for_each(|job| job.run(&mut Scratch::new()));
    assert_eq!(stale_after_a_turn(&mut crowd, &visible, &mut view), 0);
}

#[test]
fn a_palette_too_large_for_half_precision_is_refused_and_one_that_fits_is_not() {
    // The root of `Long` slides from 20 to 22 units, times the scale.
    let settings = throng_baker::ModelFileSettings::new().scale(3200.0);
    let baker = throng_baker::Baker::new().input_files("", [("stick.glb", stick())]).model_file("stick.glb", settings);
    let bank = Bank::from_bytes(baker.root_motion(false).bake().unwrap().bytes()).unwrap();
    let mut solo = Solo::new(&bank, bank.rig("stick.glb").unwrap());
    solo.plain().play(bank.clip("Long").unwrap()).unwrap();
    solo.step(ms(1900));
    let (span, visible) = (solo.crowd.span(), [Visible::new(solo.actor, Transform::IDENTITY)]);
    for backend in backends() {
        let mut view = View::new(backend, &[Tier::FULL], Precision::Half);
        assert_near(view.draw(span, at(0), &visible)[&(solo.actor, 0)].1[0].translation().x, 64_000.0, 32.0);
        let error = span.plan(at(1900), &visible, &mut view.0).unwrap_err();
        assert!(error.to_string().contains("Body") && error.to_string().contains("single precision"), "{error}");
    }
}
