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
const TRACE: f32 = 1e-12;

/// A cell's pipes: the number of each, the cell at its far end, and the inverse of its length.
fn pipes(
    x: usize,
    y: usize,
    [columns, rows]: [usize; 2],
) -> impl Iterator<Item = (usize, usize, f32)> {
    (0..8).filter_map(move |pipe| {
        let x = x.wrapping_add_signed(STEPS[pipe][0]);
        let y = y.wrapping_add_signed(STEPS[pipe][1]);
        (x < columns && y < rows).then(|| (pipe, y * columns + x, [1.0, FRAC_1_SQRT_2][pipe % 2]))
    })
}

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
    let soft: Vec<_> = grid().map(|(x, y, _)| softness(x, y, settings)).collect();
    let [
        mut rise,
        mut next,
        mut water,
        mut sediment,
        mut lowest,
        mut flow,
        mut load,
        mut slip,
    ] = [(); 8].map(|()| vec![0.0f32; cells]);
    let mut fluxes = vec![[0.0f32; 8]; cells];
    let talus = libm::tanf(settings.talus_degrees.to_radians());
    let pace = (1.5 / cell_size).min(1.0).sqrt();

    for iteration in 0..settings.iterations {
        let left = (settings.iterations - 1 - iteration) as f32 / settings.iterations as f32;
        let carrying = (left / 0.1).min(1.0);
        let bulk = 1.0 - 0.9 * carrying;
        let cutting = 0.0045 * settings.cutting * pace * (0.5 + left);

        let depth = |cell: usize| water[cell] + sediment[cell] * bulk;
        for (x, y, cell) in grid() {
            let held = depth(cell);
            let mut slopes = [0.0; 8];
            let mut steepest = TRACE;
            let mut squares = 0.0;
            for (pipe, other, nearness) in pipes(x, y, size) {
                let above = (rise[cell] + held) - (rise[other] + depth(other));
                let slope = ((heights[cell] - heights[other]) * per_metre + above) * nearness;
                slopes[pipe] = slope;
                steepest = steepest.max(slope);
                squares += slope.max(0.0) * slope.max(0.0);
            }
            let bore = (held * 30.0).min(0.16);
            let mut total = 0.0f32;
            for (flux, slope) in fluxes[cell].iter_mut().zip(slopes) {
                let pushed = *flux * 0.7 + bore * slope * (slope.abs() * (1.0 / steepest)).min(1.0);
                *flux = if pushed > TRACE { pushed } else { 0.0 };
                total += *flux;
            }
            let affordable = (held / total.max(TRACE)).min(1.0);
            fluxes[cell] = fluxes[cell].map(|flux| flux * affordable);
            load[cell] = sediment[cell] / held.max(TRACE);

            let gradient = (squares * 0.5).sqrt().max(steepest);
            let sliding = (gradient - talus).max(0.0) / gradient * (0.1 * settings.sliding);
            let stream = (water[cell] * (1.0 / RAIN)).sqrt() * gradient.min(1.0);
            slip[cell] =
                sliding + (stream * cutting * 0.3).min(0.02) + 0.0006 * settings.creep * pace;
        }

        for (x, y, cell) in grid() {
            let [
                mut outflow,
                mut inflow,
                mut arriving,
                mut descent,
                mut steepest,
                mut slid,
            ] = [0.0f32; 6];
            for (pipe, other, nearness) in pipes(x, y, size) {
                let slope = ((heights[cell] - heights[other]) * per_metre
                    + (rise[cell] - rise[other]))
                    * nearness;
                let out = fluxes[cell][pipe];
                let back = fluxes[other][(pipe + 4) % 8];
                outflow += out;
                inflow += back;
                arriving += back * load[other];
                descent += out * slope;
                steepest = steepest.max(slope);
                slid += slope * nearness * slip[if slope > 0.0 { cell } else { other }];
            }
            let leaving = outflow * load[cell];
            let drained = (outflow - leaving * bulk).max(0.0);
            let wet = (water[cell] - drained + (inflow - arriving * bulk)).max(0.0);
            let afloat = (sediment[cell] - leaving).max(0.0) + arriving;

            let discharge = drained * (1.0 / RAIN);
            let slope = (descent / outflow.max(TRACE)).clamp(0.0, 1.0);
            let capacity = discharge * slope * (0.045 * settings.capacity * carrying);
            let lifted = if afloat < capacity {
                let power = (discharge.sqrt().min(45.0) - 1.5).max(0.0) * slope * soft[cell];
                ((power * cutting / capacity.max(TRACE)).min(1.0) * (capacity - afloat))
                    .min(steepest * 0.5)
            } else {
                (capacity - afloat) * settings.settling
            };
            next[cell] = rise[cell] - (lifted + slid);
            water[cell] = wet.min(0.05) * (1.0 - settings.evaporation) + RAIN * settings.rain;
            sediment[cell] = if afloat + lifted > TRACE {
                afloat + lifted
            } else {
                0.0
            };
            lowest[cell] = lowest[cell].min(next[cell]);
            flow[cell] += discharge;
        }
        std::mem::swap(&mut rise, &mut next);
    }

    let settled = |cell: usize| rise[cell] + sediment[cell];
    Eroded {
        height: (0..cells)
            .map(|cell| heights[cell] + settled(cell) * cell_size)
            .collect(),
        flow,
        deposit: (0..cells)
            .map(|cell| (settled(cell) - lowest[cell]) * cell_size)
            .collect(),
        wear: lowest
            .iter()
            .map(|lowest| lowest.abs() * cell_size)
            .collect(),
    }
}
