//! Searches of a directed graph whose vertices are indices. Neither recurses.

use std::collections::BTreeSet;

/// `starts`, and all that `next` leads to from them.
pub fn reach<I: IntoIterator<Item = usize>>(
    starts: impl IntoIterator<Item = usize>,
    next: impl Fn(usize) -> I,
) -> BTreeSet<usize> {
    let (mut pending, mut found) = (Vec::from_iter(starts), BTreeSet::new());
    while let Some(at) = pending.pop() {
        if found.insert(at) {
            pending.extend(next(at));
        }
    }
    found
}

/// The cycles among `count` things, each of which leads to one other at most.
pub fn cycles(count: usize, next: impl Fn(usize) -> Option<usize>) -> Vec<Vec<usize>> {
    let (mut seen, mut found) = (vec![false; count], Vec::new());
    for start in 0..count {
        let (mut path, mut at) = (Vec::new(), Some(start));
        while let Some(new) = at.filter(|&at| !std::mem::replace(&mut seen[at], true)) {
            path.push(new);
            at = next(new);
        }
        found.extend(path.iter().position(|&own| Some(own) == at).map(|first| path.split_off(first)));
    }
    found
}
