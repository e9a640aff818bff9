//! Mods over one another, what is picked from them, and misfits among variants.

use super::made_up::{BODY, Baked, Mod, Pmd, drift};
use crate::decoder::assert_says;
use std::collections::BTreeMap;

fn empty() -> Mod {
    Mod(BTreeMap::new())
}

#[test]
fn later_mods_refer_to_earlier_ones_and_replace_their_files() {
    let addition =
        empty().template("units/b", "units/a", "").unit("units/a", "c.xml").holding("c", &[("stick.xml", "foot")]);
    let reskin = empty().mesh("body", &Pmd::with_bones(3));
    let baker = Mod::new().baker().input_files("addition", addition.0).input_files("reskin", reskin.0);
    let baked = Baked::new(baker).unwrap();
    assert_eq!((baked.unit_names(), baked.bones("body.dae").len()), (vec!["units/a", "units/b"], 3));
    assert_eq!(baked.model_name(baked.unit("units/b").models.of(baked.tables().indices)[0]), "c.xml");
    baked.assert_warns(&[&["addition/art/actors/c.xml:1", "no prop point foot"]]);
}

#[test]
fn buildings_and_plain_actors_are_baked_when_they_are_named() {
    let files = Mod::new().unit("structures/gate", "a.xml").holding("props/flag", &[("stick.xml", "hand")]);
    assert_eq!(files.bake_units(&["structures/gate"]).unwrap().unit_names(), ["structures/gate"]);
    for typed in ["props/flag.xml", "Props\\Flag", "art/actors/props/flag.xml"] {
        let baked = Baked::new(files.baker().actor_file(typed)).unwrap();
        let models = Vec::from_iter(baked.tables().models.iter().map(|model| baked.name(model.name)));
        assert_eq!((models, baked.unit_names()), (vec!["props/flag.xml", "stick.xml"], vec![]));
    }
    assert_eq!(Baked::new(files.baker().actor_file("stick").unit("units/a")).unwrap().unit_names(), ["units/a"]);
    assert_says(&files.baker().actor_file("flag.xml").bake().unwrap_err(), "no actor `flag.xml`; the nearest is");
    let cycle = files.holding("props/flag", &[("props/flag.xml", "hand")]);
    assert_says(&cycle.baker().actor_file("props/flag").bake().unwrap_err(), "the props form a cycle");
}

#[test]
fn one_mesh_variant_that_misfits_is_reported_unless_it_cannot_be_shown_so() {
    let odd = Pmd { points: vec![], ..Pmd::with_bones(3) };
    let bake = |attributes: &str, own: &str| {
        let first = "<animations><animation name='idle' file='idle.dae'/></animations>";
        let groups = format!(
            "<group><variant>{first}<props><prop actor='stick.xml' attachpoint='hand'/></props></variant></group>\
             <group><variant frequency='1'>{BODY}</variant><variant {attributes}><mesh>odd.dae</mesh>{own}</variant></group>"
        );
        Mod::new().mesh("odd", &odd).clip("odd", drift(3)).actor("a", &groups).bake()
    };
    bake("frequency='1'", "").assert_warns(&[&["idle.dae does not fit odd.dae"], &["odd.dae has no prop point hand"]]);
    let own = |state| {
        format!(
            "<animations><animation name='{state}' file='odd.dae'/></animations><props><prop attachpoint='hand'/></props>"
        )
    };
    bake("frequency='1'", &own("idle")).assert_warns(&[]);
    bake("name='death'", &own("death")).assert_warns(&[]);
}
