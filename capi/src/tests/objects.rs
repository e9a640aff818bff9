use super::*;
use std::ffi::c_void;
use throng::smart_object::{Location, Object, Query, Spot, Validator, World};

/// There is a wall behind the bench.
struct Walled;

impl World for Walled {
    fn is_on_navmesh(&mut self, _: &Spot) -> bool {
        true
    }

    fn is_blocked(&mut self, spot: &Spot) -> bool {
        spot.position[2] < 4.0
    }
}

unsafe extern "C" fn is_behind(wall: *mut c_void, spot: *const ThrongSpot) -> bool {
    (*spot).position[2] < *wall.cast::<f64>()
}

unsafe extern "C" fn never(_: *mut c_void, _: *const ThrongSpot) -> bool {
    false
}

#[test]
fn a_villager_chooses_claims_and_sits_as_in_rust() -> throng::Result<()> {
    let mut twins = Twins::new(&VILLAGE);
    let (bank, c_bank, crowd) = (twins.bank.clone(), twins.c_bank, twins.c);
    let [(own, actor), (_, other)] = [(); 2].map(|()| twins.spawn(bank.rig("villager.glb").unwrap()));
    let (place, from) = (Location::from(at(10.0, 0.0, 4.0)), Location::from(at(10.5, 0.0, 3.0)));
    let (mut own_validator, sit) =
        (Validator::new(bank.clone()), Query::new(bank.actor_class("Villager")?).fragment(bank.fragment("SitDown")?));
    let answer = own_validator.query(&sit, &Object::new(17, bank.helper_set("Bench")?, place), &mut Walled)?;
    let seat = twins.rust.objects(own)?.choose(&answer, from, 7).unwrap();

    let class = one!(throng_object_find_class(c_bank, 8));
    assert_eq!(class, twins.find(ThrongKind::ActorClass, "Villager"));
    let object =
        ThrongObject { id: 17, helper_set: twins.find(ThrongKind::HelperSet, "Bench"), location: place.into() };
    let mut wall = 4.0f64;
    let world = options!(ThrongWorld { user: (&raw mut wall).cast(), is_blocked: Some(is_behind) });
    let query =
        one!(throng_query_create(c_bank, @any class, &options!(ThrongQueryOptions { fragment: text("SitDown") })));
    let validator = one!(throng_validator_create(c_bank));
    assert_eq!(one!(throng_validator_query(validator, query, &object, null())), 4);
    assert_eq!(one!(throng_validator_query(validator, query, &object, &world)), 2);
    let request = options!(ThrongObjectRequest { actor: actor, seed: 7, from: from.into(), object: object });
    let variant = one!(throng_object_choose(crowd, validator, query, &request, &world));
    let info = one!(throng_variant_info(variant));
    let left = one!(throng_object_find_lead(c_bank, object.helper_set, text("Left")));
    assert_eq!((info.place.object, info.place.lead, info.start.position), (17, left, seat.start().position()));
    let spot = one!(throng_variant_spot(variant), size_of::<ThrongSpot>());
    assert_eq!((spot.object, spot.position), (17, seat.start().position()));

    c!(throng_object_claim(crowd, actor, info.place));
    refused!(THRONG_PLACE_TAKEN, "", throng_object_claim(crowd, other, info.place));
    let mut claimed = zeroed::<ThrongPlace>();
    assert!(one!(throng_object_claimed(crowd, actor, &mut claimed)) && claimed.lead == left);
    assert_eq!(one!(throng_object_holder(crowd, claimed)), actor);
    c!(throng_object_play(
        crowd,
        actor,
        variant,
        &info.start,
        &options!(ThrongObjectOptions { flags: THRONG_OBJECT_HOLD })
    ));
    twins.rust.objects(own)?.claim(seat.place())?;
    twins.rust.objects(own)?.hold().play(&seat, seat.start())?;
    assert!(
        twins.turns(12).iter().any(|event| (event.kind, event.name) == (ThrongEventKind::End as u32, info.fragment))
    );
    assert!((one!(throng_span_placements(twins.span, twins.now(), &actor), 1).world.rows[3] - 10.45).abs() < 0.01);

    c!(throng_object_stop(crowd, actor, &options!(ThrongObjectOptions { fade_us: 300_000, at_us: 2_450_000 })));
    c!(throng_object_release(crowd, actor));
    twins.rust.objects(own)?.at(instant(2_450_000)).fade(ms(300)).stop()?.release();
    twins.turns(1);
    assert_eq!(one!(throng_object_holder(crowd, claimed)), 0);
    let statuses =
        raw!([throng_variant_destroy(variant), throng_query_destroy(query), throng_validator_destroy(validator)]);
    assert_eq!(statuses, [THRONG_OK; 3]);
    Ok(())
}

#[test]
fn verifying_finds_a_bench_that_is_off_the_navmesh() {
    let twins = Twins::new(&VILLAGE);
    let (validator, class) =
        (one!(throng_validator_create(twins.c_bank)), twins.find(ThrongKind::ActorClass, "Villager"));
    let location = Location::from(Transform::IDENTITY).into();
    let object = ThrongObject { id: 1, helper_set: twins.find(ThrongKind::HelperSet, "Bench"), location };
    c!(throng_validator_limit_to(validator, &class, 1));
    assert!(one!(throng_validator_verify(validator, &object, null())));
    let last = all!(throng_validator_variants(validator)).len() - 1;
    let variant = one!(throng_variant_create(validator, last));
    assert_eq!(one!(throng_variant_info(variant)).fault as u32, ThrongVariantFault::None as u32);
    refused!(THRONG_BAD_ARGUMENT, "no variant", throng_variant_create(validator, last + 1, &mut null_mut()));

    assert!(!one!(throng_validator_verify(validator, &object, &options!(ThrongWorld { is_on_navmesh: Some(never) }))));
    let verdicts = Vec::from_iter(all!(throng_validator_leads(validator)).iter().map(|lead| lead.verdict as u32));
    assert_eq!(verdicts, [ThrongVerdict::Invalid as u32; 2]);
    assert!(
        all!(throng_validator_variants(validator))
            .iter()
            .all(|own| matches!(own.fault, ThrongVariantFault::OffNavmesh))
    );

    // A query takes any class, and is judged when it is used.
    let query = one!(throng_query_create(twins.c_bank, @any class ^ 1 << 40, null()));
    refused!(
        THRONG_FOREIGN_HANDLE,
        "another bank's",
        throng_validator_query(validator, query, &object, null(), &mut 0)
    );
    let statuses =
        raw!([throng_variant_destroy(variant), throng_query_destroy(query), throng_validator_destroy(validator)]);
    assert_eq!(statuses, [THRONG_OK; 3]);
}
