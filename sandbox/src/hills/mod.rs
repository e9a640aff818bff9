//! Hilly ground, and a soldier whose graph takes him over it by root motion with his feet planted.

use crate::army::marcher;
use crate::film::{COLOURS, pose_and_photograph};
use crate::picture::{Camera, Image, View};
use throng::correction::Ground;
use throng::ultraviolet::Vec3;
use throng::{Frame, Result, Span, Time, Transform, Visible};
use throng_baker::{BakeError, Baked, Baker, ModelFileSettings, RigType};

/// The joints that [`sole_gap`] is for.
pub const FEET: [&str; 2] = ["foot_L", "foot_R"];

/// Bakes the rig `marcher.glb` and the graph `marcher`, whose one parameter is `Speed`, in metres a second.
///
/// # Errors
/// If the baker refuses the files, which would be a bug.
pub fn bake() -> std::result::Result<Baked, BakeError> {
    let graph = include_bytes!("marcher.animgraph.json").to_vec();
    let files = [("marcher.glb", marcher::model()), ("marcher.animgraph.json", graph)];
    Baker::new()
        .input_files("hills", files)
        .model_file("*", ModelFileSettings::new().rig_type(RigType::Humanoid))
        .bake()
}

/// The ground's height, in metres. Its slopes reach about 26 degrees.
pub fn height(x: f32, z: f32) -> f32 {
    let wave = |across: f32, along: f32| libm::sinf(across * x + along * z);
    4.0 + 1.1 * wave(0.27, 0.05) + 2.0 * wave(0.02, -0.09) + 0.25 * wave(0.5, -0.3)
}

/// The ground under a place.
pub fn ground(Vec3 { x, z, .. }: Vec3) -> Ground {
    let fall = |dx: f32, dz: f32| height(x - dx, z - dz) - height(x + dx, z + dz);
    Ground::new(height(x, z), [fall(0.05, 0.0), 0.1, fall(0.0, 0.05)])
}

/// A transform, raised or lowered to stand on the ground.
pub fn on_ground(transform: Transform) -> Transform {
    let Vec3 { x, y, z } = transform.translation();
    Transform::from_translation([0.0, height(x, z) - y, 0.0]) * transform
}

/// How far the lower end of a foot's sole is above a floor. It is negative if that is buried.
pub fn sole_gap(foot: Transform, floor: fn(f32, f32) -> f32) -> f32 {
    let [heel, toe] = marcher::SOLE.map(|end| foot.transform_point(end)).map(|end| end.y - floor(end.x, end.z));
    heel.min(toe)
}

/// The crowd, over two close views of one of it, who stands at `near`: on the left as he is animated, and on the right on
/// the ground that `grounded` was told of.
///
/// # Errors
/// If the time is outside the span, or an actor is not of it.
pub fn picture(
    span: &Span,
    time: Time,
    crowd: &[Visible],
    (one, near): (Visible, Vec3),
    grounded: &mut Frame,
) -> Result<Image> {
    let shoot = |visible: &[Visible], frame: &mut Frame, camera: &Camera, size| {
        let view = View::with_hills(camera, size, 2, 1.8, height);
        pose_and_photograph(&view, (span, time), visible, frame, |actor| COLOURS[actor.index() % 2])
    };
    let wide = Camera { eye: [3.0, 10.0, 23.0], target: [-1.0, 5.6, -6.0], field_of_view: 21.0 };
    let [eye, target] = [[0.0, 1.1, 5.5], [0.0, 0.8, 0.0]].map(|offset| (near + Vec3::from(offset)).into());
    let (close, mut sheet) = (Camera { eye, target, field_of_view: 23.0 }, Image::blank([1204, 924]));
    sheet.inset(&shoot(crowd, grounded, &wide, [1204, 500])?, [0, 0]);
    sheet.inset(&shoot(&[one], &mut Frame::new(), &close, [600, 420])?, [0, 504]);
    sheet.inset(&shoot(&[one], grounded, &close, [600, 420])?, [604, 504]);
    Ok(sheet)
}
