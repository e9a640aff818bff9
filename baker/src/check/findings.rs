//! The problems that a check has found so far.

use super::ClipMetrics;
use crate::problem::{Problem, Rule};
use std::collections::BTreeMap;
use throng_formats::source::{Place, SourceError};

#[derive(Default)]
pub(crate) struct Findings {
    /// By the index of each clip that has not been judged yet.
    pub clip_metrics: BTreeMap<u32, ClipMetrics>,
    /// By rule and subject.
    problems: BTreeMap<(Rule, String), Problem>,
}

impl Findings {
    pub fn add(&mut self, rule: Rule, fault: SourceError) {
        // Several meshes may miss one clip, which is still one line to mend.
        let message = if rule == Rule::ClipDoesNotFit { "" } else { &fault.message };
        self.about(rule, format!("{} {:?} {message}", fault.file, fault.place), fault);
    }

    pub fn extend(&mut self, faults: impl IntoIterator<Item = (Rule, SourceError)>) {
        faults.into_iter().for_each(|(rule, fault)| self.add(rule, fault));
    }

    /// Of the faults with one rule and `subject`, the first stands for all, and lists their units.
    pub fn add_for_unit(&mut self, unit: &str, rule: Rule, subject: String, fault: SourceError) {
        self.about(rule, subject, fault).units.insert(unit.into());
    }

    fn about(&mut self, rule: Rule, subject: String, fault: SourceError) -> &mut Problem {
        self.problems.entry((rule, subject)).or_insert_with(|| Problem::new(rule, fault))
    }

    /// Reports the clips that jump at their seams, of those that loop only because nobody has said otherwise.
    pub fn judge_loops(&mut self) {
        for metrics in std::mem::take(&mut self.clip_metrics).into_values().filter(|metrics| metrics.loops_by_default) {
            if let Some(message) = metrics.jump("end it on its first pose, or set it to play once") {
                self.add(Rule::LoopJumps, SourceError::new(&metrics.file, Place::File, message));
            }
        }
    }

    pub fn has(&self, rule: Rule) -> bool {
        self.problems.keys().any(|&(own, _)| own == rule)
    }

    pub fn into_problems(self) -> Vec<Problem> {
        let mut problems: Vec<Problem> = self.problems.into_values().collect();
        problems.sort_by(|a, b| (a.file(), a.line()).cmp(&(b.file(), b.line())));
        problems
    }
}
