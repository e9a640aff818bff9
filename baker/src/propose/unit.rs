//! Puts the guesses about one character together as a unit file.

use super::characters::Character;
use super::gear::{Group, Inventory, Item, Outfit};
use super::paths::{relative, stem};
use super::takes::{Player, Ranking, State, Take, rank};
use super::text::{Page, key, list, number, quoted};
use super::timing;
use super::vocabulary::{Kind, Words};
use crate::joint_name::Side;
use crate::units::{ORIGIN, STRIDES};
use throng_formats::source::zero_ad::MAX_SPEED;

/// A comment names so many other takes at most.
const MOST_NAMED: usize = 3;
/// A walk that cannot be measured is taken to cover so many of the body's heights in a second.
const USUAL_PACE: f64 = 0.8;
/// A rig whose size in metres is outside this range is likely to be in other units.
const USUAL_SIZES: std::ops::Range<f32> = 0.1..30.0;

/// The text of a character's unit file. `stride` gives the distance that a clip covers in a second, if it is a gait.
pub fn write(character: &Character, stride: &dyn Fn(u32) -> Option<f64>) -> String {
    let name = Words::of(stem(&character.file.name));
    let mut writer = Writer { character, name: &name, stride, page: Page::default() };
    let inventory = Inventory::of(character);
    let attack = writer.choose_attack(&inventory);
    let outfit = inventory.outfit(if attack == State::Ranged { Kind::Ranged } else { Kind::Melee });
    let weapon = outfit.weapons.iter().find(|item| item.reserved.is_none());

    writer.looks(&outfit);
    writer.speeds(weapon);
    let is_loaded = attack == State::Ranged && writer.missile(weapon);
    let fight = Fight { attack, weapon, is_loaded };
    writer.states(fight);
    outfit.groups.iter().for_each(|group| writer.group(group, fight));
    writer.page.0
}

/// How a unit attacks.
#[derive(Clone, Copy)]
struct Fight<'a> {
    attack: State,
    /// The one that it holds by default.
    weapon: Option<&'a Item>,
    /// Whether it has ammunition.
    is_loaded: bool,
}

struct Writer<'a> {
    character: &'a Character<'a>,
    name: &'a Words,
    stride: &'a dyn Fn(u32) -> Option<f64>,
    page: Page,
}

impl<'a> Writer<'a> {
    fn rank(&self, state: State, weapon: Option<&Item>) -> Ranking<'a> {
        let Character { takes, skeleton, .. } = self.character;
        let weapon = weapon.filter(|item| item.is_weapon());
        let player = Player { character: self.name, weapon: weapon.map(|item| &item.words) };
        let ranking = rank(takes, state, player, |take| match state {
            State::Walk | State::Run => Some(i32::from((self.stride)(take.clip.index).is_some())),
            State::Death if take.words.has_any("fall") && !take.names(state) => {
                timing::ends_low(skeleton, take).then_some(0)
            }
            _ => Some(0),
        });
        // With no walk, a unit would glide along in its idle.
        if state == State::Walk && ranking.chosen.is_empty() { self.rank(State::Run, weapon) } else { ranking }
    }

    /// A unit gets one attack, since a game would have it shoot with a sword in its hand if it had both.
    fn choose_attack(&self, inventory: &Inventory) -> State {
        let (sword, bow) = (inventory.weapon(Kind::Melee), inventory.weapon(Kind::Ranged));
        let has = |state, weapon| !self.rank(state, weapon).chosen.is_empty();
        let has_own = |state, weapon| self.rank(state, weapon).chosen.iter().any(|take| !take.is_anothers);
        let only_shoots =
            bow.is_some() && sword.is_none() || has_own(State::Ranged, bow) && !has_own(State::Melee, sword);
        if has(State::Ranged, bow) && only_shoots { State::Ranged } else { State::Melee }
    }

    fn spelling(&self, take: &Take) -> String {
        quoted(&take.spelling(&self.character.file.name))
    }

    fn looks(&mut self, outfit: &Outfit) {
        let Character { file, skeleton, .. } = self.character;
        self.page.line(
            "",
            "Proposed by `throng new`. Each comment marks a guess; look at the unit in the viewer, and edit it here.",
        );
        let size = skeleton.rig.size;
        let doubt = match &file.meshes[..] {
            [] => "it has no mesh, so the unit is only a skeleton".into(),
            _ if USUAL_SIZES.contains(&size) => String::new(),
            _ => format!("it is {} m across; if that is wrong, give it the setting `scale`", number(size.into())),
        };
        self.page.line(&format!("model = {}", quoted(&relative(&file.name, &file.name))), &doubt);
        let hides_some = outfit.body.len() < file.meshes.len();
        if hides_some && !outfit.body.iter().any(|name| name.trim().is_empty()) {
            self.page.line(&format!("meshes = {}", list(&outfit.body)), "all but the alternatives below");
        }
        if !outfit.props.is_empty() {
            self.page.line("props = [", "");
            for (item, prop) in outfit.props.iter().filter_map(|item| Some((item, item.prop.as_ref()?))) {
                self.page.line(&format!("    {},", prop_table(prop)), prop_reason(item));
            }
            self.page.line("]", "");
        }
    }

    fn speeds(&mut self, weapon: Option<&Item>) {
        let mut least = 0.0;
        for (key, state) in [("walk_speed", State::Walk), ("run_speed", State::Run)] {
            let Some(take) = self.rank(state, weapon).chosen.pop() else { continue };
            let skeleton = &self.character.skeleton;
            let rough = self.rough_stride(take);
            let (speed, how) = match (self.stride)(take.clip.index).or(rough) {
                Some(stride) if stride < least => (least, "as fast as the walk, which outpaces"),
                Some(stride) if rough.is_some() => {
                    (stride, "roughly, since its feet slip: the distance in a second of")
                }
                Some(stride) => (stride, "measured: the distance in a second of"),
                None if state == State::Run => (2.5 * least, "a usual pace, since no stride was found in"),
                None => (USUAL_PACE * skeleton.extent(skeleton.up), "a usual pace, since no stride was found in"),
            };
            least = speed.clamp(0.001, MAX_SPEED.into());
            self.page.line(&format!("{key} = {}", number(least)), &format!("{how} {}", self.spelling(take)));
        }
    }

    /// The stride of a gait that the baker cannot measure, and that the unit file must therefore give.
    fn rough_stride(&self, take: &Take) -> Option<f64> {
        let is_needed = (self.stride)(take.clip.index).is_none();
        let stride = is_needed.then(|| timing::rough_stride(&self.character.skeleton, take)).flatten();
        stride.filter(|stride| STRIDES.contains(stride))
    }

    /// Tells whether the unit also holds its missile before a shot.
    fn missile(&mut self, weapon: Option<&Item>) -> bool {
        let Character { file, gear, skeleton, .. } = self.character;
        let held = weapon.and_then(|item| item.words.gear()).map_or("", |(name, _)| name);
        let named = gear.iter().map(|file| (file, Words::of(stem(&file.name))));
        let suits =
            |words: &Words| words.has_any(held) || words.has_any(if held == "bow" { "arrow" } else { "bolt bullet" });
        let missiles = named.filter(|(_, words)| words.kind() == Some(Kind::Missile));
        let Some((missile, _)) = missiles.min_by_key(|(_, words)| (!suits(words), words.0.len())) else { return false };
        let path = relative(&file.name, &missile.name);
        self.page.line(&format!("missile = {}", quoted(&path)), "by the file's name");

        let bow_hand = weapon.filter(|item| item.words.is_bow()).and_then(|item| item.held);
        let string_hand = bow_hand.map(|(side, _)| if side == Side::Left { Side::Right } else { Side::Left });
        let Some((at, _)) = string_hand.and_then(|side| skeleton.grip(side)) else { return false };
        let comment = "in the hand that draws the bow; it may need an offset or a rotation";
        self.page.line(&format!("ammunition = {}", prop_table(&(path, at.into()))), comment);
        true
    }

    fn states(&mut self, fight: Fight) {
        self.page.heading("states", "");
        let mut missing = Vec::new();
        for state in State::ALL {
            let Ranking { chosen, others } = self.rank(state, fight.weapon);
            let is_wanted = !state.is_attack() || state == fight.attack;
            match chosen.first() {
                Some(_) if is_wanted => self.state(state.name(), state, (&chosen, &others), fight),
                Some(take) if !take.is_anothers => {
                    let (value, _) = self.clip(take, state, Fight { weapon: None, is_loaded: false, ..fight });
                    self.page.line("", &format!("{} = {value}  # for a unit with another weapon", state.name()));
                }
                None if is_wanted => missing.push(state.name()),
                _ => {}
            }
        }
        if !missing.is_empty() {
            self.page
                .line("", &format!("No take is named like {}. `throng inspect FILE` lists them.", missing.join(", ")));
        }
    }

    fn state(&mut self, key: &str, state: State, (chosen, others): (&[&Take], &[&Take]), fight: Fight) {
        let mut reason = String::from("by name");
        if !others.is_empty() {
            let named = Vec::from_iter(others.iter().take(MOST_NAMED).map(|take| self.spelling(take)));
            reason += &format!("; or {}{}", named.join(", "), if others.len() > MOST_NAMED { " and more" } else { "" });
        }
        let (values, events): (Vec<_>, Vec<_>) = chosen.iter().map(|take| self.clip(take, state, fight)).unzip();
        match &values[..] {
            [value] if !state.is_attack() => self.page.line(&format!("{key} = {value}"), &reason),
            _ if !state.is_attack() => self.page.line(&format!("{key} = [{}]", values.join(", ")), &reason),
            _ => {
                self.page.line(&format!("{key} = ["), &reason);
                values.iter().zip(&events).for_each(|(value, event)| self.page.line(&format!("    {value},"), event));
                self.page.line("]", "");
            }
        }
    }

    /// One clip of a state and, for an attack, how its markers were placed.
    fn clip(&self, take: &Take, state: State, fight: Fight) -> (String, String) {
        if let Some(stride) = matches!(state, State::Walk | State::Run).then(|| self.rough_stride(take)).flatten() {
            return (format!("{{ clip = {}, stride = {} }}", self.spelling(take), number(stride)), String::new());
        } else if !state.is_attack() {
            return (self.spelling(take), String::new());
        }
        let (event, mut how) = timing::event(&self.character.skeleton, take, state, fight.weapon);
        let mut markers = format!("event = {event:.2}");
        if fight.is_loaded {
            markers += &format!(", load = {:.2}", (event + 0.5).fract());
            how += "; it loads midway between shots";
        }
        (format!("{{ clip = {}, {markers} }}", self.spelling(take)), how)
    }

    fn group(&mut self, group: &Group, fight: Fight) {
        self.page.heading(&format!("variants.{}", group.name), &format!("one is shown: {}", group.reason));
        for item in &group.items {
            let mut fields = Vec::new();
            fields.extend((!item.meshes.is_empty()).then(|| format!("meshes = {}", list(&item.meshes))));
            fields.extend(item.prop.as_ref().map(|prop| format!("props = [{}]", prop_table(prop))));
            fields.extend(item.reserved.map(|_| "frequency = 0".into()));
            let mut reasons = Vec::from_iter(item.prop.as_ref().map(|_| prop_reason(item).to_owned()));
            reasons.extend(item.reserved.map(|why| format!("not drawn: {why}")));
            let (name, reasons) = (key(&item.name), reasons.join("; "));

            let own_states = if group.name == "weapon" { self.states_of(item, fight) } else { Vec::new() };
            if fields.is_empty() {
                self.page.line(&format!("{name} = {{}}"), &reasons);
            } else if own_states.is_empty() {
                self.page.line(&format!("{name} = {{ {} }}", fields.join(", ")), &reasons);
            } else {
                let comments = [reasons.as_str()].into_iter().chain(std::iter::repeat(""));
                fields.iter().zip(comments).for_each(|(field, why)| self.page.line(&format!("{name}.{field}"), why));
            }
            for (state, chosen) in own_states {
                let key = format!("{name}.states.{}", state.name());
                self.state(&key, state, (&chosen, &[]), Fight { weapon: Some(item), ..fight });
            }
        }
    }

    /// The states for which other takes suit a weapon than suit the default one.
    fn states_of(&self, item: &Item, fight: Fight) -> Vec<(State, Vec<&'a Take<'a>>)> {
        let kind = if fight.attack == State::Ranged { Kind::Ranged } else { Kind::Melee };
        let states = [State::Idle, State::Walk, State::Run, fight.attack].into_iter().filter_map(|state| {
            let [own, usual] = [Some(item), fight.weapon].map(|weapon| self.rank(state, weapon).chosen);
            let differs = own.iter().map(|take| take.clip.index).ne(usual.iter().map(|take| take.clip.index));
            (differs && !own.is_empty()).then_some((state, own))
        });
        if item.words.kind() == Some(kind) { states.collect() } else { Vec::new() }
    }
}

fn prop_table((model, at): &(String, String)) -> String {
    format!("{{ model = {}, at = {} }}", quoted(model), quoted(at))
}

fn prop_reason(item: &Item) -> &'static str {
    match &item.prop {
        Some((_, at)) if at == ORIGIN => "it has this model's skeleton",
        _ => "by the file's name; it may need an offset or a rotation",
    }
}
