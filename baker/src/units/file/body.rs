//! Makes a body of a model file's meshes. A model has one mesh, so one of them is the root and carries the others as
//! props: a skinned mesh at its origin, where it is worn, and a rigid one where the file hangs it.

use super::description::{Description, Outfit};
use super::model_files::Contents;
use crate::builder::{Builder, points::moved, points::stored};
use crate::settings::fits;
use crate::steps::{build_rig::inverse, unpack::affine};
use std::collections::{BTreeMap, BTreeSet};
use throng_formats::bank::{IDENTITY, Mesh, NONE, Point, Run, Tables};
use throng_formats::source::zero_ad::Reference;
use throng_formats::source::{SourceError, suggest};

/// The point at a model's origin. `root` is that too, but only if no joint has the name.
pub const ORIGIN: &str = "origin";

pub struct Body {
    /// Into the bank's meshes.
    pub root: u32,
    /// For each of the unit's [outfits](Description::outfits), its further meshes, each with the root's prop point for it.
    pub carried: Vec<Vec<(String, u32)>>,
}

/// What a body is made from.
pub struct Stock<'a> {
    /// The unit file's path, which names any mesh that is made for it.
    pub path: &'a str,
    pub unit: &'a Description,
    pub model: &'a Contents,
    /// The bank's meshes before any unit file gave them prop points.
    pub originals: &'a [Mesh],
    /// Whether another unit file names it as a prop, ammunition or a missile.
    pub is_prop: bool,
}

impl Stock<'_> {
    /// Adds to `faults` whatever the unit names that its model lacks. `None` if the model has no mesh and no rig.
    pub fn assemble(&self, builder: &mut Builder, faults: &mut Vec<SourceError>) -> Option<Body> {
        let mut shown = Vec::from_iter(self.unit.outfits().map(|outfit| self.pick(outfit, faults)));
        let optional = BTreeSet::from_iter(shown[1..].iter().flatten().copied());
        if self.unit.own.meshes.is_none() {
            shown[0].extend(0..self.model.meshes.len());
        }
        shown[0].retain(|place| !optional.contains(place));

        let index = |place: usize| self.model.meshes[place].1;
        let can_carry = |place: &usize| self.model.rig == NONE || self.originals[index(*place) as usize].skin != NONE;
        let drawn_root = shown[0].iter().copied().find(can_carry);
        shown[0].retain(|&place| Some(place) != drawn_root);
        let skeleton = builder.tables.rigs.get(self.model.rig as usize).map(|rig| rig.skeleton);
        let like = drawn_root.or((0..self.model.meshes.len()).find(can_carry)).map(index).or(skeleton)?;
        // A weapon that is taken out of a character's file has no use for his skeleton, and sits on its holder's joint as it
        // did on his.
        let is_loose = self.is_prop
            && self.unit.own.meshes.is_some()
            && self.unit.driver.is_none()
            && self.unit.states().next().is_none()
            && !shown.iter().flatten().any(can_carry)
            && drawn_root.is_none();
        let mut original = self.originals[like as usize];
        if is_loose {
            original = Mesh { skin: NONE, still: NONE, points: Run::default(), ..original };
        }

        let mut points = self.points(builder, &original, faults);
        let mut carried = Vec::new();
        for places in shown {
            let mut meshes = Vec::new();
            for (name, mesh) in places.into_iter().map(|place| &self.model.meshes[place]) {
                // A mesh may have the name of a joint.
                let point = format!("#{name}");
                let (name, mount) = (builder.name(&point), self.originals[*mesh as usize].mount);
                let origin = Point { name, joint: NONE, offset: IDENTITY };
                let mount = builder.tables.points.get(mount as usize).map_or(origin, |&mount| Point { name, ..mount });
                points.push(if is_loose { self.in_its_socket(&builder.tables.view(), mount) } else { mount });
                meshes.push((point, *mesh));
            }
            carried.push(meshes);
        }

        let root = match drawn_root {
            Some(_) => self.with_room_for(builder, like, &points),
            None => builder.add_empty_mesh(original, &format!("{}##body", self.path)),
        };
        builder.put_points(root, &points);
        Some(Body { root, carried })
    }

    /// A point on a joint, as one that is fixed in the space of a prop on that joint.
    fn in_its_socket(&self, t: &Tables, point: Point) -> Point {
        let rig = &t.rigs[self.model.rig as usize];
        let joint = rig.joints.of(t.joints).get(point.joint as usize);
        let socket = joint.and_then(|joint| t.find_point(&t.meshes[rig.skeleton as usize], joint.name));
        let matrix = |point: &Point| affine(point.offset.map(f64::from));
        let undo = socket.and_then(|socket| inverse(matrix(&t.points[socket as usize]))).unwrap_or_default();
        Point { joint: NONE, offset: stored(undo * matrix(&point)), ..point }
    }

    /// The places among the model's meshes of those that an outfit names.
    fn pick(&self, outfit: &Outfit, faults: &mut Vec<SourceError>) -> BTreeSet<usize> {
        let (names, mut picked) = (|| self.model.meshes.iter().map(|(name, _)| name.as_str()), BTreeSet::new());
        for Reference { name: pattern, origin } in outfit.meshes.iter().flatten() {
            // A mesh's own name may have a `*` in it, or spaces around it, which a unit file's names lose.
            let tests: [&dyn Fn(&str) -> bool; 3] =
                [&|name| name == pattern, &|name| name.trim() == pattern, &|name| fits(pattern, name)];
            let mut matches =
                tests.iter().map(|test| Vec::from_iter((0..).zip(names()).filter(|(_, name)| test(name))));
            let found = matches.find(|found| !found.is_empty()).unwrap_or_default();
            if found.is_empty() {
                let (file, nearest) = (&self.model.name, suggest(pattern, names()));
                faults.push(origin.error(format!("{file} has no mesh `{pattern}`{nearest}")));
            }
            picked.extend(found.into_iter().map(|(place, _)| place));
        }
        picked
    }

    /// The unit's sockets, as prop points of `root`. Also checks that each prop has its point.
    fn points(&self, builder: &mut Builder, root: &Mesh, faults: &mut Vec<SourceError>) -> Vec<Point> {
        let tables = builder.tables.view();
        let own = root.points.of(tables.points).iter().map(|point| (tables.name(point.name).to_owned(), *point));
        let (mut known, mut sockets) = (BTreeMap::from_iter(own), Vec::new());
        let props = || self.unit.outfits().flat_map(|outfit| outfit.props.iter().chain(&outfit.ammunition));
        let mut seats = self.unit.sockets.iter().map(|(_, seat)| seat).chain(props().map(|prop| &prop.seat));
        if !known.contains_key(ORIGIN) && seats.any(|seat| seat.at.name == ORIGIN) {
            let origin = Point { name: builder.name(ORIGIN), joint: NONE, offset: IDENTITY };
            known.insert(ORIGIN.into(), origin);
            sockets.push(origin);
        }
        let mut find = |known: &BTreeMap<String, Point>, Reference { name, origin }: &Reference| {
            if !known.contains_key(name) {
                let (file, nearest) = (&self.model.name, suggest(name, known.keys().map(String::as_str)));
                faults.push(origin.error(format!("{file} has no joint, prop point or socket `{name}`{nearest}")));
            }
            known.get(name).copied()
        };
        for (name, seat) in &self.unit.sockets {
            if let Some(from) = find(&known, &seat.at) {
                let socket = moved(&from, builder.name(name), &seat.offset);
                known.insert(name.clone(), socket);
                sockets.push(socket);
            }
        }
        for prop in props() {
            find(&known, &prop.seat.at);
        }
        sockets
    }

    /// The mesh itself, or a copy if it has one of the points elsewhere, where other units need it.
    fn with_room_for(&self, builder: &mut Builder, mesh: u32, points: &[Point]) -> u32 {
        let tables = builder.tables.view();
        let record = &tables.meshes[mesh as usize];
        let differs =
            |new: &Point| tables.find_point(record, new.name).is_some_and(|old| tables.points[old as usize] != *new);
        if !points.iter().any(differs) {
            return mesh;
        }
        let name = format!("{}@{}", tables.name(record.name), self.path);
        builder.copy_mesh(mesh, &name)
    }
}
