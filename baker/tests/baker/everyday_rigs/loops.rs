//! Where a clip starts whose first key is after 0.

use super::{case, root_motion};
use crate::decoder::{Decoder, assert_near};
use std::time::Duration;
use throng_baker::{Baker, ClipSettings, MarkerKind, Position};

fn walk(settings: ClipSettings) -> Decoder {
    Decoder::bake(case("late-start").clip("Walk", settings))
}

#[test]
fn a_loop_starts_at_its_first_key() {
    let bank = Decoder::bake(case("late-start"));
    assert_eq!(bank.clip("Walk").duration_us, 1_000_000);
    assert_near(root_motion(&bank, "Walk").unwrap().0, [0.0, 0.0, 1.5], 1e-6);
}

#[test]
fn a_trim_or_a_clip_that_plays_once_keeps_the_files_timeline() {
    for settings in [ClipSettings::new().trim_start(Duration::ZERO), ClipSettings::new().loops(false)] {
        assert_eq!(walk(settings).clip("Walk").duration_us, 1_041_667);
    }
    assert_eq!(walk(ClipSettings::new().trim_end(Duration::from_millis(500))).clip("Walk").duration_us, 458_333);
}

#[test]
fn markers_keep_their_poses_and_none_is_lost_before_the_first_key() {
    let at = |micros| Position::Time(Duration::from_micros(micros));
    let bank = walk(ClipSettings::new().marker(MarkerKind::Load, at(0)).marker(MarkerKind::Event, at(541_667)));
    let phases = bank.clip("Walk").markers.of(bank.tables().markers).iter().map(|marker| marker.phase);
    assert_eq!(Vec::from_iter(phases), [0, 500_000_000]);
}

#[test]
fn a_clip_that_goes_to_another_rig_or_comes_from_collada_starts_there_too() {
    let bank = Decoder::bake(case("late-start").input(super::sample_path("proportions/hero.glb")));
    assert_eq!((super::rig_names(&bank), bank.clip("Walk").duration_us), (vec!["hero.glb"], 1_000_000));

    let source = |id: &str, numbers: &str| {
        format!(
            "<source id='{id}'><float_array id='{id}s' count='2'>{numbers}</float_array><technique_common>\
             <accessor source='#{id}s' count='2'><param type='float'/></accessor></technique_common></source>"
        )
    };
    let collada = format!(
        "<COLLADA><library_animations><animation>{}{}<sampler id='s'><input semantic='INPUT' source='#time'/>\
         <input semantic='OUTPUT' source='#height'/></sampler><channel source='#s' target='n/t.Y'/></animation>\
         </library_animations><library_visual_scenes><visual_scene id='v'><node id='n'><translate sid='t'>0 0 0</translate>\
         </node></visual_scene></library_visual_scenes><scene><instance_visual_scene url='#v'/></scene></COLLADA>",
        source("time", "0.25 1.25"),
        source("height", "0 1"),
    );
    let bank = Decoder::bake(Baker::new().input_files("", [("a.dae", collada)]));
    assert_eq!(bank.clip("a.dae##0").duration_us, 1_000_000);
}
