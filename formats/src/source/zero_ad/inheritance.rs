//! The tree that a template's parents, mixins and own elements add up to.

use super::numbers::{Decimal, Fixed};
use super::reference::{Chain, Known, Origin, Reference, with_root};
use super::{TEMPLATES, schema};
use crate::source::{Files, SourceError, xml::Element};
use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::sync::Arc;

/// The most files that make up one template. Each `a|b` can double them.
const MAX_FILES: usize = 1000;

/// The components that say anything about animation.
const COMPONENTS: [&str; 6] = ["Attack", "Heal", "Identity", "Sound", "UnitMotion", "VisualActor"];

/// What the parents that the templates of one mod have named so far add up to, and from how many files.
#[derive(Default)]
pub struct Parents(Known<(Node, usize)>);

/// An element after inheritance. An attribute is a child whose name starts with `@`.
#[derive(Clone)]
pub(super) struct Node {
    pub(super) text: String,
    /// What an `op` made of the text. A fault counts only if the number is asked for.
    computed: Option<Result<Fixed, SourceError>>,
    /// The last element that set the value.
    pub(super) origin: Origin,
    /// Shared with its parent template's until they change.
    children: BTreeMap<String, Arc<Node>>,
    /// The top node has those of all the files that made it.
    pub(super) warnings: Vec<SourceError>,
}

impl Node {
    fn new(text: &str, origin: Origin) -> Self {
        Self { text: text.into(), computed: None, origin, children: BTreeMap::new(), warnings: Vec::new() }
    }

    /// A node whose child `Entity` is the template that `name` names.
    pub(super) fn load(files: &Files, parents: &Parents, name: &Reference) -> Result<Self, SourceError> {
        let mut top = Self::new("", name.origin.clone());
        top.inherit(files, parents, name, &Chain::default(), &mut 0)?;
        Ok(top)
    }

    /// A parent that is laid over nothing always gives the same, so it is read once for all its children.
    fn inherit_from_parent(
        &mut self,
        files: &Files,
        parents: &Parents,
        parent: &Reference,
        chain: &Chain,
        read: &mut usize,
    ) -> Result<(), SourceError> {
        let (is_first, before) = (self.children.is_empty(), *read);
        // One that may pass a limit from here is read again, for its message.
        let fits = |count: usize| is_first && chain.has_room_for(count) && before + count <= MAX_FILES;
        if let Some(known) = parents.0.get(&parent.name).filter(|known| fits(known.1)) {
            (self.children, *read) = (known.0.children.clone(), before + known.1);
            self.warnings.clone_from(&known.0.warnings);
            return Ok(());
        }
        self.inherit(files, parents, parent, chain, read)?;
        if is_first {
            parents.0.insert(&parent.name, (self.clone(), *read - before));
        }
        Ok(())
    }

    fn inherit(
        &mut self,
        files: &Files,
        parents: &Parents,
        names: &Reference,
        chain: &Chain,
        read: &mut usize,
    ) -> Result<(), SourceError> {
        for name in names.name.rsplit('|').filter_map(|name| Reference::new(name, names.origin.clone())) {
            *read += 1;
            if *read > MAX_FILES {
                return Err(name
                    .origin
                    .error(format!("the template inherits from more than the limit of {MAX_FILES} files")));
            }
            let paths =
                ["special/filter/", "mixins/", ""].map(|folder| format!("{TEMPLATES}/{folder}{}.xml", name.name));
            let path = match paths[..2].iter().find_map(|path| files.find(path).ok().flatten()) {
                Some(path) => path,
                None => name.find_among(files, &paths[2..])?,
            };
            let chain = chain.then(&path, &name.origin, "parents")?;
            with_root(files, &path, &["Entity"], |root| {
                if let Some(parent) = Reference::in_attribute(root, "parent") {
                    self.inherit_from_parent(files, parents, &parent, &chain, read)?;
                }
                self.apply(root);
                check(root, &mut self.warnings);
                Ok::<_, SourceError>(())
            })?;
        }
        Ok(())
    }

    /// Applies an element to the child of the same tag.
    fn apply(&mut self, element: Element) {
        let has = |attribute| element.attribute(attribute).is_some();
        if has("disable") || has("replace") {
            self.children.remove(element.name());
        }
        if has("disable") || has("merge") && !self.children.contains_key(element.name()) {
            return;
        }
        let origin = Origin::of(element);
        let node = self.children.entry(element.name().into()).or_insert_with(|| Self::new("", origin.clone()).into());
        let node = Arc::make_mut(node);
        if let Some(op) = element.attribute("op") {
            (node.computed, node.origin) = (Some(node.combine(op.trim(), element)), origin.clone());
        } else if element.attribute("datatype").map(str::trim) == Some("tokens") {
            (node.text, node.computed, node.origin) = (tokens(&node.text, &element.text()), None, origin.clone());
        } else if !has("merge") {
            (node.text, node.computed, node.origin) = (element.text(), None, origin.clone());
        }
        children_that_matter(element).for_each(|child| node.apply(child));
        if has("filtered") {
            let mentioned: HashSet<_> = element.children().map(Element::name).collect();
            node.children.retain(|name, _| mentioned.contains(name.as_str()));
        }
        for (name, value) in element.attributes() {
            node.children.insert(format!("@{name}"), Self::new(value, origin.clone()).into());
        }
    }

    fn combine(&self, op: &str, element: Element) -> Result<Fixed, SourceError> {
        let absent = self.text.is_empty() && self.computed.is_none();
        let inherited = Fixed::new(if absent { Decimal::default() } else { self.number(element.name())? });
        let operand = Decimal::parse(element.name(), &element.text(), "a number");
        let operand = Fixed::new(operand.map_err(|fault| element.error(fault))?);
        match op {
            "add" => Ok(inherited.plus(operand)),
            "mul" => Ok(inherited.times(operand)),
            "mul_round" => Ok(inherited.times(operand).rounded()),
            _ => Err(element.attribute_error("op", format!("op is \"{op}\"; it must be add, mul or mul_round"))),
        }
    }

    /// The node at a path such as `UnitMotion/WalkSpeed`.
    pub(super) fn at(&self, path: &str) -> Option<&Self> {
        path.split('/').try_fold(self, |node, name| node.children.get(name).map(Arc::as_ref))
    }

    /// The children that are not attributes.
    pub(super) fn elements(&self) -> impl Iterator<Item = (&String, &Self)> {
        self.children.iter().filter(|(name, _)| !name.starts_with('@')).map(|(name, node)| (name, node.as_ref()))
    }

    /// Its value, which messages call `name`.
    pub(super) fn number(&self, name: &str) -> Result<Decimal, SourceError> {
        match &self.computed {
            Some(computed) => computed.clone().map(Fixed::decimal),
            None => Decimal::parse(name, &self.text, "a number").map_err(|fault| self.origin.error(fault)),
        }
    }
}

fn children_that_matter(element: Element<'_>) -> impl Iterator<Item = Element<'_>> {
    element.children().filter(move |child| element.name() != "Entity" || COMPONENTS.contains(&child.name()))
}

fn check(element: Element, warnings: &mut Vec<SourceError>) {
    schema::check_template(element, warnings);
    children_that_matter(element).for_each(|child| check(child, warnings));
}

/// `-x` removes the first `x`, and any other token is appended unless it is inherited.
fn tokens(inherited: &str, changes: &str) -> String {
    let mut list: Vec<_> = inherited.split_whitespace().map(Some).collect();
    let mut places = HashMap::<_, VecDeque<_>>::new();
    for (place, token) in inherited.split_whitespace().enumerate() {
        places.entry(token).or_default().push_back(place);
    }
    let inherited: HashSet<_> = places.keys().copied().collect();
    for token in changes.split_whitespace() {
        if let Some(unwanted) = token.strip_prefix('-') {
            if let Some(place) = places.get_mut(unwanted).and_then(VecDeque::pop_front) {
                list[place] = None;
            }
        } else if !inherited.contains(token) {
            places.entry(token).or_default().push_back(list.len());
            list.push(Some(token));
        }
    }
    list.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
