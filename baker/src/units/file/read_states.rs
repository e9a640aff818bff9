//! Reads a `states` table of a unit file.

use super::description::{Attack, Clip, Named, State, entry, is_gait};
use super::values::{self, Home, Result, fields, items, number, phase};
use crate::definition::is_unit_file;
use crate::settings::{Given, Value};
use throng_formats::bank;
use throng_formats::source::scene::{is_model_file, split_full_name};
use throng_formats::source::zero_ad::{Marker, Offset, Reference, SHORTEST_REPEAT_US};

const CLIP_KEYS: [&str; 8] = ["clip", "event", "load", "sound", "markers", "speed", "stride", "frequency"];
const ATTACK_KEYS: [&str; 4] = ["repeat_ms", "prepare_ms", "missile", "launch_height"];
/// What a `stride` may be.
pub const STRIDES: std::ops::RangeInclusive<f64> = 0.001..=100.0;
pub const EXAMPLE: &str = "{ idle = \"Idle\" }";

/// Whose states they are.
#[derive(Clone, Copy, PartialEq)]
pub enum Owner {
    Unit,
    Variant,
}

/// What a prop, ammunition or a missile is made from.
pub fn part(home: Home, given: Given) -> Result<Reference> {
    let what = "a whole model file or a unit file, such as \"axe.glb\" or \"rider.unit.toml\"";
    home.file(given, what, |path| is_model_file(path) || is_unit_file(path))
}

/// Lays a table of states over `states`.
pub fn read(home: Home, given: Given, owner: Owner, states: &mut Named<State>) -> Result<()> {
    for (name, given) in values::lower_case_entries(given, EXAMPLE)? {
        let (mut state, choices) = (State::default(), items(given));
        for &choice in &choices {
            match choice.value {
                Value::Text(_) => state.clips.push(clip(home, choice)?),
                Value::Table(_) => read_table(home, choice, &name, owner, &mut state)?,
                _ => return Err(choice.must_be("a clip's name, a table with a `clip`, or a list of those")),
            }
        }
        let old = entry(states, &name);
        if state.clips.is_empty() && !choices.is_empty() {
            // It has only the keys of an attack, and keeps all else that its base gave it.
            let Attack { repeat_us, prepare_us, missile, launch_height } = std::mem::take(&mut old.attack);
            old.attack = Attack {
                repeat_us: state.attack.repeat_us.or(repeat_us),
                prepare_us: state.attack.prepare_us.or(prepare_us),
                missile: state.attack.missile.or(missile),
                launch_height: state.attack.launch_height.or(launch_height),
            };
        } else {
            *old = state;
        }
    }
    Ok(())
}

fn read_table(home: Home, given: Given, name: &str, owner: Owner, state: &mut State) -> Result<()> {
    let all = fields(given, "a state", &[&CLIP_KEYS[..], &ATTACK_KEYS].concat(), EXAMPLE)?;
    let (of_attack, of_clip): (Vec<_>, Vec<_>) = all.into_iter().partition(|field| ATTACK_KEYS.contains(&field.name));
    for &field in &of_attack {
        if owner == Owner::Variant {
            let cure = "move it to the same state in the unit's own [states]";
            return Err(field.origin.error(format!("`{}` holds for all of a unit's variants; {cure}", field.name)));
        }
        read_attack(home, field, &mut state.attack)?;
    }
    let Some(&named) = of_clip.iter().find(|field| field.name == "clip") else {
        let is_complete = of_clip.is_empty() && !of_attack.is_empty();
        return if is_complete { Ok(()) } else { Err(given.origin.error(format!("`{name}` needs a `clip`"))) };
    };
    let mut clip = clip(home, named)?;
    for (kind, key) in [(bank::Marker::LOAD, "load"), (bank::Marker::EVENT, "event"), (bank::Marker::SOUND, "sound")] {
        let Some(&field) = of_clip.iter().find(|field| field.name == key) else { continue };
        if kind == bank::Marker::SOUND && field.number().is_err() {
            return Err(field.must_be("a fraction of the clip; the sound's name goes in [sounds]"));
        }
        clip.markers.push(Marker { phase: phase(field)?, kind, name: key.into() });
    }
    for field in of_clip {
        match field.name {
            "speed" | "stride" if clip.speed.or(clip.stride).is_some() => {
                return Err(field.origin.error("`speed` and `stride` both set the clip's rate; keep one"));
            }
            "stride" if !is_gait(name) => {
                return Err(field
                    .origin
                    .error(format!("only `walk` and `run` have a `stride`; give `{name}` a `speed`")));
            }
            "speed" => clip.speed = Some(number(field, "a multiple of the clip's own rate,", 0.01..=20.0)?),
            "stride" => clip.stride = Some(number(field, "a distance in a second,", STRIDES)?),
            "frequency" => clip.frequency = values::frequency(field)?,
            "markers" => clip.markers.extend(items(field).into_iter().map(note).collect::<Result<Vec<_>>>()?),
            _ => {}
        }
    }
    state.clips.push(clip);
    Ok(())
}

fn read_attack(home: Home, field: Given, attack: &mut Attack) -> Result<()> {
    /// Tells whether that changes a value that was there.
    fn set<T>(slot: &mut Option<T>, value: T, is_same: fn(&T, &T) -> bool) -> bool {
        let differs = slot.as_ref().is_some_and(|old| !is_same(old, &value));
        *slot = Some(value);
        differs
    }
    let most = f64::from(Offset::MAX_LENGTH);
    let differs = match field.name {
        "repeat_ms" => set(&mut attack.repeat_us, values::time(field, SHORTEST_REPEAT_US)?, u32::eq),
        "prepare_ms" => set(&mut attack.prepare_us, values::time(field, 0)?, u32::eq),
        "missile" => set(&mut attack.missile, part(home, field)?, |a, b| a.name == b.name),
        _ => set(&mut attack.launch_height, number(field, "a height", -most..=most)? as f32, f32::eq),
    };
    if differs {
        return Err(field.origin.error(format!("the clips of one state share their `{}`; give it once", field.name)));
    }
    Ok(())
}

/// `Take`, `file.glb#Take`, or `file.fbx` for a file's only take.
fn clip(home: Home, given: Given) -> Result<Clip> {
    let Reference { name, origin } = values::name(given)?;
    let (file, take) = match split_full_name(&name) {
        Some((file, take)) => (Some(file), Some(take)),
        None if is_model_file(&name) => (Some(name.as_str()), None),
        None => (None, Some(name.as_str())),
    };
    let find = |file: &str| home.find(&Reference { name: file.into(), origin: origin.clone() }, is_model_file);
    let (file, take) = (file.map(find).transpose()?, take.map(String::from));
    Ok(Clip { file, take, origin, frequency: 1, speed: None, stride: None, markers: Vec::new() })
}

fn note(given: Given) -> Result<Marker> {
    const EXAMPLE: &str = "{ name = \"step\", at = 0.5 }";
    let fields = fields(given, "a marker", &["name", "at"], EXAMPLE)?;
    let field = |key: &str| {
        let missing = || given.origin.error(format!("a marker needs a `name` and an `at`, as in {EXAMPLE}"));
        fields.iter().copied().find(|field| field.name == key).ok_or_else(missing)
    };
    Ok(Marker { name: values::name(field("name")?)?.name, phase: phase(field("at")?)?, kind: bank::Marker::NOTE })
}
