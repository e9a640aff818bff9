//! Who is in the army: each unit's body, clips and props, and its template.

use super::clip::Clip;
use super::colours::{LINEN, TEAM, TEAM_DARK};
use super::human::actions::{self, CHOP, CUT, HEW, LANCE, LOAD, SHOOT, SWEEP, THRUST};
use super::human::{self, bearing, body, headgear};
use super::mod_files::{ModFiles, Props, clip_groups, prop_group};
use super::{bow, characters, horse, props};

pub fn muster() -> ModFiles {
    let mut files = ModFiles::default();
    for part in [gear, swordsman, spearman, archer, rider, woodcutter, footman, templates] {
        part(&mut files);
    }
    files
}

fn gear(files: &mut ModFiles) {
    let plain = [
        ("sword", props::sword()),
        ("spear", props::spear()),
        ("lance", props::lance()),
        ("axe", props::axe()),
        ("arrow", props::arrow()),
        ("quiver", props::quiver()),
        ("logs", props::logs()),
        ("crested_helmet", headgear::crested()),
        ("plumed_helmet", headgear::plumed()),
        ("conical_helmet", headgear::conical()),
        ("kettle_helmet", headgear::kettle()),
        ("hood", headgear::hood()),
        ("cap", headgear::cap()),
        ("straw_hat", headgear::straw_hat()),
    ];
    for (name, mesh) in plain {
        files.rigid_actor(&format!("props/{name}"), [(name, mesh)]);
    }
    let paints = [("banded", TEAM, LINEN), ("plain", TEAM, TEAM_DARK)];
    for (shield, mesh) in [("round_shield", props::round_shield as fn(_, _) -> _), ("kite_shield", props::kite_shield)]
    {
        let meshes = paints.map(|(paint, field, band)| (format!("{shield}_{paint}"), mesh(field, band)));
        files.rigid_actor(&format!("props/{shield}"), meshes);
    }
    let heads = headgear::LOOKS.map(|(name, colours)| (format!("head_{name}"), headgear::head(colours)));
    files.rigid_actor("props/head", heads);
    files.rigid_actor("flora/tree", [("oak", props::oak()), ("pine", props::pine())]);
}

struct Soldier<'a> {
    name: &'a str,
    clips: &'a [Clip],
    helmets: &'a [&'a str],
    props: Props<'a>,
    /// The props that a state or a selection swaps.
    swaps: &'a [(&'a str, Props<'a>)],
}

impl Soldier<'_> {
    /// Adds his actor, given the variant of his body.
    fn add_actor(&self, files: &mut ModFiles, folder: &str, body: String) {
        let Self { name, clips, .. } = *self;
        let [base, states] = clip_groups(name, clips, &[&[("head", "head")], self.props].concat(), self.swaps);
        files.actor(&format!("{folder}/{name}"), [body, base, prop_group("helmet", self.helmets), states]);
    }

    fn add_on_foot(&self, files: &mut ModFiles, outfit: body::Outfit) {
        let [body] = files.model(self.name, &human::RIG, [("body", body::body(outfit))], self.clips);
        self.add_actor(files, "units", body);
    }
}

fn swordsman(files: &mut ModFiles) {
    let mut clips = bearing::SWORD.clips();
    clips.extend([CUT, SWEEP].map(|swing| swing.clip("attack_melee").with("id", swing.take.to_lowercase())));
    clips.extend(actions::deaths(&bearing::SWORD, 0.0));
    let helmets = &["crested_helmet", "plumed_helmet", "conical_helmet"];
    let props = &[("weapon_R", "sword"), ("weapon_L", "round_shield")];
    Soldier { name: "swordsman", clips: &clips, helmets, props, swaps: &[] }.add_on_foot(files, body::PLATE);
}

fn spearman(files: &mut ModFiles) {
    let mut clips = bearing::SPEAR.clips();
    clips.push(THRUST.clip("attack_melee"));
    clips.extend(actions::deaths(&bearing::SPEAR, 0.0));
    let helmets = &["conical_helmet", "kettle_helmet"];
    let props = &[("weapon_R", "spear"), ("weapon_L", "kite_shield")];
    Soldier { name: "spearman", clips: &clips, helmets, props, swaps: &[] }.add_on_foot(files, body::SURCOAT);
}

fn archer(files: &mut ModFiles) {
    let clips = bow::clips();
    let bow = files.model("bow", &bow::RIG, [("bow", bow::mesh())], &clips);
    files.actor("props/bow", bow.into_iter().chain(clip_groups("bow", &clips, &[], &[])));

    let mut clips = bearing::BOW.clips();
    clips.push(SHOOT.clip("attack_ranged").with("load", LOAD));
    clips.extend(actions::deaths(&bearing::BOW, 90.0));
    let helmets = &["hood", "cap"];
    let props = &[("weapon_L", "bow"), ("back", "quiver"), ("projectile", "arrow")];
    let swaps: &[(_, Props)] = &[("attack_ranged", &[("loaded-projectile", "arrow")])];
    Soldier { name: "archer", clips: &clips, helmets, props, swaps }.add_on_foot(files, body::JERKIN);
}

fn rider(files: &mut ModFiles) {
    let mut clips = bearing::riding();
    clips.extend([LANCE.clip("attack_melee"), actions::unhorsing()]);
    let helmets = &["plumed_helmet", "crested_helmet"];
    let props = &[("weapon_R", "lance"), ("weapon_L", "kite_shield"), ("root", "cape")];
    let meshes = [("body", body::body(body::PLATE)), ("cape", body::cape())];
    let [body, cape] = files.model("knight", &human::RIG, meshes, &clips);
    Soldier { name: "knight", clips: &clips, helmets, props, swaps: &[] }.add_actor(files, "props", body);
    // The cape plays the knight's own clips, and so shares his pose.
    files.actor("props/cape", [cape].into_iter().chain(clip_groups("knight", &clips, &[], &[])));

    let clips = horse::clips(LANCE.frames);
    let meshes = horse::body::COATS.map(|(coat, colours)| (coat, horse::body::body(colours)));
    let coats = files.model("horse", &horse::RIG, meshes, &clips).concat();
    files.actor("units/rider", [coats].into_iter().chain(clip_groups("horse", &clips, &[("rider", "knight")], &[])));
}

fn woodcutter(files: &mut ModFiles) {
    let mut clips = bearing::AXE.clips();
    clips.push(HEW.clip("attack_melee"));
    let chop = CHOP.clip("gather_tree").with("sound", CHOP.event);
    clips.push(chop.with_note("swing", 0.4).with_note("chop", CHOP.event));
    clips.extend(actions::deaths(&bearing::AXE, 0.0));
    clips.extend(bearing::LOGS.clips().into_iter().map(|clip| clip.only_for("carry_wood", "Carry")));
    let helmets = &["straw_hat", "cap"];
    let props = &[("weapon_R", "axe")];
    let swaps: &[(_, Props)] = &[("carry_wood", &[("weapon_R", ""), ("shoulder", "logs")])];
    Soldier { name: "woodcutter", clips: &clips, helmets, props, swaps }.add_on_foot(files, body::SMOCK);
}

fn footman(files: &mut ModFiles) {
    files.0.insert("units/footman.glb".into(), characters::footman());
    files.0.insert("units/footman.unit.toml".into(), include_bytes!("footman.unit.toml").into());
}

/// Each repeat time is near its clip's own length, so that the blow looks as it was posed.
#[rustfmt::skip]
fn templates(files: &mut ModFiles) {
    files.template("template_unit", None, &[
        ("Sound/SoundGroups/death", "death.xml"),
        ("UnitMotion/WalkSpeed", "1.5"),
        ("UnitMotion/RunMultiplier", "2.5"),
    ]);
    files.template("template_unit_melee", Some("template_unit"), &[
        ("Attack/Melee/RepeatTime", "1000"),
        ("Attack/Melee/PrepareTime", "500"),
        ("Sound/SoundGroups/attack_melee", "attack/sword.xml"),
    ]);
    let melee = Some("template_unit_melee");
    files.template("units/swordsman", melee, &[("VisualActor/Actor", "units/swordsman.xml")]);
    files.template("units/spearman", melee, &[
        ("Attack/Melee/RepeatTime", "1200"),
        ("Attack/Melee/PrepareTime", "600"),
        ("Sound/SoundGroups/attack_melee", "attack/spear.xml"),
        ("VisualActor/Actor", "units/spearman.xml"),
    ]);
    files.template("units/archer", Some("template_unit"), &[
        ("Attack/Ranged/RepeatTime", "2000"),
        ("Attack/Ranged/PrepareTime", "800"),
        ("Sound/SoundGroups/attack_ranged", "attack/bow.xml"),
        ("VisualActor/Actor", "units/archer.xml"),
    ]);
    files.template("units/rider", melee, &[
        ("Attack/Melee/RepeatTime", "1500"),
        ("Attack/Melee/PrepareTime", "900"),
        ("Sound/SoundGroups/attack_melee", "attack/spear.xml"),
        ("UnitMotion/WalkSpeed", "2"),
        ("UnitMotion/RunMultiplier", "3.25"),
        ("VisualActor/Actor", "units/rider.xml"),
    ]);
    files.template("units/woodcutter", melee, &[
        ("Attack/Melee/RepeatTime", "1400"),
        ("Attack/Melee/PrepareTime", "770"),
        ("Sound/SoundGroups/attack_melee", "attack/axe.xml"),
        ("Sound/SoundGroups/gather_tree", "gather/chop.xml"),
        ("VisualActor/Actor", "units/woodcutter.xml"),
    ]);
    files.template("gaia/tree", None, &[("VisualActor/Actor", "flora/tree.xml")]);
}
