//! The triangles of a `<geometry>`, as indices into its sources.

use super::Read;
use super::document::{Document, Table, count, integers, label};
use crate::bank::Vertex;
use crate::source::xml::Element;
use std::collections::HashMap;
use std::rc::Rc;

/// A source, and which of a corner's indices picks its row.
#[derive(Clone)]
pub struct Input {
    pub table: Rc<Table>,
    pub offset: usize,
    /// The number by which a material's binding picks it among those of its kind.
    pub set: Option<usize>,
}

/// A `<triangles>`, `<polylist>`, `<polygons>`, `<tristrips>` or `<trifans>` that is not empty.
#[derive(Clone)]
pub struct Primitive<'a> {
    pub element: Element<'a>,
    /// Its place among its geometry's elements of those kinds, empty ones included.
    pub place: usize,
    pub positions: Input,
    pub normals: Option<Input>,
    pub colours: Option<Input>,
    /// In file order.
    pub uvs: Vec<Input>,
    /// Of corners, in the file's winding.
    pub triangles: Vec<[usize; 3]>,
    /// `stride` for each corner.
    indices: Vec<i64>,
    stride: usize,
}

/// The primitives of a geometry that have triangles. Whatever else it draws is skipped with a warning.
pub fn primitives<'a>(document: &Document<'a>, geometry: Element<'a>) -> Read<Vec<Primitive<'a>>> {
    let (mut primitives, mut place, mesh) = (Vec::new(), 0, geometry.child("mesh"));
    for element in mesh.unwrap_or(geometry).children() {
        match element.name() {
            "triangles" | "polylist" | "polygons" | "tristrips" | "trifans" => {
                primitives.extend(Primitive::read(document, element, place)?);
                place += 1;
            }
            kind @ ("lines" | "linestrips" | "spline" | "convex_mesh" | "brep") => {
                document.warn(element.error(format!("<{kind}> has no triangles, and is skipped")));
            }
            _ => {}
        }
    }
    Ok(primitives)
}

impl<'a> Primitive<'a> {
    fn read(document: &Document<'a>, element: Element<'a>, place: usize) -> Read<Option<Self>> {
        let (mut inputs, mut stride) = (Vec::new(), 1);
        for input in element.children_named("input") {
            let offset = count(input, "offset")?.unwrap_or(0);
            stride = offset.saturating_add(1).max(stride);
            if label(input, "semantic") == Some("VERTEX") {
                for shared in document.follow(input, "source", "vertices")?.children_named("input") {
                    document.spend(8, input)?;
                    inputs.push((shared, offset));
                }
            } else {
                inputs.push((input, offset));
            }
        }
        let (indices, triangles) = triangulate(element, stride)?;
        if triangles.is_empty() {
            return Ok(None);
        }
        let all = |semantic: &str| {
            let alike = inputs.iter().filter(|(input, _)| label(*input, "semantic") == Some(semantic));
            let read = alike.map(|&(input, offset)| {
                let set = label(input, "set").and_then(|set| set.parse().ok());
                Ok(Input { table: document.table(input)?, offset, set })
            });
            read.filter(|input| !input.as_ref().is_ok_and(|input| input.table.len() == 0)).collect::<Read<Vec<_>>>()
        };
        let first = |semantic| all(semantic).map(|inputs| inputs.into_iter().next());
        let Some(positions) = first("POSITION")? else {
            document.warn(element.error("the triangles have no positions, and are skipped"));
            return Ok(None);
        };
        let (normals, colours, uvs) = (first("NORMAL")?, first("COLOR")?, all("TEXCOORD")?);
        let primitive = Self { element, place, positions, normals, colours, uvs, triangles, indices, stride };
        // Some exporters give a corner that has no normal, UV or colour the index −1.
        let optional = primitive.normals.iter().chain(&primitive.colours).chain(primitive.uvs.first());
        for (input, least) in optional.map(|input| (input, -1)).chain([(&primitive.positions, 0)]) {
            let (rows, mut own) = (input.table.len(), primitive.indices.iter().skip(input.offset).step_by(stride));
            if let Some(index) = own.find(|index| !(least..rows as i64).contains(index)) {
                return Err(element.error(format!("a corner has the index {index}, and its source has {rows} rows")));
            }
        }
        Ok(Some(primitive))
    }

    /// Which of the positions a corner has, and so which of a skin's lists of weights.
    pub fn point(&self, corner: usize) -> usize {
        self.indices[corner * self.stride + self.positions.offset] as usize
    }

    /// The row of `table` that a corner's index at `offset` picks. What it lacks comes from `otherwise`.
    pub fn row<const N: usize>(&self, table: &Table, offset: usize, corner: usize, otherwise: f32) -> [f32; N] {
        let index = usize::try_from(self.indices[corner * self.stride + offset]).ok();
        let row = index.filter(|&index| index < table.len()).map_or(&[][..], |index| table.row(index));
        // Adding 0 makes −0 equal to it.
        std::array::from_fn(|at| row.get(at).map_or(otherwise, |&number| number as f32 + 0.0))
    }

    /// A white vertex without joints, as the file has it.
    pub fn vertex(&self, corner: usize) -> Vertex {
        let vector = |input: &Input| self.row(&input.table, input.offset, corner, 0.0);
        Vertex {
            position: vector(&self.positions),
            normal: self.normals.as_ref().map_or([0.0; 3], vector),
            uv: self.uvs.first().map_or([0.0; 2], |uvs| self.row(&uvs.table, uvs.offset, corner, 0.0)),
            colour: [255; 4],
            ..Vertex::default()
        }
    }
}

/// Numbers the distinct corners of triangles by their first use.
#[derive(Default)]
pub struct Welder {
    pub vertices: Vec<Vertex>,
    known: HashMap<([u32; size_of::<Vertex>() / 4], Vec<u32>), u32>,
}

impl Welder {
    /// `besides` is whatever else tells corners apart.
    pub fn add(&mut self, vertex: Vertex, besides: Vec<u32>) -> u32 {
        *self.known.entry((bytemuck::cast(vertex), besides)).or_insert_with(|| {
            self.vertices.push(vertex);
            self.vertices.len() as u32 - 1
        })
    }
}

/// The indices of all corners, and the triangles that they make. A polygon becomes a fan, without its holes.
fn triangulate(element: Element, stride: usize) -> Read<(Vec<i64>, Vec<[usize; 3]>)> {
    let (mut indices, mut sizes) = (Vec::new(), Vec::new());
    for child in element.children() {
        let Some(list) = (if child.name() == "p" { Some(child) } else { child.child("p") }) else { continue };
        let own = integers::<i64>(list)?;
        if own.len() % stride != 0 {
            return Err(list.error(format!("<p> has {} indices, and each corner takes {stride}", own.len())));
        }
        sizes.push(own.len() / stride);
        indices.extend(own);
    }
    let corners = indices.len() / stride;
    match (element.name(), element.child("vcount")) {
        ("polylist", Some(counts)) => sizes = integers(counts)?,
        ("triangles" | "polylist", _) => sizes = vec![3; corners.div_ceil(3)],
        _ => {}
    }
    let needed = sizes.iter().fold(0, |sum: usize, &size| sum.saturating_add(size));
    if needed != corners {
        return Err(element.error(format!("its faces need {needed} corners, and <p> has {corners}")));
    }
    let (mut triangles, mut first) = (Vec::new(), 0);
    for size in sizes {
        triangles.extend((2..size).map(|last| match element.name() {
            "tristrips" => [last - 2, last - 1 + last % 2, last - last % 2].map(|corner| first + corner),
            _ => [first, first + last - 1, first + last],
        }));
        first += size;
    }
    Ok((indices, triangles))
}
