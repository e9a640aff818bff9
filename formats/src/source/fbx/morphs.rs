//! Reads blend shapes as morph targets.
//!
//! A blend channel has one weight, and as a rule one shape. It may also have in-between shapes, each of which is whole
//! at some weight of the channel. Every shape is a morph target of its own.

use super::{Context, Read, name_of, vector};
use crate::source::scene::{Mender, MorphDelta, MorphTarget, make_unique};
use glam::DVec3;

/// One shape of a blend channel.
pub struct Shape<'a> {
    pub name: String,
    pub channel: &'a ufbx::BlendChannel,
    /// Into the channel's `keyframes`, which are in order of the weight at which each is whole.
    pub place: usize,
}

/// What a shape adds to one of the file's vertices: its index, and the changes to its position and its corners' normals.
pub type Offset = (usize, DVec3, DVec3);

/// The shapes of a mesh, with unique names.
pub fn shapes<'a>(context: &mut Context, mesh: &'a ufbx::Mesh, part: &str) -> Read<Vec<Shape<'a>>> {
    let mut shapes = Vec::new();
    for deformer in &mesh.blend_deformers {
        context.spend(1 + deformer.channels.count, part)?;
        for channel in &deformer.channels {
            let name = channel_name(deformer, channel);
            let count = channel.keyframes.count;
            context.spend(count * (8 + name.len() / 8), part)?;
            // An animation that is exported by itself may have channels without their shapes.
            shapes.extend((0..count.max(1)).map(|place| {
                let in_between = channel.keyframes.get(place).filter(|_| place + 1 < count);
                let percent = in_between.map(|key| format!("@{}", (key.target_weight * 100.0) as f32));
                Shape { name: name.clone() + &percent.unwrap_or_default(), channel, place }
            }));
        }
    }
    let mut names: Vec<String> = shapes.iter().map(|shape| shape.name.clone()).collect();
    make_unique(&mut names, |place| place);
    Ok(shapes.into_iter().zip(names).map(|(shape, name)| Shape { name, ..shape }).collect())
}

/// Maya writes the deformer's name before the channel's own, as in `blendShape1.smile`.
fn channel_name(deformer: &ufbx::BlendDeformer, channel: &ufbx::BlendChannel) -> String {
    let name = name_of(&channel.element, channel.element.typed_id as usize);
    let is_the_shapes = channel.target_shape.as_ref().is_some_and(|shape| *shape.element.name == *name);
    let own = name.strip_prefix(&*deformer.element.name).and_then(|rest| rest.strip_prefix('.'));
    own.filter(|own| !own.is_empty() && !is_the_shapes).unwrap_or(&name).to_owned()
}

impl Shape<'_> {
    /// Its weight when its channel's is `weight`, where 1 is 100%. The channel's weight lies between two neighbouring
    /// shapes, or the base shape at 0, and those two share it. Past the outermost, the last pair goes on.
    pub fn weight_at(&self, weight: f64) -> f64 {
        let keys = &*self.channel.keyframes;
        if keys.is_empty() {
            return weight;
        }
        // The stops are the keys, with the base shape put in its place among them.
        let base = keys.partition_point(|key| key.target_weight < 0.0);
        let stop = |at: usize| if at == base { 0.0 } else { keys[at - usize::from(at > base)].target_weight };
        let passed = keys.partition_point(|key| key.target_weight <= weight) + usize::from(weight >= 0.0);
        let above = passed.clamp(1, keys.len());
        let gap = stop(above) - stop(above - 1);
        let share = if gap > 0.0 { (weight - stop(above - 1)) / gap } else { 0.0 };
        match self.place + usize::from(self.place >= base) {
            own if own == above => share,
            own if own == above - 1 && gap > 0.0 => 1.0 - share,
            _ => 0.0,
        }
    }

    /// Its weight as the file shows it.
    pub fn default_weight(&self) -> f64 {
        self.weight_at(self.channel.weight)
    }

    /// What it does to a mesh of `vertices` vertices. Those that it leaves alone are not listed.
    pub fn offsets(
        &self,
        context: &mut Context,
        vertices: usize,
        mender: &mut Mender,
        part: &str,
    ) -> Read<Vec<Offset>> {
        let Some(key) = self.channel.keyframes.get(self.place) else { return Ok(Vec::new()) };
        let part = format!("{part}, blend shape `{:.100}`", self.name);
        context.spend(key.shape.num_offsets / 4, &part)?;
        context.check_numbers([self.default_weight()], &part)?;
        let mut offsets = Vec::new();
        for (at, &vertex) in key.shape.offset_vertices.iter().enumerate() {
            // Blender writes a shape key's vertex group as a weight for each offset.
            let share = key.shape.offset_weights.get(at).copied().unwrap_or(1.0);
            let read = |list: &[ufbx::Vec3]| list.get(at).map_or(DVec3::ZERO, |&offset| vector(offset) * share);
            let position = read(&key.shape.position_offsets);
            let normal = DVec3::from(read(&key.shape.normal_offsets).to_array().map(|number| mender.finite(number)));
            context.check_numbers(position.to_array(), &part)?;
            if (vertex as usize) < vertices && (position, normal) != (DVec3::ZERO, DVec3::ZERO) {
                offsets.push((vertex as usize, position, normal));
            }
        }
        Ok(offsets)
    }

    /// `copies` has, for each of the file's vertices, the mesh's vertices that were made from it, each with what its
    /// normal was multiplied by to bring it to unit length.
    pub fn target(
        &self,
        context: &mut Context,
        offsets: &[Offset],
        copies: &[Vec<(u32, f64)>],
        part: &str,
    ) -> Read<MorphTarget> {
        context.spend(offsets.iter().map(|&(vertex, ..)| copies[vertex].len()).sum::<usize>() / 4, part)?;
        let deltas = offsets.iter().flat_map(|&(vertex, position, normal)| {
            copies[vertex].iter().map(move |&(copy, scale)| (copy, position, normal * scale))
        });
        let mut deltas = Vec::from_iter(deltas);
        deltas.sort_by_key(|&(vertex, ..)| vertex);
        // A shape may list a vertex twice.
        let summed = deltas.chunk_by(|a, b| a.0 == b.0).map(|same| MorphDelta {
            vertex: same[0].0,
            position: same.iter().map(|delta| delta.1).sum::<DVec3>().as_vec3().into(),
            normal: same.iter().map(|delta| delta.2).sum::<DVec3>().as_vec3().into(),
        });
        Ok(MorphTarget { name: self.name.clone(), default_weight: self.default_weight(), deltas: summed.collect() })
    }
}
