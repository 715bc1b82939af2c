//! Finds the material graphs that make a shadow change with time.

use cookhouse_formats::scene::{AlphaMode, Material};
use cookhouse_world::World;

/// A compiled graph reads the time by this expression. See `graph/run.wgsl`.
const TIME_INPUT: &str = "given.time";

/// Whether any material lets light through, and has a node graph that reads the time.
pub(crate) fn has_animated_shadows(world: &World) -> bool {
    let scene = world.scene();
    let is_animated = |material: &Material| {
        let lets_light_through = material.alpha != AlphaMode::Opaque || material.transmission > 0.0;
        let reads_time = |graph: u32| scene.graphs[graph as usize].contains(TIME_INPUT);
        lets_light_through && material.finish.graph.is_some_and(reads_time)
    };
    scene.materials.iter().any(is_animated)
}
