//! Lines that each start with a keyword, and the numbers, names and transforms on them.

use crate::source::scene::{Mender, Transform};
use crate::source::{Place, SourceError};
use glam::{DAffine3, DMat3, DVec3};
use std::collections::HashSet;
use std::ops::Range;

/// Far beyond any length or frame, and small enough that sums of them stay within an `f32`.
const LARGEST: f64 = 1e9;
/// How far axes may be from unit length and from square. Some files have four decimals.
const SLACK: f64 = 0.01;

pub type Read<T> = Result<T, SourceError>;

pub struct Lines<'a> {
    file: &'a str,
    rest: std::str::Lines<'a>,
    /// The next line that says anything, as its keyword and what follows.
    ahead: Option<(&'a str, &'a str)>,
    ahead_line: u32,
    /// Of the line that was last taken.
    pub line: u32,
    mender: Mender,
    /// The first line at which a bone is scaled.
    scaled_at: Option<u32>,
}

impl<'a> Lines<'a> {
    pub fn new(file: &'a str, text: &'a str) -> Self {
        let mut lines = Self {
            file,
            rest: text.lines(),
            ahead: None,
            ahead_line: 0,
            line: 0,
            mender: Mender::default(),
            scaled_at: None,
        };
        lines.skip();
        lines
    }

    /// Takes the next line, whatever it is.
    pub fn skip(&mut self) {
        self.line = self.ahead_line;
        let mut lines = self.rest.by_ref().inspect(|_| self.ahead_line += 1).map(str::trim);
        let line = lines.find(|line| !line.is_empty() && !line.starts_with("//"));
        self.ahead = line.map(|line| line.split_once(char::is_whitespace).unwrap_or((line, "")));
    }

    pub fn at_end(&self) -> bool {
        self.ahead.is_none()
    }

    /// Whether the next line starts with `keyword`, to which large files add a width in bits.
    pub fn is_at(&self, keyword: &str) -> bool {
        let bare = |word: &'a str| word.strip_suffix("32").or(word.strip_suffix("16")).unwrap_or(word);
        self.ahead.is_some_and(|(word, _)| bare(word).eq_ignore_ascii_case(keyword))
    }

    /// Takes the next line if it starts with `keyword`, and gives the rest of it.
    pub fn accept(&mut self, keyword: &str) -> Option<&'a str> {
        let (_, rest) = self.ahead.filter(|_| self.is_at(keyword))?;
        self.skip();
        Some(rest)
    }

    pub fn expect(&mut self, keyword: &str) -> Read<&'a str> {
        self.accept(keyword).ok_or_else(|| self.unexpected(&format!("`{keyword}`")))
    }

    /// The fault that the next line is not what was `wanted`.
    pub fn unexpected(&self, wanted: &str) -> SourceError {
        let message = match self.ahead {
            Some((word, _)) => format!("found `{word:.40}` where there should be {wanted}; export the file again"),
            None => format!("the file ends where there should be {wanted}; it may have been cut short"),
        };
        self.fault_at(self.ahead_line.max(1), message)
    }

    /// All the numbers of `text`, which must be `N`.
    pub fn numbers_in<const N: usize>(&mut self, text: &str) -> Read<[f64; N]> {
        self.mended_numbers_in(text, N)
    }

    /// The same, with 0 for those after the first `exact` that are NaN or infinite.
    pub fn mended_numbers_in<const N: usize>(&mut self, text: &str, exact: usize) -> Read<[f64; N]> {
        let (mut numbers, mut count) = ([0.0; N], 0);
        for word in words(text) {
            let number = if count < exact { word.parse().ok() } else { self.mender.parse(word) };
            let number = number.filter(|number: &f64| number.abs() <= LARGEST);
            let number = number.ok_or_else(|| self.fault(format!("`{word:.40}` must be a number, at most 1e9")))?;
            numbers.get_mut(count).into_iter().for_each(|place| *place = number);
            count += 1;
        }
        let cure = if count > N && text.contains(',') { "; write decimals with a point, not a comma" } else { "" };
        if count == N { Ok(numbers) } else { Err(self.fault(format!("it has {count} numbers, and needs {N}{cure}"))) }
    }

    pub fn numbers<const N: usize>(&mut self, keyword: &str) -> Read<[f64; N]> {
        self.expect(keyword).and_then(|text| self.numbers_in(text))
    }

    /// A line of a vertex, as [`Self::mended_numbers_in`] reads it.
    pub fn mended_numbers<const N: usize>(&mut self, keyword: &str, exact: usize) -> Read<[f64; N]> {
        self.expect(keyword).and_then(|text| self.mended_numbers_in(text, exact))
    }

    /// `number`, which must be whole and in `range`.
    pub fn whole(&self, what: &str, number: f64, range: Range<usize>) -> Read<usize> {
        if number.fract() == 0.0 && (range.start as f64..range.end as f64).contains(&number) {
            return Ok(number as usize);
        }
        Err(self.fault(match range.len() {
            0 => format!("{what} is {number}, but the file has none"),
            1 => format!("{what} is {number}; it must be {}", range.start),
            _ => format!("{what} is {number}; it must be a whole number from {} to {}", range.start, range.end - 1),
        }))
    }

    /// A line with one whole number.
    pub fn integer(&mut self, keyword: &str, range: Range<usize>) -> Read<usize> {
        let [number] = self.numbers(keyword)?;
        self.whole(&format!("`{keyword}`"), number, range)
    }

    pub fn count(&mut self, keyword: &str) -> Read<usize> {
        self.integer(keyword, 0..LARGEST as usize + 1)
    }

    /// A line with numbers and then a text, which runs from its first quotation mark to its last.
    pub fn quoted<const N: usize>(&mut self, keyword: &str) -> Read<([f64; N], &'a str)> {
        let parts =
            self.expect(keyword)?.split_once('"').and_then(|(front, rest)| Some((front, rest.rsplit_once('"')?.0)));
        let (front, text) = parts.ok_or_else(|| self.fault("it needs a text between quotation marks"))?;
        Ok((self.numbers_in(front)?, text))
    }

    /// The line of the bone or part at `place`, with its name in lower case, which must not be `taken`.
    pub fn named<const N: usize>(
        &mut self,
        keyword: &str,
        place: usize,
        taken: &mut HashSet<String>,
    ) -> Read<([f64; N], String)> {
        let (numbers, name) = self.quoted::<N>(keyword).map(|(numbers, name)| (numbers, name.to_lowercase()))?;
        self.whole(&format!("`{keyword}`"), numbers[0], place..place + 1)?;
        if name.is_empty() || !taken.insert(name.clone()) {
            return Err(self.fault(format!("the name `{name:.60}` is empty or repeated; give each bone its own")));
        }
        Ok((numbers, name))
    }

    /// `count` transforms in model space, each after a line with `keyword` and its place.
    pub fn pose(&mut self, keyword: &str, count: usize) -> Read<Vec<DAffine3>> {
        (0..count).map(|place| self.integer(keyword, place..place + 1).and_then(|_| self.transform())).collect()
    }

    /// A bone's place and turn. The game has no scale for bones, so any that an exporter wrote is left out.
    fn transform(&mut self) -> Read<DAffine3> {
        let (translation, cure) = (self.numbers("OFFSET")?.into(), "apply the scale before you export");
        if let Some(text) = self.accept("SCALE")
            && !DVec3::from(self.numbers_in(text)?).abs_diff_eq(DVec3::ONE, SLACK)
        {
            self.scaled_at.get_or_insert(self.line);
        }
        let axes = DMat3::from_cols_array_2d(&[self.numbers("X")?, self.numbers("Y")?, self.numbers("Z")?]);
        if axes.determinant() <= 0.0 {
            return Err(self.fault(format!("the bone's axes are mirrored, or lie in one plane; {cure}")));
        } else if !(axes.transpose() * axes).abs_diff_eq(DMat3::IDENTITY, 2.0 * SLACK) {
            self.scaled_at.get_or_insert(self.line);
        }
        Ok(DAffine3::from_rotation_translation(
            Transform::from_matrix(&DAffine3::from_mat3(axes)).rotation,
            translation,
        ))
    }

    /// What was mended in the lines so far.
    pub fn warnings(&self) -> Vec<SourceError> {
        let message = "a bone is scaled; its scale is ignored, as is any other bone's";
        let mended = self.mender.warning().map(|message| SourceError::new(self.file, Place::File, message));
        self.scaled_at.map(|line| self.fault_at(line, message)).into_iter().chain(mended).collect()
    }

    pub fn fault(&self, message: impl Into<String>) -> SourceError {
        self.fault_at(self.line, message)
    }

    pub fn fault_at(&self, line: u32, message: impl Into<String>) -> SourceError {
        SourceError::new(self.file, Place::Line(line), message)
    }
}

/// What lies between spaces and commas, up to any comment.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    let text = text.split_once("//").map_or(text, |(text, _)| text);
    text.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty())
}
