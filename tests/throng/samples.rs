//! Real game files, against values that another program computed from them.

use crate::fixtures::*;
use serde_json::Value;
use std::sync::LazyLock;
use std::time::Duration;
use throng::*;
use throng_baker::Baker;

fn read_json(path: &str) -> Value {
    serde_json::from_slice(&std::fs::read(sample_path(path)).unwrap()).unwrap()
}

static EXPECTED: LazyLock<Value> = LazyLock::new(|| read_json("0ad/expected.json"));
static MOD: LazyLock<Bank> = LazyLock::new(|| {
    let baker = Baker::new().input(sample_path("0ad")).space(throng_baker::Space::Source);
    Bank::from_bytes(units().fold(baker, |baker, unit| baker.unit(text(&unit["template"]))).bake().unwrap().bytes())
        .unwrap()
});

fn units() -> impl Iterator<Item = &'static Value> {
    list(&EXPECTED["units"]).iter()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn entries(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

fn millis(value: &Value) -> Duration {
    Duration::from_micros((number(value) * 1e3).round() as u64)
}

fn vector(numbers: &[Value]) -> ultraviolet::Vec3 {
    [0, 1, 2].map(|axis| number(&numbers[axis]) as f32).into()
}

/// A unit with its default variants, in a state from time 0.
fn in_state(unit: &Value, state: &str, seed: Option<u64>) -> Solo {
    let spawn = Spawn::from(MOD.unit(text(&unit["template"])).unwrap());
    let mut solo = Solo::new(&MOD, seed.map_or(spawn, |seed| spawn.seed(seed)));
    let state = solo.name(state);
    solo.unit().play(state, 1.0).unwrap();
    solo.step(Duration::ZERO);
    solo
}

/// Each model's chain of attachpoints.
fn paths(solo: &Solo) -> Vec<String> {
    let mut paths: Vec<String> = Vec::new();
    for model in solo.crowd.span().models(solo.actor, solo.crowd.now()).unwrap() {
        let point = model.point.map_or("", |point| MOD.text(point).unwrap());
        let above = model.parent.map_or("", |parent| paths[usize::from(parent)].trim_end_matches('/'));
        paths.push(format!("{above}/{}{point}", if model.is_ammunition { "loaded-" } else { "" }));
    }
    paths
}

#[test]
#[ignore = "needs the sample data"]
fn all_nine_units_have_their_templates_speeds_and_times() {
    assert_eq!(MOD.units().count(), 9);
    for expected in units() {
        let unit = MOD.unit_info(MOD.unit(text(&expected["template"])).unwrap()).unwrap();
        assert_near(unit.walk_speed(), number(&expected["walk_speed"]), 1e-4);
        assert_near(unit.run_speed(), number(&expected["run_speed"]), 1e-4);
        let attack = |(kind, times): (&String, &Value)| {
            let state = MOD.name(&format!("attack_{}", kind.to_lowercase())).unwrap();
            (state, Attack::every(millis(&times["repeat_ms"])).first_hit_in(millis(&times["prepare_ms"])))
        };
        assert_eq!(unit.attacks().collect::<Vec<_>>(), entries(&expected["attacks"]).map(attack).collect::<Vec<_>>());
    }
}

#[test]
#[ignore = "needs the sample data"]
fn every_state_has_its_tree_of_props_its_clips_and_its_missile() {
    for (unit, (state, expected)) in units().flat_map(|unit| entries(&unit["states"]).map(move |state| (unit, state))) {
        let (mut solo, what) = (in_state(unit, state, None), format!("{} {state}", unit["template"]));
        let models: Vec<ModelInfo> = solo.crowd.span().models(solo.actor, Time::ZERO).unwrap().collect();
        let found = models.iter().zip(paths(&solo)).map(|(model, path)| {
            let mesh = model.mesh.map(|mesh| MOD.mesh_info(mesh).unwrap());
            (path, MOD.model_name(model.id.unwrap()).unwrap(), mesh.map_or("", |mesh| mesh.name()))
        });
        let wanted = list(&expected["models"])
            .iter()
            .map(|model| (text(&model["path"]).to_owned(), text(&model["actor"]), text(&model["mesh"])));
        assert_eq!(found.collect::<Vec<_>>(), wanted.collect::<Vec<_>>(), "{what}");

        for (place, model) in (0..).zip(list(&expected["models"])) {
            let layer = solo.layers().into_iter().find(|layer| layer.model == place);
            let plays = |candidate: &Value| {
                let rate = number(&candidate["speed"]) * 1e3 / number(&candidate["duration_ms"]);
                layer.is_some_and(|layer| {
                    MOD.clip(text(&candidate["file"])) == Ok(layer.clip)
                        && (layer.cycles_per_second / rate - 1.0).abs() < 1e-3
                })
            };
            // A prop that lacks the root's id plays its idle, which the expected candidates do not list.
            let lacks_id = place > 0
                && list(&model["animations"])
                    .iter()
                    .all(|candidate| candidate["id"] != expected["models"][0]["animations"][0]["id"]);
            assert!(list(&model["animations"]).iter().any(plays) || lacks_id, "{what} {}: {layer:?}", model["path"]);
        }

        // The bolt thrower has its `projectile` prop in every state, and shoots in only one.
        let missile = if state == "attack_ranged" { text(&expected["projectile"]) } else { "" };
        let state = solo.name(state);
        solo.unit().attack(state, Attack::every(ms(1000))).unwrap();
        solo.step(ms(1000));
        let hit = solo.events.iter().find(|event| event.kind == EventKind::Event).unwrap();
        let projectile = hit.projectile.map_or("", |model| MOD.model_name(model).unwrap());
        assert!(projectile == missile, "{what}: {projectile}");
    }
}

#[test]
#[ignore = "needs the sample data"]
fn props_and_skinned_vertices_are_where_the_game_has_them() {
    for unit in units() {
        let pose = &unit["pose"];
        let mut solo = in_state(unit, text(&pose["state"]), None);
        let models = list(&unit["states"][text(&pose["state"])]["models"]);
        let (mut world, mut slack) = (vec![Transform::IDENTITY], vec![2e-4]);
        // The expected pose has every model at one time of its first clip, which no rate gives them all at once. So each
        // is posed by a plain actor, and the tree is put together from those.
        let infos: Vec<ModelInfo> = solo.crowd.span().models(solo.actor, Time::ZERO).unwrap().collect();
        let mut posers = Vec::new();
        for (info, model) in infos.iter().zip(models) {
            let poser = info.mesh.map(|mesh| solo.crowd.spawn(mesh).unwrap());
            let clip = list(&model["animations"])
                .first()
                .map(|first| MOD.clip_info(MOD.clip(text(&first["file"])).unwrap()).unwrap());
            if let (Some(poser), Some(clip)) = (poser, clip) {
                solo.crowd
                    .plain(poser)
                    .unwrap()
                    .play(Playback::new(clip.id()).looping().starting_at(millis(&pose["time_ms"])))
                    .unwrap();
            }
            posers.push((poser, clip));
        }
        solo.step(Duration::ZERO);
        let span = solo.crowd.span();
        for (place, (info, expected)) in (1..).zip(infos[1..].iter().zip(list(&pose["props"]))) {
            let parent = usize::from(info.parent.unwrap());
            let local = match posers[parent] {
                (Some(poser), Some(_)) => span.socket(poser, info.point.unwrap(), Time::ZERO).unwrap(),
                _ => rigid_step(span, solo.actor, parent as u16, place),
            };
            // The bound holds 1.5% of a rig's size from a joint, and grows in proportion further out.
            let lever = |clip: ClipInfo| f64::from(clip.error_bound()) * 4.0;
            slack.push(slack[parent] * 2.0 + posers[parent].1.map_or(0.0, lever));
            world.push(world[parent] * local);
            let transform = list(&expected["transform"]);
            assert_near(
                (world[usize::from(place)].translation() - vector(transform)).mag(),
                0.0,
                slack[usize::from(place)],
            );
            let [x, y, z, w] = [3, 4, 5, 6].map(|at| number(&transform[at]) as f32);
            let (m, turn) =
                (world[usize::from(place)].to_array(), glam::Mat3::from_quat(glam::Quat::from_xyzw(x, y, z, w)));
            (0..9).for_each(|at| assert_near(m[at / 3 * 4 + at % 3], turn.col(at % 3)[at / 3].into(), 0.02));
        }
        for backend in backends() {
            let (draws, palettes) = evaluate(span, Time::ZERO, &[posers[0].0.unwrap()], backend);
            let (vertices, bound) =
                (skinned(&MOD, &draws[0], &palettes), posers[0].1.map_or(1e-4, |clip| clip.error_bound()));
            for (index, expected) in entries(&pose["vertices"]) {
                assert_near(
                    (vertices[index.parse::<usize>().unwrap()] - vector(list(expected))).mag(),
                    0.0,
                    bound.into(),
                );
            }
        }
    }
}

/// From a prop to its parent, which plays no clip.
fn rigid_step(span: &Span, actor: ActorId, parent: u16, prop: u16) -> Transform {
    let [parent, prop] =
        [parent, prop].map(|model| ultraviolet::Mat4::from(span.model_transform(actor, model, Time::ZERO).unwrap()));
    (parent.inversed() * prop).into()
}

#[test]
#[ignore = "needs the sample data"]
fn marker_traces_are_the_games_without_its_false_first_events() {
    let mut compared = 0;
    for (unit, (state, timeline)) in
        units().flat_map(|unit| entries(&unit["timelines"]).map(move |timeline| (unit, timeline)))
    {
        let mut solo = Solo::new(&MOD, MOD.unit(text(&unit["template"])).unwrap());
        let (name, prepare) = (solo.name(state), millis(&timeline["prepare_ms"]));
        solo.unit().attack(name, Attack::every(millis(&timeline["repeat_ms"])).first_hit_in(prepare)).unwrap();
        let mut fired = Vec::new();
        for update in 1..=timeline["steps"].as_u64().unwrap() {
            solo.step(millis(&timeline["step_ms"]));
            fired.extend(solo.events.iter().map(|event| (update, event.kind.as_str().to_owned(), event.model)));
        }
        // The trace is of one model. If that holds ammunition, others that do have loads of their own.
        let traced = paths(&solo).iter().position(|path| *path == timeline["path"]).unwrap() as u16;
        let loads_itself = fired.iter().any(|(_, kind, model)| kind == "load" && *model == traced);
        fired.retain(|(_, kind, model)| kind != "load" || *model == traced || !loads_itself);
        let mut fired: Vec<_> = fired.into_iter().map(|(update, kind, _)| (update, kind)).collect();
        // The game's first update fires every marker before the starting phase. Only one exactly on it is real.
        let is_real = |kind: &str| match timeline[kind].as_f64().or(timeline["event"].as_f64()) {
            Some(marker) => marker >= number(&timeline["start_phase"]) - 1e-9,
            None => false,
        };
        let expected =
            list(&timeline["fired"]).iter().map(|entry| (entry[0].as_u64().unwrap(), text(&entry[1]).to_owned()));
        let mut expected: Vec<_> = expected.filter(|(update, kind)| *update > 1 || is_real(kind)).collect();
        expected.sort();
        fired.sort();
        assert_eq!(fired, expected, "{} {state}", unit["template"]);
        compared += expected.len();
    }
    assert!(compared > 150);
}

#[test]
#[ignore = "needs the sample data"]
fn seeded_units_stay_finite_and_within_their_bounds_in_every_state() {
    for (unit, state) in units().flat_map(|unit| entries(&unit["states"]).map(move |(state, _)| (unit, state))) {
        for seed in 0..3 {
            let mut solo = in_state(unit, state, Some(seed));
            solo.step(ms(700 + 900 * seed));
            crate::drawing::assert_within_bounds(solo.crowd.span(), solo.actor, solo.crowd.now());
        }
    }
}

#[test]
#[ignore = "needs the sample data"]
fn every_gltf_file_is_posed_within_its_error_bound_on_every_back_end() {
    let (expected, mut compared) = (read_json("clips/expected.json"), 0);
    for (path, file) in entries(&expected["files"]).filter(|(_, file)| file["format"] == "gltf") {
        let baked = Baker::new()
            .root_motion(false)
            .input(sample_path(&format!("clips/{path}")))
            .space(throng_baker::Space::Source)
            .bake()
            .unwrap();
        let bank = Bank::from_bytes(baked.bytes()).unwrap();
        for (take, clip) in entries(&file["clips"]) {
            let info = bank.clip_info(bank.clip(take).unwrap()).unwrap();
            let tolerance = f64::from(info.error_bound()) + 1e-5 * number(&file["reach"]);
            for (time, positions) in entries(&clip["positions"]) {
                let mut solo = Solo::new(&bank, info.rig().skeleton().id());
                solo.plain().play(Playback::new(info.id()).once()).unwrap();
                solo.step(Duration::from_secs_f64(time.parse().unwrap()));
                for backend in backends() {
                    let (draws, palettes) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], backend);
                    assert_eq!(palettes.of(&draws[0]).len(), entries(positions).count(), "{path}");
                    for (joint, matrix) in info.rig().skeleton().joints().zip(palettes.of(&draws[0])) {
                        let off = (matrix.translation() - vector(list(&positions[joint.name]))).mag();
                        assert!(
                            f64::from(off) <= tolerance,
                            "{path} {take} {time} {}: {off} > {tolerance}",
                            joint.name
                        );
                        compared += 1;
                    }
                }
            }
        }
    }
    assert!(compared > 5000);
}
