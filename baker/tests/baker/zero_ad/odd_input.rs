//! The same mod stored, saved or spelled in other ways, and damaged mods.

use super::made_up::{BODY, Mod, Pmd, drift};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::{fs, io::Write, path::Path};
use throng_baker::Baker;

/// A little of every kind of file.
fn sample() -> Mod {
    let chop = "<animation name=\"chop\" file=\"man/épée.dae\" event=\"0.5\" speed=\"90\"><marker name=\"m\" at=\"0.2\"/></animation>";
    let prop = "<prop actor=\"stick.xml\" attachpoint=\"loaded-hand\"/>";
    let skeleton =
        "<skeletons><standard_skeleton><bone name='é'><bone name='b'/></bone></standard_skeleton></skeletons>";
    let parent = "<UnitMotion><WalkSpeed>9</WalkSpeed></UnitMotion>\n<VisualActor><Actor>a.xml</Actor></VisualActor>";
    Mod::new()
        .clip("man/épée", drift(2))
        .with("art/skeletons/man.xml", skeleton)
        .with("art/variants/man/chop.xml", format!("<variant>\n<animations>{chop}</animations>\n</variant>"))
        .actor("a", &format!("\n<group><variant file=\"man/chop.xml\">{BODY}\n<props>{prop}</props></variant></group>"))
        .template("template_unit", "", parent)
        .template("units/a", "template_unit", "<UnitMotion><WalkSpeed op='mul'>1.5</WalkSpeed></UnitMotion>")
}

fn write_folder(files: &Mod, folder: &Path) {
    fs::create_dir_all(folder).unwrap();
    for (path, bytes) in &files.0 {
        fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
        fs::write(folder.join(path), bytes).unwrap();
    }
}

fn bytes(baker: Baker) -> Vec<u8> {
    let baked = baker.bake().unwrap();
    assert!(baked.warnings().is_empty() && (baked.unit_count(), baked.clips().len()) == (1, 1), "{baked:?}");
    baked.bytes().into()
}

#[test]
fn a_folder_a_zip_and_memory_give_the_same_bank_on_any_number_of_threads() {
    let (scratch, files) = (tempfile::tempdir().unwrap(), sample());
    let (folder, archive) = (scratch.path().join("mod"), scratch.path().join("mod.pyromod"));
    let mut zip = zip::ZipWriter::new(fs::File::create(&archive).unwrap());
    for (path, bytes) in files.0.iter().rev() {
        zip.start_file(format!("my mod/{path}"), zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap();
    write_folder(&files, &folder);
    for (input, threads) in [(folder, 1), (archive, 5)] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool.install(|| bytes(Baker::new().input(&input))) == bytes(files.baker()), "{input:?}");
    }
}

#[test]
fn xml_gives_the_same_bank_however_it_is_saved_or_its_paths_are_spelled() {
    let ways: [fn(&str) -> Vec<u8>; 7] = [
        |text| format!("\u{feff}<?xml version='1.0'?>\r\n{}", text.replace('\n', "\r\n")).into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.chars().map(|letter| letter as u8).collect(),
        |text| text.replace("=\"", " = \" ").replace("<mesh>", "<mesh>\n\t").replace("><", "> <!-- x --> <").into(),
        |text| text.replace("man/", "Man\\").replace(".dae", ".DAE").replace("stick.xml", "./STICK.xml").into(),
        |text| text.replace("épée", "e\u{301}pe\u{301}e").into(),
        |text| format!("\n<!DOCTYPE x>{}", text.replace("body.dae", "<![CDATA[body]]>.dae")).into(),
    ];
    let clean = bytes(sample().baker());
    for (way, save) in ways.into_iter().enumerate() {
        let mut files = sample();
        for (_, bytes) in files.0.iter_mut().filter(|(path, _)| path.ends_with(".xml")) {
            *bytes = save(std::str::from_utf8(bytes).unwrap());
        }
        assert!(bytes(files.baker()) == clean, "way {way}");
    }
}

#[test]
fn a_reference_leaves_the_mod_only_when_that_is_allowed() {
    let scratch = tempfile::tempdir().unwrap();
    let files = Mod::new().simple_actor("a", "<mesh>../../../far.dae</mesh>");
    write_folder(&files.with("../far.pmd", Pmd::with_bones(1).bytes()), &scratch.path().join("mod"));
    let baker = Baker::new().input(scratch.path().join("mod"));
    let refusal = baker.bake().unwrap_err();
    assert!(refusal.line() == Some(1) && refusal.message().contains("outside the input's folder"), "{refusal}");
    assert_eq!(baker.allow_outside().bake().unwrap().unit_count(), 1);
}

#[test]
fn the_folder_of_an_installed_mod_points_to_its_zip() {
    let refusal = Baker::new().input_files("mods/public", [("mod.json", ""), ("public.zip", "")]).bake().unwrap_err();
    assert!(refusal.message().ends_with("; try mods/public/public.zip"), "{refusal}");
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1500, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn a_damaged_mod_gives_a_sound_bank_or_an_error_that_names_a_file(
        file: prop::sample::Index,
        edits in prop::collection::vec(any::<(prop::sample::Index, u8, u8)>(), 1..4),
    ) {
        let mut files = sample();
        let file = file.index(files.0.len());
        let bytes = files.0.values_mut().nth(file).unwrap();
        for (place, kind, byte) in edits {
            let place = place.index(bytes.len());
            match kind % 8 {
                0 => bytes.truncate(place + 1),
                1 => bytes.insert(place, byte),
                2 => bytes[place] = b"0123456789.,-e|#"[usize::from(byte % 16)],
                _ => bytes[place] = byte,
            }
        }
        match files.baker().unit("units/a").bake() {
            Ok(baked) => prop_assert!(baked.unit_count() == 1 && baked.clips().iter().all(|clip| clip.error.is_finite())),
            Err(error) => prop_assert!(error.file().is_some(), "{error}"),
        }
    }
}
