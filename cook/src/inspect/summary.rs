//! The summaries that `cook inspect` reports. The field names are the keys of its `--json` output.

use std::collections::{BTreeMap, BTreeSet};

use cookhouse_formats::pack::Guess;
use serde::Serialize;

/// A summary of a pack's contents.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct PackSummary {
    /// Whether the scene could be linked, which expands everything that it places. That fails if a
    /// pack in `bases` is absent, and the scene's counts are then all 0.
    pub linked: bool,
    /// Nodes in the scene.
    pub nodes: usize,
    /// Nodes that draw a mesh.
    pub instances: usize,
    /// Materials in the scene.
    pub materials: usize,
    /// Nodes that are lights.
    pub lights: usize,
    /// The names of the nodes that are cameras.
    pub cameras: Vec<String>,
    /// Nodes that are rigid bodies.
    pub bodies: usize,
    /// The number of joints in each skin.
    pub skins: Vec<usize>,
    /// For each skeleton, the name of the bone that has each role.
    pub roles: Vec<BTreeMap<String, String>>,
    /// The names of the material variants.
    pub variants: BTreeSet<String>,
    /// Each clip.
    pub clips: Vec<ClipSummary>,
    /// Each mesh.
    pub meshes: Vec<MeshSummary>,
    /// Each texture.
    pub textures: Vec<TextureSummary>,
    /// Each collision shape.
    pub shapes: Vec<ShapeSummary>,
    /// Each of the terrain's tables. A terrain that is generated at run time has no tables.
    pub terrain: Vec<TerrainSummary>,
    /// Each sound.
    pub sounds: Vec<SoundSummary>,
    /// Each font.
    pub fonts: Vec<FontSummary>,
    /// The settings that the cook guessed where a source was ambiguous.
    pub guesses: Vec<Guess>,
    /// The assets in this pack file, sorted by name. Those of its bases and of further mounted
    /// packs are not listed.
    pub assets: Vec<AssetSummary>,
    /// The packs that must be mounted before this one.
    pub bases: Vec<BaseSummary>,
    /// The names of the assets that were asked for when the pack was cooked.
    pub inputs: Vec<String>,
    /// Why the summary is incomplete, if it is.
    pub warnings: Vec<String>,
}

/// One of the assets that a pack file lists.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct AssetSummary {
    /// The name, such as `art/crate.glb#Lid`.
    pub name: String,
    /// The id, as 16 hexadecimal digits.
    pub id: String,
    /// The kind of asset, such as `mesh`.
    pub kind: &'static str,
    /// The artefact's size. Assets with equal content each report the full size, although the bytes
    /// are stored once.
    pub bytes: u64,
    /// The names of the assets that it refers to directly, each once.
    pub uses: Vec<String>,
}

/// A pack that another builds on.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct BaseSummary {
    /// The base's file name.
    pub name: String,
    /// The names of the base's assets that the other pack refers to.
    pub assets: Vec<String>,
}

/// One sound.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SoundSummary {
    /// The name that the scene file gives it.
    pub name: String,
    /// The name of its asset. Of several assets with equal content, this is the first.
    pub asset: String,
    /// The duration.
    pub seconds: f64,
    /// The sample rate in hertz.
    pub rate: u32,
    /// The number of channels, 1 or 2.
    pub channels: u8,
    /// The artefact's size.
    pub bytes: u64,
}

/// One font.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FontSummary {
    /// The name that the scene file gives it.
    pub name: String,
    /// The name of its asset. Of several assets with equal content, this is the first.
    pub asset: String,
    /// The number of glyphs, including the one drawn for missing characters.
    pub glyphs: usize,
    /// The artefact's size.
    pub bytes: u64,
}

/// One of the terrain's tables.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TerrainSummary {
    /// The table's name, such as `tiles`.
    pub name: String,
    /// The name of its asset. Of several assets with equal content, this is the first.
    pub asset: String,
    /// The terrain's columns and rows.
    pub samples: [u32; 2],
    /// The minimum and maximum height.
    pub heights: [f32; 2],
    /// The number of tiles, regions or fields in the table.
    pub chunks: usize,
    /// The size in the pack.
    pub bytes: u64,
}

/// One cooked mesh.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct MeshSummary {
    /// The name that it has in its source file.
    pub name: String,
    /// The name of its asset. Of several assets with equal content, this is the first.
    pub asset: String,
    /// The number of triangles at full detail.
    pub triangles: u64,
    /// The number of clusters in all levels of detail.
    pub clusters: u64,
    /// The number of streaming pages, one for each cluster group.
    pub pages: usize,
    /// The number of levels of detail.
    pub levels: u32,
    /// The number of triangles at the coarsest level, which is always resident.
    pub root_triangles: u64,
    /// The size in the pack, with all levels.
    pub bytes: u64,
}

/// One cooked texture.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TextureSummary {
    /// The name that it has in its source file.
    pub name: String,
    /// The name of its asset. Of several assets with equal content, this is the first.
    pub asset: String,
    /// The texture format, such as `bc7_srgb`.
    pub format: &'static str,
    /// The width of the largest mip.
    pub width: u32,
    /// The height of the largest mip.
    pub height: u32,
    /// The number of mips.
    pub mips: usize,
    /// The size in the pack, with all mips.
    pub bytes: u64,
}

/// One cooked collision shape.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ShapeSummary {
    /// The kind of shape, such as `convex`.
    pub kind: &'static str,
    /// The model's file, without its extension.
    pub name: String,
    /// The name of its asset. Of several assets with equal content, this is the first.
    pub asset: String,
    /// The number of convex hulls that make up the shape, which the manual calls its pieces. It is
    /// 0 for a mesh shape.
    pub pieces: u32,
    /// The number of triangles in a mesh shape, which is 0 for other kinds.
    pub triangles: u32,
    /// The size in the pack.
    pub bytes: u64,
}

/// One cooked clip.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ClipSummary {
    /// The name that it has in its source file.
    pub name: String,
    /// The name of its asset. Of several assets with equal content, this is the first.
    pub asset: String,
    /// When the clip starts, in seconds on the source's timeline.
    pub start: f32,
    /// When the clip ends, on the same timeline.
    pub end: f32,
    /// The number of animated properties.
    pub tracks: usize,
    /// The largest distance, in metres, by which compression moves a skinned vertex.
    pub error: f32,
    /// The speed, in metres a second, that its planted feet or its root imply.
    pub speed: f32,
    /// The metres that its root travels.
    pub travel: f32,
    /// For the left and the right foot, the intervals in which it is planted, as fractions of the
    /// clip's cycle. The last may end past 1, in the next cycle.
    pub contacts: [Vec<[f32; 2]>; 2],
    /// The size in the pack.
    pub bytes: u64,
}
