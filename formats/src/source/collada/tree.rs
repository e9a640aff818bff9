//! The nodes of the visual scene, with each `<instance_node>` written out.

use super::Read;
use super::document::{Cache, Document, descend, label, techniques};
use super::stack::Stack;
use crate::source::xml::Element;
use glam::DAffine3;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

/// The deepest nesting of nodes, through instances too.
const MAX_DEPTH: usize = 256;
/// What a node takes in memory, counted in the numbers that a file may unpack to.
const NODE_COST: usize = 64;

/// What a `<node>` says, however many times it is in the scene.
pub struct Definition<'a> {
    pub element: Element<'a>,
    pub stack: Stack<'a>,
    /// Its `<instance_geometry>` and `<instance_controller>` elements.
    pub objects: Vec<Element<'a>>,
    /// Whether the tool that wrote the file did not show it.
    pub is_hidden: bool,
    children: Vec<Element<'a>>,
}

pub struct Node<'a> {
    pub definition: Rc<Definition<'a>>,
    pub parent: Option<usize>,
    /// It and its descendants.
    pub subtree: Range<usize>,
}

impl<'a> Node<'a> {
    /// Its `name`, or else its `id`.
    pub fn name(&self) -> Option<&'a str> {
        label(self.definition.element, "name").or(label(self.definition.element, "id"))
    }

    /// Relative to its parent, as written.
    pub fn local(&self) -> DAffine3 {
        self.definition.stack.matrix(&self.definition.stack.numbers)
    }
}

pub struct Tree<'a> {
    pub scene: Element<'a>,
    /// Depth first, in document order.
    pub nodes: Vec<Node<'a>>,
    /// By an attribute and its value, in rising order.
    labelled: HashMap<(&'static str, &'a str), Vec<usize>>,
}

impl<'a> Tree<'a> {
    pub fn read(document: &Document<'a>) -> Read<Self> {
        let scene = match descend(document.root, &["scene", "instance_visual_scene"]) {
            Some(instance) => document.follow(instance, "url", "visual_scene")?,
            None => (document.library("library_visual_scenes", "visual_scene").next())
                .ok_or_else(|| document.root.error("it has no <visual_scene>, so there is nothing to bake"))?,
        };
        let (mut tree, definitions) = (Self { scene, nodes: Vec::new(), labelled: HashMap::new() }, Cache::new());
        for node in scene.children_named("node") {
            tree.add(document, &definitions, node, None)?;
        }
        Ok(tree)
    }

    fn add(
        &mut self,
        document: &Document<'a>,
        definitions: &Cache<Definition<'a>>,
        element: Element<'a>,
        parent: Option<usize>,
    ) -> Read<()> {
        let above = || parent.into_iter().flat_map(|parent| self.ancestry(parent));
        if above().any(|node| self.nodes[node].definition.element.offset() == element.offset()) {
            return Err(element.error("the node contains itself through <instance_node>; remove one link"));
        } else if above().count() >= MAX_DEPTH {
            return Err(element.error(format!("its nodes are nested deeper than the limit of {MAX_DEPTH}")));
        }
        let definition = definitions.get(element, || Definition::read(document, element))?;
        let index = self.nodes.len();
        let mut cost = NODE_COST + definition.stack.numbers.len() + definition.objects.len();
        for attribute in ["id", "sid", "name"] {
            if let Some(text) = label(element, attribute) {
                self.labelled.entry((attribute, text)).or_default().push(index);
                cost += text.len() / 4;
            }
        }
        document.spend(cost, element)?;
        self.nodes.push(Node { definition: definition.clone(), parent, subtree: index..index });
        for &child in &definition.children {
            self.add(document, definitions, child, Some(index))?;
        }
        self.nodes[index].subtree.end = self.nodes.len();
        Ok(())
    }

    /// A node, its parent, and so on.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// The nodes whose `id`, `sid` or `name` is `text`.
    pub fn labelled<'s>(&'s self, attribute: &'static str, text: &'s str) -> &'s [usize] {
        let labelled: &HashMap<(&str, &str), Vec<usize>> = &self.labelled;
        labelled.get(&(attribute, text)).map_or(&[], Vec::as_slice)
    }

    /// The first of [`Self::labelled`] among some nodes.
    pub fn first_among(&self, among: &Range<usize>, attribute: &'static str, text: &str) -> Option<usize> {
        let nodes = self.labelled(attribute, text);
        nodes.get(nodes.partition_point(|&node| node < among.start)).copied().filter(|node| among.contains(node))
    }

    /// Each `<instance_geometry>` and `<instance_controller>`, with its node.
    pub fn objects(&self) -> impl Iterator<Item = (usize, Element<'a>)> {
        let nodes = self.nodes.iter().enumerate();
        nodes.flat_map(|(index, node)| node.definition.objects.iter().map(move |&object| (index, object)))
    }

    /// A node in the scene's space, as written.
    pub fn world(&self, node: usize) -> DAffine3 {
        self.ancestry(node).fold(DAffine3::IDENTITY, |below, node| self.nodes[node].local() * below)
    }
}

impl<'a> Definition<'a> {
    fn read(document: &Document<'a>, element: Element<'a>) -> Read<Self> {
        let (mut objects, mut children) = (Vec::new(), Vec::new());
        for child in element.children() {
            match child.name() {
                "node" => children.push(child),
                "instance_node" => match document.follow(child, "url", "node") {
                    Ok(node) => children.push(node),
                    Err(missing) => document.warn(child.error(format!("a node is left out: {}", missing.message))),
                },
                "instance_geometry" | "instance_controller" => objects.push(child),
                _ => {}
            }
        }
        Ok(Self { element, stack: Stack::read(element)?, objects, is_hidden: is_hidden(element), children })
    }
}

/// The standard has no word for it, so each exporter has its own.
fn is_hidden(node: Element) -> bool {
    techniques(node).flat_map(Element::children).any(|setting| match setting.name() {
        "visibility" => setting.text().starts_with(['0', 'f', 'F']),
        "SI_Visibility" => setting.children().take(1).chain([setting]).any(|value| value.text() == "FALSE"),
        _ => false,
    })
}
