//! Finds the faults of an ASCII file that `ufbx` would read past, or would report without a line.

use super::Read;
use crate::source::{Place, SourceError};

const COMMA_CURE: &str = "write decimals with a point, not a comma";

/// A `{` that has not met its `}`.
struct Block {
    line: u32,
    /// For an array, how many of the numbers that it declares are still to come.
    room: Option<usize>,
}

pub fn check(file: &str, text: &str) -> Read<()> {
    let fault = |line: u32, message: String| Err(SourceError::new(file, Place::Line(line), message));
    let mut open: Vec<Block> = Vec::new();
    let (mut quoted, mut declared) = (false, None);
    for (line, content) in (1..).zip(text.lines()) {
        if let Some((name, count)) = overfull_property(content).filter(|_| !quoted) {
            return fault(line, format!("`{name:.40}` has more numbers than the {count} it should; {COMMA_CURE}"));
        }
        for piece in content.split_inclusive(['"', ';', '{', '}', ',', ':']) {
            if quoted {
                quoted = !piece.ends_with('"');
                continue;
            }
            let word = piece.trim_end_matches([';', '{', '}', ',']).trim();
            if let Some(count) = word.strip_prefix('*') {
                declared = count.parse().ok();
            } else if let Some(Block { line, room: Some(room) }) = open.last_mut()
                && word.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-')
            {
                let Some(left) = room.checked_sub(1) else {
                    return fault(*line, format!("this array has more numbers than it declares; {COMMA_CURE}"));
                };
                *room = left;
            }
            match piece.as_bytes().last() {
                Some(b'"') => quoted = true,
                Some(b';') => break,
                Some(b'{') => open.push(Block { line, room: declared.take() }),
                Some(b'}') => drop(open.pop()),
                _ => {}
            }
        }
    }
    open.last().map_or(Ok(()), |block| fault(block.line, "this `{` is never closed; the file may be cut short".into()))
}

/// The name and due count of a numeric property whose line holds more numbers than that.
fn overfull_property(line: &str) -> Option<(&str, usize)> {
    let fields = line.trim_start().strip_prefix("P:").or(line.trim_start().strip_prefix("Property:"))?;
    let mut quoted = fields.split('"').skip(1).step_by(2);
    let (name, kind) = (quoted.next()?, quoted.next()?);
    let count = match kind {
        // A user's own property may be followed by its limits.
        _ if quoted.last().is_some_and(|flags| flags.contains('U')) => return None,
        "Lcl Translation" | "Lcl Rotation" | "Lcl Scaling" | "Vector3D" => 3,
        "double" | "Number" if name == "UnitScaleFactor" || name == "Weight" || name.starts_with("d|") => 1,
        _ => return None,
    };
    let numbers = fields.rsplit('"').next()?.split(',').filter(|field| field.trim().parse::<f64>().is_ok());
    (numbers.count() > count).then_some((name, count))
}
