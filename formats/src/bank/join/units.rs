//! Takes over the second bank's models and units.

use super::copier::{Copier, Named};
use super::names::Directory;
use super::{Joiner, Result, linked};
use crate::bank::{Animation, Attack, MISSING, Marker, Model, NONE, Pair, Prop, Run, Unit, UnitDriver, Variant};

/// The link of a model that the first bank lacks, until it has its index. No model of the first has such a prop.
const NEW: u32 = MISSING;

impl Copier<'_> {
    fn pairs(&mut self, run: Run) -> Result<Run> {
        let pairs =
            self.each(run, self.from.pairs, |c, pair| Ok(Pair { key: c.name(pair.key), value: c.name(pair.value) }))?;
        Ok(self.put(|t| &mut t.pairs, &pairs))
    }

    fn animation(&mut self, animation: &Animation) -> Result<Animation> {
        let Animation { state, written, id, clip, frequency, speed, markers } = *animation;
        let markers =
            self.each(markers, self.from.markers, |c, marker| Ok(Marker { name: c.name(marker.name), ..*marker }))?;
        Ok(Animation {
            state: self.name(state),
            written: self.name(written),
            id: self.name(id),
            clip: self.clip(clip),
            frequency,
            speed,
            markers: self.put(|t| &mut t.markers, &markers),
        })
    }

    /// `ranks` are those of all the model's props, in rising order.
    fn variant(&mut self, variant: &Variant, ranks: &[u32]) -> Result<Variant> {
        let Variant { name, frequency, mesh, decal, particles, colour, textures, props, animations } = *variant;
        let props = self.each(props, self.from.props, |c, &Prop { rank, point, model, kind, height_limits }| {
            let rank = ranks.partition_point(|&lower| lower < rank) as u32;
            Ok(Prop { rank, point: c.name(point), model: linked(&c.links.models, model), kind, height_limits })
        })?;
        let animations = self.each(animations, self.from.animations, Self::animation)?;
        Ok(Variant {
            name: self.name(name),
            frequency,
            mesh: linked(&self.links.meshes, mesh),
            decal: self
                .from
                .decals
                .get(decal as usize)
                .map_or(NONE, |&decal| self.put(|t| &mut t.decals, &[decal]).start),
            particles: self.name(particles),
            colour,
            textures: self.pairs(textures)?,
            props: self.put(|t| &mut t.props, &props),
            animations: self.put(|t| &mut t.animations, &animations),
        })
    }
}

/// The props of all of a model's variants.
fn props_of<'t>(model: &Model, t: &crate::bank::Tables<'t>, budget: &super::Budget) -> Result<Vec<&'t Prop>> {
    let mut props = Vec::new();
    for &group in budget.read(model.groups, t.groups)? {
        for variant in budget.read(group, t.variants)? {
            props.extend(budget.read(variant.props, t.props)?);
        }
    }
    Ok(props)
}

impl Named for Model {
    fn name(&self) -> u32 {
        self.name
    }

    fn copy(&self, c: &mut Copier, name: u32) -> Result<Self> {
        // Each bake numbers its own attachpoints, but only their order within a model matters.
        let mut ranks = Vec::from_iter(props_of(self, c.from, c.budget)?.iter().map(|prop| prop.rank));
        ranks.sort_unstable();
        ranks.dedup();
        let groups = c.each(self.groups, c.from.groups, |c, &group| {
            let variants = c.each(group, c.from.variants, |c, variant| c.variant(variant, &ranks))?;
            Ok(c.put(|t| &mut t.variants, &variants))
        })?;
        // A group's index is what a seed draws its variant by, so two models must not share one.
        Ok(Self { name, material: c.name(self.material), groups: Run::append(&mut c.to.groups, groups) })
    }
}

impl Named for Unit {
    fn name(&self) -> u32 {
        self.name
    }

    fn copy(&self, c: &mut Copier, name: u32) -> Result<Self> {
        let Self { name: _, models, walk_speed, run_speed, attacks, sounds } = *self;
        let models = c.each(models, c.from.indices, |c, &model| Ok(c.links.models[model as usize]))?;
        let attacks = c.each(attacks, c.from.attacks, |c, attack| {
            Ok(Attack {
                state: c.name(attack.state),
                projectile: linked(&c.links.models, attack.projectile),
                ..*attack
            })
        })?;
        c.budget.spend(c.from.unit_drivers.len())?;
        if let Some(driver) = c.from.driver_of(self) {
            let (tree, graph) = (linked(&c.links.trees, driver.tree), linked(&c.links.graphs, driver.graph));
            c.to.unit_drivers.push(UnitDriver { unit: name, tree, graph });
        }
        let (models, attacks) = (c.put(|t| &mut t.indices, &models), c.put(|t| &mut t.attacks, &attacks));
        Ok(Self { name, models, walk_speed, run_speed, attacks, sounds: c.pairs(sounds)? })
    }
}

impl Joiner<'_> {
    /// Two models are the same only if their props are, so props are settled first.
    pub(super) fn add_models(&mut self) -> Result<()> {
        let (first, second) = (self.first.t, self.second.t);
        let mut names = self.directory(first.models);
        let namesake = |model: &Model| names.namesakes(second.name(model.name)).first().copied().unwrap_or(NEW);
        self.second.links.models = second.models.iter().map(namesake).collect();
        let (ordered, mut in_cycles) = self.order_models()?;
        for index in ordered {
            self.second.links.models[index] = self.find_model(index, &names)?.unwrap_or(NEW);
        }
        // A missile may name itself. Such models are taken to be their namesakes until one of them turns out not to be.
        loop {
            let count = in_cycles.len();
            for index in std::mem::take(&mut in_cycles) {
                let same = self.find_model(index, &names)?;
                if same == Some(self.second.links.models[index]) {
                    in_cycles.push(index);
                } else {
                    self.second.links.models[index] = NEW;
                }
            }
            if in_cycles.len() == count {
                break;
            }
        }

        let new = Vec::from_iter((0..second.models.len()).filter(|&index| self.second.links.models[index] == NEW));
        (first.models.len() as u32..).zip(&new).for_each(|(link, &index)| self.second.links.models[index] = link);
        for index in new {
            let joined = self.add(&second.models[index], &mut names, |t| &mut t.models)?;
            self.add_model_images(index as u32, joined)?;
        }
        Ok(())
    }

    /// The first bank's model that is the same as one of the second's, and looks the same.
    fn find_model(&self, index: usize, names: &Directory) -> Result<Option<u32>> {
        let looks_the_same = |known| self.has_same_images(known, index as u32);
        self.find_same_where(&self.second.t.models[index], self.first.t.models, names, looks_the_same)
    }

    /// The second's models, each after its props; and apart from those, the ones whose props lead in a circle.
    fn order_models(&self) -> Result<(Vec<usize>, Vec<usize>)> {
        let t = &self.second.t;
        let mut bearers = vec![Vec::new(); t.models.len()];
        let mut props_left = vec![0usize; t.models.len()];
        for (index, model) in t.models.iter().enumerate() {
            for prop in props_of(model, t, self.out.budget)?.into_iter().filter(|prop| prop.model != NONE) {
                bearers[prop.model as usize].push(index);
                props_left[index] += 1;
            }
        }
        let mut ordered = Vec::from_iter((0..t.models.len()).filter(|&index| props_left[index] == 0));
        let mut next = 0;
        while let Some(&prop) = ordered.get(next) {
            for &bearer in &bearers[prop] {
                props_left[bearer] -= 1;
                ordered.extend((props_left[bearer] == 0).then_some(bearer));
            }
            next += 1;
        }
        Ok((ordered, (0..t.models.len()).filter(|&index| props_left[index] > 0).collect()))
    }

    pub(super) fn add_units(&mut self) -> Result<()> {
        self.add_all([self.first.t.units, self.second.t.units], |t| &mut t.units).map(drop)
    }
}
