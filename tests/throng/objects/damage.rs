//! A damaged bank is refused when it is opened, or else does no harm.

use super::sitter::*;
use super::*;
use crate::fixtures::Dice;
use throng::{Bank, Crowd, Events, Result, ms};
use throng_formats::bank::BankData;

fn use_all(bank: &Bank, set: &str) -> Result<()> {
    let (mut validator, mut crowd) = (Validator::new(bank.clone()), Crowd::new(bank.clone()));
    let (object, actor) =
        (Object::new(1, bank.helper_set(set)?, Location::ORIGIN), crowd.spawn(bank.rig("sitter.glb")?)?);
    let answer = validator.verify(&object, &mut OpenGround)?;
    let names = answer.resolutions().flat_map(|own| own.candidates().flatten().chain(own.tags()).chain(own.helper()));
    std::hint::black_box((names.count(), answer.is_valid()));
    for variant in answer.passing() {
        if crowd.objects(actor)?.play(variant, Location::ORIGIN).is_ok() {
            crowd.advance(ms(1200), &mut Events::new())?;
            assert!(crowd.span().root_motion(actor, crowd.span().start(), crowd.now())?.translation().x.is_finite());
        }
    }
    Ok(())
}

#[test]
fn no_damage_to_the_tables_makes_a_query_or_a_clip_panic() {
    let site = Site::village().with("sitter.glb", model(Some(0)));
    let data = BankData::copy(site.baker().bake().unwrap().bytes()).unwrap();
    let (mut dice, mut counts) = (Dice(1), [0; 2]);
    for round in 0..1500 {
        let mut tables = data.tables().to_buf();
        macro_rules! words {
            ($($table:ident),*) => { [$(bytemuck::cast_slice_mut::<_, u32>(&mut tables.objects.$table)),*] };
        }
        let mut all = words!(
            settings,
            classes,
            tags,
            fragments,
            entries,
            bits,
            choices,
            motions,
            sets,
            leads,
            alternatives,
            combinations,
            lists
        );
        let table = &mut all[round % 13];
        let word = &mut table[dice.below(table.len())];
        *word = [0, 1, u32::MAX, u32::MAX / 2, word.wrapping_add(1), word.wrapping_sub(1), dice.below(64) as u32]
            [dice.below(7)];
        let opened = Bank::from_bytes(&tables.to_bytes());
        counts[usize::from(opened.is_ok())] += 1;
        opened.iter().for_each(|bank| ["Bench", "Table", "Bed"].into_iter().for_each(|set| drop(use_all(bank, set))));
    }
    assert!(counts.iter().all(|&count| count > 200), "{counts:?} were refused and opened");
}
