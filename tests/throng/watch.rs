//! `throng bake --watch`, run as an artist runs it.

use crate::fixtures::stick;
use crate::program::Workshop;
use serde_json::Value;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use throng::Bank;

/// The program, and what it prints: one object for each bake.
struct Watch(Child, Receiver<Value>);

impl Watch {
    fn start(shop: &Workshop, arguments: &str) -> Self {
        let mut command = shop.command(&format!("bake --watch --json {arguments}"));
        // A cache among the sources, under a name that is not hidden.
        command.env("THRONG_CACHE_DIR", shop.0.path().join("art/kept/work"));
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let (lines, (sender, bakes)) = (BufReader::new(child.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || {
            lines.map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self(child, bakes)
    }

    /// A slow machine can spread one save over two bakes, so this passes over those that are not yet `wanted`.
    #[track_caller]
    fn until(&self, wanted: impl Fn(&Value) -> bool) {
        while !wanted(&self.1.recv_timeout(Duration::from_secs(120)).expect("no such bake came")) {}
    }

    #[track_caller]
    fn until_error(&self, words: &str) {
        self.until(|bake| bake["error"].as_str().is_some_and(|error| error.contains(words)));
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}

fn bank(shop: &Workshop, name: &str) -> Bank {
    Bank::from_bytes(&shop.read(name)).unwrap()
}

/// As most editors do.
fn save_by_renaming(shop: &Workshop, name: &str, bytes: impl AsRef<[u8]>) {
    shop.write(".saving", bytes);
    std::fs::rename(shop.0.path().join(".saving"), shop.0.path().join(name)).unwrap();
}

fn empty_shop() -> Workshop {
    Workshop(tempfile::tempdir().unwrap())
}

#[test]
fn saving_a_riders_included_file_bakes_again_and_a_broken_save_keeps_the_last_bank() {
    let shop = Workshop::new();
    let watch = Watch::start(&shop, "mod --unit units/rider -o out.throng");
    watch.until(|bake| bake["units"] == 1);
    let (first, name) = (shop.read("out.throng"), "mod/art/variants/knight/base.xml");
    let good = String::from_utf8(shop.read(name)).unwrap();

    save_by_renaming(&shop, name, &good[..good.len() / 2]);
    watch.until_error("knight/base.xml");
    assert!(shop.read("out.throng") == first);

    let textured =
        good.replace("</variant>", r#"<textures><texture name="mended" file="a.png"/></textures></variant>"#);
    save_by_renaming(&shop, name, textured);
    watch.until(|bake| bake["units"] == 1 && bank(&shop, "out.throng").name("mended").is_ok());
}

#[test]
fn what_was_broken_from_the_start_stops_no_bake_but_a_newly_broken_mesh_or_unit_does() {
    let shop = Workshop::new();
    shop.write("mod/art/meshes/quiver.glb", "broken");
    let watch = Watch::start(&shop, "mod -o out.throng");
    watch.until(|bake| bake["warnings"].to_string().contains("quiver.glb"));
    let first = shop.read("out.throng");

    for name in ["art/meshes/lance.glb", "art/actors/units/spearman.xml"] {
        let (path, good) = (format!("mod/{name}"), shop.read(&format!("mod/{name}")));
        save_by_renaming(&shop, &path, &good[..good.len() / 2]);
        watch.until_error(name);
        assert!(shop.read("out.throng") == first);
        save_by_renaming(&shop, &path, good);
        watch.until(|bake| bake["warnings"].to_string().contains("quiver.glb"));
    }
}

#[test]
fn settings_new_files_and_an_input_that_comes_back_are_all_noticed() {
    let shop = empty_shop();
    shop.write("settings.toml", "");
    let watch = Watch::start(&shop, "deep/art --settings settings.toml -o out.throng");
    watch.until_error("art");
    let clips = |count: usize| move |bake: &Value| bake["clips"] == count;

    shop.write("deep/art/a.glb", stick());
    watch.until(clips(15));
    shop.write("deep/art/more/b.glb", stick());
    watch.until(clips(30));

    let loops = || bank(&shop, "out.throng").clips().find(|clip| clip.name() == "a.glb#Slide").unwrap().loops();
    for wanted in [true, false, true] {
        save_by_renaming(&shop, "settings.toml", format!("[clips.\"a.glb#Slide\"]\nloop = {wanted}"));
        watch.until(|_| loops() == wanted);
    }

    std::fs::remove_dir_all(shop.0.path().join("deep/art")).unwrap();
    watch.until_error("art");
    shop.write("settings.toml", "");
    shop.write("deep/art/c.glb", stick());
    watch.until(clips(15));
}

#[test]
fn its_own_output_and_cache_start_no_bake_and_a_burst_starts_few() {
    let shop = empty_shop();
    shop.write("art/stick.glb", stick());
    let watch = Watch::start(&shop, "art -o art/out.throng");
    watch.until(|bake| bake["clips"] == 15);
    shop.write("art/.stick.glb.swp", "an editor's");
    // Only waiting can show that nothing comes, and a slow machine can only make this pass.
    assert!(watch.1.recv_timeout(Duration::from_secs(1)).is_err());

    (0..200).for_each(|_| shop.write("art/stick.glb", "broken"));
    shop.write("art/stick.glb", stick());
    shop.write("art/twin.glb", stick());
    let bakes = std::cell::Cell::new(0);
    watch.until(|bake| {
        bakes.set(bakes.get() + 1);
        bake["clips"] == 30
    });
    assert!(bakes.get() < 20, "{} bakes", bakes.get());
}
