//! The simulation: ten turns a second, in which soldiers march, fight, shoot and die.

use super::field::{Field, Sighting};
use bevy::prelude::*;
use bevy_throng::prelude::*;
use bevy_throng::throng::{self, Bank};

pub const TEAM_COLOURS: [Color; 2] = [Color::srgb(0.15, 0.35, 0.95), Color::srgb(0.9, 0.15, 0.1)];
pub const SPACING: f32 = 1.7;
/// The seconds after which red advances.
const RED_WAITS: f32 = 8.0;
const SIGHT: f32 = 12.0;

/// Sets two armies against each other. The player has team 0, which starts on the side of +Z.
#[derive(Resource, Clone, Copy)]
pub struct Battle {
    pub soldiers: usize,
}

impl Plugin for Battle {
    fn build(&self, app: &mut App) {
        app.insert_resource(*self)
            .insert_resource(Time::<Fixed>::from_hz(10.0))
            .init_resource::<Field>()
            .add_systems(Startup, open_crowd)
            .add_systems(FixedUpdate, (fly_missiles, bury, survey, act).chain())
            .add_observer(muster)
            .add_observer(strike);
    }
}

/// What the game knows about a kind of unit.
#[derive(Clone, Copy)]
struct Kind {
    state: throng::Name,
    attack: Attack,
    range: f32,
    speed: f32,
}

/// Where a soldier stood when the turn began. His `GlobalTransform` would not do, since Bevy updates that once a frame.
#[derive(Component, Default)]
struct Stand(Vec2);

#[derive(Component)]
#[require(Stand)]
pub struct Soldier {
    pub team: usize,
    /// Where he is to go. Until he is there, he fights only if `fights_on_the_way`.
    pub destination: Option<Vec2>,
    pub fights_on_the_way: bool,
    pub target: Option<Entity>,
    number: u32,
    health: i32,
    kind: Kind,
    doing: Doing,
}

#[derive(Clone, Copy, PartialEq)]
enum Doing {
    Idle,
    Marching,
    Attacking,
}

#[derive(Component)]
pub struct Missile {
    from: Vec3,
    to: Vec3,
    target: Entity,
    flight: Timer,
}

#[derive(Component)]
pub struct Corpse(Timer);

fn open_crowd(mut commands: Commands, mut banks: ResMut<Assets<BankAsset>>) -> Result {
    // A game would load its bank with the asset server. This one is baked on the spot, so that the example needs no file.
    let bank = Bank::from_bytes(throng_sandbox::army::bake()?.bytes())?;
    commands.spawn(CrowdBank(banks.add(bank)));
    Ok(())
}

/// The crowd's entity gets its `Crowd` once the bank is there. From then on, names can be looked up.
fn muster(add: On<Add, Crowd>, crowds: Query<&Crowd>, battle: Res<Battle>, mut commands: Commands) -> Result {
    let bank = crowds.get(add.entity)?.bank();
    let mut units = Vec::new();
    for (name, range, health) in [("spearman", 2.4, 7), ("swordsman", 1.7, 8), ("archer", 26.0, 4), ("rider", 2.8, 12)]
    {
        let unit = bank.unit_info(bank.unit(&format!("units/{name}"))?)?;
        let (state, attack) = unit.attacks().next().ok_or("the unit has no attack")?;
        units.push((unit.id(), health, Kind { state, attack, range, speed: unit.run_speed() }));
    }
    let files = (battle.soldiers as f32 * 2.0).sqrt().ceil() as usize;
    let ranks = battle.soldiers.div_ceil(2 * files);
    for number in 0..battle.soldiers {
        let (team, file, rank) = (number % 2, number / 2 % files, number / 2 / files);
        let (unit, health, kind) = units[if file % 16 >= 14 && (file + rank) % 2 == 0 { 3 } else { rank * 3 / ranks }];
        let side = [1.0, -1.0][team];
        let place = Vec3::new(file as f32 - files as f32 / 2.0, 0.0, side * (rank as f32 + 9.0)) * SPACING;
        let (destination, target, doing) = (None, None, Doing::Idle);
        commands.spawn((
            Actor::new(add.entity, unit).seed(number as u64),
            Soldier { team, destination, fights_on_the_way: false, target, number: number as u32, health, kind, doing },
            facing(place, Vec3::Z * -side),
            Interpolated::default(),
            TeamColor::new(TEAM_COLOURS[team]),
        ));
    }
    Ok(())
}

/// The art faces +Z, as glTF's does, while Bevy's `looking_to` turns -Z.
fn facing(place: Vec3, way: Vec3) -> Transform {
    Transform::from_translation(place).looking_to(-way, Vec3::Y)
}

fn survey(mut soldiers: Query<(Entity, &Soldier, &Transform, &mut Stand)>, mut field: ResMut<Field>) {
    soldiers.iter_mut().for_each(|(.., at, mut stand)| stand.0 = at.translation.xz());
    let sight = |(entity, own, _, stand): (_, &Soldier, _, &Stand)| Sighting { entity, team: own.team, place: stand.0 };
    field.survey(soldiers.iter().map(sight));
}

/// Each soldier decides and moves by himself, so all of them are dealt with in parallel.
fn act(
    mut soldiers: Query<(Entity, &mut Soldier, &mut Transform)>,
    others: Query<&Stand, With<Soldier>>,
    (field, time): (Res<Field>, Res<Time>),
    orders: Orders,
    mut turn: Local<u32>,
) {
    *turn += 1;
    let turn = *turn;
    soldiers.par_iter_mut().for_each(|(entity, mut soldier, mut transform)| {
        let place = transform.translation.xz();
        if soldier.team == 1 && turn == (RED_WAITS / time.delta_secs()) as u32 {
            (soldier.destination, soldier.fights_on_the_way) = (Some(Vec2::new(place.x * 0.8, place.y + 400.0)), true);
        }
        soldier.look_around(place, &field, turn);
        let enemy = soldier.target.and_then(|target| others.get(target).ok()).map(|enemy| enemy.0);
        soldier.target = enemy.and(soldier.target);
        soldier.destination = soldier.destination.filter(|goal| goal.distance(place) > 0.6);

        let way = enemy.or(soldier.destination).map(|goal| goal - place);
        // The slack keeps him from breaking off an attack whenever his enemy shifts a little.
        let range = soldier.kind.range + if soldier.doing == Doing::Attacking { 0.5 } else { 0.0 };
        let doing = match way {
            Some(way) if enemy.is_some() && way.length() <= range => Doing::Attacking,
            Some(_) => Doing::Marching,
            None => Doing::Idle,
        };
        if let Some(way) = way.and_then(Vec2::try_normalize) {
            let pace = if doing == Doing::Marching { way * soldier.kind.speed } else { Vec2::ZERO };
            let step = (pace + field.push(place) * 5.0).clamp_length_max(soldier.kind.speed) * time.delta_secs();
            let goal = facing(transform.translation + step.extend(0.0).xzy(), way.extend(0.0).xzy());
            *transform = goal.with_rotation(transform.rotation.rotate_towards(goal.rotation, 0.9));
        }
        // The animation is told only of changes. An attack goes on by itself, and reports each hit.
        if std::mem::replace(&mut soldier.doing, doing) != doing {
            let given = orders.in_parallel(soldier.number.into(), |orders| match doing {
                Doing::Idle => orders.unit(entity).idle().map(drop),
                Doing::Marching => orders.unit(entity).walk(soldier.kind.speed).map(drop),
                Doing::Attacking => orders.unit(entity).attack(soldier.kind.state, soldier.kind.attack).map(drop),
            });
            given.unwrap_or_else(|error| error!("{error}"));
        }
    });
}

impl Soldier {
    /// Picks an enemy, in one turn out of five. One who is marching on a target takes any that he runs into instead.
    fn look_around(&mut self, place: Vec2, field: &Field, turn: u32) {
        if (turn + self.number).is_multiple_of(5) && (self.destination.is_none() || self.fights_on_the_way) {
            let nearest = |radius| field.nearest(1 - self.team, place, radius);
            self.target = match self.target {
                None => nearest(self.kind.range.max(SIGHT)),
                Some(_) if self.doing == Doing::Marching => nearest(3.0).or(self.target),
                Some(_) => self.target,
            };
        }
    }
}

/// A blow lands, or an arrow leaves the bow, on the very instant that the animation shows it.
fn strike(hit: On<ActorHit>, mut soldiers: Query<(&mut Soldier, &Actor, &Transform)>, mut commands: Commands) {
    let Some(target) = soldiers.get(hit.entity).ok().and_then(|(own, ..)| own.target) else { return };
    let Ok((mut victim, actor, at)) = soldiers.get_mut(target) else { return };
    let Some((model, launch)) = hit.projectile.zip(hit.launch) else {
        victim.health -= 1;
        return;
    };
    let (from, to) = (launch.translation, at.translation + Vec3::Y);
    let flight = Timer::from_seconds(0.2 + from.distance(to) / 25.0, TimerMode::Once);
    commands.spawn((
        Actor::new(actor.crowd(), model),
        launch,
        Interpolated::default(),
        Missile { from, to, target, flight },
    ));
}

fn fly_missiles(
    mut missiles: Query<(Entity, &mut Missile, &mut Transform)>,
    mut soldiers: Query<&mut Soldier>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut missile, mut transform) in &mut missiles {
        if missile.flight.is_finished() {
            _ = soldiers.get_mut(missile.target).map(|mut victim| victim.health -= 1);
            commands.entity(entity).despawn();
            continue;
        }
        let (progress, way) = (missile.flight.tick(time.delta()).fraction(), missile.to - missile.from);
        let rise = Vec3::Y * 0.6 * way.length();
        let place = missile.from + (way + rise * (1.0 - progress)) * progress;
        *transform = facing(place, way + rise * (1.0 - 2.0 * progress));
    }
}

fn bury(
    soldiers: Query<(Entity, &Soldier)>,
    mut corpses: Query<(Entity, &mut Corpse)>,
    time: Res<Time>,
    (mut commands, mut orders): (Commands, Orders),
) -> Result {
    for (entity, soldier) in soldiers.iter().filter(|(_, soldier)| soldier.health <= 0) {
        orders.unit(entity).die()?;
        let corpse = Corpse(Timer::from_seconds(30.0, TimerMode::Once));
        commands.entity(entity).remove::<Soldier>().insert((corpse, TeamColor::new(TEAM_COLOURS[soldier.team])));
    }
    for (entity, mut corpse) in &mut corpses {
        if corpse.0.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
    Ok(())
}
