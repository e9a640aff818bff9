//! `throng check`.

use crate::Outcome;
use crate::options::Format;
use crate::output::{self, count, printable};
use crate::recipe::{Recipe, with_progress};
use clap::Args;
use serde_json::{Value, json};
use std::io::Write;
use throng_baker::{Baker, Problem, Severity};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    recipe: Recipe,
    /// Fail for warnings too, not only for errors
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    format: Format,
}

pub fn run(arguments: &Arguments, out: &mut impl Write) -> Outcome {
    let problems = with_progress(arguments.recipe.baker(), Baker::check)?;
    let errors = problems.iter().filter(|problem| problem.severity() == Severity::Error).count();
    let warnings = problems.len() - errors;
    let summary = format!("{}, {}", count(errors, "error"), count(warnings, "warning"));
    let fails = errors > 0 || arguments.deny_warnings && warnings > 0;
    let printed = if arguments.format.json {
        let problems: Value = problems.iter().map(describe).collect();
        output::json(out, &json!({"problems": problems, "errors": errors, "warnings": warnings}))
    } else {
        let lines = problems.iter().map(line).chain((!fails).then(|| format!("The check passed: {summary}")));
        lines.into_iter().try_for_each(|line| Ok(writeln!(out, "{}", printable(&line))?))
    };
    // A reader that stops early must not turn a failed check into a success.
    if fails { Err(format!("the check failed: {summary}").into()) } else { printed }
}

fn line(problem: &Problem) -> String {
    let mut units = problem.units();
    let units = match (units.next(), units.len()) {
        (None, _) => String::new(),
        (Some(only), 0) => format!(" (in {only})"),
        (Some(first), more) => format!(" (in {first} and {more} more)"),
    };
    format!("{}[{}]: {problem}{units}", problem.severity().as_str(), problem.rule())
}

fn describe(problem: &Problem) -> Value {
    json!({
        "severity": problem.severity().as_str(),
        "rule": problem.rule(),
        "file": problem.file().unwrap_or_default(),
        "line": problem.line(),
        "message": problem.message(),
        "units": problem.units().collect::<Value>(),
    })
}
