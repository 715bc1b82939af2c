//! Breaks text into lines, and turns those into quads.

use cookhouse_formats::game::Font;
use cookhouse_world::{Fill, Quad};
use glam::{DVec3, Vec2, Vec3};

/// The lines of a text, broken at spaces so that each is within `width` ems if its words allow.
pub(super) fn lines<'a>(font: &Font, text: &'a str, width: f32) -> Vec<&'a str> {
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut start = 0;
        let mut end = 0;
        let mut pen = 0.0;
        for word in paragraph.split_inclusive(' ') {
            if end > start && pen + font.layout_line(word.trim_end()).1 > width + 1e-3 {
                lines.push(paragraph[start..end].trim_end());
                start = end;
                pen = 0.0;
            }
            end += word.len();
            pen += font.layout_line(word).1;
        }
        lines.push(&paragraph[start..]);
    }
    lines
}

/// The size of the lines in ems, measured word by word as [`lines`] measures them.
pub(super) fn size(font: &Font, lines: &[&str]) -> Vec2 {
    let width = |line: &&str| {
        line.split_inclusive(' ')
            .map(|word| font.layout_line(word).1)
            .sum()
    };
    Vec2::new(
        lines.iter().map(width).fold(0.0, f32::max),
        lines.len() as f32 * font.line,
    )
}

/// A font, with the index by which quads refer to it.
#[derive(Clone, Copy)]
pub(super) struct IndexedFont<'a> {
    pub(super) index: u32,
    pub(super) font: &'a Font,
}

/// Where and how text is written.
#[derive(Clone, Copy)]
pub(super) struct TextPen<'a> {
    pub(super) font: IndexedFont<'a>,
    pub(super) in_world: bool,
    /// The vectors that span one em to the right and one em down.
    pub(super) axes: [Vec3; 2],
    pub(super) color: [f32; 4],
}

impl TextPen<'_> {
    /// Adds a quad for each glyph. `point` lies halfway down the text, and at the fraction
    /// `alignment` of each line's width.
    pub(super) fn write(
        &self,
        lines: &[&str],
        point: DVec3,
        alignment: f32,
        quads: &mut Vec<Quad>,
    ) {
        let Self {
            font: IndexedFont { index, font },
            in_world,
            axes: [right, down],
            color,
        } = *self;
        for (row, line) in lines.iter().enumerate() {
            let (glyphs, width) = font.layout_line(line);
            let baseline = (row as f32 - lines.len() as f32 / 2.0) * font.line + font.ascent;
            for (start, glyph) in glyphs
                .into_iter()
                .filter(|(_, glyph)| !glyph.size.contains(&0))
            {
                let corner = right * (start - alignment * width + glyph.corner[0])
                    + down * (baseline + glyph.corner[1]);
                let sides =
                    [0, 1].map(|axis| [right, down][axis] * f32::from(glyph.size[axis]) / Font::EM);
                let fill = Fill::Glyph {
                    font: index,
                    field_offset: glyph.first,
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
