//! Reads a unit file and its bases. `docs/unit-files.md` has the keys.

use super::description::{Description, Outfit, Prop, Seat, entry};
use super::read_states::{self, Owner, part};
use super::values::{self, Home, Result, entries, fields, items, lower_case_entries, triple};
use crate::definition::is_unit_file;
use crate::graphs;
use crate::settings::{Given, Origin, Value, read_table};
use throng_formats::source::scene::is_model_file;
use throng_formats::source::zero_ad::{MAX_CHAIN, MAX_SPEED, Offset};
use throng_formats::source::{Files, atr};

const MAX_BYTES: u64 = 1 << 20;

const UNIT_KEYS: [&str; 8] = ["base", "model", "walk_speed", "run_speed", "driver", "sounds", "sockets", "variants"];
/// Both a unit and a variant have these.
const OUTFIT_KEYS: [&str; 5] = ["meshes", "props", "ammunition", "missile", "states"];
const SEAT_KEYS: [&str; 3] = ["at", "offset", "rotation_degrees"];

/// Texts that are read in place of unit files, by the files as messages name them.
pub type Drafts = std::collections::BTreeMap<String, String>;

pub fn read(files: &Files, path: &str, drafts: &Drafts) -> Result<Description> {
    let mut description = Description::default();
    lay_over(&mut description, Home { files, path }, drafts, &mut Vec::new())?;
    Ok(description)
}

/// `chain` holds the files that have this one as their base.
fn lay_over(unit: &mut Description, home: Home, drafts: &Drafts, chain: &mut Vec<String>) -> Result<()> {
    let file = home.files.display(home.path);
    let text = drafts.get(&file).cloned().map_or_else(|| home.files.read_text(home.path, MAX_BYTES), Ok)?;
    let table = read_table(&file, &text)?;
    unit.texts.push((file.clone(), text));
    let whole = Given { name: "the file", value: &table, origin: &Origin::Line(file, 1) };
    let fields = fields(whole, "a unit file", &[&UNIT_KEYS[..], &OUTFIT_KEYS].concat(), "")?;
    if let Some(&given) = fields.iter().find(|field| field.name == "base") {
        let base = home.file(given, "a unit file, such as \"soldier.unit.toml\"", is_unit_file)?.name;
        chain.push(home.path.into());
        if let Some(first) = chain.iter().position(|earlier| *earlier == base) {
            let cycle = chain[first..].join(" -> ");
            return Err(given.origin.error(format!("the bases form a cycle: {cycle} -> {base}; remove one link")));
        } else if chain.len() > MAX_CHAIN {
            return Err(given.origin.error(format!("the bases are nested deeper than the limit of {MAX_CHAIN}")));
        }
        lay_over(unit, Home { path: &base, ..home }, drafts, chain)?;
        unit.bases.push(base);
    }
    fields.into_iter().try_for_each(|field| read_field(unit, home, field))
}

fn read_field(unit: &mut Description, home: Home, field: Given) -> Result<()> {
    let speed = || values::number(field, "a distance in a second,", 0.0..=MAX_SPEED.into()).map(|speed| speed as f32);
    if ["states", "sounds", "sockets"].contains(&field.name) {
        refuse_strays(field)?;
    }
    match field.name {
        "base" => {}
        "model" => unit.model = Some(home.file(field, "a model file, such as \"Knight.glb\"", is_model_file)?),
        "walk_speed" => unit.walk_speed = Some(speed()?),
        "run_speed" => unit.run_speed = Some(speed()?),
        "driver" => {
            let what = "a graph's or a tree's file, such as \"knight.animgraph.json\" or \"knight.atr\"";
            unit.driver = Some(home.file(field, what, |path| graphs::takes(path) || atr::is_tree(path))?);
        }
        "sounds" => {
            for (state, sound) in lower_case_entries(field, "{ death = \"groan.ogg\" }")? {
                unit.sounds.insert(state, values::name(sound)?.name);
            }
        }
        "sockets" => {
            for socket in entries(field, "{ muzzle = { at = \"hand\" } }")? {
                let seat = seat(socket, &fields(socket, "a socket", &SEAT_KEYS, "{ at = \"hand\" }")?)?;
                match unit.sockets.iter_mut().find(|(name, _)| name == socket.name) {
                    Some((_, old)) => *old = seat,
                    None => unit.sockets.push((socket.name.into(), seat)),
                }
            }
        }
        "variants" => {
            for (name, group) in lower_case_entries(field, "[variants.weapon]")? {
                read_group(unit, home, &name, group)?;
            }
        }
        _ => read_outfit(&mut unit.own, home, field, Owner::Unit)?,
    }
    Ok(())
}

/// In TOML, a key that is written below a table's heading belongs to that table.
fn refuse_strays(table: Given) -> Result<()> {
    let Value::Table(entries) = table.value else { return Ok(()) };
    let mut keys = entries.iter().map(|(key, _)| key);
    keys.find(|key| UNIT_KEYS.iter().chain(&OUTFIT_KEYS).any(|own| *own == key.text)).map_or(Ok(()), |key| {
        let cure = "move it above the file's first [heading]";
        Err(key.origin.error(format!("`{}` is a key of the unit, but stands in [{}]; {cure}", key.text, table.name)))
    })
}

fn read_group(unit: &mut Description, home: Home, name: &str, given: Given) -> Result<()> {
    let group = entry(&mut unit.groups, name);
    for (name, given) in lower_case_entries(given, "{ sword = { meshes = [\"Sword\"] } }")? {
        if OUTFIT_KEYS.contains(&name.as_str()) && !matches!(given.value, Value::Table(_)) {
            let cure = format!("give the variant a name, as in sword = {{ {name} = … }}");
            return Err(given.origin.error(format!("`{name}` stands in the group itself; {cure}")));
        }
        let known = [&OUTFIT_KEYS[..], &["frequency"]].concat();
        let fields = fields(given, "a variant", &known, "{ meshes = [\"Sword\"] }")?;
        let only_reweights = matches!(&fields[..], [field] if field.name == "frequency");
        let mut variant = if only_reweights { std::mem::take(entry(group, &name)) } else { Outfit::default() };
        for field in fields {
            read_outfit(&mut variant, home, field, Owner::Variant)?;
        }
        *entry(group, &name) = variant;
    }
    if group.is_empty() {
        return Err(given.origin.error(format!("the group `{name}` has no variant; add one or remove it")));
    }
    Ok(())
}

fn read_outfit(outfit: &mut Outfit, home: Home, field: Given, owner: Owner) -> Result<()> {
    match field.name {
        "frequency" => outfit.frequency = Some(values::frequency(field)?),
        "meshes" => outfit.meshes = Some(items(field).into_iter().map(values::name).collect::<Result<_>>()?),
        "props" => outfit.props = items(field).into_iter().map(|item| held(home, item)).collect::<Result<_>>()?,
        "ammunition" => outfit.ammunition = Some(prop(home, field)?),
        "missile" => outfit.missile = Some(part(home, field)?),
        _ => read_states::read(home, field, owner, &mut outfit.states)?,
    }
    Ok(())
}

/// A prop that is not ammunition.
fn held(home: Home, given: Given) -> Result<Prop> {
    let prop = prop(home, given)?;
    let at = &prop.seat.at;
    if at.name == "projectile" || at.name.starts_with("loaded-") {
        let cure = "use the key `ammunition` or `missile`, or give the point another name in [sockets]";
        return Err(at.origin.error(format!("`{}` is kept for ammunition and missiles; {cure}", at.name)));
    }
    Ok(prop)
}

fn prop(home: Home, given: Given) -> Result<Prop> {
    let known = [&["model"][..], &SEAT_KEYS].concat();
    let fields = fields(given, "a prop", &known, "{ model = \"axe.glb\", at = \"hand\" }")?;
    let model = fields.iter().find(|field| field.name == "model").map(|&field| part(home, field)).transpose()?;
    Ok(Prop { model, seat: seat(given, &fields)? })
}

fn seat(given: Given, fields: &[Given]) -> Result<Seat> {
    let field = |key: &str| fields.iter().copied().find(|field| field.name == key);
    let numbers = |key: &str, most: f32| field(key).map_or(Ok([0.0; 3]), |field| triple(field, most));
    let missing = || given.origin.error(format!("`{}` needs an `at`: the joint or prop point to sit on", given.name));
    let translation = numbers("offset", Offset::MAX_LENGTH)?;
    let offset = Offset { translation, degrees: numbers("rotation_degrees", Offset::MAX_DEGREES)? };
    Ok(Seat { at: values::name(field("at").ok_or_else(missing)?)?, offset })
}
