//! The player's camera, selection and orders.

use super::battle::{SPACING, Soldier, TEAM_COLOURS};
use super::field::Field;
use bevy::input::mouse::AccumulatedMouseScroll;
use bevy::light::{CascadeShadowConfig, CascadeShadowConfigBuilder};
use bevy::prelude::*;
use bevy::window::WindowEvent;
use bevy_throng::prelude::*;

pub const HELP: &str = "Drag: select. E: select all. Right click: move, or attack an enemy. Shift: fight on the way.\n\
                        WASD or arrows: pan. Wheel: zoom. Space: pause.";
const SELECTED_COLOUR: Color = Color::srgb(0.3, 0.95, 1.0);

pub fn plugin(app: &mut App) {
    app.add_systems(Startup, set_up).add_systems(Update, (pan, read_mouse, pause));
    app.add_observer(select).add_observer(give_orders);
}

/// The point of the ground that the camera looks at, and how far off it is.
#[derive(Component)]
struct Orbit {
    focus: Vec3,
    distance: f32,
}

/// The rubber band, with the corner at which the drag began.
#[derive(Component, Default)]
struct Band {
    start: Option<Vec2>,
    cursor: Vec2,
}

/// Selects the player's soldiers in a part of the screen, or with `None` all of them.
#[derive(Event)]
struct Select(Option<Rect>);

/// Sends the selected soldiers to a point of the screen.
#[derive(Event)]
struct SendTo(Vec2);

#[derive(Component)]
struct Selected;

fn set_up(mut commands: Commands) {
    commands.spawn((Camera3d::default(), Orbit { focus: Vec3::Z * 8.0, distance: 50.0 }));
    let node = Node { position_type: PositionType::Absolute, ..default() };
    commands.spawn((Band::default(), node, BackgroundColor(SELECTED_COLOUR.with_alpha(0.2))));
}

fn pan(
    camera: Single<(&mut Orbit, &mut Transform)>,
    mut shadows: Single<&mut CascadeShadowConfig>,
    (keys, wheel): (Res<ButtonInput<KeyCode>>, Res<AccumulatedMouseScroll>),
    time: Res<Time<Real>>,
) {
    use KeyCode::{ArrowDown, ArrowLeft, ArrowRight, ArrowUp, KeyA, KeyD, KeyS, KeyW};
    let (mut orbit, mut transform) = camera.into_inner();
    let held = |codes: [KeyCode; 2]| f32::from(keys.any_pressed(codes));
    let (x, z) = (held([KeyD, ArrowRight]) - held([KeyA, ArrowLeft]), held([KeyS, ArrowDown]) - held([KeyW, ArrowUp]));
    let distance = (orbit.distance * 0.85_f32.powf(wheel.delta.y.clamp(-5.0, 5.0))).clamp(6.0, 700.0);
    *orbit = Orbit { focus: orbit.focus + Vec3::new(x, 0.0, z) * distance * time.delta_secs().min(0.25), distance };
    *transform =
        Transform::from_translation(orbit.focus + Vec3::new(0.0, 0.6, 0.8) * distance).looking_at(orbit.focus, Vec3::Y);
    // The shadow maps cover just the ground that is in view.
    let [minimum_distance, first_cascade_far_bound, maximum_distance] = [0.5, 1.05, 2.3].map(|share| share * distance);
    let (num_cascades, overlap_proportion) = (2, 0.05);
    **shadows = CascadeShadowConfigBuilder {
        num_cascades,
        minimum_distance,
        first_cascade_far_bound,
        maximum_distance,
        overlap_proportion,
    }
    .build();
}

/// Goes through the mouse's events in their order, since a slow frame can hold a whole drag.
fn read_mouse(
    mut events: MessageReader<WindowEvent>,
    band: Single<(&mut Band, &mut Node)>,
    keys: Res<ButtonInput<KeyCode>>,
    mut commands: Commands,
) {
    let (mut band, mut node) = band.into_inner();
    for event in events.read() {
        match event {
            WindowEvent::CursorMoved(moved) => band.cursor = moved.position,
            WindowEvent::MouseButtonInput(input) => match (input.button, input.state.is_pressed()) {
                (MouseButton::Left, true) => band.start = Some(band.cursor),
                (MouseButton::Left, false) => {
                    let start = band.start.take().unwrap_or(band.cursor);
                    // The margin lets a click take a soldier too.
                    commands.trigger(Select(Some(Rect::from_corners(start, band.cursor).inflate(10.0))));
                }
                (MouseButton::Right, true) => commands.trigger(SendTo(band.cursor)),
                _ => {}
            },
            _ => {}
        }
    }
    if keys.just_pressed(KeyCode::KeyE) {
        commands.trigger(Select(None));
    }
    let area = Rect::from_corners(band.start.unwrap_or(band.cursor), band.cursor);
    (node.left, node.top, node.width, node.height) =
        (px(area.min.x), px(area.min.y), px(area.width()), px(area.height()));
}

fn select(
    area: On<Select>,
    camera: Single<(&Camera, &GlobalTransform)>,
    soldiers: Query<(Entity, &Soldier, &Transform, Has<Selected>)>,
    mut commands: Commands,
) {
    for (entity, _, at, was_selected) in soldiers.iter().filter(|(_, soldier, ..)| soldier.team == 0) {
        let point = camera.0.world_to_viewport(camera.1, at.translation + Vec3::Y).ok();
        let is_selected = area.0.is_none_or(|area| point.is_some_and(|point| area.contains(point)));
        match (was_selected, is_selected) {
            (false, true) => _ = commands.entity(entity).insert((Selected, TeamColor::new(SELECTED_COLOUR))),
            (true, false) => _ = commands.entity(entity).remove::<Selected>().insert(TeamColor::new(TEAM_COLOURS[0])),
            _ => {}
        }
    }
}

fn give_orders(
    cursor: On<SendTo>,
    camera: Single<(&Camera, &GlobalTransform)>,
    mut selected: Query<(&mut Soldier, &Transform), With<Selected>>,
    (field, keys): (Res<Field>, Res<ButtonInput<KeyCode>>),
) {
    let ray = camera.0.viewport_to_world(camera.1, cursor.0).ok();
    let chest = |ray: Ray3d| ray.plane_intersection_point(Vec3::Y, InfinitePlane3d::new(Vec3::Y));
    let Some(goal) = ray.and_then(chest).map(Vec3::xz) else { return };
    let target = field.nearest(1, goal, 1.5);

    // The ranks are filled from the front and from the left, so that few paths cross.
    let mut squad: Vec<_> = selected.iter_mut().map(|(soldier, at)| (soldier, at.translation)).collect();
    let files = (squad.len() as f32 * 4.0).sqrt().ceil().max(1.0) as usize;
    squad.sort_by(|a, b| a.1.z.total_cmp(&b.1.z));
    for (rank, soldiers) in squad.chunks_mut(files).enumerate() {
        soldiers.sort_by(|a, b| a.1.x.total_cmp(&b.1.x));
        let middle = (soldiers.len() - 1) as f32 / 2.0;
        for (file, (soldier, _)) in soldiers.iter_mut().enumerate() {
            soldier.destination = Some(goal + Vec2::new(file as f32 - middle, rank as f32) * SPACING);
            soldier.fights_on_the_way = target.is_some() || keys.any_pressed([KeyCode::ShiftLeft, KeyCode::ShiftRight]);
            soldier.target = target;
        }
    }
}

fn pause(keys: Res<ButtonInput<KeyCode>>, mut time: ResMut<Time<Virtual>>) {
    if keys.just_pressed(KeyCode::Space) {
        time.toggle();
    }
}
