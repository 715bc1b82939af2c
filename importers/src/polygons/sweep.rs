//! Triangulates a simple polygon in O(n log n), by a sweep that cuts it into monotone pieces and triangulates each
//! as it goes. After Garey, Johnson, Preparata and Tarjan, "Triangulating a Simple Polygon" (1978).

use std::cmp::Ordering;
use std::collections::BTreeMap;

use glam::DVec2;

/// The triangles of a polygon whose `points` run anticlockwise, as indices into them.
/// Returns `None` if the outline crosses or touches itself so that the sweep cannot follow it.
pub(super) fn triangulate(points: &[DVec2]) -> Option<Vec<[usize; 3]>> {
    // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
    let corners: Vec<Corner> = (0..)
        .zip(points)
        .map(|(index, &point)| Corner {
            index,
            point: point + 0.0,
        })
        .collect();
    let mut order = corners.clone();
    order.sort_unstable_by(Corner::sweep_order);

    let mut sweep = Sweep::default();
    for corner in order {
        let previous = corners[(corner.index + corners.len() - 1) % corners.len()];
        let next = corners[(corner.index + 1) % corners.len()];
        sweep.visit(previous, corner, next)?;
    }

    // If the triangles share the polygon's outline and all have its winding, they cover it exactly
    // once. Where corners repeat, the sweep may lose the outline, which the area then shows.
    let is_anticlockwise = |&[a, b, c]: &[Corner; 3]| {
        signed_double_area(a, b, c) >= -FLATNESS_TOLERANCE * longest_side_squared(a, b, c)
    };
    let mut covered = 0.0;
    for &[a, b, c] in &sweep.triangles {
        covered += signed_double_area(a, b, c);
    }
    let mut enclosed = 0.0;
    for &[b, c] in corners.array_windows() {
        enclosed += signed_double_area(corners[0], b, c);
    }
    let is_complete = sweep.triangles.len() + 2 == points.len()
        && sweep.triangles.iter().all(is_anticlockwise)
        && (covered - enclosed).abs() <= enclosed * AREA_TOLERANCE;
    is_complete.then(|| {
        sweep
            .triangles
            .iter()
            .map(|triangle| triangle.map(|corner| corner.index))
            .collect()
    })
}

/// Rounding may change a sum of areas by this fraction.
const AREA_TOLERANCE: f64 = 1e-9;

/// A triangle whose height is less than this fraction of its longest side counts as flat, and is
/// accepted even if rounding has made it clockwise.
const FLATNESS_TOLERANCE: f64 = 1e-12;

#[derive(Clone, Copy)]
struct Corner {
    index: usize,
    point: DVec2,
}

impl Corner {
    /// The sweep goes up, and from left to right along a horizontal line.
    fn sweep_order(&self, other: &Self) -> Ordering {
        let by_height = self.point.y.total_cmp(&other.point.y);
        by_height
            .then(self.point.x.total_cmp(&other.point.x))
            .then(self.index.cmp(&other.index))
    }
}

/// Twice the signed area of a triangle: positive if it turns anticlockwise.
fn signed_double_area(a: Corner, b: Corner, c: Corner) -> f64 {
    (b.point - a.point).perp_dot(c.point - a.point)
}

fn longest_side_squared(a: Corner, b: Corner, c: Corner) -> f64 {
    let sides = [b.point - a.point, c.point - b.point, a.point - c.point];
    sides
        .map(DVec2::length_squared)
        .into_iter()
        .fold(0.0, f64::max)
}

/// An edge that crosses the sweep line. Such edges are ordered from left to right.
#[derive(Clone, Copy)]
struct Edge {
    lower: Corner,
    upper: Corner,
}

impl Ord for Edge {
    fn cmp(&self, other: &Self) -> Ordering {
        // Edges do not cross, so it is enough to test which side of the earlier edge the later one starts on.
        match self.lower.sweep_order(&other.lower) {
            Ordering::Equal => Ordering::Equal,
            Ordering::Less => other.cmp(self).reverse(),
            Ordering::Greater if signed_double_area(other.lower, other.upper, self.lower) > 0.0 => {
                Ordering::Less
            }
            Ordering::Greater => Ordering::Greater,
        }
    }
}

impl PartialOrd for Edge {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Edge {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Edge {}

#[derive(Clone, Copy, PartialEq)]
enum Side {
    Left,
    Right,
}

/// The untriangulated part of a monotone polygon below the sweep line: its lowest corner, and a reflex chain
/// up one side.
struct MonotonePolygon {
    chain: Vec<Corner>,
    side: Side,
}

impl MonotonePolygon {
    fn starting_at(corner: Corner) -> Self {
        Self {
            chain: vec![corner],
            side: Side::Left,
        }
    }

    fn top(&self) -> Corner {
        self.chain[self.chain.len() - 1]
    }

    /// The anticlockwise triangle between a link of the chain and a corner above it.
    fn triangle(&self, lower: Corner, upper: Corner, corner: Corner) -> [Corner; 3] {
        match self.side {
            Side::Left => [upper, lower, corner],
            Side::Right => [lower, upper, corner],
        }
    }

    /// Joins the whole chain to `corner`.
    fn close(&self, corner: Corner, triangles: &mut Vec<[Corner; 3]>) {
        for &[lower, upper] in self.chain.array_windows() {
            triangles.push(self.triangle(lower, upper, corner));
        }
    }

    /// Adds the polygon's next corner, and emits every triangle that the corner completes.
    fn advance(mut self, corner: Corner, side: Side, triangles: &mut Vec<[Corner; 3]>) -> Self {
        if side != self.side {
            self.close(corner, triangles);
            return Self {
                chain: vec![self.top(), corner],
                side,
            };
        }
        while let [.., lower, upper] = self.chain[..] {
            let [a, b, c] = self.triangle(lower, upper, corner);
            if signed_double_area(a, b, c) <= 0.0 {
                break;
            }
            triangles.push([a, b, c]);
            self.chain.pop();
        }
        self.chain.push(corner);
        self
    }
}

/// An interval of the sweep line that is inside the polygon.
enum Span {
    Single(MonotonePolygon),
    /// Two monotone polygons that have met at a merge vertex. The span's next corner is joined to that vertex.
    Merged(MonotonePolygon, MonotonePolygon),
}

impl Span {
    /// Returns the monotone polygon that continues above a corner at one end of the span.
    fn advance(
        self,
        corner: Corner,
        side: Side,
        triangles: &mut Vec<[Corner; 3]>,
    ) -> MonotonePolygon {
        match (self, side) {
            (Self::Single(polygon), _) => polygon.advance(corner, side, triangles),
            (Self::Merged(ending, continuing), Side::Left)
            | (Self::Merged(continuing, ending), Side::Right) => {
                ending.close(corner, triangles);
                continuing.advance(corner, side, triangles)
            }
        }
    }

    /// Returns the monotone polygons to the left and to the right of a split vertex within the span.
    fn split(
        self,
        corner: Corner,
        triangles: &mut Vec<[Corner; 3]>,
    ) -> (MonotonePolygon, MonotonePolygon) {
        let (left, right) = match self {
            Self::Merged(left, right) => (left, right),
            Self::Single(polygon) => {
                let new = MonotonePolygon::starting_at(polygon.top());
                if polygon.side == Side::Left {
                    (new, polygon)
                } else {
                    (polygon, new)
                }
            }
        };
        (
            left.advance(corner, Side::Right, triangles),
            right.advance(corner, Side::Left, triangles),
        )
    }

    fn close(self, corner: Corner, triangles: &mut Vec<[Corner; 3]>) {
        match self {
            Self::Single(polygon) => polygon.close(corner, triangles),
            Self::Merged(left, right) => {
                left.close(corner, triangles);
                right.close(corner, triangles);
            }
        }
    }
}

#[derive(Default)]
struct Sweep {
    /// The spans, keyed by the edge at their left end.
    spans: BTreeMap<Edge, Span>,
    triangles: Vec<[Corner; 3]>,
}

impl Sweep {
    /// Removes and returns the span that contains `corner` or ends at it.
    fn remove_span_at(&mut self, corner: Corner) -> Option<(Edge, Span)> {
        // A zero-length edge at the corner sorts just after the left edge of the span around it.
        let probe = Edge {
            lower: corner,
            upper: corner,
        };
        let (&edge, _) = self.spans.range(..probe).next_back()?;
        self.spans.remove_entry(&edge)
    }

    /// Handles one corner by its vertex type, as de Berg et al. name them. Returns `None` if the outline is not simple.
    ///
    /// The outline runs down the left end of a span, and up its right end.
    fn visit(&mut self, previous: Corner, corner: Corner, next: Corner) -> Option<()> {
        let comes_down = previous.sweep_order(&corner).is_gt();
        let goes_down = next.sweep_order(&corner).is_lt();
        let is_convex = signed_double_area(previous, corner, next) > 0.0;
        let edge_above = Edge {
            lower: corner,
            upper: previous,
        };
        let edge_below = Edge {
            lower: next,
            upper: corner,
        };
        match (comes_down, goes_down) {
            // A regular vertex on the left boundary continues its span.
            (true, true) => {
                let polygon = self.spans.remove(&edge_below)?.advance(
                    corner,
                    Side::Left,
                    &mut self.triangles,
                );
                self.spans.insert(edge_above, Span::Single(polygon));
            }
            // A regular vertex on the right boundary does too.
            (false, false) => {
                let (edge, span) = self.remove_span_at(corner)?;
                let polygon = span.advance(corner, Side::Right, &mut self.triangles);
                self.spans.insert(edge, Span::Single(polygon));
            }
            // A start vertex opens a span.
            (true, false) if is_convex => {
                self.spans.insert(
                    edge_above,
                    Span::Single(MonotonePolygon::starting_at(corner)),
                );
            }
            // A split vertex divides a span in two.
            (true, false) => {
                let (edge, span) = self.remove_span_at(corner)?;
                let (left, right) = span.split(corner, &mut self.triangles);
                self.spans.insert(edge, Span::Single(left));
                self.spans.insert(edge_above, Span::Single(right));
            }
            // An end vertex closes a span.
            (false, true) if is_convex => self
                .spans
                .remove(&edge_below)?
                .close(corner, &mut self.triangles),
            // A merge vertex joins two spans.
            (false, true) => {
                let right = self.spans.remove(&edge_below)?.advance(
                    corner,
                    Side::Left,
                    &mut self.triangles,
                );
                let (edge, span) = self.remove_span_at(corner)?;
                let left = span.advance(corner, Side::Right, &mut self.triangles);
                self.spans.insert(edge, Span::Merged(left, right));
            }
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use std::f64::consts::TAU;

    use super::*;

    fn area(points: &[DVec2]) -> f64 {
        let next = points.iter().cycle().skip(1);
        points
            .iter()
            .zip(next)
            .map(|(from, &to)| from.perp_dot(to))
            .sum::<f64>()
            / 2.0
    }

    /// Overlapping triangles, or any outside the outline, would add up to more than its area.
    fn assert_covered(outline: &[DVec2]) {
        for quarter_turns in [0.0, 0.37, 1.0, 2.0, 3.0] {
            let rotation = DVec2::from_angle(quarter_turns * TAU / 4.0);
            let rotation = if quarter_turns.fract() == 0.0 {
                rotation.round()
            } else {
                rotation
            };
            let points: Vec<DVec2> = outline
                .iter()
                .map(|&point| rotation.rotate(point))
                .collect();
            let triangles = triangulate(&points).expect("the outline is simple");
            let covered: f64 = triangles
                .iter()
                .map(|triangle| area(&triangle.map(|index| points[index])).abs())
                .sum();
            assert_eq!(triangles.len(), points.len() - 2);
            assert!(
                (covered / area(&points) - 1.0).abs() < 1e-9,
                "{covered} for {}",
                area(&points)
            );
        }
    }

    #[test]
    fn jagged_stars_are_covered_exactly_once() {
        for corners in 4..200u32 {
            let radius =
                |corner: u32| 0.1 + (f64::from(corner * corner + corners) * 0.618_034).fract();
            let point = |corner| {
                DVec2::from_angle(TAU * f64::from(corner) / f64::from(corners)) * radius(corner)
            };
            assert_covered(&(0..corners).map(point).collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_spiral_is_covered_exactly_once() {
        let wall = |step: u32, offset: f64| {
            DVec2::from_angle(f64::from(step) * 0.1) * (f64::from(step) * 0.1 + offset)
        };
        let outer = (0..500).map(|step| wall(step, 4.0));
        let inner = (0..500).rev().map(|step| wall(step, 1.0));
        assert_covered(&outer.chain(inner).collect::<Vec<_>>());
    }

    #[test]
    fn a_comb_with_level_and_collinear_edges_is_covered_exactly_once() {
        let mut outline: Vec<DVec2> = (0..=99).map(|x| DVec2::new(f64::from(x), 0.0)).collect();
        for tooth in (0..50).rev() {
            let left = f64::from(tooth * 2);
            let corners = [
                [left + 1.0, 1.0],
                [left + 1.0, 5.0],
                [left, 5.0],
                [left, 1.0],
            ];
            outline.extend(corners.map(DVec2::from));
        }
        assert_covered(&outline);
    }

    #[test]
    fn a_self_intersecting_outline_is_rejected() {
        let bow_tie = [[0.0, 0.0], [4.0, 0.0], [0.0, 2.0], [1.0, 2.5]].map(DVec2::from);
        assert!(triangulate(&bow_tie).is_none());
    }
}
