//! All the settings of a bake, from files, calls and dotted keys, in the order that they are laid over each other.

use super::entries::{self, Origin, Value};
use super::keys::{self, Statement};
use super::{ClipSettings, ModelFileSettings, RigChoice};
use crate::humanoid::bones::BONES;
use std::path::PathBuf;
use throng_formats::source::{Files, SourceError, suggest};

/// The largest settings file, in bytes.
const MAX_BYTES: u64 = 16 << 20;

/// Settings as the caller gave them.
#[derive(Clone, Debug)]
pub enum Source {
    File(PathBuf),
    Clip { name: String, copy_as: Option<String>, settings: ClipSettings },
    Model(String, ModelFileSettings),
    Pair(String, String),
}

/// Picks out model files by their name or path. `*` stands for any text.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern(pub String);

impl Pattern {
    /// `name` is the model's in the bank, and `file` its path as messages give it.
    pub fn picks(&self, name: &str, file: &str) -> bool {
        let plain = |path: &str| path.replace('\\', "/").trim_start_matches("./").to_lowercase();
        let (pattern, name, file) = (plain(&self.0), plain(name), plain(file));
        let last = name.rsplit('/').next().unwrap_or(&name);
        let stem = last.rsplit_once('.').map_or(last, |(stem, _)| stem);
        [&name, last, stem, &file].into_iter().any(|text| fits(&pattern, text))
    }

    pub fn is_wide(&self) -> bool {
        self.0.contains('*')
    }
}

/// Whether `text` is `pattern`, with any text for each `*`.
pub fn fits(pattern: &str, text: &str) -> bool {
    let Some((front, last)) = pattern.rsplit_once('*') else { return pattern == text };
    let mut pieces = front.split('*');
    let inner = pieces.next().and_then(|first| text.strip_prefix(first)?.strip_suffix(last));
    inner.and_then(|inner| pieces.try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1))).is_some()
}

/// Settings for the clips that `name` picks out, or for further clips that are made from their takes.
pub struct ClipRule {
    /// With `None` the rule must fit exactly one clip of the bank.
    pub model: Option<Pattern>,
    pub name: String,
    pub copy_as: Option<String>,
    pub settings: ClipSettings,
    pub name_origin: Origin,
    pub origin: Origin,
}

pub struct ModelFileRule {
    pub model: Pattern,
    /// Its clips have become rules of their own, and its bones have their proper names.
    pub settings: ModelFileSettings,
    /// Where the model is named, or `None` if the rule is for all.
    pub name_origin: Option<Origin>,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Rules {
    pub clips: Vec<ClipRule>,
    pub models: Vec<ModelFileRule>,
}

impl Rules {
    pub fn gather(sources: &[Source]) -> Result<Self, SourceError> {
        let mut rules = Self::default();
        for source in sources {
            match source.clone() {
                Source::File(path) => {
                    let (files, path) = Files::around(&path)?;
                    let entries = entries::read_file(&files.display(&path), &files.read_text(&path, MAX_BYTES)?)?;
                    let mut statements = entries.into_iter().map(keys::interpret).collect::<Result<Vec<_>, _>>()?;
                    // The narrower a statement, the later it is laid, wherever it stands in the file.
                    statements.sort_by_key(|Statement { model, settings, .. }| {
                        let one_take = settings.clips.iter().all(|(take, ..)| !take.contains('*'));
                        (model.as_ref().map(|model| !model.text.contains('*')), one_take)
                    });
                    statements.into_iter().try_for_each(|statement| rules.add(statement))?;
                }
                Source::Clip { name, copy_as, settings } => {
                    let (name_origin, origin) = (Origin::Call, Origin::Call);
                    rules.add_clip(ClipRule { model: None, name, copy_as, settings, name_origin, origin })?;
                }
                Source::Model(text, settings) => {
                    let model = Some(entries::Word { text, origin: Origin::Call });
                    rules.add(Statement { model, settings, take_origin: Origin::Call, origin: Origin::Call })?;
                }
                Source::Pair(key, value) => rules.add_pair(&key, &value)?,
            }
        }
        Ok(rules)
    }

    fn add_pair(&mut self, key: &str, value: &str) -> Result<(), SourceError> {
        let (key, value) = entries::read_pair(key, value)?;
        // A whole table of clips takes the place of what was said of them before.
        if let ((model, last), Value::Table(_)) = (keys::split_model(key.clone()), &value)
            && matches!(&last[..], [word] if keys::spelled(&word.text, ["clips"]).is_some())
        {
            let model = model.map(|model| Pattern(model.text));
            self.clips.retain(|rule| model.is_some() && rule.model != model);
        }
        entries::flatten(key, value).into_iter().try_for_each(|entry| self.add(keys::interpret(entry)?))
    }

    fn add(&mut self, Statement { model, mut settings, take_origin, origin }: Statement) -> Result<(), SourceError> {
        let (model, name_origin) = model.map_or(("*".into(), None), |model| (model.text, Some(model.origin)));
        let model = Pattern(model);
        for (name, copy_as, settings) in std::mem::take(&mut settings.clips) {
            let (model, name_origin, origin) = (Some(model.clone()), take_origin.clone(), origin.clone());
            self.add_clip(ClipRule { model, name, copy_as, settings, name_origin, origin })?;
        }
        if let Some(scale) = settings.scale.filter(|scale| !(1e-6..=1e6).contains(scale)) {
            return Err(origin.error(format!("the scale is {scale}; it must be from 0.000001 to 1000000")));
        }
        if settings.rig == Some(RigChoice::Of(Vec::new())) {
            return Err(origin.error("`rig` is an empty list; name a model file"));
        }
        for (bone, _) in &mut settings.bones {
            let known = || BONES.iter().map(|bone| bone.name.as_str());
            let unknown = || origin.error(format!("`{bone}` is not a humanoid bone{}", suggest(bone, known())));
            *bone = keys::spelled(bone, known()).ok_or_else(unknown)?.into();
        }
        if name_origin.is_some() || settings != ModelFileSettings::new() {
            self.models.push(ModelFileRule { model, settings, name_origin, origin });
        }
        Ok(())
    }

    fn add_clip(&mut self, rule: ClipRule) -> Result<(), SourceError> {
        rule.settings.error_mm.map_or(Ok(()), |bound| check_bound(bound, &rule.origin))?;
        if rule.settings.name.iter().chain(&rule.copy_as).any(|name| name.trim().is_empty()) {
            return Err(rule.origin.error(format!("the new name for `{}` is empty", rule.name)));
        }
        if rule.copy_as.is_some() && rule.model.is_some() {
            self.clips.retain(|earlier| (&earlier.model, &earlier.copy_as) != (&rule.model, &rule.copy_as));
        }
        self.clips.push(rule);
        Ok(())
    }
}

pub fn check_bound(millimetres: f64, origin: &Origin) -> Result<(), SourceError> {
    if millimetres > 0.0 && millimetres <= 2000.0 {
        return Ok(());
    }
    Err(origin.error(format!(
        "the error bound is {millimetres} mm; it must be above 0, and no more than the 2000 mm of the whole rig"
    )))
}
