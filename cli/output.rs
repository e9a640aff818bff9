//! How the program writes: JSON, tables and notes.

use crate::Outcome;
use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

/// One JSON value, on a line of its own.
pub fn json(out: &mut impl Write, value: &impl serde::Serialize) -> Outcome {
    Ok(writeln!(out, "{}", serde_json::to_string(value)?)?)
}

/// An `f32` with the digits that it has, not those of the nearest `f64`.
pub fn short(number: f32) -> f64 {
    number.to_string().parse().unwrap_or(f64::from(number))
}

/// Milliseconds, as an integer when they are whole.
pub fn milliseconds(duration: Duration) -> serde_json::Value {
    match duration.subsec_nanos() % 1_000_000 {
        0 => (duration.as_millis() as u64).into(),
        _ => (duration.as_micros() as f64 / 1e3).into(),
    }
}

/// A size for people.
pub fn size(bytes: usize) -> String {
    match bytes {
        ..10_000 => format!("{bytes} B"),
        10_000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// `1 clip`, `2 clips`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text that cannot move a terminal's cursor, whatever a file called its joints.
pub fn printable(text: &str) -> String {
    text.chars().map(|letter| if letter.is_control() { char::REPLACEMENT_CHARACTER } else { letter }).collect()
}

/// Columns under their headings. A heading that starts with a space marks a column of numbers, which is set right.
pub fn table<const N: usize>(
    out: &mut impl Write,
    headings: [&str; N],
    rows: impl IntoIterator<Item = [String; N]>,
) -> Outcome {
    let rows = rows.into_iter().map(|row| row.map(|cell| printable(&cell)));
    let rows: Vec<_> = std::iter::once(headings.map(|heading| heading.trim().to_owned())).chain(rows).collect();
    let widths: [usize; N] =
        std::array::from_fn(|column| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(200));
    for row in &rows {
        let cell = |column: usize| match (&row[column], widths[column]) {
            (text, width) if headings[column].starts_with(' ') => format!("{text:>width$}"),
            (text, width) => format!("{text:width$}"),
        };
        writeln!(out, "{}", (0..N).map(cell).collect::<Vec<_>>().join("  ").trim_end())?;
    }
    Ok(())
}

/// A warning or an error, on standard error. If that is closed there is nowhere left to say so.
pub fn note(severity: &str, message: impl Display) {
    let lines: Vec<String> = message.to_string().lines().map(printable).collect();
    let _ = writeln!(std::io::stderr(), "{severity}: {}", lines.join("\n"));
}
