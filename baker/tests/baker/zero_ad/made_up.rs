//! Small mods, written by the tests.

pub use super::writer::{Pmd, Pose, at, drift, psa};
use std::collections::BTreeMap;
use throng_baker::{Baker, Space};
use throng_formats::bank::{Animation, BankData, Mesh, Model, NONE, Tables, Unit, Variant};

/// A mod's files by path.
#[derive(Clone)]
pub struct Mod(pub BTreeMap<String, Vec<u8>>);

/// The start of a variant whose mesh has two bones.
pub const BODY: &str = "<mesh>body.dae</mesh>";

impl Mod {
    /// The unit `units/a` with the actor `a.xml`, which has `body.dae`. `idle.dae` fits it; `stick.xml` is rigid.
    pub fn new() -> Self {
        Self(BTreeMap::new())
            .template("units/a", "", "<VisualActor><Actor>a.xml</Actor></VisualActor>")
            .simple_actor("a", BODY)
            .simple_actor("stick", "<mesh>stick.dae</mesh>")
            .mesh("body", &Pmd::with_bones(2))
            .mesh("stick", &Pmd::with_bones(0))
            .clip("idle", drift(2))
    }

    pub fn with(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.0.insert(path.into(), bytes.into());
        self
    }

    pub fn template(self, name: &str, parent: &str, body: &str) -> Self {
        self.with(&format!("simulation/templates/{name}.xml"), format!("<Entity parent='{parent}'>{body}</Entity>"))
    }

    pub fn unit(self, name: &str, actor: &str) -> Self {
        self.template(name, "", &format!("<VisualActor><Actor>{actor}</Actor></VisualActor>"))
    }

    pub fn actor(self, name: &str, body: &str) -> Self {
        self.with(&format!("art/actors/{name}.xml"), format!("<actor>{body}</actor>"))
    }

    /// An actor with one variant.
    pub fn simple_actor(self, name: &str, variant: &str) -> Self {
        self.actor(name, &format!("<group><variant>{variant}</variant></group>"))
    }

    /// Gives `a.xml` these animations.
    pub fn animations(self, animations: &str) -> Self {
        self.simple_actor("a", &format!("{BODY}<animations>{animations}</animations>"))
    }

    /// An actor with these props, as actors and attachpoints.
    pub fn holding(self, name: &str, props: &[(&str, &str)]) -> Self {
        let props = props.iter().map(|(actor, point)| format!("<prop actor='{actor}' attachpoint='{point}'/>"));
        self.simple_actor(name, &format!("{BODY}<props>{}</props>", props.collect::<String>()))
    }

    pub fn clip(self, name: &str, bytes: Vec<u8>) -> Self {
        self.with(&format!("art/animation/{name}.dae.cached.psa"), bytes)
    }

    pub fn mesh(self, name: &str, mesh: &Pmd) -> Self {
        self.with(&format!("art/meshes/{name}.dae.cached.pmd"), mesh.bytes())
    }

    pub fn baker(&self) -> Baker {
        Baker::new().input_files("", self.0.clone())
    }

    /// Bakes these units, or all, in the mod's own space.
    pub fn bake_units(&self, units: &[&str]) -> Result<Baked, String> {
        Baked::new(units.iter().fold(self.baker().space(Space::Source), |baker, &unit| baker.unit(unit)))
    }

    #[track_caller]
    pub fn bake(&self) -> Baked {
        self.bake_units(&["units/a"]).unwrap()
    }

    #[track_caller]
    pub fn assert_refused(&self, parts: &[&str]) {
        let error = self.bake_units(&["units/a"]).err().expect("it is refused");
        assert!(parts.iter().all(|part| error.contains(part)), "{error}");
    }
}

/// A bank and its warnings.
pub struct Baked {
    pub bank: BankData,
    pub warnings: Vec<String>,
}

impl Baked {
    pub fn new(baker: Baker) -> Result<Self, String> {
        let baked = baker.bake().map_err(|error| error.to_string())?;
        let warnings = baked.warnings().iter().map(ToString::to_string).collect();
        Ok(Self { bank: BankData::copy(baked.bytes()).unwrap(), warnings })
    }

    pub fn tables(&self) -> &Tables<'_> {
        self.bank.tables()
    }

    /// The text of a name, or `-` for none.
    pub fn name(&self, name: u32) -> &str {
        if name == NONE { "-" } else { self.tables().name(name) }
    }

    pub fn unit_names(&self) -> Vec<&str> {
        self.tables().units.iter().map(|unit| self.name(unit.name)).collect()
    }

    pub fn unit(&self, name: &str) -> &Unit {
        self.tables().units.iter().find(|unit| self.name(unit.name) == name).expect(name)
    }

    pub fn model(&self, name: &str) -> &Model {
        self.tables().models.iter().find(|model| self.name(model.name) == name).expect(name)
    }

    pub fn model_name(&self, model: u32) -> &str {
        self.name(self.tables().models.get(model as usize).map_or(NONE, |model| model.name))
    }

    pub fn mesh(&self, name: &str) -> &Mesh {
        self.tables().meshes.iter().find(|mesh| self.name(mesh.name) == name).expect(name)
    }

    /// The variants of all of a model's groups.
    pub fn variants(&self, model: &str) -> Vec<&Variant> {
        let t = self.tables();
        self.model(model).groups.of(t.groups).iter().flat_map(|group| group.of(t.variants)).collect()
    }

    /// The animations of the first variant of `a.xml`.
    pub fn animations(&self) -> &[Animation] {
        self.variants("a.xml")[0].animations.of(self.tables().animations)
    }

    /// The name and the parent's name of each joint of a mesh's rig, in the order of its skeleton.
    pub fn bones(&self, mesh: &str) -> Vec<(&str, &str)> {
        let t = self.tables();
        let rig = &t.rigs[t.rig_of(self.mesh(mesh)) as usize];
        let (joints, skin) = (rig.joints.of(t.joints), t.skins[t.meshes[rig.skeleton as usize].skin as usize]);
        let name = |joint: usize| self.name(joints.get(joint).map_or(NONE, |joint| joint.name));
        let bones = skin.joints.of(t.skin_joints).iter().map(|bone| bone.joint as usize);
        bones.map(|joint| (name(joint), name(joints[joint].parent.into()))).collect()
    }

    /// There is one warning for each list, in any order, and it holds all of that list's parts.
    #[track_caller]
    pub fn assert_warns(&self, expected: &[&[&str]]) {
        let given = |parts: &&[&str]| self.warnings.iter().any(|text| parts.iter().all(|part| text.contains(part)));
        assert!(expected.len() == self.warnings.len() && expected.iter().all(given), "{:#?}", self.warnings);
    }
}
