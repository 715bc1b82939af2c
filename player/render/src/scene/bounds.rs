//! The bounding spheres and oriented boxes of lights, probes and effects' objects.

use cookhouse_world::{Bounds, World};
use glam::{DAffine3, DVec3, Vec3};

use crate::scene::view::RenderView;

/// A bounding sphere in world space. Its radius may be infinite.
#[derive(Clone, Copy)]
pub(crate) struct Sphere {
    pub(crate) center: DVec3,
    pub(crate) radius: f64,
}

impl Sphere {
    /// Encloses the cube from -1 to 1 under `to_world`, with a margin in metres.
    pub(crate) fn around(to_world: DAffine3, margin: f64) -> Self {
        let bounds = Bounds::from_local([Vec3::NEG_ONE, Vec3::ONE], &to_world);
        Self {
            center: bounds.center(),
            radius: bounds.radius() + margin,
        }
    }

    pub(crate) fn is_in(&self, render_view: &RenderView) -> bool {
        self.radius.is_infinite()
            || render_view.contains(&Bounds {
                min: self.center - self.radius,
                max: self.center + self.radius,
            })
    }
}

/// Returns the transform that maps the cube between -1 and 1 onto `room` in world space, unless the
/// box is hidden or has no volume. Here a room is any box in a node's space, such as a decal's or a
/// probe's.
pub(crate) fn box_to_world(
    world: &World,
    room: cookhouse_formats::scene::Room,
) -> Option<DAffine3> {
    let node = world.node_at(room.node)?;
    if world.is_hidden(node) {
        return None;
    }
    let to_world = world.to_world(node) * room.from_cube();
    to_world.inverse().is_finite().then_some(to_world)
}

/// Tells a box from one that a despawned instance had at the same node.
pub(crate) fn box_identity(world: &World, room: cookhouse_formats::scene::Room) -> (u32, u64) {
    let node = world.node_at(room.node);
    let spawned = node.and_then(|node| world.spawned_containing(node));
    (room.node, spawned.map_or(0, |spawned| spawned.serial()))
}

/// Returns the length of each of a transform's axes.
pub(crate) fn axis_lengths(transform: DAffine3) -> Vec3 {
    let axes = transform.matrix3;
    DVec3::new(
        axes.x_axis.length(),
        axes.y_axis.length(),
        axes.z_axis.length(),
    )
    .as_vec3()
}
