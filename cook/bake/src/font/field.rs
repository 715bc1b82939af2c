//! A glyph's outline, to its signed distance field.

use cookhouse_formats::game::Font;
use glam::Vec2;

/// The lines that stand for one curve.
const STEPS: u8 = 8;

/// Lines in texels, with Y down.
pub(super) struct Outline {
    lines: Vec<[Vec2; 2]>,
    /// From the font's units.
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
        self.draw(Vec2::new(x, y) * self.scale);
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.curve([[x1, y1], [x, y]]);
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.curve([[x1, y1], [x2, y2], [x, y]]);
    }

    fn close(&mut self) {
        self.draw(self.start);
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

    fn draw(&mut self, to: Vec2) {
        let from = std::mem::replace(&mut self.pen, to);
        self.lines.extend((from != to).then_some([from, to]));
    }

    /// De Casteljau's construction.
    fn curve<const N: usize>(&mut self, points: [[f32; 2]; N]) {
        let controls: Vec<Vec2> = [self.pen]
            .into_iter()
            .chain(points.map(|point| Vec2::from(point) * self.scale))
            .collect();
        for step in 1..=STEPS {
            let mut own = controls.clone();
            let t = f32::from(step) / f32::from(STEPS);
            for at in (0..N).rev().flat_map(|last| 0..=last) {
                own[at] = own[at] * (1.0 - t) + own[at + 1] * t;
            }
            self.draw(own[0]);
        }
    }

    /// By the rule of nonzero winding.
    fn holds(&self, point: Vec2) -> bool {
        let turn = |&[from, to]: &[Vec2; 2]| {
            let rises = i32::from(to.y > point.y) - i32::from(from.y > point.y);
            rises * i32::from((to - from).perp_dot(point - from) * rises as f32 > 0.0)
        };
        self.lines.iter().map(turn).sum::<i32>() != 0
    }

    /// The field's top left corner, its size, and its texels. Absent if it is larger than any glyph.
    pub(super) fn field(&self) -> Option<(Vec2, [u16; 2], Vec<u8>)> {
        let points = || self.lines.iter().flatten().copied();
        let Some((least, most)) = points().reduce(Vec2::min).zip(points().reduce(Vec2::max)) else {
            return Some(Default::default());
        };
        let corner = (least - Font::SPREAD).floor();
        let size = Some((most + Font::SPREAD).ceil() - corner)
            .filter(|size| size.max_element() < 12.0 * Font::EM && self.lines.len() < 20_000)?;
        // Where contours overlap, as in variable fonts, the lines within the others are no edges.
        let is_edge = |&&[from, to]: &&[Vec2; 2]| {
            [-0.02, 0.02]
                .iter()
                .any(|side| !self.holds(from.midpoint(to) + (to - from).perp().normalize() * side))
        };
        let edges: Vec<_> = self.lines.iter().filter(is_edge).collect();
        let texel = |at: Vec2| {
            let gap = |&&[from, to]: &&[Vec2; 2]| {
                at.distance_squared(from.lerp(
                    to,
                    ((at - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0),
                ))
            };
            let distance = edges.iter().map(gap).fold(f32::MAX, f32::min).sqrt();
            (127.5 + 127.5 * if self.holds(at) { distance } else { -distance } / Font::SPREAD)
                .round() as u8
        };
        let [columns, rows] = size.to_array().map(|side| side as u16);
        let places = (0..rows).flat_map(|row| {
            (0..columns).map(move |column| corner + Vec2::new(column.into(), row.into()) + 0.5)
        });
        Some((corner, [columns, rows], places.map(texel).collect()))
    }
}
