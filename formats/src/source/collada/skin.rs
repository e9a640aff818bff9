//! A `<skin>`: its joints, its bind pose and the weights of its points.

use super::document::{Document, count, descend, input, integers, required_input};
use super::stack::{exactly, row_major};
use super::tree::Tree;
use super::{Dialect, Read};
use crate::bank::MAX_JOINTS;
use crate::source::xml::Element;
use glam::DAffine3;

/// The longest chain of controllers that each change the next.
const MAX_CHAIN: usize = 16;
/// The most words that one joint's name is taken to have.
const MAX_WORDS: usize = 8;

/// A place among a skin's joints, or `None` for the model itself, and its weight.
pub type Influence = (Option<usize>, f32);

pub struct Skin<'a> {
    pub element: Element<'a>,
    pub bind_shape: DAffine3,
    /// As the skin spells them.
    pub joints: Vec<String>,
    /// One for each joint.
    pub inverse_binds: Vec<DAffine3>,
    /// Of each position: each joint once, by falling weight. The weights are above 0 and sum to 1.
    influences: Vec<Vec<Influence>>,
    /// The attribute of nodes that `joints` holds.
    attribute: &'static str,
}

/// What an `<instance_geometry>` or `<instance_controller>` shows.
pub struct Shape<'a> {
    /// The `<geometry>`, or else the fault that the file lacks it or a controller that leads to it.
    pub geometry: Read<Element<'a>>,
    /// The `<skin>` that moves it.
    pub skin: Option<Element<'a>>,
    /// The `<morph>` that changes it.
    pub morph: Option<Element<'a>>,
}

impl<'a> Shape<'a> {
    pub fn of(document: &Document<'a>, instance: Element<'a>) -> Read<Self> {
        if instance.name() == "instance_geometry" {
            return Ok(Self { geometry: document.follow(instance, "url", "geometry"), skin: None, morph: None });
        }
        let (mut skin, mut morph) = (None, None);
        let mut controller = match document.follow(instance, "url", "controller") {
            Ok(controller) => controller,
            Err(missing) => return Ok(Self { geometry: Err(missing), skin, morph }),
        };
        for _ in 0..MAX_CHAIN {
            let kind = controller.child("skin").or(controller.child("morph"));
            let kind = kind.ok_or_else(|| controller.error("the controller has neither <skin> nor <morph>"))?;
            if kind.name() == "skin" { &mut skin } else { &mut morph }.get_or_insert(kind);
            match (document.follow(kind, "source", "geometry"), document.find(kind, "source", "controller")) {
                (Err(_), Some(next)) => controller = next,
                (geometry, _) => return Ok(Self { geometry, skin, morph }),
            }
        }
        Err(controller.error(format!("the controllers form a cycle, or a chain of more than {MAX_CHAIN}")))
    }
}

impl<'a> Skin<'a> {
    pub fn read(document: &Document<'a>, tree: &Tree, element: Element<'a>) -> Read<Self> {
        let bind_shape = element.child("bind_shape_matrix").map(|matrix| exactly(matrix, 16)).transpose()?;
        let lists = element.child("joints").ok_or_else(|| element.error("the skin has no <joints>"))?;
        let (array, text) = document.names(required_input(lists, "JOINT")?)?;
        let attribute = if array.name() == "IDREF_array" { "id" } else { "sid" };
        let joints = split_names(&text, count(array, "count")?, |name| !tree.labelled(attribute, name).is_empty());
        if joints.len() > MAX_JOINTS {
            return Err(array.error(format!("the skin has {} joints, and the limit is {MAX_JOINTS}", joints.len())));
        }
        let mut inverse_binds = vec![DAffine3::IDENTITY; joints.len()];
        if let Some(input) = input(lists, "INV_BIND_MATRIX") {
            let table = document.table(input)?;
            inverse_binds = table.numbers.chunks_exact(16).take(joints.len()).map(row_major).collect();
            if inverse_binds.len() < joints.len() {
                let (joints, matrices) = (joints.len(), inverse_binds.len());
                return Err(input.error(format!("the skin has {joints} joints but {matrices} inverse bind matrices")));
            }
        }
        document.spend(16 * joints.len(), element)?;
        let influences = influences(document, element, joints.len())?;
        let bind_shape = bind_shape.map_or(DAffine3::IDENTITY, |numbers| row_major(&numbers));
        Ok(Self { element, bind_shape, joints, inverse_binds, influences, attribute })
    }

    /// What moves one of the geometry's positions.
    pub fn influences(&self, point: usize) -> &[Influence] {
        self.influences.get(point).map_or(&[], Vec::as_slice)
    }

    /// The node of each joint, in the scene of an `<instance_controller>`.
    pub fn nodes(
        &self,
        document: &Document,
        tree: &Tree,
        instance: Element,
        dialect: Dialect,
    ) -> Read<Vec<Option<usize>>> {
        let root = |skeleton: Element| tree.labelled("id", skeleton.text().trim_start_matches('#')).first().copied();
        let roots = instance.children_named("skeleton").filter_map(root);
        let mut scopes: Vec<_> = roots.map(|root| tree.nodes[root].subtree.clone()).collect();
        let mut attributes = vec![self.attribute];
        // Exporters name too few roots, and fill a list of sids with ids or names.
        if scopes.is_empty() || dialect == Dialect::Standard {
            scopes.push(0..tree.nodes.len());
        }
        if dialect == Dialect::Standard {
            attributes.extend(["id", "sid", "name"]);
        }
        document.spend(self.joints.len() * (16 + scopes.len()), instance)?;
        let find = |name: &String| {
            let by = |&attribute| scopes.iter().find_map(|scope| tree.first_among(scope, attribute, name));
            attributes.iter().find_map(by)
        };
        Ok(self.joints.iter().map(find).collect())
    }
}

/// Autodesk's exporter leaves spaces in names. If there are more words than names, those that make up a node's are joined.
fn split_names(text: &str, count: Option<usize>, is_node: impl Fn(&str) -> bool) -> Vec<String> {
    let words: Vec<_> = text.split_whitespace().collect();
    let longest = if count.is_some_and(|count| count < words.len()) { MAX_WORDS } else { 1 };
    let (mut names, mut rest) = (Vec::new(), &words[..]);
    while !rest.is_empty() {
        let length = (2..=longest.min(rest.len())).rfind(|&length| is_node(&rest[..length].join(" "))).unwrap_or(1);
        names.push(rest[..length].join(" "));
        rest = &rest[length..];
    }
    names
}

fn influences<'a>(document: &Document<'a>, skin: Element<'a>, joints: usize) -> Read<Vec<Vec<Influence>>> {
    let list = |tag| descend(skin, &["vertex_weights", tag]);
    let (Some(owner), Some(counts), Some(pairs)) = (skin.child("vertex_weights"), list("vcount"), list("v")) else {
        return Ok(Vec::new());
    };
    let offset = |input| Ok(count(input, "offset")?.unwrap_or(0));
    let (joint_at, weight_input) = (offset(required_input(owner, "JOINT")?)?, required_input(owner, "WEIGHT")?);
    let (weight_at, weights) = (offset(weight_input)?, document.table(weight_input)?);
    let stride = owner.children_named("input").try_fold(0, |most, input| offset(input).map(|at| at.max(most)))?;
    let indices = integers::<i64>(pairs)?;
    let mut entries = indices.chunks_exact(stride.saturating_add(1));
    let point = |size: usize| {
        let mut own: Vec<Influence> = Vec::new();
        for _ in 0..size {
            let entry = entries.next().ok_or_else(|| pairs.error("<v> has fewer weights than <vcount> says"))?;
            let (joint, weight) = (entry[joint_at], entry[weight_at]);
            if !(-1..joints as i64).contains(&joint) {
                return Err(pairs.error(format!("a vertex follows joint {joint} of a skin that has {joints}")));
            }
            let found = usize::try_from(weight).ok().and_then(|weight| weights.numbers.get(weight));
            let missing = || pairs.error(format!("a vertex has weight number {weight} of {}", weights.numbers.len()));
            own.push((usize::try_from(joint).ok(), *found.ok_or_else(missing)? as f32));
        }
        own.retain(|&(_, weight)| weight > 0.0);
        normalise(&mut own);
        own.sort_by_key(|&(joint, _)| joint);
        let alike = own.chunk_by(|a, b| a.0 == b.0);
        let mut own: Vec<Influence> = alike.map(|alike| (alike[0].0, alike.iter().map(|one| one.1).sum())).collect();
        own.sort_by(|a, b| b.1.total_cmp(&a.1));
        Ok(own)
    };
    integers(counts)?.into_iter().map(point).collect()
}

/// Scales weights that are above 0 so that they sum to 1.
pub fn normalise(influences: &mut [Influence]) {
    let sum: f64 = influences.iter().map(|&(_, weight)| f64::from(weight)).sum();
    influences.iter_mut().for_each(|(_, weight)| *weight = (f64::from(*weight) / sum) as f32);
}
