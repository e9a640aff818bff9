//! Numbers as a mod's XML writes them. Decimals are read as integers, so that they stay exact.

use crate::bank::PHASE_ONE;
use crate::source::{SourceError, xml::Element};

/// The largest speed or frequency.
pub const MAX_INTEGER: u32 = 1_000_000;

/// A number to ten decimal places. Larger magnitudes than 10⁹ read as 10⁹.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Decimal(i128);

impl Decimal {
    const PLACES: i64 = 10;
    const ONE: i128 = 10_000_000_000;
    const MAX: i128 = Self::ONE * 1_000_000_000;

    /// Reads the value of `name`, or says what is wrong with it and what to write instead.
    pub(super) fn parse(name: &str, text: &str, wanted: &str) -> Result<Self, String> {
        let text = text.trim();
        Self::digits(text).ok_or_else(|| {
            let as_decimal = Some(text.replace(',', ".")).filter(|mended| Self::digits(mended).is_some());
            let as_thousands = Some(text.replace(',', "")).filter(|mended| Self::digits(mended).is_some());
            match (as_decimal, as_thousands.filter(|_| groups_thousands(text))) {
                (Some(decimal), Some(thousands)) => format!(
                    "{name} is \"{text}\", which could mean two things; write {thousands} if the comma marks \
                     thousands, or {decimal} if it is a decimal comma"
                ),
                (Some(decimal), None) => format!("{name} is \"{text}\", with a decimal comma; write {decimal}"),
                (None, Some(thousands)) => {
                    format!("{name} is \"{text}\", with a comma for thousands; write {thousands}")
                }
                (None, None) => format!("{name} is \"{text}\"; it must be {wanted}"),
            }
        })
    }

    fn digits(text: &str) -> Option<Self> {
        let (number, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let unsigned = number.strip_prefix(['+', '-']).unwrap_or(number);
        let (whole, fraction) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, fraction].concat();
        if digits.is_empty() || !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        let kept = whole.len() as i64 + i64::from(exponent.parse::<i16>().ok()?) + Self::PLACES;
        let padded = digits.bytes().chain(std::iter::repeat(b'0')).take(kept.max(0) as usize);
        let size = padded.fold(0, |sum, digit| (sum * 10 + i128::from(digit - b'0')).min(Self::MAX));
        Some(Self(if number.starts_with('-') { -size } else { size }))
    }

    /// The number times `scale`, rounded half up.
    pub(super) fn scaled(self, scale: i128) -> i128 {
        (self.0 * scale + Self::ONE / 2).div_euclid(Self::ONE)
    }

    pub(super) fn to_f32(self) -> f32 {
        (self.0 as f64 / Self::ONE as f64) as f32
    }
}

/// Whether a number's commas stand where they would in `12,345,678.9`.
fn groups_thousands(text: &str) -> bool {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let Some((first, rest)) = whole.trim_start_matches(['+', '-']).split_once(',') else { return false };
    let starts_right = (1..=3).contains(&first.len()) && !first.starts_with('0');
    starts_right && rest.split(',').all(|group| group.len() == 3) && !fraction.contains(',')
}

/// The game's fixed-point number, in 65536ths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Fixed(i128);

impl Fixed {
    pub(super) const ONE: Self = Self(1 << 16);
    const MAX: i128 = Self::ONE.0 * 1_000_000_000;

    /// Keeps five decimal places, then truncates.
    pub(super) fn new(decimal: Decimal) -> Self {
        Self(decimal.0 / 100_000 * Self::ONE.0 / 100_000)
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self((self.0 + other.0).clamp(-Self::MAX, Self::MAX))
    }

    /// Rounds down.
    pub(super) fn times(self, other: Self) -> Self {
        Self(((self.0 * other.0) >> 16).clamp(-Self::MAX, Self::MAX))
    }

    /// Rounds half up.
    pub(super) fn rounded(self) -> Self {
        Self((self.0 + Self::ONE.0 / 2) >> 16 << 16)
    }

    /// The shortest decimal that reads back as this number, which is what the game stores after an `op`.
    pub(super) fn decimal(self) -> Decimal {
        let at_places = |places: u32| {
            let steps = (self.0.unsigned_abs() * 10u128.pow(places)).div_ceil(1 << 16) as i128;
            Decimal(self.0.signum() * steps * Decimal::ONE / 10i128.pow(places))
        };
        (0..5).map(at_places).find(|&decimal| Self::new(decimal) == self).unwrap_or(at_places(5))
    }

    pub(super) fn to_f32(self) -> f32 {
        (self.0 as f64 / Self::ONE.0 as f64) as f32
    }
}

const FRACTION: &str = "a fraction from 0 to 1";

/// Whether a warning from reading an actor is about a marker that lies outside its clip.
pub fn is_marker_out_of_range(warning: &SourceError) -> bool {
    warning.message.contains(FRACTION)
}

/// An attribute that is a fraction of a clip, as a phase. One outside 0 to 1 is clamped.
pub(super) fn phase(element: Element, name: &str, warnings: &mut Vec<SourceError>) -> Result<Option<u32>, SourceError> {
    let Some(text) = element.attribute(name) else { return Ok(None) };
    let written = Decimal::parse(name, text, FRACTION).map_err(|fault| element.attribute_error(name, fault))?;
    let phase = written.scaled(PHASE_ONE.into());
    let clamped = phase.clamp(0, PHASE_ONE.into());
    if clamped != phase {
        let message = format!("{name} is {}; it must be {FRACTION}, so {} is used", text.trim(), clamped.min(1));
        warnings.push(element.attribute_error(name, message));
    }
    Ok(Some(clamped as u32))
}

/// An attribute that is a count. The game reads its leading digits, and 0 if there are none.
pub(super) fn integer(element: Element, name: &str, warnings: &mut Vec<SourceError>) -> Option<u32> {
    let text = element.attribute(name)?.trim();
    let digits = text.strip_prefix('+').unwrap_or(text).bytes().take_while(u8::is_ascii_digit);
    let value = digits.fold(0, |sum, digit| (sum * 10 + u32::from(digit - b'0')).min(MAX_INTEGER));
    if text.parse() != Ok(value) {
        let message =
            format!("{name} is \"{text}\"; it must be a whole number up to {MAX_INTEGER}, and reads as {value}");
        warnings.push(element.attribute_error(name, message));
    }
    Some(value)
}

/// An attribute that is three numbers within ±`most`, with spaces between them; zeros if it is absent.
pub(super) fn triple(element: Element, name: &str, most: f32) -> Result<[f32; 3], SourceError> {
    let Some(text) = element.attribute(name) else { return Ok([0.0; 3]) };
    let number = |word: &str| Decimal::digits(word).map(Decimal::to_f32).filter(|number| number.abs() <= most);
    let numbers: Option<Vec<f32>> = text.split_whitespace().map(number).collect();
    numbers.and_then(|numbers| numbers.try_into().ok()).ok_or_else(|| {
        let wanted = format!("three numbers within ±{most}, with spaces and no commas, as in \"0 0.5 0\"");
        element.attribute_error(name, format!("{name} is \"{}\"; it must be {wanted}", text.trim()))
    })
}

/// An attribute that is a length or an angle; 0 if it is absent.
pub(super) fn real(element: Element, name: &str, warnings: &mut Vec<SourceError>) -> f32 {
    let parsed = Decimal::parse(name, element.attribute(name).unwrap_or("0"), "a number");
    parsed.map(Decimal::to_f32).unwrap_or_else(|fault| {
        warnings.push(element.attribute_error(name, format!("{fault}; until then it reads as 0")));
        0.0
    })
}
