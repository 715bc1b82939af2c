//! Builds a terrain's tiles from its fields: it levels roads, paints the layers, filters the
//! coarser levels and finds each patch's error. A tile has 4 by 4 *patches*, which are the squares
//! whose level of detail is chosen.

use cookhouse_formats::terrain::{
    Grid, LEVELS, PATCH_CELLS, Patch, Road, Roads, Rule, TerrainChunkTable, TerrainPoint, Tile,
    TileId, TileSource, layer_weights, points_in_rect,
};
use glam::{DVec2, IVec2, Vec2};
use rayon::prelude::*;

use super::checks::terrain_error;
use super::heightmap;
use super::plane::Plane;
use crate::BakeError;

/// The number of samples from which a field's distribution is estimated.
const RANK_SAMPLES: usize = 4096;

struct Level {
    heights: Plane<f32>,
    weights: Vec<Plane<u8>>,
}

impl Level {
    fn halved(&self) -> Self {
        let halve_weights = |plane: &Plane<u8>| plane.halved(|mean| (mean + 0.5) as u8);
        Self {
            heights: self.heights.halved(|mean| mean),
            weights: self.weights.iter().map(halve_weights).collect(),
        }
    }
}

/// The terrain's levels of detail, from the finest to the coarsest.
struct Pyramid(Vec<Level>);

impl Pyramid {
    fn new(finest: Level) -> Self {
        let levels = std::iter::successors(Some(finest), |level| Some(level.halved()));
        Self(levels.take(LEVELS as usize).collect())
    }
}

impl TileSource for Pyramid {
    const OCCLUSION_STRIDE: i32 = 2;

    fn height(&self, level: u32, sample: IVec2) -> f32 {
        self.0[level as usize].heights.at(sample)
    }

    fn weights(&self, level: u32, sample: IVec2, _: f32, _: Vec2, weights: &mut [f32]) {
        for (weight, plane) in weights.iter_mut().zip(&self.0[level as usize].weights) {
            *weight = plane.at(sample) / 255.0;
        }
    }
}

/// Replaces each value by the fraction of the field that is below it.
fn ranked(mut field: Plane<f32>) -> Plane<f32> {
    // Knuth's multiplicative hash spreads the samples over the field.
    let scattered_sample = |index: usize| {
        field.values[(index as u64 * 2_654_435_761 % field.values.len() as u64) as usize]
    };
    let mut sorted: Vec<f32> = (0..RANK_SAMPLES).map(scattered_sample).collect();
    sorted.sort_by(f32::total_cmp);
    field.values.par_iter_mut().for_each(|value| {
        *value = sorted.partition_point(|sample| sample < value) as f32 / RANK_SAMPLES as f32
    });
    field
}

/// A layer's painted image, which is stretched over the whole terrain.
struct PaintMask {
    /// The image's first channel, from 0 to `max_value`.
    codes: Plane<f32>,
    max_value: f64,
}

impl PaintMask {
    /// Returns the paint from 0 to 1, where `uv` runs from 0 to 1 across the terrain.
    fn sample(&self, uv: DVec2) -> f32 {
        let code = self.codes.bilinear(uv * (self.codes.size - 1).as_dvec2());
        (code / self.max_value as f32).clamp(0.0, 1.0)
    }
}

/// Returns each layer's mask. `images` has one file for each painted layer.
fn read_masks(
    layers: &[(Rule, bool)],
    mut images: impl Iterator<Item = Vec<u8>>,
) -> Result<Vec<Option<PaintMask>>, BakeError> {
    let mut masks = Vec::new();
    for (index, &(_, is_painted)) in layers.iter().enumerate() {
        if is_painted && let Some(file) = images.next() {
            let (codes, max_value) = heightmap::read_mask(&file).map_err(|cause| {
                terrain_error(format!("the `paint` of layer {}: {cause}", index + 1))
            })?;
            masks.push(Some(PaintMask { codes, max_value }));
        } else {
            masks.push(None);
        }
    }
    Ok(masks)
}

/// Returns each layer's weight at every sample. `ranks` holds the flow, the deposit and the wear as
/// [`ranked`] returns them, or is empty if no rule tests them.
fn weight_planes(
    grid: &Grid,
    heights: &Plane<f32>,
    ranks: &[Plane<f32>],
    masks: &[Option<PaintMask>],
    layers: &[(Rule, bool)],
    roads: &Roads,
) -> Vec<Plane<u8>> {
    let size = heights.size;
    let last = size.as_ivec2() - 1;
    let paint_sample = |sample: IVec2, weights: &mut [f32]| {
        let position = grid.position(sample.as_dvec2());
        let site = TerrainPoint {
            position,
            spacing: grid.cell,
            height: heights.at(sample),
            steepness: heights.slope(sample).length() / grid.cell as f32,
            ranks: std::array::from_fn(|index| {
                ranks.get(index).map_or(0.0, |field| field.at(sample))
            }),
        };
        layer_weights(weights, |layer| {
            let (rule, _) = &layers[layer];
            let painted = match &masks[layer] {
                Some(mask) => mask.sample(sample.as_dvec2() / last.as_dvec2()),
                None => 1.0,
            };
            rule.weight_at(&site) * painted
        });
        roads.cover(position, grid.cell, weights);
    };
    let mut interleaved = vec![0u8; heights.values.len() * layers.len()];
    let rows = interleaved.par_chunks_mut(size.x as usize * layers.len());
    rows.enumerate().for_each(|(y, row)| {
        let mut weights = vec![0.0; layers.len()];
        for (x, codes) in (0..).zip(row.chunks_mut(layers.len())) {
            paint_sample(IVec2::new(x, y as i32), &mut weights);
            for (code, weight) in codes.iter_mut().zip(&weights) {
                *code = (weight * 255.0 + 0.5) as u8;
            }
        }
    });
    let deinterleave = |layer: usize| {
        let values = interleaved[layer..]
            .iter()
            .step_by(layers.len())
            .copied()
            .collect();
        Plane { size, values }
    };
    (0..layers.len()).map(deinterleave).collect()
}

/// Returns each patch's error at each level: its difference from the next finer level, plus that
/// level's error.
fn patch_errors(grid: &Grid, pyramid: &Pyramid) -> Vec<Plane<Vec2>> {
    let patch_count = |level| grid.block_range(level, PATCH_CELLS)[1].as_uvec2() + 1;
    let mut errors = vec![Plane::from_fn(patch_count(0), |_| Vec2::ZERO)];
    for (level, [fine, coarse]) in (1..).zip(pyramid.0.array_windows()) {
        let sample_error = |sample: IVec2| {
            let height_error = fine.heights.at(sample)
                - (coarse.heights.at(sample / 2) + coarse.heights.at((sample + 1) / 2)) / 2.0;
            let spacing = grid.cell * f64::from(1 << (level - 1));
            Patch::errors_of(height_error, fine.heights.slope(sample) / spacing as f32)
        };
        let child_error = |child: IVec2| {
            let samples = points_in_rect([
                child * PATCH_CELLS,
                ((child + 1) * PATCH_CELLS).min(fine.heights.size.as_ivec2() - 1),
            ]);
            samples.map(sample_error).fold(Vec2::ZERO, Vec2::max)
                + errors[errors.len() - 1].get(child)
        };
        errors.push(Plane::from_fn(patch_count(level), |patch| {
            points_in_rect([patch * 2, patch * 2 + 1])
                .map(child_error)
                .fold(Vec2::ZERO, Vec2::max)
        }));
    }
    errors
}

pub(super) fn bake(
    fields: Vec<u8>,
    images: impl Iterator<Item = Vec<u8>>,
    layers: &[(Rule, bool)],
    roads: &[Road],
) -> Result<Vec<u8>, BakeError> {
    let table = TerrainChunkTable::open(&fields).map_err(terrain_error)?;
    let grid = table.grid;
    let size = table.grid.samples.unwrap_or_default();
    let field = |index| {
        table
            .read(&fields, index)
            .map(|values| Plane::<f32> { size, values })
            .map_err(terrain_error)
    };
    let ground = field(0)?;
    let needs_ranks = layers.iter().any(|(rule, _)| rule.needs_erosion());
    let mut ranks = Vec::new();
    if needs_ranks {
        // The flow, the deposit and the wear follow the height.
        for index in 1..4 {
            ranks.push(ranked(field(index)?));
        }
    }
    let masks = read_masks(layers, images)?;
    let roads = Roads::lay(roads, |position| ground.bilinear(grid.locate(position)));
    let heights = Plane::from_fn(size, |at| {
        roads.level(grid.position(at.as_dvec2()), ground.at(at))
    });
    let range = heights.range();
    let weights = weight_planes(&grid, &heights, &ranks, &masks, layers, &roads);
    drop((fields, ground, ranks, masks));

    let pyramid = Pyramid::new(Level { heights, weights });
    let errors = patch_errors(&grid, &pyramid);
    let tile = |id: TileId| {
        let mut tile = Tile::build(&grid, &pyramid, id, layers.len());
        let places = points_in_rect([id.at * 4, id.at * 4 + 3]);
        for (patch, at) in tile.patches.iter_mut().zip(places) {
            patch.errors = errors[id.level as usize].get(at);
        }
        tile.write()
    };
    let ids: Vec<TileId> = grid.tiles().collect();
    let tiles = ids.into_par_iter().map(tile).collect();
    Ok(TerrainChunkTable::write(grid, range, tiles))
}
