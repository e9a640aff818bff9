//! `throng objects verify`.

use super::{Inputs, attempt_json, attempts, clip_of, find_object, joined, result};
use crate::Outcome;
use crate::files::{check_outputs, write};
use crate::options::{Format, number_in};
use crate::output::{count, printable};
use clap::Args;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Value, json};
use std::io::Write;
use std::path::PathBuf;
use throng::smart_object::{Answer, Resolution, Validator, Variant, Verdict};
use throng_sandbox::level::{Level, Placed, Plan, PlanOptions, Report, Sheet, decimals, entry_tags};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    inputs: Inputs,
    /// Write a row for each invalid object
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Write a row for each lead helper
    #[arg(long, value_name = "FILE")]
    leads_csv: Option<PathBuf>,
    /// Write a row for each variant
    #[arg(long, value_name = "FILE")]
    variants_csv: Option<PathBuf>,
    /// Verify and draw only these actor classes
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    classes: Vec<String>,
    /// Verify and draw only the actor class with this id
    #[arg(long, value_name = "ID", conflicts_with = "classes", allow_negative_numbers = true)]
    class_id: Option<i64>,
    #[command(flatten)]
    format: Format,
    /// Draw the level's plan
    #[arg(long, value_name = "FILE")]
    svg: Option<PathBuf>,
    #[command(flatten)]
    drawing: Drawing,
}

#[derive(Args)]
#[command(next_help_heading = "Options of --svg")]
#[group(requires = "svg")]
struct Drawing {
    /// Draw only this object, and the ground around it; repeatable
    #[arg(long, value_name = "OBJECT", allow_hyphen_values = true)]
    select: Vec<String>,
    /// Draw only variants that fit an item, as in 'SitDown:front,fast;StandUp'
    #[arg(long, value_name = "FILTER")]
    animations: Option<String>,
    /// Hide invalid lead helpers
    #[arg(long)]
    only_valid: bool,
    /// Also mark every helper where its file puts it
    #[arg(long)]
    helper_positions: bool,
    /// Hide each helper's list of animations
    #[arg(long)]
    omit_text: bool,
    /// Show how far from each free end the navmesh may be
    #[arg(long)]
    tolerances: bool,
    /// Show those tolerances as outlines
    #[arg(long)]
    tolerance_outlines: bool,
    /// Show each variant's way, and its nearest point of the navmesh
    #[arg(long)]
    all_solutions: bool,
    /// Show where actors touch colliders
    #[arg(long)]
    intersections: bool,
    /// Show those contacts with the colliders' names
    #[arg(long)]
    intersection_names: bool,
    /// Raise helpers and points up the page
    #[arg(long, value_name = "METRES", value_parser = number_in(-1e3..=1e3), allow_negative_numbers = true)]
    z_offset: Option<f64>,
    /// The width of the line from a raised point to its true place [default: 0.01]
    #[arg(long, value_name = "METRES", value_parser = number_in(0.0..=1e3))]
    link_width: Option<f64>,
}

impl Drawing {
    fn plan<'a>(&self, level: &'a Level) -> Outcome<Plan<'a>> {
        self.select.iter().try_for_each(|name| find_object(level, name).map(drop))?;
        let options = PlanOptions {
            selection: self.select.clone(),
            animations: self.animations.clone().unwrap_or_default(),
            helper_positions: self.helper_positions,
            only_valid: self.only_valid,
            omit_text: self.omit_text,
            tolerances: self.tolerances,
            tolerance_outlines: self.tolerance_outlines,
            all_solutions: self.all_solutions,
            intersections: self.intersections,
            intersection_names: self.intersection_names,
            z_offset: self.z_offset.unwrap_or(0.0),
            link_width: self.link_width.unwrap_or(0.01),
        };
        let plan = Plan::new(level, options);
        plan.unknown_names().for_each(|error| crate::output::note("warning", format!("in --animations, {error}")));
        Ok(plan)
    }
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let Arguments { inputs, csv, leads_csv, variants_csv, svg, format, .. } = arguments;
    let outputs = Vec::from_iter([csv, leads_csv, variants_csv, svg].into_iter().flatten());
    check_outputs(&Vec::from_iter(inputs.bank.iter().chain([&inputs.level])), None, &outputs)?;
    let level = inputs.open(arguments.drawing.helper_positions)?;
    let (mut validator, mut world) = (Validator::new(level.bank.clone()), level.terrain.probe());
    let named = arguments.classes.iter().map(|name| level.bank.actor_class(name.trim()));
    let classes: Vec<_> =
        named.chain(arguments.class_id.map(|id| level.bank.actor_class_by_id(id))).collect::<Result<_, _>>()?;
    if !classes.is_empty() {
        validator.limit_to(&classes)?;
    }
    let reports = [(csv, Report::Results), (leads_csv, Report::Leads), (variants_csv, Report::Variants)].into_iter();
    let mut sheets = Vec::from_iter(reports.filter_map(|(path, report)| Some((path.as_ref()?, Sheet::new(report)))));
    let mut plan = svg.as_ref().map(|_| arguments.drawing.plan(&level)).transpose()?;

    let style = ProgressStyle::with_template("Verifying {bar:30} {pos}/{len}")?;
    let (bar, mut text, mut invalid) = (ProgressBar::new(level.objects.len() as u64).with_style(style), Vec::new(), 0);
    for placed in &level.objects {
        let answer =
            validator.verify(&placed.object, &mut world).map_err(|error| format!("`{}`: {error}", placed.name))?;
        sheets.iter_mut().try_for_each(|(_, sheet)| sheet.add(&level, placed, &answer))?;
        plan.iter_mut().for_each(|plan| plan.add(placed, &answer));
        invalid += usize::from(!answer.is_valid());
        if format.json {
            text.extend((!text.is_empty()).then_some(b','));
            serde_json::to_writer(&mut text, &describe(&level, placed, &answer))?;
        } else if !answer.is_valid() {
            explain(&level, placed, &answer, &mut text)?;
        }
        bar.inc(1);
    }
    bar.finish_and_clear();
    sheets.into_iter().try_for_each(|(path, sheet)| write(path, sheet.finish()?))?;
    svg.iter().zip(plan).try_for_each(|(path, plan)| write(path, plan.to_svg()))?;

    let (text, objects) = (String::from_utf8(text)?, count(level.objects.len(), "object"));
    let printed = match (format.json, invalid) {
        (true, _) => {
            writeln!(out, r#"{{"objects":[{text}],"invalid":{invalid},"warnings":{}}}"#, json!(level.warnings))
        }
        (false, 0) => writeln!(out, "The verification passed: {objects}, none invalid"),
        (false, _) => out.write_all(text.as_bytes()),
    };
    // A reader that stops early must not turn a failure into a success.
    if invalid > 0 {
        Err(format!("the verification failed: {objects}, {invalid} invalid").into())
    } else {
        Ok(printed?)
    }
}

/// The variants that were tried. Combinations that gave none are usual, and matter only if all did.
fn telling<'a>(tried: impl Iterator<Item = Resolution<'a>>) -> Vec<(Resolution<'a>, Option<&'a Variant>)> {
    let mut all =
        Vec::from_iter(tried.flat_map(|resolution| attempts(&resolution).map(move |variant| (resolution, variant))));
    if all.iter().any(|(_, variant)| variant.is_some()) {
        all.retain(|(_, variant)| variant.is_some());
    }
    all
}

fn explain(level: &Level, placed: &Placed, answer: &Answer, out: &mut Vec<u8>) -> std::io::Result<()> {
    let mut line = |text: String| writeln!(out, "{}", printable(&text));
    line(format!("{} ({} at {}) is invalid", placed.name, placed.set, decimals(placed.place.position).join(" ")))?;
    for lead in answer.leads() {
        let saved = if lead.verdict() == Verdict::Saved { ", but an alternative saves it" } else { "" };
        for failure in lead.failures() {
            line(format!("  {}: no {} for {}{saved}", lead.name(), failure.fragment(), failure.class()))?;
            for (resolution, variant) in telling(failure.resolutions()) {
                let what = variant.map_or(format!("from {}", resolution.helper().unwrap_or_default()), |variant| {
                    let clip = clip_of(level, variant).unwrap_or("no clip");
                    format!("{} [{}] {clip}", joined(entry_tags(&resolution)), variant.option())
                });
                let why = level.finding(&resolution, variant).map(|finding| finding.text).unwrap_or_default();
                line(format!("    {what}: {}: {why}", result(&resolution, variant)))?;
            }
        }
    }
    Ok(())
}

fn describe(level: &Level, placed: &Placed, answer: &Answer) -> Value {
    let leads = answer.leads().map(|lead| {
        let failures = lead.failures().map(|failure| {
            let tried = telling(failure.resolutions())
                .into_iter()
                .map(|(resolution, variant)| attempt_json(level, &resolution, variant));
            json!({"fragment": failure.fragment(), "class": failure.class(), "tried": tried.collect::<Value>()})
        });
        json!({"name": lead.name(), "verdict": lead.verdict().as_str(), "failures": failures.collect::<Value>()})
    });
    json!({"name": placed.name, "valid": answer.is_valid(), "position": placed.place.position.to_array(), "leads": leads.collect::<Value>()})
}
