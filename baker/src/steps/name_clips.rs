//! Names clips, and finds the settings that are meant for each.

use crate::problem::setting_fault;
use crate::settings::{ClipRule, fits};
use std::collections::{BTreeSet, HashMap};
use throng_formats::source::{SourceError, scene::Take, suggest};

/// Where a take came from, which decides its clip's names.
#[derive(Clone)]
pub struct Label {
    /// The model file's name, or `None` if the take's name is a whole path.
    pub model: Option<String>,
    pub take: String,
    /// As messages name it.
    pub file: String,
    /// What the clip goes by in place of a take's name that says nothing.
    nickname: Option<String>,
    /// The rig, if the take is on several and this is not the first.
    further_rig: Option<String>,
    /// The share of the error bound that it may use.
    pub precision: f64,
    /// Its own file's rest pose, which a take that is additive in that file is the difference from.
    pub rest: Take,
}

impl Label {
    pub fn new(model: Option<&str>, take: &str, file: &str) -> Self {
        let (model, take, file) = (model.map(String::from), take.into(), file.into());
        Self { model, take, file, nickname: None, further_rig: None, precision: 1.0, rest: Take::default() }
    }

    pub fn on(self, further_rig: Option<&String>) -> Self {
        Self { further_rig: further_rig.cloned(), ..self }
    }

    pub fn renamed(&self, take: &str) -> Self {
        Self { take: take.into(), nickname: None, ..self.clone() }
    }

    fn plain_name(&self) -> String {
        self.model.as_ref().map_or(self.take.clone(), |model| format!("{model}#{}", self.take))
    }

    /// What it goes by on every rig, unless its take's name is a whole path.
    pub fn short_name(&self) -> Option<&str> {
        self.model.as_ref().map(|_| self.nickname.as_ref().unwrap_or(&self.take).as_str())
    }

    /// The clip's full name, and its short one if it has one.
    pub fn names(&self) -> (String, Option<String>) {
        let ending = self.further_rig.as_ref().map_or(String::new(), |rig| format!("@{rig}"));
        let short = self.short_name().map(|short| short.to_owned() + &ending);
        (self.plain_name() + &ending, short)
    }

    /// All that settings may call it.
    pub fn keys(&self) -> impl Iterator<Item = String> {
        [self.take.clone(), self.plain_name()].into_iter().chain(self.nickname.clone())
    }
}

/// Some tools give every take one name. Where several files have it, each such clip goes by its file's name.
pub fn give_nicknames<'a>(labels: impl Iterator<Item = &'a mut Label>) {
    let mut labels: Vec<&mut Label> = labels.collect();
    let (mut takes, mut files) = (HashMap::<String, usize>::new(), HashMap::<Option<String>, usize>::new());
    for label in &labels {
        *takes.entry(label.take.clone()).or_default() += 1;
        *files.entry(label.model.clone()).or_default() += 1;
    }
    for label in &mut labels {
        let alone = files[&label.model] == 1 && ["#0", "Take 001", "Unreal Take"].contains(&label.take.as_str());
        if (alone || label.take.contains("mixamo.com")) && takes[&label.take] > 1 {
            let stem = label.model.as_deref().and_then(|path| path.rsplit('/').next()?.rsplit_once('.'));
            label.nickname = stem.map(|(stem, _)| stem.into()).filter(|stem| !takes.contains_key(stem));
        }
    }
}

/// A clip to bake, before its settings have any effect.
#[derive(Clone)]
pub struct Named<'a> {
    /// Into the scene's takes.
    pub take: usize,
    pub label: Label,
    /// In the order that they are laid over each other.
    pub rules: Vec<&'a ClipRule>,
}

/// The caller's settings for clips, and the clips that each has been given to.
pub struct Namer<'a> {
    rules: &'a [ClipRule],
    matches: Vec<BTreeSet<String>>,
    seen: Vec<Label>,
}

impl<'a> Namer<'a> {
    pub fn new(rules: &'a [ClipRule]) -> Self {
        Self { rules, matches: vec![BTreeSet::new(); rules.len()], seen: Vec::new() }
    }

    pub fn has_rules(&self) -> bool {
        !self.rules.is_empty()
    }

    /// A clip for each take, in their order, and then the copies.
    pub fn name(&mut self, labels: &[Label]) -> Vec<Named<'a>> {
        let named = |(take, label): (usize, &Label)| Named { take, label: label.clone(), rules: Vec::new() };
        let mut clips: Vec<Named> = labels.iter().enumerate().map(named).collect();
        let (copies, plain): (Vec<_>, Vec<_>) =
            self.rules.iter().zip(&mut self.matches).partition(|(rule, _)| rule.copy_as.is_some());
        for (rule, matches) in copies.into_iter().chain(plain) {
            for index in 0..clips.len() {
                let Named { take, label, rules } = &mut clips[index];
                let is_meant =
                    |key: String| if rule.model.is_some() { fits(&rule.name, &key) } else { rule.name == key };
                if label.keys().any(is_meant) && covers(rule, label) {
                    matches.insert(label.plain_name());
                    match rule.copy_as.as_ref().map(|copy| (*take, label.renamed(copy))) {
                        Some((take, label)) => clips.push(Named { take, label, rules: vec![rule] }),
                        None => rules.push(rule),
                    }
                }
            }
        }
        self.seen.extend(clips.iter().map(|clip| clip.label.clone()));
        clips
    }

    /// Checks that each of the settings found a clip, and only one if it names no model.
    pub fn finish(&self) -> Result<(), SourceError> {
        for (rule, matches) in self.rules.iter().zip(&self.matches) {
            let (name, mut matches) = (&rule.name, matches.iter());
            match (matches.next(), matches.next()) {
                (None, _) => return Err(rule.name_origin.error(self.explain_miss(rule))),
                (Some(one), Some(other)) if rule.model.is_none() => {
                    return Err(setting_fault(format!("`{name}` could mean `{one}` or `{other}`; give the full name")));
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn explain_miss(&self, rule: &ClipRule) -> String {
        let known: Vec<String> = self.seen.iter().filter(|label| covers(rule, label)).flat_map(Label::keys).collect();
        let cure = match self.rules.iter().find(|other| other.settings.name.as_ref() == Some(&rule.name)) {
            Some(renaming) if renaming.name != rule.name => {
                format!("; settings go by the take's name, `{}`", renaming.name)
            }
            _ => suggest(&rule.name, known.iter().map(String::as_str)),
        };
        let model = rule.model.as_ref().filter(|model| model.0 != "*");
        let of = model.map_or(String::new(), |model| format!(" of `{}`", model.0));
        format!("there are settings for `{}`, which is not a clip{of}{cure}", rule.name)
    }
}

fn covers(rule: &ClipRule, label: &Label) -> bool {
    rule.model.as_ref().is_none_or(|model| model.picks(label.model.as_ref().unwrap_or(&label.take), &label.file))
}
