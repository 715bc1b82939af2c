//! Hydraulic and thermal erosion of a height field.
//!
//! Water runs through virtual pipes (Mei, Decaudin and Hu, "Fast Hydraulic Erosion Simulation and
//! Visualization on GPU", 2007), here to eight neighbours. Sediment rides on the same fluxes, so
//! none is lost. Ground steeper than the talus angle slides. `docs/guides/erosion.md` gives the
//! method.

mod kernels;
mod rates;
mod rows;
mod softness;
mod sweep;

use cookhouse_formats::terrain::Erosion;
use rayon::prelude::*;

use rates::Rates;
use rows::{Fixed, Outflow, State, WALL_HEIGHT, fixed, outflow, state};
pub use softness::softness;

/// The peak memory of [`erode`], its argument and result included. Each row and column adds a few
/// cells of border.
pub const BYTES_PER_CELL: u64 =
    ((fixed::FIELDS + state::FIELDS + outflow::FIELDS + 1) * size_of::<f32>()) as u64;

/// The minimum cell size in metres. Smaller cells are clamped to it, so that slopes cannot
/// overflow.
const MIN_CELL_SIZE: f32 = 1e-4;

/// An eroded terrain. Each field is laid out as the source's heights were.
#[derive(Clone, Debug, PartialEq)]
pub struct Eroded {
    /// The eroded height in metres: the source's height, minus `wear`, plus `deposit`.
    pub height: Vec<f32>,
    /// The water that left each cell, summed over the iterations. The unit is one iteration's usual
    /// rain on one cell, so the flow per iteration is about the number of cells that drain through
    /// here.
    pub flow: Vec<f32>,
    /// The depth of loose soil on the eroded ground, in metres.
    pub deposit: Vec<f32>,
    /// The metres of the source's ground that were cut or slid away.
    pub wear: Vec<f32>,
}

impl Eroded {
    fn untouched(height: Vec<f32>) -> Self {
        let zeros = || vec![0.0; height.len()];
        Self {
            flow: zeros(),
            deposit: zeros(),
            wear: zeros(),
            height,
        }
    }
}

/// Builds the rows of heights and softness, surrounded by walls.
fn fixed_rows(heights: &[f32], size: [usize; 2], settings: &Erosion) -> Vec<Fixed> {
    let [columns, rows] = size;
    let fixed_row = |y: usize| {
        let mut row = Fixed::new(columns);
        let fields = row.fields_mut(row.length());
        fields[fixed::HEIGHT].fill(WALL_HEIGHT);
        if (1..=rows).contains(&y) {
            fields[fixed::HEIGHT][1..=columns]
                .copy_from_slice(&heights[(y - 1) * columns..][..columns]);
            for (x, cell) in fields[fixed::SOFTNESS][1..=columns].iter_mut().enumerate() {
                *cell = softness(x, y - 1, settings);
            }
        }
        row
    };
    (0..rows + 2).into_par_iter().map(fixed_row).collect()
}

/// Erodes finite `heights`, in metres, which hold `size[1]` rows of `size[0]` columns, `cell_size`
/// metres apart. The settings must pass [`Erosion::check`]. The result has the same bits at any
/// number of workers.
///
/// # Panics
///
/// If `heights` is not of that size.
pub fn erode(heights: Vec<f32>, size: [usize; 2], cell_size: f32, settings: &Erosion) -> Eroded {
    let [columns, rows] = size;
    let cells = heights.len();
    let cell_size = cell_size.max(MIN_CELL_SIZE);
    assert_eq!(cells, columns * rows, "the heights must fill the grid");
    if settings.iterations == 0 || cells == 0 {
        return Eroded::untouched(heights);
    }

    let fixed = fixed_rows(&heights, size, settings);
    let mut state: Vec<_> = (0..rows + 2)
        .into_par_iter()
        .map(|_| State::new(columns))
        .collect();
    let mut outflows: Vec<_> = (0..rows + 2)
        .into_par_iter()
        .map(|_| Outflow::new(columns))
        .collect();
    for iteration in 0..settings.iterations {
        sweep::iterate(
            &fixed,
            &mut state,
            &mut outflows,
            &Rates::new(settings, cell_size, iteration),
        );
    }
    drop((fixed, outflows));

    let mut eroded = Eroded::untouched(heights);
    for (y, row) in state[1..=rows].iter().enumerate() {
        let field = |index: usize| &row.fields(row.length())[index][1..];
        let rise = field(state::RISE);
        let sediment = field(state::SEDIMENT);
        let lowest = field(state::MIN_RISE);
        let flow = field(state::FLOW);
        for (x, cell) in (y * columns..).take(columns).enumerate() {
            // Sediment that is still suspended settles where it is.
            let rise = rise[x] + sediment[x];
            eroded.height[cell] += rise * cell_size;
            eroded.flow[cell] = flow[x];
            eroded.deposit[cell] = (rise - lowest[x]) * cell_size;
            eroded.wear[cell] = lowest[x].abs() * cell_size;
        }
    }
    eroded
}
