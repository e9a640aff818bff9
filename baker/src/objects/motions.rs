//! Finds each option's clip, among the real ones or else in the summary.

use super::axes::{Axes, record};
use super::{library::Library, measure};
use std::collections::{BTreeMap, HashMap, HashSet};
use throng_formats::bank::objects::Motion;
use throng_formats::bank::{Clip, NONE, Tables};
use throng_formats::source::objects::{ClipSummary, Rigid, folded};
use throng_formats::source::{SourceError, suggest};

/// A game's database may name thousands of clips that are not at hand.
const MAX_NAMED_AS_MISSING: usize = 20;

#[derive(Clone, Copy)]
enum Found<'a> {
    Real(u32),
    Summary(&'a ClipSummary),
}

/// By the name that a database has for it. A motion names its clip only if that is `playable`.
pub fn find<'a>(
    library: &'a Library,
    art: &Tables,
    playable: bool,
    axes: Axes,
    warnings: &mut Vec<SourceError>,
) -> BTreeMap<&'a str, Motion> {
    let real = (0..).zip(art.clips).filter(|(_, clip)| clip.flags & (Clip::HIDDEN | Clip::ADDITIVE) == 0);
    let real = real.flat_map(|(index, clip)| {
        [clip.name, clip.take]
            .into_iter()
            .filter(|&name| name != NONE)
            .map(move |name| (art.name(name), Found::Real(index)))
    });
    let known = real.chain(library.summaries.iter().map(|(name, summary)| (name.as_str(), Found::Summary(summary))));
    let mut alike = HashMap::<String, Vec<(&str, Found)>>::new();
    known.clone().for_each(|(name, found)| alike.entry(folded(name)).or_default().push((name, found)));

    let fragments = library.databases.iter().flat_map(|(_, database)| &database.fragments);
    let (mut motions, mut missing) = (BTreeMap::new(), HashSet::new());
    for choice in fragments.flat_map(|fragment| &fragment.entries).flat_map(|entry| &entry.options) {
        let Some(name) = choice.clip.as_deref().filter(|name| !motions.contains_key(name)) else { continue };
        let mut warn = |message| warnings.push(SourceError { message, ..choice.origin.clone() });
        // A real clip comes first, and then the very spelling.
        let mut fits = alike.get(&folded(name)).cloned().unwrap_or_default();
        fits.sort_by_key(|&(own, found)| (matches!(found, Found::Summary(_)), own != name));
        let (clip, ClipSummary { motion, align }) = match fits[..] {
            [(own, Found::Real(clip)), ref others @ ..] => {
                let full = |clip: u32| art.name(art.clips[clip as usize].name);
                if let [(same, Found::Real(other)), ..] = *others
                    && (same == own && other != clip && full(clip) != name)
                {
                    warn(format!(
                        "`{name}` is taken for `{}` and not `{}`; give the full name",
                        full(clip),
                        full(other)
                    ));
                }
                let summary = measure::summary(art, &art.clips[clip as usize]);
                if summary.align.is_some_and(|[first, _]| (first.rotation * axes.up).dot(axes.up) < 0.5) {
                    warn(format!(
                        "the Align bone of `{name}` lies on its side, which would tip the actor over; stand it up"
                    ));
                }
                if let Some(setting) = measure::missing_setting(art, &art.clips[clip as usize], axes.up) {
                    warn(format!(
                        "the body in `{name}` moves away, but that is not root motion, so its actor stays behind; bake it \
                         with root motion on and `{setting} = true`"
                    ));
                }
                (if playable { clip } else { NONE }, summary)
            }
            [(_, Found::Summary(&ClipSummary { motion, align })), ..] => {
                let align = align.map(|ends| ends.map(|end| axes.rigid(end)));
                (NONE, ClipSummary { motion: axes.rigid(motion), align })
            }
            [] if missing.len() > MAX_NAMED_AS_MISSING || !missing.insert(name) => continue,
            [] if missing.len() > MAX_NAMED_AS_MISSING => {
                warn(format!("there is no clip `{name}`; any further missing clips are not listed"));
                continue;
            }
            [] => {
                let nearest = suggest(name, known.clone().map(|(own, _)| own));
                warn(format!("there is no clip `{name}` in the inputs or the clip summary{nearest}"));
                continue;
            }
        };
        let start = align.map_or(Rigid::default(), |[first, _]| first.inverse());
        let drift = align.map_or(Rigid::default(), |[_, last]| start * motion * last);
        let drift = [drift.position.length(), 2.0 * libm::atan2(drift.rotation.xyz().length(), drift.rotation.w.abs())];
        motions.insert(
            name,
            Motion { start: record(start), travel: record(motion), drift, clip, has_bone: align.is_some().into() },
        );
    }
    motions
}
