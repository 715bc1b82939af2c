//! The two halves of an iteration, for one row. Each cell first computes its outflow, and then
//! water and soil are transported between neighbours.
//!
//! Lengths are in cells. Rows come in threes: the one before, the row itself and the one after.

use cookhouse_lanes::{Kernel, Lanes};

use std::f32::consts::FRAC_1_SQRT_2;

use super::rates::{RAIN, Rates};
use super::rows::{Fixed, Outflow, Row, State, WALL_HEIGHT, fixed, outflow, state};

/// The fraction of a pipe's flux that carries over to the next iteration.
const INERTIA: f32 = 0.7;
/// A pipe's cross-section grows with the depth, up to a limit that keeps waves stable.
const PIPE_AREA_PER_DEPTH: f32 = 30.0;
const MAX_PIPE_AREA: f32 = 0.16;
/// Deeper water soaks away, so that hollows fill with sediment and not with lakes.
const MAX_WATER_DEPTH: f32 = 0.05;
/// The square roots of the discharge at which streams begin to cut, and at which they cut fastest.
const CUTTING_ONSET: f32 = 1.5;
const CUTTING_SATURATION: f32 = 45.0;
/// How fast banks cave in, as a fraction of how fast the stream cuts. It damps rills too fine for
/// the grid, which would otherwise form a lattice.
const CAVING: f32 = 0.3;
const MAX_CAVING: f32 = 0.02;
/// Less than this counts as zero, which keeps slow subnormal numbers out.
const EPSILON: f32 = 1e-12;

/// The connection from a cell to one neighbour in its 3 by 3 neighbourhood.
#[derive(Clone, Copy)]
struct Pipe {
    row: usize,
    column: usize,
    inverse_distance: f32,
}

impl Pipe {
    const fn new(row: usize, column: usize) -> Self {
        let is_diagonal = row != 1 && column != 1;
        let inverse_distance = if is_diagonal { FRAC_1_SQRT_2 } else { 1.0 };
        Self {
            row,
            column,
            inverse_distance,
        }
    }
}

/// Pipes that are four apart are opposite.
const PIPES: [Pipe; 8] = [
    Pipe::new(1, 2),
    Pipe::new(2, 2),
    Pipe::new(2, 1),
    Pipe::new(2, 0),
    Pipe::new(1, 0),
    Pipe::new(0, 0),
    Pipe::new(0, 1),
    Pipe::new(0, 2),
];

/// Unrolls a block over the pipes, so that their offsets are constants.
macro_rules! for_pipes {
    ($pipe:ident => $body:block) => { for_pipes!($pipe => $body; 0 1 2 3 4 5 6 7) };
    ($pipe:ident => $body:block; $($index:literal)*) => { $({ let $pipe: usize = $index; $body })* };
}

#[inline(always)]
fn fields<const FIELDS: usize>(rows: [&Row<FIELDS>; 3], length: usize) -> [[&[f32]; FIELDS]; 3] {
    [
        rows[0].fields(length),
        rows[1].fields(length),
        rows[2].fields(length),
    ]
}

/// Returns the depth of the water and of the sediment that it carries.
#[inline(always)]
fn fluid_depth<V: Lanes>(state: &[&[f32]], x: usize, sediment_bulk: V) -> V {
    V::load(state[state::WATER], x) + V::load(state[state::SEDIMENT], x) * sediment_bulk
}

/// Updates the fluxes out of each cell, and finds how loose its ground is.
pub(super) struct ComputeOutflow<'a> {
    pub fixed: [&'a Fixed; 3],
    pub state: [&'a State; 3],
    pub outflow: &'a mut Outflow,
    pub rates: &'a Rates,
}

impl Kernel for ComputeOutflow<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let length = self.outflow.length();
        let rates = *self.rates;
        let splat = V::splat;
        let fixed = fields(self.fixed, length);
        let state = fields(self.state, length);
        let outflow = self.outflow.fields_mut(length);
        let zero = splat(0.0);
        let one = splat(1.0);
        let epsilon = splat(EPSILON);
        let sediment_bulk = splat(rates.sediment_bulk);
        let mut x = 1;
        while x + V::COUNT < length {
            let height = V::load(fixed[1][fixed::HEIGHT], x);
            let rise = V::load(state[1][state::RISE], x);
            let depth = fluid_depth(&state[1], x, sediment_bulk);
            let mut slopes = [zero; 8];
            let mut steepest = epsilon;
            let mut squared_slopes = zero;
            for_pipes!(pipe => {
                let Pipe { row, column, inverse_distance } = PIPES[pipe];
                let neighbor_x = x + column - 1;
                let level = V::load(state[row][state::RISE], neighbor_x)
                    + fluid_depth(&state[row], neighbor_x, sediment_bulk);
                let neighbor_height = V::load(fixed[row][fixed::HEIGHT], neighbor_x);
                let drop = (height - neighbor_height) * splat(rates.cells_per_metre);
                let slope = (drop + (rise + depth - level)) * splat(inverse_distance);
                slopes[pipe] = slope;
                steepest = steepest.max(slope);
                squared_slopes = squared_slopes + slope.max(zero) * slope.max(zero);
            });

            // Pipes narrow as they turn from the steepest, which gathers sheets of water into
            // streams.
            let pipe_area = (depth * splat(PIPE_AREA_PER_DEPTH)).min(splat(MAX_PIPE_AREA));
            let inverse_steepest = one / steepest;
            let mut fluxes = [zero; 8];
            let mut total = zero;
            for_pipes!(pipe => {
                let acceleration = pipe_area * slopes[pipe] * (slopes[pipe].abs() * inverse_steepest).min(one);
                let flux = V::load(outflow[outflow::FLUX + pipe], x) * splat(INERTIA) + acceleration;
                fluxes[pipe] = flux.select_above(epsilon, flux, zero);
                total = total + fluxes[pipe];
            });
            let outflow_scale = (depth / total.max(epsilon)).min(one);
            for_pipes!(pipe => {
                (fluxes[pipe] * outflow_scale).store(outflow[outflow::FLUX + pipe], x);
            });
            let concentration = V::load(state[1][state::SEDIMENT], x) / depth.max(epsilon);
            concentration.store(outflow[outflow::CONCENTRATION], x);

            // On a plane, the squares of the downhill slopes sum to twice the squared gradient,
            // whichever way it faces. A limit on each pipe's own slope would make eight-sided
            // heaps.
            let gradient = (squared_slopes * splat(0.5)).sqrt().max(steepest);
            let sliding =
                (gradient - splat(rates.talus)).max(zero) / gradient * splat(rates.sliding);
            let stream =
                (V::load(state[1][state::WATER], x) * splat(1.0 / RAIN)).sqrt() * gradient.min(one);
            let caving = (stream * splat(rates.cutting) * splat(CAVING)).min(splat(MAX_CAVING));
            let ground_slip = sliding + caving + splat(rates.creep);
            // Only the walls around the map are this high, and no soil slides from them.
            let slip = height.select_above(splat(WALL_HEIGHT / 2.0), zero, ground_slip);
            slip.store(outflow[outflow::SLIP], x);
            rise.store(outflow[outflow::RISE], x);
            x += V::COUNT;
        }
    }
}

/// Moves water and soil along the outflows, erodes or deposits, and adds rain. Both ends of a pipe
/// compute the same amounts, so soil is conserved.
pub(super) struct Transport<'a> {
    pub fixed: [&'a Fixed; 3],
    pub outflow: [&'a Outflow; 3],
    pub state: &'a mut State,
    pub rates: &'a Rates,
}

impl Kernel for Transport<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let length = self.state.length();
        let rates = *self.rates;
        let splat = V::splat;
        let fixed = fields(self.fixed, length);
        let outflow = fields(self.outflow, length);
        let state = self.state.fields_mut(length);
        let zero = splat(0.0);
        let one = splat(1.0);
        let epsilon = splat(EPSILON);
        let sediment_bulk = splat(rates.sediment_bulk);
        let mut x = 1;
        while x + V::COUNT < length {
            let height = V::load(fixed[1][fixed::HEIGHT], x);
            let rise = V::load(outflow[1][outflow::RISE], x);
            let slip = V::load(outflow[1][outflow::SLIP], x);
            let mut total_outflow = zero;
            let mut inflow = zero;
            let mut sediment_in = zero;
            let mut descent = zero;
            let mut steepest = zero;
            let mut soil_slid = zero;
            for_pipes!(pipe => {
                let Pipe { row, column, inverse_distance } = PIPES[pipe];
                let neighbor = &outflow[row];
                let neighbor_x = x + column - 1;
                let neighbor_height = V::load(fixed[row][fixed::HEIGHT], neighbor_x);
                let neighbor_rise = V::load(neighbor[outflow::RISE], neighbor_x);
                let drop = (height - neighbor_height) * splat(rates.cells_per_metre);
                let slope = (drop + (rise - neighbor_rise)) * splat(inverse_distance);
                let flux_out = V::load(outflow[1][outflow::FLUX + pipe], x);
                // `pipe ^ 4` is the opposite pipe, which leads from the neighbour to this cell.
                let flux_in = V::load(neighbor[outflow::FLUX + (pipe ^ 4)], neighbor_x);
                total_outflow = total_outflow + flux_out;
                inflow = inflow + flux_in;
                let concentration = V::load(neighbor[outflow::CONCENTRATION], neighbor_x);
                sediment_in = sediment_in + flux_in * concentration;
                descent = descent + flux_out * slope;
                steepest = steepest.max(slope);
                // The higher of the two cells decides how much soil slides.
                let neighbor_slip = V::load(neighbor[outflow::SLIP], neighbor_x);
                let upper_slip = slope.select_above(zero, slip, neighbor_slip);
                soil_slid = soil_slid + slope * splat(inverse_distance) * upper_slip;
            });
            let sediment_out = total_outflow * V::load(outflow[1][outflow::CONCENTRATION], x);
            let water_out = (total_outflow - sediment_out * sediment_bulk).max(zero);
            let water = (V::load(state[state::WATER], x) - water_out
                + (inflow - sediment_in * sediment_bulk))
                .max(zero);
            let sediment =
                (V::load(state[state::SEDIMENT], x) - sediment_out).max(zero) + sediment_in;

            // Stream power cuts while there is room for more load, but never down to the lowest
            // neighbour.
            let discharge = water_out * splat(1.0 / RAIN);
            let slope = (descent / total_outflow.max(epsilon)).max(zero).min(one);
            let capacity = discharge * slope * splat(rates.capacity);
            let strength =
                (discharge.sqrt().min(splat(CUTTING_SATURATION)) - splat(CUTTING_ONSET)).max(zero);
            let power = strength * slope * V::load(fixed[1][fixed::SOFTNESS], x);
            let cut = (power * splat(rates.cutting) / capacity.max(epsilon)).min(one)
                * (capacity - sediment).max(zero);
            let eroded = cut.min(steepest * splat(0.5))
                - (sediment - capacity).max(zero) * splat(rates.settling);

            let rise = rise - (eroded + soil_slid);
            let sediment = sediment + eroded;
            // No rain falls on the walls around the map.
            let rain = height.select_above(splat(WALL_HEIGHT / 2.0), zero, splat(rates.rain));
            let water = water.min(splat(MAX_WATER_DEPTH)) * splat(rates.retention) + rain;
            let sediment = sediment.select_above(epsilon, sediment, zero);
            let min_rise = V::load(state[state::MIN_RISE], x).min(rise);
            let flow = V::load(state[state::FLOW], x) + discharge;
            rise.store(state[state::RISE], x);
            water.store(state[state::WATER], x);
            sediment.store(state[state::SEDIMENT], x);
            min_rise.store(state[state::MIN_RISE], x);
            flow.store(state[state::FLOW], x);
            x += V::COUNT;
        }
    }
}

#[cfg(test)]
mod tests {
    use cookhouse_formats::terrain::Erosion;

    use cookhouse_lanes::run_widest;

    use super::super::fixed_rows;
    use super::*;

    /// The integration tests see only the widest vectors of the machine that runs them.
    #[test]
    fn simd_width_does_not_change_the_result() {
        fn run(kernel: impl Kernel, widest: bool) {
            if widest {
                run_widest(kernel)
            } else {
                kernel.run::<glam::Vec4>()
            }
        }
        let settings = Erosion::default();
        let heights = (0..27)
            .map(|x| (x * x % 97) as f32 * 0.1)
            .collect::<Vec<_>>();
        let fixed = fixed_rows(&heights, [27, 1], &settings);
        let fixed = [&fixed[0], &fixed[1], &fixed[2]];
        let no_state = State::new(27);
        let no_outflow = Outflow::new(27);
        let [narrow, widest] = [false, true].map(|widest| {
            let mut state = State::new(27);
            let mut outflow = Outflow::new(27);
            for rates in
                (0..settings.iterations).map(|iteration| Rates::new(&settings, 1.0, iteration))
            {
                run(
                    ComputeOutflow {
                        fixed,
                        state: [&no_state, &state, &no_state],
                        outflow: &mut outflow,
                        rates: &rates,
                    },
                    widest,
                );
                run(
                    Transport {
                        fixed,
                        outflow: [&no_outflow, &outflow, &no_outflow],
                        state: &mut state,
                        rates: &rates,
                    },
                    widest,
                );
            }
            state.fields(state.length()).concat()
        });
        assert_eq!(narrow, widest);
    }
}
