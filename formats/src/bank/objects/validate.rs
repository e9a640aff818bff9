//! Checks every index, count and number that a query trusts.

use super::{MAX_CLASSES, MAX_TAGS, Rigid, words};
use crate::bank::validate::{Checked, each, ensure, index, optional, run};
use crate::bank::{BankError, Clip, MAX_DURATION_US, NONE, Run, Tables};

/// No sum or product of a few such numbers overflows, even in `f32`.
fn modest(numbers: &[f64]) -> Checked {
    ensure(numbers.iter().all(|number| number.abs() <= 1e18), "a number is out of range")
}

fn rigid(rigid: &Rigid) -> Checked {
    let length: f64 = rigid.rotation.iter().map(|part| part * part).sum();
    modest(&rigid.position).and(ensure((length - 1.0).abs() < 1e-6, "a rotation is not of unit length"))
}

/// Whether no run starts before the last one ends, which keeps a walk over all of them linear.
fn are_apart(runs: impl Iterator<Item = Run>) -> bool {
    runs.flat_map(|run| [run.start, run.start + run.len]).is_sorted()
}

pub(in crate::bank) fn validate(t: &Tables) -> Result<(), BankError> {
    let (o, name) = (&t.objects, |name| index(name, t.names).map(drop));
    each("object setting", o.settings, |settings| modest(bytemuck::cast_slice(&[*settings])))?;
    each("list of tags", o.lists, |&listed| name(listed))?;
    each("tag", o.tags, |tag| {
        name(tag.name).and(name(tag.spelling)).and(ensure((tag.group as usize) < MAX_TAGS, "the group is out of range"))
    })?;
    each("motion", o.motions, |motion| {
        let plays = motion.clip == NONE || index(motion.clip, t.clips)?.flags & Clip::ADDITIVE == 0;
        rigid(&motion.start).and(rigid(&motion.travel)).and(modest(&motion.drift)).and(ensure(plays, "it is additive"))
    })?;
    each("option", o.choices, |choice| {
        let short = [choice.fades_us, choice.window_us].as_flattened().iter().all(|&time| time <= MAX_DURATION_US);
        optional(choice.name, t.names).and(optional(choice.motion, o.motions))?;
        ensure(short && choice.rate > 0, "a time or the rate is out of range")
    })?;
    each("entry", o.entries, |&entry| ensure(!run(entry, o.choices)?.is_empty(), "there is no option"))?;
    each("fragment", o.fragments, |fragment| {
        name(fragment.name).and(name(fragment.spelling))?;
        run(fragment.tags, o.tags).and(run(fragment.entries, o.entries)).map(drop)
    })?;
    each("actor class", o.classes, |class| {
        ensure(o.classes.len() <= MAX_CLASSES && o.settings.len() == 1, "there are too many, or no settings")?;
        name(class.name).and(modest(&[class.radius])).and(run(class.standing, o.lists)).and(run(class.tags, o.tags))?;
        run(class.fragments, o.fragments)?.iter().try_for_each(|fragment| {
            let words = words(class.tags, fragment.tags);
            ensure(words <= MAX_TAGS / 64, "a fragment has too many tags")?;
            run(Run { start: fragment.bits, len: fragment.entries.len.saturating_mul(words as u32) }, o.bits).map(drop)
        })
    })?;
    each("combination", o.combinations, |combination| {
        name(combination.helper).and(optional(combination.fragment, t.names))?;
        if combination.fragment != NONE {
            name(combination.spelling)?;
        }
        [combination.categories, combination.tags, combination.forbidden]
            .iter()
            .try_for_each(|&list| run(list, o.lists).map(drop))
    })?;
    each("lead", o.leads, |lead| {
        name(lead.name).and(rigid(&lead.place))?;
        run(lead.alternatives, o.alternatives).and(run(lead.combinations, o.combinations)).map(drop)
    })?;
    each("helper set", o.sets, |set| name(set.name).and(run(set.leads, o.leads).map(drop)))?;
    let apart = are_apart(o.leads.iter().map(|lead| lead.combinations))
        && are_apart(o.leads.iter().map(|lead| lead.alternatives));
    if apart { Ok(()) } else { Err(BankError::Damaged("two lead helpers share their records".into())) }
}
