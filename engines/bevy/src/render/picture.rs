//! Each frame's call into the runtime: from the actors' entities and the views to a list of batches.

use super::views::{Cameras, Views};
use crate::workers::compute_threads;
use crate::{Actor, Crowd, Interpolated, ThrongPlugin, to_throng};
use bevy::camera::visibility::RenderLayers;
use bevy::diagnostic::Diagnostics;
use bevy::light::NotShadowCaster;
use bevy::mesh::MeshTag;
use bevy::platform::time::Instant;
use bevy::prelude::*;
use throng::{Batch, DrawOptions, Frame, Tier, Visible};

/// An actor's team colour. It tints the [parts that the art marks](super::TeamArea), and reaches your own shaders.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
pub struct TeamColor(u32);

impl TeamColor {
    /// No tint, which is also what an actor without a `TeamColor` has.
    pub const WHITE: Self = Self(u32::MAX);

    /// It is kept as 8-bit sRGB with alpha.
    pub fn new(color: impl Into<Color>) -> Self {
        Self(u32::from_le_bytes(color.into().to_srgba().to_u8_array()))
    }

    /// The colour.
    pub fn color(self) -> Color {
        Srgba::from_u8_array(self.0.to_le_bytes()).into()
    }
}

/// How a crowd is drawn. Every [`CrowdBank`](crate::CrowdBank) has one.
#[derive(Component, Debug)]
pub struct CrowdPicture {
    /// The runtime's frame. Set its tiers, the ground under the feet and ragdolls' poses here. At first, actors under 80
    /// pixels across share their poses, at 60 a second. Its precision must stay single.
    pub frame: Frame,
    pub(super) cameras: Cameras,
    /// How many lists have been made.
    pub(super) serial: u64,
    visible: Vec<Visible>,
    user_data: Vec<[u32; 2]>,
    /// How far through the last turn this frame is.
    progress: f32,
}

impl Default for CrowdPicture {
    fn default() -> Self {
        let mut frame = Frame::new();
        frame.set_workers(compute_threads());
        frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60).below_pixels(80.0)]).expect("these tiers are in range");
        Self { frame, cameras: default(), serial: 0, visible: Vec::new(), user_data: Vec::new(), progress: 0.0 }
    }
}

impl CrowdPicture {
    /// This frame's batches, each with its camera's number.
    pub(super) fn batches(&self) -> impl Iterator<Item = (usize, &Batch)> {
        let list = self.frame.draw_list();
        (0..self.cameras.cameras.len())
            .flat_map(move |camera| list.batches(camera).iter().map(move |own| (camera, own)))
    }

    fn draw(&mut self, crowd: &Crowd, time: throng::Time) -> throng::Result<()> {
        self.frame.set_precision(throng::Precision::Single);
        self.serial += 1;
        let options = DrawOptions::new().user_data(&self.user_data);
        crowd.span().draw_with(time, &self.visible, &self.cameras.cameras, options, &mut self.frame).map(drop)
    }
}

type Crowds<'w, 's> = Query<
    'w,
    's,
    (
        &'static Crowd,
        &'static mut CrowdPicture,
        &'static InheritedVisibility,
        Option<&'static RenderLayers>,
        Has<NotShadowCaster>,
    ),
>;

type Actors<'w, 's> = Query<
    'w,
    's,
    (
        &'static Actor,
        &'static GlobalTransform,
        Option<(&'static Interpolated, Option<&'static ChildOf>)>,
        Option<&'static InheritedVisibility>,
        (Option<&'static TeamColor>, Option<&'static MeshTag>),
    ),
>;

/// Puts each actor into its crowd's list.
fn gather(crowds: &mut Crowds, actors: &Actors, parents: &Query<&GlobalTransform>) {
    let mut actors = actors.iter().peekable();
    // Neighbours are nearly always of one crowd, so it is looked up once for each run of them.
    while let Some(home) = actors.peek().map(|next| next.0.crowd()) {
        let picture = crowds.get_mut(home).ok().map(|crowd| crowd.1.into_inner());
        let mut picture = picture.filter(|picture| !picture.cameras.cameras.is_empty());
        while let Some((actor, global, motion, visibility, (team, tag))) = actors.next_if(|next| next.0.crowd() == home)
        {
            let (Some(picture), Some(id)) = (&mut picture, actor.id()) else { continue };
            if visibility.is_some_and(|visibility| !visibility.get()) {
                continue;
            }
            let smoothed = motion.and_then(|(interpolated, parent)| {
                let local = GlobalTransform::from(interpolated.at(picture.progress)?);
                Some(
                    parent.and_then(|parent| parents.get(parent.parent()).ok()).map_or(local, |parent| *parent * local),
                )
            });
            picture.visible.push(Visible::new(id, to_throng(smoothed.unwrap_or(*global))));
            picture.user_data.push([team.unwrap_or(&TeamColor::WHITE).0, tag.map_or(0, |tag| tag.0)]);
        }
    }
}

pub(super) fn draw_crowds(
    mut crowds: Crowds,
    (actors, parents): (Actors, Query<&GlobalTransform>),
    views: Views,
    fixed: Res<Time<Fixed>>,
    mut diagnostics: Diagnostics,
) {
    let start = Instant::now();
    let mut is_any_seen = false;
    for (crowd, mut picture, visibility, layers, is_shadowless) in &mut crowds {
        picture.cameras.clear();
        picture.visible.clear();
        picture.user_data.clear();
        picture.progress = crowd.progress(&fixed);
        if visibility.get() {
            views.list(layers, !is_shadowless, &mut picture.cameras);
        }
        is_any_seen |= !picture.cameras.cameras.is_empty();
    }
    if !is_any_seen {
        return;
    }
    gather(&mut crowds, &actors, &parents);
    for (crowd, mut picture, ..) in crowds.iter_mut().filter(|crowd| !crowd.1.cameras.cameras.is_empty()) {
        if let Err(error) = picture.draw(crowd, crowd.frame_time(&fixed)) {
            error_once!("a crowd cannot be drawn: {error}");
            picture.cameras.clear();
        }
    }
    diagnostics.add_measurement(&ThrongPlugin::DRAW_TIME, || start.elapsed().as_secs_f64() * 1e3);
}
