//! Palettes of ozz-animation's sample clips, against those that ozz-animation-rs computes from the same files.

use glam::Vec3;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use throng::{Backend, Bank, Crowd, Events, Frame, Palettes, Playback, Stage, Transform, Visible};
use throng_baker::Baker;

const POSES: [&str; 6] =
    ["pab_walk", "pab_jog", "pab_run", "pab_walk_no_motion", "pab_jog_no_motion", "pab_run_no_motion"];
const ADDITIVES: [&str; 3] = ["pab_crackhead_additive", "pab_curl_additive", "pab_splay_additive"];
/// Most layers pass their clip's end in these frames.
const FRAMES_US: [u64; 3] = [0, 16_667, 700_001];

#[derive(Clone, Copy, Debug)]
struct Layer {
    clip: &'static str,
    phase: f64,
    weight: f32,
}

fn clips() -> impl Iterator<Item = &'static str> {
    POSES.into_iter().chain(ADDITIVES)
}

fn files() -> impl Iterator<Item = PathBuf> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data/clips/ozz");
    ["pab_skeleton"].into_iter().chain(clips()).map(move |stem| folder.join(stem).with_extension("ozz"))
}

/// Numbers from 0 to 1 that are spread evenly and never repeat.
fn spread(step: usize) -> f64 {
    (step as f64 * 0.618_033_988_749_895).fract()
}

/// The peer's palette for each frame and actor.
fn ask_peer<const N: usize>(actors: &[[Layer; N]]) -> Vec<Vec<Transform>> {
    let mut requests = format!("setup {N} {}\n", actors.len());
    for layers in actors {
        let words = layers.map(|Layer { clip, phase, weight }| {
            format!("{} {phase} {weight}", clips().position(|other| other == clip).unwrap())
        });
        requests += &(words.join(" ") + "\n");
    }
    for step in FRAMES_US {
        requests += &format!("frame {step}\n");
        requests.extend((0..actors.len()).map(|actor| format!("palette {actor}\n")));
    }
    let program = std::env::var_os("THRONG_PEER_OZZ")
        .expect("set THRONG_PEER_OZZ to the path that benches/peer-ozz/build prints");
    let mut peer = Command::new(program).args(files()).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut input = peer.stdin.take().unwrap();
    // Answers fill their pipe before the last request is written.
    std::thread::spawn(move || input.write_all(requests.as_bytes()));
    let answers = String::from_utf8(peer.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answers.lines().find(|line| line.starts_with("error ")), None);
    assert_eq!(answers.lines().next(), Some("ready 67"));
    let palette = |line: &str| {
        let floats: Vec<f32> = line.split(' ').map(|word| word.parse().unwrap()).collect();
        floats.as_chunks().0.iter().copied().map(Transform::from_array).collect()
    };
    answers.lines().skip(1).filter(|line| line.contains(' ')).map(palette).collect()
}

/// The points, in the rest pose, for which a joint's error is defined: 3 cm along each of its axes in a rig of 2 m.
fn probes(bank: &Bank) -> Vec<[[f32; 3]; 3]> {
    let rig = bank.rigs().next().unwrap();
    let joints = rig.meshes().next().unwrap().joints().map(|joint| {
        let rows = joint.inverse_bind.to_array();
        let columns = std::array::from_fn(|at| rows[at % 3 * 4 + at / 3]);
        let rest = glam::Affine3A::from_cols_array(&columns).inverse();
        Vec3::AXES.map(|axis| rest.transform_point3(axis * 0.015 * rig.size()).to_array())
    });
    joints.collect()
}

/// The bound holds for each clip alone. Errors that cancel along one clip's chain of joints need not cancel in a mixed
/// pose, so each layer is allowed its own bound.
fn assert_agrees<const N: usize>(actors: &[[Layer; N]]) {
    let mut expected = ask_peer(actors).into_iter();
    let bank =
        Bank::from_bytes(files().fold(Baker::new().root_motion(false), Baker::input).bake().unwrap().bytes()).unwrap();
    let (rig, probes) = (bank.rigs().next().unwrap(), probes(&bank));
    let mut crowd = Crowd::new(bank.clone());
    let mut visible = Vec::new();
    for layers in actors {
        let actor = crowd.spawn(rig.id()).unwrap();
        for layer in layers {
            let clip = bank.clip_info(bank.clip(layer.clip).unwrap()).unwrap();
            assert_eq!(clip.is_additive(), ADDITIVES.contains(&layer.clip));
            let playback =
                Playback::new(clip.id()).weight(layer.weight).starting_at(clip.duration().mul_f64(layer.phase));
            let mut commands = crowd.plain(actor).unwrap();
            if clip.is_additive() {
                commands = commands.stage(Stage::additive(0));
            }
            commands.blend(playback, Duration::ZERO).unwrap();
        }
        visible.push((actor, Visible::new(actor, Transform::IDENTITY)));
    }
    let (ids, visible): (Vec<_>, Vec<_>) = visible.into_iter().unzip();

    for step in FRAMES_US {
        crowd.advance(Duration::from_micros(step), &mut Events::new()).unwrap();
        let expected: Vec<_> = expected.by_ref().take(actors.len()).collect();
        for &backend in Backend::ALL.iter().filter(|backend| backend.is_available()) {
            let (mut frame, mut palettes) = (Frame::with_backend(backend).unwrap(), Palettes::new());
            let plan = crowd.span().plan(crowd.now(), &visible, &mut frame).unwrap();
            let floats = plan.palette_len();
            let draws = plan.evaluate(palettes.at_least(floats)).unwrap();
            assert_eq!(draws.len(), actors.len());
            for draw in draws {
                let actor = ids.iter().position(|&id| id == draw.actor()).unwrap();
                let (ours, theirs) = (palettes.of(draw), &expected[actor]);
                assert_eq!((ours.len(), theirs.len()), (probes.len(), probes.len()));
                for (joint, point) in probes.iter().enumerate().flat_map(|(joint, at)| at.map(|at| (joint, at))) {
                    let apart = (ours[joint].transform_point(point) - theirs[joint].transform_point(point)).mag();
                    let (share, layers) = (apart / (rig.size() / 2000.0), &actors[actor]);
                    assert!(share <= N as f32, "{backend:?}, joint {joint} of {layers:?}: {share} times the bound");
                }
            }
        }
    }
}

/// Each pose under each of `others` but itself, in 16 different phases and weights.
fn pairs(others: &[&'static str]) -> Vec<[Layer; 2]> {
    let clips = POSES.iter().flat_map(|&pose| others.iter().map(move |&other| [pose, other]));
    let cases = clips.filter(|[one, other]| one != other).flat_map(|pair| [pair; 16]).enumerate();
    let layers = cases.map(|(case, [one, other])| {
        let weight = 0.05 + 0.95 * spread(7 * case) as f32;
        [
            Layer { clip: one, phase: spread(case), weight: 1.05 - weight },
            Layer { clip: other, phase: spread(3 * case + 1), weight },
        ]
    });
    layers.collect()
}

#[test]
#[ignore = "needs the sample clips and the peer"]
fn each_clip_alone_is_within_its_bound_of_ozz() {
    let phases = |clip| (0..100).map(move |step| [Layer { clip, phase: spread(step), weight: 1.0 }]);
    assert_agrees(&clips().flat_map(phases).collect::<Vec<_>>());
}

#[test]
#[ignore = "needs the sample clips and the peer"]
fn blends_of_two_clips_are_within_their_two_bounds_of_ozz() {
    assert_agrees(&pairs(&POSES));
}

#[test]
#[ignore = "needs the sample clips and the peer"]
fn a_clip_added_to_another_is_within_their_two_bounds_of_ozz() {
    assert_agrees(&pairs(&ADDITIVES));
}
