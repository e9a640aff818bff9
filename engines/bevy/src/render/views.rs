//! Bevy's cameras and shadow maps as the runtime's cameras.

use bevy::camera::visibility::RenderLayers;
use bevy::ecs::system::SystemParam;
use bevy::light::{Cascades, DirectionalLightShadowMap, PointLightShadowMap};
use bevy::math::bounding::{Aabb3d, BoundingVolume};
use bevy::prelude::*;
use bevy::render::view::RetainedViewEntity;

/// The most cameras that the runtime draws for at once. Any further views share the last.
const MOST_CAMERAS: usize = 8;

/// The cameras of one crowd in one frame.
#[derive(Debug, Default)]
pub(super) struct Cameras {
    pub cameras: Vec<throng::Camera>,
    /// Each of the renderer's views, with its place among those cameras.
    pub views: Vec<(RetainedViewEntity, usize)>,
    /// What the last camera has to cover, if that is only shadows.
    last_reach: Option<Reach>,
}

/// What a shadow map covers.
#[derive(Clone, Copy, Debug)]
struct Reach {
    bounds: Aabb3d,
    /// About the length that one of its texels covers.
    texel: f32,
}

impl Reach {
    fn merge(self, other: Self) -> Self {
        Self { bounds: self.bounds.merge(&other.bounds), texel: self.texel.min(other.texel) }
    }

    /// One that sees all of it.
    fn camera(self) -> throng::Camera {
        let half_size = Vec3::from(self.bounds.half_size());
        let to_clip = Mat4::from_scale(half_size.recip()) * Mat4::from_translation((-self.bounds.center()).into());
        camera(to_clip, 2.0 * half_size.y / self.texel).for_shadows()
    }
}

impl Cameras {
    pub fn clear(&mut self) {
        self.cameras.clear();
        self.views.clear();
    }

    fn add(
        &mut self,
        camera: throng::Camera,
        reach: Option<Reach>,
        views: impl IntoIterator<Item = RetainedViewEntity>,
    ) {
        if let Some(last) = self.cameras.get_mut(MOST_CAMERAS - 1) {
            self.last_reach = self.last_reach.zip(reach).map(|(old, new)| old.merge(new));
            // Nothing encloses what two real cameras see, so they get everything, with every pixel a millimetre wide.
            let all = Reach { bounds: Aabb3d::new(Vec3::ZERO, Vec3::ONE), texel: 1e-3 };
            *last = self.last_reach.map_or(all.camera().without_culling(), Reach::camera);
        } else {
            self.cameras.push(camera);
            self.last_reach = reach;
        }
        self.views.extend(views.into_iter().map(|view| (view, self.cameras.len() - 1)));
    }
}

fn camera(to_clip: Mat4, height: f32) -> throng::Camera {
    throng::Camera::new(to_clip.to_cols_array_2d(), height)
}

type Lit<L> = (Entity, &'static L, &'static InheritedVisibility, Option<&'static RenderLayers>);

#[derive(SystemParam)]
pub(super) struct Views<'w, 's> {
    cameras: Query<
        'w,
        's,
        (Entity, &'static Camera, &'static GlobalTransform, Option<&'static RenderLayers>),
        With<Camera3d>,
    >,
    suns: Query<'w, 's, (Lit<DirectionalLight>, &'static Cascades)>,
    points: Query<'w, 's, (Lit<PointLight>, &'static GlobalTransform)>,
    spots: Query<'w, 's, (Lit<SpotLight>, &'static GlobalTransform)>,
    sun_map: Option<Res<'w, DirectionalLightShadowMap>>,
    point_map: Option<Res<'w, PointLightShadowMap>>,
}

impl Views<'_, '_> {
    /// Lists what sees a crowd on these layers: the cameras first, and then the shadow maps.
    pub fn list(&self, layers: Option<&RenderLayers>, casts_shadows: bool, out: &mut Cameras) {
        let meets = |other: Option<&RenderLayers>| layers.unwrap_or_default().intersects(other.unwrap_or_default());
        for (entity, own, transform, _) in
            self.cameras.iter().filter(|(_, own, _, layers)| own.is_active && meets(*layers))
        {
            let to_clip = own.clip_from_view() * Mat4::from(transform.affine().inverse());
            if let Some(size) =
                own.physical_viewport_size().filter(|size| size.min_element() > 0 && to_clip.is_finite())
            {
                out.add(camera(to_clip, size.y as f32), None, [RetainedViewEntity::new(entity.into(), None, 0)]);
            }
        }
        if !casts_shadows || !self.cameras.iter().any(|(_, camera, ..)| camera.is_active) {
            return;
        }
        let sun_size = self.sun_map.as_ref().map_or(2048, |map| map.size);
        for ((light, sun, visibility, layers), cascades) in &self.suns {
            if sun.shadow_maps_enabled && visibility.get() && meets(layers) {
                self.list_cascades(light, cascades, sun_size, out);
            }
        }
        let point_size = self.point_map.as_ref().map_or(1024, |map| map.size);
        let points = self.points.iter().map(|((light, own, visibility, layers), transform)| {
            (light, own.shadow_maps_enabled && visibility.get() && meets(layers), own.range, transform, (6, point_size))
        });
        let spots = self.spots.iter().map(|((light, own, visibility, layers), transform)| {
            (light, own.shadow_maps_enabled && visibility.get() && meets(layers), own.range, transform, (1, sun_size))
        });
        for (light, _, range, transform, (faces, size)) in points.chain(spots).filter(|light| light.1) {
            let range = range.clamp(1e-3, 1e6);
            let bounds = Aabb3d::new(transform.translation(), Vec3::splat(range));
            // A lamp's texels grow with the distance. This is their size at a sixth of its range.
            let reach = Reach { bounds, texel: range / (3 * size.max(1)) as f32 };
            if bounds.half_size().recip().is_finite() && bounds.min.is_finite() {
                let views = (0..faces).map(|face| RetainedViewEntity::new(light.into(), None, face));
                out.add(reach.camera(), Some(reach), views);
            }
        }
    }

    fn list_cascades(&self, light: Entity, cascades: &Cascades, size: usize, out: &mut Cameras) {
        /// Something between the light and a cascade casts a shadow into it. So a cascade reaches this many of its own
        /// depths towards the light.
        const DEPTHS: f32 = 1000.0;
        // Bevy's depth runs from 0 at the far end to 1 towards the light, and the runtime keeps what is from -1 to 1.
        let deepen = Mat4::from_translation(Vec3::NEG_Z) * Mat4::from_scale(Vec3::new(1.0, 1.0, 2.0 / DEPTHS));
        for (viewer, ..) in &self.cameras {
            for (index, cascade) in (0..).zip(cascades.cascades.get(&viewer).into_iter().flatten()) {
                let to_clip = deepen * cascade.clip_from_world;
                let to_world = to_clip.inverse();
                if to_world.is_finite() {
                    let half_size = to_world.x_axis.abs() + to_world.y_axis.abs() + to_world.z_axis.abs();
                    let bounds = Aabb3d::new(to_world.w_axis.truncate(), half_size.truncate());
                    let view = RetainedViewEntity::new(light.into(), Some(viewer.into()), index);
                    let reach = Reach { bounds, texel: cascade.texel_size };
                    out.add(camera(to_clip, size as f32).for_shadows(), Some(reach), [view]);
                }
            }
        }
    }
}
