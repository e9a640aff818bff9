//! What is said of a unit file that is wrong.

use super::art::*;

#[test]
fn a_fault_has_its_file_its_line_its_cause_and_the_nearest_name() {
    let cases = [
        ("walkspeed = 1", "`walkspeed` is not a key of a unit file; the nearest is `walk_speed`"),
        ("walk_speed = 1,5", "decimal comma"),
        ("walk_speed = -1", "from 0 to 1000"),
        ("run_speed = nan", "it must be a number"),
        ("meshes = ['Bodi']", "knight.glb has no mesh `Bodi`; the nearest is `Body`"),
        ("meshes = ['X*']", "has no mesh `X*`"),
        ("states = 'Idle'", "it must be a table"),
        ("states.idle = 'Swng'", "knight.glb has no take `Swng`; the nearest is `Swing`"),
        ("states.idle = 'knight.glb'", "name both the file and the take"),
        ("states.idle = 'axe.glb'", "axe.glb has no take"),
        ("states.idle = 3", "it must be a clip's name"),
        ("states = { idle = 'Idle', Idle = 'Fall' }", "`idle` is there twice"),
        ("states.idle = { event = 0.5 }", "`idle` needs a `clip`"),
        ("states.idle = { clip = 'Idle', evnt = 0.5 }", "the nearest is `event`"),
        ("states.idle = { clip = 'Idle', event = 1.4 }", "`event` is 1.4; it must be a fraction from 0 to 1"),
        ("states.idle = { clip = 'Idle', sound = 'a.ogg' }", "goes in [sounds]"),
        ("states.idle = { clip = 'Idle', speed = 100 }", "a multiple of the clip's own rate"),
        ("states.idle = { clip = 'Idle', stride = 1 }", "only `walk` and `run`"),
        ("states.walk = { clip = 'Walk', stride = 1, speed = 1 }", "keep one"),
        ("states.idle = { clip = 'Idle', frequency = 0.5 }", "a whole number"),
        ("states.idle = { clip = 'Idle', markers = [{ at = 0.5 }] }", "a marker needs a `name`"),
        ("states.hit = { clip = 'Idle', repeat_ms = 0 }", "milliseconds from 1 to 3600000"),
        ("states.hit = [{ clip = 'Idle', repeat_ms = 5 }, { clip = 'Fall', repeat_ms = 6 }]", "give it once"),
        ("sounds.driver = 'a.atr'", "move it above"),
        ("variants.a = {}", "has no variant"),
        ("variants.a.b.states.hit = { clip = 'Idle', repeat_ms = 5 }", "the unit's own [states]"),
        ("props = [{ model = 'ax.glb', at = 'hand' }]", "there is no art/ax.glb; the nearest is `axe.glb`"),
        ("props = [{ model = '../axe.glb', at = 'hand' }]", "outside the input"),
        ("props = [{ model = 'axe.png', at = 'hand' }]", "a whole model file or a unit file"),
        ("props = [{ model = 'axe.glb' }]", "needs an `at`"),
        ("props = [{ model = 'axe.glb', at = 'hnd' }]", "socket `hnd`; the nearest is `hand`"),
        ("props = [{ model = 'axe.glb', at = 'projectile' }]", "kept for ammunition and missiles"),
        (
            "props = [{ model = 'axe.glb', at = 'hand', offset = [0, 0,5, 0] }]",
            "three numbers, as in [0, 0.5, 0], and has 4",
        ),
        ("props = [{ model = 'u.unit.toml', at = 'hand' }]", "the props form a cycle: u.unit.toml -> u.unit.toml"),
        ("sockets.tip = { at = 'tip' }", "socket `tip`"),
        ("base = 'u.unit.toml'", "the bases form a cycle: u.unit.toml -> u.unit.toml"),
        ("driver = 'axe.glb'", "a graph's or a tree's file"),
    ];
    for (line, words) in cases {
        let error =
            baker(&[("u.unit.toml", format!("model = 'knight.glb'\n\n{line}\n"))]).bake().unwrap_err().to_string();
        assert!(error.starts_with("art/u.unit.toml:3: ") && error.contains(words), "{line}: {error}");
    }
}

#[test]
fn a_unit_needs_a_model_and_a_clip_needs_joints() {
    let error = |text: &str| baker(&[("u.unit.toml", text)]).bake().unwrap_err().to_string();
    assert!(error("").starts_with("art/u.unit.toml: it has no `model`"));
    assert!(error("model = 'axe.glb'\nstates.idle = 'Idle'").starts_with("art/u.unit.toml:2: axe.glb has no joints"));
}

#[test]
fn another_characters_clip_is_refused_with_the_setting_that_lends_it() {
    let files = [
        ("mage.glb", figure(true, vec![gesture("Cast", 1.0, 2.0)])),
        ("u.unit.toml", "model = 'mage.glb'\nstates.idle = 'knight.glb#Swing'".into()),
    ];
    let own = baker(&files).set("models.mage.glb.rig", "own");
    let error = own.bake().unwrap_err().to_string();
    assert!(error.contains("give knight.glb the setting rig = [\"knight.glb\", \"mage.glb\"]"), "{error}");
    let lent = bank_of(own.set("models.knight.glb.rig", "[\"knight.glb\", \"mage.glb\"]"));
    assert_eq!(spawn(&lent, "u").base_clip().0, "knight.glb#Swing@mage.glb");
}

#[test]
fn a_check_lists_the_faults_of_every_unit_and_lints_the_sound_ones() {
    let linted = "model = 'knight.glb'
        states.walk = { clip = 'Walk', speed = 1 }
        states.attack_melee = 'Idle'
        states.death = 'Fall'";
    let problems = baker(&[
        ("a.unit.toml", "model = 'knight.glb'\nmeshes = ['Bodi']\nstates.idle = 'Idel'"),
        ("b.unit.toml", "modle = 'knight.glb'"),
        ("c.unit.toml", linted),
    ])
    .check();
    let of_units = problems.iter().filter(|problem| problem.units().len() > 0);
    let found = Vec::from_iter(of_units.map(|own| (own.units().collect::<String>(), own.line().unwrap(), own.rule())));
    let expected = [
        ("a", 2, "unit-left-out"),
        ("a", 3, "unit-left-out"),
        ("b", 1, "unit-left-out"),
        ("c", 2, "sliding-feet"),
        ("c", 3, "attack-without-event"),
    ];
    assert_eq!(found, expected.map(|(unit, line, rule)| (unit.to_owned(), line, rule)));
    // A death does not loop, so its seam is no fault.
    assert!(problems.iter().all(|problem| !problem.message().contains("#Fall")), "{problems:?}");
}
