//! What a scene on the GPU costs the CPU and the bus, beside the first release's instances for every frame.

use crate::{Banks, FRAME, Outcome, Size, nanoseconds_each, on_earlier, on_today, percentile};
use today::gpu::{Buffer, List, Scene};
use today::ultraviolet::{Mat4, Vec3, projection};
use today::{Bank, Camera, Transform, Visible};

const FRAMES_IN_A_TURN: u32 = 12;
/// Turns before those that are timed. By their end nearly every clip has been played.
const WARMING_TURNS: usize = 10;
const TIMED_TURNS: usize = 7;

fn milliseconds<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<f64> {
    nanoseconds_each(1_000_000, work)
}

/// Looks down on the middle of the army at 45°.
fn camera(height: f32) -> Camera {
    let view = Mat4::look_at(Vec3::new(0.0, height, height), Vec3::zero(), Vec3::unit_y());
    Camera::new(projection::perspective_wgpu_dx(1.0, 16.0 / 9.0, 1.0, 1e4) * view, 1080.0)
}

/// An army on a square, and its scene.
struct Field {
    army: on_today::Army,
    scene: Scene,
    camera: Camera,
}

/// What one turn has taken.
struct Turn {
    placing_ms: f64,
    /// The first frame, which records the changes.
    changes_ms: f64,
    /// The mean of the others.
    frame_ms: f64,
    bytes: usize,
    transform_bytes: usize,
}

/// The milliseconds and bytes of the first release's frames, and today's turns of the small army and of the large.
type Round = (f64, f64, Turn, Turn);

/// Goes through a list as an engine would, and gives its bytes: all but those of the transforms, and those.
fn take(list: List) -> [usize; 2] {
    std::hint::black_box(list.batches(0).map(|(offset, _)| offset).sum::<u64>());
    list.uploads().fold([0; 2], |mut sums, (buffer, offset, bytes)| {
        // The user data are at the start of that buffer, and the transforms follow.
        sums[usize::from(buffer == Buffer::Actors && offset > 0)] += bytes.len();
        sums
    })
}

impl Field {
    fn new(banks: &Banks, actors: usize) -> Outcome<Self> {
        let (mut army, side) = (on_today::Army::new(banks, Size { actors, kinds: 30 })?, actors.isqrt());
        for (index, seen) in army.scene.visible.iter_mut().enumerate() {
            let [x, z] = [index % side, index / side].map(|place| 4.0 * (place as f32 - side as f32 / 2.0));
            *seen = Visible::new(seen.actor(), Transform::from_translation([x, 0.0, z]));
        }
        let mut field = Self { army, scene: Scene::new(), camera: camera(2000.0) };
        let first = field.turn()?;
        println!(
            "the first frame of {actors} takes {:.0} ms, and uploads {} MB",
            first.changes_ms,
            first.bytes / 1_000_000
        );
        (0..WARMING_TURNS).try_for_each(|_| field.turn().map(drop))?;
        Ok(field)
    }

    fn turn(&mut self) -> Outcome<Turn> {
        self.army.turn()?;
        let (Self { army, scene, camera }, mut sums) = (self, [0; 2]);
        let on_today::Scene { crowd, visible, frame, .. } = &mut army.scene;
        let span = crowd.span();
        let placing_ms = milliseconds(|| Ok(scene.place(span, span.end(), visible, &[])?.len()))?;
        let mut draw = |number: u32| -> Outcome {
            let bytes = take(scene.draw(span, span.start() + FRAME * number, &[*camera], frame)?);
            sums = [sums[0] + bytes[0], sums[1] + bytes[1]];
            Ok(())
        };
        let changes_ms = milliseconds(|| draw(0))?;
        let frame_ms =
            milliseconds(|| (1..FRAMES_IN_A_TURN).try_for_each(&mut draw))? / f64::from(FRAMES_IN_A_TURN - 1);
        Ok(Turn { placing_ms, changes_ms, frame_ms, bytes: sums[0], transform_bytes: sums[1] })
    }
}

fn median<T>(all: &[T], figure: impl Fn(&T) -> f64) -> f64 {
    percentile(&mut Vec::from_iter(all.iter().map(figure)), 50)
}

pub fn report_table(banks: &Banks) -> Outcome {
    let bank = Bank::open(&banks.units)?;
    let mut bytes = 0;
    let took = milliseconds(|| Ok(today::gpu::table(&bank).map(|table| bytes = size_of_val(&table[..]))?))?;
    println!("the pose table of all clips has {:.1} MB, and takes {took:.0} ms to make", bytes as f64 / 1e6);
    Ok(())
}

/// Posing even one actor on the CPU takes longer than all the far ones, so this forbids it for a few turns.
fn report_far_actors(small: &mut Field, large: &mut Field) -> Outcome {
    let (usual, mut none) = (large.scene.settings(), large.scene.settings());
    none.posed_actors = 0;
    small.scene.set_settings(none)?;
    large.scene.set_settings(none)?;
    let rounds = (0..TIMED_TURNS).map(|_| Ok([small.turn()?.frame_ms, large.turn()?.frame_ms]));
    let rounds = rounds.collect::<Outcome<Vec<_>>>()?;
    let [few, many] = [0, 1].map(|army| 1e3 * median(&rounds, |round| round[army]));
    let ratio = median(&rounds, |[few, many]| many / few);
    println!("with none posed, a frame between turns takes {few:.1} and {many:.1} µs, a ratio of {ratio:.1}");
    Ok(large.scene.set_settings(usual)?)
}

/// The first release needs a bank with finished palettes.
pub fn report(banks: &Banks) -> Outcome {
    earlier::gpu::table(&earlier::Bank::open(&banks.units)?)?;
    let [mut small, mut large] = [Field::new(banks, 10_000)?, Field::new(banks, 1_000_000)?];
    let mut army = on_earlier::Army::new(banks, Size { actors: 1_000_000, kinds: 30 })?;
    (0..=WARMING_TURNS).try_for_each(|_| army.turn())?;
    let (mut instances, mut rounds) = (earlier::gpu::Instances::new(), Vec::new());
    for _ in 0..TIMED_TURNS {
        army.turn()?;
        let (span, mut bytes) = (army.scene.crowd.span(), 0);
        let prepare = |number: u32| {
            span.prepare_instances(span.start() + FRAME * number, &army.scene.actors, &mut instances)?;
            bytes += instances.as_bytes().len();
            Ok(())
        };
        let took = milliseconds(|| (0..FRAMES_IN_A_TURN).try_for_each(prepare))?;
        rounds.push((took, bytes as f64, small.turn()?, large.turn()?));
    }
    let posed = [&small, &large].map(|field| field.scene.list().posed().len());
    println!("from afar, the CPU poses {posed:?} of them");
    println!("the first release leaves out {} of the million", instances.left_out().len());
    let row = |name: &str, figure: &dyn Fn(&Round) -> f64| println!("{name:<72}{:>10.3}", median(&rounds, figure));
    row("ms for a frame between turns, 10,000", &|(.., small, _)| small.frame_ms);
    row("ms for a frame between turns, 1,000,000", &|(.., large)| large.frame_ms);
    row("    the second over the first", &|(.., small, large)| large.frame_ms / small.frame_ms);
    row("ms for the first release's 12 frames", &|(took, ..)| *took);
    row("ms for a turn's changes", &|(.., large)| large.changes_ms);
    row("    gain", &|(took, .., large)| took / large.changes_ms);
    row("ms for a turn's transforms", &|(.., large)| large.placing_ms);
    row("    gain, with those and all 12 frames", &|(took, .., own)| {
        took / (own.changes_ms + own.placing_ms + 11.0 * own.frame_ms)
    });
    row("MB in the first release's 12 frames", &|(_, bytes, ..)| bytes / 1e6);
    row("MB in a turn, transforms apart", &|(.., large)| large.bytes as f64 / 1e6);
    row("    gain", &|(_, bytes, _, large)| bytes / large.bytes as f64);
    row("MB of transforms in a turn", &|(.., large)| large.transform_bytes as f64 / 1e6);
    let (scene, list) = (&large.scene, large.scene.list());
    let sizes = Buffer::ALL.map(|buffer| list.size(buffer) / 1_000_000);
    println!(
        "the million has {} draws, buffers of {sizes:?} MB, and {} MB on the CPU",
        list.batches(0).count(),
        scene.memory() / 1_000_000
    );

    drop(army);
    report_far_actors(&mut small, &mut large)?;
    large.camera = camera(30.0);
    let turns = (0..TIMED_TURNS).map(|_| large.turn()).collect::<Outcome<Vec<_>>>()?;
    let (posed, took) = (large.scene.list().posed().len(), median(&turns, |turn| turn.frame_ms));
    println!("from close by, {posed} of the million are posed on the CPU, and a frame takes {took:.2} ms");
    Ok(())
}
