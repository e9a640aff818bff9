//! Reads the materials that an instance binds, from their effects' `<profile_COMMON>`.

use super::Read;
use super::document::{Document, descend, label, numbers, techniques};
use super::geometry::Primitive;
use crate::source::scene::{AlphaMode, Image, Images, Material, Texture, TextureSlot, Unplaced, Wrap};
use crate::source::xml::Element;
use glam::{DVec3, DVec4};
use std::collections::HashMap;
use std::sync::Arc;

/// How much red, green and blue count towards a colour's brightness, as the standard has it.
const LUMINANCE: DVec3 = DVec3::new(0.212_671, 0.715_160, 0.072_169);

/// What an `<effect>` says.
struct Effect<'a> {
    /// The diffuse colour, in linear light.
    tint: DVec4,
    /// With no name or textures.
    material: Material,
    /// Each with its name for its set of coordinates.
    textures: Vec<(Texture, &'a str)>,
}

/// What an instance gives to one symbol of its geometry.
pub struct Bound<'a> {
    pub tint: DVec4,
    material: Element<'a>,
    effect: Element<'a>,
    /// The `set` of the geometry that each of the effect's names for coordinates stands for.
    sets: HashMap<&'a str, usize>,
}

/// The materials that instances have asked for so far. Elements are known by their offsets.
pub struct Materials<'a, 'b, 'c> {
    document: &'b Document<'a>,
    pub images: &'b mut Images<'c>,
    effects: HashMap<usize, Effect<'a>>,
    /// A geometry can make a material double-sided.
    known: HashMap<(usize, bool), Unplaced<&'a str>>,
    shown: HashMap<usize, Option<Arc<Image>>>,
}

/// Whether an exporter's `<extra>` in `owner` asks for both sides of faces.
pub fn is_double_sided(owner: Element) -> bool {
    let mut flags = techniques(owner).filter_map(|technique| technique.child("double_sided"));
    flags.any(|flag| matches!(&*flag.text(), "1" | "true"))
}

/// `None` unless `owner` holds a well-formed colour.
fn colour(owner: Element) -> Option<DVec4> {
    numbers(owner.child("color")?).ok().map(|given| padded(&given))
}

fn padded(given: &[f64]) -> DVec4 {
    DVec4::from_array(std::array::from_fn(|channel| given.get(channel).copied().unwrap_or(1.0)))
}

fn float(shading: Element, name: &str) -> Option<f64> {
    numbers(descend(shading, &[name, "float"])?).ok()?.first().copied()
}

/// The opacity that the standard's equations give, where a texture counts as opaque.
fn opacity(shading: Element) -> f64 {
    let (transparent, factor) = (shading.child("transparent"), float(shading, "transparency").unwrap_or(1.0));
    let given = transparent.and_then(colour);
    let mode = transparent.and_then(|it| label(it, "opaque")).unwrap_or("A_ONE");
    let amount = given.map(|it| if mode.starts_with("RGB") { it.truncate().dot(LUMINANCE) } else { it.w });
    let opacity =
        if mode.ends_with("ZERO") { 1.0 - amount.unwrap_or(0.0) * factor } else { amount.unwrap_or(1.0) * factor };
    // Several exporters write an opaque surface the wrong way round, and nobody means an invisible one.
    if opacity > 1e-4 && opacity < 1.0 - 1e-4 { opacity } else { 1.0 }
}

impl<'a, 'b, 'c> Materials<'a, 'b, 'c> {
    pub fn new(document: &'b Document<'a>, images: &'b mut Images<'c>) -> Self {
        Self { document, images, effects: HashMap::new(), known: HashMap::new(), shown: HashMap::new() }
    }

    /// By symbol.
    pub fn bound_by(&mut self, instance: Element<'a>) -> Read<HashMap<&'a str, Bound<'a>>> {
        let (document, mut bound) = (self.document, HashMap::new());
        for binding in descend(instance, &["bind_material", "technique_common"]).into_iter().flat_map(Element::children)
        {
            let Some(material) = document.find(binding, "target", "material") else { continue };
            let effect = material.child("instance_effect").and_then(|it| document.find(it, "url", "effect"));
            let Some((symbol, effect)) = label(binding, "symbol").zip(effect) else { continue };
            if !self.effects.contains_key(&effect.offset()) {
                let read = self.effect(effect)?;
                self.effects.insert(effect.offset(), read);
            }
            let set = |input| Some((label(input, "semantic")?, label(input, "input_set")?.parse().ok()?));
            let sets = binding.children_named("bind_vertex_input").filter_map(set).collect();
            bound.insert(symbol, Bound { tint: self.effects[&effect.offset()].tint, material, effect, sets });
        }
        Ok(bound)
    }

    /// The material as it lies on `primitive`. A texture whose set of coordinates is not bound uses the first.
    pub fn on(&mut self, bound: &Bound<'a>, primitive: &Primitive, has_two_sides: bool) -> Arc<Material> {
        let count = self.known.len();
        let unplaced = self.known.entry((bound.material.offset(), has_two_sides)).or_insert_with(|| {
            let Effect { material, textures, .. } = &self.effects[&bound.effect.offset()];
            let name = label(bound.material, "name").or(label(bound.material, "id"));
            let name = name.map_or_else(|| format!("#{count}"), String::from);
            let is_double_sided = material.is_double_sided || has_two_sides;
            Unplaced::new(Material { name, is_double_sided, ..material.clone() }, textures.clone())
        });
        let place = |set: &usize| primitive.uvs.iter().take(8).position(|uvs| uvs.set == Some(*set));
        unplaced.place(|name| bound.sets.get(name).and_then(place).unwrap_or(0), self.images)
    }

    fn effect(&mut self, effect: Element<'a>) -> Read<Effect<'a>> {
        let (profile, technique) = (effect.child("profile_COMMON"), descend(effect, &["profile_COMMON", "technique"]));
        let shadings = || technique.into_iter().flat_map(Element::children);
        let diffuse = shadings().find_map(|shading| descend(shading, &["diffuse", "color"]));
        let mut tint = padded(&diffuse.map(numbers).transpose()?.unwrap_or_default());
        let mut material = Material { base_colour: tint.as_vec4().into(), ..Material::new(String::new()) };
        let Some(shading) = shadings().find(|it| matches!(it.name(), "constant" | "lambert" | "phong" | "blinn"))
        else {
            return Ok(Effect { tint, material, textures: Vec::new() });
        };
        let scopes = [Some(effect), profile, technique, Some(shading)].into_iter().flatten();
        let parameters = scopes.clone().flat_map(|scope| scope.children_named("newparam"));
        let parameters: HashMap<_, _> = parameters.filter_map(|it| Some((label(it, "sid")?, it))).collect();
        let bumps = scopes.clone().flat_map(techniques).filter_map(|technique| technique.child("bump"));
        let mut bumps = bumps.chain(shading.child("bump")).filter(|it| label(*it, "bumptype") != Some("HEIGHTFIELD"));
        // A constant surface shows only its emission.
        material.is_unlit = shading.name() == "constant";
        let (emission, transparent) = (shading.child("emission"), shading.child("transparent"));
        let owners = [
            (TextureSlot::BaseColour, if material.is_unlit { emission } else { shading.child("diffuse") }),
            (TextureSlot::Normal, bumps.next()),
            (TextureSlot::Emissive, emission.filter(|_| !material.is_unlit)),
            (TextureSlot::Specular, shading.child("specular")),
            (TextureSlot::Opacity, transparent),
        ];
        let read = |(slot, owner): (_, Option<Element<'a>>)| self.texture(slot, owner?.child("texture")?, &parameters);
        let mut textures = Vec::from_iter(owners.into_iter().filter_map(read));
        let image =
            |slot| textures.iter().find(|(texture, _)| texture.slot == slot).map(|(it, _)| Arc::as_ptr(&it.image));
        let (base, mask, glows) =
            (image(TextureSlot::BaseColour), image(TextureSlot::Opacity), image(TextureSlot::Emissive));
        let is_inverted = transparent.and_then(|it| label(it, "opaque")).is_some_and(|mode| mode.ends_with("ZERO"));
        if mask.is_some() && mask != base && is_inverted {
            textures.retain(|(texture, _)| texture.slot != TextureSlot::Opacity);
            let message = "its transparency texture is left out, since a bank's is white where a surface is opaque";
            self.images.notes.push(effect.error(message));
        } else if mask.is_some() {
            material.alpha = AlphaMode::Blend;
        }

        let glow = emission.and_then(colour).filter(|_| glows.is_none());
        if material.is_unlit {
            tint = glow.unwrap_or(tint);
            material.base_colour = tint.as_vec4().into();
        } else {
            material.emissive = glow.map_or([f32::from(glows.is_some()); 3], |glow| glow.truncate().as_vec3().into());
        }
        let opacity = opacity(shading);
        if opacity < 1.0 {
            (material.alpha, material.base_colour[3]) = (AlphaMode::Blend, opacity as f32);
        }
        // The roughness whose highlight is as wide as that of a Blinn-Phong exponent.
        material.roughness =
            float(shading, "shininess").map_or(1.0, |it| (2.0 / (it.max(0.0) + 2.0)).sqrt().sqrt() as f32);
        material.is_double_sided = scopes.into_iter().any(is_double_sided);
        Ok(Effect { tint, material, textures })
    }

    /// A `<texture>` names a sampler, which names a surface, which names an image. COLLADA 1.5 has no surfaces, and some
    /// exporters name the image at once.
    fn texture(
        &mut self,
        slot: TextureSlot,
        texture: Element<'a>,
        parameters: &HashMap<&str, Element<'a>>,
    ) -> Option<(Texture, &'a str)> {
        let name = label(texture, "texture")?;
        let sampler = parameters.get(name).and_then(|parameter| parameter.child("sampler2D"));
        let text = |tag| sampler.and_then(|sampler| sampler.child(tag)).map(Element::text).unwrap_or_default();
        let surface = parameters.get(&*text("source")).and_then(|&it| descend(it, &["surface", "init_from"]));
        let instance = sampler.and_then(|sampler| label(sampler.child("instance_image")?, "url"));
        let url = surface.map_or_else(|| instance.unwrap_or(name).into(), Element::text);
        let image = self.document.find_url(texture, &url, "image").and_then(|element| {
            self.shown.entry(element.offset()).or_insert_with(|| read_image(element, self.images)).clone()
        });
        let Some(image) = image else {
            self.images
                .notes
                .push(texture.error(format!("the texture `{name:.100}` is left out, since it has no image")));
            return None;
        };
        let wrap = ["wrap_s", "wrap_t"].map(|tag| match &*text(tag) {
            "MIRROR" | "MIRROR_ONCE" => Wrap::Mirror,
            "CLAMP" | "BORDER" | "NONE" => Wrap::Clamp,
            _ => Wrap::Repeat,
        });
        let is_nearest = text("magfilter") == "NEAREST";
        Some((
            Texture { wrap, is_nearest, ..Texture::new(slot, image) },
            label(texture, "texcoord").unwrap_or_default(),
        ))
    }
}

/// An `<image>` has a URI, or its file in hexadecimal digits.
fn read_image(image: Element, images: &mut Images) -> Option<Arc<Image>> {
    let name = label(image, "id").unwrap_or_default();
    if let Some(data) = image.child("data").or(descend(image, &["init_from", "hex"])) {
        let digits =
            data.text().chars().filter(|it| !it.is_whitespace()).map(|it| it.to_digit(16)).collect::<Option<Vec<_>>>();
        let bytes =
            digits.map(|digits| Vec::from_iter(digits.as_chunks().0.iter().map(|[high, low]| (high * 16 + low) as u8)));
        return Some(images.embedded(name, "", bytes.as_deref().ok_or_else(|| "it is not hexadecimal".into())));
    }
    let from = image.child("init_from")?;
    let uri = from.child("ref").unwrap_or(from).text();
    (!uri.is_empty()).then(|| images.at_uri(&uri, name, ""))
}
