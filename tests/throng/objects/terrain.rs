//! The navmesh and the colliders of a level file.

use super::*;

/// The result for a villager who stands up, and so ends 0.7 m ahead of the object.
fn standing_at([x, y, z]: [f64; 3], yaw: f64, navmesh: &Value, colliders: Value) -> String {
    let site = Site::village().helpers(&[("Lead", "Animation('StandUp':'sitting,front':'Villager')")]);
    let (sin, cos) = yaw.to_radians().sin_cos();
    let object = json!([{"name": "it", "helperSet": "Set", "pos": [x + 0.7 * sin, y - 0.7 * cos, z], "yaw": yaw}]);
    site.set("objects", object)
        .set("navmesh", navmesh.clone())
        .set("colliders", colliders)
        .variants(&[RESULT, 13])
        .concat()
        .trim()
        .into()
}

/// Ten metres square, and rising along x.
fn square(origin: f64, rise: f64) -> Value {
    let vertices =
        [[0.0, 0.0], [10.0, 0.0], [10.0, 10.0], [0.0, 10.0]].map(|[x, y]| [origin + x, origin + y, rise * x]);
    json!({"vertices": vertices, "polygons": [[0, 1, 2, 3]]})
}

#[test]
fn tolerances_are_inclusive_and_exact_also_far_from_the_origin() {
    for origin in [0.0, -3000.3, 5e6 + 0.1] {
        let at =
            |[x, y, z]: [f64; 3], boxes| standing_at([origin + x, origin + y, z], 0.0, &square(origin, 0.0), boxes);
        for on in [[10.1, 5.0, 0.5], [5.0, -0.1, -0.5], [10.06, 10.08, 0.0]] {
            assert_eq!(at(on, json!([])), "Valid", "{origin} {on:?}");
        }
        for off in [[10.1001, 5.0, 0.0], [5.0, 5.0, 0.5001], [10.08, 10.08, 0.0]] {
            assert_eq!(at(off, json!([])), "InvalidMNM", "{origin} {off:?}");
        }
        let beside = |x: f64, z: f64| {
            at([5.0, 5.0, 0.0], json!([{"name": "a", "center": [origin + x, origin + 5.0, z], "half": [1, 1, 1]}]))
        };
        assert_eq!([beside(6.2999, 1.0), beside(5.0, -0.6999), beside(5.0, 2.7999)], ["Valid"; 3]);
        assert_eq!([beside(6.2998, 1.0), beside(5.0, -0.6998), beside(5.0, 2.7998)], ["InvalidCollisions a"; 3]);
    }
}

#[test]
fn a_slope_has_its_height_at_the_nearest_point() {
    let results = [[4.0, 5.0, 2.45], [4.0, 5.0, 1.45], [10.1, 5.0, 4.52], [10.1, 5.0, 5.52]]
        .map(|at| standing_at(at, 0.0, &square(0.0, 0.5), json!([])));
    assert_eq!(results, ["Valid", "InvalidMNM", "Valid", "InvalidMNM"]);
}

#[test]
fn the_actors_box_turns_with_it_and_ignores_only_its_own_object() {
    let post =
        |name: &str, x: f64, y: f64| json!({"name": name, "center": [5.0 + x, 5.0 + y, 1], "half": [0.01, 0.01, 1]});
    let among = |yaw, posts| standing_at([5.0, 5.0, 0.0], yaw, &square(0.0, 0.0), posts);
    // At 30° the corner at 45° is at 75°, and a turn the wrong way would put it at 15°.
    let posts = json!([post("at_75", 0.104, 0.386), post("at_15", 0.386, 0.104), post("inside", 0.1, 0.0)]);
    let hit = [0.0, 30.0, -30.0].map(|yaw| among(yaw, posts.clone()).replace("InvalidCollisions ", ""));
    assert_eq!(hit, ["inside", "at_75;inside", "at_15;inside"]);
    let plank =
        |yaw, owner| json!([{"name": "plank", "center": [6, 6, 1], "half": [2, 0.05, 1], "yaw": yaw, "owner": owner}]);
    let results = [plank(45, "other"), plank(-45, "other"), plank(45, "it")].map(|planks| among(0.0, planks));
    assert_eq!(results, ["InvalidCollisions plank", "Valid", "Valid"]);
}

#[test]
fn a_polygon_is_turned_over_if_need_be_and_refused_if_it_is_not_convex() {
    let with = |polygon: Value| {
        let vertices = json!([[0, 0, 0], [60, 0, 0], [60, 10, 0], [0, 10, 0], [30, 5, 0], [30, 10, 0]]);
        Site::village()
            .helpers(&[("Lead", "Animation('SitDown':'back':'Guard')")])
            .set("navmesh", json!({"vertices": vertices, "polygons": [polygon]}))
    };
    assert_eq!(with(json!([0, 1, 1, 2, 5, 3])).variants(&[RESULT]), ["Valid"]);
    assert_eq!(with(json!([3, 2, 1, 0])).variants(&[RESULT]), ["Valid"]);
    assert!(with(json!([3, 2, 1, 0])).level().warnings[0].contains("clockwise"));
    assert_eq!(with(json!([2, 5, 3])).variants(&[RESULT]), ["InvalidMNM"]);
    for polygon in [json!([0, 1, 2, 4, 3]), json!([0, 2, 1, 3]), json!([0, 1, 2, 0, 1, 2])] {
        assert!(with(polygon).try_level().err().unwrap().contains("navmesh.polygons[0]: it is not convex"));
    }
}
