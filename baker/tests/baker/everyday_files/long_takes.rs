//! Takes that are too long for the baker to keep all their samples.

use crate::decoder::Decoder;
use crate::model_file::read;
use throng_baker::Baker;

/// 400 joints in 3,000 frames, of which two joints move. The root spins, so its keys change sign again and again.
fn capture() -> String {
    let still: String = (0..398).map(|joint| format!("JOINT s{joint} {{ OFFSET 0 0.1 0 }}\n")).collect();
    let row = |frame: i32| format!("{} {}\n", frame * 3 % 360, 60.0 * (f64::from(frame) / 9.0).sin());
    format!(
        "HIERARCHY ROOT hips {{ OFFSET 0 0 0 CHANNELS 1 Yrotation\n{still}JOINT arm {{ OFFSET 0 1 1 CHANNELS 1 Xrotation }} }}\n\
         MOTION Frames: 3000 Frame Time: 0.04\n{}",
        String::from_iter((0..3000).map(row))
    )
}

#[test]
fn a_long_take_keeps_to_its_error_bound_and_its_box_to_the_end() {
    let bank = Decoder::bake(Baker::new().input_files("", [("a.bvh", capture())]).root_motion(false));
    let scene = read("a.bvh", capture()).unwrap();
    bank.assert_follows(&scene, &scene.takes[0], 211);
    bank.assert_bounds_hold(bank.clip("#0"), 211);
}
