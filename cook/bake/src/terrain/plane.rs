//! A rectangle of samples.

use glam::{DVec2, IVec2, UVec2, Vec2, Vec2Swizzles};
use rayon::prelude::*;

pub(super) struct Plane<T> {
    pub(super) size: UVec2,
    /// Row after row.
    pub(super) values: Vec<T>,
}

impl<T: Copy + Send + Sync> Plane<T> {
    pub(super) fn from_fn(size: UVec2, value: impl Fn(IVec2) -> T + Sync) -> Self {
        let each = (0..size.x * size.y).into_par_iter().with_min_len(4096);
        Self {
            size,
            values: each
                .map(|index| value(UVec2::new(index % size.x, index / size.x).as_ivec2()))
                .collect(),
        }
    }

    /// Beyond the edge it is the edge's.
    pub(super) fn get(&self, sample: IVec2) -> T {
        let at = sample
            .clamp(IVec2::ZERO, self.size.as_ivec2() - 1)
            .as_uvec2();
        self.values[(at.y * self.size.x + at.x) as usize]
    }

    pub(super) fn has(&self, sample: IVec2) -> bool {
        sample.as_uvec2().cmplt(self.size).all()
    }

    pub(super) fn set(&mut self, sample: IVec2, value: T) {
        self.values[(sample.y * self.size.x as i32 + sample.x) as usize] = value;
    }
}

impl<T: Copy + Send + Sync + Into<f32>> Plane<T> {
    pub(super) fn at(&self, sample: IVec2) -> f32 {
        self.get(sample).into()
    }

    /// The rise for each sample along both axes.
    pub(super) fn slope(&self, at: IVec2) -> Vec2 {
        let run = (at + 1).min(self.size.as_ivec2() - 1) - (at - 1).max(IVec2::ZERO);
        Vec2::from([IVec2::X, IVec2::Y].map(|step| self.at(at + step) - self.at(at - step)))
            / run.as_vec2()
    }

    pub(super) fn bilinear(&self, point: DVec2) -> f32 {
        let corner = point.floor().as_ivec2();
        let part = (point - point.floor()).as_vec2();
        let row =
            |start: IVec2| self.at(start) * (1.0 - part.x) + self.at(start + IVec2::X) * part.x;
        row(corner) * (1.0 - part.y) + row(corner + IVec2::Y) * part.y
    }

    /// Every second sample, under a tent filter. Across an edge nothing is filtered, so a slope stays a slope.
    pub(super) fn halved(&self, store: impl Fn(f32) -> T + Sync) -> Self {
        let last = self.size.as_ivec2() - 1;
        Self::from_fn(self.size / 2 + 1, |own| {
            let at = (own * 2).min(last);
            let reach = at.min(last - at).min(IVec2::ONE);
            let tent = |middle: f32, before: f32, after: f32| {
                middle + ((before - middle) + (after - middle)) / 4.0
            };
            let row = |at: IVec2| {
                tent(
                    self.at(at),
                    self.at(at - reach.with_y(0)),
                    self.at(at + reach.with_y(0)),
                )
            };
            store(tent(
                row(at),
                row(at - reach.with_x(0)),
                row(at + reach.with_x(0)),
            ))
        })
    }

    pub(super) fn range(&self) -> [f32; 2] {
        self.values
            .iter()
            .fold([f32::MAX, f32::MIN], |[least, most], &own| {
                [least.min(own.into()), most.max(own.into())]
            })
    }
}

impl Plane<f32> {
    /// The mean over a square that reaches this many samples each way.
    pub(super) fn blurred(&self, reach: i32) -> Self {
        let along_rows_and_turned = |plane: &Self| {
            let row = |y: i32| {
                let value = move |x: i32| f64::from(plane.at(IVec2::new(x, y)));
                (0..plane.size.x as i32).scan(
                    (-reach - 1..reach).map(value).sum::<f64>(),
                    move |sum, x| {
                        *sum += value(x + reach) - value(x - reach - 1);
                        Some((*sum / f64::from(2 * reach + 1)) as f32)
                    },
                )
            };
            let values = (0..plane.size.y as i32)
                .into_par_iter()
                .flat_map_iter(row)
                .collect();
            let smooth = Self {
                size: plane.size,
                values,
            };
            Self::from_fn(plane.size.yx(), |at| smooth.at(at.yx()))
        };
        along_rows_and_turned(&along_rows_and_turned(self))
    }
}
