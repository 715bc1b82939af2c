//! Separable resampling in floats, a band of rows at a time.

use std::f64::consts::PI;

use glam::Vec4;
use rayon::prelude::*;

/// The number of rows that one parallel task produces.
pub(super) const BAND_ROWS: usize = 8;

/// An image of more pixels than this is not kept in floats, which take 16 bytes each.
const MAX_KEPT_PIXELS: u64 = 2048 * 2048;

/// An image's width and height, in pixels.
pub(super) type Size = (u32, u32);

/// An image that yields floats a few rows at a time, so that a large one never exists in floats.
pub(super) trait RowSource: Sync {
    fn size(&self) -> Size;
    /// Fills `out` with whole rows, from the row `top` on.
    fn rows(&self, top: usize, out: &mut [Vec4]);

    /// Returns `count` pixels of whole rows. They are put in `scratch` unless they exist already.
    fn view<'a>(&'a self, top: usize, count: usize, scratch: &'a mut Vec<Vec4>) -> &'a [Vec4] {
        scratch.resize(count, Vec4::ZERO);
        self.rows(top, scratch);
        scratch
    }

    /// Fills `out` with the mean of each square of four pixels in the rows `top` and `top + 1`.
    fn halve(&self, top: usize, out: &mut [Vec4], scratch: &mut Vec<Vec4>) {
        halve_texels(self.view(top, 4 * out.len(), scratch), out, |&pixel| pixel);
    }
}

/// Averages squares of four among the first two rows of `texels`, which are twice as wide as `out`.
#[inline(always)]
pub(super) fn halve_texels<T>(texels: &[T], out: &mut [Vec4], linear: impl Fn(&T) -> Vec4) {
    let (upper, lower) = texels.as_chunks::<2>().0.split_at(out.len());
    for (pixel, ([a, b], [c, d])) in out.iter_mut().zip(upper.iter().zip(lower)) {
        *pixel = ((linear(a) + linear(b)) + (linear(c) + linear(d))) * 0.25;
    }
}

pub(super) struct FloatImage {
    pub(super) size: Size,
    pub(super) pixels: Vec<Vec4>,
}

impl RowSource for FloatImage {
    fn size(&self) -> Size {
        self.size
    }

    fn rows(&self, top: usize, out: &mut [Vec4]) {
        out.copy_from_slice(&self.pixels[top * self.size.0 as usize..][..out.len()]);
    }

    fn view<'a>(&'a self, top: usize, count: usize, _: &'a mut Vec<Vec4>) -> &'a [Vec4] {
        &self.pixels[top * self.size.0 as usize..][..count]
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

/// An image at another size, whose rows are filtered when they are asked for.
pub(super) struct Resampled<'a> {
    source: &'a dyn RowSource,
    size: Size,
    /// The taps of the columns and of the rows. There are none if both sides are exactly halved.
    taps: Option<[Vec<Taps>; 2]>,
}

impl<'a> Resampled<'a> {
    pub(super) fn new(source: &'a dyn RowSource, size: Size, filter: UpscaleFilter) -> Self {
        let (from_width, from_height) = source.size();
        let (width, height) = size;
        let is_halved = from_width == 2 * width && from_height == 2 * height;
        Self {
            source,
            size,
            taps: (!is_halved).then(|| {
                [
                    taps(from_width, width, filter),
                    taps(from_height, height, filter),
                ]
            }),
        }
    }

    /// Calls `visit` with these rows. A small image is filtered once and kept meanwhile. A large one
    /// would take too much memory, so it is filtered again each time that it is read.
    pub(super) fn with_rows<T>(&self, visit: impl FnOnce(&dyn RowSource) -> T) -> T {
        let (width, height) = self.size;
        if u64::from(width) * u64::from(height) > MAX_KEPT_PIXELS {
            visit(self)
        } else {
            visit(&self.to_floats())
        }
    }

    fn to_floats(&self) -> FloatImage {
        let width = self.size.0 as usize;
        let mut pixels = bytemuck::zeroed_vec(width * self.size.1 as usize);
        let bands = pixels.par_chunks_mut(width * BAND_ROWS).enumerate();
        bands.for_each(|(band, out)| self.rows(band * BAND_ROWS, out));
        FloatImage {
            size: self.size,
            pixels,
        }
    }

    fn halve_rows(&self, top: usize, out: &mut [Vec4]) {
        let width = self.size.0 as usize;
        let mut scratch = Vec::new();
        for (y, row) in (top..).zip(out.chunks_exact_mut(width)) {
            self.source.halve(2 * y, row, &mut scratch);
        }
    }
}

impl RowSource for Resampled<'_> {
    fn size(&self) -> Size {
        self.size
    }

    /// Filters along the rows, and then down the columns.
    fn rows(&self, top: usize, out: &mut [Vec4]) {
        let Some([column_taps, row_taps]) = &self.taps else {
            return self.halve_rows(top, out);
        };
        let width = column_taps.len();
        let row_taps = &row_taps[top..][..out.len() / width];
        let first = row_taps[0].first;
        let ends = row_taps.iter().map(|taps| taps.first + taps.weights.len());
        let end = ends.max().unwrap_or(first);

        let source_width = self.source.size().0 as usize;
        let mut band = vec![Vec4::ZERO; source_width * BAND_ROWS];
        let mut filtered_rows = Vec::with_capacity(width * (end - first));
        for y in (first..end).step_by(BAND_ROWS) {
            let band = &mut band[..source_width * BAND_ROWS.min(end - y)];
            self.source.rows(y, band);
            for row in band.chunks_exact(source_width) {
                let blend = |taps: &Taps| {
                    let pixels = row[taps.first..].iter().zip(&taps.weights);
                    pixels.map(|(pixel, weight)| *pixel * *weight).sum::<Vec4>()
                };
                filtered_rows.extend(column_taps.iter().map(blend));
            }
        }
        out.fill(Vec4::ZERO);
        for (out, taps) in out.chunks_exact_mut(width).zip(row_taps) {
            let rows = filtered_rows.chunks_exact(width).skip(taps.first - first);
            for (row, &weight) in rows.zip(&taps.weights) {
                for (out, &pixel) in out.iter_mut().zip(row) {
                    *out += pixel * weight;
                }
            }
        }
    }
}

/// Resizes an image.
pub(super) fn resample(source: &dyn RowSource, size: Size, filter: UpscaleFilter) -> FloatImage {
    Resampled::new(source, size, filter).to_floats()
}
