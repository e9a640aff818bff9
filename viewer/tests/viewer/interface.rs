//! An artist's work on the built-in army, through the real interface.

use crate::user::*;
use eframe::egui::vec2;
use std::time::Duration;
use throng_sandbox::army;
use throng_viewer::Start;

/// One unit of a copy of the army's mod, in a state.
fn studio(unit: &str, state: &str) -> (tempfile::TempDir, User) {
    let folder = folder_of(army::files());
    let mut start = Start { state: Some(state.into()), ..opening(folder.path()) };
    start.source.units = vec![unit.into()];
    (folder, User::new(start))
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn an_artist_opens_a_mod_picks_a_unit_attacks_and_scrubs() {
    let (folder, mut user) = (folder_of(army::files()), User::new(opening("no such file.glb")));
    assert!(
        user.0.viewer.error().is_some_and(|error| error.contains("no such file.glb") && user.text().contains(error))
    );
    user.enter("no such file.glb", folder.path().to_str().unwrap());
    user.enter("Search", "unit RID");
    user.does_not_see("spearman");
    user.click("rider");
    user.click("attack_melee");
    user.sees("1500 ms\nFirst hit\n900 ms");
    let before = user.scene();

    user.click("2.5 s");
    user.sees("Time 2.500 s");
    user.sees("2.400 hit");
    assert!(pixels_that_differ(&before, &user.scene()) > 1000);
    user.click("1 s");
    user.sees("0.900 hit");
    user.does_not_see("2.400 hit");
    user.click("Restart");
    assert_eq!(pixels_that_differ(&before, &user.scene()), 0);

    user.enter("1500 ms", "700");
    user.click("0.25×");
    user.watch(6400);
    user.sees("Time 1.600 s");
    user.sees("1.600 hit");
    user.click("Back");
    user.sees("Time 1.583 s");
    user.does_not_see("1.600 hit");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_dragged_load_shows_the_arrow_at_once_and_gives_its_attribute() {
    let (_folder, mut user) = studio("units/archer", "attack_ranged");
    user.sees("arrow.xml is shown");
    user.watch(1300);
    user.sees("0.800 hit arrow.xml");
    user.sees("arrow.xml is hidden");
    // The clip's row has `event` at 0.4 and `load` at 0.7.
    let event = user.in_timeline("event")[0];
    let load = user.in_timeline("load").into_iter().find(|load| load.left() > event.left()).unwrap();
    user.drag(load.center(), vec2((event.left() - load.left()) / 0.3 * 0.15, 0.0));
    // A cycle of 2 s has its hit at 0.8 s, so 0.15 of it later is 1.1 s.
    user.sees("Time 1.100 s");
    user.sees("1.100 load");
    user.sees("arrow.xml is shown");
    user.sees(r#"name="attack_ranged" file="archer.glb#Shoot""#);
    user.click("Copy");
    assert_eq!(user.0.clipboard, r#"load="0.55""#);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_prop_of_actor_xml_is_moved_with_all_that_it_carries_and_gives_its_attributes() {
    let (folder, mut user) = studio("units/rider", "idle");
    user.click("Models");
    user.click("knight.xml");
    let before = user.scene();
    user.enter("y 0.000", "0.25");
    user.enter("y 0", "30");
    let moved = user.scene();
    assert!(pixels_that_differ(&before, &moved) > 1000);
    user.sees(r#"actor="props/knight.xml" attachpoint="rider""#);
    user.click("Copy");
    assert_eq!(user.0.clipboard, r#"offset="0 0.25 0" rotation_degrees="0 30 0""#);

    let pasted = format!(r#"attachpoint="rider" {}"#, user.0.clipboard);
    edit(&folder.path().join("art/actors/units/rider.xml"), r#"attachpoint="rider""#, &pasted);
    user.wait_for("Reloads: 1");
    assert!(pixels_that_differ(&moved, &user.scene()) < 50);
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_riders_file_reloads_in_place_and_a_broken_one_keeps_the_last_good_model() {
    let (folder, mut user) = studio("units/rider", "attack_melee");
    let (thrust, framed) = (folder.path().join("art/variants/knight/attack_melee.xml"), user.scene());
    user.drag(eframe::egui::pos2(500.0, 100.0), vec2(120.0, 20.0));
    assert!(pixels_that_differ(&framed, &user.scene()) > 10_000, "the camera has not moved");
    user.watch(1000);
    let before = user.scene();

    edit(&thrust, r#"event="0.6""#, r#"event="0.6" sound="0.5""#);
    user.wait_for("0.750 sound");
    user.sees("Time 1.000 s");
    assert_eq!(pixels_that_differ(&before, &user.scene()), 0, "the camera or the time has moved");

    edit(&thrust, "</animations>", "</animation>");
    user.wait_for("knight/attack_melee.xml:");
    user.sees("0.750 sound");
    user.sees("knight.glb#Thrust");

    edit(&thrust, "</animation>", "</animations>");
    edit(&thrust, r#"event="0.6" sound="0.5""#, r#"event="0.2""#);
    user.wait_for("0.900 sound");
    assert_eq!(user.0.viewer.error(), None);
    assert!(pixels_that_differ(&before, &user.scene()) > 200, "the rider is posed as he was");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn sliding_feet_get_the_speed_that_cures_them_and_the_ground_moves_with_the_unit() {
    let (folder, mut user) = studio("units/archer", "walk");
    user.does_not_see("The feet keep pace");
    user.watch(250);
    let moving = user.scene();
    user.click("Move");
    assert!(pixels_that_differ(&moving, &user.scene()) > 1000);
    // At 1.5 a second, the ground has slid by three whole squares after 2 s.
    user.watch(1750);
    let still = user.scene();
    user.click("Move");
    assert!(still.iter().zip(user.scene()).all(|(a, b)| a[0].abs_diff(b[0]) <= 2));

    edit(&folder.path().join("art/variants/archer/base.xml"), r#"speed="70""#, r#"speed="140""#);
    user.wait_for("The feet keep pace");
    user.click("Try it");
    user.click("Copy");
    let cure: u32 = user.0.clipboard.split('"').nth(1).unwrap().parse().unwrap();
    assert!((65..=75).contains(&cure), "the walk was made for a speed of 70, not {cure}");
    user.sees(&format!("speed {cure}"));
    user.does_not_see("The feet keep pace");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn the_seed_and_each_overlay_change_the_picture() {
    let (_folder, mut user) = studio("units/rider", "idle");
    for switch in ["Seed", "Skeleton", "Prop points", "Bounds", "Ground"] {
        let before = user.scene();
        user.click(switch);
        assert!(pixels_that_differ(&before, &user.scene()) > 100, "{switch}");
    }
    user.sees("weapon_R");
    // A template that is not yet baked is listed all the same.
    user.click("woodcutter");
    user.click("gather_tree");
    user.watch(3000);
    user.sees("note chop");
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_battle_is_culled_put_in_tiers_and_timed() {
    let mut user = User::new(Start { battle: Some(2000), time: Duration::from_secs(3), ..Start::default() });
    let count = |user: &User, what: &str| -> usize {
        user.text().lines().find_map(|line| line.split_once(what)?.0.parse().ok()).unwrap()
    };
    assert!((100..1500).contains(&count(&user, " actors in view")));
    let scene = user.scene();
    let of_team = |own: usize| scene.iter().filter(|pixel| pixel[own] / 2 > pixel[2 - own].max(20)).count();
    assert!(of_team(0) > 500 && of_team(2) > 500, "{} red and {} blue", of_team(0), of_team(2));
    user.click("Culling");
    assert!(count(&user, " actors in view") >= 2000 && count(&user, " at every 4th") > 0);
    user.click("Level of detail");
    assert_eq!(count(&user, " at full detail"), count(&user, " actors in view"));
    for part in ["Animation\n", "Drawing\n"] {
        assert!(user.text().split_once(part).unwrap().1.lines().next().unwrap().trim().parse::<f64>().is_ok());
    }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_battle_on_the_gpu_looks_as_it_does_on_the_cpu() {
    let mut user = User::new(Start { battle: Some(400), time: Duration::from_millis(3100), ..Start::default() });
    user.click("Level of detail");
    let on_cpu = user.scene();
    user.click("On the GPU");
    let on_gpu = user.scene();
    user.0.settle();
    user.sees(" actors posed by the CPU");
    let is_far_off = |(a, b): &(&[u8; 3], &[u8; 3])| (0..3).any(|channel| a[channel].abs_diff(b[channel]) > 40);
    let differing = on_cpu.iter().zip(&on_gpu).filter(is_far_off).count();
    let of_soldiers = on_cpu.iter().filter(|pixel| pixel[0].abs_diff(pixel[2]) > 40).count();
    assert!(of_soldiers > 2000 && differing * 10 < of_soldiers, "{differing} pixels of {of_soldiers} differ");
}
