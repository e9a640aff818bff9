//! Random trees and queries, against a plain enumeration with sets of strings.

use super::*;
use proptest::prelude::*;
use proptest::sample::{select, subsequence};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use std::collections::BTreeSet;

/// `l` and `r` are a group.
const PRIORITIES: [(&str, i32); 5] = [("a", 0), ("b", 0), ("hi", 2), ("l", -1), ("r", 0)];

type Tags = Vec<&'static str>;

#[derive(Clone, Debug, Default)]
struct Context {
    fragment: &'static str,
    tags: Tags,
    check: &'static str,
}

#[derive(Clone, Debug)]
struct Helper {
    /// Modulo its own place.
    parent: usize,
    category: &'static str,
    statements: Vec<Context>,
}

fn visit(tree: &[Helper], place: usize, category: &str, incoming: &[Context], emitted: &mut Vec<Context>) {
    let helper = &tree[place];
    if !["", category].contains(&helper.category) {
        return;
    }
    let pairs = incoming.iter().flat_map(|above| helper.statements.iter().map(move |own| (above, own)));
    let agreeing = pairs
        .filter(|(above, own)| above.fragment == own.fragment || above.fragment.is_empty() || own.fragment.is_empty());
    let merged = Vec::from_iter(agreeing.map(|(above, own)| Context {
        fragment: above.fragment.max(own.fragment),
        tags: [&above.tags[..], &own.tags].concat(),
        check: if own.check.is_empty() || above.check == "OmmitAnimation" { above.check } else { own.check },
    }));
    emitted.extend(
        merged.iter().filter(|context| !context.fragment.is_empty() && context.check != "OmmitAnimation").cloned(),
    );
    for child in (1..tree.len()).filter(|&child| tree[child].parent % child == place) {
        visit(tree, child, category, if helper.statements.is_empty() { incoming } else { &merged }, emitted);
    }
}

fn expected(tree: &[Helper], entries: &[Tags], query: &Context, category: &str) -> Vec<String> {
    let (mut emitted, mut seen) = (Vec::new(), BTreeSet::new());
    visit(tree, 0, category, std::slice::from_ref(query), &mut emitted);
    let rank = |entry: &Tags| {
        [2, 0, -1].map(|level| PRIORITIES.iter().filter(|(tag, own)| *own == level && entry.contains(tag)).count())
    };
    let variants = emitted.iter().filter_map(|Context { fragment, tags, check }| {
        let has = |tag: &&str| tags.contains(tag) && !tags.contains(&format!("!{tag}").as_str());
        let entry = entries.iter().rev().filter(|entry| entry.iter().all(has)).max_by_key(|entry| rank(entry))?;
        let options = entries.iter().filter(|other| *other == entry).count();
        (!(has(&"l") && has(&"r")) && seen.insert((*fragment, entry, *check)))
            .then(|| vec![format!("{fragment} {}", entry.join("+")); options])
    });
    variants.flatten().collect()
}

#[test]
fn any_tree_gives_the_variants_of_a_plain_enumeration() {
    let context = || {
        let tags = subsequence(vec!["a", "b", "hi", "l", "r", "!a", "!l"], 0..3);
        (
            select(&["", "", "SitDown", "StandUp"][..]),
            tags,
            select(&["", "", "", "", "ForceNav", "OmmitNav", "OmmitAnimation"][..]),
        )
            .prop_map(|(fragment, tags, check)| Context { fragment, tags, check })
    };
    let helper =
        (0..8usize, select(&["", "", "", "", "SitDown", "StandUp"][..]), prop::collection::vec(context(), 0..4))
            .prop_map(|(parent, category, statements)| Helper { parent, category, statements });
    let entries = prop::collection::vec(subsequence(PRIORITIES.map(|(tag, _)| tag).to_vec(), 0..4), 1..9);
    let cases = (prop::collection::vec(helper, 1..8), entries, prop::collection::vec(context(), 4));
    let config = Config { cases: 150, failure_persistence: None, ..Config::default() };
    let (village, found) = (Site::village(), std::cell::Cell::new(0));
    let [a, b, hi, l, r] = PRIORITIES.map(|(tag, priority)| format!("<Tag name='{tag}' priority='{priority}'/>"));
    let run = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::default())).run(
        &cases,
        |(tree, entries, queries)| {
            let helpers =
                Vec::from_iter(tree.iter().enumerate().map(|(place, Helper { parent, category, statements })| {
                    let parent = parent.checked_rem(place).map_or(String::new(), |parent| format!("h{parent}"));
                    let statements = statements.iter().map(|own| {
                        format!("Animation('{}':'{}':'':'{}')", own.fragment, own.tags.join(","), own.check)
                    });
                    (
                        format!("h{place}"),
                        format!("Parent('{parent}') Category('{category}') {}", statements.collect::<String>()),
                    )
                }));
            let written = Vec::from_iter(entries.iter().map(|tags| tags.join("+")));
            let level = village
                .clone()
                .entries(&format!("{a}{b}{hi}<Group name='side'>{l}{r}</Group>"), &written)
                .helpers(&helpers)
                .level();
            for (query, category) in queries.into_iter().zip(["", "SitDown", "StandUp", "SitDown"]) {
                let variants =
                    Ask { fragment: query.fragment, tags: &query.tags.join(","), category, ..Ask::default() }
                        .entries(&level);
                found.set(found.get() + variants.len());
                prop_assert_eq!(variants, expected(&tree, &entries, &Context { check: "", ..query }, category));
            }
            Ok(())
        },
    );
    run.unwrap();
    assert!(found.get() > 300, "only {} variants were compared", found.get());
}
