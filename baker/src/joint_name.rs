//! What a joint's name says, whichever tool spelled it.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Side {
    Left,
    Right,
}

/// Words that tools put in front of every joint's name, with or without a number. `c` and `m` mark the middle.
const TOOL_PREFIXES: [&str; 6] = ["mixamorig", "def", "bip", "j", "c", "m"];
/// A word that starts or ends more than this share of a rig's names is the rig's own mark, and names no part of it.
const COMMON: f64 = 0.7;

/// A name without its namespace, its tool's prefix and its side.
#[derive(Debug, PartialEq, Eq)]
pub struct JointName {
    pub side: Option<Side>,
    /// The other words, in lower case.
    words: Vec<String>,
}

impl JointName {
    pub fn new(name: &str) -> Self {
        Affixes::default().read(name)
    }

    /// Its words, run together.
    pub fn part(&self) -> String {
        self.words.concat()
    }

    /// The same without any numbers that stand alone at the end, which some exporters make up.
    pub fn stem(&self) -> String {
        self.readings().last().unwrap_or_default()
    }

    /// The part, and then the part with one such number fewer at a time: `index0112`, `index01` and `index`.
    pub fn readings(&self) -> impl Iterator<Item = String> {
        let named = self.words.iter().rposition(|word| !is_number(word)).map_or(0, |last| last + 1);
        (named..=self.words.len()).rev().map(|count| self.words[..count].concat())
    }
}

/// The words that most of one rig's names start or end with, such as `CC_Base_`, `Hero_` or `_bind_jnt`.
#[derive(Default)]
pub struct Affixes {
    prefix: Vec<String>,
    /// From the last word backwards.
    suffix: Vec<String>,
}

impl Affixes {
    pub fn of<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names = Vec::from_iter(names.map(|name| words(without_namespace(name))));
        let common = |pick: &dyn Fn(&[String]) -> Option<&String>| {
            let mut picked = Vec::from_iter(names.iter().filter_map(|words| pick(words)));
            picked.sort_unstable();
            let run = picked.chunk_by(|a, b| a == b).find(|run| run.len() as f64 > COMMON * names.len() as f64)?;
            Some(run[0].clone()).filter(|word| run.len() > 2 && side_of(word).is_none())
        };
        let prefix = (0..).map_while(|at| common(&|words| words.get(at).filter(|_| at + 1 < words.len())));
        let suffix =
            (0..).map_while(|at| common(&|words| words.iter().skip(1).filter(|word| !is_number(word)).nth_back(at)));
        Self { prefix: prefix.collect(), suffix: suffix.collect() }
    }

    pub fn read(&self, name: &str) -> JointName {
        let mut words = words(without_namespace(name));
        let mut own = self.prefix.iter();
        while let [first, _, ..] = &words[..] {
            let is_a_tools = TOOL_PREFIXES.contains(&first.trim_end_matches(|letter: char| letter.is_ascii_digit()));
            if own.next() != Some(first) && !is_a_tools {
                break;
            }
            words.remove(0);
        }
        let is_suffix = |word: &String| self.suffix.contains(word) || word == "c" || word == "m";
        while let Some(last) =
            words.iter().rposition(|word| !is_number(word)).filter(|&at| at > 0 && is_suffix(&words[at]))
        {
            words.remove(last);
        }
        JointName { side: take_side(&mut words), words }
    }
}

fn without_namespace(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// `LHipJoint` is l, hip, joint, and `Bip01LToe0` is bip01, l, toe0.
pub fn words(name: &str) -> Vec<String> {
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

fn side_of(word: &str) -> Option<Side> {
    match word {
        "l" | "left" => Some(Side::Left),
        "r" | "right" => Some(Side::Right),
        _ => None,
    }
}

fn take_side(words: &mut Vec<String>) -> Option<Side> {
    if let Some(at) = words.iter().position(|word| side_of(word).is_some()) {
        return side_of(&words.remove(at));
    }
    // A name such as `Lefthand` has no capital to split at.
    let first = words.first_mut()?;
    let side = ["left", "right"].into_iter().find(|side| first.starts_with(side))?;
    first.drain(..side.len());
    side_of(side)
}

/// Whether it marks a smart object's helper. Exporters put a namespace in front, as in `villager:Align`.
pub fn is_align_bone(name: &str) -> bool {
    without_namespace(name).eq_ignore_ascii_case("align")
}
