//! The entities through which Bevy's renderer sees a crowd: one for each way in which its batches are painted.

use super::art::{Art, own_colour};
use super::geometry::stand_in_mesh;
use super::{CrowdMaterial, CrowdPicture, Skinning, TeamArea};
use crate::{BankAsset, Crowd, CrowdBank};
use bevy::camera::visibility::{NoFrustumCulling, RenderLayers};
use bevy::ecs::system::SystemParam;
use bevy::image::{CompressedImageFormatSupport, CompressedImageFormats};
use bevy::light::NotShadowCaster;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::render::batching::NoAutomaticBatching;
use throng::{Appearance, Bank, MaterialId, Surface, SurfaceAlpha};

/// A child of a crowd that stands for all its batches with one [`Surface`]. It is spawned when the first of them is
/// needed, with a `MeshMaterial3d<CrowdMaterial>`. Observe its `Add` to change that material or to put your own in its place.
#[derive(Component, Clone, Copy, Debug, Deref)]
pub struct CrowdSurface(pub Surface);

/// A crowd's surfaces, for the bank that it now plays and the path that it takes.
#[derive(Component)]
pub(super) struct Surfaces {
    pub bank: Bank,
    /// The asset's content hash. A reload replaces the asset's images and materials, even if the crowd refuses its bank.
    asset_hash: Option<u64>,
    is_on_gpu: bool,
    art: Art,
    by_surface: HashMap<Surface, Entity>,
    by_look: HashMap<(Option<MaterialId>, Option<Appearance>), Entity>,
    /// The surface of each of this frame's batches.
    pub of_batches: Vec<Entity>,
}

#[derive(SystemParam)]
pub(super) struct Painter<'w, 's> {
    banks: Res<'w, Assets<BankAsset>>,
    formats: Option<Res<'w, CompressedImageFormatSupport>>,
    standard: Res<'w, Assets<StandardMaterial>>,
    materials: ResMut<'w, Assets<CrowdMaterial>>,
    images: ResMut<'w, Assets<Image>>,
    meshes: ResMut<'w, Assets<Mesh>>,
    /// For the CPU path, and for the GPU path.
    stand_ins: Local<'s, [Option<Handle<Mesh>>; 2]>,
    commands: Commands<'w, 's>,
}

impl Painter<'_, '_> {
    fn asset_hash(&self, asset: &CrowdBank) -> Option<u64> {
        self.banks.get(&asset.0).map(|asset| asset.content_hash())
    }

    fn start(&self, bank: &Bank, asset: &CrowdBank, is_on_gpu: bool) -> Surfaces {
        let asset_hash = self.asset_hash(asset);
        // After `Crowd::add_bank`, or a reload that was refused, the crowd's bank is not the asset's.
        let asset = self.banks.get(&asset.0).filter(|asset| asset.content_hash() == bank.content_hash());
        let formats = self.formats.as_ref().map_or(CompressedImageFormats::NONE, |support| support.0);
        let art = asset.and_then(|asset| asset.art.clone()).unwrap_or_else(|| Art::new(formats));
        Surfaces {
            bank: bank.clone(),
            asset_hash,
            is_on_gpu,
            art,
            by_surface: default(),
            by_look: default(),
            of_batches: Vec::new(),
        }
    }

    fn spawn(&mut self, crowd: &Inherited, surfaces: &mut Surfaces, surface: Surface) -> throng::Result<Entity> {
        let Surfaces { bank, art, is_on_gpu, .. } = surfaces;
        let base = art.paint((bank, &surface), &self.standard, &mut self.images)?;
        let team_area = match surface.alpha {
            SurfaceAlpha::Opaque | SurfaceAlpha::OwnColour => TeamArea::MarkedVertices,
            SurfaceAlpha::TeamColour => TeamArea::MarkedTexels,
            SurfaceAlpha::Mask | SurfaceAlpha::Blend => TeamArea::Nowhere,
        };
        let own_colour = (surface.alpha == SurfaceAlpha::OwnColour).then(|| own_colour(&surface));
        let extension = Skinning::new(team_area, own_colour);
        let stand_in = &mut self.stand_ins[usize::from(*is_on_gpu)];
        let mut entity = self.commands.spawn((
            Mesh3d(stand_in.get_or_insert_with(|| self.meshes.add(stand_in_mesh(*is_on_gpu))).clone()),
            MeshMaterial3d(self.materials.add(CrowdMaterial { base, extension })),
            (NoFrustumCulling, NoAutomaticBatching),
            // Visibility has been propagated in this frame already.
            InheritedVisibility::VISIBLE,
            ChildOf(crowd.entity),
        ));
        crowd.pass_on(&mut entity);
        Ok(entity.insert(CrowdSurface(surface)).id())
    }
}

/// What a surface takes from its crowd.
struct Inherited<'a> {
    entity: Entity,
    layers: Option<&'a RenderLayers>,
    is_shadowless: bool,
}

impl Inherited<'_> {
    fn pass_on(&self, surface: &mut EntityCommands) {
        surface.insert(self.layers.cloned().unwrap_or_default());
        if self.is_shadowless {
            surface.insert(NotShadowCaster);
        } else {
            surface.remove::<NotShadowCaster>();
        }
    }
}

type Settings = (Entity, Option<&'static RenderLayers>, Has<NotShadowCaster>);

pub(super) fn assign_surfaces(
    mut crowds: Query<(Settings, &Crowd, &CrowdBank, &CrowdPicture, Option<&mut Surfaces>)>,
    mut painter: Painter,
) -> Result {
    for ((entity, layers, is_shadowless), crowd, asset, picture, known) in &mut crowds {
        let (bank, is_on_gpu) = (crowd.bank(), picture.is_on_gpu());
        let wanted = (bank.content_hash(), painter.asset_hash(asset), is_on_gpu);
        let mut fresh = None;
        let surfaces = match known {
            Some(own) if (own.bank.content_hash(), own.asset_hash, own.is_on_gpu) == wanted => own.into_inner(),
            stale => {
                let old = stale.iter().flat_map(|stale| stale.by_surface.values());
                old.for_each(|&surface| painter.commands.entity(surface).try_despawn());
                fresh.insert(painter.start(bank, asset, is_on_gpu))
            }
        };
        surfaces.of_batches.clear();
        for (_, batch, _) in picture.batches() {
            let look = (batch.material, batch.appearance);
            if !surfaces.by_look.contains_key(&look) {
                let surface = bank.surface(batch.material, batch.appearance)?;
                if !surfaces.by_surface.contains_key(&surface) {
                    let spawned = painter.spawn(&Inherited { entity, layers, is_shadowless }, surfaces, surface)?;
                    surfaces.by_surface.insert(surface, spawned);
                }
                surfaces.by_look.insert(look, surfaces.by_surface[&surface]);
            }
            surfaces.of_batches.push(surfaces.by_look[&look]);
        }
        if let Some(fresh) = fresh {
            painter.commands.entity(entity).insert(fresh);
        }
    }
    Ok(())
}

/// Passes a change of a crowd's layers or shadows on to its surfaces.
pub(super) fn follow_crowds(
    surfaces: Query<(Settings, &ChildOf), With<CrowdSurface>>,
    crowds: Query<Settings>,
    mut commands: Commands,
) {
    for ((surface, own_layers, is_own_shadowless), parent) in &surfaces {
        if let Ok((entity, layers, is_shadowless)) = crowds.get(parent.parent())
            && (layers.unwrap_or_default(), is_shadowless) != (own_layers.unwrap_or_default(), is_own_shadowless)
        {
            Inherited { entity, layers, is_shadowless }.pass_on(&mut commands.entity(surface));
        }
    }
}
