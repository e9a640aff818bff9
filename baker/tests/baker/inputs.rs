//! Files and folders going in, and the bank going out.

use crate::decoder::{Decoder, assert_says};
use crate::gltf_file::Gltf;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use std::fs;
use std::sync::{Arc, Mutex};
use throng_baker::Baker;

fn file() -> Gltf {
    let mut file = Gltf::arm();
    file.take("Wälk").linear(0, "translation", &[0.0, 1.0], &[[0.0; 3], [1.0; 3]]);
    file
}

fn clip_names(baker: Baker) -> Vec<String> {
    baker.bake().unwrap().clips().iter().map(|clip| clip.name.clone()).collect()
}

#[test]
fn clips_are_named_by_their_file_or_its_path_in_the_folder() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("horse")).unwrap();
    for path in ["horse/a.glb", "a.GLB", "notes.txt"] {
        fs::write(folder.path().join(path), file().glb()).unwrap();
    }
    assert_eq!(clip_names(Baker::new().input(folder.path())), ["a.GLB#Wälk", "horse/a.glb#Wälk"]);
    assert_eq!(clip_names(Baker::new().input(folder.path().join("horse/a.glb"))), ["a.glb#Wälk"]);
}

#[test]
fn a_unit_is_baked_through_a_function_that_is_asked_once_for_each_file() {
    let bake = |model: &str| {
        let unit = format!("model = '{model}'\n[states]\nidle = 'Wälk'").into_bytes();
        let files = [("units/a.unit.toml", unit), ("art/a.glb", file().glb())];
        let (asked, whole) = (Arc::new(Mutex::new(Vec::new())), Baker::new().input_files("", files.clone()).bake());
        let record = asked.clone();
        let read = move |path: &str| {
            record.lock().unwrap().push(path.to_owned());
            files.iter().find(|file| file.0 == path).map(|file| file.1.clone())
        };
        let baked = Baker::new().input_through("", "units/a.unit.toml", read).bake();
        let asked = asked.lock().unwrap().clone();
        (baked, whole, asked)
    };
    let (baked, whole, asked) = bake("../art/a.glb");
    assert_eq!(baked.unwrap().bytes(), whole.unwrap().bytes());
    assert_eq!(asked, ["units/a.unit.toml", "art/a.glb"]);

    let (baked, _, asked) = bake("../../a.glb");
    assert_says(&baked.unwrap_err(), "it lies outside the input");
    assert_eq!(asked, ["units/a.unit.toml"]);
    assert_says(&bake("b.glb").0.unwrap_err(), "there is no units/b.glb");
}

#[test]
fn unnamed_and_repeated_takes_are_told_apart_by_their_index() {
    let mut file = file();
    file.take("").take("Wälk");
    let baked = file.baker().bake().unwrap();
    assert_eq!(clip_names(file.baker()), ["a.glb#Wälk", "a.glb##1", "a.glb#Wälk#2"]);
    assert_eq!(Decoder::new(&baked).clip("#1").duration_us, 0);
    assert_says(&baked.warnings()[0], "an earlier one is also called `Wälk`, so it is `Wälk#2`");
}

#[test]
fn two_inputs_with_one_name_are_refused() {
    let baker =
        Baker::new().input_files("one", [("a.glb", file().glb())]).input_files("two", [("a.glb", file().glb())]);
    let error = baker.bake().unwrap_err();
    assert_eq!(error.file(), Some("two/a.glb"));
    assert_says(&error, "there is already a rig `a.glb`, from one/a.glb");
}

#[test]
fn a_text_file_gives_the_same_bank_however_it_and_its_buffer_are_saved() {
    let mut file = file();
    file.push("images", json!({"uri": "absent.png"}));
    let bake = |text: Vec<u8>| {
        let buffers = ["art/my data.bin", "art/100%25.bin"].map(|path| (path, file.buffer.clone()));
        let baker = Baker::new().input_files("", [("art/a.gltf", text)].into_iter().chain(buffers));
        baker.bake().unwrap().bytes().to_vec()
    };
    let clean = file.text("my data.bin");
    let data = BASE64_STANDARD.encode(&file.buffer);
    let variants = [
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        clean.replace("5126", "5.126e3").replace("\"node\": 0", "\"node\": 0.0").into(),
        file.text("my%20data.bin").into(),
        file.text("100%25.bin").into(),
        file.text("..\\art\\MY DATA.BIN").into(),
        file.text(&format!("data:application/octet-stream;base64,{data}")).into(),
        file.text(&format!("data:application/gltf-buffer;base64,{}", data.trim_end_matches('='))).into(),
        file.glb(),
    ];
    let expected = bake(clean.into());
    for (index, variant) in variants.into_iter().enumerate() {
        assert!(bake(variant) == expected, "variant {index}");
    }
}

#[test]
fn a_buffer_outside_the_inputs_folder_is_not_read() {
    let folder = tempfile::tempdir().unwrap();
    let (model, buffer) = (folder.path().join("art/a.gltf"), folder.path().join("b.bin"));
    fs::create_dir(folder.path().join("art")).unwrap();
    fs::write(&buffer, file().buffer).unwrap();
    for uri in ["../b.bin", "%2E%2E/b.bin", buffer.to_str().unwrap()] {
        fs::write(&model, file().text(uri)).unwrap();
        assert_says(&Baker::new().input(&model).bake().unwrap_err(), "outside");
    }
    fs::write(&model, file().text("../b.bin")).unwrap();
    assert_eq!(clip_names(Baker::new().input(folder.path())), ["art/a.gltf#Wälk"]);
}

#[test]
fn an_input_that_is_missing_or_of_no_known_kind_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let refusal = |path: &str| Baker::new().input(folder.path().join(path)).bake().unwrap_err();
    fs::write(folder.path().join("a.blend"), "BLENDER").unwrap();
    assert_says(&refusal("absent.glb"), "absent.glb: there is no such file");
    assert_says(&refusal("a.blend"), "a.blend: it is not a model file");
    assert_says(&refusal(""), "holds no model file");
    assert_eq!(Baker::new().bake().unwrap_err().file(), None);
}

#[test]
fn progress_counts_every_clip_once() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let log = seen.clone();
    let baker = file().take("b").take("c").baker();
    baker.progress(move |progress| log.lock().unwrap().push((progress.done, progress.total))).bake().unwrap();
    assert_eq!(*seen.lock().unwrap(), [(1, 3), (2, 3), (3, 3)]);
}

#[test]
fn writing_replaces_the_bank_whole_and_leaves_nothing_else() {
    let (folder, baked) = (tempfile::tempdir().unwrap(), file().baker().bake().unwrap());
    let (bank, link) = (folder.path().join("army.throng"), folder.path().join("open.throng"));
    fs::write(&bank, "old").unwrap();
    fs::hard_link(&bank, &link).unwrap();
    baked.write(&bank).unwrap();
    assert!(fs::read(&bank).unwrap() == baked.bytes());
    // The old file was not written into, so a program that has it mapped is safe.
    assert_eq!(fs::read(&link).unwrap(), b"old");

    assert_says(&baked.write(folder.path()).unwrap_err(), "not a plain file");
    assert_says(&baked.write(folder.path().join("absent/army.throng")).unwrap_err(), "there is no folder");
    assert_says(&baked.write(folder.path().join("x".repeat(300))).unwrap_err(), "the bank cannot be written");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
