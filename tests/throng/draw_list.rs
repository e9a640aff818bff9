//! The one call from actors and cameras to batches.

use crate::detail::{View, fighting};
use crate::fixtures::*;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use throng::ultraviolet::{Mat4, Vec3, projection};
use throng::*;

const HEIGHT: f32 = 1000.0;

/// At the origin, looking down −Z with a right angle between top and bottom, so a length of 1 at a depth of 1 is 500 pixels.
fn ahead() -> Camera {
    Camera::new(projection::perspective_wgpu_dx(std::f32::consts::FRAC_PI_2, 1.0, 0.1, 5000.0), HEIGHT)
}

fn everywhere() -> Camera {
    ahead().without_culling()
}

fn archers(places: &[[f32; 3]]) -> (Crowd, Vec<Visible>) {
    let mut crowd = Crowd::new(ARMY.clone());
    let mut spawn = |&place| {
        Visible::new(crowd.spawn(ARMY.unit("units/archer").unwrap()).unwrap(), Transform::from_translation(place))
    };
    let visible = places.iter().map(&mut spawn).collect();
    crowd.advance(ms(200), &mut Events::new()).unwrap();
    (crowd, visible)
}

/// The places in the game's list of those that a camera draws.
fn seen(list: DrawList, camera: usize) -> Vec<u32> {
    let instances = list.batches(camera).iter().flat_map(|batch| &list.instances()[batch.instances.clone()]);
    Vec::from_iter(std::collections::BTreeSet::from_iter(instances.map(|instance| instance.place)))
}

fn palette(floats: &[f32], row: u32, draw: &Draw) -> Vec<f32> {
    assert_eq!(row == DrawInstance::RIGID, draw.palette().is_none());
    draw.palette().map_or(Vec::new(), |own| floats[4 * row as usize..][..own.len()].to_vec())
}

#[test]
fn a_margin_keeps_those_that_are_just_out_of_view() -> Result<()> {
    // These are about 7 and 21 from the view's right side.
    let (crowd, visible) = archers(&[[20.0, 0.0, -10.0], [40.0, 0.0, -10.0]]);
    let (cameras, mut frame) = ([0.0, 8.0, 22.0].map(|margin| ahead().with_margin(margin)), Frame::new());
    let list = crowd.span().draw(crowd.now(), &visible, &cameras, &mut frame)?;
    assert_eq!([0, 1, 2].map(|camera| seen(list, camera)), [vec![], vec![0], vec![0, 1]]);
    Ok(())
}

#[test]
fn a_shadow_map_calls_for_a_coarser_tier_and_the_same_levels() -> Result<()> {
    // He is about 50 pixels across.
    let ((crowd, visible), mut frame) = (archers(&[[0.0, 0.0, -25.0]]), Frame::new());
    frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60).below_pixels(20.0)])?;
    let [plain, shadow] = [ahead(), ahead().for_shadows()].map(|camera| {
        let list = crowd.span().draw(crowd.now(), &visible, &[camera], &mut frame).unwrap();
        (list.shown()[0].tier(), list.batches(0).to_vec())
    });
    assert_eq!((plain.0, shadow.0, plain.1), (0, 1, shadow.1));
    Ok(())
}

#[test]
fn each_camera_draws_what_is_in_its_view_in_any_convention_of_depth() -> Result<()> {
    let places = [[0.0, 0.0, -20.0], [0.0, 0.0, 20.0], [30.0, 0.0, -20.0], [20.1, 0.0, -20.0], [0.0, 0.0, -6000.0]];
    let ((crowd, visible), angle) = (archers(&places), std::f32::consts::FRAC_PI_2);
    let from_above = Mat4::look_at(Vec3::new(0.0, 50.0, 0.0), Vec3::zero(), Vec3::unit_z());
    let matrices = [
        projection::perspective_wgpu_dx(angle, 1.0, 0.1, 5000.0),
        projection::perspective_gl(angle, 1.0, 0.1, 5000.0),
        projection::perspective_reversed_infinite_z_wgpu_dx_gl(angle, 1.0, 0.1),
        projection::orthographic_wgpu_dx(-10.0, 10.0, -30.0, 30.0, 1.0, 100.0) * from_above,
    ];
    let mut frame = Frame::new();
    let list =
        crowd.span().draw(crowd.now(), &visible, &matrices.map(|matrix| Camera::new(matrix, HEIGHT)), &mut frame)?;
    assert_eq!([0, 1, 2, 3, 4].map(|camera| seen(list, camera)), [&[0, 3][..], &[0, 3], &[0, 3, 4], &[0, 1], &[]]);
    assert_eq!(list.shown().len(), 4);
    Ok(())
}

#[test]
fn tiers_and_levels_follow_the_size_on_screen() -> Result<()> {
    let depths = [4.0, 60.0, 2000.0];
    let ((mut crowd, mut visible), mut frame) = (archers(&depths.map(|depth| [0.0, 0.0, -depth])), Frame::new());
    frame.set_tiers(&[
        Tier::FULL,
        Tier::FULL.snapped(60).below_pixels(100.0),
        Tier::FULL.every(4).below_pixels(5.0),
    ])?;
    let bounds = crowd.span().bounds(visible[0].actor())?;
    let radius = (bounds.max() - bounds.min()).mag() / 2.0;
    let list = crowd.span().draw(
        crowd.now(),
        &visible,
        &[ahead(), ahead().at_level(1), ahead().error_within(0.0)],
        &mut frame,
    )?;
    let tiers = |list: DrawList| Vec::from_iter(list.shown().iter().map(Visible::tier));
    assert_eq!(tiers(list), [0, 1, 2]);
    for batch in list.batches(0) {
        for instance in &list.instances()[batch.instances.clone()] {
            let pixel = (depths[instance.place as usize] - radius) / 500.0;
            assert_eq!(batch.level, ARMY.mesh_info(batch.mesh)?.level_within(pixel).index());
        }
    }
    let coarsest = |camera| list.batches(camera).iter().map(|batch| batch.level).max();
    assert!(coarsest(0) > Some(1) && coarsest(1) == Some(1) && coarsest(2) < coarsest(0));

    // A box swells in a fade, which must not change the tier. The game's own choice is the finest that an actor gets.
    visible[0] = visible[0].in_tier(1);
    frame.set_tiers(&[Tier::FULL, Tier::FULL.below_pixels(1100.0 * radius / (depths[1] - radius))])?;
    crowd.unit(visible[1].actor())?.walk(2.0)?;
    crowd.advance(ms(50), &mut Events::new())?;
    let swollen = crowd.span().bounds(visible[1].actor())?;
    assert!((swollen.max() - swollen.min()).mag() > 2.4 * radius);
    assert_eq!(tiers(crowd.span().draw(crowd.now(), &visible, &[ahead()], &mut frame)?), [1, 1, 1]);
    Ok(())
}

#[test]
fn a_bad_entry_is_skipped_and_a_bad_camera_is_refused() -> Result<()> {
    let ((mut crowd, mut visible), mut frame) = (archers(&[[0.0, 0.0, -9.0]; 4]), Frame::new());
    crowd.despawn(visible[1].actor())?;
    (0..2).try_for_each(|_| crowd.advance(ms(200), &mut Events::new()))?;
    visible[2] = Visible::new(visible[2].actor(), Transform::from_translation([f32::NAN; 3]));
    // One that is still to appear is no fault.
    visible.push(Visible::new(crowd.spawn(ARMY.unit("units/rider")?)?, Transform::IDENTITY));
    let (span, time) = (crowd.span(), crowd.now());
    let list = span.draw(time, &visible, &[ahead()], &mut frame)?;
    assert_eq!((list.skipped(), seen(list, 0)), (&[1, 2][..], vec![0, 3]));

    let faults = [
        (vec![ahead(), Camera::new(Mat4::identity() * f32::NAN, HEIGHT)], "camera 1: its matrix"),
        (vec![Camera::new(Mat4::identity(), 0.0)], "its height"),
        (vec![ahead().error_within(-1.0)], "its error"),
        (vec![ahead(); 9], "9 cameras"),
    ];
    for (cameras, words) in faults {
        let error = span.draw(time, &visible, &cameras, &mut frame).unwrap_err().to_string();
        assert!(error.contains(words) && frame.draw_list().batches(0).is_empty(), "{error}");
    }
    let error = span.draw_with(time, &visible, &[ahead()], DrawOptions::new().user_data(&[[0; 2]]), &mut frame);
    assert!(error.unwrap_err().to_string().contains("user data for 1 actors"));
    Ok(())
}

#[test]
fn an_attached_actor_is_culled_and_drawn_where_its_carrier_is() -> Result<()> {
    let ((mut crowd, visible), mut frame) = (archers(&[[0.0, 0.0, -9.0], [0.0, 0.0, 900.0]]), Frame::new());
    crowd.actor(visible[1].actor())?.attach(visible[0].actor(), Socket::ORIGIN)?;
    crowd.advance(ms(200), &mut Events::new())?;
    let list = crowd.span().draw(crowd.now(), &visible, &[ahead()], &mut frame)?;
    assert_eq!(seen(list, 0), [0, 1]);
    assert!(list.instances().iter().all(|instance| (instance.world.translation().z + 9.0).abs() < 2.0));
    Ok(())
}

#[test]
fn an_actor_that_is_listed_twice_is_drawn_twice_and_neither_copy_moves_from_the_other() -> Result<()> {
    let ((crowd, visible), mut frame) = (archers(&[[0.0, 0.0, -9.0]]), Frame::new());
    let twice = [visible[0], Visible::new(visible[0].actor(), Transform::from_translation([3.0, 0.0, -9.0]))];
    for actors in [&twice[..1], &twice, &twice, &twice[..1]] {
        let list = crowd.span().draw(crowd.now(), actors, &[ahead()], &mut frame)?;
        assert_eq!(seen(list, 0).len(), actors.len());
        assert!(list.instances().iter().all(|instance| instance.world == instance.previous_world));
    }
    Ok(())
}

#[test]
fn a_budget_only_coarsens_and_no_significance_fails_the_frame() -> Result<()> {
    let ((crowd, mut visible), mut frame) = (archers(&[[0.0, 0.0, -9.0]; 3]), Frame::new());
    frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60)])?;
    (visible[0], visible[1]) = (visible[0].in_tier(1), visible[1].significance(f32::NAN));
    for (budget, expected) in [(f64::INFINITY, [1, 0, 0]), (0.0, [1, 1, 1])] {
        let list =
            crowd.span().draw_with(crowd.now(), &visible, &[ahead()], DrawOptions::new().budget(budget), &mut frame)?;
        assert!(list.shown().iter().map(Visible::tier).eq(expected));
    }
    Ok(())
}

#[test]
fn an_id_that_a_rollback_gives_to_another_unit_has_that_ones_size() -> Result<()> {
    let (mut frame, mut tiers) = (Frame::new(), Vec::new());
    for unit in ["units/rider", "units/archer", "units/rider"] {
        let mut solo = Solo::new(&ARMY, ARMY.unit(unit)?);
        solo.step(ms(200));
        let bounds = solo.crowd.span().bounds(solo.actor)?;
        if tiers.is_empty() {
            // Just under the rider's own size, in a camera in which a unit of length is a pixel.
            frame.set_tiers(&[Tier::FULL, Tier::FULL.below_pixels(0.95 * (bounds.max() - bounds.min()).mag())])?;
        }
        let (visible, camera) = ([Visible::new(solo.actor, Transform::IDENTITY)], Camera::new(Mat4::identity(), 2.0));
        tiers.push(solo.crowd.span().draw(solo.crowd.now(), &visible, &[camera], &mut frame)?.shown()[0].tier());
    }
    assert_eq!(tiers, [0, 1, 0]);
    Ok(())
}

#[test]
fn uploads_are_bytes_in_either_precision_and_the_same_settings_lose_nothing() -> Result<()> {
    let ((crowd, visible), mut frame) = (archers(&[[0.0, 0.0, -9.0]]), Frame::new());
    for precision in [Precision::Single, Precision::Half] {
        let mut sizes = Vec::new();
        for _ in 0..2 {
            frame.set_precision(precision);
            frame.set_tiers(&[Tier::FULL.snapped(60)])?;
            let list = crowd.span().draw(crowd.now(), &visible, &[ahead()], &mut frame)?;
            sizes.push(list.uploads().map(|(_, bytes)| bytes.len()).sum::<usize>());
        }
        assert!((frame.table_bytes() / 2..frame.table_bytes()).contains(&sizes[0]) && sizes[1] == 0, "{sizes:?}");
    }
    crowd.span().plan(crowd.now(), &visible, &mut frame)?.evaluate(&mut Palettes::new())?;
    assert!(frame.draw_list().uploads().next().is_none() && frame.draw_list().draws().is_empty());
    Ok(())
}

#[test]
fn a_host_that_is_out_of_view_is_drawn_with_what_it_carries() -> Result<()> {
    let ((mut crowd, visible), mut frame) = (archers(&[[0.0, 0.0, 30.0]; 2]), Frame::new());
    let far_ahead = Socket::ORIGIN.offset(Transform::from_translation([0.0, 0.0, -50.0]));
    crowd.actor(visible[1].actor())?.attach(visible[0].actor(), far_ahead)?;
    crowd.advance(ms(200), &mut Events::new())?;
    assert_eq!(seen(crowd.span().draw(crowd.now(), &visible[..1], &[ahead()], &mut frame)?, 0).len(), 0);
    assert_eq!(seen(crowd.span().draw(crowd.now(), &visible, &[ahead()], &mut frame)?, 0), [0, 1]);
    Ok(())
}

/// An engine with three threads, which counts its tasks.
struct Counting(AtomicUsize);

impl Workers for Counting {
    fn threads(&self) -> usize {
        3
    }

    fn run(&self, tasks: usize, task: &(dyn Fn() + Sync)) {
        self.0.fetch_add(tasks, Ordering::Relaxed);
        std::thread::scope(|scope| (0..tasks).for_each(|_| _ = scope.spawn(task)));
    }
}

#[test]
fn an_engines_threads_make_the_same_list() -> Result<()> {
    let (battle, visible) = fighting(2500);
    let (workers, mut frames) = (Arc::new(Counting(0.into())), [Frame::new(), Frame::new()]);
    frames[1].set_workers(Some(workers.clone()));
    for frame in &mut frames {
        frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60).below_pixels(30.0)])?;
        for time in [battle.crowd().span().start(), battle.crowd().now()] {
            battle.crowd().span().draw(time, &visible, &[ahead(), everywhere()], frame)?;
        }
    }
    let [own, spread] = frames.each_ref().map(Frame::draw_list);
    assert!(own.instances() == spread.instances() && own.palettes()[..] == spread.palettes()[..]);
    assert!(own.batches(1) == spread.batches(1) && own.instances().len() > 2500);
    assert!(workers.0.load(Ordering::Relaxed) > 10);
    Ok(())
}

/// The GPU's copy of the palettes gets only what is said to be written. Actors come and go, and change their tiers.
#[test]
fn instances_have_their_poses_of_this_frame_and_the_last() -> Result<()> {
    let ((mut battle, mut all), mut dice) = (fighting(60), Dice(5));
    let (mut frame, mut exact, mut on_gpu) =
        (Frame::new(), View::new(Backend::best(), &[Tier::FULL; 3], Precision::Single), Vec::new());
    frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60), Tier::FULL.every(3)])?;
    let (mut last, mut moved) = (BTreeMap::new(), 0);
    for number in 0..120 {
        if number % 4 == 0 {
            battle.play_turn().unwrap();
        }
        // Now and then time steps back, as it does for a rollback.
        let passed = if number % 20 == 7 { 0 } else { number % 4 * 50 };
        let (span, time) = (battle.crowd().span(), battle.crowd().span().start() + ms(passed));
        battle.list_visible(time, &mut all);
        all.truncate(60);
        all.retain(|_| dice.below(10) > 0);
        all.iter_mut().for_each(|seen| *seen = seen.in_tier(((seen.actor().index() + number as usize / 9) % 3) as u8));
        let words = Vec::from_iter(all.iter().map(|seen| [seen.actor().index() as u32, seen.tier().into()]));
        let list = span.draw_with(time, &all, &[everywhere()], DrawOptions::new().user_data(&words), &mut frame)?;
        on_gpu.resize(list.palettes().len(), f32::NAN);
        for (offset, bytes) in list.uploads() {
            bytemuck::cast_slice_mut(&mut on_gpu)[offset..][..bytes.len()].copy_from_slice(bytes);
        }

        let (expected, mut present, mut next) = (exact.draw(span, time, &all), BTreeMap::new(), 0);
        for batch in list.batches(0).iter().filter(|batch| batch.part == 0) {
            assert_eq!(std::mem::replace(&mut next, batch.instances.end), batch.instances.start);
            for instance in &list.instances()[batch.instances.clone()] {
                let draw = &list.draws()[instance.draw as usize];
                assert_eq!((draw.mesh(), draw.appearance()), (Some(batch.mesh), batch.appearance));
                assert!(
                    instance.actor == draw.actor().to_bits() && all[instance.place as usize].actor() == draw.actor()
                );
                assert_eq!(instance.user_data, words[instance.place as usize]);
                let own = (instance.world, palette(&on_gpu, instance.palette, draw));
                if instance.user_data[1] == 0 {
                    let (exact_draw, matrices) = &expected[&(draw.actor(), draw.model())];
                    let [found, exact] = [(own.0, &own.1[..]), (*exact_draw.world(), bytemuck::cast_slice(matrices))]
                        .map(|(world, floats)| [&world.to_array(), floats].concat());
                    let is_near = found.iter().zip(&exact).all(|(a, b)| (a - b).abs() < 1e-4);
                    assert!(found.len() == exact.len() && is_near, "in frame {number}: {found:?} for {exact:?}");
                }
                let previous = (instance.previous_world, palette(&on_gpu, instance.previous_palette, draw));
                let candidates: &[_] = last.get(&(draw.actor(), batch.mesh)).map_or(&[], Vec::as_slice);
                // The same mesh may have moved to another socket, as an arrow does, and is then another model.
                assert!(
                    candidates.contains(&previous) || previous == own && (candidates.is_empty() || draw.model() > 0)
                );
                moved += usize::from(previous != own);
                present.entry((draw.actor(), batch.mesh)).or_insert_with(Vec::new).push(own);
            }
        }
        assert!(next == list.instances().len() && next == list.draws().iter().filter_map(Draw::mesh).count());
        assert!(list.batches(0).len() * 3 < next);
        last = present;
    }
    assert!(moved > 5000, "{moved}");
    Ok(())
}

#[test]
fn a_steady_draw_list_allocates_nothing() -> Result<()> {
    let places = Vec::from_iter((0..300).map(|rank| [0.0, 0.0, -3.0 - rank as f32]));
    let ((mut crowd, visible), mut frame, mut events) = (archers(&places), Frame::new(), Events::new());
    frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60).below_pixels(50.0)])?;
    frame.set_workers(Some(Arc::new(Alone)));
    visible.iter().try_for_each(|seen| crowd.unit(seen.actor())?.walk(1.5).map(drop))?;
    for number in 0..400 {
        crowd.advance(ms(16), &mut events)?;
        let count =
            crate::counting::allocations(|| _ = crowd.span().draw(crowd.now(), &visible, &[ahead()], &mut frame));
        assert!((count == 0 || number < 100) && frame.draw_list().shown().len() == 300, "{count} in frame {number}");
    }
    Ok(())
}

/// Keeps the work on the thread whose allocations are counted.
struct Alone;

impl Workers for Alone {
    fn threads(&self) -> usize {
        1
    }

    fn run(&self, _: usize, task: &(dyn Fn() + Sync)) {
        task();
    }
}
