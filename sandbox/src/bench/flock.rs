//! The benchmark's crowd: plain actors of one rig, each with random clips, phases and weights.

use super::time;
use rayon::prelude::*;
use std::error::Error;
use std::time::Duration;
use throng::{
    ActorId, Bank, ClipId, Crowd, Events, Frame, MeshId, Palettes, Playback, Precision, Result, Transform, Visible,
};
use throng_formats::bank::{BankData, Run};
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// One frame at 60 Hz.
pub const FRAME: Duration = Duration::from_micros(16_667);
/// Actors are spawned so many to a turn, which keeps the queue of commands as short as a game's.
const SPAWNED_AT_ONCE: usize = 256;

/// What a benchmark animates.
#[derive(Clone, Debug)]
pub struct Subject {
    /// Where it is from.
    pub bank: Bank,
    /// The mesh with the largest palette, of the rig with the most joints that has a clip.
    pub mesh: MeshId,
    /// The matrices in that palette.
    pub joints: usize,
    /// The rig's ordinary clips.
    pub clips: Vec<ClipId>,
}

impl Subject {
    /// The largest rig of a bank, unless it has no clips.
    pub fn largest(bank: &Bank) -> Option<Self> {
        let ordinary = || bank.clips().filter(|clip| !clip.is_additive());
        let rig =
            ordinary().map(|clip| clip.rig()).min_by_key(|rig| std::cmp::Reverse(rig.skeleton().joints().len()))?;
        let mesh = rig.meshes().min_by_key(|mesh| std::cmp::Reverse(mesh.joints().len())).unwrap_or(rig.skeleton());
        let clips = ordinary().filter(|clip| clip.rig().id() == rig.id()).map(|clip| clip.id()).collect();
        Some(Self { bank: bank.clone(), mesh: mesh.id(), joints: mesh.joints().len(), clips })
    }

    /// The same, from a copy of the bank in which that mesh's joints are shuffled, as an exporter's order may be.
    ///
    /// # Errors
    /// If `bytes` are not a bank with a clip.
    pub fn largest_shuffled(bytes: &[u8]) -> Result<Self, Box<dyn Error + Send + Sync>> {
        let mesh = Self::largest(&Bank::from_bytes(bytes)?).ok_or("the bank has no clips")?.mesh.index();
        let mut tables = BankData::copy(bytes)?.tables().to_buf();
        let mut skin = tables.skins[tables.meshes[mesh].skin as usize];
        let mut joints = skin.joints.of(&tables.skin_joints).to_vec();
        joints.sort_by_key(|joint| xxh3_64_with_seed(&joint.joint.to_le_bytes(), 1));
        skin.joints = Run::append(&mut tables.skin_joints, joints);
        tables.meshes[mesh].skin = Run::append(&mut tables.skins, [skin]).start;
        Ok(Self::largest(&Bank::from_bytes(&tables.to_bytes())?).ok_or("the bank has no clips")?)
    }

    /// One layer of one actor. It depends on nothing else, so another runtime can be given the same.
    pub fn layer(&self, actor: usize, layer: usize) -> LayerSetup {
        let bits = xxh3_64_with_seed(&(actor as u64).to_le_bytes(), layer as u64);
        let fraction = |shift: u32| (bits >> shift & 0xF_FFFF) as f32 / (1 << 20) as f32;
        LayerSetup {
            clip: (bits >> 40) as usize % self.clips.len(),
            phase: fraction(0),
            weight: 0.25 + 0.75 * fraction(20),
        }
    }
}

/// How a layer starts.
#[derive(Clone, Copy, Debug)]
pub struct LayerSetup {
    /// A place in the subject's clips.
    pub clip: usize,
    /// From 0 to 1.
    pub phase: f32,
    /// Not normalised.
    pub weight: f32,
}

/// A crowd, with all that it needs to be drawn but the frame.
pub struct Flock {
    /// Its actors.
    pub crowd: Crowd,
    /// All of them, in order.
    pub visible: Vec<Visible>,
    /// The output of the last frame.
    pub palettes: Palettes,
    /// The floats that the last frame wrote, or would hold as many bytes as its halves.
    written: usize,
    events: Events,
}

impl Flock {
    /// So many actors, each looping so many layers.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn new(subject: &Subject, actors: usize, layers: usize) -> Result<Self> {
        let (mut crowd, mut ids, mut events) =
            (Crowd::new(subject.bank.clone()), Vec::with_capacity(actors), Events::new());
        for index in 0..actors {
            let actor = crowd.spawn(subject.mesh)?;
            for LayerSetup { clip, phase, weight } in (0..layers).map(|layer| subject.layer(index, layer)) {
                let clip = subject.bank.clip_info(subject.clips[clip])?;
                let playback =
                    Playback::new(clip.id()).looping().overlapping().starting_at(clip.duration().mul_f32(phase));
                crowd.plain(actor)?.blend(playback.weight(weight), Duration::ZERO)?;
            }
            ids.push(actor);
            if (index + 1) % SPAWNED_AT_ONCE == 0 || index + 1 == actors {
                crowd.advance(Duration::ZERO, &mut events)?;
            }
        }
        Ok(Self::of(crowd, &ids))
    }

    /// Any crowd, with these of its actors drawn, in ranks.
    pub fn of(crowd: Crowd, actors: &[ActorId]) -> Self {
        let place = |index: usize| Transform::from_translation([(index % 1000) as f32, 0.0, (index / 1000) as f32]);
        let visible = actors.iter().enumerate().map(|(index, &actor)| Visible::new(actor, place(index))).collect();
        Self { crowd, visible, palettes: Palettes::new(), written: 0, events: Events::new() }
    }

    /// Times one frame: `advance`, `plan` and `evaluate`, on the current rayon pool.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn frame(&mut self, frame: &mut Frame) -> Result<Duration> {
        let (done, duration) = time(|| {
            self.crowd.advance(FRAME, &mut self.events)?;
            self.draw(frame)
        });
        done.map(|()| duration)
    }

    /// Plans and evaluates the present time.
    ///
    /// # Errors
    /// If the crowd refuses a call.
    pub fn draw(&mut self, frame: &mut Frame) -> Result<()> {
        let is_half = frame.precision() == Precision::Half;
        let plan = self.crowd.span().plan(self.crowd.now(), &self.visible, frame)?;
        let numbers = plan.palette_len();
        self.written = numbers >> usize::from(is_half);
        if is_half {
            plan.evaluate(self.palettes.at_least_halves(numbers))
        } else {
            plan.evaluate(self.palettes.at_least(numbers))
        }
        .map(drop)
    }

    /// Times only writing as much as the last frame did, shared among the current pool's threads.
    pub fn floor(&mut self, frame: &Frame) -> Duration {
        const LINE: usize = 16;
        let (total, threads) = (self.written, rayon::current_num_threads());
        let output = &mut self.palettes.at_least(total)[..total];
        let part = total.div_ceil(threads).next_multiple_of(LINE).max(LINE);
        time(|| output.par_chunks_mut(part).for_each(|part| frame.write_only(part, total))).1
    }
}
