//! Breaks text into lines, and turns those into quads.

use cookhouse_formats::game::Font;
use cookhouse_world::{Fill, Quad};
use glam::{DVec3, Vec2, Vec3};

/// The lines of a text, broken at spaces so that each is within `width` ems if its words allow.
pub(super) fn lines<'a>(font: &Font, text: &'a str, width: f32) -> Vec<&'a str> {
    let mut all = Vec::new();
    for paragraph in text.lines() {
        let mut start = 0;
        let mut end = 0;
        let mut pen = 0.0;
        for word in paragraph.split_inclusive(' ') {
            if end > start && pen + font.line_of(word.trim_end()).1 > width + 1e-3 {
                all.push(paragraph[start..end].trim_end());
                start = end;
                pen = 0.0;
            }
            end = end + word.len();
            pen = pen + font.line_of(word).1;
        }
        all.push(&paragraph[start..]);
    }
    all
}

/// The ems that those take, word by word as they were broken.
pub(super) fn size(font: &Font, lines: &[&str]) -> Vec2 {
    let width = |line: &&str| {
        line.split_inclusive(' ')
            .map(|word| font.line_of(word).1)
            .sum()
    };
    Vec2::new(
        lines.iter().map(width).fold(0.0, f32::max),
        lines.len() as f32 * font.line,
    )
}

/// Where and how text is written.
#[derive(Clone, Copy)]
pub(super) struct Pen<'a> {
    pub(super) font: (u32, &'a Font),
    pub(super) in_world: bool,
    /// An em to the right, and down.
    pub(super) axes: [Vec3; 2],
    pub(super) color: [f32; 4],
}

impl Pen<'_> {
    /// `point` lies halfway down the lines, and a share `across` of each one's width from its start.
    pub(super) fn write(&self, lines: &[&str], point: DVec3, across: f32, quads: &mut Vec<Quad>) {
        let Self {
            font: (index, font),
            in_world,
            axes: [right, down],
            color,
        } = *self;
        for (row, line) in lines.iter().enumerate() {
            let (glyphs, width) = font.line_of(line);
            let baseline = (row as f32 - lines.len() as f32 / 2.0) * font.line + font.ascent;
            for (start, glyph) in glyphs
                .into_iter()
                .filter(|(_, glyph)| !glyph.size.contains(&0))
            {
                let corner = right * (start - across * width + glyph.corner[0])
                    + down * (baseline + glyph.corner[1]);
                let sides =
                    [0, 1].map(|axis| [right, down][axis] * f32::from(glyph.size[axis]) / Font::EM);
                let fill = Fill::Glyph {
                    font: index,
                    first: glyph.first,
                    size: glyph.size,
                };
                quads.push(Quad {
                    in_world,
                    corner: point + corner.as_dvec3(),
                    sides,
                    color,
                    fill,
                });
            }
        }
    }
}
