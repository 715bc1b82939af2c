//! Puts each simplified triangle into a single texture chart, as a triangle across two charts would
//! show all of the image between them.
//!
//! A corner that lies in another chart than its triangle is a *stray*. It keeps its place and its
//! normal, and takes the texture coordinates of the nearest point of the triangle's chart. The
//! texture there then *slides* by the distance to that point.
//!
//! `mesh/mod.rs` defines *patch*, *row* and *lane*.

use foldhash::HashMap;
use glam::Vec3;

use super::charts::POSITION_AND_NORMAL_LANES;
use super::patch::Patch;

/// A point on an edge of a chart.
#[derive(Clone, Copy)]
struct ChartPoint {
    /// The chart's nearest vertex.
    from: u32,
    /// The edge's other end.
    to: u32,
    /// How far along the edge it lies, from 0 to 1.
    along: f32,
    /// The distance from the stray.
    slide: f32,
}

/// The changes that put every triangle of one simplification into one chart.
#[derive(Default)]
pub(super) struct Repairs {
    /// Each stray's place in the index list, and the point that it takes its attributes from.
    strays: Vec<(usize, ChartPoint)>,
    /// The largest slide of the texture on any triangle, as a root mean square over that triangle.
    pub(super) error: f32,
}

impl Repairs {
    /// Points the strays among `indices` at new vertices.
    pub(super) fn apply(self, patch: &mut Patch, indices: &mut [u32]) {
        // Strays at one position that join one chart have the same nearest vertex, and share a copy.
        let mut replacements = HashMap::default();
        for (corner, point) in self.strays {
            let stray = indices[corner];
            indices[corner] = *replacements
                .entry((patch.position_id(stray), point.from))
                .or_insert_with(|| with_attributes_at(patch, stray, point));
        }
    }
}

/// Finds the points of a patch's charts that are nearest to its vertices.
pub(super) struct ChartSearch<'a> {
    patch: &'a Patch<'a>,
    /// Each vertex's chart.
    charts: &'a [u32],
    /// The triangles before simplifying, sorted by their chart.
    triangles: Vec<[u32; 3]>,
    /// The results so far, by position ID and chart.
    found: HashMap<(u32, u32), ChartPoint>,
}

impl<'a> ChartSearch<'a> {
    pub(super) fn new(patch: &'a Patch<'a>, charts: &'a [u32], before: &[u32]) -> Self {
        let mut triangles = before.as_chunks::<3>().0.to_vec();
        triangles.sort_by_key(|triangle| charts[triangle[0] as usize]);
        Self {
            patch,
            charts,
            triangles,
            found: HashMap::default(),
        }
    }

    /// Gives each triangle of `after` to that chart of its corners in which it slides least.
    pub(super) fn plan_repairs(&mut self, after: &[u32]) -> Repairs {
        let mut repairs = Repairs::default();
        for (index, &triangle) in after.as_chunks::<3>().0.iter().enumerate() {
            let corner_charts = triangle.map(|vertex| self.charts[vertex as usize]);
            if corner_charts == [corner_charts[0]; 3] {
                continue;
            }
            let mut best_slide = f32::INFINITY;
            let mut best_points = [None; 3];
            for chart in corner_charts {
                let points = triangle.map(|vertex| self.point_for_stray(vertex, chart));
                let slides = points.map(|point| point.map_or(0.0, |point| point.slide));
                let slide = rms_over_triangle(slides);
                if slide < best_slide {
                    best_slide = slide;
                    best_points = points;
                }
            }
            for (corner, point) in (index * 3..).zip(best_points) {
                if let Some(point) = point {
                    repairs.strays.push((corner, point));
                }
            }
            repairs.error = repairs.error.max(best_slide);
        }
        repairs
    }

    /// The point of `chart` that `vertex` would take its attributes from, or `None` if the vertex
    /// is in that chart.
    fn point_for_stray(&mut self, vertex: u32, chart: u32) -> Option<ChartPoint> {
        if self.charts[vertex as usize] == chart {
            return None;
        }
        let key = (self.patch.position_id(vertex), chart);
        if let Some(&point) = self.found.get(&key) {
            return Some(point);
        }
        let point = self.nearest_point(self.patch.position(vertex), chart);
        self.found.insert(key, point);
        Some(point)
    }

    /// Finds the chart's nearest vertex, and then the nearest point on the edges at that vertex.
    fn nearest_point(&self, target: Vec3, chart: u32) -> ChartPoint {
        let chart_of = |triangle: &[u32; 3]| self.charts[triangle[0] as usize];
        let start = self
            .triangles
            .partition_point(|triangle| chart_of(triangle) < chart);
        let end = self
            .triangles
            .partition_point(|triangle| chart_of(triangle) <= chart);
        let triangles = &self.triangles[start..end];

        // A chart's label is one of its vertices.
        let mut from = chart;
        let mut least = f32::INFINITY;
        for &vertex in triangles.as_flattened() {
            let squared = self.patch.position(vertex).distance_squared(target);
            if squared < least {
                least = squared;
                from = vertex;
            }
        }
        let origin = self.patch.position(from);
        let mut nearest = ChartPoint {
            from,
            to: from,
            along: 0.0,
            slide: origin.distance(target),
        };
        for triangle in triangles.iter().filter(|triangle| triangle.contains(&from)) {
            for &to in triangle {
                let edge = self.patch.position(to) - origin;
                let length_squared = edge.length_squared().max(f32::MIN_POSITIVE);
                let along = ((target - origin).dot(edge) / length_squared).clamp(0.0, 1.0);
                let slide = (origin + edge * along).distance(target);
                if slide < nearest.slide {
                    nearest = ChartPoint {
                        from,
                        to,
                        along,
                        slide,
                    };
                }
            }
        }
        nearest
    }
}

/// The root mean square of a value that is interpolated between a triangle's corners.
pub(super) fn rms_over_triangle([a, b, c]: [f32; 3]) -> f32 {
    ((a * a + b * b + c * c + a * b + b * c + c * a) / 6.0).sqrt()
}

/// Returns a vertex with the position and the normal of `stray`, and the other attributes of
/// `point`.
fn with_attributes_at(patch: &mut Patch, stray: u32, point: ChartPoint) -> u32 {
    if patch.position_id(point.from) == patch.position_id(stray) {
        return point.from;
    }
    let mut vertex = patch.copy(point.from);
    vertex.position_id = patch.position_id(stray);
    vertex.row[..POSITION_AND_NORMAL_LANES]
        .copy_from_slice(&patch.row(stray)[..POSITION_AND_NORMAL_LANES]);
    let uv_lanes = 2 * usize::from(patch.mesh.format.uv_sets);
    for lane in POSITION_AND_NORMAL_LANES..POSITION_AND_NORMAL_LANES + uv_lanes {
        let change = f64::from(patch.row(point.to)[lane]) - f64::from(vertex.row[lane]);
        vertex.row[lane] += (change * f64::from(point.along)).round() as i32;
    }
    patch.add(vertex)
}
