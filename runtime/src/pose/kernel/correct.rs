//! Between the first stage and the second: corrections change local transforms, with a pose in each lane.
//!
//! Each computes the few model-space matrices that it needs, so the walk and the palettes know nothing of it. A lane
//! that has no weight keeps its bits.

use super::geometry::{Quaternion, Xyz, about, arc, axis_and_half_angle, conjugate};
use super::geometry::{decompose, determinant, normalise, within};
use super::lanes::{MAX_LANES, Vector};
use super::locals::Locals;
use super::matrix::{Affine, Transform, dot, local_matrix, product, quaternion_product, splat, squared_length};
use crate::pose::correction::{Kind, MAX_PARTS, Shape};
use std::f32::consts::FRAC_PI_2;
use throng_formats::bank::{BLOCK, CHANNELS, IDENTITY, Joint, NO_PARENT, RowValues};

/// One correction of one pose. Its first number is its weight, and all that follow are in model space:
///
/// - reach: the target.
/// - look-at: the target, the largest turn as a share of 180°, and the shares of the body, the head and the eyes.
/// - footing: the hips' offset, the largest tilt as a share of 180°, the lift height, and each foot's offset and normal.
/// - override: a rotation, a translation and a scale.
/// - ragdoll: a matrix for each part.
/// - aim: a rotation.
#[derive(Clone, Copy)]
pub(super) struct Correction {
    pub shape: u32,
    /// The place of its first number.
    pub numbers: u32,
}

/// Marks the parts that a correction changes, as in `Clip::posed`.
pub(super) fn mark_posed(shape: &Shape, joints: &[Joint], posed: &mut [u64; 3]) {
    for (place, &joint) in shape.joints().iter().enumerate() {
        let parts = match shape.kind {
            Kind::Override { rotation_only: false, .. } => 0..3,
            Kind::Ragdoll => 0..2,
            _ if shape.is_footing() && place == 0 => 1..2,
            _ => 0..1,
        };
        parts.for_each(|part| posed[part] |= 1 << (usize::from(joints[usize::from(joint)].slot) / BLOCK));
    }
}

/// The numbers of one correction in each lane.
struct Inputs<'a> {
    numbers: &'a [f32],
    starts: [u32; MAX_LANES],
}

impl Inputs<'_> {
    #[inline(always)]
    fn get<V: Vector, const C: usize>(&self, first: usize) -> [V; C] {
        let (mut rows, mut values) = ([RowValues::default(); C], [V::splat(0.0); C]);
        for (lane, &start) in self.starts[..V::N].iter().enumerate() {
            for (row, &number) in rows.iter_mut().zip(&self.numbers[start as usize + first..][..C]) {
                row.0[lane] = number;
            }
        }
        for (value, row) in values.iter_mut().zip(&rows) {
            *value = V::of_row(row, 0);
        }
        values
    }
}

/// A batch that is being corrected.
pub(super) struct Solver<'a, 'b, V> {
    pub locals: &'a mut Locals<'b, V>,
    /// All of the rig's.
    pub joints: &'a [Joint],
    pub up: [f32; 3],
}

impl<V: Vector> Solver<'_, '_, V> {
    /// Applies each lane's list in order. Lanes whose next corrections have one shape go together.
    pub fn run(&mut self, mut lists: [&[Correction]; MAX_LANES], shapes: &[Shape], numbers: &[f32]) {
        while let Some(&leader) = lists.iter().max_by_key(|list| list.len()).and_then(|list| list.first()) {
            let (mut inputs, mut weights) = (Inputs { numbers, starts: [leader.numbers; _] }, RowValues::default());
            for (lane, list) in lists[..V::N].iter_mut().enumerate() {
                if let Some((own, rest)) = list.split_first().filter(|(own, _)| own.shape == leader.shape) {
                    (inputs.starts[lane], weights.0[lane], *list) = (own.numbers, numbers[own.numbers as usize], rest);
                }
            }
            let (shape, inputs) = (&Shape::numbered(shapes, leader.shape), &inputs);
            macro_rules! solve {
                ($method:ident $(, $argument:expr)*) => {
                    V::stage(
                        #[inline(always)]
                        || self.$method(shape, inputs, V::of_row(&weights, 0) $(, $argument)*),
                    )
                };
            }
            match shape.kind {
                Kind::Reach => solve!(reach),
                Kind::LookAt { spine } => solve!(look_at, spine.into()),
                Kind::Footing | Kind::FootingOnGivenGround => solve!(ground_feet),
                Kind::Override { in_model_space, rotation_only } => solve!(replace, in_model_space, rotation_only),
                Kind::Ragdoll => solve!(follow_physics),
                Kind::Aim => solve!(turn_by),
            }
        }
    }

    #[inline(always)]
    fn slot(&self, joint: u16) -> usize {
        self.joints[usize::from(joint)].slot.into()
    }

    #[inline(always)]
    fn parent(&self, joint: u16) -> u16 {
        self.joints[usize::from(joint)].parent
    }

    /// From a joint's space to that of an ancestor, or of itself. [`NO_PARENT`] stands for the model's.
    fn between(&self, ancestor: u16, mut joint: u16) -> Affine<V> {
        V::stage(
            #[inline(always)]
            || {
                let (batch, mut matrix, first) = (self.locals.batch(), splat(&IDENTITY), joint);
                while joint != ancestor {
                    let local = batch.matrix(self.slot(joint), batch.normaliser(self.slot(joint)));
                    matrix = if joint == first { local } else { product(&local, &matrix) };
                    joint = self.parent(joint);
                }
                matrix
            },
        )
    }

    /// The same, to a space in which the ancestor has the matrix `above`.
    #[inline(always)]
    fn below(&self, above: &Affine<V>, ancestor: u16, joint: u16) -> Affine<V> {
        if joint == ancestor { *above } else { product(above, &self.between(ancestor, joint)) }
    }

    /// Sets a joint's channels from `first` on, in the lanes that have weight and whose values make sense.
    #[inline(always)]
    fn set(&mut self, joint: u16, first: usize, values: &[V], weight: V) {
        let (zero, mut size) = (V::splat(0.0), V::splat(0.0));
        for &value in values {
            size = value.mul_add(value, size);
        }
        let mut weight = size.if_below(V::splat(1e30), weight, zero);
        if first == 0 {
            weight = V::splat(1e-12).if_below(dot(values, values), weight, zero);
        }
        for (own, &value) in self.locals.slot_mut(self.slot(joint))[first..].iter_mut().zip(values) {
            *own = zero.if_below(weight, value, *own);
        }
    }

    /// Turns a joint about itself, by a rotation in its parent's space.
    #[inline(always)]
    fn turn(&mut self, joint: u16, turn: Quaternion<V>, weight: V) {
        let turned = quaternion_product(turn, self.locals.batch().part(self.slot(joint), 0));
        self.set(joint, 0, &turned, weight);
    }

    /// Two-bone IK, in the space of the upper joint's parent, whose matrix in model space is `above`. From where the end
    /// is in model space, `aim` gives how far it must move and how it must turn there.
    #[inline(always)]
    fn bend(
        &mut self,
        [upper, middle, end]: [u16; 3],
        above: &Affine<V>,
        rest_axis: [f32; 3],
        weight: V,
        aim: impl FnOnce(Xyz<V>) -> (Xyz<V>, Quaternion<V>),
    ) {
        let (zero, one) = (V::splat(0.0), V::splat(1.0));
        let top = self.between(self.parent(upper), upper);
        let over_middle = self.below(&top, upper, self.parent(middle));
        let over_end = self.below(&over_middle, self.parent(middle), self.parent(end));
        let (root, bend) = (Xyz::column(&top, 3), self.place(&over_middle, middle));
        let tip = self.place(&over_end, end);
        let (shift, tilt) = aim(tip.through(above) + Xyz::column(above, 3));
        let goal = tip + shift.back_through(above) - root;

        let (a, b, distance) = ((bend - root).length(), (tip - bend).length(), goal.length());
        let (first, second) = ((bend - root) * (one / a), (tip - bend) * (one / b));
        let (present, hint) = (first.cross(second), Xyz::splat(rest_axis).through(&top).square_to(first));
        let hint = hint * one.negate_where(determinant(above));
        // Within half a degree of straight, the plane of the limb is only the noise in its keys.
        let axis = hint.if_below(present.dot(present), V::splat(1e-4), present).unit();
        // Clamping the cosine is clamping the distance to what the limb can span.
        let cosine = ((distance * distance - a * a - b * b) / (V::splat(2.0) * a * b)).max(zero - one).min(one);
        let bent = first * cosine + axis.cross(first) * ((one - cosine) * (one + cosine)).sqrt();
        let fold = arc(second, bent, axis);
        let swing = arc((first * a + bent * b).unit(), goal * (one / distance), axis);

        let back = quaternion_product(conjugate(quaternion_product(swing, fold)), within(above, tilt));
        // A matrix that flattens space has no goal in it, and then nothing turns.
        let weight = distance.if_below(V::splat(f32::MAX), weight, zero);
        self.turn(upper, swing, weight);
        self.turn(middle, within(&over_middle, fold), weight);
        self.turn(end, within(&over_end, back), weight);
    }

    /// Where a joint is, given its parent's matrix.
    #[inline(always)]
    fn place(&self, above: &Affine<V>, joint: u16) -> Xyz<V> {
        let [x, y, z] = self.locals.batch().part(self.slot(joint), 1);
        Xyz(x, y, z).through(above) + Xyz::column(above, 3)
    }

    #[inline(always)]
    fn turn_by(&mut self, shape: &Shape, inputs: &Inputs, weight: V) {
        let joint = shape.joints()[0];
        self.turn(joint, within(&self.between(NO_PARENT, self.parent(joint)), inputs.get(1)), weight);
    }

    #[inline(always)]
    fn reach(&mut self, shape: &Shape, inputs: &Inputs, weight: V) {
        let (joints, [x, y, z], zero) = (shape.limb_from(0), inputs.get(1), V::splat(0.0));
        let above = self.between(NO_PARENT, self.parent(joints[0]));
        self.bend(
            joints,
            &above,
            shape.axis(0),
            weight,
            #[inline(always)]
            |end| ((Xyz(x, y, z) - end) * weight, [zero, zero, zero, V::splat(1.0)]),
        );
    }

    #[inline(always)]
    fn ground_feet(&mut self, shape: &Shape, inputs: &Inputs, weight: V) {
        let (hips, up, [sink, limit, lift]) = (shape.joints()[0], Xyz::splat(self.up), inputs.get::<V, 3>(1));
        let (zero, one, over_hips) = (V::splat(0.0), V::splat(1.0), self.between(NO_PARENT, self.parent(hips)));
        let pelvis = self.below(&over_hips, self.parent(hips), hips);
        for side in 0..2 {
            let (leg, [offset, x, y, z]) = (shape.limb_from(1 + 3 * side), inputs.get::<V, 4>(4 + 4 * side));
            self.bend(
                leg,
                &self.below(&pelvis, hips, self.parent(leg[0])),
                shape.axis(side),
                weight,
                #[inline(always)]
                |foot| {
                    let rise = foot.dot(up) - V::splat(shape.axis(2)[side]);
                    let planted = zero.if_below(rise, (one - rise / lift).max(zero), one);
                    let (axis, half) = axis_and_half_angle(arc(up, Xyz(x, y, z).unit(), up));
                    // The hips have yet to sink, and will take the foot with them.
                    (
                        up * ((offset - sink) * weight),
                        about(axis, half.min(limit * V::splat(FRAC_PI_2)) * planted * weight),
                    )
                },
            );
        }
        let [x, y, z] = self.locals.batch().part(self.slot(hips), 1);
        let Xyz(x, y, z) = Xyz(x, y, z) + (up * (sink * weight)).back_through(&over_hips);
        self.set(hips, 4, &[x, y, z], weight);
    }

    #[inline(always)]
    fn look_at(&mut self, shape: &Shape, inputs: &Inputs, weight: V, spine: usize) {
        let ([x, y, z, limit, body, head_share, eye_share], joints) = (inputs.get::<V, 7>(1), shape.joints());
        let (target, head, mut limit) = (Xyz(x, y, z), joints[spine], limit * V::splat(FRAC_PI_2));
        let mut last = self.parent(joints[0]);
        let mut above = self.between(NO_PARENT, last);
        if spine > 0 {
            let (axis, half) = self.aim(&self.below(&above, last, head), shape.axis(0), target, limit);
            let (half, count) = (half * body * weight, V::splat(spine as f32));
            let step = about(axis, half / count);
            for pair in joints[..=spine].windows(2) {
                self.turn(pair[0], within(&above, step), weight);
                (above, last) = (self.below(&above, last, self.parent(pair[1])), self.parent(pair[1]));
            }
            limit = limit - half;
        }
        // The spine has moved the head, so what remains is measured afresh; and likewise for each eye.
        let mut share = head_share;
        for (number, &joint) in joints[spine..].iter().enumerate() {
            let over = self.below(&above, last, self.parent(joint));
            let (axis, half) =
                self.aim(&self.below(&over, self.parent(joint), joint), shape.axis(number), target, limit);
            self.turn(joint, within(&over, about(axis, half * share * weight)), weight);
            if number == 0 {
                (limit, share) = (limit - half * share * weight, eye_share);
            }
        }
    }

    /// The axis and half the angle that would turn a joint with this matrix to a target, up to a limit.
    #[inline(always)]
    fn aim(&self, matrix: &Affine<V>, facing: [f32; 3], target: Xyz<V>, limit: V) -> (Xyz<V>, V) {
        let (facing, way) = (Xyz::splat(facing).through(matrix).unit(), target - Xyz::column(matrix, 3));
        // A target on the joint is off it only by rounding, in no direction that means anything.
        let way = Xyz::splat([0.0; 3]).if_below(way.dot(way), target.dot(target) * V::splat(1e-10), way.unit());
        let (axis, half) = axis_and_half_angle(arc(facing, way, Xyz::splat(self.up)));
        (axis, half.min(limit))
    }

    /// The local transform that gives a joint a matrix in model space.
    #[inline(always)]
    fn local_for(&self, joint: u16, matrix: &Affine<V>) -> Transform<V> {
        let (above, mut local) = (self.between(NO_PARENT, self.parent(joint)), *matrix);
        for column in 0..4 {
            let own = Xyz::column(matrix, column);
            let own = if column == 3 { own - Xyz::column(&above, 3) } else { own };
            Xyz(local[column], local[4 + column], local[8 + column]) = own.back_through(&above);
        }
        let [x, y, z] = self.locals.batch().part(self.slot(joint), 2);
        decompose(&local, Xyz(x, y, z))
    }

    #[inline(always)]
    fn replace(&mut self, shape: &Shape, inputs: &Inputs, weight: V, in_model_space: bool, rotation_only: bool) {
        let (joint, mut wanted) = (shape.joints()[0], inputs.get::<V, CHANNELS>(1));
        if in_model_space {
            wanted = self.local_for(joint, &local_matrix(wanted));
        }
        let channels = if rotation_only { 4 } else { CHANNELS };
        let mixed = between_poses(&self.locals.slot_mut(self.slot(joint))[..channels], &wanted, weight);
        self.set(joint, 0, &mixed[..channels], weight);
    }

    /// Parts are placed wholly and only then blended, each from its parent, so that limbs keep their lengths on the way.
    #[inline(always)]
    fn follow_physics(&mut self, shape: &Shape, inputs: &Inputs, weight: V) {
        let mut animated = [[V::splat(0.0); 7]; MAX_PARTS];
        for (part, (&joint, animated)) in shape.joints().iter().zip(&mut animated).enumerate() {
            animated.copy_from_slice(&self.locals.slot_mut(self.slot(joint))[..7]);
            let wanted = self.local_for(joint, &inputs.get(1 + 12 * part));
            self.set(joint, 0, &wanted[..7], weight);
        }
        for (&joint, animated) in shape.joints().iter().zip(&animated) {
            let mixed = between_poses(animated, self.locals.slot_mut(self.slot(joint)), weight);
            self.set(joint, 0, &mixed[..7], weight);
        }
    }
}

/// Part of the way from one transform to another, in as many channels as `from` has.
#[inline(always)]
fn between_poses<V: Vector>(from: &[V], to: &Transform<V>, share: V) -> Transform<V> {
    let (mut mixed, kept, turn) = (*to, V::splat(1.0) - share, normalise([from[0], from[1], from[2], from[3]]));
    let signed = share.negate_where(dot(from, to)) / squared_length([to[0], to[1], to[2], to[3]]).sqrt();
    for channel in 0..4 {
        mixed[channel] = to[channel].mul_add(signed, turn[channel] * kept);
    }
    for channel in 4..from.len() {
        mixed[channel] = to[channel].mul_add(share, from[channel] * kept);
    }
    mixed
}
