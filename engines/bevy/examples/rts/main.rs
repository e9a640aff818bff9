//! A small RTS with the built-in army: `cargo run --release --example rts -- 20000`. The number of soldiers is optional.
//!
//! `battle.rs` is the simulation, and shows how a game uses the plugin. The other files are ordinary Bevy.

mod battle;
mod field;
mod player;

use battle::{Battle, Soldier};
use bevy::diagnostic::{DiagnosticsStore, FrameTimeDiagnosticsPlugin};
use bevy::prelude::*;
use bevy_throng::prelude::*;

const MOST_SOLDIERS: usize = 100_000;

fn main() -> AppExit {
    let count = std::env::args().nth(1).map_or(Ok(2000), |text| text.parse());
    let Some(soldiers) = count.ok().filter(|count| (2..=MOST_SOLDIERS).contains(count)) else {
        eprintln!("the number of soldiers must be from 2 to {MOST_SOLDIERS}");
        return AppExit::error();
    };
    App::new()
        .add_plugins((DefaultPlugins, FrameTimeDiagnosticsPlugin::default(), ThrongPlugin))
        .add_plugins((Battle { soldiers }, player::plugin))
        .insert_resource(GlobalAmbientLight { brightness: 250.0, ..default() })
        // The battle keeps to real time down to one frame a second, as on a software driver.
        .insert_resource(Time::<Virtual>::from_max_delta(ms(1000)))
        .add_systems(Startup, set_stage)
        .add_systems(Update, show_figures)
        .run()
}

fn set_stage(mut commands: Commands, assets: Res<AssetServer>) {
    let grass = StandardMaterial { base_color: Color::srgb(0.33, 0.42, 0.2), reflectance: 0.0, ..default() };
    let ground = Plane3d::new(Vec3::Y, Vec2::splat(3000.0));
    commands.spawn((Mesh3d(assets.add(ground.into())), MeshMaterial3d(assets.add(grass))));
    commands.spawn((
        DirectionalLight { shadow_maps_enabled: true, illuminance: 8000.0, ..default() },
        Transform::from_xyz(-3.0, 5.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Text::default(),
        TextFont::from_font_size(15.0),
        Node { padding: UiRect::all(px(8)), ..default() },
        BackgroundColor(Color::BLACK.with_alpha(0.6)),
    ));
}

fn show_figures(mut text: Single<&mut Text>, soldiers: Query<&Soldier>, diagnostics: Res<DiagnosticsStore>) {
    let mut alive = [0; 2];
    soldiers.iter().for_each(|soldier| alive[soldier.team] += 1);
    let [turn, draw, frame] =
        [ThrongPlugin::TURN_TIME, ThrongPlugin::DRAW_TIME, FrameTimeDiagnosticsPlugin::FRAME_TIME]
            .map(|path| diagnostics.get(&path).and_then(|figure| figure.smoothed()).unwrap_or_default());
    text.0 = format!(
        "Blue {}, red {}. Animation: {draw:.2} ms a frame, {turn:.2} ms a turn. Whole frame: {frame:.0} ms\n{}",
        alive[0],
        alive[1],
        player::HELP
    );
}
