//! An artist's work on unit files, through the real interface.

use crate::figure::art;
use crate::user::*;
use eframe::egui::{Vec2, vec2};
use throng_viewer::Start;

const FIGHTER: &str = "model = 'figure.glb'
props = [{ model = 'flag.glb', at = 'hand' }] # his colours

[states]
idle = 'Idle'
attack = { clip = 'Swing', event = 0.25, repeat_ms = 2000 } # guessed
";

/// The unit `u` of these files, in a state, from the front.
fn studio(texts: &[(&str, &str)], state: &str) -> (tempfile::TempDir, User) {
    let folder = art(texts);
    let start =
        Start { show: Some("u".into()), state: Some(state.into()), view: Some([0.0; 2]), ..opening(folder.path()) };
    (folder, User::new(start))
}

/// Saves, asserts that the reload changes nothing in the scene, and gives one file's text.
#[track_caller]
fn save(user: &mut User, folder: &tempfile::TempDir, file: &str) -> String {
    let before = user.scene();
    user.click("Save");
    user.wait_for("Reloads: ");
    assert_eq!(user.0.viewer.error(), None);
    assert_eq!(pixels_that_differ(&before, &user.scene()), 0);
    user.does_not_see("Not saved");
    std::fs::read_to_string(folder.path().join(file)).unwrap()
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_clips_marker_stands_under_its_hit_and_is_dragged_by_the_rulers_time() {
    let (folder, mut user) = studio(&[("u.unit.toml", FIGHTER)], "attack");
    // The hits are at 0.5, 2.5 and 4.5 s, and a mark's name starts 4 points after it.
    let (second, marks) = (user.find("2 s").x - user.find("1 s").x, user.in_timeline("event"));
    let times = Vec::from_iter(marks.iter().map(|mark| 1.0 + (mark.left() - 4.0 - user.find("1 s").x) / second));
    assert!(times.len() == 3 && times.iter().zip([0.5, 2.5, 4.5]).all(|(a, b)| (a - b).abs() < 0.02), "{times:?}");
    user.click("1 s");
    user.sees("frame 30.0 of 60");
    user.enter("30 fps", "24");
    user.sees("frame 24.0 of 48");

    // With no `prepare_ms` the first hit follows the event, and the viewer stays on it.
    user.drag(marks[0].center(), vec2(0.7 * second, 0.0));
    user.sees("attack event: at 0.6");
    user.sees("Time 1.200 s");
    user.sees("1.200 hit");
    assert_eq!(save(&mut user, &folder, "u.unit.toml"), FIGHTER.replace("0.25", "0.6"));
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_riders_markers_are_added_removed_and_saved_in_his_own_file() {
    let mount = "model = 'figure.glb'\nprops = { model = 'rider.unit.toml', at = 'root', offset = [1, 0, 0] }\n";
    let (folder, mut user) = studio(&[("u.unit.toml", mount), ("rider.unit.toml", FIGHTER)], "attack");
    user.click("1 s");
    user.enter("its name", "shout");
    user.click("+ note");
    user.sees("1.000 note shout");
    user.click("+ load");
    user.sees("1.000 load");
    user.click("Undo");
    user.does_not_see("1.000 load");
    user.click("Remove");
    user.sees("attack event: removed");
    let rider = FIGHTER
        .replace("event = 0.25, repeat_ms = 2000", "repeat_ms = 2000, markers = [{ name = \"shout\", at = 0.5 }]");
    assert_eq!(save(&mut user, &folder, "rider.unit.toml"), rider);
    assert_eq!(std::fs::read_to_string(folder.path().join("u.unit.toml")).unwrap(), mount);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_gizmo_moves_and_turns_a_prop_to_where_the_saved_file_has_it() {
    let (folder, mut user) = studio(&[("u.unit.toml", FIGHTER)], "idle");
    user.click("Models");
    user.sees("flag.glb\non hand");
    user.click("flag.glb");
    // From the front, the X arrow points right and the Y arrow up.
    let (x, y) = (user.find("X"), user.find("Y"));
    let (arrow, first) = (x.x - y.x, user.scene());
    user.drag(y, vec2(0.0, -40.0));
    assert!((user.find("Y") - y - vec2(0.0, -40.0)).length() < 2.0, "the arrow has not kept to the pointer");
    assert!(pixels_that_differ(&first, &user.scene()) > 1000);

    // The ring about Z faces the camera, and a drag along it by its radius is one radian.
    let (centre, radius) = (user.find("X") - vec2(arrow, 0.0), arrow * 0.042 / 0.075);
    let (outwards, along) = (Vec2::angled(2.356), Vec2::angled(0.785));
    user.hold(centre + outwards * radius, along * radius);
    let held = user.scene();
    user.let_go();
    // Only the ring's colour changes when the bake takes the place of the preview.
    assert!(pixels_that_differ(&held, &user.scene()) < 1200);

    let text = save(&mut user, &folder, "u.unit.toml");
    let (front, rest) = text.split_once(", offset = [0, ").unwrap();
    let (up, rest) = rest.split_once(", 0], rotation_degrees = [0, 0, ").unwrap();
    let (degrees, back) = rest.split_once(']').unwrap();
    assert_eq!(format!("{front}{back}"), FIGHTER);
    assert!(up.parse::<f32>().unwrap() > 0.1 && (degrees.parse::<f32>().unwrap() - 57.3).abs() < 4.0, "{text}");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn selections_combine_and_a_mesh_is_saved_for_the_unit_or_for_a_variant() {
    let text = "model = 'figure.glb'
variants.arms = { bare = {}, armed = { meshes = ['Sword'] } }
variants.rank = { private = {}, ensign = { props = { model = 'flag.glb', at = 'hand' } } }
";
    let (folder, mut user) = studio(&[("u.unit.toml", text)], "idle");
    user.click("Models");
    user.does_not_see("flag.glb");
    for (group, variant) in [("arms", "armed"), ("rank", "ensign")] {
        user.click(&format!("{group}: no selection"));
        user.click(variant);
    }
    user.sees("Sword\nflag.glb");

    // The tree's own box, left of the name, hides a mesh in the viewer alone.
    let (whole, switch) = (user.scene(), user.all("Cape")[0].left_center() - vec2(20.0, 0.0));
    user.drag(switch, Vec2::ZERO);
    let capeless = user.scene();
    assert!(pixels_that_differ(&whole, &capeless) > 1000);
    user.does_not_see("Not saved");
    user.drag(switch, Vec2::ZERO);

    user.drag(user.all("Cape")[1].center(), Vec2::ZERO);
    user.sees("Cape: hidden");
    assert_eq!(pixels_that_differ(&capeless, &user.scene()), 0);
    user.click("with armed");
    user.click("Cape");
    assert_eq!(pixels_that_differ(&whole, &user.scene()), 0);
    let saved = text.replace("['Sword']", "['Sword', \"Cape\"]") + "meshes = [\"Body\", \"Cap\"]\n";
    assert_eq!(save(&mut user, &folder, "u.unit.toml"), saved);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_file_that_was_changed_meanwhile_is_not_saved_over() {
    let (folder, mut user) = studio(&[("u.unit.toml", FIGHTER)], "attack");
    user.enter("0.250", "0.4");
    user.sees("0.800 hit");
    let path = folder.path().join("u.unit.toml");
    edit(&path, "0.25", "0.1");
    user.wait_for("it has been changed outside the viewer");
    user.click("Save");
    assert_eq!(std::fs::read_to_string(path).unwrap(), FIGHTER.replace("0.25", "0.1"));
    user.sees("0.800 hit");
    user.click("Reload");
    user.sees("0.200 hit");
    user.does_not_see("changed outside");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_trail_follows_the_weapon_and_the_target_stands_at_the_range() {
    let (_folder, mut user) = studio(&[("u.unit.toml", &FIGHTER.replace("props =", "# props ="))], "attack");
    user.drag(eframe::egui::pos2(500.0, 100.0), vec2(150.0, 20.0));
    user.click("1 s");
    let before = user.scene();
    user.click("Trail");
    // A quarter of the way through the swing, the hand is 0.5 forward and the sword's tip 1 further.
    user.sees("At the hit, Sword reaches 1.50");
    assert!(pixels_that_differ(&before, &user.scene()) > 500);
    user.click("Target");
    user.enter("at 3.00", "1.5");
    let near = user.find("range 1.5");
    user.enter("at 1.50", "1");
    // The camera has gone round to the figure's right, from where it faces right.
    assert!(user.find("range 1").x < near.x - 20.0);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn opening_something_else_asks_before_a_change_is_lost() {
    for (answer, event) in [("Save them", "0.6"), ("Drop them", "0.25")] {
        let (folder, mut user) = studio(&[("u.unit.toml", FIGHTER)], "attack");
        let second = user.find("2 s").x - user.find("1 s").x;
        user.drag(user.in_timeline("event")[0].center(), vec2(0.7 * second, 0.0));
        user.click("Open");
        user.click("Cancel");
        user.sees("attack event: at 0.6");
        user.click("Open");
        user.click(answer);
        user.does_not_see("ot saved");
        assert_eq!(std::fs::read_to_string(folder.path().join("u.unit.toml")).unwrap(), FIGHTER.replace("0.25", event));
    }
}
