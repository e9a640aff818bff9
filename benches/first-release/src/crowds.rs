// The crowds, and the work that is timed on both runtimes.

use crate::{Banks, FRAME, Outcome, Size, Work, chance, nanoseconds_each};
use throng::{
    ActorId, Attack, Bank, ClipId, Crowd, Events, Frame, Name, Palettes, Playback, Spawn, Transform, Visible, ms,
};

/// A unit changes its state in one frame of so many: every two seconds.
const FRAMES_IN_A_STATE: usize = 120;

/// A crowd that is all on screen.
pub struct Scene {
    pub crowd: Crowd,
    pub actors: Vec<ActorId>,
    pub visible: Vec<Visible>,
    pub frame: Frame,
    pub palettes: Palettes,
    events: Events,
}

impl Scene {
    fn new(crowd: Crowd, actors: Vec<ActorId>) -> Self {
        let place = |index: usize| Transform::from_translation([(index % 300) as f32, 0.0, (index / 300) as f32]);
        let visible = actors.iter().enumerate().map(|(index, &actor)| Visible::new(actor, place(index))).collect();
        Self { crowd, actors, visible, frame: Frame::new(), palettes: Palettes::new(), events: Events::new() }
    }

    pub fn advance(&mut self, step: std::time::Duration) -> Outcome {
        Ok(self.crowd.advance(step, &mut self.events)?)
    }

    pub fn draw(&mut self) -> Outcome {
        let plan = self.crowd.span().plan(self.crowd.now(), &self.visible, &mut self.frame)?;
        let numbers = plan.palette_len();
        Ok(plan.evaluate(self.palettes.at_least(numbers)).map(drop)?)
    }
}

struct Soldier {
    speed: f32,
    attack: Option<(Name, Attack)>,
    /// How many changes of state it has had, from a random start.
    orders: usize,
}

/// Units that idle, walk and attack by turns.
pub struct Army {
    pub scene: Scene,
    units: Vec<Soldier>,
    /// For each frame of two seconds, the units that change their state in it.
    rota: Vec<Vec<usize>>,
    frames: usize,
}

impl Army {
    /// It has already played for three seconds.
    pub fn new(banks: &Banks, size: Size) -> Outcome<Self> {
        let bank = Bank::open(&banks.units)?;
        let mut kinds = Vec::from_iter(bank.units().enumerate());
        kinds.sort_by(|a, b| chance(a.0, 0).total_cmp(&chance(b.0, 0)));
        kinds.truncate(size.kinds);
        let (mut crowd, mut actors, mut units) = (Crowd::new(bank.clone()), Vec::new(), Vec::new());
        let mut rota = vec![Vec::new(); FRAMES_IN_A_STATE];
        for (index, (_, kind)) in kinds.iter().cycle().take(size.actors).enumerate() {
            actors.push(crowd.spawn(Spawn::from(kind.id()).seed(index as u64))?);
            let orders = (chance(index, 1) * 3.0) as usize;
            units.push(Soldier { speed: kind.walk_speed().max(1.0), attack: kind.attacks().next(), orders });
            rota[(chance(index, 2) * FRAMES_IN_A_STATE as f32) as usize].push(index);
        }
        let mut army = Self { scene: Scene::new(crowd, actors), units, rota, frames: 0 };
        (0..180).try_for_each(|_| army.step())?;
        Ok(army)
    }

    fn change_state(&mut self, index: usize) -> Outcome {
        let Soldier { speed, attack, orders } = &mut self.units[index];
        let mut unit = self.scene.crowd.unit(self.scene.actors[index])?;
        *orders += 1;
        match (*orders % 3, *attack) {
            (0, _) => unit.walk(*speed)?,
            (1, Some((state, attack))) => unit.attack(state, attack)?,
            _ => unit.idle()?,
        };
        Ok(())
    }

    /// One frame's commands and turn.
    pub fn step(&mut self) -> Outcome {
        self.frames += 1;
        let due = self.frames % FRAMES_IN_A_STATE;
        (0..self.rota[due].len()).try_for_each(|place| self.change_state(self.rota[due][place]))?;
        self.scene.advance(FRAME)
    }

    /// A turn of 200 ms, in which so many units change their state that each does so about every five seconds.
    pub fn turn(&mut self) -> Outcome {
        self.frames += 1;
        let (turn, count) = (self.frames, self.units.len());
        (0..count).filter(|&index| chance(index, 100 + turn) < 0.04).try_for_each(|index| self.change_state(index))?;
        self.scene.advance(ms(200))
    }
}

pub fn unit_frame(banks: &Banks, size: Size) -> Outcome<Work> {
    let mut army = Army::new(banks, size)?;
    Ok(Box::new(move || nanoseconds_each(size.actors, || army.step().and_then(|()| army.scene.draw()))))
}

pub fn corpse_frame(banks: &Banks, size: Size) -> Outcome<Work> {
    let mut scene = Army::new(banks, size)?.scene;
    scene.actors.iter().try_for_each(|&actor| scene.crowd.unit(actor)?.die().map(drop))?;
    scene.advance(ms(20_000))?;
    Ok(Box::new(move || nanoseconds_each(size.actors, || scene.advance(FRAME).and_then(|()| scene.draw()))))
}

pub fn bounds(banks: &Banks, size: Size) -> Outcome<Work> {
    let mut army = Army::new(banks, size)?;
    Ok(Box::new(move || {
        army.step()?;
        let (span, mut actors) = (army.scene.crowd.span(), army.scene.actors.iter());
        let mut ask = || actors.try_for_each(|&actor| span.bounds(actor).map(|own| _ = std::hint::black_box(own)));
        nanoseconds_each(size.actors, || Ok(ask()?))
    }))
}

pub fn change_of_state(banks: &Banks, size: Size) -> Outcome<Work> {
    let mut army = Army::new(banks, size)?;
    Ok(Box::new(move || {
        nanoseconds_each(size.actors, || {
            (0..size.actors).try_for_each(|index| army.change_state(index))?;
            army.scene.advance(ms(200))
        })
    }))
}

/// Work on an army that has just played a frame.
fn after_a_frame<T>(banks: &Banks, size: Size, work: impl Fn(&Crowd) -> T + 'static) -> Outcome<Work> {
    let mut army = Army::new(banks, size)?;
    Ok(Box::new(move || army.step().and_then(|()| nanoseconds_each(size.actors, || Ok(work(&army.scene.crowd))))))
}

pub fn hash(banks: &Banks, size: Size) -> Outcome<Work> {
    after_a_frame(banks, size, Crowd::lockstep_hash)
}

pub fn snapshot(banks: &Banks, size: Size) -> Outcome<Work> {
    after_a_frame(banks, size, Crowd::snapshot)
}

pub fn restore(banks: &Banks, size: Size) -> Outcome<Work> {
    let crowd = Army::new(banks, size)?.scene.crowd;
    let snapshot = crowd.snapshot();
    Ok(Box::new(move || nanoseconds_each(size.actors, || Ok(Crowd::restore(crowd.bank().clone(), &snapshot)?))))
}

pub fn snapshot_bytes(banks: &Banks, size: Size) -> Outcome<f64> {
    Ok(Army::new(banks, size)?.scene.crowd.snapshot().len() as f64 / size.actors as f64)
}

/// Actors that each blend two of the bank's first three clips, and those clips.
pub fn plain_actors(banks: &Banks, size: Size) -> Outcome<(Scene, [ClipId; 3])> {
    let bank = Bank::open(&banks.plain)?;
    let clips = Vec::from_iter(bank.clips().take(3).map(|clip| clip.id()));
    let clips: [ClipId; 3] = clips.try_into().map_err(|_| "the plain bank has fewer than three clips")?;
    let (mut crowd, mut actors) = (Crowd::new(bank.clone()), Vec::new());
    for index in 0..size.actors {
        let actor = crowd.spawn(bank.clip_info(clips[0])?.rig().skeleton().id())?;
        for layer in 0..2 {
            let start = ms((chance(index, layer) * 900.0) as u64);
            let playback = Playback::new(clips[(index + layer) % 3]).looping().starting_at(start);
            crowd.plain(actor)?.blend(playback.weight(0.3 + chance(index, layer + 2)), ms(0))?;
        }
        actors.push(actor);
    }
    let mut scene = Scene::new(crowd, actors);
    scene.advance(ms(1000))?;
    Ok((scene, clips))
}

pub fn plain_frame(banks: &Banks, size: Size) -> Outcome<Work> {
    let (mut scene, frames) = (plain_actors(banks, size)?.0, 200usize.div_ceil(size.actors));
    Ok(Box::new(move || {
        let mut frame = |_| scene.advance(FRAME).and_then(|()| scene.draw());
        nanoseconds_each(frames * size.actors, || (0..frames).try_for_each(&mut frame))
    }))
}

pub fn new_weights(banks: &Banks, size: Size) -> Outcome<Work> {
    let ((mut scene, clips), mut frames) = (plain_actors(banks, size)?, 0);
    Ok(Box::new(move || {
        frames += 1;
        nanoseconds_each(size.actors, || {
            for (index, &actor) in scene.actors.iter().enumerate() {
                let weight = 0.3 + 0.01 * ((index + frames) % 100) as f32;
                scene.crowd.plain(actor)?.blend(Playback::new(clips[index % 3]).looping().weight(weight), ms(0))?;
            }
            scene.advance(FRAME).and_then(|()| scene.draw())
        })
    }))
}

/// The name of the plain rig's right hand.
pub fn hand(bank: &Bank, clip: ClipId) -> Outcome<&str> {
    let mut names = bank.clip_info(clip)?.rig().skeleton().joints().map(|joint| joint.name);
    Ok(names.find(|name| name.ends_with("RightHand")).ok_or("the plain rig has no joint `RightHand`")?)
}

#[allow(dead_code, reason = "today's runtime has one call for this")]
pub fn sockets(banks: &Banks, size: Size) -> Outcome<Work> {
    let (mut scene, clips) = plain_actors(banks, size)?;
    let name = scene.crowd.bank().name(hand(scene.crowd.bank(), clips[0])?)?;
    Ok(Box::new(move || {
        scene.advance(FRAME)?;
        let (span, mut actors) = (scene.crowd.span(), scene.actors.iter());
        let ask = |&actor| span.socket(actor, name, span.end()).map(|own| _ = std::hint::black_box(own));
        nanoseconds_each(size.actors, || Ok(actors.try_for_each(ask)?))
    }))
}
