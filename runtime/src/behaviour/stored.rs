//! Soldiers as bytes, in the format of a crowd's snapshot.

use super::nodes::{NAMES, Nodes};
use super::route::Route;
use super::soldiers::Record;
use super::{Alertness, Hand, Label, MeleeState, Movement, Pose, ScriptState, Soldiers, Variables, Wound};
use crate::core::snapshot::{Archive, Need, Table};
use crate::drivers::tree::NodeId;
use crate::{ActorId, Bank, Crowd, Replacements, Result, Time, TreeId};
use throng_formats::bank::NONE;

impl Soldiers {
    /// Their state, to save beside that crowd's [snapshot](Crowd::snapshot). Effects that have not been drained are left
    /// out, and so are scripts.
    pub fn snapshot(&self, crowd: &Crowd) -> Vec<u8> {
        let mut archive = Archive::writing(crowd.bank());
        // Only reading can fail.
        self.transfer(&mut archive, crowd).and_then(|_| archive.finish()).unwrap_or_default()
    }

    /// The soldiers that a snapshot was taken of, for the crowd that was restored with them, or that has since
    /// [moved](Crowd::move_to) to another bank.
    ///
    /// # Errors
    /// As for [`Crowd::restore`]; or if the crowd is not theirs.
    pub fn restore(crowd: &Crowd, snapshot: &[u8]) -> Result<Self> {
        Self::restore_with(crowd, snapshot, &Replacements::new())
    }

    /// The same for a crowd that was [restored with replacements](Crowd::restore_with).
    ///
    /// # Errors
    /// As for [`restore`](Self::restore).
    pub fn restore_with(crowd: &Crowd, snapshot: &[u8], replacements: &Replacements) -> Result<Self> {
        let (none, mut archive) = (Self::new(), Archive::reading(crowd.bank(), snapshot, replacements)?);
        let soldiers = none.transfer(&mut archive, crowd)?;
        archive.finish().map(|_| soldiers)
    }

    /// Gives a copy, or what was read. The archive borrows the labels that it writes, so nothing is read in place.
    fn transfer<'a>(&'a self, a: &mut Archive<'a>, crowd: &'a Crowd) -> Result<Self> {
        let (bank, mut copy) = (crowd.bank(), Self::new());
        a.group("soldiers", |a| a.bank(bank))?;
        copy.heard = time(a, "heard", self.heard)?;
        a.repeat("trees", self.nodes.len(), usize::MAX, |a, place| {
            transfer_roles(a, bank, self.nodes.get(place)).map(|nodes| copy.nodes.extend(nodes))
        })?;
        let records: Vec<&Record> = self.records.iter().flatten().collect();
        a.repeat("records", records.len(), usize::MAX, |a, place| {
            let own = transfer_record(a, crowd, records.get(place).copied().unwrap_or(&BLANK))?;
            let index = own.actor.index();
            a.ensure((copy.records.len()..crowd.places()).contains(&index), "the crowd has no such actor")?;
            copy.records.resize(index, None);
            copy.records.push(Some(own));
            Ok(())
        })?;
        Ok(copy)
    }
}

static BLANK: Record = Record::new(ActorId::ANY, 0, Time::ZERO);

fn time(a: &mut Archive, key: &'static str, mut time: Time) -> Result<Time> {
    a.integer(key, &mut time.0, 0..=Time::MAX.0).map(|()| time)
}

fn label<'a>(a: &mut Archive<'a>, key: &'static str, label: &'a Label) -> Result<Label> {
    Ok(Label::new(a.text(key, Some(label.as_str()))?.unwrap_or_default()))
}

fn actor(a: &mut Archive, key: &'static str, actor: Option<ActorId>) -> Result<Option<ActorId>> {
    let mut bits = actor.map_or(0, ActorId::to_bits);
    a.integer(key, &mut bits, 0..=u64::MAX).map(|()| ActorId::from_bits(bits))
}

/// Stores one of the values of a type such as [`Pose`], by its word.
macro_rules! word {
    ($a:expr, $key:literal, $type:ty, $value:expr) => {{
        let (mut value, words) = ($value, Vec::from_iter(<$type>::ALL.iter().map(|&own| (own.as_str(), own))));
        $a.choice($key, &mut value, &words).map(|()| value)
    }};
}

fn transfer_tree(a: &mut Archive, bank: &Bank, tree: Option<TreeId>, need: Need) -> Result<Option<TreeId>> {
    let mut index = tree.map_or(NONE, |tree| tree.index);
    a.refer("tree", Table::TREE, &mut index, need)?;
    Ok((index != NONE).then(|| TreeId::new(bank.tag(), index)))
}

/// Gives none for a tree that has gone, which no actor of the restored crowd can be using.
fn transfer_roles<'a>(a: &mut Archive<'a>, bank: &'a Bank, nodes: Option<&Nodes>) -> Result<Option<Nodes>> {
    let Some(tree) = transfer_tree(a, bank, nodes.map(|nodes| nodes.tree), Need::Never)? else {
        return a.skip_rest().map(|()| None);
    };
    let (tree, mut renamed) = (bank.tree_info(tree)?, nodes.map_or(Vec::new(), |nodes| nodes.renamed(bank)));
    a.list("renamed", &mut renamed, (NAMES.len(), ("", "")), |a, (role, name)| {
        *role = a.text("role", Some(role))?.unwrap_or_default();
        let stored = a.text("node", Some(name))?.unwrap_or_default();
        *name = a.present_name(stored, |name| tree.node(name).is_ok());
        Ok(())
    })?;
    Nodes::resolve(tree, &renamed).map(Some)
}

fn transfer_record<'a>(a: &mut Archive<'a>, crowd: &'a Crowd, own: &'a Record) -> Result<Record> {
    let id = actor(a, "actor", Some(own.actor))?;
    a.ensure(id.is_some(), "the actor has no id")?;
    let mut copy = Record { actor: id.unwrap_or(own.actor), turret: actor(a, "turret", own.turret)?, ..*own };
    a.integer("seed", &mut copy.seed, 0..=u64::MAX)?;
    a.integer("kills", &mut copy.kills, 0..=u64::MAX >> 1)?;
    copy.variables = transfer_variables(a, &own.variables)?;
    let ScriptState { label: state, reason, previous } = &own.tracked;
    copy.tracked = ScriptState {
        label: label(a, "label", state)?,
        reason: label(a, "reason", reason)?,
        previous: label(a, "previous", previous)?,
    };
    copy.behaviour = a.text("behaviour", own.behaviour.as_ref().map(Label::as_str))?.map(Label::new);
    if a.has("has_route", own.route.is_some())? {
        let route =
            a.group("route", |a| a.attempt(|a| transfer_route(a, crowd.bank(), own.route.unwrap_or(Route::BLANK))))?;
        // The way of a soldier who has gone needs nothing of the bank.
        copy.route = if crowd.contains(copy.actor) { Some(route?) } else { route.ok() };
    }
    Ok(copy)
}

fn transfer_variables<'a>(a: &mut Archive<'a>, own: &'a Variables) -> Result<Variables> {
    let desires = a.has("has_desired_pose", own.desired_pose.is_some())?;
    // The game sets these freely, so they go as their bits.
    let mut wounds = [own.wounded_bias, own.wounded_amount].map(f32::to_bits);
    a.integer("wounded_bias_bits", &mut wounds[0], 0..=u32::MAX)?;
    a.integer("wounded_amount_bits", &mut wounds[1], 0..=u32::MAX)?;
    Ok(Variables {
        desired_pose: Some(word!(a, "desired_pose", Pose, own.desired_pose.unwrap_or(own.pose))?).filter(|_| desires),
        pose: word!(a, "pose", Pose, own.pose)?,
        movement: word!(a, "movement", Movement, own.movement)?,
        alertness: word!(a, "alertness", Alertness, own.alertness)?,
        gun_hand: word!(a, "gun_hand", Hand, own.gun_hand)?,
        idle_set: label(a, "idle_set", &own.idle_set)?,
        special: label(a, "special", &own.special)?,
        script: label(a, "script", &own.script)?,
        melee_state: word!(a, "melee_state", MeleeState, own.melee_state)?,
        needs_to_rechamber: a.has("needs_to_rechamber", own.needs_to_rechamber)?,
        combat_end_time: time(a, "combat_end_time", own.combat_end_time)?,
        wounded_bias: f32::from_bits(wounds[0]),
        wounded_amount: f32::from_bits(wounds[1]),
        wounded_time: time(a, "wounded_time", own.wounded_time)?,
        last_wound: word!(a, "last_wound", Wound, own.last_wound)?,
        has_enemy: a.has("has_enemy", own.has_enemy)?,
        has_helmet: a.has("has_helmet", own.has_helmet)?,
        ground: label(a, "ground", &own.ground)?,
    })
}

fn transfer_route<'a>(a: &mut Archive<'a>, bank: &'a Bank, own: Route) -> Result<Route> {
    let mut state = |key, (pose, movement): (Pose, Movement)| {
        a.group(key, |a| {
            let pose = word!(a, "pose", Pose, pose)?;
            a.ensure(matches!(pose, Pose::Stand | Pose::Crouch | Pose::Prone), "no way leads to the pose")?;
            Ok((pose, word!(a, "movement", Movement, movement)?))
        })
    };
    Ok(Route {
        target: state("destination", own.target)?,
        next: state("next", own.next)?,
        alertness: word!(a, "alertness", Alertness, own.alertness)?,
        is_rising: a.has("is_rising", own.is_rising)?,
        clip: transfer_node(a, bank, own.clip)?,
        since: time(a, "since", own.since)?,
        halfway: time(a, "halfway", own.halfway)?,
        end: time(a, "end", own.end)?,
    })
}

fn transfer_node<'a>(a: &mut Archive<'a>, bank: &'a Bank, node: Option<NodeId>) -> Result<Option<NodeId>> {
    let info = node.and_then(|node| bank.node_info(node).ok());
    let tree = transfer_tree(a, bank, info.map(|info| info.tree().id()), Need::IfThere)?;
    let name = a.text("node", info.map(|info| info.name()))?.unwrap_or_default();
    let tree = tree.map(|tree| bank.tree_info(tree)).transpose()?;
    tree.map(|tree| tree.node(a.present_name(name, |name| tree.node(name).is_ok()))).transpose()
}
