//! The apps in which the Knights are timed. Both sides get the same one.

use crate::bevy_knight;
use bevy::app::{AppLabel, PluginGroupBuilder};
use bevy::camera::{RenderTarget, RenderTargetInfo};
use bevy::ecs::schedule::SingleThreadedExecutor;
use bevy::light::CascadeShadowConfigBuilder;
use bevy::prelude::*;
use bevy::render::error_handler::RenderErrorHandler;
use bevy::render::render_resource::TextureFormat;
use bevy::render::renderer::{RenderAdapter, RenderAdapterInfo, RenderInstance, RenderQueue, WgpuWrapper};
use bevy::render::settings::RenderCreation;
use bevy::render::{RenderApp, RenderPlugin, pipelined_rendering::PipelinedRenderingPlugin};
use bevy::{tasks::block_on, time::TimeUpdateStrategy};
use std::{sync::Arc, time::Duration};

/// Bevy's usual fixed step, so that every frame has one turn.
pub const FRAME: Duration = Duration::from_micros(15_625);
pub const SCREEN: UVec2 = UVec2::new(1920, 1080);
/// The distance between two Knights.
pub const SPACING: f32 = 2.0;

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// From clocks to matrices: there is no renderer, and no visibility.
    Matrices,
    /// Both worlds with a sun's shadows, on a GPU back end that does nothing.
    WholeFrame,
}

/// wgpu checks and records every command as usual, and no driver gets them.
fn idle_gpu() -> Result<RenderCreation> {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.flags) = (wgpu::Backends::NOOP, wgpu::InstanceFlags::empty());
    descriptor.backend_options.noop.enable = true;
    let instance = wgpu::Instance::new(descriptor);
    let adapter = block_on(instance.request_adapter(&default()))?;
    // This back end knows of no texture formats, so it must go by WebGPU's.
    let unwanted = wgpu::Features::all_experimental_mask() | wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES;
    let required_features = adapter.features() - unwanted;
    // It has no limits either, and Bevy sizes some arrays by these two.
    let required_limits = wgpu::Limits { max_bind_groups: 8, max_vertex_buffers: 16, ..adapter.limits() };
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..default() };
    let (device, queue) = block_on(adapter.request_device(&descriptor))?;
    Ok(RenderCreation::manual(
        device.into(),
        RenderQueue(Arc::new(WgpuWrapper::new(queue))),
        RenderAdapterInfo(WgpuWrapper::new(adapter.get_info())),
        RenderAdapter(Arc::new(WgpuWrapper::new(adapter))),
        RenderInstance(Arc::new(WgpuWrapper::new(instance))),
    ))
}

fn plugins(scope: Scope) -> Result<PluginGroupBuilder> {
    let assets =
        AssetPlugin { file_path: bevy_knight::FOLDER.into(), watch_for_changes_override: Some(false), ..default() };
    Ok(match scope {
        Scope::Matrices => (MinimalPlugins.build().add(assets).add(TransformPlugin))
            .add(bevy::world_serialization::WorldSerializationPlugin)
            .add(ImagePlugin::default())
            .add(bevy::mesh::MeshPlugin)
            .add(bevy::gltf::GltfPlugin::default())
            .add(AnimationPlugin),
        Scope::WholeFrame => (DefaultPlugins.set(assets))
            .set(WindowPlugin {
                primary_window: None,
                exit_condition: bevy::window::ExitCondition::DontExit,
                ..default()
            })
            .set(RenderPlugin { render_creation: idle_gpu()?, synchronous_pipeline_compilation: true, ..default() })
            .disable::<bevy::log::LogPlugin>()
            .disable::<bevy::winit::WinitPlugin>()
            .disable::<PipelinedRenderingPlugin>()
            .disable::<bevy::sprite::SpritePlugin>()
            .disable::<bevy::sprite_render::SpriteRenderPlugin>()
            .disable::<bevy::text::TextPlugin>()
            .disable::<bevy::ui::UiPlugin>()
            .disable::<bevy::ui_render::UiRenderPlugin>(),
    })
}

/// An app whose camera sees the whole of a square with this many Knights on a side.
pub fn stage(scope: Scope, side: usize, add_plugins: impl FnOnce(&mut App)) -> Result<App> {
    let mut app = App::new();
    app.add_plugins(plugins(scope)?).insert_resource(TimeUpdateStrategy::ManualDuration(FRAME));
    // Bevy would only stop drawing, which would flatter the figures.
    app.insert_resource(RenderErrorHandler(|error, _, _| panic!("{}", error.description)));
    bevy_knight::register_scene_types(&mut app);
    add_plugins(&mut app);
    app.finish();
    app.cleanup();
    // Handing hundreds of small systems to other threads would cost CPU time that is no one's animation.
    let apps = app.sub_apps_mut();
    for own in apps.sub_apps.get_mut(&RenderApp.intern()).into_iter().chain([&mut apps.main]) {
        let mut schedules = own.world_mut().resource_mut::<Schedules>();
        schedules.iter_mut().for_each(|(_, schedule)| _ = schedule.set_executor(SingleThreadedExecutor::new()));
    }

    let width = side.max(1) as f32 * SPACING;
    let eye = Transform::from_xyz(0.0, width * 0.7, width * 0.9).looking_at(Vec3::Z * width * 0.1, Vec3::Y);
    let mut camera = Camera::default();
    let projection = PerspectiveProjection { aspect_ratio: SCREEN.x as f32 / SCREEN.y as f32, ..default() };
    camera.computed.clip_from_view = Projection::from(projection).get_clip_from_view();
    camera.computed.target_info = Some(RenderTargetInfo { physical_size: SCREEN, scale_factor: 1.0 });
    let screen = Image::new_target_texture(SCREEN.x, SCREEN.y, TextureFormat::Rgba8UnormSrgb, None);
    let target = RenderTarget::Image(app.world_mut().add_asset::<Image>(screen).into());
    app.world_mut().spawn((Camera3d::default(), camera, target, eye));
    if scope == Scope::WholeFrame {
        app.world_mut().spawn((
            DirectionalLight { shadow_maps_enabled: true, ..default() },
            CascadeShadowConfigBuilder { maximum_distance: 10.0 + 2.0 * width, ..default() }.build(),
            Transform::from_xyz(1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
        ));
    }
    Ok(app)
}

/// Runs frames until other threads have loaded something.
pub fn wait_for<A: Asset>(app: &mut App, path: &'static str) -> Result<Handle<A>> {
    let server = app.world().resource::<AssetServer>().clone();
    let handle = server.load(path);
    while !server.is_loaded_with_dependencies(&handle) {
        if let bevy::asset::LoadState::Failed(error) = server.load_state(&handle) {
            return Err(error.into());
        }
        app.update();
        std::thread::sleep(FRAME);
    }
    Ok(handle)
}
