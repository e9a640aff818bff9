//! Channels: which numbers of which nodes the samplers drive.

use super::document::{Cache, Document, label, techniques};
use super::sampler::Sampler;
use super::stack::{Kind, Stack, Step};
use super::tree::Tree;
use super::{Dialect, Read};
use crate::source::xml::Element;
use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

/// What a channel takes in memory for each node that it moves, counted in the numbers that a file may unpack to.
const CHANNEL_COST: usize = 16;

/// A `<channel>` as it moves one node.
pub struct Channel<'a> {
    pub element: Element<'a>,
    pub node: usize,
    /// Of the step that it changes.
    pub kind: Kind,
    /// It has a key.
    pub sampler: Rc<Sampler>,
    /// Of the node's stack, one for each of the sampler's.
    pub numbers: Range<usize>,
    /// Where the step's numbers start in the node's stack.
    pub step_start: usize,
}

pub struct Channels<'a> {
    /// In document order.
    pub all: Vec<Channel<'a>>,
    /// Those of each `<animation>` and the ones inside it, by the element's offset.
    pub of_animation: HashMap<usize, Range<usize>>,
}

impl<'a> Channels<'a> {
    pub fn read(document: &Document<'a>, tree: &Tree<'a>, dialect: Dialect) -> Read<Self> {
        let channels = Self { all: Vec::new(), of_animation: HashMap::new() };
        let mut reader = Reader { document, tree, dialect, samplers: Cache::new(), skipped: BTreeMap::new(), channels };
        for animation in document.library("library_animations", "animation") {
            reader.animation(animation)?;
        }
        // Much of the game's own art has such channels, and its cached files give no warning either.
        for (cause, (first, count)) in reader.skipped.into_iter().filter(|_| dialect == Dialect::Standard) {
            let target = label(first, "target").unwrap_or_default();
            document.warn(first.error(format!("channels that {cause} are skipped ({count}), such as `{target}`")));
        }
        reader.channels.mend_rows_and_columns();
        Ok(reader.channels)
    }

    /// `(3)(0)` is a column and then a row. A file that so moves a matrix's last row, which is constant, means the reverse.
    fn mend_rows_and_columns(&mut self) {
        let by_pair = |channel: &Channel| channel.element.attribute("target").is_some_and(|to| to.contains(")("));
        let place = |channel: &Channel| channel.numbers.start - channel.step_start;
        let moves =
            |Channel { sampler, .. }: &Channel| (0..sampler.times.len()).any(|key| sampler.output(key, 0).abs() > 1e-6);
        if self.all.iter().any(|channel| by_pair(channel) && (12..15).contains(&place(channel)) && moves(channel)) {
            for channel in self.all.iter_mut().filter(|channel| by_pair(channel) && channel.kind == Kind::Matrix) {
                let number = channel.step_start + place(channel) % 4 * 4 + place(channel) / 4;
                channel.numbers = number..number + 1;
            }
        }
    }
}

/// The numbers of a stack at `time`. Of two channels for one number, the first wins.
pub fn numbers_at(stack: &Stack, channels: &[&Channel], time: f64) -> Vec<f64> {
    let mut numbers = stack.numbers.clone();
    for channel in channels.iter().rev() {
        for (own, number) in numbers[channel.numbers.clone()].iter_mut().enumerate() {
            *number = channel.sampler.value(own, time);
        }
    }
    numbers
}

/// What [`numbers_at`] costs, counted in the numbers that a file may unpack to.
pub fn cost(stack: &Stack, channels: &[&Channel]) -> usize {
    4 + stack.steps.len() + channels.len()
}

/// From the earliest key of some channels to the latest.
pub fn key_range<'c>(channels: impl Iterator<Item = &'c Channel<'c>>) -> Option<(f64, f64)> {
    let ranges = channels.filter_map(|channel| Some((*channel.sampler.times.first()?, *channel.sampler.times.last()?)));
    ranges.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

struct Reader<'r, 'a> {
    document: &'r Document<'a>,
    tree: &'r Tree<'a>,
    dialect: Dialect,
    samplers: Cache<Sampler>,
    /// By cause, the first channel and how many there are.
    skipped: BTreeMap<&'static str, (Element<'a>, usize)>,
    channels: Channels<'a>,
}

impl<'a> Reader<'_, 'a> {
    fn animation(&mut self, animation: Element<'a>) -> Read<()> {
        let first = self.channels.all.len();
        for child in animation.children() {
            if child.name() == "animation" {
                self.animation(child)?;
            } else if child.name() == "channel"
                && let Some(cause) = self.channel(child)?
            {
                self.skipped.entry(cause).or_insert((child, 0)).1 += 1;
            }
        }
        if goes_on_past_its_keys(animation) {
            self.document
                .warn(animation.error("its curves cycle or go on past their keys, and are held there instead"));
        }
        self.channels.of_animation.insert(animation.offset(), first..self.channels.all.len());
        Ok(())
    }

    /// Adds a channel, or says why it is skipped.
    fn channel(&mut self, element: Element<'a>) -> Read<Option<&'static str>> {
        let target = label(element, "target").unwrap_or_default();
        let (path, address) = target.rsplit_once('/').unwrap_or_default();
        let mut outcome = Some("drive no node's transform");
        for node in self.nodes(path) {
            let stack = &self.tree.nodes[node].definition.stack;
            self.document.spend(CHANNEL_COST + stack.steps.len(), element)?;
            let Some((step, numbers)) = stack.steps.iter().find_map(|step| Some((step, select(step, address)?))) else {
                continue;
            };
            let Some(source) = self.document.find(element, "source", "sampler") else {
                return Ok(Some("have no keys"));
            };
            let sampler = self.samplers.get(source, || Sampler::read(self.document, source, self.dialect))?;
            let numbers = match (sampler.width, numbers.len()) {
                _ if sampler.times.is_empty() => return Ok(Some("have no keys")),
                (given, wanted) if given == wanted => numbers,
                (1, 4) => numbers.end - 1..numbers.end,
                (given, wanted) => {
                    return Err(element.error(format!("`{target}` takes {wanted} numbers, and its keys have {given}")));
                }
            };
            let (kind, step_start) = (step.kind, step.numbers.start);
            self.document.spend(sampler.times.len(), element)?;
            self.channels.all.push(Channel { element, node, kind, sampler, numbers, step_start });
            outcome = None;
        }
        Ok(outcome)
    }

    /// An id, which stands for every instance of its node, and then any sids of nodes inside it.
    fn nodes(&self, path: &str) -> Vec<usize> {
        let tree = self.tree;
        let mut whole = ["id", "sid", "name"].into_iter().map(|attribute| tree.labelled(attribute, path));
        if let Some(nodes) = whole.find(|nodes| !nodes.is_empty()) {
            return nodes.into();
        }
        let (id, sids) = path.split_once('/').unwrap_or_default();
        let inside = |node: usize, sid| tree.first_among(&tree.nodes[node].subtree, "sid", sid);
        tree.labelled("id", id).iter().filter_map(|&node| sids.split('/').try_fold(node, inside)).collect()
    }
}

/// The numbers of a step that an address such as `rotateZ.ANGLE` or `transform(3)(0)` means, if it names that step.
fn select(step: &Step, address: &str) -> Option<Range<usize>> {
    let member = address.strip_prefix(step.sid?)?;
    let index = |text: &str| text.trim().parse::<u8>().ok().map(usize::from);
    let place = match member.to_ascii_uppercase().as_str() {
        "" => return Some(step.numbers.clone()),
        ".X" => 0,
        ".Y" => 1,
        ".Z" => 2,
        ".ANGLE" if step.kind == Kind::Skew => 0,
        ".ANGLE" => 3,
        other => {
            let inner = other.strip_prefix('(')?.strip_suffix(')')?;
            match inner.split_once(")(") {
                Some((column, row)) => index(column).filter(|&column| column < 4)? + 4 * index(row)?,
                None => index(inner)?,
            }
        }
    };
    (place < step.numbers.len()).then(|| step.numbers.start + place..step.numbers.start + place + 1)
}

/// Whether an animation has one of Maya's infinity modes, or one of the behaviours that COLLADA 1.5 has for them.
fn goes_on_past_its_keys(animation: Element) -> bool {
    let of_sources = animation.children_named("source").flat_map(|source| source.children_named("technique"));
    let settings = techniques(animation).chain(of_sources).flat_map(Element::children);
    let maya = settings.filter(|setting| setting.name().ends_with("_infinity")).map(Element::text);
    let attributes = animation.children_named("sampler").flat_map(Element::attributes);
    let standard = attributes.filter(|(name, _)| name.ends_with("_behavior")).map(|(_, mode)| mode.to_owned());
    maya.chain(standard).any(|mode| !["", "CONSTANT", "UNDEFINED"].contains(&mode.to_ascii_uppercase().as_str()))
}
