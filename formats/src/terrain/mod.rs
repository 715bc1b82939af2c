//! Terrain: its description in a scene, its tiles, and the surface that drawing, collision and
//! scattering share.
//!
//! A layer is one of the ground's materials. A scatter is a rule that places many props, such as
//! trees or rocks. A table is a [`TerrainChunkTable`], and its index counts within the manifest's
//! `terrain`.

mod erosion;
mod generator;
mod grid;
mod layers;
mod roads;
mod scatter;
mod surface;
mod table;
mod tile;

pub use erosion::Erosion;
pub use generator::{HeightGenerator, Landform};
pub use grid::{Grid, LEVELS, PATCH_CELLS, TILE_CELLS, TileId, points_in_rect};
pub use layers::{Layer, Rule, Strata, TerrainPoint, layer_weights};
pub use roads::{Road, Roads};
pub use scatter::{Prop, Scatter};
pub use surface::{CollisionTile, Sample, TerrainSurface};
pub use table::TerrainChunkTable;
pub use tile::{Patch, Tile, TileSource};

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::check::ensure_within;

/// The maximum number of layers. Each costs a byte for every sample.
pub const MAX_LAYERS: usize = 127;

/// Where the heights come from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Heights {
    /// A [`TerrainChunkTable`] of [`Tile`]s, by its index in the manifest's `terrain`.
    Stored(u32),
    /// A generator, evaluated while playing.
    Generated(Grid, HeightGenerator),
}

/// A scene's terrain. It lies in the world's own space, centred on the origin.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terrain {
    /// The node that represents the terrain, for example in a ray's hit.
    pub node: u32,
    /// The source of the terrain's heights.
    pub heights: Heights,
    /// Whether bodies and rays collide with the terrain.
    pub collides: bool,
    /// The index of a table of Jolt heightfields. If absent, they are built at run time.
    pub heightfields: Option<u32>,
    /// The index of a table of erosion's results: height, flow, deposit and wear.
    pub fields: Option<u32>,
    /// The ground's materials, of which there is at least one.
    pub layers: Vec<Layer>,
    /// The roads. Later ones lie over earlier ones.
    pub roads: Vec<Road>,
    /// The props that are scattered over the terrain.
    pub scatters: Vec<Scatter>,
}

impl Terrain {
    /// Every mesh that it scatters.
    pub fn props(&self) -> impl Iterator<Item = &crate::scene::MeshUse> {
        self.scatters
            .iter()
            .flat_map(|scatter| scatter.models.iter().flatten().map(|(mesh, _)| mesh))
    }

    /// Returns every field that holds the index of a table, so that the caller can renumber them.
    pub(crate) fn tables_mut(&mut self) -> Vec<&mut u32> {
        let mut tables = Vec::new();
        tables.extend(&mut self.fields);
        if let Heights::Stored(tiles) = &mut self.heights {
            tables.push(tiles);
        }
        tables.extend(&mut self.heightfields);
        for scatter in &mut self.scatters {
            tables.extend(&mut scatter.regions);
        }
        tables
    }

    /// Returns every field that holds the index of a texture, so that the caller can renumber them.
    pub(crate) fn textures_mut(&mut self) -> impl Iterator<Item = &mut u32> {
        let layers = self.layers.iter_mut();
        layers
            .flat_map(|layer| [&mut layer.map, &mut layer.normal])
            .flatten()
    }

    /// Fails if too many props would be resident on `grid`. `meshes` returns the mean number of
    /// meshes per model for a scatter's index.
    pub fn check_props(
        &self,
        grid: &Grid,
        meshes: impl Fn(usize) -> f64,
    ) -> Result<(), &'static str> {
        let mut resident = 0.0;
        for (index, scatter) in self.scatters.iter().enumerate() {
            let regions = f64::from(scatter.resident_regions(grid)).powi(2);
            resident += regions * f64::from(Scatter::PLACES) * meshes(index).max(1.0);
        }
        ensure_within(
            resident,
            0.0..=1e6,
            "the scatters keep more than 1,000,000 meshes in place at once; lower a `distance`, raise a `spacing`, or join a model's meshes",
        )
    }

    /// Validates the generator, the layers, the roads and the scatters.
    pub fn check(&self) -> Result<(), &'static str> {
        if !(1..=MAX_LAYERS).contains(&self.layers.len()) {
            return Err("a terrain has from 1 to 127 layers");
        }
        if let Heights::Generated(grid, generator) = self.heights {
            grid.check()?;
            generator.check()?;
        }
        let layer_indices = self
            .scatters
            .iter()
            .flat_map(|scatter| &scatter.layers)
            .chain(self.roads.iter().map(|road| &road.layer));
        if layer_indices
            .max()
            .is_some_and(|&last| last as usize >= self.layers.len())
        {
            return Err("a road or a scatter names a layer that does not exist");
        }
        // Each segment is half as long as its road is wide.
        let segment_count = |road: &Road| {
            road.points
                .array_windows()
                .map(|&[a, b]| DVec2::distance(a, b))
                .sum::<f64>()
                / road.sample_spacing()
        };
        if self.roads.iter().map(segment_count).sum::<f64>() > 1e6 {
            return Err("the roads are more than 500,000 of their widths long");
        }
        self.layers.iter().try_for_each(Layer::check)?;
        self.roads.iter().try_for_each(Road::check)?;
        self.scatters.iter().try_for_each(Scatter::check)
    }
}
