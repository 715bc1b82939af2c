//! The contents of a scene file after validation.

use std::collections::BTreeMap;

use cookhouse_formats::pack::ModelCopy;
use cookhouse_formats::scene::{Boxes, Node};

use super::animators::AnimatorEntry;
use super::game::GameEntry;
use super::ocean::OceanEntry;
use super::placement::{IesReference, Placement};
use super::terrain::TerrainEntry;
use crate::reference::Reference;
use cookhouse_formats::graph::Graph;

/// A checked scene file.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SceneFile {
    /// A node for each entry, parents first.
    pub nodes: Vec<Node>,
    /// The models and scenes to place under `nodes`, in the order of their nodes.
    pub models: Vec<Placement>,
    /// The copies of each model that has a `scatter` (random copies) or `spares` (a pool for
    /// scripts to spawn from), by the index of its node.
    pub copies: BTreeMap<u32, Vec<ModelCopy>>,
    /// The nodes that are attached inside a placed model or scene. With `parent = "house/Door"`,
    /// the node's parent in `nodes` is `house`, and this lists the node with the path `Door`.
    pub attachments: Vec<(u32, String)>,
    /// The nodes that have `prefab = true` and no `spares`.
    pub spawnable: Vec<u32>,
    /// The animators that the models' characters index.
    pub animators: Vec<AnimatorEntry>,
    /// The distant light, if the file declares any.
    pub environment: Option<EnvironmentEntry>,
    /// The lights' IES files.
    pub profiles: Vec<IesReference>,
    /// Probe volumes, reflection probes and decals.
    pub boxes: Boxes<Reference>,
    /// The material graphs that the models' material overrides index, each with its name.
    pub graphs: Vec<(String, Graph<Reference>)>,
    /// The terrain, if the file declares one.
    pub terrain: Option<TerrainEntry>,
    /// The ocean, if the file declares one.
    pub ocean: Option<OceanEntry>,
    /// The scene's game data, if it has any.
    pub game: Option<GameEntry>,
    /// The colour grading lookup table, which is a `.cube` file.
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
    /// An equirectangular image. If absent, the radiance is uniform.
    pub map: Option<Reference>,
    /// Multiplies the map, or is the uniform radiance in nits.
    pub scale: [f32; 3],
}
