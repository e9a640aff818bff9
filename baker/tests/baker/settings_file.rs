//! Settings as a TOML file and as dotted keys, and what trims, names, scales and axes do.

use crate::decoder::{Decoder, assert_near, assert_says};
use crate::figure::{Figure, assert_joints, folder};
use glam::DVec3;
use std::time::Duration;
use throng_baker::{BakeError, Baked, Baker, ClipSettings, ModelFileSettings, RigType, Space};
use throng_formats::bank::{Clip, NONE};

fn art() -> Baker {
    folder(&[("people/hero.glb", &Figure::new().file(&[("mixamo.com", 1), ("Wave", 2)]))])
}

/// Bakes with a settings file called `art.toml`, and then with dotted keys.
fn bake_with(baker: Baker, file: impl AsRef<[u8]>, pairs: &[(&str, &str)]) -> Result<Baked, BakeError> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("art.toml"), file).unwrap();
    let baker = baker.settings_file(folder.path().join("art.toml"));
    pairs.iter().fold(baker, |baker, &(key, value)| baker.set(key, value)).bake()
}

fn bank(file: &str, pairs: &[(&str, &str)]) -> Decoder {
    Decoder::new(&bake_with(art(), file, pairs).unwrap())
}

#[test]
fn every_spelling_of_a_setting_gives_the_same_bank() {
    let clip = ClipSettings::new().name("Gå").loops(false).trim_start(Duration::from_millis(250));
    let expected = art().model_file("*", ModelFileSettings::new().clip("mixamo.com", clip)).bake().unwrap();
    assert_eq!(Decoder::new(&expected).clip("people/hero.glb#Gå").duration_us, 750_000);
    let keys = "name = 'Gå'\nloop = false\ntrimStart = 0.25\n";
    let prefixed = |prefix: &str| keys.lines().map(|line| format!("{prefix}{line}\n")).collect::<String>();
    let plain = format!("rigType = 1\n[clips.\"mixamo.com\"]\n{keys}");
    let utf16 = format!("\u{feff}{plain}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for file in [
        plain.clone().into_bytes(),
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into(),
        utf16,
        plain.replace("trimStart", "trim_start").replace("rigType = 1", "rig_type = 'Generic'").into(),
        format!("[clips.mixamo.com]\n{keys}").into(),
        prefixed("clips.mixamo.com.").into(),
        prefixed("\"clips.mixamo.com.").replace(" =", "\" =").into(),
        format!("[clips]\n{}", prefixed("'mixamo.com.").replace(" =", "' =")).into(),
        format!("[models.\"hero.glb\".clips.mixamo.com]\n{keys}").into(),
        format!("[models.hero.glb]\n{}", prefixed("clips.'mixamo.com'.")).into(),
        format!("[models.'People\\Hero.glb'.clips.'mix*']\n{keys}").into(),
        format!("[models.'*/h*o.glb'.clips.'people/hero.glb#mixamo.com']\n{keys}").into(),
    ] {
        assert!(
            bake_with(art(), &file, &[]).unwrap().bytes() == expected.bytes(),
            "{}",
            String::from_utf8_lossy(&file)
        );
    }
    for take in ["clips.mixamo.com", "clips.\"mixamo.com\"", "models.people/hero.glb.clips.'mixamo.com'"] {
        let pairs = [("name", "Gå"), ("loop", " false"), ("trim_start", ".25")];
        let baker = pairs.into_iter().fold(art(), |baker, (key, value)| baker.set(format!("{take}.{key}"), value));
        assert!(baker.bake().unwrap().bytes() == expected.bytes(), "{take}");
    }
}

#[test]
fn narrow_settings_win_over_wide_ones_and_dotted_keys_over_both() {
    let file = "clips.Wave.trimEnd = 0.5\nclips.'*'.trimEnd = 0.75\n[models.hero]\nscale = 2\n[models.'*']\nscale = 3";
    let lengths = |bank: &Decoder| ["Wave", "mixamo.com"].map(|clip| bank.clip(clip).duration_us / 1000);
    assert_eq!(lengths(&bank(file, &[])), [500, 750]);
    assert_eq!(lengths(&bank(file, &[("clips.Wave.trimEnd", "0")])), [1000, 750]);
    assert_eq!(lengths(&bank(file, &[("clips", "{ Wave.trimEnd = 0.25 }")])), [250, 1000]);
    assert_near(bank(file, &[]).joint("Wave", 0.0, "hips").translation, [0.0, 2.0, 0.0], 2e-3);
}

#[test]
fn a_trim_keeps_the_poses_and_markers_of_its_slice() {
    let markers = "markers = [{name = 'load', at = 0.1}, {name = 'event', at = 0.3}, {name = 'step', time = 0.7}, \
                   {name = 'sound', time = 0.71}]";
    let (trimmed, whole) =
        (bank(&format!("[clips.Wave]\ntrimStart = 0.2\ntrimEnd = 0.7\n{markers}"), &[]), bank("", &[]));
    for time in [0.0, 0.05, 0.2, 0.5] {
        assert_near(
            trimmed.joint("Wave", time, "hand_l").translation,
            whole.joint("Wave", time + 0.2, "hand_l").translation,
            2.5e-3,
        );
    }
    let (tables, clip) = (trimmed.tables(), trimmed.clip("Wave"));
    let found = Vec::from_iter(clip.markers.of(tables.markers).iter().map(|at| (tables.name(at.name), at.phase)));
    assert_eq!((clip.duration_us, found), (500_000, vec![("event", 200_000_000), ("step", 1_000_000_000)]));
    assert_eq!(bank(&format!("clips.Wave.{markers}"), &[("clips.Wave.markers", "[]")]).clip("Wave").markers.len, 0);
}

#[test]
fn a_trim_is_clamped_to_its_take_and_an_empty_one_is_a_warning() {
    for (start, end, kept, warnings) in
        [(-1.0, 0.5, 500, 0), (0.5, 9.0, 500, 0), (0.6, 0.4, 1000, 1), (0.5, 0.5001, 1000, 1), (3.0, 0.0, 1000, 1)]
    {
        let baked = bake_with(art(), format!("[clips.Wave]\ntrimStart = {start}\ntrimEnd = {end}"), &[]).unwrap();
        assert_eq!((Decoder::new(&baked).clip("Wave").duration_us / 1000, baked.warnings().len()), (kept, warnings));
        baked
            .warnings()
            .iter()
            .for_each(|warning| assert_says(warning, "art.toml:3: clip `people/hero.glb#Wave`: its trim"));
    }
}

#[test]
fn scale_and_axes_act_in_either_space() {
    let walk = Figure::new().file(&[("Walk", 1)]);
    type Turn = fn(DVec3) -> DVec3;
    let turns: [(&str, Turn); 3] = [
        ("up = 'z'", |at| DVec3::new(at.x, at.z, -at.y)),
        ("forward = '-Z'\nscale = 0.5", |at| DVec3::new(-at.x, at.y, -at.z) * 0.5),
        ("up = '-x'\nforward = '+y'", |at| DVec3::new(-at.z, -at.x, at.y)),
    ];
    for (space, (file, turn)) in
        [Space::Gltf, Space::Source].into_iter().flat_map(|space| turns.map(|turn| (space, turn)))
    {
        let bank = Decoder::new(&bake_with(folder(&[("a.glb", &walk)]).space(space), file, &[]).unwrap());
        assert_joints(&bank, "Walk", &walk, |source, joint| turn(source(joint)));
    }
}

#[test]
fn a_model_with_no_rig_gives_its_meshes_as_they_rest() {
    let mut file = Figure::new().file(&[("Walk", 1)]);
    file.json["nodes"][0]["translation"] = [0.0, 3.0, 0.0].into();
    let bank = Decoder::bake(file.baker().model_file("a.glb", ModelFileSettings::new().rig_type(RigType::None)));
    let mesh = bank.mesh("a.glb#Body");
    assert_eq!((bank.tables().rigs.len(), bank.tables().clips.len(), mesh.skin), (0, 0, NONE));
    assert_near(bank.vertices(mesh, &[])[0], [0.0, 3.03, 0.0], 1e-6);
}

#[test]
fn a_reference_implies_an_additive_clip_until_that_is_denied() {
    let file = "clips.Wave.reference = 'mixamo.com'";
    let additive = |pairs| bank(file, pairs).clip("Wave").flags & Clip::ADDITIVE != 0;
    assert_eq!([additive(&[]), additive(&[("clips.Wave.additive", "false")])], [true, false]);
}

#[test]
fn a_wrong_setting_is_refused_with_its_line_and_its_cure() {
    for (file, line, words) in [
        ("rigTyp = 1", 1, "`rigTyp` is not a setting of a model; the nearest is `rigType`"),
        ("loop = true", 1, "write clips.TAKE.loop"),
        ("rigType = 3", 1, "`rigType` is 3; it must be \"none\""),
        ("[clips.Wave]\nlop = true", 2, "`lop` is not a setting of a clip; the nearest is `loop`"),
        ("\n[clips.Wvae]\nloop = true", 2, "`Wvae`, which is not a clip; the nearest is `Wave`"),
        ("[clips.mixamo.org]", 1, "the nearest is `mixamo.com`"),
        ("clips.Wave.name = 'Hi'\nclips.Hi.loop = true", 2, "settings go by the take's name, `Wave`"),
        ("[models.'her.glb']\nscale = 2", 1, "not a model file; the nearest is `people/hero.glb`"),
        ("[models.hero.glb.clip.Wave]\nloop = true", 1, "the nearest is `clips`"),
        ("[clips.Wave]\ntrimStart = 0,5", 2, "decimal comma"),
        ("[clips.Wave]\ntrimStart = '0,5'", 2, "decimal comma"),
        ("clips.Wave.markers = [\n{ name = 'a', at = 0,5 }]", 2, "decimal comma"),
        ("clips.Wave.markers = [\n{ name = 'a', at = 1.5 }]", 1, "a marker is at phase 1.5"),
        ("clips.Wave.markers = [\n{ name = 'a' }]", 2, "a marker needs"),
        ("clips.Wave.name = “Hi”", 1, "curly quotation marks"),
        ("scale\u{a0}= 1", 1, "no-break space"),
        ("clips.Wave.name = ''", 1, "is empty"),
        ("clips.Wave.loop = 'often'", 1, "must be true or false"),
        ("clips.Wave.trimEnd = nan", 1, "must be a number"),
        ("clips.Wave.error = 0", 1, "the error bound is 0 mm"),
        ("clips.Wave.reference = 'Wav'", 1, "not a clip of the same rig; the nearest is `Wave`"),
        ("clips.Two.copyOf = 'Wav'", 1, "the nearest is `Wave`"),
        ("clips.Wave = false", 1, "needs both a take and a setting"),
        ("scale = -1", 1, "the scale is -1"),
        ("up = 'z'\nforward = '-z'", 2, "lies along the axis that is `up`"),
        ("boneMap.LeftHnd = 'a'", 1, "not a humanoid bone; the nearest is `LeftHand`"),
        ("[models.hero]\nboneMap.LeftHand = 'hnad_l'", 2, "has no joint `hnad_l`; the nearest is `hand_l`"),
        ("scale = 1\nscale = 2", 2, "it is not TOML"),
        (&format!("a = {}", "[".repeat(100_000)), 1, "it is not TOML"),
    ] {
        let error = bake_with(art(), file, &[]).unwrap_err();
        assert_says(&error, &format!("art.toml:{line}: "));
        assert_says(&error, words);
    }
    assert_says(
        &art().set("clips.Wave.trimEnd", "0,5").bake().unwrap_err(),
        "setting `clips.Wave.trimEnd`: `trimEnd` is",
    );
    assert_says(&art().settings_file("absent.toml").bake().unwrap_err(), "absent.toml");
}

#[test]
fn the_manuals_examples_bake_as_pasted() {
    let manual = include_str!("../../../docs/settings.md").replace('\r', "");
    let blocks = |kind| Vec::from_iter(manual.split(kind).skip(1).map(|block| block.split("```").next().unwrap()));
    let [walk, run] = [1, 2].map(|seed| Figure::bare().file(&[("mixamo.com", seed)]));
    let (knight, paws) = (Figure::new().file(&[("Wave", 3), ("Idle", 4)]), Figure::bare());
    let paws = paws.each(|joint| joint.name = joint.name.replace("hand", "paw")).file(&[("Jump", 5)]);
    let art = || folder(&[("Knight.glb", &knight), ("walk.glb", &walk), ("run.glb", &run), ("mocap/jump.glb", &paws)]);
    let (files, plain) = (blocks("```toml\n"), art().bake().unwrap());
    assert_eq!(files.len(), 5);
    for file in &files {
        assert!(bake_with(art(), file, &[]).unwrap().bytes() != plain.bytes(), "{file}");
    }
    let pairs = Vec::from_iter(blocks("```sh\n")[0].split_whitespace().filter_map(|word| word.split_once('=')));
    let bank = Decoder::new(&bake_with(art(), files[0], &pairs).unwrap());
    assert_eq!((pairs.len(), bank.clip("Wave").flags, bank.clip("Stroll").flags), (2, Clip::LOOPS, Clip::LOOPS));
}
