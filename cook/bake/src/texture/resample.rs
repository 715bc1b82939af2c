//! Separable resampling in floats, a band of rows at a time.

use std::f64::consts::PI;

use glam::Vec4;
use rayon::prelude::*;

/// Rows that one task produces.
const BAND: usize = 32;

/// Width and height.
pub(super) type Size = (u32, u32);

/// An image that yields floats row by row, so that the largest mip never exists in floats.
pub(super) trait Rows: Sync {
    fn size(&self) -> Size;
    fn row(&self, y: usize, out: &mut [Vec4]);
}

pub(super) struct Linear {
    pub(super) size: Size,
    pub(super) pixels: Vec<Vec4>,
}

impl Rows for Linear {
    fn size(&self) -> Size {
        self.size
    }

    fn row(&self, y: usize, out: &mut [Vec4]) {
        out.copy_from_slice(&self.pixels[y * out.len()..][..out.len()]);
    }
}

/// The filter along an axis that grows. One that shrinks takes the exact mean over each new pixel's
/// area, which conserves light and never reads across an edge.
#[derive(Clone, Copy)]
pub(super) enum Enlarge {
    /// Three lobes: sharp, with slight ringing.
    Lanczos,
    /// Linear interpolation.
    Tent,
}

/// The source pixels that make one new pixel.
struct Taps {
    first: usize,
    weights: Vec<f32>,
}

fn taps(from: u32, to: u32, filter: Enlarge) -> Vec<Taps> {
    let ratio = f64::from(from) / f64::from(to);
    let sinc = |x: f64| {
        if x.abs() < 1e-9 {
            1.0
        } else {
            libm::sin(PI * x) / (PI * x)
        }
    };
    let one = |pixel: u32| {
        let center = (f64::from(pixel) + 0.5) * ratio;
        let reach = match filter {
            _ if to <= from => ratio / 2.0,
            Enlarge::Lanczos => 3.0,
            Enlarge::Tent => 1.0,
        };
        let weight = |source: u32| {
            let offset = f64::from(source) + 0.5 - center;
            match filter {
                _ if to <= from => {
                    ((offset + 0.5).min(reach) - (offset - 0.5).max(-reach)).max(0.0)
                }
                _ if offset.abs() >= reach => 0.0,
                Enlarge::Lanczos => sinc(offset) * sinc(offset / reach),
                Enlarge::Tent => 1.0 - offset.abs(),
            }
        };
        let sources = (center - reach) as u32..((center + reach).ceil() as u32).min(from);
        let total: f64 = sources.clone().map(weight).sum();
        Taps {
            first: sources.start as usize,
            weights: sources
                .map(|source| (weight(source) / total) as f32)
                .collect(),
        }
    };
    (0..to).map(one).collect()
}

pub(super) fn resample(source: &dyn Rows, size: Size, filter: Enlarge) -> Linear {
    let across = taps(source.size().0, size.0, filter);
    let down = taps(source.size().1, size.1, filter);
    let width = across.len();
    let mut pixels = vec![Vec4::ZERO; width * down.len()];
    pixels
        .par_chunks_mut(width * BAND)
        .zip(down.par_chunks(BAND))
        .for_each(|(band, down)| {
            let top = down[0].first;
            let bottom = down
                .iter()
                .map(|taps| taps.first + taps.weights.len())
                .max()
                .unwrap_or(top);
            let mut row = vec![Vec4::ZERO; source.size().0 as usize];
            let mut narrowed = Vec::with_capacity(width * (bottom - top));
            for y in top..bottom {
                source.row(y, &mut row);
                let blend = |taps: &Taps| {
                    row[taps.first..]
                        .iter()
                        .zip(&taps.weights)
                        .map(|(p, w)| *p * *w)
                        .sum::<Vec4>()
                };
                narrowed.extend(across.iter().map(blend));
            }
            for (out, taps) in band.chunks_exact_mut(width).zip(down) {
                for (row, &weight) in narrowed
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
    Linear { size, pixels }
}
