//! The source model, which every importer produces. It is in metres, with +Y up.

use std::sync::Arc;

use cookhouse_formats::animation::{Clip, Deformation, Parameter, Skin};
use cookhouse_formats::pack::Guess;
use cookhouse_formats::scene::{Material, Node};
use serde::{Deserialize, Serialize};

/// One imported file.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// The default scene's nodes, parents first. The indices that they hold refer to this model's
    /// lists.
    pub nodes: Vec<Node>,
    /// The meshes that the nodes and the colliders use. Each has at least one triangle.
    pub meshes: Vec<Mesh>,
    /// The skinned and morphed meshes in their bind pose. `meshes` has a copy of each in its
    /// default pose, which is deformed by the joints' transforms and the morph weights that the
    /// file gives when no clip plays.
    pub deformables: Vec<(Mesh, Deformation)>,
    /// The skins that the nodes use. A skinned mesh is at a root without a transform.
    pub skins: Vec<Skin>,
    /// The clips that move something, with their names.
    pub clips: Vec<(String, Clip)>,
    /// The values of materials, lights and cameras that the clips animate, sorted by their targets.
    pub parameters: Vec<Parameter>,
    /// The authored collision meshes, which are not drawn.
    pub colliders: Vec<Collider>,
    /// The materials that the nodes use. Their textures index `images`.
    pub materials: Vec<Material>,
    /// The images that the materials use, still encoded.
    pub images: Vec<Image>,
    /// The importer's guesses that a setting can override.
    pub guesses: Vec<Guess>,
    /// Reports of data that was dropped or repaired. They are cached, so they contain no local paths.
    pub warnings: Vec<String>,
}

/// Indexed triangles, wound anticlockwise.
///
/// Each attribute is empty or has one entry per position, and every value is finite. Vertices need
/// not be welded.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// The name in the file.
    pub name: String,
    /// Positions in the space of the nodes that use the mesh.
    pub positions: Vec<[f32; 3]>,
    /// Normals of any length. A zero normal means that the normal is missing, and the cook
    /// generates it.
    pub normals: Vec<[f32; 3]>,
    /// Tangents with glTF's bitangent sign in `w`. A zero direction means that the tangent is
    /// missing.
    pub tangents: Vec<[f32; 4]>,
    /// Two sets of texture coordinates, with the origin at the image's top left.
    pub uvs: [Vec<[f32; 2]>; 2],
    /// Linear colours and opacity.
    pub colors: Vec<[f32; 4]>,
    /// Three vertices for each triangle, part after part.
    pub indices: Vec<u32>,
    /// The number of triangles in each part. A part has one material, and at least one triangle.
    pub parts: Vec<u32>,
}

/// A mesh whose node's name marks it as part of the model's collision shape.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Collider {
    /// The shape that is fitted to the mesh.
    pub kind: ColliderKind,
    /// The node that places it.
    pub node: u32,
    /// Index into the meshes.
    pub mesh: u32,
}

/// The shape of an authored collider. Unreal's node name prefixes select it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ColliderKind {
    /// `UCX_`: its convex hull.
    Convex,
    /// `UBX_`: a box.
    Box,
    /// `USP_`: a sphere.
    Sphere,
    /// `UCP_`: a capsule.
    Capsule,
}

impl ColliderKind {
    /// The kind that a node's name asks for, in any letter case and behind any `namespace:`.
    pub(crate) fn from_node_name(name: &str) -> Option<Self> {
        let unqualified = name.rsplit(':').next()?;
        let prefix = unqualified.get(..4)?.to_ascii_uppercase();
        match prefix.as_str() {
            "UCX_" => Some(Self::Convex),
            "UBX_" => Some(Self::Box),
            "USP_" => Some(Self::Sphere),
            "UCP_" => Some(Self::Capsule),
            _ => None,
        }
    }
}

/// An image that a material references.
#[derive(Clone, Debug, PartialEq)]
pub struct Image {
    /// A short name for reports, such as the file's name without its folder.
    pub name: String,
    /// Where its bytes are.
    pub source: ImageSource,
}

/// Where an image's encoded bytes are.
#[derive(Clone, Debug, PartialEq)]
pub enum ImageSource {
    /// In another file. This is the path as the model gives it, unescaped, and relative to the
    /// model's folder unless absolute. The cook finds the file.
    File(String),
    /// Inside the model.
    Embedded(Arc<[u8]>),
}

/// Reads the files that a model references, such as buffers and material libraries.
///
/// Importers never open a file themselves, so the cook sees every input that affects a result.
pub trait Files {
    /// The bytes of `reference`, a path as in [`ImageSource::File`], or `None` if there is no such file.
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>>;

    /// Whether an image exists at `reference`. This is used to detect the other tiles of a UDIM set.
    fn has_tile(&mut self, reference: &str) -> bool {
        self.read(reference).is_ok_and(|file| file.is_some())
    }
}
