//! Smart objects: tags, animation databases, helper sets and levels. All of it is in the files' own axes, with +Z up.

mod database;
mod helpers;
mod level;
mod markup;
mod summary;
mod tags;

pub use database::{Choice, Database, Entry, Fragment, Proclip};
pub use helpers::{Helper, HelperSet};
pub use level::{Class, Collider, Level, Navmesh, Object, Settings};
pub use markup::{Markup, Statement};
pub use summary::ClipSummary;
pub use tags::{Tag, Vocabulary};

use super::xml::{Element, Xml};
use super::{Files, Place, SourceError};
use glam::{DQuat, DVec3};

/// The largest file that is read.
const MAX_BYTES: u64 = 512 << 20;
/// The most files that lie between a database or a tag definition and one that it includes.
const MAX_INCLUDE_DEPTH: usize = 64;
/// The largest coordinate or length. Up to here an `f64` still tells micrometres apart.
pub const MAX_LENGTH: f64 = 1e9;

/// A rotation and then a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rigid {
    /// Where the origin goes.
    pub position: DVec3,
    /// Of unit length.
    pub rotation: DQuat,
}

impl Rigid {
    /// From a file's `pos`, and its `yaw` in degrees or its `rot` as w, x, y, z.
    fn written(position: [f64; 3], yaw: Option<f64>, rot: Option<[f64; 4]>) -> Result<Self, String> {
        let rotation = match (yaw, rot) {
            (Some(_), Some(_)) => return Err("it has both `yaw` and `rot`; keep one".into()),
            (_, None) => DQuat::from_rotation_z((yaw.unwrap_or(0.0) % 360.0).to_radians()),
            (_, Some([w, x, y, z])) => {
                let unit = glam::dvec4(x, y, z, w).try_normalize();
                DQuat::from_vec4(unit.ok_or("`rot` has no length; no rotation is written 1,0,0,0")?)
            }
        };
        Ok(Self { position: point("pos", position)?, rotation })
    }

    /// The transform that undoes it.
    pub fn inverse(self) -> Self {
        let rotation = self.rotation.conjugate();
        Self { position: rotation * -self.position, rotation }
    }

    /// From +Z up and +Y forward to +Y up and +Z forward, or back again.
    pub fn with_axes_swapped(self) -> Self {
        let rotation = DQuat::from_vec4(swap_axes(self.rotation.xyz()).extend(self.rotation.w));
        Self { position: swap_axes(self.position), rotation }
    }
}

/// `a * b` applies `b` first.
impl std::ops::Mul for Rigid {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self { position: self.position + self.rotation * first.position, rotation: self.rotation * first.rotation }
    }
}

/// From +Z up and +Y forward to +Y up and +Z forward, or back again. Nothing is rounded.
pub fn swap_axes(point: DVec3) -> DVec3 {
    DVec3::new(0.0 - point.x, point.z, point.y)
}

fn point(key: &str, numbers: [f64; 3]) -> Result<DVec3, String> {
    match numbers.iter().find(|number| number.abs() > MAX_LENGTH) {
        Some(number) => Err(format!("`{key}` holds {number:e}; the limit is {MAX_LENGTH:e} metres")),
        None => Ok(numbers.into()),
    }
}

/// What names that ignore case are compared by.
pub fn folded(name: &str) -> String {
    name.to_lowercase()
}

/// One file of an input.
#[derive(Clone, Debug)]
pub struct File<'a> {
    /// The input.
    pub files: &'a Files,
    /// The file's path there.
    pub path: String,
}

impl File<'_> {
    /// The file, as its user would name it.
    pub fn name(&self) -> String {
        self.files.display(&self.path)
    }

    fn json<T: serde::de::DeserializeOwned>(&self) -> Result<T, SourceError> {
        serde_json::from_str(&self.files.read_text(&self.path, MAX_BYTES)?).map_err(|error| {
            let cause = error.to_string().replace(&format!(" at line {} column", error.line()), ", at column");
            SourceError::new(self.name(), Place::Line(error.line().max(1) as u32), cause)
        })
    }

    /// Gives `read` the outermost element, which must be called `root`.
    fn xml<T>(&self, root: &str, read: impl FnOnce(Element) -> Result<T, SourceError>) -> Result<T, SourceError> {
        let (name, text) = (self.name(), self.files.read_text(&self.path, MAX_BYTES)?);
        let xml = Xml::parse(&name, &text)?;
        match xml.root() {
            found if found.name().eq_ignore_ascii_case(root) => read(found),
            found => Err(found.error(format!("it starts with <{}>, and a file of <{root}> is needed", found.name()))),
        }
    }

    /// A fault in a part of the file, such as `objects[3]`.
    pub fn fault(&self, part: impl Into<String>, message: impl Into<String>) -> SourceError {
        SourceError::new(self.name(), Place::Part(part.into()), message)
    }
}

/// Reads a level and the files that it leads to.
pub struct Reader<'a> {
    /// Any path in the data root.
    root: File<'a>,
    /// What was skipped or mended.
    pub warnings: Vec<SourceError>,
}

impl<'a> Reader<'a> {
    /// The data root is the folder of `root`, which is usually the level.
    pub fn new(root: File<'a>) -> Self {
        Self { root, warnings: Vec::new() }
    }

    /// The file that `from` refers to: under the data root, or else by its bare name beside `from`.
    pub fn find(&self, from: &File<'a>, reference: &str) -> Result<File<'a>, String> {
        let reference = reference.trim();
        let bare = reference.rsplit(['/', '\\']).next().unwrap_or(reference);
        let [rooted, beside] = [(&self.root, reference), (from, bare)].map(|(File { files, path }, reference)| {
            files.find(&Files::beside(path, reference)).map(|found| found.map(|path| File { files, path }))
        });
        match (rooted, beside) {
            (Ok(Some(file)), _) | (_, Ok(Some(file))) => Ok(file),
            (Err(error), _) | (_, Err(error)) => Err(format!("`{reference}` cannot be read: {}", error.message)),
            _ => Err(format!("there is no `{reference}` under the data root, and no `{bare}` beside this file")),
        }
    }

    /// The file that an attribute names, if it names one.
    fn follow(&self, from: &File<'a>, element: Element, name: &str) -> Result<Option<File<'a>>, SourceError> {
        let found = attribute(element, name).map(|reference| self.find(from, reference));
        found.transpose().map_err(|cause| element.attribute_error(name, cause))
    }
}

/// The files that an include lies in, and those that have been read.
#[derive(Default)]
struct Includes {
    open: Vec<String>,
    read: std::collections::HashSet<String>,
}

impl Includes {
    /// Whether the file is still to be read: one that is reached by two ways adds nothing the second time.
    fn enter(&mut self, file: &File) -> Result<bool, String> {
        let name = file.name();
        if let Some(first) = self.open.iter().position(|open| *open == name) {
            return Err(format!(
                "the includes form a cycle: {} -> {name}; remove one",
                self.open[first..].join(" -> ")
            ));
        }
        if self.open.len() > MAX_INCLUDE_DEPTH {
            return Err(format!("the includes are nested deeper than the limit of {MAX_INCLUDE_DEPTH}"));
        }
        let is_new = self.read.insert(name.clone());
        self.open.extend(is_new.then_some(name));
        Ok(is_new)
    }

    fn leave(&mut self) {
        self.open.pop();
    }
}

/// The value of an attribute of any letter case, as it is written.
fn raw_attribute<'a>(element: Element<'a>, name: &str) -> Option<&'a str> {
    let any_case = || element.attributes().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value);
    element.attribute(name).or_else(any_case)
}

/// The same, trimmed; none if it is empty.
fn attribute<'a>(element: Element<'a>, name: &str) -> Option<&'a str> {
    raw_attribute(element, name).map(str::trim).filter(|value| !value.is_empty())
}

fn required<'a>(element: Element<'a>, name: &str) -> Result<&'a str, SourceError> {
    attribute(element, name).ok_or_else(|| element.error(format!("<{}> needs `{name}`", element.name())))
}

fn children<'a>(element: Element<'a>, name: &'a str) -> impl Iterator<Item = Element<'a>> {
    element.children().filter(move |child| child.name().eq_ignore_ascii_case(name))
}

/// An attribute of so many numbers with commas between them.
fn numbers<const N: usize>(element: Element, name: &str) -> Result<Option<[f64; N]>, SourceError> {
    let Some(text) = attribute(element, name) else { return Ok(None) };
    let parsed: Option<Vec<f64>> =
        text.split(',').map(|part| part.trim().parse().ok().filter(|number: &f64| number.is_finite())).collect();
    parsed.and_then(|parsed| parsed.try_into().ok()).map(Some).ok_or_else(|| {
        let wanted = if N == 1 { "a number".into() } else { format!("{N} numbers with commas between them") };
        element.attribute_error(name, format!("{name} is \"{text}\"; it must be {wanted}, with a point for decimals"))
    })
}

fn number(element: Element, name: &str) -> Result<Option<f64>, SourceError> {
    Ok(numbers(element, name)?.map(|[number]| number))
}
