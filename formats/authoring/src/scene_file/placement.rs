//! The files that a scene places at its nodes.

use std::sync::Arc;

use cookhouse_formats::animation::Character;
use cookhouse_formats::pack::Override;
use cookhouse_formats::scene::{Body, Cloth, Finish, Marks, Overlay};

use crate::reference::Reference;

/// Whether a path is that of a scene file.
pub fn is_scene_file(path: &str) -> bool {
    path.to_ascii_lowercase().ends_with(".scene.toml")
}

/// A file at a node: a `[[model]]`, one of its coarser LODs, or an `[[occluder]]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The index of the scene file's node that becomes the parent of the model's root nodes.
    pub node: u32,
    /// The model file or the scene file.
    pub source: Reference,
    /// Multiplies the base colour of everything in the model.
    pub tint: [f32; 3],
    /// The placement's rigid body. The cook fills in the shape.
    pub body: Option<Body>,
    /// Valid keys and values for [`cookhouse_settings::CookSettings`], for this placement alone.
    pub cook_settings: Vec<(String, String)>,
    /// If the model is one of several LODs, the range of distances from the node in which it is
    /// drawn.
    pub lod_distances: Option<[f32; 2]>,
    /// Whether the meshes are occluders, which are not drawn and only hide what is behind them.
    pub occludes: bool,
    /// The shadow, outline and wind options of each of its meshes.
    pub marks: Marks,
    /// If the model is a terrain prop, the index in the terrain's `scatters` of the rule that
    /// places it. `node` then does not position it.
    pub scatter: Option<usize>,
    /// The overlays that are painted over each of the model's materials.
    pub overlays: Arc<[Overlay<Reference>]>,
    /// Material overrides. Each applies to the materials of its name, or to all others if it has
    /// none.
    pub finishes: Arc<[(Option<String>, Finish<Reference>)]>,
    /// The names of its nodes whose meshes are not drawn.
    pub hidden: Arc<[String]>,
    /// Cloth options. Each applies to the node of its name, or to the whole model if it has none. A
    /// pin's direction is in the model's space.
    pub cloth: Arc<[(Option<String>, Cloth)]>,
    /// The model's animator, route and cues. The character's `node` stays 0 until a pack's scene is
    /// linked.
    pub character: Option<Arc<Character>>,
    /// Changes to the nodes of what is placed.
    pub overrides: Arc<[Override]>,
}

impl Placement {
    /// Places `source` at node 0, with every option at its default.
    pub(super) fn new(source: Reference) -> Self {
        Self {
            node: 0,
            source,
            tint: [1.0; 3],
            body: None,
            cook_settings: Vec::new(),
            lod_distances: None,
            occludes: false,
            marks: Marks::default(),
            scatter: None,
            overlays: Arc::default(),
            finishes: Arc::default(),
            hidden: Arc::default(),
            cloth: Arc::default(),
            character: None,
            overrides: Arc::default(),
        }
    }
}

/// An IES file that shapes a light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct IesReference {
    /// The light's index in the scene file's nodes.
    pub node: u32,
    /// The file.
    pub source: Reference,
    /// Whether the light takes its intensity from the IES file, because the scene file gives none.
    pub uses_file_intensity: bool,
}
