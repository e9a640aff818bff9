//! Where images are found, and what becomes of those that are not.

use super::*;
use crate::decoder::Decoder;
use base64::Engine;
use std::sync::{Arc, Mutex};
use throng_baker::Baker;
use throng_formats::source::scene::{Image, MAX_IMAGE_BYTES};

fn showing(image: Value) -> Gltf {
    let mut file = triangle_with(json!({"occlusionTexture": {"index": 0}, "emissiveTexture": {"index": 1}}));
    file.json["images"] = json!([image, image]);
    file.push("textures", json!({"extensions": {"KHR_texture_basisu": {"source": 1}}}));
    file
}

fn image(scene: &Scene) -> &Arc<Image> {
    &texture(scene, TextureSlot::Occlusion).image
}

#[test]
fn an_image_comes_from_a_buffer_view_a_data_uri_or_a_file() {
    let data = format!("data:image/jpeg;base64,{}", base64::engine::general_purpose::STANDARD.encode(JPEG));
    let in_view = triangle_with(json!({})).json["images"][0].clone();
    for (source, name, media_type, bytes) in [
        (in_view, "men/a.glb#images[0]", "image/png", PNG),
        (json!({"uri": data}), "men/a.glb#images[0]", "image/jpeg", JPEG),
        (json!({"uri": "../maps/RED%20coat.png"}), "maps/red coat.png", "image/jpeg", JPEG),
        (json!({"uri": "a.tga"}), "men/a.tga", "image/x-tga", b"\0\0\x02"),
        (json!({"uri": "a.new", "mimeType": "image/new"}), "men/a.new", "image/new", b"new"),
    ] {
        let model = showing(source).glb();
        let files =
            [("men/a.glb", &*model), ("maps/red coat.png", JPEG), ("men/a.tga", b"\0\0\x02"), ("men/a.new", b"new")];
        let scene = read_first(&files);
        let found = image(&scene);
        assert_eq!((&*found.name, &*found.media_type, found.bytes.as_deref()), (name, media_type, Some(bytes)));
        assert_eq!(texture(&scene, TextureSlot::Emissive).image.bytes, found.bytes);
        assert_eq!(scene.surface_notes, []);
    }
}

#[test]
fn an_image_that_cannot_be_had_keeps_its_name_and_gives_no_warning() {
    for (uri, name, words) in [
        ("./maps/gone.png", "maps/gone.png", "no such file"),
        ("../out.png", "../out.png", "outside the input"),
        ("https://example.invalid/far.png", "far.png", "no such file"),
        ("lfs.png", "lfs.png", "git lfs pull"),
        ("empty.png", "empty.png", "it is empty"),
    ] {
        let model = showing(json!({"uri": uri})).glb();
        let scene =
            read_first(&[("a.glb", &model), ("lfs.png", b"version https://git-lfs.github.com"), ("empty.png", b"")]);
        assert_eq!(**image(&scene), Image { name: name.into(), media_type: "image/png".into(), bytes: None });
        assert_notes_only(&scene, words);
    }
    let scene = showing(json!({"bufferView": 99})).scene();
    assert_eq!(image(&scene).bytes, None);
    assert_notes_only(&scene, "it refers to bufferViews[99]");
}

#[test]
fn a_huge_image_is_refused_and_an_absolute_path_is_never_followed() {
    let (folder, elsewhere) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::File::create(folder.path().join("huge.png")).unwrap().set_len(MAX_IMAGE_BYTES + 1).unwrap();
    let outside = elsewhere.path().join("private.png");
    std::fs::write(&outside, PNG).unwrap();
    for (uri, words) in [("huge.png", "the limit is 256 MiB"), (outside.to_str().unwrap(), "no such file")] {
        std::fs::write(folder.path().join("a.glb"), showing(json!({"uri": uri})).glb()).unwrap();
        let scene = Scene::read(&Files::folder(folder.path()).unwrap().allow_outside(true), "a.glb").unwrap();
        assert_eq!(image(&scene).bytes, None);
        assert_notes_only(&scene, words);
    }
}

#[test]
fn an_edited_image_reaches_a_bank_that_is_baked_with_a_cache() {
    let (folder, cache) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    std::fs::write(folder.path().join("a.glb"), showing(json!({"uri": "skin.png"})).glb()).unwrap();
    let baker = Baker::new().input(folder.path()).cache(cache.path());
    for bytes in [PNG, JPEG] {
        std::fs::write(folder.path().join("skin.png"), bytes).unwrap();
        assert_eq!(Decoder::new(&baker.bake().unwrap()).tables().surfaces.image_bytes, bytes);
    }
}

/// Hot reload watches the files that the observer is told of.
#[test]
fn an_image_of_many_models_is_read_once_and_the_observer_is_told() {
    let folder = tempfile::tempdir().unwrap();
    let model = showing(json!({"uri": "atlas.png"})).glb();
    for (name, bytes) in [("a.glb", &*model), ("b.glb", &model), ("atlas.png", PNG)] {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let reads = Arc::new(Mutex::new(0));
    let counter = reads.clone();
    let baker = Baker::new().input(folder.path());
    baker.observe(move |path| *counter.lock().unwrap() += usize::from(path.ends_with("atlas.png"))).bake().unwrap();
    assert_eq!(*reads.lock().unwrap(), 1);
}

#[test]
fn a_check_names_a_missing_image_unless_images_are_left_out() {
    let baker = Baker::new().input_files("art", [("a.glb", showing(json!({"uri": "gone.png"})).glb())]);
    let names_it = |baker: &Baker| baker.check().iter().any(|own| own.message().contains("gone.png"));
    assert!(names_it(&baker) && !names_it(&baker.images(throng_baker::Images::Omit)));
}
