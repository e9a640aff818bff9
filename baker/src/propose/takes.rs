//! Guesses from their names which takes suit each state.

use super::paths::{relative, stem};
use super::vocabulary::{Kind, Words, gear_word, is_in};
use crate::units::NamedClip;
use throng_formats::source::scene::{is_model_file, split_full_name};

/// What exporters call a take that nobody has named, apart from numbers.
const NO_NAME: &str = "mixamo com take unreal layer base armature rig action anim animation scene default clip root";
/// These say nothing against a take.
const NEUTRAL: &str = "forward forwards fwd loop cycle in place inplace standing stand normal masc femn and with melee \
                       ranged combat shield diagonal horizontal vertical downward overhead";
/// A take with one of these is a part of something, or something else.
const NEVER: &str = "pose additive add start stop end enter exit to turn turning strafe jump jumping crouch crouched \
                     crouching sit sitting lie lying swim swimming climb block blocking dodge roll reload aim aiming \
                     draw equip sheath hit react reaction impact recieve receive hurt damage falling";
const DIRECTIONS: &str = "left right back backward backwards bwd";
const ATTACKS: &str = "attack attacking atk attacks";
const BLOWS: &str = "slash slice stab swing chop cut thrust strike smash swipe sweep slam bite claw";
/// Blows that use no weapon.
pub const UNARMED: &str = "unarmed punch punching kick kicking headbutt";
const SHOTS: &str = "shoot shooting shot fire firing release recoil";
/// Shots in which the hand itself sends the missile off.
pub const THROWS: &str = "throw throwing cast casting spellcast spell magic";
/// A take that is shorter, in seconds, is a pose.
const SHORTEST: f64 = 0.1;
/// The most clips that are proposed for one state.
const MOST_CLIPS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum State {
    Idle,
    Walk,
    Run,
    Melee,
    Ranged,
    Death,
}

impl State {
    pub const ALL: [Self; 6] = [Self::Idle, Self::Walk, Self::Run, Self::Melee, Self::Ranged, Self::Death];

    pub fn name(self) -> &'static str {
        ["idle", "walk", "run", "attack_melee", "attack_ranged", "death"][self as usize]
    }

    pub fn is_attack(self) -> bool {
        matches!(self, Self::Melee | Self::Ranged)
    }

    /// The lists of words that name it, and the words that may if no take has those.
    fn words(self) -> (&'static [&'static str], &'static str) {
        match self {
            Self::Idle => (&["idle idling"], "stand standing survey breathe breathing rest wait ready hover"),
            Self::Walk => {
                (&["walk walking walkcycle"], "march marching move moving stroll trot fly flying crawl drive")
            }
            Self::Run => (&["run running runcycle gallop"], "jog jogging sprint sprinting charge canter"),
            Self::Melee => (&[ATTACKS, BLOWS, UNARMED], "melee fight combo"),
            Self::Ranged => (&[SHOTS], THROWS),
            Self::Death => (&["death die dying dies"], "dead killed defeat defeated knockout collapse fall"),
        }
    }

    fn is_named_by(self, word: &str) -> bool {
        word != "unarmed" && self.words().0.iter().any(|list| is_in(list, word))
    }
}

/// A clip that a character can play.
pub struct Take<'t> {
    pub clip: &'t NamedClip<'t>,
    /// Those of its own name or, if that says nothing, of its file's.
    pub words: Words,
    pub is_alone_in_its_file: bool,
    /// Whether it is in the character's own file.
    pub is_own: bool,
    /// Whether it is in the file or the folder of another character.
    pub is_anothers: bool,
    pub seconds: f64,
}

/// What a take is chosen for.
#[derive(Clone, Copy)]
pub struct Player<'a> {
    /// The name of the character's file.
    pub character: &'a Words,
    /// The name of what it holds, if that is known to be a weapon.
    pub weapon: Option<&'a Words>,
}

impl<'t> Take<'t> {
    pub fn new(clip: &'t NamedClip<'t>, is_alone_in_its_file: bool) -> Self {
        // Blender writes the object's name in front, as in `Armature|Walk`, and again with each round trip.
        let object = clip.take.split_once('|').map(|(object, _)| object);
        let parts = Vec::from_iter(clip.take.split('|').filter(|part| Some(*part) != object));
        let mut words = Words::of(&parts.join(" "));
        words.0.retain(|word| !is_in(NO_NAME, word));
        let names_a_state = words.iter().any(|word| State::ALL.iter().any(|state| state.is_named_by(word)));
        if words.iter().all(is_a_count) || is_alone_in_its_file && !names_a_state {
            words.0.extend(Words::of(stem(clip.file)).0);
        }
        Self { clip, words, is_alone_in_its_file, is_own: false, is_anothers: false, seconds: f64::MAX }
    }

    /// How the unit file of the model at `model` names it.
    pub fn spelling(&self, model: &str) -> String {
        let NamedClip { file, take, .. } = *self.clip;
        let could_be_a_path = is_model_file(take.trim()) || split_full_name(take).is_some() || take.trim().is_empty();
        if self.is_alone_in_its_file && !self.is_own {
            relative(model, file)
        } else if self.is_own && !could_be_a_path {
            take.into()
        } else {
            format!("{}#{take}", relative(model, file))
        }
    }

    /// Whether it has a word that surely means the state.
    pub fn names(&self, state: State) -> bool {
        self.words.iter().any(|word| state.is_named_by(word))
    }

    pub fn suits(&self, state: State) -> bool {
        self.score(state, Player { character: &Words::default(), weapon: None }).is_some()
    }

    /// The higher, the better it suits the state. `None` if it does not.
    fn score(&self, state: State, player: Player) -> Option<i32> {
        let words = || {
            self.words.iter().filter(|word| !player.character.iter().any(|own| own == *word) || state.is_named_by(word))
        };
        let shoots = |words: &Words| words.kind() == Some(Kind::Ranged);
        let is_a_shot = self.words.has_any("ranged arrow")
            || self.words.has_any(SHOTS)
            || self.words.has_any(THROWS)
            || shoots(&self.words);
        // A plain `Attack` is whatever the weapon does.
        let is_plain =
            self.words.has_any(ATTACKS) && !["melee", BLOWS, UNARMED].iter().any(|list| self.words.has_any(list));
        let is_named =
            self.names(state) || state == State::Ranged && is_plain && (is_a_shot || player.weapon.is_some_and(shoots));
        let is_hinted = words().any(|word| is_in(state.words().1, word));

        let is_another_state = |word: &str| {
            let is_rival = |other: &&State| **other != state && !(state.is_attack() && other.is_attack());
            // `Combat_Attack_Idle` is an idle, and `Idle_Attack` no attack.
            State::ALL.iter().filter(is_rival).any(|other| other.is_named_by(word))
        };
        let is_ruled_out = |word: &str| match state {
            State::Death if is_named => is_in("pose additive idle", word),
            State::Melee | State::Ranged => is_in(NEVER, word) || is_another_state(word),
            _ => is_in(NEVER, word) || is_in(DIRECTIONS, word) || is_another_state(word),
        };
        let is_wrong_attack = state == State::Melee && is_a_shot && !self.words.has_any("melee");
        if !(is_named || is_hinted) || is_wrong_attack || words().any(is_ruled_out) || self.seconds < SHORTEST {
            return None;
        }
        let of_words: i32 = words().map(|word| weigh(word, state, player.weapon)).sum();
        // Mixamo's files have an empty `Take 001` beside the true one.
        let is_filler = !self.is_alone_in_its_file && self.clip.take == "Take 001";
        let costs = [(!is_named, 3), (!self.is_own, 1), (self.is_anothers, 12), (is_filler, 2)];
        Some(of_words - costs.into_iter().filter(|&(holds, _)| holds).map(|(_, cost)| cost).sum::<i32>())
    }
}

/// A number or a letter, as in `Death_A`.
fn is_a_count(word: &str) -> bool {
    word.chars().count() == 1 || word.bytes().all(|byte| byte.is_ascii_digit())
}

/// What one word of a take's name adds to its score. The plainest name wins, unless another is meant for the weapon.
fn weigh(word: &str, state: State, weapon: Option<&Words>) -> i32 {
    let gear = gear_word(word).filter(|&(_, kind)| matches!(kind, Kind::Melee | Kind::Ranged));
    let suits = |holds: bool, reward: i32| if holds { reward } else { -4 };
    match (weapon, gear) {
        (Some(weapon), Some((name, _))) => suits(weapon.gear().is_some_and(|(own, _)| own == name), 2),
        (Some(weapon), _) if is_in("1h 2h great", word) => suits(weapon.is_two_handed() == (word != "1h"), 1),
        (Some(_), _) if is_in(UNARMED, word) || is_in("dualwield dual", word) => -3,
        (None, _) if word == "unarmed" && state.is_attack() => 0,
        _ if is_in("kick kicking", word) => -1,
        _ if state.is_named_by(word) || is_in(ATTACKS, word) || is_in(NEUTRAL, word) || is_a_count(word) => 0,
        _ if state == State::Death && is_in(DIRECTIONS, word) => 0,
        _ => -1,
    }
}

/// The takes that suit a state, the best first.
#[derive(Default)]
pub struct Ranking<'a> {
    /// Those that are proposed: one, or for an attack or a death all that are as good.
    pub chosen: Vec<&'a Take<'a>>,
    pub others: Vec<&'a Take<'a>>,
}

/// `merit` adds to the score of a take whose name suits, by what is measured of it, or rules it out.
pub fn rank<'a>(takes: &'a [Take], state: State, player: Player, merit: impl Fn(&Take) -> Option<i32>) -> Ranking<'a> {
    let mut scored =
        Vec::from_iter(takes.iter().filter_map(|take| Some((take.score(state, player)? + merit(take)?, take))));
    scored.sort_by_key(|&(score, _)| std::cmp::Reverse(score));
    let most = if state.is_attack() || state == State::Death { MOST_CLIPS } else { 1 };
    let count = scored.iter().take(most).take_while(|(score, _)| *score == scored[0].0).count();
    let mut chosen = Vec::from_iter(scored.into_iter().map(|(_, take)| take));
    let mut others = chosen.split_off(count);
    others.retain(|take| !take.is_anothers);
    Ranking { chosen, others }
}
