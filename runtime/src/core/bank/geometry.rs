//! Read-only views of a mesh's vertices and triangles, at each level of detail.

use super::Bank;
use super::info::MeshInfo;
use super::materials::MaterialInfo;
use crate::Transform;
use std::ops::Range;
use throng_formats::bank::surfaces::{Level, Part, VertexExtras};
use throng_formats::bank::{self as records, IDENTITY, NONE, Run};

/// A vertex of a mesh.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the mesh's space.
    pub position: [f32; 3],
    /// Of unit length, or zero if the source has none.
    pub normal: [f32; 3],
    /// The first set of texture coordinates.
    pub uv: [f32; 2],
    /// Places in the mesh's palette.
    pub joints: [u16; 4],
    /// They sum to 1 in a skinned mesh, and are 0 in a rigid one.
    pub weights: [f32; 4],
    /// The source's vertex colour times its material's base colour: sRGB and linear alpha.
    pub colour: [u8; 4],
    /// The source's vertex colour alone, for an engine that applies [`MaterialInfo::base_colour`] itself.
    pub own_colour: [u8; 4],
    /// As in glTF: a unit vector along `u`, and then 1 or −1, by which `normal × tangent` is multiplied to give the
    /// bitangent. Zeros unless the source has tangents or the material a normal map.
    pub tangent: [f32; 4],
    /// The second set of texture coordinates, or zeros.
    pub uv1: [f32; 2],
}

/// A mesh at one level of detail. Every level uses the mesh's palette.
#[derive(Clone, Copy, Debug)]
pub struct LevelInfo<'a> {
    bank: &'a Bank,
    index: usize,
    record: Level,
    shares_vertices: bool,
}

/// Consecutive triangles of a level that have one material.
#[derive(Clone, Copy, Debug)]
pub struct PartInfo<'a> {
    bank: &'a Bank,
    record: Part,
}

impl<'a> MeshInfo<'a> {
    fn whole(&self) -> Level {
        let t = self.bank.tables();
        t.levels_of(self.index).first().copied().unwrap_or_else(|| {
            let records::Geometry { vertices, triangles } =
                t.geometry.get(self.index as usize).copied().unwrap_or_default();
            Level { vertices, triangles, ..Level::default() }
        })
    }

    pub(crate) fn level(&self, index: usize) -> LevelInfo<'a> {
        let whole = self.whole();
        let record = self.bank.tables().levels_of(self.index).get(index).copied().unwrap_or(whole);
        LevelInfo { bank: self.bank, index, record, shares_vertices: record.vertices == whole.vertices }
    }

    /// Its vertices in the source's order; none if the bank was baked without geometry.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vertex> + use<'a> {
        self.level(0).vertices()
    }

    /// Its triangles, wound so that `(b − a) × (c − a)` points outwards. Opening a bank does not check their corners or
    /// the vertices; [`Bank::verify`] shows that they are as baked.
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        self.level(0).triangles()
    }

    /// Which material each stretch of its triangles has, and where that stretch is in the source file.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = PartInfo<'a>> + use<'a> {
        self.level(0).parts()
    }

    /// Its levels of detail, from the whole mesh to the coarsest. There is always the first.
    pub fn levels(&self) -> impl ExactSizeIterator<Item = LevelInfo<'a>> + DoubleEndedIterator + use<'a> {
        let mesh = *self;
        (0..self.bank.tables().levels_of(self.index).len().max(1)).map(move |index| mesh.level(index))
    }

    /// The coarsest level whose error is at most this distance, such as the size of a pixel where the actor stands.
    pub fn level_within(&self, error: f32) -> LevelInfo<'a> {
        self.level(level_within(self.bank.tables(), self.index, error))
    }
}

/// The index of [`MeshInfo::level_within`].
#[inline]
pub(crate) fn level_within(t: &records::Tables, mesh: u32, error: f32) -> usize {
    t.levels_of(mesh).partition_point(|level| level.error <= error).saturating_sub(1)
}

impl<'a> LevelInfo<'a> {
    /// Its place among its mesh's levels: 0 for the whole mesh.
    pub fn index(&self) -> usize {
        self.index
    }

    /// How far its surface is from the whole mesh's, in the bank's units, as the baker measured it with the joints at rest
    /// and bent. It is 0 for the whole mesh, and never falls from one level to the next.
    pub fn error(&self) -> f32 {
        self.record.error
    }

    /// Whether its vertices are the whole mesh's, so that it needs only an index buffer and the morph targets apply to it.
    /// That holds for every level but those that the source file has.
    pub fn shares_vertices(&self) -> bool {
        self.shares_vertices
    }

    /// The vertices that its triangles index.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vertex> + use<'a> {
        let t = self.bank.tables();
        let extras = self.record.extras.of(t.surfaces.extras);
        self.record.vertices.of(t.vertices).iter().enumerate().map(|(place, vertex)| {
            let records::Vertex { position, normal, uv, joints, weights, colour } = *vertex;
            let plain = VertexExtras { own_colour: colour, ..VertexExtras::default() };
            let VertexExtras { tangent, uv1, own_colour } = extras.get(place).copied().unwrap_or(plain);
            Vertex { position, normal, uv, joints, weights, colour, own_colour, tangent, uv1 }
        })
    }

    /// Its triangles, as for [`MeshInfo::triangles`].
    pub fn triangles(&self) -> &'a [[u32; 3]] {
        self.record.triangles.of(self.bank.tables().triangles)
    }

    /// Its parts, in the order of their triangles. In a bank of the first release, a mesh is one part with no material.
    pub fn parts(&self) -> impl ExactSizeIterator<Item = PartInfo<'a>> + use<'a> {
        let (bank, triangles) = (self.bank, Run { start: 0, len: self.record.triangles.len });
        let parts = self.record.parts.of(bank.tables().surfaces.parts);
        let all = Part { triangles, material: NONE, node: Run::default(), primitive: 0, transform: IDENTITY };
        let count = parts.len().max(usize::from(triangles.len > 0));
        (0..count).map(move |place| PartInfo { bank, record: parts.get(place).copied().unwrap_or(all) })
    }
}

impl<'a> PartInfo<'a> {
    /// Which of its level's triangles it has. Empty if the bank was baked without geometry.
    pub fn triangles(&self) -> Range<usize> {
        let Range { start, end } = self.record.triangles.indices();
        start as usize..end as usize
    }

    /// Its material, if the source gives it one.
    pub fn material(&self) -> Option<MaterialInfo<'a>> {
        (self.record.material != NONE).then(|| MaterialInfo::new(self.bank, self.record.material))
    }

    /// The name of the node that shows it in the source file.
    pub fn node(&self) -> &'a str {
        self.bank.tables().surface_text(self.record.node)
    }

    /// Which of that node's pieces it is: a glTF primitive, an FBX material slot, or a COLLADA list of polygons.
    pub fn primitive(&self) -> u32 {
        self.record.primitive
    }

    /// From the positions in the source file to those of the bank's vertices. An engine that loads the source itself
    /// applies this before the palette or the draw record's matrix.
    pub fn transform(&self) -> Transform {
        Transform(self.record.transform)
    }
}
