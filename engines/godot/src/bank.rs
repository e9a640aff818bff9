//! The bank, as a resource.

use crate::arguments::Options;
use crate::baking;
use crate::refusal::{Answer, Refusal, refuse};
use godot::classes::FileAccess;
use godot::prelude::*;
use throng::Bank;

/// Baked art for a ThrongCrowd: units, clips, meshes and materials.
///
/// The editor makes one from each `NAME.unit.toml`, `NAME.bank.toml` and `NAME.throng` in the project, so `load` that
/// file, or drag it to a crowd's `bank`. When a bank is loaded again, its crowds take the new art and keep their actors.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct ThrongBank {
    /// The bytes of the bank, as a `.throng` file has them. Bytes that are no whole bank are refused.
    #[var(get, set, usage_flags = [STORAGE])]
    data: PhantomVar<PackedByteArray>,
    bank: Option<Bank>,
    base: Base<Resource>,
}

fn verified(bytes: &PackedByteArray) -> Answer<Bank> {
    let bank = Bank::from_bytes(bytes.as_slice())?;
    bank.verify()?;
    Ok(bank)
}

fn names<'a>(names: impl IntoIterator<Item = &'a str>) -> Answer<PackedStringArray> {
    Ok(names.into_iter().map(GString::from).collect())
}

impl ThrongBank {
    pub fn holding(bank: Bank) -> Gd<Self> {
        let mut resource = Self::new_gd();
        resource.bind_mut().bank = Some(bank);
        resource
    }

    pub fn read(path: &GString) -> Answer<Bank> {
        if !FileAccess::file_exists(path) {
            refuse!("{path}: there is no such file");
        }
        verified(&FileAccess::get_file_as_bytes(path)).map_err(|Refusal(cause)| Refusal(format!("{path}: {cause}")))
    }

    pub fn bank(&self) -> Answer<&Bank> {
        self.bank.as_ref().ok_or_else(|| Refusal("the bank is empty; load one that the editor has imported".into()))
    }
}

#[godot_api]
impl ThrongBank {
    #[func]
    fn get_data(&self) -> PackedByteArray {
        self.bank.as_ref().map(|bank| bank.bytes().into()).unwrap_or_default()
    }

    #[func]
    fn set_data(&mut self, data: PackedByteArray) {
        match (!data.is_empty()).then(|| verified(&data)).transpose() {
            Ok(bank) => {
                self.bank = bank;
                self.base_mut().emit_changed();
            }
            Err(refusal) => refusal.report(),
        }
    }

    /// Reads a `.throng` file that the editor has not imported, such as a mod's. Returns `null` if that fails.
    #[func]
    fn open(path: GString) -> Answer<Option<Gd<Self>>> {
        Ok(Some(Self::holding(Self::read(&path)?)))
    }

    /// Bakes a unit file, a model file or a folder of art while the game runs. It must be on the disk, and not in a pack.
    /// The options are those of the Import dock. Returns `null` if that fails.
    #[func]
    fn bake(path: GString, #[opt(default = &Options::default())] options: Options) -> Answer<Option<Gd<Self>>> {
        let baker = baking::baker(&baking::on_disk(&path.to_string()), &options)?;
        Ok(Some(Self::holding(baking::bake(&baker)?)))
    }

    /// Returns a new bank with all that this one and `other` have, so that one crowd can play both.
    #[func]
    fn joined(&self, other: Option<Gd<Self>>) -> Answer<Option<Gd<Self>>> {
        let Some(other) = other else { refuse!("the bank to join is null") };
        Ok(Some(Self::holding(self.bank()?.join(other.bind().bank()?)?)))
    }

    /// Returns a hash of the art, which the peers of a lockstep game should compare before it starts.
    #[func]
    fn get_content_hash(&self) -> Answer<i64> {
        Ok(self.bank()?.content_hash() as i64)
    }

    /// Returns the names of the units that can be spawned.
    #[func]
    fn get_unit_names(&self) -> Answer<PackedStringArray> {
        names(self.bank()?.units().map(|unit| unit.name()))
    }

    /// Returns the full names of the clips, such as `Knight.glb#Idle`.
    #[func]
    fn get_clip_names(&self) -> Answer<PackedStringArray> {
        names(self.bank()?.clips().map(|clip| clip.name()))
    }

    /// Returns the states for which a unit has clips.
    #[func]
    fn get_state_names(&self, unit: String) -> Answer<PackedStringArray> {
        names(self.bank()?.states_of(self.bank()?.unit(&unit)?)?)
    }

    /// Returns the names of a unit's variants.
    #[func]
    fn get_variant_names(&self, unit: String) -> Answer<PackedStringArray> {
        names(self.bank()?.variants_of(self.bank()?.unit(&unit)?)?)
    }

    /// Returns the length of a clip in seconds.
    #[func]
    fn get_clip_length(&self, clip: String) -> Answer<f64> {
        Ok(self.bank()?.clip_info(self.bank()?.clip(&clip)?)?.duration().as_secs_f64())
    }

    /// Returns what a unit's file says for the game to use: `walk_speed`, `run_speed`, and `attacks`, which has a
    /// dictionary of `repeat` and `first_hit` in seconds under the name of each attack's state.
    #[func]
    fn get_unit_info(&self, unit: String) -> Answer<VarDictionary> {
        let bank = self.bank()?;
        let unit = bank.unit_info(bank.unit(&unit)?)?;
        let mut attacks = VarDictionary::new();
        for (state, attack) in unit.attacks() {
            let [repeat, first_hit] = [attack.repeat(), attack.first_hit()].map(|time| time.as_secs_f64());
            attacks.set(bank.text(state)?, &vdict! { "repeat" => repeat, "first_hit" => first_hit });
        }
        Ok(vdict! { "walk_speed" => unit.walk_speed(), "run_speed" => unit.run_speed(), "attacks" => &attacks })
    }
}
