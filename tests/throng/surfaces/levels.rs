use super::*;
use crate::fixtures::{Solo, assert_near, evaluate, sample_path, skinned};
use throng_baker::Geometry;

fn counts(mesh: MeshInfo) -> Vec<usize> {
    mesh.levels().map(|level| level.triangles().len()).collect()
}

/// The farthest that any point is from a surface. A fine grid on each triangle stands in for it, which adds up to
/// a 64th of its longest side.
fn farthest(points: &[Vec3], triangles: &[[u32; 3]]) -> f32 {
    const STEPS: u32 = 64;
    let grid = triangles.iter().flat_map(|corners| {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        let steps = (0..=STEPS).flat_map(|u| (0..=STEPS - u).step_by(4).map(move |v| (u as f32, v as f32)));
        steps.map(move |(u, v)| a + ((b - a) * u + (c - a) * v) / STEPS as f32)
    });
    let grid = Vec::from_iter(grid);
    let nearest = |point: &Vec3| grid.iter().map(|near| near.distance_squared(*point)).fold(f32::MAX, f32::min);
    points.iter().step_by(5).map(nearest).fold(0.0, f32::max).sqrt()
}

#[test]
fn each_level_has_half_the_triangles_of_the_last_on_the_same_vertices() {
    let bank = bake(baker("arm.glb", &arm(b"skin")));
    let arm = mesh(&bank, "arm.glb#Arm");
    assert_eq!(counts(arm).len(), 4);
    assert!(counts(arm).windows(2).all(|pair| (pair[0] / 3..=pair[0] / 2).contains(&pair[1])), "{:?}", counts(arm));
    for level in arm.levels() {
        assert!(level.shares_vertices() && level.vertices().eq(arm.vertices()));
        let [part] = Vec::from_iter(level.parts())[..] else { panic!("it has one part") };
        assert_eq!(part.triangles(), 0..level.triangles().len());
        assert_eq!(part.material().unwrap().id(), bank.materials().next().unwrap().id());
    }
    let errors = Vec::from_iter(arm.levels().map(|level| level.error()));
    assert!(errors[0] == 0.0 && errors.is_sorted() && errors[3] > errors[2], "{errors:?}");
    let picks = [-1.0, f32::NAN, errors[2], errors[3], f32::INFINITY].map(|error| arm.level_within(error).index());
    assert_eq!(picks, [0, 0, 2, 3, 3]);
}

#[test]
fn a_straight_limb_keeps_its_elbow() {
    let bank = bake(baker("arm.glb", &arm(b"skin")));
    let mut solo = Solo::new(&bank, bank.rig("arm.glb").unwrap());
    solo.plain().play(bank.clip("Bend").unwrap()).unwrap();
    solo.step(ms(500));
    let (draws, palettes) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::Portable);
    let bent = Vec::from_iter(skinned(&bank, &draws[0], &palettes).into_iter().map(|it| Vec3::new(it.x, it.y, it.z)));
    // A tube straight from the shoulder to the hand would pass 0.7 from the elbow.
    let coarsest = mesh(&bank, "arm.glb#Arm").levels().next_back().unwrap();
    let miss = farthest(&bent, coarsest.triangles());
    assert!(miss < 0.08, "{miss}");
}

/// A square of 2 × 2 on a grid of 8 × 8, flat but for its middle vertex.
fn spiked_floor(height: f32) -> Mesh {
    let mut mesh = Mesh { name: "Floor".into(), ..Mesh::default() };
    for (row, column) in (0..9).flat_map(|row| (0..9).map(move |column| (row, column))) {
        mesh.positions.push([
            column as f32 / 4.0,
            if (row, column) == (4, 4) { height } else { 0.0 },
            row as f32 / 4.0,
        ]);
        if row < 8 && column < 8 {
            let here = row * 9 + column;
            mesh.triangles.extend([[here, here + 9, here + 1], [here + 1, here + 9, here + 10]]);
        }
    }
    mesh
}

#[test]
fn the_error_of_a_made_level_is_measured_in_the_banks_units() {
    let floor = Document { meshes: vec![spiked_floor(0.1)], ..Document::default() };
    let flat = bake(baker("floor.glb", &floor));
    // Four times fewer triangles still have room for the spike.
    assert_eq!(counts(mesh(&flat, "floor.glb#Floor")).len(), 3);
    assert!(mesh(&flat, "floor.glb#Floor").levels().all(|level| level.error() < 1e-6));
    let error = |scale: &str| {
        let bank = bake(baker("arm.glb", &arm(b"skin")).set("scale", scale));
        mesh(&bank, "arm.glb#Arm").levels().next_back().unwrap().error()
    };
    assert_near(error("4") / error("1"), 4.0, 0.01);
    assert!((0.002..0.08).contains(&error("1")), "{}", error("1"));
}

#[test]
fn the_count_of_levels_can_be_chosen() {
    let baker = baker("arm.glb", &arm(b"skin"));
    let levels = |baker: Baker| counts(mesh(&bake(baker), "arm.glb#Arm")).len();
    assert_eq!([0, 1].map(|count| levels(baker.clone().levels(count))), [1, 2]);
    // Its 480 triangles cannot be halved four times without falling below 32.
    assert_eq!(levels(baker.clone().levels(8)), 4);
    assert_eq!(levels(baker.clone().geometry(Geometry::Omit)), 1);
    assert!(baker.levels(9).bake().unwrap_err().to_string().contains("the most is 8"));
}

#[test]
fn levels_from_the_cache_are_the_same_bytes() {
    let folder = tempfile::tempdir().unwrap();
    let bytes = |baker: Baker| baker.bake().unwrap().bytes().to_vec();
    let mut other = arm(b"skin");
    other.meshes[0].positions[100][0] += 0.05;
    for document in [arm(b"skin"), arm(b"skin"), other] {
        assert!(bytes(baker("arm.glb", &document).cache(folder.path())) == bytes(baker("arm.glb", &document)));
    }
}

#[test]
fn a_mesh_whose_vertices_are_all_in_one_place_bakes() {
    let mut floor = spiked_floor(0.0);
    floor.positions.fill([1.0; 3]);
    let bank = bake(baker("floor.glb", &Document { meshes: vec![floor], ..Document::default() }));
    assert!(mesh(&bank, "floor.glb#Floor").levels().all(|level| level.error() == 0.0));
}

#[test]
#[ignore = "needs the sample data"]
fn real_characters_have_levels_that_are_close_to_them() {
    for file in ["gltf/Knight.glb", "gltf/Fox.glb", "gltf/cesium_man.gltf"] {
        let bank = bake(Baker::new().input(sample_path("clips").join(file)));
        let rig = bank.rigs().next().unwrap();
        let total = |level: usize| {
            rig.meshes().map(|mesh| *counts(mesh).iter().take(level + 1).next_back().unwrap()).sum::<usize>()
        };
        let error = rig.meshes().filter_map(|mesh| mesh.levels().nth(1)).map(|level| level.error()).fold(0.0, f32::max);
        assert!(total(1) * 10 < total(0) * 6 && total(3) * 10 < total(0) * 2, "{file}: {:?}", [0, 1, 2, 3].map(total));
        assert!(error > 0.0 && error < 0.1 * rig.size(), "{file}: {error} of {}", rig.size());
    }
}
