//! The morph targets of the neutral model, and how they and other animated numbers get their names.

use super::{Curve, MorphDelta, Scene};
use crate::source::{Place, SourceError};
use std::collections::{BTreeMap, HashMap, HashSet};

/// Two curves that are nowhere further apart than this share of their values, or of 1, are one curve.
const ALIKE: f64 = 1e-4;

/// A change of a mesh's shape. At a weight `w`, each of its vertices moves by `(w − default_weight) × delta`.
#[derive(Clone, Debug, PartialEq)]
pub struct MorphTarget {
    /// Its own, and that of the curve which gives its weight.
    pub name: String,
    /// The weight that the mesh's vertices already have.
    pub default_weight: f64,
    /// In rising order of vertex. Vertices that it leaves alone have none.
    pub deltas: Vec<MorphDelta>,
}

/// A number of one object that takes can animate: a morph target's weight, or a property.
pub struct Control {
    /// As the file has it. Other objects may have a control of the same name.
    pub name: String,
    /// The name of its object.
    pub owner: String,
    /// The node of its object.
    pub node: usize,
    /// The mesh, and the place among that mesh's targets, that it is the weight of.
    pub target: Option<(usize, usize)>,
    /// Its value in a take that has no curve for it.
    pub default: f64,
    /// By the place of their takes in the scene.
    pub curves: BTreeMap<usize, Curve<f64>>,
}

impl Control {
    /// Whether one curve can stand for both in every take.
    fn agrees_with(&self, other: &Self) -> bool {
        // Some engines export a morph target's weight as a property of the skeleton.
        if self.target.is_none() && other.curves.is_empty() {
            return true;
        }
        let follows = |one: &Self, other: &Self| {
            one.curves.iter().all(|(take, curve)| {
                let between = curve.times.windows(2).map(|pair| pair[0] + 0.4 * (pair[1] - pair[0]));
                curve.times.iter().copied().chain(between).all(|time| {
                    let own = curve.sample(time);
                    let its = other.curves.get(take).map_or(other.default, |its| its.sample(time));
                    (own - its).abs() <= ALIKE * own.abs().max(1.0)
                })
            })
        };
        follows(self, other) && follows(other, self)
    }
}

impl Scene {
    /// Gives the takes the controls' curves. Controls of one name share a curve, as the `jawOpen` of a head and of its
    /// teeth do. One that the takes move in another way than the first gets `#` and its owner added to its name.
    pub(in crate::source) fn add_controls(
        &mut self,
        mut controls: Vec<Control>,
        mut spend: impl FnMut(usize) -> Result<(), SourceError>,
    ) -> Result<(), SourceError> {
        controls.sort_by_key(|control| (control.curves.is_empty(), control.target.is_none()));
        let mut taken: HashSet<String> = controls.iter().map(|control| control.name.clone()).collect();
        let mut firsts = HashMap::new();
        let mut renamed = Vec::new();
        for (place, control) in controls.iter().enumerate() {
            let first_place = *firsts.entry(&control.name).or_insert(place);
            let first: &Control = &controls[first_place];
            spend(first.curves.values().map(|curve| 1 + curve.times.len() / 8).sum())?;
            let mut name = control.name.clone();
            if first_place != place && !first.agrees_with(control) {
                name = format!("{name}#{}", control.owner);
                while !taken.insert(name.clone()) {
                    name += &format!("#{place}");
                }
                renamed.push((first, control, name.clone()));
            }
            for (&take, curve) in &control.curves {
                self.takes[take].curves.entry(name.clone()).or_insert_with(|| curve.clone());
            }
            if let Some((mesh, target)) = control.target {
                self.meshes[mesh].targets[target].name = name;
            }
        }
        if let Some((first, control, name)) = renamed.first() {
            let (written, owner, count) = (&first.name, &first.owner, renamed.len());
            let message = format!(
                "its `{written}` does not move like that of `{owner}`, so it is called `{name}` (names changed: {count})"
            );
            let place = Place::Part(format!("object `{:.100}`", control.owner));
            self.warnings.push(SourceError::new(&self.file, place, message));
        }
        // A clip needs a rig, and a rig needs a joint.
        if self.joints.is_empty() {
            self.joints.extend(controls.first().filter(|first| !first.curves.is_empty()).map(|first| first.node));
        }
        Ok(())
    }

    /// The value of a curve in a take that lacks it: the default weight of the first morph target of that name, or 0.
    pub fn default_value(&self, curve: &str) -> f64 {
        let mut targets = self.meshes.iter().flat_map(|mesh| &mesh.targets);
        targets.find(|target| target.name == curve).map_or(0.0, |target| target.default_weight)
    }
}
