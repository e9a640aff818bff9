//! One MultiMesh: all the models of a frame that have one mesh, level and look.

use godot::classes::multi_mesh::TransformFormat;
use godot::classes::rendering_server::ShadowCastingSetting;
use godot::classes::{ArrayMesh, MultiMesh, RenderingServer};
use godot::prelude::*;
use throng::DrawInstance;

/// An instance has the twelve numbers of its transform, and then the four of `INSTANCE_CUSTOM`.
const RECORD_LEN: usize = 16;
type Record = [f32; RECORD_LEN];

/// Where and how a crowd's flocks are in Godot's world.
#[derive(Clone, Copy, PartialEq)]
pub struct Setting {
    pub scenario: Rid,
    pub transform: Transform3D,
    pub layers: u32,
    pub casts_shadows: bool,
}

/// The low 24 bits of a number, as two that half floats hold exactly. The shader's `throng_unpack` undoes it.
fn pack(number: u32) -> [f32; 2] {
    [number >> 12, number].map(|part| ((part & 0xfff) as i32 - 2048) as f32)
}

fn write(instance: &DrawInstance, record: &mut Record) {
    record[..12].copy_from_slice(&instance.world.to_array());
    // A palette starts on a multiple of four rows. `RIGID` has all its bits set, and so keeps them.
    record[12..14].copy_from_slice(&pack(instance.palette / 4));
    record[14..].copy_from_slice(&pack(instance.user_data[0]));
}

pub struct Flock {
    multimesh: Gd<MultiMesh>,
    surfaces: usize,
    instance: Rid,
    /// Godot takes a MultiMesh's buffer only whole, so it has little room to spare.
    records: PackedFloat32Array,
    /// None while it is hidden.
    setting: Option<Setting>,
}

impl Flock {
    pub fn new(mesh: Gd<ArrayMesh>) -> Self {
        let mut multimesh = MultiMesh::new_gd();
        multimesh.set_transform_format(TransformFormat::TRANSFORM_3D);
        multimesh.set_use_custom_data(true);
        multimesh.set_mesh(&mesh);
        let mut server = RenderingServer::singleton();
        let instance = server.instance_create();
        server.instance_set_base(instance, multimesh.get_rid());
        let surfaces = mesh.get_surface_count() as usize;
        Self { multimesh, surfaces, instance, records: PackedFloat32Array::new(), setting: None }
    }

    pub fn show<'a>(&mut self, runs: impl Iterator<Item = &'a [DrawInstance]> + Clone, bounds: Aabb, setting: Setting) {
        let count: usize = runs.clone().map(<[_]>::len).sum();
        if count == 0 || self.surfaces == 0 {
            return self.hide();
        }
        self.fit(count);
        let mut records: &mut [Record] = self.records.as_mut_slice().as_chunks_mut().0;
        for run in runs {
            let own = records.split_off_mut(..run.len()).unwrap_or_default();
            run.iter().zip(own).for_each(|(instance, record)| write(instance, record));
        }
        self.multimesh.set_custom_aabb(bounds);
        self.multimesh.set_buffer(&self.records);
        self.multimesh.set_visible_instance_count(count as i32);
        if self.setting.replace(setting) != Some(setting) {
            let mut server = RenderingServer::singleton();
            let shadows = if setting.casts_shadows { ShadowCastingSetting::ON } else { ShadowCastingSetting::OFF };
            server.instance_set_scenario(self.instance, setting.scenario);
            server.instance_set_transform(self.instance, setting.transform);
            server.instance_set_layer_mask(self.instance, setting.layers);
            server.instance_geometry_set_cast_shadows_setting(self.instance, shadows);
        }
    }

    /// Makes room for so many instances, or gives it back once less than half is used.
    fn fit(&mut self, count: usize) {
        let room = self.records.len() / RECORD_LEN;
        if count > room || 2 * count + 64 < room {
            let room = (count + count / 8).next_multiple_of(16);
            self.records.resize(room * RECORD_LEN);
            self.multimesh.set_visible_instance_count(0);
            self.multimesh.set_instance_count(room as i32);
        }
    }

    pub fn hide(&mut self) {
        if self.setting.take().is_some() {
            RenderingServer::singleton().instance_set_scenario(self.instance, Rid::Invalid);
        }
    }

    pub fn draw_calls(&self) -> usize {
        self.setting.map_or(0, |_| self.surfaces)
    }
}

impl Drop for Flock {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.instance);
    }
}
