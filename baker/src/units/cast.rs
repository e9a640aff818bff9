//! Every actor that some units reach through props and missiles, and the checks on their trees.

use rayon::prelude::*;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use throng_formats::bank::{self, MAX_MODELS, MAX_PROP_DEPTH, Run, choice_bits};
use throng_formats::source::zero_ad::{ACTORS, Actor, ActorError, Includes, Reference};
use throng_formats::source::{Files, Place, SourceError};

/// Actors by their paths in the mod.
pub(super) struct Cast<'a> {
    /// The mod, or `None` if references have their actors' exact paths.
    files: Option<&'a Files>,
    members: BTreeMap<String, Member>,
}

struct Member {
    /// As messages name it.
    file: String,
    actor: Result<Actor, ActorError>,
    warnings: Vec<SourceError>,
    /// The path of each prop's and missile's actor that exists, by the name that it is given.
    links: BTreeMap<String, String>,
}

/// The most that any choice of variants makes of an actor's tree of props.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    depth: usize,
    models: usize,
}

/// The actors whose trees have passed [`Cast::check`].
pub(super) type Checked<'a> = HashMap<&'a str, Extent>;

impl<'a> Cast<'a> {
    pub(super) fn read<'r>(files: &'a Files, roots: impl Iterator<Item = &'r Reference>) -> Self {
        let (mut members, includes) = (BTreeMap::new(), Includes::default());
        let mut wave: BTreeSet<_> = roots.filter_map(|root| root.find_in(files, ACTORS).ok()).collect();
        while !wave.is_empty() {
            let read: Vec<_> = wave.into_par_iter().map(|path| (Member::read(files, &path, &includes), path)).collect();
            wave = read.iter().flat_map(|(member, _)| member.links.values().cloned()).collect();
            members.extend(read.into_iter().map(|(member, path)| (path, member)));
            wave.retain(|path| !members.contains_key(path));
        }
        Self { files: Some(files), members }
    }

    /// Actors that were not read from XML, each with its path and its file as messages name it.
    pub(super) fn of(actors: impl Iterator<Item = (String, String, Result<Actor, SourceError>)>) -> Self {
        let mut members = BTreeMap::new();
        for (path, file, actor) in actors {
            let member = Member::new(file, actor.map_err(ActorError::Unloadable), |to| Some(to.name.clone()));
            members.insert(path, member);
        }
        Self { files: None, members }
    }

    fn path_of(&self, reference: &Reference) -> Result<String, SourceError> {
        self.files.map_or_else(|| Ok(reference.name.clone()), |files| reference.find_in(files, ACTORS))
    }

    /// An actor's file, as messages name it.
    pub(super) fn file(&self, path: &str) -> &str {
        &self.members[path].file
    }

    /// The path and content of the actor that a root, prop or missile names.
    pub(super) fn find(&self, reference: &Reference) -> Result<(&str, &Actor), SourceError> {
        let path = self.path_of(reference)?;
        let missing = || reference.origin.error(format!("{} appeared while the mod was being read", reference.name));
        let (path, member) = self.members.get_key_value(&path).ok_or_else(missing)?;
        match &member.actor {
            Ok(actor) => Ok((path, actor)),
            Err(ActorError::Unloadable(cause) | ActorError::Refused(cause)) => Err(cause.clone()),
        }
    }

    /// What reading an actor warned of.
    pub(super) fn warnings(&self, path: &str) -> &[SourceError] {
        &self.members[path].warnings
    }

    /// The actors that `roots` reach, themselves included. Those that the game could not load either are left out.
    pub(super) fn reach<'r>(
        &self,
        roots: impl Iterator<Item = &'r Reference>,
    ) -> Result<BTreeMap<&str, &Actor>, SourceError> {
        let mut waiting: Vec<_> = roots.filter_map(|root| self.path_of(root).ok()).collect();
        let mut reached = BTreeMap::new();
        while let Some(path) = waiting.pop() {
            let Some((path, member)) = self.members.get_key_value(&path) else { continue };
            match &member.actor {
                Ok(actor) if reached.insert(path.as_str(), actor).is_none() => {
                    waiting.extend(member.links.values().filter(|link| !reached.contains_key(link.as_str())).cloned());
                }
                Err(ActorError::Refused(cause)) => return Err(cause.clone()),
                _ => {}
            }
        }
        Ok(reached)
    }

    /// Refuses a tree of props that has a cycle or that a bank cannot hold. `chain` holds the actors above `path`.
    pub(super) fn check<'c>(
        &'c self,
        path: &'c str,
        chain: &mut Vec<&'c str>,
        checked: &mut Checked<'c>,
    ) -> Result<Extent, SourceError> {
        // A tree that is too deep in this place is walked again, to name its chain.
        if let Some(&extent) = checked.get(path).filter(|extent| chain.len() + extent.depth <= MAX_PROP_DEPTH) {
            return Ok(extent);
        }
        let Member { actor: Ok(actor), links, .. } = &self.members[path] else {
            return Ok(Extent { depth: 0, models: 0 });
        };
        chain.push(path);
        // A variant's props displace all others on their attachpoints, so each has at most one variant's.
        let (mut depth, mut most_on_point) = (0, BTreeMap::new());
        for variant in actor.variants() {
            let mut on_point = BTreeMap::new();
            for prop in variant.props.iter().filter(|prop| prop.kind_and_point().0 != bank::Prop::PROJECTILE) {
                let Some((reference, child)) = prop.actor.as_ref().and_then(|to| Some((to, links.get(&to.name)?)))
                else {
                    continue;
                };
                if let Some(fault) = chain_fault(chain, child) {
                    return Err(reference.origin.error(fault));
                }
                let below = self.check(child, chain, checked)?;
                depth = depth.max(below.depth);
                *on_point.entry(&prop.attachpoint).or_insert(0) += below.models;
            }
            for (point, models) in on_point {
                let most = most_on_point.entry(point).or_insert(0);
                *most = models.max(*most);
            }
        }
        chain.pop();
        let extent = Extent { depth: depth + 1, models: 1 + most_on_point.values().sum::<usize>() };
        let bits: u32 = actor.groups.iter().map(|group| choice_bits(Run { start: 0, len: group.len() as u32 })).sum();
        let fault = if extent.models > MAX_MODELS {
            format!("its props can come to {} models, and the limit is {MAX_MODELS}", extent.models)
        } else if bits > u64::BITS {
            format!("a choice of its variants takes {bits} bits, and the limit is 64; move some groups to a prop")
        } else {
            checked.insert(path, extent);
            return Ok(extent);
        };
        Err(SourceError::new(self.file(path), Place::File, fault))
    }
}

fn chain_fault(chain: &[&str], child: &str) -> Option<String> {
    let from = |first: usize| format!("{} -> {child}", chain[first..].join(" -> "));
    match chain.iter().position(|&above| above == child) {
        Some(first) => Some(format!("the props form a cycle: {}; remove one link", from(first))),
        None if chain.len() == MAX_PROP_DEPTH => {
            Some(format!("the props are nested deeper than the limit of {MAX_PROP_DEPTH}: {}", from(0)))
        }
        None => None,
    }
}

impl Member {
    fn read(files: &Files, path: &str, includes: &Includes) -> Self {
        let mut warnings = Vec::new();
        let actor = Actor::read(files, path, includes, &mut warnings);
        Self { warnings, ..Self::new(files.display(path), actor, |to| to.find_in(files, ACTORS).ok()) }
    }

    fn new(file: String, actor: Result<Actor, ActorError>, path_of: impl Fn(&Reference) -> Option<String>) -> Self {
        let props = actor.iter().flat_map(Actor::variants).flat_map(|variant| &variant.props);
        let named = props.filter_map(|prop| prop.actor.as_ref());
        let links = named.filter_map(|to| Some((to.name.clone(), path_of(to)?))).collect();
        Self { file, actor, warnings: Vec::new(), links }
    }
}
