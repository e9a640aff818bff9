//! An actor's models by names that outlast a bank, and where each prop sits.

use crate::Outcome;
use crate::camera::matrix;
use glam::{DQuat, EulerRot, Mat4, Vec3};
use throng::tuning::Origin;
use throng::{ActorId, ModelInfo, Span, Time};
use throng_formats::source::zero_ad::Offset;

/// Where a clip or a prop is written: an [`Origin`] with the name of its model.
#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    pub model: String,
    pub group: usize,
    pub variant: String,
    pub place: usize,
}

impl Entry {
    pub fn new(model: &str, Origin { group, variant, place, .. }: Origin) -> Self {
        Self { model: model.into(), group, variant: variant.into(), place }
    }
}

/// How a prop sits on its parent.
#[derive(Clone, Debug)]
pub struct Seat {
    /// The joint or prop point.
    pub at: String,
    pub offset: Offset,
    pub entry: Entry,
}

/// One of an actor's models.
#[derive(Clone, Debug)]
pub struct Part {
    /// The names on the way to it from the first model. It stays the same when a prop is moved.
    pub key: String,
    /// Its actor file or unit file, or else its mesh.
    pub name: String,
    /// Empty for a decal or an emitter.
    pub mesh: String,
    pub depth: usize,
    pub info: ModelInfo,
    /// None for the first model and for a body's further meshes, which cannot be moved.
    pub seat: Option<Seat>,
}

/// The actor's models at one time, parents first.
pub fn parts(span: &Span, actor: ActorId, time: Time) -> Outcome<Vec<Part>> {
    let (bank, mut parts) = (span.bank(), Vec::<Part>::new());
    for (place, info) in (0..).zip(span.models(actor, time)?) {
        let mesh = info.mesh.map_or(Ok(""), |mesh| bank.mesh_info(mesh).map(|mesh| mesh.name()))?;
        let name = info.id.map_or(Ok(mesh), |model| bank.model_name(model))?;
        let (at, offset) = split_point(info.point.map_or(Ok(""), |point| bank.text(point))?);
        let parent = info.parent.and_then(|parent| parts.get(usize::from(parent)));
        let origin = span.prop_origin(actor, place, time)?;
        let seat = parent.zip(origin).filter(|_| !at.starts_with('#'));
        let seat = seat.map(|(parent, origin)| Seat { at: at.into(), offset, entry: Entry::new(&parent.name, origin) });
        let (above, twin) = (parent.map_or("", |parent| &parent.key), origin.map_or(0, |origin| origin.place));
        let key = format!("{above}/{at} {} {twin} {name}", info.is_ammunition);
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        parts.push(Part { key, name: name.into(), mesh: mesh.into(), depth, info, seat });
    }
    Ok(parts)
}

/// A prop with an offset sits on a point of its own, which `docs/bank-format.md` names `hand+[0.0, 0.1, 0.0]+[0.0, 90.0, 0.0]`.
pub fn split_point(point: &str) -> (&str, Offset) {
    fn last_triple(text: &str) -> Option<(&str, [f32; 3])> {
        let (front, numbers) = text.strip_suffix(']')?.rsplit_once("+[")?;
        let numbers = numbers.split(", ").map(|number| number.parse().ok()).collect::<Option<Vec<f32>>>()?;
        Some((front, numbers.try_into().ok()?))
    }
    let split = last_triple(point).and_then(|(front, degrees)| Some((last_triple(front)?, degrees)));
    split.map_or((point, Offset::default()), |((at, translation), degrees)| (at, Offset { translation, degrees }))
}

fn rotation(offset: &Offset) -> DQuat {
    let [x, y, z] = offset.degrees.map(|degrees| f64::from(degrees).to_radians());
    DQuat::from_euler(EulerRot::ZYX, z, y, x)
}

/// From the prop's space to its point's.
pub fn offset_matrix(offset: &Offset) -> Mat4 {
    Mat4::from_rotation_translation(rotation(offset).as_quat(), offset.translation.into())
}

/// The prop turned further about one of its point's axes, where it stands. Angles are kept to a hundredth of a degree.
pub fn turned(offset: &Offset, axis: usize, degrees: f32) -> Offset {
    let turn = DQuat::from_axis_angle(Vec3::AXES[axis].as_dvec3(), f64::from(degrees).to_radians());
    let (z, y, x) = (turn * rotation(offset)).to_euler(EulerRot::ZYX);
    let [x, y, z] = [x, y, z].map(f64::to_degrees);
    // Two sets of angles give each rotation, and the smaller reads better: [0, 120, 0] and not [180, 60, 180].
    let tidy = |angle: f64| (((angle + 540.0).rem_euclid(360.0) - 180.0) * 100.0).round() as f32 / 100.0 + 0.0;
    let [one, other] = [[x, y, z], [x + 180.0, 180.0 - y, z + 180.0]].map(|angles| angles.map(tidy));
    let size = |angles: [f32; 3]| angles.map(f32::abs).iter().sum::<f32>();
    Offset { degrees: if size(other) < size(one) { other } else { one }, ..*offset }
}

/// From the space of a prop's point to the actor's, as the bank has it.
pub fn point_matrix(span: &Span, actor: ActorId, time: Time, model: u16, seat: &Seat) -> Outcome<Mat4> {
    Ok(matrix(&span.model_transform(actor, model, time)?) * offset_matrix(&seat.offset).inverse())
}
