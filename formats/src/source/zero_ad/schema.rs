//! The elements and attributes that a mod's XML may have. The game ignores any other, so a typing mistake there would
//! otherwise go unseen.

use crate::source::{SourceError, xml::Element};

/// What one kind of element may hold. The lists have spaces between their names.
struct Kind {
    tags: &'static str,
    attributes: &'static str,
    children: &'static str,
}

const fn kind(tags: &'static str, attributes: &'static str, children: &'static str) -> Kind {
    Kind { tags, attributes, children }
}

/// Of actors, variants and skeletons.
const KINDS: [Kind; 20] = [
    kind("qualitylevels", "version", "actor inline"),
    kind("actor inline", "version quality inline file", "castshadow float group material"),
    kind("castshadow float material", "minquality maxquality", ""),
    kind("group", "minquality maxquality", "variant"),
    kind(
        "variant",
        "name frequency file minquality maxquality",
        "animations color decal mesh particles props textures",
    ),
    kind("color mesh root target", "", ""),
    kind("decal", "width depth offsetx offsetz angle", ""),
    kind("particles", "file", ""),
    kind("textures", "", "texture"),
    kind("texture", "name file", ""),
    kind("props", "", "prop"),
    kind("prop", "actor attachpoint minheight maxheight selectable offset rotation_degrees", ""),
    kind("animations", "", "animation"),
    kind("animation", "name file id frequency speed event load sound", "marker"),
    kind("marker", "name at", ""),
    kind("skeletons", "", "standard_skeleton skeleton"),
    kind("standard_skeleton", "id title", "bone"),
    kind("skeleton", "target title", "identifier bone"),
    kind("identifier", "", "root"),
    kind("bone", "name", "bone target"),
];

/// A variant has one of each of these.
const SINGLE: [&str; 4] = ["color", "decal", "mesh", "particles"];

/// Warns of each attribute and element in or below `element` that has no effect.
pub(super) fn check_art(element: Element, warnings: &mut Vec<SourceError>) {
    let tag = element.name();
    let Some(kind) = KINDS.iter().find(|kind| has(kind.tags, tag)) else { return };
    check_attributes(element, kind.attributes, warnings);
    let mut seen = [false; SINGLE.len()];
    for child in element.children() {
        let name = child.name();
        if !has(kind.children, name) {
            warnings.push(child.error(format!("<{name}> means nothing in {} <{tag}>, and is ignored", article(tag))));
            continue;
        }
        let single = SINGLE.iter().position(|&single| single == name);
        if single.is_some_and(|single| std::mem::replace(&mut seen[single], true)) {
            let cure = "keep one, or move the other to a variant or a prop of its own";
            warnings.push(child.error(format!("this <{name}> replaces an earlier one of the same variant; {cure}")));
        }
        check_art(child, warnings);
    }
}

/// The same for the attributes of one element of a template, whose elements are the game's to define.
pub(super) fn check_template(element: Element, warnings: &mut Vec<SourceError>) {
    if element.attributes().next().is_none() {
        return;
    }
    let own = match element.name() {
        "Entity" => "parent",
        "LaunchPoint" => "y",
        // What a translator needs to know of a text.
        name if name.ends_with("Name") || ["History", "Tooltip"].contains(&name) => "context comment",
        _ => "",
    };
    check_attributes(element, &format!("{own} datatype disable filtered merge op replace"), warnings);
}

fn check_attributes(element: Element, known: &str, warnings: &mut Vec<SourceError>) {
    for name in element.own_attribute_names().filter(|name| !has(known, name)) {
        let (tag, allowed) = (element.name(), Vec::from_iter(known.split_whitespace()).join(", "));
        let allowed = if allowed.is_empty() { "no attribute" } else { &allowed };
        let message = format!("{name} is ignored; {} <{tag}> may have {allowed}", article(tag));
        warnings.push(element.attribute_error(name, message));
    }
}

fn has(list: &str, name: &str) -> bool {
    list.split(' ').any(|listed| listed == name)
}

fn article(tag: &str) -> &'static str {
    if tag.to_lowercase().starts_with(['a', 'e', 'i', 'o']) { "an" } else { "a" }
}
