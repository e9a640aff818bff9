//! Models with no skin and no animation, whose nodes become joints: a tank with two turrets, in each format.

mod writers;

use crate::fixtures::*;
use glam::{DVec3, Vec3};
use throng::correction::Correction;
use throng::*;
use throng_baker::{Baker, ModelFileSettings, RigChoice, RigType};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Node, Take};
use writers::{CORNERS, Part, empty, fbx, files, frozen_fbx, in_model_space, mesh};

const FORMATS: [&str; 3] = ["gltf", "fbx", "dae"];
const FRONT_TURRET: usize = 1;
const TANK: [Part; 10] = [
    Part { yaw: 30.0, ..mesh("hull", None, [0.0, 0.5, 0.0]) },
    mesh("turret_front", Some(0), [0.0, 1.0, 2.0]),
    Part { scale: [0.5, 0.5, 2.0], ..mesh("barrel_front", Some(1), [0.0, 0.25, 0.5]) },
    empty("muzzle_front", Some(2), [0.0, 0.0, 1.5]),
    Part { yaw: 180.0, ..mesh("turret_rear", Some(0), [0.0, 1.0, -2.0]) },
    mesh("barrel_rear", Some(4), [0.0, 0.25, 0.5]),
    empty("muzzle_rear", Some(5), [0.0, 0.0, 3.0]),
    Part { scale: [-1.0, 1.0, 1.0], ..mesh("track_right", Some(0), [-1.5, 0.0, 0.0]) },
    empty("prop_flag", Some(4), [0.5, 1.0, 0.0]),
    empty("Camera", None, [9.0, 9.0, 9.0]),
];

/// A mod that has the model as `art/meshes/{file}`, and [`mod_files`] of `actors`.
fn mod_with(file: &str, parts: &[Part], actors: &[(&str, &str)]) -> Baker {
    Baker::new().input_files("mod", [mod_files(actors), files(&format!("art/meshes/{file}"), parts)].concat())
}

fn showing(mesh: &str) -> String {
    format!("<group><variant><mesh>{mesh}</mesh></variant></group>")
}

#[track_caller]
fn bake(baker: Baker) -> Bank {
    let baked = baker.bake().unwrap();
    assert_eq!(baked.warnings(), []);
    Bank::from_bytes(baked.bytes()).unwrap()
}

/// The unit of [`mod_files`], after its first turn.
fn unit(bank: &Bank) -> Solo {
    let mut solo = Solo::new(bank, bank.unit("units/u").unwrap());
    solo.step(ms(100));
    solo
}

fn double(point: ultraviolet::Vec3) -> DVec3 {
    Vec3::from(<[f32; 3]>::from(point)).as_dvec3()
}

/// Checks that the actor draws the triangles of `parts`, moved by `offset`, each once and facing outwards.
#[track_caller]
fn assert_drawn(solo: &Solo, parts: &[Part], offset: DVec3) {
    let (bank, mut drawn) = (solo.crowd.bank(), Vec::new());
    let (draws, palettes) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], backends().next().unwrap());
    for draw in &draws {
        let (vertices, mesh) = (skinned(bank, draw, &palettes), bank.mesh_info(draw.mesh().unwrap()).unwrap());
        if !mesh.name().starts_with("stick") {
            drawn.extend(mesh.triangles().iter().map(|corners| corners.map(|at| double(vertices[at as usize]))));
        }
    }
    for at in (0..parts.len()).filter(|&at| parts[at].has_mesh) {
        let matrix = in_model_space(parts, at);
        let mut expected = CORNERS.map(|corner| matrix.transform_point3(corner.into()) + offset);
        if matrix.matrix3.determinant() < 0.0 {
            expected.reverse();
        }
        let is_expected = |found: &[DVec3; 3]| {
            (0..3).any(|first| (0..3).all(|corner| found[(first + corner) % 3].distance(expected[corner]) < 1e-3))
        };
        let found = drawn.iter().position(is_expected);
        drawn.swap_remove(found.unwrap_or_else(|| panic!("{} is not at {expected:?}: {drawn:?}", parts[at].name)));
    }
    assert!(drawn.is_empty(), "{drawn:?}");
}

#[test]
fn twin_turrets_that_rest_facing_apart_each_point_where_they_are_aimed() -> Result<()> {
    let bank = bake(Baker::new().input_files("", files("tank.gltf", &TANK)));
    let mut solo = Solo::new(&bank, bank.rig("tank.gltf")?);
    // The hull is turned by 30°, and the rear turret by half a circle more.
    let guns = [("front", 30.0, [-4.0, 3.0, 0.0]), ("rear", 210.0, [0.0, 5.0, 12.0])];
    for (end, resting_yaw, direction) in guns {
        let [turret, barrel] = ["turret", "barrel"]
            .map(|part| Aim::joint(solo.name(&format!("{part}_{end}"))).resting_yaw(resting_yaw).towards(direction));
        solo.crowd.actor(solo.actor)?.aim(turret.pitch_within(0.0, 0.0))?.aim(barrel.yaw_within(0.0, 0.0))?;
    }
    // Once the aims wait in a save, and once they have acted.
    for _ in 0..2 {
        solo.crowd = Crowd::restore(bank.clone(), &solo.crowd.snapshot())?;
        solo.step(ms(100));
        for (end, _, direction) in guns {
            let muzzle = solo.crowd.span().socket(solo.actor, solo.name(&format!("muzzle_{end}")), solo.crowd.now())?;
            let ahead = muzzle.transform_vector([0.0, 0.0, 1.0]).normalized();
            assert!((ahead - ultraviolet::Vec3::from(direction).normalized()).mag() < 1e-3, "{end}: {ahead:?}");
            assert!((muzzle.inverse().unwrap().transform_point(muzzle.translation())).mag() < 1e-5);
        }
    }
    Ok(())
}

/// Checks the tank's sockets and vertices at rest, and its vertices and muzzles with the front turret turned.
#[track_caller]
fn assert_is_a_tank(mut solo: Solo, rig: &str, offset: DVec3) {
    let bank = solo.crowd.bank().clone();
    let rig = bank.rig(rig).unwrap();
    let joints = Vec::from_iter(bank.rig_info(rig).unwrap().skeleton().joints().map(|joint| joint.name));
    assert_eq!(joints, Vec::from_iter(TANK[..8].iter().map(|part| part.name)));
    solo.step(ms(100));
    for (at, part) in TANK[..9].iter().enumerate() {
        let found = double(solo.joint_at(part.name.trim_start_matches("prop_"), solo.crowd.now()));
        assert!(found.distance(in_model_space(&TANK, at).translation + offset) < 1e-3, "{}: {found}", part.name);
    }
    let muzzle = solo.crowd.span().socket(solo.actor, solo.name("muzzle_rear"), solo.crowd.now()).unwrap();
    assert_near((muzzle.transform_point([0.0, 0.0, 1.0]) - muzzle.translation()).mag(), 1.0, 1e-4);
    assert_drawn(&solo, &TANK, offset);

    let mut aimed = TANK;
    aimed[FRONT_TURRET].yaw = 70.0;
    let turn = ultraviolet::Mat4::from_rotation_y(70f32.to_radians());
    let aim = Correction::local(bank.joint(rig, "turret_front").unwrap(), turn).rotation_only();
    solo.crowd.correct(solo.actor, aim, 1.0, ms(0)).unwrap();
    solo.step(ms(100));
    assert_drawn(&solo, &aimed, offset);
    let (visible, mut frame) = (Visible::new(solo.actor, Transform::IDENTITY), Frame::new());
    for at in [3, 6] {
        let muzzle = bank.joint(rig, TANK[at].name).unwrap();
        let found = solo.crowd.span().corrected_joints(solo.crowd.now(), &[visible], &[muzzle], &mut frame).unwrap()[0];
        assert!(double(found.translation()).distance(in_model_space(&aimed, at).translation + offset) < 1e-3);
    }
}

#[test]
fn a_tank_spawned_as_a_rig_has_turrets_that_turn() {
    for file in FORMATS.map(|format| format!("tank.{format}")) {
        let bank = bake(Baker::new().input_files("", files(&file, &TANK)));
        assert_is_a_tank(Solo::new(&bank, bank.rig(&file).unwrap()), &file, DVec3::ZERO);
    }
}

#[test]
fn a_turret_of_a_frozen_fbx_turns_about_its_pivot() {
    let bank = bake(Baker::new().input_files("", [("tank.fbx", frozen_fbx(&TANK))]));
    assert_is_a_tank(Solo::new(&bank, bank.rig("tank.fbx").unwrap()), "tank.fbx", DVec3::ZERO);
}

#[test]
fn a_tank_that_is_a_units_mesh_has_turrets_that_turn() {
    for file in FORMATS.map(|format| format!("tank.{format}")) {
        let bank = bake(mod_with(&file, &TANK, &[("tank", &showing(&file))]));
        assert_is_a_tank(unit(&bank), &file, DVec3::ZERO);
    }
}

#[test]
fn a_tank_that_is_a_prop_has_turrets_that_turn_and_needs_no_animations() {
    let carrier = "<group><variant>STICK<animations><animation name='Idle' file='@Flat'/></animations>
                   <props><prop attachpoint='hand' actor='tank.xml'/></props></variant></group>";
    for file in FORMATS.map(|format| format!("tank.{format}")) {
        let baker = mod_with(&file, &TANK, &[("carrier", carrier), ("tank", &showing(&file))]).error_mm(0.01);
        assert!(baker.check().iter().all(|problem| !problem.to_string().contains("bind pose")));
        let bank = bake(baker);
        assert_is_a_tank(unit(&bank), &file, DVec3::new(1.0, 1.0, 0.0));
    }
}

#[test]
fn a_collada_tank_is_read_as_a_model_file_in_a_mod_that_has_skeletons() {
    let skeleton = "<skeletons><standard_skeleton title='s' id='s'><bone name='b'/></standard_skeleton>
        <skeleton title='m' target='s'><identifier><root>b</root></identifier><bone name='b'><target>b</target></bone>
        </skeleton></skeletons>";
    let mut all = [mod_files(&[("tank", &showing("tank.dae"))]), files("art/meshes/tank.dae", &TANK)].concat();
    all.push(("art/skeletons/s.xml".into(), skeleton.into()));
    let baked = Baker::new().input_files("mod", all).bake().unwrap();
    assert!(baked.warnings()[0].to_string().contains("a hierarchy of several objects"), "{baked:?}");
    let bank = Bank::from_bytes(baked.bytes()).unwrap();
    assert_is_a_tank(unit(&bank), "tank.dae", DVec3::ZERO);
}

#[test]
fn one_mesh_with_an_empty_gets_a_socket_there() {
    let gun = [mesh("gun", None, [0.0, 1.0, 0.0]), empty("muzzle", Some(0), [0.0, 0.0, 2.0])];
    for file in FORMATS.map(|format| format!("gun.{format}")) {
        let bank = bake(mod_with(&file, &gun, &[("gun", &showing(&file))]));
        let solo = unit(&bank);
        assert!(double(solo.joint_at("muzzle", at(100))).distance(DVec3::new(0.0, 1.0, 2.0)) < 1e-4);
        assert_drawn(&solo, &gun, DVec3::ZERO);
    }
}

#[test]
fn a_simple_prop_stays_a_rigid_mesh_with_no_rig_or_palette() {
    let sword = mesh("sword", None, [0.0, 1.0, 0.0]);
    for parts in [
        &[sword][..],
        &[sword, empty("Camera", None, [5.0; 3]), empty("Light", None, [6.0; 3])],
        &[sword, empty("points", Some(0), [0.0; 3]), empty("prop_tip", Some(1), [1.0, 0.0, 0.0])],
        &[empty("group", None, [1.0; 3]), Part { parent: Some(0), ..sword }],
        &[sword, mesh("sheath", None, [2.0, 0.0, 0.0])],
    ] {
        for file in FORMATS.map(|format| format!("sword.{format}")) {
            assert_eq!(bake(Baker::new().input_files("", files(&file, parts))).rigs().count(), 0);
            let bank = bake(mod_with(&file, parts, &[("sword", &showing(&file))]));
            let solo = unit(&bank);
            let (draws, _) = evaluate(solo.crowd.span(), at(100), &[solo.actor], backends().next().unwrap());
            assert_eq!((bank.rigs().count(), draws.len(), draws[0].palette()), (0, 1, None));
            assert_drawn(&solo, parts, DVec3::ZERO);
        }
    }
}

#[test]
fn one_part_that_an_actor_names_stays_in_model_space_whoever_names_the_whole() {
    let actors = [("wreck", showing("tank.gltf#turret_rear")), ("tank", showing("tank.gltf"))];
    let baker = mod_with("tank.gltf", &TANK, &actors.each_ref().map(|(name, groups)| (*name, groups.as_str())));
    let bank = bake(baker.unit("units/u").actor_file("tank.xml"));
    assert!(bank.rig("tank.gltf").is_ok());
    let turret = TANK.map(|part| Part { has_mesh: part.name == "turret_rear", ..part });
    assert_drawn(&unit(&bank), &turret, DVec3::ZERO);
}

#[test]
fn tanks_with_the_same_node_names_keep_their_own_rigs_whatever_the_characters_settings() {
    let all = [files("a.gltf", &TANK), vec![("b.fbx".into(), fbx(&TANK).into())]].concat();
    let humanoids = ModelFileSettings::new().rig_type(RigType::Humanoid);
    let bank = bake(Baker::new().input_files("", all).model_file("*", humanoids));
    for file in ["a.gltf", "b.fbx"] {
        assert_is_a_tank(Solo::new(&bank, bank.rig(file).unwrap()), file, DVec3::ZERO);
    }
}

#[test]
fn a_clip_whose_settings_name_the_tank_plays_on_it() {
    let parts = [mesh("hull", None, [0.0; 3]), mesh("turret", Some(0), [0.0, 1.0, 0.0])];
    let nodes = vec![Node::new("hull", None, Vec3::ZERO), Node::new("turret", Some(0), Vec3::Y)];
    let keys = Keys::Rotation(vec![glam::Quat::from_rotation_y(1.0); 2]);
    let channels = vec![Channel { node: 1, interpolation: Interpolation::Linear, times: vec![0.0, 1.0], keys }];
    let clip = Document { nodes, skin: vec![], meshes: vec![], takes: vec![Take { name: "Turned".into(), channels }] };
    let all = [files("tank.gltf", &parts), vec![("turn.glb".into(), clip.to_glb())]].concat();
    let on_the_tank = ModelFileSettings::new().rig(RigChoice::Of(vec!["tank.gltf".into()]));
    let bank = bake(Baker::new().input_files("", all).model_file("turn.glb", on_the_tank).error_mm(0.01));
    let mut solo = Solo::new(&bank, bank.rig("tank.gltf").unwrap());
    solo.plain().play(bank.clip("Turned").unwrap()).unwrap();
    solo.step(ms(500));
    assert_drawn(&solo, &[parts[0], Part { yaw: 1f64.to_degrees(), ..parts[1] }], DVec3::ZERO);
}

#[test]
fn the_rig_type_none_flattens_a_tank() {
    let none = ModelFileSettings::new().rig_type(RigType::None);
    let bank = bake(mod_with("tank.gltf", &TANK, &[("tank", &showing("tank.gltf"))]).model_file("*", none));
    assert_eq!(bank.rigs().count(), 0);
    assert_drawn(&unit(&bank), &TANK, DVec3::ZERO);
}

#[test]
fn a_hierarchy_too_large_for_a_rig_still_bakes_with_a_warning() {
    let town = [vec![mesh("ground", None, [0.0; 3])], vec![mesh("house", Some(0), [1.0; 3]); 1100]].concat();
    let baked = Baker::new().input_files("", files("town.gltf", &town)).bake().unwrap();
    assert!(baked.warnings()[0].to_string().contains("town.gltf: it gets no rig"), "{baked:?}");
    let bank = Bank::from_bytes(baked.bytes()).unwrap();
    assert_eq!((bank.rigs().count(), bank.meshes().count()), (0, town.len()));
}
