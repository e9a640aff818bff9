//! Rigs, and poses of them in model space.

use glam::{DAffine3, DMat3, DQuat, DVec3};

/// A name, a parent and where it rests in model space. No joint is turned at rest.
pub type Joint = (&'static str, Option<usize>, [f64; 3]);

pub struct Rig {
    /// Parents come first, and the joints of a limb follow one another.
    pub joints: &'static [Joint],
    /// The places where props attach.
    pub points: &'static [Joint],
}

impl Rig {
    pub fn rest(&self, joint: usize) -> DVec3 {
        self.joints[joint].2.into()
    }
}

/// A rotation from degrees: x pitches forwards and down, then z rolls to the right, then y turns to the left.
pub fn turn(degrees: DVec3) -> DQuat {
    let [x, y, z] = degrees.to_array().map(f64::to_radians);
    DQuat::from_rotation_y(y) * DQuat::from_rotation_z(z) * DQuat::from_rotation_x(x)
}

/// Where a joint is, and how it is turned.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Place {
    /// An ankle at `height` above `ground`, turned by `angles` about the end of its sole that stays down.
    pub fn rocked(ground: DVec3, height: f64, [heel, toe]: [f64; 2], angles: DVec3) -> Self {
        let (heading, rotation) = (turn(DVec3::Y * angles.y), turn(angles));
        let pivot = DVec3::Z * if angles.x > 0.0 { toe } else { heel };
        Self { position: ground + heading * pivot + rotation * (DVec3::Y * height - pivot), rotation }
    }

    pub fn point(self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    pub fn relative_to(self, other: Self) -> Self {
        let undo = other.rotation.inverse();
        Self { position: undo * (self.position - other.position), rotation: undo * self.rotation }
    }

    pub fn frame(self) -> DAffine3 {
        DAffine3::from_rotation_translation(self.rotation, self.position)
    }
}

/// How the middle joint of a limb bends.
#[derive(Clone, Copy)]
pub struct Hinge {
    /// With no rotation, the limb points down and its middle joint juts forwards, as a knee does.
    pub facing: DQuat,
    /// Degrees about the line from the limb's top to its end.
    pub swivel: f64,
    /// Whether it juts the other way, as an elbow or a hock does.
    pub backwards: bool,
}

/// Built from the top down: each call places a joint on a parent that is already posed.
#[derive(Clone)]
pub struct Pose {
    rig: &'static Rig,
    pub places: Vec<Place>,
}

impl Pose {
    /// Starts from the first joint.
    pub fn new(rig: &'static Rig, position: DVec3, rotation: DQuat) -> Self {
        Self { rig, places: vec![Place { position, rotation }; rig.joints.len()] }
    }

    /// Where a point of the rest pose is, when this joint carries it.
    pub fn carried(&self, joint: usize, rest: DVec3) -> DVec3 {
        self.places[joint].point(rest - self.rig.rest(joint))
    }

    /// Where the joint's parent puts it.
    pub fn socket(&self, joint: usize) -> DVec3 {
        self.carried(self.rig.joints[joint].1.unwrap_or(joint), self.rig.rest(joint))
    }

    pub fn set(&mut self, joint: usize, rotation: DQuat) {
        self.places[joint] = Place { position: self.socket(joint), rotation };
    }

    /// Poses `top` and the next two joints so that the last is at `end`, or as near as the limb's length allows.
    pub fn reach(&mut self, top: usize, end: Place, hinge: Hinge) {
        let bones = [top, top + 1].map(|joint| self.rig.rest(joint + 1) - self.rig.rest(joint));
        let [upper, lower] = bones.map(DVec3::length);
        let line = end.position - self.socket(top);
        let (direction, distance) = (line.normalize(), line.length().min(upper + lower));

        let swing = DQuat::from_rotation_arc(hinge.facing * DVec3::NEG_Y, direction) * hinge.facing;
        let axis = DQuat::from_axis_angle(direction, hinge.swivel.to_radians()) * swing * DVec3::X;
        let along = (upper * upper - lower * lower + distance * distance) / (2.0 * distance);
        let jut = (upper * upper - along * along).max(0.0).sqrt() * if hinge.backwards { -1.0 } else { 1.0 };
        let middle = direction * along + direction.cross(axis) * jut;

        let basis = |axis: DVec3, bone: DVec3| {
            let bone = bone.normalize();
            DQuat::from_mat3(&DMat3::from_cols(axis, bone, axis.cross(bone)))
        };
        self.set(top, basis(axis, middle) * basis(DVec3::X, bones[0]).inverse());
        self.set(top + 1, basis(axis, direction * distance - middle) * basis(DVec3::X, bones[1]).inverse());
        self.set(top + 2, end.rotation);
    }

    /// The same pose, for a model that is attached at `mount`.
    pub fn relative_to(mut self, mount: Place) -> Self {
        self.places.iter_mut().for_each(|place| *place = place.relative_to(mount));
        self
    }

    pub fn local(&self, joint: usize) -> Place {
        let place = self.places[joint];
        self.rig.joints[joint].1.map_or(place, |parent| place.relative_to(self.places[parent]))
    }
}
