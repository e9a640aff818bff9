//! These read the finished files with other libraries, as a baker would.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use glam::{DAffine3, DVec3, Quat, Vec3};
use gltf::Gltf;
use gltf::animation::util::ReadOutputs;

static FILES: LazyLock<BTreeMap<String, Vec<u8>>> = LazyLock::new(|| super::files().into_iter().collect());

fn text(path: &str) -> &'static str {
    std::str::from_utf8(&FILES[path]).unwrap()
}

/// An `<animation>` element, and its take played on its file's first mesh.
struct Played {
    name: String,
    attributes: BTreeMap<String, String>,
    times: Vec<f64>,
    /// For each key, each node in model space.
    nodes: Vec<BTreeMap<String, DAffine3>>,
    /// For each key, each vertex.
    vertices: Vec<Vec<DVec3>>,
}

fn play(element: roxmltree::Node) -> Played {
    let name = element.attribute("file").unwrap();
    let (file, take) = name.split_once('#').unwrap();
    let file = Gltf::from_slice(&FILES[&format!("art/meshes/{file}")]).unwrap();
    let blob = file.blob.as_deref();
    let take = file.animations().find(|animation| animation.name() == Some(take)).unwrap();
    let times: Vec<f64> =
        take.channels().next().unwrap().reader(|_| blob).read_inputs().unwrap().map(f64::from).collect();

    let rest: Vec<_> = file.nodes().map(|node| Vec3::from(node.transform().decomposed().0).as_dvec3()).collect();
    let mut poses = vec![rest.iter().map(|&at| DAffine3::from_translation(at)).collect::<Vec<_>>(); times.len()];
    for channel in take.channels() {
        let places = poses.iter_mut().map(|pose| &mut pose[channel.target().node().index()]);
        match channel.reader(|_| blob).read_outputs().unwrap() {
            ReadOutputs::Translations(keys) => {
                places.zip(keys).for_each(|(place, key)| place.translation = Vec3::from(key).into())
            }
            ReadOutputs::Rotations(keys) => places.zip(keys.into_f32()).for_each(|(place, key)| {
                place.matrix3 = DAffine3::from_quat(Quat::from_array(key).as_dquat()).matrix3;
            }),
            _ => panic!("{name} scales or morphs"),
        }
    }
    for pose in &mut poses {
        for node in file.nodes() {
            node.children().for_each(|child| pose[child.index()] = pose[node.index()] * pose[child.index()]);
        }
    }

    let skin = file.skins().next().unwrap();
    let inverses = skin.reader(|_| blob).read_inverse_bind_matrices().unwrap();
    let inverses = inverses.map(|matrix| DAffine3::from_mat4(glam::Mat4::from_cols_array_2d(&matrix).as_dmat4()));
    let joints: Vec<_> = skin.joints().map(|joint| joint.index()).zip(inverses).collect();
    let primitive = file.meshes().next().unwrap().primitives().next().unwrap();
    let mesh = primitive.reader(|_| blob);
    let skinned = |pose: &Vec<DAffine3>| {
        let links = mesh.read_joints(0).unwrap().into_u16().zip(mesh.read_weights(0).unwrap().into_f32());
        let vertex = |(position, (places, weights)): ([f32; 3], ([u16; 4], [f32; 4]))| {
            let moved = places.map(|place| joints[usize::from(place)]).map(|(node, inverse)| {
                pose[node].transform_point3(inverse.transform_point3(Vec3::from(position).into()))
            });
            moved.iter().zip(weights).map(|(point, weight)| point * f64::from(weight)).sum()
        };
        mesh.read_positions().unwrap().zip(links).map(vertex).collect()
    };
    let named =
        |pose: &Vec<DAffine3>| file.nodes().map(|node| (node.name().unwrap().into(), pose[node.index()])).collect();
    Played {
        name: name.to_owned(),
        attributes: element.attributes().map(|pair| (pair.name().into(), pair.value().into())).collect(),
        times,
        nodes: poses.iter().map(named).collect(),
        vertices: poses.iter().map(skinned).collect(),
    }
}

static CLIPS: LazyLock<Vec<Played>> = LazyLock::new(|| {
    let clips = |path: &String| {
        let variant = roxmltree::Document::parse(text(path)).unwrap();
        variant.descendants().filter(|node| node.has_tag_name("animation")).map(play).collect::<Vec<_>>()
    };
    FILES.keys().filter(|path| path.starts_with("art/variants/")).flat_map(clips).collect()
});

/// Those of these states, without the knight's, whose origin is the saddle.
fn on_the_ground(states: &[&str]) -> Vec<&'static Played> {
    CLIPS
        .iter()
        .filter(|clip| states.contains(&&*clip.attributes["name"]) && !clip.name.starts_with("knight"))
        .collect()
}

fn clip(name: &str) -> &'static Played {
    CLIPS.iter().find(|clip| clip.name == name).unwrap()
}

fn heights(vertices: impl IntoIterator<Item = DVec3>) -> (f64, f64) {
    vertices.into_iter().fold((f64::MAX, f64::MIN), |(low, high), vertex| (low.min(vertex.y), high.max(vertex.y)))
}

#[test]
fn the_files_are_the_same_twice_over() {
    assert!(super::files() == super::files());
}

#[test]
fn the_army_bakes_whole_and_with_no_warnings() {
    let baked = super::bake().unwrap();
    assert!(baked.warnings().is_empty(), "{:#?}", baked.warnings());
    assert_eq!(baked.unit_count(), 7);
    for clip in CLIPS.iter() {
        assert!(baked.clips().iter().any(|report| report.name == clip.name), "{}", clip.name);
    }
}

#[test]
fn every_mesh_of_an_animated_actor_is_in_the_file_of_its_clips() {
    let mut pairs = 0;
    for path in FILES.keys().filter(|path| path.starts_with("art/actors/")) {
        let actor = roxmltree::Document::parse(text(path)).unwrap();
        for variant in actor.descendants().filter_map(|node| node.attribute("file")) {
            for mesh in actor.descendants().filter(|node| node.has_tag_name("mesh")) {
                let (file, _) = mesh.text().unwrap().split_once('#').unwrap();
                assert!(text(&format!("art/variants/{variant}")).contains(&format!("\"{file}#")), "{path}");
                pairs += 1;
            }
        }
    }
    assert!(pairs > 0);
}

#[test]
fn every_mesh_is_valid_gltf_and_faces_outwards() {
    let meshes: Vec<_> = FILES.iter().filter(|(path, _)| path.ends_with(".glb")).collect();
    assert!(meshes.len() > 20);
    for (path, bytes) in meshes {
        let file = Gltf::from_slice(bytes).unwrap_or_else(|error| panic!("{path}: {error}"));
        for primitive in file.meshes().flat_map(|mesh| mesh.primitives()) {
            let mesh = primitive.reader(|_| file.blob.as_deref());
            let positions: Vec<Vec3> = mesh.read_positions().unwrap().map(Vec3::from).collect();
            let normals: Vec<Vec3> = mesh.read_normals().unwrap().map(Vec3::from).collect();
            let corners: Vec<usize> = mesh.read_indices().unwrap().into_u32().map(|corner| corner as usize).collect();
            let mut volume = 0.0;
            for triangle in corners.as_chunks::<3>().0 {
                let ([a, b, c], normal) = (triangle.map(|corner| positions[corner]), normals[triangle[0]]);
                assert!(normal.is_normalized() && (b - a).cross(c - a).dot(normal) > 0.0, "{path}");
                volume += a.dot(b.cross(c)) / 6.0;
            }
            assert!(volume > 0.0, "{path}");
        }
    }
}

#[test]
fn every_clip_but_a_death_ends_on_its_first_pose() {
    for clip in CLIPS.iter() {
        assert_eq!(clip.nodes.first() == clip.nodes.last(), clip.attributes["name"] != "death", "{}", clip.name);
    }
}

#[test]
fn planted_feet_keep_to_the_ground_speed_that_the_xml_gives() {
    let gaits = on_the_ground(&["walk", "run"]);
    assert_eq!(gaits.len(), 12);
    for clip in gaits {
        let ground_speed = 100.0 / clip.attributes["speed"].parse::<f64>().unwrap();
        let mut planted_keys = 0;
        for (pair, times) in clip.vertices.windows(2).zip(clip.times.windows(2)) {
            let touching = pair[0].iter().zip(&pair[1]).filter(|(from, to)| from.y.abs().max(to.y.abs()) < 0.001);
            let slips =
                touching.map(|(from, to)| ((to - from) / (times[1] - times[0]) + DVec3::Z * ground_speed).length());
            let Some(slip) = slips.reduce(f64::max) else { continue };
            assert!(slip < 0.05 * ground_speed, "{} slips at {slip} m/s at {} s", clip.name, times[0]);
            planted_keys += 1;
        }
        let least = if clip.attributes["name"] == "walk" { 1.0 } else { 0.5 };
        assert!(f64::from(planted_keys + 1) >= least * clip.times.len() as f64, "{}: {planted_keys}", clip.name);
    }
}

#[test]
fn the_living_do_not_sink_into_the_ground() {
    let clips = on_the_ground(&["idle", "walk", "run", "attack_melee", "attack_ranged", "gather_tree"]);
    for clip in clips.into_iter().filter(|clip| !clip.name.starts_with("bow")) {
        let (lowest, _) = heights(clip.vertices.concat());
        assert!(lowest.abs() < 0.01, "{}: {lowest}", clip.name);
    }
}

#[test]
fn the_dead_end_lying_on_the_ground() {
    let last = |clip: &Played| clip.vertices.last().unwrap().clone();
    let mut bodies: Vec<_> =
        on_the_ground(&["death"]).into_iter().map(|clip| (&*clip.name, heights(last(clip)))).collect();
    let saddle = clip("horse.glb#Death").nodes.last().unwrap()["prop_rider"];
    bodies.push(("knight", heights(last(clip("knight.glb#Death")).into_iter().map(|at| saddle.transform_point3(at)))));
    assert_eq!(bodies.len(), 10);
    for (name, (lowest, highest)) in bodies {
        let thickness = if name.starts_with("horse") { 0.7 } else { 0.4 };
        assert!((-0.1..=0.0).contains(&lowest) && highest < thickness, "{name}: {lowest} to {highest}");
    }
}

#[test]
fn the_drawn_arrow_lies_on_the_string_and_passes_the_grip() {
    let (archer, bow) = (clip("archer.glb#Shoot"), clip("bow.glb#Shoot"));
    let release = (archer.attributes["event"].parse::<f64>().unwrap() * (archer.times.len() - 1) as f64) as usize;
    for (archer, bow) in archer.nodes.iter().zip(&bow.nodes).take(release + 1) {
        let (arrow, grip) = (archer["prop_projectile"], archer["prop_weapon_L"]);
        assert!((grip * bow["nock"]).translation.distance(arrow.translation) < 0.001);
        let from_arrow = arrow.inverse().transform_point3(grip.translation);
        assert!(from_arrow.truncate().length() < 0.05 && from_arrow.z > 0.15, "{from_arrow}");
    }
}
