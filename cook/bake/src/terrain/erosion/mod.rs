//! Hydraulic and thermal erosion of a height field.
//!
//! Water runs through virtual pipes (Mei, Decaudin and Hu, "Fast Hydraulic Erosion Simulation and Visualization
//! on GPU", 2007), here to eight neighbours. Sediment rides on the same fluxes, so none is lost. Ground steeper
//! than the talus angle slides. `docs/erosion.md` gives the method.

mod kernels;
mod lanes;
mod rates;
mod rows;
mod softness;
mod sweep;

use cookhouse_formats::terrain::Erosion;
use rayon::prelude::*;

use rates::Rates;
use rows::{Fixed, Offer, Stock, WALL, fixed, offer, stock};
pub use softness::softness;

/// The peak memory of [`erode`], its argument and result included. Each row and column adds a few cells of border.
pub const BYTES_PER_CELL: u64 =
    ((fixed::FIELDS + stock::FIELDS + offer::FIELDS + 1) * size_of::<f32>()) as u64;

/// In metres. Finer cells count as this, so that slopes cannot overflow.
const FINEST_CELL: f32 = 1e-4;

/// An eroded terrain. Each field is laid out as the source's heights were.
#[derive(Clone, Debug, PartialEq)]
pub struct Eroded {
    /// In metres: the source's height, less `wear`, plus `deposit`.
    pub height: Vec<f32>,
    /// The water that left each cell, summed over the iterations. The unit is one iteration's usual rain on one
    /// cell, so the flow per iteration is about the number of cells that drain through here.
    pub flow: Vec<f32>,
    /// The metres of loose soil that lie on the worn ground.
    pub deposit: Vec<f32>,
    /// The metres of the source's ground that were cut or slid away.
    pub wear: Vec<f32>,
}

fn fixed_rows(heights: &[f32], [columns, rows]: [usize; 2], settings: &Erosion) -> Vec<Fixed> {
    let fixed_row = |y: usize| {
        let mut row = Fixed::new(columns);
        let fields = row.fields_mut(row.length());
        fields[fixed::HEIGHT].fill(WALL);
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

/// Erodes finite `heights`, in metres, which hold `size[1]` rows of `size[0]` columns, `cell_size` metres apart.
/// The settings must pass [`Erosion::check`]. The result has the same bits at any number of workers.
///
/// # Panics
///
/// If `heights` is not of that size.
pub fn erode(heights: Vec<f32>, size: [usize; 2], cell_size: f32, settings: &Erosion) -> Eroded {
    let [columns, rows] = size;
    let cells = heights.len();
    let cell_size = cell_size.max(FINEST_CELL);
    assert_eq!(cells, columns * rows, "the heights must fill the grid");
    let zeros = || vec![0.0; cells];
    if settings.iterations == 0 || cells == 0 {
        return Eroded {
            height: heights,
            flow: zeros(),
            deposit: zeros(),
            wear: zeros(),
        };
    }

    let fixed = fixed_rows(&heights, size, settings);
    let mut stock: Vec<_> = (0..rows + 2)
        .into_par_iter()
        .map(|_| Stock::new(columns))
        .collect();
    let mut offers: Vec<_> = (0..rows + 2)
        .into_par_iter()
        .map(|_| Offer::new(columns))
        .collect();
    for iteration in 0..settings.iterations {
        sweep::iterate(
            &fixed,
            &mut stock,
            &mut offers,
            &Rates::new(settings, cell_size, iteration),
        );
    }
    drop((fixed, offers));

    let mut eroded = Eroded {
        height: heights,
        flow: zeros(),
        deposit: zeros(),
        wear: zeros(),
    };
    for (y, row) in stock[1..=rows].iter().enumerate() {
        let [rise, sediment, lowest, flow] =
            [stock::RISE, stock::SEDIMENT, stock::LOWEST, stock::FLOW]
                .map(|field| &row.fields(row.length())[field][1..]);
        for (x, cell) in (y * columns..).take(columns).enumerate() {
            // What is still afloat settles where it is.
            let rise = rise[x] + sediment[x];
            eroded.height[cell] += rise * cell_size;
            eroded.flow[cell] = flow[x];
            eroded.deposit[cell] = (rise - lowest[x]) * cell_size;
            eroded.wear[cell] = lowest[x].abs() * cell_size;
        }
    }
    eroded
}
