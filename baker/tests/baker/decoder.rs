//! Reads poses out of a bank in plain f64, as docs/bank-format.md says to.

use glam::{DAffine3, DMat4, DQuat, DVec3, Vec3};
use throng_baker::{Baked, Baker};
use throng_formats::bank::{BankData, Clip, Matrix, Mesh, NO_PARENT, NONE, PHASE_ONE, Rig, Tables, Vertex};
use throng_formats::source::scene::{Scene, Take, Transform};

pub struct Decoder(BankData);

pub fn affine(matrix: &Matrix) -> DAffine3 {
    let rows = std::array::from_fn(|at| matrix.get(at).copied().map_or(f64::from(at == 15), f64::from));
    DAffine3::from_mat4(DMat4::from_cols_array(&rows).transpose())
}

#[track_caller]
pub fn assert_near(found: DVec3, expected: impl Into<DVec3>, tolerance: f64) {
    let expected = expected.into();
    assert!(found.distance(expected) <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_says(problem: &impl ToString, words: &str) {
    assert!(problem.to_string().contains(words), "`{}` does not say `{words}`", problem.to_string());
}

impl Decoder {
    pub fn new(baked: &Baked) -> Self {
        let bank = BankData::copy(baked.bytes()).unwrap();
        bank.verify().unwrap();
        Self(bank)
    }

    /// The bake must give no warning.
    #[track_caller]
    pub fn bake(baker: Baker) -> Self {
        let baked = baker.bake().unwrap();
        assert_eq!(baked.warnings(), []);
        Self::new(&baked)
    }

    pub fn tables(&self) -> &Tables<'_> {
        self.0.tables()
    }

    /// By its full name or its take's.
    pub fn clip(&self, name: &str) -> &Clip {
        let name = self.tables().find_name(name).unwrap_or_else(|| panic!("nothing is called {name}"));
        let mut listed = self.tables().clips.iter().filter(|clip| clip.flags & Clip::HIDDEN == 0);
        listed.find(|clip| clip.name == name || clip.take == name).unwrap()
    }

    pub fn mesh(&self, name: &str) -> &Mesh {
        self.tables().meshes.iter().find(|mesh| self.tables().name(mesh.name) == name).unwrap()
    }

    pub fn rig(&self, clip: &Clip) -> &Rig {
        &self.tables().rigs[clip.rig as usize]
    }

    pub fn joint_names(&self, rig: &Rig) -> Vec<&str> {
        rig.joints.of(self.tables().joints).iter().map(|joint| self.tables().name(joint.name)).collect()
    }

    /// The names of a mesh's palette, in its order.
    pub fn palette_names(&self, mesh: &Mesh) -> Vec<&str> {
        let skin = &self.tables().skins[mesh.skin as usize];
        let names = self.joint_names(&self.tables().rigs[skin.rig as usize]);
        skin.joints.of(self.tables().skin_joints).iter().map(|entry| names[entry.joint as usize]).collect()
    }

    /// The phase at a time, which is clamped.
    pub fn phase(clip: &Clip, seconds: f64) -> u32 {
        let (time, duration) = ((seconds * 1e6).round() as u64, u64::from(clip.duration_us));
        (time.min(duration) * u64::from(PHASE_ONE)).checked_div(duration).unwrap_or(0) as u32
    }

    /// One joint's ten channels in one frame. A part that is not posed comes from the rest clip, as in the kernels.
    pub fn keys(&self, clip: &Clip, slot: u16, frame: u32) -> [f64; 10] {
        let (tables, block, lane) = (self.tables(), usize::from(slot / 16), usize::from(slot % 16));
        std::array::from_fn(|channel| {
            let posed = clip.posed[channel.saturating_sub(1) / 3] >> block & 1 == 1;
            let clip = if posed { clip } else { &tables.clips[self.rig(clip).rest as usize] };
            let row = tables.rows_of(clip)[block * 10 + channel];
            let range = |at: usize| f64::from(tables.ranges[row.ranges as usize + at].0[lane]);
            let start = i64::from(clip.keys + frame * clip.frame_bytes) + i64::from(row.offset);
            let bytes = &tables.keys[start as usize + lane * usize::from(row.bits / 8)..];
            match row.bits {
                0 => range(0),
                8 => range(0) + f64::from(bytes[0] as i8) * range(1),
                _ => range(0) + f64::from(i16::from_le_bytes([bytes[0], bytes[1]])) * range(1),
            }
        })
    }

    /// Each joint relative to its parent, or an additive clip's differences.
    pub fn local(&self, clip: &Clip, phase: u32) -> Vec<Transform> {
        let place = clip.locate(self.tables().timelines, phase);
        let joints = self.rig(clip).joints.of(self.tables().joints).iter().map(|joint| {
            let (from, to) = (self.keys(clip, joint.slot, place.frame), self.keys(clip, joint.slot, place.frame + 1));
            let mixed: [f64; 10] = std::array::from_fn(|at| from[at] + (to[at] - from[at]) * f64::from(place.alpha));
            Transform {
                rotation: DQuat::from_slice(&mixed).normalize(),
                translation: DVec3::from_slice(&mixed[4..]),
                scale: DVec3::from_slice(&mixed[7..]),
            }
        });
        joints.collect()
    }

    pub fn model_space(&self, rig: &Rig, local: &[Transform]) -> Vec<DAffine3> {
        let mut pose: Vec<DAffine3> = Vec::new();
        for (joint, local) in rig.joints.of(self.tables().joints).iter().zip(local) {
            let above = if joint.parent == NO_PARENT { DAffine3::IDENTITY } else { pose[usize::from(joint.parent)] };
            pose.push(
                above * DAffine3::from_scale_rotation_translation(local.scale, local.rotation, local.translation),
            );
        }
        pose
    }

    /// The rig's joints in model space.
    pub fn pose(&self, clip: &Clip, seconds: f64) -> Vec<DAffine3> {
        self.model_space(self.rig(clip), &self.local(clip, Self::phase(clip, seconds)))
    }

    /// One joint in model space.
    pub fn joint(&self, clip: &str, seconds: f64, joint: &str) -> DAffine3 {
        let clip = self.clip(clip);
        let index = self.joint_names(self.rig(clip)).iter().position(|name| *name == joint);
        self.pose(clip, seconds)[index.unwrap_or_else(|| panic!("no joint is called {joint}"))]
    }

    /// A prop point or a mount in model space.
    pub fn point(&self, point: u32, pose: &[DAffine3]) -> DAffine3 {
        let point = &self.tables().points[point as usize];
        pose.get(point.joint as usize).unwrap_or(&DAffine3::IDENTITY) * affine(&point.offset)
    }

    pub fn geometry(&self, mesh: &Mesh) -> (&[Vertex], &[[u32; 3]]) {
        let tables = self.tables();
        let geometry = tables.geometry[tables.meshes.iter().position(|other| other == mesh).unwrap()];
        (geometry.vertices.of(tables.vertices), geometry.triangles.of(tables.triangles))
    }

    /// A mesh's vertices in model space.
    pub fn vertices(&self, mesh: &Mesh, pose: &[DAffine3]) -> Vec<DVec3> {
        let tables = self.tables();
        let place = |vertex: &Vertex| {
            let position = Vec3::from(vertex.position).as_dvec3();
            if mesh.skin == NONE {
                return if mesh.mount == NONE {
                    position
                } else {
                    self.point(mesh.mount, pose).transform_point3(position)
                };
            }
            let palette = tables.skins[mesh.skin as usize].joints.of(tables.skin_joints);
            let influences = vertex.joints.iter().zip(vertex.weights).map(|(&entry, weight)| {
                let entry = &palette[usize::from(entry)];
                (pose[entry.joint as usize] * affine(&entry.inverse_bind)).transform_point3(position)
                    * f64::from(weight)
            });
            influences.sum()
        };
        self.geometry(mesh).0.iter().map(place).collect()
    }

    /// Checks a clip against its take at so many times: at 3 cm from each joint of a 2 m rig, it must be within its
    /// bound, and not noticeably beyond the error that it reports.
    pub fn assert_follows(&self, scene: &Scene, take: &Take, times: u32) {
        let (clip, rest) = (self.clip(&take.name), scene.pose(None));
        let (names, shell) = (self.joint_names(self.rig(clip)), 0.015 * f64::from(self.rig(clip).size));
        let mut worst: f64 = 0.0;
        for step in 0..=times {
            let time = (take.duration * f64::from(step) / f64::from(times) * 1e6).round() / 1e6;
            // A jump is at the microsecond nearest to its key.
            let (source, baked) = (scene.pose(Some((take, time + 5e-7))), self.pose(clip, time));
            for &node in &scene.joints {
                let joint = names.iter().position(|name| *name == scene.nodes[node].name).unwrap();
                for point in DVec3::AXES.map(|axis| axis * shell / rest[node].transform_vector3(axis).length()) {
                    worst =
                        worst.max(source[node].transform_point3(point).distance(baked[joint].transform_point3(point)));
                }
            }
        }
        let (error, bound) = (f64::from(clip.error), f64::from(clip.error_bound));
        assert!(worst <= bound && worst <= error + 0.05 * bound, "{}: {worst}, reported {error} of {bound}", take.name);
    }

    /// Checks a clip's box and its rig's reach against every joint and vertex, at so many evenly spaced times.
    pub fn assert_bounds_hold(&self, clip: &Clip, times: u32) {
        let (tables, rig) = (self.tables(), self.rig(clip));
        let (min, max) = (Vec3::from(clip.bounds.min).as_dvec3(), Vec3::from(clip.bounds.max).as_dvec3());
        for step in 0..=times {
            let pose = self.pose(clip, f64::from(clip.duration_us) * 1e-6 * f64::from(step) / f64::from(times));
            let meshes = rig.meshes.of(tables.indices).iter().map(|&mesh| &tables.meshes[mesh as usize]);
            for point in meshes.flat_map(|mesh| self.vertices(mesh, &pose)).chain(pose.iter().map(|at| at.translation))
            {
                let name = tables.name(clip.name);
                assert!(point.cmpge(min).all() && point.cmple(max).all(), "{name}: {point} is outside {min} to {max}");
                assert!(point.length() <= rig.reach.into(), "{name}: {point} is beyond {}", rig.reach);
            }
        }
    }
}
