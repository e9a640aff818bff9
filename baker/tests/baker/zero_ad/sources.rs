//! COLLADA sources in a mod, converted as the game does.

use super::made_up::{Baked, Mod, drift};
use crate::collada::file::{Dae, SKINNED, TRIANGLE, animation, source};
use crate::decoder::{assert_near, assert_says};
use glam::{DAffine3, DQuat, DVec3, Vec3};
use std::path::Path;
use throng_formats::source::zero_ad::{BonePose, Converted, Converter, Pmd, Psa, Skeletons};
use throng_formats::source::{Files, SourceError};

/// The bones are `dead`, `upper` and `lower`. `j` owns `upper`, and `twist_1` is its alias.
const SKELETON: &str = "<skeletons><standard_skeleton id='s'><bone name='dead'/><bone name='upper'><bone name='lower'/>\
    </bone></standard_skeleton><skeleton target='s'><identifier><root>j</root></identifier><bone name='j'>\
    <target>upper</target><bone name='twist_1'/><bone name='tip'><target>lower</target></bone></bone>\
    <bone name='idle'><target>dead</target></bone></skeleton></skeletons>";
const SAME: DAffine3 = DAffine3::IDENTITY;

/// A mod in which this source is both the mesh and the clip of `units/a`.
pub fn mod_with(source: &str) -> Mod {
    let mut files = Mod::new().animations("<animation name='idle' file='idle.dae'/>");
    files.0.retain(|path, _| !path.contains(".cached."));
    files
        .with("art/skeletons/s.xml", SKELETON)
        .with("art/meshes/body.dae", source)
        .with("art/animation/idle.dae", source)
}

/// The skin's joints are `tip`, `j`, `twist.1` and one that is not mapped.
fn arm(up: &str, weights: &[&[(i32, f64)]]) -> Dae {
    let stack = "<translate sid='t'>1 2 3</translate><rotate sid='r'>0 0 1 90</rotate><scale>2 2 2</scale>\
        <node sid='w' name='twist.1'><node name='prop-hand'><translate>4 5 6</translate><node name='prop_deep'/></node></node>\
        <node id='loose' sid='loose'><translate sid='t'>0 0 0</translate></node><node id='idle'><translate>9 9 9</translate></node>";
    let joints = [("tip", DAffine3::from_translation([7., 8., 9.].into())), ("j", SAME), ("w", SAME), ("loose", SAME)];
    let file = Dae::arm(stack).and(SKINNED).asset(&format!("<unit meter='0.01'/><up_axis>{up}</up_axis>"));
    file.geometry(TRIANGLE).skin(DAffine3::from_scale([3., 3., 3.].into()), &joints, weights)
}

fn moving() -> Dae {
    arm("Z_UP", &[]).linear("j/t.X", "0 1", "0 30")
}

fn convert<T>(
    text: &str,
    how: impl Fn(Converter, &[u8], &mut Vec<SourceError>) -> Result<Converted<T>, SourceError>,
) -> Result<T, SourceError> {
    let skeletons = Skeletons::read(&Files::memory("", [("art/skeletons/s.xml", SKELETON)]), &mut Vec::new())?;
    match how(Converter { skeletons: &skeletons, takes_rigid_meshes: true }, text.as_bytes(), &mut Vec::new())? {
        Converted::Done(made) => Ok(made),
        Converted::Foreign(cause) => Err(cause),
    }
}

fn clip(file: &Dae) -> Result<Psa, SourceError> {
    convert(&file.text(), |converter, bytes, warnings| converter.clip("a.dae", bytes, warnings))
}

fn mesh(text: &str) -> Result<Pmd, SourceError> {
    convert(text, |converter, bytes, warnings| converter.mesh("a.dae", bytes, warnings))
}

#[track_caller]
fn assert_pose(found: &BonePose, translation: [f32; 3], rotation: [f32; 4]) {
    assert_near(found.transform().translation, Vec3::from(translation), 1e-5);
    let (found, expected) = (found.transform().rotation, DQuat::from_array(rotation.map(f64::from)).normalize());
    assert!(found.abs_diff_eq(expected, 1e-5) || found.abs_diff_eq(-expected, 1e-5), "{found} is not {expected}");
}

#[test]
fn keys_are_in_model_space_without_scale_and_in_the_skeletons_order() {
    let keys = clip(&moving()).unwrap().keys;
    assert_eq!(keys.len(), 29 * 3);
    assert_pose(&keys[15], [0.; 3], [0., 0., 0., 1.]);
    assert_pose(&keys[16], [5., 3., 2.], [0., 1., 0., -1.]);
    assert_pose(&keys[17], [5., 3., 4.], [0., 1., 0., -1.]);
    assert_pose(
        &clip(&arm("Y_UP", &[]).linear("j/t.X", "0 1", "0 30")).unwrap().keys[17],
        [5., 4., -3.],
        [0., 0., 1., 1.],
    );
    let xsi = moving().asset("<contributor><authoring_tool>XSI 7</authoring_tool></contributor>");
    assert_pose(&clip(&xsi).unwrap().keys[16], [15., 9., 6.], [0., 1., 0., -1.]);
    let mirrored = Dae { nodes: moving().nodes.replace("2 2 2", "1 2 -3"), ..moving() };
    assert_pose(&clip(&mirrored).unwrap().keys[1], [0., 3., 2.], [0., 1., 0., 1.]);
}

#[test]
fn the_range_is_the_scenes_or_else_that_of_the_mapped_joints() {
    let frames = |file: Dae| clip(&file).unwrap().frames().len();
    assert_eq!(frames(arm("Z_UP", &[]).linear("j/t.X", "0 0.6666667", "0 1").linear("loose/t.X", "0 9", "0 1")), 19);
    let stated =
        moving().and("<extra><technique><start_time>0.5</start_time><end_time>2.5</end_time></technique></extra>");
    assert_pose(&clip(&stated).unwrap().keys[1], [15., 3., 2.], [0., 1., 0., -1.]);
    assert_eq!(frames(stated), 59);
}

#[test]
fn curves_are_flat_beziers_unless_a_key_says_otherwise() {
    for (modes, x) in [("", 7.0), ("BEZIER LINEAR", 9.0), ("BEZIER STEP", 0.0), ("STEP LINEAR", 0.0)] {
        let file = arm("Z_UP", &[]).animated(&animation("a", "j/t.X", ["0 1", "0 27", modes], &[]));
        assert!((clip(&file).unwrap().keys[31].translation[0] - x).abs() < 1e-5, "{modes}");
    }
    let offsets = [("IN_TANGENT", "9 9"), ("OUT_TANGENT", "9 9")];
    let file = arm("Z_UP", &[]).animated(&animation("a", "j/t.X", ["0 1", "0 27", "BEZIER"], &offsets));
    assert!((clip(&file).unwrap().keys[31].translation[0] - 9.0).abs() < 1e-5);
}

#[test]
fn a_skinned_mesh_has_the_games_weights_bind_pose_and_prop_points() {
    let weights: [&[_]; 3] = [&[(0, 1.0), (2, 2.0), (0, 0.5), (1, 0.5)], &[(3, 0.0005), (1, 1.0)], &[]];
    let made = mesh(&arm("Z_UP", &weights).text()).unwrap();
    let found = Vec::from_iter(made.vertices.iter().map(|vertex| (vertex.position, vertex.joints, vertex.weights)));
    let whole = [1., 0., 0., 0.];
    let first = ([0.; 3], [1, 2, 1, 0], [0.5, 0.375, 0.125, 0.]);
    assert_eq!(found, [first, ([3., 0., 0.], [1, 0, 0, 0], whole), ([3., 0., 3.], [3, 0, 0, 0], whole)]);
    assert_eq!((made.vertices[0].normal, &made.triangles[..]), ([0., 1., 0.], &[[0, 2, 1]][..]));
    assert_pose(&made.bind_pose[2], [7., 9., 8.], [0., 0., 0., 1.]);
    assert_eq!(Vec::from_iter(made.points.iter().map(|at| (&*at.name, at.bone))), [("root", None), ("hand", Some(1))]);
    assert_pose(&made.points[1].offset, [4., 6., 5.], [0., 0., 0., 1.]);
    assert_pose(&mesh(&arm("Y_UP", &[]).text()).unwrap().points[1].offset, [-4., 5., 6.], [0., 0., 0., 1.]);
}

#[test]
fn a_rigid_mesh_is_the_one_object_that_is_shown_or_marked() {
    let object = |extra: &str| {
        format!(
            "<node><translate>0 1 0</translate><instance_geometry url='#g'/><node><node name='prop_a.b'/></node>\
                 <extra><technique profile='MAX3D'>{extra}</technique></extra></node>"
        )
    };
    let pair = |first, second| Dae::new(&[object(first), object(second)].concat()).geometry(TRIANGLE).text();
    for text in [pair("<visibility>0</visibility>", ""), pair("", "<user_properties>export</user_properties>")] {
        let made = mesh(&text).unwrap();
        assert_eq!((made.vertices[2].position, made.bind_pose.len(), &*made.points[1].name), ([1., 2., 0.], 0, "a_b"));
        assert_pose(
            &made.points[1].offset,
            [0., 1.57f32.sin(), 1.57f32.cos()],
            [0.785f32.sin(), 0., 0., -(0.785f32.cos())],
        );
    }
    assert_says(&mesh(&pair("", "")).unwrap_err(), "it has 2 objects");
}

#[test]
fn a_mesh_keeps_its_second_uvs_and_says_how_its_positions_were_moved() {
    let faces = TRIANGLE.replace("INPUTS", "INPUTS<input semantic='TEXCOORD' source='#ao' offset='1'/>");
    let node = "<node name='wall'><translate>0 1 0</translate><instance_geometry url='#g'/></node>";
    let file = Dae::new(node).asset("<up_axis>Z_UP</up_axis>").geometry(&(source("ao", 2, "0.5 0.125") + &faces));
    let made = mesh(&file.text()).unwrap();
    assert_eq!((made.extras[2].uv1, &*made.part.node), ([0.5, 0.875], "wall"));
    assert_eq!(made.vertices[2].position, [1., 0., 2.]);
    assert_near(made.part.transform.transform_point3([1., 1., 0.].into()), [1., 0., 2.], 1e-12);
}

#[test]
fn what_the_game_refuses_or_gets_wrong_is_refused() {
    let still = arm("Z_UP", &[]);
    for (text, words) in [
        (arm("Z_UP", &[&[(3, 1.0)]]).text(), "vertices follow `loose`, which art/skeletons/s.xml does not list"),
        (still.text().replace("sid='w'", ""), "joint `w` is not in the scene"),
        (
            still
                .text()
                .replace("</mesh>", "<trifans><input semantic='VERTEX' source='#v'/><p>0 1 2</p></trifans></mesh>"),
            "2 sets of faces",
        ),
        (still.text().replace("NORMAL", "TANGENT"), "no normals"),
        (still.text().replace("TEXCOORD", "TANGENT"), "no UVs"),
        (still.text().replace("id='j' sid", "id='k' sid"), "as <root> (tip, k)"),
    ] {
        assert_says(&mesh(&text).unwrap_err(), words);
    }
    for (file, words) in [
        (still.clone(), "no bone that its skeleton file lists is animated"),
        (still.clone().linear("j/t.X", "0 0.0333", "0 1"), "must last at least"),
        (still.clone().linear("j/t.X", "0 1e9", "0 1"), "one hour"),
        (still.animated(&animation("a", "j/t.X", ["0 1", "0 1", "TCB"], &[])), "TCB curves are not read"),
    ] {
        assert_says(&clip(&file).unwrap_err(), words);
    }
    let broken = mod_with(&moving().text()).with("art/skeletons/t.xml", SKELETON.replace(">lower<", ">low<"));
    broken.bake().assert_warns(&[&["t.xml:1", "`tip` needs a <target>"]]);
}

#[test]
fn a_source_wins_over_its_cached_file_unless_that_is_in_a_later_mod() {
    let duration = |baked: Baked| baked.tables().clips.iter().map(|clip| clip.duration_us).max().unwrap();
    let sources = mod_with(&moving().text());
    let (alone, both) = (sources.bake(), sources.clone().clip("idle", drift(3)).bake());
    alone.assert_warns(&[]);
    assert_eq!(alone.bones("body.dae"), [("dead", "-"), ("upper", "-"), ("lower", "upper")]);
    assert_eq!((duration(alone), duration(both)), (966_667, 966_667));
    let later = sources.baker().input_files("later", [("art/animation/idle.dae.cached.psa", drift(3))]);
    assert_eq!(duration(Baked::new(later).unwrap()), 200_000);
}

#[test]
fn a_source_for_no_skeleton_is_a_model_file_unless_it_has_a_cached_file() {
    let mut files = mod_with(&moving().text()).animations("<animation name='idle' file='body.dae'/>");
    files.0.remove("art/skeletons/s.xml");
    let baked = files.bake();
    baked.assert_warns(&[]);
    assert_eq!(baked.bones("body.dae#body")[0], ("j", "-"));
    assert_eq!(baked.tables().clips[baked.animations()[0].clip as usize].duration_us, 1_000_000);
    let other = files.with("art/skeletons/s.xml", SKELETON.replace("<root>j", "<root>k"));
    other.bake().assert_warns(&[&["body.dae:", "as <root> (tip, j), so it is read as a model file"]]);
    Mod::new()
        .with("art/meshes/body.dae", moving().text())
        .bake()
        .assert_warns(&[&["body.dae.cached.pmd is baked instead"]]);
}

#[test]
#[ignore = "needs the 0 A.D. sample files"]
fn real_sources_give_what_the_game_cached() {
    let data = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../shared/data");
    let [game, pairs] = ["0ad", "0ad-collada"].map(|folder| Files::folder(&data.join(folder)).unwrap());
    let (mut warnings, mut sources) = (Vec::new(), pairs.list("art").unwrap());
    let skeletons = Skeletons::read(&game, &mut warnings).unwrap();
    let converter = Converter { skeletons: &skeletons, takes_rigid_meshes: true };
    sources.retain(|path| path.ends_with(".dae"));
    assert_eq!(sources.len(), 7);
    let assert_poses = |found: &[BonePose], expected: &[BonePose]| {
        assert_eq!(found.len(), expected.len());
        found.iter().zip(expected).for_each(|(found, it)| assert_pose(found, it.translation, it.rotation));
    };
    for path in &sources {
        let [source, psa, pmd] =
            ["", ".cached.psa", ".cached.pmd"].map(|ending| pairs.read(&format!("{path}{ending}")));
        if let Ok(cached) = psa {
            let Ok(Converted::Done(found)) = converter.clip(path, &source.unwrap(), &mut warnings) else {
                panic!("{path}")
            };
            let cached = Psa::read(path, &cached, &mut warnings).unwrap();
            assert_eq!((found.bones, found.frame_seconds), (cached.bones, cached.frame_seconds));
            assert_poses(&found.keys, &cached.keys);
            continue;
        }
        let Ok(Converted::Done(found)) = converter.mesh(path, &source.unwrap(), &mut warnings) else {
            panic!("{path}")
        };
        let cached = Pmd::read(path, &pmd.unwrap(), &mut warnings).unwrap();
        assert_eq!((&found.triangles, found.vertices.len()), (&cached.triangles, cached.vertices.len()), "{path}");
        assert_eq!(found.extras, cached.extras, "{path}");
        for (a, b) in found.vertices.iter().zip(&cached.vertices) {
            let [ours, theirs] = [a, b].map(|at| [&at.position[..], &at.normal, &at.uv, &at.weights].concat());
            assert!(a.joints == b.joints && ours.iter().zip(theirs).all(|(a, b)| (a - b).abs() < 1e-5), "{a:?} {b:?}");
        }
        assert_poses(&found.bind_pose, &cached.bind_pose);
        let [ours, theirs] = [found, cached].map(|mesh| -> (Vec<_>, Vec<_>) {
            mesh.points.into_iter().map(|point| ((point.name, point.bone), point.offset)).unzip()
        });
        assert_eq!(ours.0, theirs.0);
        assert_poses(&ours.1, &theirs.1);
    }
    assert_eq!(warnings, []);

    // A modder's folder of sources over the game's skeletons bakes as one of cached files does.
    let [from_sources, from_cached] = [".dae", ".cached."].map(|kind| {
        let wanted = |path: &String| if kind == ".dae" { path.ends_with(kind) } else { path.contains(kind) };
        let art = pairs
            .list("art")
            .unwrap()
            .into_iter()
            .filter(wanted)
            .map(|path| (path.clone(), pairs.read(&path).unwrap()));
        let actor = "<mesh>skeletal/new/m_robe.dae</mesh><animations>\
                     <animation name='run' file='biped/infantry/crossbowman/run_relax.dae'/></animations>";
        let modder = Mod(art.collect()).simple_actor("robe", actor);
        let baker = throng_baker::Baker::new().input(data.join("0ad")).input_files("mod", modder.0);
        crate::decoder::Decoder::bake(baker.actor_file("robe.xml"))
    });
    let [ours, theirs] = [from_sources, from_cached].map(|bank| {
        let pose = bank.pose(bank.clip("biped/infantry/crossbowman/run_relax.dae"), 0.31);
        bank.vertices(bank.mesh("skeletal/new/m_robe.dae"), &pose)
    });
    assert_eq!(ours.len(), 633);
    ours.into_iter().zip(theirs).for_each(|(found, expected): (DVec3, _)| assert_near(found, expected, 2e-3));
}

#[test]
fn one_source_can_be_named_as_both_the_mesh_and_the_clip() {
    let baked = mod_with(&moving().text()).animations("<animation name='idle' file='../meshes/body.dae'/>").bake();
    let (t, mesh) = (baked.tables(), baked.mesh("body.dae"));
    assert_eq!(t.clips[baked.animations()[0].clip as usize].rig, t.rig_of(mesh));
}
