//! A masked depth buffer. Each tile stores one coverage bit per pixel and two depths, instead of
//! one depth per pixel.
//!
//! After Hasselgren, Andersson and Akenine-Möller, "Masked Software Occlusion Culling" (2016).
//! Depth is reversed, so smaller is farther.

use glam::{DVec2, DVec3, DVec4, UVec2, Vec3Swizzles};

/// The side of a tile in pixels. Each row of a tile is one byte of its mask.
const TILE: u32 = 8;

/// Edges move out by this many pixels, so that rounding leaves no gap between neighbouring
/// triangles.
const EDGE_SLACK: f64 = 1e-4;

/// A box must be behind the occluders by this fraction of its depth.
const DEPTH_MARGIN: f64 = 1e-4;

#[derive(Clone, Copy, Default)]
struct Tile {
    /// The pixels of the working layer, and its farthest depth. The working layer collects
    /// triangles that cover only part of the tile, and becomes the reference once it is full.
    mask: u64,
    working: f32,
    /// Every pixel is covered at this depth or nearer.
    reference: f32,
}

impl Tile {
    /// Adds pixels that are covered at `depth` or nearer. Those in `outside` lie beyond the
    /// picture.
    fn merge(&mut self, covered: u64, outside: u64, depth: f32) {
        if covered == 0 || depth <= self.reference {
            return;
        }
        if covered | outside == u64::MAX {
            self.reference = depth;
        } else {
            // The paper's heuristic discards a working layer that is closer to the reference than
            // to the new triangle, as it would only hold the new depth back.
            if self.mask == 0 || depth - self.working > self.working - self.reference {
                self.mask = 0;
                self.working = depth;
            }
            self.mask |= covered;
            self.working = self.working.min(depth);
            if self.mask | outside == u64::MAX {
                self.reference = self.working;
            }
        }
        if self.working <= self.reference {
            self.mask = 0;
        }
    }
}

#[derive(Default)]
pub(super) struct MaskedDepth {
    pixels: UVec2,
    tiles: Vec<Tile>,
}

/// Returns the bits of a row from column `first` on.
fn columns_from(first: f64) -> u8 {
    (0xff_u32 << first.clamp(0.0, TILE.into()) as u32) as u8
}

/// Builds a tile's mask from the bits of each row.
fn mask_from_rows(row: impl Fn(f64) -> u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|y| row(y as f64)))
}

/// Returns the pixels of a tile for which `slope · pixel + offset` is not negative.
fn half_plane_mask(slope: DVec2, offset: f64) -> u64 {
    let reach = slope * f64::from(TILE - 1);
    if offset + reach.min(DVec2::ZERO).element_sum() >= 0.0 {
        return u64::MAX;
    }
    if offset + reach.max(DVec2::ZERO).element_sum() < 0.0 {
        return 0;
    }
    mask_from_rows(|y| match (slope.x, offset + slope.y * y) {
        (0.0, start) => u8::from(start >= 0.0) * u8::MAX,
        (rise, start) if rise > 0.0 => columns_from((-start / rise).ceil()),
        (fall, start) => !columns_from((-start / fall).floor() + 1.0),
    })
}

impl MaskedDepth {
    pub(super) fn clear(&mut self, pixels: UVec2) {
        self.pixels = pixels;
        self.tiles.clear();
        self.tiles.resize(
            ((pixels + TILE - 1) / TILE).element_product() as usize,
            Tile::default(),
        );
    }

    /// Converts clip space to pixels and depth. Pixel centres are whole numbers, and Y runs up.
    fn project(&self, clip: DVec4) -> DVec3 {
        let point = clip.truncate() / clip.w;
        ((point.xy() + 1.0) / 2.0 * self.pixels.as_dvec2() - 0.5).extend(point.z)
    }

    /// Returns the index and the first pixel of each tile that a rectangle of pixels touches.
    fn tiles_touching(
        &self,
        min: DVec2,
        max: DVec2,
    ) -> impl Iterator<Item = (usize, DVec2)> + use<> {
        let [first, last] = [min, max].map(|corner| corner.as_uvec2().min(self.pixels - 1) / TILE);
        let width = self.pixels.x.div_ceil(TILE);
        let tile = move |x: u32, y: u32| {
            (
                (y * width + x) as usize,
                (UVec2::new(x, y) * TILE).as_dvec2(),
            )
        };
        (first.y..=last.y).flat_map(move |y| (first.x..=last.x).map(move |x| tile(x, y)))
    }

    /// Draws a clip-space triangle if it is front-facing.
    pub(super) fn draw(&mut self, corners: [DVec4; 3]) {
        let mut clipped = [DVec3::ZERO; 4];
        let mut count = 0;
        // Clipping against the near plane leaves at most four corners.
        for edge in 0..3 {
            let from = corners[edge];
            let to = corners[(edge + 1) % 3];
            let from_distance = from.w - from.z;
            let to_distance = to.w - to.z;
            if from_distance >= 0.0 {
                clipped[count] = self.project(from);
                count += 1;
            }
            if (from_distance >= 0.0) != (to_distance >= 0.0) {
                let crossing = from.lerp(to, from_distance / (from_distance - to_distance));
                clipped[count] = self.project(crossing);
                count += 1;
            }
        }
        for last in 2..count {
            self.rasterize([clipped[0], clipped[last - 1], clipped[last]]);
        }
    }

    fn rasterize(&mut self, [a, b, c]: [DVec3; 3]) {
        let normal = (b - a).cross(c - a);
        // The triangle faces away, or is degenerate.
        if !(normal.z > 0.0 && normal.is_finite()) {
            return;
        }
        let min = a.min(b).min(c);
        let max = a.max(b).max(c);
        let depth_slope = -normal.xy() / normal.z;
        let to_farthest = depth_slope.min(DVec2::ZERO).element_sum() * f64::from(TILE - 1);
        let edges = [(a, b), (b, c), (c, a)]
            .map(|(from, to)| (from.xy(), (to - from).xy().perp().normalize()));
        for (index, corner) in self.tiles_touching(min.xy(), max.xy()) {
            let last = self.pixels.as_dvec2() - 1.0 - corner;
            let outside =
                !(half_plane_mask(DVec2::NEG_X, last.x) & half_plane_mask(DVec2::NEG_Y, last.y));
            let depth = (a.z + depth_slope.dot(corner - a.xy()) + to_farthest).max(min.z);
            let mut covered = !outside;
            for &(from, inward) in &edges {
                if covered != 0 {
                    covered &= half_plane_mask(inward, inward.dot(corner - from) + EDGE_SLACK);
                }
            }
            self.tiles[index].merge(covered, outside, depth as f32);
        }
    }

    /// Whether the box with these corners in clip space is wholly behind what has been drawn.
    pub(super) fn hides(&self, corners: [DVec4; 8]) -> bool {
        // A box that reaches the near plane counts as visible.
        if !corners.iter().all(|corner| corner.z < corner.w) {
            return false;
        }
        let points = corners.map(|corner| self.project(corner));
        let min = points.into_iter().fold(DVec3::MAX, DVec3::min);
        let max = points.into_iter().fold(DVec3::MIN, DVec3::max);
        let nearest = (max.z * (1.0 + DEPTH_MARGIN)) as f32;
        // The margin of one pixel covers the GPU's rounding of an outline that an occluder shares
        // with a mesh.
        self.tiles_touching(min.xy() - 1.0, max.xy() + 1.0)
            .all(|(index, _)| self.tiles[index].reference > nearest)
    }
}

#[cfg(test)]
mod tests {
    use cookhouse_fixtures::noise::Random;

    use super::*;

    #[test]
    fn masked_depth_is_conservative_and_covers_most_pixels() {
        let mut random = Random(3);
        let mut buffer = MaskedDepth::default();
        let pixels = UVec2::new(61, 35);
        let mut claims = 0;
        for _ in 0..50 {
            buffer.clear(pixels);
            let mut corner = || {
                (random.point().as_dvec3() * DVec3::new(2.0, 2.0, 0.4) + DVec3::Z / 2.0).extend(1.0)
            };
            let triangles: Vec<[DVec4; 3]> =
                (0..40).map(|_| [corner(), corner(), corner()]).collect();
            for &corners in triangles.iter() {
                buffer.draw(corners);
            }
            for pixel in (0..pixels.element_product())
                .map(|at| UVec2::new(at % pixels.x, at / pixels.x).as_dvec2())
            {
                let depth = |corners: &[DVec4; 3]| {
                    let [a, b, c] = corners.map(|corner| buffer.project(corner));
                    let weights = DVec3::from(
                        [(b, c), (c, a), (a, b)]
                            .map(|(p, q)| (p.xy() - pixel).perp_dot(q.xy() - pixel)),
                    );
                    (weights.min_element() > -0.02)
                        .then(|| weights.dot(DVec3::new(a.z, b.z, c.z)) / weights.element_sum())
                };
                let nearest = triangles.iter().filter_map(depth).fold(0.0, f64::max);
                let claimed =
                    buffer.tiles[buffer.tiles_touching(pixel, pixel).next().unwrap().0].reference;
                assert!(
                    f64::from(claimed) <= nearest + 1e-5,
                    "{claimed} over {nearest} at {pixel}"
                );
                claims += u32::from(claimed > 0.0);
            }
        }
        assert!(claims > 50 * pixels.element_product() * 3 / 4, "{claims}");
    }
}
