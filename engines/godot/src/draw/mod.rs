//! Draws a crowd's draw list with MultiMeshes. The palettes go into a texture, from which the vertex shader skins.

mod flock;
mod geometry;
mod images;
mod materials;
mod palettes;

pub use flock::Setting;

use crate::places::Places;
use crate::refusal::Answer;
use flock::Flock;
use godot::classes::ShaderMaterial;
use godot::prelude::*;
use materials::Materials;
use palettes::PaletteTexture;
use std::collections::HashMap;
use throng::{Appearance, Bank, Batch, Camera, DrawOptions, Frame, MeshId, Span, Surface, Tier, Time, Visible};

/// What is to be drawn in one frame.
pub struct Scene<'a> {
    pub span: &'a Span,
    pub places: &'a Places,
    pub time: Time,
    /// How far through the span that is.
    pub fraction: f32,
    pub camera: Camera,
    pub far_tier: Option<Tier>,
    /// The user's, in place of the bank's.
    pub material: Option<&'a Gd<ShaderMaterial>>,
    pub team_tint: f32,
    pub setting: Setting,
}

/// All that Godot has been given of one bank.
struct Art {
    content_hash: u64,
    materials: Materials,
    flocks: Vec<Flock>,
    /// The flock of each level of a mesh, by its parts' surfaces. Many appearances look alike, and so share a draw call.
    by_surfaces: HashMap<(MeshId, usize, Vec<Surface>), usize>,
    by_appearance: HashMap<(MeshId, usize, Option<Appearance>), usize>,
}

impl Art {
    /// The flock for the batches of all the parts of a level.
    fn flock_of(&mut self, bank: &Bank, parts: &[Batch]) -> Answer<usize> {
        let Batch { mesh, level, appearance, .. } = parts[0];
        if let Some(&flock) = self.by_appearance.get(&(mesh, level, appearance)) {
            return Ok(flock);
        }
        let surfaces = parts.iter().map(|part| bank.surface(part.material, appearance)).collect::<Result<_, _>>()?;
        let key = (mesh, level, surfaces);
        if !self.by_surfaces.contains_key(&key) {
            let materials = key.2.iter().map(|surface| self.materials.of(bank, surface)).collect::<Answer<Vec<_>>>()?;
            let level = bank.mesh_info(mesh)?.levels().nth(level);
            self.flocks.push(Flock::new(level.map(|level| geometry::mesh(&level, &materials)).unwrap_or_default()));
        }
        let flock = *self.by_surfaces.entry(key).or_insert(self.flocks.len() - 1);
        self.by_appearance.insert((mesh, level, appearance), flock);
        Ok(flock)
    }
}

#[derive(Clone, Copy, Default)]
struct Stats {
    actors: usize,
    models: usize,
    draw_calls: usize,
    triangles: usize,
}

#[derive(Default)]
pub struct Painter {
    frame: Frame,
    far_tier: Option<Tier>,
    actors: Vec<Visible>,
    words: Vec<[u32; 2]>,
    /// None until something is drawn, so that a server makes nothing of Godot's.
    palettes: Option<PaletteTexture>,
    art: Option<Art>,
    /// Each stretch of the list's instances, with its flock.
    runs: Vec<(usize, std::ops::Range<usize>)>,
    stats: Stats,
}

impl Painter {
    pub fn draw(&mut self, scene: Scene) -> Answer {
        let Scene { span, setting, .. } = scene;
        if self.far_tier != scene.far_tier {
            self.frame.set_tiers(&Vec::from_iter([Tier::FULL].into_iter().chain(scene.far_tier)))?;
            self.far_tier = scene.far_tier;
        }
        scene.places.list((span, scene.time, scene.fraction), &mut self.actors, &mut self.words);
        let options = DrawOptions::new().user_data(&self.words);
        let list = span.draw_with(scene.time, &self.actors, &[scene.camera], options, &mut self.frame)?;
        let palettes = self.palettes.get_or_insert_with(PaletteTexture::new);
        palettes.update(list)?;

        let bank = span.bank();
        self.art.take_if(|art| art.content_hash != bank.content_hash() || !art.materials.are_from(scene.material));
        let art = self.art.get_or_insert_with(|| Art {
            content_hash: bank.content_hash(),
            materials: Materials::new(palettes.texture(), scene.material),
            flocks: Vec::new(),
            by_surfaces: HashMap::new(),
            by_appearance: HashMap::new(),
        });
        self.runs.clear();
        for parts in list.batches(0).chunk_by(|a, b| a.instances == b.instances) {
            self.runs.push((art.flock_of(bank, parts)?, parts[0].instances.clone()));
        }
        art.materials.refresh(scene.team_tint);

        let bounds = bounds(span, list.shown());
        self.stats = Stats { actors: list.shown().len(), models: list.instances().len(), ..Stats::default() };
        self.runs.sort_unstable_by_key(|(flock, instances)| (*flock, instances.start));
        let mut runs = &self.runs[..];
        for (number, flock) in art.flocks.iter_mut().enumerate() {
            let own = runs.split_off(..runs.partition_point(|run| run.0 == number)).unwrap_or_default();
            flock.show(own.iter().map(|(_, instances)| &list.instances()[instances.clone()]), bounds, setting);
            self.stats.draw_calls += flock.draw_calls();
        }
        self.stats.triangles = list.batches(0).iter().map(|batch| batch.triangles.len() * batch.instances.len()).sum();
        Ok(())
    }

    pub fn hide(&mut self) {
        self.art.iter_mut().flat_map(|art| &mut art.flocks).for_each(Flock::hide);
        self.stats = Stats::default();
    }

    pub fn stats(&self) -> VarDictionary {
        let Stats { actors, models, draw_calls, triangles } = self.stats;
        vdict! {
            "actors" => actors as i64,
            "models" => models as i64,
            "draw_calls" => draw_calls as i64,
            "triangles" => triangles as i64,
            "pose_table_bytes" => self.frame.table_bytes() as i64,
        }
    }
}

/// A box around the actors. Godot needs it to find their lights, and would otherwise work out one that lacks the poses.
fn bounds(span: &Span, actors: &[Visible]) -> Aabb {
    let boxes = actors.iter().filter_map(|actor| Some(span.bounds(actor.actor()).ok()?.transformed(actor.world())));
    let corners = boxes.map(|own| (own.min(), own.max()));
    let (low, high) = corners.reduce(|a, b| (a.0.min_by_component(b.0), a.1.max_by_component(b.1))).unwrap_or_default();
    Aabb::new(Vector3::from_array(low.into()), Vector3::from_array((high - low).into()))
}
