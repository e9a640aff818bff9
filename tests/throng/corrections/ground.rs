//! Foot grounding, and the exchange with the host.

use super::figure::*;
use super::solving::against_the_oracle;
use crate::fixtures::assert_near;
use glam::DVec3;
use throng::correction::*;
use throng::{ErrorKind, ms};

impl Troop {
    /// Probes at the present time, and answers each probe by its number.
    pub fn answer(&mut self, ground: impl Fn((usize, &Probe)) -> Ground) {
        let probes = self.crowd.span().ground_probes(self.crowd.now(), &self.visible(), &mut self.frame).unwrap();
        let ground: Vec<_> = probes.iter().enumerate().map(ground).collect();
        self.frame.set_ground(&ground).unwrap();
    }

    /// The heights of the first actor's feet and hips above where they are at rest.
    fn rises(&mut self) -> [f64; 3] {
        let pose = &self.drawn()[0];
        ["LeftFoot", "RightFoot", "Hips"].map(|name| pose.at(name).y - f64::from(JOINTS[place_of(name)].2[1]))
    }
}

fn footing(figure: &Figure) -> Footing {
    Footing::humanoid(&figure.bank, figure.rig).unwrap()
}

fn steps(heights: [f32; 2]) -> impl Fn((usize, &Probe)) -> Ground {
    move |(number, _)| Ground::new(heights[number % 2], [0.0, 1.0, 0.0])
}

#[track_caller]
fn assert_rises(troop: &mut Troop, expected: [f64; 3]) {
    troop.rises().into_iter().zip(expected).for_each(|(found, expected)| assert_near(found, expected, 1e-4));
}

#[test]
fn foot_grounding_agrees_with_the_oracle() {
    // Each actor stands on a slope of its own, which passes near its origin.
    let slope = |troop: &Troop, index: usize, place: DVec3| {
        let (up, origin) = (troop.figure.up, troop.worlds[index].translation);
        let normal = up + noise(300 + index).as_dvec3().reject_from(up) * 0.9;
        (place.dot(up) - (place - origin).dot(normal) + 0.2 * f64::from(noise(index).x), normal)
    };
    against_the_oracle(
        |troop, index, weight| {
            let footing =
                footing(troop.figure).max_step_up(0.2).max_step_down(0.3).max_foot_angle(30.0).foot_lift_height(0.3);
            troop.correct(index, footing, weight);
        },
        |troop| {
            let probes = troop
                .crowd
                .span()
                .ground_probes(troop.crowd.now(), &troop.visible(), &mut troop.frame)
                .unwrap()
                .to_vec();
            let ground = probes
                .iter()
                .map(|probe| slope(troop, probe.actor.index(), glam::Vec3::from(*probe.position.as_array()).into()));
            let ground: Vec<_> = ground.map(|(height, normal)| Ground::new(height as f32, point(normal))).collect();
            troop.frame.set_ground(&ground).unwrap();
        },
        |troop, index, pose, weight| {
            let (up, world) = (troop.figure.up, troop.worlds[index]);
            let feet = LEGS.map(|[.., foot]| {
                let (height, normal) = slope(troop, index, world.transform_point3(pose.at(foot)));
                let offset = (height - world.translation.dot(up)) / world.transform_vector3(up).length();
                (offset.clamp(-0.3, 0.2), world.inverse().transform_vector3(normal))
            });
            pose.ground(up, feet, [30.0, 0.3], weight);
        },
    );
}

#[test]
fn feet_and_hips_make_half_of_a_change_in_their_smoothing_times_at_any_frame_rate() {
    for step in [80, 10, 1] {
        let mut troop = Troop::one();
        troop.correct(0, footing(&Y_UP), 1.0);
        troop.advance(0);
        assert_rises(&mut troop, [0.0; 3]);
        troop.answer(steps([-0.2, 0.1]));
        assert_rises(&mut troop, [-0.2, 0.1, -0.2]);
        for _ in 0..80 / step {
            troop.advance(step);
            troop.answer(|_| Ground::NONE);
        }
        assert_rises(&mut troop, [-0.05, 0.025, -0.1]);
    }
}

#[test]
fn steps_are_limited_and_the_hips_can_be_left_alone() {
    let mut troop = Troop::one();
    let footing = footing(&Y_UP).foot_smoothing(ms(0)).hips_smoothing(ms(0));
    troop.correct(0, footing, 1.0);
    troop.advance(0);
    troop.answer(steps([-9.0, -0.1]));
    assert_rises(&mut troop, [-0.5, -0.1, -0.5]);
    troop.correct(0, footing.adjust_hips(false), 1.0);
    troop.advance(100);
    troop.answer(steps([-0.2, 9.0]));
    assert_rises(&mut troop, [0.0, 0.5, 0.0]);
}

#[test]
fn only_grounded_actors_are_probed_and_a_wrong_answer_is_refused() {
    let mut troop = Troop::moving(&Y_UP, 1300, throng::Backend::best());
    (0..1300).filter(|index| index % 13 != 0).for_each(|index| troop.correct(index, footing(&Y_UP), 1.0));
    troop.advance(100);
    let probes =
        troop.crowd.span().ground_probes(troop.crowd.now(), &troop.visible(), &mut troop.frame).unwrap().to_vec();
    assert_eq!(probes.len(), 2400);
    for (number, index) in [(0, 1), (1, 1), (2399, 1299)] {
        let under = troop.animated(index).at(LEGS[number % 2][2]).with_y(0.0);
        let expected = point(troop.worlds[index].transform_point3(under));
        assert!(
            probes[number].actor == troop.actors[index] && (probes[number].position - expected.into()).mag() < 1e-4
        );
    }
    let mut answers = vec![Ground::NONE; 2400];
    assert_eq!(troop.frame.set_ground(&answers[1..]).unwrap_err().kind(), ErrorKind::BadArgument);
    answers[7] = Ground::new(f32::NAN, [0.0, 1.0, 0.0]);
    assert!(troop.frame.set_ground(&answers).unwrap_err().to_string().contains("answer 7"));
}

#[test]
fn an_actor_in_a_dead_ones_place_does_not_stand_on_its_ground() {
    let mut troop = Troop::one();
    for _ in 0..2 {
        troop.correct(0, footing(&Y_UP), 1.0);
        troop.advance(1);
        assert_rises(&mut troop, [0.0; 3]);
        troop.answer(steps([0.2, 0.2]));
        assert_rises(&mut troop, [0.2, 0.2, 0.0]);
        troop.crowd.despawn(troop.actors[0]).unwrap();
        troop.advance(1);
        troop.actors[0] = troop.crowd.spawn(Y_UP.rig).unwrap();
        assert_eq!(troop.actors[0].index(), 0);
    }
}
