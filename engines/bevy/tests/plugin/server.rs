//! An app with no renderer, whose time the test sets.

use bevy::ecs::system::RunSystemOnce;
use bevy::prelude::*;
use bevy::time::TimeUpdateStrategy;
use bevy_throng::prelude::*;
use bevy_throng::throng::{ActorId, Bank};
use std::sync::LazyLock;
use std::time::Duration;

pub const TURN: Duration = ms(100);

pub static ARMY: LazyLock<Bank> =
    LazyLock::new(|| Bank::from_bytes(throng_sandbox::army::bake().unwrap().bytes()).unwrap());

/// Its time stands still until the test moves it.
pub fn app_with(assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, TransformPlugin, ThrongPlugin))
        .insert_resource(Time::<Fixed>::from_duration(TURN))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    app
}

pub fn app() -> App {
    app_with(AssetPlugin { watch_for_changes_override: Some(false), ..default() })
}

pub trait Game {
    /// Starts a crowd.
    fn crowd_of(&mut self, bank: &Bank) -> Entity;
    /// Plays one frame of this length.
    fn frame(&mut self, length: Duration);
    fn turns(&mut self, count: usize);
    /// Runs frames of no length until something that other threads do has happened.
    fn wait_for(&mut self, what: &str, has_happened: impl FnMut(&mut World) -> bool);
    fn order(&mut self, give: impl Fn(&mut Orders) -> Result + Send + Sync + 'static);
    fn crowd(&self, entity: Entity) -> &Crowd;
    fn id(&self, entity: Entity) -> ActorId;
    /// The name of the clip that an actor's first model plays most, and its phase.
    fn playing(&self, entity: Entity) -> (String, f64);
    /// Keeps every message of a kind from now on.
    fn record<M: Message + Clone>(&mut self);
    fn recorded<M: Message>(&self) -> &[M];
}

#[derive(Resource)]
struct Recorded<M>(Vec<M>);

impl Game for App {
    fn crowd_of(&mut self, bank: &Bank) -> Entity {
        let bank = self.world_mut().resource_mut::<Assets<BankAsset>>().add(bank.clone());
        let crowd = self.world_mut().spawn(CrowdBank(bank)).id();
        self.frame(Duration::ZERO);
        crowd
    }

    fn frame(&mut self, length: Duration) {
        self.insert_resource(TimeUpdateStrategy::ManualDuration(length));
        self.update();
    }

    fn turns(&mut self, count: usize) {
        (0..count).for_each(|_| self.frame(TURN));
    }

    fn wait_for(&mut self, what: &str, mut has_happened: impl FnMut(&mut World) -> bool) {
        let start = std::time::Instant::now();
        while !has_happened(self.world_mut()) {
            assert!(start.elapsed() < Duration::from_secs(120), "gave up waiting for {what}");
            self.frame(Duration::ZERO);
            std::thread::sleep(ms(5));
        }
    }

    fn order(&mut self, give: impl Fn(&mut Orders) -> Result + Send + Sync + 'static) {
        self.world_mut().run_system_once(move |mut orders: Orders| give(&mut orders).unwrap()).unwrap();
    }

    fn crowd(&self, entity: Entity) -> &Crowd {
        self.world().get(entity).unwrap()
    }

    fn id(&self, entity: Entity) -> ActorId {
        self.world().get::<Actor>(entity).unwrap().id().unwrap()
    }

    fn playing(&self, entity: Entity) -> (String, f64) {
        let crowd = self.crowd(self.world().get::<Actor>(entity).unwrap().crowd());
        let layers = crowd.span().layers(self.id(entity), crowd.now()).unwrap().filter(|layer| layer.model == 0);
        let layer = layers.max_by(|a, b| a.weight.total_cmp(&b.weight)).unwrap();
        (crowd.bank().clip_info(layer.clip).unwrap().name().into(), layer.phase)
    }

    fn record<M: Message + Clone>(&mut self) {
        let keep =
            |mut messages: MessageReader<M>, mut all: ResMut<Recorded<M>>| all.0.extend(messages.read().cloned());
        self.insert_resource(Recorded::<M>(Vec::new())).add_systems(Update, keep);
    }

    fn recorded<M: Message>(&self) -> &[M] {
        &self.world().resource::<Recorded<M>>().0
    }
}
