//! A bank's surfaces as Godot's materials, with Throng's own shader or the user's.

use super::images::Images;
use crate::refusal::Answer;
use godot::classes::{Shader, ShaderMaterial, Texture2DArray};
use godot::prelude::*;
use std::collections::HashMap;
use throng::{Bank, MaterialInfo, Surface, SurfaceAlpha, TextureSlot, Wrap};

/// The library has its own copy, so the add-on works in any folder and in any export.
const INCLUDE: &str = include_str!("../../addons/throng/throng.gdshaderinc");

/// The shader's maps in its order, each with the slots that can fill it. A grey image has its value in every channel.
const MAPS: [(&str, &[TextureSlot]); 6] = [
    ("throng_albedo_map", &[TextureSlot::BaseColour]),
    ("throng_normal_map", &[TextureSlot::Normal]),
    ("throng_metallic_map", &[TextureSlot::MetallicRoughness, TextureSlot::Metallic]),
    ("throng_roughness_map", &[TextureSlot::MetallicRoughness, TextureSlot::Roughness]),
    ("throng_occlusion_map", &[TextureSlot::Occlusion]),
    ("throng_emission_map", &[TextureSlot::Emissive]),
];

/// The text of the shader for a surface. Only what Godot cannot take as a uniform differs from one to the next.
fn shader_code(surface: &Surface, info: Option<MaterialInfo>) -> String {
    let culling = if surface.is_double_sided { "cull_disabled" } else { "cull_back" };
    let lighting = if info.is_some_and(|info| info.is_unlit()) { ", unshaded" } else { "" };
    let texture = info.filter(|_| surface.skin.is_none()).and_then(|info| info.textures().next());
    let filter = if texture.is_some_and(|texture| texture.is_nearest) { "nearest" } else { "linear" };
    let repeat = if texture.is_some_and(|texture| texture.wrap == [Wrap::Clamp; 2]) { "disable" } else { "enable" };
    let alpha = match surface.alpha {
        SurfaceAlpha::Mask => "ALPHA = throng_alpha; ALPHA_SCISSOR_THRESHOLD = throng_alpha_cutoff;",
        SurfaceAlpha::Blend => "ALPHA = throng_alpha;",
        _ => "",
    };
    format!(
        "shader_type spatial;\nrender_mode diffuse_burley, {culling}{lighting};\n\
         #define THRONG_SAMPLING filter_{filter}_mipmap, repeat_{repeat}\n{INCLUDE}\n\
         void vertex() {{\nTHRONG_VERTEX\n}}\nvoid fragment() {{\nTHRONG_FRAGMENT\n{alpha}\n}}\n"
    )
}

/// The user's material, of which each surface has a copy with its own textures.
struct Template {
    material: Gd<ShaderMaterial>,
    shader: Gd<Shader>,
    /// Its own uniforms, with the values that the copies have.
    uniforms: Vec<(StringName, Variant)>,
}

impl Template {
    fn new(material: &Gd<ShaderMaterial>) -> Option<Self> {
        let shader = material.get_shader()?;
        let listed = shader.get_shader_uniform_list();
        let names = listed
            .iter_shared()
            .filter_map(|uniform| Some(uniform.try_to::<VarDictionary>().ok()?.get("name")?.to_string()));
        let uniforms =
            names.filter(|name| !name.starts_with("throng_")).map(|name| (StringName::from(&name), Variant::nil()));
        Some(Self { material: material.clone(), uniforms: uniforms.collect(), shader })
    }
}

pub struct Materials {
    palettes: Gd<Texture2DArray>,
    template: Option<Template>,
    images: Images,
    /// By their text.
    shaders: HashMap<String, Gd<Shader>>,
    made: HashMap<Surface, Gd<ShaderMaterial>>,
    team_tint: f32,
}

impl Materials {
    pub fn new(palettes: Gd<Texture2DArray>, template: Option<&Gd<ShaderMaterial>>) -> Self {
        let template = template.and_then(Template::new);
        Self {
            palettes,
            template,
            images: Images::default(),
            shaders: HashMap::new(),
            made: HashMap::new(),
            team_tint: 0.0,
        }
    }

    /// Whether they are copies of that material with its present shader, or of none.
    pub fn are_from(&self, material: Option<&Gd<ShaderMaterial>>) -> bool {
        let shader = material.and_then(|material| material.get_shader());
        material.zip(shader.as_ref()) == self.template.as_ref().map(|own| (&own.material, &own.shader))
    }

    /// Passes on what the game has changed since the last frame.
    pub fn refresh(&mut self, team_tint: f32) {
        let mut set = |name: &StringName, value: &Variant| {
            self.made.values_mut().for_each(|material| material.set_shader_parameter(name, value));
        };
        if std::mem::replace(&mut self.team_tint, team_tint) != team_tint {
            set(&"throng_team_tint".into(), &team_tint.to_variant());
        }
        let Some(Template { material, uniforms, .. }) = &mut self.template else { return };
        for (name, copied) in uniforms {
            let value = material.get_shader_parameter(&*name);
            if value != *copied {
                set(name, &value);
                *copied = value;
            }
        }
    }

    pub fn of(&mut self, bank: &Bank, surface: &Surface) -> Answer<Gd<ShaderMaterial>> {
        if let Some(material) = self.made.get(surface) {
            return Ok(material.clone());
        }
        let info = surface.material.map(|material| bank.material_info(material)).transpose()?;
        let mut material = match &self.template {
            Some(template) => template.material.duplicate_resource(),
            None => self.standard(surface, info),
        };
        let mut set = |name: &str, value: Variant| material.set_shader_parameter(name, &value);
        let [red, green, blue] = surface.colour;
        set("throng_palettes", self.palettes.to_variant());
        set("throng_team_tint", self.team_tint.to_variant());
        set("throng_object_color", Color::from_rgba8(red, green, blue, u8::MAX).to_variant());
        set("throng_alpha_mode", (surface.alpha as i32).to_variant());
        set("throng_alpha_cutoff", surface.cutoff().to_variant());
        info.into_iter().flat_map(factors).for_each(|(name, value)| set(name, value));

        let skin = surface.skin.map(|skin| bank.image_info(skin)).transpose()?;
        let mut rows = [[Vector4::new(1.0, 0.0, 0.0, 0.0), Vector4::new(0.0, 1.0, 0.0, 0.0)]; MAPS.len()];
        let mut present = 0;
        for (map, (name, slots)) in MAPS.into_iter().enumerate() {
            let image = skin.filter(|_| slots == [TextureSlot::BaseColour]).or_else(|| {
                let texture = slots.iter().find_map(|&slot| info?.texture(slot))?;
                rows[map] = texture.transform.map(|[u, v, one]| Vector4::new(u, v, one, texture.uv_set.into()));
                Some(texture.image)
            });
            if let Some(texture) = image.and_then(|image| self.images.texture(&image)) {
                set(name, texture.to_variant());
                present |= 1 << map;
            }
        }
        set("throng_maps", present.to_variant());
        set("throng_map_rows", PackedVector4Array::from(rows.as_flattened()).to_variant());
        self.made.insert(*surface, material.clone());
        Ok(material)
    }

    fn standard(&mut self, surface: &Surface, info: Option<MaterialInfo>) -> Gd<ShaderMaterial> {
        let shader = self.shaders.entry(shader_code(surface, info)).or_insert_with_key(|code| {
            let mut shader = Shader::new_gd();
            shader.set_code(code);
            shader
        });
        let mut material = ShaderMaterial::new_gd();
        material.set_shader(&*shader);
        material
    }
}

/// A material's numbers, by their uniforms. A bank's colours are linear, and Godot takes them in sRGB.
fn factors(info: MaterialInfo) -> [(&'static str, Variant); 7] {
    let [red, green, blue, alpha] = info.base_colour();
    let energy = info.emissive().into_iter().fold(1.0, f32::max);
    let glow = info.emissive().map(|channel| channel / energy);
    [
        ("throng_albedo", Color::from_rgba(red, green, blue, alpha).linear_to_srgb().to_variant()),
        ("throng_emission", Color::from_rgb(glow[0], glow[1], glow[2]).linear_to_srgb().to_variant()),
        ("throng_emission_energy", energy.to_variant()),
        ("throng_metallic", info.metallic().to_variant()),
        ("throng_roughness", info.roughness().to_variant()),
        ("throng_normal_scale", info.normal_scale().to_variant()),
        ("throng_occlusion", info.occlusion_strength().to_variant()),
    ]
}
