//! From fields to tiles: roads, the layers' weights, filtered levels, and each patch's error.

use cookhouse_formats::terrain::{
    Grid, LEVELS, Land, PATCH_CELLS, Patch, Road, Roads, Rule, Site, Table, Tile, TileId, each_of,
    paint,
};
use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::plane::Plane;
use super::{heightmap, refused};
use crate::BakeError;

/// The values of a field that ranks are read from.
const RANK_SAMPLES: usize = 4096;

struct Level {
    heights: Plane<f32>,
    weights: Vec<Plane<u8>>,
}

struct Pyramid(Vec<Level>);

impl Land for Pyramid {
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

/// Each value as the share of the field that is less.
fn ranked(mut field: Plane<f32>) -> Plane<f32> {
    let spread = |index: usize| {
        field.values[(index as u64 * 2_654_435_761 % field.values.len() as u64) as usize]
    };
    let mut sorted: Vec<f32> = (0..RANK_SAMPLES).map(spread).collect();
    sorted.sort_by(f32::total_cmp);
    field.values.par_iter_mut().for_each(|value| {
        *value = sorted.partition_point(|own| own < value) as f32 / RANK_SAMPLES as f32
    });
    field
}

/// `masks` has each layer's painted image, with its highest code.
fn weights(
    grid: &Grid,
    heights: &Plane<f32>,
    ranks: &[Plane<f32>],
    masks: &[Option<(Plane<f32>, f64)>],
    (layers, roads): (&[(Rule, bool)], &Roads),
) -> Vec<Plane<u8>> {
    let size = heights.size;
    let last = heights.size.as_ivec2() - 1;
    let mut mixed = vec![0u8; heights.values.len() * layers.len()];
    mixed
        .par_chunks_mut(size.x as usize * layers.len())
        .enumerate()
        .for_each(|(y, row)| {
            let mut weights = vec![0.0; layers.len()];
            for (at, codes) in (0..)
                .map(|x| IVec2::new(x, y as i32))
                .zip(row.chunks_mut(layers.len()))
            {
                let position = grid.position(at.as_dvec2());
                let steepness = heights.slope(at).length() / grid.cell as f32;
                let ranks =
                    std::array::from_fn(|index| ranks.get(index).map_or(0.0, |field| field.at(at)));
                let painted = |layer: usize| {
                    masks[layer].as_ref().map_or(1.0, |(mask, top)| {
                        (mask
                            .bilinear(at.as_dvec2() / last.as_dvec2() * (mask.size - 1).as_dvec2())
                            / *top as f32)
                            .clamp(0.0, 1.0)
                    })
                };
                let site = Site {
                    position,
                    spacing: grid.cell,
                    height: heights.at(at),
                    steepness,
                    ranks,
                };
                paint(&mut weights, |layer| {
                    layers[layer].0.share(&site) * painted(layer)
                });
                roads.cover(position, grid.cell, &mut weights);
                for (code, weight) in codes.iter_mut().zip(&weights) {
                    *code = (weight * 255.0 + 0.5) as u8;
                }
            }
        });
    (0..layers.len())
        .map(|layer| Plane {
            size,
            values: mixed[layer..]
                .iter()
                .step_by(layers.len())
                .copied()
                .collect(),
        })
        .collect()
}

/// For each level, each patch's error: what it loses of the next finer level, plus what that has lost.
fn errors(grid: &Grid, pyramid: &Pyramid) -> Vec<Plane<Vec2>> {
    let count = |level| grid.squares(level, PATCH_CELLS)[1].as_uvec2() + 1;
    let mut errors = vec![Plane::from_fn(count(0), |_| Vec2::ZERO)];
    for (level, [fine, coarse]) in (1..).zip(pyramid.0.array_windows()) {
        let lost = |at: IVec2| {
            let rise = fine.heights.at(at)
                - (coarse.heights.at(at / 2) + coarse.heights.at((at + 1) / 2)) / 2.0;
            Patch::errors_of(
                rise,
                fine.heights.slope(at) / (grid.cell * f64::from(1 << (level - 1))) as f32,
            )
        };
        let of_child = |child: IVec2| {
            let samples = each_of([
                child * PATCH_CELLS,
                ((child + 1) * PATCH_CELLS).min(fine.heights.size.as_ivec2() - 1),
            ]);
            samples.map(lost).fold(Vec2::ZERO, Vec2::max) + errors[errors.len() - 1].get(child)
        };
        errors.push(Plane::from_fn(count(level), |patch| {
            each_of([patch * 2, patch * 2 + 1])
                .map(of_child)
                .fold(Vec2::ZERO, Vec2::max)
        }));
    }
    errors
}

pub(super) fn bake(
    fields: Vec<u8>,
    mut images: impl Iterator<Item = Vec<u8>>,
    layers: &[(Rule, bool)],
    roads: &[Road],
) -> Result<Vec<u8>, BakeError> {
    let table = Table::open(&fields).map_err(refused)?;
    let grid = table.grid;
    let size = table.grid.samples.unwrap_or_default();
    let field = |index| {
        table
            .read(&fields, index)
            .map(|values| Plane::<f32> { size, values })
            .map_err(refused)
    };
    let ground = field(0)?;
    let needs_ranks = layers.iter().any(|layer| layer.0.needs_erosion());
    let ranks = (1..4)
        .filter(|_| needs_ranks)
        .map(|index| field(index).map(ranked))
        .collect::<Result<Vec<_>, _>>()?;
    let mask = |(index, &(_, painted)): (usize, _)| {
        let read = |file: Vec<u8>| {
            heightmap::image(&file)
                .map_err(|cause| refused(format!("the `paint` of layer {}: {cause}", index + 1)))
        };
        images
            .by_ref()
            .take(usize::from(painted))
            .next()
            .map(read)
            .transpose()
    };
    let masks = layers
        .iter()
        .enumerate()
        .map(mask)
        .collect::<Result<Vec<_>, _>>()?;
    let roads = Roads::lay(roads, |position| ground.bilinear(grid.locate(position)));
    let heights = Plane::from_fn(size, |at| {
        roads.level(grid.position(at.as_dvec2()), ground.at(at))
    });
    let range = heights.range();
    let weights = weights(&grid, &heights, &ranks, &masks, (layers, &roads));
    drop((fields, ground, ranks, masks));

    let halved = |level: &Level| {
        let weights = level
            .weights
            .iter()
            .map(|plane| plane.halved(|mean| (mean + 0.5) as u8));
        Some(Level {
            heights: level.heights.halved(|mean| mean),
            weights: weights.collect(),
        })
    };
    let pyramid = Pyramid(
        std::iter::successors(Some(Level { heights, weights }), halved)
            .take(LEVELS as usize)
            .collect(),
    );
    let errors = errors(&grid, &pyramid);
    let tile = |id: TileId| {
        let mut tile = Tile::build(&grid, &pyramid, id, layers.len());
        let places = each_of([id.at * 4, id.at * 4 + 3]);
        for (patch, at) in tile.patches.iter_mut().zip(places) {
            patch.errors = errors[id.level as usize].get(at);
        }
        tile.write()
    };
    Ok(Table::write(
        grid,
        range,
        grid.tiles()
            .collect::<Vec<_>>()
            .into_par_iter()
            .map(tile)
            .collect(),
    ))
}
