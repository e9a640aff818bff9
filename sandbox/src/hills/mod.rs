//! Hilly ground, and a soldier whose graph takes him over it by root motion with his feet planted.

use crate::army::marcher;
use crate::film::photograph;
use crate::picture::{Camera, Image, Stage};
use throng::correction::Ground;
use throng::ultraviolet::Vec3;
use throng::{Frame, Palettes, Result, Span, Time, Transform, Visible};
use throng_baker::{BakeError, Baked, Baker};

/// The joints that [`sole_gap`] is for.
pub const FEET: [&str; 2] = ["foot_L", "foot_R"];

/// Bakes the rig `marcher.glb` and the graph `marcher`, whose one parameter is `Speed`, in metres a second.
///
/// # Errors
/// If the baker refuses the files, which would be a bug.
pub fn bake() -> std::result::Result<Baked, BakeError> {
    let graph = include_bytes!("marcher.animgraph.json").to_vec();
    let files = [("marcher.glb", marcher::model()), ("marcher.animgraph.json", graph)];
    Baker::new().input_files("hills", files).set("rigType", "humanoid").bake()
}

/// The ground's height, in metres. Its slopes reach about 25 degrees.
pub fn height(x: f32, z: f32) -> f32 {
    let wave = |across: f32, along: f32| libm::sinf(across * x + along * z);
    3.0 + 1.4 * wave(0.17, 0.07) + 0.9 * wave(-0.06, 0.23) + 0.3 * wave(0.45, -0.3)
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

/// The crowd, over two close views of one actor: on the left as he is animated, and on the right on the ground that
/// `grounded` was told of.
///
/// # Errors
/// If the time is outside the span, or an actor is not of it.
pub fn picture(span: &Span, time: Time, visible: &[Visible], near: Vec3, grounded: &mut Frame) -> Result<Image> {
    let shoot = |frame: &mut Frame, camera: &Camera, size| {
        let (plan, mut palettes) = (span.plan(time, visible, frame)?, Palettes::new());
        let floats = plan.palette_len();
        let draws = plan.evaluate(palettes.at_least(floats))?;
        let team = |actor: throng::ActorId| [[52, 104, 214], [205, 50, 42]][actor.index() % 2];
        photograph(&Stage::with_hills(camera, size, 2, 1.8, height), span.bank(), draws, &palettes, team)
    };
    let looking = |from: [f32; 3], at: [f32; 3], field_of_view| {
        let [eye, target] = [from, at].map(|offset| (near + Vec3::from(offset)).into());
        Camera { eye, target, field_of_view }
    };
    let (wide, close) =
        (looking([2.0, 6.5, 17.0], [0.0, 0.6, -4.0], 24.0), looking([0.0, 1.5, 5.5], [0.0, 0.75, 0.0], 24.0));
    let mut sheet = Image::blank([1204, 924]);
    sheet.inset(&shoot(grounded, &wide, [1204, 500])?, [0, 0]);
    sheet.inset(&shoot(&mut Frame::new(), &close, [600, 420])?, [0, 504]);
    sheet.inset(&shoot(grounded, &close, [600, 420])?, [604, 504]);
    Ok(sheet)
}
