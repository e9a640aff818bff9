//! What the game changes of a body at run time: props that it adds, and meshes that it hides.

use super::Bodies;
use super::resolve::Last;
use crate::Transform;
use crate::core::model::{Model, NO_MODEL, Shown, mark_if_worn};
use crate::core::seat::{Mount, Seat};
use crate::span::Offset;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{MAX_MODELS, NO_PARENT, NONE, Tables};

/// The most props that the game can add to one actor, and meshes that it can hide. One more undoes the earliest.
pub(super) const MAX_PROPS: usize = 64;
pub(super) const MAX_HIDDEN: usize = MAX_MODELS;

/// A prop that the game has added.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct AddedProp {
    /// Its actor file, or else its mesh. The other is `NONE`.
    pub definition: u32,
    pub mesh: u32,
    pub seat: Seat,
}

/// What the game can hide, by its index in the bank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Hidden {
    Mesh(u32),
    /// An actor file, with all that sits on it.
    Model(u32),
}

impl Hidden {
    /// A bank has fewer meshes than this.
    const MODEL: u32 = 1 << 31;

    /// As a body keeps it.
    pub(super) fn to_word(self) -> u32 {
        match self {
            Self::Mesh(mesh) => mesh,
            Self::Model(model) => model | Self::MODEL,
        }
    }

    pub(super) fn from_word(word: u32) -> Self {
        if word & Self::MODEL == 0 { Self::Mesh(word) } else { Self::Model(word & !Self::MODEL) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BodyCommand {
    AddProp(AddedProp),
    /// Removes those that are the same thing on the same socket, whatever their offsets.
    RemoveProp(AddedProp),
    Hide(Hidden),
    Show(Hidden),
}

impl Bodies {
    /// Tells whether that changed the body, whose models must then be resolved again. `models` are those that it shows.
    pub fn carry_out(&mut self, t: &Tables, index: u32, models: &[Model], command: &BodyCommand) -> bool {
        let (body, props, hidden) = (&mut self.bodies[index], &mut self.edited_props, &mut self.edited_indices);
        self.props.get(body.props).clone_into(props);
        self.indices.get(body.hidden).clone_into(hidden);
        let is_alike = |own: &AddedProp, other: &AddedProp| {
            (own.definition, own.mesh, own.seat.name) == (other.definition, other.mesh, other.seat.name)
                && own.seat.model.is_same_model(&other.seat.model, t, models)
        };
        let has = |prop: &AddedProp| props.iter().any(|own| is_alike(own, prop) && own.seat.offset == prop.seat.offset);
        match *command {
            BodyCommand::AddProp(prop) if !has(&prop) => props.push(prop),
            BodyCommand::RemoveProp(prop) => props.retain(|own| !is_alike(own, &prop)),
            BodyCommand::Hide(part) if !hidden.contains(&part.to_word()) => hidden.push(part.to_word()),
            BodyCommand::Show(part) => hidden.retain(|&own| own != part.to_word()),
            BodyCommand::AddProp(_) | BodyCommand::Hide(_) => {}
        }
        let has_changed = (props.len(), hidden.len()) != (body.props.len(), body.hidden.len());
        self.props.set(&mut body.props, &props[props.len().saturating_sub(MAX_PROPS)..]);
        self.indices.set(&mut body.hidden, &hidden[hidden.len().saturating_sub(MAX_HIDDEN)..]);
        has_changed
    }

    /// Adds the game's props to the resolved models, and hides what it has hidden. A prop whose socket is not there at present
    /// is left out.
    #[inline(never)]
    pub(super) fn apply_changes(&mut self, t: &Tables, index: u32) {
        let Self { bodies, props, indices, resolver, models, offsets, .. } = self;
        let body = &bodies[index];
        for prop in props.get(body.props) {
            let Some((parent, mount)) = prop.seat.find(t, models).filter(|_| models.len() < MAX_MODELS) else {
                continue;
            };
            let mount = mount_of_mesh(t, prop.mesh, &models[parent], mount);
            let (first, has_offset) = (models.len(), prop.seat.offset != Transform::IDENTITY);
            let model = Model {
                definition: prop.definition,
                prop: Model::ADDED + prop.seat.name.wrapping_add(1),
                parent: parent as u16,
                point: mount.point,
                joint: mount.joint,
                pose: first as u16,
                flags: if has_offset { Model::OFFSET } else { 0 },
                ..Model::of_mesh(t, prop.mesh)
            };
            if prop.definition == NONE {
                models.push(model);
                mark_if_worn(t, models);
            } else {
                resolver.add(t, body.dice, model, 1, &mut Last::default(), models);
            }
            if has_offset && models.len() > first {
                offsets.push(Offset { model: first as u64, transform: prop.seat.offset });
            }
            move_under_parent(models, offsets, parent, first);
        }
        hide(models, indices.get(body.hidden));
    }
}

/// Where a mesh sits that the game has put on a mount of `parent`. One of that rig's own rigid meshes, on the bone that it
/// hangs from or at the origin, sits as it does in its file.
fn mount_of_mesh(t: &Tables, mesh: u32, parent: &Model, asked: Mount) -> Mount {
    let is_own = t.rigs.get(parent.rig(t) as usize).is_some_and(|rig| rig.meshes.of(t.indices).contains(&mesh));
    let point = t.meshes.get(mesh as usize).filter(|_| is_own).map_or(NONE, |mesh| mesh.mount);
    let own = t.points.get(point as usize).map(|record| Mount { joint: record.joint as u16, point });
    own.filter(|own| own.joint == asked.joint || (asked.joint, asked.point) == (NO_PARENT, NONE)).unwrap_or(asked)
}

/// Marks the models that the words of some [`Hidden`] things keep from being drawn.
fn hide(models: &mut [Model], hidden: &[u32]) {
    // In depth-first order, the descendants of a model that is hidden as a whole follow it, and their parents are at or after it.
    let mut whole = None;
    for place in 0..models.len() {
        let has_props = models.get(place + 1).is_some_and(|next| usize::from(next.parent) == place);
        let model = &mut models[place];
        let is_file_hidden = model.definition != NONE && hidden.contains(&Hidden::Model(model.definition).to_word());
        whole = whole.filter(|&first| model.parent >= first).or(is_file_hidden.then_some(place as u16));
        // A mesh that the game has added is shown all the same, so that a sword can be moved from the hand to the back.
        let is_added_mesh = model.definition == NONE && model.prop != NONE;
        if whole.is_some() || !is_added_mesh && hidden.contains(&Hidden::Mesh(model.mesh).to_word()) {
            model.flags |= Model::HIDDEN;
            if place > 0 && (whole.is_some() || !has_props) && model.shown == Shown::ALWAYS {
                model.shown = Shown::NEVER;
            }
        }
    }
}

/// Moves the models from `first` on, which hang from `parent`, to follow its other descendants. That restores the
/// depth-first order.
fn move_under_parent(models: &mut [Model], offsets: &mut [Offset], parent: usize, first: usize) {
    let descendants = models[parent + 1..first].iter().take_while(|model| usize::from(model.parent) >= parent).count();
    let (target, count) = (parent + 1 + descendants, models.len() - first);
    let moved = |place: usize| match place {
        _ if place < target => place,
        _ if place < first => place + count,
        _ => place - first + target,
    };
    models[target..].rotate_right(count);
    for model in models.iter_mut().filter(|model| model.parent != NO_MODEL) {
        (model.parent, model.pose) = (moved(model.parent.into()) as u16, moved(model.pose.into()) as u16);
    }
    offsets.iter_mut().for_each(|offset| offset.model = moved(offset.model as usize) as u64);
}
