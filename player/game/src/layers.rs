//! The collision layers, which decide the pairs of bodies that collide and the bodies that queries
//! hit.

use oxijolt::{BroadPhaseLayer, CollisionLayers, ObjectLayer};

/// The layers of bodies that a character can stand on.
pub(crate) const SOLID: [ObjectLayer; 2] = [ObjectLayer::NON_MOVING, ObjectLayer::MOVING];

/// The object layers that are added to Jolt's usual two.
#[derive(Clone, Copy)]
pub(crate) struct Layers {
    /// Ragdolls and controllers. They collide with everything, but feet and cameras pass through
    /// them.
    pub(crate) characters: ObjectLayer,
    /// Static bodies that represent the world in constraints. They collide with nothing.
    pub(crate) anchors: ObjectLayer,
    /// Every layer except `anchors`.
    pub(crate) collidable: [ObjectLayer; 3],
}

impl Layers {
    pub(crate) fn new() -> (CollisionLayers, Self) {
        let mut collisions = CollisionLayers::default();
        let characters = collisions.add_object_layer(BroadPhaseLayer::MOVING);
        let anchors = collisions.add_object_layer(BroadPhaseLayer::NON_MOVING);
        let collidable = [SOLID[0], SOLID[1], characters];
        for other in collidable {
            _ = collisions.enable_collision(characters, other);
        }
        (
            collisions,
            Self {
                characters,
                anchors,
                collidable,
            },
        )
    }
}
