//! The two halves of an iteration, for one row: each cell makes an offer, then trades with its neighbours.
//!
//! Lengths are in cells. Rows come in threes: the one before, the row itself and the one after.

use std::f32::consts::FRAC_1_SQRT_2;

use super::lanes::{Kernel, Lanes};
use super::rates::{RAIN, Rates};
use super::rows::{Fixed, Offer, Row, Stock, WALL, fixed, offer, stock};

/// The share of a pipe's flux that outlasts an iteration.
const INERTIA: f32 = 0.7;
/// A pipe's cross-section grows with the depth, up to a limit that keeps waves stable.
const BORE_PER_DEPTH: f32 = 30.0;
const WIDEST_BORE: f32 = 0.16;
/// Deeper water soaks away, so that hollows fill with sediment and not with lakes.
const DEEPEST: f32 = 0.05;
/// The root of the discharge at which streams begin to cut, and at which they cut fastest.
const ONSET: f32 = 1.5;
const STRONGEST: f32 = 45.0;
/// How fast banks cave in, against how fast the stream cuts. It damps rills too fine for the grid, which would
/// otherwise form a lattice.
const CAVING: f32 = 0.3;
const FASTEST_CAVING: f32 = 0.02;
/// Less than this counts as nothing, which keeps slow subnormal numbers out.
const TRACE: f32 = 1e-12;

/// A neighbour's row among the three, its column among three, and the inverse of its distance. Pipes four apart
/// are opposite.
const PIPES: [(usize, usize, f32); 8] = [
    (1, 2, 1.0),
    (2, 2, FRAC_1_SQRT_2),
    (2, 1, 1.0),
    (2, 0, FRAC_1_SQRT_2),
    (1, 0, 1.0),
    (0, 0, FRAC_1_SQRT_2),
    (0, 1, 1.0),
    (0, 2, FRAC_1_SQRT_2),
];

/// Spells a block out for each pipe, so that its offsets are constants.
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

#[inline(always)]
fn depth<V: Lanes>(stock: &[&[f32]], x: usize, bulk: V) -> V {
    V::load(stock[stock::WATER], x) + V::load(stock[stock::SEDIMENT], x) * bulk
}

/// Updates the fluxes out of each cell, and finds how loose its ground is.
pub(super) struct MakeOffer<'a>(
    pub [&'a Fixed; 3],
    pub [&'a Stock; 3],
    pub &'a mut Offer,
    pub &'a Rates,
);

impl Kernel for MakeOffer<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let length = self.2.length();
        let rates = *self.3;
        let all = V::splat;
        let fixed = fields(self.0, length);
        let stock = fields(self.1, length);
        let offer = self.2.fields_mut(length);
        let zero = all(0.0);
        let one = all(1.0);
        let trace = all(TRACE);
        let bulk = all(rates.bulk);
        let mut x = 1;
        while x + V::COUNT < length {
            let height = V::load(fixed[1][fixed::HEIGHT], x);
            let rise = V::load(stock[1][stock::RISE], x);
            let held = depth(&stock[1], x, bulk);
            let mut slopes = [zero; 8];
            let mut steepest = trace;
            let mut squares = zero;
            for_pipes!(pipe => {
                let (row, column, nearness) = PIPES[pipe];
                let there = x + column - 1;
                let level = V::load(stock[row][stock::RISE], there) + depth(&stock[row], there, bulk);
                let drop = (height - V::load(fixed[row][fixed::HEIGHT], there)) * all(rates.cells_per_metre);
                let slope = (drop + (rise + held - level)) * all(nearness);
                slopes[pipe] = slope;
                steepest = steepest.max(slope);
                squares = squares + slope.max(zero) * slope.max(zero);
            });

            // Pipes narrow as they turn from the steepest, which gathers sheets of water into streams.
            let bore = (held * all(BORE_PER_DEPTH)).min(all(WIDEST_BORE));
            let per_steepest = one / steepest;
            let mut fluxes = [zero; 8];
            let mut total = zero;
            for_pipes!(pipe => {
                let push = bore * slopes[pipe] * (slopes[pipe].abs() * per_steepest).min(one);
                let flux = V::load(offer[offer::FLUX + pipe], x) * all(INERTIA) + push;
                fluxes[pipe] = flux.if_above(trace, flux, zero);
                total = total + fluxes[pipe];
            });
            let affordable = (held / total.max(trace)).min(one);
            for_pipes!(pipe => {
                (fluxes[pipe] * affordable).store(offer[offer::FLUX + pipe], x);
            });
            (V::load(stock[1][stock::SEDIMENT], x) / held.max(trace)).store(offer[offer::LOAD], x);

            // On a plane, the squares of the downhill slopes sum to twice the gradient's, whichever way it faces.
            // A limit on each pipe's own slope would make eight-sided heaps.
            let gradient = (squares * all(0.5)).sqrt().max(steepest);
            let sliding = (gradient - all(rates.talus)).max(zero) / gradient * all(rates.sliding);
            let stream =
                (V::load(stock[1][stock::WATER], x) * all(1.0 / RAIN)).sqrt() * gradient.min(one);
            let caving = (stream * all(rates.cutting) * all(CAVING)).min(all(FASTEST_CAVING));
            height
                .if_above(all(WALL / 2.0), zero, sliding + caving + all(rates.creep))
                .store(offer[offer::SLIP], x);
            rise.store(offer[offer::RISE], x);
            x += V::COUNT;
        }
    }
}

/// Moves water and soil as offered, cuts or settles, and rains. Both ends of a pipe compute the same amounts, so
/// soil is conserved.
pub(super) struct Trade<'a>(
    pub [&'a Fixed; 3],
    pub [&'a Offer; 3],
    pub &'a mut Stock,
    pub &'a Rates,
);

impl Kernel for Trade<'_> {
    #[inline(always)]
    fn run<V: Lanes>(self) {
        let length = self.2.length();
        let rates = *self.3;
        let all = V::splat;
        let fixed = fields(self.0, length);
        let offer = fields(self.1, length);
        let stock = self.2.fields_mut(length);
        let zero = all(0.0);
        let one = all(1.0);
        let trace = all(TRACE);
        let bulk = all(rates.bulk);
        let mut x = 1;
        while x + V::COUNT < length {
            let height = V::load(fixed[1][fixed::HEIGHT], x);
            let rise = V::load(offer[1][offer::RISE], x);
            let slip = V::load(offer[1][offer::SLIP], x);
            let [
                mut outflow,
                mut inflow,
                mut arriving,
                mut descent,
                mut steepest,
                mut slid,
            ] = [zero; 6];
            for_pipes!(pipe => {
                let (row, column, nearness) = PIPES[pipe];
                let (other, there) = (&offer[row], x + column - 1);
                let drop = (height - V::load(fixed[row][fixed::HEIGHT], there)) * all(rates.cells_per_metre);
                let slope = (drop + (rise - V::load(other[offer::RISE], there))) * all(nearness);
                let out = V::load(offer[1][offer::FLUX + pipe], x);
                let back = V::load(other[offer::FLUX + (pipe ^ 4)], there);
                outflow = outflow + out;
                inflow = inflow + back;
                arriving = arriving + back * V::load(other[offer::LOAD], there);
                descent = descent + out * slope;
                steepest = steepest.max(slope);
                slid = slid + slope * all(nearness) * slope.if_above(zero, slip, V::load(other[offer::SLIP], there));
            });
            let leaving = outflow * V::load(offer[1][offer::LOAD], x);
            let drained = (outflow - leaving * bulk).max(zero);
            let water =
                (V::load(stock[stock::WATER], x) - drained + (inflow - arriving * bulk)).max(zero);
            let sediment = (V::load(stock[stock::SEDIMENT], x) - leaving).max(zero) + arriving;

            // Stream power cuts while there is room for more load, but never down to the lowest neighbour.
            let discharge = drained * all(1.0 / RAIN);
            let slope = (descent / outflow.max(trace)).max(zero).min(one);
            let capacity = discharge * slope * all(rates.capacity);
            let strength = (discharge.sqrt().min(all(STRONGEST)) - all(ONSET)).max(zero);
            let power = strength * slope * V::load(fixed[1][fixed::SOFTNESS], x);
            let cut = (power * all(rates.cutting) / capacity.max(trace)).min(one)
                * (capacity - sediment).max(zero);
            let lifted = cut.min(steepest * all(0.5))
                - (sediment - capacity).max(zero) * all(rates.settling);

            let rise = rise - (lifted + slid);
            let sediment = sediment + lifted;
            let rain = height.if_above(all(WALL / 2.0), zero, all(rates.rain));
            rise.store(stock[stock::RISE], x);
            (water.min(all(DEEPEST)) * all(rates.staying) + rain).store(stock[stock::WATER], x);
            sediment
                .if_above(trace, sediment, zero)
                .store(stock[stock::SEDIMENT], x);
            V::load(stock[stock::LOWEST], x)
                .min(rise)
                .store(stock[stock::LOWEST], x);
            (V::load(stock[stock::FLOW], x) + discharge).store(stock[stock::FLOW], x);
            x += V::COUNT;
        }
    }
}

#[cfg(test)]
mod tests {
    use cookhouse_formats::terrain::Erosion;

    use super::super::{fixed_rows, lanes::run_widest};
    use super::*;

    /// The gates see only the widest vectors of the machine that runs them.
    #[test]
    fn narrow_vectors_give_the_values_of_the_widest() {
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
        let no_stock = Stock::new(27);
        let no_offer = Offer::new(27);
        let [narrow, widest] = [false, true].map(|widest| {
            let mut stock = Stock::new(27);
            let mut offer = Offer::new(27);
            for rates in
                (0..settings.iterations).map(|iteration| Rates::new(&settings, 1.0, iteration))
            {
                run(
                    MakeOffer(fixed, [&no_stock, &stock, &no_stock], &mut offer, &rates),
                    widest,
                );
                run(
                    Trade(fixed, [&no_offer, &offer, &no_offer], &mut stock, &rates),
                    widest,
                );
            }
            stock.fields(stock.length()).concat()
        });
        assert_eq!(narrow, widest);
    }
}
