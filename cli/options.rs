//! Arguments that several calls have.

use crate::Outcome;
use clap::{Args, ValueEnum};
use throng::{Backend, Frame};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum)]
pub enum BackendChoice {
    /// The fastest that this CPU has
    #[default]
    Auto,
    /// SSE2, NEON or WebAssembly SIMD
    Portable,
    /// AVX2 with FMA
    Avx2,
    /// AVX-512
    Avx512,
}

impl BackendChoice {
    pub fn frame(self) -> Outcome<Frame> {
        Ok(Frame::with_backend(match self {
            Self::Auto => Backend::best(),
            Self::Portable => Backend::Portable,
            Self::Avx2 => Backend::Avx2,
            Self::Avx512 => Backend::Avx512,
        })?)
    }
}

#[derive(Args)]
pub struct Format {
    /// Print JSON for scripts, not text for people
    #[arg(long)]
    pub json: bool,
}

pub const MAX_THREADS: i64 = 1024;
pub const MAX_ACTORS: i64 = 10_000_000;

/// A pool of so many threads, or of one for each core.
pub fn thread_pool(threads: Option<u32>) -> Outcome<rayon::ThreadPool> {
    Ok(rayon::ThreadPoolBuilder::new().num_threads(threads.unwrap_or(0) as usize).build()?)
}

/// A parser of finite numbers within a range.
pub fn number_in(range: std::ops::RangeInclusive<f64>) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |text| match text.trim().parse::<f64>() {
        Ok(number) if range.contains(&number) => Ok(number),
        Ok(_) => Err(format!("it must be from {} to {}", range.start(), range.end())),
        Err(_) => Err("it must be a number, with a point for decimals".into()),
    }
}
