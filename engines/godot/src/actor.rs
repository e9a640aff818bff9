//! The node for one actor.

use crate::arguments::Options;
use crate::bank::ThrongBank;
use crate::convert::unless_freed;
use crate::crowd::ThrongCrowd;
use crate::refusal::{Answer, refuse, report};
use godot::classes::node::InternalMode;
use godot::classes::notify::Node3DNotification;
use godot::classes::{Engine, INode3D};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyHintInfo, PropertyInfo};

/// One actor of a ThrongCrowd as a node, for a hero.
///
/// The actor is spawned when the node enters the tree, stands where the node is, and is despawned when it leaves. It
/// shows in the editor too. For the commands that this node lacks, give `get_id()` to `get_active_crowd()`.
#[derive(GodotClass)]
#[class(tool, init, base = Node3D)]
pub struct ThrongActor {
    /// The crowd that it joins. Without one, it joins the nearest crowd above it in the tree.
    #[export]
    #[var(get, set)]
    crowd: Option<Gd<ThrongCrowd>>,
    /// If it finds no crowd, it makes one for itself with this bank. So a hero's scene also works alone.
    #[export]
    #[var(set)]
    bank: Option<Gd<ThrongBank>>,
    /// What to spawn, as for ThrongCrowd's `spawn`. Changing it, the seed or the variants spawns a new actor.
    #[export]
    #[var(set)]
    unit: GString,
    /// Draws the unit's variants and clips. With 0, it has its default ones.
    #[export]
    #[var(set)]
    seed: i64,
    /// The variants that it is to have in any case.
    #[export]
    #[var(set)]
    variants: PackedStringArray,
    /// The color of its team.
    #[export(color_no_alpha)]
    #[var(set)]
    #[init(val = Color::WHITE)]
    team_color: Color,

    /// The crowd that has its actor, and that actor's id.
    spawned: Option<(Gd<ThrongCrowd>, i64)>,
    own_crowd: Option<Gd<ThrongCrowd>>,
    /// The content hash of the bank in which it last tried to spawn. It tries again when that changes.
    tried_art: Option<u64>,
    base: Base<Node3D>,
}

impl ThrongActor {
    /// The crowd and the id of its actor, if it has one.
    pub fn actor(&self) -> Option<(Gd<ThrongCrowd>, i64)> {
        self.spawned.as_ref().filter(|(crowd, _)| crowd.is_instance_valid()).cloned()
    }

    fn shared_crowd(&self) -> Option<Gd<ThrongCrowd>> {
        let mut above = std::iter::successors(self.base().get_parent(), |node| node.get_parent());
        self.get_crowd().or_else(|| above.find_map(|node| node.try_cast().ok()))
    }

    fn find_crowd(&mut self) -> Option<Gd<ThrongCrowd>> {
        if let Some(crowd) = self.shared_crowd() {
            return Some(crowd);
        }
        if self.own_crowd.is_none() && self.bank.is_some() {
            let mut crowd = ThrongCrowd::new_alloc();
            crowd.set_as_top_level(true);
            self.base_mut().add_child_ex(&crowd).internal(InternalMode::BACK).done();
            self.own_crowd = Some(crowd);
        }
        self.own_crowd.as_mut()?.bind_mut().set_bank(self.bank.clone());
        self.own_crowd.clone()
    }

    /// Spawns its actor if it has none, unless that has been tried with the same art.
    fn spawn(&mut self) -> Answer {
        let Some(mut crowd) = self.find_crowd().filter(|_| !self.unit.is_empty()) else { return Ok(()) };
        let art = crowd.bind().art();
        if std::mem::replace(&mut self.tried_art, art) == art || art.is_none() {
            return Ok(());
        }
        if self.actor().is_some_and(|(mut crowd, id)| crowd.bind_mut().has_actor(id)) {
            return Ok(());
        }
        self.despawn();
        let id =
            crowd.bind_mut().spawn(self.unit.to_string(), Transform3D::IDENTITY, self.seed, self.variants.clone())?;
        self.spawned = Some((crowd.clone(), id));
        let mut crowd = crowd.bind_mut();
        crowd.set_node(id, Some(self.base().instance_id()));
        crowd.set_actor_color(id.to_variant(), self.team_color.to_variant())?;
        // The editor plays no turns by itself.
        if Engine::singleton().is_editor_hint() { crowd.play_turn(0.0) } else { Ok(()) }
    }

    fn despawn(&mut self) {
        if let Some((mut crowd, id)) = self.actor() {
            let mut crowd = crowd.bind_mut();
            crowd.set_node(id, None);
            // The game may have despawned or hidden it already.
            _ = crowd.set_actor_visible(id.to_variant(), false.to_variant());
            _ = crowd.despawn(id.to_variant());
        }
        self.spawned = None;
    }

    fn respawn(&mut self) {
        self.despawn();
        self.tried_art = None;
        if self.base().is_inside_tree() {
            report(self.spawn());
        }
    }

    /// As `actor`, but spawns it first if its crowd has got a bank since it last tried.
    fn spawned_actor(&mut self) -> Answer<Option<(Gd<ThrongCrowd>, i64)>> {
        if self.spawned.is_none() && self.base().is_inside_tree() {
            self.spawn()?;
        }
        Ok(self.actor())
    }

    fn command(&mut self, give: impl FnOnce(&mut ThrongCrowd, Variant) -> Answer) -> Answer {
        let Some((mut crowd, id)) = self.spawned_actor()? else {
            refuse!(
                "{} has no actor; it needs a `unit`, a crowd or a bank, and to be in the tree",
                self.base().get_name()
            );
        };
        give(&mut crowd.bind_mut(), id.to_variant())
    }
}

#[godot_api]
impl ThrongActor {
    /// As ThrongCrowd's `hit`, for this actor alone.
    #[signal]
    fn hit(name: StringName, time: f64);

    /// As ThrongCrowd's `loaded`, for this actor alone.
    #[signal]
    fn loaded(name: StringName, time: f64);

    /// As ThrongCrowd's `sound`, for this actor alone.
    #[signal]
    fn sound(name: StringName, time: f64);

    /// As ThrongCrowd's `note`, for this actor alone.
    #[signal]
    fn note(name: StringName, time: f64);

    /// As ThrongCrowd's `ended`, for this actor alone.
    #[signal]
    fn ended(name: StringName, time: f64);

    /// As ThrongCrowd's `state_entered`, for this actor alone.
    #[signal]
    fn state_entered(name: StringName, time: f64);

    #[func]
    fn get_crowd(&self) -> Option<Gd<ThrongCrowd>> {
        unless_freed(&self.crowd)
    }

    #[func]
    fn set_crowd(&mut self, crowd: Option<Gd<ThrongCrowd>>) {
        self.crowd = crowd;
        self.respawn();
    }

    #[func]
    fn set_bank(&mut self, bank: Option<Gd<ThrongBank>>) {
        self.bank = bank;
        self.base_mut().notify_property_list_changed();
        self.respawn();
    }

    #[func]
    fn set_unit(&mut self, unit: GString) {
        self.unit = unit;
        self.respawn();
    }

    #[func]
    fn set_seed(&mut self, seed: i64) {
        self.seed = seed;
        self.respawn();
    }

    #[func]
    fn set_variants(&mut self, variants: PackedStringArray) {
        self.variants = variants;
        self.respawn();
    }

    #[func]
    fn set_team_color(&mut self, color: Color) {
        self.team_color = color;
        if let Some((mut crowd, id)) = self.actor() {
            report(crowd.bind_mut().set_actor_color(id.to_variant(), color.to_variant()));
        }
    }

    /// Returns its actor's id, or 0 if it has none.
    #[func]
    fn get_id(&mut self) -> Answer<i64> {
        Ok(self.spawned_actor()?.map_or(0, |(_, id)| id))
    }

    /// Returns the crowd that its actor is in, or `null` if it has no actor.
    #[func]
    fn get_active_crowd(&mut self) -> Answer<Option<Gd<ThrongCrowd>>> {
        Ok(self.spawned_actor()?.map(|(crowd, _)| crowd))
    }

    /// As ThrongCrowd's `idle`.
    #[func]
    fn idle(&mut self) -> Answer {
        self.command(ThrongCrowd::idle)
    }

    /// As ThrongCrowd's `walk`.
    #[func]
    fn walk(&mut self, speed: f64) -> Answer {
        self.command(|crowd, id| crowd.walk(id, speed.to_variant()))
    }

    /// As ThrongCrowd's `attack`.
    #[func]
    fn attack(&mut self, name: String, repeat: f64, first_hit: f64) -> Answer {
        self.command(|crowd, id| crowd.attack(id, name, repeat.to_variant(), first_hit.to_variant()))
    }

    /// As ThrongCrowd's `die`.
    #[func]
    fn die(&mut self) -> Answer {
        self.command(ThrongCrowd::die)
    }

    /// As ThrongCrowd's `play_state`.
    #[func]
    fn play_state(&mut self, state: String, #[opt(default = &Options::default())] options: Options) -> Answer {
        self.command(|crowd, id| crowd.play_state(id, state, options))
    }

    /// As ThrongCrowd's `play_overlay`.
    #[func]
    fn play_overlay(&mut self, clip: String, #[opt(default = &Options::default())] options: Options) -> Answer {
        self.command(|crowd, id| crowd.play_overlay(id, clip, options))
    }
}

#[godot_api]
impl INode3D for ThrongActor {
    fn on_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::ENTER_TREE => {
                // A game spawns it in a physics step, so that the frame rate does not decide in which turn.
                let is_in_editor = Engine::singleton().is_editor_hint();
                self.base_mut().set_process_internal(is_in_editor);
                self.base_mut().set_physics_process_internal(!is_in_editor);
                self.respawn();
            }
            // The crowd may get its bank later, or a new one.
            Node3DNotification::INTERNAL_PROCESS | Node3DNotification::INTERNAL_PHYSICS_PROCESS => report(self.spawn()),
            Node3DNotification::EXIT_TREE => self.despawn(),
            _ => {}
        }
    }

    /// Has the inspector offer the bank's units.
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        if property.property_name != "unit" {
            return;
        }
        let Some(bank) = self.shared_crowd().map_or_else(|| self.bank.clone(), |crowd| crowd.bind().get_bank()) else {
            return;
        };
        if let Ok(bank) = bank.bind().bank() {
            let units = Vec::from_iter(bank.units().map(|unit| unit.name())).join(",");
            property.hint_info = PropertyHintInfo { hint: PropertyHint::ENUM_SUGGESTION, hint_string: (&units).into() };
        }
    }
}
