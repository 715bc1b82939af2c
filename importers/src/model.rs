//! The source model: what every importer produces, in metres with +Y up.

use std::sync::Arc;

use cookhouse_formats::scene::{Material, Node};

/// One imported file.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The default scene's nodes, parents first. Their indices count within this model.
    pub nodes: Vec<Node>,
    /// The meshes that the nodes use. Each has at least one triangle.
    pub meshes: Vec<Mesh>,
    /// The materials that the nodes use. Their textures index `images`.
    pub materials: Vec<Material>,
    /// The images that the materials use, still encoded.
    pub images: Vec<Image>,
    /// What was left out or guessed. The text holds no path of this machine, as it is cached.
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
    /// Normals of any length. A zero normal is missing, and the cooker generates it.
    pub normals: Vec<[f32; 3]>,
    /// Tangents with glTF's bitangent sign in `w`. A zero direction is missing.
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

/// An image that a material names.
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
    /// model's folder unless absolute. [`crate::locate`] finds the file.
    File(String),
    /// Inside the model.
    Embedded(Arc<[u8]>),
}

/// Reads the files that a model names, such as buffers and material libraries.
///
/// Importers never open a file themselves, so the cooker sees everything that shaped a result.
pub trait Files {
    /// The bytes of `reference`, a path as in [`ImageSource::File`], or `None` if there is no such file.
    fn read(&mut self, reference: &str) -> std::io::Result<Option<Vec<u8>>>;
}
