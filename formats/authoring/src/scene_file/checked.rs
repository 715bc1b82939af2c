//! What a scene file holds once it has been checked.

use cookhouse_formats::scene::{Boxes, Node};

use super::animators::AnimatorEntry;
use super::game::GameEntry;
use super::ocean::OceanEntry;
use super::placement::{IesReference, Placement};
use super::terrain::TerrainEntry;
use crate::graph::Graph;
use crate::reference::Reference;

/// A checked scene file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneFile {
    /// A node for each entry, parents first.
    pub nodes: Vec<Node>,
    /// The models to place under those nodes.
    pub models: Vec<Placement>,
    /// The animators that their characters index.
    pub animators: Vec<AnimatorEntry>,
    /// The distant light, if the file declares any.
    pub environment: Option<EnvironmentEntry>,
    /// The lights' IES files.
    pub profiles: Vec<IesReference>,
    /// Probe volumes, reflection probes and decals.
    pub boxes: Boxes<Reference>,
    /// The graphs that the finishes index.
    pub graphs: Vec<Graph<Reference>>,
    /// The ground.
    pub terrain: Option<TerrainEntry>,
    /// The sea.
    pub ocean: Option<OceanEntry>,
    /// The scene's game data, if it has any.
    pub game: Option<GameEntry>,
    /// A `.cube` file.
    pub grade: Option<Reference>,
    /// Valid keys and values for [`cookhouse_settings::CookSettings`].
    pub cook_settings: Vec<(String, String)>,
    /// Valid keys and values for [`cookhouse_settings::PlayerSettings`].
    pub player_settings: Vec<(String, String)>,
}

/// The `[environment]` table.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct EnvironmentEntry {
    /// An equirectangular image; without one the radiance is uniform.
    pub map: Option<Reference>,
    /// Multiplies the map, or is the uniform radiance in nits.
    pub scale: [f32; 3],
}
