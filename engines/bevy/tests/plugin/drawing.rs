//! Pictures from a software driver.

use crate::bevy_knight;
use crate::server::{ARMY, Game, TURN};
use crate::studio::{Picture, add_camera, add_sun, settle, shoot, shoot_all, show, still, studio};
use bevy::asset::uuid_handle;
use bevy::camera::visibility::RenderLayers;
use bevy::color::palettes::basic::{BLUE, LIME, RED};
use bevy::core_pipeline::prepass::{DeferredPrepass, DepthPrepass, MotionVectorPrepass, NormalPrepass};
use bevy::light::{NotShadowCaster, NotShadowReceiver};
use bevy::material::OpaqueRendererMethod;
use bevy::mesh::MeshTag;
use bevy::prelude::*;
use bevy::render::render_resource::{AsBindGroup, TextureFormat};
use bevy::shader::ShaderRef;
use bevy_throng::prelude::*;
use bevy_throng::render::{CrowdMaterial, CrowdMaterialPlugin, CrowdPicture, CrowdSurface, PosedOnCpu, TeamArea};
use bevy_throng::throng::Bank;
use std::time::Duration;

const VIEW: Vec3 = Vec3::new(1.5, 3.0, 4.5);
const NO_TIME: Duration = Duration::ZERO;

/// A material with a fragment shader of the test's.
macro_rules! material {
    ($name:ident, $uuid:literal, $alpha:expr, $source:literal) => {
        #[derive(Asset, AsBindGroup, TypePath, Clone)]
        struct $name {}

        impl $name {
            const SHADER: Handle<Shader> = uuid_handle!($uuid);

            fn add_shader(app: &mut App) {
                let shader = Shader::from_wgsl($source, stringify!($name));
                app.world_mut().resource_mut::<Assets<Shader>>().insert(&Self::SHADER, shader).unwrap();
            }
        }

        impl Material for $name {
            fn fragment_shader() -> ShaderRef {
                Self::SHADER.into()
            }

            fn alpha_mode(&self) -> AlphaMode {
                $alpha
            }
        }
    };
}

material!(
    ShowMotion,
    "3f0d7c1e-52aa-4c57-8d0b-6e1b7a9c4401",
    AlphaMode::Blend,
    "#import bevy_pbr::{forward_io::VertexOutput, prepass_utils::prepass_motion_vector}
    @fragment fn fragment(in: VertexOutput) -> @location(0) vec4<f32> {
        return vec4(0.4 + 10.0 * prepass_motion_vector(in.position, 0u), 0.0, 1.0);
    }"
);

material!(
    Tagged,
    "3f0d7c1e-52aa-4c57-8d0b-6e1b7a9c4402",
    AlphaMode::Opaque,
    "#import bevy_throng::actor::Actor
    @fragment fn fragment(actor: Actor) -> @location(0) vec4<f32> {
        return select(actor.team_color, vec4(0.0, 1.0, 0.0, 1.0), actor.tag == 77u);
    }"
);

/// The same Knight twice, of whom one shows at a time.
struct Knights {
    app: App,
    camera: Entity,
    /// Bevy's, and the plugin's.
    both: [Entity; 2],
    player: Entity,
    node: AnimationNodeIndex,
}

impl Knights {
    const CLIP: &str = "1H_Melee_Attack_Chop";

    fn new() -> Self {
        let mut app = studio(bevy_knight::FOLDER, |app| {
            bevy_knight::register_scene_types(app);
            ShowMotion::add_shader(app.add_plugins(MaterialPlugin::<ShowMotion>::default()));
        });
        let server = app.world().resource::<AssetServer>().clone();
        let (gltf, bank) = (server.load::<Gltf>("Knight.glb"), server.load::<BankAsset>("Knight.glb"));
        app.wait_for("the Knight", |_| server.is_loaded_with_dependencies(&gltf) && server.is_loaded(&bank));
        let file = app.world().resource::<Assets<Gltf>>().get(&gltf).unwrap();
        let (scene, (graph, node)) =
            (file.scenes[0].clone(), AnimationGraph::from_clip(file.named_animations[Self::CLIP].clone()));
        assert_eq!(app.world().resource::<Assets<BankAsset>>().get(&bank).unwrap().standard_materials().len(), 1);

        let stand =
            Transform::from_xyz(0.2, 0.0, -0.1).with_rotation(Quat::from_rotation_y(0.5)).with_scale(Vec3::splat(0.9));
        let crowd = app.world_mut().spawn(CrowdBank(bank)).id();
        let ours = app.world_mut().spawn((Actor::rig(crowd, "Knight.glb"), stand)).id();
        let theirs = app.world_mut().spawn((WorldAssetRoot(scene), stand)).id();
        let mut players = app.world_mut().query_filtered::<Entity, With<AnimationPlayer>>();
        app.wait_for("Bevy's Knight", |world| players.single(world).is_ok());
        let (player, graph) =
            (players.single(app.world()).unwrap(), AnimationGraphHandle(app.world_mut().add_asset(graph)));
        app.world_mut().entity_mut(player).insert(graph);
        let camera = add_camera(&mut app, Vec3::ZERO, VIEW);
        Self { app, camera, both: [theirs, ours], player, node }
    }

    /// Has both show this time of the clip from the next turn on.
    fn pose(&mut self, time: Duration) {
        let mut player = self.app.world_mut().get_mut::<AnimationPlayer>(self.player).unwrap();
        player.play(self.node).pause().set_seek_time(time.as_secs_f32());
        let ours = self.both[1];
        let clip =
            self.app.crowd(self.app.world().get::<Actor>(ours).unwrap().crowd()).bank().clip(Self::CLIP).unwrap();
        self.app.order(move |orders| {
            Ok(orders.plain(ours).play(Playback::new(clip).starting_at(time).rate(0.0)).map(drop)?)
        });
    }

    fn crowd(&mut self) -> EntityWorldMut<'_> {
        let crowd = self.app.world().get::<Actor>(self.both[1]).unwrap().crowd();
        self.app.world_mut().entity_mut(crowd)
    }

    /// Checks that each of the plugin's paths gives Bevy's picture, which is far from that of the empty stage.
    fn compare(&mut self, name: &str, mut take: impl FnMut(&mut Self, &str) -> Picture) -> Picture {
        let takes = [(None, "empty"), (Some(0), "bevy"), (Some(1), "cpu"), (Some(1), "gpu")];
        let [empty, theirs, cpu, gpu] = takes.map(|(shown, suffix)| {
            (0..2).for_each(|own| show(&mut self.app, self.both[own], shown == Some(own)));
            self.crowd().remove::<PosedOnCpu>();
            if suffix == "cpu" {
                self.crowd().insert(PosedOnCpu);
            }
            let picture = take(self, &format!("{name}-{suffix}"));
            assert_eq!(self.crowd().get::<CrowdPicture>().unwrap().is_on_gpu(), suffix != "cpu");
            picture
        });
        let (covered, wrong) = (theirs.differences(&empty), [&cpu, &gpu].map(|ours| ours.differences(&theirs)));
        println!("{name}: {wrong:?} of {covered} pixels differ");
        assert!(
            covered > 3000 && wrong.iter().all(|wrong| wrong * 50 < covered),
            "{name}: {wrong:?} of {covered} differ"
        );
        gpu
    }

    fn still(&mut self, name: &str) -> Picture {
        still(&mut self.app, self.camera, name)
    }
}

#[test]
#[ignore = "needs ../shared/data and a Vulkan driver"]
fn a_knight_looks_as_bevy_draws_him_with_his_shadows_and_motion_vectors() {
    let mut knights = Knights::new();
    let sun = add_sun(&mut knights.app);
    let [early, late] = [300, 600].map(|time| {
        knights.pose(ms(time));
        knights.app.turns(1);
        knights.compare(&format!("knight-{time}"), Knights::still)
    });
    assert!(early.differences(&late) > 2000);

    // The comparison would notice a missing shadow.
    knights.crowd().insert(NotShadowCaster);
    assert!(knights.still("knight-shadowless").differences(&late) > 1000);
    knights.crowd().remove::<NotShadowCaster>();

    knights.app.world_mut().despawn(sun);
    let world = knights.app.world_mut();
    world.spawn((
        PointLight { shadow_maps_enabled: true, intensity: 6e5, ..default() },
        Transform::from_xyz(-2.0, 4.0, 2.0),
    ));
    let spot = SpotLight { shadow_maps_enabled: true, intensity: 6e5, ..default() };
    world.spawn((spot, Transform::from_xyz(3.0, 4.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    knights.compare("knight-lamps", Knights::still);

    let world = knights.app.world_mut();
    let pane = (
        Mesh3d(world.add_asset(Rectangle::new(2.0, 2.0))),
        MeshMaterial3d::<ShowMotion>(world.add_asset(ShowMotion {})),
    );
    world.spawn((
        pane,
        Transform::from_xyz(0.0, 0.0, -0.5),
        NotShadowCaster,
        NotShadowReceiver,
        ChildOf(knights.camera),
    ));
    world.entity_mut(knights.camera).insert((DepthPrepass, NormalPrepass, MotionVectorPrepass));
    knights.compare("knight-motion", |knights, name| {
        let step = |knights: &mut Knights, time, x| {
            knights.pose(ms(time));
            knights
                .both
                .iter()
                .for_each(|&own| knights.app.world_mut().get_mut::<Transform>(own).unwrap().translation.x = x);
        };
        step(knights, 300, 0.0);
        knights.app.turns(1);
        settle(&mut knights.app);
        step(knights, 400, 0.15);
        shoot(&mut knights.app, knights.camera, TURN, name)
    });
}

fn add_soldier(app: &mut App, actor: Actor, x: f32, colour: Srgba) -> Entity {
    app.world_mut().spawn((actor, Transform::from_xyz(x, 0.0, 0.0), TeamColor::new(colour))).id()
}

/// The built-in army, with an actor whose texture is white and clear, so that all of it takes the team's colour.
fn army_with_banner() -> Result<Bank> {
    let folder = tempfile::tempdir()?;
    let mut clear = Image::new_target_texture(1, 1, TextureFormat::Rgba8UnormSrgb, None);
    clear.data = Some(vec![255, 255, 255, 0]);
    clear.try_into_dynamic()?.save(folder.path().join("clear.png"))?;
    let actor =
        "<actor version='1'><group><variant><mesh>logs.glb</mesh><textures><texture name='baseTex' file='clear.png'/>
        </textures></variant></group><material>player_trans.xml</material></actor>";
    let mut files = throng_sandbox::army::files();
    files.push(("art/actors/banner.xml".into(), actor.into()));
    files.push(("art/textures/skins/clear.png".into(), std::fs::read(folder.path().join("clear.png"))?));
    let baker = throng_baker::Baker::new().input_files("", files).unit("units/swordsman").actor_file("banner.xml");
    Ok(Bank::from_bytes(baker.bake()?.bytes())?)
}

#[test]
#[ignore = "needs a Vulkan driver"]
fn each_camera_sees_its_own_actors_in_their_colours_and_materials() -> Result {
    let mut app = studio("", |app| Tagged::add_shader(app.add_plugins(CrowdMaterialPlugin::<Tagged>::default())));
    add_sun(&mut app);
    let crowd = app.crowd_of(&army_with_banner()?);
    let red = add_soldier(&mut app, Actor::unit(crowd, "units/swordsman"), 0.0, RED);
    add_soldier(&mut app, Actor::unit(crowd, "units/swordsman"), 60.0, BLUE);
    // With four cascades for each, the three cameras have more views than the runtime takes at once.
    let cameras = [0.0, 60.0, 120.0].map(|x| add_camera(&mut app, Vec3::X * x, VIEW));
    app.turns(1);
    let [first, second, third] = cameras.map(|camera| still(&mut app, camera, &format!("camera-{}", camera.index())));
    assert!(first.count_of(0) > 200 && first.count_of(2) == 0 && second.count_of(2) > 200 && second.count_of(0) == 0);
    let covered = [&first, &second].map(|picture| picture.differences(&third));
    assert!(covered[0].abs_diff(covered[1]) * 25 < covered[0], "a shadow is missing: {covered:?}");
    app.world_mut().despawn(cameras[1]);
    app.world_mut().despawn(cameras[2]);
    let camera = cameras[0];

    app.world_mut().entity_mut(crowd).insert(RenderLayers::layer(1));
    assert_eq!(still(&mut app, camera, "other-layer").differences(&third), 0);
    app.world_mut().entity_mut(crowd).remove::<RenderLayers>();

    // Another bank has other surfaces, which must show in the very frame in which they are made.
    let handle = CrowdBank(app.world_mut().add_asset(ARMY.clone()));
    let old = app.world_mut().entity_mut(crowd).take::<CrowdBank>().unwrap();
    app.world_mut().entity_mut(crowd).insert(handle);
    let at_once = shoot(&mut app, camera, NO_TIME, "reloaded");
    assert!(at_once.count_of(0) > 200 && at_once == still(&mut app, camera, "reloaded-later"));
    assert_eq!(app.crowd(crowd).bank().content_hash(), ARMY.content_hash());
    app.world_mut().entity_mut(crowd).insert(old);
    app.turns(1);

    let banner = add_soldier(&mut app, Actor::model(crowd, "banner.xml"), -1.0, LIME);
    app.world_mut().get_mut::<Transform>(banner).unwrap().scale = Vec3::splat(2.0);
    app.turns(1);
    let forward = still(&mut app, camera, "banner");
    assert!(forward.count_of(1) > 200, "{}", forward.count_of(1));

    let change = |app: &mut App, change: fn(&mut CrowdMaterial)| {
        app.world_mut().resource_mut::<Assets<CrowdMaterial>>().iter_mut().for_each(|(_, own)| change(own));
    };
    app.world_mut().entity_mut(camera).insert((DepthPrepass, DeferredPrepass));
    change(&mut app, |own| own.base.opaque_render_method = OpaqueRendererMethod::Deferred);
    assert!(still(&mut app, camera, "deferred").differences(&forward) < 100);
    app.world_mut().despawn(banner);
    change(&mut app, |own| own.extension.team_area = TeamArea::Everywhere);
    assert!(still(&mut app, camera, "everywhere").count_of(0) > 2 * first.count_of(0));

    let surfaces: Vec<_> = app.world_mut().query_filtered::<Entity, With<CrowdSurface>>().iter(app.world()).collect();
    let own =
        app.world_mut().add_asset::<CrowdMaterial<Tagged>>(CrowdMaterial { base: Tagged {}, extension: default() });
    for surface in surfaces {
        app.world_mut()
            .entity_mut(surface)
            .remove::<MeshMaterial3d<CrowdMaterial>>()
            .insert(MeshMaterial3d(own.clone()));
    }
    let untagged = still(&mut app, camera, "own-material");
    app.world_mut().entity_mut(red).insert(MeshTag(77));
    let tagged = shoot(&mut app, camera, NO_TIME, "tagged");
    assert!(untagged.count_of(0) > 1000 && (tagged.count_of(0), tagged.count_of(1)) == (0, untagged.count_of(0)));
    Ok(())
}

/// Two equal crowds on layers of their own, one for each path, go through all the ways in which an actor's place can change.
#[test]
#[ignore = "needs a Vulkan driver"]
fn the_gpu_path_shows_what_the_cpu_path_does_in_every_frame() {
    #[derive(Component)]
    struct Number(usize);

    let mut app = studio("", |_| {});
    let sun = add_sun(&mut app);
    app.world_mut().entity_mut(sun).insert(RenderLayers::from_layers(&[0, 1, 2]));
    let crowds = [(); 2].map(|()| app.crowd_of(&ARMY));
    app.world_mut().entity_mut(crowds[0]).insert(PosedOnCpu);
    // No actor counts as near, so all poses come from the GPU's table.
    app.world_mut().get_mut::<CrowdPicture>(crowds[1]).unwrap().gpu_settings.posed_actors = 0;
    let cameras = [0, 1].map(|side| {
        let camera = add_camera(&mut app, Vec3::ZERO, Vec3::new(1.0, 5.0, 9.0));
        app.world_mut().entity_mut(camera).insert(RenderLayers::from_layers(&[0, side + 1]));
        app.world_mut().entity_mut(crowds[side]).insert(RenderLayers::layer(side + 1));
        camera
    });
    let units = ["units/footman", "units/archer", "units/rider", "units/swordsman"];
    for (number, crowd) in (0..4).flat_map(|number| crowds.map(|crowd| (number, crowd))) {
        let soldier = add_soldier(&mut app, Actor::unit(crowd, units[number]).seed(5), number as f32 * 1.8 - 3.0, RED);
        app.world_mut().entity_mut(soldier).insert(Number(number));
        if number < 3 {
            app.world_mut().entity_mut(soldier).insert(Interpolated::default());
        }
        app.order(move |orders| Ok(orders.unit(soldier).walk(1.5).map(drop)?));
    }
    // The archer paces to and fro, turning as he goes.
    app.add_systems(FixedUpdate, |mut all: Query<(&Number, &mut Transform)>| {
        for (_, mut transform) in all.iter_mut().filter(|(number, _)| number.0 == 1) {
            transform.translation.z = 3.0 - transform.translation.z;
            transform.rotate_y(0.7);
        }
    });
    app.turns(4);
    settle(&mut app);

    fn shift(actor: &mut EntityWorldMut) {
        actor.get_mut::<Transform>().unwrap().translation.z -= 2.0;
    }
    // Each step has a name, its frame's milliseconds, and a change to the soldier of one number.
    let steps: [(&str, u64, usize, fn(EntityWorldMut)); 12] = [
        ("between-turns", 40, 0, |_| {}),
        ("next-turn", 100, 0, |_| {}),
        ("two-turns", 210, 0, |_| {}),
        ("moved-in-a-frame", 20, 3, |mut actor| shift(&mut actor)),
        ("at-rest-again", 20, 0, |_| {}),
        ("teleported", 50, 2, |mut actor| shift(actor.insert(Interpolated::default()))),
        ("recoloured", 30, 2, |mut actor| _ = actor.insert(TeamColor::new(BLUE))),
        ("uncoloured", 20, 2, |mut actor| _ = actor.remove::<TeamColor>()),
        ("hidden", 40, 0, |mut actor| _ = actor.insert(Visibility::Hidden)),
        ("shown", 30, 0, |mut actor| _ = actor.insert(Visibility::Inherited)),
        ("despawned", 20, 2, |actor| actor.despawn()),
        ("afterwards", 60, 0, |_| {}),
    ];
    let [mut last, _] = shoot_all(&mut app, cameras, NO_TIME);
    for (name, length, number, change) in steps {
        let mut all = app.world_mut().query::<(Entity, &Number)>();
        let chosen = Vec::from_iter(all.iter(app.world()).filter(|own| own.1.0 == number).map(|own| own.0));
        chosen.into_iter().for_each(|entity| change(app.world_mut().entity_mut(entity)));
        let [cpu, gpu] = shoot_all(&mut app, cameras, ms(length));
        cpu.save(&format!("paths-{name}-cpu"));
        gpu.save(&format!("paths-{name}-gpu"));
        let (changed, wrong) = (cpu.differences(&last), gpu.differences(&cpu));
        println!("{name}: {wrong} pixels differ, and {changed} have changed");
        assert!(changed > 600 && wrong < 300, "{name}: {wrong} pixels differ, and {changed} have changed");
        last = cpu;
    }
}
