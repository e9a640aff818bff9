//! A request to a smart object, in names, as `objects query` and a scenario both give it.

use crate::Outcome;
use throng::Bank;
use throng::smart_object::{Answer, HelperSetId, Object, Query, TagId, Validator, World};
use throng_formats::source::objects::folded;

pub struct Request<'a> {
    pub class: &'a str,
    pub fragment: Option<&'a str>,
    pub tags: &'a [String],
    pub actor_tags: Option<&'a [String]>,
    pub category: Option<&'a str>,
    pub lead: Option<(HelperSetId, &'a str)>,
}

impl Request<'_> {
    /// A tag or a category that means nothing here is left out, with a warning.
    pub fn ask<'a>(
        &self,
        bank: &Bank,
        validator: &'a mut Validator,
        object: &Object,
        world: &mut impl World,
        mut warn: impl FnMut(String),
    ) -> Outcome<Answer<'a>> {
        let mut known = |names: &[String]| -> Vec<TagId> {
            let tags = trimmed(names).map(|name| bank.fragment_tag(name));
            tags.filter_map(|tag| tag.map_err(|error| warn(format!("a tag is left out: {error}"))).ok()).collect()
        };
        let (tags, actor_tags) = (known(self.tags), self.actor_tags.map(known));
        let mut query = Query::new(bank.actor_class(self.class)?).tags(&tags);
        query = actor_tags.as_deref().into_iter().fold(query, Query::actor_tags);
        if let Some(fragment) = self.fragment {
            query = query.fragment(bank.fragment(fragment)?);
        }
        if let Some((set, lead)) = self.lead {
            query = query.lead(bank.lead(set, lead)?);
        }
        match self.category.map(|name| (name, bank.name(name))) {
            Some((_, Ok(category))) => query = query.category(category),
            Some((name, Err(_))) => warn(format!("no helper has the category `{name}`")),
            None => {}
        }
        let answer = validator.query(&query, object, world)?;

        let asked = trimmed(self.tags).chain(trimmed(self.actor_tags.unwrap_or_default()));
        for name in asked.filter(|name| !name.starts_with('!') && bank.fragment_tag(name).is_ok()) {
            if !answer.resolutions().any(|resolution| resolution.tags().any(|own| folded(own) == folded(name))) {
                let why = "no fragment here knows it as that kind of tag, or another replaces or forbids it";
                warn(format!("the tag `{name}` is left out: {why}"));
            }
        }
        Ok(answer)
    }
}

fn trimmed(names: &[String]) -> impl Iterator<Item = &str> {
    names.iter().map(|name| name.trim()).filter(|name| !name.is_empty())
}
