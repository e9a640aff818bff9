//! Flattens each lead's tree into the combinations that it allows.
//!
//! A query only adds tags to all of them and picks among them by fragment, class and category, and none of that changes
//! their order. So the walk is made once, for the widest query, and those that still lack a fragment are kept.

use super::axes::{Axes, record};
use super::library::Library;
use crate::builder::{Builder, shared::Runs};
use crate::problem;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;
use throng_formats::bank::objects::{Check, Checks, Combination, Lead, MAX_CLASSES, Rule, Set};
use throng_formats::bank::{NONE, Run};
use throng_formats::source::objects::{Helper, HelperSet, Statement, folded};
use throng_formats::source::{SourceError, suggest};

/// A tree's combinations can double with each step down, so they are limited for each lead and for the bank.
const MAX_IN_LEAD: usize = 1 << 16;
const MAX_IN_BANK: usize = 1 << 20;
/// The most merges that are tried, each counted with the names that it copies.
const MAX_WORK: usize = 1 << 26;

/// What statements say together. Names are the bank's.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Context {
    fragment: u32,
    /// None for any.
    classes: Option<[u64; MAX_CLASSES / 64]>,
    checks: Checks,
    /// Those that are wanted, and those that are forbidden.
    tags: [Vec<u32>; 2],
}

impl Context {
    const ANY: Self = Self { fragment: NONE, classes: None, checks: Checks::USUAL, tags: [Vec::new(), Vec::new()] };

    /// None if the two rule each other out.
    fn merged(&self, own: &Self) -> Option<Self> {
        let classes = match (self.classes, own.classes) {
            (Some(above), Some(own)) => Some(std::array::from_fn(|word| above[word] & own[word])),
            (above, own) => above.or(own),
        };
        let agree = self.fragment == own.fragment || self.fragment.max(own.fragment) == NONE;
        (agree && classes != Some(Default::default())).then(|| Self {
            fragment: self.fragment.min(own.fragment),
            classes,
            checks: own.checks.over(self.checks),
            tags: [0, 1].map(|kind| {
                BTreeSet::from_iter(self.tags[kind].iter().chain(&own.tags[kind])).into_iter().copied().collect()
            }),
        })
    }

    fn size(&self) -> usize {
        1 + self.tags[0].len() + self.tags[1].len()
    }
}

pub fn write(builder: &mut Builder, library: &Library, axes: Axes) -> Result<(), SourceError> {
    let declared = builder.tables.objects.fragments.iter().rev().map(|fragment| (fragment.name, fragment.spelling));
    let (spellings, lists, looked_up) = (declared.collect(), Runs::default(), HashSet::new());
    let mut walker = Walker { builder, library, spellings, lists, looked_up, work: 0 };
    for (file, set) in &library.sets {
        let name = walker.builder.claim("helper set", &set.name, file)?;
        let places = Vec::from_iter((0..set.helpers.len()).filter(|&place| set.helpers[place].is_lead()));
        let mut leads = Vec::new();
        for lead in places.iter().map(|&place| &set.helpers[place]) {
            let (name, combinations) = (walker.builder.name(&lead.name), walker.walk(set, lead)?);
            let alternatives =
                lead.alternatives.iter().map(|other| places.partition_point(|place| place < other) as u32);
            let alternatives = Run::append(&mut walker.builder.tables.objects.alternatives, alternatives);
            leads.push(Lead { place: record(axes.rigid(lead.place)), name, spare: 0, alternatives, combinations });
        }
        let combinations = &walker.builder.tables.objects.combinations;
        let offers_a_fragment = |lead: &Lead| lead.combinations.of(combinations).iter().any(|own| own.fragment != NONE);
        if let Some(first) = set.helpers.first().filter(|_| library.placed.contains_key(&set.name))
            && !leads.iter().any(offers_a_fragment)
        {
            let cure = "give one a `description` such as Animation('SitDown','front')";
            walker.builder.warn(set.fault(
                first,
                0,
                format!("no helper of the set names a fragment, so its objects pass unchecked; {cure}"),
            ));
        }
        missing_tree(set)
            .into_iter()
            .for_each(|fault| walker.builder.warn_as(problem::Rule::HelperSetWithoutTree, fault));
        let objects = &mut walker.builder.tables.objects;
        objects.sets.push(Set { name, leads: Run::append(&mut objects.leads, leads) });
    }
    Ok(())
}

/// `Parent` is Throng's own statement, so in a file from the game every helper is a lead. One that was meant to add
/// tags to its parent's fragment then offers nothing, and passes every check.
fn missing_tree(set: &HelperSet) -> Option<SourceError> {
    let names_a_fragment = |helper: &Helper| helper.markup.statements.iter().any(|own| own.fragment.is_some());
    if set.helpers.len() < 2 || !set.helpers.iter().all(Helper::is_lead) {
        return None;
    }
    let stray = set.helpers.iter().find(|helper| !helper.markup.statements.is_empty() && !names_a_fragment(helper))?;
    let cause = "the set has no tree, so this helper is a lead of its own, with no fragment for its tags to apply to";
    Some(set.fault(stray, 0, format!("{cause}; name the helper above each sub helper, as in Parent('Seat')")))
}

struct Walker<'a, 'b> {
    builder: &'a mut Builder<'b>,
    library: &'a Library<'a>,
    /// How each fragment is written in reports.
    spellings: HashMap<u32, u32>,
    lists: Runs,
    /// Fragments and tags whose meeting has been checked.
    looked_up: HashSet<[u32; 2]>,
    work: usize,
}

impl Walker<'_, '_> {
    fn walk(&mut self, set: &HelperSet, lead: &Helper) -> Result<Run, SourceError> {
        let start = self.builder.tables.objects.combinations.len();
        let mut waiting = vec![(lead, Rc::<[Context]>::from([Context::ANY]), None)];
        while let Some((helper, mut contexts, categories)) = waiting.pop() {
            let categories = self.categories(set, helper, categories);
            let statements =
                helper.markup.statements.iter().filter_map(|statement| self.context(set, helper, statement));
            let (statements, mut merged, mut seen) = (Vec::from_iter(statements), Vec::new(), HashSet::new());
            let incoming = if statements.is_empty() { &[] } else { &contexts[..] };
            for (above, own) in incoming.iter().flat_map(|above| statements.iter().map(move |own| (above, own))) {
                self.work += above.size() + own.size();
                let count = self.builder.tables.objects.combinations.len();
                if count - start > MAX_IN_LEAD || count > MAX_IN_BANK || self.work > MAX_WORK {
                    let limits = format!(
                        "the limits are {MAX_IN_LEAD} for a lead and {MAX_IN_BANK} in all, or fewer with many tags"
                    );
                    return Err(set.fault(
                        helper,
                        0,
                        format!("its statements and those above make too many combinations; {limits}"),
                    ));
                }
                if let Some(context) = above.merged(own).filter(|context| seen.insert(context.clone())) {
                    self.emit(set, helper, &context, categories);
                    merged.push(context);
                }
            }
            if !helper.markup.statements.is_empty() {
                contexts = merged.into();
            }
            waiting
                .extend(helper.children.iter().rev().map(|&child| (&set.helpers[child], contexts.clone(), categories)));
        }
        Ok(Run { start: start as u32, len: (self.builder.tables.objects.combinations.len() - start) as u32 })
    }

    /// Those that a request must name one of, to get past this helper and all above it.
    fn categories(&mut self, set: &HelperSet, helper: &Helper, above: Option<Run>) -> Option<Run> {
        let own = BTreeSet::from_iter(helper.markup.categories.iter().map(|category| self.builder.name(category)));
        if own.is_empty() {
            return above;
        }
        let lists = &mut self.builder.tables.objects.lists;
        let fits = |name: &u32| above.is_none_or(|above| above.of(lists).binary_search(name).is_ok());
        let both = Vec::from_iter(own.into_iter().filter(fits));
        let run = self.lists.share(lists, &both);
        if both.is_empty() {
            self.builder.warn(set.fault(
                helper,
                0,
                "its category differs from one above it, so no request reaches it".into(),
            ));
        }
        Some(run)
    }

    /// None if it omits its animations, which nothing below can undo.
    fn context(&mut self, set: &HelperSet, helper: &Helper, statement: &Statement) -> Option<Context> {
        let mut classes = (!statement.classes.is_empty()).then_some([0; MAX_CLASSES / 64]);
        let known = self.library.classes.iter().map(|member| member.class.name.as_str());
        for name in &statement.classes {
            if let Some(class) = known.clone().position(|own| own == name) {
                classes.get_or_insert_default()[class / 64] |= 1 << (class % 64);
            } else {
                let cause =
                    format!("`{name}` matches nobody, since it is no actor class{}", suggest(name, known.clone()));
                self.builder.warn(set.fault(helper, 0, cause));
            }
        }
        if statement.checks.rule(Check::Animation) == Rule::Omitted {
            return None;
        }
        let mut tags = [Vec::new(), Vec::new()];
        for tag in &statement.tags {
            tags[usize::from(tag.starts_with('!'))]
                .push(self.builder.name(&folded(tag.trim_start_matches('!').trim())));
        }
        let fragment = statement.fragment.as_ref().map_or(NONE, |written| {
            let name = self.builder.name(&folded(written));
            self.spellings.entry(name).or_insert_with(|| self.builder.name(written));
            name
        });
        Some(Context { fragment, classes, checks: statement.checks.with(Check::Animation, Rule::Usual), tags })
    }

    fn emit(&mut self, set: &HelperSet, helper: &Helper, context: &Context, categories: Option<Run>) {
        let spelling = self.spellings.get(&context.fragment).copied().unwrap_or(NONE);
        for &tag in context.tags.iter().flatten().filter(|_| spelling != NONE) {
            if self.looked_up.insert([spelling, tag]) {
                self.warn_if_unknown(set, helper, [spelling, tag]);
            }
        }
        let (helper, objects) = (self.builder.name(&helper.name), &mut self.builder.tables.objects);
        let [tags, forbidden] = context.tags.each_ref().map(|tags| self.lists.share(&mut objects.lists, tags));
        objects.combinations.push(Combination {
            classes: context.classes.unwrap_or_default(),
            helper,
            fragment: context.fragment,
            spelling,
            checks: context.checks,
            is_reserved: categories.is_some().into(),
            categories: categories.unwrap_or_default(),
            tags,
            forbidden,
        });
    }

    /// Classes differ in what they have, so a tag is taken for a mistake only if none with the fragment has it.
    fn warn_if_unknown(&mut self, set: &HelperSet, helper: &Helper, names: [u32; 2]) {
        let [fragment, tag] = names.map(|name| self.builder.tables.view().name(name));
        let vocabularies = self.library.databases.iter().filter_map(|(_, database)| {
            Some([&*database.fragments[database.names.find(fragment)?].tags, &database.tags])
        });
        let mut vocabularies = vocabularies.flatten().peekable();
        if vocabularies.peek().is_some() && vocabularies.all(|vocabulary| vocabulary.find(tag).is_none()) {
            let cause = format!("`{tag}` is left out, since it is neither a tag of `{fragment}` nor a global one");
            self.builder.warn(set.fault(helper, 0, cause));
        }
    }
}
