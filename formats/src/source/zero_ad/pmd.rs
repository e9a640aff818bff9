//! PMD: a mesh with its bind pose and prop points, in versions 1 to 4.

use super::binary::{BonePose, Cursor};
use crate::bank::Vertex;
use crate::source::scene::{Mender, Part, VertexExtras, flip_v};
use crate::source::{Place, SourceError};
use glam::{DVec3, Vec3};

/// As a bone index: none.
const NO_BONE: u8 = 255;

/// A mesh, as version 4 would hold it.
#[derive(Clone, Debug, PartialEq)]
pub struct Pmd {
    /// In model space, with v counted from the top. In a skinned mesh the weights sum to 1, and the joint one past the
    /// last bone is the model itself.
    pub vertices: Vec<Vertex>,
    /// One for each vertex if it has a second set of texture coordinates, and otherwise empty.
    pub extras: Vec<VertexExtras>,
    /// Where its vertices are from. It counts no triangles.
    pub part: Part,
    /// Turned round from the file, so that `(b − a) × (c − a)` points outwards.
    pub triangles: Vec<[u32; 3]>,
    /// Each bone in model space; empty for a rigid mesh.
    pub bind_pose: Vec<BonePose>,
    /// In file order.
    pub points: Vec<PmdPoint>,
}

/// A place where a prop can sit.
#[derive(Clone, Debug, PartialEq)]
pub struct PmdPoint {
    /// As props name it.
    pub name: String,
    /// Relative to the bone.
    pub offset: BonePose,
    /// `None` if it is fixed to the model.
    pub bone: Option<usize>,
}

impl Pmd {
    /// Reads the bytes of `file`.
    pub fn read(file: &str, bytes: &[u8], warnings: &mut Vec<SourceError>) -> Result<Self, SourceError> {
        let (mut cursor, version) = Cursor::open(file, bytes, ("PMD", b"PSMD"), 4, warnings)?;
        let count = cursor.u32()?;
        let uv_sets = if version < 4 { 1 } else { cursor.u32()? };
        let count = cursor.holds(count, 44 + 8 * u64::from(uv_sets), "vertices")?;
        let mut mender = Mender::default();
        let (vertices, extras): (_, Vec<_>) =
            cursor.repeat(count, |cursor| vertex(cursor, uv_sets as usize, &mut mender))?.into_iter().unzip();
        let extras = extras.into_iter().flatten().collect();
        warnings.extend(mender.warning().map(|message| SourceError::new(file, Place::File, message)));
        let triangles = cursor.list(6, "triangles", |cursor| triangle(cursor, count))?;
        let bind_pose = cursor.list(BonePose::BYTES, "bones", Cursor::pose)?;
        let bones = bind_pose.len();
        if bones > NO_BONE.into() {
            return Err(SourceError::new(file, Place::File, format!("it has {bones} bones; a PMD has at most 255")));
        }
        let mut points = Vec::new();
        if version > 1 {
            points = cursor.list(5 + BonePose::BYTES, "prop points", |cursor| point(cursor, bones))?;
        }
        let mut mesh = Self { vertices, extras, part: Part::new("", 0, None), triangles, bind_pose, points };
        mesh.settle_weights(file, warnings)?;
        if version < 3 {
            mesh.points.push(PmdPoint { name: "root".into(), offset: BonePose::IDENTITY, bone: None });
            mesh.move_vertices_to_model_space();
        }
        Ok(mesh)
    }

    fn settle_weights(&mut self, file: &str, warnings: &mut Vec<SourceError>) -> Result<(), SourceError> {
        let (bones, mut uneven) = (self.bind_pose.len() as u16, None);
        let fault = |index, message| SourceError::new(file, Place::Part(format!("vertex {index}")), message);
        for (index, vertex) in self.vertices.iter_mut().enumerate() {
            let used = vertex.joints.iter().take_while(|&&bone| bones > 0 && bone != u16::from(NO_BONE)).count();
            vertex.joints[used..].fill(0);
            vertex.weights[used..].fill(0.0);
            if let Some(bone) = vertex.joints.iter().find(|&&bone| bone > bones) {
                return Err(fault(index, format!("it follows bone {bone}, but there are only {bones}")));
            }
            let weights = vertex.weights.map(|weight| weight.max(0.0));
            let sum: f32 = weights.iter().sum();
            if bones > 0 && ((sum - 1.0).abs() > 1e-3 || weights != vertex.weights) {
                uneven.get_or_insert(index);
            }
            if sum > 1e-6 {
                vertex.weights = weights.map(|weight| weight / sum);
            } else if bones > 0 {
                (vertex.joints, vertex.weights) = ([bones, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]);
            }
        }
        let message = "its weights are negative or do not sum to 1, and are mended, as are any others like them";
        warnings.extend(uneven.map(|index| fault(index, message.into())));
        Ok(())
    }

    /// Versions 1 and 2 store a skinned vertex relative to its bones.
    fn move_vertices_to_model_space(&mut self) {
        if self.bind_pose.is_empty() {
            return;
        }
        let bones: Vec<_> =
            self.bind_pose.iter().chain([&BonePose::IDENTITY]).map(|bone| bone.transform().matrix()).collect();
        for vertex in &mut self.vertices {
            let (mut position, mut normal) = (DVec3::ZERO, DVec3::ZERO);
            for (joint, weight) in vertex.joints.into_iter().zip(vertex.weights) {
                let bone = &bones[usize::from(joint)];
                position += bone.transform_point3(Vec3::from(vertex.position).into()) * f64::from(weight);
                normal += bone.transform_vector3(Vec3::from(vertex.normal).into()) * f64::from(weight);
            }
            vertex.position = position.as_vec3().into();
            vertex.normal = normal.normalize_or_zero().as_vec3().into();
        }
    }
}

/// Those of a white vertex with these second texture coordinates, whose v counts from the bottom.
pub(super) fn second_uv(uv: [f32; 2]) -> VertexExtras {
    VertexExtras { tangent: [0.0; 4], uv1: flip_v(uv), own_colour: [255; 4] }
}

fn vertex(
    cursor: &mut Cursor,
    uv_sets: usize,
    mender: &mut Mender,
) -> Result<(Vertex, Option<VertexExtras>), SourceError> {
    let position = cursor.floats()?;
    let normal = Vec3::from(cursor.mended_floats(mender)?).as_dvec3().normalize_or_zero().as_vec3().into();
    let uv = if uv_sets == 0 { [0.0; 2] } else { flip_v(cursor.mended_floats(mender)?) };
    let extras = (uv_sets > 1).then(|| cursor.mended_floats(&mut Mender::default())).transpose()?.map(second_uv);
    cursor.bytes(8 * uv_sets.saturating_sub(2))?;
    let joints = cursor.array()?.map(u16::from);
    Ok((Vertex { position, normal, uv, joints, weights: cursor.mended_floats(mender)?, colour: [255; 4] }, extras))
}

fn triangle(cursor: &mut Cursor, vertices: usize) -> Result<[u32; 3], SourceError> {
    let bytes = cursor.array::<6>()?;
    let corners = [0, 4, 2].map(|at| u32::from(u16::from_le_bytes([bytes[at], bytes[at + 1]])));
    match corners.iter().find(|&&corner| corner as usize >= vertices) {
        Some(corner) => Err(cursor.error(format!("a triangle uses vertex {corner}, but there are only {vertices}"))),
        None => Ok(corners),
    }
}

fn point(cursor: &mut Cursor, bones: usize) -> Result<PmdPoint, SourceError> {
    let (name, offset, [bone]) = (cursor.text()?, cursor.pose()?, cursor.array()?);
    if bone != NO_BONE && usize::from(bone) >= bones {
        return Err(cursor.error(format!("prop point {name} is on bone {bone}, but there are only {bones}")));
    }
    Ok(PmdPoint { name, offset, bone: (bone != NO_BONE).then_some(bone.into()) })
}
