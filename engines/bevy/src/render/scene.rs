//! The GPU path in the main world: when it is used, and when its scene is told where the actors are.

use super::roll::{Changes, Roll};
use crate::workers::compute_threads;
use bevy::prelude::*;
use bevy::render::render_resource::WgpuFeatures;
use bevy::render::renderer::RenderDevice;
use std::sync::atomic::{AtomicBool, Ordering};
use throng::{Camera, Frame, Span, Time, gpu};

/// Has a crowd culled and posed by the CPU alone, as it is on a GPU with no compute shaders or indirect draws.
#[derive(Component, Reflect, Clone, Copy, Debug, Default)]
#[reflect(Component)]
pub struct PosedOnCpu;

pub(super) fn is_supported(device: &RenderDevice) -> bool {
    let limits = device.limits();
    device.features().contains(WgpuFeatures::INDIRECT_FIRST_INSTANCE)
        && limits.max_compute_invocations_per_workgroup >= 64
        && limits.max_storage_buffers_per_shader_stage as usize >= gpu::Buffer::ALL.len()
        && limits.max_storage_buffer_binding_size >= 128 << 20
}

/// An instant for which the actors' places can be taken.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Instant {
    ThisFrame,
    EndOfTurn,
}

#[derive(Debug)]
pub(super) struct GpuScene {
    pub scene: gpu::Scene,
    /// The time for which the actors were last placed.
    placed_for: Option<Time>,
    /// Whether they are to be placed for each [`Instant`] in this frame.
    wanted: [bool; 2],
    /// Set by the render world if it has missed a list.
    pub is_lost: AtomicBool,
    /// Whether the present list uploads everything.
    pub is_complete: bool,
}

impl GpuScene {
    pub fn new() -> Self {
        let mut scene = gpu::Scene::new();
        scene.set_workers(compute_threads());
        Self { scene, placed_for: None, wanted: [false; 2], is_lost: AtomicBool::new(true), is_complete: false }
    }

    /// For a frame in which the crowd is not drawn, and its changes are not watched.
    pub fn forget_places(&mut self) {
        self.placed_for = None;
    }

    /// The shader interpolates between the last two placings. So if only turns move the actors, one placing for each turn
    /// will do, and the frames in between cost nothing.
    pub fn plan(&mut self, span: &Span, changes: Changes) {
        let is_up_to_date = self.placed_for == Some(span.end()) && !changes.has_changed;
        let is_on_the_way = self.placed_for.is_some_and(|time| time == span.start() || time == span.end());
        self.wanted = [changes.has_moved || !is_on_the_way, !changes.has_moved && !is_up_to_date];
    }

    pub fn wants(&self, instant: Instant) -> bool {
        self.wanted[instant as usize]
    }

    pub fn place(&mut self, span: &Span, time: Time, roll: &Roll) -> throng::Result<()> {
        if !self.wants(Instant::ThisFrame) {
            roll.teleported.iter().for_each(|&actor| self.scene.cut(actor));
        }
        self.placed_for = Some(time);
        self.scene.place(span, time, &roll.visible, &roll.user_data).map(drop)
    }

    pub fn draw(&mut self, span: &Span, time: Time, cameras: &[Camera], frame: &mut Frame) -> throng::Result<()> {
        self.is_complete = self.is_lost.swap(false, Ordering::Relaxed);
        if self.is_complete {
            self.scene.resend();
        }
        self.scene.draw(span, time, cameras, frame).map(drop)
    }
}
