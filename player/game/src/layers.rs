//! What collides with what, and what queries see.

use oxijolt::{BroadPhaseLayer, CollisionLayers, ObjectLayer};

/// What can be stood on.
pub(crate) const SOLID: [ObjectLayer; 2] = [ObjectLayer::NON_MOVING, ObjectLayer::MOVING];

/// The layers that there are besides Jolt's usual two.
#[derive(Clone, Copy)]
pub(crate) struct Layers {
    /// Ragdolls and controllers. They collide with everything, but feet and cameras pass through them.
    pub(crate) people: ObjectLayer,
    /// The bodies that stand for the world in constraints. They touch nothing.
    pub(crate) anchors: ObjectLayer,
    /// All but those.
    pub(crate) tangible: [ObjectLayer; 3],
}

impl Layers {
    pub(crate) fn new() -> (CollisionLayers, Self) {
        let mut all = CollisionLayers::default();
        let [people, anchors] = [BroadPhaseLayer::MOVING, BroadPhaseLayer::NON_MOVING]
            .map(|own| all.add_object_layer(own));
        let tangible = [SOLID[0], SOLID[1], people];
        for other in tangible {
            _ = all.enable_collision(people, other);
        }
        (
            all,
            Self {
                people,
                anchors,
                tangible,
            },
        )
    }
}
