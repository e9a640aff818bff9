//! The Knights of each contender. Each blends a walk and a run, from a phase of its own.

use crate::Contender;
use crate::apps::{FRAME, SCREEN, SPACING, Scope, stage, wait_for};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use bevy::render::{RenderApp, render_phase::ViewBinnedRenderPhases, render_resource::PipelineCache};
use bevy::{core_pipeline::core_3d::Opaque3d, pbr::Shadow};
use bevy_throng::prelude::*;
use bevy_throng::render::{CrowdPicture, PosedOnCpu};
use bevy_throng::throng::{self, DrawOptions, Events, Frame, Tier, Visible};
use bevy_throng::to_throng;
use std::time::Duration;

const FILE: &str = "Knight.glb";
const CLIPS: [&str; 2] = ["Walking_A", "Running_A"];

fn side(count: usize) -> usize {
    (count as f32).sqrt().ceil() as usize
}

fn place(number: usize, count: usize) -> Transform {
    let [x, z] =
        [number % side(count), number / side(count)].map(|at| (at as f32 - side(count) as f32 / 2.0) * SPACING);
    Transform::from_xyz(x, 0.0, z)
}

fn start(number: usize) -> Duration {
    Duration::from_micros(number as u64 * 7919 % 700_000)
}

/// Also checks that an app with a renderer does draw its Knights.
fn warm_up(mut app: App, count: usize) -> App {
    (0..6).for_each(|_| app.update());
    if let Some(world) = app.get_sub_app(RenderApp).map(SubApp::world).filter(|_| count > 0) {
        assert!(world.resource::<ViewBinnedRenderPhases<Opaque3d>>().values().any(|phase| !phase.is_empty()));
        assert!(world.resource::<ViewBinnedRenderPhases<Shadow>>().values().any(|phase| !phase.is_empty()));
        assert_eq!(world.resource::<PipelineCache>().waiting_pipelines().count(), 0);
    }
    app
}

/// What Bevy's renderer does to have the joints' matrices ready for upload. Its own system needs a GPU.
fn collect_joint_matrices(
    skins: Query<&SkinnedMesh>,
    joints: Query<&GlobalTransform>,
    bind_poses: Res<Assets<SkinnedMeshInverseBindposes>>,
    mut matrices: Local<Vec<Mat4>>,
) {
    matrices.clear();
    for skin in &skins {
        let Some(inverses) = bind_poses.get(&skin.inverse_bindposes) else { continue };
        matrices.extend(
            joints.iter_many(&skin.joints).zip(inverses.iter()).map(|(joint, inverse)| joint.affine() * *inverse),
        );
    }
    std::hint::black_box(&*matrices);
}

pub fn with_bevy(scope: Scope, count: usize) -> Result<App> {
    let mut app = stage(scope, side(count), |app| {
        if scope == Scope::Matrices {
            app.add_systems(Last, collect_joint_matrices);
        }
    })?;
    let handle = wait_for::<Gltf>(&mut app, FILE)?;
    let file = app.world().resource::<Assets<Gltf>>().get(&handle).ok_or("the Knight has gone")?;
    let (graph, nodes) = AnimationGraph::from_clips(CLIPS.map(|clip| file.named_animations[clip].clone()));
    let (scene, graph) = (file.scenes[0].clone(), AnimationGraphHandle(app.world_mut().add_asset(graph)));
    app.world_mut().spawn_batch((0..count).map(|number| (WorldAssetRoot(scene.clone()), place(number, count))));
    app.update();

    let world = app.world_mut();
    let players: Vec<_> = world.query_filtered::<Entity, With<AnimationPlayer>>().iter(world).collect();
    assert_eq!(players.len(), count);
    for (number, entity) in players.into_iter().enumerate() {
        let mut player = AnimationPlayer::default();
        for &node in &nodes {
            player.play(node).set_weight(0.5).repeat().set_seek_time(start(number).as_secs_f32());
        }
        world.entity_mut(entity).insert((player, graph.clone()));
    }
    Ok(warm_up(app, count))
}

/// `settings` go on the crowd's entity.
pub fn with_throng(scope: Scope, count: usize, settings: impl Bundle) -> Result<App> {
    let mut app = stage(scope, side(count), |app| _ = app.add_plugins(ThrongPlugin))?;
    let bank = wait_for(&mut app, FILE)?;
    let mut picture = CrowdPicture::default();
    picture.frame.set_tiers(&[Tier::FULL])?;
    let home = app.world_mut().spawn((CrowdBank(bank), picture, InheritedVisibility::VISIBLE, settings)).id();
    app.update();
    for number in 0..count {
        let knight = app.world_mut().spawn((Actor::rig(home, FILE), place(number, count)));
        let id = knight.get::<Actor>().and_then(Actor::id).ok_or("the spawn was refused")?;
        let mut crowd = app.world_mut().get_mut::<Crowd>(home).ok_or("the crowd has not started")?;
        for clip in CLIPS {
            let playback = Playback::new(crowd.bank().clip(clip)?).weight(0.5).looping().starting_at(start(number));
            crowd.plain(id)?.blend(playback, Duration::ZERO)?;
        }
    }
    let app = warm_up(app, count);
    let picture = app.world().get::<CrowdPicture>(home).ok_or("the crowd has no picture")?;
    assert_eq!(picture.is_on_gpu(), scope == Scope::WholeFrame && !app.world().entity(home).contains::<PosedOnCpu>());
    assert!(picture.is_on_gpu() || picture.frame.draw_list().shown().len() == count, "every Knight should be posed");
    Ok(app)
}

/// The same crowd and camera with no Bevy: a turn, and a draw list.
pub fn bare_twin(app: &App) -> Result<Contender<'static>> {
    struct ThisThread;
    impl throng::Workers for ThisThread {
        fn threads(&self) -> usize {
            1
        }

        fn run(&self, tasks: usize, task: &(dyn Fn() + Sync)) {
            (0..tasks).for_each(|_| task());
        }
    }

    let (mut crowd, mut cameras, mut visible) = (None, Vec::new(), Vec::new());
    for entity in app.world().iter_entities() {
        let Some(&world) = entity.get::<GlobalTransform>() else { continue };
        crowd = crowd.or(entity.get::<Crowd>().map(|crowd| throng::Crowd::clone(crowd)));
        visible.extend(entity.get::<Actor>().and_then(Actor::id).map(|id| Visible::new(id, to_throng(world))));
        let to_clip = entity.get::<Camera>().map(|camera| camera.clip_from_view() * world.to_matrix().inverse());
        cameras.extend(to_clip.map(|to_clip| throng::Camera::new(to_clip.to_cols_array_2d(), SCREEN.y as f32)));
    }
    let (mut crowd, mut events, mut frame) = (crowd.ok_or("there is no crowd")?, Events::new(), Frame::new());
    frame.set_workers(Some(std::sync::Arc::new(ThisThread)));
    let colours = vec![[u32::MAX, 0]; visible.len()];
    Ok(Box::new(move || {
        crowd.advance(FRAME, &mut events).expect("the turn is in range");
        let options = DrawOptions::new().user_data(&colours);
        let list = crowd.span().draw_with(crowd.span().start(), &visible, &cameras, options, &mut frame);
        assert_eq!(list.map(|list| list.shown().len()), Ok(visible.len()));
    }))
}
