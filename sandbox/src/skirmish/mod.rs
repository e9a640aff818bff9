//! The art of the skirmish example: two banks that are baked apart, and the picture.

mod banner;
mod infantry;
mod storyboard;
mod tank;

pub use infantry::{MOUNTING_SPOT, WALKING_SPEED};
pub use storyboard::Storyboard;

use crate::army::human::actions::CUT;
use throng_baker::{
    BakeError, Baked, Baker, ClipSettings, MarkerKind, ModelFileSettings, Position, Reference, RigChoice,
};

/// Bakes the game's own bank.
///
/// | What | Names |
/// |---|---|
/// | units | `units/infantryman`, with the variants `sword`, `axe`, `spear` and `unarmed`; `units/horse`; `gaia/palisade` |
/// | a graph | `infantry`, with the parameters `Speed` and `Fighting`, and the clip node `Swing` |
/// | clips beside the graph's | `Flinch`, which is additive; `Mount` and `Ride` |
/// | meshes | `helmet.glb#helmet`, `stars.glb#stars` and the skinned `infantryman.glb#cape` |
///
/// # Errors
/// If the baker refuses the files, which would be a bug.
pub fn bake_game() -> Result<Baked, BakeError> {
    let on_the_spot = || ClipSettings::new().root_travel(false).root_turn(false);
    let graph = include_bytes!("infantry.animgraph.json").to_vec();
    Baker::new()
        .input_files("skirmish", infantry::files().0)
        .input_files("graph", [("infantry.animgraph.json", graph)])
        .unit("units/infantryman")
        .unit("units/horse")
        .unit("gaia/palisade")
        .actor_file("props/cape.xml")
        .actor_file("props/stars.xml")
        .clip("Cut", ClipSettings::new().marker(MarkerKind::Event, Position::Phase(CUT.event)))
        .clip("Flinch", on_the_spot().loops(false).additive(Reference::FirstFrame))
        .clip("Mount", on_the_spot().loops(false))
        .bake()
}

/// Bakes an expansion, with none of the game's sources.
///
/// | What | Names |
/// |---|---|
/// | rigs | `tank.glb`, of rigid nodes: `turret_front`, `barrel_front`, `muzzle_front`, and the same for `rear`; `banner.glb` |
/// | clips | `Flutter`, which animates the banner's morph targets `ripple` and `billow`; `Hoist`, for the infantryman |
/// | meshes | `flash.glb#flash`; `tracer.glb#tracer`, which is 1 m long |
///
/// # Errors
/// If the baker refuses the files, which would be a bug.
pub fn bake_expansion() -> Result<Baked, BakeError> {
    let files = [
        ("tank.glb", tank::tank()),
        ("flash.glb", tank::flash()),
        ("tracer.glb", tank::tracer()),
        ("banner.glb", banner::banner()),
        ("hoist.glb", banner::hoist()),
    ];
    Baker::new()
        .input_files("expansion", files.map(|(name, document)| (name, document.to_glb())))
        // Its character is in the other bank, where the join will find him by his skeleton.
        .model_file("hoist.glb", ModelFileSettings::new().rig(RigChoice::Own))
        .bake()
}

#[cfg(test)]
mod tests {
    #[test]
    fn both_banks_bake_without_a_warning() {
        assert_eq!(super::bake_game().unwrap().warnings(), []);
        assert_eq!(super::bake_expansion().unwrap().warnings(), []);
    }
}
