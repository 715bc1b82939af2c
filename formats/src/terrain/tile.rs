//! One tile of one level.
//!
//! A level is a level of detail, and a patch is a square of 16 by 16 cells (see `grid.rs`).

use bytemuck::{Pod, Zeroable, cast_slice, pod_collect_to_vec};
use glam::{IVec2, Vec2};

use super::{Grid, LEVELS, PATCH_CELLS, TILE_CELLS, TileId, points_in_rect};
use crate::FormatError;
use crate::error::require;

/// The number of heights that are stored along a tile's side. It includes an apron of one sample
/// beyond each end, which the slopes at the edge need.
const APRON_SIDE: usize = Tile::SIDE + 2;

/// The horizon is sampled at a distance of `2^n` of the finest cells, for each `n` in this list.
const HORIZON_DISTANCES_LOG2: [u32; 4] = [2, 4, 6, 8];

/// The error estimate compares one sample in this many with the finest level, along each axis.
const PROBE_STRIDE: i32 = 4;

/// A source of heights and layer weights, from which tiles are built.
pub trait TileSource: Sync {
    /// The spacing of the sky occlusion samples, in cells. It must divide a tile's side.
    const OCCLUSION_STRIDE: i32;

    /// Returns the height of a sample of a level, which lies within the grid.
    fn height(&self, level: u32, sample: IVec2) -> f32;

    /// Fills in each layer's weight at a sample.
    fn weights(&self, level: u32, sample: IVec2, height: f32, slope: Vec2, weights: &mut [f32]);
}

/// The data about a patch that level-of-detail selection needs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Patch {
    /// The minimum and the maximum of its own heights.
    pub heights: [f32; 2],
    /// The distance of the finest level from the patch's triangles, in metres: perpendicular to the
    /// surface, and vertical.
    pub errors: Vec2,
}

impl Patch {
    /// Returns the perpendicular and the vertical error of a sample whose height is wrong by `rise`
    /// metres, on ground of this slope.
    pub fn errors_of(rise: f32, slope: Vec2) -> Vec2 {
        Vec2::new((1.0 + slope.length_squared()).sqrt().recip(), 1.0) * rise.abs()
    }
}

/// A square of samples that loads on its own.
#[derive(Clone, Debug, PartialEq)]
pub struct Tile {
    /// The tile's 4 by 4 patches, row after row.
    pub patches: [Patch; 16],
    heights: Vec<f32>,
    /// Planes of one byte per sample. The first stores sky visibility, and each of the others a
    /// layer's weight.
    pub planes: Vec<u8>,
}

impl Tile {
    /// The samples along a side. Neighbours share those on their edge.
    pub const SIDE: usize = TILE_CELLS as usize + 1;

    const PLANE_BYTES: usize = Self::SIDE * Self::SIDE;

    /// Samples a tile from `source`, with weights for `layers` layers.
    pub fn build<L: TileSource>(grid: &Grid, source: &L, id: TileId, layers: usize) -> Self {
        let first = id.at * TILE_CELLS;
        let [min, max] = grid.sample_range(id.level);
        let heights = points_in_rect([first - 1, first + TILE_CELLS + 1])
            .map(|sample| source.height(id.level, sample.clamp(min, max)))
            .collect();
        let mut tile = Self {
            patches: Default::default(),
            heights,
            planes: vec![0; Self::PLANE_BYTES * (layers + 1)],
        };
        tile.fill_sky_visibility(grid, source, id);
        tile.fill_weights(grid, source, id, layers);
        tile.patches = std::array::from_fn(|index| {
            let corner = IVec2::new(index as i32 % 4, index as i32 / 4) * PATCH_CELLS;
            tile.measure_patch(grid, source, id, corner)
        });
        tile
    }

    /// Fills the first plane, by interpolating the sky's visibility from a coarser lattice.
    fn fill_sky_visibility<L: TileSource>(&mut self, grid: &Grid, source: &L, id: TileId) {
        let first = id.at * TILE_CELLS;
        let [_, max] = grid.sample_range(id.level);
        let stride = L::OCCLUSION_STRIDE;
        let last = TILE_CELLS / stride;
        let mut lattice = Vec::new();
        for point in points_in_rect([IVec2::ZERO, IVec2::splat(last)]) {
            let local = point * stride;
            let sample = (first + local).min(max);
            lattice.push(sky_visibility(
                grid,
                source,
                id.level,
                sample,
                self.height(local),
            ));
        }
        let lattice_at =
            |x: i32, y: i32| lattice[(y.min(last) * (last + 1) + x.min(last)) as usize];
        for (index, local) in Self::samples().enumerate() {
            let cell = local / stride;
            let fraction = (local % stride).as_vec2() / stride as f32;
            let row = |y| {
                lattice_at(cell.x, y) * (1.0 - fraction.x) + lattice_at(cell.x + 1, y) * fraction.x
            };
            self.planes[index] =
                to_unorm8(row(cell.y) * (1.0 - fraction.y) + row(cell.y + 1) * fraction.y);
        }
    }

    /// Fills the planes after the first with the layers' weights.
    fn fill_weights(&mut self, grid: &Grid, source: &impl TileSource, id: TileId, layers: usize) {
        let first = id.at * TILE_CELLS;
        let [_, max] = grid.sample_range(id.level);
        let mut weights = vec![0.0; layers];
        for (index, local) in Self::samples().enumerate() {
            let sample = (first + local).min(max);
            let slope = self.slope(grid, id, local);
            source.weights(id.level, sample, self.height(local), slope, &mut weights);
            for (layer, &weight) in weights.iter().enumerate() {
                self.planes[(layer + 1) * Self::PLANE_BYTES + index] = to_unorm8(weight);
            }
        }
    }

    /// Measures the patch that starts at `corner`. Its errors are estimates: from what the next coarser
    /// level would lose, and from the finest level at a few samples.
    fn measure_patch(
        &self,
        grid: &Grid,
        source: &impl TileSource,
        id: TileId,
        corner: IVec2,
    ) -> Patch {
        let [_, max] = grid.sample_range(id.level);
        let [_, finest_max] = grid.sample_range(0);
        let mut min_height = f32::MAX;
        let mut max_height = f32::MIN;
        let mut errors = Vec2::ZERO;
        for local in points_in_rect([corner, corner + PATCH_CELLS]) {
            let height = self.height(local);
            min_height = min_height.min(height);
            max_height = max_height.max(height);
            if id.level == 0 {
                continue;
            }
            let sample = id.at * TILE_CELLS + local;
            // The coarser level has only the even samples. Its height here is the mean of the even
            // samples before and after this one.
            let coarser = (self.height(local & !1) + self.height((local + 1) & !1)) / 2.0;
            let is_probed =
                local % PROBE_STRIDE == IVec2::splat(PROBE_STRIDE / 2) && sample.cmple(max).all();
            let finest = if is_probed {
                source.height(0, (sample << id.level).min(finest_max))
            } else {
                height
            };
            // The estimate is the larger of two scaled differences in height: to the next coarser
            // level, and to the finest level. The second is 0 at a sample that is not probed.
            let rise = (0.6 * (height - coarser).abs()).max(2.0 * (height - finest).abs());
            errors = errors.max(Patch::errors_of(rise, self.slope(grid, id, local)));
        }
        Patch {
            heights: [min_height, max_height],
            errors,
        }
    }

    /// Each sample's place in a tile, row after row.
    pub fn samples() -> impl Iterator<Item = IVec2> {
        points_in_rect([IVec2::ZERO, IVec2::splat(TILE_CELLS)])
    }

    /// Returns the height of one of the tile's samples, or of the one-sample apron around them.
    pub fn height(&self, at: IVec2) -> f32 {
        self.heights[(at.y + 1) as usize * APRON_SIDE + (at.x + 1) as usize]
    }

    /// The rise for each metre along X and along Z, at one of its samples.
    pub fn slope(&self, grid: &Grid, id: TileId, at: IVec2) -> Vec2 {
        let [min, max] = grid
            .sample_range(id.level)
            .map(|end| end - id.at * TILE_CELLS);
        let at = at.min(max);
        let cell = (grid.cell * f64::from(1 << id.level)) as f32;
        let rise = |step: IVec2| {
            let before = (at - step).max(min);
            let after = (at + step).min(max);
            (self.height(after) - self.height(before))
                / (cell * (after - before).element_sum() as f32)
        };
        Vec2::new(rise(IVec2::X), rise(IVec2::Y))
    }

    /// Encodes the tile as a chunk.
    pub fn write(&self) -> Vec<u8> {
        [
            cast_slice(&self.patches),
            cast_slice(&self.heights),
            &self.planes[..],
        ]
        .concat()
    }

    pub(super) fn read(bytes: &[u8], layers: usize) -> Result<Self, FormatError> {
        let patch_bytes = size_of::<[Patch; 16]>();
        let height_bytes = APRON_SIDE * APRON_SIDE * size_of::<f32>();
        let plane_bytes = Self::PLANE_BYTES * (layers + 1);
        require(
            bytes.len() == patch_bytes + height_bytes + plane_bytes,
            "a tile has the wrong size",
        )?;
        let (patches, rest) = bytes.split_at(patch_bytes);
        let (heights, planes) = rest.split_at(height_bytes);
        Ok(Self {
            patches: bytemuck::pod_read_unaligned(patches),
            heights: pod_collect_to_vec(heights),
            planes: planes.into(),
        })
    }
}

/// Returns the fraction of the sky's light that reaches level ground, from the horizons in eight
/// directions.
fn sky_visibility(
    grid: &Grid,
    source: &impl TileSource,
    level: u32,
    sample: IVec2,
    height: f32,
) -> f32 {
    let directions =
        points_in_rect([IVec2::NEG_ONE, IVec2::ONE]).filter(|&step| step != IVec2::ZERO);
    let visibility = |direction: IVec2| {
        let rise = |power: u32| {
            // Distant heights are read from a coarser level, on which the distance is 8 cells if
            // the levels allow.
            let coarse_level = power.saturating_sub(3).clamp(level, LEVELS - 1);
            let distance = 1 << power.max(level);
            let [min, max] = grid.sample_range(coarse_level);
            let target = (((sample << level) + direction * distance + (1 << coarse_level) / 2)
                >> coarse_level)
                .clamp(min, max);
            (source.height(coarse_level, target) - height)
                / (direction.as_vec2().length() * distance as f32 * grid.cell as f32)
        };
        let horizon = HORIZON_DISTANCES_LOG2
            .into_iter()
            .map(rise)
            .fold(0.0, f32::max);
        // `horizon` is the tangent of the horizon's elevation, so this is its squared cosine: the
        // cosine-weighted fraction of the sky above it.
        1.0 / (1.0 + horizon * horizon)
    };
    directions.map(visibility).sum::<f32>() / 8.0
}

fn to_unorm8(value: f32) -> u8 {
    (value * 255.0 + 0.5) as u8
}
