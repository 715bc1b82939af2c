//! Erosion as plain loops over cells, on one thread. The fast version must give the same bits.

use std::f32::consts::FRAC_1_SQRT_2;

use cookhouse_bake::terrain::erosion::{Eroded, softness};
use cookhouse_formats::terrain::Erosion;

const STEPS: [[isize; 2]; 8] = [
    [1, 0],
    [1, 1],
    [0, 1],
    [-1, 1],
    [-1, 0],
    [-1, -1],
    [0, -1],
    [1, -1],
];
const RAIN: f32 = 1e-5;
const EPSILON: f32 = 1e-12;

/// A cell's pipes: the number of each, the cell at its far end, and the inverse of its length.
fn pipes(x: usize, y: usize, size: [usize; 2]) -> impl Iterator<Item = (usize, usize, f32)> {
    let [columns, rows] = size;
    (0..8).filter_map(move |pipe| {
        let x = x.wrapping_add_signed(STEPS[pipe][0]);
        let y = y.wrapping_add_signed(STEPS[pipe][1]);
        (x < columns && y < rows).then(|| (pipe, y * columns + x, [1.0, FRAC_1_SQRT_2][pipe % 2]))
    })
}

/// The numbers here are named and explained in `kernels.rs` and `rates.rs` of
/// `src/terrain/erosion`.
pub(crate) fn erode(
    heights: &[f32],
    size: [usize; 2],
    cell_size: f32,
    settings: &Erosion,
) -> Eroded {
    let [columns, rows] = size;
    let cells = heights.len();
    let per_metre = 1.0 / cell_size;
    let grid = || (0..rows).flat_map(|y| (0..columns).map(move |x| (x, y, y * columns + x)));
    let softnesses: Vec<_> = grid().map(|(x, y, _)| softness(x, y, settings)).collect();
    let zeros = || vec![0.0f32; cells];
    let mut rise = zeros();
    let mut next_rise = zeros();
    let mut water = zeros();
    let mut sediment = zeros();
    let mut lowest = zeros();
    let mut flow = zeros();
    let mut concentration = zeros();
    let mut slip = zeros();
    let mut fluxes = vec![[0.0f32; 8]; cells];
    let talus = libm::tanf(settings.talus_degrees.to_radians());
    let pace = (1.5 / cell_size).min(1.0).sqrt();

    for iteration in 0..settings.iterations {
        let remaining = (settings.iterations - 1 - iteration) as f32 / settings.iterations as f32;
        let carrying = (remaining / 0.1).min(1.0);
        let sediment_bulk = 1.0 - 0.9 * carrying;
        let cutting = 0.0045 * settings.cutting * pace * (0.5 + remaining);

        let depth = |cell: usize| water[cell] + sediment[cell] * sediment_bulk;
        for (x, y, cell) in grid() {
            let cell_depth = depth(cell);
            let mut slopes = [0.0; 8];
            let mut steepest = EPSILON;
            let mut squares = 0.0;
            for (pipe, neighbor, inverse_distance) in pipes(x, y, size) {
                let above = (rise[cell] + cell_depth) - (rise[neighbor] + depth(neighbor));
                let slope =
                    ((heights[cell] - heights[neighbor]) * per_metre + above) * inverse_distance;
                slopes[pipe] = slope;
                steepest = steepest.max(slope);
                squares += slope.max(0.0) * slope.max(0.0);
            }
            let pipe_area = (cell_depth * 30.0).min(0.16);
            let mut total = 0.0f32;
            for (flux, slope) in fluxes[cell].iter_mut().zip(slopes) {
                let pushed =
                    *flux * 0.7 + pipe_area * slope * (slope.abs() * (1.0 / steepest)).min(1.0);
                *flux = if pushed > EPSILON { pushed } else { 0.0 };
                total += *flux;
            }
            let outflow_scale = (cell_depth / total.max(EPSILON)).min(1.0);
            fluxes[cell] = fluxes[cell].map(|flux| flux * outflow_scale);
            concentration[cell] = sediment[cell] / cell_depth.max(EPSILON);

            let gradient = (squares * 0.5).sqrt().max(steepest);
            let sliding = (gradient - talus).max(0.0) / gradient * (0.1 * settings.sliding);
            let stream = (water[cell] * (1.0 / RAIN)).sqrt() * gradient.min(1.0);
            slip[cell] =
                sliding + (stream * cutting * 0.3).min(0.02) + 0.0006 * settings.creep * pace;
        }

        for (x, y, cell) in grid() {
            let mut outflow = 0.0f32;
            let mut inflow = 0.0f32;
            let mut sediment_in = 0.0f32;
            let mut descent = 0.0f32;
            let mut steepest = 0.0f32;
            let mut soil_slid = 0.0f32;
            for (pipe, neighbor, inverse_distance) in pipes(x, y, size) {
                let slope = ((heights[cell] - heights[neighbor]) * per_metre
                    + (rise[cell] - rise[neighbor]))
                    * inverse_distance;
                let flux_out = fluxes[cell][pipe];
                let flux_in = fluxes[neighbor][(pipe + 4) % 8];
                outflow += flux_out;
                inflow += flux_in;
                sediment_in += flux_in * concentration[neighbor];
                descent += flux_out * slope;
                steepest = steepest.max(slope);
                soil_slid +=
                    slope * inverse_distance * slip[if slope > 0.0 { cell } else { neighbor }];
            }
            let sediment_out = outflow * concentration[cell];
            let water_out = (outflow - sediment_out * sediment_bulk).max(0.0);
            let new_water =
                (water[cell] - water_out + (inflow - sediment_in * sediment_bulk)).max(0.0);
            let suspended = (sediment[cell] - sediment_out).max(0.0) + sediment_in;

            let discharge = water_out * (1.0 / RAIN);
            let slope = (descent / outflow.max(EPSILON)).clamp(0.0, 1.0);
            let capacity = discharge * slope * (0.045 * settings.capacity * carrying);
            let eroded = if suspended < capacity {
                let power = (discharge.sqrt().min(45.0) - 1.5).max(0.0) * slope * softnesses[cell];
                ((power * cutting / capacity.max(EPSILON)).min(1.0) * (capacity - suspended))
                    .min(steepest * 0.5)
            } else {
                (capacity - suspended) * settings.settling
            };
            next_rise[cell] = rise[cell] - (eroded + soil_slid);
            water[cell] = new_water.min(0.05) * (1.0 - settings.evaporation) + RAIN * settings.rain;
            sediment[cell] = if suspended + eroded > EPSILON {
                suspended + eroded
            } else {
                0.0
            };
            lowest[cell] = lowest[cell].min(next_rise[cell]);
            flow[cell] += discharge;
        }
        std::mem::swap(&mut rise, &mut next_rise);
    }

    let final_rise = |cell: usize| rise[cell] + sediment[cell];
    Eroded {
        height: (0..cells)
            .map(|cell| heights[cell] + final_rise(cell) * cell_size)
            .collect(),
        flow,
        deposit: (0..cells)
            .map(|cell| (final_rise(cell) - lowest[cell]) * cell_size)
            .collect(),
        wear: lowest
            .iter()
            .map(|lowest| lowest.abs() * cell_size)
            .collect(),
    }
}
