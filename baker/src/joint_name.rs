//! What a joint's name says, whichever tool spelled it.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left,
    Right,
}

/// A name without its namespace, its tool's prefix and its side.
#[derive(Debug, PartialEq, Eq)]
pub struct JointName {
    pub side: Option<Side>,
    /// The other words, in lower case and run together.
    pub part: String,
    /// The same without any number that stands alone at the end, which some exporters make up.
    pub stem: String,
}

impl JointName {
    pub fn new(name: &str) -> Self {
        let mut words = words(name.rsplit([':', '|']).next().unwrap_or(name));
        let prefix = words.first().map(|word| word.trim_end_matches(|letter: char| letter.is_ascii_digit()));
        if matches!(prefix, Some("mixamorig" | "def" | "bip")) {
            words.remove(0);
        }
        let side = take_side(&mut words);
        let named = words.iter().rposition(|word| !word.bytes().all(|byte| byte.is_ascii_digit()));
        Self { side, part: words.concat(), stem: words[..named.map_or(0, |last| last + 1)].concat() }
    }
}

/// `LHipJoint` is l, hip, joint, and `Bip01LToe0` is bip01, l, toe0.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    for run in name.split(|letter: char| !letter.is_alphanumeric()) {
        let letters: Vec<char> = run.chars().collect();
        let starts_a_word = |at: usize| {
            let before_lower_case = letters.get(at + 1).is_some_and(|next| next.is_lowercase());
            letters[at].is_uppercase() && (!letters[at - 1].is_uppercase() || before_lower_case)
        };
        for (at, letter) in letters.iter().enumerate() {
            match words.last_mut() {
                Some(word) if at > 0 && !starts_a_word(at) => word.extend(letter.to_lowercase()),
                _ => words.push(letter.to_lowercase().collect()),
            }
        }
    }
    words
}

fn take_side(words: &mut Vec<String>) -> Option<Side> {
    let sides = [("l", "left", Side::Left), ("r", "right", Side::Right)];
    let side_of = |word: &str| sides.iter().find(|(short, long, _)| word == *short || word == *long);
    if let Some((at, &(.., side))) = words.iter().enumerate().find_map(|(at, word)| Some((at, side_of(word)?))) {
        words.remove(at);
        return Some(side);
    }
    // A name such as `Lefthand` has no capital to split at.
    let first = words.first_mut()?;
    let (_, long, side) = sides.into_iter().find(|(_, long, _)| first.starts_with(long))?;
    first.drain(..long.len());
    Some(side)
}

/// Whether it marks a smart object's helper. Exporters put a namespace in front, as in `villager:Align`.
pub fn is_align_bone(name: &str) -> bool {
    name.rsplit([':', '|']).next().is_some_and(|name| name.eq_ignore_ascii_case("align"))
}
