//! A bake that writes nothing, goes on past bad files, and looks for what would otherwise be found in the game.

mod findings;
mod line_up;
mod seam;
mod stride;
mod units;

pub(crate) use findings::Findings;
pub(crate) use units::check_units;

use crate::builder::Builder;
use crate::problem::{Problem, Rule};
use crate::settings::Rules;
use crate::steps::build_rig::NOMINAL_SIZE;
use crate::steps::motion::Motion;
use crate::{Baker, inputs};
use throng_formats::source::scene::UpAxis;
use throng_formats::source::{Place, SourceError};

impl Baker {
    /// Bakes without keeping the bank, and lists every problem once, in order of file and line. Whatever would make
    /// [`bake`](Self::bake) fail is an error among them, and the other files are checked all the same.
    pub fn check(&self) -> Vec<Problem> {
        let mut findings = Findings::default();
        run(self, &mut findings).unwrap_or_else(|fault| findings.add(Rule::BadInput, fault));
        findings.into_problems()
    }
}

impl Builder<'_> {
    /// A check notes a failure and goes on without the result, where a bake stops.
    pub fn excuse<T>(&mut self, outcome: Result<T, SourceError>) -> Result<Option<T>, SourceError> {
        match (outcome, &mut self.findings) {
            (Err(fault), Some(findings)) => {
                findings.add(Rule::BadInput, fault);
                Ok(None)
            }
            (outcome, _) => outcome.map(Some),
        }
    }

    /// Fails as the first item does that fails. A check tries the others too, and notes each failure.
    pub fn try_each<T, U>(
        &mut self,
        items: Vec<T>,
        mut work: impl FnMut(&mut Self, T) -> Result<U, SourceError>,
    ) -> Result<Vec<U>, SourceError> {
        let mut outcomes = Vec::new();
        for item in items {
            let outcome = work(self, item);
            self.excuse(outcome.as_ref().map_err(SourceError::clone))?;
            outcomes.push(outcome);
        }
        outcomes.into_iter().collect()
    }
}

fn run(baker: &Baker, findings: &mut Findings) -> Result<(), SourceError> {
    let rules = Rules::gather(&baker.settings)?;
    let mut builder = Builder::new(baker, &rules)?;
    builder.findings = Some(Findings::default());
    let added = inputs::add_all(&mut builder, baker);
    *findings = builder.findings.take().unwrap_or_default();
    findings.extend(builder.warnings.drain(..));
    for study in std::mem::take(&mut findings.studies).into_values().filter(|study| study.loops_by_default) {
        if let Some(message) = study.jump("end it on its first pose, or set it to play once") {
            findings.add(Rule::LoopJumps, SourceError::new(&study.file, Place::File, message));
        }
    }
    added?;
    // With a file left out, the settings for its clips would seem to name nothing.
    if findings.has(Rule::BadInput) || findings.has(Rule::UnitLeftOut) {
        return Ok(());
    }
    let finished = builder.finish();
    findings.extend(builder.warnings);
    finished
}

/// What is measured of a clip while its curves are at hand.
pub(crate) struct Study {
    file: String,
    clip: String,
    /// Nobody has said whether it loops, and so it will.
    loops_by_default: bool,
    seconds: f64,
    /// How far it jumps if it loops, as a share of the rig's size.
    seam: Option<f64>,
    /// The distance that its planted feet cover in a second.
    stride: Option<f64>,
}

impl Study {
    pub fn new(file: &str, clip: &str, loops_by_default: bool, motion: &Motion, up: UpAxis) -> Self {
        Self {
            file: file.into(),
            clip: clip.into(),
            loops_by_default: loops_by_default && !motion.is_additive(),
            seconds: motion.take.duration,
            seam: seam::jump(motion),
            stride: stride::planted_speed(motion, up),
        }
    }

    fn jump(&self, cure: &str) -> Option<String> {
        let millimetres = self.seam? * NOMINAL_SIZE * 1000.0;
        Some(format!("{} loops, but jumps at its seam by {millimetres:.0} mm for a rig 2 m across; {cure}", self.clip))
    }
}
