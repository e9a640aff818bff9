//! What [`Baker::check`](crate::Baker::check) adds to a bake: it looks for what would otherwise be found in the game.

mod clip_metrics;
mod findings;
mod line_up;
mod seam;
mod stride;
mod units;

pub(crate) use clip_metrics::ClipMetrics;
pub(crate) use findings::Findings;
pub(crate) use stride::planted_speed;
pub(crate) use units::check_units;
