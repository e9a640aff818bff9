//! What each key of a settings file means.

use super::entries::{Entry, Origin, Value, Word};
use super::given::Given;
use super::{Axis, ClipSettings, MarkerKind, ModelFileSettings, Position, RigChoice, RigType};
use std::collections::BTreeMap;
use std::time::Duration;
use throng_formats::source::scene::is_model_file;
use throng_formats::source::{SourceError, suggest};

pub const MODEL_KEYS: [&str; 7] = ["rigType", "scale", "up", "forward", "rig", "boneMap", "clips"];
pub const CLIP_KEYS: [&str; 16] = [
    "name",
    "loop",
    "trimStart",
    "trimEnd",
    "rootTravel",
    "rootTurn",
    "rootHeight",
    "additive",
    "reference",
    "referenceTime",
    "markers",
    "curves",
    "error",
    "mirror",
    "cover",
    "copyOf",
];

/// What one entry says.
pub struct Statement {
    /// The model files that it is for, or `None` for all.
    pub model: Option<Word>,
    pub settings: ModelFileSettings,
    /// Where the take is named, if one is.
    pub take_origin: Origin,
    pub origin: Origin,
}

/// The one of `known` that `text` spells, whatever its capitals, underscores and hyphens.
pub fn spelled<'a>(text: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let bare = text.trim().replace(['_', '-', ' '], "");
    known.into_iter().find(|known| known.eq_ignore_ascii_case(&bare))
}

pub fn interpret(Entry { key, value }: Entry) -> Result<Statement, SourceError> {
    let origin = key.last().map(|word| word.origin.clone()).unwrap_or_default();
    let (model, key) = split_model(key);
    let mut statement = Statement { model, settings: ModelFileSettings::new(), take_origin: origin.clone(), origin };
    let empty = matches!(value, Value::Table(_));
    let Some((first, rest)) = key.split_first() else {
        let advice = "a model's settings go under its file's name, as in [models.\"Knight.glb\"]";
        return if empty { Ok(statement) } else { Err(statement.origin.error(advice)) };
    };
    let Some(name) = spelled(&first.text, MODEL_KEYS) else {
        let cure = match spelled(&first.text, CLIP_KEYS) {
            Some(name) => format!("; it is a clip's, so write clips.TAKE.{name}"),
            None => suggest(&first.text, MODEL_KEYS.into_iter().chain(statement.model.is_none().then_some("models"))),
        };
        return Err(first.origin.error(format!("`{}` is not a setting of a model{cure}", first.text)));
    };
    let (given, settings) = (Given { name, value: &value, origin: &statement.origin }, &mut statement.settings);
    match (name, rest) {
        ("clips" | "boneMap", []) if empty => {}
        ("clips", [take, ..]) => {
            statement.take_origin = take.origin.clone();
            settings.clips.push(clip(rest, &value)?);
        }
        ("boneMap", [bone]) => settings.bones.push((bone.text.clone(), given.text()?)),
        ("clips", _) => return Err(given.must_be("a table of takes, as in clips.Walk.loop = false")),
        ("boneMap", _) => return Err(given.must_be("a table of bones, as in boneMap.LeftHand = \"paw_l\"")),
        (_, [_, ..]) => return Err(first.origin.error(format!("`{name}` is one value, and has no keys of its own"))),
        ("rigType", _) => settings.rig_type = Some(given.rig_type()?),
        ("scale", _) => settings.scale = Some(given.number()?),
        ("up", _) => settings.up = Some(given.axis()?),
        ("forward", _) => settings.forward = Some(given.axis()?),
        _ => settings.rig = Some(given.rig()?),
    }
    Ok(statement)
}

/// Takes `models.NAME` off the front of a key. The name has dots, and may or may not be in quotation marks.
pub fn split_model(key: Vec<Word>) -> (Option<Word>, Vec<Word>) {
    let mut key = split_first_word(key);
    if key.first().is_none_or(|first| spelled(&first.text, ["models"]).is_none()) {
        return (None, key);
    }
    key.remove(0);
    let Some(origin) = key.first().map(|first| first.origin.clone()) else { return (None, key) };
    let named = (1..=key.len()).find(|&count| is_model_file(&join(&key[..count])));
    let before_a_key = || (1..key.len()).find(|&at| spelled(&key[at].text, MODEL_KEYS).is_some());
    let rest = key.split_off(named.or_else(before_a_key).unwrap_or(1));
    (Some(Word { text: join(&key), origin }), split_first_word(rest))
}

/// A whole dotted key may be in one pair of quotation marks, as in JSON.
fn split_first_word(key: Vec<Word>) -> Vec<Word> {
    let Some((first, rest)) = key.split_first() else { return key };
    let parts = first.text.split('.').map(|text| Word { text: text.into(), origin: first.origin.clone() });
    parts.chain(rest.iter().cloned()).collect()
}

fn join(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(".")
}

/// The setting is what follows the last dot, and the take is all that comes before it.
fn clip(key: &[Word], value: &Value) -> Result<(String, Option<String>, ClipSettings), SourceError> {
    let (whole, origin, mut clip) = (join(key), &key[key.len() - 1].origin, ClipSettings::new());
    if let Value::Table(_) = value {
        return Ok((whole, None, clip));
    }
    let Some((take, word)) = whole.rsplit_once('.') else {
        return Err(origin.error(format!("`clips.{whole}` needs both a take and a setting, as in clips.Walk.loop")));
    };
    let Some(name) = spelled(word, CLIP_KEYS) else {
        return Err(origin.error(format!("`{word}` is not a setting of a clip{}", suggest(word, CLIP_KEYS))));
    };
    let given = Given { name, value, origin };
    match name {
        "name" => clip.name = Some(given.text()?),
        "loop" => clip.loops = Some(given.flag()?),
        "trimStart" => clip.trim_start = Some(given.number()?),
        "trimEnd" => clip.trim_end = Some(given.number()?),
        "rootTravel" => clip = clip.root_travel(given.flag()?),
        "rootTurn" => clip = clip.root_turn(given.flag()?),
        "rootHeight" => clip = clip.root_height(given.flag()?),
        "additive" => clip.additive = Some(given.flag()?),
        "reference" => clip.reference = Some(Some(given.text()?)),
        "referenceTime" => clip.reference_at = Some(given.time()?),
        "markers" => (clip.markers, clip.replaces_markers) = (given.markers()?, true),
        "curves" => (clip.curves, clip.replaces_curves) = (given.curves()?, true),
        "error" => clip.error_mm = Some(given.number()?),
        "mirror" => clip.mirror = Some(given.flag()?),
        "cover" => clip.cover = Some(given.texts()?),
        _ => return Ok((given.text()?, Some(take.into()), clip)),
    }
    Ok((take.into(), None, clip))
}

impl<'a> Given<'a> {
    fn time(self) -> Result<Position, SourceError> {
        Duration::try_from_secs_f64(self.number()?).map(Position::Time).map_err(|_| self.must_be("seconds, from 0 on"))
    }

    fn rig_type(self) -> Result<RigType, SourceError> {
        let names = ["none", "generic", "humanoid"];
        let index = match self.value {
            Value::Text(text) if spelled(text, names).is_some() => {
                names.iter().position(|name| spelled(text, [*name]).is_some())
            }
            _ => self.number().ok().and_then(|number| [0.0, 1.0, 2.0].iter().position(|known| *known == number)),
        };
        let kinds = [RigType::None, RigType::Generic, RigType::Humanoid];
        index
            .map(|index| kinds[index])
            .ok_or_else(|| self.must_be("\"none\", \"generic\" or \"humanoid\", or 0, 1 or 2"))
    }

    fn axis(self) -> Result<Axis, SourceError> {
        Ok(match self.text().unwrap_or_default().to_ascii_lowercase().trim().trim_start_matches('+') {
            "x" => Axis::X,
            "y" => Axis::Y,
            "z" => Axis::Z,
            "-x" => Axis::NegativeX,
            "-y" => Axis::NegativeY,
            "-z" => Axis::NegativeZ,
            _ => return Err(self.must_be("an axis, such as \"z\" or \"-y\"")),
        })
    }

    fn rig(self) -> Result<RigChoice, SourceError> {
        match self.value {
            Value::Text(text) => Ok(match spelled(text, ["auto", "own"]) {
                Some("auto") => RigChoice::Automatic,
                Some(_) => RigChoice::Own,
                None => RigChoice::Of(vec![text.clone()]),
            }),
            Value::List(_) => self.texts().map(RigChoice::Of),
            _ => Err(self.must_be("a model file's name, a list of those, \"own\" or \"auto\"")),
        }
    }

    fn markers(self) -> Result<Vec<(MarkerKind, Position)>, SourceError> {
        let Value::List(markers) = self.value else {
            return Err(self.must_be("a list, such as [{ name = \"event\", at = 0.45 }]"));
        };
        markers.iter().map(|(value, origin)| Given { name: "a marker", value, origin }.marker()).collect()
    }

    /// The fields of a table that is `self.name`, such as "a marker", and may have the `known` keys.
    fn fields(self, known: &[&'a str]) -> Result<Vec<Self>, SourceError> {
        let Value::Table(fields) = self.value else { return Ok(Vec::new()) };
        let field = |(Word { text, origin }, value): &'a (Word, Value)| {
            let known = || known.iter().copied();
            let unknown =
                || origin.error(format!("`{text}` is not a setting of {}{}", self.name, suggest(text, known())));
            Ok(Given { name: spelled(text, known()).ok_or_else(unknown)?, value, origin })
        };
        fields.iter().map(field).collect()
    }

    fn marker(self) -> Result<(MarkerKind, Position), SourceError> {
        let incomplete =
            || self.origin.error("a marker needs a `name`, and either `at` (a fraction) or `time` (seconds)");
        let (mut kind, mut positions) = (None, Vec::new());
        for given in self.fields(&["name", "note", "at", "time"])? {
            match given.name {
                "at" => positions.push(Position::Phase(given.number()?)),
                "time" => positions.push(given.time()?),
                "note" => kind = Some(MarkerKind::Note(given.text()?)),
                _ => {
                    kind = Some(match given.text()?.as_str() {
                        "event" => MarkerKind::Event,
                        "load" => MarkerKind::Load,
                        "sound" => MarkerKind::Sound,
                        note => MarkerKind::Note(note.into()),
                    });
                }
            }
        }
        match (kind, &positions[..]) {
            (Some(kind), &[at]) => Ok((kind, at)),
            _ => Err(incomplete()),
        }
    }

    fn curves(self) -> Result<BTreeMap<String, Vec<(Position, f64)>>, SourceError> {
        let Value::List(list) = self.value else {
            return Err(self.must_be("a list, such as [{ name = \"glow\", keys = [{ at = 0.5, value = 1 }] }]"));
        };
        let mut curves = BTreeMap::new();
        for (value, origin) in list {
            let (name, keys) = Given { name: "a curve", value, origin }.curve()?;
            if curves.insert(name.clone(), keys).is_some() {
                return Err(origin.error(format!("the list already has a curve `{name}`")));
            }
        }
        Ok(curves)
    }

    fn curve(self) -> Result<(String, Vec<(Position, f64)>), SourceError> {
        let (mut name, mut keys) = (String::new(), Vec::new());
        for given in self.fields(&["name", "keys"])? {
            match (given.name, given.value) {
                ("name", _) => name = given.text()?,
                (_, Value::List(list)) => {
                    let given = list.iter().map(|(value, origin)| Given { name: "a curve's key", value, origin });
                    keys = given.map(Given::curve_key).collect::<Result<_, _>>()?;
                }
                _ => return Err(given.must_be("a list, such as [{ at = 0.5, value = 1 }]")),
            }
        }
        if name.is_empty() || keys.is_empty() {
            return Err(self.origin.error("a curve needs a `name`, and at least one key in its `keys`"));
        }
        Ok((name, keys))
    }

    fn curve_key(self) -> Result<(Position, f64), SourceError> {
        let (mut value, mut positions) = (None, Vec::new());
        for given in self.fields(&["at", "time", "value"])? {
            match given.name {
                "at" if (0.0..=1.0).contains(&given.number()?) => positions.push(Position::Phase(given.number()?)),
                "at" => return Err(given.must_be("a fraction from 0 to 1")),
                "time" => positions.push(given.time()?),
                _ => value = Some(given.number()?),
            }
        }
        match (&positions[..], value) {
            (&[at], Some(value)) => Ok((at, value)),
            _ => Err(self
                .origin
                .error("a curve's key needs a `value`, and either `at` (a fraction) or `time` (seconds)")),
        }
    }
}
