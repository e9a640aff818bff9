//! What a unit file says, laid over what its bases say. Files are named by their true paths in the input.

use std::collections::BTreeMap;
use throng_formats::source::zero_ad::{Marker, Offset, Origin, Reference};

/// Things by their names, in the order in which they were first written.
pub type Named<T> = Vec<(String, T)>;

/// The thing of that name, which is added if there is none.
pub fn entry<'a, T: Default>(list: &'a mut Named<T>, name: &str) -> &'a mut T {
    let place = list.iter().position(|(own, _)| own == name).unwrap_or_else(|| {
        list.push((name.into(), T::default()));
        list.len() - 1
    });
    &mut list[place].1
}

#[derive(Default)]
pub struct Description {
    /// The files that it is laid over.
    pub bases: Vec<String>,
    /// The file and then its bases, nearest first: each as messages name it, with its text.
    pub texts: Vec<(String, String)>,
    pub model: Option<Reference>,
    pub walk_speed: Option<f32>,
    pub run_speed: Option<f32>,
    pub driver: Option<Reference>,
    pub sounds: BTreeMap<String, String>,
    pub sockets: Vec<(String, Seat)>,
    /// What it has whatever its variants.
    pub own: Outfit,
    pub groups: Named<Named<Outfit>>,
}

impl Description {
    /// Its own outfit, and then every variant's.
    pub fn outfits(&self) -> impl Iterator<Item = &Outfit> {
        [&self.own].into_iter().chain(self.groups.iter().flat_map(|(_, group)| group).map(|(_, outfit)| outfit))
    }

    /// The states of all its outfits.
    pub fn states(&self) -> impl Iterator<Item = &(String, State)> {
        self.outfits().flat_map(|outfit| &outfit.states)
    }

    /// The model files and unit files of its props, ammunition and missiles.
    pub fn parts(&self) -> impl Iterator<Item = &Reference> {
        let held = self.outfits().flat_map(|outfit| {
            let props = outfit.props.iter().chain(&outfit.ammunition);
            props.filter_map(|prop| prop.model.as_ref()).chain(&outfit.missile)
        });
        held.chain(self.states().filter_map(|(_, state)| state.attack.missile.as_ref()))
    }
}

/// What a unit or one of its variants shows and plays.
#[derive(Default)]
pub struct Outfit {
    pub frequency: Option<u32>,
    /// Names and patterns.
    pub meshes: Option<Vec<Reference>>,
    pub props: Vec<Prop>,
    pub ammunition: Option<Prop>,
    pub missile: Option<Reference>,
    /// By their names in lower case.
    pub states: Named<State>,
}

/// A joint or a prop point, and an offset from it.
pub struct Seat {
    pub at: Reference,
    pub offset: Offset,
}

pub struct Prop {
    /// `None` if it only displaces.
    pub model: Option<Reference>,
    pub seat: Seat,
}

#[derive(Default)]
pub struct State {
    pub clips: Vec<Clip>,
    pub attack: Attack,
}

/// Whether the state's rate goes with the unit's speed over the ground.
pub fn is_gait(state: &str) -> bool {
    ["walk", "run"].contains(&state)
}

/// What a state says about itself as an attack.
#[derive(Clone, Default, PartialEq)]
pub struct Attack {
    pub repeat_us: Option<u32>,
    pub prepare_us: Option<u32>,
    pub missile: Option<Reference>,
    pub launch_height: Option<f32>,
}

/// One of a state's clips. It has a file, a take or both.
pub struct Clip {
    pub file: Option<String>,
    pub take: Option<String>,
    pub origin: Origin,
    pub frequency: u32,
    /// A multiple of its own rate.
    pub speed: Option<f64>,
    /// The distance that it covers in a second.
    pub stride: Option<f64>,
    pub markers: Vec<Marker>,
}
