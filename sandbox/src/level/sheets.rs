//! The CSV reports.

use super::{Level, Placed, in_file_axes};
use glam::DVec3;
use std::io;
use throng::smart_object::{Answer, Fault, LeadReport, Resolution, Verdict};

/// What a CSV file has a row for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    /// Each invalid object.
    Results,
    /// Each lead.
    Leads,
    /// Each variant.
    Variants,
}

/// A CSV file that is being filled, object by object.
pub struct Sheet {
    report: Report,
    writer: csv::Writer<Vec<u8>>,
}

fn fixed(number: f64) -> String {
    let text = format!("{number:.3}");
    if text == "-0.000" { text[1..].into() } else { text }
}

/// With three decimals, and never `-0.000`.
pub fn decimals(position: DVec3) -> [String; 3] {
    position.to_array().map(fixed)
}

/// A turn in radians as a yaw in degrees, above −180 and up to 180, with no more decimals than it needs of three.
pub fn heading(turn: f64) -> String {
    fixed(turn.to_degrees()).trim_end_matches('0').trim_end_matches('.').replace("-180", "180")
}

/// The tags of the chosen entry, in byte order.
pub fn entry_tags<'a>(resolution: &Resolution<'a>) -> Vec<&'a str> {
    let mut tags = Vec::from_iter(resolution.candidates().take(1).flatten());
    tags.sort_unstable();
    tags
}

/// A spreadsheet takes a cell that starts with a sign for a formula, unless an apostrophe comes first. Some drop spaces
/// and unseen characters before they look, and some read the full-width signs as the plain ones.
fn text(cell: &str) -> String {
    let is_unseen = |letter: char| {
        letter.is_whitespace()
            || letter.is_control()
            || matches!(letter, '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}')
    };
    let is_formula = cell.trim_start_matches(is_unseen).starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula || cell.starts_with(['\t', '\r']) { format!("'{cell}") } else { cell.into() }
}

fn failed_pairs(lead: &LeadReport) -> String {
    Vec::from_iter(lead.failures().map(|failure| format!("{}:{}", failure.fragment(), failure.class()))).join(" ")
}

impl Sheet {
    /// With its headings.
    pub fn new(report: Report) -> Self {
        let headings = match report {
            Report::Results => {
                "Name,Position,InvalidLeadHelpers,InvalidLeadHelpersAtUsability,InvalidLeadHelpersInTotal\n"
            }
            Report::Leads => "Object,Lead,Verdict,FailedPairs\n",
            Report::Variants => "Object,Lead,Fragment,ActorClass,Tags,Option,Clip,Kind,X,Y,Z,Yaw,Result,Colliders\n",
        };
        Self { report, writer: csv::Writer::from_writer(headings.into()) }
    }

    /// Adds the rows of one object's verification.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn add(&mut self, level: &Level, placed: &Placed, answer: &Answer) -> io::Result<()> {
        match self.report {
            Report::Results if answer.is_valid() => {}
            Report::Results => {
                let with = |verdict| answer.leads().filter(move |lead| lead.verdict() == verdict);
                let invalid = Vec::from_iter(
                    with(Verdict::Invalid).map(|lead| format!("{}({})", lead.name(), failed_pairs(&lead))),
                );
                let [unusable, in_total] =
                    [0, with(Verdict::Saved).count()].map(|saved| (invalid.len() + saved).to_string());
                let position = decimals(placed.place.position).join(" ");
                self.writer.write_record([
                    text(&placed.name),
                    position,
                    text(&invalid.join(";")),
                    unusable,
                    in_total,
                ])?;
            }
            Report::Leads => answer.leads().try_for_each(|lead| {
                self.writer
                    .write_record([&placed.name, lead.name(), lead.verdict().as_str(), &failed_pairs(&lead)].map(text))
            })?,
            Report::Variants => {
                answer.resolutions().try_for_each(|resolution| self.add_variants(level, placed, &resolution))?
            }
        }
        Ok(())
    }

    fn add_variants(&mut self, level: &Level, placed: &Placed, resolution: &Resolution) -> csv::Result<()> {
        resolution.variants().iter().try_for_each(|variant| {
            let (spot, clip) = (variant.spot(), variant.clip_name().and_then(|name| level.bank.text(name).ok()));
            let hits = if variant.fault() == Some(Fault::Blocked) { level.terrain.hits(spot) } else { Vec::new() };
            let hits = Vec::from_iter(hits.into_iter().map(|((_, _, name), _)| name.as_str())).join(";");
            let (lead, tags, option) =
                (resolution.lead().unwrap_or_default(), entry_tags(resolution).join("+"), variant.option().to_string());
            let (fragment, class, kind) = (resolution.fragment(), resolution.class(), variant.kind().as_str());
            let names = [&placed.name, lead, fragment, class, &tags, &option, clip.unwrap_or_default(), kind].map(text);
            let outcome = [heading(spot.turn), variant.fault().map_or("Valid", Fault::as_str).into(), text(&hits)];
            self.writer.write_record(names.into_iter().chain(decimals(in_file_axes(spot.position))).chain(outcome))
        })
    }

    /// The file's bytes.
    ///
    /// # Errors
    /// If the writer fails.
    pub fn finish(self) -> io::Result<Vec<u8>> {
        self.writer.into_inner().map_err(csv::IntoInnerError::into_error)
    }
}

#[cfg(test)]
mod tests {
    use super::text;

    #[test]
    fn a_formula_is_guarded_whatever_unseen_characters_lead_it() {
        for cell in ["=2", " =2", "\n+2", "\u{a0}\u{1}-2", "\u{3000}＝2", "\u{feff} @a", "\ta"] {
            assert_eq!(text(cell), format!("'{cell}"));
        }
        for cell in ["", " ", " a", "a =2"] {
            assert_eq!(text(cell), cell);
        }
    }
}
