//! The nodes, skins and rigs of a loaded scene, as C sees them.

use std::ffi::c_char;

use crate::components::{CookhouseBody, CookhouseCamera, CookhouseLight};

/// An affine transform as a 4 by 4 matrix.
#[repr(C)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CookhouseMatrix {
    /// The columns, of which the last is the translation. Vectors are multiplied on the right.
    pub columns: [[f64; 4]; 4],
}

impl CookhouseMatrix {
    /// Adds the last row to an affine transform's columns.
    pub(crate) fn new(affine: [[f64; 3]; 4]) -> Self {
        let mut columns = affine.map(|[x, y, z]| [x, y, z, 0.0]);
        columns[3][3] = 1.0;
        Self { columns }
    }
}

/// A place in a scene.
#[repr(C)]
pub struct CookhouseNode {
    /// The name, which need not be unique and may be empty.
    pub name: *const c_char,
    /// The index of an earlier node, or `COOKHOUSE_NO_INDEX`.
    pub parent: u32,
    /// The index of the rig that the node belongs to, or `COOKHOUSE_NO_INDEX`.
    pub rig: u32,
    /// The transform from the node's space to its parent's.
    pub local: CookhouseMatrix,
    /// The transform from the node's space to the scene's.
    pub world: CookhouseMatrix,
    /// The mesh that is drawn here, or null.
    pub mesh: *const CookhouseMeshUse,
    /// The light, or null.
    pub light: *const CookhouseLight,
    /// The camera, or null.
    pub camera: *const CookhouseCamera,
    /// The rigid body, or null.
    pub body: *const CookhouseBody,
}

/// A mesh, and the materials that it has at one node.
#[repr(C)]
pub struct CookhouseMeshUse {
    /// The id for `cookhouse_open_mesh`. For a mesh that deforms, this is its default pose.
    pub mesh: u64,
    /// For each of the mesh's parts, an index into the scene's materials.
    pub materials: *const u32,
    /// The length of that array.
    pub material_count: usize,
    /// Multiplies the base colour, and is linear.
    pub tint: [f32; 3],
    /// The id for `cookhouse_read_deformable`, or `COOKHOUSE_NO_ASSET` if the mesh is rigid.
    pub deformable: u64,
    /// The index of the skin, or `COOKHOUSE_NO_INDEX`. With a skin, the joints alone place the
    /// deformable mesh, and not its node.
    pub skin: u32,
    /// The weight of each morph when no clip drives it.
    pub morph_weights: *const f32,
    /// The length of that array.
    pub morph_weight_count: usize,
    /// The mesh is drawn while the eye's distance from `lod_center` lies between these, in metres.
    /// They are 0 and infinity, unless it is one of several authored levels of detail.
    pub lod_distances: [f32; 2],
    /// The point in the mesh's space that the distance is measured from.
    pub lod_center: [f32; 3],
}

/// One joint of a skin. Its skinning matrix is its node's world transform times `inverse_bind`.
#[repr(C)]
pub struct CookhouseJoint {
    /// The index of its node in the scene.
    pub node: u32,
    /// The transform from the deformable mesh's space to the joint's.
    pub inverse_bind: CookhouseMatrix,
}

/// The joints that deform a mesh.
#[repr(C)]
pub struct CookhouseSkin {
    /// The joints, which the mesh's influences index.
    pub joints: *const CookhouseJoint,
    /// The length of that array.
    pub joint_count: usize,
}

/// One placement of a model that has skins or clips.
#[repr(C)]
pub struct CookhouseRig {
    /// The index of its first node. The others follow it.
    pub first_node: u32,
    /// The number of its nodes.
    pub node_count: u32,
    /// The ids of its clips, for `cookhouse_read_clip`.
    pub clips: *const u64,
    /// The length of that array.
    pub clip_count: usize,
}
