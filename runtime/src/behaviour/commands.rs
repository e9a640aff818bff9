//! The calls for one soldier.

use super::nodes::{Nodes, Role};
use super::soldiers::Record;
use super::{Effect, EffectKind, Hand, Label, Pose, ScriptState, Variables};
use crate::core::dice::roll;
use crate::drivers::tree::{AnimMode, NodeId, OrientMode, Set, TreeCommands};
use crate::{ActorId, Crowd, Result, Time, TreeId, ms};
use std::time::Duration;

/// The stream of dice for how long combat is remembered.
const MEMORY: u64 = 0x6265_6861_7669;
/// The bends, in degrees, at which a prone soldier's legs are fully down and fully up.
const BENDS: [f32; 2] = [-45.0, 45.0];

/// The calls for one soldier, from [`Soldiers::command`](super::Soldiers::command). They act at once.
///
/// One that returns a `Result` fails if he has no tree, or if his tree lacks a node that the call needs.
#[derive(Debug)]
pub struct SoldierCommands<'a> {
    pub(super) crowd: &'a mut Crowd,
    pub(super) own: &'a mut Record,
    pub(super) nodes: &'a mut Vec<Nodes>,
    pub(super) effects: &'a mut Vec<Effect>,
    /// That of his effects.
    pub(super) time: Time,
}

impl SoldierCommands<'_> {
    /// His state variables.
    pub fn variables(&mut self) -> &mut Variables {
        &mut self.own.variables
    }

    /// The calls for his tree.
    ///
    /// # Errors
    /// If he has been despawned.
    pub fn tree(&mut self) -> Result<TreeCommands<'_>> {
        self.crowd.tree(self.own.actor)
    }

    /// The whole crowd, for other actors such as his turret.
    pub fn crowd(&mut self) -> &mut Crowd {
        self.crowd
    }

    /// The behaviour that is picked, if any.
    pub fn behaviour(&self) -> Option<Label> {
        self.own.behaviour
    }

    /// [Kills](Self::kill) his behaviour and makes this one his, unless it is already. Tells whether anything changed.
    pub fn pick(&mut self, behaviour: impl Into<Label>) -> bool {
        let behaviour = Some(behaviour.into());
        let is_new = self.own.behaviour != behaviour;
        if is_new {
            self.kill();
            self.own.behaviour = behaviour;
        }
        is_new
    }

    /// `killanimscript`: ends his scripts and his way to a pose, releases his turret, and resets his anim mode, orient
    /// mode and tracked state. Weights and flags stay as they are.
    pub fn kill(&mut self) {
        if let Some(behaviour) = self.own.behaviour.take() {
            self.emit(EffectKind::Kill(behaviour));
        }
        (self.own.kills, self.own.route, self.own.tracked) = (self.own.kills + 1, None, ScriptState::default());
        self.leave_turret();
        // A soldier with no tree has no modes to reset.
        let reset =
            |mut tree: TreeCommands| tree.set_anim_mode(AnimMode::None)?.set_orient_mode(OrientMode::Default).map(drop);
        self.tree().and_then(reset).ok();
    }

    /// What every behaviour starts with. It puts the gun in his right hand, fades out all that his body plays, clears
    /// `special`, sets `script` and [updates his pose](Self::update_pose).
    ///
    /// If he has an enemy, or the name of this behaviour or the last starts with `combat` or `cover`, he remembers combat
    /// for 10 to 16 seconds more.
    ///
    /// # Errors
    /// As for every call.
    pub fn initialize(&mut self, behaviour: impl Into<Label>) -> Result<()> {
        let (behaviour, [body, shoot]) = (behaviour.into(), self.nodes([Role::Body, Role::Shoot])?);
        if self.next_pose(behaviour) == Pose::Prone {
            self.prone_nodes()?;
        }
        self.tree()?.clear(body, ms(300))?.set(Set::new(body).weight(0.2))?.set(Set::new(shoot).weight(0.0))?;
        self.put_gun(Hand::Right);
        let (now, Record { variables: own, seed, .. }) = (self.crowd.now(), &mut *self.own);
        let is_combat = |name: Label| ["combat", "cover"].iter().any(|kind| name.as_str().starts_with(kind));
        if own.has_enemy || is_combat(own.script) || is_combat(behaviour) {
            let memory = ms(10_000 + roll(*seed, MEMORY, now.as_micros(), 6001));
            own.combat_end_time = own.combat_end_time.max(now + memory);
        }
        (own.special, own.script) = (Label::NONE, behaviour);
        self.update_pose()
    }

    /// `update_anim_pose`: makes his desired pose his pose, and enters or leaves prone to suit, in half a second. With
    /// none desired, a soldier on his back is prone, unless `script` is `pain` or `death`.
    ///
    /// # Errors
    /// As for every call.
    pub fn update_pose(&mut self) -> Result<()> {
        let pose = self.next_pose(self.own.variables.script);
        match pose {
            Pose::Prone => self.enter_prone(ms(500))?,
            _ => self.tree()?.exit_prone(ms(500)).map(drop)?,
        }
        (self.own.variables.pose, self.own.variables.desired_pose) = (pose, None);
        Ok(())
    }

    fn next_pose(&self, script: Label) -> Pose {
        self.own.variables.desired_pose.unwrap_or(match self.own.variables.pose {
            Pose::Back if script != "pain" && script != "death" => Pose::Prone,
            pose => pose,
        })
    }

    /// Records where the behaviour is and why, for debugging.
    pub fn track_script_state(&mut self, label: impl Into<Label>, reason: impl Into<Label>) {
        self.own.tracked = ScriptState { label: label.into(), reason: reason.into(), previous: self.own.tracked.label };
    }

    /// What was last [tracked](Self::track_script_state).
    pub fn script_state(&self) -> ScriptState {
        self.own.tracked
    }

    /// Sets `gun_hand` and, if that changes it, asks the game to move the gun.
    pub fn put_gun(&mut self, hand: Hand) {
        if std::mem::replace(&mut self.own.variables.gun_hand, hand) != hand {
            self.emit(EffectKind::MoveGun(hand));
        }
    }

    /// [Acquires](TreeCommands::acquire_tree) a tree for a gun, in place of any gun that he had, until he leaves it or
    /// his behaviour is killed.
    ///
    /// # Errors
    /// If the gun cannot take the tree.
    pub fn man_turret(&mut self, gun: ActorId, tree: TreeId) -> Result<()> {
        self.crowd.tree(gun)?.acquire_tree(tree)?;
        let earlier = self.own.turret.replace(gun);
        self.release(earlier);
        Ok(())
    }

    /// Releases his gun's tree, if he has a gun, and stops weighting his aim grid.
    pub fn leave_turret(&mut self) {
        let gun = self.own.turret.take();
        self.release(gun);
        self.tree().and_then(|mut tree| tree.stop_turret().map(drop)).ok();
    }

    /// The game may have taken the gun or its tree away by now, which leaves nothing to release.
    fn release(&mut self, gun: Option<ActorId>) {
        gun.map(|gun| self.crowd.tree(gun)?.release_tree().map(drop));
    }

    /// Stops looking, and turns the knob to the clip of his eyes at rest, if his tree has one.
    ///
    /// # Errors
    /// As for every call.
    pub fn finish_look_at(&mut self, eyes_at_rest: Option<NodeId>) -> Result<()> {
        let mut tree = self.tree()?;
        eyes_at_rest.map(|eyes| tree.set(Set::new(eyes).knob()).map(drop)).transpose()?;
        tree.stop_look_at(None).map(drop)
    }

    pub(super) fn emit(&mut self, kind: EffectKind) {
        self.effects.push(Effect { time: self.time, actor: self.own.actor, kind });
    }

    /// Those of his present tree.
    pub(super) fn nodes<const N: usize>(&mut self, roles: [Role; N]) -> Result<[NodeId; N]> {
        let tree = self.crowd.tree_state(self.own.actor)?.tree();
        let place = self.nodes.iter().position(|known| known.tree == tree).unwrap_or(self.nodes.len());
        if place == self.nodes.len() {
            self.nodes.push(Nodes::resolve(self.crowd.bank().tree_info(tree)?, &[])?);
        }
        let mut nodes = [NodeId::from_bits(0); N];
        for (node, role) in nodes.iter_mut().zip(roles) {
            *node = self.nodes[place].get(role)?;
        }
        Ok(nodes)
    }

    pub(super) fn prone_nodes(&mut self) -> Result<[NodeId; 3]> {
        self.nodes([Role::LegsLowered, Role::LegsLevel, Role::LegsRaised])
    }

    pub(super) fn enter_prone(&mut self, time: Duration) -> Result<()> {
        let [down, straight, up] = self.prone_nodes()?;
        self.tree()?.set_prone_nodes(BENDS[0], BENDS[1], down, straight, up)?.enter_prone(time).map(drop)
    }
}
