//! The `throng` program, run as scripts run it.

use crate::fixtures::*;
use serde_json::Value;
use std::process::Command;
use tempfile::TempDir;

/// A folder with the built-in army's files in `mod/` and their bank in `army.throng`.
pub struct Workshop(pub TempDir);

impl Workshop {
    pub fn new() -> Self {
        let shop = Self(tempfile::tempdir().unwrap());
        throng_sandbox::army::files().into_iter().for_each(|(name, bytes)| shop.write(&format!("mod/{name}"), bytes));
        shop.write("army.throng", throng_sandbox::army::bake().unwrap().bytes());
        shop
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn command(&self, arguments: &str) -> Command {
        // A program that was built for another CPU is started through an emulator.
        let runner = std::env::var_os("THRONG_TEST_RUNNER");
        let mut words = runner.into_iter().chain([env!("CARGO_BIN_EXE_throng").into()]);
        let mut command = Command::new(words.next().unwrap());
        command
            .args(words)
            .args(arguments.split_whitespace())
            .current_dir(&self.0)
            .env("THRONG_CACHE_DIR", self.0.path().join(".cache"));
        command
    }

    /// The exit status, standard output and standard error.
    pub fn run(&self, arguments: &str) -> (Option<i32>, String, String) {
        let output = self.command(arguments).output().unwrap();
        (output.status.code(), String::from_utf8(output.stdout).unwrap(), String::from_utf8(output.stderr).unwrap())
    }

    #[track_caller]
    pub fn output(&self, arguments: &str) -> String {
        let (status, out, errors) = self.run(arguments);
        assert_eq!(status, Some(0), "{errors}");
        out
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.output(&format!("{arguments} --json"))).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, expected: i32, words: &str) {
        let (status, out, errors) = self.run(arguments);
        assert!(status == Some(expected) && out.is_empty() && errors.contains(words), "{status:?} {out} {errors}");
    }
}

#[test]
fn bake_takes_a_plain_actor_from_a_mod_over_another() {
    let shop = Workshop::new();
    shop.write("extra/art/meshes/stick.glb", stick());
    shop.write(
        "extra/art/actors/props/x.xml",
        "<actor><group><variant><mesh>stick.glb</mesh></variant></group></actor>",
    );
    assert_eq!(shop.json("bake mod extra --actor-file props/x.xml -o x.throng")["units"], 0);
    let bank = throng::Bank::from_bytes(&shop.read("x.throng")).unwrap();
    let mut crowd = throng::Crowd::new(bank.clone());
    let actor = crowd.spawn(bank.model("props/x.xml").unwrap()).unwrap();
    crowd.advance(std::time::Duration::from_millis(10), &mut throng::Events::new()).unwrap();
    assert_eq!(crowd.span().models(actor, at(10)).unwrap().count(), 1);
    shop.refuses("bake mod extra --actor-file props/y.xml -o x.throng", 1, "the nearest is `props/x.xml`");
}

#[test]
fn bake_reports_what_it_wrote_and_gives_the_same_bytes_again() {
    let shop = Workshop::new();
    let summary = shop.json("bake mod --unit units/archer --unit units/rider -o a.throng");
    assert_eq!((&summary["units"], &summary["warnings"]), (&2.into(), &Value::Array(Vec::new())));
    assert_eq!(summary["bytes"], shop.read("a.throng").len());
    assert!(summary["error_mm"].as_f64().is_some_and(|error| error > 0.0 && error <= 1.0));
    assert!(shop.output("bake mod --unit units/archer --unit units/rider -o b.throng").contains("2 units"));
    assert!(shop.read("a.throng") == shop.read("b.throng"));
    assert_eq!(shop.json("inspect a.throng")["clips"].as_array().unwrap().len(), summary["clips"]);
    assert!(
        shop.json("bake mod --unit units/archer --unit units/rider -o c.throng --error 20")["key_bytes"].as_u64()
            < summary["key_bytes"].as_u64()
    );
}

#[test]
fn a_failed_bake_leaves_the_old_bank_and_never_replaces_an_input() {
    let (shop, old) = (Workshop::new(), ARMY.content_hash());
    shop.write("broken.glb", b"glTF\x02\0\0\0");
    shop.refuses("bake broken.glb -o army.throng", 1, "broken.glb");
    shop.refuses("bake mod --unit units/archr -o army.throng", 1, "units/archer");
    shop.refuses("bake mod/art/meshes/archer.glb -o mod/art/meshes/archer.glb", 1, "replace this input");
    shop.refuses("bake mod -o nowhere/army.throng", 1, "cannot be written");
    assert_eq!(shop.json("inspect army.throng")["content_hash"], format!("{old:016x}"));
}

#[test]
fn no_output_replaces_an_input_a_source_or_another_output() {
    let shop = Workshop::new();
    let kept = || ["army.throng", "mod/art/meshes/knight.glb"].map(|name| shop.read(name));
    let before = kept();
    for (arguments, replaced) in [
        ("bake mod -o mod/art/meshes/knight.glb", "a source file"),
        ("bench army.throng --actors 1 --plot ./army.throng", "this input"),
        ("demo -o army.throng", "a source file"),
        ("demo --bank same -o ./same", "another output"),
    ] {
        shop.refuses(arguments, 1, &format!("would replace {replaced}"));
    }
    assert!(kept() == before);
}

#[test]
fn inspect_lists_clips_and_units_as_their_sources_have_them() {
    let shop = Workshop::new();
    shop.write(
        "mod/simulation/templates/units/drill.xml",
        "<Entity parent='units/archer'><UnitMotion><WalkSpeed>1.25</WalkSpeed></UnitMotion>
         <Attack><Ranged><RepeatTime>1500</RepeatTime><PrepareTime>320</PrepareTime></Ranged></Attack></Entity>",
    );
    shop.output("bake mod --unit units/drill -o drill.throng");
    let bank = shop.json("inspect drill.throng");
    let unit = &bank["units"][0];
    assert_eq!((&unit["name"], &unit["walk_speed"]), (&"units/drill".into(), &1.25.into()));
    assert_eq!(
        unit["attacks"],
        serde_json::json!([{"animation": "attack_ranged", "repeat_ms": 1500, "prepare_ms": 320}])
    );
    for clip in bank["clips"].as_array().unwrap() {
        assert!(clip["name"].as_str().unwrap().contains(".glb#") && clip["duration"].as_f64() > Some(0.0));
        assert!(clip["joints"].as_u64() > Some(1) && clip["bytes"].as_u64() > Some(0));
    }
    assert!(shop.output("inspect drill.throng").contains("attack_ranged (320, 1500 ms)"));
}

#[test]
fn pose_clamps_the_time_and_lists_the_joints_in_the_sources_order() {
    let shop = Workshop::new();
    shop.write("stick.glb", stick());
    shop.output("bake stick.glb --space source --no-root-motion -o stick.throng");
    for (options, x) in
        [("0.25", 0.25), ("-3", 0.0), ("7.5", 1.0), ("7.5 --loop", 0.5), ("0.5 --backend portable", 0.5)]
    {
        let pose = shop.json(&format!("pose stick.throng --clip Slide --time {options}"));
        let joints = pose["joints"].as_array().unwrap();
        assert_eq!(
            joints.iter().map(|joint| joint["name"].as_str().unwrap()).collect::<Vec<_>>(),
            ["hand", "arm", "root"]
        );
        assert_near(joints[0]["position"][0].as_f64().unwrap(), x + 1.0, 1e-3);
        assert_near(joints[0]["matrix"][3].as_f64().unwrap(), x + 1.0, 1e-3);
    }
    assert!(shop.output("pose stick.throng --clip stick.glb#Slide --time 0.5").contains("hand"));
    shop.refuses("pose stick.throng --clip Slid --time 0", 1, "`Slide`");
}

#[test]
fn the_sims_hash_is_the_same_on_every_back_end_thread_count_and_frame_rate() {
    let shop = Workshop::new();
    let sim = |options: &str| shop.json(&format!("sim army.throng --actors 1500 --seconds 8.1 {options}"));
    let first = sim("--fps 0");
    assert!(
        ["events", "blows", "missiles"].iter().all(|key| first[key].as_u64() > Some(100))
            && first["dead"][0].as_u64() > Some(10),
        "{first}"
    );
    let on_each = backends()
        .zip(1..)
        .map(|(backend, threads)| format!("--backend {backend} --threads {threads} --fps {}", threads * 3));
    for other in on_each.chain(["--threads 2 --fps 0.7".into()]).map(|options| sim(&options)) {
        assert_eq!((&other["hash"], &other["events"]), (&first["hash"], &first["events"]));
        assert!(other["ms_per_frame"].as_f64() > Some(0.0) && other["draws_per_frame"].as_u64() > Some(3000));
    }
    assert_eq!(shop.json("sim --actors 1500 --seconds 8.1 --fps 0")["hash"], first["hash"]);
    assert_ne!(sim("--fps 0 --seed 1")["hash"], first["hash"]);
}

#[test]
fn the_sim_takes_any_count_of_actors() {
    let shop = Workshop::new();
    for actors in [0, 1, 17] {
        assert!(shop.output(&format!("sim army.throng --actors {actors} --seconds 1")).contains("Lockstep hash"));
    }
}

#[test]
fn the_demo_writes_a_moving_picture_and_sources_that_bake() {
    let shop = Workshop::new();
    assert!(shop.output("demo --seconds 0.5 --bank demo.throng --sources copy").contains("throng-demo.gif"));
    assert!(
        shop.read("throng-demo.gif").starts_with(b"GIF89a") && shop.read("demo.throng") == shop.read("army.throng")
    );
    assert_eq!(shop.json("bake copy -o copy.throng")["units"], 6);
    shop.refuses("demo --sources copy", 1, "new folder");
}

#[test]
fn bad_input_exits_with_1_and_wrong_usage_with_2() {
    let shop = Workshop::new();
    shop.write("short.throng", &shop.read("army.throng")[..5000]);
    shop.refuses("inspect short.throng", 1, "short.throng is truncated");
    shop.refuses("inspect absent.throng", 1, "absent.throng cannot be read");
    shop.refuses("sim mod/art/meshes/archer.glb", 1, "not a Throng bank");
    shop.output("bake mod/art/meshes/archer.glb -o clips.throng");
    shop.refuses("sim clips.throng", 1, "no units");
    for arguments in [
        "",
        "dance",
        "bake mod",
        "sim --seconds nan",
        "sim --threads 0",
        "pose army.throng --clip x --time 1,5",
        "bake mod -o x --error 0",
    ] {
        shop.refuses(arguments, 2, "");
    }
}

#[test]
fn bake_lays_dotted_keys_over_a_settings_file() {
    let shop = Workshop::new();
    shop.write(
        "art/nod.bvh",
        "HIERARCHY ROOT a { OFFSET 0 0 0 CHANNELS 1 Xrotation End Site { OFFSET 0 1 0 } }\n\
         MOTION\nFrames: 3\nFrame Time: 0.5\n0\n10\n20\n",
    );
    shop.write("art.toml", "[clips.\"#0\"]\nname = \"Nod\"\ntrimEnd = 0.25\n");
    shop.output("bake art -o a.throng --settings art.toml --set clips.#0.trimEnd=0.75");
    let clip = &shop.json("inspect a.throng")["clips"][0];
    assert_eq!((clip["name"].as_str(), clip["duration"].as_f64()), (Some("nod.bvh#Nod"), Some(0.75)));
    shop.refuses("bake art -o a.throng --set loop", 2, "KEY=VALUE");
    shop.refuses("bake art -o a.throng --set rigTyp=2", 1, "the nearest is `rigType`");
    shop.refuses("bake art -o art.toml --settings art.toml", 1, "would replace this input");
}

#[test]
fn bench_gives_a_result_for_each_setting_and_a_plot() {
    let shop = Workshop::new();
    let report = shop
        .json("bench army.throng --actors 17,200 --layers 3 --threads 1,2 --backend portable --seconds 0 --plot p.svg");
    let results = report["results"].as_array().unwrap();
    let settings: Vec<_> =
        results.iter().map(|row| ["actors", "layers", "threads"].map(|key| row[key].as_u64().unwrap())).collect();
    assert_eq!(settings, [[17, 3, 1], [17, 3, 2], [200, 3, 1], [200, 3, 2]]);
    let most = ARMY.rigs().map(|rig| rig.skeleton().joints().len()).max().unwrap();
    for row in results {
        assert!(
            row["backend"] == "portable" && row["joints"] == most && row["floor_ns_per_actor"].as_f64() > Some(0.0)
        );
        assert!(row["p99_ns_per_actor"].as_f64() >= row["ns_per_actor"].as_f64());
    }
    assert!(String::from_utf8(shop.read("p.svg")).unwrap().contains("portable, 3 layers, 2 threads"));
    assert!(shop.output("bench --actors 20 --shuffled-skin --half --seconds 0").contains("shuffled skin"));
    shop.refuses("bench --actors 1000000 --memory 0.1", 1, "raise --memory");
}

#[test]
fn a_second_bake_reuses_the_first_unless_told_not_to_and_leaves_only_the_bank_beside_the_art() {
    let shop = Workshop::new();
    let count = |folder: &str| std::fs::read_dir(shop.0.path().join(folder)).map_or(0, Iterator::count);
    assert_eq!(shop.json("bake mod -o new.throng --no-cache")["reused_clips"], 0);
    assert_eq!((count(""), count(".cache")), (3, 0));
    let (full, first) = (shop.read("new.throng"), shop.json("bake mod -o new.throng"));
    assert_eq!(first["reused_clips"], 0);
    assert_eq!(shop.json("bake mod -o ./new.throng")["reused_clips"], first["clips"]);
    assert!(shop.read("new.throng") == full);
    assert_eq!(shop.json("bake mod -o new.throng --no-cache")["reused_clips"], 0);
    assert_eq!((count(""), count(".cache")), (4, 1));

    (0..300).for_each(|old| shop.write(&format!(".cache/throng-bake-{old}/work"), "old"));
    shop.write(".cache/mine/notes", "kept");
    shop.output("bake mod -o new.throng");
    assert_eq!((count(".cache"), shop.read(".cache/mine/notes")), (257, b"kept".to_vec()));
    assert_eq!(shop.json("bake mod -o new.throng")["reused_clips"], first["clips"]);
}

/// The shell's limit on a file's size stops the write part of the way, with a signal or, if that is ignored, an error.
#[cfg(unix)]
#[test]
fn a_bake_that_is_killed_or_runs_out_of_room_in_mid_write_leaves_the_old_bank() {
    let shop = Workshop::new();
    let (old, bake) =
        (shop.read("army.throng"), shop.command("bake mod --unit units/archer --no-cache -o army.throng"));
    let sizes = || {
        let entries = std::fs::read_dir(&shop.0).unwrap().map(Result::unwrap);
        let temporary = entries.filter(|entry| entry.file_name().to_string_lossy().ends_with(".tmp"));
        Vec::from_iter(temporary.map(|entry| entry.metadata().unwrap().len()))
    };
    for (trap, status, left) in [("trap '' XFSZ;", Some(1), 0), ("", None, 1)] {
        let script = format!(r#"{trap} ulimit -c 0; ulimit -f 16; exec "$@""#);
        let mut limited = Command::new("sh");
        limited.args(["-c", &script, "sh"]).arg(bake.get_program()).args(bake.get_args()).current_dir(&shop.0);
        let output = limited.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == status && (status.is_none() || errors.contains("army.throng")), "{errors}");
        assert!(shop.read("army.throng") == old && sizes().len() == left && !sizes().contains(&0), "{:?}", sizes());
    }
    shop.output("bake mod --unit units/archer --no-cache -o other.throng");
    assert!(sizes().is_empty());
}

/// Two million keys would take over 800 MB if every sample were kept. An emulator would need room of its own.
#[cfg(all(target_os = "linux", target_arch = "x86_64"))]
#[test]
fn a_long_motion_capture_bakes_in_little_memory() {
    let shop = Workshop::new();
    let joints: String = (1..500).map(|joint| format!("JOINT j{joint} {{ OFFSET 0 1 0 }}\n")).collect();
    let rows: String = (0..4000).map(|frame| format!("{}\n", frame % 7)).collect();
    let root = "HIERARCHY ROOT hips { OFFSET 0 0 0 CHANNELS 1 Xrotation";
    shop.write("long.bvh", format!("{root}\n{joints}}}\nMOTION Frames: 4000 Frame Time: 0.01\n{rows}"));
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"ulimit -d 300000; exec "$@""#, "sh", env!("CARGO_BIN_EXE_throng")]);
    limited.args(["bake", "long.bvh", "--no-cache", "-o", "long.throng"]).env("RAYON_NUM_THREADS", "2");
    let output = limited.current_dir(&shop.0).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
