//! Where actors stand, their colours, and whether they show.

use super::ThrongCrowd;
use crate::arguments::{Value, Values};
use crate::convert::{actor_id, to_godot, to_throng};
use crate::places::{Place, axis_length};
use crate::refusal::Answer;
use godot::builtin::ColorChannelOrder;
use godot::prelude::*;
use throng::Transform;

impl ThrongCrowd {
    fn change<T: Value>(
        &mut self,
        actors: &Variant,
        (values, what): (&Variant, &str),
        change: impl Fn(&mut Place, T) -> Answer,
    ) -> Answer {
        self.refuse_delay()?;
        let call = self.call(actors)?;
        let values: Values<T> = call.values(values, what)?;
        call.each(|world, actor, number| change(world.place(actor)?, values.at(number)))
    }

    fn set_flag(&mut self, actors: &Variant, values: (&Variant, &str), flag: fn(&mut Place) -> &mut bool) -> Answer {
        self.change(actors, values, |place, is_on| {
            *flag(place) = is_on;
            Ok(())
        })
    }
}

#[godot_api(secondary)]
impl ThrongCrowd {
    /// Moves actors to a `Vector3`, or each to its own in a `PackedVector3Array`. They glide there in the next turn.
    #[func]
    fn set_actor_position(&mut self, actors: Variant, position: Variant) -> Answer {
        self.change(&actors, (&position, "position"), |place, origin| {
            place.move_to(to_throng(Transform3D { origin, ..to_godot(place.transform()) }))
        })
    }

    /// Stands actors upright, turned about +Y by an angle in radians, or each by its own in a `PackedFloat32Array`. At 0
    /// an actor faces +Z, so `atan2(direction.x, direction.z)` faces it along a direction.
    #[func]
    fn set_actor_heading(&mut self, actors: Variant, heading: Variant) -> Answer {
        self.change(&actors, (&heading, "heading"), |place, heading: f64| {
            let old = place.transform().to_array();
            // The system's sine can differ between peers, and `aim_at` would carry that into the lockstep hash.
            let (sin, cos) = libm::sincosf(heading as f32);
            let [x, y, z] = [0, 1, 2].map(|axis| axis_length(&old, axis));
            let rows = [[x * cos, 0.0, z * sin, old[3]], [0.0, y, 0.0, old[7]], [-x * sin, 0.0, z * cos, old[11]]];
            place.move_to(Transform::from_array(bytemuck::cast(rows)))
        })
    }

    /// Gives actors a `Transform3D`, or each its own from an `Array`. They glide there in the next turn.
    #[func]
    fn set_actor_transform(&mut self, actors: Variant, transform: Variant) -> Answer {
        self.change(&actors, (&transform, "transform"), |place, transform| place.move_to(to_throng(transform)))
    }

    /// Has actors jump to their new places in the next turn, instead of gliding there.
    #[func]
    fn teleport(&mut self, actors: Variant) -> Answer {
        self.set_flag(&actors, (&true.to_variant(), "jumps"), |place| &mut place.jumps)
    }

    /// Gives actors their team's `Color`, or each its own from a `PackedColorArray`. It has no alpha.
    #[func]
    pub fn set_actor_color(&mut self, actors: Variant, color: Variant) -> Answer {
        self.change(&actors, (&color, "color"), |place, color: Color| {
            place.colour = color.normalized().to_u32(ColorChannelOrder::RGBA) >> 8;
            Ok(())
        })
    }

    /// Shows or hides actors, by a `bool` or a `PackedByteArray`. A hidden actor plays on, and reports its events. Those
    /// that it carries are hidden with it.
    #[func]
    pub fn set_actor_visible(&mut self, actors: Variant, visible: Variant) -> Answer {
        self.set_flag(&actors, (&visible, "visible"), |place| &mut place.is_visible)
    }

    /// If `true`, each turn moves these actors by their clips' root motion.
    #[func]
    fn set_root_motion_enabled(&mut self, actors: Variant, enabled: Variant) -> Answer {
        self.set_flag(&actors, (&enabled, "enabled"), |place| &mut place.has_root_motion)
    }

    /// Returns the transform that you, or root motion, last gave an actor.
    #[func]
    fn get_actor_transform(&mut self, actor: i64) -> Answer<Transform3D> {
        Ok(to_godot(self.world()?.place(actor_id(actor)?)?.transform()))
    }

    /// Returns the positions of many actors, or nothing if an id is wrong.
    #[func]
    fn get_actor_positions(&mut self, actors: PackedInt64Array) -> Answer<PackedVector3Array> {
        let world = self.world()?;
        actors.as_slice().iter().map(|&id| Ok(to_godot(world.place(actor_id(id)?)?.transform()).origin)).collect()
    }
}
