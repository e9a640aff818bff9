//! What the words in the name of a mesh, a file or a take say about weapons and other gear.

use crate::joint_name;

/// Each of these lists is words with spaces between them.
const MELEE: &str = "sword axe hammer spear staff mace club dagger knife lance pike halberd glaive katana scythe sabre \
                     saber rapier scimitar cutlass claymore machete flail trident sickle blade weapon wep";
const RANGED: &str = "crossbow bow gun rifle pistol revolver musket blaster launcher smg sling wand";
const SHIELDS: &str = "shield buckler";
const MISSILES: &str = "arrow bolt bullet projectile missile fireball";
/// These also count at the end of a word, as in `longsword`.
const ENDINGS: &str = "sword axe hammer spear staff shield crossbow bow gun";
const FALSE_FRIENDS: &str = "elbow rainbow shogun windshield";
/// A thing that is named after a weapon and has one of these words only stores it.
const CONTAINERS: &str = "sheath scabbard quiver holster rack stand bundle crate";
/// Words that say that a mesh is a weapon, but not which.
const VAGUE: &str = "weapon wep blade";
const TWO_HANDED: &str = "2h great greatsword greataxe claymore halberd glaive pike scythe";

/// What a thing that is held is for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Melee,
    Ranged,
    Shield,
    Missile,
}

pub fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|known| known == word)
}

/// The plain name of the gear that a word stands for, such as `sword` for `longswords`.
pub fn gear_word(word: &str) -> Option<(&'static str, Kind)> {
    let lists = [(MELEE, Kind::Melee), (RANGED, Kind::Ranged), (SHIELDS, Kind::Shield), (MISSILES, Kind::Missile)];
    let mut known = lists.into_iter().flat_map(|(list, kind)| list.split(' ').map(move |name| (name, kind)));
    let forms = [word, word.strip_suffix('s').unwrap_or(word)];
    let fits = |name: &str, form: &str| form == name || form.ends_with(name) && is_in(ENDINGS, name);
    known.find(|(name, _)| forms.iter().any(|form| fits(name, form))).filter(|_| !is_in(FALSE_FRIENDS, forms[1]))
}

/// A name as words in lower case. A number is a word of its own, and `1h` or `2h` is any way to count hands.
#[derive(Clone, Default, PartialEq)]
pub struct Words(pub Vec<String>);

impl Words {
    pub fn of(name: &str) -> Self {
        let mut words: Vec<String> = Vec::new();
        for word in joint_name::words(name) {
            let letters = Vec::from_iter(word.chars());
            for run in letters.chunk_by(|a, b| a.is_ascii_digit() == b.is_ascii_digit()) {
                let run = String::from_iter(run);
                let counted = words.last().map_or(String::new(), |last| format!("{last}{run}"));
                match (count_of_hands(&counted), words.last_mut()) {
                    (Some(count), Some(last)) => *last = count.into(),
                    _ => words.push(count_of_hands(&run).map_or(run, String::from)),
                }
            }
        }
        Self(words)
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    pub fn has_any(&self, list: &str) -> bool {
        self.iter().any(|word| is_in(list, word))
    }

    /// The gear that they name. `Bow_Arrow` is an arrow, and `Weapon_Bow` a bow.
    pub fn gear(&self) -> Option<(&'static str, Kind)> {
        let named = self.iter().filter_map(gear_word).max_by_key(|&(name, kind)| (!is_in(VAGUE, name), kind));
        named.filter(|_| !self.has_any(CONTAINERS))
    }

    pub fn kind(&self) -> Option<Kind> {
        self.gear().map(|(_, kind)| kind)
    }

    pub fn is_bow(&self) -> bool {
        self.gear().is_some_and(|(name, _)| name == "bow")
    }

    /// Whether they name a weapon that is held in both hands.
    pub fn is_two_handed(&self) -> bool {
        self.has_any(TWO_HANDED) || self.is_bow()
    }
}

fn count_of_hands(word: &str) -> Option<&'static str> {
    let counts = [("1h", "1h 1hand 1handed onehand onehanded"), ("2h", "2h 2hand 2handed twohand twohanded")];
    counts.into_iter().find(|(_, spellings)| is_in(spellings, word)).map(|(count, _)| count)
}
