//! Scene files: the TOML that people write, checked and turned into nodes.
//!
//! `docs/scenes.md` is the reference.

mod animators;
mod boxes;
mod build;
mod effects;
mod finishes;
mod game;
mod graphs;
mod lights;
mod link;
mod models;
mod ocean;
mod schema;
mod terrain;

pub use animators::{AnimatorEntry, BorrowedClips};
pub use game::GameEntry;
pub use ocean::OceanEntry;
pub(crate) use schema::File;
pub use terrain::{HeightSource, LayerImages, TerrainEntry};

use std::sync::Arc;

use cookhouse_formats::animation::Character;
use cookhouse_formats::scene::{Body, Boxes, Cloth, Finish, Marks, Node, Overlay};
use cookhouse_settings::toml_file::{self, Lines, TextError};

use crate::graph::Graph;
use crate::spanned::Spanned;

/// The newest scene file version that this release reads. A file without `version` is version 1.
pub const VERSION: u32 = 1;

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
    pub profiles: Vec<ProfileUse>,
    /// Probe volumes, reflection probes and decals.
    pub boxes: Boxes<Reference>,
    /// The graphs that the finishes index.
    pub graphs: Vec<Graph<Reference>>,
    /// The ground.
    pub terrain: Option<TerrainEntry>,
    /// The sea.
    pub ocean: Option<OceanEntry>,
    /// What it says to the game layer.
    pub game: Option<GameEntry>,
    /// A `.cube` file.
    pub grade: Option<Reference>,
    /// Valid keys and values for [`cookhouse_settings::CookSettings`].
    pub cook_settings: Vec<(String, String)>,
    /// Valid keys and values for [`cookhouse_settings::PlayerSettings`].
    pub player_settings: Vec<(String, String)>,
}

/// A file that a scene or a project names.
#[derive(Clone, Debug, PartialEq)]
pub struct Reference {
    /// Relative to the file that names it, or absolute.
    pub path: String,
    /// The line that names it, from 1.
    pub line: usize,
}

impl Reference {
    pub(crate) fn of(path: &Spanned<String>, lines: &Lines) -> Self {
        Self {
            path: path.get_ref().clone(),
            line: lines.line(&path.span()),
        }
    }
}

/// A model file at a node: a `[[model]]`, one of its copies or coarser levels, or an `[[occluder]]`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Placement {
    /// The index in [`SceneFile::nodes`] that the model's own nodes hang under.
    pub node: u32,
    /// The model file.
    pub source: Reference,
    /// Multiplies the base colour of everything in the model.
    pub tint: [f32; 3],
    /// Its rigid body. The cooker fills in the shape.
    pub body: Option<Body>,
    /// Valid keys and values for [`cookhouse_settings::CookSettings`], for this placement alone.
    pub cook_settings: Vec<(String, String)>,
    /// If it is one of several levels of detail: the distances from the node between which it is drawn.
    pub distances: Option<[f32; 2]>,
    /// Its meshes are not drawn, and only hide what is behind them.
    pub occludes: bool,
    /// For each of its meshes.
    pub marks: Marks,
    /// If it is a prop: the terrain's scatter that places it, in place of its node.
    pub scatter: Option<usize>,
    /// Painted over each of its materials.
    pub overlays: Arc<[Overlay<Reference>]>,
    /// Each for the materials of one name, or for the rest.
    pub finishes: Arc<[(Option<String>, Finish<Reference>)]>,
    /// The names of its nodes whose meshes are not drawn.
    pub hidden: Arc<[String]>,
    /// Its cloth: each with the name of a node, or for all of it. A pin's direction is in the model's space.
    pub cloth: Arc<[(Option<String>, Cloth)]>,
    /// What moves it. The cooker fills in the node, and adds `lead` to the phase.
    pub character: Option<Arc<Character>>,
    /// Differs among scattered copies, from 0 to 1.
    pub lead: f64,
}

/// An IES file that shapes a light.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ProfileUse {
    /// The light's index in [`SceneFile::nodes`].
    pub node: u32,
    /// The file.
    pub source: Reference,
    /// The light has no intensity of its own, and takes the file's.
    pub lends_intensity: bool,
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

impl SceneFile {
    /// Parses and checks a scene file's text.
    pub fn parse(text: &str) -> Result<Self, TextError> {
        let lines = Lines::of(text);
        build::build(toml_file::parse(text, &lines, "scene", VERSION)?, &lines)
    }
}
