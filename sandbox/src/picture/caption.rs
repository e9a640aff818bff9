//! A line of capitals along the foot of an image.

use super::Image;

/// The side of a dot, in pixels.
const DOT: usize = 2;
/// The height of a letter and the margin around the text, in dots.
const HEIGHT: usize = 5;
const MARGIN: usize = 3;

/// From A to Z, each as its columns of dots from the left. A column's lowest bit is at the top.
#[rustfmt::skip]
const LETTERS: [&[u8]; 26] = [
    &[30, 5, 30], &[31, 21, 10], &[14, 17, 17], &[31, 17, 14], &[31, 21, 17], &[31, 5, 1], &[14, 17, 21, 29],
    &[31, 4, 31], &[17, 31, 17], &[8, 16, 15], &[31, 4, 10, 17], &[31, 16, 16], &[31, 2, 4, 2, 31], &[31, 2, 4, 31],
    &[14, 17, 17, 14], &[31, 5, 2], &[14, 17, 9, 22], &[31, 5, 26], &[18, 21, 9], &[1, 31, 1], &[15, 16, 16, 15],
    &[15, 16, 15], &[15, 16, 12, 16, 15], &[27, 4, 27], &[3, 28, 3], &[25, 21, 19],
];
#[rustfmt::skip]
const DIGITS: [&[u8]; 10] = [
    &[31, 17, 31], &[18, 31, 16], &[29, 21, 23], &[17, 21, 31], &[7, 4, 31], &[23, 21, 29], &[31, 21, 29], &[1, 29, 3],
    &[31, 21, 31], &[23, 21, 31],
];

fn columns(character: char) -> &'static [u8] {
    match character.to_ascii_uppercase() {
        letter @ 'A'..='Z' => LETTERS[letter as usize - 'A' as usize],
        digit @ '0'..='9' => DIGITS[digit as usize - '0' as usize],
        '.' => &[16],
        ',' => &[16, 8],
        ':' => &[10],
        '-' => &[4, 4],
        _ => &[0, 0],
    }
}

impl Image {
    /// Writes on a dark band at the foot. It has letters, digits and `.,:-`, and leaves a gap for anything else. What does
    /// not fit is cut off.
    pub fn caption(&mut self, text: &str) {
        let line = Vec::from_iter(text.chars().flat_map(|character| columns(character).iter().chain(&[0])));
        let is_ink = |x: usize, y: usize| {
            let (column, row) = ((x / DOT).wrapping_sub(MARGIN), (y / DOT).wrapping_sub(MARGIN));
            row < HEIGHT && line.get(column).is_some_and(|&dots| dots >> row & 1 == 1)
        };
        let top = usize::from(self.size[1]).saturating_sub((HEIGHT + 2 * MARGIN) * DOT);
        for (y, row) in self.pixels.chunks_mut(self.size[0].into()).skip(top).enumerate() {
            for (x, pixel) in row.iter_mut().enumerate() {
                *pixel = if is_ink(x, y) { [255; 3] } else { [34, 40, 36] };
            }
        }
    }
}
