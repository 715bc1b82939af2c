//! Samples a clip on one of a scene's rigs.

use cookhouse_formats::animation::Pose;
use cookhouse_formats::scene::Node;

use crate::clip::CookhouseClip;
use crate::error::required;
use crate::node::CookhouseMatrix;
use crate::result::{Arena, new_result};
use crate::scene::{CookhouseScene, CookhouseSceneState};

/// One node at one moment of a clip.
#[repr(C)]
pub struct CookhousePosedNode {
    /// The transform from the node's space to its parent's.
    pub local: CookhouseMatrix,
    /// The transform from the node's space to the scene's.
    pub world: CookhouseMatrix,
    /// The weight of each morph of the node's mesh.
    pub morph_weights: *const f32,
    /// The length of that array.
    pub morph_weight_count: usize,
}

/// A rig at one moment of a clip.
#[repr(C)]
pub struct CookhousePose {
    /// The index in the scene of the first of `nodes`.
    pub first_node: u32,
    /// The rig's nodes.
    pub nodes: *const CookhousePosedNode,
    /// The length of that array.
    pub node_count: usize,
}

/// Poses one of a scene's rigs at `seconds` on a clip's timeline. The clip does not loop: before its
/// first key and after its last, it holds them. The scene does not change. Returns a result, or null.
#[unsafe(no_mangle)]
pub extern "C" fn cookhouse_sample_pose(
    scene: Option<&CookhouseScene>,
    rig: u32,
    clip: Option<&CookhouseClip>,
    seconds: f64,
) -> *const CookhousePose {
    new_result(|arena| {
        let state = &required(scene, "scene")?.state;
        let clip = &required(clip, "clip")?.state.0;
        if !seconds.is_finite() {
            return Err("the time is not finite".into());
        }
        let scene = &state.pack.manifest().scene;
        let Some(rig) = scene.rigs.get(rig as usize) else {
            let path = state.pack.path().display();
            return Err(format!("{path}: the scene has no rig {rig}").into());
        };
        let mut nodes = scene.nodes[rig.nodes.start as usize..rig.nodes.end as usize].to_vec();
        nodes.pose(clip, seconds);
        Ok(convert_pose(state, rig.nodes.start, &nodes, arena))
    })
}

fn convert_pose(
    state: &CookhouseSceneState,
    first_node: u32,
    nodes: &[Node],
    arena: &mut Arena,
) -> CookhousePose {
    let mut to_world = Vec::with_capacity(nodes.len());
    let mut posed = Vec::with_capacity(nodes.len());
    for node in nodes {
        let parent_to_world = match node.parent {
            Some(parent) if parent >= first_node => to_world[(parent - first_node) as usize],
            Some(parent) => state.to_world[parent as usize].affine(),
            None => Default::default(),
        };
        let local = node.transform.affine();
        let world = parent_to_world * local;
        to_world.push(world);
        let deform = node.mesh.as_ref().and_then(|mesh| mesh.deform.as_ref());
        let weights = deform.map_or(&[][..], |deform| &deform.weights);
        posed.push(CookhousePosedNode {
            local: CookhouseMatrix::new(local.to_cols_array_2d()),
            world: CookhouseMatrix::new(world.to_cols_array_2d()),
            morph_weights: arena.array(weights),
            morph_weight_count: weights.len(),
        });
    }
    CookhousePose {
        first_node,
        node_count: posed.len(),
        nodes: arena.array(posed),
    }
}
