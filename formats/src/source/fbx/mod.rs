//! Reads FBX, binary or ASCII, into the neutral model.
//!
//! `ufbx` parses the file. Its own evaluation calls the platform's trigonometry and lets the C compiler fuse products
//! with sums, which gives other bits on other machines, so curves, layers and transforms are worked out here.

mod ascii;
mod controls;
mod curves;
mod fit;
mod hierarchy;
mod layers;
mod load;
mod materials;
mod meshes;
mod morphs;
mod pivots;
mod shown;
mod takes;
mod transform;

use super::scene::{Images, Scene};
use super::{Place, SourceError};
use glam::DVec3;

/// The work that any file may ask for, in keys and corners, and what each of its bytes adds.
const BASE_BUDGET: usize = 2_000_000;
const BUDGET_PER_BYTE: usize = 4;
/// Far beyond any length, angle or scale, and well within an `f32`.
const LARGEST: f64 = 1e18;

type Read<T> = Result<T, SourceError>;

/// The file that is being read: its name in messages, and how much more work it may ask for.
struct Context<'a> {
    file: &'a str,
    budget: usize,
}

impl Context<'_> {
    /// `part` is such as ``node `Hips` ``.
    fn fault(&self, part: &str, message: impl Into<String>) -> SourceError {
        SourceError::new(self.file, Place::Part(part.into()), message)
    }

    /// Instances, layers and repeating curves let a few bytes stand for any amount of work.
    fn spend(&mut self, work: usize, part: &str) -> Read<()> {
        let message = "it unpacks to more keys or corners than the limit for a file of this size";
        self.budget = self.budget.checked_sub(work).ok_or_else(|| self.fault(part, message))?;
        Ok(())
    }

    fn check_numbers(&self, numbers: impl IntoIterator<Item = f64>, part: &str) -> Read<()> {
        match numbers.into_iter().find(|number| !(-LARGEST..=LARGEST).contains(number)) {
            Some(number) => Err(self.fault(part, format!("it holds {number:e}, which is not a usable number"))),
            None => Ok(()),
        }
    }
}

fn vector(vector: ufbx::Vec3) -> DVec3 {
    DVec3::new(vector.x, vector.y, vector.z)
}

/// A name as written, or `#` and the index where there is none. `ufbx` has replaced whatever was not UTF-8.
fn name_of(element: &ufbx::Element, index: usize) -> String {
    if element.name.is_empty() { format!("#{index}") } else { element.name.to_string() }
}

/// A property of an element, or else of its template.
fn property<'a>(element: &'a ufbx::Element, name: &str) -> Option<&'a ufbx::Prop> {
    let mut tables = std::iter::successors(Some(&element.props), |table| table.defaults.as_deref());
    tables.find_map(|table| table.props.iter().find(|property| property.name == name))
}

pub(super) fn read(file: &str, bytes: &[u8], images: &mut Images) -> Read<Scene> {
    let context =
        &mut Context { file, budget: bytes.len().saturating_mul(BUDGET_PER_BYTE).saturating_add(BASE_BUDGET) };
    let source = load::parse(file, bytes)?;
    let mut scene = Scene { file: file.into(), warnings: load::warnings(file, &source), ..Scene::default() };
    let stacks = layers::read_stacks(context, &source)?;
    let hierarchy = hierarchy::Hierarchy::read(context, &source, &stacks, &mut scene)?;
    takes::read_takes(context, &hierarchy, &stacks, &mut scene)?;
    hierarchy::list_joints(context, &source, &stacks, &mut scene)?;
    let materials = &mut materials::Materials::new(images);
    let nodes = meshes::read_meshes(context, &source, materials, &mut scene)?;
    // Levels have a budget of their own, so that they never cost a file its bake.
    meshes::read_levels(&mut Context { ..*context }, &source, materials, &nodes, &mut scene);
    pivots::move_origins_to_pivots(&hierarchy, &mut scene);
    let mut controls = controls::read_controls(context, &source, &stacks, &nodes, &scene)?;
    controls::drop_idle_takes(&stacks, &mut controls, &mut scene);
    scene.add_controls(controls, |work| context.spend(work, "Takes"))?;
    if scene.joints.is_empty() {
        scene.takes.clear();
    }
    Ok(scene)
}
