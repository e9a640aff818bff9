//! The art of the squad example: a rifleman on the army's human rig, his rifle and a mounted gun, with their anim trees.
//!
//! The rifleman has clips for the leaves of `soldier.atr` that the example and the behaviour layer use. The others are
//! empty.

mod gear;
mod rifleman;

use crate::army::clip::{Clip, document};
use crate::army::human;
use crate::film;
use crate::gltf_writer::Document;
use crate::picture::{Camera, Image, View};
use throng::{Frame, Span, Visible};
use throng_baker::{BakeError, Baked, Baker, ClipSettings, MarkerKind, Position};

/// The text of `soldier.atr`.
pub const SOLDIER_TREE: &str = include_str!("soldier.atr");
/// The text of `turret.atr`.
pub const TURRET_TREE: &str = include_str!("turret.atr");
/// The rifle's mesh, which is gripped at its origin.
pub const RIFLE: &str = "rifle.glb#rifle";
/// How far in front of its gunner the mounted gun stands.
pub const GUN_AHEAD: f32 = 0.85;

/// A clip, and what its settings say.
struct Take {
    name: String,
    clip: Clip,
    settings: ClipSettings,
}

impl Take {
    /// It plays once, on the spot.
    fn new(name: &str, frames: usize, pose: impl Fn(f64) -> crate::army::rig::Pose) -> Self {
        let settings = ClipSettings::new().loops(false).root_travel(false).root_turn(false);
        Self { name: name.into(), clip: Clip::once(name, frames, pose), settings }
    }

    fn with(self, change: impl FnOnce(ClipSettings) -> ClipSettings) -> Self {
        Self { settings: change(self.settings), ..self }
    }

    fn looping(self) -> Self {
        self.with(|settings| settings.loops(true))
    }

    fn note(self, text: &str, at: f64) -> Self {
        self.with(|settings| settings.marker(MarkerKind::Note(text.into()), Position::Phase(at)))
    }
}

/// Bakes the trees `soldier` and `turret`, the rigs `rifleman.glb` and `gun.glb`, and the [`RIFLE`].
///
/// # Errors
/// If the baker refuses the files, which would be a bug.
pub fn bake() -> Result<Baked, BakeError> {
    let rifle = Document { meshes: vec![gear::rifle()], ..Document::default() }.to_glb();
    let files = [("soldier.atr", SOLDIER_TREE.into()), ("turret.atr", TURRET_TREE.into()), ("rifle.glb", rifle)];
    let mut baker = Baker::new().input_files("squad", files);
    for (file, rig, mesh, takes) in [
        ("rifleman.glb", &human::RIG, gear::uniform(), rifleman::takes()),
        ("gun.glb", &gear::GUN, gear::gun(), gear::gun_takes()),
    ] {
        let mut clips = Vec::new();
        for Take { name, clip, settings } in takes {
            baker = baker.clip(name, settings);
            clips.push(clip);
        }
        baker = baker.input_files("squad", [(file, document(rig, vec![mesh], &clips).to_glb())]);
    }
    baker.bake()
}

/// Draws actors as they are at the end of a span, on a field some ten metres wide around the origin.
///
/// # Errors
/// If an actor is not in the span.
pub fn photograph(span: &Span, visible: &[Visible]) -> throng::Result<Image> {
    let camera = Camera { eye: [4.5, 4.2, 13.0], target: [-0.2, 0.75, 0.6], field_of_view: 18.5 };
    let view = View::new(&camera, [1200, 460], 2, 1.8);
    film::pose_and_photograph(&view, (span, span.end()), visible, &mut Frame::new(), |_| [176, 150, 96])
}
