//! What the baker and the runtime tell the viewer about where things are written.

use crate::figure::art;
use throng::{Bank, Crowd, Events, Spawn, Time, ms, tuning};
use throng_baker::Baker;

#[test]
fn a_draft_is_baked_in_place_of_its_file_and_is_reported_with_its_bases() {
    let base = "model = 'figure.glb'\nvariants.weapon = { sword = { meshes = 'Sword' }, none = {} }";
    let draft = "base = 'base.unit.toml'\nwalk_speed = 7\nvariants.hat.none = {}";
    let folder = art(&[("base.unit.toml", base), ("u.unit.toml", "not TOML")]);
    let file = |name: &str| folder.path().join(name).display().to_string();
    let baked = Baker::new().input(folder.path()).draft(file("u.unit.toml"), draft).bake().unwrap();
    let bank = Bank::from_bytes(baked.bytes()).unwrap();
    assert_eq!(bank.unit_info(bank.unit("u").unwrap()).unwrap().walk_speed(), 7.0);

    let report = baked.unit_files().iter().find(|report| report.model == "u.unit.toml").unwrap();
    assert_eq!(report.files, [(file("u.unit.toml"), draft.into()), (file("base.unit.toml"), base.into())]);
    assert_eq!(report.groups, ["weapon", "hat"]);
    assert_eq!(report.meshes, ["Body", "Cape", "Cap", "Sword"]);
}

#[test]
fn a_playing_clip_and_a_prop_tell_their_variant_and_their_place_in_it() {
    let text = "model = 'figure.glb'
        states = { idle = 'Idle', death = 'Wave' }
        [variants.mood]
        calm = {}
        [variants.mood.wild]
        states = { death = 'Wave', idle = [{ clip = 'Swing', frequency = 0 }, 'Wave'] }
        props = [{ at = 'root' }, { model = 'flag.glb', at = 'hand' }, { model = 'flag.glb', at = 'root' }]";
    let folder = art(&[("u.unit.toml", text)]);
    let bank = Bank::from_bytes(Baker::new().input(folder.path()).bake().unwrap().bytes()).unwrap();
    let (unit, mut crowd) = (bank.unit("u").unwrap(), Crowd::new(bank.clone()));
    assert_eq!(bank.groups_of(unit).unwrap()[1], (bank.model("u.unit.toml").unwrap(), 1, vec!["calm", "wild"]));
    let [calm, wild] =
        ["calm", "wild"].map(|mood| crowd.spawn(Spawn::from(unit).variants(&[bank.name(mood).unwrap()])).unwrap());
    crowd.advance(ms(10), &mut Events::new()).unwrap();

    let (span, now) = (crowd.span(), Time::ZERO);
    let written = |origin: tuning::Origin| (origin.group, origin.variant.to_owned(), origin.place);
    let playing = [calm, wild].map(|actor| written(span.animations(actor, now).unwrap()[0].origin.unwrap()));
    assert_eq!(playing, [(0, "".into(), 0), (1, "wild".into(), 1)]);

    let on = |point| span.models(wild, now).unwrap().position(|model| model.point == bank.name(point).ok()).unwrap();
    let origins =
        [0, 99, on("hand"), on("root")].map(|model| span.prop_origin(wild, model as u16, now).unwrap().map(written));
    assert_eq!(origins, [None, None, Some((1, "wild".into(), 0)), Some((1, "wild".into(), 1))]);
}
