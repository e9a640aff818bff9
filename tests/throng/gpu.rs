//! Which instances a GPU crowd has. The viewer's tests run the shaders on them.

use crate::fixtures::*;
use std::sync::LazyLock;
use throng::gpu::{Instance, Instances};
use throng::*;
use throng_baker::Baker;
use throng_sandbox::army;

static FINISHED: LazyLock<Bank> = LazyLock::new(|| {
    let baker = Baker::new().input_files("", [("stick.glb", stick())]).root_motion(false).finished_palettes_mm(5.0);
    Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()
});

fn stick_playing(clips: &[(&str, f32)]) -> Solo {
    let mut solo = Solo::new(&FINISHED, FINISHED.rig("stick.glb").unwrap());
    for &(name, weight) in clips {
        solo.plain().blend(Playback::new(FINISHED.clip(name).unwrap()).weight(weight), ms(0)).unwrap();
    }
    solo.step(ms(250));
    solo
}

fn prepared(solo: &Solo) -> Instances {
    let mut instances = Instances::new();
    solo.crowd.span().prepare_instances(solo.crowd.now(), &[solo.actor], &mut instances).unwrap();
    instances
}

#[test]
fn an_instance_holds_two_phases_and_the_second_clips_share() {
    let [first, second, early, late, ..]: [u32; 8] =
        bytemuck::cast::<Instance, _>(prepared(&stick_playing(&[("Slide", 3.0), ("Long", 1.0)]))[0]);
    assert_ne!(first, second);
    assert_near(f64::from(early >> 8) / 16_777_215.0, 0.25, 1e-6);
    assert_near(f64::from(late >> 8) / 16_777_215.0, 0.125, 1e-6);
    assert_near(f64::from(early & 255 | (late & 255) << 8) / 65_535.0, 0.25, 1e-4);
}

#[test]
fn of_three_layers_the_lightest_is_dropped() {
    let three = prepared(&stick_playing(&[("Other", 0.5), ("Long", 1.0), ("Slide", 3.0)]));
    assert_eq!(three[..], prepared(&stick_playing(&[("Slide", 3.0), ("Long", 1.0)]))[..]);
}

#[test]
fn an_actor_is_left_out_only_while_another_stage_shows() {
    let mut solo = stick_playing(&[("Slide", 1.0)]);
    solo.plain().stage(Stage::over(0)).play(FINISHED.clip("Up").unwrap()).unwrap();
    solo.step(ms(100));
    assert_eq!((prepared(&solo).len(), prepared(&solo).left_out()), (0, &[0][..]));
    solo.plain().stage(Stage::over(0)).stop(ms(50)).unwrap();
    solo.step(ms(100));
    assert_eq!((prepared(&solo).len(), prepared(&solo).left_out()), (1, &[][..]));
}

#[test]
fn a_bank_without_finished_palettes_leaves_everyone_out_and_says_why() {
    let (mut solo, mut instances) = (Solo::playing(clip("Slide")), prepared(&stick_playing(&[])));
    solo.step(ms(100));
    assert_eq!(instances.len(), 1);
    solo.crowd.span().prepare_instances(at(50), &[solo.actor; 2], &mut instances).unwrap();
    assert_eq!((instances.len(), instances.left_out()), (0, &[0, 1][..]));
    assert!(gpu::table(&STICK).unwrap_err().to_string().contains("--palettes"));
}

#[test]
fn a_stale_id_and_a_time_outside_the_span_are_refused() {
    let (mut solo, mut instances) = (stick_playing(&[]), Instances::new());
    assert!(solo.crowd.span().prepare_instances(at(251), &[solo.actor], &mut instances).is_err());
    solo.crowd.despawn(solo.actor).unwrap();
    (0..3).for_each(|_| drop(solo.step(ms(100))));
    assert!(solo.crowd.span().prepare_instances(solo.crowd.now(), &[solo.actor], &mut instances).is_err());
}

#[test]
fn a_units_instances_are_its_draws_as_the_arrow_comes_and_goes() {
    let baker = Baker::new().input_files("", army::files()).unit("units/archer").finished_palettes_mm(40.0);
    let bank = Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap();
    let archer = bank.unit_info(bank.unit("units/archer").unwrap()).unwrap();
    let (mut solo, (state, attack)) = (Solo::new(&bank, archer.id()), archer.attacks().next().unwrap());
    solo.unit().attack(state, attack).unwrap();
    let mut counts = std::collections::BTreeSet::new();
    for _ in 0..20 {
        solo.step(attack.repeat() / 13);
        let (draws, _) = evaluate(solo.crowd.span(), solo.crowd.now(), &[solo.actor], Backend::best());
        let instances = prepared(&solo);
        assert!(instances.iter().map(Instance::mesh).eq(draws.iter().map(|draw| draw.mesh().map(MeshId::index))));
        assert!(instances.appearances().iter().copied().eq(draws.iter().filter_map(Draw::appearance).enumerate()));
        counts.insert(instances.len());
    }
    assert_eq!(counts.len(), 2);
}

#[test]
fn a_tuned_bank_plays_the_moved_marker_and_the_new_speed() {
    let chop = r#"<animation name="gather_tree" file="@Slide" event="0.4" load="0.2"/>"#;
    let bank =
        bake_mod(&[("u", &format!("<group><variant name='v'>STICK<animations>{chop}</animations></variant></group>"))]);
    let chopping = |bank: &Bank| {
        let mut solo = Solo::new(bank, bank.unit("units/u").unwrap());
        solo.unit().play(bank.name("gather_tree").unwrap(), 1.0).unwrap();
        let trace = solo.trace(900);
        (trace, solo.crowd.span().animations(solo.actor, at(900)).unwrap()[0].id)
    };
    let unit = bank.unit("units/u").unwrap();
    assert_eq!(
        (bank.states_of(unit).unwrap(), bank.variants_of(unit).unwrap()),
        (["gather_tree"].into(), ["v"].into())
    );
    let (trace, id) = chopping(&bank);
    assert_eq!(trace, "load@200 event@400 sound@400");
    assert_eq!(chopping(&bank.with_marker(id, 1, 0.1).unwrap()).0, "event@100 sound@100 load@200");
    assert_eq!(chopping(&bank.with_speed(id, 50).unwrap()).0, "load@400 event@800 sound@800");
    assert!(bank.with_marker(id, 3, 0.5).is_err() && bank.with_marker(id, 0, f64::NAN).is_err());
    assert!(bank.with_speed(id, 0).is_err() && ARMY.with_speed(id, 100).is_err());
}
