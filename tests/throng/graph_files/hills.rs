//! The soldier of the example `hills`.

use crate::fixtures::{Solo, assert_near};
use throng::{Bank, Frame, Transform, Visible, ms};
use throng_sandbox::hills::{self, FEET, sole_gap};

#[test]
fn a_marcher_covers_the_ground_at_his_speed_with_his_feet_on_the_hills() {
    let baked = hills::bake().unwrap();
    assert_eq!(baked.warnings(), []);
    let bank = Bank::from_bytes(baked.bytes()).unwrap();
    let (graph, rig) = (bank.graph_info(bank.graph("marcher").unwrap()).unwrap(), bank.rig("marcher.glb").unwrap());
    for speed in [1.2, 2.5, 3.7] {
        let (mut solo, mut frame) = (Solo::new(&bank, graph.id()), Frame::new());
        solo.crowd.graph(solo.actor).unwrap().set_float(graph.parameter("Speed").unwrap(), speed).unwrap();
        solo.step(ms(500));
        let (mut place, mut worst) = ([Transform::IDENTITY], [0.0f32; 2]);
        for _ in 0..100 {
            solo.step(ms(20));
            let (span, now) = (solo.crowd.span(), solo.crowd.now());
            span.apply_root_motion(&[solo.actor], &mut place).unwrap();
            let world = hills::on_ground(place[0]);
            let visible = [Visible::new(solo.actor, world)];
            let probes = span.ground_probes(now, &visible, &mut frame).unwrap();
            let ground = [0, 1].map(|side| hills::ground(probes[side].position));
            frame.set_ground(&ground).unwrap();
            let animated = span.socket(solo.actor, solo.name(FEET[0]), now).unwrap();
            let grounded =
                span.corrected_joints(now, &visible, &[bank.joint(rig, FEET[0]).unwrap()], &mut frame).unwrap()[0];
            if sole_gap(animated, |_, _| 0.0).abs() < 0.005 {
                worst =
                    [0, 1].map(|way| worst[way].max(sole_gap([world * animated, grounded][way], hills::height).abs()));
            }
        }
        assert_near(place[0].translation().z, f64::from(speed) * 2.0, 0.05);
        assert!(worst[0] > 0.05 && worst[1] < 0.025, "{speed}: {worst:?}");
    }
}
