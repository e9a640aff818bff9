//! One `<variant>` of an actor: its mesh, textures, props and animations.

use super::numbers::{integer, phase, real, triple};
use super::reference::{Origin, Reference, file_name};
use crate::bank::{self, Decal};
use crate::source::{SourceError, xml::Element};
use std::collections::BTreeMap;

/// A variant, with the files that it includes merged in.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Variant {
    /// In lower case, and perhaps empty.
    pub name: String,
    /// Its weight in a random draw.
    pub frequency: u32,
    /// Its mesh.
    pub mesh: Option<Reference>,
    /// Its decal, if that has an area.
    pub decal: Option<Decal>,
    /// Its particle system's file.
    pub particles: Option<String>,
    /// `0x00RRGGBB`.
    pub colour: Option<u32>,
    /// Each sampler's texture.
    pub textures: BTreeMap<String, String>,
    /// In file order, an included file's first.
    pub props: Vec<Prop>,
    /// In file order, an included file's first.
    pub animations: Vec<Animation>,
}

/// A `<prop>`.
#[derive(Clone, Debug, PartialEq)]
pub struct Prop {
    /// As written, with any `loaded-`.
    pub attachpoint: String,
    /// `None` if it only displaces.
    pub actor: Option<Reference>,
    /// `minheight` and `maxheight`.
    pub height_limits: [f32; 2],
    /// From its prop point.
    pub offset: Offset,
}

/// How something is turned and then moved from a prop point, in that point's axes. The default leaves it there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Offset {
    /// In the bank's units, each within ±[`Self::MAX_LENGTH`].
    pub translation: [f32; 3],
    /// About X, then Y, then Z, each within ±[`Self::MAX_DEGREES`].
    pub degrees: [f32; 3],
}

impl Offset {
    /// The largest number of a translation.
    pub const MAX_LENGTH: f32 = 10_000.0;
    /// The largest angle.
    pub const MAX_DEGREES: f32 = 360.0;
}

impl Prop {
    /// [`bank::Prop::ORDINARY`] or the like, and the name of the prop point.
    pub fn kind_and_point(&self) -> (u32, &str) {
        match self.attachpoint.strip_prefix("loaded-") {
            Some(point) => (bank::Prop::LOADED, point),
            None if self.attachpoint == "projectile" => (bank::Prop::PROJECTILE, &self.attachpoint),
            None => (bank::Prop::ORDINARY, &self.attachpoint),
        }
    }
}

/// An `<animation>`.
#[derive(Clone, Debug, PartialEq)]
pub struct Animation {
    /// The state, as written.
    pub name: String,
    /// What ties a prop's choice to the root's; perhaps empty.
    pub id: String,
    /// `None` if it only displaces.
    pub clip: Option<Reference>,
    /// Its weight among the animations of its state.
    pub frequency: u32,
    /// In per cent; at least 1.
    pub speed: u32,
    /// Load, event and sound, then the notes in file order.
    pub markers: Vec<Marker>,
}

/// A point of an animation.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Marker {
    /// From 0 to [`bank::PHASE_ONE`].
    pub phase: u32,
    /// [`bank::Marker::EVENT`] or the like.
    pub kind: u32,
    /// A note's name, or else `load`, `event` or `sound`.
    pub name: String,
}

impl Variant {
    /// Lays an element over what the file that it includes gave.
    pub(super) fn apply(&mut self, element: Element, warnings: &mut Vec<SourceError>) -> Result<(), SourceError> {
        if let Some(name) = element.attribute("name") {
            self.name = name.trim().to_lowercase();
        }
        self.frequency = integer(element, "frequency", warnings).unwrap_or(self.frequency);
        for child in element.children() {
            match child.name() {
                "mesh" => self.mesh = Reference::new(&child.text(), Origin::of(child)),
                "decal" => self.decal = decal(child, warnings),
                "particles" => self.particles = child.attribute("file").and_then(file_name),
                "color" => self.colour = colour(child).map_err(|fault| warnings.push(fault)).ok(),
                "textures" => self.textures.extend(child.children_named("texture").map(|texture| {
                    (trimmed(texture, "name"), texture.attribute("file").and_then(file_name).unwrap_or_default())
                })),
                "props" => {
                    for entry in child.children_named("prop") {
                        self.props.push(prop(entry, warnings)?);
                    }
                }
                "animations" => {
                    for entry in child.children_named("animation") {
                        self.animations.push(animation(entry, warnings)?);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// How many records it comes to, where each 256 bytes of a long text count as one more.
    pub(super) fn entries(&self) -> usize {
        let record = |texts: &[&str]| 1 + texts.iter().map(|text| text.len() / 256).sum::<usize>();
        fn name(reference: &Option<Reference>) -> &str {
            reference.as_ref().map_or("", |reference| &reference.name)
        }
        let textures = self.textures.iter().map(|(sampler, file)| record(&[sampler, file]));
        let props = self.props.iter().map(|prop| record(&[&prop.attachpoint, name(&prop.actor)]));
        let animations = self.animations.iter().map(|entry| record(&[&entry.name, &entry.id, name(&entry.clip)]));
        let markers = self.animations.iter().flat_map(|entry| &entry.markers).map(|marker| record(&[&marker.name]));
        let own = record(&[&self.name, name(&self.mesh), self.particles.as_deref().unwrap_or_default()]);
        own + textures.chain(props).chain(animations).chain(markers).sum::<usize>()
    }
}

fn trimmed(element: Element, attribute: &str) -> String {
    element.attribute(attribute).unwrap_or_default().trim().into()
}

fn prop(element: Element, warnings: &mut Vec<SourceError>) -> Result<Prop, SourceError> {
    Ok(Prop {
        attachpoint: trimmed(element, "attachpoint"),
        actor: Reference::in_attribute(element, "actor"),
        height_limits: ["minheight", "maxheight"].map(|name| real(element, name, warnings)),
        offset: Offset {
            translation: triple(element, "offset", Offset::MAX_LENGTH)?,
            degrees: triple(element, "rotation_degrees", Offset::MAX_DEGREES)?,
        },
    })
}

fn decal(element: Element, warnings: &mut Vec<SourceError>) -> Option<Decal> {
    let [width, depth, x, z, angle] =
        ["width", "depth", "offsetx", "offsetz", "angle"].map(|name| real(element, name, warnings));
    (width != 0.0 && depth != 0.0).then_some(Decal { size: [width, depth], offset: [x, z], angle: angle.to_radians() })
}

fn colour(element: Element) -> Result<u32, SourceError> {
    let text = element.text();
    match text.split_whitespace().map(str::parse).collect::<Result<Vec<u8>, _>>().as_deref() {
        Ok(&[red, green, blue]) => Ok(u32::from_be_bytes([0, red, green, blue])),
        _ => Err(element.error(format!("the colour is \"{text}\"; it must be three whole numbers from 0 to 255"))),
    }
}

fn animation(element: Element, warnings: &mut Vec<SourceError>) -> Result<Animation, SourceError> {
    let mut markers = Vec::new();
    for (kind, name) in [(bank::Marker::LOAD, "load"), (bank::Marker::EVENT, "event"), (bank::Marker::SOUND, "sound")] {
        markers.extend(phase(element, name, warnings)?.map(|phase| Marker { phase, kind, name: name.into() }));
    }
    for note in element.children_named("marker") {
        let name = trimmed(note, "name");
        let phase = phase(note, "at", warnings)?.filter(|_| !name.is_empty());
        let phase =
            phase.ok_or_else(|| note.error(r#"a marker needs a name and a place: <marker name="step" at="0.5"/>"#))?;
        markers.push(Marker { phase, kind: bank::Marker::NOTE, name });
    }
    Ok(Animation {
        name: trimmed(element, "name"),
        id: trimmed(element, "id"),
        clip: Reference::in_attribute(element, "file"),
        frequency: integer(element, "frequency", warnings).unwrap_or(0),
        speed: integer(element, "speed", warnings).filter(|&speed| speed > 0).unwrap_or(100),
        markers,
    })
}
