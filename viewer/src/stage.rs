//! One actor on show: its act, the time, and its pose then.

use crate::Outcome;
use crate::act::{Act, Kind, Order, Run};
use crate::camera::matrix;
use crate::field::TEAMS;
use crate::parts::{Part, offset_matrix, parts, point_matrix};
use crate::tracks::{self, Track};
use crate::trail::Trail;
use glam::{BVec3, Mat4, Vec3};
use std::ops::Range;
use std::time::Duration;
use throng::{Bank, Camera, Draw, DrawOptions, Event, EventKind, Frame, Palettes, Time, Transform, Visible, ms};
use throng_formats::source::zero_ad::Offset;

const OUTLINE_POSES: u32 = 12;

pub struct Stage {
    /// Call [`Stage::restage`] after changing it.
    pub act: Act,
    pub time: Time,
    pub run: Run,
    /// It has played to the end of the timeline, so that events show before they fall.
    ahead: Run,
    /// How much time the timeline shows.
    page: Duration,
    pub frame: Frame,
    /// The level of detail that its meshes are drawn at.
    pub level: u8,
    /// The clips of the page that starts at `recorded`.
    pub tracks: Vec<Track>,
    recorded: Option<Time>,
    /// That page's, once it has been asked for, with the model that it was asked of.
    trail: Option<(Option<u16>, Trail)>,
    /// For each model, what takes it from where the bank has it to where the act's offsets do. Empty if there are none.
    shifts: Vec<Mat4>,
}

/// From a bank's space to the viewer's, which is right-handed with +Y up.
pub fn upright(bank: &Bank) -> Transform {
    let flip = if bank.space().right_handed == Some(false) { -1.0 } else { 1.0 };
    Transform::from_array(match bank.space().up {
        Some(up) if up.z > 0.5 => [1., 0., 0., 0., 0., 0., 1., 0., 0., -flip, 0., 0.],
        _ => [1., 0., 0., 0., 0., 1., 0., 0., 0., 0., flip, 0.],
    })
}

pub fn seconds(time: Time) -> f64 {
    (time - Time::ZERO).as_secs_f64()
}

impl Stage {
    pub fn new(bank: &Bank, act: Act, time: Time) -> Outcome<Self> {
        let clip = bank.clip(&act.subject.name).and_then(|clip| bank.clip_info(clip)).ok();
        let page = match (act.timing(bank), clip.filter(|_| act.subject.kind == Kind::Clip)) {
            (Some(attack), _) => attack.first_hit() + attack.repeat() * 5 / 2,
            (_, Some(clip)) => clip.duration() * 2,
            _ => ms(4000),
        };
        let (run, ahead, page) = (Run::new(bank, &act)?, Run::new(bank, &act)?, page.clamp(ms(500), ms(60_000)));
        let (frame, tracks, shifts) = (Frame::new(), Vec::new(), Vec::new());
        let mut stage =
            Self { act, time, run, ahead, page, frame, level: 0, tracks, recorded: None, trail: None, shifts };
        stage.pose().map(|()| stage)
    }

    pub fn bank(&self) -> &Bank {
        self.run.crowd.bank()
    }

    /// Plays the act again to the same time, on any bank. If that fails, the picture stays as it was.
    pub fn restage(&mut self, bank: &Bank) -> Outcome {
        Self::new(bank, self.act.clone(), self.time).map(|stage| *self = stage)
    }

    /// Gives an order now, in place of any that were given later.
    pub fn order(&mut self, order: Order) -> Outcome {
        let now = self.run.crowd.now();
        self.act.orders.retain(|&(time, _)| time <= now);
        self.act.orders.push((now, order));
        (self.ahead, self.recorded) = (Run::new(self.bank(), &self.act)?, None);
        Ok(())
    }

    /// The stretch of time that the timeline shows.
    pub fn page(&self) -> Range<Time> {
        let length = self.page.as_micros() as u64;
        let start = self.time.as_micros() / length * length;
        Time::from_micros(start)..Time::from_micros(start + length)
    }

    /// Goes to a time, or as near to it as the page allows.
    pub fn scrub(&mut self, time: Time) {
        self.time = time.clamp(self.page().start, Time::from_micros(self.page().end.as_micros() - 1));
    }

    /// Those of the page, past and to come.
    pub fn events_of_page(&self) -> &[Event] {
        let (events, page) = (&self.ahead.events, self.page());
        &events[events.partition_point(|event| event.time < page.start)
            ..events.partition_point(|event| event.time < page.end)]
    }

    /// Lets time pass. What plays once starts again at the end of the page on which it ended.
    pub fn play(&mut self, elapsed: Duration) {
        let plays_once = matches!(self.act.subject.kind, Kind::Unit | Kind::Clip)
            && self.run.events.iter().rev().take(8).any(|event| event.kind == EventKind::End);
        self.time = if plays_once && self.time + elapsed >= self.page().end { Time::ZERO } else { self.time + elapsed };
    }

    pub fn pose(&mut self) -> Outcome {
        self.run.play_to(&self.act, self.time)?;
        let page = self.page();
        if self.recorded != Some(page.start) {
            self.tracks = tracks::record(&mut self.ahead, &self.act, &page)?;
            self.ahead.play_to(&self.act, page.end)?;
            (self.recorded, self.trail) = (Some(page.start), None);
        }
        self.shift_props()?;
        let visible = [Visible::new(self.run.actor, upright(self.bank()))];
        // The one actor is always drawn, and at the level that the user has chosen, so any matrix will do.
        let camera = Camera::new(throng::ultraviolet::Mat4::identity(), 1.0).without_culling().at_level(self.level);
        let options = DrawOptions::new().user_data(&TEAMS[..1]);
        Ok(self.run.crowd.span().draw_with(self.time, &visible, &[camera], options, &mut self.frame).map(drop)?)
    }

    /// Those of the last [`pose`](Self::pose).
    pub fn palettes(&self) -> &Palettes {
        self.frame.draw_list().palettes()
    }

    /// The actor's models at this time.
    pub fn parts(&self) -> Outcome<Vec<Part>> {
        parts(self.run.crowd.span(), self.run.actor, self.time)
    }

    /// A prop's offset as it is shown.
    pub fn offset_of(&self, part: &Part) -> Option<Offset> {
        part.seat.as_ref().map(|seat| *self.act.offsets.get(&part.key).unwrap_or(&seat.offset))
    }

    /// From the space of the point that a prop sits on to the world.
    pub fn point_of(&self, model: u16, part: &Part) -> Outcome<Option<Mat4>> {
        let (Some(seat), Some(parent)) = (&part.seat, part.info.parent) else { return Ok(None) };
        let point = point_matrix(self.run.crowd.span(), self.run.actor, self.time, model, seat)?;
        Ok(Some(self.shift_of(parent) * matrix(&upright(self.bank())) * point))
    }

    fn shift_props(&mut self) -> Outcome {
        self.shifts.clear();
        let parts = if self.act.offsets.is_empty() { Vec::new() } else { self.parts()? };
        for (model, part) in (0..).zip(&parts) {
            let mut shift = part.info.parent.map_or(Mat4::IDENTITY, |parent| self.shift_of(parent));
            if let (Some(new), Some(seat)) = (self.act.offsets.get(&part.key), &part.seat)
                && let Some(point) = self.point_of(model, part)?.filter(|point| point.determinant() != 0.0)
            {
                shift = point * offset_matrix(new) * (point * offset_matrix(&seat.offset)).inverse() * shift;
            }
            self.shifts.push(shift);
        }
        Ok(())
    }

    /// In the world: from where the bank has a model to where it is shown.
    pub fn shift_of(&self, model: u16) -> Mat4 {
        self.shifts.get(usize::from(model)).copied().unwrap_or_default()
    }

    /// From a draw's space to the world.
    pub fn world_of(&self, draw: &Draw) -> Mat4 {
        self.shift_of(draw.model()) * matrix(draw.world())
    }

    /// Empty if the draw's mesh has no morph targets.
    pub fn morph_weights(&self, draw: &Draw) -> Vec<f32> {
        self.run.crowd.span().morph_weights(self.run.actor, draw.model(), self.time).into_iter().flatten().collect()
    }

    /// Has [`Stage::trail`] follow one model, or else the one that sweeps farthest.
    pub fn record_trail(&mut self, model: Option<u16>) -> Outcome {
        if self.trail.as_ref().is_none_or(|(known, _)| *known != model) {
            self.trail = Some((model, Trail::record(self, model)?));
        }
        Ok(())
    }

    pub fn trail(&self) -> Option<&Trail> {
        self.trail.as_ref().map(|(_, trail)| trail)
    }

    /// From the world to the ground's own space, in which the actor has been moving while it stayed in view.
    pub fn travel(&self) -> Mat4 {
        let (span, upright) = (self.run.crowd.span(), matrix(&upright(self.bank())));
        if let Some(speed) = self.act.ground_speed(self.bank()) {
            return Mat4::from_translation(Vec3::Z * (f64::from(speed) * seconds(self.time)) as f32);
        }
        let moved = span
            .root_motion(self.run.actor, span.start(), self.time)
            .map(|motion| motion.applied_to(self.run.travelled));
        upright * matrix(&moved.unwrap_or_default()) * upright.inverse()
    }

    /// Each of a draw's joints in the world, with its parent's place in the list.
    pub fn joints(&self, draw: &Draw) -> Vec<(Vec3, Option<usize>)> {
        let mesh = draw.mesh().and_then(|mesh| self.bank().mesh_info(mesh).ok());
        let joints = mesh.iter().flat_map(|mesh| mesh.joints()).zip(self.palettes().of(draw));
        let place =
            |skinning: &Transform, bind: &Transform| self.world_of(draw) * matrix(skinning) * matrix(bind).inverse();
        joints.map(|(joint, skinning)| (place(skinning, &joint.inverse_bind).w_axis.truncate(), joint.parent)).collect()
    }

    /// Whether it has any triangles. A bank may have none, and a BVH file has none.
    pub fn has_geometry(&self) -> bool {
        let meshes = self.frame.draws().iter().filter_map(|draw| self.bank().mesh_info(draw.mesh()?).ok());
        meshes.into_iter().any(|mesh| !mesh.triangles().is_empty())
    }

    /// The corners of the box that a game would cull it by. Each bit of a corner's place stands for an axis.
    pub fn bounds(&self) -> Outcome<[Vec3; 8]> {
        let (bounds, upright) = (self.run.crowd.span().bounds(self.run.actor)?, matrix(&upright(self.bank())));
        let [low, high] = [bounds.min(), bounds.max()].map(|corner| Vec3::from_array(corner.into()));
        let corner = |bits: usize| Vec3::select(BVec3::from([1, 2, 4].map(|bit| bits & bit != 0)), high, low);
        Ok(std::array::from_fn(|bits| upright.transform_point3(corner(bits))))
    }

    /// Points around what the actor does on this page. Throng's own bounds hold every pose of every clip, which is too
    /// much to frame a picture by.
    pub fn outline(&self) -> Vec<Vec3> {
        let mut points = self.extremes();
        if let Ok(mut other) = Self::new(self.bank(), self.act.clone(), self.page().start) {
            for _ in 0..OUTLINE_POSES {
                points.extend(other.extremes());
                other.time = other.time + self.page / (OUTLINE_POSES + 1);
                if other.pose().is_err() {
                    break;
                }
            }
        }
        points
    }

    /// The present pose's farthest points in 26 directions.
    fn extremes(&self) -> Vec<Vec3> {
        let (mut points, has_geometry) = (Vec::new(), self.has_geometry());
        for draw in self.frame.draws() {
            let (palette, mesh) =
                (self.palettes().of(draw), draw.mesh().and_then(|mesh| self.bank().mesh_info(mesh).ok()));
            points.extend(mesh.iter().flat_map(|mesh| mesh.vertices()).map(|vertex| {
                let skinning = palette.get(usize::from(vertex.joints[0])).copied().unwrap_or_default();
                Vec3::from_array((*draw.world() * skinning).transform_point(vertex.position).into())
            }));
            if !has_geometry {
                points.extend(self.joints(draw).into_iter().map(|(place, _)| place));
            }
        }
        points.retain(|point| point.is_finite());
        let directions = (0..27).map(|at| Vec3::from_array([1, 3, 9].map(|step| (at / step % 3 - 1) as f32)));
        let farthest = |way: Vec3| points.iter().copied().max_by(|a, b| a.dot(way).total_cmp(&b.dot(way)));
        directions.filter(|&way| way != Vec3::ZERO).filter_map(farthest).collect()
    }
}
