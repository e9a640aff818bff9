//! Random choices as a function of a unit's seed and of what is being chosen, so that none has any state.

/// What a number is drawn for. Each gets a stream of its own.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Phenotype,
    /// With the group's index in the bank.
    Variant(u32),
    /// With the time.
    Desync(i64),
    /// The root's animation whose id the props follow, with the time.
    Id(i64),
    /// With the time and the model.
    Animation(i64, u16),
}

/// A unit's source of choices. Without a seed, every draw is 0.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Dice(pub Option<u64>);

impl Dice {
    /// A number below `count`.
    pub fn roll(self, purpose: Purpose, count: u64) -> u64 {
        let Some(seed) = self.0 else { return 0 };
        let (stream, detail) = match purpose {
            Purpose::Phenotype => (1, 0),
            Purpose::Variant(group) => (2, group.into()),
            Purpose::Desync(time) => (3, time as u64),
            Purpose::Id(time) => (4, time as u64),
            Purpose::Animation(time, model) => (5 + u64::from(model), time as u64),
        };
        crate::core::dice::roll(seed, stream, detail, count)
    }

    /// What [`Self::pick`] gives for so many places that all have one frequency.
    pub fn pick_evenly(self, purpose: Purpose, count: usize, frequency: u32) -> usize {
        let share = u64::from(frequency.max(1));
        (self.roll(purpose, count as u64 * share) / share) as usize
    }

    /// Picks a place by frequency: evenly if they are all 0, and otherwise never one of frequency 0.
    pub fn pick(self, purpose: Purpose, frequencies: impl Iterator<Item = u32> + Clone) -> usize {
        let (count, total) =
            frequencies.clone().fold((0, 0), |(count, total), one| (count + 1, total + u64::from(one)));
        if total == 0 {
            return self.roll(purpose, count) as usize;
        }
        let (target, mut sum) = (self.roll(purpose, total), 0);
        let passed = frequencies.take_while(|&frequency| {
            sum += u64::from(frequency);
            sum <= target
        });
        passed.count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_frequencies_pick_the_same_either_way() {
        for seed in 0..200 {
            let (dice, count, frequency) = (Dice(Some(seed)), 1 + seed as usize % 7, seed as u32 % 5 * 3);
            let by_frequency = dice.pick(Purpose::Id(5), std::iter::repeat_n(frequency, count));
            assert_eq!(dice.pick_evenly(Purpose::Id(5), count, frequency), by_frequency);
        }
    }
}
