//! Helper sets: a flat list in the file, and a forest here.

use super::{File, Markup, Reader, Rigid, attribute, children, numbers, raw_attribute, required};
use crate::source::{Place, SourceError, suggest, xml::Element};
use std::collections::HashMap;

/// The helpers that share a `className`.
#[derive(Debug, Default)]
pub struct HelperSet {
    /// What objects call it.
    pub name: String,
    /// In the file's order.
    pub helpers: Vec<Helper>,
    file: String,
    places: HashMap<String, usize>,
}

/// A lead helper, or a sub helper.
#[derive(Debug)]
pub struct Helper {
    /// Unique in its set.
    pub name: String,
    /// In the object's frame.
    pub place: Rigid,
    /// What it says.
    pub markup: Markup,
    /// Places in the set's helpers, in order. There is no cycle.
    pub children: Vec<usize>,
    /// Places of leads in the set's helpers.
    pub alternatives: Vec<usize>,
    line: u32,
}

impl Helper {
    /// Whether it has no parent.
    pub fn is_lead(&self) -> bool {
        self.markup.parent.is_none()
    }
}

fn about(set: &str, helper: &str, (column, cause): (usize, String)) -> String {
    let column = if column > 0 { format!(", column {column} of its description") } else { String::new() };
    format!("set `{set}`, helper `{helper}`{column}: {cause}")
}

impl HelperSet {
    /// A fault of one of its helpers. `column` is 0 if there is none to give.
    pub fn fault(&self, helper: &Helper, column: usize, cause: String) -> SourceError {
        SourceError::new(&self.file, Place::Line(helper.line), about(&self.name, &helper.name, (column, cause)))
    }

    fn link(&mut self, warnings: &mut Vec<SourceError>) -> Result<(), SourceError> {
        for place in 0..self.helpers.len() {
            let helper = &self.helpers[place];
            let find = |(column, name): &(usize, String), what: &str, fits: fn(&Helper) -> bool| {
                self.places.get(name).copied().filter(|&found| fits(&self.helpers[found])).ok_or_else(|| {
                    let others = self.helpers.iter().filter(|other| fits(other)).map(|other| other.name.as_str());
                    self.fault(helper, *column, format!("`{name}` is not a {what} of the set{}", suggest(name, others)))
                })
            };
            let parent = helper.markup.parent.as_ref().map(|parent| find(parent, "helper", |_| true)).transpose()?;
            let alternatives = helper.markup.alternatives.iter().map(|name| find(name, "lead helper", Helper::is_lead));
            let alternatives: Vec<usize> = alternatives.collect::<Result<_, _>>()?;
            if parent.is_some() && !alternatives.is_empty() {
                warnings.push(self.fault(helper, 0, "its alternatives are ignored, since it is not a lead".into()));
            }
            match parent {
                Some(parent) => self.helpers[parent].children.push(place),
                None => self.helpers[place].alternatives = alternatives,
            }
        }
        let mut reached: Vec<bool> = self.helpers.iter().map(Helper::is_lead).collect();
        let mut waiting: Vec<usize> = (0..reached.len()).filter(|&place| reached[place]).collect();
        while let Some(place) = waiting.pop() {
            reached[place] = true;
            waiting.extend(&self.helpers[place].children);
        }
        let Some(mut place) = reached.iter().position(|reached| !reached) else { return Ok(()) };
        // The first helper that no lead reaches may only hang from the cycle.
        while let (false, Some((_, parent))) = (reached[place], &self.helpers[place].markup.parent) {
            reached[place] = true;
            place = self.places[parent];
        }
        let column = self.helpers[place].markup.parent.as_ref().map_or(0, |parent| parent.0);
        Err(self.fault(&self.helpers[place], column, "its parents form a cycle; make one of them a lead".into()))
    }
}

impl<'a> Reader<'a> {
    /// Reads the sets of a file, in the order of their first helpers.
    pub fn helper_sets(&mut self, file: &File<'a>) -> Result<Vec<HelperSet>, SourceError> {
        let (mut sets, mut places) = (Vec::new(), HashMap::new());
        file.xml("SmartObjectsLibrary", |root| {
            children(root, "Helper").try_for_each(|element| {
                let name = required(element, "className")?;
                let place = *places.entry(name.to_owned()).or_insert(sets.len());
                if place == sets.len() {
                    sets.push(HelperSet { name: name.into(), file: file.name(), ..HelperSet::default() });
                }
                self.add_helper(element, &mut sets[place])
            })
        })?;
        sets.iter_mut().try_for_each(|set| set.link(&mut self.warnings))?;
        Ok(sets)
    }

    fn add_helper(&mut self, element: Element, set: &mut HelperSet) -> Result<(), SourceError> {
        let name = required(element, "name")?;
        let fault = |fault| element.error(about(&set.name, name, fault));
        if set.places.contains_key(name) {
            self.warnings.push(fault((0, "the name is repeated; the first helper is kept".into())));
            return Ok(());
        }
        let place = Rigid::written(numbers(element, "pos")?.unwrap_or_default(), None, numbers(element, "rot")?);
        let (description, mut warnings) = (raw_attribute(element, "description").unwrap_or_default(), Vec::new());
        let markup = Markup::parse(description, |key| attribute(element, key), &mut warnings).map_err(fault)?;
        self.warnings.extend(warnings.into_iter().map(fault));
        let (place, line) = (place.map_err(|cause| fault((0, cause)))?, element.line());
        set.places.insert(name.into(), set.helpers.len());
        set.helpers.push(Helper {
            name: name.into(),
            place,
            markup,
            children: Vec::new(),
            alternatives: Vec::new(),
            line,
        });
        Ok(())
    }
}
