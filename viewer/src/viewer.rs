//! The viewer's state, and what changes it.

use crate::act::{Act, Kind, Order, Subject};
use crate::camera::{Camera, extent, transform};
use crate::field::{Field, MOST_SOLDIERS};
use crate::library::{Library, Reason};
use crate::panels::{Departure, MarkerGrip, PropGrip, Tab};
use crate::renderer::{Actors, Renderer, Scene};
use crate::source::Loaded;
use crate::stage::Stage;
use crate::survey::Survey;
use crate::tracks::Marker;
use crate::{Gpu, Outcome, Source};
use eframe::egui::{Rect, TextureId, vec2};
use eframe::egui_wgpu;
use glam::{Mat4, Vec3};
use std::collections::BTreeMap;
use std::time::{Duration, Instant};
use throng::{Bank, Draw, Time};

/// What is drawn over the actor.
#[derive(Clone, Copy, Debug, Default)]
pub struct Overlays {
    /// Its joints.
    pub skeleton: bool,
    /// Its prop points.
    pub points: bool,
    /// The box that a game would cull it by.
    pub bounds: bool,
    /// The way that its weapon takes.
    pub trail: bool,
}

/// What the viewer first shows.
#[derive(Clone, Debug, Default)]
pub struct Start {
    /// What to open.
    pub source: Source,
    /// A unit, clip, tree or graph, or a level's object; otherwise the first, or all of the level.
    pub show: Option<String>,
    /// A unit's state, or the node that a tree plays.
    pub state: Option<String>,
    /// The variants that are selected.
    pub variants: Vec<String>,
    /// Picks its other variants at random.
    pub seed: Option<u64>,
    /// How far it has played.
    pub time: Duration,
    /// Whether it waits there.
    pub paused: bool,
    /// A battle of so many soldiers, in place of one actor.
    pub battle: Option<usize>,
    /// Whether that battle is kept on the GPU.
    pub is_on_gpu: bool,
    /// The camera's yaw and pitch, in degrees.
    pub view: Option<[f32; 2]>,
    /// What is drawn over the actor.
    pub overlays: Overlays,
    /// How far in front of an attacking unit a target stands, if one does.
    pub range: Option<f32>,
    /// The level of mesh detail. Otherwise one actor has level 0, and a battle chooses by the error on the screen.
    pub level: Option<usize>,
    /// Whether to leave out all but the scene.
    pub bare: bool,
}

/// What has been loaded, with the user's tuning.
pub(crate) struct Open {
    pub loaded: Loaded,
    /// The loaded bank, or a tuned copy.
    pub bank: Bank,
    pub subjects: Vec<Subject>,
    /// For each element and attribute of actor XML that was tuned, the XML to copy.
    pub changes: BTreeMap<(String, String), String>,
    pub reloads: usize,
}

/// The whole interface. Call [`ui`](Self::ui) in each of egui's frames, and then [`paint`](Self::paint).
pub struct Viewer {
    pub(crate) library: Library,
    pub(crate) open: Option<Open>,
    pub(crate) stage: Option<Stage>,
    /// While there is a battle, it is shown in the stage's place.
    pub(crate) field: Option<Field>,
    /// While there is a level, nothing else is shown.
    pub(crate) survey: Option<Survey>,
    /// What to show once the bake in hand has ended.
    wish: Option<Start>,
    pub(crate) error: Option<String>,
    pub(crate) camera: Camera,
    /// What the camera keeps in view as the window changes, until the user moves it.
    pub(crate) framed: Option<Vec<Vec3>>,
    /// The side of the grid's squares.
    pub(crate) square: f32,
    pub(crate) overlays: Overlays,
    pub(crate) shows_ground: bool,
    pub(crate) moves: bool,
    pub(crate) bare: bool,
    pub(crate) playing: bool,
    pub(crate) rate: f32,
    pub(crate) search: String,
    pub(crate) path: String,
    /// As [`Start::level`].
    pub(crate) level: Option<usize>,
    /// The error that a battle's meshes may have on the screen.
    pub(crate) pixels_of_error: f32,
    pub(crate) tab: Tab,
    /// The frames in a second by which a clip's frames are numbered.
    pub(crate) frame_rate: u32,
    /// How far in front of an attacking unit the target stands, if it is shown.
    pub(crate) range: Option<f32>,
    /// The actor's, and so the target's.
    pub(crate) height: f32,
    /// The key of the [part](crate::parts::Part) that is picked in the tree of models.
    pub(crate) picked: Option<String>,
    /// The group whose meshes are listed; 0 for the unit's own.
    pub(crate) mesh_group: usize,
    /// The name for a new note.
    pub(crate) note: String,
    /// The marker that was changed last. The time goes to it again after the next bake, which may have moved a hit.
    pub(crate) followed: Option<Marker>,
    /// Why the drafts cannot be saved, as of the last bake.
    pub(crate) conflict: Option<String>,
    /// What waits for the user to say whether the drafts are to be saved.
    pub(crate) departure: Option<Departure>,
    pub(crate) marker_grip: Option<MarkerGrip>,
    pub(crate) prop_grip: Option<PropGrip>,
    /// Where the scene is, in egui's points; and how many pixels one is.
    pub(crate) view: (Rect, f32),
    pub(crate) picture: TextureId,
    gpu: Gpu,
    pub(crate) renderer: Renderer,
}

impl Viewer {
    /// Starts to open the source in the background. `painter` is what will paint the interface.
    pub fn new(gpu: &Gpu, painter: &mut egui_wgpu::Renderer, start: Start) -> Self {
        let renderer = Renderer::new(gpu);
        let mut viewer = Self {
            library: Library::default(),
            open: None,
            stage: None,
            field: None,
            survey: None,
            wish: None,
            error: None,
            camera: Camera::USUAL,
            framed: None,
            square: 1.0,
            overlays: start.overlays,
            shows_ground: true,
            moves: true,
            bare: start.bare,
            playing: !start.paused,
            rate: 1.0,
            search: String::new(),
            path: start.source.inputs.first().map(|path| path.display().to_string()).unwrap_or_default(),
            level: start.level,
            pixels_of_error: 1.0,
            tab: Tab::Timing,
            frame_rate: 30,
            range: start.range,
            height: 2.0,
            picked: None,
            mesh_group: 0,
            note: String::new(),
            followed: None,
            conflict: None,
            departure: None,
            marker_grip: None,
            prop_grip: None,
            view: (Rect::from_min_size(Default::default(), vec2(1.0, 1.0)), 1.0),
            picture: painter.register_native_texture(&gpu.device, renderer.picture(), wgpu::FilterMode::Linear),
            gpu: gpu.clone(),
            renderer,
        };
        viewer.open(start);
        viewer
    }

    /// Whether a bake is under way.
    pub fn is_baking(&self) -> bool {
        self.library.is_baking()
    }

    /// The error that it shows.
    pub fn error(&self) -> Option<&str> {
        self.error.as_deref()
    }

    /// Starts or stops the time.
    pub fn set_playing(&mut self, playing: bool) {
        self.playing = playing;
    }

    pub(crate) fn open(&mut self, start: Start) {
        self.library.load(start.source.clone(), Reason::Opened);
        self.wish = Some(start);
    }

    /// Shows a failure until the next bake or pick succeeds.
    pub(crate) fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Outcome) {
        if let Err(fault) = work(self) {
            self.error = Some(fault.to_string());
        }
    }

    pub(crate) fn take_bake(&mut self) -> Outcome {
        let Some((reason, loaded)) = self.library.poll() else { return Ok(()) };
        self.conflict = self.library.drafts.check().err().map(|conflict| conflict.to_string());
        let (loaded, before) = (loaded?, self.open.as_ref().filter(|_| self.wish.is_none()));
        if let Some(problem) =
            before.filter(|_| reason == Reason::Saved).and_then(|open| loaded.new_error(&open.loaded))
        {
            return Err(problem.to_string().into());
        }
        let (bank, reloads) =
            (loaded.bank.clone(), before.map_or(0, |open| open.reloads + usize::from(reason != Reason::Drafted)));
        let subjects = Subject::all(&bank, &loaded.unbaked);
        let open = Open { loaded, bank: bank.clone(), subjects, changes: BTreeMap::new(), reloads };
        if let Some(level) = &open.loaded.level {
            self.survey.take_if(|_| self.wish.is_some());
            let survey = self.survey.get_or_insert_default();
            survey.update(level)?;
            if let Some(name) = self.wish.as_ref().and_then(|wish| wish.show.as_ref()) {
                let placed = level.objects.iter().find(|placed| placed.name == *name);
                survey.go_to(placed.ok_or_else(|| format!("the level has no object `{name}`"))?);
            }
            (self.open, self.stage, self.field, self.wish, self.error) = (Some(open), None, None, None, None);
            return Ok(());
        }
        let restage = |stage: &mut Stage| {
            Stage::new(&bank, Act { offsets: BTreeMap::new(), ..stage.act.clone() }, stage.time).map(|new| *stage = new)
        };
        let wish = match (self.wish.take(), self.stage.as_mut().map(restage)) {
            (Some(wish), _) => Some(wish),
            (None, Some(Err(fault))) if reason == Reason::Saved => return Err(fault),
            (None, Some(Ok(()))) => None,
            (None, _) => Some(Start::default()),
        };
        self.renderer.forget_art();
        self.library.drafts.release_unchanged();
        (self.open, self.error, self.survey) = (Some(open), None, None);
        if reason == Reason::Drafted && !self.playing {
            self.go_to_marker();
        }
        self.followed = None;
        let field = self.field.take().filter(|_| wish.is_none());
        self.field = field.map(|field| field.again(&bank, field.soldiers, field.time)).transpose()?;
        wish.map_or(Ok(()), |wish| self.grant(wish))
    }

    fn grant(&mut self, wish: Start) -> Outcome {
        let Some(Open { bank, subjects, loaded, .. }) = &self.open else { return Ok(()) };
        self.stage = None;
        let subject = match &wish.show {
            None => subjects.iter().find(|subject| !loaded.unbaked.contains(&subject.name)),
            Some(name) => {
                let take = bank.clip(name).and_then(|clip| bank.clip_info(clip)).map(|clip| clip.name());
                let found = subjects.iter().find(|subject| subject.name == *name || Ok(&*subject.name) == take);
                let hint = || throng_formats::suggest(name, subjects.iter().map(|subject| &*subject.name));
                Some(found.ok_or_else(|| format!("there is no unit, clip, tree or graph `{name}`{}", hint()))?)
            }
        };
        let (subject, time) = (subject.ok_or("it holds nothing to show")?.clone(), Time::ZERO + wish.time);
        if loaded.unbaked.contains(&subject.name) {
            self.open(Start { source: Source { units: vec![subject.name], ..self.library.source.clone() }, ..wish });
            return Ok(());
        }
        let mut act = Act { seed: wish.seed, variants: wish.variants, ..Act::new(subject) };
        let known = act.unit(bank).map(|unit| bank.variants_of(unit.id())).transpose()?.unwrap_or_default();
        if let Some(name) = act.variants.iter().find(|name| !known.contains(name.as_str())) {
            let nearest = throng_formats::suggest(name, known.iter().copied());
            return Err(format!("{} has no variant `{name}`{nearest}", act.subject.name).into());
        }
        if let (Some(name), Kind::Tree) = (&wish.state, act.subject.kind) {
            let tree = bank.tree_info(bank.tree(&act.subject.name)?)?;
            let node = bank.node_info(tree.node(name)?)?;
            let place = tree.nodes().take_while(|other| other.id() != node.id()).count();
            act.orders.push((Time::ZERO, Order::Solo(place, node.name().into())));
        } else if let Some(state) = wish.state {
            let states = crate::panels::states(bank, &act.unit(bank).ok_or("only a unit or a tree takes a state")?)?;
            if !states.contains(&*state) {
                let states = Vec::from_iter(states).join(", ");
                return Err(format!("{} has no state `{state}`; it has {states}", act.subject.name).into());
            }
            act.state = state;
        }
        self.stage = Some(Stage::new(bank, act, time)?);
        self.field = wish.battle.map(|soldiers| Field::new(bank, soldiers, time, wish.is_on_gpu)).transpose()?;
        self.frame_all();
        if let Some(view) = wish.view {
            [self.camera.yaw, self.camera.pitch] = view.map(f32::to_radians);
        }
        Ok(())
    }

    pub(crate) fn pick(&mut self, subject: Subject) -> Outcome {
        let Some(open) = &self.open else { return Ok(()) };
        if open.loaded.unbaked.contains(&subject.name) {
            return self.grant(Start { show: Some(subject.name), ..Start::default() });
        }
        // Going from clip to clip of one rig, the user wants to compare them from the same place.
        let rig = |subject: &Subject| {
            open.bank.clip_info(open.bank.clip(&subject.name).ok()?).ok().map(|clip| clip.rig().id())
        };
        let is_alike = |stage: &Stage| subject.kind == Kind::Clip && rig(&stage.act.subject) == rig(&subject);
        let stays = self.field.is_none() && self.stage.as_ref().is_some_and(is_alike);
        self.stage = Some(Stage::new(&open.bank, Act::new(subject), Time::ZERO)?);
        (self.field, self.error) = (None, None);
        if !stays {
            self.frame_all();
        }
        Ok(())
    }

    /// Puts the actor, or the middle of the battle, in view.
    pub(crate) fn frame_all(&mut self) {
        self.framed = self.stage.as_ref().filter(|_| self.field.is_none()).map(Stage::outline);
        let mut size = 2.0;
        if let Some(field) = &self.field {
            size = field.battle.soldier_height();
            // A battle that is too large for the CPU is seen from farther away, to show its size.
            let distance =
                size * if field.soldiers > MOST_SOLDIERS[0] { (field.soldiers as f32).sqrt() / 2.0 } else { 20.0 };
            self.camera = Camera { target: Vec3::Y * size / 2.0, distance, yaw: -0.5, pitch: 0.36 };
        } else if let Some(points) = &self.framed {
            let [low, high] = extent(points);
            size = (high - low).max_element().max(1e-3);
            self.height = high.y.max(size / 4.0);
        }
        self.square = 10f32.powf((size / 1.5).log10().floor());
    }

    /// The time of what is shown.
    pub(crate) fn time(&mut self) -> Option<&mut Time> {
        self.field.as_mut().map(|field| &mut field.time).or(self.stage.as_mut().map(|stage| &mut stage.time))
    }

    /// Lets so much of the user's time pass, and poses what is shown.
    pub(crate) fn play(&mut self, elapsed: Duration) -> Outcome {
        let is_gripped = self.marker_grip.is_some() || self.prop_grip.is_some();
        let elapsed = if self.playing && !is_gripped { elapsed.mul_f64(self.rate.into()) } else { Duration::ZERO };
        let (level, (view, zoom)) = (self.chosen_level(), self.view);
        if let Some(field) = &mut self.field {
            field.time = field.time + elapsed;
            let camera =
                throng::Camera::new(self.camera.to_clip(view).to_cols_array(), (view.height() * zoom).max(1.0));
            return field.pose(level.map_or(camera.error_within(self.pixels_of_error), |level| camera.at_level(level)));
        }
        self.stage.iter_mut().try_for_each(|stage| {
            stage.play(elapsed);
            stage.pose()
        })
    }

    /// Draws the scene that the last [`ui`](Self::ui) made room for. Call it before `painter` paints that frame.
    pub fn paint(&mut self, painter: &mut egui_wgpu::Renderer) {
        self.attempt(Self::draw_scene);
        let (device, picture) = (&self.gpu.device, self.renderer.picture());
        painter.update_egui_texture_from_wgpu_texture(device, picture, wgpu::FilterMode::Linear, self.picture);
    }

    fn chosen_level(&self) -> Option<u8> {
        self.level.map(|level| level.try_into().unwrap_or(u8::MAX))
    }

    fn draw_scene(&mut self) -> Outcome {
        let level = self.chosen_level().unwrap_or(0);
        if let Some(stage) = self.stage.as_mut().filter(|stage| stage.level != level) {
            stage.level = level;
            stage.pose()?;
        }
        let Some(Open { bank, .. }) = &self.open else { return Ok(()) };
        self.field.iter_mut().try_for_each(Field::list_for_gpu)?;
        let follows_last =
            self.field.as_mut().is_some_and(|field| field.unseen_lists.take().is_some_and(|count| count <= 1));
        let (actors, travel) = match (&self.field, &self.stage) {
            (Some(Field { scene: Some(scene), .. }), _) => (Some(Actors::Gpu(scene.list())), None),
            (Some(field), _) => (Some(Actors::Cpu(field.frame.draw_list())), None),
            (None, Some(stage)) => (Some(Actors::Cpu(stage.frame.draw_list())), self.moves.then(|| stage.travel())),
            (None, None) => (None, None),
        };
        let (camera, (view, zoom), start) = (self.camera, self.view, Instant::now());
        let stage = self.stage.as_ref().filter(|_| self.field.is_none());
        let edit = stage.map(|stage| |draw: &Draw| (transform(&stage.world_of(draw)), stage.morph_weights(draw)));
        let scene = Scene {
            bank,
            actors,
            follows_last,
            edit: edit.as_ref().map(|edit| edit as _),
            to_clip: camera.to_clip(view),
            eye: camera.eye(),
            to_ground: Mat4::from_scale(Vec3::splat(self.square.recip())) * travel.unwrap_or_default(),
            horizon: if self.shows_ground { camera.distance * 6.0 } else { 0.0 },
        };
        let size = [view.width(), view.height()].map(|side| (side * zoom).round() as u32);
        self.renderer.draw(&scene, size)?;
        if let Some(field) = &mut self.field {
            field.unseen_lists = Some(0);
            // Waiting costs a little speed, and is the one way to time the drawing on every GPU.
            self.gpu.wait()?;
            field.drawing.add(start.elapsed());
        }
        Ok(())
    }
}
