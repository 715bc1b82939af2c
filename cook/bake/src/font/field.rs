//! Turns a glyph's outline into a signed distance field.

use cookhouse_formats::game::Font;
use glam::Vec2;

/// Each curve is flattened into this many line segments.
const CURVE_SEGMENTS: u8 = 8;

/// Outlines that are larger than this many ems, or have this many lines, are refused.
const MAX_EMS: f32 = 12.0;
const MAX_LINES: usize = 20_000;

/// To decide whether a line is an edge of the glyph, points this many texels to either side of it
/// are tested.
const EDGE_PROBE: f32 = 0.02;

/// One glyph's signed distance field.
#[derive(Default)]
pub(super) struct DistanceField {
    /// The top left corner relative to the glyph's origin, in texels.
    pub(super) corner: Vec2,
    pub(super) size: [u16; 2],
    /// The distances, row after row. 127.5 is the outline, and 255 is `Font::SPREAD` texels inside
    /// it.
    pub(super) texels: Vec<u8>,
}

/// A glyph's contours as line segments, in texels and with Y down.
pub(super) struct Outline {
    lines: Vec<[Vec2; 2]>,
    /// The factor from the font's units to texels.
    scale: Vec2,
    start: Vec2,
    pen: Vec2,
}

impl ttf_parser::OutlineBuilder for Outline {
    fn move_to(&mut self, x: f32, y: f32) {
        self.start = Vec2::new(x, y) * self.scale;
        self.pen = self.start;
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.add_line(Vec2::new(x, y) * self.scale);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.curve([[x1, y1], [x, y]]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.curve([[x1, y1], [x2, y2], [x, y]]);
    }

    fn close(&mut self) {
        self.add_line(self.start);
    }
}

impl Outline {
    pub(super) fn new(units_per_em: f32) -> Self {
        Self {
            lines: Vec::new(),
            scale: Vec2::new(1.0, -1.0) * Font::EM / units_per_em,
            start: Vec2::ZERO,
            pen: Vec2::ZERO,
        }
    }

    fn add_line(&mut self, to: Vec2) {
        let from = std::mem::replace(&mut self.pen, to);
        if from != to {
            self.lines.push([from, to]);
        }
    }

    /// Flattens a Bézier curve that starts at the pen, by De Casteljau's construction.
    fn curve<const N: usize>(&mut self, points: [[f32; 2]; N]) {
        let mut controls = vec![self.pen];
        controls.extend(points.map(|point| Vec2::from(point) * self.scale));
        for segment in 1..=CURVE_SEGMENTS {
            let t = f32::from(segment) / f32::from(CURVE_SEGMENTS);
            let mut blended = controls.clone();
            for count in (1..=N).rev() {
                for index in 0..count {
                    blended[index] = blended[index] * (1.0 - t) + blended[index + 1] * t;
                }
            }
            self.add_line(blended[0]);
        }
    }

    /// Returns whether the point is inside the glyph, by the nonzero winding rule.
    fn contains(&self, point: Vec2) -> bool {
        let winding = |&[from, to]: &[Vec2; 2]| {
            let direction = i32::from(to.y > point.y) - i32::from(from.y > point.y);
            direction * i32::from((to - from).perp_dot(point - from) * direction as f32 > 0.0)
        };
        self.lines.iter().map(winding).sum::<i32>() != 0
    }

    /// Where contours overlap, as in variable fonts, a line that is inside on both sides is not an
    /// edge.
    fn is_edge(&self, line: [Vec2; 2]) -> bool {
        let [from, to] = line;
        let middle = from.midpoint(to);
        let probe = (to - from).perp().normalize() * EDGE_PROBE;
        !self.contains(middle - probe) || !self.contains(middle + probe)
    }

    /// Returns `None` if the outline is larger than any real glyph's.
    pub(super) fn distance_field(&self) -> Option<DistanceField> {
        let points = || self.lines.iter().flatten().copied();
        let Some((min, max)) = points().reduce(Vec2::min).zip(points().reduce(Vec2::max)) else {
            return Some(DistanceField::default());
        };
        let corner = (min - Font::SPREAD).floor();
        let size = (max + Font::SPREAD).ceil() - corner;
        let is_within_limits =
            size.max_element() < MAX_EMS * Font::EM && self.lines.len() < MAX_LINES;
        if !is_within_limits {
            return None;
        }
        let edges: Vec<_> = self
            .lines
            .iter()
            .copied()
            .filter(|&line| self.is_edge(line))
            .collect();
        let [columns, rows] = size.to_array().map(|side| side as u16);
        let mut texels = Vec::new();
        for row in 0..rows {
            for column in 0..columns {
                let point = corner + Vec2::new(column.into(), row.into()) + 0.5;
                let squared_distances = edges.iter().map(|&edge| squared_distance(point, edge));
                let distance = squared_distances.fold(f32::MAX, f32::min).sqrt();
                let signed = if self.contains(point) {
                    distance
                } else {
                    -distance
                };
                texels.push((127.5 + 127.5 * signed / Font::SPREAD).round() as u8);
            }
        }
        Some(DistanceField {
            corner,
            size: [columns, rows],
            texels,
        })
    }
}

fn squared_distance(point: Vec2, line: [Vec2; 2]) -> f32 {
    let [from, to] = line;
    let t = (point - from).dot(to - from) / from.distance_squared(to);
    point.distance_squared(from.lerp(to, t.clamp(0.0, 1.0)))
}
