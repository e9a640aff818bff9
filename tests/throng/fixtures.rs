//! Small rigs, clips and units whose poses can be worked out by hand, and a crowd to play them on.

use glam::{Quat, Vec3};
use std::sync::LazyLock;
use std::time::Duration;
use throng::*;
use throng_baker::{Baker, ClipSettings, MarkerKind, Position, Reference};
use throng_sandbox::gltf_writer::{Channel, Document, Interpolation, Keys, Mesh, Node, Take};

pub const ROOT: usize = 0;
pub const ARM: usize = 1;
pub const HAND: usize = 2;

fn take(name: &str, seconds: f32, node: usize, keys: Keys) -> Take {
    let times = if seconds == 0.0 { vec![0.0] } else { vec![0.0, seconds] };
    Take { name: name.into(), channels: vec![Channel { node, interpolation: Interpolation::Linear, times, keys }] }
}

/// The root slides from x = `from` to one further, so its place tells the clip and the phase.
fn slide(name: &str, seconds: f32, from: f32) -> Take {
    let keys = [from, from + 1.0].map(|x| Vec3::new(x, 0.0, 0.0));
    take(name, seconds, ROOT, Keys::Translation(keys[..if seconds == 0.0 { 1 } else { 2 }].to_vec()))
}

/// The arm turns about Z.
fn turn(name: &str, from: f32, to: f32) -> Take {
    take(name, 1.0, ARM, Keys::Rotation([from, to].map(|degrees| Quat::from_rotation_z(degrees.to_radians())).to_vec()))
}

fn triangle(joints: &[u16]) -> Mesh {
    let (joints, weights) = joints.iter().map(|&joint| ([joint, 0, 0, 0], [1.0, 0.0, 0.0, 0.0])).unzip();
    let positions = vec![[0.0, 0.0, 0.1], [0.0, 1.0, 0.1], [1.2, 1.0, 0.1]];
    Mesh { name: "Body".into(), positions, joints, weights, triangles: vec![[0, 1, 2]], ..Mesh::default() }
}

/// A root at the origin, an arm 1 above it, and a hand 1 along the arm's X. The skin lists them backwards.
pub fn stick() -> Vec<u8> {
    let nodes = vec![
        Node::new("root", None, Vec3::ZERO),
        Node::new("arm", Some(ROOT), Vec3::Y),
        Node::new("hand", Some(ARM), Vec3::X),
    ];
    let slides =
        [("Slide", 1.0, 0.0), ("Marked", 1.0, 0.0), ("Edges", 1.0, 0.0), ("Swing", 1.0, 0.0), ("Other", 1.0, 10.0)];
    let more = [("Walk", 4.0 / 3.0, 0.0), ("Run", 2.0 / 3.0, 10.0), ("Pose", 0.0, 5.0), ("Long", 2.0, 20.0)];
    let mut takes: Vec<Take> =
        slides.into_iter().chain(more).map(|(name, seconds, from)| slide(name, seconds, from)).collect();
    takes.extend([turn("Flat", 0.0, 0.0), turn("Up", 90.0, 90.0), turn("Down", -90.0, -90.0), turn("Nod", 30.0, 40.0)]);
    takes.push(take("Wave", 1.0, HAND, Keys::Rotation(vec![Quat::from_rotation_z(90f32.to_radians()); 2])));
    takes.push(take("Grow", 1.0, ARM, Keys::Scale(vec![Vec3::ONE, Vec3::new(3.0, 1.0, 1.0)])));
    Document { nodes, skin: vec![HAND, ARM, ROOT], meshes: vec![triangle(&[2, 1, 0])], takes }.to_glb()
}

fn marked(markers: &[(&str, f64)]) -> ClipSettings {
    markers.iter().fold(ClipSettings::new(), |settings, &(name, phase)| {
        let kind = if name == "event" { MarkerKind::Event } else { MarkerKind::Note(name.into()) };
        settings.marker(kind, Position::Phase(phase))
    })
}

/// `stick.glb` with its clips, and `twin.glb`, another rig of as many joints.
pub static STICK: LazyLock<Bank> = LazyLock::new(|| {
    let nodes =
        vec![Node::new("a", None, Vec3::ZERO), Node::new("b", Some(0), Vec3::Y), Node::new("c", Some(1), Vec3::X)];
    let twin =
        Document { nodes, skin: vec![0, 1, 2], meshes: vec![], takes: vec![slide("Foreign", 1.0, 0.0)] }.to_glb();
    let baker = Baker::new()
        .input_files("fixtures", [("stick.glb", stick()), ("twin.glb", twin)])
        .error_mm(0.01)
        .root_motion(false)
        .clip("Marked", marked(&[("a", 0.2), ("b", 0.3), ("half", 0.5)]))
        .clip("Edges", marked(&[("first", 0.0), ("early", 0.05), ("late", 0.95), ("last", 1.0)]))
        .clip("Swing", marked(&[("event", 0.4), ("whoosh", 0.3)]))
        .clip("Walk", marked(&[("step", 0.25), ("step", 0.75)]))
        .clip("Run", marked(&[("step", 0.25), ("step", 0.75)]))
        .clip("Pose", marked(&[("only", 0.0)]))
        .clip("Nod", ClipSettings::new().additive(Reference::FirstFrame));
    Bank::from_bytes(baker.bake().unwrap().bytes()).unwrap()
});

pub static ARMY: LazyLock<Bank> =
    LazyLock::new(|| Bank::from_bytes(throng_sandbox::army::bake().unwrap().bytes()).unwrap());

/// A mod whose unit `units/u` has the first of `actors`, each given as its name and its groups. In those, `@Take` stands
/// for a clip of the stick, `STICK` for its mesh and `RIGID` for a mesh with no skin.
pub fn mod_files(actors: &[(&str, &str)]) -> Vec<(String, Vec<u8>)> {
    let rigid = Document { nodes: vec![], skin: vec![], meshes: vec![triangle(&[])], takes: vec![] }.to_glb();
    let template = format!(
        "<Entity><VisualActor><Actor>{}.xml</Actor></VisualActor>
         <UnitMotion><WalkSpeed>2</WalkSpeed><RunMultiplier>2</RunMultiplier></UnitMotion>
         <Attack><Ranged><RepeatTime>1000</RepeatTime><Projectile><LaunchPoint y='3'/></Projectile></Ranged></Attack>
         <Sound><SoundGroups><gather_tree>chop.xml</gather_tree></SoundGroups></Sound></Entity>",
        actors[0].0
    );
    let mut files = vec![("art/meshes/stick.glb".to_owned(), stick()), ("art/meshes/rigid.glb".to_owned(), rigid)];
    files.push(("simulation/templates/units/u.xml".to_owned(), template.into()));
    files.extend(actors.iter().map(|(name, groups)| {
        let groups = groups
            .replace('@', "stick.glb#")
            .replace("STICK", "<mesh>stick.glb</mesh>")
            .replace("RIGID", "<mesh>rigid.glb</mesh>");
        (format!("art/actors/{name}.xml"), format!("<actor>{groups}<material>skin.xml</material></actor>").into())
    }));
    files
}

pub fn bake_mod(actors: &[(&str, &str)]) -> Bank {
    Bank::from_bytes(Baker::new().input_files("mod", mod_files(actors)).error_mm(0.01).bake().unwrap().bytes()).unwrap()
}

/// A file of the sample data, which is not part of the project.
pub fn sample_path(path: &str) -> std::path::PathBuf {
    std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data").join(path)
}

pub fn at(millis: u64) -> Time {
    Time::from_millis(millis)
}

/// Evaluates actors at the origin.
pub fn evaluate(span: &Span, time: Time, actors: &[ActorId], backend: Backend) -> (Vec<Draw>, Palettes) {
    let visible: Vec<_> = actors.iter().map(|&actor| Visible::new(actor, Transform::IDENTITY)).collect();
    let (mut frame, mut palettes) = (Frame::with_backend(backend).unwrap(), Palettes::new());
    let plan = span.plan(time, &visible, &mut frame).unwrap();
    let floats = plan.palette_len();
    (plan.evaluate(palettes.at_least(floats)).unwrap().to_vec(), palettes)
}

pub fn backends() -> impl Iterator<Item = Backend> {
    Backend::ALL.iter().copied().filter(|backend| backend.is_available())
}

/// A draw's vertices in the world.
pub fn skinned(bank: &Bank, draw: &Draw, palettes: &Palettes) -> Vec<ultraviolet::Vec3> {
    let (palette, Some(mesh)) = (palettes.of(draw), draw.mesh()) else { return Vec::new() };
    let place = |vertex: Vertex| match palette {
        [] => ultraviolet::Vec3::from(vertex.position),
        _ => (0..4)
            .map(|at| palette[usize::from(vertex.joints[at])].transform_point(vertex.position) * vertex.weights[at])
            .sum(),
    };
    bank.mesh_info(mesh).unwrap().vertices().map(|vertex| draw.world().transform_point(place(vertex))).collect()
}

#[track_caller]
pub fn assert_near(found: impl Into<f64>, expected: f64, tolerance: f64) {
    let found = found.into();
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

/// One actor in a crowd of its own.
pub struct Solo {
    pub crowd: Crowd,
    pub actor: ActorId,
    pub events: Events,
}

impl Solo {
    pub fn new<'a>(bank: &Bank, spawn: impl Into<Spawn<'a>>) -> Self {
        let mut crowd = Crowd::new(bank.clone());
        Self { actor: crowd.spawn(spawn).unwrap(), crowd, events: Events::new() }
    }

    pub fn stick() -> Self {
        Self::new(&STICK, STICK.rig("stick.glb").unwrap())
    }

    pub fn playing(playback: Playback) -> Self {
        let mut solo = Self::stick();
        solo.plain().play(playback).unwrap();
        solo
    }

    pub fn plain(&mut self) -> PlainCommands<'_> {
        self.crowd.plain(self.actor).unwrap()
    }

    pub fn unit(&mut self) -> UnitCommands<'_> {
        self.crowd.unit(self.actor).unwrap()
    }

    pub fn name(&self, text: &str) -> Name {
        self.crowd.bank().name(text).unwrap()
    }

    /// Plays one turn, and gives each event's time in milliseconds and its name, or its kind unless it is a note.
    pub fn step(&mut self, step: Duration) -> Vec<(f64, String)> {
        self.crowd.advance(step, &mut self.events).unwrap();
        let label = |event: &Event| match event.name.filter(|_| event.kind == EventKind::Note) {
            Some(name) => self.crowd.bank().text(name).unwrap().to_owned(),
            None => event.kind.as_str().to_owned(),
        };
        self.events.iter().map(|event| (event.time.as_micros() as f64 / 1e3, label(event))).collect()
    }

    /// Plays one turn of so many milliseconds, and gives its events as text: `load@70 event@800`.
    pub fn trace(&mut self, millis: u64) -> String {
        self.step(ms(millis)).iter().map(|(time, label)| format!("{label}@{time}")).collect::<Vec<_>>().join(" ")
    }

    pub fn joint_at(&self, name: &str, time: Time) -> ultraviolet::Vec3 {
        self.crowd.span().socket(self.actor, self.name(name), time).unwrap().translation()
    }

    /// The root's x now, which for a slide is its phase.
    pub fn x(&self) -> f32 {
        self.joint_at("root", self.crowd.now()).x
    }

    /// The arm's angle now, in degrees.
    pub fn angle(&self) -> f32 {
        let along = self.joint_at("hand", self.crowd.now()) - self.joint_at("arm", self.crowd.now());
        along.y.atan2(along.x).to_degrees()
    }

    pub fn layers_at(&self, time: Time) -> Vec<LayerInfo> {
        self.crowd.span().layers(self.actor, time).unwrap().collect()
    }

    pub fn layers(&self) -> Vec<LayerInfo> {
        self.layers_at(self.crowd.now())
    }
}

/// A clip of the stick.
pub fn clip(name: &str) -> Playback {
    STICK.clip(name).unwrap().into()
}

/// Numbers that depend on nothing but where they start.
pub struct Dice(pub u64);

impl Dice {
    pub fn below(&mut self, count: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }

    pub fn millis(&mut self, most: usize) -> Duration {
        ms(self.below(most) as u64)
    }
}
