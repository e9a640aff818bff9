//! What the game changes of a body at run time: props that it adds, and meshes that it hides.

use super::Bodies;
use crate::Transform;
use crate::core::model::{Model, NO_MODEL, Shown, mark_if_worn};
use crate::core::seat::Seat;
use crate::span::Offset;
use bytemuck::{Pod, Zeroable};
use throng_formats::bank::{MAX_MODELS, NONE, Tables};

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

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum BodyCommand {
    AddProp(AddedProp),
    /// Removes those that are the same thing on the same socket, whatever their offsets.
    RemoveProp(AddedProp),
    /// With the mesh.
    Hide(u32),
    Show(u32),
}

impl Bodies {
    /// Tells whether that changed the body, whose models must then be resolved again. `models` are those that it shows.
    pub fn carry_out(&mut self, t: &Tables, index: u32, models: &[Model], command: &BodyCommand) -> bool {
        let (body, props, meshes) = (&mut self.bodies[index], &mut self.edited_props, &mut self.edited_meshes);
        self.props.get(body.props).clone_into(props);
        self.indices.get(body.hidden_meshes).clone_into(meshes);
        let is_alike = |own: &AddedProp, other: &AddedProp| {
            (own.definition, own.mesh, own.seat.name) == (other.definition, other.mesh, other.seat.name)
                && own.seat.model.is_same_model(&other.seat.model, t, models)
        };
        let has = |prop: &AddedProp| props.iter().any(|own| is_alike(own, prop) && own.seat.offset == prop.seat.offset);
        match *command {
            BodyCommand::AddProp(prop) if !has(&prop) => props.push(prop),
            BodyCommand::RemoveProp(prop) => props.retain(|own| !is_alike(own, &prop)),
            BodyCommand::Hide(mesh) if !meshes.contains(&mesh) => meshes.push(mesh),
            BodyCommand::Show(mesh) => meshes.retain(|&own| own != mesh),
            BodyCommand::AddProp(_) | BodyCommand::Hide(_) => {}
        }
        let has_changed = (props.len(), meshes.len()) != (body.props.len(), body.hidden_meshes.len());
        self.props.set(&mut body.props, &props[props.len().saturating_sub(MAX_PROPS)..]);
        self.indices.set(&mut body.hidden_meshes, &meshes[meshes.len().saturating_sub(MAX_HIDDEN)..]);
        has_changed
    }

    /// Adds the game's props to the resolved models, and hides its meshes. A prop whose socket is not there at present
    /// is left out.
    #[inline(never)]
    pub(super) fn apply_changes(&mut self, t: &Tables, index: u32) {
        let Self { bodies, props, indices, resolver, models, offsets, .. } = self;
        let body = &bodies[index];
        for prop in props.get(body.props) {
            let Some((parent, mount)) = prop.seat.find(t, models).filter(|_| models.len() < MAX_MODELS) else {
                continue;
            };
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
                resolver.add(t, body.dice, model, 1, models);
            }
            if has_offset && models.len() > first {
                offsets.push(Offset { model: first as u64, transform: prop.seat.offset });
            }
            move_under_parent(models, offsets, parent, first);
        }
        let hidden = indices.get(body.hidden_meshes);
        for place in 0..models.len() {
            let has_props = models.get(place + 1).is_some_and(|next| usize::from(next.parent) == place);
            let model = &mut models[place];
            if hidden.contains(&model.mesh) {
                model.flags |= Model::HIDDEN;
                if place > 0 && !has_props && model.shown == Shown::ALWAYS {
                    model.shown = Shown::NEVER;
                }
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
