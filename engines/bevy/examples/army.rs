//! An army on the screen. First bake the built-in one with `throng demo --bank assets/army.throng`.

use bevy::{color::palettes::css, prelude::*};
use bevy_throng::prelude::*;

fn main() {
    App::new().add_plugins((DefaultPlugins, ThrongPlugin)).add_systems(Startup, (muster, set_stage)).run();
}

fn muster(mut commands: Commands, mut orders: Orders, assets: Res<AssetServer>) -> Result {
    let crowd = commands.spawn(CrowdBank(assets.load("army.throng"))).id();
    for number in 0..1000 {
        let (file, rank) = (number % 40, number / 40);
        let unit = ["units/spearman", "units/swordsman", "units/archer"][rank / 2 % 3];
        let soldier = commands.spawn((
            Actor::unit(crowd, unit).seed(number as u64),
            Transform::from_xyz(file as f32 * 1.5 - 29.0, 0.0, rank as f32 * -1.8),
            TeamColor::new(if file < 20 { css::ROYAL_BLUE } else { css::CRIMSON }),
        ));
        orders.unit(soldier.id()).walk(1.5)?;
    }
    Ok(())
}

fn set_stage(mut commands: Commands, assets: Res<AssetServer>) {
    let ground = assets.add(Plane3d::new(Vec3::Y, Vec2::splat(500.0)).into());
    commands.spawn((Mesh3d(ground), MeshMaterial3d(assets.add(StandardMaterial::from_color(css::DARK_OLIVEGREEN)))));
    let sun = DirectionalLight { shadow_maps_enabled: true, ..default() };
    commands.spawn((sun, Transform::from_xyz(2.0, 4.0, 3.0).looking_at(Vec3::ZERO, Vec3::Y)));
    commands.spawn((Camera3d::default(), Transform::from_xyz(6.0, 7.0, 10.0).looking_at(Vec3::Z * -5.0, Vec3::Y)));
}
