//! `throng-viewer` itself, with no window.

use std::path::Path;
use std::process::Command;

/// What it says, if it fails.
fn run(folder: &Path, arguments: &str, environment: &[(&str, &str)]) -> Result<(), String> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_throng-viewer"));
    command.current_dir(folder).args(arguments.split(' ')).envs(environment.iter().copied());
    let output = command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(!message.contains("panicked"), "{message}");
    if output.status.success() { Ok(()) } else { Err(message) }
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn a_bank_gives_a_picture_and_a_film_and_a_mistake_gives_no_file() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    throng_sandbox::army::bake().unwrap().write(folder.join("army.throng")).unwrap();
    let run = |arguments: &str| run(folder, &format!("army.throng --size 200x120 --bare {arguments}"), &[]);
    assert!(run("--show units/archr --screenshot a.png").unwrap_err().contains("the nearest is `units/archer`"));
    assert!(
        run("--show units/archer --state fly --screenshot a.png").unwrap_err().contains("it has attack_ranged, death")
    );
    assert!(run("--screenshot army.throng").unwrap_err().contains("end its name in .png"));
    assert!(!folder.join("a.png").exists());

    run("--show units/archer --state walk --screenshot a.png --record a.gif --seconds 0.2").unwrap();
    let picture = image::open(folder.join("a.png")).unwrap().into_rgb8();
    assert!(
        picture.dimensions() == (200, 120) && picture.pixels().filter(|pixel| pixel[2] / 2 > pixel[0]).count() > 50
    );
    let film = std::fs::read(folder.join("a.gif")).unwrap();
    // Each frame starts with its control block, which gives it four hundredths of a second.
    let frames = film.windows(6).filter(|bytes| matches!(bytes, [0x21, 0xF9, 4, _, 4, 0]));
    assert!(film.starts_with(b"GIF89a") && frames.count() == 5);
}

#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a Vulkan driver"]
fn with_no_gpu_or_no_display_it_says_so() {
    let folder = tempfile::tempdir().unwrap();
    let no_driver = [("VK_DRIVER_FILES", "none.json"), ("VK_ICD_FILENAMES", "none.json")];
    assert!(run(folder.path(), "--screenshot a.png", &no_driver).unwrap_err().contains("there is no usable GPU"));
    assert!(run(folder.path(), "--bare", &[]).unwrap_err().contains("no window can be opened (neither"));
}

#[test]
#[ignore = "needs a Vulkan driver, and the example to be built"]
fn the_manuals_minimal_renderer_is_the_example_and_draws_both_teams() {
    let (page, example) = (include_str!("../../../docs/gpu.md"), include_str!("../../examples/minimal.rs"));
    assert!(
        page.replace('\r', "").contains(&example.replace('\r', "")),
        "docs/gpu.md must show examples/minimal.rs as it is"
    );
    let folder = tempfile::tempdir().unwrap();
    throng_sandbox::army::bake().unwrap().write(folder.path().join("army.throng")).unwrap();
    let program = Path::new(env!("CARGO_BIN_EXE_throng-viewer")).with_file_name("examples/minimal");
    assert!(Command::new(program).current_dir(&folder).arg("army.throng").status().unwrap().success());
    let picture = image::open(folder.path().join("crowd.png")).unwrap().into_rgb8();
    let of_team = |own: usize| picture.pixels().filter(|pixel| pixel[own] / 2 > pixel[2 - own]).count();
    assert!(of_team(0) > 20_000 && of_team(2) > 20_000, "{} red and {} blue", of_team(0), of_team(2));
}
