//! Loads a model or a scene by its name.

use std::collections::HashMap;
use std::ffi::c_char;
use std::ptr::null;

use cookhouse_formats::animation::Rig;
use cookhouse_formats::pack::{Asset, AssetId, Manifest, Pack};
use cookhouse_formats::scene::{MeshUse, Node, Transform, find_node, world_transforms};

use crate::absent::{COOKHOUSE_NO_ASSET, COOKHOUSE_NO_INDEX};
use crate::components::{CookhouseBody, CookhouseCamera, CookhouseLight};
use crate::error::{Fallible, guard, required, required_text};
use crate::library::CookhouseLibrary;
use crate::material::CookhouseMaterial;
use crate::node::{
    CookhouseJoint, CookhouseMatrix, CookhouseMeshUse, CookhouseNode, CookhouseRig, CookhouseSkin,
};
use crate::result::{Arena, new_result};

/// What the library needs to pose a scene, and to find its nodes.
pub struct CookhouseSceneState {
    pub(crate) pack: Pack,
    /// Each node's transform to the scene's space, when no clip drives anything.
    pub(crate) to_world: Vec<Transform>,
}

/// A model, or a scene with everything that it places. Every index in it is in range, and its meshes
/// fit their materials and skins.
#[repr(C)]
pub struct CookhouseScene {
    /// The packs as they were mounted when it was loaded. Read the assets that it names from these.
    pub library: *const CookhouseLibrary,
    /// The nodes. A parent comes before its children.
    pub nodes: *const CookhouseNode,
    /// The length of that array.
    pub node_count: usize,
    /// The materials.
    pub materials: *const CookhouseMaterial,
    /// The length of that array.
    pub material_count: usize,
    /// The skins.
    pub skins: *const CookhouseSkin,
    /// The length of that array.
    pub skin_count: usize,
    /// The rigs.
    pub rigs: *const CookhouseRig,
    /// The length of that array.
    pub rig_count: usize,
    /// For the library's use.
    pub(crate) state: Box<CookhouseSceneState>,
}

/// Loads the model or the scene with this name. It reads no mesh's pages and no texture. Returns a
/// result, or null.
///
/// # Safety
/// `name` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_load_scene(
    library: Option<&CookhouseLibrary>,
    name: *const c_char,
) -> *const CookhouseScene {
    new_result(|arena| {
        let CookhouseLibrary(library) = required(library, "library")?;
        // SAFETY: the caller promises a string.
        let name = unsafe { required_text(name, "name") }?;
        let pack = Pack::link_named(library, name)?;
        // These check the parts and the joints, which the caller will use as unchecked indices.
        pack.meshes()?;
        pack.deformables()?;
        CookhouseScene::new(pack, arena)
    })
}

/// Returns the index of the first node with this name, or else of the one that it leads to as a path
/// such as `hall/table/Top`. Returns `COOKHOUSE_NO_INDEX` if there is none.
///
/// # Safety
/// `path` is UTF-8 that ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cookhouse_find_node(
    scene: Option<&CookhouseScene>,
    path: *const c_char,
) -> u32 {
    let index = guard(|| {
        let pack = &required(scene, "scene")?.state.pack;
        // SAFETY: the caller promises a string.
        let path = unsafe { required_text(path, "path") }?;
        find_node(&pack.manifest().scene.nodes, path)
            .ok_or_else(|| format!("{}: there is no node `{path}`", pack.path().display()).into())
    });
    index.map_or(COOKHOUSE_NO_INDEX, |index| index as u32)
}

impl CookhouseScene {
    fn new(pack: Pack, arena: &mut Arena) -> Fallible<Self> {
        let manifest = pack.manifest();
        let scene = &manifest.scene;
        let world = world_transforms(&scene.nodes).into_iter();
        let to_world: Vec<Transform> = world.map(Transform::Matrix).collect();

        let texture_id = |index: u32| Ok(id_of(&manifest.textures[index as usize]));
        let mut materials = Vec::new();
        for material in &scene.materials {
            materials.push(CookhouseMaterial::new(material, texture_id, arena)?);
        }
        let mut rigs = Vec::new();
        for rig in &scene.rigs {
            rigs.push(convert_rig(rig, manifest, arena));
        }
        let mut converter = NodeConverter::new(manifest, arena);
        let mut nodes = Vec::with_capacity(scene.nodes.len());
        for (index, node) in scene.nodes.iter().enumerate() {
            nodes.push(converter.node(index as u32, node, &to_world[index])?);
        }
        let skins = converter.skins;

        Ok(Self {
            library: arena.array([CookhouseLibrary(pack.library().clone())]),
            node_count: nodes.len(),
            nodes: arena.array(nodes),
            material_count: materials.len(),
            materials: arena.array(materials),
            skin_count: skins.len(),
            skins: arena.array(skins),
            rig_count: rigs.len(),
            rigs: arena.array(rigs),
            state: Box::new(CookhouseSceneState { pack, to_world }),
        })
    }
}

fn id_of(asset: &Asset) -> u64 {
    AssetId::of(&asset.library_name).0
}

fn convert_rig(rig: &Rig, manifest: &Manifest, arena: &mut Arena) -> CookhouseRig {
    let clip_id = |index: u32| id_of(&manifest.clips[index as usize]);
    let clips: Vec<u64> = rig.clips.clone().map(clip_id).collect();
    CookhouseRig {
        first_node: rig.nodes.start,
        node_count: rig.nodes.len() as u32,
        clip_count: clips.len(),
        clips: arena.array(clips),
    }
}

/// Converts nodes, and collects the skins that they use.
struct NodeConverter<'a> {
    manifest: &'a Manifest,
    arena: &'a mut Arena,
    skins: Vec<CookhouseSkin>,
    /// The index in `skins`, by a rig's first node and a stored skin. Rigs share the stored skins,
    /// whose joints count from the rig's first node, but the caller gets indices into the scene.
    skin_indices: HashMap<(u32, u32), u32>,
}

impl<'a> NodeConverter<'a> {
    fn new(manifest: &'a Manifest, arena: &'a mut Arena) -> Self {
        Self {
            manifest,
            arena,
            skins: Vec::new(),
            skin_indices: HashMap::new(),
        }
    }

    fn node(&mut self, index: u32, node: &Node, to_world: &Transform) -> Fallible<CookhouseNode> {
        let manifest = self.manifest;
        let rigs = &manifest.scene.rigs;
        let rig = Rig::containing(rigs, index);
        let rig_index = rig.and_then(|rig| rigs.element_offset(rig));
        let first_node = rig.map_or(0, |rig| rig.nodes.start);
        let mesh = node.mesh.as_ref().map(|mesh| self.mesh(mesh, first_node));
        let light = node.light.map(CookhouseLight::new).transpose()?;
        let body = node.body.map(|body| {
            let shape = id_of(&manifest.shapes[body.shape as usize]);
            CookhouseBody::new(body, shape)
        });
        Ok(CookhouseNode {
            name: self.arena.text(&node.name),
            parent: node.parent.unwrap_or(COOKHOUSE_NO_INDEX),
            rig: rig_index.map_or(COOKHOUSE_NO_INDEX, |rig| rig as u32),
            local: CookhouseMatrix::new(node.transform.affine().to_cols_array_2d()),
            world: CookhouseMatrix::new(to_world.affine().to_cols_array_2d()),
            mesh: self.arena.optional(mesh),
            light: self.arena.optional(light),
            camera: self.arena.optional(node.camera.map(CookhouseCamera::new)),
            body: self.arena.optional(body),
        })
    }

    /// `first_node` is that of the rig that the mesh is in.
    fn mesh(&mut self, mesh: &MeshUse, first_node: u32) -> CookhouseMeshUse {
        let mut converted = CookhouseMeshUse {
            mesh: id_of(&self.manifest.meshes[mesh.mesh as usize]),
            materials: self.arena.array(mesh.materials.as_slice()),
            material_count: mesh.materials.len(),
            tint: mesh.tint,
            deformable: COOKHOUSE_NO_ASSET,
            skin: COOKHOUSE_NO_INDEX,
            morph_weights: null(),
            morph_weight_count: 0,
            lod_distances: [0.0, f32::INFINITY],
            lod_center: [0.0; 3],
        };
        if let Some(lod) = mesh.lod {
            converted.lod_distances = [lod.near, lod.far];
            converted.lod_center = lod.center.into();
        }
        if let Some(deform) = &mesh.deform {
            converted.deformable = id_of(&self.manifest.deformables[deform.mesh as usize]);
            converted.morph_weights = self.arena.array(deform.weights.as_slice());
            converted.morph_weight_count = deform.weights.len();
            if let Some(skin) = deform.skin {
                converted.skin = self.skin(skin, first_node);
            }
        }
        converted
    }

    fn skin(&mut self, stored_skin: u32, first_node: u32) -> u32 {
        let known = self.skin_indices.entry((first_node, stored_skin));
        *known.or_insert_with(|| {
            let mut joints = Vec::new();
            for (node, inverse_bind) in &self.manifest.scene.skins[stored_skin as usize].joints {
                joints.push(CookhouseJoint {
                    node: first_node + node,
                    inverse_bind: CookhouseMatrix::new(inverse_bind.to_cols_array_2d()),
                });
            }
            self.skins.push(CookhouseSkin {
                joint_count: joints.len(),
                joints: self.arena.array(joints),
            });
            self.skins.len() as u32 - 1
        })
    }
}
