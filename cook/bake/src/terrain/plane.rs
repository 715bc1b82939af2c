//! A rectangle of samples.

use glam::{DVec2, IVec2, UVec2, Vec2, Vec2Swizzles};
use rayon::prelude::*;

pub(super) struct Plane<T> {
    pub(super) size: UVec2,
    /// The samples, row after row.
    pub(super) values: Vec<T>,
}

impl<T: Copy + Send + Sync> Plane<T> {
    pub(super) fn from_fn(size: UVec2, value: impl Fn(IVec2) -> T + Sync) -> Self {
        let indices = (0..size.x * size.y).into_par_iter().with_min_len(4096);
        Self {
            size,
            values: indices
                .map(|index| value(UVec2::new(index % size.x, index / size.x).as_ivec2()))
                .collect(),
        }
    }

    /// Returns a sample. Coordinates beyond the edge are clamped to it.
    pub(super) fn get(&self, sample: IVec2) -> T {
        let clamped = sample
            .clamp(IVec2::ZERO, self.size.as_ivec2() - 1)
            .as_uvec2();
        self.values[(clamped.y * self.size.x + clamped.x) as usize]
    }

    pub(super) fn contains(&self, sample: IVec2) -> bool {
        sample.as_uvec2().cmplt(self.size).all()
    }

    pub(super) fn set(&mut self, sample: IVec2, value: T) {
        self.values[(sample.y * self.size.x as i32 + sample.x) as usize] = value;
    }
}

impl<T: Copy + Send + Sync + Into<f32>> Plane<T> {
    /// Returns a sample as a float, clamping as [`Self::get`] does.
    pub(super) fn at(&self, sample: IVec2) -> f32 {
        self.get(sample).into()
    }

    /// Returns the gradient per sample, by central differences.
    pub(super) fn slope(&self, sample: IVec2) -> Vec2 {
        let run = (sample + 1).min(self.size.as_ivec2() - 1) - (sample - 1).max(IVec2::ZERO);
        Vec2::from([IVec2::X, IVec2::Y].map(|step| self.at(sample + step) - self.at(sample - step)))
            / run.as_vec2()
    }

    pub(super) fn bilinear(&self, point: DVec2) -> f32 {
        let corner = point.floor().as_ivec2();
        let fraction = (point - point.floor()).as_vec2();
        let row = |start: IVec2| {
            self.at(start) * (1.0 - fraction.x) + self.at(start + IVec2::X) * fraction.x
        };
        row(corner) * (1.0 - fraction.y) + row(corner + IVec2::Y) * fraction.y
    }

    /// Downsamples by two with a tent filter. Edge samples are not filtered across the edge, so a
    /// slope stays a slope.
    pub(super) fn halved(&self, quantize: impl Fn(f32) -> T + Sync) -> Self {
        let last = self.size.as_ivec2() - 1;
        Self::from_fn(self.size / 2 + 1, |coarse_sample| {
            let sample = (coarse_sample * 2).min(last);
            let radius = sample.min(last - sample).min(IVec2::ONE);
            let tent = |middle: f32, before: f32, after: f32| {
                middle + ((before - middle) + (after - middle)) / 4.0
            };
            let row = |sample: IVec2| {
                tent(
                    self.at(sample),
                    self.at(sample - radius.with_y(0)),
                    self.at(sample + radius.with_y(0)),
                )
            };
            quantize(tent(
                row(sample),
                row(sample - radius.with_x(0)),
                row(sample + radius.with_x(0)),
            ))
        })
    }

    /// Returns the minimum and the maximum value.
    pub(super) fn range(&self) -> [f32; 2] {
        self.values
            .iter()
            .fold([f32::MAX, f32::MIN], |[min, max], &value| {
                [min.min(value.into()), max.max(value.into())]
            })
    }
}

impl Plane<f32> {
    /// Applies a box blur that reaches `radius` samples in each direction.
    pub(super) fn blurred(&self, radius: i32) -> Self {
        self.rows_blurred(radius)
            .transposed()
            .rows_blurred(radius)
            .transposed()
    }

    fn rows_blurred(&self, radius: i32) -> Self {
        let blur_row = |y: i32| {
            let value = move |x: i32| f64::from(self.at(IVec2::new(x, y)));
            let mut window_sum: f64 = (-radius - 1..radius).map(value).sum();
            (0..self.size.x as i32).map(move |x| {
                window_sum += value(x + radius) - value(x - radius - 1);
                (window_sum / f64::from(2 * radius + 1)) as f32
            })
        };
        let rows = (0..self.size.y as i32).into_par_iter();
        Self {
            size: self.size,
            values: rows.flat_map_iter(blur_row).collect(),
        }
    }

    fn transposed(&self) -> Self {
        Self::from_fn(self.size.yx(), |sample| self.at(sample.yx()))
    }
}
