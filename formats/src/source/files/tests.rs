use super::*;
use std::{fs, io::Write};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

const SAMPLE: [(&str, &str); 4] =
    [("art/b/Épée.txt", "sword"), ("art/Zed.txt", "z"), ("art/.hidden", "h"), ("top.txt", "top")];

fn write_zip(path: &Path, top: &str, method: CompressionMethod, files: &[(&str, &str)]) {
    let mut zip = ZipWriter::new(fs::File::create(path).unwrap());
    for (name, text) in files {
        zip.start_file(format!("{top}{name}"), SimpleFileOptions::default().compression_method(method)).unwrap();
        zip.write_all(text.as_bytes()).unwrap();
    }
    zip.finish().unwrap();
}

/// The sample in every kind of store. The folder is `mod`, with `secret.txt` beside it.
fn stores(scratch: &Path) -> Vec<Files> {
    fs::create_dir_all(scratch.join("mod/art/b")).unwrap();
    fs::write(scratch.join("secret.txt"), "secret").unwrap();
    SAMPLE.iter().for_each(|(name, text)| fs::write(scratch.join("mod").join(name), text).unwrap());
    write_zip(&scratch.join("stored.zip"), "", CompressionMethod::Stored, &SAMPLE);
    write_zip(&scratch.join("wrapped.zip"), "my mod\\", CompressionMethod::Deflated, &SAMPLE);
    let on_disk = ["mod", "stored.zip", "wrapped.zip"].map(|name| Files::open(&scratch.join(name)).unwrap());
    on_disk.into_iter().chain([Files::memory("", SAMPLE)]).collect()
}

#[test]
fn every_store_lists_and_finds_the_same_files() {
    let scratch = tempfile::tempdir().unwrap();
    for files in stores(scratch.path()) {
        assert_eq!(files.list("").unwrap(), ["art/Zed.txt", "art/b/Épée.txt", "top.txt"], "{files:?}");
        assert_eq!(files.list("ART\\B").unwrap(), ["art/b/Épée.txt"]);
        assert!(files.list("none").unwrap().is_empty() && files.has_folder("Art") && !files.has_folder("top.txt"));
        for spelling in ["art/b/Épée.txt", "ART\\B\\épÉe.TXT", "./art/x/..//b/E\u{301}pe\u{301}e.txt"] {
            assert_eq!(files.find(spelling).unwrap().as_deref(), Some("art/b/Épée.txt"), "{files:?}");
            assert_eq!(files.read(spelling).unwrap(), b"sword");
        }
        assert_eq!([files.find("art"), files.find(""), files.find("top.txt/a")], [Ok(None), Ok(None), Ok(None)]);
    }
}

#[test]
fn a_path_that_two_files_fit_must_be_exact() {
    let files = Files::memory("", [("a/x", "1"), ("A/x", "2"), ("A/y", "3")]);
    assert_eq!(
        [files.read("a/x").unwrap(), files.read("A/x").unwrap(), files.read("a/Y").unwrap()],
        [b"1", b"2", b"3"]
    );
    assert_eq!(files.find("a/X").unwrap_err().to_string(), "a/X: it could mean A/x or a/x; spell it as one of them");
}

#[test]
fn a_reference_leaves_the_root_only_when_allowed() {
    let scratch = tempfile::tempdir().unwrap();
    let absolute = scratch.path().join("secret.txt").display().to_string();
    let outside = [Files::beside("art/Zed.txt", "..\\../secret.txt"), Files::beside("art/Zed.txt", &absolute)];
    for (store, files) in stores(scratch.path()).into_iter().enumerate() {
        assert!(outside.iter().all(|path| files.read(path).unwrap_err().message.contains("outside")));
        let files = files.allow_outside(true);
        assert!(outside.iter().all(|path| files.read(path).ok() == (store == 0).then(|| b"secret".to_vec())));
    }
}

#[cfg(unix)]
#[test]
fn links_neither_escape_the_root_nor_loop() {
    let scratch = tempfile::tempdir().unwrap();
    let files = stores(scratch.path()).remove(0);
    std::os::unix::fs::symlink("../secret.txt", scratch.path().join("mod/link.txt")).unwrap();
    std::os::unix::fs::symlink("..", scratch.path().join("mod/art/loop")).unwrap();
    assert_eq!(files.list("").unwrap(), ["art/Zed.txt", "art/b/Épée.txt", "link.txt", "top.txt"]);
    assert!(files.read("link.txt").unwrap_err().message.contains("outside"));
    let (around, chosen) = Files::around(&scratch.path().join("mod/link.txt")).unwrap();
    assert_eq!(around.read(&chosen).unwrap(), b"secret");
}

#[test]
fn a_file_past_its_limit_is_refused() {
    let scratch = tempfile::tempdir().unwrap();
    for files in stores(scratch.path()) {
        assert_eq!(files.read_at_most("top.txt", 3).unwrap(), b"top");
        assert!(files.read_at_most("top.txt", 2).unwrap_err().message.contains("limit"));
    }
}

#[test]
fn a_damaged_zip_never_gives_wrong_bytes() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("a.zip");
    write_zip(&path, "", CompressionMethod::Deflated, &[("art/a.txt", "the same words, the same words")]);
    let whole = fs::read(&path).unwrap();
    let mut refused = 0;
    for at in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[at] ^= 0x90;
        for damaged in [&flipped, &whole[..at]] {
            fs::write(&path, damaged).unwrap();
            match Files::zip(&path).and_then(|files| files.read("art/a.txt")) {
                Ok(bytes) => assert_eq!(bytes, b"the same words, the same words"),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > whole.len());
}

#[test]
fn threads_read_one_zip_at_once() {
    let scratch = tempfile::tempdir().unwrap();
    let path = scratch.path().join("a.zip");
    let texts = ["a", "b", "c", "d"].map(|name| (name, name.repeat(20_000)));
    write_zip(&path, "", CompressionMethod::Stored, &texts.each_ref().map(|(name, text)| (*name, text.as_str())));
    let files = &Files::zip(&path).unwrap();
    std::thread::scope(|scope| {
        for (name, text) in &texts {
            scope.spawn(move || (0..50).for_each(|_| assert_eq!(&files.read_text(name, 20_000).unwrap(), text)));
        }
    });
}
