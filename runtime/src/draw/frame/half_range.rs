//! Refuses a frame whose palettes would not fit in half floats.
//!
//! What the baker measured of a rig shows that nearly every skin is far within the range. Only the actors that have any
//! other skin are posed to find out.

use super::hook::PoseHook;
use super::subject::Subject;
use super::{Frame, Visible};
use crate::core::model::Visibility;
use crate::core::state::memory;
use crate::{Bank, Error, Result, Span, Transform};
use throng_formats::bank::{Skin, Tables};

/// The largest half float.
const LARGEST: f32 = 65_504.0;
/// Additive clips and corrections can take a pose past its rig's reach, so only a skin this far within is trusted.
const SURELY_FITS: f32 = LARGEST / 16.0;

#[derive(Debug, Default)]
pub(super) struct HalfRange {
    /// The content hash of the bank that `doubtful` is of.
    bank: Option<u64>,
    /// The skins whose palettes might not fit, in order.
    pub doubtful: Vec<u32>,
}

memory!(HalfRange: doubtful);

/// No number in a skin's palette is larger than this, in any blend of its rig's ordinary clips.
fn bound(t: &Tables, skin: &Skin) -> f32 {
    let rig = &t.rigs[skin.rig as usize];
    let numbers = skin.joints.of(t.skin_joints).iter().flat_map(|joint| joint.inverse_bind);
    rig.reach + rig.stretch * 3f32.sqrt() * numbers.fold(0.0, |largest: f32, number| largest.max(number.abs()))
}

impl HalfRange {
    pub fn prepare(&mut self, bank: &Bank) {
        if self.bank.replace(bank.content_hash()) != Some(bank.content_hash()) {
            let t = bank.tables();
            self.doubtful.clear();
            self.doubtful.extend((0..).zip(t.skins).filter(|(_, skin)| bound(t, skin) > SURELY_FITS).map(|(at, _)| at));
        }
    }
}

impl Span {
    /// For a frame whose items have been listed, and whose range is [prepared](HalfRange::prepare).
    pub(super) fn check_half_range(&self, time: i64, visible: &[Visible], frame: &mut Frame) -> Result<()> {
        if frame.half_range.doubtful.is_empty() {
            return Ok(());
        }
        frame.reader();
        let kinds = self.kind_count();
        let Frame { items, half_range, scratch, host, backend, .. } = frame;
        let (t, gathered) = (self.bank.tables(), &mut scratch[0].gathered);
        for item in items.iter().filter(|item| item.treatment(kinds).poses()) {
            let Visible { actor, world, .. } = &visible[item.visible as usize];
            let (subject, mut visibility) =
                (Subject::new(self, time, *actor, world, item.source), Visibility::default());
            for (place, model) in subject.models.iter().enumerate() {
                let is_shown = visibility.shows(t, subject.layers, place, model, subject.own_time) && model.joints > 0;
                if !is_shown || half_range.doubtful.binary_search(&model.skin).is_err() {
                    continue;
                }
                let skin = t.skins[model.skin as usize].joints.of(t.skin_joints);
                let world = subject.world_of(place, host, (*backend, PoseHook(None)), &mut gathered.spare);
                gathered.posing.clear();
                subject.request(place, &world, skin.iter().map(|entry| entry.joint as u16), host, &mut gathered.posing);
                gathered.posing.run_joints(*backend, self, PoseHook(None));
                let palette = (0..)
                    .zip(skin)
                    .map(|(at, own)| Transform(*gathered.posing.batches.joint(at)) * Transform(own.inverse_bind));
                if let Some(number) = palette.flat_map(|matrix| matrix.0).find(|number| number.abs() > LARGEST) {
                    let mesh = t.name(t.meshes[model.mesh as usize].name);
                    return Err(Error::argument(format_args!(
                        "the palette of mesh `{mesh}` of {actor} has the number {number}, and half precision ends at \
                         {LARGEST}; draw it in single precision, or bake it with a smaller scale"
                    )));
                }
            }
        }
        Ok(())
    }
}
