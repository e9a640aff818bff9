//! Each frame's calls into the runtime: from the actors and the views to a list of batches.

use super::roll::{Actors, Changes, Roll, Watch};
use super::scene::{self, GpuScene, Instant, PosedOnCpu};
use super::views::{Cameras, Views};
use crate::workers::compute_threads;
use crate::{Crowd, ThrongPlugin};
use bevy::camera::visibility::RenderLayers;
use bevy::diagnostic::Diagnostics;
use bevy::light::NotShadowCaster;
use bevy::prelude::*;
use bevy::render::renderer::RenderDevice;
use throng::{Batch, DrawOptions, Frame, Tier, gpu};

/// How a crowd is drawn. Every [`CrowdBank`](crate::CrowdBank) has one.
#[derive(Component, Debug)]
pub struct CrowdPicture {
    /// The runtime's frame, which takes the ground under the feet and ragdolls' poses. Its tiers are for a crowd that is
    /// [posed on the CPU](PosedOnCpu): at first, actors under 80 pixels across share their poses, at 60 a second.
    pub frame: Frame,
    /// How much detail the GPU path has.
    pub gpu_settings: gpu::Settings,
    pub(super) gpu: Option<GpuScene>,
    /// There are none if the crowd is not drawn in this frame.
    pub(super) cameras: Cameras,
    /// How many lists have been made.
    pub(super) serial: u64,
    roll: Roll,
}

impl Default for CrowdPicture {
    fn default() -> Self {
        let mut frame = Frame::new();
        frame.set_workers(compute_threads());
        frame.set_tiers(&[Tier::FULL, Tier::FULL.snapped(60).below_pixels(80.0)]).expect("these tiers are in range");
        Self { frame, gpu_settings: default(), gpu: None, cameras: default(), serial: 0, roll: default() }
    }
}

impl CrowdPicture {
    /// Whether the GPU culls the crowd and poses its far actors.
    pub fn is_on_gpu(&self) -> bool {
        self.gpu.is_some()
    }

    pub(super) fn is_drawn(&self) -> bool {
        !self.cameras.cameras.is_empty()
    }

    /// This frame's batches, each with its camera's number and, on the GPU path, the offset of its indirect draw.
    pub(super) fn batches(&self) -> impl Iterator<Item = (usize, &Batch, Option<u64>)> {
        (0..self.cameras.cameras.len()).flat_map(move |camera| {
            let direct = if self.is_on_gpu() { &[] } else { self.frame.draw_list().batches(camera) };
            let indirect = self.gpu.iter().flat_map(move |gpu| gpu.scene.list().batches(camera));
            let direct = direct.iter().map(move |batch| (camera, batch, None));
            direct.chain(indirect.map(move |(offset, batch)| (camera, batch, Some(offset))))
        })
    }

    /// Whether it needs the actors' places for this instant.
    fn wants(&self, instant: Instant) -> bool {
        self.is_drawn() && self.gpu.as_ref().map_or(instant == Instant::ThisFrame, |gpu| gpu.wants(instant))
    }

    fn draw(&mut self, crowd: &Crowd, time: throng::Time) -> throng::Result<()> {
        let Self { frame, gpu_settings, gpu, cameras: Cameras { cameras, .. }, serial, roll } = self;
        frame.set_precision(throng::Precision::Single);
        *serial += 1;
        let Some(gpu) = gpu else {
            let options = DrawOptions::new().user_data(&roll.user_data);
            return crowd.span().draw_with(time, &roll.visible, cameras, options, frame).map(drop);
        };
        gpu.scene.set_settings(*gpu_settings)?;
        gpu.draw(crowd.span(), time, cameras, frame)
    }

    fn give_up_on(&mut self, outcome: throng::Result<()>) {
        if let Err(error) = outcome {
            error_once!("a crowd cannot be drawn: {error}");
            self.cameras.clear();
        }
    }
}

type Settings = (&'static InheritedVisibility, Option<&'static RenderLayers>, Has<NotShadowCaster>, Has<PosedOnCpu>);

pub(super) fn draw_crowds(
    mut crowds: Query<(Ref<Crowd>, &mut CrowdPicture, Settings)>,
    (actors, mut watch, views): (Actors, Watch, Views),
    (fixed, device): (Res<Time<Fixed>>, Option<Res<RenderDevice>>),
    mut diagnostics: Diagnostics,
) {
    let start = bevy::platform::time::Instant::now();
    let has_gpu_path = device.is_some_and(|device| scene::is_supported(&device));
    let mut changes = None;
    for (crowd, picture, (visibility, layers, is_shadowless, is_on_cpu)) in &mut crowds {
        let picture = picture.into_inner();
        picture.cameras.clear();
        if visibility.get() {
            views.list(layers, !is_shadowless, &mut picture.cameras);
        }
        let is_drawn = picture.is_drawn();
        picture.gpu = (has_gpu_path && !is_on_cpu).then(|| picture.gpu.take().unwrap_or_else(GpuScene::new));
        match &mut picture.gpu {
            Some(gpu) if is_drawn => {
                let Changes { has_moved, has_changed } = *changes.get_or_insert_with(|| watch.changes());
                gpu.plan(crowd.span(), Changes { has_moved, has_changed: has_changed || crowd.is_changed() });
            }
            Some(gpu) => gpu.forget_places(),
            None => {}
        }
    }
    for instant in [Instant::ThisFrame, Instant::EndOfTurn] {
        if !crowds.iter().any(|(_, picture, _)| picture.wants(instant)) {
            continue;
        }
        for (crowd, mut picture, _) in &mut crowds {
            if picture.wants(instant) {
                picture.roll.start(if instant == Instant::ThisFrame { crowd.progress(&fixed) } else { 1.0 });
            }
        }
        actors.call(|crowd, fill| _ = crowds.get_mut(crowd).map(|(_, mut picture, _)| fill(&mut picture.roll)));
        for (crowd, picture, _) in &mut crowds {
            let picture = picture.into_inner();
            if let (Some(_), Some(gpu)) = (picture.roll.progress.take(), &mut picture.gpu) {
                let time = if instant == Instant::ThisFrame { crowd.frame_time(&fixed) } else { crowd.now() };
                let outcome = gpu.place(crowd.span(), time, &picture.roll);
                picture.give_up_on(outcome);
            }
        }
    }
    for (crowd, mut picture, _) in crowds.iter_mut().filter(|(_, picture, _)| picture.is_drawn()) {
        let outcome = picture.draw(&crowd, crowd.frame_time(&fixed));
        picture.give_up_on(outcome);
    }
    diagnostics.add_measurement(&ThrongPlugin::DRAW_TIME, || start.elapsed().as_secs_f64() * 1e3);
}
