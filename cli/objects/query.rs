//! `throng objects query`.

use super::{Inputs, Request, attempt_json, attempts, clip_of, find_object, joined, result};
use crate::Outcome;
use crate::options::Format;
use crate::output::{self, count, printable};
use clap::Args;
use serde_json::{Value, json};
use std::io::Write;
use throng::smart_object::{Location, Object, Resolution, Validator};
use throng_sandbox::level::{Level, decimals, heading, stance};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// The object's name
    #[arg(long, allow_hyphen_values = true)]
    object: String,
    /// The actor's class
    #[arg(long)]
    class: String,
    /// The action, such as SitDown; without one, any
    #[arg(long)]
    fragment: Option<String>,
    /// Tags to add to every combination. A ! in front forbids one
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    tags: Vec<String>,
    /// The actor's global tags, in place of its class's
    #[arg(long, value_name = "TAG,...", value_delimiter = ',')]
    actor_tags: Option<Vec<String>>,
    /// Also reach the helpers of this category
    #[arg(long)]
    category: Option<String>,
    /// One lead helper; without one, any
    #[arg(long)]
    lead: Option<String>,
    /// Line up with the object's pivot, and not with its helpers
    #[arg(long, conflicts_with = "lead", requires = "fragment")]
    pivot: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let level = arguments.inputs.open(false)?;
    let (bank, (id, placed)) = (&level.bank, find_object(&level, &arguments.object)?);
    let set = bank.helper_set(&placed.set)?;
    let request = Request {
        class: &arguments.class,
        fragment: arguments.fragment.as_deref(),
        tags: &arguments.tags,
        actor_tags: arguments.actor_tags.as_deref(),
        category: arguments.category.as_deref(),
        lead: arguments.lead.as_deref().map(|lead| (set, lead)),
    };
    let at = placed.place.with_axes_swapped();
    let object = if arguments.pivot {
        Object::pivot(id, Location::new(at.position.into(), at.rotation.into()))
    } else {
        placed.object
    };
    let mut validator = Validator::new(bank.clone());
    let warn = |warning| output::note("warning", warning);
    let answer = request.ask(bank, &mut validator, &object, &mut level.terrain.probe(), warn)?;
    let passing = answer.passing().count();
    let printed = if arguments.format.json {
        let combinations: Value = answer.resolutions().map(|resolution| describe(&level, &resolution)).collect();
        output::json(out, &json!({"passing": passing, "combinations": combinations}))
    } else {
        let lines = answer.resolutions().flat_map(|resolution| explain(&level, &resolution));
        let summary = (passing > 0).then(|| format!("{} passed", count(passing, "variant")));
        lines.chain(summary).try_for_each(|line| Ok(writeln!(out, "{}", printable(&line))?))
    };
    match (passing, answer.resolutions().count()) {
        (0, 0) => Err("nothing plays: no helper offers that to this class, in this category".into()),
        (0, _) => Err("nothing plays: no variant passed".into()),
        _ => printed,
    }
}

fn explain(level: &Level, resolution: &Resolution) -> Vec<String> {
    let place = resolution
        .lead()
        .zip(resolution.helper())
        .map_or("The pivot".into(), |(lead, helper)| format!("{lead}, from {helper}"));
    let mut lines = vec![format!("{place}: {} with {}", resolution.fragment(), joined(resolution.tags()))];
    if let [chosen, others @ ..] = &Vec::from_iter(resolution.candidates().map(joined))[..] {
        let others = if others.is_empty() {
            "the only candidate".into()
        } else {
            format!("which outranks {}", others.join(", "))
        };
        let repeat = if resolution.variants().is_empty() { "; its variants are listed above" } else { "" };
        lines.push(format!("  the entry with {chosen}, {others}{repeat}"));
    }
    let shown = |location: Location| {
        let (position, yaw) = stance(location);
        format!("{} yaw {}", decimals(position).join(" "), heading(yaw))
    };
    lines.extend(attempts(resolution).map(|variant| {
        let what = variant.map_or(String::new(), |variant| {
            let (clip, kind) = (clip_of(level, variant).unwrap_or("no clip"), variant.kind().as_str());
            format!(
                "[{}] {clip}, {kind} from {} to {}: ",
                variant.option(),
                shown(variant.start()),
                shown(variant.end())
            )
        });
        let why = level.finding(resolution, variant).map_or(String::new(), |finding| format!(": {}", finding.text));
        format!("  {what}{}{why}", result(resolution, variant))
    }));
    lines
}

fn describe(level: &Level, resolution: &Resolution) -> Value {
    json!({
        "lead": resolution.lead(),
        "helper": resolution.helper(),
        "fragment": resolution.fragment(),
        "request": Vec::from_iter(resolution.tags()),
        "candidates": Vec::from_iter(resolution.candidates().map(Vec::from_iter)),
        "tried": Vec::from_iter(attempts(resolution).map(|variant| attempt_json(level, resolution, variant))),
    })
}
