//! An app that draws into images, with no window.

use crate::server::{Game, TURN};
use bevy::camera::RenderTarget;
use bevy::prelude::*;
use bevy::render::error_handler::RenderErrorHandler;
use bevy::render::gpu_readback::{Readback, ReadbackComplete};
use bevy::render::render_resource::{CachedPipelineState, PipelineCache, TextureFormat, TextureUsages};
use bevy::render::{RenderApp, RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin};
use bevy::shader::ShaderCacheError;
use bevy::{
    core_pipeline::tonemapping::Tonemapping, light::DirectionalLightShadowMap, log::LogPlugin, winit::WinitPlugin,
};
use bevy_throng::prelude::*;
use std::time::Duration;

/// The width and height of every picture. A row of them needs no padding.
pub const SIZE: usize = 256;

pub fn studio(assets: &str, more: impl FnOnce(&mut App)) -> App {
    let mut app = App::new();
    let plugins = DefaultPlugins
        .set(AssetPlugin { file_path: assets.into(), watch_for_changes_override: Some(false), ..default() })
        .set(WindowPlugin { primary_window: None, exit_condition: bevy::window::ExitCondition::DontExit, ..default() })
        .set(RenderPlugin { synchronous_pipeline_compilation: true, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>();
    // A process can have only one logger.
    let logs = std::env::var_os("RUST_LOG").is_some();
    app.add_plugins((if logs { plugins } else { plugins.disable::<LogPlugin>() }, ThrongPlugin))
        .insert_resource(Time::<Fixed>::from_duration(TURN))
        .insert_resource(DirectionalLightShadowMap { size: 1024 })
        .insert_resource(RenderErrorHandler(|error, _, _| panic!("{}", error.description)))
        .insert_resource(ClearColor(Color::BLACK));
    more(&mut app);
    app.finish();
    app.cleanup();
    let grey = StandardMaterial { base_color: Color::srgb(0.6, 0.6, 0.6), perceptual_roughness: 1.0, ..default() };
    let ground = Mesh3d(app.world_mut().add_asset(Plane3d::new(Vec3::Y, Vec2::splat(200.0))));
    let material = MeshMaterial3d::<StandardMaterial>(app.world_mut().add_asset(grey));
    app.world_mut().spawn((ground, material));
    app
}

pub fn add_sun(app: &mut App) -> Entity {
    let sun = DirectionalLight { shadow_maps_enabled: true, illuminance: 4000.0, ..default() };
    app.world_mut().spawn((sun, Transform::from_xyz(-3.0, 4.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y))).id()
}

/// A camera that looks at the chest of someone who stands at `subject`.
pub fn add_camera(app: &mut App, subject: Vec3, offset: Vec3) -> Entity {
    let mut image = Image::new_target_texture(SIZE as u32, SIZE as u32, TextureFormat::Rgba8UnormSrgb, None);
    image.texture_descriptor.usage |= TextureUsages::COPY_SRC;
    let target = RenderTarget::Image(app.world_mut().add_asset::<Image>(image).into());
    let transform = Transform::from_translation(subject + offset).looking_at(subject + Vec3::Y * 0.8, Vec3::Y);
    app.world_mut().spawn((Camera3d::default(), target, transform, Msaa::Off, Tonemapping::None)).id()
}

/// Runs frames of no length until every pipeline is ready.
pub fn settle(app: &mut App) {
    let mut ready_frames = 0;
    for _ in 0..1000 {
        app.frame(Duration::ZERO);
        ready_frames += 1;
        for pipeline in app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines() {
            match &pipeline.state {
                CachedPipelineState::Ok(_) => {}
                CachedPipelineState::Err(
                    error @ (ShaderCacheError::ProcessShaderError(_) | ShaderCacheError::CreateShaderModule(_)),
                ) => {
                    panic!("a shader does not compile: {error:?}")
                }
                _ => ready_frames = 0,
            }
        }
        if ready_frames == 3 {
            return;
        }
    }
    panic!("some pipelines never became ready");
}

#[derive(Component, Clone, PartialEq)]
pub struct Picture(pub Vec<[u8; 4]>);

/// What each camera draws in the very next frame, which has this length.
pub fn shoot_all<const N: usize>(app: &mut App, cameras: [Entity; N], length: Duration) -> [Picture; N] {
    let keep = |done: On<ReadbackComplete>, mut commands: Commands| {
        commands.entity(done.entity).insert(Picture(done.data.as_chunks().0.into()));
    };
    let readers = cameras.map(|camera| {
        let image = app.world().get::<RenderTarget>(camera).unwrap().as_image().unwrap().clone();
        app.world_mut().spawn(Readback::texture(image)).observe(keep).id()
    });
    app.frame(length);
    readers.iter().for_each(|&reader| _ = app.world_mut().entity_mut(reader).remove::<Readback>());
    readers.map(|reader| {
        app.wait_for("a picture", |world| world.get::<Picture>(reader).is_some());
        app.world_mut().entity_mut(reader).take().unwrap()
    })
}

pub fn shoot(app: &mut App, camera: Entity, length: Duration, name: &str) -> Picture {
    let [picture] = shoot_all(app, [camera], length);
    picture.save(name);
    picture
}

/// What a camera draws once everything is ready.
pub fn still(app: &mut App, camera: Entity, name: &str) -> Picture {
    settle(app);
    shoot(app, camera, Duration::ZERO, name)
}

impl Picture {
    /// Saves it in the folder that `THRONG_PICTURES` names, if that is set.
    pub fn save(&self, name: &str) {
        let Some(folder) = std::env::var_os("THRONG_PICTURES") else { return };
        let mut image = Image::new_target_texture(SIZE as u32, SIZE as u32, TextureFormat::Rgba8UnormSrgb, None);
        image.data = Some(self.0.as_flattened().into());
        image
            .try_into_dynamic()
            .unwrap()
            .to_rgb8()
            .save(std::path::Path::new(&folder).join(format!("{name}.png")))
            .unwrap();
    }

    /// How many pixels differ plainly.
    pub fn differences(&self, other: &Self) -> usize {
        self.0.iter().zip(&other.0).filter(|(a, b)| (0..3).any(|at| a[at].abs_diff(b[at]) > 12)).count()
    }

    /// How many pixels have far more of one channel than of the other two.
    pub fn count_of(&self, channel: usize) -> usize {
        let stands_out = |pixel: &&[u8; 4]| (1..3).all(|next| pixel[channel] / 3 > pixel[(channel + next) % 3].max(15));
        self.0.iter().filter(stands_out).count()
    }
}

pub fn show(app: &mut App, entity: Entity, is_shown: bool) {
    app.world_mut().entity_mut(entity).insert(if is_shown { Visibility::Inherited } else { Visibility::Hidden });
}
