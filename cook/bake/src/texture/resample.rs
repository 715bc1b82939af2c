//! Separable resampling in floats, a band of rows at a time.

use std::f64::consts::PI;

use glam::Vec4;
use rayon::prelude::*;

/// The number of rows that one parallel task produces.
const BAND_ROWS: usize = 32;

/// An image's width and height, in pixels.
pub(super) type Size = (u32, u32);

/// An image that yields floats row by row, so that the largest mip never exists in floats.
pub(super) trait RowSource: Sync {
    fn size(&self) -> Size;
    fn row(&self, y: usize, out: &mut [Vec4]);
}

pub(super) struct FloatImage {
    pub(super) size: Size,
    pub(super) pixels: Vec<Vec4>,
}

impl RowSource for FloatImage {
    fn size(&self) -> Size {
        self.size
    }

    fn row(&self, y: usize, out: &mut [Vec4]) {
        out.copy_from_slice(&self.pixels[y * out.len()..][..out.len()]);
    }
}

/// The filter for an axis that is enlarged. An axis that shrinks takes the exact mean over each new
/// pixel's area, which conserves energy and never reads across an edge.
#[derive(Clone, Copy)]
pub(super) enum UpscaleFilter {
    /// A three-lobed Lanczos filter, which is sharp but rings slightly.
    Lanczos,
    /// A tent filter, which interpolates linearly.
    Tent,
}

/// The source pixels that contribute to one output pixel.
struct Taps {
    first: usize,
    weights: Vec<f32>,
}

/// Returns the taps of each new pixel along an axis that changes from `from` pixels to `to`.
fn taps(from: u32, to: u32, filter: UpscaleFilter) -> Vec<Taps> {
    let ratio = f64::from(from) / f64::from(to);
    let sinc = |x: f64| {
        if x.abs() < 1e-9 {
            1.0
        } else {
            libm::sin(PI * x) / (PI * x)
        }
    };
    let taps_of = |pixel: u32| {
        let center = (f64::from(pixel) + 0.5) * ratio;
        let radius = match filter {
            _ if to <= from => ratio / 2.0,
            UpscaleFilter::Lanczos => 3.0,
            UpscaleFilter::Tent => 1.0,
        };
        let weight = |source: u32| {
            let offset = f64::from(source) + 0.5 - center;
            match filter {
                _ if to <= from => {
                    ((offset + 0.5).min(radius) - (offset - 0.5).max(-radius)).max(0.0)
                }
                _ if offset.abs() >= radius => 0.0,
                UpscaleFilter::Lanczos => sinc(offset) * sinc(offset / radius),
                UpscaleFilter::Tent => 1.0 - offset.abs(),
            }
        };
        let sources = (center - radius) as u32..((center + radius).ceil() as u32).min(from);
        let total: f64 = sources.clone().map(weight).sum();
        Taps {
            first: sources.start as usize,
            weights: sources
                .map(|source| (weight(source) / total) as f32)
                .collect(),
        }
    };
    (0..to).map(taps_of).collect()
}

/// Resizes an image, filtering each band along its rows and then down its columns.
pub(super) fn resample(source: &dyn RowSource, size: Size, filter: UpscaleFilter) -> FloatImage {
    let column_taps = taps(source.size().0, size.0, filter);
    let row_taps = taps(source.size().1, size.1, filter);
    let width = column_taps.len();
    let mut pixels = vec![Vec4::ZERO; width * row_taps.len()];
    pixels
        .par_chunks_mut(width * BAND_ROWS)
        .zip(row_taps.par_chunks(BAND_ROWS))
        .for_each(|(band, row_taps)| {
            let top = row_taps[0].first;
            let bottom = row_taps
                .iter()
                .map(|taps| taps.first + taps.weights.len())
                .max()
                .unwrap_or(top);
            let mut row = vec![Vec4::ZERO; source.size().0 as usize];
            let mut filtered_rows = Vec::with_capacity(width * (bottom - top));
            for y in top..bottom {
                source.row(y, &mut row);
                let blend = |taps: &Taps| {
                    row[taps.first..]
                        .iter()
                        .zip(&taps.weights)
                        .map(|(pixel, weight)| *pixel * *weight)
                        .sum::<Vec4>()
                };
                filtered_rows.extend(column_taps.iter().map(blend));
            }
            for (out, taps) in band.chunks_exact_mut(width).zip(row_taps) {
                for (row, &weight) in filtered_rows
                    .chunks_exact(width)
                    .skip(taps.first - top)
                    .zip(&taps.weights)
                {
                    for (out, &pixel) in out.iter_mut().zip(row) {
                        *out += pixel * weight;
                    }
                }
            }
        });
    FloatImage { size, pixels }
}
